//! A tree that follows its boxes, and is searched only for those that moved.

use super::twigs::Twigs;
use super::{Boxes, Flags, Found};
use crate::bvh::BRANCH;
use crate::{Aabb, Bvh};
use ripplet_compute::Team;

/// Refitting loosens the tree, so it is rebuilt after this many moves for each box.
const MOVES_PER_REBUILD: usize = 8;
/// With more than one box in this many moved, one sweep of the tree beats a walk for each. So many new
/// ones are worth a rebuild.
const MANY: usize = 16;
/// With more than one in this many moved, it is quicker to look for all pairs, twig by twig.
const MOST: usize = 5;
/// The size of the branches is that of about this many.
const SAMPLES: usize = 8192;

#[derive(Clone, Debug, Default)]
pub(super) struct Incremental {
    tree: Bvh,
    /// The ids after the tree's, so that adding one does not rebuild all.
    recent: Bvh,
    moves_since_rebuild: usize,
    /// The size of the tree's branches when it was built.
    built_girth: f64,
    /// The ids that moved, each after its leaf. A recent one comes last.
    order: Vec<(u32, u32)>,
    twigs: Twigs,
}

impl Incremental {
    fn follow(&mut self, team: Team, Boxes { fat, moved, .. }: &Boxes) {
        let settled = self.tree.len();
        self.order.clear();
        self.moves_since_rebuild += moved.len();
        let mut is_worn = (fat.len() - settled) * MANY > fat.len()
            || self.moves_since_rebuild > MOVES_PER_REBUILD * fat.len();
        if !is_worn && moved.len() * MANY > fat.len() {
            self.tree.refit_on(Some(team), &fat[..settled]);
            // Boxes that jump far, or ids that are used again, spoil the tree at once.
            is_worn = self.girth() > 2.0 * self.built_girth;
        } else if !is_worn {
            self.sort(moved);
            let settled = &self.order[..self.order.partition_point(|&(leaf, _)| leaf != u32::MAX)];
            self.tree.refit_some(team, settled, fat);
        }
        if is_worn {
            self.tree.rebuild_on(Some(team), fat);
            (self.moves_since_rebuild, self.built_girth) = (0, self.girth());
        }
        self.recent.rebuild(&fat[self.tree.len()..]);
    }

    /// In the tree's order, one walk leaves in the cache what the next needs.
    fn sort(&mut self, moved: &[u32]) {
        self.order.extend(moved.iter().map(|&id| (self.tree.leaf_of(id).unwrap_or(u32::MAX), id)));
        self.order.sort_unstable();
    }

    /// The sum of some branches' longest sides, but for those around planes.
    fn girth(&self) -> f64 {
        let branches = self
            .tree
            .nodes
            .iter()
            .step_by((self.tree.nodes.len() / SAMPLES) | 1)
            .filter(|node| node.item == BRANCH);
        branches
            .map(|node| f64::from(node.bounds.size().max_element()))
            .filter(|side| (0.0..1e8).contains(side))
            .sum()
    }

    /// Finds the pairs that have a box that moved.
    pub fn find_pairs(&mut self, team: Team, boxes: &Boxes, found: &mut Found) {
        self.follow(team, boxes);
        let flags = |id: u32| boxes.flags[id as usize];
        let is_wanted = |a: Flags, b: Flags| (a.is_dynamic | b.is_dynamic) & (a.has_moved | b.has_moved);
        if MOST * boxes.moved.len() > boxes.fat.len() && self.recent.len() == 0 {
            return self.twigs.find_pairs(team, &self.tree, &boxes.flags, found);
        }
        if self.order.is_empty() {
            self.sort(&boxes.moved);
        }
        found.add(team, self.order.len(), |index, found| {
            let id = self.order[index].1;
            self.search(&boxes.fat[id as usize], |other| {
                // Of two boxes that both moved, the lower id reports the pair.
                if is_wanted(flags(id), flags(other)) && (other > id || !flags(other).has_moved) {
                    found.push([id, other]);
                }
            });
        });
    }

    #[inline]
    fn search(&self, region: &Aabb, mut visit: impl FnMut(u32)) {
        self.tree.query(region, &mut visit);
        self.recent.query(region, |item| visit(self.tree.len() as u32 + item));
    }

    pub fn query(&self, region: &Aabb, visit: impl FnMut(u32)) {
        // An endless region would overlap even an empty box.
        let finite =
            Aabb { min: region.min.max([f32::MIN; 3].into()), max: region.max.min([f32::MAX; 3].into()) };
        self.search(&finite, visit);
    }

    pub fn visit_structure(&self, visit: &mut impl FnMut(Aabb, u32)) {
        self.tree.visit_nodes(&mut *visit);
        self.recent.visit_nodes(visit);
    }
}
