//! The narrow phase: where two shapes touch, or soon may.
//!
//! Each pair is put in a fixed order and solved in the frame of its first shape, with normals that
//! point from the first to the second.

mod boxes;
mod clip;
mod compound;
mod convex;
mod convex_mesh;
mod cylinder;
mod ghosts;
mod manifold;
mod mesh_mesh;
mod plane;
mod round;
mod sat;
mod seam;

pub use ghosts::GhostFinder;
pub use manifold::{ContactPoint, Manifold};
pub use seam::Bearing;

use crate::closest::closest_on_box;
use crate::polytope::Polytope;
use crate::shape::Collider;
use crate::{Pose, Primitive, Shape, ShapeKind, Vec3};
use convex::ConvexPair;
use manifold::Contacts;
use ripplet_compute::Real;

ripplet_compute::shader!("pieces.wgsl", constants [TOLERANCE, RUN = crate::gpu::RUN, FAN_IN = crate::gpu::FAN_IN], parts [convex::SHADER, convex_mesh::SHADER, mesh_mesh::SHADER, manifold::SHADER, seam::SHADER]);

/// Differences under this share of the thinner shape's thickness do not change which features touch.
const TOLERANCE: f32 = 2.5e-3;

/// Finds contact manifolds. It keeps its buffers, so steady use allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct NarrowPhase {
    contacts: Contacts,
    convex: ConvexPair,
    /// The second shape, or one of its triangles, in the frame of the first.
    placed: Polytope,
    seams: convex_mesh::Seams,
    part_manifolds: Vec<compound::PartManifold>,
    part_seams: compound::Seams,
    manifolds: Vec<Manifold>,
}

impl NarrowPhase {
    /// The contacts between `a` and `b` whose separation is at most `margin`.
    ///
    /// A convex pair has at most one manifold. A pair with a mesh, a sheet, a shell or a compound has
    /// one for each group of like normals. Two planes have none, and nor has a pose that is not finite.
    pub fn collide(
        &mut self,
        a: &Shape,
        pose_a: &Pose,
        b: &Shape,
        pose_b: &Pose,
        margin: f32,
    ) -> &[Manifold] {
        self.contacts.gap = 0.0;
        if [a, b].iter().any(|shape| matches!(shape.collider(), Collider::Parts(_))) {
            self.manifolds.clear();
            self.collide_parts(a, b, &pose_b.relative_to(pose_a), margin);
            let to_world = Pose { position: Vec3::ZERO, rotation: pose_a.rotation };
            self.manifolds.iter_mut().for_each(|manifold| manifold.place(&to_world, false));
        } else {
            self.collide_simple(a, pose_a, b, pose_b, margin);
        }
        if ![a, b].iter().all(|shape| matches!(shape.collider(), Collider::Convex(_))) {
            self.contacts.gap = 0.0;
        }
        &self.manifolds
    }

    /// How far apart the shapes of the last call are at least. It may be zero whatever their distance.
    #[doc(hidden)]
    pub fn gap(&self) -> f32 {
        if self.manifolds.is_empty() { self.contacts.gap } else { 0.0 }
    }

    /// For shapes that are no compounds.
    fn collide_simple(&mut self, a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose, margin: f32) {
        let swapped = rank(b) < rank(a);
        let (first, frame, second, other) =
            if swapped { (b, pose_b, a, pose_a) } else { (a, pose_a, b, pose_b) };
        let pose = other.relative_to(frame);
        self.manifolds.clear();
        if pose.position.is_finite() && pose.rotation.is_finite() {
            self.contacts.start(margin, TOLERANCE * thickness(first).at_most(thickness(second)));
            self.find_contacts(first, second, &pose);
            self.contacts.group_into(&mut self.manifolds);
        }
        let to_world = Pose { position: frame.position - pose_a.position, rotation: frame.rotation };
        self.manifolds.iter_mut().for_each(|manifold| manifold.place(&to_world, swapped));
    }

    fn find_contacts(&mut self, a: &Shape, b: &Shape, pose: &Pose) {
        use Collider::{Convex, Parts, Plane, Triangles};
        let Self { contacts, convex, placed, seams, .. } = self;
        match (a.collider(), b.collider()) {
            (Convex(core), Plane(normal)) => {
                plane::with_convex(core, normal, pose, &mut convex.features[0], contacts)
            }
            (Triangles(mesh), Plane(normal)) => plane::with_mesh(mesh, normal, pose, contacts),
            (Convex(core_a), Convex(core_b)) => {
                let known_axis = match (a.kind(), b.kind()) {
                    (ShapeKind::Cuboid { size }, ShapeKind::Cuboid { size: size_b }) => {
                        match boxes::collide(size * 0.5, size_b * 0.5, pose, &mut convex.polygon, contacts) {
                            boxes::Outcome::Done => return,
                            boxes::Outcome::Unfinished(axis) => axis,
                        }
                    }
                    (ShapeKind::Cuboid { size }, ShapeKind::Sphere { radius }) => {
                        return round::with_sphere(
                            closest_on_box(pose.position, size * 0.5),
                            radius,
                            contacts,
                        );
                    }
                    (ShapeKind::Cylinder { .. }, ShapeKind::Sphere { radius }) => {
                        return round::with_sphere(
                            core_a.as_cylinder().closest_point(pose.position),
                            radius,
                            contacts,
                        );
                    }
                    _ if core_a.radius > 0.0 && core_b.radius > 0.0 => {
                        return round::collide(core_a, core_b, pose, contacts);
                    }
                    _ => {
                        let gap = a.bounds().gap_squared(&b.bounds().transformed(pose)).sqrt();
                        if gap > contacts.margin.positive_part() {
                            contacts.gap = gap;
                            return;
                        }
                        None
                    }
                };
                placed.set_placed(core_b, pose);
                if let Some(axis) = known_axis.or_else(|| convex.find_axis(core_a, placed, contacts)) {
                    convex.add_patch(core_a, placed, &axis, contacts);
                }
            }
            (Convex(core), Triangles(mesh)) => {
                let pair = convex_mesh::Pair { core, bounds: a.bounds(), mesh, is_solid: b.is_solid(), pose };
                pair.collide(convex, placed, seams, contacts);
            }
            (Triangles(mesh_a), Triangles(mesh_b)) => {
                mesh_mesh::collide([(mesh_a, a.is_solid()), (mesh_b, b.is_solid())], pose, contacts);
            }
            // Two planes; the ranks rule out the rest.
            (Plane(_) | Parts(_), _) | (Triangles(_), Convex(_)) | (_, Parts(_)) => {}
        }
    }
}

/// Convex shapes come first, and of those the one that would cost more to move; planes come last.
fn rank(shape: &Shape) -> (u8, std::cmp::Reverse<usize>) {
    let (class, vertices) = match shape.collider() {
        Collider::Convex(core) => (0, core.vertices.len()),
        Collider::Triangles(mesh) => (1, mesh.vertices().len()),
        Collider::Plane(_) | Collider::Parts(_) => (2, 0),
    };
    (class, std::cmp::Reverse(vertices))
}

/// The shortest side of a shape's box. A sheet can be flat, so it counts a share of its longest.
pub(crate) fn thickness(shape: &Shape) -> f32 {
    let size = shape.bounds().size();
    if shape.is_solid() { size.min_element() } else { size.min_element().at_least(0.1 * size.max_element()) }
}
