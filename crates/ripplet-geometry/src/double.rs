//! A double-precision vector, for sums and tests that single precision cannot carry.

use crate::{Vec3, vec3};
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Double(pub [f64; 3]);

impl Double {
    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline]
    pub fn cross(self, other: Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The unit vector in this direction, or zero if there is none.
    #[inline]
    pub fn direction(self) -> Vec3 {
        let length = self.length();
        if length > 0.0 { (self * (1.0 / length)).rounded() } else { Vec3::ZERO }
    }

    /// The unit vector in this direction, or `fallback` if there is none.
    #[inline]
    pub fn unit_or(self, fallback: Self) -> Self {
        let length = self.length();
        if length > 0.0 { self * (1.0 / length) } else { fallback }
    }

    #[inline]
    pub fn rounded(self) -> Vec3 {
        vec3(self.0[0] as f32, self.0[1] as f32, self.0[2] as f32)
    }

    /// A triangle's normal times twice its area.
    #[inline]
    pub fn area_vector(corners: [Vec3; 3]) -> Self {
        let [a, b, c] = corners.map(Self::from);
        (b - a).cross(c - a)
    }
}

impl From<Vec3> for Double {
    #[inline]
    fn from(vector: Vec3) -> Self {
        Self([vector.x.into(), vector.y.into(), vector.z.into()])
    }
}

impl Add for Double {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }
}

impl Sub for Double {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }
}

impl Mul<f64> for Double {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}
