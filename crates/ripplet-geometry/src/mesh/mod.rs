//! Triangle meshes.

mod adjacency;
mod coarsen;
mod height_field;
mod query;
mod repair;

pub(crate) use adjacency::Adjacency;

use crate::double::Double;
use crate::{Aabb, Bvh, Primitive, Triangle, Vec3};
use std::sync::OnceLock;

/// Welded triangles, wound anticlockwise from outside.
#[derive(Clone, Debug)]
pub struct TriangleMesh {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    normals: Vec<Vec3>,
    is_closed: bool,
    bvh: Bvh,
    adjacency: OnceLock<Adjacency>,
    /// For a height field, the cells along x and z whose triangles come first.
    pub(crate) cells: Option<[usize; 2]>,
}

impl TriangleMesh {
    /// From triangles that need no repair.
    pub(crate) fn from_clean(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, is_closed: bool) -> Self {
        let corners = triangles.iter().map(|triangle| triangle.map(|vertex| vertices[vertex as usize]));
        let normals = corners.clone().map(|corners| Double::area_vector(corners).direction()).collect();
        let bvh = Bvh::new(&corners.map(Aabb::from_points).collect::<Vec<_>>());
        Self { vertices, triangles, normals, is_closed, bvh, adjacency: OnceLock::new(), cells: None }
    }

    /// The vertices, each of which is in a triangle.
    #[inline]
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Each triangle's indices into [`Self::vertices`].
    #[inline]
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Where one of [`Self::triangles`] has its corners.
    #[inline]
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.vertices[vertex as usize])
    }

    /// The unit normal of one of [`Self::triangles`].
    #[inline]
    pub fn normal(&self, triangle: u32) -> Vec3 {
        self.normals[triangle as usize]
    }

    /// Whether the triangles enclose a volume.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// The tree of the triangles' boxes.
    #[inline]
    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    /// The ends of an edge that has no triangle on its other side.
    pub(crate) fn open_edge(&self) -> Option<[Vec3; 2]> {
        let uses = edge_uses(&self.triangles);
        let edges = uses.chunk_by(|a, b| a.ends == b.ends);
        let mut open = edges.filter(|uses| 2 * uses.iter().filter(|on| on.runs_upward).count() != uses.len());
        let ends = |uses: &[EdgeUse]| uses[0].ends.map(|end| self.vertices[end as usize]);
        // A dropped sliver leaves edges that lie on other triangles, and a real hole is the better clue.
        let is_on_hole = |uses: &&[EdgeUse]| {
            let [from, to] = ends(uses);
            let (probe, reach) = (from + (to - from) * 0.4, 1e-3 * (to - from).length());
            let region = Aabb::around(probe, Vec3::splat(reach));
            let near = self.bvh.matching(|bounds| bounds.overlaps(&region));
            near.filter(|&other| Triangle(self.corners(other)).signed_distance(probe) < reach).count() <= 1
        };
        open.clone().find(is_on_hole).or_else(|| open.next()).map(ends)
    }

    /// The edges of a triangle that stick out: borders, and folds that are convex or that are on a sheet, not a
    /// `solid`. An edge is given by only one of its triangles.
    #[doc(hidden)]
    pub fn ridges(&self, triangle: u32, solid: bool) -> impl Iterator<Item = [u32; 2]> {
        let edges =
            sides(self.triangles[triangle as usize]).into_iter().zip(self.adjacency().sides(triangle));
        let normal = self.normal(triangle);
        edges
            .filter(move |(_, side)| side.owns_crease && (!solid || side.wings[1].dot(normal) < 0.0))
            .map(|(ends, _)| ends)
    }

    /// The mean of the normals round one of [`Self::vertices`], weighted by angle.
    pub fn vertex_normal(&self, vertex: u32) -> Vec3 {
        self.adjacency().vertex_normal(vertex)
    }

    /// Built on first use, since only meshes that collide as triangles need it.
    pub(crate) fn adjacency(&self) -> &Adjacency {
        self.adjacency.get_or_init(|| Adjacency::new(self))
    }
}

/// A triangle's directed edges. Side `i` starts at corner `i`.
#[inline]
pub(crate) fn sides<T: Copy>([a, b, c]: [T; 3]) -> [[T; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// Drops the vertices that no triangle uses, and keeps the order of the rest.
pub(crate) fn without_unused(vertices: &[Vec3], mut triangles: Vec<[u32; 3]>) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let mut used = triangles.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    for vertex in triangles.as_flattened_mut() {
        *vertex = used.partition_point(|other| other < vertex) as u32;
    }
    (used.iter().map(|&vertex| vertices[vertex as usize]).collect(), triangles)
}

/// One triangle's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct EdgeUse {
    /// The lower vertex first.
    ends: [u32; 2],
    triangle: usize,
    side: usize,
    runs_upward: bool,
}

/// Every side of every triangle, sorted so that the uses of one edge are together.
fn edge_uses(triangles: &[[u32; 3]]) -> Vec<EdgeUse> {
    let mut uses = Vec::with_capacity(3 * triangles.len());
    for (triangle, &corners) in triangles.iter().enumerate() {
        for (side, [from, to]) in sides(corners).into_iter().enumerate() {
            uses.push(EdgeUse { ends: [from.min(to), from.max(to)], triangle, side, runs_upward: from < to });
        }
    }
    uses.sort_unstable();
    uses
}
