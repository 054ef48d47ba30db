//! The deformables of a world on a GPU: their stages in the substep loop. All are solved together, as one list of vertices.

mod members;

use super::air::Wind;
use super::contact::DeviceCollisions;
use super::effort::{Load, Schedule};
use super::model::Model;
use super::solver::pace::LONGEST_SUBSTEP;
use super::solver::{Effort, Member};
use crate::solver::Substep;
use crate::world::State;
use crate::{DeformableId, Event};
pub(super) use members::{Elements, Fetches, SoftMember};
use members::{MemberReport, Present};
use ripplet_compute::Real;
use ripplet_compute::gpu::{Colours, Gpu, GpuError};
use ripplet_geometry::gpu::BoxTree;

/// The vertices of a deformable that one group adds up, and the most groups for one.
const PART: usize = 1024;
const MOST_PARTS: usize = 64;
/// The most totals that a kernel takes over each deformable.
const WIDEST_TALLY: usize = 6;

ripplet_compute::layout! {
    /// A [`Schedule`], with what else holds throughout a substep.
    struct SoftSetting {
        h: f32,
        rescale: f32,
        passes: u32,
        relaxation: f32,
        worth: f32,
        /// The share of the step at which the substep ends.
        share: f32,
    }

    /// The largest of each that any thread has found, as the bits of floats.
    struct SoftStatus {
        /// Of a vertex.
        speed: f32,
        /// One over the longest substep that bodies near deformables and the turning of ropes allow.
        haste: f32,
        furthest_move: f32,
    }
}

ripplet_compute::shader!("soft.wgsl", constants [WIDEST_TALLY], layouts [SoftSetting, SoftStatus], parts [members::SHADER]);

pub(crate) struct DeviceSoft {
    members: Vec<Member>,
    vertices: usize,
    triangles: usize,
    /// The groups that share each deformable's sums.
    parts: usize,
    present: Present,
    /// The springs in threes, the hinges and the cells.
    colours: [Colours; 3],
    /// The effort of each cloth's hinges.
    bending: Vec<f32>,
    collisions: DeviceCollisions,
    /// The present substep. Between steps the elements keep the impulses of the last.
    schedule: Schedule,
    passes_done: u32,
    dt: f32,
    needs_host: bool,
}

