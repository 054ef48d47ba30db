//! The grid round one brick of samples. It is worked out afresh from all the samples near it, so bricks share nothing.
//!
//! A sample's weights are cubic B-splines on the 4 × 4 × 4 nodes round its cell.

use crate::{Vec3, vec3};
use ripplet_compute::{Real, Record};
use std::cell::RefCell;

ripplet_compute::shader!("patch.wgsl", constants [FULL, WELL_SHARE, WELL_WIDTH, FLAT]);

/// The colour at which H reaches one. Above it, neither the particles' noise nor their density counts. Below it H is
/// a parabola that is steepest in the air, or the outermost particles would be pushed off.
const FULL: f32 = 0.9;
/// The share of the tension that the well gives, and the well's integral across a sharp surface of a lattice, in cells.
const WELL_SHARE: f32 = 0.15;
const WELL_WIDTH: f32 = 0.142;
/// A gradient below this is rounded off, since |∇H| has no slope at zero.
const FLAT: f32 = 0.01;
/// Further from the origin, in cells, single precision cannot tell particles apart.
const FURTHEST: f64 = 5e6;

/// What a sample stands for: a particle of its block, or one of that block's mirrors.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Particle(u16),
    Image(u16),
    /// The point of the wall under the particle. It adds no colour.
    Foot(u16),
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub cell: [i32; 3],
    /// Its place in the cell.
    pub within: Vec3,
    pub weight: f32,
    pub role: Role,
}

impl Sample {
    pub fn at(position: Vec3, cell_size: f32, shift: Vec3, weight: f32, role: Role) -> Option<Self> {
        let place = position.to_array().map(|metres| f64::from(metres) / f64::from(cell_size));
        let cell = place.map(|cells| cells as i32);
        let offset: Vec3 = [0, 1, 2].map(|axis| (place[axis] - f64::from(cell[axis])) as f32).into();
        place
            .iter()
            .all(|cells| cells.abs() < FURTHEST)
            .then(|| Self { cell, within: Vec3::ZERO, weight, role }.moved(offset + shift))
    }

    /// In cells.
    pub fn offset_from(&self, other: &Self) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| (self.cell[axis] - other.cell[axis]) as f32))
            + (self.within - other.within)
    }

    /// By a few cells at most.
    pub fn moved(self, offset: Vec3) -> Self {
        let place = (self.within + offset).to_array();
        let steps = place.map(|cells| cells as i32 - i32::from(cells < 0.0));
        let within = [0, 1, 2].map(|axis| place[axis] - steps[axis] as f32).into();
        Self { cell: [0, 1, 2].map(|axis| self.cell[axis] + steps[axis]), within, ..self }
    }
}

fn weights(t: f32) -> [f32; 4] {
    let s = 1.0 - t;
    [s * s * s, 4.0 + t * t * (3.0 * t - 6.0), 4.0 + s * s * (3.0 * s - 6.0), t * t * t]
        .map(|six| six * (1.0 / 6.0))
}

fn slopes(t: f32) -> [f32; 4] {
    let s = 1.0 - t;
    [-0.5 * s * s, t * (1.5 * t - 2.0), s * (2.0 - 1.5 * s), 0.5 * t * t]
}

/// The spline and its slope, at a distance below two cells.
pub(super) fn spline(distance: f32) -> (f32, f32) {
    let (t, node) = if distance < 1.0 { (distance, 1) } else { (distance - 1.0, 0) };
    (weights(t)[node], slopes(t)[node])
}

/// Nodes beyond the outermost cells of the brick's samples: those of their weights, one for the gradient, and three
/// more that are left incomplete, so that the weights of any sample that matters fit.
const BELOW: i32 = 5;
const ABOVE: i32 = 6;
const SPARE: usize = 3;
const LONGEST_ROW: usize = (1 << super::BRICK_BITS) + (BELOW + ABOVE) as usize;

#[derive(Default)]
pub(super) struct Patch {
    first: [i32; 3],
    size: [usize; 3],
    /// c, and then H.
    colours: Vec<f32>,
    /// dH/dc
    steepness: Vec<f32>,
    /// ∂E/∂H, and then ∂E/∂c.
    potentials: Vec<f32>,
    /// The H of each row that has one all along, and NaN for the others.
    levels: Vec<f32>,
}

thread_local! {
    static SCRATCH: RefCell<Patch> = RefCell::default();
}

