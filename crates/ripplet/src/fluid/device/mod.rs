//! The liquid of a world on a GPU: its stages in the substep loop.

mod iterate;
mod particles;
mod search;

use super::drain::Outlet;
use super::emitter::device::{Emission, emit};
use super::pace::{self, MOST_SUBSTEPS, Recovery};
use super::tally::Tally;
use super::tension::device::DeviceTension;
use super::viscosity::device::DeviceViscosity;
use super::{Liquid, PressureSolver, Survey};
use crate::Vec3;
use crate::solver::{DeviceReactions, Gather};
use crate::world::State;
use ripplet_compute::gpu::{Gpu, GpuError, List};
use ripplet_compute::{NO_NODE, Real, Record};
use ripplet_geometry::gpu::BoxTree;

ripplet_compute::layout! {
    /// What holds throughout a substep.
    struct LiquidSetting {
        /// Of the solver's units.
        origin: Vec3,
        spacing: f32,
        /// The grid's table has two to these powers of cells along each axis.
        bits: (u32, u32, u32, u32),
        h: f32,
        count: u32,
        /// The room in each list of neighbours.
        longest_list: u32,
        viscous_scale: f32,
        /// The viscosity that is stable, over the density.
        stable_viscosity: f32,
        is_viscous: bool,
    }

    /// The largest of each that any thread has found, as the bits of floats.
    struct LiquidStatus { wall_speed: f32, neighbours: f32, is_coupled: f32, thickness: f32 }
}

const STATUS: (&str, usize) = ("liquid_status", 1);

ripplet_compute::shader!("liquid.wgsl", layouts [LiquidSetting, LiquidStatus], parts [particles::SHADER, iterate::SHADER]);

pub(crate) struct DeviceLiquid {
    /// The particles, and the places that they take up: those that a drain has taken keep theirs until they are sorted.
    count: usize,
    places: usize,
    /// The shape of each drain, by its slot.
    drain_shapes: Vec<u32>,
    /// The vertices and the slots of bodies.
    nodes: [usize; 2],
    survey: Survey,
    longest_list: usize,
    tree: BoxTree,
    touches: List,
    feet: List,
    reactions: DeviceReactions,
    viscosity: DeviceViscosity,
    tension: DeviceTension,
    is_viscous: bool,
    is_coupled: bool,
    solver: PressureSolver,
    recovery: Recovery,
    shortest_substep: f32,
    spacing: f32,
    h: f32,
    tally: Tally,
}

