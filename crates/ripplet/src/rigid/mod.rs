//! Rigid bodies, their contacts and their joints.

mod body;
mod contact_rows;
mod contacts;
mod description;
mod joint;
mod joint_rows;
mod moving;
mod pairs;
mod rows;
mod seams;
mod softness;
mod tags;
mod view;

pub(crate) use body::{RigidBody, finish_step};
pub(crate) use contacts::{Contacts, update_contacts};
pub use description::{Body, Motion};
pub(crate) use joint::BallJoint;
pub use joint::{Joint, JointView};
pub(crate) use moving::MovingBodies;
pub(crate) use pairs::find_pairs;
pub(crate) use rows::{Pass, RigidRows};
pub(crate) use seams::{Seams, smooth_seams};
pub(crate) use tags::{DEFAULT_GROUPS, Tags};
pub use view::BodyView;
