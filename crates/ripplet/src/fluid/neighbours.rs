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
use std::cell::RefCell;
use std::ops::Range;

ripplet_compute::shader!("neighbours.wgsl", constants [SUPPORT, OWN_WEIGHT = LATTICE.own_weight, DIAGONAL = LATTICE.diagonal]);

/// A run has about 250 candidates and a particle about 40 neighbours. These limits are only met by
/// liquid crushed to a third of its volume.
const MOST_CANDIDATES: usize = 1024;
pub(super) const MOST_NEIGHBOURS: usize = 128;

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

/// See [`Neighbourhood::viscous_scale`].
pub(super) fn viscous_scale(spacing: f32, h: f32) -> f32 {
    3.0 * h * spacing / LATTICE.second_moment
}

/// The particles near one run, side by side.
#[repr(C, align(64))]
struct Candidates {
    coordinates: [[f32; MOST_CANDIDATES + LANES]; 3],
    indices: [u32; MOST_CANDIDATES + LANES],
    count: usize,
}

struct Lists {
    indices: [[u32; MOST_NEIGHBOURS + LANES]; LANES + 1],
    counts: [usize; LANES + 1],
}

/// The lists of a pack, one row for each term.
#[repr(align(64))]
struct Rows([[u32; LANES]; MOST_NEIGHBOURS]);

/// What is known of one row's neighbours.
#[derive(Clone, Copy, Default)]
struct Pair {
    offset: Vec3<Lanes>,
    /// Zero where the pair does not count.
    square: Lanes,
    inverse_mass: Lanes,
    weight: Lanes,
}

struct Pairs {
    pairs: [Pair; MOST_NEIGHBOURS],
    factors: [Lanes; MOST_NEIGHBOURS],
}

/// One thread's memory for building lists.
pub(super) struct Workspace {
    candidates: Candidates,
    lists: Lists,
    rows: Rows,
    pairs: Pairs,
}

impl Workspace {
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local! {
            static OWN: RefCell<Box<Workspace>> = RefCell::new(Box::new(Workspace {
                candidates: Candidates {
                    coordinates: [[0.0; MOST_CANDIDATES + LANES]; 3],
                    indices: [0; MOST_CANDIDATES + LANES],
                    count: 0,
                },
                lists: Lists { indices: [[0; MOST_NEIGHBOURS + LANES]; LANES + 1], counts: [0; LANES + 1] },
                rows: Rows([[0; LANES]; MOST_NEIGHBOURS]),
                pairs: Pairs { pairs: [Pair::default(); MOST_NEIGHBOURS], factors: [Lanes::default(); MOST_NEIGHBOURS] },
            }));
        }
        OWN.with_borrow_mut(|own| work(own))
    }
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
        let position = grid.positions(simd, first);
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
                simd,
                (run, bounds.max.y),
                around,
                #[inline(always)]
                |first, length| count = self.add(simd, count, from.grid, [first, length], corners),
            );
        }
        self.coordinates[0][count..count + LANES].fill(f32::MAX);
        self.count = count;
    }

    /// Lists the candidates within the kernel's support of each of two `centers`, but for those right at it.
    #[inline(always)]
    fn select<S: Simd>(
        &self,
        simd: S,
        centers: [Vec3; 2],
        lists: &mut [[u32; MOST_NEIGHBOURS + LANES]],
    ) -> [usize; 2] {
        let (centers, [x, y, z]) = (
            [centers[0].widen(simd), centers[1].widen(simd)],
            self.coordinates.each_ref().map(|axis| axis.as_chunks().0),
        );
        let (mut counts, lists) = ([0; 2], &mut lists[..2]);
        let batches = self.indices.as_chunks::<LANES>().0.iter().take(self.count.div_ceil(LANES));
        for (((indices, x), y), z) in batches.zip(x).zip(y).zip(z) {
            let position = vec3(Lanes(*x), Lanes(*y), Lanes(*z)).load(simd);
            for own in 0..2 {
                let square = (position - centers[own]).length_squared();
                let near =
                    square.below(square.constant(SUPPORT * SUPPORT)) & square.above(square.constant(0.0));
                counts[own] +=
                    near.pack_indices(indices, &mut lists[own][counts[own].min(MOST_NEIGHBOURS)..]);
            }
        }
        counts
    }
}

