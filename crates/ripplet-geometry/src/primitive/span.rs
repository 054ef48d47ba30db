//! The stretch of a whole line that is inside a convex figure.

use super::direction_or;
use crate::{Ray, RayHit, Vec3};
use std::hint::select_unpredictable;

#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub enter: RayHit,
    pub leave: RayHit,
}

impl Span {
    #[inline]
    pub fn whole(ray: &Ray) -> Self {
        Self {
            enter: RayHit::new(f32::NEG_INFINITY, -ray.direction),
            leave: RayHit::new(f32::INFINITY, ray.direction),
        }
    }

    /// Inside a ball, for a line that is at `offset` from its centre at distance zero and moves by
    /// `run` a metre.
    #[inline(always)]
    pub fn in_ball(ray: &Ray, offset: Vec3, run: Vec3, radius: f32) -> Option<Self> {
        let speed = run.length_squared();
        if speed < 1e-20 {
            return (offset.length_squared() <= radius * radius).then(|| Self::whole(ray));
        }
        // Working from the nearest point keeps the digits that the quadratic formula cancels.
        let middle = -offset.dot(run) / speed;
        let nearest = offset + run * middle;
        let room = radius * radius - nearest.length_squared();
        (room >= 0.0).then(|| {
            let half = (room / speed).sqrt();
            let hit = |side: f32| {
                let normal = direction_or(nearest + run * (side * half), ray.direction * side);
                RayHit::new(middle + side * half, normal)
            };
            Self { enter: hit(-1.0), leave: hit(1.0) }
        })
    }

    /// Inside an endless tube, for a line that is at `offset` from a point of its axis at distance zero.
    #[inline]
    pub fn in_tube(ray: &Ray, offset: Vec3, axis: Vec3, radius: f32) -> Option<Self> {
        let across = |vector: Vec3| axis.cross(vector).cross(axis);
        Self::in_ball(ray, across(offset), across(ray.direction), radius)
    }

    /// Inside a centred box with these half lengths.
    #[inline]
    pub fn in_box(ray: &Ray, half: Vec3) -> Option<Self> {
        let (mut enter, mut leave, mut is_beside) = ((f32::NEG_INFINITY, 0), (f32::INFINITY, 0), false);
        let (origin, direction, half) = (ray.origin.to_array(), ray.direction.to_array(), half.to_array());
        // Which faces are crossed is a toss-up, so this picks without branching.
        for axis in 0..3 {
            let (at, rate, ahead) = (origin[axis], direction[axis], half[axis].copysign(direction[axis]));
            let (near, far, crosses) = (-(at + ahead) / rate, (ahead - at) / rate, rate != 0.0);
            enter = select_unpredictable(crosses & (near > enter.0), (near, axis), enter);
            leave = select_unpredictable(crosses & (far < leave.0), (far, axis), leave);
            is_beside |= !crosses & (at.abs() > half[axis]);
        }
        let hit = |(distance, axis): (f32, usize), side: f32| {
            RayHit::new(distance, [Vec3::X, Vec3::Y, Vec3::Z][axis] * (side * direction[axis]).signum())
        };
        (!is_beside & (enter.0 <= leave.0)).then(|| Self { enter: hit(enter, -1.0), leave: hit(leave, 1.0) })
    }

    /// The part behind a plane, above which the line is at `height` and rises at `rate`.
    #[inline]
    pub fn behind(mut self, normal: Vec3, height: f32, rate: f32) -> Option<Self> {
        let distance = -height / rate;
        if rate < 0.0 && distance > self.enter.distance {
            self.enter = RayHit::new(distance, normal);
        } else if rate > 0.0 && distance < self.leave.distance {
            self.leave = RayHit::new(distance, normal);
        }
        ((rate.abs() > 0.0 || height <= 0.0) && self.enter.distance <= self.leave.distance).then_some(self)
    }

    /// From the first of these parts of one convex figure to the last.
    #[inline]
    pub fn across(parts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        parts.into_iter().flatten().reduce(|all, next| Self {
            enter: if next.enter.distance < all.enter.distance { next.enter } else { all.enter },
            leave: if next.leave.distance > all.leave.distance { next.leave } else { all.leave },
        })
    }

    /// The ends of the part that is in the ray's range.
    #[inline]
    pub fn on(self, ray: &Ray) -> Option<[RayHit; 2]> {
        let Self { enter, leave } = self;
        (enter.distance <= ray.end && leave.distance >= ray.start && ray.is_valid()).then(|| {
            [
                if enter.distance < ray.start { RayHit::new(ray.start, -ray.direction) } else { enter },
                if leave.distance > ray.end { RayHit::new(ray.end, ray.direction) } else { leave },
            ]
        })
    }

    /// The first time that the ray passes through the surface, with the normal that faces it.
    #[inline]
    pub fn first_crossing(self, ray: &Ray) -> Option<RayHit> {
        let from_inside = RayHit { normal: -self.leave.normal, ..self.leave };
        [self.enter, from_inside].into_iter().find(|hit| ray.range().contains(&hit.distance))
    }
}
