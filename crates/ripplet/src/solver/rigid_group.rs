//! Advances a group of rigid bodies alone. It touches only its own part of the world, so many run at once.

use super::Group;
use crate::rigid::{Ending, MovingBodies, Pass, RigidRows, Rigids, Unusual};
use ripplet_compute::Team;
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
struct RigidSolver {
    bodies: MovingBodies,
    rows: RigidRows,
}

impl RigidSolver {
    fn advance(&mut self, team: Team, world: &Rigids<'_>, group: &Group, dt: f32, unusual: &Unusual) {
        let (Self { bodies, rows }, h) = (self, dt / group.substeps as f32);

        bodies.load(team, world, &group.bodies);
        rows.prepare(team, world, group, bodies);
        bodies.close();
        for substep in 1..=group.substeps {
            bodies.accelerate(team, h);
            // Stored forces are the impulses of a substep of one second.
            rows.begin_substep(team, if substep == 1 { h } else { 1.0 }, h * substep as f32, h, bodies);
            rows.sweep(team, Pass::Solve { h, resolution: h }, bodies);
            bodies.integrate(team, h);
            rows.sweep(team, Pass::Relax { h }, bodies);
        }
        rows.store(team, world, Ending { h, resolution: h, dt });
        bodies.store(team, world, group, dt, unusual);
    }
}

/// The working memory of all such groups.
#[derive(Default)]
pub(super) struct RigidSolvers {
    /// One for each large group.
    own: Vec<RigidSolver>,
    /// One for each thread. Small groups take turns in it, so it stays in that thread's cache.
    shared: Vec<Mutex<RigidSolver>>,
}

impl RigidSolvers {
    pub fn advance(&mut self, team: Team, world: &Rigids<'_>, groups: &[Group], dt: f32, unusual: &Unusual) {
        let large = groups.iter().filter(|group| !group.is_small()).count();
        self.own.resize_with(self.own.len().max(large), RigidSolver::default);
        self.shared.resize_with(team.threads(), Mutex::default);
        let (mut own, shared) = (self.own.iter_mut(), &self.shared);
        let work = groups.iter().map(|group| (group, if group.is_small() { None } else { own.next() }));
        team.for_each_in_turn(work, |(group, own)| match own {
            Some(solver) => solver.advance(team, world, group, dt, unusual),
            None => {
                let mut solver = shared[team.seat()].lock().unwrap_or_else(PoisonError::into_inner);
                solver.advance(Team::alone(team.simd), world, group, dt, unusual);
            }
        });
    }
}
