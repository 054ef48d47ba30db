//! Drags a body or a deformable by a point, through a spring, so that walls still stop it.

use ripplet::{
    Anchor, Body, BodyId, DeformableId, Error, Joint, JointAxis, Motion, Object, Pose, Shape, Vec3, World,
};
use ripplet_scene::Handle;

/// Of the spring with what it holds, in rad/s. That hangs g/ω² = 1.6 cm below the pointer.
const FREQUENCY: f32 = 25.0;
/// The rate at which a held body loses its spin, in 1/s.
const SPIN_DAMPING: f32 = 4.0;
/// The share of a deformable's size, and the most vertices, that a pinch takes.
const PINCH: (f32, usize) = (0.06, 24);
/// From the pointer to the anchor. Cloth and liquid meet every body whatever its mask, so it is kept out of their way.
const OFFSET: Vec3 = Vec3 { x: 0.0, y: 500.0, z: 0.0 };

#[derive(Clone, Copy)]
pub(super) struct Hand {
    /// A kinematic body that follows the pointer.
    anchor: BodyId,
    /// A body that a deformable is tied to, since joints join only bodies.
    grip: Option<BodyId>,
    /// In m/s. A pointer can jump, and what it holds would be flung through walls.
    top_speed: f32,
}

/// All that a node became, and for a body that breaks, all debris.
fn objects(world: &World, handle: &Handle, all: &[Handle]) -> Vec<Object> {
    let mut bodies = handle.bodies().to_vec();
    if let Handle::Vehicle(id) = *handle {
        bodies.extend(world.vehicle(id).map(|car| car.body()));
    }
    for own in all {
        if let Handle::Fracture(id) = *own
            && let Ok(fracture) = world.fracture(id)
            && (own == handle || handle.bodies().contains(&fracture.body()))
        {
            bodies.extend(fracture.debris().iter().chain([&fracture.body()]));
        }
    }
    bodies.retain(|&id| world.body(id).is_ok_and(|body| body.motion() == Motion::Dynamic));
    bodies.into_iter().map(Object::from).chain(handle.deformables().iter().map(|&id| id.into())).collect()
}

impl Hand {
    /// Takes hold of the part of a node that is nearest to a point, if any part can move.
    pub fn take(
        world: &mut World,
        handle: &Handle,
        all: &[Handle],
        point: Vec3,
    ) -> Result<Option<Self>, Error> {
        let mut objects = objects(world, handle, all);
        objects.sort();
        let is_chosen = |object| objects.binary_search(&object).is_ok();
        let Some(hit) = world.query().matching(&is_chosen).closest_point(point, 1e4)? else {
            return Ok(None);
        };
        let (held, grip, mass, size) = match hit.object {
            Object::Body(id) => {
                let body = world.body(id)?;
                (id, None, body.mass(), body.shape().aabb(&Pose::IDENTITY).size().length())
            }
            Object::Deformable(id) => {
                let (mass, size) =
                    world.deformable(id).map(|view| (view.mass(), view.bounds().size().length()))?;
                let grip = pinch(world, id, hit.point)?;
                (grip, Some(grip), mass, size)
            }
            _ => return Ok(None),
        };
        let anchor = world
            .add_body(Body::kinematic(Shape::sphere(1e-3)?).position(hit.point + OFFSET).groups(0).mask(0))?;
        let mut joint = Joint::six_axis(anchor, held, Pose::at(hit.point));
        for axis in [JointAxis::SlideX, JointAxis::SlideY, JointAxis::SlideZ] {
            joint = joint.on(axis).spring(mass * FREQUENCY * FREQUENCY, 2.0 * mass * FREQUENCY);
        }
        // A cube's inertia is m d²/18, for a diagonal of d.
        for axis in [JointAxis::TurnX, JointAxis::TurnY, JointAxis::TurnZ] {
            joint = joint.on(axis).spring(0.0, SPIN_DAMPING * mass * size * size / 18.0);
        }
        let hand = Self { anchor, grip, top_speed: 4.0 + 4.0 * size };
        world.add_joint(joint).map(|_| Some(hand)).inspect_err(|_| hand.release(world))
    }

    /// For the next step. A target outside the world is ignored.
    pub fn pull(self, world: &mut World, target: Vec3, dt: f32) {
        if let Ok(from) = world.body(self.anchor).map(|anchor| anchor.pose().position) {
            _ = world.move_to(
                self.anchor,
                Pose::at(from + (target + OFFSET - from).clamp_length(self.top_speed * dt)),
            );
        }
    }

    pub fn release(self, world: &mut World) {
        [self.anchor].into_iter().chain(self.grip).for_each(|id| _ = world.remove_body(id));
    }
}

/// Ties the vertices round a point to a new body.
fn pinch(world: &mut World, id: DeformableId, point: Vec3) -> Result<BodyId, Error> {
    let view = world.deformable(id)?;
    let mut near: Vec<(f32, u32)> =
        view.positions().iter().map(|&at| (at - point).length()).zip(0..).collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let reach = near.first().map_or(0.0, |nearest| nearest.0).max(PINCH.0 * view.bounds().size().length());
    // A rope is held by one vertex, so that it folds there.
    let most = if view.frames().is_empty() { PINCH.1 } else { 1 };
    // A tie is stronger than a contact, so the grip must meet walls itself. It is a ball at the nearest vertex.
    let center = near.first().map_or(point, |nearest| view.positions()[nearest.1 as usize]);
    let grip = Body::dynamic(Shape::sphere(view.radius().max(1e-4))?).position(center).friction(0.0);
    let grip = grip.mass(0.25 * view.mass()).lock_rotation([true; 3]);
    let grip = world.add_body(grip)?;
    for &(_, vertex) in near.iter().take(most).filter(|(distance, _)| *distance <= reach) {
        // One that cannot be tied is left as it is.
        _ = world.attach(id, vertex, Anchor::Body(grip));
    }
    Ok(grip)
}
