//! Sorts particles into columns, so that neighbours are short runs of the sorted order.
//!
//! A key is a particle's column, as wide as the kernel's support, then its height in whole spacings.
//! There is no table of cells: runs are found by searching the keys, so memory follows the particle
//! count whatever the extent of the scene.

use super::kernel::SUPPORT;
use super::{Liquid, Survey};
use crate::{Aabb, Vec3, vec3};
use ripplet_compute::{Keyed, LANES, RadixSorter, Team};
use std::ops::Range;

const BLOCK: usize = 2048;
/// Cells further than this from the origin are merged, which keeps three coordinates within one key.
const FURTHEST_CELL: f32 = 1_000_000.0;
/// The tallest run, in spacings.
const TALLEST_RUN: u64 = 7;
/// Particles too low to be neighbours are skipped this many at a time.
const STRIDE: usize = 8;

#[derive(Default)]
pub(super) struct Grid {
    /// Each key with the particle's index before sorting.
    pub keys: Vec<Keyed>,
    sorter: RadixSorter,
    pub origin: Vec3,
    pub spacing: f32,
    lowest_cell: Vec3,
    /// The bits of a key below its z, and below its x.
    z_shift: u32,
    x_shift: u32,
    /// Sorted positions in solver units, with a batch of padding.
    pub coordinates: Vec3<Vec<f32>>,
}

/// The nine columns round the one that a search is in.
#[derive(Default)]
pub(super) struct Surroundings {
    column: Option<u64>,
    /// What is left of each: runs rise through a column, so these only shrink from below.
    columns: [Range<usize>; 9],
}

fn cell(position: Vec3) -> Vec3 {
    let scaled = position.scale(vec3(1.0 / SUPPORT, 1.0, 1.0 / SUPPORT));
    let near = scaled.min(Vec3::splat(FURTHEST_CELL)).max(Vec3::splat(-FURTHEST_CELL));
    // Truncating and correcting is a floor that needs no call on plain x86-64.
    near.to_array().map(|value| (value as i32 - i32::from((value as i32 as f32) > value)) as f32).into()
}

impl Grid {
    #[inline]
    pub fn to_solver(&self, position: Vec3) -> Vec3 {
        (position - self.origin) * (1.0 / self.spacing)
    }

    pub fn sort(&mut self, team: Team, liquid: &Liquid, survey: &Survey) {
        (self.origin, self.spacing) = (survey.origin, liquid.spacing);
        // Spare cells on every side, so that a neighbour's key never borrows from another coordinate.
        self.lowest_cell = cell(self.to_solver(survey.bounds.min)) - Vec3::splat(SUPPORT.ceil());
        let extent = cell(self.to_solver(survey.bounds.max)) - self.lowest_cell + Vec3::splat(SUPPORT.ceil());
        let [x_bits, y_bits, z_bits] = extent.to_array().map(|cells| (cells as u32).max(1).ilog2() + 1);
        (self.z_shift, self.x_shift) = (y_bits, y_bits + z_bits);

        let mut keys = std::mem::take(&mut self.keys);
        keys.resize(liquid.particles.len(), Keyed::default());
        team.for_chunks(&mut keys, BLOCK, |first, keys| {
            for ((key, &position), index) in
                keys.iter_mut().zip(&liquid.particles.positions[first..]).zip(first as u32..)
            {
                let [x, y, z] = (cell(self.to_solver(position)) - self.lowest_cell)
                    .to_array()
                    .map(|cell| cell as i32 as u64);
                *key = Keyed { key: x << self.x_shift | z << self.z_shift | y, index };
            }
        });
        self.sorter.sort(team, &mut keys, self.x_shift + x_bits);
        self.keys = keys;
        for axis in 0..3 {
            self.coordinates[axis].resize(self.keys.len() + LANES, 0.0);
        }
    }

    #[inline]
    pub fn position(&self, particle: usize) -> Vec3 {
        vec3(self.coordinates.x[particle], self.coordinates.y[particle], self.coordinates.z[particle])
    }

    /// Cuts the pack that starts at `first` into compact runs, each in one column, with their boxes.
    #[inline]
    pub fn runs(&self, first: usize) -> impl Iterator<Item = (Range<usize>, Aabb)> {
        let (mut start, end) = (first, (first + LANES).min(self.keys.len()));
        std::iter::from_fn(move || {
            let lowest = self.keys[start..end].first()?.key;
            let highest = (lowest + TALLEST_RUN).min(lowest | ((1 << self.z_shift) - 1));
            let run =
                start..start + self.keys[start..end].iter().filter(|entry| entry.key <= highest).count();
            start = run.end;
            Some((run.clone(), Aabb::from_points(run.map(|particle| self.position(particle)))))
        })
    }

    /// Visits at least the particles within the kernel's support of a point, in solver units.
    pub fn visit_around(&self, point: Vec3, mut visit: impl FnMut(usize)) {
        let [x, y, z] = (cell(point) - self.lowest_cell).to_array().map(|cell| cell as i64);
        let (reach, heights, rows) =
            (SUPPORT.ceil() as i64, 1 << self.z_shift, 1 << (self.x_shift - self.z_shift));
        let (low, high) = ((y - reach).max(0), (y + reach + 1).min(heights));
        let columns = ((x - 1).max(0)..=x + 1)
            .flat_map(|x| ((z - 1).max(0)..rows.min(z + 2)).map(move |z| (x * rows + z) as u64));
        for column in columns.filter(|_| low < high).map(|column| column * heights as u64) {
            let start = self.keys.partition_point(|entry| entry.key < column + low as u64);
            (start..self.seek(start, column + high as u64)).for_each(&mut visit);
        }
    }

    /// The first place from `hint` on whose key is at least `key`, by doubling and then halving.
    #[inline]
    fn seek(&self, hint: usize, key: u64) -> usize {
        let (rest, mut stride) = (&self.keys[hint..], 16);
        while stride < rest.len() && rest[stride].key < key {
            stride *= 4;
        }
        hint + rest[..stride.min(rest.len())].partition_point(|entry| entry.key < key)
    }

    /// The starts of batches of sixteen, with their lengths, that hold every neighbour of a run.
    /// Runs must come in order.
    #[inline(always)]
    pub fn visit_candidates(
        &self,
        run: &Range<usize>,
        around: &mut Surroundings,
        mut visit: impl FnMut(usize, usize),
    ) {
        let heights = (1 << self.z_shift) - 1;
        let (lowest, highest) = (self.keys[run.start].key, self.keys[run.end - 1].key);
        let column = lowest & !heights;
        if around.column.replace(column) != Some(column) {
            for (slab, columns) in (0..).zip(around.columns.chunks_mut(3)) {
                let first = column + (slab << self.x_shift) - (1 << self.x_shift) - (1 << self.z_shift);
                let mut start = self.seek(columns[0].start, first);
                for (next, range) in (1..).zip(columns) {
                    *range = start..self.seek(start, first + (next << self.z_shift));
                    start = range.end;
                }
            }
        }
        let reach = SUPPORT.ceil() as u64;
        let (floor, ceiling) = ((lowest & heights) - reach, (highest & heights) + reach);
        for column in &mut around.columns {
            let keys = &self.keys[..column.end];
            while keys.get(column.start + STRIDE - 1).is_some_and(|entry| entry.key & heights < floor) {
                column.start += STRIDE;
            }
            let mut next = column.start;
            while keys.get(next).is_some_and(|entry| entry.key & heights <= ceiling) {
                visit(next, column.end - next);
                next += LANES;
            }
        }
    }
}