impl Patch {
    /// Writes the gradient and the value of ∂E/∂c at the samples of one brick, for a σ and a cell of one. At a foot it
    /// is those of dH/dc. `near` includes them.
    pub fn solve<'a>(
        own: impl Iterator<Item = &'a Sample> + Clone,
        near: impl Iterator<Item = &'a Sample>,
        results: &mut [Record],
    ) {
        SCRATCH.with_borrow_mut(|patch| {
            patch.cover(own.clone());
            near.filter(|sample| !matches!(sample.role, Role::Foot(_)))
                .for_each(|sample| patch.spread(sample));
            patch.differentiate();
            for (sample, result) in own.zip(results) {
                let field =
                    if let Role::Foot(_) = sample.role { &patch.steepness } else { &patch.potentials };
                *result = patch.read(field, sample);
            }
        });
    }

    fn cover<'a>(&mut self, samples: impl Iterator<Item = &'a Sample> + Clone) {
        for axis in 0..3 {
            let cells = samples.clone().map(|sample| sample.cell[axis]);
            self.first[axis] = cells.clone().min().unwrap_or(0) - BELOW;
            self.size[axis] = (cells.max().unwrap_or(0) + ABOVE + 1 - self.first[axis]) as usize;
        }
        for field in [&mut self.colours, &mut self.steepness, &mut self.potentials] {
            field.clear();
            field.resize(self.size.iter().product(), 0.0);
        }
    }

    #[inline]
    fn node(&self, [x, y, z]: [usize; 3]) -> usize {
        (x * self.size[1] + y) * self.size[2] + z
    }

    /// The lowest node of a sample's weights, if all are in the patch.
    #[inline]
    fn corner(&self, sample: &Sample) -> Option<usize> {
        let corner = [0, 1, 2].map(|axis| (sample.cell[axis] - 1 - self.first[axis]) as usize);
        (0..3).all(|axis| corner[axis] <= self.size[axis] - 4).then(|| self.node(corner))
    }

    #[inline]
    fn spread(&mut self, sample: &Sample) {
        let Some(corner) = self.corner(sample) else { return };
        let [along_x, along_y, along_z] = sample.within.to_array().map(weights);
        for (x, y) in (0..16).map(|row| (row / 4, row % 4)) {
            let (start, weight) = (corner + self.node([x, y, 0]), sample.weight * along_x[x] * along_y[y]);
            self.colours[start..start + 4]
                .iter_mut()
                .zip(along_z)
                .for_each(|(colour, share)| *colour += weight * share);
        }
    }

    /// Each cell has the gradient of its eight corners. It goes row by row, so that the loops vectorise.
    fn differentiate(&mut self) {
        let length = self.size[2];
        self.levels.clear();
        for (colours, steepness) in self.colours.chunks_mut(length).zip(self.steepness.chunks_mut(length)) {
            for (colour, steepness) in colours.iter_mut().zip(steepness) {
                let t = (*colour * (1.0 / FULL)).at_most(1.0);
                (*colour, *steepness) = (t * (2.0 - t), (1.0 - t) * (2.0 / FULL));
            }
            let is_level = colours.iter().fold(true, |is_level, &colour| is_level & (colour == colours[0]));
            self.levels.push(if is_level { colours[0] } else { f32::NAN });
        }

        let (cells, mut normals) = (length - 2 * SPARE - 1, [[0.0; LONGEST_ROW]; 3]);
        let [columns, rows] = [0, 1].map(|axis| SPARE..self.size[axis] - SPARE - 1);
        for (x, y) in columns.flat_map(|x| rows.clone().map(move |y| (x, y))) {
            let edges = [[x, y], [x, y + 1], [x + 1, y], [x + 1, y + 1]].map(|[x, y]| x * self.size[1] + y);
            if edges.iter().all(|&edge| self.levels[edge] == self.levels[edges[0]]) {
                continue;
            }
            let row = |edge: usize| &self.colours[edges[edge] * length + SPARE..][..cells + 1];
            let (a, b, c, d) = (row(0), row(1), row(2), row(3));
            let face = |z: usize| {
                vec3(
                    (c[z] + d[z]) - (a[z] + b[z]),
                    (b[z] + d[z]) - (a[z] + c[z]),
                    (a[z] + b[z]) + (c[z] + d[z]),
                )
            };
            let [along_x, along_y, along_z] = normals.each_mut().map(|axis| &mut axis[..cells + 2]);
            for z in 0..cells {
                let (low, high) = (face(z), face(z + 1));
                let gradient = vec3(low.x + high.x, low.y + high.y, high.z - low.z) * 0.25;
                let normal = gradient * (0.25 / (gradient.length_squared() + FLAT * FLAT).sqrt());
                (along_x[z + 1], along_y[z + 1], along_z[z + 1]) = (normal.x, normal.y, normal.z);
            }
            for (edge, [x, y]) in edges.into_iter().zip([[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]])
            {
                for (z, potential) in
                    self.potentials[edge * length + SPARE..][..cells + 1].iter_mut().enumerate()
                {
                    *potential += x * (along_x[z] + along_x[z + 1])
                        + y * (along_y[z] + along_y[z + 1])
                        + (along_z[z] - along_z[z + 1]);
                }
            }
        }
        self.potentials.iter_mut().zip(&self.steepness).for_each(|(potential, steepness)| {
            // The well's slope (1 − t)(1 − 3t)/FULL, over the steepness 2(1 − t)/FULL.
            let well = 0.75 * FULL * steepness - 1.0;
            *potential = steepness * ((1.0 - WELL_SHARE) * *potential + well * (WELL_SHARE / WELL_WIDTH));
        });
    }

    /// The gradient and the value of a field's spline, at a sample.
    #[inline]
    fn read(&self, field: &[f32], sample: &Sample) -> Record {
        let Some(corner) = self.corner(sample) else { return Record::default() };
        let ([wx, wy, wz], [sx, sy, sz]) =
            (sample.within.to_array().map(weights), sample.within.to_array().map(slopes));
        let mut sums = [[0.0; 4]; 3];
        for (x, y) in (0..16).map(|row| (row / 4, row % 4)) {
            let row = &field[corner + self.node([x, y, 0])..][..4];
            for (sum, weight) in sums.iter_mut().zip([sx[x] * wy[y], wx[x] * sy[y], wx[x] * wy[y]]) {
                sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        let dot = |a: [f32; 4], b: [f32; 4]| (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
        Record::new(vec3(dot(sums[0], wz), dot(sums[1], wz), dot(sums[2], sz)), dot(sums[2], wz))
    }
}
