//! Surface tension and wetting, as the forces of a diffuse interface's energy.
//!
//! The particles' colour c is spread on a grid, and a ramp H takes it from air to liquid. The energy is
//!
//! ```text
//! E = σ·∫ |∇H(c)| dV − σ·cos θ·∫ H(c) dA      (the second over the walls)
//! ```
//!
//! The first integral is the surface's area whatever the interface's width, so it needs no calibration, and a flat
//! surface feels no force. An energy that is summed over particles, as in He and others (2014), has neither property:
//! the particles find places where it vanishes, and then lock together there.
//!
//! That same freedom would let a flat surface blur into a mist. So a small share of σ comes from a well t·(1 − t)² instead,
//! with t the colour over its full value. It costs least where the surface is sharp.
//!
//! A particle near a wall has a mirror image, so that the surface goes on into the wall and a wetted wall has no area.
//! The wall takes their forces. Liquids count in layers of rising σ, so that between two the tension is the
//! difference of theirs, which is Antonov's rule.

#[cfg(feature = "gpu")]
pub(super) mod device;
mod mirrors;
mod patch;

use super::block::{BLOCK, Block, Setting};
use crate::Vec3;
use crate::solver::{Reactions, Shares, Solids};
use mirrors::Mirror;
use patch::{Patch, Role, Sample, spline};
use ripplet_compute::{Keyed, LANES, RadixSorter, Real, Record};
use std::ops::Range;

ripplet_compute::shader!("tension.wgsl", constants [CELL, DEPTH], parts [mirrors::SHADER, patch::SHADER]);

/// The side of a cell of the grid, in spacings. A finer one would see single particles, and pin them.
const CELL: f32 = 1.5;
/// How many cells deep the images go. They fade out over the last of them.
const DEPTH: f32 = 3.5;
/// The side of a brick of parallel work is two to this power, in cells.
const BRICK_BITS: u32 = 4;

/// The grid moves by these shares of 2³² of a cell in each substep, which covers a cell evenly (Roberts 2018). On a grid that
/// stood still, a surface would find places where its area reads a little low, and stick to them.
const SHIFTS: [u32; 3] = [3_518_319_155, 2_882_110_345, 2_360_945_575];

/// What one block of particles puts on the grid.
#[derive(Default)]
struct Sampling {
    mirrors: Vec<Mirror>,
    samples: Vec<Sample>,
}

#[derive(Default)]
pub(super) struct Tension {
    samplings: Vec<Sampling>,
    /// Those of all blocks.
    samples: Vec<Sample>,
    keys: Vec<Keyed>,
    sorter: RadixSorter,
    /// The key of each brick and its part of the keys.
    bricks: Vec<(u64, Range<usize>)>,
    /// What the grid gives each sample, in the order of the keys and in that of the samples.
    sorted_results: Vec<Record>,
    results: Vec<Record>,
}

/// That of the grid, in cells.
fn shift_after(substeps: u32) -> Vec3 {
    SHIFTS.map(|step| (substeps.wrapping_mul(step) >> 8) as f32 / (1 << 24) as f32).into()
}

impl Sampling {
    fn add(
        &mut self,
        (particle, position): (usize, Vec3),
        shift: Vec3,
        setting: Setting<'_>,
        solids: &Solids,
        shares: &mut Shares,
    ) {
        let (cell, first) = (CELL * setting.liquid.spacing, self.mirrors.len());
        let Some(own) =
            Sample::at(position, cell, shift, 1.0 / (CELL * CELL * CELL), Role::Particle(particle as u16))
        else {
            return;
        };
        self.samples.push(own);
        let start = self.samples.len() - 1;
        mirrors::find(setting.walls, solids, (particle, position), DEPTH * cell, shares, &mut self.mirrors);
        for (mirror, index) in self.mirrors[first..].iter().zip(first as u16..) {
            // In a crease or a gap, the images so far have images too.
            for source in start..self.samples.len() {
                let source = self.samples[source];
                let distance = mirror.distance / cell + source.offset_from(&own).dot(mirror.normal);
                if distance > 0.0 && distance < DEPTH {
                    let (weight, role) =
                        (source.weight * (DEPTH - distance).at_most(1.0), Role::Image(index));
                    self.samples.push(Sample {
                        weight,
                        role,
                        ..source.moved(mirror.normal * (-2.0 * distance))
                    });
                }
            }
        }
        for (mirror, index) in self.mirrors[first..].iter().zip(first as u16..) {
            if mirror.wettability != 0.0 && mirror.distance < 2.0 * cell {
                self.samples.push(Sample {
                    role: Role::Foot(index),
                    ..own.moved(mirror.normal * (-mirror.distance / cell))
                });
            }
        }
    }

