//! Reading a body.

use super::{BodyContact, RigidBody};
use crate::solver::Load;
use crate::world::State;
use crate::{BodyId, Error, Motion, Pose, Quat, Shape, Vec3, World};
use ripplet_compute::Real;

/// A body as it is now.
#[derive(Clone, Copy)]
pub struct BodyView<'a> {
    body: &'a RigidBody,
    index: usize,
    state: &'a State,
}

impl std::fmt::Debug for BodyView<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("BodyView")
            .field("motion", &self.motion())
            .field("pose", &self.pose())
            .finish_non_exhaustive()
    }
}

impl<'a> BodyView<'a> {
    /// The pose of its shape.
    pub fn pose(&self) -> Pose {
        self.body.pose()
    }

    /// The pose of its shape a `share` of the way through the last step, from 0 to 1, as from [`Stepper::share`](crate::Stepper::share).
    pub fn interpolated_pose(&self, share: f32) -> Pose {
        let (from, to, share) = (self.body.previous, self.body.rotation, share.at_least(0.0).at_most(1.0));
        let sign = if from.rotation.xyz.dot(to.xyz) + from.rotation.w * to.w < 0.0 {
            share - 1.0
        } else {
            1.0 - share
        };
        let rotation =
            Quat { xyz: from.rotation.xyz * sign + to.xyz * share, w: from.rotation.w * sign + to.w * share };
        self.body.pose_at(
            self.body.center + (from.position - self.body.center) * (1.0 - share),
            rotation.normalize(),
        )
    }

    /// Its centre of mass. For a body that is not dynamic, this is its position.
    pub fn center_of_mass(&self) -> Vec3 {
        self.body.center
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.body.velocity
    }

    /// Its angular velocity about the world's axes, in rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.body.angular_velocity
    }

    /// The velocity of the part of it that is at a point of the world, in m/s.
    pub fn velocity_at(&self, point: impl Into<Vec3>) -> Vec3 {
        self.body.velocity_at(point.into() - self.body.center)
    }

    /// Its angular momentum about its centre of mass, in N·m·s.
    pub fn angular_momentum(&self) -> Vec3 {
        self.body.local_inertia.rotated(self.body.rotation) * self.body.angular_velocity
    }

    /// Its mass in kg, or zero unless it is dynamic.
    pub fn mass(&self) -> f32 {
        self.body.mass
    }

    /// Its shape.
    pub fn shape(&self) -> &'a Shape {
        &self.body.shape
    }

    /// What moves it.
    pub fn motion(&self) -> Motion {
        self.body.motion
    }

    /// The force from contacts, deformables and liquid: the mean over the last step, kept during sleep.
    pub fn force(&self) -> Vec3 {
        let State { forces, sleeping_forces, contacts, activity, .. } = self.state;
        let awake = forces.get_or_init(|| sum_forces(contacts.pairs.iter(), activity.loads.iter()));
        let asleep = sleeping_forces
            .get_or_init(|| sum_forces(activity.sleeping_contacts(), activity.sleeping_loads()));
        [awake, asleep].into_iter().filter_map(|forces| forces.get(self.index)).copied().sum()
    }

    /// Whether it has come to rest and is not being simulated.
    pub fn is_sleeping(&self) -> bool {
        self.body.rest.is_asleep()
    }
}

/// Few bodies are asked for their force, so it is summed only when one is.
fn sum_forces<'a>(
    contacts: impl Iterator<Item = &'a BodyContact>,
    loads: impl Iterator<Item = &'a Load>,
) -> Vec<Vec3> {
    let mut forces = Vec::new();
    let mut add = |body: u32, force: Vec3| {
        forces.resize(forces.len().max(body as usize + 1), Vec3::ZERO);
        forces[body as usize] += force;
    };
    for contact in contacts {
        let force: Vec3 = contact.patches.iter().map(|patch| patch.mean_force).sum();
        add(contact.bodies[0], -force);
        add(contact.bodies[1], force);
    }
    loads.for_each(|load| add(load.body, load.force));
    forces
}

impl World {
    /// One body.
    pub fn body(&self, id: BodyId) -> Result<BodyView<'_>, Error> {
        let (state, index) = (&self.state, self.state.bodies.find(id)?);
        Ok(BodyView { body: &state.bodies[index], index, state })
    }

    /// Every body, in the order of adding until one is removed.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyId, BodyView<'_>)> {
        let state = &self.state;
        state
            .bodies
            .entries()
            .map(move |(index, body)| (BodyId(state.bodies.key(index)), BodyView { body, index, state }))
    }
}
