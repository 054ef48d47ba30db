//! The state of one rigid body.

use super::Tags;
use crate::error::{FASTEST, FURTHEST, is_within};
use crate::world::State;
use crate::{Aabb, BodyId, Event, Motion, Pose, Quat, Shape, Vec3};
use ripplet_compute::{Real, Sym3};
use ripplet_geometry::{BroadPhase, ShapeKind};

/// Seconds that every body of an island must be still for the island to sleep.
const TIME_TO_SLEEP: f32 = 0.5;

#[derive(Clone, Debug)]
pub(crate) struct RigidBody {
    pub shape: Shape,
    pub motion: Motion,
    /// The centre of mass in the world.
    pub center: Vec3,
    /// What rounding left out of `center`. Without it, slow motion far from the origin is lost.
    pub remainder: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// The centre of mass in the shape's frame.
    pub local_center: Vec3,
    /// No point of the shape is further than this from the centre of mass.
    pub radius: f32,
    /// Zero unless the body is dynamic, like the inertia.
    pub mass: f32,
    pub local_inverse_inertia: Sym3,
    pub friction: f32,
    pub restitution: f32,
    pub applied_force: Vec3,
    /// What cloth and liquid have given it so far in this step.
    pub received_impulse: Vec3,
    /// The mean force from contacts, cloth and liquid over the last step.
    pub force: Vec3,
    pub still_time: f32,
    pub asleep: bool,
    pub tags: Tags,
}

impl RigidBody {
    pub fn at_rest(shape: Shape, motion: Motion, pose: Pose, mass: f32, inertia: Sym3) -> Self {
        // Other bodies turn about the position that they were given.
        let unit = shape.mass_properties().filter(|_| motion == Motion::Dynamic);
        let local_center = unit.map_or(Vec3::ZERO, |unit| unit.center);
        let bounds = shape.aabb(&Pose::at(-local_center));
        Self {
            shape,
            motion,
            center: pose.to_world(local_center),
            remainder: Vec3::ZERO,
            rotation: pose.rotation,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            local_center,
            radius: bounds.min.abs().max(bounds.max.abs()).length(),
            mass,
            local_inverse_inertia: inertia.inverse_or_zero(),
            friction: 0.0,
            restitution: 0.0,
            applied_force: Vec3::ZERO,
            received_impulse: Vec3::ZERO,
            force: Vec3::ZERO,
            still_time: 0.0,
            asleep: false,
            tags: Tags::default(),
        }
    }

    /// The pose of the shape.
    pub fn pose(&self) -> Pose {
        self.pose_at(self.center, self.rotation)
    }

    /// The pose of the shape if the centre of mass were at `center`.
    pub fn pose_at(&self, center: Vec3, rotation: Quat) -> Pose {
        Pose { position: center - rotation.rotate(self.local_center), rotation }
    }

    /// The vector from this centre of mass to the other, with the digits that `center` cannot hold.
    pub fn offset_to(&self, other: &Self) -> Vec3 {
        (other.center - self.center) + (other.remainder - self.remainder)
    }

    pub fn is_dynamic(&self) -> bool {
        self.motion == Motion::Dynamic
    }

    pub fn may_move(&self) -> bool {
        match self.motion {
            Motion::Fixed => false,
            Motion::Kinematic => self.velocity != Vec3::ZERO || self.angular_velocity != Vec3::ZERO,
            Motion::Dynamic => !self.asleep,
        }
    }

    /// How fast turning can move the surface towards something else.
    pub fn sweep_speed(&self) -> f32 {
        match self.shape.kind() {
            ShapeKind::Sphere { .. } => 0.0,
            // A plane has no radius worth the name, so take a point ten metres out.
            ShapeKind::Plane { .. } => self.angular_velocity.length() * 10.0,
            _ => self.angular_velocity.length() * self.radius,
        }
    }

    /// No point of the surface approaches anything faster than this.
    pub fn top_speed(&self) -> f32 {
        self.velocity.length() + self.sweep_speed()
    }

    /// The distance at which contacts appear between bodies at rest.
    pub fn contact_margin(&self) -> f32 {
        (0.25 * self.radius).at_most(0.02)
    }

    /// Where the shape can be during the next `dt` seconds.
    pub fn reach(&self, dt: f32) -> Aabb {
        let turning = (self.sweep_speed() * dt).at_most(self.radius);
        self.shape.aabb(&self.pose()).swept(self.velocity * dt).expanded(self.contact_margin() + turning)
    }

    pub fn enter(&self, broad_phase: &mut BroadPhase, index: u32, dt: f32) {
        let slack = if self.motion == Motion::Fixed { 0.0 } else { 2.0 * self.contact_margin() };
        broad_phase.set(index, self.reach(dt), slack, self.is_dynamic());
    }

    pub fn wake(&mut self) {
        (self.asleep, self.still_time) = (false, 0.0);
    }

    pub fn wants_sleep(&self) -> bool {
        self.still_time >= TIME_TO_SLEEP
    }

    pub fn rotational_energy(&self) -> f32 {
        let spin = self.rotation.inverse().rotate(self.angular_velocity);
        0.5 * spin.dot(self.local_inverse_inertia.inverse_or_zero() * spin)
    }

    /// Moves and turns the body. If that would take it out of bounds it is frozen, and this is false.
    #[must_use]
    pub fn advance(&mut self, translation: Vec3, turn: Quat) -> bool {
        let step = translation + self.remainder;
        let (center, rotation) = (self.center + step, (turn * self.rotation).normalize());
        let sound = is_within(center, FURTHEST)
            && rotation.is_finite()
            && is_within(self.velocity, FASTEST)
            && is_within(self.angular_velocity, FASTEST);
        if sound {
            (self.remainder, self.center, self.rotation) = (step - (center - self.center), center, rotation);
        } else {
            (self.motion, self.mass, self.local_inverse_inertia) = (Motion::Fixed, 0.0, Sym3::default());
            (self.velocity, self.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        }
        sound
    }

    fn count_still_time(&mut self, dt: f32) {
        let speed = self.velocity.length() + self.angular_velocity.length() * self.radius;
        let still = speed < (0.05 * self.radius).at_most(0.01);
        self.still_time = if still { self.still_time + dt } else { 0.0 };
    }
}

/// Moves the kinematic bodies, and sums the forces that the step reports.
pub(crate) fn finish_step(state: &mut State, dt: f32) {
    for index in 0..state.bodies.len() {
        let body = &mut state.bodies[index];
        body.force = std::mem::take(&mut body.received_impulse) / dt;
        body.applied_force = Vec3::ZERO;
        body.count_still_time(dt);
        if body.motion == Motion::Kinematic && body.may_move() {
            let spin = body.angular_velocity.length();
            let turn = match spin > 1e-9 {
                true => Quat::from_axis_angle(body.angular_velocity, spin * dt),
                false => Quat::IDENTITY,
            };
            if !body.advance(body.velocity * dt, turn) {
                state.events.push(Event::BodyFrozen(BodyId(state.bodies.key(index))));
            }
        }
    }
    for contact in &state.contacts.pairs {
        let force: Vec3 = contact.patches.iter().map(|patch| patch.mean_force).sum();
        state.bodies[contact.bodies[0] as usize].force -= force;
        state.bodies[contact.bodies[1] as usize].force += force;
    }
}