    /// `results` times `scale` are impulses.
    fn apply(&self, results: &[Record], [cell, scale]: [f32; 2], block: &mut Block, shares: &mut Shares) {
        let mut push = |particle: usize, impulse: Vec3| {
            let (pack, lane) = (&mut block.packs[particle / LANES], particle % LANES);
            pack.kick.set_lane(lane, pack.kick.lane(lane) + impulse * pack.inverse_mass[lane]);
        };
        let Some(mut own) = self.samples.first() else { return };
        for (sample, result) in self.samples.iter().zip(results) {
            let (gradient, scale) = (result.xyz(), scale * sample.weight);
            match sample.role {
                Role::Particle(particle) => {
                    own = sample;
                    push(particle.into(), gradient * -scale);
                }
                Role::Image(mirror) => {
                    let hold = self.mirrors[usize::from(mirror)].hold;
                    hold.push_wall_at(sample.offset_from(own) * cell, gradient * -scale, shares);
                }
                Role::Foot(mirror) => {
                    // The particle and its image each add the spline of their distance to the colour on the wall.
                    let &Mirror { particle, normal, distance, wettability, hold } =
                        &self.mirrors[usize::from(mirror)];
                    let (weight, slope) = spline(distance / cell);
                    let force =
                        (gradient - normal * normal.dot(gradient)) * weight + normal * (slope * result.w());
                    let impulse = force * (2.0 * wettability * scale);
                    push(particle, impulse);
                    hold.push_wall(-impulse, shares);
                }
            }
        }
    }
}

impl Tension {
    /// Adds the forces to the particles' kicks, and gives the walls their reactions.
    pub fn pull(
        &mut self,
        setting: Setting<'_>,
        blocks: &mut [Block],
        solids: &mut Solids,
        grips: &mut Reactions,
    ) {
        let (Setting { team, liquid, h, .. }, mut below) = (setting, 0.0);
        let tensions = || liquid.materials.iter().map(|material| material.fluid.surface_tension);
        let shift = shift_after(liquid.pace.substeps);
        self.samplings.resize_with(blocks.len(), Sampling::default);
        grips.use_blocks(blocks.len());
        while let Some(level) = tensions().filter(|&tension| tension > below).reduce(f32::at_most) {
            let particles =
                liquid.particles.positions.chunks(BLOCK).zip(liquid.particles.materials.chunks(BLOCK));
            team.for_each(
                self.samplings.iter_mut().zip(particles).zip(&mut grips.blocks),
                |((sampling, (positions, materials)), shares)| {
                    sampling.mirrors.clear();
                    sampling.samples.clear();
                    shares.forget_rows();
                    for (particle, &material) in positions.iter().copied().enumerate().zip(materials) {
                        if liquid.materials[material.into()].fluid.surface_tension >= level {
                            sampling.add(particle, shift, setting, solids, shares);
                        }
                    }
                },
            );
            self.samples.clear();
            self.samplings.iter().for_each(|sampling| self.samples.extend(&sampling.samples));
            self.solve_bricks(setting);

            let (mut rest, cell) = (&self.results[..], CELL * liquid.spacing);
            let results = self
                .samplings
                .iter()
                .filter_map(|sampling| Some((sampling, rest.split_off(..sampling.samples.len())?)));
            team.for_each(
                results.zip(blocks.iter_mut().zip(&mut grips.blocks)),
                |((sampling, results), (block, shares))| {
                    sampling.apply(results, [cell, (level - below) * cell * h], block, shares)
                },
            );
            grips.index(team, solids);
            grips.apply(team, solids);
            below = level;
        }
    }

