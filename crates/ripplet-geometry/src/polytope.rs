//! The one form in which the narrow phase sees every convex shape and every triangle.

use crate::closest::largest;
use crate::{Cylinder, Pose, Vec3};
use std::ops::Range;

/// The points with `normal · point = offset`, within a loop of corners.
#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub normal: Vec3,
    pub offset: f32,
    /// Into [`Polytope::loops`]; anticlockwise from outside.
    pub corners: Range<usize>,
}

impl Face {
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub ends: [u32; 2],
    pub faces: [u32; 2],
    /// The directions from the edge into its two faces; zero for a bare segment. The edge is the
    /// outermost part along exactly those normals that point away from both.
    pub wings: [Vec3; 2],
}

/// A point, a segment, a triangle or a convex polyhedron, grown by a radius; or a cylinder.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polytope {
    pub vertices: Vec<Vec3>,
    pub edges: Vec<Edge>,
    pub faces: Vec<Face>,
    pub loops: Vec<u32>,
    pub radius: f32,
    /// The radius of a cylinder whose two vertices are the centres of its ends, and otherwise zero.
    pub rim: f32,
    /// A cylinder's unit axis.
    pub axis: Vec3,
    /// A point well inside.
    pub center: Vec3,
}

impl Polytope {
    pub fn ball(radius: f32) -> Self {
        Self { vertices: vec![Vec3::ZERO], radius, ..Self::default() }
    }

    pub fn capsule(radius: f32, length: f32) -> Self {
        let end = Vec3::Y * (0.5 * length);
        let edges = vec![Edge { ends: [0, 1], faces: [0; 2], wings: [Vec3::ZERO; 2] }];
        Self { vertices: vec![-end, end], edges, radius, ..Self::default() }
    }

    pub fn cylinder(radius: f32, length: f32) -> Self {
        Self { rim: radius, axis: Vec3::Y, ..Self::capsule(0.0, length) }
    }

    #[inline]
    pub fn is_cylinder(&self) -> bool {
        self.rim > 0.0
    }

    #[inline]
    pub fn as_cylinder(&self) -> Cylinder {
        Cylinder { ends: [self.vertices[0], self.vertices[1]], radius: self.rim }
    }

    /// Becomes a triangle. Face 0 has the normal given, and face 1 is its back.
    pub fn set_triangle(&mut self, corners: [Vec3; 3], normal: Vec3) {
        self.clear();
        self.vertices.extend(corners);
        self.loops.extend([0, 1, 2, 2, 1, 0]);
        let offset = normal.dot(corners[0]);
        self.faces.push(Face { normal, offset, corners: 0..3 });
        self.faces.push(Face { normal: -normal, offset: -offset, corners: 3..6 });
        self.edges.extend([[0, 1], [1, 2], [2, 0]].map(|ends: [u32; 2]| {
            let inward = normal.cross(corners[ends[1] as usize] - corners[ends[0] as usize]);
            Edge { ends, faces: [0, 1], wings: [inward; 2] }
        }));
        self.center = (corners[0] + corners[1] + corners[2]) / 3.0;
    }

    /// Becomes `source` placed at `pose`.
    pub fn set_placed(&mut self, source: &Self, pose: &Pose) {
        let [x, y, z] = pose.rotation.axes();
        let turn = |vector: Vec3| x * vector.x + y * vector.y + z * vector.z;
        self.clear();
        self.vertices.extend(source.vertices.iter().map(|&vertex| turn(vertex) + pose.position));
        self.loops.extend(&source.loops);
        self.edges.extend(source.edges.iter().map(|edge| Edge { wings: edge.wings.map(turn), ..*edge }));
        self.faces.extend(source.faces.iter().map(|face| {
            let normal = turn(face.normal);
            Face { normal, offset: face.offset + normal.dot(pose.position), corners: face.corners.clone() }
        }));
        (self.radius, self.center) = (source.radius, turn(source.center) + pose.position);
        (self.rim, self.axis) = (source.rim, turn(source.axis));
    }

    pub fn clear(&mut self) {
        (self.radius, self.rim) = (0.0, 0.0);
        self.vertices.clear();
        self.edges.clear();
        self.faces.clear();
        self.loops.clear();
    }

    /// The index of the vertex that is furthest along `direction`, and how far that is.
    #[inline]
    pub fn support(&self, direction: Vec3) -> (usize, f32) {
        largest(self.vertices.iter().map(|vertex| vertex.dot(direction)))
    }

    /// How far the surface goes along the unit vector `direction`.
    #[inline]
    pub fn reach(&self, direction: Vec3) -> f32 {
        let across = if self.is_cylinder() { self.rim * self.axis.cross(direction).length() } else { 0.0 };
        self.support(direction).1 + self.radius + across
    }

    #[inline]
    pub fn ends(&self, edge: &Edge) -> [Vec3; 2] {
        edge.ends.map(|end| self.vertices[end as usize])
    }

    #[inline]
    pub fn corners(&self, face: usize) -> &[u32] {
        &self.loops[self.faces[face].corners.clone()]
    }

    /// Of the faces at the outermost vertex along `direction`, the one that best faces it, and the
    /// cosine between them. A point or a segment has none.
    pub fn facing(&self, direction: Vec3) -> Option<(usize, f32)> {
        if self.faces.len() < 2 {
            return self.faces.first().map(|face| (0, face.normal.dot(direction)));
        }
        let vertex = self.support(direction).0 as u32;
        let faces = self.edges.iter().filter(|edge| edge.ends.contains(&vertex)).flat_map(|edge| edge.faces);
        faces
            .map(|face| (face as usize, self.faces[face as usize].normal.dot(direction)))
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
    }
}
