//! Scan, sort and reduction, and lists whose length only the device knows.
//!
//! A list is made in two passes: one counts what each item gives, a scan turns the counts into places, and the other writes
//! there. What does not fit is left out and counted. The host then makes room, and has the whole stage run again.

use super::recorder::{SIZES, WIDEST};
use super::{Fetched, GROUP, Gpu};

pub(super) const LISTS: usize = 16;
pub(super) const LAUNCHES: usize = SIZES as usize + LISTS;
/// The fewest items for one group of a scan or a sort, and the most groups.
const BLOCK: usize = 2048;
const MOST_BLOCKS: usize = 2048;
const DIGIT_BITS: u32 = 8;

crate::shader! {
    "primitives.wgsl", constants [WIDEST, SIZES], parts [scan::SHADER, sort::SHADER, reduce::SHADER]
}

mod scan {
    crate::shader!("../scan.wgsl");
}

mod sort {
    crate::shader!("../sort.wgsl", constants[DIGITS = 1u32 << super::DIGIT_BITS]);
}

mod reduce {
    crate::shader!("reduce.wgsl");
}

/// How many items there are: a number, or the length of a [`List`].
#[derive(Clone, Copy)]
pub struct Count {
    /// There are no more than this.
    pub most: usize,
    pub(super) list: Option<u32>,
}

impl From<usize> for Count {
    fn from(most: usize) -> Self {
        Self { most, list: None }
    }
}

impl From<&List> for Count {
    fn from(list: &List) -> Self {
        Self { most: list.capacity, list: Some(list.number) }
    }
}

impl Count {
    /// For `count_of` in a kernel whose own count is another.
    pub fn argument(self) -> (u32, u32) {
        (self.most as u32, self.list.unwrap_or(u32::MAX))
    }

    fn blocks(self) -> usize {
        self.most.div_ceil(BLOCK).clamp(1, MOST_BLOCKS)
    }
}

/// A list that kernels make.
pub struct List {
    number: u32,
    /// The room that its buffers must have.
    pub capacity: usize,
    /// As of the last [`Self::fits`].
    pub length: usize,
}

impl List {
    /// What to [fetch](Gpu::fetch) for [`Self::fits`].
    pub const LENGTHS: (&str, usize) = ("list_lengths", LISTS);

    /// Whether all its items had room. If not, it now has.
    pub fn fits(&mut self, lengths: &Fetched) -> bool {
        self.length = lengths.items::<u32>().nth(self.number as usize).unwrap_or(0) as usize;
        let fits = self.length <= self.capacity;
        if !fits {
            self.capacity = self.length + self.length / 4;
        }
        fits
    }
}

impl Gpu {
    /// An empty list.
    pub fn new_list(&mut self) -> List {
        assert!((self.lists as usize) < LISTS);
        self.lists += 1;
        List { number: self.lists - 1, capacity: GROUP, length: 0 }
    }

    /// Replaces each count by the sum of those before it. The sum of all follows them, and is the length of `list`.
    pub fn scan(&mut self, counts: &str, count: impl Into<Count>, list: Option<&List>) {
        let (count, made) = (count.into(), list.map_or(Count::from(0), Count::from));
        self.reserve(counts, count.most + 1);
        self.alias("scan_values", counts);
        self.reserve("scan_totals", count.blocks());
        if count.blocks() > 1 {
            self.run_groups("total_blocks", count.blocks(), (count.argument(),));
        }
        self.run_groups("scan_blocks", count.blocks(), (count.argument(), made.argument()));
    }

    /// Sorts pairs of a key and an index by the lowest `bits` of the keys. Equal keys keep their order.
    pub fn sort(&mut self, pairs: &str, count: impl Into<Count>, bits: u32) {
        let (count, digits) = (count.into(), 1 << DIGIT_BITS);
        // Each list has its own spare, or all would grow to the size of the longest.
        self.choose(&["sort_output"], &self.context.program.buffers[self.context.program.buffer(pairs)].name);
        self.alias("sort_input", pairs);
        self.reserve_all(&["sort_input", "sort_output"], count.most);
        self.reserve("digit_places", digits * count.blocks() + 1);
        for shift in (0..bits).step_by(DIGIT_BITS as usize) {
            if count.blocks() > 1 {
                self.run_groups("count_digits", count.blocks(), (count.argument(), shift));
                self.scan("digit_places", digits * count.blocks(), None);
            }
            self.run_groups("distribute", count.blocks(), (count.argument(), shift));
            self.swap("sort_input", "sort_output");
        }
    }

    /// Finds where each key below `keys` starts among sorted pairs, and where the last one ends.
    pub fn find_starts(&mut self, pairs: &str, count: impl Into<Count>, starts: &str, keys: usize) {
        self.reserve(starts, keys + 1);
        self.alias("sort_input", pairs);
        self.alias("scan_values", starts);
        self.run("find_starts", keys + 1, (count.into().argument(),));
    }

    /// Makes room for `width` calls of `tally` by each lane of a kernel over `count` items.
    pub fn reserve_tallies(&mut self, count: usize, width: usize) {
        self.reserve("tallies", count.div_ceil(GROUP) * width);
    }

    /// Combines those tallies into the start of `totals`. The first `sums` are added, and of the rest the largest is taken.
    pub fn total(&mut self, count: usize, [sums, width]: [usize; 2]) {
        self.reserve("totals", width);
        self.run_groups("total_tallies", width, (count.div_ceil(GROUP) as u32, sums as u32));
    }
}
