//! Triggers.

use super::body::{CARRIER, carrier};
use super::deformable::if_given;
use super::placement::{MASK, POSITION, ROTATION, bits, rotation};
use super::shape::{ANY_SHAPE, Shapes};
use crate::error::Result;
use crate::graph::schema::{Kind, Param, Type};
use crate::graph::{Graph, Node};
use ripplet::{BodyId, Trigger, Vec3};

static SHAPE: Param = Param::new("shape", Type::Either(&ANY_SHAPE), "The region that it watches.").required();

pub(crate) static TRIGGER: Kind = Kind::new("trigger", &[&SHAPE, &POSITION, &ROTATION, &CARRIER, &MASK]);

pub(crate) fn describe<'a>(
    node: &'a Node,
    graph: &Graph,
    shapes: &mut Shapes<'a>,
    id_of: impl Fn(&Node) -> BodyId,
) -> Result<Trigger> {
    let trigger = Trigger::new(shapes.of(node, &SHAPE)?.shape).mask(bits(node, &MASK));
    let trigger = trigger.position(node.get::<Vec3>(&POSITION)?).rotation(rotation(node)?);
    Ok(if_given(trigger, carrier(node, graph)?.map(id_of), Trigger::attached_to))
}
