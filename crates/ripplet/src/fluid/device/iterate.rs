//! The liquid's part in the solve of a substep: divergence, pressure and viscosity.
//!
//! The host records the iterations that the last substeps needed, and a few more, behind the gate. The device judges each.

use super::{DeviceLiquid, LiquidStatus, STATUS};
use crate::fluid::pace::{MOST_DIVERGENCE_ITERATIONS, MOST_ITERATIONS, Recovery, TOLERANCE};
use crate::fluid::pressure::Iteration;
use crate::fluid::viscosity::turns_for;
use crate::fluid::{Liquid, PressureSolver, projection};
use crate::solver::{Gather, Substep};
use ripplet_compute::gpu::{Gpu, GpuError};
use ripplet_compute::{Real, Record};

/// Iterations that are recorded beyond those that are expected.
const SPARE_ITERATIONS: u32 = 2;

ripplet_compute::layout! {
    /// As an [`Iteration`], with what each so far has left.
    struct Progress {
        number: u32,
        degree: u32,
        bound: f32,
        least_residual: f32,
        momentum: f32,
        gain: f32,
        share: f32,
        speed: f32,
        is_done: bool,
        /// The iterations of all solves since the host last looked.
        taken: u32,
        residuals: [f32; MOST_ITERATIONS as usize],
    }
}

ripplet_compute::shader!(layouts[Progress]);

impl DeviceLiquid {
    fn begin_solve(&self, gpu: &mut Gpu, solver: PressureSolver, recovery: Recovery, is_first: bool) {
        let bound = Iteration::before_first(solver, self.spacing, self.h, recovery).bound;
        gpu.stage("pressure");
        gpu.reserve_tallies(self.count, 1);
        gpu.open_gate();
        gpu.run("begin_solve", 1, (bound, recovery.share, recovery.speed, is_first));
    }

    fn push_walls(&self, gpu: &mut Gpu, relaxation: f32) {
        if self.is_coupled {
            gpu.stage("coupling");
            self.reactions.choose(gpu);
            gpu.run("solve_coupled", self.touches.length, (relaxation,));
            self.reactions.gather(gpu, Gather::Push);
        }
    }

    /// Stops the liquid from converging where it is already full. Its last change is left for the warm start.
    pub fn remove_divergence(&self, gpu: &mut Gpu) {
        self.begin_solve(gpu, PressureSolver::Dfsph, Recovery::default(), true);
        for number in (1..=MOST_DIVERGENCE_ITERATIONS).filter(|_| self.solver == PressureSolver::Dfsph) {
            gpu.gated(|gpu| {
                if number > 1 {
                    gpu.run("push_particles", self.count, ());
                }
                gpu.run("update_impulses", self.count, (number == 1,));
                self.push_walls(gpu, 1.0);
                gpu.stage("pressure");
                gpu.run_groups("judge_iteration", 1, (1u32, MOST_DIVERGENCE_ITERATIONS, 1.0f32));
            });
        }
    }

    pub fn accelerate_and_warm_start(&self, gpu: &mut Gpu) {
        gpu.stage("pressure");
        gpu.run("warm_start_particles", self.count, ());
        if self.is_coupled {
            self.reactions.choose(gpu);
            gpu.run("warm_start_walls", self.touches.length, ());
            self.reactions.gather(gpu, Gather::Push);
        }
        gpu.run("push_particles", self.count, ());
        if self.solver == PressureSolver::Projection {
            gpu.reserve("projected", self.count);
            gpu.run("prepare_projection", self.count, ());
        }
    }

    /// Solves pressure and viscosity in turns. `solve_solids` is one pass over deformables, joints and contacts.
    pub fn solve(
        &mut self,
        gpu: &mut Gpu,
        liquid: &mut Liquid,
        substep: Substep,
        solve_solids: &mut dyn FnMut(&mut Gpu),
    ) -> Result<(), GpuError> {
        let (mut left, status) = self.solve_pressure(gpu, liquid, (substep, true), solve_solids)?;
        if self.is_viscous {
            let (turns, is_capped) = turns_for(status.thickness);
            self.tally.capped |= is_capped;
            for turn in (0..turns).rev() {
                let (iterations, error) = self.viscosity.solve(gpu, &self.reactions)?;
                self.tally.stats.viscous_iterations += iterations;
                if turn > 0 {
                    self.viscosity.hand_over(gpu);
                } else {
                    self.tally.viscous_error = self.tally.viscous_error.at_least(error);
                }
                left = self.solve_pressure(gpu, liquid, (substep, false), solve_solids)?.0;
            }
        }
        liquid.pace.adapt_coupling(
            self.recovery.left_at_walls(left, self.spacing, self.h),
            substep.passes,
            self.h,
        );
        Ok(())
    }

