//! Marching cubes (Lorensen and Cline 1987) on a grid that exists only in blocks, and the welding of their pieces.

use super::cases::{CASES, Edge};
use crate::export::mesh::Mesh;
use ripplet::Vec3;

/// Cells along a block's side.
pub(super) const CELLS: usize = 16;
/// A block has the nodes of its far faces too. Its neighbours must give those the same values.
pub(super) const NODES: usize = CELLS + 1;

/// A vertex keeps this share of a cell from the nodes, so that no triangle is without area.
const MARGIN: f32 = 0.01;
const STRIDES: [usize; 3] = [1, NODES, NODES * NODES];

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub share: f32,
    /// The share, times the velocity.
    pub flow: Vec3,
}

pub(super) fn index(node: [usize; 3]) -> usize {
    (0..3).map(|axis| node[axis] * STRIDES[axis]).sum()
}

/// The surface in one block. A vertex belongs to the block in which its edge of the grid starts.
#[derive(Default)]
pub(super) struct Piece {
    /// The block's first node, over [`CELLS`].
    block: [i64; 3],
    /// For each of its own vertices, three times its edge's first node, plus the axis. They rise.
    edges: Vec<u16>,
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
    /// Each corner is a block, as bits for steps along x, y and z from this one, and an edge of that.
    triangles: Vec<[(u8, u16); 3]>,
}

fn bits(corner: usize) -> [usize; 3] {
    [0, 1, 2].map(|axis| corner >> axis & 1)
}

impl Piece {
    /// The surface is where the share is `level`. `place` takes a point from the grid's coordinates to the world's.
    pub fn new(block: [i64; 3], nodes: &[Node], level: f32, place: impl Fn([f64; 3]) -> Vec3) -> Self {
        let mut piece = Self { block, ..Self::default() };
        let rows: Vec<u32> = (nodes.chunks(NODES))
            .map(|row| row.iter().rev().fold(0, |wet, node| wet << 1 | u32::from(node.share > level)))
            .collect();
        for (z, y) in (0..CELLS).flat_map(|z| (0..CELLS).map(move |y| (z, y))) {
            let around = [0, 1, NODES, NODES + 1].map(|step| rows[z * NODES + y + step]);
            for x in 0..if around == [0; 4] { 0 } else { CELLS } {
                let pattern =
                    around.iter().rev().fold(0, |pattern, row| pattern << 2 | row >> x & 3) as usize;
                piece.add_cell([x, y, z], pattern, nodes, level, &place);
            }
        }
        piece
    }

    fn add_cell(
        &mut self,
        cell: [usize; 3],
        pattern: usize,
        nodes: &[Node],
        level: f32,
        place: impl Fn([f64; 3]) -> Vec3,
    ) {
        for axis in (0..3).filter(|axis| (pattern ^ pattern >> (1 << axis)) & 1 == 1) {
            let [from, to] = [0, STRIDES[axis]].map(|step| nodes[index(cell) + step]);
            let along = ((level - from.share) / (to.share - from.share)).clamp(MARGIN, 1.0 - MARGIN);
            let mut point =
                [0, 1, 2].map(|axis| (self.block[axis] * CELLS as i64 + cell[axis] as i64) as f64);
            point[axis] += f64::from(along);
            let share = from.share + (to.share - from.share) * along;
            self.edges.push((3 * index(cell) + axis) as u16);
            self.positions.push(place(point));
            self.velocities.push((from.flow + (to.flow - from.flow) * along) / share);
        }
        let vertex = |Edge { corner, axis }| {
            let node = [0, 1, 2].map(|axis| cell[axis] + bits(corner)[axis]);
            let block: usize = (0..3).map(|axis| (node[axis] / CELLS) << axis).sum();
            (block as u8, (3 * index(node.map(|at| at % CELLS)) + axis) as u16)
        };
        self.triangles.extend(CASES[pattern].iter().map(|triangle| triangle.map(vertex)));
    }
}

/// The pieces are in the order of their blocks, and include every block with a wet node.
pub(super) fn weld(pieces: &[Piece]) -> Mesh {
    let (mut mesh, mut firsts) = (Mesh::default(), Vec::new());
    for piece in pieces {
        firsts.push(mesh.positions.len());
        mesh.positions.extend(&piece.positions);
        mesh.velocities.extend(&piece.velocities);
    }
    for piece in pieces {
        let neighbours: [usize; 8] = std::array::from_fn(|steps| {
            let block = [0, 1, 2].map(|axis| piece.block[axis] + bits(steps)[axis] as i64);
            pieces.partition_point(|other| other.block < block)
        });
        let vertex = |(steps, edge): (u8, u16)| {
            let owner = neighbours[usize::from(steps)];
            (firsts[owner] + pieces[owner].edges.partition_point(|&other| other < edge)) as u32
        };
        mesh.triangles.extend(piece.triangles.iter().map(|triangle| triangle.map(vertex)));
    }
    mesh
}
