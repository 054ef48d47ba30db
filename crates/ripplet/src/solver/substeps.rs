//! Advances the groups through a step. Every solver reads and writes velocities, so all share the loop.

use super::rigid_group::RigidSolvers;
use super::{Demands, Group, Solids, Substep};
use crate::fluid::LiquidSolver;
use crate::rigid::{Ending, Pass, RigidRows, Sweeper, Unusual};
use crate::soft::{Schedule, SoftSolver};
use crate::world::State;
use ripplet_compute::Team;

#[derive(Default)]
pub(crate) struct Solver {
    solids: Solids,
    rigid: RigidRows,
    soft: SoftSolver,
    liquid: LiquidSolver,
    rigid_groups: RigidSolvers,
    unusual: Unusual,
    sweeper: Sweeper,
    deflected: Vec<u32>,
}

impl Solver {
    /// Returns the most substeps that a group took.
    pub fn advance(&mut self, team: Team, state: &mut State, groups: &[Group], dt: f32) -> u32 {
        let (rigid, soft) = groups.split_at(groups.partition_point(|group| !group.is_soft()));
        self.rigid_groups.advance(team, &state.rigids(), rigid, dt, &self.unusual);
        self.unusual.sort_out(state, &mut self.deflected);
        let substeps = soft.iter().map(|group| self.run_substeps(team, state, group, dt));
        substeps.chain(rigid.iter().map(|group| group.substeps)).max().unwrap_or(0)
    }

    /// For a group with deformables or liquid. Returns how many substeps it took.
    fn run_substeps(&mut self, team: Team, state: &mut State, group: &Group, dt: f32) -> u32 {
        self.solids.bodies.load(team, &state.rigids(), &group.bodies);
        self.rigid.prepare(team, &state.rigids(), group, &mut self.solids.bodies);
        self.soft.prepare(team, state, group, &mut self.solids, dt);
        if group.wet {
            self.liquid.prepare(state, group, &self.soft, &mut self.solids, dt);
        }

        // Stored forces are the impulses of a substep of one second.
        let (mut remaining, mut ending, mut count) = (dt, Ending { h: 1.0, resolution: 1.0, dt }, 0);
        while remaining > 0.0 {
            let wet = group.wet && self.liquid.begin_substep(state, &self.solids, dt - remaining);
            let substep = self.plan(team, state, (group, wet), [dt, remaining, ending.h]);
            self.substep(team, state, wet, substep);
            if group.wet {
                state.liquid.advance_jets(substep.h);
            }
            (remaining, ending.h, ending.resolution, count) =
                (remaining - substep.h, substep.h, substep.resolution, count + 1);
        }

        self.rigid.store(team, &state.rigids(), ending);
        self.soft.store(team, state, &mut self.solids.vertices);
        self.solids.bodies.close();
        self.solids.bodies.store(team, &state.rigids(), group, dt, &self.unusual);
        self.unusual.sort_out(state, &mut self.deflected);
        self.solids.bodies.report_loads(group, dt, &mut state.activity.loads);
        if group.wet {
            self.liquid.report(state, dt);
        }
        count
    }

    pub fn sweep_deflected(&mut self, team: Team, state: &mut State) {
        self.sweeper.sweep(team, state, &mut self.deflected);
    }

    fn plan(
        &mut self,
        team: Team,
        state: &mut State,
        (group, wet): (&Group, bool),
        [dt, remaining, last_h]: [f32; 3],
    ) -> Substep {
        let demands = Demands {
            rigid: if group.bodies.is_empty() { dt } else { dt / group.substeps as f32 },
            has_constraints: group.has_constraints(),
            liquid: wet.then(|| {
                (self.liquid.longest_substep(team, state, &self.solids), state.liquid.pace.coupling_effort)
            }),
            soft: self.soft.longest_substep(state, &self.solids, wet),
            soft_effort: self.soft.effort(state),
        };
        demands.plan([dt, remaining, last_h])
    }

    fn substep(&mut self, team: Team, state: &mut State, wet: bool, substep: Substep) {
        let Self { solids, rigid, soft, liquid, .. } = self;
        let Substep { h, elapsed, rescale, passes, .. } = substep;
        if wet {
            liquid.find_neighbours(team, state, solids, h);
            liquid.feel_forces(team, state, solids, elapsed);
            liquid.remove_divergence(team, solids);
            liquid.accelerate_and_warm_start(team, state, solids);
        }
        solids.bodies.accelerate(team, h);
        soft.accelerate_and_warm_start(team, state, solids, Schedule::of(substep), elapsed);
        rigid.begin_substep(team, rescale, elapsed + h, h, &mut solids.bodies);
        soft.find_touches(team, state, solids);

        self.iterate(team, state, wet, substep);
        while wet && self.liquid.resolve_viscosity(team, state, &mut self.solids) {
            self.iterate(team, state, wet, substep);
        }

        let Self { solids, rigid, soft, liquid, .. } = self;
        soft.plan_moves(team, state, solids);
        if wet {
            liquid.adapt_coupling(state, passes);
            liquid.integrate(team, state, solids);
        }
        soft.integrate(team, state, &mut solids.vertices);
        solids.bodies.integrate(team, h);
        rigid.sweep(team, Pass::Relax { h }, &mut solids.bodies);
    }

    /// Solves pressure, deformables, joints and contacts together.
    fn iterate(&mut self, team: Team, state: &mut State, wet: bool, substep: Substep) {
        let Self { solids, rigid, soft, liquid, .. } = self;
        let Substep { h, resolution, relaxation, .. } = substep;
        let iterations = if wet { state.liquid.pace.iterations } else { 1 };
        let (mut converged, mut iteration) = (false, 0);
        while !converged {
            let rounds = substep.rounds(iteration, iterations);
            iteration += 1;
            converged = !wet || liquid.update_pressure(team, state);
            for _ in 0..rounds {
                if wet {
                    liquid.push_walls(team, solids, relaxation);
                }
                soft.solve(team, state, solids);
                rigid.sweep(team, Pass::Solve { h, resolution }, &mut solids.bodies);
            }
            if wet {
                liquid.end_iteration(team, converged);
            }
        }
    }
}
