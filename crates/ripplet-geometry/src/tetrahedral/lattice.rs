//! A lattice of unit cubes, each cut into five tetrahedra.
//!
//! A node is odd if its coordinates have an odd sum. Each of a cube's four odd corners is the apex of a
//! tetrahedron that holds its three edges, and the four even corners make the central one. So neighbouring
//! cubes cut their common face alike.
//!
//! A cube has the number of its lowest node, and elements `5 * cube..5 * cube + 5`. A corner of a cube
//! is three bits, one for each axis.

use super::refuse;
use crate::{Aabb, ShapeError, Vec3};
use std::array::from_fn;

const MOST_CELLS: f64 = 2e6;
/// In a cell under this share of its coordinates, rounding would spoil the elements.
const FINEST: f32 = 8e-6;
const CENTRAL: usize = 4;

pub(super) struct Lattice {
    bounds: Aabb,
    cells: [usize; 3],
    strides: [usize; 3],
}

impl Lattice {
    pub fn new(bounds: Aabb, cell: f32) -> Result<Self, ShapeError> {
        if !(cell.is_finite() && cell > 0.0) {
            return refuse("cell", format!("must be finite and positive, not {cell:?}"));
        }
        let counts =
            bounds.size().to_array().map(|size| (f64::from(size) / f64::from(cell)).round().max(1.0));
        let total: f64 = counts.iter().product();
        if total > MOST_CELLS {
            return refuse(
                "cell",
                format!("of {cell:?} m gives {total:.3e} cells, and the most is {MOST_CELLS}"),
            );
        }
        let cells = counts.map(|count| count as usize);
        // With the longest axis slowest, neighbours are nearest in memory.
        let mut axes = [0, 1, 2];
        axes.sort_by_key(|&axis| cells[axis]);
        let (mut strides, mut stride) = ([0; 3], 1);
        for axis in axes {
            strides[axis] = stride;
            stride *= cells[axis] + 1;
        }
        let lattice = Self { bounds, cells, strides };
        let noise = bounds.min.abs().max(bounds.max.abs()) * FINEST;
        match (0..3).find(|&axis| lattice.spacing()[axis] <= noise[axis]) {
            Some(axis) if cells[axis] == 1 => refuse("shape", "is too thin for its distance from the origin"),
            Some(_) => refuse("cell", format!("of {cell:?} m is too small so far from the origin")),
            None => Ok(lattice),
        }
    }

    pub fn spacing(&self) -> Vec3 {
        from_fn(|axis| self.bounds.size()[axis] / self.cells[axis] as f32).into()
    }

    pub fn to_lattice(&self, point: Vec3) -> Vec3 {
        let (offset, size) = (point - self.bounds.min, self.bounds.size());
        from_fn(|axis| offset[axis] / size[axis] * self.cells[axis] as f32).into()
    }

    pub fn to_shape(&self, point: Vec3) -> Vec3 {
        let share = |axis: usize| point[axis] / self.cells[axis] as f32;
        let Aabb { min, max } = self.bounds;
        from_fn(|axis| min[axis] * (1.0 - share(axis)) + max[axis] * share(axis)).into()
    }

    pub fn node_count(&self) -> usize {
        self.cells.iter().map(|cells| cells + 1).product()
    }

    fn coordinates(&self, node: usize) -> [usize; 3] {
        from_fn(|axis| node / self.strides[axis] % (self.cells[axis] + 1))
    }

    pub fn position(&self, node: usize) -> Vec3 {
        self.coordinates(node).map(|coordinate| coordinate as f32).into()
    }

    pub fn is_odd(&self, node: usize) -> bool {
        self.coordinates(node).iter().sum::<usize>() % 2 == 1
    }

    fn offset(&self, corner: usize) -> usize {
        (0..3).map(|axis| (corner >> axis & 1) * self.strides[axis]).sum()
    }

    pub fn elements(&self) -> impl Iterator<Item = usize> {
        let is_cube =
            |&node: &usize| self.coordinates(node).iter().zip(&self.cells).all(|(at, end)| at < end);
        (0..self.node_count()).filter(is_cube).flat_map(|cube| 5 * cube..5 * cube + 5)
    }

    /// A cube's odd corners. The low two bits of each are the number of its element.
    fn apexes(&self, cube: usize) -> [usize; 4] {
        if self.is_odd(cube) { [0, 5, 6, 3] } else { [4, 1, 2, 7] }
    }

    /// An even cube is the mirror image of an odd one, and a swap turns its elements right side out.
    fn oriented<T>(&self, cube: usize, mut items: [T; 4]) -> [T; 4] {
        if !self.is_odd(cube) {
            items.swap(2, 3);
        }
        items
    }

    pub fn nodes(&self, element: usize) -> [usize; 4] {
        let (cube, apexes) = (element / 5, self.apexes(element / 5));
        let corners = match element % 5 {
            CENTRAL => apexes.map(|apex| apex ^ 7),
            part => [0, 1, 2, 4].map(|edge| apexes[part] ^ edge),
        };
        self.oriented(cube, corners.map(|corner| cube + self.offset(corner)))
    }

    /// The element across the face opposite each of [`Self::nodes`].
    pub fn neighbours(&self, element: usize) -> [Option<usize>; 4] {
        let (cube, part) = (element / 5, element % 5);
        if part == CENTRAL {
            return self.oriented(cube, from_fn(|part| Some(5 * cube + part)));
        }
        let (apex, at) = (self.apexes(cube)[part], self.coordinates(cube));
        let [x, y, z] = from_fn(|axis| {
            let next = match apex >> axis & 1 {
                0 => (at[axis] > 0).then(|| cube - self.strides[axis]),
                _ => (at[axis] + 1 < self.cells[axis]).then(|| cube + self.strides[axis]),
            };
            next.map(|next| 5 * next + ((apex ^ 1 << axis) & 3))
        });
        self.oriented(cube, [Some(5 * cube + CENTRAL), x, y, z])
    }

    /// The elements around a node.
    pub fn star(&self, node: usize) -> Vec<usize> {
        let (at, is_odd) = (self.coordinates(node), self.is_odd(node));
        let mut star = Vec::with_capacity(32);
        for corner in 0..8 {
            if (0..3).all(|axis| at[axis] != if corner >> axis & 1 == 1 { 0 } else { self.cells[axis] }) {
                let first = 5 * (node - self.offset(corner));
                if is_odd {
                    star.push(first + (corner & 3));
                } else {
                    star.extend([(corner ^ 1) & 3, (corner ^ 2) & 3, corner & 3, CENTRAL].map(|i| first + i));
                }
            }
        }
        star
    }

    /// The element that holds a point of the lattice's box.
    pub fn element_at(&self, point: Vec3) -> usize {
        let along = |axis: usize| (point[axis] as usize).min(self.cells[axis] - 1) * self.strides[axis];
        let cube = (0..3).map(along).sum();
        let is_cut_off = |&apex: &usize| {
            let offset = (point - self.position(cube + self.offset(apex))).abs();
            offset.x + offset.y + offset.z < 1.0
        };
        5 * cube + self.apexes(cube).iter().position(is_cut_off).unwrap_or(CENTRAL)
    }
}
