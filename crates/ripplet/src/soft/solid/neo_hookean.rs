//! The material of a soft body, for a deformation gradient F with the columns fₖ and the determinant J:
//!
//! ```text
//! Ψ = ½·μ·(|F|² − 3) − μ·ln J + ½·λ·(J − 1)²,    ∂Ψ/∂F = μ·F + g(J)·cof F,    g = λ·(J − 1) − μ/J
//! ```
//!
//! For small strains that is Hooke's law. Below a small J, g goes on along its tangent, so a cell that is flat or
//! inside out has a finite force that brings it back.

use crate::Vec3;
use ripplet_compute::Real;

ripplet_compute::shader!("neo_hookean.wgsl", constants[CRUSHED]);

const CRUSHED: f32 = 0.3;

pub(super) type Matrix<T> = [Vec3<T>; 3];

#[derive(Clone, Copy)]
pub(super) struct NeoHookean {
    pub mu: f32,
    pub lambda: f32,
}

/// The stress at one F, and a bound on its slope: `stiffness`·δF + `bulk`·(cof F : δF)·cof F.
pub(super) struct Response<T> {
    pub stress: Matrix<T>,
    pub cofactors: Matrix<T>,
    pub stiffness: T,
    pub bulk: T,
}

/// The sum of the products of their entries.
#[inline(always)]
pub(super) fn contract<T: Real>(a: &Matrix<T>, b: &Matrix<T>) -> T {
    a[0].dot(b[0]) + a[1].dot(b[1]) + a[2].dot(b[2])
}

#[inline(always)]
pub(super) fn times<T: Real>(matrix: &Matrix<T>, vector: Vec3<T>) -> Vec3<T> {
    matrix[0] * vector.x + matrix[1] * vector.y + matrix[2] * vector.z
}

/// a·b
#[inline(always)]
pub(super) fn product<T: Real>(a: &Matrix<T>, b: &Matrix<T>) -> Matrix<T> {
    [times(a, b[0]), times(a, b[1]), times(a, b[2])]
}

/// a + scale·b
#[inline(always)]
pub(super) fn plus<T: Real>(a: &Matrix<T>, b: &Matrix<T>, scale: T) -> Matrix<T> {
    [a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale]
}

#[inline(always)]
pub(super) fn scaled<T: Real>(a: &Matrix<T>, scale: T) -> Matrix<T> {
    [a[0] * scale, a[1] * scale, a[2] * scale]
}

#[inline(always)]
pub(super) fn transposed<T: Real>([a, b, c]: &Matrix<T>) -> Matrix<T> {
    [crate::vec3(a.x, b.x, c.x), crate::vec3(a.y, b.y, c.y), crate::vec3(a.z, b.z, c.z)]
}

#[inline(always)]
pub(super) fn cofactors<T: Real>(&[a, b, c]: &Matrix<T>) -> Matrix<T> {
    [b.cross(c), c.cross(a), a.cross(b)]
}

impl NeoHookean {
    pub fn new(youngs_modulus: f32, poissons_ratio: f32) -> Self {
        let mu = youngs_modulus / (2.0 * (1.0 + poissons_ratio));
        Self { mu, lambda: 2.0 * mu * poissons_ratio / (1.0 - 2.0 * poissons_ratio) }
    }

    #[inline(always)]
    pub fn longitudinal_modulus(&self) -> f32 {
        self.lambda + 2.0 * self.mu
    }

    #[inline(always)]
    pub fn respond<T: Real>(&self, gradient: &Matrix<T>) -> Response<T> {
        let cofactors = cofactors(gradient);
        let volume = gradient[0].dot(cofactors[0]);
        let kept = volume.at_least(volume.constant(CRUSHED));
        let inverse = volume.constant(1.0) / kept;

        let pressure = (volume - 1.0) * self.lambda + ((volume - kept) * inverse - 1.0) * inverse * self.mu;
        // cof F changes by at most about the size of F, and twice that along the direction that swells it.
        let size = (contract(gradient, gradient) * (1.0 / 3.0)).sqrt();
        Response {
            stress: plus(&scaled(gradient, volume.constant(self.mu)), &cofactors, pressure),
            cofactors,
            stiffness: (pressure.abs() + pressure.positive_part()) * size + self.mu,
            bulk: (inverse * inverse - 1.0).positive_part() * self.mu + self.lambda,
        }
    }

    /// The longitudinal modulus at rest, and well above the steepest slope of the stress far from it.
    #[inline(always)]
    pub fn stiffest<T: Real>(&self, gradient: &Matrix<T>) -> T {
        let size = contract(gradient, gradient) * (1.0 / 3.0) - 1.0;
        let swell = gradient[0].dot(gradient[1].cross(gradient[2])) - 1.0;
        ((size * size + swell * swell) * 50.0 + 1.0) * self.longitudinal_modulus()
    }

    /// Ψ, in J/m³.
    pub fn energy(&self, gradient: &Matrix<f32>) -> f64 {
        let [a, b, c] = gradient.map(|column| column.to_array().map(f64::from));
        let volume: f64 = (0..3)
            .map(|at| a[at] * (b[(at + 1) % 3] * c[(at + 2) % 3] - b[(at + 2) % 3] * c[(at + 1) % 3]))
            .sum();
        let kept = if volume > f64::from(CRUSHED) { volume } else { CRUSHED.into() };
        let (beyond, square) =
            (volume / kept - 1.0, [a, b, c].as_flattened().iter().map(|x| x * x).sum::<f64>());
        let logarithm = libm::log(kept) + beyond - 0.5 * beyond * beyond;
        f64::from(self.mu) * (0.5 * (square - 3.0) - logarithm)
            + 0.5 * f64::from(self.lambda) * (volume - 1.0) * (volume - 1.0)
    }
}
