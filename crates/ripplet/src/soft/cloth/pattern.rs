//! The rest shape of a cloth: a grid, or a mesh as files have them, unwelded and wound either way.

use crate::soft::structure::volume;
use crate::{Vec3, vec3};
use ripplet_geometry::TriangleMesh;

pub(super) struct Pattern {
    pub rest: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The vertex that each given one became, if it is used.
    pub vertex_of: Vec<Option<u32>>,
}

/// An edge as one of its triangles sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Side {
    pub ends: [u32; 2],
    pub opposite: u32,
}

/// Sorted, so that the sides of one edge are together.
pub(super) fn sides(triangles: &[[u32; 3]]) -> Vec<Side> {
    let mut sides: Vec<Side> = (triangles.iter())
        .flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]])
        .map(|[a, b, opposite]| Side { ends: [a.min(b), a.max(b)], opposite })
        .collect();
    sides.sort_unstable();
    sides
}

impl Pattern {
    /// Diagonals alternate, so that the cloth has no preferred direction of shear.
    pub fn grid(size: [f32; 2], [columns, rows]: [u32; 2]) -> Self {
        let sites = || (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row)));
        let along = |site: u32, cells: u32, size: f32| (site as f32 / cells as f32 - 0.5) * size;
        let rest: Vec<Vec3> = sites()
            .map(|(column, row)| vec3(along(column, columns, size[0]), 0.0, along(row, rows, size[1])))
            .collect();
        let cells = sites().filter(|&(column, row)| column < columns && row < rows);
        let triangles = cells.flat_map(|(column, row)| {
            let a = row * (columns + 1) + column;
            let (b, c, d) = (a + 1, a + columns + 2, a + columns + 1);
            if (column + row) % 2 == 0 { [[a, c, b], [a, d, c]] } else { [[a, d, b], [b, d, c]] }
        });
        Self { triangles: triangles.collect(), vertex_of: (0..rest.len() as u32).map(Some).collect(), rest }
    }

    /// Welds vertices and drops the unused ones. The rest keep their order.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let (welded, mut triangles) = TriangleMesh::weld_and_wind(vertices, triangles);
        let mut place = vec![None; vertices.len()];
        triangles.as_flattened().iter().for_each(|&vertex| place[vertex as usize] = Some(0));
        let mut rest = Vec::new();
        for (place, &vertex) in place.iter_mut().zip(vertices).filter(|(place, _)| place.is_some()) {
            *place = Some(rest.len() as u32);
            rest.push(vertex);
        }
        triangles
            .as_flattened_mut()
            .iter_mut()
            .for_each(|vertex| *vertex = place[*vertex as usize].unwrap_or(0));
        Self { rest, triangles, vertex_of: welded.iter().map(|&vertex| place[vertex as usize]).collect() }
    }

    /// The edges that only one triangle has.
    pub fn border(&self) -> Vec<[u32; 2]> {
        let sides = sides(&self.triangles);
        sides
            .chunk_by(|a, b| a.ends == b.ends)
            .filter(|sides| sides.len() == 1)
            .map(|sides| sides[0].ends)
            .collect()
    }

    pub fn volume(&self) -> f32 {
        volume(&self.triangles, |vertex| self.rest[vertex as usize])
    }

    /// The number that a vertex was given with.
    pub fn given_number(&self, vertex: u32) -> usize {
        self.vertex_of.iter().position(|&own| own == Some(vertex)).unwrap_or(0)
    }
}
