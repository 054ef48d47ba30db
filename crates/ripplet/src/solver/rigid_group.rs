//! Advances a group of rigid bodies alone. It only reads the world until it stores, so many run at once.

use super::Group;
use crate::rigid::{Ending, MovingBodies, Pass, RigidRows};
use crate::world::State;
use ripplet_compute::Team;

#[derive(Default)]
pub(super) struct RigidSolver {
    bodies: MovingBodies,
    rows: RigidRows,
}

impl RigidSolver {
    pub fn advance(&mut self, team: Team, state: &State, group: &Group, dt: f32) {
        let (Self { bodies, rows }, h) = (self, dt / group.substeps as f32);
        let team = if group.is_small() { Team::alone(team.simd) } else { team };
        bodies.load(team, state, &group.bodies);
        rows.prepare(team, state, group, bodies);
        bodies.close();
        for substep in 1..=group.substeps {
            bodies.accelerate(team, h);
            // Stored forces are the impulses of a substep of one second.
            rows.begin_substep(team, if substep == 1 { h } else { 1.0 }, h * substep as f32, h, bodies);
            rows.sweep(team, Pass::Solve { h, resolution: h }, bodies);
            bodies.integrate(team, h);
            rows.sweep(team, Pass::Relax { h }, bodies);
        }
    }

    pub fn store(&mut self, team: Team, state: &mut State, group: &Group, dt: f32, deflected: &mut Vec<u32>) {
        let h = dt / group.substeps as f32;
        self.rows.store(team, state, group, Ending { h, resolution: h, dt });
        self.bodies.store(team, state, group, dt, deflected);
    }
}
