//! The two passes of a pressure iteration, over the bulk of the liquid.
//!
//! With factors f for each pair and G the gradient of a particle's own constraint,
//!
//! ```text
//! Ċᵢ = Gᵢ·vᵢ − Σ f·(xⱼ·vⱼ) + xᵢ·Σ f·vⱼ           mᵢ·Δvᵢ = −Δλᵢ·Gᵢ − Σ f·(Δλⱼ·xⱼ) + xᵢ·Σ f·Δλⱼ
//! ```
//!
//! so both passes only sum a factor times a four-number record: (v, x·v) in one, (Δλ·x, Δλ) in the other.
//!
//! The iteration is Jacobi's, accelerated by Chebyshev polynomials of the fourth kind (Lottes 2022).
//! Unlike those of the first kind they need no estimate of the smallest eigenvalue, and may be stopped
//! after any iteration; n of them do the work of about n²/3 plain ones.

use super::PressureSolver;
use super::block::{Block, Pack};
use super::pace::{Recovery, TOLERANCE};
use crate::Vec3;
use ripplet_compute::{LANES, Real, Record, Simd, Wide, gather, prefetch, prefetch_bytes, scatter};
use std::mem::offset_of;

ripplet_compute::shader!("pressure.wgsl", constants [TOLERANCE, CARRY = super::pace::CARRY]);

/// A bound on the eigenvalues of J M⁻¹ Jᵀ over its diagonal. A lattice has about 2.95.
const LARGEST_EIGENVALUE: f32 = 3.6;
/// The same for the projection's operator, which has about 1.2.
const LARGEST_PROJECTED: f32 = 1.5;

/// The weights of one iteration: Δλ = momentum·(last Δλ) + gain·residual/diagonal.
#[derive(Clone, Copy, Default)]
pub(super) struct Iteration {
    /// From one.
    pub number: u32,
    /// The degree of the polynomial so far, and the bound that it is made for.
    degree: u32,
    pub bound: f32,
    least_residual: f32,
    momentum: f32,
    pub gain: f32,
    /// The spacing over the substep: the rate that changes C by one within the substep.
    pub pace: f32,
    /// There is none in the divergence solve.
    recovery: Recovery,
    pub solver: PressureSolver,
}

impl Iteration {
    pub fn before_first(solver: PressureSolver, spacing: f32, h: f32, recovery: Recovery) -> Self {
        Self {
            pace: spacing / h,
            recovery,
            solver,
            bound: if solver == PressureSolver::Projection { LARGEST_PROJECTED } else { LARGEST_EIGENVALUE },
            least_residual: f32::MAX,
            ..Self::default()
        }
    }

    pub fn next(self) -> Self {
        let k = (self.degree + 1) as f32;
        let momentum = ((2.0 * k - 3.0) / (2.0 * k + 1.0)).positive_part();
        Self {
            number: self.number + 1,
            degree: self.degree + 1,
            momentum,
            gain: (8.0 * k - 4.0) / ((2.0 * k + 1.0) * self.bound),
            ..self
        }
    }

    /// A mode beyond the bound grows with every iteration. If `residual` shows one, this starts a new
    /// polynomial under a wider bound.
    pub fn watch(&mut self, residual: f32) {
        if residual > 2.0 * self.least_residual + TOLERANCE {
            (self.degree, self.bound, self.least_residual) = (0, 1.5 * self.bound, residual);
        }
        self.least_residual = self.least_residual.at_most(residual);
    }

    /// How fast C must fall from `error`. Where there is room, the liquid may fill it within the substep.
    #[inline(always)]
    pub fn demand<R: Real>(&self, error: R) -> R {
        let recovery = error.positive_part() * (self.recovery.share * self.pace);
        (error * self.pace).at_most(recovery.at_most(error.constant(self.recovery.speed)))
    }

    /// Whether the packs hold Ċ already. The other solvers measure their own, and the neighbour stage has
    /// measured it for the very first iteration of a substep.
    fn has_rates(&self) -> bool {
        self.solver != PressureSolver::Dfsph || (self.number == 1 && self.recovery.share == 0.0)
    }
}

impl Block {
    /// Ċ of a pack whose velocities are `own`, if the walls stood still.
    #[inline(always)]
    pub(super) fn rate<S: Simd>(
        &self,
        simd: S,
        number: usize,
        own: &[Record; LANES],
        velocities: &[Record],
    ) -> Wide<S> {
        let (pack, (velocity_sum, moment_sum)) =
            (&self.packs[number], self.neighbours.sum(simd, self.terms(number), velocities));
        pack.gradient.load(simd).dot(gather(simd, |lane| own[lane]).0)
            + (pack.position.load(simd).dot(velocity_sum) - moment_sum)
    }
}

