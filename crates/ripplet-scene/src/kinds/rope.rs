//! Ropes and rods.

use super::deformable::{
    DeformablePlan, Numbering, VertexBudget, if_given, with_common_keys, with_common_settings, with_start,
};
use super::selection::{NUMBERS, REGION, pins};
use crate::Handle;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, NOT_NEGATIVE, POINT, Param, Type};
use ripplet::{Rope, Vec3};

/// For a rope that is given only its two ends.
const USUAL_SEGMENTS: u32 = 20;

static POINTS: Param = Param::new(
    "points",
    Type::List(&POINT),
    "The path that it starts on: two points or more, from `position`.",
)
.unit("m")
.required();
static SEGMENTS: Param = Param::new(
    "segments",
    Type::Integer(1, 100_000),
    "Spread evenly along the path. If left out, each point is a vertex, but two points get 20 segments.",
);
static LENGTH: Param = Param::new(
    "length",
    Type::Number(1e-5, 1e6),
    "At rest; that of the path if left out. A shorter rope starts taut, and a longer one sags.",
)
.unit("m");
static RADIUS: Param = Param::new(
    "radius",
    Type::Number(1e-6, 1e3),
    "At most four segments; 0.005, or a segment if that is less, if left out.",
)
.unit("m");
static LINEAR_DENSITY: Param =
    Param::new("linear_density", Type::Number(1e-9, 1e6), "Mass by length.").unit("kg/m").default("0.05");
static STRETCH: Param =
    Param::new("stretch_stiffness", Type::Number(1e-6, 1e12), "Tension at unit strain, E·A.")
        .unit("N")
        .default("1e5");
static BEND: Param =
    Param::new("bend_stiffness", NOT_NEGATIVE, "Flexural rigidity, E·I.").unit("N m²").default("1e-4");
static TWIST: Param = Param::new(
    "twist_stiffness",
    NOT_NEGATIVE,
    "Torsional rigidity, G·J; 0.77 of `bend_stiffness` if left out.",
)
.unit("N m²");
static KEEP_SHAPE: Param = Param::new(
    "keep_shape",
    Type::Flag,
    "Whether it is at rest in the curve that it starts in, like a spring, and not when straight.",
)
.default("false");
static PIN: Param = Param::new(
    "pin",
    Type::Either(&[Type::Choice(&["ends", "none"]), NUMBERS, REGION]),
    "Vertices that are held still; they are numbered along it from 0.",
)
.default("\"none\"");

pub(crate) static ROPE: Kind = Kind::new(
    "rope",
    with_common_keys![
        &POINTS,
        &SEGMENTS,
        &LENGTH,
        &RADIUS,
        &LINEAR_DENSITY,
        &STRETCH,
        &BEND,
        &TWIST,
        &KEEP_SHAPE,
        &PIN,
    ],
);

pub(crate) fn plan<'a>(node: &'a Node, budget: &mut VertexBudget) -> Result<DeformablePlan<'a>> {
    let points: Vec<Vec3> = node.get(&POINTS)?;
    if points.len() < 2 {
        return Err(node.error(&POINTS, "a rope needs two points or more", POINTS.help()));
    }
    let segments = node.optional(&SEGMENTS).or((points.len() == 2).then_some(USUAL_SEGMENTS));
    let vertices = segments.map_or(points.len(), |segments| segments as usize + 1);
    budget.spend(vertices as f64, node, &SEGMENTS, "use fewer `segments`")?;
    let numbering = Numbering::Direct(vertices);
    let rope = with_material(with_start!(Rope::through(&points), node), node)?
        .keep_shape(node.get(&KEEP_SHAPE)?)
        .pin(pins(node, &PIN, &numbering)?);
    let rope = if_given(rope, segments, Rope::segments);
    Ok(DeformablePlan::new(node, numbering, move |world| {
        world.add_rope(rope).map(Handle::Rope).map_err(|error| node.refusal(&error))
    }))
}

pub(crate) fn with_material(rope: Rope, node: &Node) -> Result<Rope> {
    let rope = with_common_settings!(rope, node)
        .linear_density(node.get(&LINEAR_DENSITY)?)
        .stretch_stiffness(node.get(&STRETCH)?)
        .bend_stiffness(node.get(&BEND)?);
    let rope = if_given(rope, node.optional(&LENGTH), Rope::length);
    let rope = if_given(rope, node.optional(&RADIUS), Rope::radius);
    Ok(if_given(rope, node.optional(&TWIST), Rope::twist_stiffness))
}
