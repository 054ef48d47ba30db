//! Why a figure cannot be made or moved.

/// A fault in a figure, or one that the engine or the animation found.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum FigureError {
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Engine(#[from] ripplet::Error),
    #[error(transparent)]
    Shape(#[from] ripplet::ShapeError),
    #[error(transparent)]
    Animation(#[from] ripplet_animation::AnimationError),
}

pub(crate) type Result<T> = std::result::Result<T, FigureError>;

pub(crate) fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(FigureError::Invalid(problem())) }
}