    /// Returns the Ċ that the last coupled pass found unresolved, with how many particles it pressed.
    fn solve_pressure(
        &mut self,
        gpu: &mut Gpu,
        liquid: &mut Liquid,
        (substep, is_first): (Substep, bool),
        solve_solids: &mut dyn FnMut(&mut Gpu),
    ) -> Result<([f32; 2], LiquidStatus), GpuError> {
        let (planned, strictness) = (liquid.pace.iterations, self.recovery.strictness);
        let mut iterate = |gpu: &mut Gpu,
                           solver: PressureSolver,
                           [iteration, fewest]: [u32; 2],
                           most: u32| {
            match solver {
                PressureSolver::Pbf => gpu.run("measure_density", self.count, ()),
                PressureSolver::Projection => gpu.run("measure_projection", self.count, (iteration == 0,)),
                PressureSolver::Dfsph => {}
            }
            gpu.run("update_impulses", self.count, (solver != PressureSolver::Dfsph,));
            for _ in 0..substep.rounds(iteration, planned) {
                self.push_walls(gpu, substep.relaxation);
                solve_solids(gpu);
            }
            gpu.stage("pressure");
            if solver != PressureSolver::Projection {
                gpu.run("push_particles", self.count, ());
            }
            gpu.run_groups("judge_iteration", 1, (fewest, most, strictness));
        };
        self.begin_solve(gpu, self.solver, self.recovery, !is_first);
        let mut recorded = 0;
        let (progress, mut outcome) = loop {
            let end = (planned + SPARE_ITERATIONS).max(2 * recorded).min(MOST_ITERATIONS);
            gpu.gated(|gpu| {
                (recorded..end)
                    .for_each(|iteration| iterate(gpu, self.solver, [iteration, planned], MOST_ITERATIONS))
            });
            recorded = end;
            let (progress, outcome) = self.look(gpu)?;
            if progress.is_done || recorded == MOST_ITERATIONS {
                break (progress, outcome);
            }
        };
        let mut taken = progress.taken;
        if self.solver == PressureSolver::Projection {
            gpu.run("conclude_projection", self.count, ());
            gpu.run("push_particles", self.count, ());
            self.begin_solve(gpu, PressureSolver::Dfsph, self.recovery, false);
            for smoothing in 0..projection::SMOOTHINGS {
                iterate(
                    gpu,
                    PressureSolver::Dfsph,
                    [progress.number + smoothing, projection::SMOOTHINGS],
                    projection::SMOOTHINGS,
                );
            }
            gpu.run("swap_masses", self.count, ());
            taken += projection::SMOOTHINGS;
            if self.is_coupled {
                outcome = self.look(gpu)?.1;
            }
        }
        self.tally.stats.iterations += taken;
        for (&residual, number) in progress.residuals.iter().zip(1..=progress.number) {
            liquid.pace.is_enough(number, residual * strictness);
            if number == MOST_ITERATIONS && residual > TOLERANCE {
                self.tally.unresolved = residual.at_least(self.tally.unresolved);
            }
        }
        Ok(outcome)
    }

    /// Waits for the iterations that have been recorded.
    fn look(&self, gpu: &mut Gpu) -> Result<(Progress, ([f32; 2], LiquidStatus)), GpuError> {
        if self.is_coupled {
            gpu.reserve_tallies(self.count.max(self.touches.length), 1);
            gpu.run("tally_shortfall", self.touches.length, ());
            gpu.total(self.touches.length, [1, 1]);
        }
        let [progress, totals, status] = gpu.fetch([("progress", 1), ("totals", 1), STATUS])?;
        let left = if self.is_coupled { totals.first::<Record>().xyz() } else { crate::Vec3::ZERO };
        Ok((progress.first(), ([left.x, left.y], status.first())))
    }
}
