//! Cloth.

use super::deformable::{
    DeformablePlan, MOST_VERTICES, Numbering, VertexBudget, if_given, with_common_keys, with_common_settings,
    with_start,
};
use super::figure::FIGURE;
use super::placement::pose;
use super::placement::{CONTACT_ANGLE, SLIP};
use super::selection::{NUMBERS, REGION, pins};
use super::shape::{ANY_SHAPE, Shapes};
use crate::Handle;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, LENGTH, NOT_NEGATIVE, Param, Type};
use ripplet::{Cloth, Pins, vec3};

static SIZE: Param = Param::new(
    "size",
    Type::Tuple(2, &Type::Number(1e-5, 1e5)),
    "Its lengths along x and z; at least 1e-5 m for each cell.",
)
.unit("m")
.required();
static CELLS: Param =
    Param::new("cells", Type::Tuple(2, &Type::Integer(1, MOST_VERTICES)), "Cells along x and z.")
        .default("[20, 20]");
static GRID_KIND: Kind = Kind::new("cloth grid", &[&SIZE, &CELLS]);

static GRID: Param = Param::new("grid", Type::Table(&GRID_KIND), "A level sheet, centred on `position`.");
static SHAPE: Param = Param::new(
    "shape",
    Type::Either(&ANY_SHAPE),
    "In place of `grid`: the surface of a shape, open or closed.",
);
static CELL: Param = Param::new(
    "cell",
    LENGTH,
    "The edges of `shape` are halved until none is longer; kept whole if left out.",
)
.unit("m");
static AREA_DENSITY: Param =
    Param::new("area_density", Type::Number(1e-6, 1e6), "Mass by area.").unit("kg/m²").default("0.2");
static STRETCH: Param =
    Param::new("stretch_stiffness", Type::Number(1e-6, 1e12), "Tension by width at unit strain.")
        .unit("N/m")
        .default("5000");
static SHEAR: Param = Param::new(
    "shear_stiffness",
    Type::Number(0.0, 1e12),
    "Resistance to shear; a fiftieth of `stretch_stiffness` if left out.",
)
.unit("N/m");
static BEND: Param =
    Param::new("bend_stiffness", NOT_NEGATIVE, "Flexural rigidity.").unit("N m").default("1e-5");
static THICKNESS: Param = Param::new(
    "thickness",
    Type::Number(1e-6, 1e3),
    "In contacts, at most four cells; 0.005, or half a cell if that is less, if left out.",
)
.unit("m");
static STRENGTH: Param = Param::new(
    "strength",
    Type::Number(1e-6, 1e12),
    "The tension by width at which it tears; never if left out.",
)
.unit("N/m");
static PRESSURE: Param = Param::new(
    "pressure",
    Type::Number(1e-6, 1e9),
    "Seals a gas in a closed `shape`, at this pressure over that outside; a tear lets it out.",
)
.unit("Pa");
static AMBIENT_PRESSURE: Param = Param::new(
    "ambient_pressure",
    NOT_NEGATIVE,
    "The pressure outside a balloon; 0 if left out. At 101325 it holds its volume as a real one does.",
)
.unit("Pa");
static AERODYNAMICS: Param = Param::new(
    "aerodynamics",
    Type::Tuple(2, &Type::Number(0.0, 100.0)),
    "Its coefficients of drag and of lift, if the scene has `air`.",
)
.default("[1.2, 1.2]");
static GATHER: Param = Param::new(
    "gather",
    Type::Tuple(2, &Type::Number(0.05, 1.0)),
    "It starts drawn in to these fractions of its size along x and z, so that it hangs slack.",
)
.default("[1, 1]");
static PIN: Param = Param::new(
    "pin",
    Type::Either(&[Type::Choice(&["edges", "corners", "none"]), NUMBERS, REGION]),
    "Vertices that are held still; a grid's vertex (x, z) has the number z · (cells along x + 1) + x.",
)
.default("\"none\"");
static SKIN: Param =
    Param::new("skin", Type::Either(&ANY_SHAPE), "A finer surface to draw in its place, in its own frame.");

pub(crate) static WORN_BY: Param = Param::new(
    "worn_by",
    Type::Edge(&[&FIGURE]),
    "A figure whose skin carries its pins, and the pose that `max_distance` is from.",
);

pub(crate) static CLOTH: Kind = Kind::new(
    "cloth",
    with_common_keys![
        &GRID,
        &SHAPE,
        &CELL,
        &AREA_DENSITY,
        &STRETCH,
        &SHEAR,
        &BEND,
        &THICKNESS,
        &STRENGTH,
        &PRESSURE,
        &AMBIENT_PRESSURE,
        &AERODYNAMICS,
        &GATHER,
        &PIN,
        &SKIN,
        &WORN_BY,
        &SLIP,
        &CONTACT_ANGLE,
    ],
)
.alternatives(&["grid", "shape"]);