/// Updates λ from the velocities, of which `own` are the block's. Leaves the compression that those
/// velocities would bring in the block's sum.
#[inline(always)]
pub(super) fn update_impulses<S: Simd>(
    simd: S,
    iteration: Iteration,
    block: &mut Block,
    own: &[Record],
    velocities: &[Record],
    changes: &mut [Record],
) {
    let zero = Wide::splat(simd, 0.0);
    let mut compression = zero;
    let records = own.as_chunks::<LANES>().0.iter().zip(changes.as_chunks_mut::<LANES>().0);
    for (number, (own, changes)) in records.enumerate() {
        prefetch_bytes(&raw const block.packs[number], offset_of!(Pack, divergence_impulse));
        let rate = match iteration.has_rates() {
            true => block.packs[number].target.load(simd),
            false => block.rate(simd, number, own, velocities),
        };
        let pack = &mut block.packs[number];
        let position = pack.position.load(simd);
        let residual = rate + iteration.demand(pack.error.load(simd));
        let impulse = pack.impulse.load(simd);
        let target = impulse
            + pack.change.load(simd) * iteration.momentum
            + pack.mass.load(simd) * residual * iteration.gain;
        let bulk = !pack.coupled.load(simd).above(zero);
        let change = (target.positive_part() - impulse).only(bulk);
        (pack.impulse, pack.change, pack.target) =
            ((impulse + change).store(), change.store(), target.store());
        *changes = scatter(position * change, change);
        compression += residual.positive_part().only(bulk);
    }
    block.sum = compression.store().sum() / iteration.pace;
}

/// Gives the block's particles the impulses of every change of λ.
#[inline(always)]
pub(super) fn push_particles<S: Simd>(
    simd: S,
    block: &Block,
    own: &[Record],
    changes: &[Record],
    velocities: &mut [Record],
) {
    let records = own.as_chunks::<LANES>().0.iter().zip(velocities.as_chunks_mut::<LANES>().0);
    for (number, (pack, (own, velocities))) in block.packs.iter().zip(records).enumerate() {
        prefetch(&pack.position);
        prefetch(&pack.gradient);
        prefetch(&pack.inverse_mass);
        let (moment_sum, change_sum) = block.neighbours.sum(simd, block.terms(number), changes);
        let position = pack.position.load(simd);
        let impulse = (position * change_sum - moment_sum)
            - pack.gradient.load(simd) * gather(simd, |lane| own[lane]).1;
        let velocity = gather(simd, |lane| velocities[lane]).0 + impulse * pack.inverse_mass.load(simd);
        *velocities = scatter(velocity, position.dot(velocity));
    }
}

/// Ends the divergence solve and begins the density solve: adds the kicks and `fall` to the velocities,
/// and starts λ at `carry` times the last `pressures`. The particles have yet to take the divergence
/// solve's last change, so that one pass gives them both.
#[inline(always)]
pub(super) fn warm_start<S: Simd>(
    simd: S,
    block: &mut Block,
    fall: Vec3,
    carry: f32,
    pressures: &[f32],
    velocities: &mut [Record],
    changes: &mut [Record],
) {
    let records = velocities.as_chunks_mut::<LANES>().0.iter_mut().zip(changes.as_chunks_mut::<LANES>().0);
    for ((pack, (velocities, changes)), pressures) in
        block.packs.iter_mut().zip(records).zip(pressures.chunks(LANES))
    {
        let (velocity, moment) = gather(simd, |lane| velocities[lane]);
        let is_free = pack.inverse_mass.load(simd).above(moment.constant(0.0));
        *velocities = scatter(
            Vec3::select(is_free, velocity + pack.kick.load(simd) + fall.widen(simd), velocity),
            moment,
        );

        pack.divergence_impulse = std::mem::take(&mut pack.impulse);
        pack.impulse[..pressures.len()].copy_from_slice(pressures);
        let impulse = pack.impulse.load(simd) * carry;
        let change = pack.change.load(simd) + impulse;
        *changes = scatter(pack.position.load(simd) * change, change);
        (pack.impulse, pack.change) = (impulse.store(), Default::default());
    }
}
