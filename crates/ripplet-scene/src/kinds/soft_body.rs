//! Soft bodies.

use super::body::USUAL_DENSITY;
use super::deformable::{
    DeformablePlan, Numbering, VertexBudget, if_given, with_common_keys, with_common_settings, with_start,
};
use super::placement::POSITION;
use super::placement::{CONTACT_ANGLE, SLIP};
use super::repeat::{GRID, PYRAMID, Repeat};
use super::selection::{REGION, pins};
use super::shape::{ANY_SHAPE, Shapes};
use crate::Handle;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, Param, Type};
use crate::soup::Soup;
use ripplet::{Error, Pose, Shape, SoftBody, SoftModel, Vec3, World};

/// About how many cells the engine puts along a cube that is given no `cell`.
const USUAL_CELLS: f32 = 6.0;
/// The most vertices that are added to a skin so that it bends.
const MOST_ADDED: f64 = 50_000.0;

static SHAPE: Param =
    Param::new("shape", Type::Either(&ANY_SHAPE), "A solid, which is filled with tetrahedra.").required();
static CELL: Param = Param::new(
    "cell",
    Type::Number(1e-4, 1e4),
    "The side of the cubes that are cut into tetrahedra; about 200 fill it if left out.",
)
.unit("m");
static MODEL: Param = Param::new(
    "elastic_model",
    Type::Choice(&["neo_hookean", "shape_matching"]),
    "A true elastic solid, or a cheap surface that is drawn back to its shape and does not bend or bulge.",
)
.default("\"neo_hookean\"");
static DENSITY: Param = Param::new(
    "density",
    Type::Number(1e-3, 1e6),
    "Sets the mass from the volume; 1000 if `mass` is left out too.",
)
.unit("kg/m³");
static MASS: Param = Param::new("mass", Type::Number(1e-12, 1e15), "In place of `density`.").unit("kg");
static YOUNGS_MODULUS: Param =
    Param::new("youngs_modulus", Type::Number(1.0, 1e12), "Stress at unit strain.").unit("Pa").default("1e5");
static POISSONS_RATIO: Param =
    Param::new("poissons_ratio", Type::Number(0.0, 0.499), "How much it narrows as it is stretched.")
        .default("0.4");
static YIELD_STRESS: Param = Param::new(
    "yield_stress",
    Type::Number(1e-3, 1e12),
    "The von Mises stress beyond which it stays dented; it always springs back if left out.",
)
.unit("Pa");
static PIN: Param =
    Param::new("pin", Type::Either(&[Type::Choice(&["none"]), REGION]), "Vertices that are held still.")
        .default("\"none\"");
static SKIN: Param = Param::new(
    "skin",
    Type::Either(&ANY_SHAPE),
    "A surface to draw in place of that of `shape`, in the same frame.",
);

pub(crate) static SOFT_BODY: Kind = Kind::new(
    "soft_body",
    with_common_keys![
        &SHAPE,
        &CELL,
        &MODEL,
        &DENSITY,
        &MASS,
        &YOUNGS_MODULUS,
        &POISSONS_RATIO,
        &YIELD_STRESS,
        &PIN,
        &SKIN,
        &GRID,
        &PYRAMID,
        &SLIP,
        &CONTACT_ANGLE,
    ],
)
.alternatives(&["density", "mass"]);

pub(crate) fn plan<'a>(
    node: &'a Node,
    shapes: &mut Shapes<'a>,
    budget: &mut VertexBudget,
) -> Result<DeformablePlan<'a>> {
    let (shape, repeat, cell) = (shapes.of(node, &SHAPE)?.shape, Repeat::of(node)?, node.optional(&CELL));
    let Some(volume) = shape.mass_properties().map(|properties| properties.mass) else {
        return Err(node.error(&SHAPE, "this shape has no finite volume to fill", SHAPE.help()));
    };
    let likely_cell = cell.unwrap_or(libm::cbrtf(volume) / USUAL_CELLS);
    let each = lattice_vertices(&shape, likely_cell);
    budget.spend(each, node, &CELL, "raise `cell`")?;
    let copies_key = if node.has(&GRID) { &GRID } else { &PYRAMID };
    budget.spend(each * (repeat.count() - 1.0), node, copies_key, "make fewer copies, or raise `cell`")?;
    let model = match node.get(&MODEL)? {
        "shape_matching" if node.has(&YIELD_STRESS) => {
            return Err(node.error(
                &YIELD_STRESS,
                "shape matching cannot yield",
                "use elastic_model = \"neo_hookean\"",
            ));
        }
        "shape_matching" => SoftModel::ShapeMatching,
        _ => SoftModel::NeoHookean,
    };
    let skin = shapes.surface_of(node, if node.has(&SKIN) { &SKIN } else { &SHAPE })?;
    let skin = pliable(skin, likely_cell, MOST_ADDED / repeat.count().sqrt());
    let body = with_material(with_start!(SoftBody::new(shape), node), node)?
        .model(model)
        .density(node.optional(&DENSITY).unwrap_or(USUAL_DENSITY))
        .pin(pins(node, &PIN, &Numbering::Generated)?)
        .skin(&skin.vertices, &skin.triangles);
    let body = if_given(body, cell, SoftBody::cell);
    let position: Vec3 = node.get(&POSITION)?;
    Ok(DeformablePlan::new(node, Numbering::Generated, move |world| {
        let positions = repeat.offsets().map(|offset| position + offset);
        add_copies(world, body, node.optional(&MASS), positions).map_err(|error| match error.field() {
            Some("density") => node.refusal_at(&MASS, error, "change `mass`, or the size of the shape"),
            _ => node.refusal(&error),
        })
    }))
}

/// Those of a lattice round the shape, which the tetrahedra are chosen from.
fn lattice_vertices(shape: &Shape, cell: f32) -> f64 {
    let size = shape.aabb(&Pose::IDENTITY).size().to_array();
    size.iter().map(|&side| f64::from(side / cell).round().max(1.0) + 1.0).product()
}

/// A skin that is fine enough to show the cells bend. A box's eight corners alone would hide every bulge.
fn pliable(skin: Soup, cell: f32, most_added: f64) -> Soup {
    let mut longest = cell.max(1e-6);
    while skin.vertices_to_refine(longest) > most_added {
        longest *= 2.0;
    }
    skin.refined(longest)
}

pub(crate) fn with_material(body: SoftBody, node: &Node) -> Result<SoftBody> {
    let body = with_common_settings!(body, node)
        .slip(node.get(&SLIP)?)
        .contact_angle(node.get(&CONTACT_ANGLE)?)
        .youngs_modulus(node.get(&YOUNGS_MODULUS)?)
        .poissons_ratio(node.get(&POISSONS_RATIO)?);
    Ok(if_given(body, node.optional(&YIELD_STRESS), SoftBody::yield_stress))
}

fn add_copies(
    world: &mut World,
    mut body: SoftBody,
    mut mass: Option<f32>,
    positions: impl Iterator<Item = Vec3>,
) -> std::result::Result<Handle, Error> {
    let mut ids = Vec::new();
    for position in positions {
        let id = world.add_soft_body(body.clone().position(position))?;
        // The tetrahedra do not have quite the shape's volume, so the first copy is weighed.
        if let Some(mass) = mass.take() {
            let density = USUAL_DENSITY * mass / world.deformable(id)?.mass();
            world.change_soft_body(id, |first| first.density(density))?;
            body = body.density(density);
        }
        ids.push(id);
    }
    Ok(Handle::SoftBodies(ids))
}
