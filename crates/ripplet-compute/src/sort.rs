//! A stable, parallel, least-significant-digit radix sort.

use crate::{SharedSlice, Team, exclusive_scan};

const SMALLEST_BLOCK: usize = 2048;
const WIDEST_DIGIT: u32 = 10;

/// An index and the key that it is sorted by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keyed {
    /// What to sort by.
    pub key: u64,
    /// What the key belongs to.
    pub index: u32,
}

/// Holds the sort's buffers, so that sorting again allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct RadixSorter {
    spare: Vec<Keyed>,
    counts: Vec<u32>,
    offsets: Vec<u32>,
}

impl RadixSorter {
    /// Sorts by the lowest `bits` bits of the keys. Equal keys keep their order.
    pub fn sort(&mut self, team: Team, items: &mut Vec<Keyed>, bits: u32) {
        let passes = bits.min(u64::BITS).div_ceil(WIDEST_DIGIT);
        self.spare.resize(items.len(), Keyed::default());
        for pass in 0..passes {
            let width = bits.min(u64::BITS).div_ceil(passes);
            self.distribute(team, items, pass * width, 1 << width);
            std::mem::swap(items, &mut self.spare);
        }
    }

    fn distribute(&mut self, team: Team, items: &[Keyed], shift: u32, digits: usize) {
        let digit = |item: &Keyed| (item.key >> shift) as usize & (digits - 1);
        // A stable sort has one result, so its blocks may follow the threads.
        let size = items.len().div_ceil(2 * team.threads()).max(SMALLEST_BLOCK);
        let blocks = items.len().div_ceil(size);
        self.counts.clear();
        self.counts.resize(blocks * digits, 0);
        team.for_each(items.chunks(size).zip(self.counts.chunks_mut(digits)), |(block, counts)| {
            block.iter().for_each(|item| counts[digit(item)] += 1);
        });

        // Scanning digit by digit, and block by block within a digit, makes the sort stable.
        let counts = &self.counts;
        self.offsets.clear();
        self.offsets
            .extend((0..digits).flat_map(|d| (0..blocks).map(move |block| counts[block * digits + d])));
        exclusive_scan(team, &mut self.offsets);

        #[allow(unsafe_code)]
        // SAFETY: the scan gives each block its own range of places for each digit.
        let sorted = unsafe { SharedSlice::new(&mut self.spare) };
        let offsets = &self.offsets;
        team.for_each(
            items.chunks(size).zip(self.counts.chunks_mut(digits)).enumerate(),
            |(b, (block, next))| {
                next.iter_mut().enumerate().for_each(|(d, place)| *place = offsets[d * blocks + b]);
                for item in block {
                    let place = &mut next[digit(item)];
                    sorted.set(*place as usize, *item);
                    *place += 1;
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dispatcher, Pool};

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let (pool, mut random) = (Pool::new(3, Dispatcher::default()), fastrand::Rng::with_seed(2));
        let mut sorter = RadixSorter::default();
        for (length, bits) in [(0, 8), (5, 0), (100, 3), (30_000, 17), (20_000, 64)] {
            let key = |random: u64| random.checked_shr(64 - bits).unwrap_or(0);
            let mut items: Vec<_> =
                (0..length).map(|index| Keyed { key: key(random.u64(..)), index }).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.key);
            pool.run(|team| sorter.sort(team, &mut items, bits));
            assert_eq!(items, expected);
        }
    }
}
