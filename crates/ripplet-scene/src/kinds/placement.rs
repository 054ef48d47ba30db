//! Parameters that bodies, deformables and fills share.

use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, POINT, Param, SIGNED, SPEEDS, Type, VECTOR};
use ripplet::{Pose, Quat, Vec3};

pub(super) static POSITION: Param =
    Param::new("position", POINT, "Where its origin starts.").unit("m").default("[0, 0, 0]");
pub(super) static ROTATION: Param =
    Param::new("rotation", Type::Table(&TURN), "How it is turned about its origin.");
pub(super) static VELOCITY: Param =
    Param::new("velocity", SPEEDS, "Its velocity at the start.").unit("m/s").default("[0, 0, 0]");
pub(super) static ANGULAR_VELOCITY: Param =
    Param::new("angular_velocity", SPEEDS, "Its spin at the start, in world axes.")
        .unit("rad/s")
        .default("[0, 0, 0]");
pub(super) static FRICTION: Param =
    Param::new("friction", Type::Number(0.0, 1e3), "Coulomb friction; a pair takes the geometric mean.")
        .default("0.5");
pub(super) static COLOR: Param =
    Param::new("color", Type::Color, "Its colour in pictures; chosen for you if left out.");

pub(super) static SLIP: Param =
    Param::new("slip", Type::Flag, "Whether viscous liquids slide freely along it, and do not stick.")
        .default("false");
pub(super) static CONTACT_ANGLE: Param = Param::new(
    "contact_angle",
    Type::Number(0.0, 180.0),
    "The angle at which a liquid with surface tension meets it: below 90 if it is wetted.",
)
.unit("°")
.default("90");

pub(super) const AXES: &[&str] = &["x", "y", "z"];

const GROUP_LIST: Type = Type::List(&Type::Integer(0, 31));
pub(super) static GROUPS: Param =
    Param::new("groups", GROUP_LIST, "The groups that it is in, which masks choose by.").default("[0]");
pub(super) static MASK: Param = Param::new("mask", GROUP_LIST, "The groups that it meets; all if left out.");

static AXIS: Param = Param::new("axis", VECTOR, "The axis, of any length but zero.").required();
static DEGREES: Param = Param::new("degrees", SIGNED, "The right-handed angle.").unit("°").required();
pub(super) static TURN: Kind = Kind::new("rotation", &[&AXIS, &DEGREES]);

/// A list of groups as one bit for each, or all bits if it is left out.
pub(super) fn bits(node: &Node, param: &Param) -> u32 {
    node.optional::<Vec<u32>>(param)
        .map_or(u32::MAX, |groups| groups.iter().fold(0, |bits, group| bits | 1 << group))
}

pub(super) fn pose(node: &Node) -> Result<Pose> {
    Ok(Pose { position: node.get(&POSITION)?, rotation: rotation(node)? })
}

pub(super) fn rotation(node: &Node) -> Result<Quat> {
    turn(node, &ROTATION)
}

/// The rotation table at a key, or no rotation if it is left out.
pub(super) fn turn(node: &Node, param: &Param) -> Result<Quat> {
    let Some(turn) = node.optional::<&Node>(param) else { return Ok(Quat::IDENTITY) };
    let (axis, degrees): (Vec3, f64) = (turn.get(&AXIS)?, turn.get(&DEGREES)?);
    let rotation = Quat::from_axis_angle(axis, (degrees % 720.0).to_radians() as f32);
    if !rotation.is_finite() {
        return Err(turn.error(&AXIS, "the axis has no length", "give a direction, such as [0, 1, 0]"));
    }
    Ok(rotation)
}
