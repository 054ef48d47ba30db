//! The quick path for two boxes: fifteen separating axes, then one face clipped to another.

use super::clip::Polygon;
use super::manifold::{Contacts, pair_id};
use crate::closest::{largest, sign};
use crate::{Pose, Vec3, vec3};

/// Edges at a smaller squared sine than this give no axis that the faces do not.
const PARALLEL: f32 = 1e-4;

/// A box in the frame of the other.
struct Placed {
    center: Vec3,
    axes: [Vec3; 3],
    half: Vec3,
}

impl Placed {
    /// The gaps along the axes of the other box, which has these half lengths.
    #[inline]
    fn face_gaps(&self, half: Vec3) -> [f32; 3] {
        let [x, y, z] = self.axes;
        (self.center.abs() - half - x.abs() * self.half.x - y.abs() * self.half.y - z.abs() * self.half.z)
            .to_array()
    }

    /// Whether the gap across any pair of edges is over `limit`.
    #[inline]
    fn has_edge_gap_over(&self, half: Vec3, limit: f32) -> bool {
        let mut is_over = false;
        for (j, edge) in self.axes.into_iter().enumerate() {
            let (next, last) = ((j + 1) % 3, (j + 2) % 3);
            let (e, square) = (edge.abs(), edge.scale(edge));
            // Component i belongs to the axis across the other box's edge i and this edge.
            let own_reach = self.axes[last].abs() * self.half[next] + self.axes[next].abs() * self.half[last];
            let other_reach =
                vec3(half.y * e.z + half.z * e.y, half.z * e.x + half.x * e.z, half.x * e.y + half.y * e.x);
            let gaps = edge.cross(self.center).abs() - own_reach - other_reach;
            let squares = vec3(square.y + square.z, square.z + square.x, square.x + square.y);
            for i in 0..3 {
                is_over |=
                    (squares[i] > PARALLEL) & (gaps[i] * gaps[i].abs() > limit * limit.abs() * squares[i]);
            }
        }
        is_over
    }

    /// Makes `polygon` the face that looks most against `normal`.
    #[inline]
    fn face_against(&self, normal: Vec3, polygon: &mut Polygon) {
        let axis = largest(self.axes.map(|axis| axis.dot(normal).abs())).0;
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        let side = -sign(self.axes[axis].dot(normal));
        let middle = self.center + self.axes[axis] * (side * self.half[axis]);
        let (u, v) = (self.axes[next] * self.half[next], self.axes[last] * self.half[last]);
        let face = 8 * axis as u32 + 4 * u32::from(side > 0.0);
        polygon.set([middle + u + v, middle - u + v, middle - u - v, middle + u - v].into_iter().zip(face..));
    }
}

/// Adds the contacts of a face and returns true, as it does for boxes that are apart. If edges or
/// corners are what is closest, it adds nothing and returns false.
pub(super) fn collide(
    half_a: Vec3,
    half_b: Vec3,
    pose: &Pose,
    polygon: &mut Polygon,
    contacts: &mut Contacts,
) -> bool {
    let axes @ [x, y, z] = pose.rotation.axes();
    let b = Placed { center: pose.position, axes, half: half_b };
    let center = -vec3(x.dot(b.center), y.dot(b.center), z.dot(b.center));
    let a = Placed { center, axes: [0, 1, 2].map(|i| vec3(x[i], y[i], z[i])), half: half_a };
    let (face_a, face_b) = (largest(b.face_gaps(half_a)), largest(a.face_gaps(half_b)));
    if face_a.1 > contacts.margin || face_b.1 > contacts.margin {
        return true;
    }
    let tolerance = contacts.tolerance;
    let on_b = face_b.1 > face_a.1 + 0.5 * tolerance;
    let ((axis, gap), half, incident) = if on_b { (face_b, half_b, &a) } else { (face_a, half_a, &b) };
    if b.has_edge_gap_over(half_a, gap + tolerance) {
        return b.has_edge_gap_over(half_a, contacts.margin);
    }

    let unit = [Vec3::X, Vec3::Y, Vec3::Z];
    let normal = unit[axis] * sign(incident.center[axis]);
    incident.face_against(normal, polygon);
    for (plane, across) in [(0, (axis + 1) % 3), (2, (axis + 2) % 3)] {
        let (outward, limit) = (unit[across], half[across]);
        polygon.clip(plane, tolerance, |point| point.dot(outward) - limit);
        polygon.clip(plane + 1, tolerance, |point| -point.dot(outward) - limit);
    }
    let height = |point: Vec3| point.dot(normal) - half[axis];
    if !polygon.corners.iter().any(|corner| height(corner.point) <= gap + 2.0 * tolerance) {
        return false;
    }
    let face = 4 * axis as u32 + 2 * u32::from(normal[axis] > 0.0) + u32::from(on_b);
    let a_to_b = if on_b { -axes[axis] * normal[axis] } else { normal };
    for corner in &polygon.corners {
        let separation = height(corner.point);
        let middle = corner.point - normal * (0.5 * separation);
        let middle = if on_b { b.center + x * middle.x + y * middle.y + z * middle.z } else { middle };
        contacts.add(a_to_b, middle, separation, pair_id(corner.id, face));
    }
    true
}
