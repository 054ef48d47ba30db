//! Skeletal animation. It knows no physics, reads no files, and gives the same bits everywhere.
//!
//! A [`Clip`] sets a [`Posture`], a [`Skeleton`] places its joints, and a [`Skin`] moves vertices with them.

mod clip;
mod curve;
mod error;
mod skeleton;
mod skin;
mod transform;

pub use clip::{Clip, Property, Track};
pub use curve::{Curve, Interpolation};
pub use error::AnimationError;
pub use ripplet_compute::{Pose, Quat, Vec3, vec3};
pub use skeleton::{Posture, Skeleton, SkeletonJoint};
pub use skin::{Influence, Skin};
pub use transform::{Affine, Transform, nlerp, slerp};
