//! Shares a mesh's edges out among as few of its triangles as it easily can.
//!
//! Three edges that are solved as one triangle read three vertices, and not six. Where every vertex has an even number
//! of edges, as in a grid, the triangles form a chequer, and a search by breadth finds just those of one colour.

use std::collections::VecDeque;

/// The corners at the ends of each side.
pub(super) const SIDES: [[usize; 2]; 3] = [[0, 1], [1, 2], [2, 0]];

pub(super) struct Trio {
    pub corners: [u32; 3],
    /// The edge along each side, if this triangle has taken it.
    pub edges: [Option<usize>; 3],
}

/// `edge_at` gives the edge, below `count`, between two vertices in rising order, if one is wanted there.
pub(super) fn trios(
    triangles: &[[u32; 3]],
    count: usize,
    edge_at: impl Fn([u32; 2]) -> Option<usize>,
) -> Vec<Trio> {
    let edges_of = |corners: &[u32; 3]| {
        SIDES.map(|[from, to]| edge_at([corners[from].min(corners[to]), corners[from].max(corners[to])]))
    };
    let edges: Vec<_> = triangles.iter().map(edges_of).collect();
    let order = by_breadth(&edges, count);
    let (mut is_taken, mut trios) = (vec![false; count], Vec::new());
    for most_lost in 0..3 {
        for &triangle in &order {
            let free = edges[triangle].map(|edge| edge.filter(|&edge| !is_taken[edge]));
            let [had, has] = [edges[triangle], free].map(|edges| edges.iter().flatten().count());
            if has > 0 && had - has <= most_lost {
                free.into_iter().flatten().for_each(|edge| is_taken[edge] = true);
                trios.push(Trio { corners: triangles[triangle], edges: free });
            }
        }
    }
    trios
}

fn by_breadth(edges: &[[Option<usize>; 3]], count: usize) -> Vec<usize> {
    let mut owners = vec![[None; 2]; count];
    for (triangle, own) in edges.iter().enumerate() {
        own.iter().flatten().for_each(|&edge| owners[edge] = [Some(triangle), owners[edge][0]]);
    }
    let (mut is_seen, mut order, mut queue) = (vec![false; edges.len()], Vec::new(), VecDeque::new());
    for seed in 0..edges.len() {
        queue.push_back(seed);
        while let Some(triangle) = queue.pop_front() {
            if !std::mem::replace(&mut is_seen[triangle], true) {
                order.push(triangle);
                queue.extend(edges[triangle].iter().flatten().flat_map(|&edge| owners[edge]).flatten());
            }
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::super::pattern::{Pattern, sides};
    use super::*;

    #[test]
    fn every_edge_is_taken_once_and_a_grid_needs_half_its_triangles_and_its_rim() {
        let grid = Pattern::grid([1.0; 2], [20, 30]).triangles;
        let mut random = fastrand::Rng::with_seed(1);
        let tangle = (0..300).map(|_| [random.u32(0..9), random.u32(9..18), random.u32(18..27)]).collect();
        for (triangles, most) in [(grid, 600 + 50), (tangle, 300)] {
            let mut ends: Vec<_> = sides(&triangles).iter().map(|side| side.ends).collect();
            ends.dedup();
            let trios = trios(&triangles, ends.len(), |wanted| ends.binary_search(&wanted).ok());
            let mut taken: Vec<usize> = trios.iter().flat_map(|trio| trio.edges).flatten().collect();
            taken.sort_unstable();
            assert!(taken.into_iter().eq(0..ends.len()));
            assert!(trios.len() <= most, "{}", trios.len());
        }
    }
}
