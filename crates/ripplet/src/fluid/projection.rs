//! The variational staggered projection (He, Wang, Wang, Wang and Wu 2020).
//!
//! Each pair has a velocity at its midpoint, which the difference of its two pressures changes. The pressures that take
//! the divergence out of those velocities with the least kinetic energy solve a symmetric Poisson equation. With
//! inverse masses w, an impulse λ lowers Ċ by
//!
//! ```text
//! (A·λ)ᵢ = Σⱼ f·(wᵢ + wⱼ)·(λᵢ − λⱼ) + wᵢ·|eᵢ|²·λᵢ,      eᵢ = 2·Σⱼ f·(xⱼ − xᵢ) + ∇γ
//! ```
//!
//! eᵢ is the push that an even pressure would give the particle. It is zero in the bulk, and beside a wall, whose ∇γ
//! stands in for the missing pairs: that is the solid correction. At a free surface |e|² equals the weight of the
//! missing pairs, and so holds the air's pressure at zero, with no threshold for what is surface. A moving wall adds
//! its J·M⁻¹·Jᵀ to A in the coupled pass.
//!
//! An iteration takes one pass over the pairs, and the particles are pushed once, at the end. That push is the
//! symmetric one, so momentum is conserved. It barely moves a pattern that alternates between particles, and the density's
//! noise would grow to several percent. So a few Jacobi iterations on the particles' own velocities end the solve.

use super::block::{BLOCK, Block};
use super::kernel::LATTICE;
use crate::{Vec3, vec3};
use ripplet_compute::{LANES, Lanes, Real, Record, Simd, Wide, scatter};

ripplet_compute::shader!("projection.wgsl", constants[FACTORS = LATTICE.factors]);

pub(super) const SMOOTHINGS: u32 = 3;

#[derive(Clone, Default)]
pub(super) struct Row {
    /// Ċ as the projection foresees it.
    rate: Lanes,
    /// λ when the velocities were last brought up to date.
    applied: Lanes,
    diagonal: Lanes,
    /// One over the diagonal that is not in use: A's, or that of the particles' own operator.
    other_mass: Lanes,
}

impl Block {
    /// Changes between the two operators.
    pub(super) fn swap_masses(&mut self) {
        self.packs
            .iter_mut()
            .zip(&mut self.projected)
            .for_each(|(pack, row)| std::mem::swap(&mut pack.mass, &mut row.other_mass));
    }
}

/// Writes (x, w·x) for the sums over neighbours, where x is the last change of λ, or else one.
#[inline(always)]
pub(super) fn publish<S: Simd>(simd: S, block: &Block, is_change: bool, records: &mut [Record]) {
    for (pack, records) in block.packs.iter().zip(records.as_chunks_mut::<LANES>().0) {
        let value = if is_change { pack.change.load(simd) } else { Wide::splat(simd, 1.0) };
        *records = scatter(Vec3::splat(value), value * pack.inverse_mass.load(simd));
    }
}

/// Finds the diagonal of A, from published ones.
#[inline(always)]
pub(super) fn prepare<S: Simd>(simd: S, block: &mut Block, ones: &[Record]) {
    block.projected.resize(block.packs.len(), Row::default());
    let mut touches = block.touches.iter().peekable();
    for number in 0..block.packs.len() {
        let mut walls = vec3(Lanes::default(), Lanes::default(), Lanes::default());
        while let Some(touch) = touches.next_if(|touch| touch.particle / LANES == number) {
            walls.set_lane(touch.particle % LANES, walls.lane(touch.particle % LANES) + touch.gradient);
        }
        let (factors, weighted) = block.neighbours.sum(simd, block.terms(number), ones);
        let pack = &mut block.packs[number];
        let (gradient, inverse_mass) = (pack.gradient.load(simd), pack.inverse_mass.load(simd));
        let diagonal =
            inverse_mass * (factors.x + (gradient + gradient - walls.load(simd)).length_squared()) + weighted;
        (block.projected[number].diagonal, block.projected[number].other_mass) =
            (diagonal.store(), pack.mass);
        pack.mass = diagonal.at_least(inverse_mass * (2.0 * LATTICE.factors)).inverse_or_zero().store();
    }
}

/// Leaves Ċ in each pack's target: from the velocities at the start of a solve, and later from the published changes.
#[inline(always)]
pub(super) fn measure<S: Simd>(
    simd: S,
    index: usize,
    block: &mut Block,
    is_first: bool,
    velocities: &[Record],
    changes: &[Record],
) {
    let own = velocities[index * BLOCK..].as_chunks::<LANES>().0;
    for (number, own) in own.iter().enumerate().take(block.packs.len()) {
        let (pack, row) = (&block.packs[number], &block.projected[number]);
        let rate = if is_first {
            block.projected[number].applied = pack.impulse;
            block.rate(simd, number, own, velocities)
        } else {
            let (plain, weighted) = block.neighbours.sum(simd, block.terms(number), changes);
            let relief = row.diagonal.load(simd) * pack.change.load(simd)
                - pack.inverse_mass.load(simd) * plain.x
                - weighted;
            row.rate.load(simd) - relief
        };
        (block.projected[number].rate, block.packs[number].target) = (rate.store(), rate.store());
    }
}

/// Writes the whole change of λ in this solve, for the particles to take.
#[inline(always)]
pub(super) fn conclude<S: Simd>(simd: S, block: &Block, changes: &mut [Record]) {
    for ((pack, row), changes) in
        block.packs.iter().zip(&block.projected).zip(changes.as_chunks_mut::<LANES>().0)
    {
        let change = pack.impulse.load(simd) - row.applied.load(simd);
        *changes = scatter(pack.position.load(simd) * change, change);
    }
}
