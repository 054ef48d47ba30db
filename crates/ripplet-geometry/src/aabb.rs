//! Axis-aligned boxes.

use crate::{Pose, Vec3, vec3};
use serde::{Deserialize, Serialize};

/// An axis-aligned box. It includes its faces.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing: a union with it changes nothing.
    pub const EMPTY: Self = Self {
        min: vec3(f32::INFINITY, f32::INFINITY, f32::INFINITY),
        max: vec3(f32::NEG_INFINITY, f32::NEG_INFINITY, f32::NEG_INFINITY),
    };

    /// The smallest box around `points`.
    #[inline]
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    #[inline]
    pub(crate) fn around(center: Vec3, half: Vec3) -> Self {
        Self { min: center - half, max: center + half }
    }

    /// This box, grown to hold `point`. NaN coordinates are ignored.
    #[inline]
    pub fn including(self, point: Vec3) -> Self {
        self.union(Self { min: point, max: point })
    }

    /// The smallest box around both. NaN coordinates of `other` are ignored.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: other.min.min(self.min), max: other.max.max(self.max) }
    }

    /// This box with every face moved out by `margin`.
    #[inline]
    pub fn expanded(self, margin: f32) -> Self {
        Self { min: self.min - Vec3::splat(margin), max: self.max + Vec3::splat(margin) }
    }

    /// The space that this box passes through as it moves by `displacement`.
    #[inline]
    pub fn swept(self, displacement: Vec3) -> Self {
        Self { min: self.min + displacement.min(Vec3::ZERO), max: self.max + displacement.max(Vec3::ZERO) }
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        ordered(self.min, other.max) & ordered(other.min, self.max)
    }

    /// Whether all of `other` is in this box.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        ordered(self.min, other.min) & ordered(other.max, self.max)
    }

    /// The middle.
    #[inline]
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The full length on each axis.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The smallest box around this one when it is placed at `pose`.
    #[inline]
    pub fn transformed(&self, pose: &Pose) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let ([x, y, z], half) = (pose.rotation.axes(), self.size() * 0.5);
        Self::around(pose.to_world(self.center()), x.abs() * half.x + y.abs() * half.y + z.abs() * half.z)
    }

    /// True too if a coordinate is NaN.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        !ordered(self.min, self.max)
    }

    /// The square of the gap between two boxes.
    #[inline]
    pub(crate) fn gap_squared(&self, other: &Self) -> f32 {
        (self.min - other.max).max(other.min - self.max).max(Vec3::ZERO).length_squared()
    }

    /// The largest coordinate, which sets the size of rounding errors.
    #[inline]
    pub(crate) fn magnitude(&self) -> f32 {
        self.min.abs().max(self.max.abs()).max_element()
    }

    #[inline]
    pub(crate) fn distance_squared(&self, point: Vec3) -> f32 {
        self.gap_squared(&Self { min: point, max: point })
    }
}

#[inline]
fn ordered(low: Vec3, high: Vec3) -> bool {
    (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z)
}
