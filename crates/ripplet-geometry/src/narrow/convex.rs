//! Any two polytopes: an axis from their distance or their overlap, then one face clipped to another.

use super::clip::Polygon;
use super::manifold::{Contacts, pair_id};
use super::round;
use super::sat::{self, Axis};
use crate::gjk::{self, Proximity};
use crate::polytope::{Edge, Polytope};
use crate::{Aabb, Vec3, epa};

ripplet_compute::shader!("convex.wgsl", constants [STEEP, BETTER_COSINE, SIDE_BY_SIDE = super::round::SIDE_BY_SIDE]);

/// Cores closer than this many tolerances touch.
const TOUCHING: f32 = 0.05;
/// The same with a cylinder. Unlike separating axes, EPA needs a real overlap.
const TOUCHING_CURVED: f32 = 1e-6;
/// A face at a smaller cosine to the axis than this is too steep to rest on.
const STEEP: f32 = 0.5;
/// The second shape's face must be this much better, so that level faces do not take turns.
const BETTER_COSINE: f32 = 1e-5;
const WITNESS_ID: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct ConvexPair {
    pub polygon: Polygon,
    near_edges: Vec<(Aabb, Edge)>,
    /// What stands in for each shape that is a cylinder.
    pub features: [Polytope; 2],
}

impl ConvexPair {
    /// `None` if the shapes are further apart than the margin. One of them must have faces or be a
    /// cylinder.
    pub fn find_axis(&mut self, a: &Polytope, b: &Polytope, contacts: &mut Contacts) -> Option<Axis> {
        let far = contacts.margin + a.radius + b.radius;
        let is_curved = a.is_cylinder() || b.is_cylinder();
        let touching = if is_curved { TOUCHING_CURVED } else { TOUCHING } * contacts.tolerance;
        match gjk::proximity(a, b, touching.into(), far.abs().into()) {
            Proximity::Far(distance) => {
                contacts.gap = distance as f32 - a.radius - b.radius;
                None
            }
            Proximity::Near(gap) => Some(gap.into()),
            Proximity::Touching if is_curved => Some(epa::penetration(a, b).into()),
            Proximity::Touching if a.faces.is_empty() => {
                let Axis { normal, gap, on_b } =
                    sat::least_overlap(b, a, contacts.tolerance, &mut self.near_edges)?;
                Some(Axis { normal: -normal, gap, on_b: on_b.map(|on_b| on_b - normal * gap) })
            }
            Proximity::Touching => sat::least_overlap(a, b, contacts.tolerance, &mut self.near_edges),
        }
    }

    /// Adds the contacts along `axis`, the closest or deepest among them.
    pub fn add_patch(&mut self, a: &Polytope, b: &Polytope, axis: &Axis, contacts: &mut Contacts) {
        let first = contacts.found.len();
        self.add_facing(a, b, axis.normal, contacts);
        let tiny = (TOUCHING_CURVED * contacts.tolerance).into();
        let separation = axis.gap - a.radius - b.radius;
        let found = &contacts.found[first..];
        if !found.iter().any(|contact| contact.point.separation <= separation + contacts.tolerance) {
            // Clipping has left nothing, so the shapes meet at a rim, and the deepest vertex may be far off.
            let on_b = axis.on_b.unwrap_or_else(|| epa::signed_gap(a, b, tiny).on_b.rounded());
            let middle = on_b - axis.normal * (b.radius + 0.5 * separation);
            contacts.add(axis.normal, middle, separation, WITNESS_ID);
        }
    }

    /// Adds the contacts between the faces that best look along `normal`, unless both are steep.
    pub fn add_facing(&mut self, a: &Polytope, b: &Polytope, normal: Vec3, contacts: &mut Contacts) {
        let [feature_a, feature_b] = &mut self.features;
        let a = a.seen_along(normal, contacts.tolerance, feature_a);
        let b = b.seen_along(-normal, contacts.tolerance, feature_b);
        let (face_a, face_b) = (a.facing(normal), b.facing(-normal));
        if face_a.is_none() && face_b.is_none() {
            round::add_side_by_side([a, b].map(round::ends), [a.radius, b.radius], normal, contacts);
            return;
        }
        let cosine = |face: Option<(usize, f32)>| face.map_or(0.0, |face| face.1);
        let on_b = cosine(face_b) > cosine(face_a) + BETTER_COSINE;
        let (reference, incident) = if on_b { (face_b, face_a) } else { (face_a, face_b) };
        if let Some((face, cosine)) = reference
            && cosine > STEEP
        {
            let faces = Faces { reference: face, incident: incident.map(|face| face.0), on_b, cuts: true };
            self.polygon.add_clipped(a, b, faces, normal, contacts);
        }
    }

    /// Adds the corners of `a` that are over one face of `b`. If `cuts`, its rim makes corners too.
    pub fn add_over_face(
        &mut self,
        a: &Polytope,
        b: &Polytope,
        face: usize,
        cuts: bool,
        contacts: &mut Contacts,
    ) {
        let toward = -b.faces[face].normal;
        let a = a.seen_along(toward, contacts.tolerance, &mut self.features[0]);
        let faces =
            Faces { reference: face, incident: a.facing(toward).map(|face| face.0), on_b: true, cuts };
        self.polygon.add_clipped(a, b, faces, toward, contacts);
    }
}

impl Polygon {
    /// Adds the corners of the part of the incident face that is over the reference face, seen along
    /// `normal`, which points from a to b.
    fn add_clipped(
        &mut self,
        a: &Polytope,
        b: &Polytope,
        faces: Faces,
        normal: Vec3,
        contacts: &mut Contacts,
    ) {
        let (reference, incident, up) = if faces.on_b { (b, a, -normal) } else { (a, b, normal) };
        let corners = faces
            .incident
            .map_or_else(|| &[0, 1][..incident.vertices.len().min(2)], |face| incident.corners(face));
        self.set(corners.iter().map(|&vertex| (incident.vertices[vertex as usize], vertex)));
        let rim = reference.corners(faces.reference);
        let mut from = reference.vertices[rim[rim.len() - 1] as usize];
        for &vertex in rim {
            let to = reference.vertices[vertex as usize];
            let outward = (to - from).cross(up);
            let slack = contacts.tolerance * outward.length();
            let height = |point: Vec3| outward.dot(point - to);
            if faces.cuts {
                self.clip(vertex, slack, height);
            } else {
                self.corners.retain(|corner| height(corner.point) <= slack);
            }
            from = to;
        }
        let face = &reference.faces[faces.reference];
        let (stretch, face_id) =
            (1.0 / face.normal.dot(up), 2 * faces.reference as u32 + u32::from(faces.on_b));
        for corner in &self.corners {
            let separation = face.height(corner.point) * stretch - a.radius - b.radius;
            let middle = corner.point - up * (incident.radius + 0.5 * separation);
            contacts.add(normal, middle, separation, pair_id(corner.id, face_id));
        }
    }
}

/// The two faces that meet.
#[derive(Clone, Copy)]
struct Faces {
    reference: usize,
    /// `None` for a point or a segment.
    incident: Option<usize>,
    /// Whether the reference face is b's.
    on_b: bool,
    /// Whether the rim of the reference face makes new corners, or only drops those outside it.
    cuts: bool,
}
