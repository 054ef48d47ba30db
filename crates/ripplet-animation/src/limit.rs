//! How far a joint may turn.

use crate::transform::rotation_by;
use crate::{Quat, Vec3};
use ripplet_compute::Real;

/// The rotations that a joint may have from rest, about an axis in its own frame. Angles are in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limit {
    /// Of unit length.
    pub axis: Vec3,
    /// The most that the axis may lean.
    pub swing: f32,
    /// The range of the turn about it, within ±π.
    pub twist: [f32; 2],
}

/// A rotation is a twist about a unit axis and then a swing of that axis. This is the swing's vector, and the twist's angle.
pub fn swing_and_twist(rotation: Quat, axis: Vec3) -> (Vec3, f32) {
    let side = if rotation.w < 0.0 { -1.0 } else { 1.0 };
    let twist = 2.0 * libm::atan2f(side * rotation.xyz.dot(axis), side * rotation.w);
    let swing = rotation * rotation_by(axis * -twist);
    (swing.xyz.normalize_or_zero() * (2.0 * side * libm::atan2f(swing.xyz.length(), side * swing.w)), twist)
}

impl Limit {
    /// It only turns about the axis.
    pub fn hinge(axis: Vec3, range: [f32; 2]) -> Self {
        Self::cone(axis, 0.0, range)
    }

    /// The axis may lean too.
    pub fn cone(axis: Vec3, swing: f32, twist: [f32; 2]) -> Self {
        Self { axis: axis.normalize_or_zero(), swing, twist }
    }

    pub(crate) fn rotation(&self, swing: Vec3, twist: f32) -> Quat {
        rotation_by(swing.clamp_length(self.swing.at_least(0.0)))
            * rotation_by(self.axis * twist.at_most(self.twist[1]).at_least(self.twist[0]))
    }

    /// With its swing and its twist each brought within bounds.
    pub fn clamp(&self, rotation: Quat) -> Quat {
        let (swing, twist) = swing_and_twist(rotation, self.axis);
        self.rotation(swing, twist)
    }
}
