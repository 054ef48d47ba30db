//! Where a step's time went, and how much there was to do.

use crate::World;
use crate::solver::Islands;
use crate::world::State;
use std::time::{Duration, Instant};

/// The times and counts of one step. On WebAssembly, which has no clock, the times are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StepStats {
    /// Moving characters, solving vehicles' wheels, and explosions.
    pub controllers: Duration,
    /// Finding the pairs whose boxes overlap.
    pub pairs: Duration,
    /// Measuring contacts, waking what they touch, and breaking what they strike.
    pub contacts: Duration,
    /// Building islands.
    pub islands: Duration,
    /// All substeps, of every material.
    pub solve: Duration,
    /// Sweeping the paths of fast bodies.
    pub sweep: Duration,
    /// Putting islands to sleep.
    pub sleep: Duration,
    /// Contact events and triggers.
    pub events: Duration,
    /// Dynamic bodies that were simulated.
    pub awake_bodies: usize,
    /// Joints that were solved.
    pub awake_joints: usize,
    /// Pairs whose boxes overlapped, with an end awake.
    pub near_pairs: usize,
    /// Those that had contact points.
    pub touching_pairs: usize,
    /// Islands that were simulated.
    pub awake_islands: usize,
    /// Islands that slept through the step.
    pub sleeping_islands: usize,
    /// The most substeps that any island took.
    pub substeps: u32,
}

impl StepStats {
    /// The time of all the stages.
    pub fn total(&self) -> Duration {
        self.controllers
            + self.pairs
            + self.contacts
            + self.islands
            + self.solve
            + self.sweep
            + self.sleep
            + self.events
    }

    pub(crate) fn count(&mut self, state: &State, islands: &Islands, substeps: u32) {
        let groups = || islands.groups().iter();
        self.awake_bodies = groups().map(|group| group.bodies.len()).sum();
        self.awake_joints = groups().map(|group| group.ball_joints.len() + group.other_joints.len()).sum();
        self.touching_pairs = groups().map(|group| group.contacts.len()).sum();
        (self.near_pairs, self.substeps) = (state.contacts.pairs.len(), substeps);
        (self.awake_islands, self.sleeping_islands) = (islands.count, state.activity.sleeping_islands());
    }
}

pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    pub fn start() -> Self {
        Self((!cfg!(target_family = "wasm")).then(Instant::now))
    }

    /// The time since the start or the last lap.
    pub fn lap(&mut self) -> Duration {
        let before = std::mem::replace(self, Self::start());
        self.0.zip(before.0).map_or(Duration::ZERO, |(now, before)| now - before)
    }
}

impl World {
    /// The times and counts of the last step.
    pub fn stats(&self) -> StepStats {
        self.stats
    }
}
