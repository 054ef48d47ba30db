//! Pushing on bodies between steps.

use super::RigidBody;
use super::description::CHECK;
use crate::error::FURTHEST;
use crate::{BodyId, Error, Vec3, World};

const STRONGEST: f32 = 1e20;

impl World {
    /// Sets the velocity of a body's centre of mass, and its angular velocity.
    pub fn set_velocity(
        &mut self,
        id: BodyId,
        linear: impl Into<Vec3>,
        angular: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let index = self.prepare_push(id)?;
        self.state.bodies[index].set_velocity(linear.into(), angular.into())?;
        self.state.set_going(index);
        Ok(())
    }

    /// Wakes a body, and the rest of its island.
    pub fn wake(&mut self, id: BodyId) -> Result<(), Error> {
        self.push(id, |_| Ok(()))
    }

    /// Pushes on a body's centre of mass, in newtons, throughout the next step. Like every other push,
    /// it does nothing to a body that is not dynamic.
    pub fn apply_force(&mut self, id: BodyId, force: impl Into<Vec3>) -> Result<(), Error> {
        let force = CHECK.vector("force", force.into(), STRONGEST)?;
        self.push(id, |body| body.add_load(force, Vec3::ZERO))
    }

    /// Pushes on a body at a point of the world, in newtons, throughout the next step.
    pub fn apply_force_at(
        &mut self,
        id: BodyId,
        force: impl Into<Vec3>,
        point: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let force = CHECK.vector("force", force.into(), STRONGEST)?;
        let point = CHECK.vector("point", point.into(), FURTHEST)?;
        self.push(id, |body| body.add_load(force, (point - body.center).cross(force)))
    }

    /// Twists a body, in N·m, throughout the next step.
    pub fn apply_torque(&mut self, id: BodyId, torque: impl Into<Vec3>) -> Result<(), Error> {
        let torque = CHECK.vector("torque", torque.into(), STRONGEST)?;
        self.push(id, |body| body.add_load(Vec3::ZERO, torque))
    }

    /// Strikes a body's centre of mass now, in N·s.
    pub fn apply_impulse(&mut self, id: BodyId, impulse: impl Into<Vec3>) -> Result<(), Error> {
        let impulse = CHECK.vector("impulse", impulse.into(), STRONGEST)?;
        self.push(id, |body| body.strike(impulse, Vec3::ZERO))
    }

    /// Strikes a body at a point of the world now, in N·s.
    pub fn apply_impulse_at(
        &mut self,
        id: BodyId,
        impulse: impl Into<Vec3>,
        point: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let impulse = CHECK.vector("impulse", impulse.into(), STRONGEST)?;
        let point = CHECK.vector("point", point.into(), FURTHEST)?;
        self.push(id, |body| body.strike(impulse, (point - body.center).cross(impulse)))
    }

    /// Adds to a body's angular momentum now, in N·m·s.
    pub fn apply_angular_impulse(&mut self, id: BodyId, impulse: impl Into<Vec3>) -> Result<(), Error> {
        let impulse = CHECK.vector("impulse", impulse.into(), STRONGEST)?;
        self.push(id, |body| body.strike(Vec3::ZERO, impulse))
    }

    fn push(
        &mut self,
        id: BodyId,
        push: impl FnOnce(&mut RigidBody) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let index = self.prepare_push(id)?;
        if self.state.bodies[index].is_dynamic() {
            push(&mut self.state.bodies[index])?;
            self.state.wake_body(index);
        }
        Ok(())
    }
}

impl RigidBody {
    /// The velocity of the point at `arm` from the centre of mass.
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(arm)
    }

    /// The change of that along a unit `direction`, for a unit impulse along it.
    pub fn mobility_along(&self, arm: Vec3, direction: Vec3) -> f32 {
        if !self.is_dynamic() {
            return 0.0;
        }
        direction.dot(direction.scale(self.mobility()))
            + arm.cross(direction).dot(self.inverse_inertia() * arm.cross(direction))
    }

    /// For the engine's own forces, which last a step. One beyond all bounds is left out.
    pub fn load(&mut self, force: Vec3, arm: Vec3) {
        _ = self.add_load(force, arm.cross(force));
    }

    /// The same for an impulse.
    pub fn kick(&mut self, impulse: Vec3, arm: Vec3) {
        if self.is_dynamic() {
            _ = self.strike(impulse, arm.cross(impulse));
        }
    }

    fn add_load(&mut self, force: Vec3, torque: Vec3) -> Result<(), Error> {
        let force = CHECK.vector("force", self.applied_force + force, STRONGEST)?;
        let torque = CHECK.vector("torque", self.applied_torque + torque, STRONGEST)?;
        (self.applied_force, self.applied_torque) = (force, torque);
        Ok(())
    }

    fn strike(&mut self, linear: Vec3, angular: Vec3) -> Result<(), Error> {
        let velocity = self.velocity + linear.scale(self.mobility());
        self.set_velocity(velocity, self.angular_velocity + self.inverse_inertia() * angular)
            .or_else(|_| CHECK.refuse("impulse", "would make the body faster than the engine allows"))
    }
}
