//! Ties from a deformable's vertices to a body, or to another deformable.

use super::deformable::Numbering;
use super::selection::{NUMBERS, REGION, numbers, region};
use super::{
    body::BODY,
    cloth::CLOTH,
    figure::{FIGURE, require_ragdoll},
    rope::ROPE,
    soft_body::SOFT_BODY,
};
use crate::Handle;
use crate::error::{InputError, Result};
use crate::graph::schema::{Kind, POINT, Param, Type};
use crate::graph::{Graph, Node};
use ripplet::{Aabb, Anchor, BodyId, DeformableId, DeformableView, Error, Vec3, World};
use std::collections::BTreeMap;

/// Each tie takes a pass over the vertices.
const MOST_TIES: usize = 10_000;

static OF: Param =
    Param::new("of", Type::Edge(&[&CLOTH, &ROPE, &SOFT_BODY]), "Whose vertices are tied.").required();
static TO: Param = Param::new(
    "to",
    Type::Edge(&[&BODY, &super::vehicle::VEHICLE, &FIGURE, &CLOTH, &ROPE, &SOFT_BODY]),
    "A body or the nearest limb of a figure, which holds each vertex where it starts; or a deformable, whose nearest vertex each is drawn to.",
)
.required();
static VERTICES: Param = Param::new("vertices", NUMBERS, "The vertices, numbered as for `pin`.");
static NEAR: Param =
    Param::new("near", POINT, "In place of `vertices`: the one that starts nearest to this point.").unit("m");
static WITHIN: Param = Param::new("within", REGION, "In place of `vertices`: those that start in this box.");
static CLAMP: Param =
    Param::new("clamp", Type::Flag, "Whether a rope's direction and twist there turn with the body.")
        .default("false");

pub(crate) static ATTACHMENT: Kind = Kind::new("attachment", &[&OF, &TO, &VERTICES, &NEAR, &WITHIN, &CLAMP])
    .alternatives(&["vertices", "near", "within"]);

/// `handles` and `numberings` are by the nodes' paths.
pub(crate) fn attach(
    node: &Node,
    graph: &Graph,
    world: &mut World,
    handles: &BTreeMap<String, Handle>,
    numberings: &BTreeMap<&str, Numbering>,
) -> Result<()> {
    let (of, to) = (graph.sole_target(node.get(&OF)?)?, graph.sole_target(node.get(&TO)?)?);
    require_ragdoll(node, &TO, to)?;
    let (own, partner, clamp) = (&handles[&of.path], &handles[&to.path], node.get(&CLAMP)?);
    let chassis = match *partner {
        Handle::Vehicle(id) => world.vehicle(id).ok().map(|car| Handle::Bodies(vec![car.body()])),
        _ => None,
    };
    let partner = chassis.as_ref().unwrap_or(partner);
    if clamp && !matches!((own, partner), (Handle::Rope(_), Handle::Bodies(_))) {
        return Err(node.error(&CLAMP, "only a rope can be clamped, and only to a body", "remove `clamp`"));
    }
    let id = sole_copy(node, &OF, own)?;
    let refusal = |error: Error| node.refusal(&error);
    let view = world.deformable(id).map_err(refusal)?;
    let chosen = || chosen_vertices(node, view, &numberings[of.path.as_str()]);
    let ties: Vec<(u32, Anchor)> = if let Handle::Bodies(ids) = partner {
        let center = |&id: &BodyId| Ok(world.body(id).map_err(refusal)?.center_of_mass());
        let centers = ids.iter().map(center).collect::<Result<Vec<_>>>()?;
        let pairs: Vec<(u32, u32)> = if node.alternative().is_ok() {
            let with_copy =
                |vertex| Some((vertex, nearest(&centers, view.positions()[vertex as usize], None)?));
            chosen()?.into_iter().filter_map(with_copy).collect()
        } else if centers.len() > MOST_TIES {
            return Err(too_many(node, &TO, centers.len()));
        } else {
            centers.iter().map(|&center| view.nearest_vertex(center)).zip(0..).collect()
        };
        let anchor = if clamp { Anchor::Clamp } else { Anchor::Body };
        pairs.into_iter().map(|(vertex, copy)| (vertex, anchor(ids[copy as usize]))).collect()
    } else {
        let other = sole_copy(node, &TO, partner)?;
        let ends = world.deformable(other).map_err(refusal)?.positions();
        let tie = |vertex: u32| {
            let end = nearest(ends, view.positions()[vertex as usize], (other == id).then_some(vertex))?;
            Some((vertex, Anchor::Vertex(other, end)))
        };
        chosen()?.into_iter().filter_map(tie).collect()
    };
    ties.into_iter().try_for_each(|(vertex, anchor)| world.attach(id, vertex, anchor)).map_err(refusal)
}

fn sole_copy(node: &Node, key: &Param, handle: &Handle) -> Result<DeformableId> {
    match *handle.deformables() {
        [only] => Ok(only),
        _ => Err(node.error(key, "it has many copies", "give the soft body to be tied a table of its own")),
    }
}

/// In the engine's numbers, each once.
fn chosen_vertices(node: &Node, view: DeformableView<'_>, numbering: &Numbering) -> Result<Vec<u32>> {
    let key = node.alternative()?;
    let mut vertices = if let Some(point) = node.optional::<Vec3>(&NEAR) {
        vec![view.nearest_vertex(point)]
    } else if let Some(table) = node.optional(&WITHIN) {
        let region = region(table)?;
        let inside =
            view.positions().iter().zip(0..).filter(|&(&at, _)| region.contains(&Aabb { min: at, max: at }));
        inside.map(|(_, vertex)| vertex).collect()
    } else {
        numbers(node, &VERTICES, numbering)?
    };
    if vertices.is_empty() {
        let [min, max] = [view.bounds().min, view.bounds().max].map(Vec3::to_array);
        return Err(node.error(key, "it holds no vertex", format!("the vertices span {min:?} to {max:?}")));
    }
    if vertices.len() > MOST_TIES {
        return Err(too_many(node, key, vertices.len()));
    }
    if let (true, Numbering::Mesh(starts)) = (node.has(&VERTICES), numbering) {
        let starts = vertices.iter().filter_map(|&number| starts[number as usize]);
        vertices = starts.map(|start| view.nearest_vertex(start)).collect();
    }
    vertices.sort_unstable();
    vertices.dedup();
    Ok(vertices)
}

fn too_many(node: &Node, key: &Param, ties: usize) -> InputError {
    node.error(key, format!("{ties} ties are over the limit of {MOST_TIES}"), "tie fewer vertices")
}

fn nearest(points: &[Vec3], to: Vec3, except: Option<u32>) -> Option<u32> {
    let distances = points.iter().map(|&point| (point - to).length_squared()).zip(0..);
    distances
        .filter(|&(_, index)| Some(index) != except)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, index)| index)
}
