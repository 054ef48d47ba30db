//! A tree of boxes with sixteen children to a node, all tested at once.

use crate::{Aabb, Vec3};
use ripplet_compute::{Dispatcher, LANES, Lanes, Mask, Real, Simd, Wide, dispatch};
use ripplet_geometry::Ray;

const LEAF: u32 = 1 << 31;
/// A share of a coordinate that covers the rounding of a change of frame and a box test.
const ROUNDING: f32 = 2e-6;
/// Refitting loosens the tree, so it is rebuilt after this many.
const MOST_REFITS: u32 = 30;
/// Below the root each node divides its items sixteen ways.
const DEEPEST: usize = 9;

struct Node {
    min: Vec3<Lanes>,
    max: Vec3<Lanes>,
    /// A later node, or an item marked as a leaf.
    children: [u32; LANES],
    count: usize,
    bounds: Aabb,
}

/// What a search scores a box by.
#[derive(Clone, Copy)]
pub(super) enum Probe {
    /// Its distance from this box.
    Near(Aabb),
    /// How far this box goes, from `start` on, to meet it. `inverse` is of each part of the direction.
    Moving { bounds: Aabb, inverse: Vec3, start: f32 },
}

fn padded(bounds: Aabb) -> Aabb {
    bounds.expanded(ROUNDING * bounds.min.abs().max(bounds.max.abs()).max_element() + 1e-12)
}

impl Probe {
    pub fn near(bounds: Aabb) -> Self {
        Self::Near(padded(bounds))
    }

    /// `bounds` is where the box is at the ray's origin.
    pub fn moving(bounds: Aabb, along: &Ray) -> Self {
        // A finite inverse keeps zero times it from being NaN.
        let inverse = along.direction().to_array().map(|x| if x.abs() > 1e-30 { 1.0 / x } else { 1e30 });
        Self::Moving { bounds: padded(bounds), inverse: inverse.into(), start: *along.range().start() }
    }

    /// Each child's score, or infinity if that is not within `limit`.
    #[inline(always)]
    fn score<S: Simd>(&self, simd: S, node: &Node, limit: f32) -> Wide<S> {
        let (min, max, limit) = (node.min.load(simd), node.max.load(simd), Wide::splat(simd, limit));
        let (score, limit) = match *self {
            Self::Near(bounds) => {
                let gap = (min - bounds.max.widen(simd)).max(bounds.min.widen(simd) - max);
                (gap.max(Vec3::ZERO.widen(simd)).length(), limit.positive_part())
            }
            Self::Moving { bounds, inverse, start } => {
                let low = (min - bounds.max.widen(simd)).scale(inverse.widen(simd));
                let high = (max - bounds.min.widen(simd)).scale(inverse.widen(simd));
                let enter = low.min(high).max_element().at_least(Wide::splat(simd, start));
                (enter, low.max(high).min_element().at_most(limit.at_least(Wide::splat(simd, start))))
            }
        };
        let counts = !score.above(limit) & Mask::first(simd, node.count);
        Wide::select(counts, score.at_most(score.constant(f32::MAX)), score.constant(f32::INFINITY))
    }
}

#[derive(Default)]
pub(super) struct Tree {
    /// One for each item. After changing them, call `rebuild` or `refit`.
    pub boxes: Vec<Aabb>,
    nodes: Vec<Node>,
    centers: Vec<(Vec3, u32)>,
    refits: u32,
}

impl Tree {
    pub fn rebuild(&mut self) {
        let mut centers = std::mem::take(&mut self.centers);
        centers.clear();
        centers.extend(self.boxes.iter().map(Aabb::center).zip(0..));
        self.nodes.clear();
        self.grow(&mut centers);
        (self.centers, self.refits) = (centers, 0);
        self.fit();
    }

    /// Keeps the structure if it still serves.
    pub fn refit(&mut self) {
        self.refits += 1;
        if self.refits > MOST_REFITS || self.centers.len() != self.boxes.len() {
            self.rebuild()
        } else {
            self.fit()
        }
    }

    fn fit(&mut self) {
        for index in (0..self.nodes.len()).rev() {
            let mut all = Aabb::EMPTY;
            for lane in 0..self.nodes[index].count {
                let bounds = match self.nodes[index].children[lane] {
                    leaf @ LEAF.. => padded(self.boxes[(leaf - LEAF) as usize]),
                    child => self.nodes[child as usize].bounds,
                };
                self.nodes[index].min.set_lane(lane, bounds.min);
                self.nodes[index].max.set_lane(lane, bounds.max);
                all = all.union(bounds);
            }
            self.nodes[index].bounds = all;
        }
    }

