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
use crate::world::State;
use crate::{Event, JointId, Pose, Vec3};
use description::Settings;
use ripplet_compute::{Real, Team};

const BLOCK: usize = 512;
/// The joint's frequency times the substep, and its damping ratio.
const CYCLES_PER_SUBSTEP: f32 = 0.3;
const DAMPING_RATIO: f32 = 2.0;
/// The share of the smaller body's radius by which an island's joints may part on average.
const GAP_TOLERANCE: f32 = 0.015;
/// The fastest that a jointed body may turn at the longest substep, in rad/s.
const EASY_SPIN: f32 = 48.0;

fn softness(h: f32, resolution: f32) -> Softness {
    Softness::new(CYCLES_PER_SUBSTEP / resolution, DAMPING_RATIO, h)
}

#[derive(Clone, Default)]
pub(crate) struct Joints {
    pub all: Arena<JointState>,
    /// One for each slot. Those of awake joints hold during a step.
    pub links: Vec<Link>,
}

#[derive(Clone, Debug)]
pub(crate) struct JointState {
    pub bodies: [u32; 2],
    /// In the frame of each body's shape. The x axis is the joint's.
    pub frames: [Pose; 2],
    /// What the locked axes gave the second body at its anchor in the last substep. It starts the next.
    last_force: Vec3,
    last_torque: Vec3,
    mean_force: Vec3,
    mean_torque: Vec3,
    /// Its gap over the square of the substep, smoothed over time.
    give: f32,
    /// The angle about its axis, with whole turns.
    twist: f32,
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

    /// Takes the impulses of the last substep and of the whole step, as a force and a torque each.
    fn note(&mut self, last: [Vec3; 2], total: [Vec3; 2], gap: f32, Ending { h, resolution, dt }: Ending) {
        // Forces from a body that turned non-finite must not reach the next step.
        let forces = [last[0] / h, last[1] / h, total[0] / dt, total[1] / dt];
        let is_sound = forces.iter().all(|force| force.is_finite());
        [self.last_force, self.last_torque, self.mean_force, self.mean_torque] =
            if is_sound { forces } else { Default::default() };
        self.give = smoothed(self.give, if is_sound { gap / (resolution * resolution) } else { 0.0 }, dt);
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
        *link = Link::between(
            joint.bodies,
            [a, b],
            1,
            joint.give / (GAP_TOLERANCE * radius(a).at_most(radius(b))),
        );
        let spin = a.angular_velocity.length_squared().at_least(b.angular_velocity.length_squared()).sqrt();
        link.refinement = link.refinement.at_least(spin / EASY_SPIN);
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
