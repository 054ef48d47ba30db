//! One step, as its list of stages.

use crate::solver::{Islands, Solver};
use crate::world::{CHECK, State};
use crate::{Error, World, query, rigid};
use ripplet_compute::Team;

/// Below this many bodies, vertices and particles, waking other threads costs more than it saves.
const SMALL_WORLD: usize = 200;

impl World {
    /// Advances the world by `dt` seconds, at most one. Each island picks its own substeps.
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        CHECK.within("dt", dt, 1e-7..=1.0)?;
        let Self { state, islands, solver, workers } = self;
        let vertices: usize = state.cloths.iter().map(|cloth| cloth.positions.len()).sum();
        if state.bodies.len() + vertices + state.liquid.particles.len() < SMALL_WORLD {
            run_stages(Team::alone(workers.dispatcher), state, islands, solver, dt);
        } else {
            workers.pool().run(|team| run_stages(team, state, islands, solver, dt));
        }
        state.index.outdate();
        query::report_contacts(state, dt);
        query::update_triggers(state, workers);
        Ok(())
    }
}

fn run_stages(team: Team, state: &mut State, islands: &mut Islands, solver: &mut Solver, dt: f32) {
    state.events.clear();
    rigid::find_pairs(team, state, dt);
    rigid::update_contacts(team, state, dt);
    rigid::smooth_seams(state);
    islands.build(team, state, dt);
    for group in islands.groups() {
        solver.run_substeps(team, state, group, dt);
    }
    rigid::finish_step(state, dt);
    state.time += f64::from(dt);
}
