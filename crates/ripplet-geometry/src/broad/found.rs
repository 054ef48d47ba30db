//! Gathers pairs from many threads into one sorted list.
//!
//! Each thread files its pairs under a range of lower ids. A range's pairs fit in the cache, so they are
//! sorted there, where a sort of the whole list would pass through memory several times.

use ripplet_compute::Team;

/// The most runs that the boxes are cut into, and the fewest boxes in one.
const MOST_BLOCKS: usize = 64;
const SMALLEST_BLOCK: usize = 64;
/// A range has two to one of these powers of ids. Within them, there are at least eight ranges.
const RANGE_BITS: [u32; 2] = [7, 12];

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
    range_bits: u32,
}

impl Found {
    /// Forgets all pairs, and makes ready for those of so many ids.
    pub fn start(&mut self, ids: usize) {
        self.range_bits = (ids / 8).max(1).ilog2().clamp(RANGE_BITS[0], RANGE_BITS[1]);
        self.sorted.resize_with((ids >> self.range_bits) + 1, Vec::new);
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
                    block.ranges[(a.min(b) >> self.range_bits) as usize].push([a.min(b), a.max(b)]);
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
                .map(|range| old.partition_point(|pair| (pair[0] as usize) < range << self.range_bits));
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
            let filed = || self.blocks.iter().filter_map(|block| block.ranges.get(range));
            // A counting sort by the lower id leaves only each id's few pairs to order.
            let mut ends = [0u32; 1 << RANGE_BITS[1]];
            let (ends, first) = (&mut ends[..1 << self.range_bits], range << self.range_bits);
            filed().for_each(|pairs| pairs.iter().for_each(|&[a, _]| ends[a as usize - first] += 1));
            let total = ends.iter_mut().fold(0, |sum, end| sum + std::mem::replace(end, sum));
            sorted.resize(total as usize, [0; 2]);
            for &pair in filed().flatten() {
                let end = &mut ends[pair[0] as usize - first];
                (sorted[*end as usize], *end) = (pair, *end + 1);
            }
            let mut start = 0;
            for &end in &*ends {
                sorted[std::mem::replace(&mut start, end) as usize..end as usize]
                    .sort_unstable_by_key(|pair| pair[1]);
            }
        });
        &self.sorted
    }
}
