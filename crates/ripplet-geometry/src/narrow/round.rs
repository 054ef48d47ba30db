//! Closed forms for spheres and capsules.

use super::manifold::Contacts;
use crate::closest::{closest_between_segments, closest_on_box};
use crate::polytope::Polytope;
use crate::{Pose, Vec3};
use ripplet_compute::Real;

/// Capsules within about 6° of parallel rest on two points.
const SIDE_BY_SIDE: f32 = 0.995;

pub(super) fn box_and_sphere(half: Vec3, center: Vec3, radius: f32, contacts: &mut Contacts) {
    let nearest = closest_on_box(center, half);
    let separation = nearest.distance - radius;
    contacts.add(nearest.normal, nearest.point + nearest.normal * (0.5 * separation), separation, 0);
}

/// Two spheres or capsules, the first of which lies along y.
pub(super) fn collide(a: &Polytope, b: &Polytope, pose: &Pose, contacts: &mut Contacts) {
    let ends = |core: &Polytope| [core.vertices[0], core.vertices[core.vertices.len() - 1]];
    let (ends_a, ends_b) = (ends(a), ends(b).map(|end| pose.to_world(end)));
    let [on_a, on_b] = closest_between_segments(ends_a, ends_b);
    let (along, radii, tolerance) = (ends_b[1] - ends_b[0], a.radius + b.radius, contacts.tolerance);
    let distance = (on_b - on_a).length();
    let normal = if distance > 1e-2 * tolerance {
        (on_b - on_a) / distance
    } else {
        // The axes meet, so any direction across both will do.
        Some(Vec3::Y.cross(along).normalize_or_zero())
            .filter(|&across| across != Vec3::ZERO)
            .unwrap_or(Vec3::X)
    };
    let mut add = |on_b: Vec3, gap: f32, id: u32| {
        contacts.add(normal, on_b - normal * (b.radius + 0.5 * (gap - radii)), gap - radii, id);
    };

    let shared = ends_b.map(|end| end.y.at_least(ends_a[0].y).at_most(ends_a[1].y));
    if (shared[1] - shared[0]).abs() > tolerance && along.y.abs() > SIDE_BY_SIDE * along.length() {
        for (y, id) in shared.into_iter().zip(1..) {
            let point = ends_b[0] + along * ((y - ends_b[0].y) / along.y);
            add(point, (point - Vec3::Y * y).dot(normal), id);
        }
    } else {
        add(on_b, distance, 0);
    }
}
