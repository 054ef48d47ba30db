//! A linear BVH: the radix tree of sorted Morton codes (Karras, 2012).
//!
//! Branch `i` has leaf `i` at one end of its range, and finds the other end and its split from the codes
//! alone, so all branches are made at once. Equal codes are told apart by their indices.

use super::lattice::{Item, Lattice, MOST_BITS, Spread};
use super::sorted::{Sorted, Structure};
use crate::Aabb;
use ripplet_compute::{Keyed, Team};

ripplet_compute::shader!("linear.wgsl");

const BLOCK: usize = 2048;

#[derive(Clone, Copy, Debug)]
struct Branch {
    bounds: Aabb,
    /// Its first and last leaf.
    range: [u32; 2],
    /// The last leaf of its first child. The children have this index and the next.
    split: u32,
}

impl Branch {
    /// Each child's index, and whether it is a leaf.
    #[inline]
    fn children(&self) -> [(usize, bool); 2] {
        [
            (self.split as usize, self.split == self.range[0]),
            (self.split as usize + 1, self.split + 1 == self.range[1]),
        ]
    }

    fn at(codes: &[Keyed], own: usize) -> Self {
        // The length of the prefix that another leaf shares with this one, if there is such a leaf.
        let shared = |offset: isize| {
            let other = own.checked_add_signed(offset)?;
            Some(match codes.get(other)?.key ^ codes[own].key {
                0 => u64::BITS + ((own ^ other) as u32).leading_zeros(),
                difference => difference.leading_zeros(),
            })
        };
        let way = if shared(1) > shared(-1) { 1 } else { -1 };
        let furthest_sharing_more_than = |least: Option<u32>| {
            let mut stride = 1;
            while shared(2 * stride * way) > least {
                stride *= 2;
            }
            let mut reach = 0;
            while stride > 0 {
                reach += if shared((reach + stride) * way) > least { stride } else { 0 };
                stride /= 2;
            }
            reach * way
        };
        let end = furthest_sharing_more_than(shared(-way));
        let split = furthest_sharing_more_than(shared(end)) + way.min(0);
        let [first, last, split] =
            [end.min(0), end.max(0), split].map(|offset| (own as isize + offset) as u32);
        Self { bounds: Aabb::EMPTY, range: [first, last], split }
    }
}

/// Gives a branch its box, after its children. `branches` starts at index `first`.
fn fit(branches: &mut [Branch], first: usize, index: usize, leaves: &[Item]) -> Aabb {
    if branches[index - first].bounds.is_empty() {
        let children = branches[index - first].children();
        let [a, b] =
            children.map(
                |(child, is_leaf)| {
                    if is_leaf { leaves[child].bounds } else { fit(branches, first, child, leaves) }
                },
            );
        branches[index - first].bounds = a.union(b);
    }
    branches[index - first].bounds
}

#[derive(Clone, Debug, Default)]
pub(super) struct LinearBvh {
    leaves: Sorted,
    branches: Vec<Branch>,
}

impl LinearBvh {
    fn descend(&self, branch: &Branch, region: &Aabb, first: usize, visit: &mut impl FnMut(&Item)) {
        for (child, is_leaf) in
            branch.children().into_iter().skip(usize::from((branch.split as usize) < first))
        {
            if is_leaf && self.leaves.items[child].bounds.overlaps(region) {
                visit(&self.leaves.items[child]);
            } else if !is_leaf && self.branches[child].bounds.overlaps(region) {
                self.descend(&self.branches[child], region, first, visit);
            }
        }
    }

    fn visit_from(&self, (index, is_leaf): (usize, bool), depth: u32, visit: &mut impl FnMut(Aabb, u32)) {
        if is_leaf {
            return visit(self.leaves.items[index].bounds, depth);
        }
        visit(self.branches[index].bounds, depth);
        self.branches[index]
            .children()
            .into_iter()
            .for_each(|child| self.visit_from(child, depth + 1, visit));
    }
}

impl Structure for LinearBvh {
    fn build(&mut self, team: Team, items: &[Item], usual: f32) {
        let lattice = Lattice::new(Spread::of(items).corners, 0.5 * usual, MOST_BITS);
        self.leaves.sort_by(team, items, 3 * lattice.bits(), |bounds| lattice.code(bounds));
        let Sorted { keys, items, .. } = &self.leaves;
        self.branches
            .resize(items.len().saturating_sub(1), Branch { bounds: Aabb::EMPTY, range: [0; 2], split: 0 });
        team.for_chunks(&mut self.branches, BLOCK, |first, branches| {
            branches.iter_mut().zip(first..).for_each(|(branch, index)| *branch = Branch::at(keys, index));
            // A subtree whose leaves have their indices in this block has its branches there too.
            for index in first..first + branches.len() {
                let [low, high] = branches[index - first].range.map(|leaf| leaf as usize);
                if low >= first && high < first + branches.len() {
                    fit(branches, first, index, items);
                }
            }
        });
        if !self.branches.is_empty() {
            fit(&mut self.branches, 0, 0, items);
        }
    }

    fn items(&self) -> &[Item] {
        &self.leaves.items
    }

    #[inline]
    fn search(&self, region: &Aabb, first: usize, mut visit: impl FnMut(&Item)) {
        match &self.leaves.items[first..] {
            [] => {}
            [last] => Some(last).into_iter().filter(|item| item.bounds.overlaps(region)).for_each(visit),
            _ => self.descend(&self.branches[0], region, first, &mut visit),
        }
    }

    fn visit_structure(&self, visit: &mut impl FnMut(Aabb, u32)) {
        if !self.leaves.items.is_empty() {
            self.visit_from((0, self.branches.is_empty()), 0, visit);
        }
    }
}
