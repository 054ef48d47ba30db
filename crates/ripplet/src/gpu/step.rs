//! One step on a GPU. It has the stages of a step on the CPU, with the whole world as one group.
//!
//! The host chooses each substep by the same rules as there, from a few numbers that it reads back between solves.

use super::{Device, Parts};
use crate::error::{FASTEST, FURTHEST};
use crate::fluid::LONGEST_CLOTH_MOVE;
use crate::rigid::Ending;
use crate::solver::{Demands, Substep};
use crate::stats::Stopwatch;
use crate::world::State;
use crate::{Error, StepStats, Vec3, fluid, rigid};
use ripplet_compute::gpu::GpuError;

ripplet_compute::layout! {
    /// What holds throughout a step.
    struct Census {
        gravity: Vec3,
        dt: f32,
        /// The slots of bodies, and the deformables with their vertices and triangles.
        bodies: u32,
        members: u32,
        vertices: u32,
        triangles: u32,
        /// The furthest that a vertex may move in a substep.
        longest_move: f32,
    }
}

ripplet_compute::shader!("step.wgsl", constants [FASTEST, FURTHEST], layouts [Census]);

/// Names the first thing in the world that the GPU cannot run.
pub(super) fn refuse_cpu_features(state: &State) -> Result<(), Error> {
    let continuous = state
        .bodies
        .iter()
        .any(|body| body.traits.continuous)
        .then_some("continuous collision of a rigid body");
    let counts = [
        (state.characters.len(), "a character"),
        (state.vehicles.len(), "a vehicle"),
        (state.fractures.all.len(), "a fracture"),
        (state.fractures.explosions.len(), "an explosion"),
    ];
    match continuous
        .or(counts.into_iter().find(|&(count, _)| count > 0).map(|(_, feature)| feature))
        .or_else(|| state.deformables.iter().find_map(|deformable| deformable.cpu_feature()))
        .or(state.liquid.cpu_feature())
    {
        Some(feature) => Err(Error::CpuOnly { feature }),
        None => Ok(()),
    }
}

impl Device {
    pub fn step(&mut self, state: &mut State, stats: &mut StepStats, dt: f32) -> Result<(), Error> {
        self.gpu.check()?;
        if let Some(feature) = state.liquid.cpu_feature() {
            return Err(Error::CpuOnly { feature });
        }
        if self.has_unsent_parts() {
            refuse_cpu_features(state)?;
        }
        let mut watch = Stopwatch::start();
        state.events.clear();
        self.steer(state, dt)?;
        self.send(state)?;
        self.stale = Parts::ALL;
        self.write_census(state, dt);
        self.rigids.find_contacts(&mut self.gpu, state, dt)?;
        *stats = StepStats { contacts: watch.lap(), ..self.rigids.stats() };

        stats.substeps = self.run_substeps(state, dt)?;
        self.end_step(state, dt)?;
        stats.solve = watch.lap();
        Ok(())
    }

    /// The host moves kinematic bodies, and opens the emitters, which push on their carriers.
    fn steer(&mut self, state: &mut State, dt: f32) -> Result<(), Error> {
        rigid::steer_kinematic_bodies(state, dt);
        self.pushed.extend(state.activity.kinematic.listed());
        let carriers = state.liquid.carriers().filter_map(|id| state.bodies.find(id).ok());
        let carriers: Vec<_> =
            carriers.filter(|&index| state.bodies[index].is_dynamic()).map(|index| index as u32).collect();
        if !carriers.is_empty() {
            self.refresh(state, Parts::MOTION)?;
            self.pushed.extend(carriers);
        }
        fluid::open_taps(state, dt);
        Ok(())
    }

    fn write_census(&mut self, state: &State, dt: f32) {
        let [members, vertices, triangles] = self.soft.counts().map(|count| count as u32);
        let longest_move = if self.liquid.is_present(&state.liquid) {
            LONGEST_CLOTH_MOVE * state.liquid.spacing
        } else {
            FURTHEST
        };
        let bodies = state.bodies.slots().len() as u32;
        self.gpu.write(
            "census",
            [Census { gravity: state.gravity, dt, bodies, members, vertices, triangles, longest_move }],
        );
    }

    /// Moves the walls to where the solver has them.
    fn follow_surfaces(&mut self, state: &State, is_first: bool, is_wet: bool) {
        let Self { gpu, surfaces, soft, .. } = self;
        let (bodies, [members, _, triangles]) = (state.bodies.slots().len(), soft.counts());
        gpu.stage("surfaces");
        gpu.reserve("walls", bodies + members);
        gpu.run("follow_walls", bodies + members, ());
        if is_first || is_wet {
            surfaces.choose(gpu, bodies + triangles);
            gpu.run("bound_surfaces", bodies + triangles, (0.0f32, 0.0f32));
            if is_first { surfaces.build(gpu, bodies + triangles) } else { surfaces.refit(gpu) }
        }
    }

