//! Rigid transforms.

use crate::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::ops::Mul;

/// Where something is and how it is turned: it maps local coordinates to the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Where the local origin is.
    pub position: Vec3,
    /// How the local axes are turned.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, unturned.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// At `position`, unturned.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), rotation: Quat::IDENTITY }
    }

    /// A local point in the world.
    #[inline]
    pub fn to_world(&self, point: Vec3) -> Vec3 {
        self.rotation.rotate(point) + self.position
    }

    /// A point of the world in local coordinates.
    #[inline]
    pub fn to_local(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse().rotate(point - self.position)
    }

    /// This pose as seen from `frame`. It subtracts first, so it stays accurate far from the origin.
    #[inline]
    pub fn relative_to(&self, frame: &Self) -> Self {
        Self { position: frame.to_local(self.position), rotation: frame.rotation.inverse() * self.rotation }
    }
}

/// `a * b` applies `b`, then `a`.
impl Mul for Pose {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        Self { position: self.to_world(other.position), rotation: self.rotation * other.rotation }
    }
}

impl From<Vec3> for Pose {
    fn from(position: Vec3) -> Self {
        Self::at(position)
    }
}

impl From<[f32; 3]> for Pose {
    fn from(position: [f32; 3]) -> Self {
        Self::at(position)
    }
}
