//! Closed forms for spheres and capsules.

use super::manifold::Contacts;
use crate::closest::closest_between_segments;
use crate::polytope::Polytope;
use crate::{Pose, SurfacePoint, Vec3};
use ripplet_compute::Real;

/// Capsules within about 6° of parallel rest on two points.
pub(super) const SIDE_BY_SIDE: f32 = 0.995;

/// A sphere against the point of another shape that is `nearest` to its centre.
pub(super) fn with_sphere(nearest: SurfacePoint, radius: f32, contacts: &mut Contacts) {
    let separation = nearest.distance - radius;
    contacts.gap = separation;
    contacts.add(nearest.normal, nearest.point + nearest.normal * (0.5 * separation), separation, 0);
}

/// Of a point or a segment.
pub(super) fn ends(core: &Polytope) -> [Vec3; 2] {
    [core.vertices[0], core.vertices[core.vertices.len() - 1]]
}

/// Two spheres or capsules, the first of which lies along y.
pub(super) fn collide(a: &Polytope, b: &Polytope, pose: &Pose, contacts: &mut Contacts) {
    let (ends_a, ends_b) = (ends(a), ends(b).map(|end| pose.to_world(end)));
    let [on_a, on_b] = closest_between_segments(ends_a, ends_b);
    let (along, tolerance) = (ends_b[1] - ends_b[0], contacts.tolerance);
    let distance = (on_b - on_a).length();
    let separation = distance - a.radius - b.radius;
    if separation > contacts.margin + tolerance {
        contacts.gap = separation;
        return;
    }
    let normal = if distance > 1e-2 * tolerance {
        (on_b - on_a) / distance
    } else {
        // The axes meet, so any direction across both will do.
        Some(Vec3::Y.cross(along).normalize_or_zero())
            .filter(|&across| across != Vec3::ZERO)
            .unwrap_or(Vec3::X)
    };
    if !add_side_by_side([ends_a, ends_b], [a.radius, b.radius], normal, contacts) {
        contacts.add(normal, on_b - normal * (b.radius + 0.5 * separation), separation, 0);
    }
}

/// Adds both ends of the stretch that two nearly parallel segments share, and says whether there is one.
pub(super) fn add_side_by_side(
    [a, b]: [[Vec3; 2]; 2],
    radii: [f32; 2],
    normal: Vec3,
    contacts: &mut Contacts,
) -> bool {
    let (length, along) = ((a[1] - a[0]).length(), b[1] - b[0]);
    let axis = (a[1] - a[0]) * length.inverse_or_zero();
    let (start, run) = (axis.dot(b[0] - a[0]), axis.dot(along));
    let shared = [start, start + run].map(|at| at.positive_part().at_most(length));
    let is_side_by_side =
        (shared[1] - shared[0]).abs() > contacts.tolerance && run.abs() > SIDE_BY_SIDE * along.length();
    for (at, id) in shared.into_iter().zip(1..).filter(|_| is_side_by_side) {
        let point = b[0] + along * ((at - start) / run);
        let separation = (point - a[0] - axis * at).dot(normal) - radii[0] - radii[1];
        contacts.add(normal, point - normal * (radii[1] + 0.5 * separation), separation, id);
    }
    is_side_by_side
}
