//! A bounding volume hierarchy, stored depth first so that a query needs no stack.

mod build;

use crate::ray::{ROUNDING, Slabs};
use crate::{Aabb, Ray, RayHit, Vec3};
use ripplet_compute::Team;
use std::ops::Range;

pub(crate) const BRANCH: u32 = u32::MAX;

/// A branch's first child follows it, and its second child is at the first's `next`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub bounds: Aabb,
    /// The node after this subtree.
    pub next: u32,
    pub item: u32,
}

/// A tree of boxes, each known by its index in the slice that the tree was built from.
#[derive(Clone, Debug, Default)]
pub struct Bvh {
    pub(crate) nodes: Vec<Node>,
    leaf_of_item: Vec<u32>,
    centers: Vec<(Vec3, u32)>,
}

impl Bvh {
    /// A tree of these boxes.
    pub fn new(boxes: &[Aabb]) -> Self {
        let mut bvh = Self::default();
        bvh.rebuild(boxes);
        Self { centers: Vec::new(), ..bvh }
    }

    /// Builds the tree anew, in the memory that it has.
    pub fn rebuild(&mut self, boxes: &[Aabb]) {
        self.rebuild_on(None, boxes);
    }

    pub(crate) fn rebuild_on(&mut self, team: Option<Team>, boxes: &[Aabb]) {
        let finite = |center: Vec3| if center.is_finite() { center } else { Vec3::ZERO };
        self.centers.clear();
        self.centers.extend(boxes.iter().map(|bounds| finite(bounds.center())).zip(0..));
        self.nodes
            .resize((2 * boxes.len()).saturating_sub(1), Node { bounds: Aabb::EMPTY, next: 0, item: BRANCH });
        build::grow(team, &mut self.nodes, 0, &mut self.centers, 0);
        self.leaf_of_item.resize(boxes.len(), 0);
        for (node, index) in self.nodes.iter().zip(0..).filter(|(node, _)| node.item != BRANCH) {
            self.leaf_of_item[node.item as usize] = index;
        }
        build::fit(team, &mut self.nodes, 0, boxes);
    }

    /// Moves the boxes and keeps the tree's structure. A different number of boxes rebuilds it.
    pub fn refit(&mut self, boxes: &[Aabb]) {
        self.refit_on(None, boxes);
    }

    pub(crate) fn refit_on(&mut self, team: Option<Team>, boxes: &[Aabb]) {
        if boxes.len() == self.len() {
            build::fit(team, &mut self.nodes, 0, boxes)
        } else {
            self.rebuild_on(team, boxes)
        }
    }

    /// Moves some boxes, at the cost of the nodes above them. Each item comes after its leaf, in rising order.
    pub(crate) fn refit_some(&mut self, team: Team, leaves: &[(u32, u32)], boxes: &[Aabb]) {
        build::fit_some(team, &mut self.nodes, 0, leaves, boxes);
    }

    #[inline]
    pub(crate) fn children(&self, branch: usize) -> [usize; 2] {
        [branch + 1, self.nodes[branch + 1].next as usize]
    }

    pub(crate) fn leaf_of(&self, item: u32) -> Option<u32> {
        self.leaf_of_item.get(item as usize).copied()
    }

    pub(crate) fn len(&self) -> usize {
        self.leaf_of_item.len()
    }

    /// The box around everything.
    pub fn bounds(&self) -> Aabb {
        self.nodes.first().map_or(Aabb::EMPTY, |root| root.bounds)
    }

    /// Visits every node's box with its depth, from the root down.
    pub fn visit_nodes(&self, mut visit: impl FnMut(Aabb, u32)) {
        let mut ends: Vec<u32> = Vec::new();
        for (node, index) in self.nodes.iter().zip(0..) {
            while ends.pop_if(|end| *end <= index).is_some() {}
            visit(node.bounds, ends.len() as u32);
            ends.push(node.next);
        }
    }

    /// Visits exactly the boxes that overlap `region`, in a fixed order.
    #[inline]
    pub fn query(&self, region: &Aabb, visit: impl FnMut(u32)) {
        self.matching(|bounds| bounds.overlaps(region)).for_each(visit);
    }

    /// Visits the boxes that `ray` meets, nearer ones first. Each visit returns the distance beyond
    /// which the rest no longer matter.
    #[inline]
    pub fn cast(&self, ray: &Ray, visit: impl FnMut(u32) -> f32) {
        let slabs = Slabs::new(ray, Vec3::splat(ROUNDING * self.bounds().magnitude()));
        self.best_first(|bounds| slabs.entry(bounds), ray.end, visit);
    }

    /// The nearest of the items' hits, named after its item.
    #[inline]
    pub(crate) fn first_hit(&self, ray: &Ray, hit: impl Fn(u32, &Ray) -> Option<RayHit>) -> Option<RayHit> {
        let (mut left, mut first) = (*ray, None);
        self.cast(ray, |part| {
            if let Some(hit) = hit(part, &left) {
                (left, first) = (left.within(hit.distance), Some(RayHit { part, ..hit }));
            }
            left.end
        });
        first
    }

    /// The items whose boxes pass `test`, which must also pass every box around one that it passes.
    #[inline]
    pub(crate) fn matching(&self, test: impl Fn(&Aabb) -> bool) -> impl Iterator<Item = u32> {
        self.subtrees(0..self.nodes.len(), 1, test).map(|leaf| self.nodes[leaf].item)
    }

    /// The same for the largest subtrees of at most `size` nodes, among these nodes. Each is known by its first.
    #[inline]
    pub(crate) fn subtrees(
        &self,
        mut among: Range<usize>,
        size: usize,
        test: impl Fn(&Aabb) -> bool,
    ) -> impl Iterator<Item = usize> {
        let nodes = &self.nodes[..among.end];
        std::iter::from_fn(move || {
            loop {
                let (index, node) = (among.start, nodes.get(among.start)?);
                if !test(&node.bounds) {
                    among.start = node.next as usize;
                } else if node.next as usize - index <= size {
                    among.start = node.next as usize;
                    return Some(index);
                } else {
                    among.start += 1;
                }
            }
        })
    }

    /// Visits boxes whose squared distance from `point` is within `limit`, nearer ones first.
    /// Each visit returns the new limit.
    pub(crate) fn nearest(&self, point: Vec3, limit: f32, visit: impl FnMut(u32) -> f32) {
        self.best_first(|bounds| Some(bounds.distance_squared(point)), limit, visit);
    }

    /// Visits the boxes whose `score` is within `limit`, lower ones first, and each visit returns the
    /// new limit. A box must not score more than one inside it.
    #[inline]
    pub(crate) fn best_first(
        &self,
        score: impl Fn(&Aabb) -> Option<f32>,
        mut limit: f32,
        mut visit: impl FnMut(u32) -> f32,
    ) {
        if self.nodes.first().and_then(|root| score(&root.bounds)).is_some_and(|score| score <= limit) {
            self.descend(0, &score, &mut limit, &mut visit);
        }
    }

    fn descend(
        &self,
        index: usize,
        score: &impl Fn(&Aabb) -> Option<f32>,
        limit: &mut f32,
        visit: &mut impl FnMut(u32) -> f32,
    ) {
        if self.nodes[index].item != BRANCH {
            *limit = visit(self.nodes[index].item);
            return;
        }
        let [a, b] = self.children(index).map(|child| (score(&self.nodes[child].bounds), child));
        for (lowest, child) in if b.0 < a.0 { [b, a] } else { [a, b] } {
            if lowest.is_some_and(|lowest| lowest <= *limit) {
                self.descend(child, score, limit, visit);
            }
        }
    }
}
