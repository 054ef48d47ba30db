//! What surrounds each edge and vertex of a mesh. Contacts use it to tell real edges from seams.

use super::{TriangleMesh, edge_uses};
use crate::Vec3;

/// Faces that meet within this angle, in radians, are one flat face.
const FLAT_ANGLE: f32 = 1e-3;

/// One side of a triangle.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Side {
    /// The unit directions from the edge into this triangle and into the next one around the edge,
    /// which on a border is this triangle again.
    pub wings: [Vec3; 2],
    /// Whether the edge is a fold or a border, and this is the one triangle that stands for it.
    pub owns_crease: bool,
    /// Whether this is the one triangle that stands for the vertex where the side starts.
    pub owns_vertex: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Adjacency {
    sides: Vec<[Side; 3]>,
    spokes: Vec<Vec3>,
    first_spoke: Vec<usize>,
    vertex_normals: Vec<Vec3>,
}

impl Adjacency {
    pub(super) fn new(mesh: &TriangleMesh) -> Self {
        let mut sides = vec![[Side::default(); 3]; mesh.triangles.len()];
        let mut spokes = vec![Vec::new(); mesh.vertices.len()];
        for uses in edge_uses(&mesh.triangles).chunk_by(|a, b| a.ends == b.ends) {
            let [low, high] = uses[0].ends.map(|end| end as usize);
            let along = (mesh.vertices[high] - mesh.vertices[low]).normalize_or_zero();
            spokes[low].push(along);
            spokes[high].push(-along);
            for (index, own) in uses.iter().enumerate() {
                let wings = [own, &uses[(index + 1) % uses.len()]]
                    .map(|on| mesh.normals[on.triangle].cross(if on.runs_upward { along } else { -along }));
                let owns_crease =
                    (index == 0 || uses.len() > 2) && (wings[0] + wings[1]).length() > FLAT_ANGLE;
                sides[own.triangle][own.side] = Side { wings, owns_crease, owns_vertex: false };
            }
        }
        let mut vertex_normals: Vec<Option<Vec3>> = vec![None; mesh.vertices.len()];
        for (triangle, sides) in (0..).zip(&mut sides) {
            let corners = mesh.corners(triangle);
            for (corner, side) in sides.iter_mut().enumerate() {
                let [next, last] = [1, 2].map(|step| corners[(corner + step) % 3] - corners[corner]);
                let angle = libm::atan2f(next.cross(last).length(), next.dot(last));
                let sum = &mut vertex_normals[mesh.triangles[triangle as usize][corner] as usize];
                side.owns_vertex = sum.is_none();
                *sum.get_or_insert_default() += mesh.normal(triangle) * angle;
            }
        }
        let mut first_spoke = vec![0];
        for (vertex, spokes) in spokes.iter().enumerate() {
            first_spoke.push(first_spoke[vertex] + spokes.len());
        }
        let vertex_normals = vertex_normals.iter().map(|sum| sum.unwrap_or_default().normalize_or_zero());
        Self { sides, spokes: spokes.concat(), first_spoke, vertex_normals: vertex_normals.collect() }
    }

    #[inline]
    pub fn sides(&self, triangle: u32) -> &[Side; 3] {
        &self.sides[triangle as usize]
    }

    /// The mean of the normals around a vertex, weighted by angle.
    #[inline]
    pub fn vertex_normal(&self, vertex: u32) -> Vec3 {
        self.vertex_normals[vertex as usize]
    }

    /// Whether no edge from `vertex` climbs along `direction` at a sine of more than `slack`.
    #[inline]
    pub fn is_peak(&self, vertex: u32, direction: Vec3, slack: f32) -> bool {
        let spokes = &self.spokes[self.first_spoke[vertex as usize]..self.first_spoke[vertex as usize + 1]];
        spokes.iter().all(|spoke| spoke.dot(direction) <= slack)
    }
}