impl Neighbourhood<'_> {
    /// Leaves the block's total compression in its sum.
    #[inline(always)]
    pub fn build<S: Simd>(&self, simd: S, index: usize, block: &mut Block, workspace: &mut Workspace) {
        let (mut around, mut compression) = (Surroundings::default(), Wide::splat(simd, 0.0));
        let Workspace { candidates, lists, rows, pairs } = workspace;
        block.neighbours.clear(self.positions.len(), index * BLOCK);
        for (number, pack) in block.packs.iter_mut().enumerate() {
            let first = index * BLOCK + number * LANES;
            lists.counts = [0; LANES + 1];
            for run in self.grid.runs(first) {
                candidates.collect(simd, self, &run, self.grid.bounds(simd, &run), &mut around);
                // After an odd run comes a list that means nothing, and that the next run replaces.
                for particle in run.clone().step_by(2) {
                    let (lane, centers) =
                        (particle % LANES, [particle, particle + 1].map(|at| self.grid.position(at)));
                    let [own, next] = candidates.select(simd, centers, &mut lists.indices[lane..]);
                    (lists.counts[lane], lists.counts[lane + 1]) =
                        (own, if particle + 1 < run.end { next } else { 0 });
                }
            }
            let longest = lists.counts.into_iter().max().unwrap_or(0).min(MOST_NEIGHBOURS);

            for (lane, (list, count)) in lists.indices.iter_mut().zip(lists.counts).take(LANES).enumerate() {
                // A particle is its own padding: at no distance it has no factor.
                for start in (count..longest).step_by(LANES) {
                    list[start..start + LANES].fill((first + lane) as u32);
                }
            }
            for (four, rows) in rows.0.as_chunks_mut().0.iter_mut().enumerate().take(longest.div_ceil(4)) {
                // Hiding the place keeps the compiler from turning this loop into scatters, at ten times the cost.
                *std::hint::black_box(rows) =
                    transpose_indices(simd, |lane| lists.indices[lane].as_chunks().0[four]);
            }
            self.evaluate(simd, first, pack, &rows.0[..longest], pairs, &mut block.neighbours);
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
        pairs: &mut Pairs,
        factors: &mut SparseLanes,
    ) {
        let zero = Wide::splat(simd, 0.0);
        let (position, inverse_mass) = gather(simd, |lane| self.positions[first + lane]);
        let (velocity, viscosity) = gather(simd, |lane| self.velocities[first + lane]);
        let (wall_normal, wall_distance) = gather(simd, |lane| self.screens[first + lane]);
        let at_wall = wall_distance.above(zero).bits() != 0;

        // In one loop, each pair would be too long a chain for the processor to overlap with the next.
        for ((neighbours, pair), term) in rows.iter().zip(&mut pairs.pairs).zip(factors.terms()..) {
            factors.prefetch(term);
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
            (pair.offset, pair.square) = (offset.store(), square.only(counts).store());
            pair.inverse_mass = other_inverse_mass.store();
        }
        let mut density = pack.error.load(simd) + LATTICE.own_weight;
        for (pair, factor) in pairs.pairs[..rows.len()].iter_mut().zip(&mut pairs.factors) {
            let square = pair.square.load(simd);
            let found = kernel::weight_and_factor(square, square.above(zero));
            (pair.weight, *factor, density) = (found.0.store(), found.1.store(), density + found.0);
        }
        factors.extend(simd, rows, &mut pairs.factors);
        let mut gradient = pack.gradient.load(simd);
        let (mut rate, mut diagonal, mut drag) = (gradient.dot(velocity), zero, Vec3::splat(zero));
        for ((neighbours, pair), factor) in rows.iter().zip(&pairs.pairs).zip(&pairs.factors) {
            let ((other_velocity, other_viscosity), factor) =
                (gather_at(simd, self.velocities, neighbours), factor.load(simd));
            let (relative, slope) = (other_velocity - velocity, pair.offset.load(simd) * factor);
            gradient += slope;
            diagonal += factor * factor * pair.square.load(simd) * pair.inverse_mass.load(simd);
            rate -= slope.dot(relative);
            drag += relative * (pair.weight.load(simd) * (viscosity + other_viscosity));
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
