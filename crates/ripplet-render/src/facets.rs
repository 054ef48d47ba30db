//! A shape's triangles, made ready to draw.

use ripplet::Vec3;
use ripplet::geometry::TriangleMesh;
use ripplet_scene::Creases;

pub(crate) struct Face {
    pub corners: [Vec3; 3],
    pub normal: Vec3,
    /// At the corners, smoothed across all but creases.
    pub normals: [Vec3; 3],
}

pub(crate) struct Edge {
    pub ends: [Vec3; 2],
    /// Of the faces on its two sides. On a rim they are opposite.
    normals: [Vec3; 2],
}

impl Edge {
    /// Whether it is a crease, a rim or, seen from `eye`, part of the silhouette.
    pub fn shows_from(&self, eye: Vec3) -> bool {
        let ([a, b], sight) = (self.normals, eye - self.ends[0]);
        a.dot(b) < Creases::COSINE || a.dot(sight) * b.dot(sight) < 0.0
    }
}

#[derive(Default)]
pub(crate) struct Facets {
    pub faces: Vec<Face>,
    /// Only of a shape that is outlined.
    pub edges: Vec<Edge>,
    pub closed: bool,
}

impl Facets {
    pub fn new(mesh: &TriangleMesh, outlined: bool) -> Self {
        let (vertices, triangles) = (mesh.vertices(), mesh.triangles());
        let areas: Vec<Vec3> =
            triangles.iter().map(|&triangle| area_vector(corners(vertices, triangle))).collect();
        let normals: Vec<Vec3> = areas.iter().map(|area| area.normalize_or_zero()).collect();
        let mut around = vec![Vec::new(); vertices.len()];
        for (face, triangle) in triangles.iter().enumerate() {
            triangle.iter().for_each(|&vertex| around[vertex as usize].push(face));
        }
        let faces = triangles.iter().zip(&normals).map(|(&triangle, &normal)| {
            let smoothed = |vertex: u32| {
                let neighbours = around[vertex as usize].iter().take(Creases::MOST_NEIGHBOURS);
                let alike = neighbours.filter(|&&other| normals[other].dot(normal) > Creases::COSINE);
                let sum: Vec3 = alike.map(|&other| areas[other]).sum();
                if sum == Vec3::ZERO { normal } else { sum.normalize_or_zero() }
            };
            Face { corners: corners(vertices, triangle), normal, normals: triangle.map(smoothed) }
        });
        let edges = if outlined { edges(mesh, &normals) } else { Vec::new() };
        Self { faces: faces.collect(), edges, closed: mesh.is_closed() }
    }
}

fn edges(mesh: &TriangleMesh, normals: &[Vec3]) -> Vec<Edge> {
    let sides = mesh.triangles().iter().zip(normals).flat_map(|(&[a, b, c], &normal)| {
        [(a, b), (b, c), (c, a)].map(|(from, to)| ([from.min(to), from.max(to)], normal))
    });
    let mut sides: Vec<_> = sides.collect();
    sides.sort_by_key(|&(ends, _)| ends);
    let edges = sides.chunk_by(|a, b| a.0 == b.0).map(|shared| {
        let (ends, normal) = shared[0];
        let normals = [normal, shared.get(1).map_or(-normal, |other| other.1)];
        Edge { ends: ends.map(|vertex| mesh.vertices()[vertex as usize]), normals }
    });
    edges.collect()
}

pub(crate) fn corners(values: &[Vec3], triangle: [u32; 3]) -> [Vec3; 3] {
    triangle.map(|vertex| values[vertex as usize])
}

/// Along the normal, and twice as long as the area.
pub(crate) fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}
