//! The state of one rigid body.

use super::Tags;
use super::description::{CHECK, Traits};
use crate::error::{FASTEST, FURTHEST, is_within};
use crate::solver::Rest;
use crate::{Aabb, Error, Motion, Pose, Quat, Shape, Vec3};
use ripplet_compute::{Real, Sym3};
use ripplet_geometry::{BroadPhase, ShapeKind};
use serde::{Deserialize, Serialize};

/// The margin of contact, as a share of the radius and in metres.
pub(super) const MARGIN_SHARE: f32 = 0.25;
pub(super) const WIDEST_MARGIN: f32 = 0.02;

/// The fields that every pair reads come first, so that they share cache lines and load four numbers at a time.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct RigidBody {
    /// The centre of mass in the world.
    pub center: Vec3,
    /// No point of the shape is further than this from the centre of mass.
    pub radius: f32,
    /// What rounding left out of `center`. Without it, slow motion far from the origin is lost.
    pub remainder: Vec3,
    /// How fast turning at 1 rad/s can move the surface towards something else.
    pub(super) sweep_radius: f32,
    pub rotation: Quat,
    pub velocity: Vec3,
    /// The shortest side of the shape's box.
    pub thickness: f32,
    pub angular_velocity: Vec3,
    /// The radius that it rolls on, or zero if it is not round.
    pub rolling_radius: f32,
    /// Zero unless the body is dynamic, like the inertia.
    pub mass: f32,
    pub rest: Rest,
    /// Whether it is a sphere or a capsule: a point or a segment, grown by the rolling radius.
    pub(super) is_rounded: bool,
    pub motion: Motion,
    /// Its island's refinement in the last step.
    pub refinement: u8,
    /// The centre of mass in the shape's frame.
    pub local_center: Vec3,
    pub tags: Tags,
    pub shape: Shape,
    pub traits: Traits,
    pub local_inertia: Sym3,
    pub local_inverse_inertia: Sym3,
    pub applied_force: Vec3,
    pub applied_torque: Vec3,
    /// The centre of mass and the rotation before the last step.
    pub previous: Pose,
    pub steering: Steering,
    /// How many joints name it.
    pub joints: u32,
}

/// How a kinematic body gets its velocity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Steering {
    /// It keeps the one that it has.
    Off,
    Towards(Pose),
    /// It stops, unless it is given a new target.
    Arrived,
}

/// One on each axis that is free, and zero on the others.
pub(super) fn freedom(locked: [bool; 3]) -> Vec3 {
    locked.map(|locked| if locked { 0.0 } else { 1.0 }).into()
}

impl RigidBody {
    pub fn at_rest(
        shape: Shape,
        motion: Motion,
        pose: Pose,
        local_center: Vec3,
        mass: f32,
        inertia: Sym3,
    ) -> Self {
        let bounds = shape.aabb(&Pose::at(-local_center));
        let (size, radius) = (bounds.size(), bounds.min.abs().max(bounds.max.abs()).length());
        let (sweep_radius, rolling_radius) = match shape.kind() {
            ShapeKind::Sphere { radius } => (0.0, radius),
            ShapeKind::Capsule { radius, length } => (0.5 * length, radius),
            ShapeKind::Cylinder { radius: rim, .. } => (radius, rim),
            // A plane has no radius worth the name, so take a point ten metres out.
            ShapeKind::Plane { .. } => (10.0, 0.0),
            _ => (radius, 0.0),
        };
        let center = pose.to_world(local_center);
        Self {
            center,
            is_rounded: matches!(shape.kind(), ShapeKind::Sphere { .. } | ShapeKind::Capsule { .. }),
            remainder: Vec3::ZERO,
            rotation: pose.rotation,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            radius,
            // A sheet may be flat.
            thickness: size.min_element().at_least(0.01 * size.max_element()),
            sweep_radius,
            rolling_radius,
            mass,
            rest: Rest::default(),
            motion,
            refinement: 1,
            local_center,
            shape,
            traits: Traits::default(),
            tags: Tags::default(),
            local_inertia: inertia,
            local_inverse_inertia: inertia.inverse_or_zero(),
            applied_force: Vec3::ZERO,
            applied_torque: Vec3::ZERO,
            previous: Pose { position: center, rotation: pose.rotation },
            steering: Steering::Off,
            joints: 0,
        }
    }

    /// The pose of the shape.
    #[inline]
    pub fn pose(&self) -> Pose {
        self.pose_at(self.center, self.rotation)
    }

    /// The pose of the shape if the centre of mass were at `center`.
    #[inline]
    pub fn pose_at(&self, center: Vec3, rotation: Quat) -> Pose {
        Pose { position: center - rotation.rotate(self.local_center), rotation }
    }

