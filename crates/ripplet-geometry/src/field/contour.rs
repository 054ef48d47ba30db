//! A field's surface as triangles, by dual contouring (Ju, Losasso, Schaefer and Warren, 2002).
//!
//! Each cell that the surface passes through gets the one vertex that best fits the tangent planes at
//! its edges, which keeps sharp edges and corners. Each edge that the surface crosses gets a quad.

use super::Field;
use super::grid::{Grid, holds_nothing};
use crate::double::Double;
use crate::{ShapeError, Sym3, TriangleMesh, Vec3};
use std::collections::BTreeMap;

const BISECTIONS: usize = 18;
/// How strongly a vertex is drawn to the mean of its crossings, beside one tangent plane.
const DAMPING: f32 = 0.02;
const REFINEMENTS: usize = 12;

/// The tangent planes in one cell, about its lowest corner.
#[derive(Default)]
struct Planes {
    products: Sym3,
    offsets: Vec3,
    sum: Vec3,
    count: f32,
}

impl Planes {
    fn add(&mut self, point: Vec3, normal: Vec3) {
        self.products = self.products + Sym3::outer(normal);
        self.offsets += normal * normal.dot(point);
        (self.sum, self.count) = (self.sum + point, self.count + 1.0);
    }

    /// Damped steps converge along the directions that the planes fix, and hardly move along the rest.
    fn best_fit(&self, cell: f32) -> Vec3 {
        let inverse = (self.products + Sym3::from_diagonal(Vec3::splat(DAMPING))).inverse_or_zero();
        let refine = |at: Vec3, _| at + inverse * (self.offsets - self.products * at);
        (0..REFINEMENTS)
            .fold(self.sum / self.count, refine)
            .max(Vec3::splat(-0.5 * cell))
            .min(Vec3::splat(1.5 * cell))
    }
}

impl Field {
    pub(crate) fn contour(&self, cell: f32) -> Result<TriangleMesh, ShapeError> {
        let grid = Grid::around(self.bounds, cell)?;
        let (is_inside, strides) = (self.signs(&grid), grid.strides());
        let (mut cells, mut quads) = (BTreeMap::<usize, Planes>::new(), Vec::new());
        // No node of the border is inside, so an inner node's neighbours and cells all exist.
        for (inner, axis) in (0..grid.len())
            .filter(|&node| is_inside[node])
            .flat_map(|node| [0, 1, 2].map(|axis| (node, axis)))
        {
            for outer in
                [inner - strides[axis], inner + strides[axis]].into_iter().filter(|&node| !is_inside[node])
            {
                let (point, normal) = self.crossing(grid.position(inner), grid.position(outer));
                let (low, [u, v]) = (inner.min(outer), [1, 2].map(|step| strides[(axis + step) % 3]));
                let mut quad = [low - u - v, low - v, low, low - u];
                for cell in quad {
                    cells.entry(cell).or_default().add(point - grid.position(cell), normal);
                }
                if outer < inner {
                    quad.reverse();
                }
                quads.push(quad);
            }
        }
        let vertices: Vec<Vec3> =
            cells.iter().map(|(&at, planes)| grid.position(at) + planes.best_fit(cell)).collect();
        let cells: Vec<usize> = cells.into_keys().collect();
        let vertex = |cell: usize| cells.partition_point(|&other| other < cell) as u32;
        let triangles = quads.into_iter().flat_map(|quad| self.halves(quad.map(vertex), &vertices)).collect();
        TriangleMesh::welded(&vertices, triangles).ok_or_else(holds_nothing)
    }

    /// Whether each node is inside. A distance says how many of the next nodes are on the same side.
    fn signs(&self, grid: &Grid) -> Vec<bool> {
        let [columns, rows, layers] = grid.counts;
        let mut is_inside = vec![false; grid.len()];
        for row in (1..layers - 1).flat_map(|layer| (1..rows - 1).map(move |row| layer * rows + row)) {
            let (mut node, end) = (row * columns + 1, (row + 1) * columns - 1);
            while node < end {
                let distance = self.signed_distance(grid.position(node));
                let next = node + ((distance.abs() / grid.cell) as usize).clamp(1, end - node);
                is_inside[node..next].fill(distance < 0.0);
                node = next;
            }
        }
        is_inside
    }

    /// Where the surface is between two points, and its normal there.
    fn crossing(&self, mut inner: Vec3, mut outer: Vec3) -> (Vec3, Vec3) {
        for _ in 0..BISECTIONS {
            let middle = (inner + outer) * 0.5;
            *(if self.signed_distance(middle) < 0.0 { &mut inner } else { &mut outer }) = middle;
        }
        // Just inside, a convex edge still has the normal of one of its faces.
        ((inner + outer) * 0.5, self.sample(inner).1)
    }

    /// Splits a quad along the diagonal that follows the surface and folds neither half over.
    fn halves(&self, [a, b, c, d]: [u32; 4], vertices: &[Vec3]) -> [[u32; 3]; 2] {
        let at = |vertex: u32| vertices[vertex as usize];
        let fault = |halves: [[u32; 3]; 2]| {
            let [first, second] = halves.map(|half| Double::area_vector(half.map(at)).direction());
            let middle = (at(halves[1][0]) + at(halves[1][1])) * 0.5;
            (first.dot(second) < -0.9, self.signed_distance(middle).abs())
        };
        let splits = [[[a, b, c], [a, c, d]], [[b, c, d], [b, d, a]]];
        splits[usize::from(fault(splits[1]) < fault(splits[0]))]
    }
}