    fn solve_bricks(&mut self, Setting { team, .. }: Setting<'_>) {
        let Self { samples, keys, sorter, bricks, sorted_results, results, .. } = self;
        let present = || samples.iter().zip(0..);
        let brick_of = |sample: &Sample| sample.cell.map(|cell| cell >> BRICK_BITS);
        let [low, high] = present().fold([[i32::MAX; 3], [i32::MIN; 3]], |[low, high], (sample, _)| {
            let brick = brick_of(sample);
            [
                [0, 1, 2].map(|axis| low[axis].min(brick[axis])),
                [0, 1, 2].map(|axis| high[axis].max(brick[axis])),
            ]
        });
        // A spare brick on every side, so that a neighbour's key never borrows from another coordinate.
        let bits = [0, 1, 2].map(|axis| (high[axis].saturating_sub(low[axis]).max(0) + 2).ilog2() + 1);
        let strides = [1 << (bits[1] + bits[2]), 1 << bits[2], 1u64];
        let key_of =
            |brick: [i32; 3]| (0..3).map(|axis| (brick[axis] - low[axis] + 1) as u64 * strides[axis]).sum();
        keys.clear();
        keys.extend(present().map(|(sample, index)| Keyed { key: key_of(brick_of(sample)), index }));
        sorter.sort(team, keys, bits.iter().sum());
        bricks.clear();
        for run in keys.chunk_by(|a, b| a.key == b.key) {
            let start = bricks.last().map_or(0, |last| last.1.end);
            bricks.push((run[0].key, start..start + run.len()));
        }

        sorted_results.resize(keys.len(), Record::default());
        let (mut rest, members) = (&mut sorted_results[..], |range: Range<usize>| {
            keys[range].iter().map(|key| &samples[key.index as usize])
        });
        let work = bricks
            .iter()
            .filter_map(|(key, range)| Some((*key, range.clone(), rest.split_off_mut(..range.len())?)));
        team.for_each(work, |(key, range, results)| {
            // Three bricks in a row are one run of the keys.
            let rows = (0..9)
                .map(|row| key + (row / 3) * strides[0] + (row % 3) * strides[1] - strides[0] - strides[1]);
            let start = |key: u64| {
                bricks
                    .get(bricks.partition_point(|brick| brick.0 < key))
                    .map_or(keys.len(), |brick| brick.1.start)
            };
            Patch::solve(
                members(range),
                rows.flat_map(|row| members(start(row - 1)..start(row + 2))),
                results,
            );
        });
        results.resize(samples.len(), Record::default());
        keys.iter().zip(&*sorted_results).for_each(|(key, &result)| results[key.index as usize] = result);
        cancel_net_force(samples, results);
    }
}

/// The grid leaves a small net force, of the order of its noise. This takes it off where the forces are.
fn cancel_net_force(samples: &[Sample], results: &mut [Record]) {
    let weights = || samples.iter().map(|sample| sample.weight.only(!matches!(sample.role, Role::Foot(_))));
    let size = |result: &Record| result.xyz().abs().max_element();
    let add = |(net, total): (Vec3, f32), (weight, result): (f32, &Record)| {
        (net + result.xyz() * weight, total + size(result) * weight)
    };
    let (net, total) = weights().zip(&*results).fold((Vec3::ZERO, 0.0), add);
    for (_, result) in weights().zip(results).filter(|(weight, _)| *weight > 0.0) {
        result.add(net * (-size(result) * total.inverse_or_zero()));
    }
}
