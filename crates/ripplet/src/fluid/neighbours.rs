//! Builds the neighbour lists, and with them everything that needs each pair's distance: the density,
//! the solver's diagonal, the divergence and the viscosity.

use super::block::{BLOCK, Block, Pack};
use super::grid::{Grid, Surroundings};
use super::kernel::{self, LATTICE, SUPPORT};
use super::run_tree::RunTree;
use crate::{Aabb, Vec3, vec3};
use ripplet_compute::{
    LANES, Lanes, Mask, Real, Record, Simd, SparseLanes, Wide, gather, gather_at, transpose_indices,
};
use std::ops::Range;

/// A run has about 250 candidates and a particle about 40 neighbours. These limits are only met by
/// liquid crushed to a third of its volume.
const MOST_CANDIDATES: usize = 1024;
const MOST_NEIGHBOURS: usize = 128;

/// What the stage reads of every particle, in sorted order.
pub(super) struct Neighbourhood<'a> {
    pub grid: &'a Grid,
    /// If there is one, it is searched in place of the grid.
    pub tree: Option<&'a RunTree>,
    /// With the inverse mass.
    pub positions: &'a [Record],
    /// With the viscosity.
    pub velocities: &'a [Record],
    /// The normal of the nearest wall and its distance, or zero.
    pub screens: &'a [Record],
    /// Turns Σ w·(μᵢ + μⱼ)·(vⱼ − vᵢ) into an impulse.
    pub viscous_scale: f32,
}

/// The particles near one run, side by side.
struct Candidates {
    coordinates: [[f32; MOST_CANDIDATES + LANES]; 3],
    indices: [u32; MOST_CANDIDATES + LANES],
    count: usize,
}

struct Lists {
    indices: [[u32; MOST_NEIGHBOURS + LANES]; LANES],
    counts: [usize; LANES],
}

impl Candidates {
    /// Adds those of `length` particles from `first` on, sixteen at most, that are near a box. Returns the new count.
    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        count: usize,
        grid: &Grid,
        [first, length]: [usize; 2],
        [low, high]: [Vec3<Wide<S>>; 2],
    ) -> usize {
        let at = &grid.coordinates;
        let position = vec3(
            Wide::from_slice(simd, &at.x[first..]),
            Wide::from_slice(simd, &at.y[first..]),
            Wide::from_slice(simd, &at.z[first..]),
        );
        let outside = position - position.max(low).min(high);
        let near =
            outside.length_squared().below(Wide::splat(simd, SUPPORT * SUPPORT)) & Mask::first(simd, length);
        let indices: [u32; LANES] = std::array::from_fn(|lane| (first + lane) as u32);
        near.pack(position.x, &mut self.coordinates[0][count..]);
        near.pack(position.y, &mut self.coordinates[1][count..]);
        near.pack(position.z, &mut self.coordinates[2][count..]);
        (count + near.pack_indices(&indices, &mut self.indices[count..])).min(MOST_CANDIDATES)
    }

    #[inline(always)]
    fn collect<S: Simd>(
        &mut self,
        simd: S,
        from: &Neighbourhood<'_>,
        run: &Range<usize>,
        bounds: Aabb,
        around: &mut Surroundings,
    ) {
        let (corners, mut count) = ([bounds.min.widen(simd), bounds.max.widen(simd)], 0);
        if let Some(tree) = from.tree {
            for batch in tree.runs_near(bounds) {
                count = self.add(simd, count, from.grid, batch, corners);
            }
        } else {
            from.grid.visit_candidates(
                run,
                around,
                #[inline(always)]
                |first, length| count = self.add(simd, count, from.grid, [first, length], corners),
            );
        }
        self.coordinates[0][count..count + LANES].fill(f32::MAX);
        self.count = count;
    }

    /// Lists the candidates within the kernel's support of `center`, itself included.
    #[inline(always)]
    fn select<S: Simd>(&self, simd: S, center: Vec3, list: &mut [u32; MOST_NEIGHBOURS + LANES]) -> usize {
        let (center, [x, y, z]) =
            (center.widen(simd), self.coordinates.each_ref().map(|axis| axis.as_chunks().0));
        let mut count = 0;
        let batches = self.indices.as_chunks::<LANES>().0.iter().take(self.count.div_ceil(LANES));
        for (((indices, x), y), z) in batches.zip(x).zip(y).zip(z) {
            let position = vec3(Lanes(*x), Lanes(*y), Lanes(*z)).load(simd);
            let near = (position - center).length_squared().below(Wide::splat(simd, SUPPORT * SUPPORT));
            count = (count + near.pack_indices(indices, &mut list[count..])).min(MOST_NEIGHBOURS);
        }
        count
    }
}

