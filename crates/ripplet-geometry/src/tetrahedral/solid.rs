//! The solid to fill, measured in cells of the lattice.

use super::{Lattice, refuse};
use crate::closest::largest;
use crate::mesh::sides;
use crate::{Primitive, Ray, Shape, ShapeError, SurfacePoint, Triangle, TriangleMesh, Vec3};

/// A face with solid this near in front of it is buried in an overlapping part.
const CLEARANCE: f32 = 0.01;
/// Under the least gap between elements that share no node, so that a trail of samples is unbroken.
const SAMPLE_SPACING: f32 = 0.35;

pub(super) fn closed_surface(shape: &Shape) -> Result<&TriangleMesh, ShapeError> {
    match shape.surface() {
        None => refuse("shape", "must be of finite size, not a plane"),
        Some(surface) if shape.is_solid() => Ok(surface),
        Some(surface) if surface.is_closed() => refuse("shape", "must be solid, not hollow"),
        Some(surface) => match surface.open_edge().map(|ends| ends.map(Vec3::to_array)) {
            Some([a, b]) => {
                refuse("shape", format!("must be closed, but the edge from {a:?} to {b:?} is open"))
            }
            None => refuse("shape", "must enclose a volume"),
        },
    }
}

pub(super) struct Solid(TriangleMesh);

impl Solid {
    pub fn new(surface: &TriangleMesh, lattice: &Lattice) -> Self {
        let vertices = surface.vertices().iter().map(|&vertex| lattice.to_lattice(vertex)).collect();
        Self(TriangleMesh::from_clean(vertices, surface.triangles().to_vec(), true))
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.0.contains(point)
    }

    /// The closest point within `reach` that is not buried.
    pub fn nearest(&self, point: Vec3, reach: f32) -> Option<SurfacePoint> {
        let is_exposed = |at: Vec3, triangle| !self.contains(at + self.0.normal(triangle) * CLEARANCE);
        let search = |counts: &dyn Fn(Vec3, u32) -> bool| {
            let (mut limit, mut best) = (reach * reach, None);
            self.0.bvh().nearest(point, limit, |triangle| {
                let found = Triangle(self.0.corners(triangle)).closest_point(point);
                if found.distance * found.distance < limit && counts(found.point, triangle) {
                    (limit, best) = (found.distance * found.distance, Some((found, triangle)));
                }
                limit
            });
            best
        };
        // The closest of all is seldom buried, and the test is slow.
        let (mut found, mut triangle) = search(&|_, _| true)?;
        let is_inside = self.contains(point);
        if is_inside && !is_exposed(found.point, triangle) {
            (found, triangle) = search(&is_exposed)?;
        }
        let side = if is_inside { -1.0 } else { 1.0 };
        let normal = if found.distance < CLEARANCE { self.0.normal(triangle) } else { found.normal * side };
        Some(SurfacePoint { point: found.point, normal, distance: found.distance * side })
    }

    /// The signed distance, held to within `reach`.
    pub fn distance(&self, point: Vec3, reach: f32) -> f32 {
        let far = || if self.contains(point) { -reach } else { reach };
        self.nearest(point, reach).map_or_else(far, |nearest| nearest.distance)
    }

    /// How far behind a point of the surface the other side is, if it is within `reach`.
    pub fn thickness(&self, point: Vec3, normal: Vec3, reach: f32) -> Option<f32> {
        let far_side = |triangle: u32, ray: &Ray| {
            let is_exit = self.0.normal(triangle).dot(normal) < 0.0;
            is_exit.then(|| Triangle(self.0.corners(triangle)).span(ray)?.first_crossing(ray))?
        };
        Some(self.0.bvh().first_hit(&Ray::new(point, -normal).within(reach), far_side)?.distance)
    }

    /// Visits points all over the surface, with their normals, in rows along each triangle's longest side.
    pub fn sample(&self, mut visit: impl FnMut(Vec3, Vec3)) {
        let shares = |length: f32| {
            let count = (length / SAMPLE_SPACING) as usize + 1;
            (0..count).map(move |index| (index as f32 + 0.5) / count as f32)
        };
        for triangle in 0..self.0.triangles().len() as u32 {
            let mut corners = self.0.corners(triangle);
            let lengths = sides(corners).map(|[from, to]| (to - from).length());
            corners.rotate_left(largest(lengths).0);
            let [a, b, c] = corners;
            for up in shares((b - a).normalize_or_zero().cross(c - a).length()) {
                let (start, row) = (a + (c - a) * up, (b - a) * (1.0 - up));
                shares(row.length()).for_each(|along| visit(start + row * along, self.0.normal(triangle)));
            }
        }
    }
}
