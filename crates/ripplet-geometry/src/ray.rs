//! Lines, rays and segments, and where they meet things.

use crate::double::Double;
use crate::{Aabb, Pose, Vec3};
use ripplet_compute::Real;
use std::ops::RangeInclusive;

/// A share of a coordinate that covers the rounding of a change of frame and a box test.
pub(crate) const ROUNDING: f32 = 2e-6;

/// A ray, a segment or a whole line: an origin, a unit direction and a range of distances.
///
/// One with no direction is the single point at its origin. One that is not finite meets nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
    pub(crate) start: f32,
    pub(crate) end: f32,
}

/// Where a ray meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// From the ray's origin, in metres.
    pub distance: f32,
    /// The unit normal there. Where the ray itself ends inside a solid, it points on along the ray.
    pub normal: Vec3,
    /// The triangle of a mesh or the part of a compound, and otherwise zero.
    pub part: u32,
}

impl RayHit {
    #[inline]
    pub(crate) fn new(distance: f32, normal: Vec3) -> Self {
        Self { distance, normal, part: 0 }
    }
}

impl Ray {
    /// From `origin` onward for ever. `direction` may have any length.
    pub fn new(origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Self {
        Self::along(origin.into(), direction.into().into(), 0.0, f32::INFINITY)
    }

    /// The whole line through `origin`. Distances behind it are negative.
    pub fn line(origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Self {
        Self::along(origin.into(), direction.into().into(), f32::NEG_INFINITY, f32::INFINITY)
    }

    /// From one point to another.
    pub fn segment(from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        let from = from.into();
        let run = Double::from(to.into()) - from.into();
        Self::along(from, run, 0.0, run.length() as f32)
    }

    fn along(origin: Vec3, run: Double, start: f32, end: f32) -> Self {
        let length = run.length();
        if length == 0.0 {
            return Self { origin, direction: Vec3::X, start: 0.0, end: 0.0 };
        }
        Self { origin, direction: (run * (1.0 / length)).rounded(), start, end }
    }

    /// The same, ending no further than `distance` from the origin.
    #[inline]
    #[must_use]
    pub fn within(self, distance: f32) -> Self {
        Self { end: self.end.at_most(distance), ..self }
    }

    /// The point at distance zero.
    #[inline]
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// The unit direction.
    #[inline]
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// The distances that it covers.
    #[inline]
    pub fn range(&self) -> RangeInclusive<f32> {
        self.start..=self.end
    }

    /// The point at `distance` from the origin.
    #[inline]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Whether its origin and direction are finite, and its range holds a distance.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.origin.is_finite() && self.direction.is_finite() && self.start <= self.end
    }

    /// The point of this and the point of `other` that are closest together.
    pub fn closest_to(&self, other: &Self) -> [Vec3; 2] {
        let (along, other_along) = (Double::from(self.direction), Double::from(other.direction));
        let across = along.cross(other_along);
        let offset = Double::from(other.origin) - self.origin.into();
        let square = across.dot(across);
        let on_lines = if square > 0.0 { offset.cross(other_along).dot(across) / square } else { 0.0 };
        let on_other = other.nearest(self.clamped(on_lines));
        [self.nearest(on_other).rounded(), on_other.rounded()]
    }

    pub(crate) fn nearest(&self, point: Double) -> Double {
        let along = Double::from(self.direction);
        self.clamped((point - self.origin.into()).dot(along) / along.dot(along))
    }

    fn clamped(&self, distance: f64) -> Double {
        let (start, end) = (f64::from(self.start), f64::from(self.end));
        let distance = if distance < start { start } else { distance };
        Double::from(self.origin) + Double::from(self.direction) * if distance > end { end } else { distance }
    }

    /// The same points, measured from the one at `distance`.
    pub(crate) fn advanced(&self, distance: f32) -> Self {
        let origin = (Double::from(self.origin) + Double::from(self.direction) * distance.into()).rounded();
        Self { origin, start: self.start - distance, end: self.end - distance, ..*self }
    }

    /// The ray as seen from `frame`.
    #[inline]
    pub(crate) fn relative_to(&self, frame: &Pose) -> Self {
        let direction = frame.rotation.inverse().rotate(self.direction);
        Self { origin: frame.to_local(self.origin), direction, ..*self }
    }
}

/// A box that moves along a ray, made ready to be tested against many others.
#[derive(Clone, Copy)]
pub(crate) struct Slabs {
    /// The moving box's corners that first meet another box and last leave it.
    pub leading: Vec3,
    pub trailing: Vec3,
    pub inverse: Vec3,
    pub start: f32,
}

impl Slabs {
    /// The box has these half lengths, and is grown so that rounding loses no hit.
    #[inline]
    pub fn new(ray: &Ray, half: Vec3) -> Self {
        // A finite inverse keeps zero times it from being NaN.
        let inverse: Vec3 =
            ray.direction.to_array().map(|x| if x.abs() > 1e-30 { 1.0 / x } else { 1e30 }).into();
        let slack = ROUNDING * (ray.origin.abs() + half).max_element() + 1e-12;
        let ahead: Vec3 = [0, 1, 2].map(|axis| (half[axis] + slack).copysign(inverse[axis])).into();
        Self { leading: ray.origin + ahead, trailing: ray.origin - ahead, inverse, start: ray.start }
    }

    /// The distance at which the moving box first touches `bounds`.
    #[inline]
    pub fn entry(&self, bounds: &Aabb) -> Option<f32> {
        let (mut enter, mut leave) = (self.start, f32::INFINITY);
        for axis in 0..3 {
            let (low, high) = (bounds.min[axis], bounds.max[axis]);
            let (near, far) = if self.inverse[axis] > 0.0 { (low, high) } else { (high, low) };
            enter = enter.at_least((near - self.leading[axis]) * self.inverse[axis]);
            leave = leave.at_most((far - self.trailing[axis]) * self.inverse[axis]);
        }
        (enter <= leave).then_some(enter)
    }
}
