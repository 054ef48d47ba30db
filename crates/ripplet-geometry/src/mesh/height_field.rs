//! Height fields: a grid of triangles, closed by four sides and a base.

use super::TriangleMesh;
use crate::error::{LARGEST, ShapeError, check_length};
use crate::{Vec3, vec3};
use ripplet_compute::Real;

const MOST_HEIGHTS: usize = 2049 * 2049;
/// How far the base is under the lowest height, as a share of the longer side.
const BASE_DEPTH: f32 = 0.05;

impl TriangleMesh {
    pub(crate) fn of_heights(heights: &[f32], columns: usize, size: [f32; 2]) -> Result<Self, ShapeError> {
        let rows = check(heights, columns, size)?;
        let place = |index: usize, count: usize, side: f32| (index as f32 / (count - 1) as f32 - 0.5) * side;
        let vertex = |(index, &height): (usize, &f32)| {
            vec3(place(index % columns, columns, size[0]), height, place(index / columns, rows, size[1]))
        };
        let mut vertices: Vec<Vec3> = heights.iter().enumerate().map(vertex).collect();
        let at = |column: usize, row: usize| (row * columns + column) as u32;
        let [across, along] = [columns - 1, rows - 1];
        let cells = (0..along).flat_map(|row| (0..across).map(move |column| (column, row)));
        let mut triangles: Vec<[u32; 3]> = cells
            .flat_map(|(i, j)| {
                [[at(i, j), at(i, j + 1), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i + 1, j)]]
            })
            .collect();

        let border = (0..across).map(|i| at(i, 0)).chain((0..along).map(|j| at(across, j)));
        let border = border.chain((1..=across).rev().map(|i| at(i, along)));
        let border: Vec<u32> = border.chain((1..=along).rev().map(|j| at(0, j))).collect();
        let lowest = heights.iter().fold(f32::MAX, |lowest, height| height.at_most(lowest));
        let base = lowest - (BASE_DEPTH * size[0].at_least(size[1])).at_least(1e-6 * lowest.abs());
        let (middle, count) = (vertices.len() as u32, border.len());
        vertices.push(vec3(0.0, base, 0.0));
        for (index, &top) in border.iter().enumerate() {
            vertices.push(Vec3 { y: base, ..vertices[top as usize] });
            let next = (index + 1) % count;
            let [foot, next_foot] = [index, next].map(|index| middle + 1 + index as u32);
            triangles.extend([
                [top, border[next], next_foot],
                [top, next_foot, foot],
                [middle, foot, next_foot],
            ]);
        }
        Ok(Self { cells: Some([across, along]), ..Self::from_clean(vertices, triangles, true) })
    }

    /// If it is a height field, its cells along x and z. The corners of those are its first vertices, row by row along x.
    #[doc(hidden)]
    pub fn height_cells(&self) -> Option<[usize; 2]> {
        self.cells
    }

    /// For a point within the bounds. It costs the same however large the field is.
    pub(super) fn is_under_heights(&self, point: Vec3, [across, along]: [usize; 2]) -> bool {
        let bounds = self.bvh.bounds();
        let locate = |axis: usize, cells: usize| {
            let at = (point[axis] - bounds.min[axis]) / bounds.size()[axis] * cells as f32;
            let cell = (at as usize).min(cells - 1);
            (cell, at - cell as f32)
        };
        let ((column, x), (row, z)) = (locate(0, across), locate(2, along));
        let triangle = (2 * (row * across + column) + usize::from(x > z)) as u32;
        self.normal(triangle).dot(point - self.corners(triangle)[0]) <= 0.0
    }
}

/// Returns the number of rows.
fn check(heights: &[f32], columns: usize, size: [f32; 2]) -> Result<usize, ShapeError> {
    let (refuse, count) = (|problem| Err(ShapeError::new("height field", "heights", problem)), heights.len());
    size.into_iter().try_for_each(|side| check_length("height field", "size", side))?;
    if columns < 2 || count / columns < 2 || !count.is_multiple_of(columns) {
        return refuse(format!(
            "must be two or more whole rows of two or more, not {count} in rows of {columns}"
        ));
    }
    if count > MOST_HEIGHTS {
        return refuse(format!("must be at most {MOST_HEIGHTS}, not {count}"));
    }
    match heights.iter().position(|height| !(-LARGEST..=LARGEST).contains(height)) {
        Some(at) => refuse(format!("must be within {LARGEST:e} m, but number {at} is {:?}", heights[at])),
        None => Ok(count / columns),
    }
}
