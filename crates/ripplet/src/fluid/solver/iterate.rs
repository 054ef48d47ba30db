//! The liquid's part in the solve of a substep: divergence, pressure and viscosity.

use super::LiquidSolver;
use crate::fluid::block::{BLOCK, Block, Setting};
use crate::fluid::immersed::Immersion;
use crate::fluid::pace::{CARRY, MOST_DIVERGENCE_ITERATIONS, MOST_ITERATIONS, Recovery, TOLERANCE};
use crate::fluid::pressure::{self, Iteration};
use crate::fluid::{PressureSolver, position_based, projection};
use crate::solver::{Shares, Solids};
use crate::world::State;
use ripplet_compute::{Real, Record, Team, dispatch};

impl LiquidSolver {
    /// Stops the liquid from converging where it is already full. Its last change is left for the warm start.
    pub fn remove_divergence(&mut self, team: Team, solids: &mut Solids) {
        if self.solver != PressureSolver::Dfsph {
            return;
        }
        self.iteration = Iteration::before_first(self.solver, self.grid.spacing, self.h, Recovery::default());
        loop {
            let residual = self.update_impulses(team);
            self.push_walls(team, solids, 1.0);
            if residual <= TOLERANCE || self.iteration.number == MOST_DIVERGENCE_ITERATIONS {
                break;
            }
            self.push_particles(team);
        }
    }

    pub fn accelerate_and_warm_start(&mut self, team: Team, state: &State, solids: &mut Solids) {
        let (grid, liquid, gravity) = (&self.grid, &state.liquid, state.gravity);
        let mut immersion = Immersion {
            grid,
            liquid,
            velocities: &mut self.velocities,
            near: &mut self.near_rope,
            gravity,
            h: self.h,
        };
        self.ropes.iter().for_each(|rope| immersion.push_rope(&mut solids.vertices, rope.vertices.clone()));
        let (fall, carry) = (state.gravity * self.h, CARRY * self.impulse_per_pascal());
        let records = self.velocities.chunks_mut(BLOCK).zip(self.changes.chunks_mut(BLOCK));
        let work = self.blocks.iter_mut().zip(state.liquid.particles.pressures.chunks(BLOCK)).zip(records);
        team.for_each(work, |((block, pressures), (velocities, changes))| {
            dispatch!(team.simd, simd => pressure::warm_start(simd, block, fall, carry, pressures, velocities, changes));
        });
        self.couple(team, solids, |block, _, _, shares| block.warm_start_walls(shares));
        self.push_particles(team);
        self.iteration = Iteration::before_first(self.solver, self.grid.spacing, self.h, self.recovery);
        if self.solver == PressureSolver::Projection {
            self.publish(team, false);
            team.for_each(
                self.blocks.iter_mut(),
                |block| dispatch!(team.simd, simd => projection::prepare(simd, block, &self.published)),
            );
        }
    }

    fn publish(&mut self, team: Team, is_change: bool) {
        team.for_each(self.blocks.iter().zip(self.published.chunks_mut(BLOCK)), |(block, records)| {
            dispatch!(team.simd, simd => projection::publish(simd, block, is_change, records));
        });
    }

    /// Gives viscosity its turn, after which the pressure must be solved again. False if it has had them all.
    pub fn resolve_viscosity(&mut self, team: Team, state: &State, solids: &mut Solids) -> bool {
        let Self { viscosity, blocks, walls, positions, velocities, tally, h, .. } = self;
        if viscosity.turns == 0 {
            return false;
        }
        let setting = Setting { team, liquid: &state.liquid, walls, positions, h: *h };
        let (iterations, error) = viscosity.solve(setting, blocks, velocities, solids, &mut self.grips);
        tally.stats.viscous_iterations += iterations;
        if viscosity.turns > 0 {
            viscosity.hand_over(team, self.iteration.pace, blocks, (velocities, solids), &mut self.changes);
        } else {
            tally.viscous_error = tally.viscous_error.at_least(error);
        }
        self.iteration = Iteration::before_first(self.solver, self.grid.spacing, self.h, self.recovery);
        true
    }

    /// One iteration of the density solve in the bulk. True if it is the last.
    pub fn update_pressure(&mut self, team: Team, state: &mut State) -> bool {
        let residual = self.update_impulses(team);
        if self.iteration.solver != self.solver {
            return self.iteration.number == projection::SMOOTHINGS;
        }
        if self.iteration.number == MOST_ITERATIONS {
            self.tally.unresolved = residual.at_least(self.tally.unresolved);
        }
        let is_enough =
            state.liquid.pace.is_enough(self.iteration.number, residual * self.recovery.strictness);
        self.is_projected = is_enough && self.solver == PressureSolver::Projection;
        is_enough && !self.is_projected
    }

