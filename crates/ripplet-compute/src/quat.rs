//! Rotations as unit quaternions.

use crate::{LANES, Lanes, Real, Simd, Vec3, Wide, vec3};
use std::ops::Mul;

/// A rotation. It converts to and from `[x, y, z, w]` and `mint`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Quat<T = f32> {
    /// The axis times the sine of half the angle.
    pub xyz: Vec3<T>,
    /// The cosine of half the angle.
    pub w: T,
}

impl<T: Real> Quat<T> {
    /// The opposite rotation.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self { xyz: -self.xyz, w: self.w }
    }

    /// Turns a vector.
    #[inline(always)]
    pub fn rotate(self, vector: Vec3<T>) -> Vec3<T> {
        let half = self.xyz.cross(vector);
        let twice = half + half;
        vector + twice * self.w + self.xyz.cross(twice)
    }

    /// The length as a four-vector: one for a rotation.
    #[inline(always)]
    pub fn length(self) -> T {
        (self.xyz.length_squared() + self.w * self.w).sqrt()
    }

    /// Scales to unit length.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        let scale = self.w.constant(1.0) / self.length();
        Self { xyz: self.xyz * scale, w: self.w * scale }
    }

    /// The images of the x, y and z axes: the columns of the rotation's matrix.
    #[inline(always)]
    pub fn axes(self) -> [Vec3<T>; 3] {
        let (Vec3 { x, y, z }, w) = (self.xyz, self.w);
        [
            vec3((y * y + z * z) * -2.0 + 1.0, (x * y + w * z) * 2.0, (x * z - w * y) * 2.0),
            vec3((x * y - w * z) * 2.0, (x * x + z * z) * -2.0 + 1.0, (y * z + w * x) * 2.0),
            vec3((x * z + w * y) * 2.0, (y * z - w * x) * 2.0, (x * x + y * y) * -2.0 + 1.0),
        ]
    }

    /// This rotation followed by a small `turn` (axis times angle), to fourth order in the angle.
    #[inline(always)]
    pub fn turned(self, turn: Vec3<T>) -> Self {
        // tan(θ/2) / θ ≈ 1/2 + θ²/24, and normalising does the rest.
        let xyz = turn * (turn.length_squared() * (1.0 / 24.0) + 0.5);
        (Self { xyz, w: self.w.constant(1.0) } * self).normalize()
    }
}

impl Quat<Lanes> {
    /// Into registers.
    #[inline(always)]
    #[doc(hidden)]
    pub fn load<S: Simd>(&self, simd: S) -> Quat<Wide<S>> {
        Quat { xyz: self.xyz.load(simd), w: self.w.load(simd) }
    }
}

impl Default for Quat<Lanes> {
    fn default() -> Self {
        Self { xyz: Vec3::default(), w: Lanes([1.0; LANES]) }
    }
}

impl<S: Simd> Quat<Wide<S>> {
    /// Out of registers.
    #[inline(always)]
    #[doc(hidden)]
    pub fn store(self) -> Quat<Lanes> {
        Quat { xyz: self.xyz.store(), w: self.w.store() }
    }
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self { xyz: Vec3::ZERO, w: 1.0 };

    /// A right-handed turn about `axis`, which need not be of unit length. A zero axis gives NaN.
    pub fn from_axis_angle(axis: impl Into<Vec3>, radians: f32) -> Self {
        let axis = axis.into();
        let (sin, cos) = libm::sincosf(radians * 0.5);
        Self { xyz: axis * (sin / axis.length()), w: cos }
    }

    /// Whether no component is NaN or infinite.
    pub fn is_finite(self) -> bool {
        self.xyz.is_finite() && self.w.is_finite()
    }
}

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `a * b` turns by `b`, then by `a`.
impl<T: Real> Mul for Quat<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            xyz: other.xyz * self.w + self.xyz * other.w + self.xyz.cross(other.xyz),
            w: self.w * other.w - self.xyz.dot(other.xyz),
        }
    }
}

impl From<[f32; 4]> for Quat {
    #[inline(always)]
    fn from([x, y, z, w]: [f32; 4]) -> Self {
        Self { xyz: vec3(x, y, z), w }
    }
}

impl From<Quat> for [f32; 4] {
    #[inline(always)]
    fn from(quat: Quat) -> Self {
        [quat.xyz.x, quat.xyz.y, quat.xyz.z, quat.w]
    }
}

impl From<mint::Quaternion<f32>> for Quat {
    fn from(quat: mint::Quaternion<f32>) -> Self {
        Self { xyz: quat.v.into(), w: quat.s }
    }
}

impl From<Quat> for mint::Quaternion<f32> {
    fn from(quat: Quat) -> Self {
        Self { v: quat.xyz.into(), s: quat.w }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_third_of_a_turn_about_the_diagonal_cycles_the_axes() {
        let turn = Quat::from_axis_angle([1.0, 1.0, 1.0], std::f32::consts::TAU / 3.0);
        assert!((turn.rotate(Vec3::X) - Vec3::Y).length() < 1e-6);
        for (axis, image) in turn.axes().into_iter().zip([Vec3::Y, Vec3::Z, Vec3::X]) {
            assert!((axis - image).length() < 1e-6);
        }
    }

    #[test]
    fn small_turns_add_up_to_the_whole_angle() {
        let turned = (0..10).fold(Quat::IDENTITY, |quat, _| quat.turned(Vec3::Z * 0.2));
        assert!((turned.xyz - Quat::from_axis_angle(Vec3::Z, 2.0).xyz).length() < 2e-5);
    }
}
