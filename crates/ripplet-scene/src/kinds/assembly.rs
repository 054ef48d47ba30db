//! Shapes that are made of other shapes: compounds and distance fields.

use super::placement::{POSITION, ROTATION, pose};
use super::shape::{ANY_SHAPE, Shapes};
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, LENGTH, Param, Type};
use ripplet::geometry::Field;
use ripplet::{Pose, Shape, ShapeError};

/// Cells along the longest side of a field that is given no `cell`.
const USUAL_CELLS: f32 = 32.0;

static SHAPE: Param = Param::new("shape", Type::Either(&ANY_SHAPE), "A solid.").required();
static PART: Kind = Kind::new("part", &[&SHAPE, &POSITION, &ROTATION]);
static ONE_PART: Type = Type::Table(&PART);

pub(super) static COMPOUND: Param = Param::new(
    "compound",
    Type::List(&ONE_PART),
    "Solids fixed to each other; where they overlap, the mass counts twice.",
);
pub(super) static FIELD: Param =
    Param::new("field", Type::Table(&FIELD_KIND), "Solids joined and cut as a signed distance field.");

static UNION: Param =
    Param::new("union", Type::List(&ONE_PART), "It starts as what is in any of these.").required();
static INTERSECT: Param =
    Param::new("intersect", Type::List(&ONE_PART), "Then it keeps what is in all of these.").default("[]");
static SUBTRACT: Param =
    Param::new("subtract", Type::List(&ONE_PART), "Then it loses what is in any of these.").default("[]");
static CELL: Param =
    Param::new("cell", LENGTH, "The finest detail that is kept; a 32nd of its longest side if left out.")
        .unit("m");
static FIELD_KIND: Kind = Kind::new("field", &[&UNION, &INTERSECT, &SUBTRACT, &CELL]);

pub(super) fn compound<'a>(shape: &'a Node, shapes: &mut Shapes<'a>) -> Result<Vec<(Shape, Pose)>> {
    let parts: Vec<&Node> = shape.get(&COMPOUND)?;
    parts.into_iter().map(|part| Ok((shapes.of(part, &SHAPE)?.shape, pose(part)?))).collect()
}

/// The field and its collider.
pub(super) fn field<'a>(node: &'a Node, shapes: &mut Shapes<'a>) -> Result<(Field, Shape)> {
    type Operation = fn(&Field, &Field) -> std::result::Result<Field, ShapeError>;
    let stages: [(&Param, Operation); 3] =
        [(&UNION, Field::union), (&INTERSECT, Field::intersection), (&SUBTRACT, Field::difference)];
    let is_empty = || node.error(&UNION, "the field starts from nothing", "give it at least one part");
    let mut whole: Option<Field> = None;
    for (key, operation) in stages {
        for part in node.get::<Vec<&Node>>(key)? {
            let next = shapes.of(part, &SHAPE)?.as_field(pose(part)?);
            let next = next.and_then(|next| whole.map_or(Ok(next.clone()), |whole| operation(&whole, &next)));
            whole = Some(next.map_err(|error| part.refusal_at(&SHAPE, error, key.help()))?);
        }
        whole.as_ref().ok_or_else(is_empty)?;
    }
    let whole = whole.ok_or_else(is_empty)?;
    let usual = whole.bounds().size().max_element() / USUAL_CELLS;
    let cell = node.optional(&CELL).unwrap_or(usual.clamp(1e-6, 1e6));
    let shape = Shape::field(&whole, cell).map_err(|error| {
        let key = if error.field() == CELL.name { &CELL } else { &UNION };
        node.refusal_at(key, error, key.help())
    })?;
    Ok((whole, shape))
}
