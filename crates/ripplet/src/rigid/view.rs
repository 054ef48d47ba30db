//! Reading a body.

use super::RigidBody;
use crate::{BodyId, Error, Motion, Pose, Shape, Vec3, World};

/// A body as it is now.
#[derive(Clone, Copy, Debug)]
pub struct BodyView<'a>(&'a RigidBody);

impl<'a> BodyView<'a> {
    /// The pose of its shape.
    pub fn pose(&self) -> Pose {
        self.0.pose()
    }

    /// Its centre of mass. For a body that is not dynamic, this is its position.
    pub fn center_of_mass(&self) -> Vec3 {
        self.0.center
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.0.velocity
    }

    /// Its angular velocity about the world's axes, in rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.0.angular_velocity
    }

    /// Its mass in kg, or zero unless it is dynamic.
    pub fn mass(&self) -> f32 {
        self.0.mass
    }

    /// Its shape.
    pub fn shape(&self) -> &'a Shape {
        &self.0.shape
    }

    /// What moves it.
    pub fn motion(&self) -> Motion {
        self.0.motion
    }

    /// The force from contacts, cloth and liquid: the mean over the last step, kept during sleep.
    pub fn force(&self) -> Vec3 {
        self.0.force
    }

    /// Whether it has come to rest and is not being simulated.
    pub fn is_sleeping(&self) -> bool {
        self.0.asleep
    }
}

impl World {
    /// One body.
    pub fn body(&self, id: BodyId) -> Result<BodyView<'_>, Error> {
        Ok(BodyView(&self.state.bodies[self.state.bodies.find(id)?]))
    }

    /// Every body, in the order of adding.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyId, BodyView<'_>)> {
        let bodies = &self.state.bodies;
        bodies.iter().enumerate().map(|(index, body)| (BodyId(bodies.key(index)), BodyView(body)))
    }
}
