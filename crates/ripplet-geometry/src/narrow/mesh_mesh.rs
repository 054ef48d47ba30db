//! Two meshes, both concave: vertices against faces, and creases against creases.
//!
//! A feature counts only where it is about outermost along the normal, which rules out seams and
//! leaves few contacts even between fine meshes.

use super::manifold::{Contacts, pair_id};
use super::sat::across_edges;
use crate::closest::{closest_between_segments, sign};
use crate::mesh::sides;
use crate::{Aabb, Pose, TriangleMesh, Vec3};
use ripplet_compute::Real;

/// The deepest overlap that is seen, as a share of the smaller mesh's size.
const DEPTH: f32 = 0.05;
/// The sine of the angle by which a vertex may miss being outermost, or miss a face.
const VERTEX_SLACK: f32 = 0.35;
/// The same for a crease.
const CREASE_SLACK: f32 = 0.02;

/// The features of one mesh against the triangles of the other, in the other's frame.
struct Pass<'a> {
    own: &'a TriangleMesh,
    own_is_solid: bool,
    other: &'a TriangleMesh,
    other_is_solid: bool,
    /// Of the own mesh.
    pose: Pose,
    depth: f32,
}

/// Each mesh comes with whether it is solid, and `pose` is b's in a's frame.
pub(super) fn collide([a, b]: [(&TriangleMesh, bool); 2], pose: &Pose, contacts: &mut Contacts) {
    let size = |mesh: &TriangleMesh| mesh.bvh().bounds().size().max_element();
    let depth = DEPTH * size(a.0).at_most(size(b.0));
    let pass = |(own, own_is_solid), (other, other_is_solid), pose| Pass {
        own,
        own_is_solid,
        other,
        other_is_solid,
        pose,
        depth,
    };
    pass(a, b, Pose::IDENTITY.relative_to(pose)).run(true, contacts);
    for contact in &mut contacts.found {
        contact.normal = -pose.rotation.rotate(contact.normal);
        contact.point.position = pose.to_world(contact.point.position);
        contact.point.id = !contact.point.id;
    }
    pass(b, a, *pose).run(false, contacts);
}

