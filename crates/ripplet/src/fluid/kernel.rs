//! The smoothing kernel between particles: the cubic spline, in units of the spacing.

use ripplet_compute::Real;

/// The kernel is zero beyond this many spacings.
pub(super) const SUPPORT: f32 = 2.0;

/// Unscaled, at r = 0 and summed over the 6, 12 and 8 neighbours of a cubic lattice.
const PEAK: f32 = 4.0;
const SHELLS: [f32; 3] = [1.0, 0.201_010_13, 0.019_237_886];
/// Makes the weights sum to one on the lattice.
const SCALE: f32 = 1.0 / (PEAK + 6.0 * SHELLS[0] + 12.0 * SHELLS[1] + 8.0 * SHELLS[2]);

/// What a particle adds to its own density.
pub(super) const OWN_WEIGHT: f32 = SCALE * PEAK;
/// What the next layer of a lattice adds, and so what a wall half a spacing away must add instead.
pub(super) const LAYER_WEIGHT: f32 = SCALE * (SHELLS[0] + 4.0 * SHELLS[1] + 4.0 * SHELLS[2]);
/// Σ w·r² on the lattice. Then Σ w·(vⱼ − vᵢ) is this over six, times the Laplacian.
pub(super) const SECOND_MOMENT: f32 = SCALE * (6.0 * SHELLS[0] + 24.0 * SHELLS[1] + 24.0 * SHELLS[2]);

/// The weight w, and the factor f in ∇ᵢw = f·(xⱼ − xᵢ). `distance` must be positive.
#[inline(always)]
pub(super) fn weight_and_factor<T: Real>(distance: T) -> (T, T) {
    let (outer, inner) = ((-distance + SUPPORT).positive_part(), (-distance + 0.5 * SUPPORT).positive_part());
    let (outer_squared, inner_squared) = (outer * outer * SCALE, inner * inner * (4.0 * SCALE));
    (outer_squared * outer - inner_squared * inner, (outer_squared - inner_squared) * 3.0 / distance)
}

/// The least kinematic viscosity, in m²/s. It damps motion too fine for the particles to represent, and
/// vanishes with the spacing: √(g·spacing) is the speed of a wave one particle high under Earth's gravity.
pub(super) fn numerical_viscosity(spacing: f32) -> f32 {
    crate::tune!("NU", 0.04) * spacing * (9.81 * spacing).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lattice_has_unit_density_and_the_factor_is_the_slope() {
        let sites =
            (0..125).map(|n: i32| [n % 5 - 2, n / 5 % 5 - 2, n / 25 - 2].map(|k| k * k).iter().sum::<i32>());
        let density: f32 = sites
            .filter(|&square| square > 0)
            .map(|square| weight_and_factor((square as f32).sqrt()).0)
            .sum();
        assert!((density + OWN_WEIGHT - 1.0).abs() < 1e-6);
        for distance in [0.3_f32, 0.9, 1.2, 1.8] {
            let slope =
                (weight_and_factor(distance - 0.002).0 - weight_and_factor(distance + 0.002).0) / 0.004;
            assert!((weight_and_factor(distance).1 * distance - slope).abs() < 1e-4);
        }
    }
}
