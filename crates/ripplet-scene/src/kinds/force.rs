//! Fields of acceleration, which bodies, deformables and liquid all feel.

use super::placement::{POSITION, ROTATION, pose};
use super::timed::{TIMED_VALUES, Timed};
use super::{body::BODY, cloth::CLOTH, fluid::FLUID, rope::ROPE, soft_body::SOFT_BODY, vehicle::VEHICLE};
use crate::Handle;
use crate::error::Result;
use crate::graph::schema::{Kind, LENGTH, Param, Type};
use crate::plugin::{Behaviour, Keys, Plugin};
use ripplet::{BodyId, DeformableId, Error, LiquidParticles, LiquidStage, Motion, Vec3, World};
use std::sync::Arc;

const STRONGEST: f32 = 1e3;
const STRENGTH: Type = Type::Number(-STRONGEST as f64, STRONGEST as f64);

static ON: Param = Param::new(
    "on",
    Type::List(&Type::Edge(&[&BODY, &VEHICLE, &CLOTH, &ROPE, &SOFT_BODY, &FLUID])),
    "What feels it; everything that can move, if left out.",
);
static ACCELERATION: Param =
    Param::new("acceleration", Type::Tuple(3, &STRENGTH), "An even push, before its `rotation`.")
        .unit("m/s²")
        .default("[0, 0, 0]");
static ATTRACTION: Param =
    Param::new("attraction", STRENGTH, "A pull towards its `position`; a push if negative.")
        .unit("m/s²")
        .default("0");
static SWIRL: Param =
    Param::new("swirl", STRENGTH, "A right-handed push round its y axis.").unit("m/s²").default("0");
static DRAG: Param =
    Param::new("drag", Type::Number(0.0, 1e4), "The rate at which things lose their velocity in it.")
        .unit("1/s")
        .default("0");
static RADIUS: Param =
    Param::new("radius", LENGTH, "It fades evenly to nothing at this distance; it never fades if left out.")
        .unit("m");
static FACTOR: Param = Param::new(
    "factor",
    Type::Either(&[Type::Number(0.0, STRONGEST as f64), TIMED_VALUES]),
    "Multiplies all of it. Timed values switch it on and off.",
)
.default("1");

pub(crate) static FORCE: Plugin = Plugin::new(
    Kind::new(
        "force",
        &[&ON, &ACCELERATION, &ATTRACTION, &SWIRL, &DRAG, &RADIUS, &FACTOR, &POSITION, &ROTATION],
    ),
    "Fields that push, pull, stir or brake.",
    build,
);

struct Field {
    center: Vec3,
    axis: Vec3,
    even: Vec3,
    attraction: f32,
    swirl: f32,
    drag: f32,
    radius: f32,
    factor: Timed,
    on: Vec<Handle>,
    is_on_everything: bool,
    reaches_liquid: bool,
}

#[derive(Clone)]
struct Force(Arc<Field>);

fn build(keys: &Keys<'_>) -> Result<Box<dyn Behaviour>> {
    let (node, on) = (keys.node, keys.handles(&ON)?);
    let pose = pose(node)?;
    Ok(Box::new(Force(Arc::new(Field {
        center: pose.position,
        axis: pose.rotation.rotate(Vec3::Y),
        even: pose.rotation.rotate(node.get(&ACCELERATION)?),
        attraction: node.get(&ATTRACTION)?,
        swirl: node.get(&SWIRL)?,
        drag: node.get(&DRAG)?,
        radius: node.optional(&RADIUS).unwrap_or(f32::INFINITY),
        factor: Timed::of(node, &FACTOR, 0.0..=STRONGEST)?,
        reaches_liquid: on.iter().any(|handle| matches!(handle, Handle::Fluid(_)))
            || (!node.has(&ON) && keys.graph.nodes(&FLUID).next().is_some()),
        on: on.into_iter().cloned().collect(),
        is_on_everything: !node.has(&ON),
    }))))
}

impl Field {
    /// The acceleration of a point throughout a step of `dt`.
    fn at(&self, position: Vec3, velocity: Vec3, factor: f32, dt: f32) -> Vec3 {
        let arm = position - self.center;
        let share = factor * (1.0 - arm.length() / self.radius).max(0.0);
        let push = self.even - arm.normalize_or_zero() * self.attraction
            + self.axis.cross(arm).normalize_or_zero() * self.swirl;
        // Backward Euler, v' = v + dt (push - drag v'), so that no drag can turn a velocity round.
        let drag = share * self.drag;
        (push * share - velocity * drag) / (1.0 + drag * dt)
    }

    fn bodies(&self, world: &World) -> Vec<BodyId> {
        if self.is_on_everything {
            return world.bodies().map(|(id, _)| id).collect();
        }
        let chassis = |handle: &Handle| match *handle {
            Handle::Vehicle(id) => world.vehicle(id).ok().map(|car| car.body()),
            _ => None,
        };
        self.on.iter().flat_map(|handle| handle.bodies().iter().copied().chain(chassis(handle))).collect()
    }

    fn deformables(&self, world: &World) -> Vec<DeformableId> {
        if self.is_on_everything {
            return world.deformables().map(|(id, _)| id).collect();
        }
        self.on.iter().flat_map(Handle::deformables).copied().collect()
    }
}

impl Behaviour for Force {
    fn before_step(&self, world: &mut World, time: f64, dt: f32) -> std::result::Result<(), Error> {
        let (field, factor) = (&*self.0, self.0.factor.at(time));
        for id in field.bodies(world) {
            let Ok(body) = world.body(id) else { continue };
            let acceleration = field.at(body.center_of_mass(), body.velocity(), factor, dt);
            // A push wakes, so what is out of reach is not given one of nothing.
            if body.motion() == Motion::Dynamic && acceleration != Vec3::ZERO {
                world.apply_force(id, acceleration * body.mass())?;
            }
        }
        for id in field.deformables(world) {
            let Ok(view) = world.deformable(id) else { continue };
            let vertices = view.positions().iter().zip(view.velocities());
            let velocities: Vec<Vec3> =
                vertices.map(|(&at, &velocity)| velocity + field.at(at, velocity, factor, dt) * dt).collect();
            if velocities != view.velocities() {
                world.set_vertex_velocities(id, &velocities)?;
            }
        }
        Ok(())
    }

    fn liquid_stage(&self) -> Option<Box<dyn LiquidStage>> {
        self.0.reaches_liquid.then(|| Box::new(self.clone()) as _)
    }
}

impl LiquidStage for Force {
    fn accelerate(&self, particles: &LiquidParticles<'_>, accelerations: &mut [Vec3]) {
        let (field, factor) = (&*self.0, self.0.factor.at(particles.time()));
        let is_chosen =
            |particle| particles.fluid(particle).is_some_and(|id| field.on.contains(&Handle::Fluid(id)));
        for (particle, acceleration) in accelerations.iter_mut().enumerate() {
            if field.is_on_everything || is_chosen(particle) {
                let (position, velocity) =
                    (particles.positions()[particle], particles.velocities()[particle]);
                *acceleration += field.at(position, velocity, factor, particles.substep());
            }
        }
    }
}
