//! The arithmetic that one number and sixteen lanes have in common.

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

/// An `f32`, or sixteen of them. Each lane of a result has the bits that the scalar form gives.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    /// The result of a comparison.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    /// `value` in every lane. It takes `self` because lanes carry the proof of their SIMD level.
    fn constant(self, value: f32) -> Self;
    /// The correctly rounded square root.
    fn sqrt(self) -> Self;
    /// The magnitude.
    fn abs(self) -> Self;
    /// `self < other`, false for NaN.
    fn below(self, other: Self) -> Self::Mask;
    /// `yes` where `mask` is set and `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// `self > other`, false for NaN.
    #[inline(always)]
    fn above(self, other: Self) -> Self::Mask {
        other.below(self)
    }

    /// The smaller of the two; `limit` if they are equal or either is NaN.
    #[inline(always)]
    fn at_most(self, limit: Self) -> Self {
        Self::select(self.below(limit), self, limit)
    }

    /// The larger of the two; `limit` if they are equal or either is NaN.
    #[inline(always)]
    fn at_least(self, limit: Self) -> Self {
        Self::select(self.above(limit), self, limit)
    }

    /// `self` where it is positive, and zero elsewhere.
    #[inline(always)]
    fn positive_part(self) -> Self {
        self.at_least(self.constant(0.0))
    }

    /// `self` where `mask` is set, and zero elsewhere.
    #[inline(always)]
    fn only(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, self.constant(0.0))
    }

    /// `1 / self` where `self` is a positive normal number, and zero elsewhere.
    #[inline(always)]
    fn inverse_or_zero(self) -> Self {
        (self.constant(1.0) / self).only(self.above(self.constant(f32::MIN_POSITIVE)))
    }

    /// The angle of the point (`x`, `self`), within 4e-7 rad; zero at the origin.
    #[inline(always)]
    fn angle(self, x: Self) -> Self {
        use std::f32::consts::{FRAC_PI_2, PI};
        let zero = self.constant(0.0);
        let (rise, run) = (self.abs(), x.abs());
        let t = rise.at_most(run) / rise.at_least(run).at_least(self.constant(f32::MIN_POSITIVE));
        let square = t * t;
        let mut sum = self.constant(0.002_866_225_7);
        for coefficient in ARCTANGENT {
            sum = sum * square + coefficient;
        }
        let octant = sum * t;
        let quadrant = Self::select(rise.above(run), -octant + FRAC_PI_2, octant);
        let half = Self::select(x.below(zero), -quadrant + PI, quadrant);
        Self::select(self.below(zero), -half, half)
    }
}

/// Abramowitz and Stegun 4.4.49: atan(t) / t as a polynomial in t², for t from 0 to 1, without its highest term.
pub(crate) const ARCTANGENT: [f32; 8] = [
    -0.016_165_737,
    0.042_909_615,
    -0.075_289_64,
    0.106_562_64,
    -0.142_089,
    0.199_935_51,
    -0.333_331_46,
    1.0,
];

impl Real for f32 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f32) -> f32 {
        value
    }
    #[inline(always)]
    fn sqrt(self) -> f32 {
        f32::sqrt(self)
    }
    #[inline(always)]
    fn abs(self) -> f32 {
        f32::abs(self)
    }
    #[inline(always)]
    fn below(self, other: f32) -> bool {
        self < other
    }
    #[inline(always)]
    fn select(mask: bool, yes: f32, no: f32) -> f32 {
        if mask { yes } else { no }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angle_matches_libm_all_round_the_circle() {
        for step in -1000..=1000 {
            let (y, x) = libm::sincosf(step as f32 * 0.003_14);
            let exact = libm::atan2(f64::from(y), f64::from(x));
            assert!((f64::from((y * 7.0).angle(x * 7.0)) - exact).abs() < 4e-7, "at {exact}");
        }
        assert_eq!(0.0.angle(0.0), 0.0);
    }
}
