//! Any shape or primitive in the world, and the questions that two of them answer together.

mod pair;
mod piece;
mod search;

pub use pair::Separation;

use crate::{
    Aabb, Capsule, Cylinder, Obb, Plane, Pose, Primitive, Ray, RayHit, Shape, Sphere, SurfacePoint,
    Tetrahedron, Triangle, Vec3,
};

/// A [`Shape`] at a pose, from [`Shape::at`], or a [`Primitive`] of finite size or a plane, from `into`.
///
/// One that is not finite is near nothing.
///
/// ```
/// use ripplet_geometry::{Placed, Shape, Sphere, vec3};
///
/// let wall = Shape::cuboid([2.0, 2.0, 2.0])?;
/// let ball = Placed::from(Sphere { center: vec3(0.0, 0.0, 0.0), radius: 0.5 });
/// let (share, _) = ball.sweep([10.0, 0.0, 0.0], wall.at([4.0, 0.0, 0.0])).unwrap();
/// assert_eq!(share, 0.25);
/// # Ok::<(), ripplet_geometry::ShapeError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a>(Figure<'a>);

macro_rules! figures {
    ($($name:ident),*) => {
        #[derive(Clone, Copy, Debug)]
        enum Figure<'a> {
            Shape(&'a Shape, Pose),
            $($name($name),)*
        }

        impl Figure<'_> {
            /// Calls the first function on a shape, and the second on a primitive.
            #[inline]
            fn either<R>(
                &self,
                shape: impl FnOnce(&Shape, &Pose) -> R,
                primitive: impl FnOnce(&dyn Primitive) -> R,
            ) -> R {
                match self {
                    Self::Shape(own, pose) => shape(own, pose),
                    $(Self::$name(own) => primitive(own),)*
                }
            }
        }

        $(impl From<$name> for Placed<'_> {
            #[inline]
            fn from(primitive: $name) -> Self {
                Self(Figure::$name(primitive))
            }
        })*
    };
}
figures!(Plane, Sphere, Capsule, Cylinder, Triangle, Tetrahedron, Obb);

impl From<Vec3> for Placed<'_> {
    fn from(center: Vec3) -> Self {
        Sphere { center, radius: 0.0 }.into()
    }
}

impl From<Aabb> for Placed<'_> {
    fn from(bounds: Aabb) -> Self {
        Obb::from(bounds).into()
    }
}

impl Shape {
    /// This shape at a pose, whose rotation must be of unit length.
    #[inline]
    pub fn at(&self, pose: impl Into<Pose>) -> Placed<'_> {
        Placed(Figure::Shape(self, pose.into()))
    }
}

impl Placed<'_> {
    /// A box around it.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.0.either(Shape::aabb, |primitive| primitive.bounds())
    }

    /// Whether every number in it is finite, and any rotation is of unit length.
    pub fn is_valid(&self) -> bool {
        let finite = |points: &[Vec3]| points.iter().all(|point| point.is_finite());
        let is_rigid = |pose: Pose| pose.position.is_finite() && (pose.rotation.length() - 1.0).abs() < 1e-3;
        match self.0 {
            Figure::Shape(_, pose) => is_rigid(pose),
            Figure::Obb(Obb { pose, size }) => is_rigid(pose) && size.is_finite(),
            Figure::Plane(Plane { point, normal }) => finite(&[point, normal]),
            Figure::Sphere(Sphere { center, radius }) => center.is_finite() && radius.is_finite(),
            Figure::Capsule(Capsule { ends, radius }) | Figure::Cylinder(Cylinder { ends, radius }) => {
                finite(&ends) && radius.is_finite()
            }
            Figure::Triangle(Triangle(corners)) => finite(&corners),
            Figure::Tetrahedron(Tetrahedron(corners)) => finite(&corners),
        }
    }

    /// The closest point of its surface, if `point` is within `reach` of it or inside a solid.
    pub fn closest_point(&self, point: Vec3, reach: f32) -> Option<SurfacePoint> {
        let nearest = self.0.either(
            |shape, pose| {
                let local = pose.to_local(point);
                let reach = if shape.contains(local) { f32::INFINITY } else { reach };
                Some(shape.closest_point(local, reach)?.placed(pose))
            },
            |primitive| Some(primitive.closest_point(point)).filter(|nearest| nearest.distance <= reach),
        );
        nearest.filter(|_| self.is_valid())
    }

    /// The first point of a line, ray or segment that is in it. The normal faces the ray.
    ///
    /// A ray with no direction is the point at its origin. If either is not valid there is no hit.
    #[inline]
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let hit = self.0.either(
            |shape, pose| shape.may_meet(pose.position, ray).then(|| shape.cast_ray_at(pose, ray))?,
            |primitive| Some(primitive.intersect(ray)?[0]),
        );
        // Most rays miss, so checking last costs the least.
        hit.filter(|_| ray.is_valid() && self.is_valid())
    }
}
