//! Symmetric 3 × 3 matrices: inertia tensors and effective masses.

use crate::{Lanes, Quat, Real, Simd, Vec3, Wide, vec3};
use serde::{Deserialize, Serialize};
use std::ops::{Add, Mul};

/// A symmetric 3 × 3 matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sym3<T = f32> {
    /// The entries xx, yy and zz.
    pub diagonal: Vec3<T>,
    /// The entries yz, zx and xy: each on the axis that it leaves out.
    pub off_diagonal: Vec3<T>,
}

impl<T: Real> Sym3<T> {
    /// A matrix with nothing off its diagonal.
    #[inline(always)]
    pub fn from_diagonal(diagonal: Vec3<T>) -> Self {
        Self { diagonal, off_diagonal: Vec3::splat(diagonal.x.constant(0.0)) }
    }

    /// The outer product `v vᵀ`.
    #[inline(always)]
    pub fn outer(v: Vec3<T>) -> Self {
        Self { diagonal: v.scale(v), off_diagonal: vec3(v.y * v.z, v.z * v.x, v.x * v.y) }
    }

    /// Every entry times `factor`.
    #[inline(always)]
    pub fn scaled(self, factor: T) -> Self {
        Self { diagonal: self.diagonal * factor, off_diagonal: self.off_diagonal * factor }
    }

    /// `Aᵀ · self · A` for the matrix `A` with these columns.
    #[inline(always)]
    pub fn congruent(self, [a, b, c]: [Vec3<T>; 3]) -> Self {
        let (image_a, image_b, image_c) = (self * a, self * b, self * c);
        Self {
            diagonal: vec3(a.dot(image_a), b.dot(image_b), c.dot(image_c)),
            off_diagonal: vec3(b.dot(image_c), c.dot(image_a), a.dot(image_b)),
        }
    }

    /// The inverse of a positive definite matrix, or zero for a singular one.
    #[inline(always)]
    pub fn inverse_or_zero(self) -> Self {
        // Scaling first keeps the determinant of a tiny or a huge inertia within range.
        let scale = self.diagonal.max_element().inverse_or_zero();
        let Self { diagonal: d, off_diagonal: o } = self.scaled(scale);
        let cofactors = Self {
            diagonal: vec3(d.y * d.z - o.x * o.x, d.z * d.x - o.y * o.y, d.x * d.y - o.z * o.z),
            off_diagonal: vec3(o.y * o.z - d.x * o.x, o.z * o.x - d.y * o.y, o.x * o.y - d.z * o.z),
        };
        let determinant =
            d.x * cofactors.diagonal.x + o.z * cofactors.off_diagonal.z + o.y * cofactors.off_diagonal.y;
        cofactors.scaled(determinant.inverse_or_zero() * scale)
    }

    /// The tensor of a body that has turned by `rotation`: `R · self · Rᵀ`.
    #[inline(always)]
    pub fn rotated(self, rotation: Quat<T>) -> Self {
        self.congruent(rotation.inverse().axes())
    }
}

#[doc(hidden)]
impl Sym3<Lanes> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Sym3<Wide<S>> {
        Sym3 { diagonal: self.diagonal.load(simd), off_diagonal: self.off_diagonal.load(simd) }
    }
}

#[doc(hidden)]
impl<S: Simd> Sym3<Wide<S>> {
    #[inline(always)]
    pub fn store(self) -> Sym3<Lanes> {
        Sym3 { diagonal: self.diagonal.store(), off_diagonal: self.off_diagonal.store() }
    }
}

impl<T: Real> Add for Sym3<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            diagonal: self.diagonal + other.diagonal,
            off_diagonal: self.off_diagonal + other.off_diagonal,
        }
    }
}

impl<T: Real> Mul<Vec3<T>> for Sym3<T> {
    type Output = Vec3<T>;
    #[inline(always)]
    fn mul(self, v: Vec3<T>) -> Vec3<T> {
        let Self { diagonal: d, off_diagonal: o } = self;
        vec3(
            d.x * v.x + o.z * v.y + o.y * v.z,
            o.z * v.x + d.y * v.y + o.x * v.z,
            o.y * v.x + o.x * v.y + d.z * v.z,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotated_tensor_keeps_its_eigenvalues_and_inverts_at_any_scale() {
        let rotation = Quat::from_axis_angle([1.0, 2.0, 3.0], 0.7);
        for scale in [1e-18, 1.0, 1e18] {
            let tensor = Sym3::from_diagonal(vec3(1.0, 2.0, 5.0) * scale).rotated(rotation);
            let axis = rotation.rotate(Vec3::Z);
            assert!((tensor * axis / scale - axis * 5.0).length() < 1e-5);
            let vector = vec3(0.3, -1.0, 2.0);
            assert!((tensor.inverse_or_zero() * (tensor * vector) - vector).length() < 1e-5);
        }
    }
}
