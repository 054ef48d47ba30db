//! Inside tests, rays and closest points on a mesh.

use super::{TriangleMesh, sides};
use crate::closest::sign;
use crate::double::Double;
use crate::{Aabb, Ray, RayHit, SurfacePoint, Triangle, Vec3, closest_on_triangle, vec3};
use std::cmp::Ordering;

/// Nearer than this share of a triangle's coordinates, the direction to it is rounding noise.
const TOUCHING: f32 = 1e-6;

impl TriangleMesh {
    /// Whether a closed mesh winds around `point`.
    pub(crate) fn contains(&self, point: Vec3) -> bool {
        self.bvh.bounds().contains(&Aabb { min: point, max: point })
            && match self.cells {
                Some(cells) => self.is_under_heights(point, cells),
                None => self.winding(point, |_| true) > 0,
            }
    }

    /// The first triangle on the ray, from either side.
    pub(crate) fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        self.bvh
            .first_hit(ray, |triangle, ray| Triangle(self.corners(triangle)).span(ray)?.first_crossing(ray))
    }

    /// How many more times a ray along x leaves than enters, through the triangles that count.
    pub(super) fn winding(&self, point: Vec3, counts: impl Fn(u32) -> bool) -> i32 {
        let ray = Aabb { min: point, max: vec3(f32::INFINITY, point.y, point.z) };
        let near = self.bvh.matching(|bounds| bounds.overlaps(&ray));
        near.filter(|&triangle| counts(triangle))
            .map(|triangle| crossing(point, self.corners(triangle)))
            .sum()
    }

    /// The closest point within `reach`. If `solid`, the distance is negative inside.
    pub(crate) fn closest_point(&self, point: Vec3, reach: f32, solid: bool) -> Option<SurfacePoint> {
        let (mut limit, mut best) = (reach * reach.abs(), None);
        self.bvh.nearest(point, limit, |triangle| {
            let corners @ [a, b, c] = self.corners(triangle);
            let (weights, normal) = (closest_on_triangle(point, corners), self.normal(triangle));
            let offset = if weights.min_element() > 0.0 {
                normal * normal.dot(point - a)
            } else {
                (point - a) * weights.x + (point - b) * weights.y + (point - c) * weights.z
            };
            if offset.length_squared() <= limit {
                (limit, best) = (offset.length_squared(), Some((triangle, offset, weights)));
            }
            limit
        });
        let (triangle, offset, weights) = best?;
        let (face, gap) = (self.normal(triangle), offset.length());
        let noise =
            TOUCHING * Aabb::from_points(self.corners(triangle)).including(Vec3::ZERO).size().max_element();
        let is_over_face = weights.min_element() > 0.0 || gap <= noise;
        let away = if is_over_face { face * sign(face.dot(offset)) } else { offset / gap };
        // Near an edge or a vertex one face's normal cannot tell the side.
        let is_inside = solid && if is_over_face { face.dot(offset) < 0.0 } else { self.contains(point) };
        let side = if is_inside { -1.0 } else { 1.0 };
        Some(SurfacePoint { point: point - offset, normal: away * side, distance: gap * side })
    }
}

/// 1 if a ray along x from `point` leaves through the triangle, -1 if it enters, and 0 if it misses.
///
/// The two triangles at an edge get exactly opposite values for it, and ties break as if the ray
/// were moved a little, so a ray through an edge or a vertex counts once.
fn crossing(point: Vec3, corners: [Vec3; 3]) -> i32 {
    let corners = corners.map(|corner| Double::from(corner) - point.into());
    let [first, second, third] = sides(corners).map(|[Double([_, y, z]), Double([_, v, w])]| {
        let area = y * w - z * v;
        (area, (area, z - w, v - y).partial_cmp(&(0.0, 0.0, 0.0)).unwrap_or(Ordering::Equal) as i32)
    });
    let ahead = second.0 * corners[0].0[0] + third.0 * corners[1].0[0] + first.0 * corners[2].0[0];
    let is_hit = first.1 == second.1 && second.1 == third.1 && ahead * f64::from(first.1) > 0.0;
    if is_hit { first.1 } else { 0 }
}
