//! Skeletal animation. It knows no physics, reads no files, and gives the same bits everywhere.
//!
//! A [`Clip`] sets a [`Posture`], a [`Skeleton`] places its joints, and a [`Skin`] moves vertices with them. A [`Controller`]
//! blends clips by parameters, and [`Ik`] bends the result towards targets.
//!
//! ```
//! use ripplet_animation::{Controller, Layer, Motion, State, Workspace, humanoid};
//!
//! let (skeleton, [_, walk, run, _]) = (humanoid::skeleton(), humanoid::clips());
//! let by_speed = Motion::line(0, vec![(1.0, walk.into()), (3.0, run.into())])?;
//! let controller = Controller::new(skeleton.clone(), vec![Layer::new(vec![State::new(by_speed)])], skeleton.find("hips"))?;
//!
//! let (mut playback, mut posture, mut workspace) = (controller.start(), skeleton.rest().clone(), Workspace::default());
//! let travel = controller.advance(&mut playback, &[2.0], 1.0 / 60.0);
//! controller.pose(&playback, &[2.0], &mut workspace, &mut posture);
//! assert!(travel.position.z > 0.0);
//! # Ok::<(), ripplet_animation::AnimationError>(())
//! ```

mod clip;
mod compress;
mod controller;
mod curve;
mod error;
pub mod humanoid;
mod ik;
mod key_set;
mod layer;
mod limit;
mod motion;
mod packed;
mod retarget;
mod root;
mod skeleton;
mod skin;
mod transform;

pub use clip::{Clip, Property, Track};
pub use controller::{Controller, Playback, Workspace};
pub use curve::{Curve, Interpolation};
pub use error::AnimationError;
pub use ik::{Ik, Reach};
pub use layer::{Condition, Easing, Layer, State, Transition};
pub use limit::{Limit, swing_and_twist};
pub use motion::Motion;
pub use retarget::Retarget;
pub use ripplet_compute::{Pose, Quat, Vec3, vec3};
pub use skeleton::{Posture, Skeleton, SkeletonJoint};
pub use skin::{Influence, Skin};
pub use transform::{Affine, Transform, arc, nlerp, slerp};
