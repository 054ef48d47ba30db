//! Closest points on segments and triangles.

use crate::{Pose, Vec3, vec3};
use ripplet_compute::Real;

ripplet_compute::shader!("closest.wgsl");

/// The point of a surface that is closest to another point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfacePoint {
    /// Where it is.
    pub point: Vec3,
    /// The unit direction in which `distance` grows.
    pub normal: Vec3,
    /// How far the other point is; negative inside a solid.
    pub distance: f32,
}

impl SurfacePoint {
    /// The same, for a surface that is at `pose`.
    #[inline]
    pub(crate) fn placed(self, pose: &Pose) -> Self {
        Self { point: pose.to_world(self.point), normal: pose.rotation.rotate(self.normal), ..self }
    }
}

/// The barycentric weights of the point of a triangle that is closest to `point`.
///
/// It has no branches, so it runs on lanes too, and it is finite for degenerate triangles.
#[inline(always)]
pub fn closest_on_triangle<T: Real>(point: Vec3<T>, [a, b, c]: [Vec3<T>; 3]) -> Vec3<T> {
    let (zero, one) = (point.x.constant(0.0), point.x.constant(1.0));
    let (ab, bc, ca) = (b - a, c - b, a - c);
    let (from_a, from_b, from_c) = (point - a, point - b, point - c);

    let (along_ab, gap_ab) = nearest_along(from_a, ab);
    let (along_bc, gap_bc) = nearest_along(from_b, bc);
    let (along_ca, gap_ca) = nearest_along(from_c, ca);
    let (on_ab, on_bc) = (vec3(one - along_ab, along_ab, zero), vec3(zero, one - along_bc, along_bc));
    let on_two = Vec3::select(gap_bc.below(gap_ab), on_bc, on_ab);
    let on_ca = vec3(along_ca, zero, one - along_ca);
    let on_rim = Vec3::select(gap_ca.below(gap_ab.at_most(gap_bc)), on_ca, on_two);

    let normal = ca.cross(ab);
    let areas =
        vec3(bc.cross(from_b).dot(normal), ca.cross(from_c).dot(normal), ab.cross(from_a).dot(normal));
    let scale = (areas.x + areas.y + areas.z).inverse_or_zero();
    // The normal of a sliver is rounding noise, and its rim is all there is to it.
    let has_area = normal.length_squared().above(ab.length_squared() * ca.length_squared() * 1e-10);
    let inside = areas.min_element().above(zero) & scale.above(zero) & has_area;
    Vec3::select(inside, areas * scale, on_rim)
}

/// The fraction of the way along `edge` that is nearest to `offset`, and the squared gap there.
#[inline(always)]
pub(crate) fn nearest_along<T: Real>(offset: Vec3<T>, edge: Vec3<T>) -> (T, T) {
    let fraction = offset.dot(edge) * edge.length_squared().inverse_or_zero();
    let fraction = fraction.positive_part().at_most(fraction.constant(1.0));
    (fraction, (offset - edge * fraction).length_squared())
}

/// How far along each of two segments their closest points are, from 0 to 1. It has no branches, so it runs on lanes too.
#[inline(always)]
pub fn closest_on_segments<T: Real>([a, a_end]: [Vec3<T>; 2], [b, b_end]: [Vec3<T>; 2]) -> [T; 2] {
    let (along_a, along_b) = (a_end - a, b_end - b);
    let across = along_a.cross(along_b);
    let on_lines = (b - a).cross(along_b).dot(across) * across.length_squared().inverse_or_zero();
    let guess = a + along_a * on_lines.positive_part().at_most(on_lines.constant(1.0));
    let on_b = nearest_along(guess - b, along_b).0;
    [nearest_along(b + along_b * on_b - a, along_a).0, on_b]
}

/// The closest points of two segments (Ericson, Real-Time Collision Detection, 5.1.9).
pub(crate) fn closest_between_segments([a, a_end]: [Vec3; 2], [b, b_end]: [Vec3; 2]) -> [Vec3; 2] {
    let [on_a, on_b] = closest_on_segments([a, a_end], [b, b_end]);
    [a + (a_end - a) * on_a, b + (b_end - b) * on_b]
}

/// The closest point on the surface of a centred box with these half lengths.
pub(crate) fn closest_on_box(point: Vec3, half: Vec3) -> SurfacePoint {
    let mut clamped = point.max(-half).min(half);
    let distance = (point - clamped).length();
    if distance > 0.0 {
        return SurfacePoint { point: clamped, normal: (point - clamped) / distance, distance };
    }
    let heights = point.abs() - half;
    let axis = (0..3).find(|&axis| heights[axis] == heights.max_element()).unwrap_or(0);
    let mut normal = Vec3::ZERO;
    normal[axis] = sign(point[axis]);
    clamped[axis] = normal[axis] * half[axis];
    SurfacePoint { point: clamped, normal, distance: heights[axis] }
}

/// 1 or -1, and 1 for both zeros.
#[inline]
pub(crate) fn sign(value: f32) -> f32 {
    if value < 0.0 { -1.0 } else { 1.0 }
}

/// The index and value of the first of the largest values; index 0 if there is none.
#[inline]
pub(crate) fn largest(values: impl IntoIterator<Item = f32>) -> (usize, f32) {
    let larger = |best: (usize, f32), next: (usize, f32)| if next.1 > best.1 { next } else { best };
    values.into_iter().enumerate().fold((0, f32::NEG_INFINITY), larger)
}
