//! How a user describes a body, and the checks on that description.

use super::{RigidBody, Tags};
use crate::error::{Check, FASTEST};
use crate::{BodyId, Error, Pose, Quat, Shape, Vec3, World};
use ripplet_compute::Sym3;

pub(super) const CHECK: Check = Check("body");

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Motion {
    /// Nothing: it stays where it is.
    Fixed,
    /// Its own velocity, whatever is in its way.
    Kinematic,
    /// Gravity, and whatever it touches.
    Dynamic,
}

/// Describes a rigid body for [`World::add_body`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Body {
    shape: Shape,
    motion: Motion,
    pose: Pose,
    velocity: Vec3,
    angular_velocity: Vec3,
    amount: Amount,
    friction: f32,
    restitution: f32,
    pub(super) tags: Tags,
}

#[derive(Clone, Copy, Debug)]
enum Amount {
    Density(f32),
    Mass(f32),
}

impl Body {
    /// A body that forces move.
    pub fn dynamic(shape: Shape) -> Self {
        Self {
            shape,
            motion: Motion::Dynamic,
            pose: Pose::IDENTITY,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            amount: Amount::Density(1000.0),
            friction: 0.5,
            restitution: 0.0,
            tags: Tags::default(),
        }
    }

    /// A body that never moves.
    pub fn fixed(shape: Shape) -> Self {
        Self { motion: Motion::Fixed, ..Self::dynamic(shape) }
    }

    /// A body that keeps the velocity that it is given.
    pub fn kinematic(shape: Shape) -> Self {
        Self { motion: Motion::Kinematic, ..Self::dynamic(shape) }
    }

    /// Where the shape's origin is, in metres.
    pub fn position(mut self, position: impl Into<Vec3>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// How the shape is turned.
    pub fn rotation(mut self, rotation: impl Into<Quat>) -> Self {
        self.pose.rotation = rotation.into();
        self
    }

    /// The velocity of the centre of mass, in m/s.
    pub fn velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// The angular velocity about the world's axes, in rad/s.
    pub fn angular_velocity(self, angular_velocity: impl Into<Vec3>) -> Self {
        Self { angular_velocity: angular_velocity.into(), ..self }
    }

    /// The density in kg/m³, 1000 by default. It replaces a mass given earlier.
    pub fn density(self, density: f32) -> Self {
        Self { amount: Amount::Density(density), ..self }
    }

    /// The mass in kg, spread evenly through a solid or over a shell. It replaces the density.
    pub fn mass(self, mass: f32) -> Self {
        Self { amount: Amount::Mass(mass), ..self }
    }

    /// The coefficient of friction, 0.5 by default. A pair takes the geometric mean.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// The coefficient of restitution, 0 by default. A pair takes the larger.
    pub fn restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// The mass and the inertia about the centre of mass. Both are zero unless the body is dynamic.
    fn mass_and_inertia(&self) -> Result<(f32, Sym3), Error> {
        let field = match self.amount {
            Amount::Density(density) => CHECK.within("density", density, 1e-3..=1e9).map(|_| "density")?,
            Amount::Mass(mass) => CHECK.within("mass", mass, 1e-12..=1e15).map(|_| "mass")?,
        };
        if self.motion != Motion::Dynamic {
            return Ok(Default::default());
        }
        let Some(unit) = self.shape.mass_properties() else {
            return CHECK.refuse("shape", "is a plane, which cannot be dynamic: make the body fixed");
        };
        let mass = match self.amount {
            Amount::Mass(mass) => mass,
            Amount::Density(density) if self.shape.is_solid() => density * unit.mass,
            Amount::Density(_) => {
                return CHECK.refuse("mass", "must be given, since a hollow or open shape has no volume");
            }
        };
        let inertia = unit.inertia.scaled(mass / unit.mass);
        let invertible = inertia.inverse_or_zero().diagonal;
        if !(1e-12..=1e15).contains(&mass) || !invertible.is_finite() || invertible.min_element() <= 0.0 {
            return CHECK
                .refuse(field, format!("gives this shape a mass of {mass:e} kg, too extreme to simulate"));
        }
        Ok((mass, inertia))
    }

    fn build(self) -> Result<RigidBody, Error> {
        let pose = CHECK.pose(self.pose.position, self.pose.rotation)?;
        let (mass, inertia) = self.mass_and_inertia()?;
        let mut body = RigidBody::at_rest(self.shape, self.motion, pose, mass, inertia);
        body.tags = self.tags;
        body.friction = CHECK.within("friction", self.friction, 0.0..=1e3)?;
        body.restitution = CHECK.within("restitution", self.restitution, 0.0..=1.0)?;
        set_velocity(&mut body, self.velocity, self.angular_velocity)?;
        Ok(body)
    }
}

fn set_velocity(body: &mut RigidBody, linear: Vec3, angular: Vec3) -> Result<(), Error> {
    for (field, value) in [("velocity", linear), ("angular_velocity", angular)] {
        if CHECK.vector(field, value, FASTEST)? != Vec3::ZERO && body.motion == Motion::Fixed {
            return CHECK.refuse(field, "must be zero on a fixed body: make the body kinematic");
        }
    }
    (body.velocity, body.angular_velocity) = (linear, angular);
    body.wake();
    Ok(())
}

impl World {
    /// Adds a body.
    pub fn add_body(&mut self, description: Body) -> Result<BodyId, Error> {
        let body = description.build()?;
        self.state.touching.is_wanted |= body.tags.reports_contacts;
        let generation = self.state.next_generation();
        let key = self.state.bodies.insert(body, generation);
        self.state.bodies[key.index as usize].enter(&mut self.state.broad_phase, key.index, 0.0);
        Ok(BodyId(key))
    }

    /// Sets the velocity of a body's centre of mass, and its angular velocity.
    pub fn set_velocity(
        &mut self,
        id: BodyId,
        linear: impl Into<Vec3>,
        angular: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let index = self.state.bodies.find(id)?;
        set_velocity(&mut self.state.bodies[index], linear.into(), angular.into())
    }

    /// Pushes on a body's centre of mass, in newtons, throughout the next step.
    pub fn apply_force(&mut self, id: BodyId, force: impl Into<Vec3>) -> Result<(), Error> {
        let index = self.state.bodies.find(id)?;
        let body = &mut self.state.bodies[index];
        body.applied_force += CHECK.vector("force", force.into(), 1e20)?;
        body.wake();
        Ok(())
    }
}