impl Pass<'_> {
    /// Adds contacts whose normals point from the other mesh to the own.
    fn run(&self, with_creases: bool, contacts: &mut Contacts) {
        let reach = contacts.margin.at_least(self.depth);
        let is_near = |bounds: &Aabb| {
            let region = bounds.transformed(&self.pose).expanded(reach);
            self.other.bvh().matching(|bounds| bounds.overlaps(&region)).next().is_some()
        };
        for triangle in self.own.bvh().matching(is_near) {
            let edges = sides(self.own.triangles()[triangle as usize]);
            for (side, ends) in self.own.adjacency().sides(triangle).iter().zip(edges) {
                if side.owns_vertex {
                    self.add_vertex(ends[0], contacts);
                }
                if side.owns_crease && with_creases {
                    self.add_crease(ends, side.wings, contacts);
                }
            }
        }
    }

    fn add_vertex(&self, vertex: u32, contacts: &mut Contacts) {
        let adjacency = self.own.adjacency();
        let point = self.pose.to_world(self.own.vertices()[vertex as usize]);
        let outward = self.pose.rotation.rotate(adjacency.vertex_normal(vertex));
        let region = Aabb::around(point, Vec3::splat(contacts.margin.at_least(self.depth)));
        self.other.bvh().query(&region, |triangle| {
            let face = self.other.normal(triangle);
            if self.own_is_solid && self.other_is_solid && face.dot(outward) >= 0.0 {
                return;
            }
            let corners = self.other.corners(triangle);
            let normal = face * self.side_of(face, corners[0], self.own_is_solid.then_some(outward));
            let height = normal.dot(point - corners[0]);
            if height > contacts.margin || height < -self.depth {
                return;
            }
            let slack = contacts.tolerance + VERTEX_SLACK * height.abs();
            let is_within = |[from, to]: [Vec3; 2]| {
                let beyond = (to - from).cross(face).dot(point - from);
                beyond <= 0.0 || beyond * beyond <= slack * slack * (to - from).length_squared()
            };
            let is_over = sides(corners).into_iter().all(is_within)
                && Aabb::from_points(corners).distance_squared(point - normal * height) <= slack * slack;
            if is_over
                && adjacency.is_peak(vertex, self.pose.rotation.inverse().rotate(-normal), VERTEX_SLACK)
            {
                let inward = ((corners[0] + corners[1] + corners[2]) / 3.0 - point).normalize_or_zero();
                self.add(point, normal, height, [-outward, inward], pair_id(vertex, triangle), contacts);
            }
        });
    }

    /// Which side of a face of the other mesh the own mesh is meant to be on: 1 for the front.
    fn side_of(&self, face: Vec3, on_face: Vec3, outward: Option<Vec3>) -> f32 {
        match outward {
            _ if self.other_is_solid => 1.0,
            Some(outward) => -sign(face.dot(outward)),
            None => sign(face.dot(self.pose.to_world(self.own.bvh().bounds().center()) - on_face)),
        }
    }

    fn add_crease(&self, vertices: [u32; 2], wings: [Vec3; 2], contacts: &mut Contacts) {
        let ends = vertices.map(|vertex| self.pose.to_world(self.own.vertices()[vertex as usize]));
        let wings = wings.map(|wing| self.pose.rotation.rotate(wing));
        // From further than its length, a crease's ends stand in for it.
        let reach = contacts.margin.at_least(self.depth).at_most((ends[1] - ends[0]).length());
        let adjacency = self.other.adjacency();
        self.other.bvh().query(&Aabb::from_points(ends).expanded(reach), |triangle| {
            for (index, side) in
                adjacency.sides(triangle).iter().enumerate().filter(|side| side.1.owns_crease)
            {
                let other = sides(self.other.corners(triangle))[index];
                let Some(normal) = across_edges(other, side.wings, ends, wings, CREASE_SLACK) else {
                    continue;
                };
                let gap = normal.dot(ends[0] - other[0]);
                let [on_other, on_own] = closest_between_segments(other, ends);
                let cross_over = (on_own - on_other - normal * gap).length() <= contacts.tolerance;
                let faces_out = |vertex: u32| {
                    self.pose.rotation.rotate(self.own.adjacency().vertex_normal(vertex)).dot(normal) < 0.0
                };
                let other_faces_out = || {
                    let ends = sides(self.other.triangles()[triangle as usize])[index];
                    ends.iter().any(|&end| adjacency.vertex_normal(end).dot(normal) > 0.0)
                };
                if cross_over
                    && gap >= -self.depth
                    && (!self.own_is_solid || vertices.into_iter().any(faces_out))
                    && (!self.other_is_solid || other_faces_out())
                {
                    let id = pair_id(pair_id(vertices[0], vertices[1]), 3 * triangle + index as u32);
                    let inward = [wings, side.wings].map(|[left, right]| (left + right) * 0.5);
                    self.add(on_own, normal, gap, inward, id, contacts);
                }
            }
        });
    }

    /// Records a contact at `point` of the own mesh. Features that are back to back across a thin
    /// part look like an overlap, so the middle of a deep one must be inside each solid; `inward`
    /// nudges that test off flush faces, for the own mesh and for the other.
    fn add(&self, point: Vec3, normal: Vec3, gap: f32, inward: [Vec3; 2], id: u32, contacts: &mut Contacts) {
        let middle = point - normal * (0.5 * gap);
        if gap < -contacts.tolerance {
            let [in_own, in_other] = inward.map(|inward| middle + inward * (0.5 * contacts.tolerance));
            if self.own_is_solid && !self.own.contains(self.pose.to_local(in_own))
                || self.other_is_solid && !self.other.contains(in_other)
            {
                return;
            }
        }
        contacts.add(normal, middle, gap, id);
    }
}
