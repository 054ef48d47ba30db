//! Greedy graph colouring into batches of sixteen constraints that share no node.

use crate::LANES;
use std::ops::Range;

/// Stands for a node that no constraint writes, such as a fixed body, and for an empty lane.
pub const NO_NODE: u32 = u32::MAX;

/// Constraints in batches, and batches in colours. No two constraints of one colour share a node,
/// so a colour's lanes and batches can all be solved at once.
#[derive(Clone, Debug, Default)]
pub struct Colouring {
    batches: Vec<[u32; LANES]>,
    colours: Vec<Range<usize>>,
    taken: Vec<u64>,
    colour_of: Vec<u32>,
    next_place: Vec<usize>,
}

impl Colouring {
    /// Colours constraints `0..count`, where `nodes_of` gives the nodes that one writes. Those from `nodes` on
    /// do not count.
    pub fn build<const N: usize>(
        &mut self,
        nodes: usize,
        count: usize,
        nodes_of: impl Fn(usize) -> [u32; N],
    ) {
        self.assign_colours(nodes, count, nodes_of);
        self.colours.clear();
        let mut first = 0;
        for place in &mut self.next_place {
            let end = first + place.div_ceil(LANES);
            if end > first {
                self.colours.push(first..end);
            }
            (*place, first) = (first * LANES, end);
        }
        self.batches.clear();
        self.batches.resize(first, [NO_NODE; LANES]);
        for (constraint, &colour) in self.colour_of.iter().enumerate() {
            let place = &mut self.next_place[colour as usize];
            self.batches[*place / LANES][*place % LANES] = constraint as u32;
            *place += 1;
        }
    }

    /// Leaves the size of each colour in `next_place`. A round hands out 64 colours; constraints on
    /// a busier node wait for the next round, so no constraint is ever dropped.
    fn assign_colours<const N: usize>(
        &mut self,
        nodes: usize,
        count: usize,
        nodes_of: impl Fn(usize) -> [u32; N],
    ) {
        self.colour_of.clear();
        self.colour_of.resize(count, NO_NODE);
        self.next_place.clear();
        let mut waiting = count;
        while waiting > 0 {
            let base = self.next_place.len();
            self.next_place.resize(base + 64, 0);
            self.taken.clear();
            // A spare word stands for `NO_NODE`, so that no branch depends on which nodes are written.
            self.taken.resize(nodes + 1, 0);
            let (taken, sizes) = (&mut self.taken[..=nodes], &mut self.next_place[base..][..64]);
            for (constraint, colour) in self.colour_of.iter_mut().enumerate().filter(|(_, c)| **c == NO_NODE)
            {
                let written = nodes_of(constraint).map(|node| (node as usize).min(nodes));
                let free = written.iter().fold(0, |all, &node| all | taken[node]).trailing_ones() as usize;
                if free < 64 {
                    written.iter().for_each(|&node| taken[node] |= u64::from(node < nodes) << free);
                    *colour = (base + free) as u32;
                    sizes[free] += 1;
                    waiting -= 1;
                }
            }
        }
    }

    /// The constraint in each lane of each batch. Empty lanes come last and hold [`NO_NODE`].
    pub fn batches(&self) -> &[[u32; LANES]] {
        &self.batches
    }

    /// The batches of each colour.
    pub fn colours(&self) -> &[Range<usize>] {
        &self.colours
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_colour_writes_a_node_twice_even_around_a_hub() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut edges: Vec<[u32; 2]> =
            (0..3000).map(|_| [random.u32(1..400), random.u32(400..800)]).collect();
        edges.extend((1..200).map(|spoke| [0, spoke]));
        edges.extend((1..200).map(|node| [NO_NODE, node]));
        let mut colouring = Colouring::default();
        colouring.build(800, edges.len(), |edge| edges[edge]);

        let mut seen = Vec::new();
        for colour in colouring.colours() {
            let mut written = [false; 800];
            for &edge in colouring.batches()[colour.clone()].iter().flatten().filter(|&&edge| edge != NO_NODE)
            {
                seen.push(edge);
                for node in edges[edge as usize].into_iter().filter(|&node| node != NO_NODE) {
                    assert!(!std::mem::replace(&mut written[node as usize], true));
                }
            }
        }
        seen.sort_unstable();
        assert!(seen.into_iter().eq(0..edges.len() as u32));
    }
}
