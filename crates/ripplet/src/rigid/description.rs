//! How a user describes a body, and the checks on that description.

use super::{RigidBody, Tags};
use crate::error::Check;
use crate::fluid::Wetting;
use crate::{Error, Pose, Quat, Shape, Vec3};
use ripplet_compute::Sym3;
use serde::{Deserialize, Serialize};

pub(super) const CHECK: Check = Check("body");

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Motion {
    /// Nothing: it stays where it is.
    Fixed,
    /// Its own velocity, whatever is in its way.
    Kinematic,
    /// Gravity, and whatever it touches.
    Dynamic,
}

/// Describes a rigid body for [`World::add_body`](crate::World::add_body).
#[derive(Clone, Debug)]
#[must_use]
pub struct Body {
    pub(super) shape: Shape,
    pub(super) motion: Motion,
    pub(super) pose: Pose,
    velocity: Vec3,
    angular_velocity: Vec3,
    pub(super) traits: Traits,
    pub(super) tags: Tags,
}

/// What a body keeps of its description, as it was given.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Traits {
    pub friction: f32,
    pub restitution: f32,
    pub rolling_resistance: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub locked_translation: [bool; 3],
    pub locked_rotation: [bool; 3],
    pub continuous: bool,
    pub wetting: Wetting,
    amount: Amount,
}

impl Default for Traits {
    fn default() -> Self {
        Self {
            friction: 0.5,
            restitution: 0.0,
            rolling_resistance: 0.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            locked_translation: [false; 3],
            locked_rotation: [false; 3],
            continuous: false,
            wetting: Wetting::default(),
            amount: Amount::Density(1000.0),
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Amount {
    Density(f32),
    Mass(f32),
}

impl RigidBody {
    pub fn mass_if_dynamic(&self) -> f32 {
        match self.traits.amount {
            Amount::Mass(mass) => mass,
            Amount::Density(density) => self.shape.mass_properties().map_or(0.0, |unit| density * unit.mass),
        }
    }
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
            traits: Traits::default(),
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

    /// Another shape. The density or the mass stays, whichever was given.
    pub fn shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// What moves it. A body that is made fixed loses its velocity.
    pub fn motion(self, motion: Motion) -> Self {
        let moving = Self { motion, ..self };
        if motion == Motion::Fixed {
            moving.velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO)
        } else {
            moving
        }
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
    pub fn density(mut self, density: f32) -> Self {
        self.traits.amount = Amount::Density(density);
        self
    }

    /// The mass in kg, spread evenly through a solid or over a shell. It replaces the density.
    pub fn mass(mut self, mass: f32) -> Self {
        self.traits.amount = Amount::Mass(mass);
        self
    }

    /// The coefficient of friction, 0.5 by default. A pair takes the geometric mean.
    pub fn friction(mut self, friction: f32) -> Self {
        self.traits.friction = friction;
        self
    }

    /// The coefficient of restitution, 0 by default. A pair takes the larger.
    pub fn restitution(mut self, restitution: f32) -> Self {
        self.traits.restitution = restitution;
        self
    }

    /// The force that resists its rolling, as a share of the load; none by default. It acts on spheres,
    /// capsules and cylinders, and a pair takes the larger.
    pub fn rolling_resistance(mut self, coefficient: f32) -> Self {
        self.traits.rolling_resistance = coefficient;
        self
    }

    /// The rate at which it loses its velocity, in 1/s; none by default.
    pub fn linear_damping(mut self, rate: f32) -> Self {
        self.traits.linear_damping = rate;
        self
    }

    /// The rate at which it loses its angular velocity, in 1/s; none by default.
    pub fn angular_damping(mut self, rate: f32) -> Self {
        self.traits.angular_damping = rate;
        self
    }

    /// The axes of the world that it cannot move along.
    pub fn lock_translation(mut self, axes: [bool; 3]) -> Self {
        self.traits.locked_translation = axes;
        self
    }

    /// The axes of the world that it cannot turn about.
    pub fn lock_rotation(mut self, axes: [bool; 3]) -> Self {
        self.traits.locked_rotation = axes;
        self
    }

    /// Whether its path is checked against moving bodies after each step, as well as against fixed ones.
    pub fn continuous(mut self, continuous: bool) -> Self {
        self.traits.continuous = continuous;
        self
    }

    /// Whether viscous liquids slide freely along it. By default they stick.
    pub fn slip(mut self, slips: bool) -> Self {
        self.traits.wetting.slips = slips;
        self
    }

    /// The angle at which a liquid with surface tension meets it, in degrees: 90 by default, and less if it is wetted.
    pub fn contact_angle(mut self, degrees: f32) -> Self {
        self.traits.wetting.contact_angle = degrees;
        self
    }

    /// The mass and the inertia about the centre of mass. Both are zero unless the body is dynamic.
    fn mass_and_inertia(&self) -> Result<(f32, Sym3), Error> {
        let field = match self.traits.amount {
            Amount::Density(density) => CHECK.within("density", density, 1e-3..=1e9).map(|_| "density")?,
            Amount::Mass(mass) => CHECK.within("mass", mass, 1e-12..=1e15).map(|_| "mass")?,
        };
        if self.motion != Motion::Dynamic {
            return Ok(Default::default());
        }
        let Some(unit) = self.shape.mass_properties() else {
            return CHECK.refuse("shape", "is a plane, which cannot be dynamic: make the body fixed");
        };
        let mass = match self.traits.amount {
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

    pub(crate) fn build(self) -> Result<RigidBody, Error> {
        // Other bodies turn about the position that they were given.
        let unit = self.shape.mass_properties().filter(|_| self.motion == Motion::Dynamic);
        self.build_about(unit.map_or(Vec3::ZERO, |unit| unit.center))
    }

    pub(crate) fn build_about(self, local_center: Vec3) -> Result<RigidBody, Error> {
        let pose = CHECK.pose(self.pose.position, self.pose.rotation)?;
        let (mass, inertia) = self.mass_and_inertia()?;
        CHECK.within("friction", self.traits.friction, 0.0..=1e3)?;
        CHECK.within("restitution", self.traits.restitution, 0.0..=1.0)?;
        CHECK.within("rolling_resistance", self.traits.rolling_resistance, 0.0..=10.0)?;
        CHECK.within("linear_damping", self.traits.linear_damping, 0.0..=1e6)?;
        CHECK.within("angular_damping", self.traits.angular_damping, 0.0..=1e6)?;
        self.traits.wetting.check(CHECK)?;
        let mut body = RigidBody::at_rest(self.shape, self.motion, pose, local_center, mass, inertia);
        (body.traits, body.tags) = (self.traits, self.tags);
        body.set_velocity(self.velocity, self.angular_velocity)?;
        Ok(body)
    }

    /// The description of a body as it is now.
    pub(crate) fn of(body: &RigidBody) -> Self {
        let RigidBody { motion, velocity, angular_velocity, traits, tags, .. } = *body;
        Self {
            shape: body.shape.clone(),
            motion,
            pose: body.pose(),
            velocity,
            angular_velocity,
            traits,
            tags,
        }
    }
}
