//! The direction of least overlap of two polytopes, among their face normals and edge pairs.

use crate::closest::{closest_between_segments, largest};
use crate::gjk::Gap;
use crate::polytope::{Edge, Face, Polytope};
use crate::{Aabb, Vec3};

/// Edges at a smaller squared sine than this give no axis that the faces do not.
const PARALLEL: f32 = 1e-6;

/// A direction from a to b, and how their cores lie along it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub normal: Vec3,
    pub gap: f32,
    /// Where b's core is closest, or deepest. A face's axis does not say.
    pub on_b: Option<Vec3>,
}

impl From<Gap> for Axis {
    fn from(gap: Gap) -> Self {
        Self { normal: gap.normal.rounded(), gap: gap.distance as f32, on_b: Some(gap.on_b.rounded()) }
    }
}

/// For cores that touch. A face of `a` wins near ties, then a face of `b`.
pub(super) fn least_overlap(
    a: &Polytope,
    b: &Polytope,
    tolerance: f32,
    near: &mut Vec<(Aabb, Edge)>,
) -> Option<Axis> {
    let (face_a, face_b) = (best_face(a, b), best_face(b, a));
    let (face, gap, _) = face_a?;
    let mut best = Axis { normal: face.normal, gap, on_b: None };
    if let Some((face, gap, _)) = face_b
        && gap > best.gap + 0.5 * tolerance
    {
        best = Axis { normal: -face.normal, gap, on_b: None };
    }
    if best.gap >= -tolerance {
        return Some(best);
    }

    // Edges can do better only if each is within that overlap of the other shape.
    let depth = -best.gap;
    let is_near = |ends: [Vec3; 2], face: Option<(&Face, f32, Vec3)>| {
        face.is_none_or(|(face, ..)| ends.iter().any(|&end| face.height(end) <= depth))
    };
    near.clear();
    let edges_b = b.edges.iter().filter(|edge| is_near(b.ends(edge), face_a));
    near.extend(edges_b.map(|edge| (Aabb::from_points(b.ends(edge)), *edge)));
    let mut to_beat = best.gap + tolerance;
    for edge_a in a.edges.iter().filter(|edge| is_near(a.ends(edge), face_b)) {
        let ends_a = a.ends(edge_a);
        let reach = Aabb::from_points(ends_a).expanded(depth);
        for (_, edge_b) in near.iter().filter(|(bounds, _)| bounds.overlaps(&reach)) {
            let ends_b = b.ends(edge_b);
            let Some(normal) = across_edges(ends_a, edge_a.wings, ends_b, edge_b.wings, 0.0) else {
                continue;
            };
            let gap = normal.dot(ends_b[0] - ends_a[0]);
            // Rounding can pass edges that are not outermost, so the whole shapes have the last word.
            if gap > to_beat && -b.support(-normal).1 - a.support(normal).1 > to_beat {
                best = Axis { normal, gap, on_b: Some(closest_between_segments(ends_a, ends_b)[1]) };
                to_beat = gap;
            }
        }
    }
    Some(best)
}

/// The unit direction from a to b across two edges, if each is outermost along it, give or take a
/// sine of `slack`.
#[inline]
pub(super) fn across_edges(
    a: [Vec3; 2],
    wings_a: [Vec3; 2],
    b: [Vec3; 2],
    wings_b: [Vec3; 2],
    slack: f32,
) -> Option<Vec3> {
    let (along_a, along_b) = (a[1] - a[0], b[1] - b[0]);
    let across = along_a.cross(along_b);
    let (square, [first, second], [third, fourth]) = (across.length_squared(), wings_a, wings_b);
    let rises = [across.dot(first), across.dot(second), -across.dot(third), -across.dot(fourth)];
    let limit = slack * slack * square;
    let forward = rises.iter().fold(true, |all, rise| all & (rise * rise.abs() <= limit));
    let backward = rises.iter().fold(true, |all, rise| all & (rise * rise.abs() >= -limit));
    if !(forward | backward) || square <= PARALLEL * along_a.length_squared() * along_b.length_squared() {
        return None;
    }
    let is_forward = if forward && backward { rises.iter().sum::<f32>() <= 0.0 } else { forward };
    Some(across * (if is_forward { 1.0 } else { -1.0 } / square.sqrt()))
}

/// The face of `own` that `other` is least behind, that gap, and the deepest vertex of `other`.
fn best_face<'a>(own: &'a Polytope, other: &Polytope) -> Option<(&'a Face, f32, Vec3)> {
    let measure = |face: &'a Face| {
        let vertex = other.vertices[other.support(-face.normal).0];
        (face, face.height(vertex), vertex)
    };
    let likely = largest(own.faces.iter().map(|face| face.height(other.center))).0;
    let mut best = measure(own.faces.get(likely)?);
    // One vertex that is deep enough rules a face out, and the last ones found usually are.
    let mut witness = best.2;
    for face in &own.faces {
        if face.height(best.2) > best.1 && face.height(witness) > best.1 {
            let next = measure(face);
            witness = next.2;
            if next.1 > best.1 {
                best = next;
            }
        }
    }
    Some(best)
}
