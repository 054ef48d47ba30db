//! Makes a sound mesh of triangles as files have them: unwelded, repeated, and wound either way.

use super::{TriangleMesh, edge_uses, sides, without_unused};
use crate::double::Double;
use crate::error::{ShapeError, check_points};
use crate::{Aabb, Bvh, Vec3};
use std::collections::BTreeSet;

/// Vertices closer than this share of the mesh's size are one.
const WELD: f32 = 5e-7;
/// A triangle lower than this share of its longest side has no area.
const SLIVER: f64 = 1e-7;

impl TriangleMesh {
    pub(crate) fn repaired(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, ShapeError> {
        let refuse = |problem: String| Err(ShapeError::new("mesh", "triangles", problem));
        if triangles.is_empty() {
            return refuse("is empty".into());
        }
        check_points("mesh", "vertices", vertices)?;
        let count = vertices.len();
        if let Some(index) = triangles.iter().position(|corners| corners.iter().any(|&v| v as usize >= count))
        {
            return refuse(format!(
                "number {index} is {:?}, but there are {count} vertices",
                triangles[index]
            ));
        }

        let (vertices, mut triangles) = without_unused(vertices, triangles.to_vec());
        weld(&vertices, &mut triangles);
        drop_repeats(&mut triangles);
        // Slivers go last, because they can be what closes a surface.
        let patches = wind_consistently(&mut triangles);
        let has_volume = wind_outward(&vertices, &mut triangles, &patches);
        let is_closed = has_volume && is_watertight(&triangles);
        if is_closed && patches.len() > 1 {
            turn_cavities_inward(&vertices, &mut triangles, &patches);
        }
        Self::without_slivers(&vertices, triangles, is_closed)
            .map_or_else(|| refuse("all have zero area".into()), Ok)
    }

    /// Welds and winds triangles as a mesh does, but keeps their slivers and their numbering. It also returns the
    /// vertex that each was welded to. The vertices must be finite, and the indices in range.
    #[doc(hidden)]
    pub fn weld_and_wind(vertices: &[Vec3], triangles: &[[u32; 3]]) -> (Vec<u32>, Vec<[u32; 3]>) {
        // Only the vertices in use are welded, since a stray one far away would widen the weld.
        let mut used = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let places: Vec<Vec3> = used.iter().map(|&vertex| vertices[vertex as usize]).collect();
        let mut first: Vec<u32> = (0..vertices.len() as u32).collect();
        used.iter()
            .zip(weld(&places, &mut []))
            .for_each(|(&vertex, place)| first[vertex as usize] = used[place as usize]);
        let mut triangles: Vec<_> =
            triangles.iter().map(|corners| corners.map(|vertex| first[vertex as usize])).collect();
        drop_repeats(&mut triangles);
        let patches = wind_consistently(&mut triangles);
        wind_outward(vertices, &mut triangles, &patches);
        (first, triangles)
    }

    /// From a closed surface that is wound outward already. `None` if it has no area.
    pub(crate) fn welded(vertices: &[Vec3], mut triangles: Vec<[u32; 3]>) -> Option<Self> {
        weld(vertices, &mut triangles);
        Self::without_slivers(vertices, triangles, true)
    }

    fn without_slivers(vertices: &[Vec3], mut triangles: Vec<[u32; 3]>, is_closed: bool) -> Option<Self> {
        triangles.retain(|corners| has_area(corners.map(|vertex| vertices[vertex as usize])));
        let (vertices, triangles) = without_unused(vertices, triangles);
        (!triangles.is_empty()).then(|| Self::from_clean(vertices, triangles, is_closed))
    }
}

fn drop_repeats(triangles: &mut Vec<[u32; 3]>) {
    let mut seen = BTreeSet::new();
    triangles.retain(|&(mut corners)| {
        corners.sort_unstable();
        corners[0] != corners[1] && corners[1] != corners[2] && seen.insert(corners)
    });
}

/// Points each corner at the first vertex that is in the same place, and returns that one for each vertex.
fn weld(vertices: &[Vec3], triangles: &mut [[u32; 3]]) -> Vec<u32> {
    let boxes: Vec<Aabb> = vertices.iter().map(|&vertex| Aabb { min: vertex, max: vertex }).collect();
    let tree = Bvh::new(&boxes);
    let reach = WELD * tree.bounds().size().max_element();
    let mut first: Vec<u32> = (0..vertices.len() as u32).collect();
    for (vertex, bounds) in (0..).zip(&boxes) {
        if first[vertex as usize] == vertex {
            tree.query(&bounds.expanded(reach), |near| {
                first[near as usize] = first[near as usize].min(vertex)
            });
        }
    }
    triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = first[*vertex as usize]);
    first
}

