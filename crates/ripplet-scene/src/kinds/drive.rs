//! What acts on a free axis of a joint: limits, a spring, friction and a motor.

use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, NOT_NEGATIVE, Param, SIGNED, Type};
use ripplet::Joint;

const LOAD: Type = Type::Number(0.0, 1e20);

pub(super) static LIMITS: Param =
    Param::new("limits", Type::Tuple(2, &SIGNED), "The lower and the upper end of its range.").unit("m or °");
pub(super) static SPRING: Param = Param::new("spring", Type::Table(&SPRING_KIND), "A spring and a damper.");
pub(super) static FRICTION: Param =
    Param::new("friction", LOAD, "The load that it takes to make it move.").unit("N or N m");
pub(super) static VELOCITY_MOTOR: Param =
    Param::new("velocity_motor", Type::Table(&VELOCITY_KIND), "Drives it at a speed.");
pub(super) static POSITION_MOTOR: Param =
    Param::new("position_motor", Type::Table(&POSITION_KIND), "Drives it to a place, and holds it there.");
pub(super) static KEYS: [&Param; 5] = [&LIMITS, &SPRING, &FRICTION, &VELOCITY_MOTOR, &POSITION_MOTOR];
pub(super) static FREE_AXIS: Kind =
    Kind::new("free axis", &KEYS).alternatives(&["velocity_motor", "position_motor"]);

static STIFFNESS: Param =
    Param::new("stiffness", LOAD, "Load by displacement.").unit("N/m or N m/rad").default("0");
static DAMPING: Param = Param::new("damping", LOAD, "Load by speed.").unit("N s/m or N m s/rad").default("0");
static REST: Param =
    Param::new("rest", SIGNED, "Where it is at rest; 0, or the joint's `length`, if left out.")
        .unit("m or °");
static SPRING_KIND: Kind = Kind::new("spring", &[&STIFFNESS, &DAMPING, &REST]);

static MAX_FORCE: Param =
    Param::new("max_force", LOAD, "The most that it can give.").unit("N or N m").required();
static SPEED: Param =
    Param::new("speed", Type::Number(-1e5, 1e5), "Along the axis, or right-handed about it.")
        .unit("m/s or °/s")
        .required();
static VELOCITY_KIND: Kind = Kind::new("velocity_motor", &[&SPEED, &MAX_FORCE]);
static TARGET: Param = Param::new("target", SIGNED, "Where it goes.").unit("m or °").required();
static MAX_SPEED: Param =
    Param::new("max_speed", NOT_NEGATIVE, "The fastest that it goes; no limit if left out.")
        .unit("m/s or °/s");
static POSITION_KIND: Kind = Kind::new("position_motor", &[&TARGET, &MAX_SPEED, &MAX_FORCE]);

/// The engine's units in one of the file's.
pub(super) const METRE: f32 = 1.0;
pub(super) const DEGREE: f32 = 1f32.to_radians();

pub(super) fn range(node: &Node, param: &Param, unit: f32) -> Result<Option<[f32; 2]>> {
    match node.optional::<[f32; 2]>(param) {
        Some([lower, upper]) if lower > upper => {
            Err(node.error(param, format!("{lower} is above {upper}"), "give the lower end first"))
        }
        ends => Ok(ends.map(|ends| ends.map(|end| end * unit))),
    }
}

/// Gives the node's keys to the axis that `joint` has chosen.
pub(super) fn apply(mut joint: Joint, node: &Node, unit: f32) -> Result<Joint> {
    if let Some([lower, upper]) = range(node, &LIMITS, unit)? {
        joint = joint.limits(lower, upper);
    }
    if let Some(spring) = node.optional::<&Node>(&SPRING) {
        joint = joint.spring(spring.get(&STIFFNESS)?, spring.get(&DAMPING)?);
        if let Some(rest) = spring.optional::<f32>(&REST) {
            joint = joint.rest(rest * unit);
        }
    }
    if let Some(friction) = node.optional(&FRICTION) {
        joint = joint.friction(friction);
    }
    Ok(match (node.optional::<&Node>(&VELOCITY_MOTOR), node.optional::<&Node>(&POSITION_MOTOR)) {
        (Some(motor), _) => joint.velocity_motor(motor.get::<f32>(&SPEED)? * unit, motor.get(&MAX_FORCE)?),
        (None, Some(motor)) => {
            let max_speed = motor.optional(&MAX_SPEED).unwrap_or(f32::INFINITY);
            joint.position_motor(motor.get::<f32>(&TARGET)? * unit, max_speed * unit, motor.get(&MAX_FORCE)?)
        }
        (None, None) => joint,
    })
}
