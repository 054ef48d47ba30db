//! Equal cells over a set of boxes, and their order along the Z curve.

use crate::{Aabb, Vec3};
use ripplet_compute::Real;

/// Three coordinates of this many bits fill a code.
pub(super) const MOST_BITS: u32 = 21;

/// A box, with what its pairs need to know.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub bounds: Aabb,
    pub id: u32,
    pub is_dynamic: bool,
}

/// Where some boxes are, and how large the largest is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spread {
    /// Around their lowest corners.
    pub corners: Aabb,
    /// A little more than the longest side on each axis.
    pub longest: Vec3,
}

impl Spread {
    pub fn of(items: &[Item]) -> Self {
        let longest = items.iter().fold(Vec3::ZERO, |longest, item| item.bounds.size().max(longest));
        Self {
            corners: Aabb::from_points(items.iter().map(|item| item.bounds.min)),
            longest: longest * 1.000_001,
        }
    }
}

/// Cells are counted from the lowest corner. A point outside belongs to the nearest.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lattice {
    origin: [f64; 3],
    pub cell: f64,
    inverse: f64,
    /// The highest cell on each axis.
    pub last: [u32; 3],
}

impl Lattice {
    /// Cells are larger than `cell` only if an axis would need more than `bits` bits.
    pub fn new(over: Aabb, cell: f32, bits: u32) -> Self {
        let origin = over.min.to_array().map(f64::from);
        let needed = (over.max * 0.5 - over.min * 0.5).max_element() / ((1 << (bits - 1)) - 1) as f32;
        let cell = f64::from(needed.at_least(cell).at_least(1e-30).at_most(f32::MAX));
        let unbounded = Self { origin, cell, inverse: 1.0 / cell, last: [(1 << bits) - 1; 3] };
        Self { last: unbounded.cell_of(over.max), ..unbounded }
    }

    /// The bits that a cell's coordinate needs.
    pub fn bits(&self) -> u32 {
        u32::BITS - (self.last[0] | self.last[1] | self.last[2]).leading_zeros()
    }

    /// A higher point is never in a lower cell, whatever the rounding.
    #[inline]
    pub fn cell_of(&self, point: Vec3) -> [u32; 3] {
        self.cell_below(point, Vec3::ZERO)
    }

    /// The cell of `point - offset`, without the rounding of single precision.
    #[inline]
    pub fn cell_below(&self, point: Vec3, offset: Vec3) -> [u32; 3] {
        [0, 1, 2].map(|axis| {
            let from_origin = f64::from(point[axis]) - f64::from(offset[axis]) - self.origin[axis];
            ((from_origin * self.inverse) as u32).min(self.last[axis])
        })
    }

    /// The cube of `side` cells whose lowest cell is `cell`.
    pub fn cube(&self, cell: [u32; 3], side: u32) -> Aabb {
        let corner = |side: u32| {
            [0, 1, 2].map(|axis| (self.origin[axis] + f64::from(cell[axis] + side) * self.cell) as f32)
        };
        Aabb { min: corner(0).into(), max: corner(side).into() }
    }

    /// The Morton code of the cell of a box's lowest corner: its coordinates' bits, interleaved.
    #[inline]
    pub fn code(&self, bounds: &Aabb) -> u64 {
        let [x, y, z] = self.cell_of(bounds.min).map(|coordinate| {
            let steps = [
                (32, 0x001f_0000_0000_ffff),
                (16, 0x001f_0000_ff00_00ff),
                (8, 0x100f_00f0_0f00_f00f),
                (4, 0x10c3_0c30_c30c_30c3),
                (2, 0x1249_2492_4924_9249),
            ];
            steps.into_iter().fold(u64::from(coordinate), |bits, (shift, mask)| (bits | bits << shift) & mask)
        });
        x | y << 1 | z << 2
    }
}

/// The cell that has this Morton code.
pub(super) fn cell_of_code(code: u64) -> [u32; 3] {
    [0, 1, 2].map(|axis| (0..MOST_BITS).map(|bit| ((code >> (3 * bit + axis) & 1) as u32) << bit).sum())
}
