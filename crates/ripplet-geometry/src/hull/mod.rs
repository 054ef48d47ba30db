//! Convex hulls of point clouds.

mod faces;
mod quickhull;

pub(crate) use faces::outline;

use crate::closest::largest;
use crate::mesh::without_unused;
use crate::polytope::Polytope;
use crate::primitive::Span;
use crate::{Aabb, Ray, RayHit, SurfacePoint, TriangleMesh, Vec3};
use std::hint::select_unpredictable;

/// Points this close to a plane, as a share of the largest coordinate, lie in it.
const FLATNESS: f32 = 2e-6;

/// A convex polyhedron whose coplanar triangles are merged into polygons.
#[derive(Clone, Debug)]
pub struct ConvexHull {
    pub(crate) polytope: Polytope,
    pub(crate) surface: TriangleMesh,
    /// What it was wrapped round. Its own vertices would give the same solid, but in another order.
    pub(crate) points: Vec<Vec3>,
}

impl ConvexHull {
    /// `None` if the points, which must be finite, are all in one plane.
    pub(crate) fn new(points: &[Vec3]) -> Option<Self> {
        let bounds = Aabb::from_points(points.iter().copied());
        let tolerance = FLATNESS * bounds.magnitude();
        let wrap = |points: &[Vec3]| {
            let (vertices, triangles) = without_unused(points, quickhull::triangulate(points, tolerance)?);
            Some((faces::merge(&vertices, &triangles, tolerance), triangles))
        };
        let (mut polytope, mut triangles) = wrap(points)?;
        // Quickhull can take in points that end up in the middle of a face or of an edge.
        let mut corners = polytope.loops.clone();
        corners.sort_unstable();
        corners.dedup();
        if corners.len() < polytope.vertices.len() {
            let corners: Vec<Vec3> =
                corners.iter().map(|&corner| polytope.vertices[corner as usize]).collect();
            (polytope, triangles) = wrap(&corners)?;
        }
        Some(Self { points: points.to_vec(), ..Self::from_parts(polytope, triangles) })
    }

    /// A centred box. Scaling a cube keeps its faces whole however thin it is.
    pub(crate) fn cuboid(size: Vec3) -> Self {
        let corners: [Vec3; 8] =
            std::array::from_fn(|bits| [0, 1, 2].map(|axis| (bits >> axis & 1) as f32 - 0.5).into());
        let triangles = quickhull::triangulate(&corners, FLATNESS).expect("a cube has volume");
        let mut polytope = faces::merge(&corners, &triangles, FLATNESS);
        polytope.center = Vec3::ZERO;
        polytope.vertices.iter_mut().for_each(|vertex| *vertex = vertex.scale(size));
        for face in &mut polytope.faces {
            face.offset = face.normal.dot(polytope.vertices[polytope.loops[face.corners.start] as usize]);
        }
        Self::from_parts(polytope, triangles)
    }

    fn from_parts(polytope: Polytope, triangles: Vec<[u32; 3]>) -> Self {
        let surface = TriangleMesh::from_clean(polytope.vertices.clone(), triangles, true);
        Self { surface, polytope, points: Vec::new() }
    }

    /// The corners.
    pub fn vertices(&self) -> &[Vec3] {
        &self.polytope.vertices
    }

    /// Each face's outward normal and its vertices, anticlockwise from outside.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = (Vec3, &[u32])> {
        self.polytope
            .faces
            .iter()
            .enumerate()
            .map(|(index, face)| (face.normal, self.polytope.corners(index)))
    }

    pub(crate) fn contains(&self, point: Vec3) -> bool {
        self.polytope.faces.iter().all(|face| face.height(point) <= 0.0)
    }

    #[inline]
    pub(crate) fn span(&self, ray: &Ray) -> Option<Span> {
        // Which way a face is crossed is a toss-up, so this picks without branching.
        let (mut enter, mut leave) = ((f32::NEG_INFINITY, 0), (f32::INFINITY, 0));
        let mut is_beside = false;
        for (index, face) in self.polytope.faces.iter().enumerate() {
            let (height, rate) = (face.height(ray.origin), face.normal.dot(ray.direction));
            let distance = -height / rate;
            enter = select_unpredictable((rate < 0.0) & (distance > enter.0), (distance, index), enter);
            leave = select_unpredictable((rate > 0.0) & (distance < leave.0), (distance, index), leave);
            is_beside |= (rate == 0.0) & (height > 0.0);
        }
        let hit = |(distance, face): (f32, usize)| RayHit::new(distance, self.polytope.faces[face].normal);
        (!is_beside && enter.0 <= leave.0).then(|| Span { enter: hit(enter), leave: hit(leave) })
    }

    pub(crate) fn closest_point(&self, point: Vec3, reach: f32) -> Option<SurfacePoint> {
        let (face, distance) = largest(self.polytope.faces.iter().map(|face| face.height(point)));
        if distance <= 0.0 {
            let normal = self.polytope.faces[face].normal;
            return Some(SurfacePoint { point: point - normal * distance, normal, distance });
        }
        (distance <= reach).then(|| self.surface.closest_point(point, reach, true))?
    }
}
