//! Builds and fits a tree. A subtree is a run of nodes, so threads can share out the large ones.

use super::{BRANCH, Node};
use crate::{Aabb, Vec3};
use ripplet_compute::Team;

/// Below this depth nodes split by count, which bounds the depth for any input.
const SPATIAL_DEPTH: u32 = 32;
/// A subtree of fewer nodes is not worth waking another thread for.
const SHARED: usize = 2048;
/// Nor is one in which fewer leaves have moved.
const SHARED_LEAVES: usize = 128;

/// Makes `nodes`, whose first has the index `first`, the subtree of these centres and their items.
pub(super) fn grow(
    team: Option<Team>,
    nodes: &mut [Node],
    first: usize,
    items: &mut [(Vec3, u32)],
    depth: u32,
) {
    let (next, team) = ((first + nodes.len()) as u32, team.filter(|_| nodes.len() > SHARED));
    let Some((root, below)) = nodes.split_first_mut() else { return };
    (root.next, root.item) = (next, if let [(_, item)] = *items { item } else { BRANCH });
    if root.item == BRANCH {
        let middle = split(items, depth);
        let ((low, high), (low_nodes, high_nodes)) =
            (items.split_at_mut(middle), below.split_at_mut(2 * middle - 1));
        let halves = [(low_nodes, first + 1, low), (high_nodes, first + 2 * middle, high)].into_iter();
        let grow = |(nodes, first, items)| grow(team, nodes, first, items, depth + 1);
        match team {
            Some(team) => team.for_each(halves, grow),
            None => halves.for_each(grow),
        }
    }
}

/// Gives each node of a subtree its box.
pub(super) fn fit(team: Option<Team>, nodes: &mut [Node], first: usize, boxes: &[Aabb]) {
    if let Some(team) = team.filter(|_| nodes.len() > SHARED) {
        let second = nodes[1].next as usize;
        let (low, high) = nodes[1..].split_at_mut(second - first - 1);
        team.for_each([(low, first + 1), (high, second)].into_iter(), |(half, first)| {
            fit(Some(team), half, first, boxes)
        });
        nodes[0].bounds = around_children(nodes, first, 0);
        return;
    }
    // Leaves go first, in a loop with no branch to guess, so that many of their boxes are fetched at once.
    nodes
        .iter_mut()
        .for_each(|node| node.bounds = boxes[if node.item == BRANCH { 0 } else { node.item as usize }]);
    for index in (0..nodes.len()).rev() {
        if nodes[index].item == BRANCH {
            nodes[index].bounds = around_children(nodes, first, index);
        }
    }
}

/// Gives some leaves of a subtree their boxes, and fits the nodes above them. Each leaf comes with its item, in
/// rising order.
pub(super) fn fit_some(team: Team, nodes: &mut [Node], first: usize, leaves: &[(u32, u32)], boxes: &[Aabb]) {
    match (&mut *nodes, leaves) {
        (_, []) => {}
        ([leaf], [(_, item), ..]) => leaf.bounds = boxes[*item as usize],
        _ => {
            let second = nodes[1].next as usize;
            let (low, high) = nodes[1..].split_at_mut(second - first - 1);
            let (before, after) =
                leaves.split_at(leaves.partition_point(|&(leaf, _)| (leaf as usize) < second));
            let halves = [(low, first + 1, before), (high, second, after)].into_iter();
            let fit = |(half, first, leaves)| fit_some(team, half, first, leaves, boxes);
            if leaves.len() > SHARED_LEAVES {
                team.for_each(halves, fit)
            } else {
                halves.for_each(fit)
            }
            nodes[0].bounds = around_children(nodes, first, 0);
        }
    }
}

#[inline]
pub(super) fn around_children(nodes: &[Node], first: usize, branch: usize) -> Aabb {
    let child = &nodes[branch + 1];
    // Starting from the empty box keeps a NaN in one leaf from hiding the others.
    Aabb::EMPTY.union(child.bounds).union(nodes[child.next as usize - first].bounds)
}

/// Parts two or more items across their longest axis, and returns how many are on the low side.
fn split(items: &mut [(Vec3, u32)], depth: u32) -> usize {
    let spread = Aabb::from_points(items.iter().map(|item| item.0));
    let size = spread.size();
    let axis = (0..3).find(|&axis| size[axis] == size.max_element()).unwrap_or(0);
    let (middle, mut low) = (spread.center()[axis], 0);
    for index in 0..items.len() {
        let is_low = items[index].0[axis] < middle;
        items.swap(low, index);
        low += usize::from(is_low);
    }
    if low == 0 || low == items.len() || depth >= SPATIAL_DEPTH {
        low = items.len() / 2;
        // The order is total, so the two halves do not depend on how the selection works.
        items.select_nth_unstable_by(low, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    }
    low
}
