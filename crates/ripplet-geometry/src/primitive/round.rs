//! Spheres, capsules and cylinders.

use super::{Primitive, Span, direction_or};
use crate::closest::{nearest_along, sign};
use crate::{Aabb, Ray, RayHit, SurfacePoint, Vec3, vec3};
use ripplet_compute::Real;

/// A solid ball.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Its middle.
    pub center: Vec3,
    /// In metres.
    pub radius: f32,
}

/// Everything within a radius of a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// The centres of its two caps.
    pub ends: [Vec3; 2],
    /// In metres.
    pub radius: f32,
}

/// A solid round cylinder. With both ends in one place it is a level disc.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cylinder {
    /// The centres of its two flat ends.
    pub ends: [Vec3; 2],
    /// In metres.
    pub radius: f32,
}

impl Sphere {
    #[inline]
    pub(crate) fn span(&self, ray: &Ray) -> Option<Span> {
        Span::in_ball(ray, ray.origin - self.center, ray.direction, self.radius.positive_part())
    }
}

impl Primitive for Sphere {
    fn closest_point(&self, point: Vec3) -> SurfacePoint {
        let (offset, radius) = (point - self.center, self.radius.positive_part());
        let normal = direction_or(offset, Vec3::X);
        SurfacePoint { point: self.center + normal * radius, normal, distance: offset.length() - radius }
    }

    fn intersect(&self, ray: &Ray) -> Option<[RayHit; 2]> {
        self.span(ray)?.on(ray)
    }

    fn bounds(&self) -> Aabb {
        Aabb::around(self.center, Vec3::splat(self.radius.positive_part()))
    }
}

impl Capsule {
    #[inline]
    pub(crate) fn span(&self, ray: &Ray) -> Option<Span> {
        let Self { ends, radius } = *self;
        let (axis, offset) = (direction_or(ends[1] - ends[0], Vec3::Y), ray.origin - ends[0]);
        let tube = Span::in_tube(ray, offset, axis, radius.positive_part())?;
        // Where the line passes through the endless tube beyond an end, that end's ball has the say.
        let cap = |hit: RayHit| {
            let height = offset.dot(axis) + ray.direction.dot(axis) * hit.distance;
            let end = if height < 0.0 { ends[0] } else { ends[1] };
            (height < 0.0 || height > axis.dot(ends[1] - ends[0])).then_some(Sphere { center: end, radius })
        };
        let enter = cap(tube.enter).map_or(Some(tube), |ball| ball.span(ray))?.enter;
        Some(Span { enter, leave: cap(tube.leave).map_or(Some(tube), |ball| ball.span(ray))?.leave })
    }
}

impl Primitive for Capsule {
    fn closest_point(&self, point: Vec3) -> SurfacePoint {
        let (offset, along) = (point - self.ends[0], self.ends[1] - self.ends[0]);
        let (fraction, radius) = (nearest_along(offset, along).0, self.radius.positive_part());
        let axis = direction_or(along, Vec3::Y);
        let (normal, gap) = if 0.0 < fraction && fraction < 1.0 {
            away_from_axis(offset, axis)
        } else {
            let offset = offset - along * fraction;
            (direction_or(offset, axis.perpendicular()), offset.length())
        };
        SurfacePoint {
            point: self.ends[0] + along * fraction + normal * radius,
            normal,
            distance: gap - radius,
        }
    }

    fn intersect(&self, ray: &Ray) -> Option<[RayHit; 2]> {
        self.span(ray)?.on(ray)
    }

    fn bounds(&self) -> Aabb {
        Aabb::from_points(self.ends).expanded(self.radius.positive_part())
    }
}

/// The direction from a line through the origin to `offset`, and the distance.
fn away_from_axis(offset: Vec3, axis: Vec3) -> (Vec3, f32) {
    // A product stays square to the axis for a point on it, where a difference would be rounding noise.
    let across = axis.cross(offset).cross(axis);
    (direction_or(across, axis.perpendicular()), across.length())
}

impl Cylinder {
    pub(crate) fn axis(&self) -> Vec3 {
        direction_or(self.ends[1] - self.ends[0], Vec3::Y)
    }

    #[inline]
    pub(crate) fn span(&self, ray: &Ray) -> Option<Span> {
        let (axis, [low, high]) = (self.axis(), self.ends.map(|end| ray.origin - end));
        let rate = ray.direction.dot(axis);
        Span::in_tube(ray, low, axis, self.radius.positive_part())?
            .behind(axis, high.dot(axis), rate)?
            .behind(-axis, -low.dot(axis), -rate)
    }
}

impl Primitive for Cylinder {
    fn closest_point(&self, point: Vec3) -> SurfacePoint {
        let (axis, along) = (self.axis(), self.ends[1] - self.ends[0]);
        let offset = point - self.ends[0] - along * 0.5;
        let ((outward, out), height) = (away_from_axis(offset, axis), offset.dot(axis));
        let (past_side, past_end) = (out - self.radius.positive_part(), height.abs() - 0.5 * along.length());
        let endward = axis * sign(height);
        let (normal, distance) = if past_side > 0.0 && past_end > 0.0 {
            let from_rim = outward * past_side + endward * past_end;
            (direction_or(from_rim, endward), from_rim.length())
        } else if past_side > past_end {
            (outward, past_side)
        } else {
            (endward, past_end)
        };
        SurfacePoint { point: point - normal * distance, normal, distance }
    }

    fn intersect(&self, ray: &Ray) -> Option<[RayHit; 2]> {
        self.span(ray)?.on(ray)
    }

    fn bounds(&self) -> Aabb {
        let Vec3 { x, y, z } = self.axis().scale(self.axis());
        let rim = vec3((y + z).sqrt(), (z + x).sqrt(), (x + y).sqrt()) * self.radius.positive_part();
        Aabb::around(self.ends[0], rim).union(Aabb::around(self.ends[1], rim))
    }
}