impl Neighbourhood<'_> {
    /// Leaves the block's total compression in its sum.
    #[inline(always)]
    pub fn build<S: Simd>(&self, simd: S, index: usize, block: &mut Block) {
        let mut around = Surroundings::default();
        let mut candidates = Candidates {
            coordinates: [[0.0; MOST_CANDIDATES + LANES]; 3],
            indices: [0; MOST_CANDIDATES + LANES],
            count: 0,
        };
        let mut lists = Lists { indices: [[0; MOST_NEIGHBOURS + LANES]; LANES], counts: [0; LANES] };
        let mut compression = Wide::splat(simd, 0.0);
        let mut rows = [[0; LANES]; MOST_NEIGHBOURS];
        block.neighbours.clear(self.positions.len(), index * BLOCK);
        for (number, pack) in block.packs.iter_mut().enumerate() {
            let first = index * BLOCK + number * LANES;
            lists.counts = [0; LANES];
            for (run, bounds) in self.grid.runs(first) {
                candidates.collect(simd, self, &run, bounds, &mut around);
                for particle in run {
                    let lane = particle % LANES;
                    lists.counts[lane] =
                        candidates.select(simd, self.grid.position(particle), &mut lists.indices[lane]);
                }
            }
            let longest = lists.counts.into_iter().max().unwrap_or(0).min(MOST_NEIGHBOURS);

            for (lane, (list, count)) in lists.indices.iter_mut().zip(lists.counts).enumerate() {
                // A particle is its own padding: at no distance it has no factor.
                for start in (count..longest).step_by(LANES) {
                    list[start..start + LANES].fill((first + lane) as u32);
                }
            }
            for (four, rows) in rows.as_chunks_mut().0.iter_mut().enumerate().take(longest.div_ceil(4)) {
                *rows = transpose_indices(simd, |lane| lists.indices[lane].as_chunks().0[four]);
            }
            self.evaluate(simd, first, pack, &rows[..longest], &mut block.neighbours);
            compression += pack.error.load(simd).positive_part();
            block.list_starts[number + 1] = block.neighbours.terms();
        }
        block.sum = compression.store().sum();
    }

    #[inline(always)]
    fn evaluate<S: Simd>(
        &self,
        simd: S,
        first: usize,
        pack: &mut Pack,
        rows: &[[u32; LANES]],
        factors: &mut SparseLanes,
    ) {
        let zero = Wide::splat(simd, 0.0);
        let (position, inverse_mass) = gather(simd, |lane| self.positions[first + lane]);
        let (velocity, viscosity) = gather(simd, |lane| self.velocities[first + lane]);
        let (wall_normal, wall_distance) = gather(simd, |lane| self.screens[first + lane]);
        let at_wall = wall_distance.above(zero).bits() != 0;

        let (mut density, mut gradient) =
            (pack.error.load(simd) + LATTICE.own_weight, pack.gradient.load(simd));
        let (mut rate, mut diagonal, mut drag) = (gradient.dot(velocity), zero, Vec3::splat(zero));
        factors.reserve(rows.len());
        for neighbours in rows {
            let (other, other_inverse_mass) = gather_at(simd, self.positions, neighbours);
            let offset = other - position;
            let square = offset.length_squared();
            let mut counts = square.above(zero.constant(1e-12));
            if at_wall {
                // Particles that are each behind the other's wall, where those face apart, are on two sides
                // of something thin. Round an edge they still count: a pair that came and went would add energy.
                let behind = (offset.dot(wall_normal) + wall_distance).below(zero) & counts;
                if behind.bits() != 0 {
                    let (normal, distance) = gather_at(simd, self.screens, neighbours);
                    let opposed = normal.dot(wall_normal).below(zero - 0.5);
                    counts = counts & !(behind & opposed & (distance - offset.dot(normal)).below(zero));
                }
            }
            let (weight, factor) = kernel::weight_and_factor(square, counts);
            let factor = factors.push(neighbours, factor);
            let (other_velocity, other_viscosity) = gather_at(simd, self.velocities, neighbours);
            let (relative, slope) = (other_velocity - velocity, offset * factor);
            density += weight;
            gradient += slope;
            diagonal += factor * factor * square * other_inverse_mass;
            rate -= slope.dot(relative);
            drag += relative * (weight * (viscosity + other_viscosity));
        }
        let real = inverse_mass.above(zero);
        pack.position = position.store();
        pack.gradient = gradient.store();
        pack.inverse_mass = inverse_mass.store();
        pack.error = Wide::select(real, density - 1.0, zero - 1.0).store();
        // Few neighbours make a small diagonal, but the solver's bound on its eigenvalues assumes a full one.
        let diagonal = diagonal.at_least(inverse_mass * LATTICE.diagonal);
        pack.mass = (diagonal + gradient.length_squared() * inverse_mass).inverse_or_zero().store();
        pack.target = rate.store();
        pack.kick = (drag * (inverse_mass * self.viscous_scale)).store();
        (pack.impulse, pack.change) = Default::default();
    }
}