    /// Returns how many there were.
    fn run_substeps(&mut self, state: &mut State, dt: f32) -> Result<u32, GpuError> {
        let has_liquid = self.liquid.is_present(&state.liquid);
        self.soft.begin_step(&mut self.gpu, dt);
        self.liquid.begin_step(&mut self.gpu, state, self.soft.counts()[1], dt);
        let (mut remaining, mut ending, mut count) = (dt, Ending { h: 1.0, resolution: 1.0, dt }, 0);
        while remaining > 0.0 {
            if has_liquid || !self.soft.is_empty() {
                self.follow_surfaces(state, count == 0, has_liquid);
            }
            let Self { gpu, rigids, soft, liquid, .. } = self;
            let longest = if has_liquid { liquid.begin_substep(gpu, state, dt - remaining)? } else { None };
            let wet = longest.is_some();
            let demands = Demands {
                rigid: rigids.longest_substep(dt),
                has_constraints: rigids.has_constraints(),
                liquid: longest.map(|longest| (longest, state.liquid.pace.coupling_effort)),
                soft: soft.longest_substep(gpu, state, wet, count == 0)?,
                soft_effort: soft.effort(state),
            };
            let substep = demands.plan([dt, remaining, ending.h]);
            self.substep(state, wet, substep, remaining)?;
            if has_liquid {
                state.liquid.advance_jets(substep.h);
            }
            (remaining, ending.h, ending.resolution, count) =
                (remaining - substep.h, substep.h, substep.resolution, count + 1);
        }
        self.rigids.store(&mut self.gpu, ending);
        self.soft.store(&mut self.gpu, state)?;
        if has_liquid {
            self.liquid.report(&mut self.gpu, state, dt)?;
        }
        Ok(count)
    }

    fn substep(
        &mut self,
        state: &mut State,
        wet: bool,
        substep: Substep,
        remaining: f32,
    ) -> Result<(), GpuError> {
        let Self { gpu, rigids, soft, liquid, surfaces, .. } = self;
        if wet {
            liquid.find_neighbours(gpu, &mut state.liquid, surfaces, state.gravity, substep.h)?;
            liquid.feel_forces(gpu, &state.liquid);
            liquid.remove_divergence(gpu);
            soft.feel_liquid(gpu, liquid.count());
            liquid.accelerate_and_warm_start(gpu);
        }
        rigids.accelerate(gpu, substep.h);
        soft.accelerate_and_warm_start(gpu, state, substep);
        rigids.begin_substep(gpu, substep)?;
        soft.find_touches(gpu, surfaces, remaining)?;

        let mut solve_solids = |gpu: &mut _| {
            soft.solve(gpu);
            rigids.solve(gpu, substep);
        };
        if wet {
            liquid.solve(gpu, &mut state.liquid, substep, &mut solve_solids)?;
        } else {
            (0..substep.passes).for_each(|_| solve_solids(gpu));
        }

        soft.plan_moves(gpu, surfaces, remaining)?;
        if wet {
            liquid.integrate(gpu);
        }
        soft.integrate(gpu);
        rigids.integrate_and_relax(gpu, substep.h);
        Ok(())
    }

    /// What froze, broke or went through a wall is mended on the host, and sent again.
    fn end_step(&mut self, state: &mut State, dt: f32) -> Result<(), Error> {
        let [has_failed, has_deflected] = self.rigids.needs_host(&mut self.gpu)?;
        if has_deflected {
            self.refresh(state, Parts::MOTION)?;
            self.rigids.sweep_deflected(&mut self.gpu, state, &mut self.pushed)?;
        }
        if has_failed {
            self.refresh(state, Parts::RIGID)?;
            self.note_edit(Parts::RIGID, None);
            rigid::break_overloaded_joints(state);
        }
        if self.soft.needs_host() {
            self.refresh(state, Parts::SOFT)?;
            self.note_edit(Parts::SOFT, None);
        }
        let first = self.pushed.len();
        self.pushed.extend(state.activity.kinematic.listed());
        rigid::move_kinematic_bodies(state, dt);
        self.pushed[first..].iter().for_each(|&index| state.bound_if_stopped(index));
        state.finish_step(true, dt);
        // Events of contacts and triggers are found on the host.
        if !state.triggers.is_empty() {
            self.refresh(state, Parts::ALL)?;
        } else if state.touching.is_wanted {
            self.refresh(state, Parts::RIGID)?;
        }
        Ok(())
    }
}