    /// Returns the mean compression that the velocities would have brought.
    fn update_impulses(&mut self, team: Team) -> f32 {
        self.iteration = self.iteration.next();
        self.tally.stats.iterations += 1;
        let (iteration, velocities) = (self.iteration, &self.velocities);
        if iteration.solver == PressureSolver::Pbf {
            team.for_chunks(&mut self.published, 4 * BLOCK, |first, predicted| {
                position_based::predict(
                    iteration.pace,
                    &self.positions[first..],
                    &velocities[first..],
                    predicted,
                )
            });
        }
        let work = self.blocks.iter_mut().zip(velocities.chunks(BLOCK)).zip(self.changes.chunks_mut(BLOCK));
        team.for_each(work.enumerate(), |(index, ((block, own), changes))| {
            match iteration.solver {
                PressureSolver::Dfsph => {}
                PressureSolver::Pbf => dispatch!(team.simd, simd => position_based::measure(simd, index, block, iteration.pace, &self.published, velocities)),
                PressureSolver::Projection => dispatch!(team.simd, simd => projection::measure(simd, index, block, iteration.number == 1, velocities, &self.published)),
            }
            dispatch!(team.simd, simd => pressure::update_impulses(simd, iteration, block, own, velocities, changes));
        });
        let residual = self.mean_of_sums();
        self.iteration.watch(residual);
        residual
    }

    /// Passes on an iteration's changes of λ, once the moving walls have had their say.
    pub fn end_iteration(&mut self, team: Team, is_last: bool) {
        if self.iteration.solver == PressureSolver::Projection {
            if !self.is_projected {
                return self.publish(team, true);
            }
            team.for_each(self.blocks.iter_mut().zip(self.changes.chunks_mut(BLOCK)), |(block, changes)| {
                dispatch!(team.simd, simd => projection::conclude(simd, block, changes));
                block.swap_masses();
            });
            self.iteration =
                Iteration::before_first(PressureSolver::Dfsph, self.grid.spacing, self.h, self.recovery);
        } else if is_last && self.solver == PressureSolver::Projection {
            team.for_each(self.blocks.iter_mut(), Block::swap_masses);
        }
        self.push_particles(team);
    }

    fn push_particles(&mut self, team: Team) {
        let changes = &self.changes;
        let work = self.blocks.iter_mut().zip(changes.chunks(BLOCK)).zip(self.velocities.chunks_mut(BLOCK));
        team.for_each(work, |((block, own), velocities)| {
            block.bearings.iter_mut().for_each(|bearing| bearing.release(&block.packs, velocities));
            dispatch!(team.simd, simd => pressure::push_particles(simd, block, own, changes, velocities));
        });
    }

    pub fn push_walls(&mut self, team: Team, solids: &mut Solids, relaxation: f32) {
        let iteration = self.iteration;
        self.couple(team, solids, |block, moving, changes, shares| {
            block.solve_coupled(&iteration, relaxation, moving, changes, shares)
        });
    }

    /// Sets the effort of the next substep's coupled pass by what this one's `passes` left undone.
    pub fn adapt_coupling(&self, state: &mut State, passes: u32) {
        let blocks = self.blocks.iter().filter(|block| block.coupled);
        let (sum, count) =
            blocks.fold((0.0, 0.0), |all, block| (all.0 + block.shortfall, all.1 + block.pressed));
        let compression = self.recovery.left_at_walls([sum, count], self.grid.spacing, self.h);
        state.liquid.pace.adapt_coupling(compression, passes, self.h);
    }

    /// Runs `pass` on the blocks that touch a moving wall, and gives the walls its impulses.
    fn couple(
        &mut self,
        team: Team,
        solids: &mut Solids,
        pass: impl Fn(&mut Block, (&[Record], &Solids), &mut [Record], &mut Shares) + Sync,
    ) {
        if self.coupled {
            let work = self
                .blocks
                .iter_mut()
                .zip(self.velocities.chunks(BLOCK).zip(self.changes.chunks_mut(BLOCK)))
                .zip(&mut self.reactions.blocks);
            team.for_each(
                work.filter(|((block, _), _)| block.coupled),
                |((block, (own, changes)), shares)| pass(block, (own, solids), changes, shares),
            );
            self.reactions.apply(team, solids);
        }
    }
}