impl DeviceSoft {
    pub fn new(gpu: &mut Gpu) -> Self {
        Self {
            members: Vec::new(),
            vertices: 0,
            triangles: 0,
            parts: 1,
            present: Present::default(),
            colours: ["springs", "hinges", "cells"].map(Colours::new),
            bending: Vec::new(),
            collisions: DeviceCollisions::new(gpu),
            schedule: Schedule::default(),
            passes_done: 0,
            dt: 1.0,
            needs_host: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// The deformables, their vertices and their triangles.
    pub fn counts(&self) -> [usize; 3] {
        [self.members.len(), self.vertices, self.triangles]
    }

    pub fn effort(&self, state: &State) -> Effort {
        Effort::of(state.deformables.iter())
    }

    /// Whether one has frozen in this step.
    pub fn needs_host(&mut self) -> bool {
        std::mem::take(&mut self.needs_host)
    }

    /// Runs a kernel that totals something over each deformable, and then one that takes each one's totals.
    fn tally(&self, gpu: &mut Gpu, [totalling, taking]: [&str; 2]) {
        gpu.run_groups(totalling, self.members.len() * self.parts, ());
        gpu.run(taking, self.members.len(), (self.parts as u32,));
    }

    pub fn begin_step(&mut self, gpu: &mut Gpu, dt: f32) {
        self.dt = dt;
        self.collisions.begin_step();
        gpu.stage("deformables");
        gpu.clear("soft_status", 1);
        gpu.run("begin_vertices", self.vertices, ());
    }

    /// Gives the deformables the loads of the last substep.
    fn follow_loads(&self, state: &mut State, reports: impl Iterator<Item = MemberReport>) {
        for (member, report) in self.members.iter().zip(reports) {
            let deformable = &mut state.deformables[member.index];
            if !deformable.frozen {
                deformable
                    .load
                    .get_or_insert_default()
                    .follow(Load { peak: report.peak_load, mean: report.mean_load }, self.schedule.h);
            }
            if let Model::Elastic(_, cells) = &mut deformable.model {
                cells.note_inverted(report.inverted);
            }
        }
    }

    pub fn longest_substep(
        &mut self,
        gpu: &mut Gpu,
        state: &mut State,
        wet: bool,
        is_first: bool,
    ) -> Result<f32, GpuError> {
        if self.is_empty() {
            return Ok(f32::INFINITY);
        }
        gpu.stage("deformables");
        gpu.clear("soft_status", 1);
        gpu.run("survey_solids", self.vertices + state.bodies.slots().len(), ());
        let [status, reports] = gpu.fetch([("soft_status", 1), ("member_reports", self.members.len())])?;
        if !is_first {
            self.follow_loads(state, reports.items());
        }
        let SoftStatus { speed, haste, .. } = status.first();
        self.collisions.top_speed = speed;
        Ok(self.effort(state).longest_substep(LONGEST_SUBSTEP.at_most(1.0 / haste), wet))
    }

    /// Ropes feel the lift and the drag of the liquid.
    pub fn feel_liquid(&self, gpu: &mut Gpu, particles: usize) {
        if self.present.ropes {
            gpu.stage("ropes");
            gpu.clear("rope_kicks", particles);
            gpu.reserve("immersions", self.vertices);
            gpu.run("immerse_ropes", self.vertices, ());
            gpu.run("exchange_with_ropes", self.vertices + particles, ());
        }
    }

    pub fn accelerate_and_warm_start(&mut self, gpu: &mut Gpu, state: &State, substep: Substep) {
        if self.is_empty() {
            return;
        }
        gpu.stage("deformables");
        (self.schedule, self.passes_done) =
            (Schedule { rescale: substep.h / self.schedule.h, ..Schedule::of(substep) }, 0);
        let Schedule { h, rescale, passes, relaxation, worth, .. } = self.schedule;
        gpu.write(
            "soft",
            [SoftSetting { h, rescale, passes, relaxation, worth, share: (substep.elapsed + h) / self.dt }],
        );
        gpu.write(
            "wind",
            [state.air.map_or(Wind::default(), |air| air.at(state.time + f64::from(substep.elapsed)))],
        );
        if state.air.is_some() || self.present.gases || self.present.solids {
            gpu.run("measure_areas", self.vertices, ());
        }
        self.tally(gpu, ["tally_motion", "take_motion"]);
        gpu.run("accelerate_vertices", self.vertices, ());
        if self.present.ropes {
            gpu.run_groups("begin_ropes", self.members.len(), ());
        }
        self.colours[1].sweep(gpu, "warm_start_hinge", ());
        self.colours[0].sweep(gpu, "warm_start_springs", ());
        self.colours[2].sweep(gpu, "warm_start_cell", ());
    }

    pub fn find_touches(
        &mut self,
        gpu: &mut Gpu,
        surfaces: &BoxTree,
        remaining: f32,
    ) -> Result<(), GpuError> {
        if !self.is_empty() {
            self.collisions.find_touches(gpu, surfaces, self.schedule.h, remaining)?;
        }
        Ok(())
    }

    pub fn solve(&mut self, gpu: &mut Gpu) {
        if self.is_empty() {
            return;
        }
        gpu.stage("deformables");
        let pass = self.passes_done;
        self.passes_done += 1;
        if self.present.gases {
            self.tally(gpu, ["tally_swelling", "take_swelling"]);
            gpu.run("inflate_vertices", self.vertices, ());
        }
        if self.bending.iter().any(|&effort| {
            super::cloth::hinge_stride(effort, &self.schedule)
                .is_some_and(|stride| pass.is_multiple_of(stride))
        }) {
            self.colours[1].sweep(gpu, "solve_hinge", (pass,));
        }
        self.colours[0].sweep(gpu, "solve_springs", (pass,));
        self.colours[2].sweep(gpu, "solve_cell", (pass,));
        if self.present.matched {
            self.tally(gpu, ["tally_fit", "take_fit"]);
            gpu.run("match_vertices", self.vertices, ());
        }
        if self.present.ropes {
            gpu.stage("ropes");
            self.collisions.reactions.choose(gpu);
            gpu.run_groups("solve_ropes", self.members.len(), ());
        }
        self.collisions.solve(gpu);
    }

    /// Ends the solve: settles the impulses with the bodies, and plans moves that cross nothing.
    pub fn plan_moves(&mut self, gpu: &mut Gpu, surfaces: &BoxTree, remaining: f32) -> Result<(), GpuError> {
        if self.is_empty() {
            return Ok(());
        }
        gpu.stage("deformables");
        self.tally(gpu, ["tally_elements", "take_elements"]);
        self.collisions.settle(gpu);
        gpu.run("plan_moves", self.vertices, (true,));
        self.collisions.guard(gpu, surfaces, self.schedule.h, remaining)
    }

    pub fn integrate(&self, gpu: &mut Gpu) {
        gpu.stage("deformables");
        gpu.run("move_vertices", self.vertices, ());
        if self.present.ropes {
            gpu.run("follow_ropes", self.vertices, ());
        }
    }

    pub fn store(&mut self, gpu: &mut Gpu, state: &mut State) -> Result<(), GpuError> {
        if self.is_empty() {
            return Ok(());
        }
        gpu.stage("deformables");
        self.tally(gpu, ["tally_received", "take_received"]);
        gpu.run("restore_runaways", self.vertices, ());
        let [reports] = gpu.fetch([("member_reports", self.members.len())])?;
        self.follow_loads(state, reports.items());
        for (member, report) in self.members.iter().zip(reports.items::<MemberReport>()) {
            let deformable = &mut state.deformables[member.index];
            deformable.leash.iter_mut().for_each(|leash| leash.end_step());
            if report.has_run_away && !deformable.frozen {
                deformable.freeze();
                self.needs_host = true;
                state.events.push(Event::DeformableFrozen(DeformableId(state.deformables.key(member.index))));
            } else if !deformable.frozen {
                deformable.pin_force =
                    if deformable.is_pinned() { report.pin_force } else { crate::Vec3::ZERO };
            }
        }
        Ok(())
    }
}
