//! Emitters, which add liquid.

use super::body::{CARRIER, carrier};
use super::deformable::if_given;
use super::fluid::FLUID;
use super::placement::{POSITION, ROTATION, pose, rotation};
use crate::error::Result;
use crate::graph::schema::{Kind, LENGTH, NOT_NEGATIVE, Param, Type, VECTOR};
use crate::graph::{Edge, Graph, Node};
use ripplet::{BodyId, Emitter, FluidId, Pose, Vec3};

const STEADY: Type = Type::Number(0.0, 1e4);

static OF: Param = Param::new("fluid", Type::Edge(&[&FLUID]), "What it gives.").required();
static DISC: Param = Param::new("disc", LENGTH, "The radius of a round mouth.").unit("m");
static RECTANGLE: Param = Param::new(
    "rectangle",
    Type::Tuple(2, &LENGTH),
    "The sides of a mouth, along x and z while it points down.",
)
.unit("m");
static DIRECTION: Param =
    Param::new("direction", VECTOR, "Where it points, before its `rotation`.").default("[0, -1, 0]");
static SPEED: Param = Param::new(
    "speed",
    Type::Either(&[STEADY, Type::List(&Type::Table(&TIMED))]),
    "Of the jet. It changes evenly between timed speeds, and jumps where two have one time.",
)
.unit("m/s")
.default("1");
pub(crate) static EMITTER: Kind =
    Kind::new("emitter", &[&OF, &DISC, &RECTANGLE, &POSITION, &DIRECTION, &ROTATION, &SPEED, &CARRIER])
        .alternatives(&["disc", "rectangle"]);

static TIME: Param = Param::new("time", NOT_NEGATIVE, "No earlier than the one before.").unit("s").required();
static VALUE: Param =
    Param::new("value", STEADY, "The speed then; 0 shuts the emitter.").unit("m/s").required();
static TIMED: Kind = Kind::new("timed speed", &[&TIME, &VALUE]);

/// The fluid that an emitter gives.
pub(crate) fn fluid_of<'a>(node: &'a Node, graph: &'a Graph) -> Result<&'a Node> {
    graph.target(node.get::<&Edge>(&OF)?)
}

fn speeds(node: &Node) -> Result<Vec<[f32; 2]>> {
    match node.optional::<Vec<&Node>>(&SPEED) {
        Some(keys) => keys.into_iter().map(|key| Ok([key.get(&TIME)?, key.get(&VALUE)?])).collect(),
        None => Ok(vec![[0.0, node.get(&SPEED)?]]),
    }
}

/// Where it is placed in the world, and its top speed.
pub(crate) fn source(node: &Node, graph: &Graph) -> Result<(Vec3, f32)> {
    let frame = carrier(node, graph)?.map_or(Ok(Pose::IDENTITY), pose)?;
    Ok((frame.to_world(node.get(&POSITION)?), speeds(node)?.iter().fold(0.0, |top, key| key[1].max(top))))
}

pub(crate) fn describe(
    node: &Node,
    graph: &Graph,
    fluid: FluidId,
    id_of: impl Fn(&Node) -> BodyId,
) -> Result<Emitter> {
    let emitter = match node.alternative()?.name {
        "disc" => Emitter::disc(fluid, node.get(&DISC)?),
        _ => Emitter::rectangle(fluid, node.get(&RECTANGLE)?),
    };
    let emitter = emitter
        .speeds(speeds(node)?)
        .position(node.get::<Vec3>(&POSITION)?)
        .direction(node.get::<Vec3>(&DIRECTION)?)
        .rotation(rotation(node)?);
    Ok(if_given(emitter, carrier(node, graph)?.map(id_of), Emitter::attached_to))
}
