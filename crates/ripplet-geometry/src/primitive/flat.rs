//! Planes, triangles, tetrahedra and boxes.

use super::{Primitive, Span, direction_or};
use crate::closest::{closest_on_box, largest, sign};
use crate::double::Double;
use crate::mesh::sides;
use crate::shape::half_space;
use crate::{Aabb, Pose, Ray, RayHit, SurfacePoint, Vec3, closest_on_triangle};

/// A plane and everything behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Any point on it.
    pub point: Vec3,
    /// The outward direction, of any length. Zero counts as up.
    pub normal: Vec3,
}

/// A two-sided triangle of no thickness. A ray in its plane misses it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle(pub [Vec3; 3]);

/// A solid tetrahedron, with its corners in any order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tetrahedron(pub [Vec3; 4]);

/// A solid box that may be turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obb {
    /// Its middle and its axes.
    pub pose: Pose,
    /// The full length on each of its axes.
    pub size: Vec3,
}

impl Plane {
    pub(crate) fn unit_normal(&self) -> Vec3 {
        if self.normal == Vec3::ZERO { Vec3::Y } else { Double::from(self.normal).direction() }
    }
}

impl Primitive for Plane {
    fn closest_point(&self, point: Vec3) -> SurfacePoint {
        let normal = self.unit_normal();
        let distance = normal.dot(point - self.point);
        SurfacePoint { point: point - normal * distance, normal, distance }
    }

    fn intersect(&self, ray: &Ray) -> Option<[RayHit; 2]> {
        let normal = self.unit_normal();
        Span::whole(ray)
            .behind(normal, normal.dot(ray.origin - self.point), normal.dot(ray.direction))?
            .on(ray)
    }

    fn bounds(&self) -> Aabb {
        half_space(self.unit_normal(), self.point)
    }
}

impl Triangle {
    /// Two triangles get exactly opposite values for the edge between them, so no ray slips through it.
    #[inline]
    pub(crate) fn span(&self, ray: &Ray) -> Option<Span> {
        let corners @ [a, b, c] = self.0.map(|corner| Double::from(corner) - ray.origin.into());
        let direction = Double::from(ray.direction);
        let [first, second, third] = sides(corners).map(|[from, to]| from.cross(to).dot(direction));
        if ((first < 0.0) | (second < 0.0) | (third < 0.0)) & ((first > 0.0) | (second > 0.0) | (third > 0.0))
        {
            return None;
        }
        let area = (b - a).cross(c - a);
        let rate = area.dot(direction);
        // At a smaller sine, the three values are all rounding noise.
        (rate * rate > 1e-18 * area.dot(area)).then(|| {
            let distance = (area.dot(a) / rate) as f32;
            let facing = (area * -rate).direction();
            Span { enter: RayHit::new(distance, facing), leave: RayHit::new(distance, -facing) }
        })
    }
}

impl Primitive for Triangle {
    fn closest_point(&self, point: Vec3) -> SurfacePoint {
        let ([a, b, c], weights) = (self.0, closest_on_triangle(point, self.0));
        let face = direction_or(Double::area_vector(self.0).direction(), Vec3::X);
        let (normal, distance) = if weights.min_element() > 0.0 {
            let height = face.dot(point - a);
            (face * sign(height), height.abs())
        } else {
            let offset = (point - a) * weights.x + (point - b) * weights.y + (point - c) * weights.z;
            (direction_or(offset, face), offset.length())
        };
        SurfacePoint { point: point - normal * distance, normal, distance }
    }

    fn intersect(&self, ray: &Ray) -> Option<[RayHit; 2]> {
        self.span(ray)?.on(ray)
    }

    fn bounds(&self) -> Aabb {
        Aabb::from_points(self.0)
    }
}

impl Tetrahedron {
    /// Wound outward.
    fn faces(&self) -> [Triangle; 4] {
        let [a, b, c, d] = self.0;
        let is_above = Double::area_vector([a, b, c]).dot(Double::from(d) - a.into()) > 0.0;
        let (b, c) = if is_above { (c, b) } else { (b, c) };
        [[a, b, c], [b, a, d], [c, b, d], [a, c, d]].map(Triangle)
    }
}

impl Primitive for Tetrahedron {
    fn closest_point(&self, point: Vec3) -> SurfacePoint {
        let faces = self.faces();
        let normals = faces.map(|face| Double::area_vector(face.0).direction());
        let (face, distance) = largest((0..4).map(|face| normals[face].dot(point - faces[face].0[0])));
        // In a flat tetrahedron the heights are noise, and only the faces know the distance.
        let nearest = faces.map(|face| face.closest_point(point));
        let outside = nearest[largest(nearest.map(|nearest| -nearest.distance)).0];
        if distance <= 0.0 && outside.distance <= -2.0 * distance && normals[face] != Vec3::ZERO {
            return SurfacePoint { point: point - normals[face] * distance, normal: normals[face], distance };
        }
        outside
    }

    fn intersect(&self, ray: &Ray) -> Option<[RayHit; 2]> {
        Span::across(self.faces().map(|face| face.span(ray)))?.on(ray)
    }

    fn bounds(&self) -> Aabb {
        Aabb::from_points(self.0)
    }
}

impl Obb {
    pub(crate) fn half(&self) -> Vec3 {
        self.size.max(Vec3::ZERO) * 0.5
    }
}

impl From<Aabb> for Obb {
    fn from(bounds: Aabb) -> Self {
        Self { pose: Pose::at(bounds.center()), size: bounds.size() }
    }
}

impl Primitive for Obb {
    fn closest_point(&self, point: Vec3) -> SurfacePoint {
        closest_on_box(self.pose.to_local(point), self.half()).placed(&self.pose)
    }

    fn intersect(&self, ray: &Ray) -> Option<[RayHit; 2]> {
        let local = ray.relative_to(&self.pose);
        let ends = Span::in_box(&local, self.half())?.on(&local)?;
        Some(ends.map(|hit| RayHit { normal: self.pose.rotation.rotate(hit.normal), ..hit }))
    }

    fn bounds(&self) -> Aabb {
        Aabb::around(Vec3::ZERO, self.half()).transformed(&self.pose)
    }
}

impl Primitive for Aabb {
    fn closest_point(&self, point: Vec3) -> SurfacePoint {
        Obb::from(*self).closest_point(point)
    }

    fn intersect(&self, ray: &Ray) -> Option<[RayHit; 2]> {
        Obb::from(*self).intersect(ray)
    }

    fn bounds(&self) -> Aabb {
        *self
    }
}