    fn grow(&mut self, items: &mut [(Vec3, u32)]) -> u32 {
        let node = self.nodes.len();
        let (min, max, children) = Default::default();
        self.nodes.push(Node { min, max, children, count: 0, bounds: Aabb::EMPTY });
        let large = if node == 0 { self.sort_out_large(items) } else { 0 };
        let (large, rest) = items.split_at_mut(large);
        self.divide(node, large, usize::MAX);
        let (mut capacity, lanes) = (1, LANES - self.nodes[node].count);
        while capacity * lanes < rest.len() {
            capacity *= LANES;
        }
        self.divide(node, rest, capacity);
        node as u32
    }

    /// Moves floors and walls to the front, and counts them. Among the rest, each would swell every node
    /// above it.
    fn sort_out_large(&self, items: &mut [(Vec3, u32)]) -> usize {
        let size = |item: &(Vec3, u32)| self.boxes[item.1 as usize].size().max_element();
        let (middle, mut count) = (items.len() / 2, 0);
        if items.len() > LANES {
            let usual = size(items.select_nth_unstable_by(middle, |a, b| size(a).total_cmp(&size(b))).1);
            for index in middle..items.len() {
                if size(&items[index]) > 8.0 * usual {
                    items.swap(count, index);
                    count += 1;
                }
            }
        }
        count
    }

    /// Halves `items` across their longest axis until each part is within `capacity`, and makes each a child.
    fn divide(&mut self, node: usize, items: &mut [(Vec3, u32)], capacity: usize) {
        if items.len() > capacity {
            let size = Aabb::from_points(items.iter().map(|item| item.0)).size();
            let axis = (0..3).find(|&axis| size[axis] == size.max_element()).unwrap_or(0);
            let middle = items.len().div_ceil(capacity) / 2 * capacity;
            if capacity > 1 {
                items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            }
            let (low, high) = items.split_at_mut(middle);
            self.divide(node, low, capacity);
            return self.divide(node, high, capacity);
        }
        let child = match items {
            [] => return,
            [(_, item)] => *item + LEAF,
            _ => self.grow(items),
        };
        let node = &mut self.nodes[node];
        node.children[node.count] = child;
        node.count += 1;
    }

    /// Visits the items whose boxes score within `limit`, lower ones first. A visit returns the new limit,
    /// or `None` to end the search.
    pub fn search(
        &self,
        simd: Dispatcher,
        probe: &Probe,
        limit: &mut f32,
        visit: &mut dyn FnMut(u32, f32) -> Option<f32>,
    ) -> Option<()> {
        let Some(root) = self.nodes.first().filter(|_| !self.boxes.is_empty()) else { return Some(()) };
        dispatch!(simd, simd => self.walk(simd, root, probe, limit, visit))
    }

    #[inline(always)]
    fn walk<'a, S: Simd>(
        &'a self,
        simd: S,
        mut node: &'a Node,
        probe: &Probe,
        limit: &mut f32,
        visit: &mut dyn FnMut(u32, f32) -> Option<f32>,
    ) -> Option<()> {
        // The nodes above that have children waiting, and the scores of those.
        let (mut above, mut waiting, mut depth) = ([node; DEEPEST], [Lanes::default(); DEEPEST], 0);
        let (mut scores, gone) = (probe.score(simd, node, *limit), Wide::splat(simd, f32::INFINITY));
        loop {
            // Of several overlaps a later one may be deeper, so a negative limit rules none out.
            let (lowest, reach) = (scores.least(), limit.positive_part().at_most(f32::MAX));
            if lowest > reach {
                let Some(last) = usize::checked_sub(depth, 1) else { return Some(()) };
                (node, scores, depth) = (above[last], waiting[last].load(simd), last);
                continue;
            }
            let lane = (!scores.above(gone.constant(lowest))).bits().trailing_zeros() as usize % LANES;
            scores = Wide::select(Mask::first(simd, lane + 1) & !Mask::first(simd, lane), gone, scores);
            match node.children[lane] {
                leaf @ LEAF.. => *limit = visit(leaf - LEAF, *limit)?,
                child => {
                    (above[depth], waiting[depth]) = (node, scores.store());
                    depth += usize::from((!scores.above(gone.constant(reach))).bits() != 0);
                    node = &self.nodes[child as usize];
                    scores = probe.score(simd, node, *limit);
                }
            }
        }
    }
}
