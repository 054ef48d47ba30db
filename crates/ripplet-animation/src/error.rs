//! Why a rig or a clip is refused.

/// A fault in what was given, with the thing at fault named.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct AnimationError(String);

pub(crate) type Result<T> = std::result::Result<T, AnimationError>;

pub(crate) fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(AnimationError(problem())) }
}