impl DeviceLiquid {
    pub fn new(gpu: &mut Gpu) -> Self {
        Self {
            count: 0,
            places: 0,
            drain_shapes: Vec::new(),
            nodes: [0; 2],
            survey: Survey::default(),
            longest_list: search::USUAL_NEIGHBOURS,
            tree: BoxTree::new("particles"),
            touches: gpu.new_list(),
            feet: gpu.new_list(),
            reactions: DeviceReactions::new("liquid"),
            viscosity: DeviceViscosity::default(),
            tension: DeviceTension::new(gpu),
            is_viscous: false,
            is_coupled: false,
            solver: PressureSolver::default(),
            recovery: Recovery::default(),
            shortest_substep: 0.0,
            spacing: 0.0,
            h: 0.0,
            tally: Tally::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_present(&self, liquid: &Liquid) -> bool {
        self.count > 0 || liquid.inflows().next().is_some()
    }

    pub fn begin_step(&mut self, gpu: &mut Gpu, state: &State, vertices: usize, dt: f32) {
        (self.tally, self.solver, self.spacing) =
            (Tally::default(), state.liquid.solver, state.liquid.spacing);
        (self.nodes, self.shortest_substep) = ([vertices, state.bodies.slots().len()], dt / MOST_SUBSTEPS);
        gpu.clear("frozen_particles", 1);
    }

    /// Lets liquid in and out, and returns the longest substep, unless there is no liquid in this one.
    pub fn begin_substep(
        &mut self,
        gpu: &mut Gpu,
        state: &mut State,
        elapsed: f32,
    ) -> Result<Option<f32>, GpuError> {
        gpu.stage("emit and survey");
        let emission = emit(gpu, state, self.count, elapsed)?;
        self.append(gpu, &emission.particles);
        if self.count == 0 {
            return Ok(None);
        }
        let (drains, outlets) = self.list_outlets(state, &emission, elapsed);
        let (liquid, outlet_count) = (&mut state.liquid, outlets.len());
        gpu.write("outlets", outlets);
        gpu.clear("drained", outlet_count);
        gpu.clear(STATUS.0, STATUS.1);
        gpu.reserve_tallies(self.places, 5);
        gpu.run(
            "survey_particles",
            self.places,
            (emission.jets as u32, outlet_count as u32, liquid.last_substep, self.spacing),
        );
        gpu.total(self.places, [3, 5]);
        gpu.run("survey_walls", self.nodes[0] + self.nodes[1], (self.spacing,));
        let [totals, drained, status] = gpu.fetch([("totals", 5), ("drained", outlet_count), STATUS])?;

        let mut drained = drained.items::<u32>().inspect(|&taken| self.count -= taken as usize);
        drains
            .into_iter()
            .zip(drained.by_ref())
            .for_each(|(slot, taken)| liquid.sinks[slot].taken += u64::from(taken));
        drained
            .zip(&emission.throats)
            .for_each(|(taken, throat)| liquid.sources[throat.0].has_taken_back(taken));
        if self.count == 0 {
            self.places = 0;
            return Ok(None);
        }
        let totals: Vec<Record> = totals.items().collect();
        self.survey.take_totals(std::array::from_fn(|total| totals[total]), self.count);
        let safe = pace::safe_substep(
            liquid,
            &self.survey,
            status.first::<LiquidStatus>().wall_speed,
            state.gravity.length(),
        );
        self.tally.capped |= safe < self.shortest_substep;
        Ok(Some(liquid.pace.substep_within(safe).at_least(self.shortest_substep)))
    }

    /// The slots of the drains that are open, and those drains followed by the throats that take liquid back.
    fn list_outlets(&self, state: &State, emission: &Emission, elapsed: f32) -> (Vec<usize>, Vec<Outlet>) {
        let open = state.liquid.sinks.entries().filter_map(|(slot, sink)| {
            let (pose, drain) = (sink.drain.mount.frame(&state.bodies, elapsed)?.pose, &sink.drain);
            let (shape, mask, is_outside) = (self.drain_shapes[slot], drain.mask, drain.is_outside);
            Some((slot, Outlet { pose, half: Vec3::ZERO, shape, mask, is_outside, material: NO_NODE }))
        });
        let (slots, mut outlets): (Vec<_>, Vec<_>) = open.unzip();
        let throat = |&(_, material, pose, half): &(_, _, _, _)| Outlet {
            pose,
            half,
            shape: NO_NODE,
            mask: 0,
            is_outside: false,
            material,
        };
        outlets.extend(emission.throats.iter().map(throat));
        (slots, outlets)
    }

    /// Adds the forces that are known before the solve to the particles' kicks.
    pub fn feel_forces(&mut self, gpu: &mut Gpu, liquid: &Liquid) {
        if liquid.capillarity() > 0.0 {
            self.tension.pull(gpu, liquid, self.count, self.nodes, self.h);
        }
        if self.is_viscous {
            self.viscosity.begin(
                gpu,
                &self.reactions,
                [self.count, if self.is_coupled { self.nodes[0] + self.nodes[1] } else { 0 }],
            );
        }
    }

    pub fn integrate(&self, gpu: &mut Gpu) {
        gpu.stage("move particles");
        if self.is_viscous {
            gpu.run("store_shears", self.count, ());
        }
        self.reactions.choose(gpu);
        gpu.run("load_still_walls", self.touches.length, ());
        self.reactions.gather(gpu, Gather::LoadStill);
        gpu.run("guard_particles", self.touches.length, ());
        gpu.run("move_particles", self.count, ());
    }

    pub fn report(&mut self, gpu: &mut Gpu, state: &mut State, dt: f32) -> Result<(), GpuError> {
        self.tally.frozen = gpu.fetch([("frozen_particles", 1)])?[0].first::<u32>() as usize;
        self.tally.report(state, dt);
        Ok(())
    }
}
