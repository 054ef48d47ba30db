//! The 6 × 6 response of a joint's axes, with the locked ones eliminated.
//!
//! Write L for the locked axes and F for the free. Sweeping the response K = J·M⁻¹·Jᵀ on each locked pivot
//! (Goodnight 1979) leaves
//!
//! ```text
//! LL: −K_LL⁻¹        LF: K_LL⁻¹·K_LF        FF: K_FF − K_FL·K_LL⁻¹·K_LF
//! ```
//!
//! The first solves all the locked axes at once. The second is what they must add to an impulse on a free
//! axis to stay still. The third is that axis's response while they do: a door's, about its hinge.

use ripplet_compute::{Lanes, Real, Simd, Wide};

pub(super) type Six<S> = [Wide<S>; 6];

/// The lower triangle, row by row.
#[derive(Clone, Default)]
pub(super) struct Block([Lanes; 21]);

#[inline(always)]
pub(super) const fn at(i: usize, j: usize) -> usize {
    if i >= j { i * (i + 1) / 2 + j } else { j * (j + 1) / 2 + i }
}

impl Block {
    /// `locked` is one in the lanes that lock each axis. `any_locked` has a bit for each axis that any does.
    #[inline(always)]
    pub fn eliminate<S: Simd>(&mut self, mut k: [Wide<S>; 21], locked: &Six<S>, any_locked: u8) {
        let zero = k[0].constant(0.0);
        // A light body far from its anchor, or one with locked axes, makes K singular to rounding.
        let floors = [
            (k[at(0, 0)] + k[at(1, 1)] + k[at(2, 2)]) * 2e-6,
            (k[at(3, 3)] + k[at(4, 4)] + k[at(5, 5)]) * 2e-6,
        ];
        for axis in 0..6 {
            k[at(axis, axis)] += floors[axis / 3];
        }
        Self::sweep::<S, 0>(&mut k, locked, any_locked, zero);
        Self::sweep::<S, 1>(&mut k, locked, any_locked, zero);
        Self::sweep::<S, 2>(&mut k, locked, any_locked, zero);
        Self::sweep::<S, 3>(&mut k, locked, any_locked, zero);
        Self::sweep::<S, 4>(&mut k, locked, any_locked, zero);
        Self::sweep::<S, 5>(&mut k, locked, any_locked, zero);
        for (stored, entry) in self.0.iter_mut().zip(&k) {
            *stored = entry.store();
        }
    }

    #[inline(always)]
    fn sweep<S: Simd, const PIVOT: usize>(
        k: &mut [Wide<S>; 21],
        locked: &Six<S>,
        any_locked: u8,
        zero: Wide<S>,
    ) {
        if any_locked >> PIVOT & 1 == 0 {
            return;
        }
        let is_locked = locked[PIVOT].above(zero);
        let inverse = k[at(PIVOT, PIVOT)].inverse_or_zero().only(is_locked);
        let mut column = [zero; 6];
        for (i, entry) in column.iter_mut().enumerate() {
            *entry = k[at(i, PIVOT)];
        }
        for i in (0..6).filter(|&i| i != PIVOT) {
            let ratio = column[i] * inverse;
            for j in (0..=i).filter(|&j| j != PIVOT) {
                k[at(i, j)] -= ratio * column[j];
            }
            k[at(i, PIVOT)] = Wide::select(is_locked, ratio, column[i]);
        }
        k[at(PIVOT, PIVOT)] = Wide::select(is_locked, -inverse, column[PIVOT]);
    }

    /// The product with a vector that is zero but for the three axes from `FIRST` on.
    #[inline(always)]
    pub fn times<S: Simd, const FIRST: usize>(&self, simd: S, part: [Wide<S>; 3]) -> Six<S> {
        let mut product = [part[0]; 6];
        for (i, sum) in product.iter_mut().enumerate() {
            *sum = self.0[at(i, FIRST)].load(simd) * part[0]
                + self.0[at(i, FIRST + 1)].load(simd) * part[1]
                + self.0[at(i, FIRST + 2)].load(simd) * part[2];
        }
        product
    }
}
