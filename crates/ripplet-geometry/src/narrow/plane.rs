//! Anything against a plane: the vertices that are near it.

use super::manifold::Contacts;
use crate::polytope::Polytope;
use crate::{Aabb, Pose, TriangleMesh, Vec3};

pub(super) fn with_convex(
    core: &Polytope,
    normal: Vec3,
    pose: &Pose,
    feature: &mut Polytope,
    contacts: &mut Contacts,
) {
    let up = pose.rotation.rotate(normal);
    let core = core.seen_along(-up, contacts.tolerance, feature);
    let level = up.dot(pose.position);
    for (&vertex, id) in core.vertices.iter().zip(0..) {
        add(vertex - up * core.radius, id, up, level, contacts);
    }
}

pub(super) fn with_mesh(mesh: &TriangleMesh, normal: Vec3, pose: &Pose, contacts: &mut Contacts) {
    let up = pose.rotation.rotate(normal);
    let (level, margin, adjacency) = (up.dot(pose.position), contacts.margin, mesh.adjacency());
    let is_near =
        |bounds: &Aabb| up.dot(bounds.center()) - 0.5 * up.abs().dot(bounds.size()) - level <= margin;
    for triangle in mesh.bvh().matching(is_near) {
        for (side, vertex) in adjacency.sides(triangle).iter().zip(mesh.triangles()[triangle as usize]) {
            if side.owns_vertex {
                add(mesh.vertices()[vertex as usize], vertex, up, level, contacts);
            }
        }
    }
}

#[inline]
fn add(point: Vec3, id: u32, up: Vec3, level: f32, contacts: &mut Contacts) {
    let height = up.dot(point) - level;
    contacts.add(-up, point - up * (0.5 * height), height, id);
}