    /// The vector from this centre of mass to the other, with the digits that `center` cannot hold.
    #[inline]
    pub fn offset_to(&self, other: &Self) -> Vec3 {
        (other.center - self.center) + (other.remainder - self.remainder)
    }

    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.motion == Motion::Dynamic
    }

    #[inline]
    pub fn may_move(&self) -> bool {
        match self.motion {
            Motion::Fixed => false,
            Motion::Kinematic => self.velocity != Vec3::ZERO || self.angular_velocity != Vec3::ZERO,
            Motion::Dynamic => !self.rest.is_asleep(),
        }
    }

    pub fn set_velocity(&mut self, linear: Vec3, angular: Vec3) -> Result<(), Error> {
        for (field, value) in [("velocity", linear), ("angular_velocity", angular)] {
            if CHECK.vector(field, value, FASTEST)? != Vec3::ZERO && self.motion == Motion::Fixed {
                return CHECK.refuse(field, "must be zero on a fixed body: make the body kinematic");
            }
        }
        self.velocity = linear.scale(freedom(self.traits.locked_translation));
        self.angular_velocity = angular.scale(freedom(self.traits.locked_rotation));
        self.steering = Steering::Off;
        Ok(())
    }

    /// The change of velocity along each axis of the world for a unit impulse.
    #[inline]
    pub fn mobility(&self) -> Vec3 {
        freedom(self.traits.locked_translation) * self.mass.inverse_or_zero()
    }

    /// The change of angular velocity for an angular impulse, in the world.
    #[inline]
    pub fn inverse_inertia(&self) -> Sym3 {
        let inverse = self.local_inverse_inertia.rotated(self.rotation);
        if self.traits.locked_rotation == [false; 3] { inverse } else { self.with_locks(inverse) }
    }

    #[cold]
    fn with_locks(&self, mut inverse: Sym3) -> Sym3 {
        // A lock answers with the torque that cancels the turn about its axis.
        for axis in (0..3).filter(|&axis| self.traits.locked_rotation[axis]) {
            let turn = inverse * [Vec3::X, Vec3::Y, Vec3::Z][axis];
            inverse = inverse + Sym3::outer(turn * turn[axis].inverse_or_zero().sqrt()).scaled(-1.0);
        }
        let free = freedom(self.traits.locked_rotation);
        Sym3 {
            diagonal: inverse.diagonal.scale(free),
            off_diagonal: inverse.off_diagonal.scale(Sym3::outer(free).off_diagonal),
        }
    }

    /// How fast turning can move the surface towards something else.
    #[inline]
    pub fn sweep_speed(&self) -> f32 {
        self.angular_velocity.length() * self.sweep_radius
    }

    /// No point of the surface approaches anything faster than this.
    pub fn top_speed(&self) -> f32 {
        self.velocity.length() + self.sweep_speed()
    }

    /// The distance at which contacts appear between bodies at rest.
    #[inline]
    pub fn contact_margin(&self) -> f32 {
        Self::margin_for(self.radius)
    }

    #[inline(always)]
    pub(super) fn margin_for<T: Real>(radius: T) -> T {
        (radius * MARGIN_SHARE).at_most(radius.constant(WIDEST_MARGIN))
    }

    /// How much its box in the broad phase is fattened.
    pub(super) fn slack(&self) -> f32 {
        if self.motion == Motion::Fixed { 0.0 } else { 2.0 * self.contact_margin() }
    }

    /// Where the shape can be during the next `dt` seconds.
    #[inline]
    pub fn reach(&self, dt: f32) -> Aabb {
        let turning = (self.sweep_speed() * dt).at_most(self.radius);
        self.shape.aabb(&self.pose()).swept(self.velocity * dt).expanded(self.contact_margin() + turning)
    }

    /// The same under gravity. In a short step the margin covers the fall.
    #[inline]
    pub fn falling_reach(&self, gravity: Vec3, dt: f32) -> Aabb {
        let fall = gravity * (dt * dt);
        let is_far = self.is_dynamic() && fall.length() > self.contact_margin();
        if is_far { self.reach(dt).swept(fall) } else { self.reach(dt) }
    }

    pub fn enter(&self, broad_phase: &mut BroadPhase, index: u32, reach: Aabb) {
        broad_phase.set(index, reach, self.slack(), self.is_dynamic());
    }

    pub fn rotational_energy(&self) -> f32 {
        let spin = self.rotation.inverse().rotate(self.angular_velocity);
        0.5 * spin.dot(self.local_inertia * spin)
    }

    /// Moves the centre of mass, and keeps what rounding leaves out (Knuth's two-sum).
    #[inline]
    pub fn translate(&mut self, translation: Vec3) {
        let sum = self.center + translation;
        let taken = sum - self.center;
        let lost = (self.center - (sum - taken)) + (translation - taken) + self.remainder;
        self.center = sum + lost;
        self.remainder = lost - (self.center - sum);
    }

    /// Ends a step by moving and turning the body. If that would take it out of bounds it is made fixed.
    #[inline]
    pub fn advance(&mut self, translation: Vec3, turn: Quat) {
        self.stay();
        let rotation = (turn * self.rotation).normalize();
        let sound = is_within(self.center + translation, FURTHEST)
            && rotation.is_finite()
            && is_within(self.velocity, FASTEST)
            && is_within(self.angular_velocity, FASTEST);
        if sound {
            self.translate(translation);
            self.rotation = rotation;
        } else {
            self.freeze();
        }
    }

    pub(super) fn freeze(&mut self) {
        (self.motion, self.mass, self.steering) = (Motion::Fixed, 0.0, Steering::Off);
        (self.local_inertia, self.local_inverse_inertia) = Default::default();
        (self.velocity, self.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
    }

    /// Makes the pose before the last step the present one.
    #[inline]
    pub fn stay(&mut self) {
        self.previous = Pose { position: self.center, rotation: self.rotation };
    }

    #[inline]
    pub fn is_still(&self, speed: f32) -> bool {
        let speed = speed + self.angular_velocity.length() * self.radius;
        speed < (0.05 * self.radius).at_most(0.01)
    }
}
