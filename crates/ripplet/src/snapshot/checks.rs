//! Checks on what a file holds. A checksum shows only that it was not damaged, not that a world wrote it.
//! They must pass whatever a world can come to, so they are looser than those on a user's input.

use crate::error::{FURTHEST, is_within};
use crate::{Error, Pose, Quat, Vec3};

/// Room for an origin that has been shifted away from something, and for a far centre of mass.
const FURTHEST_STORED: f32 = 100.0 * FURTHEST;

pub(crate) fn require(holds: bool, what: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::BadSnapshot { problem: format!("has bad values in its {what}") }) }
}

pub(crate) fn require_rotation(rotation: Quat) -> Result<(), Error> {
    require((rotation.length() - 1.0).abs() < 1e-3, "rotations")
}

pub(crate) fn require_pose(pose: Pose) -> Result<(), Error> {
    require_points(&[pose.position], 1).and(require_rotation(pose.rotation))
}

/// For positions or velocities.
pub(crate) fn require_points(points: &[Vec3], count: usize) -> Result<(), Error> {
    require(points.len() == count && points.iter().all(|&point| is_within(point, FURTHEST_STORED)), "vectors")
}
