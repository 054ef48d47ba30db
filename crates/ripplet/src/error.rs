//! Errors, and the checks that refuse a bad value where it enters.

use crate::{Pose, Quat, ShapeError, Vec3};
use std::ops::RangeInclusive;

/// The furthest that anything may be from the origin on any axis, in metres. What passes it is frozen.
pub(crate) const FURTHEST: f32 = 1e7;
/// The largest speed on any axis, in m/s or rad/s.
pub(crate) const FASTEST: f32 = 1e5;

/// Why a call was refused. The world is then as it was before the call.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value that makes no physical sense, or is beyond a limit.
    #[error("{object}: `{field}` {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The kind of object, such as `body`.
        object: &'static str,
        /// The name of the method or argument that gave the value.
        field: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// A shape that could not be made.
    #[error(transparent)]
    Shape(#[from] ShapeError),
    /// A handle to something that this world does not hold.
    #[error("this world holds no {object} with that handle")]
    #[non_exhaustive]
    StaleHandle {
        /// The kind of object, such as `body`.
        object: &'static str,
    },
    /// Bytes that are not a whole snapshot, or are one of a later release.
    #[error("the snapshot {problem}")]
    #[non_exhaustive]
    BadSnapshot {
        /// What is wrong with it.
        problem: String,
    },
    /// There is no GPU to be had, or it has failed. After a failure, only going back to the CPU or a new world goes on.
    #[error("{problem}")]
    #[non_exhaustive]
    Gpu {
        /// What is wrong.
        problem: String,
    },
    /// A world on the GPU holds something that cannot run there.
    #[error("{feature} runs only on the CPU: take it out, or use the CPU backend")]
    #[non_exhaustive]
    CpuOnly {
        /// What that is.
        feature: &'static str,
    },
}

impl Error {
    /// The field at fault, if there is one.
    pub fn field(&self) -> Option<&'static str> {
        match self {
            Self::Invalid { field, .. } => Some(field),
            Self::Shape(error) => Some(error.field()),
            _ => None,
        }
    }
}

/// Checks the fields of one kind of object.
#[derive(Clone, Copy)]
pub(crate) struct Check(pub &'static str);

impl Check {
    pub fn refuse<T>(self, field: &'static str, problem: impl Into<String>) -> Result<T, Error> {
        Err(Error::Invalid { object: self.0, field, problem: problem.into() })
    }

    pub fn within(self, field: &'static str, value: f32, range: RangeInclusive<f32>) -> Result<f32, Error> {
        if range.contains(&value) {
            return Ok(value);
        }
        self.refuse(field, format!("must be from {:?} to {:?}, but is {value:?}", range.start(), range.end()))
    }

    pub fn vector(self, field: &'static str, value: Vec3, limit: f32) -> Result<Vec3, Error> {
        if is_within(value, limit) {
            return Ok(value);
        }
        self.refuse(field, format!("must be finite and within ±{limit:e}, but is {:?}", value.to_array()))
    }

    /// For a list that must have a vector for each of `count` things.
    pub fn one_each(
        self,
        field: &'static str,
        values: &[Vec3],
        count: usize,
        limit: f32,
    ) -> Result<(), Error> {
        if values.len() != count {
            return self.refuse(field, format!("must have {count} entries, but has {}", values.len()));
        }
        self.vectors(field, values, limit)
    }

    pub fn vectors(self, field: &'static str, values: &[Vec3], limit: f32) -> Result<(), Error> {
        let Some(bad) = values.iter().position(|&value| !is_within(value, limit)) else { return Ok(()) };
        let value = values[bad].to_array();
        self.refuse(field, format!("must be finite and within ±{limit:e}, but entry {bad} is {value:?}"))
    }

    pub fn pose(self, position: Vec3, rotation: Quat) -> Result<Pose, Error> {
        if !(1e-6..=1e6).contains(&rotation.length()) {
            let parts = <[f32; 4]>::from(rotation);
            return self
                .refuse("rotation", format!("must be a finite, non-zero quaternion, but is {parts:?}"));
        }
        Ok(Pose { position: self.vector("position", position, FURTHEST)?, rotation: rotation.normalize() })
    }
}

/// False for NaN.
#[inline]
pub(crate) fn is_within(value: Vec3, limit: f32) -> bool {
    (value.x.abs() <= limit) & (value.y.abs() <= limit) & (value.z.abs() <= limit)
}
