//! The quick path for two boxes: fifteen separating axes, then one face clipped to another.

use super::clip::Polygon;
use super::manifold::{Contacts, pair_id};
use super::sat::Axis;
use crate::closest::{closest_between_segments, largest, sign};
use crate::{Pose, Vec3, vec3};

/// Edges at a smaller squared sine than this give no axis that the faces do not.
const PARALLEL: f32 = 1e-4;
const UNIT: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];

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

    /// The widest gap over `limit` across an edge of the other box and one of this, and their axes.
    #[inline]
    fn widest_edge_gap(&self, half: Vec3, mut limit: f32) -> Option<(f32, [usize; 2])> {
        let mut widest = None;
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
                if (squares[i] > PARALLEL) & (gaps[i] * gaps[i].abs() > limit * limit.abs() * squares[i]) {
                    limit = gaps[i] / squares[i].sqrt();
                    widest = Some((limit, [i, j]));
                }
            }
        }
        widest
    }

    /// The edge along `axis` that is outermost along `direction`.
    fn edge_toward(&self, axis: usize, direction: Vec3) -> [Vec3; 2] {
        let arm = |axis: usize| self.axes[axis] * (self.half[axis] * sign(self.axes[axis].dot(direction)));
        let middle = self.center + arm((axis + 1) % 3) + arm((axis + 2) % 3);
        [middle - arm(axis), middle + arm(axis)]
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

pub(super) enum Outcome {
    /// The boxes are apart, or the contacts of a face have been added.
    Done,
    /// The general method must go on, along the axis of two edges that cross if there are such.
    Unfinished(Option<Axis>),
}

pub(super) fn collide(
    half_a: Vec3,
    half_b: Vec3,
    pose: &Pose,
    polygon: &mut Polygon,
    contacts: &mut Contacts,
) -> Outcome {
    let axes @ [x, y, z] = pose.rotation.axes();
    let b = Placed { center: pose.position, axes, half: half_b };
    let center = -vec3(x.dot(b.center), y.dot(b.center), z.dot(b.center));
    let a = Placed { center, axes: [0, 1, 2].map(|i| vec3(x[i], y[i], z[i])), half: half_a };
    let (face_a, face_b) = (largest(b.face_gaps(half_a)), largest(a.face_gaps(half_b)));
    if face_a.1 > contacts.margin || face_b.1 > contacts.margin {
        contacts.gap = if face_a.1 > face_b.1 { face_a.1 } else { face_b.1 };
        return Outcome::Done;
    }
    let tolerance = contacts.tolerance;
    let on_b = face_b.1 > face_a.1 + 0.5 * tolerance;
    let ((axis, gap), half, incident) = if on_b { (face_b, half_b, &a) } else { (face_a, half_a, &b) };
    if let Some((gap, [i, j])) = b.widest_edge_gap(half_a, gap + tolerance) {
        if gap > contacts.margin {
            contacts.gap = gap;
            return Outcome::Done;
        }
        let across = UNIT[i].cross(axes[j]).normalize_or_zero();
        let normal = across * sign(across.dot(b.center));
        let edge_a = Placed { center: Vec3::ZERO, axes: UNIT, half: half_a }.edge_toward(i, normal);
        let [on_a, on_b] = closest_between_segments(edge_a, b.edge_toward(j, -normal));
        let cross_over = (on_b - on_a - normal * gap).length() <= tolerance;
        return Outcome::Unfinished(cross_over.then_some(Axis { normal, gap, on_b: Some(on_b) }));
    }

    let normal = UNIT[axis] * sign(incident.center[axis]);
    incident.face_against(normal, polygon);
    for (plane, across) in [(0, (axis + 1) % 3), (2, (axis + 2) % 3)] {
        let (outward, limit) = (UNIT[across], half[across]);
        polygon.clip(plane, tolerance, |point| point.dot(outward) - limit);
        polygon.clip(plane + 1, tolerance, |point| -point.dot(outward) - limit);
    }
    let height = |point: Vec3| point.dot(normal) - half[axis];
    if !polygon.corners.iter().any(|corner| height(corner.point) <= gap + 2.0 * tolerance) {
        return Outcome::Unfinished(None);
    }
    let face = 4 * axis as u32 + 2 * u32::from(normal[axis] > 0.0) + u32::from(on_b);
    let a_to_b = if on_b { -axes[axis] * normal[axis] } else { normal };
    for corner in &polygon.corners {
        let separation = height(corner.point);
        let middle = corner.point - normal * (0.5 * separation);
        let middle = if on_b { b.center + x * middle.x + y * middle.y + z * middle.z } else { middle };
        contacts.add(a_to_b, middle, separation, pair_id(corner.id, face));
    }
    Outcome::Done
}
