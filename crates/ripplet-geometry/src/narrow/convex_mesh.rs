//! A convex shape against a mesh, one triangle at a time.
//!
//! A triangle alone would push along its edges too, and a body sliding over a seam would catch on
//! it. So an edge or a vertex may push only in directions in which the mesh around it falls away.

use super::convex::{ConvexPair, Faces};
use super::manifold::{Contacts, pair_id};
use crate::closest::{largest, sign};
use crate::polytope::Polytope;
use crate::{Aabb, Pose, TriangleMesh, Vec3};
use ripplet_compute::Real;

/// The sine of an angle that is only rounding.
const LEVEL: f32 = 2e-4;

pub(super) struct Pair<'a> {
    pub core: &'a Polytope,
    /// Around the convex shape, in its frame.
    pub bounds: Aabb,
    pub mesh: &'a TriangleMesh,
    pub is_solid: bool,
    /// Of the mesh, in the convex shape's frame.
    pub pose: &'a Pose,
}

impl Pair<'_> {
    pub fn collide(&self, convex: &mut ConvexPair, placed: &mut Polytope, contacts: &mut Contacts) {
        let Self { core, mesh, pose, .. } = *self;
        let center = pose.to_local(core.center);
        if self.is_solid && mesh.contains(center) {
            return self.push_out(center, contacts);
        }
        let reach = self.bounds.expanded(contacts.margin);
        let region = self.bounds.transformed(&Pose::IDENTITY.relative_to(pose)).expanded(contacts.margin);
        mesh.bvh().query(&region, |triangle| {
            let (corners, normal) = (mesh.corners(triangle), mesh.normal(triangle));
            let side = sign(normal.dot(center - corners[0]));
            if self.is_solid && side < 0.0 {
                return;
            }
            let (corners, normal) =
                (corners.map(|corner| pose.to_world(corner)), pose.rotation.rotate(normal));
            let toward = normal * -side;
            let clearance = || toward.dot(corners[0]) - core.support(toward).1 - core.radius;
            if reach.overlaps(&Aabb::from_points(corners)) && clearance() <= contacts.margin {
                placed.set_triangle(corners, normal);
                let first = contacts.found.len();
                self.add_triangle(triangle, placed, usize::from(side < 0.0), convex, contacts);
                for contact in &mut contacts.found[first..] {
                    contact.point.id = pair_id(contact.point.id, triangle);
                }
            }
        });
    }

    /// `face` is the side of the triangle that the convex shape's centre is on.
    fn add_triangle(
        &self,
        triangle: u32,
        placed: &Polytope,
        face: usize,
        convex: &mut ConvexPair,
        contacts: &mut Contacts,
    ) {
        let Some(axis) = convex.find_axis(self.core, placed, contacts) else { return };
        let (push, front) = (-axis.normal, placed.faces[face].normal);
        let is_square_on = push.cross(front).length_squared() <= LEVEL * LEVEL;
        let is_from_behind = push.dot(front) < 0.0 && (self.is_solid || is_square_on);
        if !is_square_on && !is_from_behind && self.is_exposed(triangle, placed, push) {
            return convex.add_patch(self.core, placed, &axis, contacts);
        }
        let (first, incident) = (contacts.found.len(), self.core.facing(-front).map(|face| face.0));
        convex.add_clipped(
            self.core,
            placed,
            Faces { reference: face, incident, on_b: true },
            -front,
            contacts,
        );
        // What is much deeper behind the face than the shapes overlap has come round its edge.
        let separation = axis.gap - self.core.radius;
        let deepest = 2.0 * separation.at_most(0.0) - contacts.tolerance;
        if !is_square_on && contacts.found[first..].iter().any(|contact| contact.point.separation < deepest) {
            contacts.found.truncate(first);
        }
    }

    /// Whether the mesh falls away around the part of the triangle that is outermost along `push`.
    fn is_exposed(&self, triangle: u32, placed: &Polytope, push: Vec3) -> bool {
        let (corners, adjacency) = (&placed.vertices, self.mesh.adjacency());
        let local = self.pose.rotation.inverse().rotate(push);
        let top = largest(corners.iter().map(|corner| corner.dot(push))).0;
        let is_level_ridge = |side: usize| {
            let along = corners[(side + 1) % 3] - corners[side];
            let falls_away = |wing: &Vec3| wing.dot(local) <= LEVEL;
            along.dot(push).abs() <= LEVEL * along.length()
                && adjacency.sides(triangle)[side].wings.iter().all(falls_away)
        };
        is_level_ridge(top)
            || is_level_ridge((top + 2) % 3)
            || adjacency.is_peak(self.mesh.triangles()[triangle as usize][top], local, LEVEL)
    }

    /// A shape whose centre is inside the solid leaves by the nearest way.
    fn push_out(&self, center: Vec3, contacts: &mut Contacts) {
        let Some(exit) = self.mesh.closest_point(center, f32::INFINITY, true) else { return };
        let inward = -self.pose.rotation.rotate(exit.normal);
        let depth = self.core.support(inward).1 - inward.dot(self.core.center) + self.core.radius;
        let middle = self.core.center + inward * (0.5 * (depth + exit.distance));
        contacts.add(inward, middle, exit.distance - depth, 0);
    }
}
