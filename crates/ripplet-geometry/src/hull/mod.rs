//! Convex hulls of point clouds.

mod faces;
mod quickhull;

pub(crate) use faces::outline;

use crate::closest::largest;
use crate::mesh::without_unused;
use crate::polytope::{Face, Polytope};
use crate::primitive::Span;
use crate::{Aabb, Ray, RayHit, SurfacePoint, TriangleMesh, Vec3, vec3};
use ripplet_compute::Real;

/// Points this close to a plane, as a share of the largest coordinate, lie in it.
const FLATNESS: f32 = 2e-6;

/// A convex polyhedron whose coplanar triangles are merged into polygons.
#[derive(Clone, Debug)]
pub struct ConvexHull {
    pub(crate) polytope: Polytope,
    pub(crate) surface: TriangleMesh,
    /// What it was wrapped round. Its own vertices would give the same solid, but in another order.
    pub(crate) points: Vec<Vec3>,
    /// The faces four abreast, which every processor takes at once: the parts of the normals, then the offsets. The last
    /// face fills what is left.
    planes: Vec<[[f32; 4]; 4]>,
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
        let abreast = |faces: &[Face]| {
            let faces: [&Face; 4] = std::array::from_fn(|lane| &faces[lane.min(faces.len() - 1)]);
            [0, 1, 2, 3].map(|part| faces.map(|face| if part < 3 { face.normal[part] } else { face.offset }))
        };
        let planes = polytope.faces.chunks(4).map(abreast).collect();
        Self { surface, polytope, points: Vec::new(), planes }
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
        // The distances at which the line last enters and first leaves, each with its row of planes.
        let (mut enter, mut leave) = (([f32::NEG_INFINITY; 4], [0; 4]), ([f32::INFINITY; 4], [0; 4]));
        let mut beside = [0.0; 4];
        for ([x, y, z, offsets], row) in self.planes.iter().zip(0u32..) {
            for lane in 0..4 {
                let normal = vec3(x[lane], y[lane], z[lane]);
                let (height, rate) = (normal.dot(ray.origin) - offsets[lane], normal.dot(ray.direction));
                let distance = -height / rate;
                let near = if rate < 0.0 { distance } else { f32::NEG_INFINITY };
                let far = if rate > 0.0 { distance } else { f32::INFINITY };
                enter.1[lane] = if near > enter.0[lane] { row } else { enter.1[lane] };
                leave.1[lane] = if far < leave.0[lane] { row } else { leave.1[lane] };
                (enter.0[lane], leave.0[lane]) = (near.at_least(enter.0[lane]), far.at_most(leave.0[lane]));
                beside[lane] = height.only(rate == 0.0).at_least(beside[lane]);
            }
        }
        let most = |[a, b, c, d]: [f32; 4]| a.at_least(b).at_least(c.at_least(d));
        let (first, last) = (most(enter.0), -most(leave.0.map(|distance| -distance)));
        let hit = |distance: f32, (distances, rows): ([f32; 4], [u32; 4])| {
            let lane =
                (0..4).rev().fold(0, |found, lane| if distances[lane] == distance { lane } else { found });
            let [x, y, z, _] = &self.planes[rows[lane] as usize];
            RayHit::new(distance, vec3(x[lane], y[lane], z[lane]))
        };
        ((most(beside) <= 0.0) & (first <= last))
            .then(|| Span { enter: hit(first, enter), leave: hit(last, leave) })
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
