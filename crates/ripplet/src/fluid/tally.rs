//! What the liquid has to report of a step.

use super::pace::TOLERANCE;
use super::{LiquidStats, emitter};
use crate::Event;
use crate::world::State;
use ripplet_compute::Real;

/// A mean compression over a step that is reported, whatever the solves say.
const CRUSHED: f32 = 0.05;

#[derive(Default)]
pub(super) struct Tally {
    pub stats: LiquidStats,
    pub frozen: usize,
    pub unresolved: f32,
    pub viscous_error: f32,
    pub has_failed_stage: bool,
    pub capped: bool,
}

impl Tally {
    pub fn report(&self, state: &mut State, dt: f32) {
        let Tally { stats, frozen, unresolved, viscous_error, has_failed_stage, capped } = *self;

        let compression = stats.compression / dt;
        state.liquid.stats = LiquidStats { compression, ..stats };
        // A solve is linear, and can meet its tolerance in a liquid that has no room.
        let unresolved = unresolved.at_least(compression.only(compression > CRUSHED));
        state.events.extend((frozen > 0).then_some(Event::ParticlesFrozen { count: frozen }));
        state
            .events
            .extend((unresolved > TOLERANCE).then_some(Event::LiquidCompressed { compression: unresolved }));
        state
            .events
            .extend((viscous_error > 0.0).then_some(Event::ViscosityUnresolved { error: viscous_error }));
        state.events.extend(has_failed_stage.then_some(Event::LiquidStageFailed));
        state.events.extend(capped.then_some(Event::SubstepLimit));
        emitter::report_blocked(state);
    }
}
