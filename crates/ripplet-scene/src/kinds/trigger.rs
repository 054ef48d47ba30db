//! Triggers.

use super::body::{BODY, is_repeated};
use super::placement::{MASK, POSITION, ROTATION, bits, rotation};
use super::shape::{ANY_SHAPE, Shapes};
use crate::error::Result;
use crate::graph::schema::{Kind, Param, Type};
use crate::graph::{Edge, Graph, Node};
use ripplet::{BodyId, Trigger, Vec3};

static SHAPE: Param = Param::new("shape", Type::Either(&ANY_SHAPE), "The region that it watches.").required();
static CARRIER: Param =
    Param::new("body", Type::Edge(&[&BODY]), "A body to move with, in whose frame it is then placed.");
pub(crate) static TRIGGER: Kind = Kind::new("trigger", &[&SHAPE, &POSITION, &ROTATION, &CARRIER, &MASK]);

pub(crate) fn describe<'a>(
    node: &'a Node,
    graph: &Graph,
    shapes: &mut Shapes<'a>,
    id_of: impl Fn(&Node) -> BodyId,
) -> Result<Trigger> {
    let trigger = Trigger::new(shapes.of(node, &SHAPE)?.shape).mask(bits(node, &MASK));
    let trigger = trigger.position(node.get::<Vec3>(&POSITION)?).rotation(rotation(node)?);
    let Some(edge) = node.optional::<&Edge>(&CARRIER) else { return Ok(trigger) };
    let body = graph.target(edge)?;
    if is_repeated(body)? {
        return Err(node.error(&CARRIER, format!("`{}` has many copies", edge.name), "name a single body"));
    }
    Ok(trigger.attached_to(id_of(body)))
}
