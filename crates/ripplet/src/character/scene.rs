//! Where a character takes the bodies round it to be at the end of the step.
//!
//! A kinematic body's place is known. So, nearly, is that of the ground, and of a heavy body that comes at the character and will
//! shove it. Any other dynamic body may yet be stopped, so the character goes no further than where that is now: it pushes only with
//! its bounded force. Two characters may each take half of the gap between them.

use super::Walker;
use super::description::BODY_SHARE;
use crate::rigid::{RigidBody, Role};
use crate::surroundings::{Neighbour, Surroundings, TOUCHING};
use crate::world::State;
use crate::{Aabb, Motion, Pose, Quat, Vec3};
use ripplet_compute::Real;
use ripplet_geometry::{Capsule, ShapeKind, closest_on_segments};
use smallvec::SmallVec;

/// A loose body with under this share of its mass is pushed aside, and not stepped onto.
const KICKED: f32 = 0.1;

/// What a character knows of a neighbour.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// The overlap that it does not step away from.
    pub leeway: f32,
    /// Whether it may step up onto it.
    pub is_stair: bool,
    /// How far the neighbour is taken to have moved, as the character's ground sees it. `None` if it stands still.
    pub travel: Option<Vec3>,
}

/// Places are about the character's feet at the start of the step.
pub(super) struct Scene<'a> {
    pub state: &'a State,
    pub walker: &'a Walker,
    pub index: usize,
    pub dt: f32,
    /// The body that it stands on, and how far that carries it.
    pub ground: Option<usize>,
    pub carry: Vec3,
}

fn turn_of(body: &RigidBody, dt: f32) -> Quat {
    let angle = body.angular_velocity.length() * dt;
    if angle > 1e-9 { Quat::from_axis_angle(body.angular_velocity, angle) } else { Quat::IDENTITY }
}

impl<'a> Scene<'a> {
    pub fn new(state: &'a State, walker: &'a Walker, index: usize, dt: f32) -> Self {
        let ground = walker.footing.and_then(|footing| state.bodies.find(footing.body).ok());
        let mut scene = Self { state, walker, index, dt, ground, carry: Vec3::ZERO };
        if let Some(body) = ground.map(|ground| &state.bodies[ground]).filter(|body| body.may_move()) {
            let arm = -scene.center_of(body);
            let carry = body.velocity * dt + (turn_of(body, dt).rotate(arm) - arm);
            // Following the last tremor of a body would keep it from sleeping.
            let is_tremor = body.is_dynamic() && carry.length() < TOUCHING * walker.settings.radius * dt;
            scene.carry = if is_tremor { Vec3::ZERO } else { carry };
        }
        scene
    }

    fn center_of(&self, body: &RigidBody) -> Vec3 {
        self.state.bodies[self.index].offset_to(body) + Vec3::Y * (0.5 * self.walker.height)
    }

    pub fn is_character(&self, body: u32) -> bool {
        self.state.bodies[body as usize].tags.role == Role::Character
    }

    pub fn velocity_of(&self, body: u32, point: Vec3) -> Vec3 {
        let body = &self.state.bodies[body as usize];
        body.velocity_at(point - self.center_of(body))
    }

    /// Lists what is in `region`, for a character that is now `capsule`.
    pub fn gather(
        &self,
        around: &mut Surroundings,
        region: &Aabb,
        capsule: Capsule,
    ) -> SmallVec<[Manner; 8]> {
        let Self { state, walker, dt, carry, .. } = *self;
        let (own, mut manners) = (&state.bodies[self.index], SmallVec::new());
        let origin = own.center - Vec3::Y * (0.5 * walker.height);
        let in_world = Aabb { min: region.min + origin, max: region.max + origin };
        around.clear();
        state.broad_phase.query(&in_world.swept(-carry).expanded(0.1 * capsule.radius), |index| {
            let body = &state.bodies[index as usize];
            if index as usize == self.index || !own.tags.collides_with(&body.tags) {
                return;
            }
            let (center, travel) = (self.center_of(body), body.velocity * dt);
            let is_ground = self.ground == Some(index as usize);
            let is_heavy = !body.is_dynamic() || body.shoves(own);
            let is_other_character = body.tags.role == Role::Character;
            let comes_nearer = || (travel - carry).dot(capsule.ends[0] - center) > 0.0;
            let is_foreseen =
                is_ground || !is_other_character && (!body.is_dynamic() || is_heavy && comes_nearer());
            let rides_along = (travel - carry).length_squared() < travel.length_squared();
            let pose = match is_foreseen && body.may_move() {
                true => body.pose_at(center + travel, turn_of(body, dt) * body.rotation),
                false => body.pose_at(if rides_along { center + carry } else { center }, body.rotation),
            };
            let is_fixed = body.motion == Motion::Fixed;
            let neighbour = Neighbour { body: index, shape: body.shape.clone(), pose, is_fixed };
            let leeway =
                if is_foreseen || is_other_character { 0.0 } else { (1.0 - BODY_SHARE) * capsule.radius };
            let is_kicked =
                body.is_dynamic() && body.joints == 0 && body.mass < KICKED * walker.settings.mass;
            let travel = (is_foreseen && body.may_move()).then_some(travel - carry);
            let manner = Manner { leeway, is_stair: !is_kicked && !is_other_character, travel };
            if is_other_character && !is_ground {
                let (point, normal) = midway(capsule, body, pose, index as usize > self.index);
                around.add_plane(neighbour, point, normal);
                // One that stands on its head does not move it.
                manners.push(Manner { leeway: capsule.radius.only(normal.y < -0.3), ..manner });
            } else if around.add(neighbour, region) {
                manners.push(manner);
            }
        });
        manners
    }
}

/// The plane midway between two characters, with its normal towards the first. Two in one place part along x.
fn midway(own: Capsule, other: &RigidBody, pose: Pose, is_first: bool) -> (Vec3, Vec3) {
    let length = if let ShapeKind::Capsule { length, .. } = other.shape.kind() { length } else { 0.0 };
    let ends = [-0.5, 0.5].map(|side| pose.position + Vec3::Y * (side * length));
    let [along, across] = closest_on_segments(own.ends, ends);
    let near = own.ends[0] + (own.ends[1] - own.ends[0]) * along;
    let apart = near - (ends[0] + (ends[1] - ends[0]) * across);
    let is_apart = apart.length() > 1e-3 * own.radius;
    let normal =
        if is_apart { apart.normalize_or_zero() } else { Vec3::X * if is_first { -1.0 } else { 1.0 } };
    let gap = apart.length() - own.radius - other.rolling_radius / BODY_SHARE;
    (near - normal * (own.radius + 0.5 * gap), normal)
}
