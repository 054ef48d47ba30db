//! Sixteen lanes of `f32`, offering only the operations whose bits are the same everywhere.

use crate::Real;
use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};
use serde::{Deserialize, Serialize};
use std::ops::{Add, AddAssign, BitAnd, BitOr, Deref, DerefMut, Div, Mul, Neg, Not, Sub, SubAssign};

/// The width of every kernel, whatever the processor's own.
pub const LANES: usize = 16;

/// Sixteen values in memory: one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// Brings the values into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide(f32x16::load_array_ref(simd, &self.0))
    }

    /// The sum, taken in lane order.
    #[inline]
    pub fn sum(&self) -> f32 {
        self.0.iter().sum()
    }

    /// The largest value.
    #[inline]
    pub fn largest(&self) -> f32 {
        self.0.iter().fold(f32::NEG_INFINITY, |largest, value| value.at_least(largest))
    }
}

impl Deref for Lanes {
    type Target = [f32; LANES];
    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Sixteen values in registers.
#[derive(Clone, Copy, Debug)]
pub struct Wide<S: Simd>(pub(crate) f32x16<S>);

impl<S: Simd> Wide<S> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self(f32x16::splat(simd, value))
    }

    /// The first sixteen values of a slice.
    #[inline(always)]
    pub fn from_slice(simd: S, values: &[f32]) -> Self {
        Self(f32x16::from_slice(simd, &values[..LANES]))
    }

    /// The values in memory.
    #[inline(always)]
    pub fn store(self) -> Lanes {
        Lanes(self.0.to_array())
    }

    /// The smallest of the values, which must not be NaN. The sign of a zero may differ between levels.
    #[inline(always)]
    pub fn least(self) -> f32 {
        self.0.reduce_min()
    }

    /// Whether the processor's own minimum and maximum pick the operand that [`Real`] specifies.
    #[inline(always)]
    fn has_ordered_extrema(self) -> bool {
        cfg!(target_arch = "x86_64") && !self.0.simd.level().is_fallback()
    }
}

