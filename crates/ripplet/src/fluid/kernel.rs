//! The smoothing kernel between particles, in units of the spacing.
//!
//! It is the Kaiser-Bessel window of order two (Lewitt 1990), cut short to a polynomial in r², so it
//! needs no root and no division:
//!
//! ```text
//! w = t²·Σ cₙtⁿ,   t = 1 − r²/R²,   cₙ = cₙ₋₁·α²/(4n(n + 2))
//! ```
//!
//! Particles under pressure resist shear as far as the kernel can see their lattice, and a body that
//! is a little heavier than the liquid then hangs in it. For a given radius, this window sees least.
//!
//! It sees so little that two particles at one place would cost nothing, and stirred particles would pair off. So a
//! neighbour, but not the particle itself, also adds a small core, too narrow to reach the next site of a lattice.

use ripplet_compute::Real;

ripplet_compute::shader!("kernel.wgsl", constants [SUPPORT, CORE, CORE_WEIGHT, TERMS, COEFFICIENTS = SERIES.0]);

/// R: the kernel is zero beyond this many spacings.
pub(super) const SUPPORT: f32 = 2.15;
/// α: the larger, the narrower the kernel.
const TAPER: f32 = 9.4;
const TERMS: usize = 8;
/// The core's radius in spacings, and its weight at the centre.
const CORE: f32 = 0.7;
const CORE_WEIGHT: f32 = 0.02;

/// Scaled so that the weights sum to one on a cubic lattice.
const SERIES: Series = Series::new(1.0 / Series::new(1.0).on_lattice().density);
pub(super) const LATTICE: Lattice = SERIES.on_lattice();

/// What the kernel sums to round one site of a cubic lattice.
pub(super) struct Lattice {
    density: f32,
    /// What a particle adds to its own density.
    pub own_weight: f32,
    /// What the layers to one side add, and so what a wall half a spacing away must add instead.
    pub side_weight: f32,
    /// Σ w·r². Then Σ w·(vⱼ − vᵢ) is this over six, times the Laplacian.
    pub second_moment: f32,
    /// Σ |∇w|²: the solver's diagonal, for particles of unit mass.
    pub diagonal: f32,
    /// Σ f
    pub factors: f32,
    /// Σ f·r⁴/15, which is Σ f·x²·y² averaged over all axes.
    pub fourth_moment: f32,
}

/// The coefficients of w/t² and of f/t, for the factor f in ∇ᵢw = f·(xⱼ − xᵢ).
struct Series([[f32; 2]; TERMS]);

impl Series {
    const fn new(mut coefficient: f32) -> Self {
        let (mut terms, mut n) = ([[0.0; 2]; TERMS], 0);
        while n < TERMS {
            terms[n] = [coefficient, coefficient * 2.0 * (n + 2) as f32 / (SUPPORT * SUPPORT)];
            n += 1;
            coefficient *= TAPER * TAPER / (4 * n * (n + 2)) as f32;
        }
        Self(terms)
    }

    const fn on_lattice(&self) -> Lattice {
        let mut sums = Lattice {
            density: 0.0,
            own_weight: 0.0,
            side_weight: 0.0,
            second_moment: 0.0,
            diagonal: 0.0,
            factors: 0.0,
            fourth_moment: 0.0,
        };
        let mut site = 0_i32;
        while site < 125 {
            let [x, y, z] = [site % 5 - 2, site / 5 % 5 - 2, site / 25 - 2];
            let square = (x * x + y * y + z * z) as f32;
            let t = 1.0 - square / (SUPPORT * SUPPORT);
            let (mut weight, mut factor, mut power, mut n) = (0.0, 0.0, t, 0);
            while t > 0.0 && n < TERMS {
                (weight, factor) = (weight + self.0[n][0] * power * t, factor + self.0[n][1] * power);
                (power, n) = (power * t, n + 1);
            }
            sums.density += weight;
            sums.own_weight += if square == 0.0 { weight } else { 0.0 };
            sums.side_weight += if x > 0 { weight } else { 0.0 };
            sums.second_moment += weight * square;
            sums.diagonal += factor * factor * square;
            sums.factors += if square == 0.0 { 0.0 } else { factor };
            sums.fourth_moment += factor * square * square / 15.0;
            site += 1;
        }
        sums
    }
}

/// The weight w and the factor f at the `square` of a distance. Both are zero where `counts` is false.
#[inline(always)]
pub(super) fn weight_and_factor<T: Real>(square: T, counts: T::Mask) -> (T, T) {
    let t = (square * (-1.0 / (SUPPORT * SUPPORT)) + 1.0).positive_part().only(counts);
    let core = (square * (-1.0 / (CORE * CORE)) + 1.0).positive_part().only(counts);
    (
        series::<0, T>(t) * (t * t) + core * core * CORE_WEIGHT,
        series::<1, T>(t) * t + core * (4.0 * CORE_WEIGHT / (CORE * CORE)),
    )
}

/// Estrin's scheme: Horner's one long chain would leave the processor waiting.
#[inline(always)]
fn series<const K: usize, T: Real>(t: T) -> T {
    let (t2, c) = (t * t, &SERIES.0);
    let low = (t * c[1][K] + c[0][K]) + (t * c[3][K] + c[2][K]) * t2;
    low + ((t * c[5][K] + c[4][K]) + (t * c[7][K] + c[6][K]) * t2) * (t2 * t2)
}

/// The speed of a wave one particle high, under Earth's gravity and a surface tension over density in m³/s².
pub(super) fn ripple_speed(spacing: f32, capillarity: f32) -> f32 {
    (9.81 * spacing + capillarity / spacing).sqrt()
}

/// The least kinematic viscosity, in m²/s. It damps motion too fine for the particles to represent, and
/// vanishes with the spacing.
pub(super) fn numerical_viscosity(spacing: f32, capillarity: f32) -> f32 {
    0.02 * spacing * ripple_speed(spacing, capillarity)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lattice_has_unit_density_and_the_factor_is_the_slope() {
        let squares = (0..343).map(|n: i32| [n % 7, n / 7 % 7, n / 49].map(|k| (k - 3) * (k - 3)));
        let density: f32 = squares.map(|[x, y, z]| weight_and_factor((x + y + z) as f32, true).0).sum();
        assert!((density - CORE_WEIGHT - 1.0).abs() < 1e-5);
        let at = |distance: f32| weight_and_factor(distance * distance, true);
        for distance in [0.3, 0.9, 1.2, 1.8] {
            let slope = (at(distance - 0.002).0 - at(distance + 0.002).0) / 0.004;
            assert!((at(distance).1 * distance - slope).abs() < 1e-4);
        }
    }
}
