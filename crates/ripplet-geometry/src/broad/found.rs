//! Gathers pairs from many threads into one sorted list.

use ripplet_compute::{Keyed, RadixSorter, Team};

/// Boxes whose pairs one thread looks for at a time.
const BLOCK: usize = 256;
/// Fewer pairs than this are sorted faster by comparison.
const RADIX_PAIRS: usize = 2048;

#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    blocks: Vec<Vec<[u32; 2]>>,
    all: Vec<Keyed>,
    /// Of an id.
    pub bits: u32,
    sorter: RadixSorter,
}

impl Found {
    /// Has `find` list the pairs of each of `count` boxes, in either order.
    pub fn add(&mut self, team: Team, count: usize, find: impl Fn(usize, &mut Vec<[u32; 2]>) + Sync) {
        let blocks = count.div_ceil(BLOCK);
        self.blocks.resize_with(self.blocks.len().max(blocks), Vec::new);
        team.for_each(self.blocks[..blocks].iter_mut().enumerate(), |(block, found)| {
            (block * BLOCK..count.min((block + 1) * BLOCK)).for_each(|index| find(index, found));
        });
        let key = |[a, b]: [u32; 2]| Keyed {
            key: u64::from(a.min(b)) << self.bits | u64::from(a.max(b)),
            index: 0,
        };
        self.blocks[..blocks].iter_mut().for_each(|block| self.all.extend(block.drain(..).map(key)));
    }

    pub fn sorted(&mut self, team: Team) -> impl Iterator<Item = [u32; 2]> {
        if self.all.len() < RADIX_PAIRS {
            self.all.sort_unstable_by_key(|pair| pair.key);
        } else {
            self.sorter.sort(team, &mut self.all, 2 * self.bits);
        }
        let bits = self.bits;
        self.all.drain(..).map(move |pair| [(pair.key >> bits) as u32, (pair.key & ((1 << bits) - 1)) as u32])
    }
}
