//! Rigid bodies, their contacts and their joints.

mod body;
mod contact_rows;
mod contacts;
mod description;
#[cfg(feature = "gpu")]
mod device;
mod edit;
mod ends;
mod forces;
mod free_motion;

mod joint;
mod kinematic;
mod link;
mod moving;
mod outdated;
mod pairs;
mod patch;
mod rigids;
mod rows;
mod seams;
mod slender;
mod softness;
mod stored;
mod sweep;
mod tags;
mod view;

pub(crate) use body::{RigidBody, Steering};
pub(crate) use contacts::{Contact as BodyContact, Contacts, update_contacts};
pub use description::{Body, Motion};
pub use joint::{Joint, JointAxis, JointView};
pub(crate) use joint::{Joints, break_joints, link_joints};
pub(crate) use kinematic::{move_kinematic_bodies, steer_kinematic_bodies};
pub(crate) use link::Link;
pub(crate) use moving::{MovingBodies, Unusual};
pub(crate) use pairs::{find_pairs, match_pairs};
pub(crate) use patch::Patch;
pub(crate) use rigids::Rigids;
pub(crate) use rows::{Ending, Pass, RigidRows};
pub(crate) use seams::{Seams, smooth_seams};
pub(crate) use stored::{RigidCaches, StoredRigids};
pub(crate) use sweep::Sweeper;
pub(crate) use tags::{DEFAULT_GROUPS, Role, Tags};
pub use view::BodyView;
#[cfg(feature = "gpu")]
pub(crate) use {device::DeviceRigids, joint::break_overloaded_joints};

ripplet_compute::shader! {
    parts [device::SHADER, free_motion::SHADER, softness::SHADER, link::SHADER, contacts::SHADER, seams::SHADER, contact_rows::SHADER, joint::SHADER]
}
