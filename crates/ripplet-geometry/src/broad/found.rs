//! Gathers pairs from many threads into one sorted list.
//!
//! Each thread files its pairs under a range of lower ids. A range's pairs fit in the cache, so they are
//! sorted there, where a sort of the whole list would pass through memory several times.

use ripplet_compute::Team;

/// The most runs that the boxes are cut into, and the fewest boxes in one.
const MOST_BLOCKS: usize = 64;
const SMALLEST_BLOCK: usize = 256;
/// A range has two to this power of ids.
const RANGE_BITS: u32 = 12;

type Pairs = Vec<[u32; 2]>;

#[derive(Clone, Debug, Default)]
struct Block {
    ranges: Vec<Pairs>,
    /// Of the box in hand.
    latest: Pairs,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    blocks: Vec<Block>,
    sorted: Vec<Pairs>,
    merged: Vec<Pairs>,
}

impl Found {
    /// Forgets all pairs, and makes ready for those of so many ids.
    pub fn start(&mut self, ids: usize) {
        self.sorted.resize_with((ids >> RANGE_BITS) + 1, Vec::new);
        self.blocks.iter_mut().flat_map(|block| &mut block.ranges).for_each(Vec::clear);
    }

    /// Has `find` list the pairs of each of `count` boxes, in either order.
    pub fn add(&mut self, team: Team, count: usize, find: impl Fn(usize, &mut Pairs) + Sync) {
        self.add_runs(team, count, 1, find);
    }

    /// The same for `count` runs of about `boxes` each.
    pub fn add_runs(
        &mut self,
        team: Team,
        count: usize,
        boxes: usize,
        find: impl Fn(usize, &mut Pairs) + Sync,
    ) {
        let size = count.div_ceil(MOST_BLOCKS).max(SMALLEST_BLOCK.div_ceil(boxes));
        let (blocks, ranges) = (count.div_ceil(size), self.sorted.len());
        self.blocks.resize_with(self.blocks.len().max(blocks), Block::default);
        team.for_each(self.blocks[..blocks].iter_mut().enumerate(), |(number, block)| {
            block.ranges.resize_with(ranges, Vec::new);
            for index in number * size..count.min((number + 1) * size) {
                find(index, &mut block.latest);
                for [a, b] in block.latest.drain(..) {
                    block.ranges[(a.min(b) >> RANGE_BITS) as usize].push([a.min(b), a.max(b)]);
                }
            }
        });
    }

    /// [`Self::sorted`], with those of the sorted `old` pairs that are `kept`.
    pub fn merge(
        &mut self,
        team: Team,
        old: &[[u32; 2]],
        kept: impl Fn(&[u32; 2]) -> bool + Sync,
    ) -> &[Pairs] {
        self.sorted(team);
        self.merged.resize_with(self.sorted.len(), Vec::new);
        team.for_each(self.merged.iter_mut().zip(&self.sorted).enumerate(), |(range, (merged, found))| {
            let [start, end] = [range, range + 1]
                .map(|range| old.partition_point(|pair| (pair[0] as usize) < range << RANGE_BITS));
            let mut old = old[start..end].iter().filter(|pair| kept(pair)).peekable();
            merged.clear();
            for pair in found {
                merged.extend(std::iter::from_fn(|| old.next_if(|&old| old < pair)));
                merged.push(*pair);
            }
            merged.extend(old);
        });
        &self.merged
    }

    /// The pairs, lower id first, in runs that follow each other.
    pub fn sorted(&mut self, team: Team) -> &[Pairs] {
        team.for_each(self.sorted.iter_mut().enumerate(), |(range, sorted)| {
            sorted.clear();
            self.blocks
                .iter()
                .filter_map(|block| block.ranges.get(range))
                .for_each(|pairs| sorted.extend(pairs));
            sorted.sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
        });
        &self.sorted
    }
}
