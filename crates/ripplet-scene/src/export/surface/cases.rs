//! The triangles for each of a cube's 256 patterns of wet corners.
//!
//! On each face, a line cuts off every run of wet corners. That depends on the face alone, so the two cubes that share
//! it agree. The lines join into loops, and each loop is filled by a fan with no inner edge in a face of the cube.
//! So every edge of the surface is in exactly two triangles, which cross it in opposite directions.

use std::sync::LazyLock;

/// An edge of the cube.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Edge {
    /// Its lower corner. A corner's bits are its x, y and z.
    pub corner: usize,
    pub axis: usize,
}

/// Bit `c` of the index says that corner `c` is wet. The triangles face the dry side.
pub(super) static CASES: LazyLock<Vec<Vec<[Edge; 3]>>> = LazyLock::new(|| (0..256).map(triangles).collect());

struct Line {
    from: Edge,
    to: Edge,
    face: usize,
}

fn lines(pattern: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for face in 0..6 {
        let (axis, side) = (face / 2, face % 2);
        let [u, v] = [1 + (1 - side), 1 + side].map(|step| 1 << ((axis + step) % 3));
        // Anticlockwise, seen from outside.
        let corner = |at: usize| side << axis | [0, u, u | v, v][at % 4];
        let is_wet = |at: usize| pattern >> corner(at) & 1 == 1;
        let edge_after = |at: usize| {
            let (a, b) = (corner(at), corner(at + 1));
            Edge { corner: a & b, axis: (a ^ b).trailing_zeros() as usize }
        };
        for dry in (0..4).filter(|&at| !is_wet(at) && is_wet(at + 1)) {
            let run = (dry + 1..).take_while(|&at| is_wet(at)).count();
            lines.push(Line { from: edge_after(dry), to: edge_after(dry + run), face });
        }
    }
    lines
}

fn triangles(pattern: usize) -> Vec<[Edge; 3]> {
    let (mut left, mut triangles) = (lines(pattern), Vec::new());
    while let Some(first) = left.pop() {
        let mut ring = vec![first];
        while let Some(next) = left.iter().position(|line| line.from == ring[ring.len() - 1].to) {
            ring.push(left.swap_remove(next));
        }
        let count = ring.len();
        let visits = |at: usize| ring.iter().filter(|line| line.face == ring[at % count].face).count();
        let hub = (1..=count).min_by_key(|&at| visits(at - 1) + visits(at)).unwrap_or(0);
        triangles
            .extend((1..count - 1).map(|step| [0, step, step + 1].map(|at| ring[(hub + at) % count].from)));
    }
    triangles
}
