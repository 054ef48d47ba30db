//! Finds a tree's pairs sixteen leaves at a time, for when many boxes have moved.

use super::{Flags, Found};
use crate::bvh::BRANCH;
use crate::{Aabb, Bvh, Vec3};
use ripplet_compute::{LANES, Lanes, Real, Simd, Team, dispatch, set_lanes};

/// The most nodes in a twig.
const NODES: usize = 2 * LANES - 1;
const BLOCK: usize = 32;

/// The leaves of a small subtree, side by side.
#[derive(Clone, Debug, Default)]
struct Twig {
    min: Vec3<Lanes>,
    max: Vec3<Lanes>,
    ids: [u32; LANES],
    root: usize,
    count: usize,
    /// A bit for each leaf that is dynamic, and for each that has moved.
    dynamic: u16,
    moved: u16,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Twigs {
    twigs: Vec<Twig>,
    /// The twig of each node that is the root of one.
    twig_of: Vec<u32>,
}

impl Twig {
    fn fill(&mut self, tree: &Bvh, flags: &[Flags]) {
        (self.count, self.dynamic, self.moved) = (0, 0, 0);
        for node in &tree.nodes[self.root..tree.nodes[self.root].next as usize] {
            if node.item != BRANCH {
                let (lane, flags) = (self.count, flags[node.item as usize]);
                self.min.set_lane(lane, node.bounds.min);
                self.max.set_lane(lane, node.bounds.max);
                self.dynamic |= u16::from(flags.is_dynamic) << lane;
                self.moved |= u16::from(flags.has_moved) << lane;
                (self.ids[lane], self.count) = (node.item, lane + 1);
            }
        }
    }

    #[inline(always)]
    fn overlapping<S: Simd>(&self, simd: S, bounds: Aabb) -> u16 {
        let (above, below) =
            (self.min.load(simd) - bounds.max.widen(simd), bounds.min.widen(simd) - self.max.load(simd));
        let gap = above.max(below).max_element();
        (!gap.above(gap.constant(0.0))).bits()
    }

    /// Lists the pairs with a dynamic box and one that has moved. `other` may be this twig.
    #[inline(always)]
    fn meet<S: Simd>(&self, simd: S, other: &Self, bounds: Aabb, found: &mut Vec<[u32; 2]>) {
        for lane in set_lanes(self.overlapping(simd, bounds), self.count) {
            let all_if = |bits: u16| (bits >> lane & 1).wrapping_neg();
            let later = if self.root == other.root { u16::MAX << lane << 1 } else { u16::MAX };
            let wanted = (other.dynamic | all_if(self.dynamic)) & (other.moved | all_if(self.moved)) & later;
            let met = other.overlapping(simd, Aabb { min: self.min.lane(lane), max: self.max.lane(lane) });
            set_lanes(met & wanted, other.count).for_each(|at| found.push([self.ids[lane], other.ids[at]]));
        }
    }
}

impl Twigs {
    pub fn find_pairs(&mut self, team: Team, tree: &Bvh, flags: &[Flags], found: &mut Found) {
        let (nodes, mut count) = (&tree.nodes, 0);
        self.twig_of.resize(nodes.len(), 0);
        for root in tree.subtrees(0..nodes.len(), NODES, |_| true) {
            if count == self.twigs.len() {
                self.twigs.push(Twig::default());
            }
            (self.twigs[count].root, self.twig_of[root]) = (root, count as u32);
            count += 1;
        }
        team.for_chunks(&mut self.twigs[..count], BLOCK, |_, twigs| {
            twigs.iter_mut().for_each(|twig| twig.fill(tree, flags))
        });
        found.add_runs(team, count, LANES / 2, |index, found| {
            let (twig, bounds) = (&self.twigs[index], nodes[self.twigs[index].root].bounds);
            dispatch!(team.simd, simd => for root in tree.subtrees(twig.root..nodes.len(), NODES, |other| other.overlaps(&bounds)) {
                let other = &self.twigs[self.twig_of[root] as usize];
                if twig.dynamic | other.dynamic != 0 && twig.moved | other.moved != 0 {
                    twig.meet(simd, other, nodes[root].bounds, found);
                }
            });
        });
    }
}
