//! Convex figures as plain values, with closed forms for points and rays.

mod flat;
mod round;
mod span;
mod thin;

pub use flat::{Obb, Plane, Tetrahedron, Triangle};
pub use round::{Capsule, Cylinder, Sphere};
pub(crate) use span::Span;

use crate::{Aabb, Ray, RayHit, SurfacePoint, Vec3};

/// A convex figure: a point ([`Vec3`]), a [`Ray`], a [`Plane`], a [`Triangle`], a [`Sphere`], a
/// [`Capsule`], a [`Cylinder`], a [`Tetrahedron`], an [`Aabb`] or an [`Obb`].
///
/// Unlike a [`Shape`](crate::Shape), a primitive is not checked, and may be degenerate: it is then
/// the disc, segment or point that it has shrunk to. A negative size counts as zero.
///
/// ```
/// use ripplet_geometry::{Primitive, Ray, Sphere, vec3};
///
/// let ball = Sphere { center: vec3(0.0, 0.0, 5.0), radius: 1.0 };
/// assert_eq!(ball.signed_distance(vec3(0.0, 0.0, 5.5)), -0.5);
/// let [enter, leave] = ball.intersect(&Ray::new([0.0; 3], [0.0, 0.0, 1.0])).unwrap();
/// assert_eq!((enter.distance, leave.distance), (4.0, 6.0));
/// ```
pub trait Primitive {
    /// The point of the surface that is closest to `point`.
    fn closest_point(&self, point: Vec3) -> SurfacePoint;

    /// The first and the last point of the line, ray or segment that are in the figure.
    fn intersect(&self, ray: &Ray) -> Option<[RayHit; 2]>;

    /// The smallest box around the figure, or one that reaches 1e9 m if the figure has no end.
    fn bounds(&self) -> Aabb;

    /// The distance from `point` to the surface, negative inside.
    fn signed_distance(&self, point: Vec3) -> f32 {
        self.closest_point(point).distance
    }
}

/// The unit vector along `offset`, or `fallback` if there is none.
#[inline]
pub(crate) fn direction_or(offset: Vec3, fallback: Vec3) -> Vec3 {
    // Shorter than this, the square has lost digits to underflow.
    if offset.length_squared() > 1e-34 { offset / offset.length() } else { fallback }
}
