//! How much of a particle's pressure the deformables beside it bear.
//!
//! A slack cloth gives way at no cost, and to first order it can always make room. In a tangle it makes none, since
//! the next fold takes the place of the last. Water there would bear no pressure, and the rest would flow in without
//! end. But no wall can make more room than it takes up. So with ℓ the residual of the liquid alone and w what the
//! deformables add to it, the constraint is ℓ + max(0, w) ≤ 0. They bear all of λ where w > 0, none where w < 0, and
//! in between what keeps w at zero.

use super::block::Pack;
use super::pressure::Iteration;
use crate::Vec3;
use ripplet_compute::{LANES, Real, Record};

ripplet_compute::shader!("bearing.wgsl", constants[MOST_ROOM]);

/// The most room that they count as making in a substep, as a share of the density. So much can be left in a tangle.
const MOST_ROOM: f32 = 0.1;

/// The walls' part in a particle's Ċ, and the bound on how much a unit of their impulse changes that.
#[derive(Clone, Copy, Default)]
pub(super) struct Yield {
    pub rate: f32,
    pub split: f32,
}

/// A particle that touches deformables.
#[derive(Clone, Copy, Default)]
pub(super) struct Bearing {
    pub particle: u32,
    /// Their γ and ∇γ together.
    pub share: f32,
    pub gradient: Vec3,
    /// The part of λ that acts on the liquid alone.
    pub unborne: f32,
    /// How much of that the particle's velocity has yet to show.
    pub pending: f32,
}

/// What a coupled pass does to a particle.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    /// The changes of λ, and of the part of it that deformables bear.
    pub change: f32,
    pub borne_change: f32,
    /// The Ċ that the pass found unresolved.
    pub shortfall: f32,
}

impl Bearing {
    /// `all_borne` is the outcome if the deformables bear all of λ.
    pub fn limit(
        &mut self,
        pack: &Pack,
        velocity: Vec3,
        iteration: &Iteration,
        [rigid, soft]: [Yield; 2],
        all_borne: Outcome,
    ) -> Outcome {
        let lane = self.particle as usize % LANES;
        let (old, step, error) = (pack.impulse[lane], iteration.gain * pack.mass[lane], pack.error[lane]);
        let if_still = self.gradient.dot(velocity) + iteration.demand(error)
            - iteration.demand(error - self.share.at_most(MOST_ROOM));
        // The bulk pass chose its step for a gradient in which the wall's part all but cancels the liquid's.
        let stiffening =
            (pack.gradient.lane(lane) - self.gradient).length_squared() * pack.inverse_mass[lane];
        let lacking =
            pack.target[lane] - old + step * (rigid.rate - if_still - stiffening * pack.change[lane]);
        let alone = lacking / (1.0 + step * (rigid.split + stiffening));

        let (borne, before) = (old - self.unborne, self.unborne);
        let outcome = if alone > all_borne.change {
            // What the wall does not bear does not hold the particle back from it.
            let own = 2.0 * self.gradient.length_squared() * pack.inverse_mass[lane];
            let added = if_still + soft.rate + own * (self.pending + alone);
            let borne_change = (added * (soft.split + own).inverse_or_zero()).at_least(-borne);
            let borne_change = borne_change.at_most(self.unborne + alone);
            self.unborne += alone - borne_change;
            Outcome { change: alone, borne_change, shortfall: borne_change * (soft.split + own) }
        } else {
            self.unborne = 0.0;
            all_borne
        };
        self.pending += self.unborne - before;
        outcome
    }

    /// Takes back the walls' push on the particle for the part of λ that they do not bear.
    pub fn release(&mut self, packs: &[Pack], velocities: &mut [Record]) {
        let (particle, pending) = (self.particle as usize, std::mem::take(&mut self.pending));
        velocities[particle]
            .add(self.gradient * (pending * packs[particle / LANES].inverse_mass[particle % LANES]));
    }
}
