//! How a user describes a character, and the checks on that description.

use crate::error::{Check, FURTHEST};
use crate::rigid::{DEFAULT_GROUPS, RigidBody};
use crate::{Body, Error, Shape, Vec3};
use serde::{Deserialize, Serialize};

pub(super) const CHECK: Check = Check("character");
/// The radius of a character's body over its own. In the room between, a light raft can rise and a crate can lean without meeting a
/// body that nothing moves.
pub(super) const BODY_SHARE: f32 = 0.95;

/// Describes an upright capsule that walks, for [`World::add_character`](crate::World::add_character). Up is +y.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Character {
    pub(super) feet: Vec3,
    pub(super) settings: Settings,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Settings {
    pub height: f32,
    pub radius: f32,
    step_height: Option<f32>,
    snap_distance: Option<f32>,
    pub max_slope: f32,
    pub mass: f32,
    pub push_force: f32,
    groups: u32,
    mask: u32,
}

impl Character {
    /// One that is `height` metres from its feet to the top of its head.
    pub fn new(height: f32, radius: f32) -> Self {
        let settings = Settings {
            height,
            radius,
            step_height: None,
            snap_distance: None,
            max_slope: 45.0,
            mass: 80.0,
            push_force: 500.0,
            groups: DEFAULT_GROUPS,
            mask: u32::MAX,
        };
        Self { feet: Vec3::ZERO, settings }
    }

    /// Where its feet are. In the next step it leaves whatever it overlaps there.
    pub fn position(self, feet: impl Into<Vec3>) -> Self {
        Self { feet: feet.into(), ..self }
    }

    /// The height that it wants. It shrinks at once, and grows as soon as there is room.
    pub fn height(mut self, height: f32) -> Self {
        self.settings.height = height;
        self
    }

    /// The highest step that it walks up, in metres; its radius by default.
    pub fn step_height(mut self, height: f32) -> Self {
        self.settings.step_height = Some(height);
        self
    }

    /// The furthest that it drops to stay on the ground, in metres; its radius by default.
    pub fn snap_distance(mut self, distance: f32) -> Self {
        self.settings.snap_distance = Some(distance);
        self
    }

    /// The steepest ground that it stands on, in degrees; 45 by default.
    pub fn max_slope(mut self, degrees: f32) -> Self {
        self.settings.max_slope = degrees;
        self
    }

    /// What it weighs on a dynamic body, in kg; 80 by default. A heavier body shoves it. One of under a tenth is kicked aside, not climbed.
    pub fn mass(mut self, mass: f32) -> Self {
        self.settings.mass = mass;
        self
    }

    /// The most that it pushes with, on all the bodies in its way together; 500 N by default.
    pub fn push_force(mut self, force: f32) -> Self {
        self.settings.push_force = force;
        self
    }

    /// As [`Body::groups`].
    pub fn groups(mut self, groups: u32) -> Self {
        self.settings.groups = groups;
        self
    }

    /// As [`Body::mask`].
    pub fn mask(mut self, mask: u32) -> Self {
        self.settings.mask = mask;
        self
    }

    pub(super) fn check(self) -> Result<Self, Error> {
        CHECK.vector("position", self.feet, FURTHEST)?;
        self.settings.check().map(|()| self)
    }
}

impl Settings {
    pub fn check(&self) -> Result<(), Error> {
        CHECK.within("radius", self.radius, 1e-3..=1e3)?;
        self.check_height(self.height)?;
        CHECK.within("step_height", self.step_height(), 0.0..=1e4)?;
        CHECK.within("snap_distance", self.snap_distance(), 0.0..=1e4)?;
        CHECK.within("max_slope", self.max_slope, 1.0..=80.0)?;
        CHECK.within("mass", self.mass, 1e-6..=1e9)?;
        CHECK.within("push_force", self.push_force, 0.0..=1e12).map(drop)
    }

    pub fn check_height(&self, height: f32) -> Result<f32, Error> {
        CHECK.within("height", height, 2.0 * self.radius..=1e4)
    }

    pub fn step_height(&self) -> f32 {
        self.step_height.unwrap_or(self.radius)
    }

    pub fn snap_distance(&self) -> f32 {
        self.snap_distance.unwrap_or(self.radius)
    }

    /// What the rest of the world meets. It turns and moves as the `last` one did.
    pub fn body(&self, feet: Vec3, height: f32, last: Option<&RigidBody>) -> Result<Body, Error> {
        let (radius, length) = (BODY_SHARE * self.radius, height - 2.0 * self.radius);
        let shape = if length < 1e-6 { Shape::sphere(radius) } else { Shape::capsule(radius, length) }?;
        let body = Body::kinematic(shape).position(feet + Vec3::Y * (0.5 * height));
        let body = last.map_or(body.clone(), |last| body.rotation(last.rotation).velocity(last.velocity));
        Ok(body.mass(self.mass).friction(0.0).groups(self.groups).mask(self.mask))
    }
}
