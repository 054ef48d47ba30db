//! Any two polytopes: an axis from their distance or their overlap, then one face clipped to another.

use super::clip::Polygon;
use super::gjk::{self, Proximity};
use super::manifold::{Contacts, pair_id};
use super::sat::{self, Axis};
use crate::polytope::{Edge, Polytope};
use crate::{Aabb, Vec3};

/// Cores closer than this many tolerances touch.
const TOUCHING: f32 = 0.05;
/// A face at a smaller cosine to the axis than this is too steep to rest on.
const STEEP: f32 = 0.5;
/// The second shape's face must be this much better, so that level faces do not take turns.
const BETTER_COSINE: f32 = 1e-5;
const WITNESS_ID: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct ConvexPair {
    pub polygon: Polygon,
    near_edges: Vec<(Aabb, Edge)>,
}

impl ConvexPair {
    /// `None` if the shapes are further apart than the margin. One of them must have faces.
    pub fn find_axis(&mut self, a: &Polytope, b: &Polytope, contacts: &Contacts) -> Option<Axis> {
        let far = contacts.margin + a.radius + b.radius;
        match gjk::proximity(a, b, TOUCHING * contacts.tolerance, far.abs()) {
            Proximity::Far => None,
            Proximity::Near { direction, distance, on_b } => {
                Some(Axis { normal: direction, gap: distance, on_b })
            }
            Proximity::Touching if a.faces.is_empty() => {
                let Axis { normal, gap, on_b } =
                    sat::least_overlap(b, a, contacts.tolerance, &mut self.near_edges)?;
                Some(Axis { normal: -normal, gap, on_b: on_b - normal * gap })
            }
            Proximity::Touching => sat::least_overlap(a, b, contacts.tolerance, &mut self.near_edges),
        }
    }

    /// Adds the contacts along `axis`, the closest or deepest among them.
    pub fn add_patch(&mut self, a: &Polytope, b: &Polytope, axis: &Axis, contacts: &mut Contacts) {
        let first = contacts.found.len();
        self.add_facing(a, b, axis.normal, contacts);
        let separation = axis.gap - a.radius - b.radius;
        let found = &contacts.found[first..];
        if !found.iter().any(|contact| contact.point.separation <= separation + contacts.tolerance) {
            let middle = axis.on_b - axis.normal * (b.radius + 0.5 * separation);
            contacts.add(axis.normal, middle, separation, WITNESS_ID);
        }
    }

    /// Adds the contacts between the faces that best look along `normal`, unless both are steep.
    pub fn add_facing(&mut self, a: &Polytope, b: &Polytope, normal: Vec3, contacts: &mut Contacts) {
        let (face_a, face_b) = (a.facing(normal), b.facing(-normal));
        let cosine = |face: Option<(usize, f32)>| face.map_or(0.0, |face| face.1);
        let on_b = cosine(face_b) > cosine(face_a) + BETTER_COSINE;
        let (reference, incident) = if on_b { (face_b, face_a) } else { (face_a, face_b) };
        if let Some((face, cosine)) = reference
            && cosine > STEEP
        {
            let faces = Faces { reference: face, incident: incident.map(|face| face.0), on_b, cuts: true };
            self.add_clipped(a, b, faces, normal, contacts);
        }
    }

    /// Adds the corners of the part of the incident face that is over the reference face, seen along
    /// `normal`, which points from a to b.
    pub fn add_clipped(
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
        self.polygon.set(corners.iter().map(|&vertex| (incident.vertices[vertex as usize], vertex)));
        let rim = reference.corners(faces.reference);
        let mut from = reference.vertices[rim[rim.len() - 1] as usize];
        for &vertex in rim {
            let to = reference.vertices[vertex as usize];
            let outward = (to - from).cross(up);
            let slack = contacts.tolerance * outward.length();
            let height = |point: Vec3| outward.dot(point - to);
            if faces.cuts {
                self.polygon.clip(vertex, slack, height);
            } else {
                self.polygon.corners.retain(|corner| height(corner.point) <= slack);
            }
            from = to;
        }
        let face = &reference.faces[faces.reference];
        let (stretch, face_id) =
            (1.0 / face.normal.dot(up), 2 * faces.reference as u32 + u32::from(faces.on_b));
        for corner in &self.polygon.corners {
            let separation = face.height(corner.point) * stretch - a.radius - b.radius;
            let middle = corner.point - up * (incident.radius + 0.5 * separation);
            contacts.add(normal, middle, separation, pair_id(corner.id, face_id));
        }
    }
}

/// The two faces that meet.
#[derive(Clone, Copy)]
pub(super) struct Faces {
    pub reference: usize,
    /// `None` for a point or a segment.
    pub incident: Option<usize>,
    /// Whether the reference face is b's.
    pub on_b: bool,
    /// Whether the rim of the reference face makes new corners, or only drops those outside it.
    pub cuts: bool,
}
