//! Why a shape was refused.

use crate::{Aabb, Vec3};

const SMALLEST: f32 = 1e-6;
pub(crate) const LARGEST: f32 = 1e6;

/// A shape could not be made from the values given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{shape}: `{field}` {problem}")]
pub struct ShapeError {
    shape: &'static str,
    field: &'static str,
    problem: String,
}

impl ShapeError {
    pub(crate) fn new(shape: &'static str, field: &'static str, problem: impl Into<String>) -> Self {
        Self { shape, field, problem: problem.into() }
    }

    /// The name of the argument at fault, such as `radius`.
    pub fn field(&self) -> &'static str {
        self.field
    }
}

pub(crate) fn check_length(shape: &'static str, field: &'static str, length: f32) -> Result<(), ShapeError> {
    if (SMALLEST..=LARGEST).contains(&length) {
        return Ok(());
    }
    let problem = format!("must measure from {SMALLEST:e} m to {LARGEST:e} m, not {length:?}");
    Err(ShapeError::new(shape, field, problem))
}

pub(crate) fn check_points(
    shape: &'static str,
    field: &'static str,
    points: &[Vec3],
) -> Result<(), ShapeError> {
    check_coordinates(shape, field, points)?;
    check_length(shape, field, Aabb::from_points(points.iter().copied()).size().max_element())
}

pub(crate) fn check_coordinates(
    shape: &'static str,
    field: &'static str,
    points: &[Vec3],
) -> Result<(), ShapeError> {
    if points.is_empty() {
        return Err(ShapeError::new(shape, field, "is empty"));
    }
    let is_sound = |point: &Vec3| point.is_finite() && point.abs().max_element() <= LARGEST;
    if let Some(index) = points.iter().position(|point| !is_sound(point)) {
        let point = points[index].to_array();
        let problem = format!("must be finite and within {LARGEST:e} m, but number {index} is {point:?}");
        return Err(ShapeError::new(shape, field, problem));
    }
    Ok(())
}
