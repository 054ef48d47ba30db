//! Drains and kill zones, which remove liquid.

use super::body::{CARRIER, carrier};
use super::deformable::if_given;
use super::placement::{MASK, POSITION, ROTATION, bits, rotation};
use super::shape::{ANY_SHAPE, Shapes};
use crate::error::Result;
use crate::graph::schema::{Kind, Param, Type};
use crate::graph::{Graph, Node};
use ripplet::{BodyId, Drain, Vec3};

static SHAPE: Param =
    Param::new("shape", Type::Either(&ANY_SHAPE), "A solid or a plane. Liquid that enters it is removed.")
        .required();
static OUTSIDE: Param =
    Param::new("outside", Type::Flag, "Makes it a kill zone, which removes what leaves the shape instead.")
        .default("false");
pub(crate) static DRAIN: Kind =
    Kind::new("drain", &[&SHAPE, &OUTSIDE, &POSITION, &ROTATION, &CARRIER, &MASK]);

pub(crate) fn describe<'a>(
    node: &'a Node,
    graph: &Graph,
    shapes: &mut Shapes<'a>,
    id_of: impl Fn(&Node) -> BodyId,
) -> Result<Drain> {
    let shape = shapes.of(node, &SHAPE)?.shape;
    let drain = if node.get(&OUTSIDE)? { Drain::outside(shape) } else { Drain::inside(shape) };
    let drain =
        drain.position(node.get::<Vec3>(&POSITION)?).rotation(rotation(node)?).mask(bits(node, &MASK));
    Ok(if_given(drain, carrier(node, graph)?.map(id_of), Drain::attached_to))
}
