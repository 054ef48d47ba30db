//! The broad phase: which fattened boxes overlap.

use crate::{Aabb, Bvh};
use ripplet_compute::Team;

const QUERIES_PER_BLOCK: usize = 128;
/// Refitting loosens the tree, so it is rebuilt after this many moves for each box.
const MOVES_PER_REBUILD: usize = 8;
/// With more than one box in this many moved, one sweep of the tree beats a walk for each.
const FULL_REFIT_SHARE: usize = 16;

/// Every id's fat box, which is empty for an id not in use.
#[derive(Clone, Debug, Default)]
struct Boxes {
    fat: Vec<Aabb>,
    dynamic: Vec<bool>,
}

impl Boxes {
    fn resize(&mut self, count: usize) {
        self.fat.resize(count, Aabb::EMPTY);
        self.dynamic.resize(count, false);
    }

    #[inline]
    fn are_paired(&self, pair: [u32; 2]) -> bool {
        let [a, b] = pair.map(|id| id as usize);
        (self.dynamic[a] | self.dynamic[b]) && self.fat[a].overlaps(&self.fat[b])
    }
}

/// Keeps the list of overlapping pairs among boxes that move. Ids are small and dense.
#[derive(Clone, Debug, Default)]
pub struct BroadPhase {
    current: Boxes,
    /// As of the last update, which is what `pairs` describes.
    previous: Boxes,
    moved: Vec<u32>,
    has_moved: Vec<bool>,
    tree: Bvh,
    moves_since_rebuild: usize,
    pairs: Vec<[u32; 2]>,
    found_by_block: Vec<Vec<[u32; 2]>>,
    found: Vec<[u32; 2]>,
}

impl BroadPhase {
    /// Inserts `id`, or refattens its box by `slack` if `tight` has left it. A box that is not
    /// finite overlaps nothing.
    #[inline]
    pub fn set(&mut self, id: u32, tight: Aabb, slack: f32, dynamic: bool) {
        let index = id as usize;
        let fits = self.current.fat.get(index).is_some_and(|fat| fat.contains(&tight));
        if !fits || self.current.dynamic[index] != dynamic {
            let fat = tight.expanded(slack);
            self.replace(id, if fat.size().is_finite() { fat } else { Aabb::EMPTY }, dynamic);
        }
    }

    /// Takes `id` out; its pairs go at the next update.
    pub fn remove(&mut self, id: u32) {
        if (id as usize) < self.has_moved.len() {
            self.replace(id, Aabb::EMPTY, false);
        }
    }

    fn replace(&mut self, id: u32, fat: Aabb, dynamic: bool) {
        let index = id as usize;
        if index >= self.has_moved.len() {
            self.current.resize(index + 1);
            self.previous.resize(index + 1);
            self.has_moved.resize(index + 1, false);
        }
        (self.current.fat[index], self.current.dynamic[index]) = (fat, dynamic);
        if !std::mem::replace(&mut self.has_moved[index], true) {
            self.moved.push(id);
        }
    }

    /// Brings the pairs up to date, and returns whether they changed.
    pub fn update(&mut self, team: Team) -> bool {
        if self.moved.is_empty() {
            return false;
        }
        self.update_tree();
        self.find_new_pairs(team);
        let count = self.pairs.len();
        let moved = |id: u32| self.has_moved[id as usize];
        self.pairs.retain(|&[a, b]| !(moved(a) | moved(b)) || self.current.are_paired([a, b]));
        let changed = self.pairs.len() != count || !self.found.is_empty();
        merge_sorted(&mut self.pairs, &self.found);
        for index in self.moved.drain(..).map(|id| id as usize) {
            self.previous.fat[index] = self.current.fat[index];
            self.previous.dynamic[index] = self.current.dynamic[index];
            self.has_moved[index] = false;
        }
        changed
    }

    fn update_tree(&mut self) {
        let boxes = &self.current.fat;
        self.moves_since_rebuild += self.moved.len();
        if self.tree.len() != boxes.len() || self.moves_since_rebuild > MOVES_PER_REBUILD * boxes.len() {
            self.tree.rebuild(boxes);
            self.moves_since_rebuild = 0;
        } else if self.moved.len() * FULL_REFIT_SHARE > boxes.len() {
            self.tree.refit(boxes);
        } else {
            self.moved.iter().for_each(|&id| self.tree.refit_one(id, boxes[id as usize]));
        }
    }

    fn find_new_pairs(&mut self, team: Team) {
        let Self { current, previous, moved, has_moved, tree, found_by_block, found, .. } = self;
        let blocks = moved.chunks(QUERIES_PER_BLOCK);
        if found_by_block.len() < blocks.len() {
            found_by_block.resize_with(blocks.len(), Vec::new);
        }
        team.for_each(blocks.zip(found_by_block.iter_mut()), |(ids, found)| {
            for &id in ids {
                tree.query(&current.fat[id as usize], |other| {
                    // Of two boxes that both moved, the lower id reports the pair.
                    let reports = other > id || !has_moved[other as usize];
                    let pair = [id.min(other), id.max(other)];
                    if reports && !previous.are_paired(pair) && current.are_paired(pair) {
                        found.push(pair);
                    }
                });
            }
        });
        found.clear();
        found_by_block.iter_mut().for_each(|block| found.append(block));
        found.sort_unstable();
    }

    /// The pairs whose fat boxes overlap and of which one or both are dynamic: sorted, lower id first.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    /// Whether `id` is in use, and was last set as dynamic.
    #[inline]
    pub fn is_dynamic(&self, id: u32) -> bool {
        self.current.dynamic.get(id as usize) == Some(&true)
    }

    /// Visits the ids whose fat boxes overlapped `region` at the last update.
    pub fn query(&self, region: &Aabb, visit: impl FnMut(u32)) {
        self.tree.matching(|fat| fat.overlaps(region) && !fat.is_empty()).for_each(visit);
    }
}

/// Merges from the back, so it needs no second buffer.
fn merge_sorted(pairs: &mut Vec<[u32; 2]>, added: &[[u32; 2]]) {
    let mut end = pairs.len();
    pairs.extend_from_slice(added);
    for (before, pair) in added.iter().enumerate().rev() {
        let mut start = end;
        while start > 0 && pairs[start - 1] > *pair {
            start -= 1;
        }
        pairs.copy_within(start..end, start + before + 1);
        pairs[start + before] = *pair;
        end = start;
    }
}
