//! A convex shape against a mesh, one triangle at a time.
//!
//! A triangle alone would push along its edges too, and a body sliding over a seam would catch on
//! it. So an edge or a vertex may push only in directions in which the mesh around it falls away.
//! A triangle that is closest at a seam instead may only widen a patch that another one began.

use super::convex::ConvexPair;
use super::manifold::{Contacts, LIKE_NORMALS, pair_id};
use super::sat::Axis;
use crate::closest::largest;
use crate::polytope::Polytope;
use crate::{Aabb, Pose, TriangleMesh, Vec3};
use ripplet_compute::Real;

ripplet_compute::shader!("convex_mesh.wgsl", constants[ROUND_THE_EDGE]);

/// The sine of an angle that is only rounding.
const LEVEL: f32 = 2e-4;

/// A point this many times deeper behind a face than the shapes overlap has come round its edge.
const ROUND_THE_EDGE: f32 = 4.0;

/// A triangle near the convex shape.
#[derive(Clone, Copy, Debug)]
struct Near {
    triangle: u32,
    /// From the convex shape toward the triangle's plane.
    toward: Vec3,
    /// From the convex shape to the triangle itself.
    axis: Axis,
    separation: f32,
}

/// The triangles that are closest at a seam, and the normals that they may borrow.
#[derive(Clone, Debug, Default)]
pub(super) struct Seams {
    waiting: Vec<Near>,
    normals: Vec<(Vec3, f32)>,
}

