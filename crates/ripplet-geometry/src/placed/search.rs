//! Finds the pieces of a figure that a box is near, or runs into.

use super::piece::{Core, Piece, Place};
use super::{Figure, Placed};
use crate::double::Double;
use crate::ray::{ROUNDING, Slabs};
use crate::shape::Collider;
use crate::{Aabb, Bvh, Pose, Primitive, Ray, Shape, ShapeKind, Vec3};
use std::cell::Cell;

/// Pieces are placed about an `origin` near them, which keeps their digits far out in the world.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub origin: Vec3,
    /// About the origin.
    pub bounds: Aabb,
    /// The unit direction in which the box moves, if it does.
    pub direction: Option<Vec3>,
    /// The gap, or the travel, beyond which nothing matters. Visits lower it, and end the search
    /// by making it negative.
    pub limit: &'a Cell<f32>,
}

type Visit<'a> = &'a mut dyn FnMut(&Piece<'_>);

impl Search<'_> {
    pub fn run(&self, figure: &Placed<'_>, visit: Visit<'_>) {
        let about = |pose: Pose| Place {
            rotation: pose.rotation,
            position: Double::from(pose.position) - self.origin.into(),
        };
        let mut add = |core: Core<'_>, radius: f32, bounds: Aabb, pose: Pose| {
            visit(&Piece::new(core, radius, bounds, &about(pose), 0));
        };
        match &figure.0 {
            Figure::Shape(shape, pose) => self.in_shape(shape, &about(*pose), None, visit),
            Figure::Plane(plane) => {
                add(Core::HalfSpace(plane.unit_normal()), 0.0, Aabb::EMPTY, Pose::at(plane.point))
            }
            Figure::Sphere(ball) => {
                add(Core::Points(&[ball.center]), ball.radius, ball.bounds(), Pose::IDENTITY)
            }
            Figure::Capsule(own) => add(Core::Points(&own.ends), own.radius, own.bounds(), Pose::IDENTITY),
            Figure::Cylinder(own) => {
                let radius = if own.radius > 0.0 { own.radius } else { 0.0 };
                add(
                    Core::Cylinder { ends: own.ends, axis: own.axis(), radius },
                    0.0,
                    own.bounds(),
                    Pose::IDENTITY,
                );
            }
            Figure::Triangle(own) => add(Core::Points(&own.0), 0.0, own.bounds(), Pose::IDENTITY),
            Figure::Tetrahedron(own) => add(Core::Points(&own.0), 0.0, own.bounds(), Pose::IDENTITY),
            Figure::Obb(own) => {
                add(Core::Box(own.half()), 0.0, Aabb::around(Vec3::ZERO, own.half()), own.pose)
            }
        }
    }

    fn in_shape(&self, shape: &Shape, place: &Place, part: Option<u32>, visit: Visit<'_>) {
        let whole = |core, radius| Piece::new(core, radius, shape.bounds(), place, part.unwrap_or(0));
        match (shape.collider(), shape.kind()) {
            (Collider::Plane(normal), _) => visit(&whole(Core::HalfSpace(normal), 0.0)),
            (Collider::Convex(_), ShapeKind::Cuboid { size }) => visit(&whole(Core::Box(size * 0.5), 0.0)),
            (Collider::Convex(core), _) if core.is_cylinder() => {
                let ends = core.as_cylinder().ends;
                visit(&whole(Core::Cylinder { ends, axis: core.axis, radius: core.rim }, 0.0));
            }
            (Collider::Convex(core), _) => visit(&whole(Core::Points(&core.vertices), core.radius)),
            (Collider::Triangles(mesh), _) => self.in_tree(mesh.bvh(), &place.rounded(), |triangle| {
                let corners = mesh.corners(triangle);
                let bounds = Aabb::from_points(corners);
                visit(&Piece::new(Core::Points(&corners), 0.0, bounds, place, part.unwrap_or(triangle)));
            }),
            (Collider::Parts(compound), _) => self.in_tree(&compound.bvh, &place.rounded(), |index| {
                let (shape, within) = &compound.parts[index as usize];
                self.in_shape(shape, &place.of_part(within), Some(index), visit);
            }),
        }
    }

    fn in_tree(&self, tree: &Bvh, pose: &Pose, mut visit: impl FnMut(u32)) {
        let local = self.bounds.transformed(&Pose::IDENTITY.relative_to(pose));
        let local = local.expanded(ROUNDING * (local.magnitude() + tree.bounds().magnitude()));
        let visit = |item| {
            visit(item);
            self.limit.get()
        };
        match self.direction {
            Some(direction) => {
                let path = Ray::new(local.center(), pose.rotation.inverse().rotate(direction));
                let slabs = Slabs::new(&path, local.size() * 0.5);
                tree.best_first(|bounds| slabs.entry(bounds), self.limit.get(), visit);
            }
            None => {
                tree.best_first(|bounds| Some(bounds.gap_squared(&local).sqrt()), self.limit.get(), visit)
            }
        }
    }
}

impl Placed<'_> {
    /// A point near it, unless it is a plane.
    pub(super) fn anchor(&self) -> Option<Vec3> {
        match self.0 {
            Figure::Plane(_) => None,
            Figure::Shape(shape, pose) => shape.mass_properties().map(|_| pose.position),
            _ => Some(self.bounds().center()),
        }
    }

    /// A box that holds it, about `origin`.
    pub(super) fn bounds_about(&self, origin: Vec3) -> Aabb {
        if self.anchor().is_none() {
            return Aabb::around(Vec3::ZERO, Vec3::splat(crate::shape::HORIZON));
        }
        let bounds = self.bounds();
        Aabb { min: bounds.min - origin, max: bounds.max - origin }.expanded(ROUNDING * bounds.magnitude())
    }

    /// Whether it has an inside that its pieces do not fill.
    pub(super) fn has_solid_mesh(&self) -> bool {
        let Figure::Shape(shape, _) = self.0 else { return false };
        let is_mesh = |shape: &Shape| matches!(shape.kind(), ShapeKind::Mesh(_));
        shape.is_solid()
            && match shape.kind() {
                ShapeKind::Compound(parts) => parts.iter().any(|(part, _)| is_mesh(part)),
                _ => is_mesh(shape),
            }
    }
}