impl<S: Simd> Real for Wide<S> {
    type Mask = Mask<S>;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.0.simd, value)
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }
    #[inline(always)]
    fn below(self, other: Self) -> Mask<S> {
        Mask(self.0.simd_lt(other.0))
    }
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self(mask.0.select(yes.0, no.0))
    }
    #[inline(always)]
    fn at_most(self, limit: Self) -> Self {
        match self.has_ordered_extrema() {
            true => Self(self.0.min(limit.0)),
            false => Self::select(self.below(limit), self, limit),
        }
    }
    #[inline(always)]
    fn at_least(self, limit: Self) -> Self {
        match self.has_ordered_extrema() {
            true => Self(self.0.max(limit.0)),
            false => Self::select(self.above(limit), self, limit),
        }
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
        impl<S: Simd> $operator<f32> for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(self.constant(other))
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> AddAssign for Wide<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Simd> SubAssign for Wide<S> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Sixteen truth values.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(mask32x16<S>);

impl<S: Simd> Mask<S> {
    const FILLS_ONE_REGISTER: bool = size_of::<S::f32s>() == size_of::<Lanes>();

    /// Set in the first `count` lanes.
    #[inline(always)]
    pub fn first(simd: S, count: usize) -> Self {
        const NUMBERS: Lanes = Lanes([0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.]);
        NUMBERS.load(simd).below(Wide::splat(simd, count.min(LANES) as f32))
    }

    /// One bit a lane, lane 0 lowest.
    #[inline(always)]
    pub fn bits(self) -> u16 {
        self.0.to_bitmask() as u16
    }

    /// Moves the set lanes of `values` to the front of `out` and counts them. `out` needs room for
    /// sixteen, and what follows the kept values there is unspecified.
    #[inline(always)]
    pub fn pack(self, values: Wide<S>, out: &mut [f32]) -> usize {
        let (simd, out) = (self.0.token(), &mut out[..LANES]);
        if Self::FILLS_ONE_REGISTER {
            values.0.compress(self.0).store_slice(out);
            return self.bits().count_ones() as usize;
        }
        let (masks, halves) = (simd.split_mask32x16(self.0), simd.split_f32x16(values.0));
        // Two overlapping stores cost less than joining the halves in registers.
        let low = (masks.0.to_bitmask() as u8).count_ones() as usize;
        halves.0.compress(masks.0).store_slice(&mut out[..8]);
        halves.1.compress(masks.1).store_slice(&mut out[low..low + 8]);
        low + (masks.1.to_bitmask() as u8).count_ones() as usize
    }

    /// [`Self::pack`] for the first sixteen of `values`.
    #[inline(always)]
    pub fn pack_indices(self, values: &[u32], out: &mut [u32]) -> usize {
        let (simd, out) = (self.0.token(), &mut out[..LANES]);
        let values = u32x16::from_slice(simd, &values[..LANES]);
        if Self::FILLS_ONE_REGISTER {
            values.compress(self.0).store_slice(out);
            return self.bits().count_ones() as usize;
        }
        let (masks, halves) = (simd.split_mask32x16(self.0), simd.split_u32x16(values));
        let low = (masks.0.to_bitmask() as u8).count_ones() as usize;
        halves.0.compress(masks.0).store_slice(&mut out[..8]);
        halves.1.compress(masks.1).store_slice(&mut out[low..low + 8]);
        low + (masks.1.to_bitmask() as u8).count_ones() as usize
    }
}

/// The lanes of `mask` that a batch of `count` uses, one at a time.
#[inline(always)]
pub fn set_lanes(mask: u16, count: usize) -> impl Iterator<Item = usize> + Clone {
    let mut bits = u32::from(mask) & ((1 << count) - 1);
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

impl<S: Simd> BitAnd for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<S: Simd> BitOr for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<S: Simd> Not for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dispatcher, SimdLevel, dispatch};

    #[inline(always)]
    fn awkward<T: Real>(a: T, b: T) -> [T; 4] {
        [a.at_most(b), a.at_least(b), a.inverse_or_zero(), a.positive_part()]
    }

    #[test]
    fn every_level_gives_the_scalar_bits_on_signed_zeros_and_nan() {
        let values = [0.0, -0.0, f32::NAN, 1.5];
        let a = Lanes(std::array::from_fn(|lane| values[lane % 4]));
        let b = Lanes(std::array::from_fn(|lane| values[lane / 4]));
        for dispatcher in SimdLevel::available().filter_map(Dispatcher::new) {
            let wide = dispatch!(dispatcher, simd => awkward(a.load(simd), b.load(simd)).map(Wide::store));
            for lane in 0..LANES {
                let scalar = awkward(a[lane], b[lane]).map(f32::to_bits);
                assert_eq!(wide.map(|lanes| lanes[lane].to_bits()), scalar, "{dispatcher:?}, lane {lane}");
            }
        }
    }

    #[test]
    fn packing_keeps_the_chosen_lanes_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for dispatcher in SimdLevel::available().filter_map(Dispatcher::new).cycle().take(400) {
            let values = Lanes(std::array::from_fn(|_| random.f32()));
            let indices = values.map(f32::to_bits);
            let (mut kept, mut kept_indices) = ([0.0; LANES], [0; LANES]);
            let counts = dispatch!(dispatcher, simd => {
                let mask = values.load(simd).below(Wide::splat(simd, 0.5));
                (mask.pack(values.load(simd), &mut kept), mask.pack_indices(&indices, &mut kept_indices))
            });
            let expected: Vec<f32> = values.iter().copied().filter(|&value| value < 0.5).collect();
            assert_eq!(kept[..counts.0], expected);
            assert_eq!(kept_indices.map(f32::from_bits)[..counts.1], expected);
        }
    }
}
