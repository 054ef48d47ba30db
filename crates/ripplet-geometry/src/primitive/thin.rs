//! Points, lines, rays and segments as figures. A ray meets one if it passes within rounding of it.

use super::{Primitive, direction_or};
use crate::ray::ROUNDING;
use crate::shape::HORIZON;
use crate::{Aabb, Ray, RayHit, SurfacePoint, Vec3};
use ripplet_compute::Real;

impl Primitive for Vec3 {
    fn closest_point(&self, point: Vec3) -> SurfacePoint {
        Ray::segment(*self, *self).closest_point(point)
    }

    fn intersect(&self, ray: &Ray) -> Option<[RayHit; 2]> {
        Ray::segment(*self, *self).intersect(ray)
    }

    fn bounds(&self) -> Aabb {
        Aabb { min: *self, max: *self }
    }
}

impl Primitive for Ray {
    fn closest_point(&self, point: Vec3) -> SurfacePoint {
        let nearest = self.nearest(point.into()).rounded();
        let normal = direction_or(point - nearest, self.direction.perpendicular());
        SurfacePoint { point: nearest, normal, distance: (point - nearest).length() }
    }

    fn intersect(&self, ray: &Ray) -> Option<[RayHit; 2]> {
        let [on_ray, on_self] = ray.closest_to(self);
        let noise = ROUNDING * on_ray.abs().max(ray.origin.abs()).max(self.origin.abs()).max_element();
        if !((on_ray - on_self).length() <= noise && ray.is_valid() && self.is_valid()) {
            return None;
        }
        let distance = |point: Vec3| (point - ray.origin).dot(ray.direction);
        let [first, last] = if self.direction.cross(ray.direction).length() <= ROUNDING {
            let rate = self.direction.dot(ray.direction);
            let [a, b] = [self.start, self.end].map(|end| distance(self.origin) + rate * end);
            [a.at_most(b), a.at_least(b)]
        } else {
            [distance(on_ray); 2]
        };
        let hit =
            |at: f32, side: f32| RayHit::new(at.at_least(ray.start).at_most(ray.end), ray.direction * side);
        Some([hit(first, -1.0), hit(last, 1.0)])
    }

    fn bounds(&self) -> Aabb {
        Aabb::from_points([self.at(self.start.at_least(-HORIZON)), self.at(self.end.at_most(HORIZON))])
    }
}
