//! Builds the spatial structures over the buffer `boxes`, and finds the pairs that overlap.

use crate::BroadMethod;
use ripplet_compute::gpu::{Gpu, List};

const CODE_BITS: u32 = 30;

/// A linear BVH. Kernels search the one that was chosen last.
pub struct BoxTree {
    owner: &'static str,
    count: usize,
}

/// Leaves the spread of the boxes in `totals`.
fn measure(gpu: &mut Gpu, count: usize) {
    gpu.reserve_tallies(count, 3);
    gpu.run("measure_boxes", count, ());
    gpu.total(count, [1, 3]);
}

fn sort_along_curve(gpu: &mut Gpu, count: usize) {
    measure(gpu, count);
    gpu.reserve("box_keys", count);
    gpu.run("code_boxes", count, ());
    gpu.sort("box_keys", count, CODE_BITS);
}

impl BoxTree {
    /// `owner` names its buffers.
    pub fn new(owner: &'static str) -> Self {
        Self { owner, count: 0 }
    }

    /// Makes it the tree that kernels search, and `boxes` its own.
    pub fn select(&self, gpu: &mut Gpu) {
        gpu.choose(&["boxes", "tree_nodes", "tree_parents"], self.owner);
        gpu.alias("tree_words", "tree_nodes");
    }

    /// The same, with room for so many boxes.
    pub fn choose(&self, gpu: &mut Gpu, count: usize) {
        self.select(gpu);
        gpu.reserve("boxes", count);
    }

    /// Builds it anew.
    pub fn build(&mut self, gpu: &mut Gpu, count: usize) {
        self.count = count;
        sort_along_curve(gpu, count);
        gpu.clear("tree_nodes", 2 * count);
        gpu.reserve("tree_parents", 2 * count);
        gpu.run("link_branches", count, ());
        gpu.run("fit_leaves", count, ());
    }

    /// Follows the boxes, and keeps its structure.
    pub fn refit(&self, gpu: &mut Gpu) {
        gpu.run("empty_branches", self.count.saturating_sub(1), ());
        gpu.run("fit_leaves", self.count, ());
    }
}

/// Lists the overlapping `pairs` of which one or both are marked in `box_is_dynamic`. Each is its lowest dynamic box and
/// the other, and they are sorted.
pub struct PairFinder {
    tree: BoxTree,
    /// The length of `pairs`.
    pub pairs: List,
}

impl PairFinder {
    /// With no boxes.
    pub fn new(gpu: &mut Gpu) -> Self {
        Self { tree: BoxTree::new("pairs"), pairs: gpu.new_list() }
    }

    /// Makes `boxes` its own, with room for so many.
    pub fn choose(&self, gpu: &mut Gpu, count: usize) {
        self.tree.choose(gpu, count);
        gpu.reserve("box_is_dynamic", count);
    }

    /// The two methods that are serial by nature get the linear BVH, which finds the same pairs.
    pub fn find(&mut self, gpu: &mut Gpu, method: BroadMethod, count: usize) {
        let bits = (count.max(32).ilog2() + 1).div_ceil(3);
        let kernel = match method {
            BroadMethod::HashedGrid => {
                measure(gpu, count);
                gpu.reserve("box_keys", count);
                gpu.run("hash_boxes", count, (bits,));
                gpu.sort("box_keys", count, 3 * bits + 1);
                gpu.find_starts("box_keys", count, "bucket_starts", (1 << (3 * bits)) + 1);
                "pair_by_grid"
            }
            BroadMethod::Octree => {
                sort_along_curve(gpu, count);
                gpu.clear("octree_cells", 2 * count + 1);
                gpu.run("link_cells", count, ());
                gpu.run("fit_cells", count, ());
                "pair_by_octree"
            }
            _ => {
                self.tree.build(gpu, count);
                "pair_by_tree"
            }
        };
        gpu.reserve("pair_starts", count + 1);
        gpu.reserve("pairs", self.pairs.capacity);
        let run = |gpu: &mut Gpu, room: usize| match method {
            BroadMethod::HashedGrid => gpu.run(kernel, count, (room as u32, bits)),
            _ => gpu.run(kernel, count, (room as u32,)),
        };
        run(gpu, 0);
        gpu.scan("pair_starts", count, Some(&self.pairs));
        run(gpu, self.pairs.capacity);
    }
}
