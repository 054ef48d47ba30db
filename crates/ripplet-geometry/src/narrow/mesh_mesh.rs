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

ripplet_compute::shader!("mesh_mesh.wgsl", constants[LIKE_NORMALS = super::manifold::LIKE_NORMALS]);

/// The deepest overlap that is seen, as a share of the smaller mesh's size.
const DEPTH: f32 = 0.05;
/// The sine of the angle by which a vertex may miss being outermost, or miss a face.
const VERTEX_SLACK: f32 = 0.35;
/// The same for a crease.
const CREASE_SLACK: f32 = 0.02;
/// A vertex is not sent out of a solid by a way this many times longer than the shortest.
const DETOUR: f32 = 4.0;
/// A vertex looks at no more triangles than this beyond `DEPTH`, which bounds a wide margin's cost.
const DISTANT_TRIANGLES: u32 = 16;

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

/// How a vertex lies over a triangle.
#[derive(Clone, Copy)]
struct Over {
    triangle: u32,
    normal: Vec3,
    height: f32,
    /// Whether it is past an edge at which the next face rises.
    is_in_corner: bool,
}

/// Each mesh comes with whether it is solid, and `pose` is b's in a's frame.
pub(super) fn collide([a, b]: [(&TriangleMesh, bool); 2], pose: &Pose, contacts: &mut Contacts) {
    let size = |mesh: &TriangleMesh| mesh.bvh().bounds().size().max_element();
    let depth = DEPTH * size(a.0).at_most(size(b.0));
    // Of two shells the smaller cannot hold the larger, so its outside is all that counts.
    let is_solid = |own: (&TriangleMesh, bool), other: (&TriangleMesh, bool)| {
        own.1 || !other.1 && own.0.is_closed() && size(own.0) <= size(other.0)
    };
    let (a, b) = ((a.0, is_solid(a, b)), (b.0, is_solid(b, a)));
    let pass = |(own, own_is_solid), (other, other_is_solid), pose| Pass {
        own,
        own_is_solid,
        other,
        other_is_solid,
        pose,
        depth,
    };
    pass(a, b, Pose::IDENTITY.relative_to(pose)).run(true, contacts);
    for contact in contacts.found.iter_mut().chain(&mut contacts.reserve) {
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
        let point = self.pose.to_world(self.own.vertices()[vertex as usize]);
        let outward = self.pose.rotation.rotate(self.own.adjacency().vertex_normal(vertex));
        let (reach, mut visits) = (contacts.margin.at_least(self.depth), 0);
        let add = |over: Over, contacts: &mut Contacts| {
            // Leaning toward the middle keeps clear of a side that the vertex is flush with.
            let middle = self.other.corners(over.triangle).into_iter().sum::<Vec3>() / 3.0;
            let inward = [-outward, (middle - point).normalize_or_zero() * VERTEX_SLACK - over.normal];
            self.add(point, over.normal, over.height, inward, pair_id(vertex, over.triangle), contacts);
        };
        // A vertex that is behind several faces needs only the nearest way out.
        let (mut way_out, mut least_depth): (Option<Over>, _) = (None, self.depth);
        self.other.bvh().nearest(point, reach * reach, |triangle| {
            if let Some(over) = self.over_face(point, outward, triangle, contacts) {
                let push = self.pose.rotation.inverse().rotate(-over.normal);
                let is_outermost = self.own.adjacency().is_peak(vertex, push, VERTEX_SLACK);
                if self.other_is_solid && over.height < contacts.tolerance {
                    least_depth = least_depth.at_most(over.height.abs());
                }
                if is_outermost && (over.height > 0.0 || over.is_in_corner) {
                    add(over, contacts);
                } else if is_outermost && way_out.is_none_or(|nearest| over.height > nearest.height) {
                    way_out = Some(over);
                }
            }
            visits += 1;
            if visits < DISTANT_TRIANGLES { reach * reach } else { self.depth * self.depth }
        });
        if let Some(over) = way_out {
            let first = contacts.found.len();
            add(over, contacts);
            if -over.height > DETOUR * least_depth + contacts.tolerance {
                contacts.set_aside(first);
            }
        }
    }

    /// `None` unless the vertex at `point` is near the triangle and about over it.
    fn over_face(&self, point: Vec3, outward: Vec3, triangle: u32, contacts: &Contacts) -> Option<Over> {
        let face = self.other.normal(triangle);
        if self.own_is_solid && self.other_is_solid && face.dot(outward) >= 0.0 {
            return None;
        }
        let corners = self.other.corners(triangle);
        let normal = face * self.side_of(face, corners[0], self.own_is_solid.then_some(outward));
        let height = normal.dot(point - corners[0]);
        if height > contacts.margin || height < -self.depth {
            return None;
        }
        let slack = contacts.tolerance + VERTEX_SLACK * height.positive_part();
        let (mut widest, mut is_in_corner) = (slack, false);
        for (side, corner) in self.other.adjacency().sides(triangle).iter().zip(corners) {
            // In a corner, a vertex that has sunk into one wall is past the edge of the next.
            let allowed = slack + self.depth * side.wings[1].dot(normal).positive_part();
            widest = widest.at_least(allowed);
            let beyond = side.wings[0].dot(corner - point);
            is_in_corner |= beyond > 0.0 && allowed > slack + contacts.tolerance;
            if beyond > allowed {
                return None;
            }
        }
        let foot = point - normal * height;
        (Aabb::from_points(corners).distance_squared(foot) <= widest * widest).then_some(Over {
            triangle,
            normal,
            height,
            is_in_corner,
        })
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
                let other_vertices = sides(self.other.triangles()[triangle as usize])[index];
                let own_push = self.pose.rotation.inverse().rotate(-normal);
                if (on_own - on_other - normal * gap).length() > contacts.tolerance
                    || gap < -self.depth
                    || self.own_is_solid && !faces_out(self.own, vertices, own_push)
                    || self.other_is_solid && !faces_out(self.other, other_vertices, normal)
                {
                    continue;
                }
                let id = pair_id(pair_id(vertices[0], vertices[1]), 3 * triangle + index as u32);
                let inward = [wings, side.wings].map(|[left, right]| (left + right) * 0.5);
                let (first, depth) = (contacts.found.len(), -gap - contacts.tolerance);
                self.add(on_own, normal, gap, inward, id, contacts);
                if ends_within(self.own, vertices, self.pose.to_local(on_own), depth)
                    || ends_within(self.other, other_vertices, on_other, depth)
                {
                    contacts.set_aside(first);
                }
            }
        });
    }

    /// Records a contact at `point` of the own mesh. Features that are back to back across thin parts
    /// look like an overlap, so each solid must go on behind its feature for as deep as the overlap
    /// is. `inward` leads into the own mesh and into the other.
    fn add(&self, point: Vec3, normal: Vec3, gap: f32, inward: [Vec3; 2], id: u32, contacts: &mut Contacts) {
        if gap < -contacts.tolerance {
            // A sheet that is past the middle of a solid leaves by the far side.
            let depth = if self.own_is_solid && self.other_is_solid { -gap } else { -2.0 * gap };
            let [into_own, into_other] = inward.map(|inward| inward * (depth / inward.dot(normal).abs()));
            if self.own_is_solid && !self.own.contains(self.pose.to_local(point + into_own))
                || self.other_is_solid && !self.other.contains(point - normal * gap + into_other)
            {
                return;
            }
        }
        contacts.add(normal, point - normal * (0.5 * gap), gap, id);
    }
}

fn faces_out(mesh: &TriangleMesh, crease: [u32; 2], push: Vec3) -> bool {
    crease.iter().any(|&end| mesh.adjacency().vertex_normal(end).dot(push) > 0.0)
}

/// Whether the mesh ends within `depth` of `point` along a crease, so that slipping off is the
/// shorter way out of an overlap.
fn ends_within(mesh: &TriangleMesh, [from, to]: [u32; 2], point: Vec3, depth: f32) -> bool {
    let at = |vertex: u32| mesh.vertices()[vertex as usize];
    [[from, to], [to, from]].into_iter().any(|[end, far]| {
        (at(end) - point).length() < depth
            && mesh.adjacency().is_peak(end, (at(end) - at(far)).normalize_or_zero(), VERTEX_SLACK)
    })
}
