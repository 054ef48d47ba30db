//! Joints between two bodies. Every kind is one general joint: a frame on each body, six axes of which
//! some are locked, and limits, springs, motors and friction on the others.

mod ball_rows;
mod block;
mod coordinates;
mod description;
mod drive;
mod edit;
mod rows;
mod view;

pub(super) use ball_rows::BallBatch;
pub use description::{Joint, JointAxis};
pub(super) use rows::JointBatch;
pub use view::JointView;

use super::link::smoothed;
use super::rows::Ending;
use super::softness::Softness;
use super::{Link, RigidBody};
use crate::handle::Arena;
use crate::solver::LONGEST_SUBSTEP;
use crate::world::State;
use crate::{Event, JointId, Pose, Vec3};
use coordinates::Turn;
use description::Settings;
use ripplet_compute::{Real, Team};
use serde::{Deserialize, Serialize};

const BLOCK: usize = 512;
/// As [`Softness::new`] takes them. The rate stays as substeps get finer, which damps a loaded chain.
const STIFFNESS: f32 = 1.6;
const RATE: f32 = 100.0;
/// A force F on an arm r swings a body at √(F·r/I) rad/s. This is the most of that at the longest substep.
const EASY_SWING: f32 = 150.0;
/// The share of the smaller body's radius by which an island's joints may part on average.
const GAP_TOLERANCE: f32 = 0.003;
/// The same for any one joint, over a second or so.
const LASTING_GAP_TOLERANCE: f32 = 0.02;
/// The fastest that a jointed body may turn at the longest substep, in rad/s.
const EASY_SPIN: f32 = 48.0;

fn softness(h: f32, resolution: f32) -> Softness {
    Softness::new(STIFFNESS, RATE, h, resolution)
}

#[derive(Clone, Default)]
pub(crate) struct Joints {
    pub all: Arena<JointState>,
    /// One for each slot. Those of awake joints hold during a step.
    pub links: Vec<Link>,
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
    /// Whether it only holds two points together, which has a kernel of its own at a third of the cost.
    pub fn is_plain_ball(&self) -> bool {
        self.settings.locked == description::SLIDES && self.settings.drives.is_empty()
    }

    /// From a body's centre of mass to its anchor, in that body's frame.
    fn arm(&self, end: usize, body: &RigidBody) -> Vec3 {
        self.frames[end].position - body.local_center
    }

    /// The fastest that its last force could swing either body about the anchor, in rad/s.
    fn swing(&self, bodies: [&RigidBody; 2]) -> f32 {
        let mobility = |end: usize| {
            let (arm, inverse) = (self.arm(end, bodies[end]), bodies[end].local_inverse_inertia);
            let along = arm.dot(inverse * arm) * arm.length_squared().inverse_or_zero();
            0.5 * arm.length() * (inverse.diagonal.dot(Vec3::splat(1.0)) - along)
        };
        let can_swing = self.settings.locked & description::TURNS != description::TURNS;
        if can_swing {
            (self.mean_force.length().at_least(self.last_force.length()) * mobility(0).at_least(mobility(1)))
                .positive_part()
                .sqrt()
        } else {
            0.0
        }
    }

    /// Takes the impulses of the last substep and of the whole step, as a force and a torque each.
    fn note(&mut self, last: [Vec3; 2], total: [Vec3; 2], gap: f32, Ending { h, resolution, dt }: Ending) {
        // Forces from a body that turned non-finite must not reach the next step.
        let forces = [last[0] / h, last[1] / h, total[0] / dt, total[1] / dt];
        let is_sound = forces.iter().all(|force| force.is_finite());
        [self.last_force, self.last_torque, self.mean_force, self.mean_torque] =
            if is_sound { forces } else { Default::default() };
        let give = if is_sound { gap / (resolution * resolution) } else { 0.0 };
        // A chain's load comes on within a swing, so it is followed faster as it rises.
        self.give = smoothed(self.give, give, if give > self.give { 5.0 * dt } else { dt });
        self.lasting_give =
            smoothed(self.lasting_give, give, if give > self.lasting_give { 0.2 * dt } else { dt });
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

pub(crate) fn link_joints(team: Team, state: &mut State) {
    let (bodies, Joints { all, links }, awake) =
        (&state.bodies, &mut state.joints, &mut state.activity.joints);
    awake.tidy();
    let awake = awake.listed();
    links.resize(all.slots().len(), Link::default());
    team.for_listed(links, awake, BLOCK, |place, link| {
        let joint = &all[awake[place] as usize];
        let [a, b] = joint.bodies.map(|body| &bodies[body as usize]);
        let radius = |body: &RigidBody| if body.is_dynamic() { body.radius } else { f32::MAX };
        let size = radius(a).at_most(radius(b));
        *link = Link::between(joint.bodies, [a, b], 1, joint.give / (GAP_TOLERANCE * size));
        let spin = a.angular_velocity.length_squared().at_least(b.angular_velocity.length_squared()).sqrt();
        let lasting = (joint.lasting_give / (LASTING_GAP_TOLERANCE * size)).sqrt() * LONGEST_SUBSTEP;
        link.refinement = link
            .refinement
            .at_least(lasting)
            .at_least(spin / EASY_SPIN)
            .at_least(joint.swing([a, b]) / EASY_SWING);
        link.stirs |= joint.is_driven;
        link.is_plain_ball = joint.is_plain_ball();
        link.may_break = joint.settings.break_force.at_most(joint.settings.break_torque).is_finite();
    });
}

pub(crate) fn break_joints(state: &mut State) {
    for place in 0..state.activity.joints.listed().len() {
        let index = state.activity.joints.listed()[place] as usize;
        if state.joints.links[index].may_break && state.joints.all[index].is_overloaded() {
            state.release_joint(index);
            let joint = &mut state.joints.all[index];
            (joint.broken, joint.mean_force, joint.mean_torque) = (true, Vec3::ZERO, Vec3::ZERO);
            state.events.push(Event::JointBroke(JointId(state.joints.all.key(index))));
        }
    }
}
