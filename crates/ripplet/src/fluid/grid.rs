//! Sorts particles into columns, so that neighbours are short runs of the sorted order.
//!
//! A key is a particle's column, as wide as the kernel's support, then its height in whole spacings.
//! There is no table of cells: runs are found by searching the keys, so memory follows the particle
//! count whatever the extent of the scene.

use super::kernel::SUPPORT;
use super::{Liquid, Survey};
use crate::{Aabb, Vec3, vec3};
use ripplet_compute::{Keyed, LANES, Mask, RadixSorter, Real, Record, Simd, Team, Wide, dispatch, gather};
use std::ops::Range;

ripplet_compute::shader!("grid.wgsl", constants[SUPPORT]);

const BLOCK: usize = 2048;
/// Cells further than this from the origin are merged, which keeps three coordinates within one key.
const FURTHEST_CELL: f32 = 1_000_000.0;
/// The tallest run, in spacings.
const TALLEST_RUN: u64 = 7;
/// Adding this to a smaller number leaves a whole one, which is then the low bits.
const WHOLE: f32 = 8_388_608.0;

#[derive(Default)]
pub(super) struct Grid {
    /// Each key with the particle's index before sorting.
    pub keys: Vec<Keyed>,
    sorter: RadixSorter,
    /// The lowest key that each occupied column could have, with its first particle. Then comes one past them all.
    columns: Vec<(u64, usize)>,
    pub origin: Vec3,
    pub spacing: f32,
    lowest_cell: Vec3,
    /// Columns are sorted into slabs across x, and rows within those. In a liquid that is much longer along z the slabs
    /// go across that, so that they are small and neighbours stay near in memory.
    is_along_z: bool,
    /// The bits of a key below its row, and below its slab.
    row_shift: u32,
    slab_shift: u32,
    /// Sorted positions in solver units, with a batch of padding.
    pub coordinates: Vec3<Vec<f32>>,
}

/// The nine columns round the one that a search is in.
#[derive(Default)]
pub(super) struct Surroundings {
    column: Option<u64>,
    /// Where the search for each slab of three ended, among the occupied columns.
    hints: [usize; 3],
    /// What is left of each: runs rise through a column, so these only shrink from below.
    columns: [Range<usize>; 9],
}

#[inline(always)]
fn cell<T: Real>(position: Vec3<T>) -> Vec3<T> {
    vec3(floor(position.x * (1.0 / SUPPORT)), floor(position.y), floor(position.z * (1.0 / SUPPORT)))
}

/// It needs no call on plain x86-64, and stops at the furthest cell.
#[inline(always)]
fn floor<T: Real>(value: T) -> T {
    let near = value.at_most(value.constant(FURTHEST_CELL)).at_least(value.constant(-FURTHEST_CELL));
    let rounded = (near + 1.5 * WHOLE) - 1.5 * WHOLE;
    rounded - value.constant(1.0).only(rounded.above(near))
}

impl Grid {
    #[inline]
    pub fn to_solver(&self, position: Vec3) -> Vec3 {
        (position - self.origin) * (1.0 / self.spacing)
    }

    /// A cell's slab, height and row.
    #[inline(always)]
    fn in_key_order<T>(&self, cell: Vec3<T>) -> Vec3<T> {
        if self.is_along_z { vec3(cell.z, cell.y, cell.x) } else { cell }
    }

