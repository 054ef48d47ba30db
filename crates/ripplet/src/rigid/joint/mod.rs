//! Joints between two bodies. Every kind is one general joint: a frame on each body, six axes of which
//! some are locked, and limits, springs, motors and friction on the others.

mod ball_rows;
mod block;
mod coordinates;
mod description;
#[cfg(feature = "gpu")]
mod device;
mod drive;
mod edit;
mod needs;
mod outcome;
mod rows;
mod view;

pub(super) use ball_rows::BallBatch;
pub use description::{Joint, JointAxis};
pub(crate) use needs::link_joints;
pub(super) use rows::JointBatch;
pub use view::JointView;

use super::softness::Softness;
use super::{Link, RigidBody};
use crate::handle::Arena;

use crate::scratch::Scratch;
use crate::world::State;
use crate::{Event, JointId, Pose, Vec3};
use coordinates::Turn;
use description::Settings;
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};

#[cfg(feature = "gpu")]
pub(super) use device::DeviceJoints;

ripplet_compute::shader!(parts [device::SHADER, rows::SHADER, drive::SHADER, needs::SHADER]);

/// As [`Softness::new`] takes them. The rate stays as substeps get finer, which damps a loaded chain.
const STIFFNESS: f32 = 1.6;
const RATE: f32 = 100.0;

fn softness(h: f32, resolution: f32) -> Softness {
    Softness::new(STIFFNESS, RATE, h, resolution)
}

#[derive(Clone, Default)]
pub(crate) struct Joints {
    pub all: Arena<JointState>,
    /// One for each slot. Those of awake joints hold during a step.
    pub links: Scratch<Vec<Link>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JointState {
    pub bodies: [u32; 2],
    /// In the frame of each body's shape. The x axis is the joint's.
    pub frames: [Pose; 2],
    /// What the locked axes gave the second body at its anchor in the last substep. It starts the next.
    last_force: Vec3,
    last_torque: Vec3,
    mean_force: Vec3,
    mean_torque: Vec3,
    /// Its gap over the square of the substep, smoothed over a moment and over a second.
    give: f32,
    lasting_give: f32,
    /// The angle about its axis, with whole turns.
    twist: f32,
    /// Whether a motor moved it in the last step, however slowly.
    is_driven: bool,
    /// Whether it keeps its bodies from colliding.
    excludes: bool,
    pub broken: bool,
    settings: Settings,
}

impl JointState {
    pub fn forget_forces(&mut self) {
        (self.last_force, self.last_torque) = (Vec3::ZERO, Vec3::ZERO);
        self.settings.drives.iter_mut().for_each(|drive| drive.forces = [0.0; 4]);
    }

    /// Whether it only holds two points together, which has a kernel of its own at a third of the cost.
    pub fn is_plain_ball(&self) -> bool {
        self.settings.locked == description::SLIDES && self.settings.drives.is_empty()
    }

    /// What its springs hold, and what its own give does.
    pub fn elastic_energy(&self, bodies: &Arena<RigidBody>) -> f32 {
        let [a, b] = [0, 1].map(|end| bodies[self.bodies[end] as usize].pose() * self.frames[end]);
        let (slides, turns) =
            (a.to_local(b.position), Turn::between(a.rotation, b.rotation, self.twist).angles);
        let springs = self.settings.drives.iter().map(|drive| {
            let (position, rest) = match drive.row {
                0..3 => (slides[drive.row], 0.0),
                3..6 => (turns[drive.row - 3], 0.0),
                _ => (slides.length(), self.settings.tether.and_then(|tether| tether.length).unwrap_or(0.0)),
            };
            let stretch = position - drive.rest.unwrap_or(rest);
            let is_rope =
                drive.row == description::DISTANCE && self.settings.tether.is_some_and(|tether| tether.slack);
            if is_rope && stretch < 0.0 { 0.0 } else { 0.5 * drive.stiffness * stretch * stretch }
        });
        let give = 0.5 * self.last_force.dot(a.position - b.position).positive_part();
        if self.broken { 0.0 } else { give + springs.sum::<f32>() }
    }

    fn is_overloaded(&self) -> bool {
        let Settings { break_force, break_torque, .. } = self.settings;
        self.mean_force.length_squared() > break_force * break_force
            || self.mean_torque.length_squared() > break_torque * break_torque
    }
}

pub(crate) fn break_joints(state: &mut State) {
    for place in 0..state.activity.joints.listed().len() {
        let index = state.activity.joints.listed()[place] as usize;
        if state.joints.links[index].may_break && state.joints.all[index].is_overloaded() {
            break_joint(state, index);
        }
    }
}

/// The same where there are no links to say which may break.
#[cfg(feature = "gpu")]
pub(crate) fn break_overloaded_joints(state: &mut State) {
    for index in 0..state.joints.all.slots().len() {
        if state.joints.all.get(index).is_some_and(|joint| !joint.broken && joint.is_overloaded()) {
            break_joint(state, index);
        }
    }
}

fn break_joint(state: &mut State, index: usize) {
    state.release_joint(index);
    let joint = &mut state.joints.all[index];
    (joint.broken, joint.mean_force, joint.mean_torque) = (true, Vec3::ZERO, Vec3::ZERO);
    state.events.push(Event::JointBroke(JointId(state.joints.all.key(index))));
}
