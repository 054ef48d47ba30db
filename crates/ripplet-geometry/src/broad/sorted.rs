//! What the methods that start anew have in common: each sorts the boxes by a key of its own. Boxes far
//! larger than the usual would coarsen the cells of all, so they are kept in a tree beside.

use super::lattice::Item;
use super::{Boxes, Found};
use crate::{Aabb, Bvh};
use ripplet_compute::{Keyed, RadixSorter, Team};

/// A box this many times the median size is large.
const LARGE: f32 = 3.0;
/// The median is that of about this many boxes.
const SAMPLES: usize = 255;
const BLOCK: usize = 4096;

/// Items in the order of their keys.
#[derive(Clone, Debug, Default)]
pub(super) struct Sorted {
    pub keys: Vec<Keyed>,
    pub items: Vec<Item>,
    sorter: RadixSorter,
}

impl Sorted {
    /// Gives each item one key, of so many bits.
    pub fn sort_by(&mut self, team: Team, items: &[Item], bits: u32, key: impl Fn(&Aabb) -> u64 + Sync) {
        self.keys.resize(items.len(), Keyed::default());
        team.for_chunks(&mut self.keys, BLOCK, |first, keys| {
            for (keyed, index) in keys.iter_mut().zip(first..) {
                *keyed = Keyed { key: key(&items[index].bounds), index: index as u32 };
            }
        });
        self.sort(team, items, bits);
    }

    /// Sorts the keys that are there, and fetches the item of each.
    pub fn sort(&mut self, team: Team, items: &[Item], bits: u32) {
        self.sorter.sort(team, &mut self.keys, bits);
        self.items.resize(self.keys.len(), Item { bounds: Aabb::EMPTY, id: 0, is_dynamic: false });
        team.for_chunks(&mut self.items, BLOCK, |first, sorted| {
            sorted
                .iter_mut()
                .zip(&self.keys[first..])
                .for_each(|(item, key)| *item = items[key.index as usize]);
        });
    }
}

pub(super) trait Structure: Default + Sync {
    /// `usual` is the median of the items' longest sides.
    fn build(&mut self, team: Team, items: &[Item], usual: f32);

    fn items(&self) -> &[Item];

    /// Visits, once each, the items from index `first` on that overlap `region`.
    fn search(&self, region: &Aabb, first: usize, visit: impl FnMut(&Item));

    /// Visits some of the items that overlap the one at `index`, so that all indices give each pair once.
    #[inline]
    fn partners(&self, index: usize, visit: impl FnMut(&Item)) {
        self.search(&self.items()[index].bounds, index + 1, visit);
    }

    fn visit_structure(&self, visit: &mut impl FnMut(Aabb, u32));
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rebuilt<S> {
    structure: S,
    small: Vec<Item>,
    large: Vec<Item>,
    large_boxes: Vec<Aabb>,
    large_tree: Bvh,
    sizes: Vec<f32>,
}

impl<S: Structure> Rebuilt<S> {
    fn rebuild(&mut self, team: Team, boxes: &Boxes) {
        let items = boxes.fat.iter().zip(&boxes.flags).zip(0..).filter(|((bounds, _), _)| !bounds.is_empty());
        self.small.clear();
        self.small.extend(items.map(|((&bounds, flags), id)| Item {
            bounds,
            id,
            is_dynamic: flags.is_dynamic,
        }));
        let usual = usual_size(&self.small, &mut self.sizes);
        self.large.clear();
        self.large.extend(self.small.extract_if(.., |item| item.bounds.size().max_element() > LARGE * usual));
        self.large_boxes.clear();
        self.large_boxes.extend(self.large.iter().map(|item| item.bounds));
        self.large_tree.rebuild(&self.large_boxes);
        self.structure.build(team, &self.small, usual);
    }

    /// Finds all pairs.
    pub fn find_pairs(&mut self, team: Team, boxes: &Boxes, found: &mut Found) {
        self.rebuild(team, boxes);
        let pair = |a: &Item, b: &Item| (a.is_dynamic | b.is_dynamic).then_some([a.id, b.id]);
        let items = self.structure.items();
        found.add(team, items.len(), |index, found| {
            self.structure.partners(index, |other| found.extend(pair(&items[index], other)));
        });
        found.add(team, self.large.len(), |index, found| {
            let own = &self.large[index];
            self.structure.search(&own.bounds, 0, |other| found.extend(pair(own, other)));
            let others = self.large_tree.matching(|bounds| bounds.overlaps(&own.bounds));
            let later = others.map(|other| other as usize).filter(|&other| other > index);
            found.extend(later.filter_map(|other| pair(own, &self.large[other])));
        });
    }

    pub fn query(&self, region: &Aabb, mut visit: impl FnMut(u32)) {
        self.structure.search(region, 0, |item| visit(item.id));
        self.large_tree.query(region, |index| visit(self.large[index as usize].id));
    }

    pub fn visit_structure(&self, visit: &mut impl FnMut(Aabb, u32)) {
        self.structure.visit_structure(visit);
        self.large_tree.visit_nodes(visit);
    }
}

pub(super) fn usual_size(items: &[Item], sizes: &mut Vec<f32>) -> f32 {
    // A stride that is odd and changes with the count falls in with no short pattern of sizes.
    let samples = items.iter().step_by((items.len() / SAMPLES) | 1);
    sizes.clear();
    sizes.extend(samples.map(|item| item.bounds.size().max_element()));
    sizes.sort_unstable_by(f32::total_cmp);
    sizes.get(sizes.len() / 2).copied().unwrap_or(0.0)
}