    pub fn sort(&mut self, team: Team, liquid: &Liquid, survey: &Survey) {
        (self.origin, self.spacing) = (survey.origin, liquid.spacing);
        // Spare cells on every side, so that a neighbour's key never borrows from another coordinate.
        self.lowest_cell = cell(self.to_solver(survey.bounds.min)) - Vec3::splat(SUPPORT.ceil());
        let extent = cell(self.to_solver(survey.bounds.max)) - self.lowest_cell + Vec3::splat(SUPPORT.ceil());
        self.is_along_z = extent.z > 2.0 * extent.x;
        let [slab_bits, y_bits, row_bits] =
            self.in_key_order(extent).to_array().map(|cells| (cells as u32).max(1).ilog2() + 1);
        (self.row_shift, self.slab_shift) = (y_bits, y_bits + row_bits);

        let mut keys = std::mem::take(&mut self.keys);
        keys.resize(liquid.particles.len(), Keyed::default());
        team.for_chunks(&mut keys, BLOCK, |first, keys| {
            let positions = liquid.particles.positions[first..].chunks(LANES);
            dispatch!(team.simd, simd => for ((keys, positions), first) in keys.chunks_mut(LANES).zip(positions).zip((first as u32..).step_by(LANES)) {
                let (position, _) = gather(simd, #[inline(always)] |lane| Record::new(positions[lane.min(positions.len() - 1)], 0.0));
                let cells = cell((position - self.origin.widen(simd)) * (1.0 / self.spacing)) - self.lowest_cell.widen(simd);
                let cells = self.in_key_order(cells + Vec3::splat(WHOLE).widen(simd)).store();
                for (lane, key) in (0..LANES).zip(keys) {
                    let [slab, y, row] = cells.lane(lane).to_array().map(|cell| u64::from(cell.to_bits() - WHOLE.to_bits()));
                    *key = Keyed { key: slab << self.slab_shift | row << self.row_shift | y, index: first + lane as u32 };
                }
            });
        });
        self.sorter.sort(team, &mut keys, self.slab_shift + slab_bits);
        self.keys = keys;
        self.columns.clear();
        let mut start = 0;
        while let Some(first) = self.keys.get(start) {
            let column = first.key >> self.row_shift << self.row_shift;
            self.columns.push((column, start));
            start = seek(&self.keys, start, |entry| entry.key < column + (1 << self.row_shift));
        }
        self.columns.push((u64::MAX, start));
        for axis in 0..3 {
            self.coordinates[axis].resize(self.keys.len() + LANES, 0.0);
        }
    }

    #[inline]
    pub fn position(&self, particle: usize) -> Vec3 {
        vec3(self.coordinates.x[particle], self.coordinates.y[particle], self.coordinates.z[particle])
    }

    /// Cuts the pack that starts at `first` into compact runs, each in one column.
    #[inline]
    pub fn runs(&self, first: usize) -> impl Iterator<Item = Range<usize>> {
        let (mut start, end) = (first, (first + LANES).min(self.keys.len()));
        std::iter::from_fn(move || {
            let lowest = self.keys[start..end].first()?.key;
            let highest = (lowest + TALLEST_RUN).min(lowest | ((1 << self.row_shift) - 1));
            let length = match self.keys[end - 1].key <= highest {
                true => end - start,
                false => self.keys[start..end].iter().filter(|entry| entry.key <= highest).count(),
            };
            start += length;
            Some(start - length..start)
        })
    }

    /// Sixteen positions from `first` on.
    #[inline(always)]
    pub fn positions<S: Simd>(&self, simd: S, first: usize) -> Vec3<Wide<S>> {
        let Vec3 { x, y, z } = &self.coordinates;
        vec3(
            Wide::from_slice(simd, &x[first..]),
            Wide::from_slice(simd, &y[first..]),
            Wide::from_slice(simd, &z[first..]),
        )
    }

    /// The box of a run.
    #[inline(always)]
    pub fn bounds<S: Simd>(&self, simd: S, run: &Range<usize>) -> Aabb {
        let (positions, counts) = (self.positions(simd, run.start), Mask::first(simd, run.len()));
        let beyond = Vec3::splat(f32::MAX).widen(simd);
        let (low, high) = (Vec3::select(counts, positions, beyond), Vec3::select(counts, -positions, beyond));
        Aabb {
            min: vec3(low.x.least(), low.y.least(), low.z.least()),
            max: -vec3(high.x.least(), high.y.least(), high.z.least()),
        }
    }

    /// Visits at least the particles within the kernel's support of a point, in solver units.
    pub fn visit_around(&self, point: Vec3, mut visit: impl FnMut(usize)) {
        let [slab, y, row] =
            self.in_key_order(cell(point) - self.lowest_cell).to_array().map(|cell| cell as i64);
        let (reach, heights, rows) =
            (SUPPORT.ceil() as i64, 1 << self.row_shift, 1 << (self.slab_shift - self.row_shift));
        let (low, high) = ((y - reach).max(0), (y + reach + 1).min(heights));
        let columns = ((slab - 1).max(0)..=slab + 1).flat_map(|slab| {
            ((row - 1).max(0)..rows.min(row + 2)).map(move |row| (slab * rows + row) as u64)
        });
        for column in columns.filter(|_| low < high).map(|column| column * heights as u64) {
            let start = self.keys.partition_point(|entry| entry.key < column + low as u64);
            (start..seek(&self.keys, start, |entry| entry.key < column + high as u64)).for_each(&mut visit);
        }
    }

    /// The starts of batches of sixteen, with their lengths, that hold every neighbour of a run that reaches up to `top`.
    /// Runs must come in order.
    #[inline(always)]
    pub fn visit_candidates<S: Simd>(
        &self,
        simd: S,
        (run, top): (&Range<usize>, f32),
        around: &mut Surroundings,
        mut visit: impl FnMut(usize, usize),
    ) {
        let column = self.keys[run.start].key >> self.row_shift << self.row_shift;
        if around.column.replace(column) != Some(column) {
            for ((slab, ranges), hint) in (0..).zip(around.columns.chunks_mut(3)).zip(&mut around.hints) {
                let first =
                    column + (slab << self.slab_shift) - (1 << self.slab_shift) - (1 << self.row_shift);
                *hint = seek(&self.columns, *hint, |column| column.0 < first);
                let mut place = *hint;
                for (row, range) in (0..).zip(ranges) {
                    let (key, start) = self.columns[place];
                    place += usize::from(key == first + (row << self.row_shift));
                    *range = start..self.columns[place].1;
                }
            }
        }
        // Heights are in order only by their cells, so the limits are whole. Past the furthest cell there are none.
        let (heights, lowest) = (&self.coordinates.y, floor(self.coordinates.y[run.start]) - SUPPORT.ceil());
        let lowest = Wide::splat(simd, if lowest > -FURTHEST_CELL { lowest } else { f32::MIN });
        let ceiling =
            Some(floor(top + (SUPPORT + 0.01)) + 1.0).filter(|&top| top <= FURTHEST_CELL).unwrap_or(f32::MAX);
        for column in &mut around.columns {
            loop {
                let low = Wide::from_slice(simd, &heights[column.start..]).below(lowest);
                let skipped = (low.bits().trailing_ones() as usize).min(column.len());
                column.start += skipped;
                if skipped < LANES {
                    break;
                }
            }
            let mut next = column.start;
            while next < column.end && heights[next] < ceiling {
                visit(next, column.end - next);
                next += LANES;
            }
        }
    }
}

/// The first place from `hint` on that is not too early, by leaps and then by halving.
#[inline]
fn seek<T>(items: &[T], hint: usize, is_early: impl Fn(&T) -> bool) -> usize {
    let (rest, mut stride) = (&items[hint..], 2);
    while stride < rest.len() && is_early(&rest[stride]) {
        stride *= 4;
    }
    hint + rest[..stride.min(rest.len())].partition_point(is_early)
}