pub(crate) fn plan<'a>(
    node: &'a Node,
    shapes: &mut Shapes<'a>,
    budget: &mut VertexBudget,
) -> Result<DeformablePlan<'a>> {
    let (cloth, numbering) = match node.alternative()? {
        key if key.name == GRID.name => from_grid(node, budget)?,
        _ => from_shape(node, shapes, budget)?,
    };
    if node.has(&AMBIENT_PRESSURE) && !is_balloon(node) {
        return Err(node.error(&AMBIENT_PRESSURE, "the cloth holds no gas", "give it a `pressure` too"));
    }
    let pins = pins(node, &PIN, &numbering)?;
    let refuse_pins = |cause| Err(node.error(&PIN, cause, "pin vertices by number, or in a region"));
    match pins {
        Pins::Edges if is_closed(node, shapes)? => return refuse_pins("a closed surface has no edges"),
        Pins::Corners if node.has(&SHAPE) => return refuse_pins("only a `grid` has corners"),
        _ => {}
    }
    let cloth = with_material(with_start!(cloth, node), node)?.gather(node.get(&GATHER)?).pin(pins);
    let skin = node.has(&SKIN).then(|| shapes.surface_of(node, &SKIN)).transpose()?;
    let cloth = if_given(cloth, skin, |cloth, skin| cloth.skin(&skin.vertices, &skin.triangles));
    Ok(DeformablePlan::new(node, numbering, move |world| {
        world.add_cloth(cloth).map(Handle::Cloth).map_err(|error| node.refusal(&error))
    }))
}

pub(crate) fn with_material(cloth: Cloth, node: &Node) -> Result<Cloth> {
    let [drag, lift] = node.get(&AERODYNAMICS)?;
    let cloth = with_common_settings!(cloth, node)
        .slip(node.get(&SLIP)?)
        .contact_angle(node.get(&CONTACT_ANGLE)?)
        .area_density(node.get(&AREA_DENSITY)?)
        .stretch_stiffness(node.get(&STRETCH)?)
        .bend_stiffness(node.get(&BEND)?)
        .aerodynamics(drag, lift);
    let cloth = if_given(cloth, node.optional(&SHEAR), Cloth::shear_stiffness);
    let cloth = if_given(cloth, node.optional(&THICKNESS), Cloth::thickness);
    let cloth = if_given(cloth, node.optional(&STRENGTH), Cloth::strength);
    let cloth = if_given(cloth, node.optional(&PRESSURE), Cloth::pressure);
    Ok(if_given(cloth, node.optional(&AMBIENT_PRESSURE), Cloth::ambient_pressure))
}

fn from_grid(node: &Node, budget: &mut VertexBudget) -> Result<(Cloth, Numbering)> {
    if node.has(&CELL) {
        return Err(node.error(&CELL, "it divides a `shape`, not a `grid`", "set the grid's `cells`"));
    }
    let grid: &Node = node.get(&GRID)?;
    let cells: [u32; 2] = grid.get(&CELLS)?;
    let vertices = f64::from(cells[0] + 1) * f64::from(cells[1] + 1);
    budget.spend(vertices, grid, &CELLS, "use fewer `cells`")?;
    Ok((Cloth::grid(grid.get(&SIZE)?, cells), Numbering::Direct(vertices as usize)))
}

fn from_shape<'a>(
    node: &'a Node,
    shapes: &mut Shapes<'a>,
    budget: &mut VertexBudget,
) -> Result<(Cloth, Numbering)> {
    let given = shapes.of(node, &SHAPE)?.as_written().map_or_else(|| shapes.surface_of(node, &SHAPE), Ok)?;
    budget.spend(given.vertices.len() as f64, node, &SHAPE, "use a coarser mesh")?;
    let (pose, [along_x, along_z]) = (pose(node)?, node.get(&GATHER)?);
    let mut starts = vec![None; given.vertices.len()];
    for &vertex in given.triangles.as_flattened() {
        let gathered = given.vertices[vertex as usize].scale(vec3(along_x, 1.0, along_z));
        starts[vertex as usize] = Some(pose.to_world(gathered));
    }
    let mesh = match node.optional(&CELL) {
        Some(cell) => {
            budget.spend(given.vertices_to_refine(cell), node, &CELL, "raise `cell`")?;
            given.refined(cell)
        }
        None => given,
    };
    Ok((Cloth::mesh(&mesh.vertices, &mesh.triangles), Numbering::Mesh(starts)))
}

pub(super) fn is_balloon(node: &Node) -> bool {
    node.has(&PRESSURE)
}

pub(super) fn is_closed<'a>(node: &'a Node, shapes: &mut Shapes<'a>) -> Result<bool> {
    Ok(node.has(&SHAPE)
        && shapes.of(node, &SHAPE)?.shape.surface().is_some_and(|surface| surface.is_closed()))
}
