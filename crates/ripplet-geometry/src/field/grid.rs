//! A regular grid around a field, and a field that is baked onto one.

use super::Field;
use crate::error::{LARGEST, ShapeError, check_length};
use crate::primitive::direction_or;
use crate::{Aabb, Vec3, vec3};
use ripplet_compute::Real;

const MOST_NODES: f32 = 16_777_216.0;
/// Cells between the solid's box and the border, so that the border is outside. It is no round number,
/// which keeps nodes off the faces of a solid whose sizes are.
const BORDER: f32 = 1.382;

#[derive(Clone, Copy)]
pub(super) struct Grid {
    origin: Vec3,
    pub cell: f32,
    /// Nodes on each axis.
    pub counts: [usize; 3],
}

impl Grid {
    pub fn around(bounds: Aabb, cell: f32) -> Result<Self, ShapeError> {
        check_length("field", "cell", cell)?;
        if bounds.is_empty() {
            return Err(holds_nothing());
        }
        if bounds.magnitude() > LARGEST {
            let problem = format!("must end within {LARGEST:e} m: intersect a plane with a finite shape");
            return Err(ShapeError::new("field", "shapes", problem));
        }
        let counts = bounds.size().to_array().map(|side| (side / cell + 2.0 * BORDER).ceil() + 1.0);
        let nodes = counts[0] * counts[1] * counts[2];
        if nodes > MOST_NODES || cell < 1e-5 * bounds.magnitude() {
            let problem = format!(
                "is too small: {cell:?} m needs {nodes:e} samples out to {:e} m, and the limits are {MOST_NODES:e} samples and 1e5 cells from the origin",
                bounds.magnitude()
            );
            return Err(ShapeError::new("field", "cell", problem));
        }
        Ok(Self {
            origin: bounds.min - Vec3::splat(BORDER * cell),
            cell,
            counts: counts.map(|count| count as usize),
        })
    }

    pub fn len(&self) -> usize {
        self.counts.iter().product()
    }

    /// How far the index moves for a step along each axis.
    pub fn strides(&self) -> [usize; 3] {
        [1, self.counts[0], self.counts[0] * self.counts[1]]
    }

    pub fn position(&self, node: usize) -> Vec3 {
        let [x, y, z] = [0, 1, 2].map(|axis| (node / self.strides()[axis] % self.counts[axis]) as f32);
        self.origin + vec3(x, y, z) * self.cell
    }
}

pub(super) fn holds_nothing() -> ShapeError {
    ShapeError::new("field", "shapes", "leave no solid, or none as thick as `cell`")
}

pub(super) struct Samples {
    grid: Grid,
    distances: Vec<f32>,
}

impl Samples {
    pub fn of(field: &Field, cell: f32) -> Result<Self, ShapeError> {
        let grid = Grid::around(field.bounds, cell)?;
        let distances = (0..grid.len()).map(|node| field.signed_distance(grid.position(node))).collect();
        Ok(Self { grid, distances })
    }

    /// The distance and its slope, blended from the eight nodes around `point`.
    pub fn at(&self, point: Vec3) -> (f32, Vec3) {
        let Grid { origin, cell, counts } = self.grid;
        let inner = point.max(origin).min(self.grid.position(self.grid.len() - 1));
        let (mut first, mut within) = (0, Vec3::ZERO);
        for (axis, stride) in self.grid.strides().into_iter().enumerate() {
            let at = (inner[axis] - origin[axis]) / cell;
            let index = (at as usize).min(counts[axis] - 2);
            (first, within[axis]) = (first + index * stride, at - index as f32);
        }
        let (mut distance, mut slope) = (0.0, Vec3::ZERO);
        for corner in 0..8 {
            let steps = [0, 1, 2].map(|axis| corner >> axis & 1);
            let node: usize = steps.iter().zip(self.grid.strides()).map(|(step, stride)| step * stride).sum();
            let [x, y, z] =
                [0, 1, 2].map(|axis| if steps[axis] == 1 { within[axis] } else { 1.0 - within[axis] });
            let (value, signs) =
                (self.distances[first + node], Vec3::from(steps.map(|step| 2.0 * step as f32 - 1.0)));
            distance += value * x * y * z;
            slope += signs.scale(vec3(y * z, z * x, x * y)) * value;
        }
        if inner == point {
            return (distance, direction_or(slope, Vec3::X));
        }
        // The solid is inside the grid, so the angle at the border is at least a right one.
        let (outside, distance) = (point - inner, distance.positive_part());
        (
            (outside.length_squared() + distance * distance).sqrt(),
            direction_or(outside + slope.normalize_or_zero() * distance, Vec3::X),
        )
    }
}
