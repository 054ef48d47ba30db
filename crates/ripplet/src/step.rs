//! One step, as its list of stages.

use crate::gpu::Parts;
use crate::solver::{Islands, Solver};
use crate::stats::{StepStats, Stopwatch};
use crate::world::{CHECK, State};
use crate::{Error, World, character, fluid, fracture, query, rigid, vehicle};
use ripplet_compute::Team;

/// Below this many awake bodies, vertices and particles, waking other threads costs more than it saves.
const SMALL_WORLD: usize = 200;
/// A character or a vehicle costs as much as this many of those.
const CONTROLLER_SIZE: usize = 8;
/// A sliver of a step stops what little motion is left with huge forces. One this many times longer cannot start from those.
const LONGEST_WARM_JUMP: f32 = 256.0;

impl World {
    /// Advances the world by `dt` seconds, at most one. Each island picks its own substeps.
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        CHECK.within("dt", dt, 1e-7..=1.0)?;
        if self.state.last_dt > 0.0 && dt > LONGEST_WARM_JUMP * self.state.last_dt {
            self.prepare_edit(Parts::RIGID, Parts::RIGID)?;
            self.state.contacts.pairs.iter_mut().for_each(rigid::BodyContact::forget_forces);
            self.state.joints.all.iter_mut().for_each(|joint| joint.forget_forces());
        }
        let Self { state, islands, solver, workers, stats, device } = self;
        if let Some(device) = device.get_mut() {
            device.step(state, stats, dt)?;
        } else if state.awake_size() < SMALL_WORLD {
            run_stages(Team::alone(workers.dispatcher), state, islands, solver, stats, dt);
        } else {
            workers.pool().run(|team| run_stages(team, state, islands, solver, stats, dt));
        }
        let mut watch = Stopwatch::start();
        query::report_contacts(state, dt);
        query::update_triggers(state, workers);
        stats.events = watch.lap();
        Ok(())
    }
}

fn run_stages(
    team: Team,
    state: &mut State,
    islands: &mut Islands,
    solver: &mut Solver,
    stats: &mut StepStats,
    dt: f32,
) {
    let mut watch = Stopwatch::start();
    state.events.clear();
    state.forces.take();
    fracture::detonate(state);
    rigid::steer_kinematic_bodies(state, dt);
    if state.characters.len() + state.vehicles.len() > 0 {
        rigid::find_pairs(team, state, dt);
        character::move_characters(team, state, dt);
        vehicle::drive_vehicles(team, state, dt);
    }
    stats.controllers = watch.lap();

    fluid::open_taps(state, dt);
    rigid::find_pairs(team, state, dt);
    rigid::match_pairs(team, state);
    stats.pairs = watch.lap();

    find_contacts(team, state, islands, dt);
    if fracture::take_impacts(state, dt) {
        rigid::find_pairs(team, state, dt);
        rigid::match_pairs(team, state);
        find_contacts(team, state, islands, dt);
    }
    rigid::smooth_seams(state);
    stats.contacts = watch.lap();

    state.activity.bodies.tidy();
    state.activity.loads.clear();
    rigid::link_joints(team, state);
    islands.build(state, dt);
    stats.islands = watch.lap();

    let substeps = solver.advance(team, state, islands.groups(), dt);
    rigid::move_kinematic_bodies(state, dt);
    rigid::break_joints(state);
    stats.solve = watch.lap();

    solver.sweep_deflected(team, state);
    stats.sweep = watch.lap();

    stats.count(state, islands, substeps);
    islands.sleep(team, state, dt);
    state.finish_step(islands.count > 0 || !state.activity.bodies.listed().is_empty(), dt);
    stats.sleep = watch.lap();
}

fn find_contacts(team: Team, state: &mut State, islands: &mut Islands, dt: f32) {
    rigid::update_contacts(team, state, dt);
    while islands.wake_touched(team, state, dt) {
        rigid::match_pairs(team, state);
        rigid::update_contacts(team, state, dt);
    }
}

impl State {
    fn awake_size(&self) -> usize {
        let deformables = self.deformables.iter().filter(|deformable| !deformable.rest.is_asleep());
        let particles = if self.liquid.rest.is_asleep() { 0 } else { self.liquid.particles.len() };
        self.activity.bodies.listed().len()
            + deformables.map(|deformable| deformable.positions.len()).sum::<usize>()
            + particles
            + CONTROLLER_SIZE * (self.characters.len() + self.vehicles.len())
    }

    pub fn finish_step(&mut self, anything_moved: bool, dt: f32) {
        if anything_moved {
            self.index.outdate();
        }
        self.bodies.recycle();
        self.joints.all.recycle();
        self.deformables.recycle();
        self.liquid.recycle();
        self.characters.recycle();
        self.vehicles.recycle();
        self.fractures.all.recycle();
        self.time += f64::from(dt);
        self.last_dt = dt;
    }
}