impl Seams {
    /// Keeps the deepest of each group of like normals.
    fn collect_normals(&mut self, contacts: &Contacts) {
        self.normals.clear();
        for next in contacts.found.iter().map(|contact| (contact.normal, contact.point.separation)) {
            match self.normals.iter_mut().find(|old| old.0.dot(next.0) >= LIKE_NORMALS) {
                Some(old) if next.1 < old.1 => *old = next,
                Some(_) => {}
                None => self.normals.push(next),
            }
        }
    }
}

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
    pub fn collide(
        &self,
        convex: &mut ConvexPair,
        placed: &mut Polytope,
        seams: &mut Seams,
        contacts: &mut Contacts,
    ) {
        let Self { core, mesh, pose, .. } = *self;
        let center = pose.to_local(core.center);
        if self.is_solid && mesh.contains(center) {
            return self.push_out(center, contacts);
        }
        let reach = self.bounds.expanded(contacts.margin);
        let region = self.bounds.transformed(&Pose::IDENTITY.relative_to(pose)).expanded(contacts.margin);
        mesh.bvh().query(&region, |triangle| {
            let is_behind = mesh.normal(triangle).dot(center - mesh.corners(triangle)[0]) < 0.0;
            if self.is_solid && is_behind {
                return;
            }
            let (corners, normal) = self.in_frame(triangle);
            let toward = if is_behind { normal } else { -normal };
            let clearance = || toward.dot(corners[0]) - core.reach(toward);
            if reach.overlaps(&Aabb::from_points(corners)) && clearance() <= contacts.margin {
                // A small shape cannot tell a far larger triangle's features apart any finer than they round.
                let magnitude = Aabb::from_points(corners).including(pose.position).magnitude();
                contacts.tolerance = contacts.tolerance.at_least(2.0 * f32::EPSILON * magnitude);
                placed.set_triangle(corners, normal);
                seams.waiting.extend(self.add_triangle(
                    triangle,
                    placed,
                    usize::from(is_behind),
                    convex,
                    contacts,
                ));
            }
        });

        self.add_seams(convex, placed, seams, contacts);
    }

    fn add_seams(
        &self,
        convex: &mut ConvexPair,
        placed: &mut Polytope,
        seams: &mut Seams,
        contacts: &mut Contacts,
    ) {
        // In an overlap each triangle's shortest way out can be over a seam, and one must still push.
        let depth =
            |near: &Near| if near.axis.normal.dot(near.toward) > 0.0 { -near.separation } else { f32::MIN };
        let (deepest, depth) = largest(seams.waiting.iter().map(depth));
        if depth >= -contacts.margin
            && let Some(near) = seams.waiting.get(deepest)
            && contacts
                .found
                .iter()
                .all(|contact| contact.point.separation > near.separation + contacts.tolerance)
        {
            near.add(self, placed, contacts, |placed, contacts| {
                convex.add_patch(self.core, placed, &near.axis, contacts)
            });
        }
        seams.collect_normals(contacts);
        for near in seams.waiting.drain(..) {
            let likeness = seams
                .normals
                .iter()
                .map(|&(normal, _)| normal.dot(near.toward).at_least(normal.dot(near.axis.normal)));
            let (index, cosine) = largest(likeness);
            if cosine >= LIKE_NORMALS {
                let normal = seams.normals[index].0;
                near.add(self, placed, contacts, |placed, contacts| {
                    convex.add_facing(self.core, placed, normal, contacts)
                });
            }
        }
    }

    fn in_frame(&self, triangle: u32) -> ([Vec3; 3], Vec3) {
        let [a, b, c] = self.mesh.corners(triangle);
        let corners = [self.pose.to_world(a), self.pose.to_world(b), self.pose.to_world(c)];
        (corners, self.pose.rotation.rotate(self.mesh.normal(triangle)))
    }

    /// Returns the triangle if it is closest at a seam. `face` is its side that the convex shape is on.
    fn add_triangle(
        &self,
        triangle: u32,
        placed: &Polytope,
        face: usize,
        convex: &mut ConvexPair,
        contacts: &mut Contacts,
    ) -> Option<Near> {
        let axis = convex.find_axis(self.core, placed, contacts)?;
        let (toward, separation) = (-placed.faces[face].normal, axis.gap - self.core.radius);
        let (near, first) = (Near { triangle, toward, axis, separation }, contacts.found.len());
        let is_parallel = axis.normal.cross(toward).length_squared() <= LEVEL * LEVEL;
        let is_from_behind = axis.normal.dot(toward) < 0.0 && (self.is_solid || is_parallel);
        let is_square_on = is_parallel && !is_from_behind;
        let is_exposed = !is_parallel && !is_from_behind && self.is_exposed(triangle, placed, -axis.normal);
        if is_exposed {
            convex.add_patch(self.core, placed, &axis, contacts);
        } else {
            // The convex shape's own corners can rest on the face wherever the closest point is.
            convex.add_over_face(self.core, placed, face, is_square_on, contacts);
        }
        near.confirm(first, contacts);
        (!is_exposed && !is_square_on && separation <= contacts.margin).then_some(near)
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
        let depth = self.core.reach(inward) - inward.dot(self.core.center);
        let middle = self.core.center + inward * (0.5 * (depth + exit.distance));
        contacts.add(inward, middle, exit.distance - depth, 0);
    }
}

impl Near {
    /// Puts the triangle back in `placed`, for `find` to add its contacts.
    fn add(
        &self,
        pair: &Pair,
        placed: &mut Polytope,
        contacts: &mut Contacts,
        find: impl FnOnce(&Polytope, &mut Contacts),
    ) {
        let ((corners, normal), first) = (pair.in_frame(self.triangle), contacts.found.len());
        placed.set_triangle(corners, normal);
        find(placed, contacts);
        self.confirm(first, contacts);
    }

    /// Names the contacts from `first` on after this triangle, or drops them if they are too deep.
    fn confirm(&self, first: usize, contacts: &mut Contacts) {
        let deepest = ROUND_THE_EDGE * self.separation.at_most(0.0) - contacts.tolerance;
        if contacts.found[first..].iter().any(|contact| contact.point.separation < deepest) {
            contacts.found.truncate(first);
        }
        for contact in &mut contacts.found[first..] {
            contact.point.id = pair_id(contact.point.id, self.triangle);
        }
    }
}
