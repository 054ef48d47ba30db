//! Fractures, and explosions.

use super::body::{BODY, is_repeated};
use super::material::{MADE_OF, color_of};
use super::placement::{COLOR, POSITION, ROTATION, pose};
use super::shape::{ANY_SHAPE, REGION, REGION_SHAPE, Shapes};
use super::timed::TIME;
use crate::error::Result;
use crate::frame::{FormLook, Look};
use crate::graph::schema::{Kind, POINT, Param, Type};
use crate::graph::{Edge, Node};
use crate::script::Cue;
use crate::{Color, Handle, Simulation};
use ripplet::{Chunks, Fracture};

const MASONRY: Color = [176, 120, 96];

pub(crate) static OF: Param =
    Param::new("body", Type::Edge(&[&BODY]), "What breaks: a convex solid or a closed mesh.").required();
static CHUNKS: Param = Param::new(
    "chunks",
    Type::List(&Type::Integer(2, 4096)),
    "How many it is cut into, then each of those, and so on; at most 4,096 in all.",
)
.default("[24, 3]");
static SEED: Param = Param::new("seed", Type::Integer(0, u32::MAX), "Another gives other cuts.").default("0");
static STRENGTH: Param = Param::new(
    "strength",
    Type::Number(1e-6, 1e12),
    "The energy that breaks the first level's bonds. Each further level takes twice the last.",
)
.unit("J/m²")
.default("2000");
static ANCHORS: Param = Param::new(
    "anchors",
    Type::List(&Type::Table(&REGION)),
    "The chunks that touch these are bonded to their place. With none, a body that is not dynamic is held by its lowest chunks.",
)
.default("[]");
static MAX_DEBRIS: Param =
    Param::new("max_debris", Type::Integer(0, 4096), "Past this many fragments, the smallest are removed.")
        .default("500");
static CUTS: Param =
    Param::new("cuts", Type::List(&Type::Table(&CUT)), "Bonds to break at set times.").default("[]");
pub(crate) static FRACTURE: Kind =
    Kind::new("fracture", &[&OF, &CHUNKS, &SEED, &STRENGTH, &ANCHORS, &MAX_DEBRIS, &CUTS, &COLOR, &MADE_OF]);

static BLADE: Param = Param::new(
    "shape",
    Type::Either(&ANY_SHAPE),
    "It parts two chunks if it is in the line between their centres.",
)
.required();
static CUT: Kind = Kind::new("cut", &[&TIME, &BLADE, &POSITION, &ROTATION]);

static CENTER: Param = Param::new("position", POINT, "Where it goes off.").unit("m").required();
static ENERGY: Param = Param::new(
    "energy",
    Type::Number(0.0, 1e18),
    "It damages bonds and throws bodies, by the inverse square of their distance.",
)
.unit("J")
.required();
pub(crate) static EXPLOSION: Kind = Kind::new("explosion", &[&TIME, &CENTER, &ENERGY]);

pub(crate) fn explosion(node: &Node) -> Result<(f64, Cue)> {
    Ok((node.get(&TIME)?, Cue::Explosion(node.get(&CENTER)?, node.get(&ENERGY)?)))
}

/// Its body is then drawn as chunks.
pub(crate) fn add<'a>(node: &'a Node, shapes: &mut Shapes<'a>, simulation: &mut Simulation) -> Result<()> {
    let (edge, refusal) = (node.get::<&Edge>(&OF)?, |error| node.refusal(&error));
    let owner = shapes.graph.target(edge)?;
    let (Some(Handle::Bodies(ids)), false) = (simulation.handles.get(&owner.path), is_repeated(owner)?)
    else {
        return Err(node.error(&OF, format!("`{}` has many copies", edge.name), "name a single body"));
    };
    let (body, world) = (ids[0], &mut simulation.world);
    let chunks = Chunks::new(
        world.body(body).map_err(refusal)?.shape(),
        &node.get::<Vec<u32>>(&CHUNKS)?,
        node.get(&SEED)?,
    );
    let chunks = chunks.map_err(|error| refusal(error.into()))?;
    let mut fracture =
        Fracture::new(body, chunks.clone()).strength(node.get(&STRENGTH)?).max_debris(node.get(&MAX_DEBRIS)?);
    for anchor in node.get::<Vec<&Node>>(&ANCHORS)? {
        fracture = fracture.anchor(shapes.of(anchor, &REGION_SHAPE)?.shape, pose(anchor)?);
    }
    let id = world.add_fracture(fracture).map_err(refusal)?;
    for cut in node.get::<Vec<&Node>>(&CUTS)? {
        simulation
            .script
            .cues
            .push((cut.get(&TIME)?, Cue::Cut(id, shapes.of(cut, &BLADE)?.shape, pose(cut)?)));
    }
    simulation.handles.insert(node.path.clone(), Handle::Fracture(id));

    let outside = color_of(owner, shapes.graph).unwrap_or(MASONRY);
    let inside = color_of(node, shapes.graph).unwrap_or(outside.map(|channel| channel / 2 + 110));
    simulation.looks.retain(|look| !matches!(look, Look::Bodies(ids, _) if ids[..] == [body]));
    let faces = [(&owner.path, outside, false), (&node.path, inside, true)];
    simulation.looks.extend(
        faces.map(|(path, color, inner)| Look::Form(FormLook::chunks(path, color, id, &chunks, inner))),
    );
    Ok(())
}
