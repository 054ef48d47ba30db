//! Three-component vectors of scalars or lanes.

use crate::{Lanes, Real, Simd, Wide};
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, Neg, Sub, SubAssign};

/// A point or a direction. It converts to and from arrays and `mint`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Vec3<T = f32> {
    /// To the right.
    pub x: T,
    /// Up.
    pub y: T,
    /// Towards the viewer.
    pub z: T,
}

/// Shorthand for a [`Vec3`].
#[inline(always)]
pub const fn vec3<T>(x: T, y: T, z: T) -> Vec3<T> {
    Vec3 { x, y, z }
}

impl<T: Real> Vec3<T> {
    /// The same value on every axis.
    #[inline(always)]
    pub fn splat(value: T) -> Self {
        vec3(value, value, value)
    }
    /// The scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y + self.z * other.z
    }
    /// The right-handed vector product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        vec3(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }
    /// The square of the length.
    #[inline(always)]
    pub fn length_squared(self) -> T {
        self.dot(self)
    }
    /// The length.
    #[inline(always)]
    pub fn length(self) -> T {
        self.dot(self).sqrt()
    }
    /// The unit vector in this direction, or zero if there is none.
    #[inline(always)]
    pub fn normalize_or_zero(self) -> Self {
        self * self.length().inverse_or_zero()
    }
    /// This vector, shortened to `limit` if it is longer.
    #[inline(always)]
    pub fn clamp_length(self, limit: T) -> Self {
        let length = self.length();
        Self::select(length.above(limit), self * (limit / length), self)
    }
    /// The product on each axis.
    #[inline(always)]
    pub fn scale(self, other: Self) -> Self {
        vec3(self.x * other.x, self.y * other.y, self.z * other.z)
    }
    /// The smaller value on each axis.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        vec3(self.x.at_most(other.x), self.y.at_most(other.y), self.z.at_most(other.z))
    }
    /// The larger value on each axis.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        vec3(self.x.at_least(other.x), self.y.at_least(other.y), self.z.at_least(other.z))
    }
    /// The magnitude on each axis.
    #[inline(always)]
    pub fn abs(self) -> Self {
        vec3(self.x.abs(), self.y.abs(), self.z.abs())
    }
    /// The smallest component.
    #[inline(always)]
    pub fn min_element(self) -> T {
        self.x.at_most(self.y).at_most(self.z)
    }
    /// The largest component.
    #[inline(always)]
    pub fn max_element(self) -> T {
        self.x.at_least(self.y).at_least(self.z)
    }
    /// A unit vector at right angles to this unit vector.
    #[inline(always)]
    pub fn perpendicular(self) -> Self {
        let zero = self.x.constant(0.0);
        // One component of a unit vector is at least 1/√3, so the chosen vector is never short.
        let along_x = self.x.abs().above(zero.constant(0.57));
        Self::select(along_x, vec3(self.y, -self.x, zero), vec3(zero, self.z, -self.y)).normalize_or_zero()
    }
    #[doc(hidden)]
    #[inline(always)]
    pub fn select(mask: T::Mask, yes: Self, no: Self) -> Self {
        vec3(T::select(mask, yes.x, no.x), T::select(mask, yes.y, no.y), T::select(mask, yes.z, no.z))
    }
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = vec3(0.0, 0.0, 0.0);
    /// The unit vector along x.
    pub const X: Self = vec3(1.0, 0.0, 0.0);
    /// The unit vector along y.
    pub const Y: Self = vec3(0.0, 1.0, 0.0);
    /// The unit vector along z.
    pub const Z: Self = vec3(0.0, 0.0, 1.0);

    /// Whether no component is NaN or infinite.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.z.is_finite()
    }
    /// The components in order.
    #[inline(always)]
    pub const fn to_array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }
    /// This vector in every lane.
    #[doc(hidden)]
    #[inline(always)]
    pub fn widen<S: Simd>(self, simd: S) -> Vec3<Wide<S>> {
        vec3(Wide::splat(simd, self.x), Wide::splat(simd, self.y), Wide::splat(simd, self.z))
    }
}

#[doc(hidden)]
impl Vec3<Lanes> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vec3<Wide<S>> {
        vec3(self.x.load(simd), self.y.load(simd), self.z.load(simd))
    }
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        vec3(self.x[lane], self.y[lane], self.z[lane])
    }
    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Vec3) {
        (self.x[lane], self.y[lane], self.z[lane]) = (value.x, value.y, value.z);
    }
}

#[doc(hidden)]
impl<S: Simd> Vec3<Wide<S>> {
    #[inline(always)]
    pub fn store(self) -> Vec3<Lanes> {
        vec3(self.x.store(), self.y.store(), self.z.store())
    }
}

impl<T: Real> Add for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        vec3(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<T: Real> Sub for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        vec3(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<T: Real> Neg for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        vec3(-self.x, -self.y, -self.z)
    }
}

impl<T: Real> Mul<T> for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        vec3(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<S: Simd> Mul<f32> for Vec3<Wide<S>> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * self.x.constant(factor)
    }
}

impl<T: Real> Div<T> for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn div(self, divisor: T) -> Self {
        vec3(self.x / divisor, self.y / divisor, self.z / divisor)
    }
}

impl<T: Real> AddAssign for Vec3<T> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Real> SubAssign for Vec3<T> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl std::iter::Sum for Vec3 {
    fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
        vectors.fold(Self::ZERO, Add::add)
    }
}

/// Axis 0 is x, 1 is y and any other is z.
impl<T> Index<usize> for Vec3<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, axis: usize) -> &T {
        match axis {
            0 => &self.x,
            1 => &self.y,
            _ => &self.z,
        }
    }
}

impl<T> IndexMut<usize> for Vec3<T> {
    #[inline(always)]
    fn index_mut(&mut self, axis: usize) -> &mut T {
        match axis {
            0 => &mut self.x,
            1 => &mut self.y,
            _ => &mut self.z,
        }
    }
}

impl From<[f32; 3]> for Vec3 {
    #[inline(always)]
    fn from([x, y, z]: [f32; 3]) -> Self {
        vec3(x, y, z)
    }
}

impl From<Vec3> for [f32; 3] {
    fn from(vector: Vec3) -> Self {
        vector.to_array()
    }
}

impl From<mint::Vector3<f32>> for Vec3 {
    fn from(vector: mint::Vector3<f32>) -> Self {
        vec3(vector.x, vector.y, vector.z)
    }
}

impl From<Vec3> for mint::Vector3<f32> {
    fn from(vector: Vec3) -> Self {
        vector.to_array().into()
    }
}