fn has_area(corners: [Vec3; 3]) -> bool {
    let area = Double::area_vector(corners).length();
    sides(corners).iter().all(|&[from, to]| area > SLIVER * f64::from((to - from).length_squared()))
}

/// Winds each triangle like its neighbours, and returns the connected patches.
fn wind_consistently(triangles: &mut [[u32; 3]]) -> Vec<Vec<usize>> {
    let mut neighbours = vec![[None; 3]; triangles.len()];
    for uses in edge_uses(triangles).chunk_by(|a, b| a.ends == b.ends) {
        if let [a, b] = uses {
            let disagree = a.runs_upward == b.runs_upward;
            neighbours[a.triangle][a.side] = Some((b.triangle, disagree));
            neighbours[b.triangle][b.side] = Some((a.triangle, disagree));
        }
    }
    let (mut patches, mut is_seen) = (Vec::new(), vec![false; triangles.len()]);
    for seed in 0..triangles.len() {
        let (mut patch, mut pending) = (Vec::new(), vec![(seed, false)]);
        while let Some((triangle, flips)) = pending.pop() {
            if !std::mem::replace(&mut is_seen[triangle], true) {
                patch.push(triangle);
                if flips {
                    flip(triangles, &[triangle]);
                }
                let next = neighbours[triangle].iter().flatten();
                pending.extend(next.map(|&(neighbour, disagree)| (neighbour, flips != disagree)));
            }
        }
        patches.extend((!patch.is_empty()).then_some(patch));
    }
    patches
}

fn flip(triangles: &mut [[u32; 3]], patch: &[usize]) {
    patch.iter().for_each(|&triangle| triangles[triangle].swap(1, 2));
}

/// Gives each patch a positive volume, and returns whether there is any volume to speak of.
fn wind_outward(vertices: &[Vec3], triangles: &mut [[u32; 3]], patches: &[Vec<usize>]) -> bool {
    let mut has_volume = false;
    for patch in patches {
        let corners = patch.iter().map(|&triangle| triangles[triangle].map(|v| vertices[v as usize]));
        let bounds = Aabb::from_points(corners.clone().flatten());
        let (mut volume, mut area) = (0.0, 0.0);
        for corners in corners {
            let normal = Double::area_vector(corners);
            volume += normal.dot(Double::from(corners[0]) - bounds.center().into());
            area += normal.length();
        }
        let noise = area * f64::from(WELD * bounds.size().max_element());
        has_volume |= volume.abs() > noise;
        if volume < -noise {
            flip(triangles, patch);
        }
    }
    has_volume
}

fn is_watertight(triangles: &[[u32; 3]]) -> bool {
    let uses = edge_uses(triangles);
    let mut edges = uses.chunk_by(|a, b| a.ends == b.ends);
    edges.all(|uses| 2 * uses.iter().filter(|on| on.runs_upward).count() == uses.len())
}

/// A patch that is wholly inside an odd number of others is the wall of a cavity.
fn turn_cavities_inward(vertices: &[Vec3], triangles: &mut [[u32; 3]], patches: &[Vec<usize>]) {
    let mesh = TriangleMesh::from_clean(vertices.to_vec(), triangles.to_vec(), true);
    let mut patch_of = vec![0; triangles.len()];
    for (index, patch) in patches.iter().enumerate() {
        patch.iter().for_each(|&triangle| patch_of[triangle] = index);
    }
    for (index, patch) in patches.iter().enumerate() {
        let corners = patch.iter().flat_map(|&triangle| mesh.corners(triangle as u32));
        let mut depths =
            corners.map(|corner| mesh.winding(corner, |other| patch_of[other as usize] != index));
        let depth = depths.try_fold(i32::MAX, |least, depth| (depth > 0).then_some(least.min(depth)));
        if depth.is_some_and(|depth| depth % 2 == 1) {
            flip(triangles, patch);
        }
    }
}
