//! A hashed grid. Each box is in the cell of its lowest corner, and no box is larger than a cell.

use super::lattice::{Item, Lattice, MOST_BITS, Spread};
use super::sorted::{Sorted, Structure};
use crate::{Aabb, Vec3};
use ripplet_compute::Team;

ripplet_compute::shader!("grid.wgsl");

#[derive(Clone, Debug, Default)]
pub(super) struct HashedGrid {
    table: Table,
    longest: Vec3,
    sorted: Sorted,
    /// Where each bucket's items start, and where the last one's end.
    starts: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Table {
    lattice: Lattice,
    bits: u32,
    strides: [u32; 2],
}

impl Table {
    /// Cells are counted row by row and wrapped round the table, so that neighbours are near in memory.
    #[inline]
    fn bucket(&self, [x, y, z]: [u32; 3]) -> usize {
        let count =
            x.wrapping_add(y.wrapping_mul(self.strides[0])).wrapping_add(z.wrapping_mul(self.strides[1]));
        count as usize & ((1 << self.bits) - 1)
    }
}

impl Structure for HashedGrid {
    fn build(&mut self, team: Team, items: &[Item], _: f32) {
        let Spread { corners, longest } = Spread::of(items);
        let lattice = Lattice::new(corners, longest.max_element(), MOST_BITS);
        let bits = (2 * items.len()).next_power_of_two().ilog2();
        // Where there are far more cells than buckets, round strides could pile rows on each other.
        let [columns, rows, layers] = lattice.last.map(|last| u64::from(last) + 1);
        let is_sparse = columns * rows > (8 << bits) / layers;
        let strides =
            if is_sparse { [0x9e37_79b1, 0x85eb_ca6b] } else { [columns as u32, (columns * rows) as u32] };
        let table = Table { lattice, bits, strides };
        (self.table, self.longest) = (table, longest);
        self.sorted.sort_by(team, items, bits, |bounds| table.bucket(lattice.cell_of(bounds.min)) as u64);
        self.starts.clear();
        for (keyed, index) in self.sorted.keys.iter().zip(0..) {
            self.starts.resize(keyed.key as usize + 1, index);
        }
        self.starts.resize((1 << bits) + 1, items.len() as u32);
    }

    fn items(&self) -> &[Item] {
        &self.sorted.items
    }

    #[inline]
    fn search(&self, region: &Aabb, first: usize, mut visit: impl FnMut(&Item)) {
        let (lattice, items) = (&self.table.lattice, &self.sorted.items);
        let (low, high) = (lattice.cell_below(region.min, self.longest), lattice.cell_of(region.max));
        let [columns, rows, layers] = [0, 1, 2].map(|axis| u64::from(high[axis] - low[axis]) + 1);
        if columns * rows * layers > items.len() as u64 {
            return items[first..].iter().filter(|item| item.bounds.overlaps(region)).for_each(visit);
        }
        for z in low[2]..high[2] + 1 {
            for y in low[1]..high[1] + 1 {
                // A row of cells is a run of buckets, which may wrap round.
                let (start, buckets) = (self.table.bucket([low[0], y, z]), self.starts.len() - 1);
                let end = start + columns as usize;
                for [from, to] in [[start, end.min(buckets)], [0, end.saturating_sub(buckets)]] {
                    let run = items.get(first.max(self.starts[from] as usize)..self.starts[to] as usize);
                    // Other rows share these buckets.
                    let is_found = |item: &&Item| {
                        item.bounds.overlaps(region) && lattice.cell_of(item.bounds.min)[1..] == [y, z]
                    };
                    run.unwrap_or_default().iter().filter(is_found).for_each(&mut visit);
                }
            }
        }
    }

    fn visit_structure(&self, visit: &mut impl FnMut(Aabb, u32)) {
        let lattice = &self.table.lattice;
        let mut cells: Vec<[u32; 3]> =
            self.items().iter().map(|item| lattice.cell_of(item.bounds.min)).collect();
        cells.sort_unstable();
        cells.dedup();
        cells.into_iter().for_each(|cell| visit(lattice.cube(cell, 1), 0));
    }
}
