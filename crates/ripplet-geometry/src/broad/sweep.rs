//! Sweep and prune. One sweep through a volume meets a whole slice of it for every box, so space is cut
//! into columns along the sweep, and each is swept alone (Liu, Harada, Lee and Kim, 2010).

use super::lattice::{Item, Lattice, Spread};
use super::sorted::{Sorted, Structure};
use crate::{Aabb, Vec3};
use ripplet_compute::{Keyed, Team};

/// The width of a column, in the longest sides of the boxes. Most boxes are then in one or two.
const WIDTH: f32 = 4.0;
/// Places along the sweep to each such side.
const STEPS: f32 = 8.0;
/// For each of a key's three parts.
const BITS: u32 = 21;

#[derive(Clone, Debug, Default)]
pub(super) struct Columns {
    layout: Layout,
    longest: Vec3,
    /// A box is there once for each column that it is in.
    sorted: Sorted,
}

#[derive(Clone, Copy, Debug, Default)]
struct Layout {
    /// The two across the columns, then that of the sweep.
    axes: [usize; 3],
    across: Lattice,
    along: Lattice,
    place_bits: u32,
}

impl Layout {
    #[inline]
    fn column(&self, point: Vec3) -> [u32; 2] {
        let cell = self.across.cell_of(point);
        [cell[self.axes[0]], cell[self.axes[1]]]
    }

    #[inline]
    fn number(&self, [u, v]: [u32; 2]) -> u64 {
        u64::from(u) * (u64::from(self.across.last[self.axes[1]]) + 1) + u64::from(v)
    }

    /// Of `point - offset`, in the column with this number.
    #[inline]
    fn key(&self, number: u64, point: Vec3, offset: Vec3) -> u64 {
        number << self.place_bits | u64::from(self.along.cell_below(point, offset)[self.axes[2]])
    }

    #[inline]
    fn numbers(&self, bounds: &Aabb) -> impl Iterator<Item = u64> + use<'_> {
        let (low, high) = (self.column(bounds.min), self.column(bounds.max));
        (low[0]..high[0] + 1).flat_map(move |u| (low[1]..high[1] + 1).map(move |v| self.number([u, v])))
    }
}

impl Columns {
    /// Visits what overlaps `region` from index `first` up to key `last`. An overlap may be in several
    /// columns, and belongs to that of its lowest corner.
    #[inline]
    fn scan(&self, region: &Aabb, first: usize, last: u64, mut visit: impl FnMut(&Item)) {
        let entries = self.sorted.keys[first..].iter().zip(&self.sorted.items[first..]);
        for (keyed, item) in entries.take_while(|(keyed, _)| keyed.key <= last) {
            if item.bounds.overlaps(region) {
                let owner = self.layout.number(self.layout.column(item.bounds.min.max(region.min)));
                if owner == keyed.key >> self.layout.place_bits {
                    visit(item);
                }
            }
        }
    }
}

impl Structure for Columns {
    fn build(&mut self, team: Team, items: &[Item], _: f32) {
        let Spread { corners, longest } = Spread::of(items);
        let axis = (0..3).find(|&axis| corners.size()[axis] == corners.size().max_element()).unwrap_or(0);
        let [across, along] =
            [WIDTH, 1.0 / STEPS].map(|sides| Lattice::new(corners, sides * longest.max_element(), BITS));
        let layout =
            Layout { axes: [(axis + 1) % 3, (axis + 2) % 3, axis], across, along, place_bits: along.bits() };
        (self.layout, self.longest) = (layout, longest);
        self.sorted.keys.clear();
        for (Item { bounds, .. }, index) in items.iter().zip(0..) {
            let keyed = |number| Keyed { key: layout.key(number, bounds.min, Vec3::ZERO), index };
            layout.numbers(bounds).for_each(|number| self.sorted.keys.push(keyed(number)));
        }
        let last = layout.key(layout.number(layout.column(corners.max)), corners.max, Vec3::ZERO);
        self.sorted.sort(team, items, u64::BITS - last.leading_zeros());
    }

    fn items(&self) -> &[Item] {
        &self.sorted.items
    }

    fn search(&self, region: &Aabb, first: usize, mut visit: impl FnMut(&Item)) {
        let (layout, keys) = (&self.layout, &self.sorted.keys);
        let (low, high) = (layout.column(region.min), layout.column(region.max));
        if u64::from(high[0] - low[0] + 1) * u64::from(high[1] - low[1] + 1) > keys.len() as u64 / 16 {
            return self.scan(region, first, u64::MAX, visit);
        }
        for number in layout.numbers(region) {
            let start = layout.key(number, region.min, self.longest);
            let first = first.max(keys.partition_point(|keyed| keyed.key < start));
            self.scan(region, first, layout.key(number, region.max, Vec3::ZERO), &mut visit);
        }
    }

    #[inline]
    fn partners(&self, index: usize, visit: impl FnMut(&Item)) {
        let (bounds, number) =
            (&self.sorted.items[index].bounds, self.sorted.keys[index].key >> self.layout.place_bits);
        self.scan(bounds, index + 1, self.layout.key(number, bounds.max, Vec3::ZERO), visit);
    }

    fn visit_structure(&self, visit: &mut impl FnMut(Aabb, u32)) {
        let (bits, mut items) = (self.layout.place_bits, self.sorted.items.iter());
        for column in self.sorted.keys.chunk_by(|a, b| a.key >> bits == b.key >> bits) {
            visit(items.by_ref().take(column.len()).fold(Aabb::EMPTY, |all, item| all.union(item.bounds)), 0);
        }
    }
}
