//! The rigid bodies of a world on a GPU: their part in each stage of a step.

mod bodies;
mod patches;

use super::Ending;
use super::joint::DeviceJoints;
use super::rows::MOST_IMPACT_PASSES;
use crate::StepStats;
use crate::solver::{Substep, base_substeps, next_refinement};
use crate::world::State;
use ripplet_compute::gpu::{Colours, Count, Gpu, GpuError, List};
use ripplet_geometry::gpu::{Manifolds, PairFinder, ShapeLibrary};

/// The places in `rigid_status`. The first two are the refinements that links and strains call for.
const LINKED: usize = 0;
const LOADED: usize = 1;
const IS_DEEP: usize = 2;
const BOUNCES: usize = 3;
/// Whether the last pass of impacts found any, whether a body has frozen or a joint is overloaded, and whether a fast
/// body has left its path.
const STRUCK: usize = 4;
const NEEDS_HOST: usize = 5;
const HAS_DEFLECTED: usize = 6;
const STATUS: (&str, usize) = ("rigid_status", 7);
/// The passes of impacts between two looks at whether they have ended.
const IMPACT_PASSES: usize = 4;

ripplet_compute::shader! {
    "status.wgsl",
    constants [
        LINKED_PLACE = LINKED, LOADED_PLACE = LOADED, IS_DEEP_PLACE = IS_DEEP, BOUNCES_PLACE = BOUNCES, STRUCK_PLACE = STRUCK,
        NEEDS_HOST_PLACE = NEEDS_HOST, HAS_DEFLECTED_PLACE = HAS_DEFLECTED,
    ],
    parts [bodies::SHADER, patches::SHADER]
}

pub(crate) struct DeviceRigids {
    /// The slots of bodies, and how many of them are dynamic.
    slots: usize,
    dynamic: usize,
    /// Whether two or more are not.
    has_seams: bool,
    finder: PairFinder,
    manifolds: Manifolds,
    patches: usize,
    colours: Colours,
    joints: DeviceJoints,
    refinement: u8,
    is_deep: bool,
    bounces: bool,
    /// The length of the last step.
    dt: f32,
}

impl DeviceRigids {
    pub fn new(gpu: &mut Gpu) -> Self {
        Self {
            slots: 0,
            dynamic: 0,
            has_seams: false,
            finder: PairFinder::new(gpu),
            manifolds: Manifolds::new(gpu),
            patches: 0,
            colours: Colours::new("contacts"),
            joints: DeviceJoints::default(),
            refinement: 1,
            is_deep: false,
            bounces: false,
            dt: 1.0,
        }
    }

    pub fn send(&mut self, gpu: &mut Gpu, state: &mut State, shapes: &mut ShapeLibrary) {
        self.send_bodies(gpu, state, shapes);
        self.send_patches(gpu, state);
        self.joints.send(gpu, state);
    }

    pub fn fetch_links(&self, gpu: &mut Gpu, state: &mut State) -> Result<(), GpuError> {
        self.fetch_patches(gpu, state)?;
        self.joints.fetch(gpu, state)
    }

    /// Finds the step's contacts with their colours, and how fine its substeps must be.
    pub fn find_contacts(&mut self, gpu: &mut Gpu, state: &State, dt: f32) -> Result<(), GpuError> {
        self.dt = dt;
        gpu.stage("pairs");
        gpu.reserve_all(&["movers", "is_deflected"], self.slots);
        gpu.run("load_bodies", self.slots, ());
        gpu.clear(STATUS.0, STATUS.1);
        if self.dynamic == 0 {
            self.patches = 0;
            return Ok(());
        }
        gpu.swap("patches", "old_patches");
        let (sizes, status) = loop {
            self.list_contacts(gpu, state);
            let [lengths, sizes, status] = gpu.fetch([List::LENGTHS, self.colours.sizes(), STATUS])?;
            if self.finder.pairs.fits(&lengths) & self.manifolds.fit(&lengths) {
                break (sizes, status.items().collect::<Vec<u32>>());
            }
        };
        self.patches = self.manifolds.grouped.length;
        self.colours.finish(gpu, (&self.manifolds.grouped).into(), self.patches, sizes)?;
        self.refinement =
            next_refinement(f32::from_bits(status[LINKED]), f32::from_bits(status[LOADED]), self.refinement);
        (self.is_deep, self.bounces) = (status[IS_DEEP] != 0, status[BOUNCES] != 0);
        Ok(())
    }

    fn list_contacts(&mut self, gpu: &mut Gpu, state: &State) {
        gpu.stage("pairs");
        self.finder.choose(gpu, self.slots);
        gpu.choose(&["parents", "listed_pairs"], "bodies");
        gpu.reserve("parents", self.slots);
        gpu.clear("island_strains", self.slots);
        gpu.run("bound_bodies", self.slots, ());
        self.finder.find(gpu, state.broad_phase.method(), self.slots);

        gpu.stage("contacts");
        let (pairs, patches) = (Count::from(&self.finder.pairs), &self.manifolds.grouped);
        gpu.reserve("shape_pairs", pairs.most);
        gpu.run("pose_pairs", pairs, ());
        self.manifolds.find(gpu, pairs);
        gpu.reserve_all(&["patches", "contact_rows"], patches.capacity);
        Colours::reserve(gpu, patches.capacity);
        let probes = Count::from(&self.manifolds.probes).argument();
        gpu.run(
            "make_patches",
            &self.manifolds.meetings,
            (probes, patches.capacity as u32, self.patches as u32),
        );
        if self.has_seams {
            gpu.reserve("may_be_ghost", patches.capacity);
            gpu.run("find_ghosts", patches, (false,));
            gpu.run("find_ghosts", patches, (true,));
            gpu.run("drop_ghosts", patches, ());
        }
        gpu.run("take_patches", patches, ());

        gpu.stage("colours");
        self.colours.begin(gpu, patches, self.slots);
        gpu.stage("islands");
        gpu.run("prepare_joints", self.joints.count(), ());
        gpu.run("strain_contacts", patches, ());
        gpu.run("strain_joints", self.joints.count(), ());
        gpu.run("refine_islands", self.slots, ());
    }

    pub fn stats(&self) -> StepStats {
        let near_pairs = if self.dynamic > 0 { self.finder.pairs.length } else { 0 };
        StepStats {
            awake_bodies: self.dynamic,
            awake_joints: self.joints.count(),
            near_pairs,
            touching_pairs: self.patches,
            ..StepStats::default()
        }
    }

    pub fn longest_substep(&self, dt: f32) -> f32 {
        if self.dynamic == 0 { dt } else { dt / (base_substeps(dt) * u32::from(self.refinement)) as f32 }
    }

    pub fn has_constraints(&self) -> bool {
        self.patches + self.joints.count() > 0
    }

    fn sweep_contacts(&self, gpu: &mut Gpu, kernel: &str, arguments: impl ripplet_compute::gpu::Arguments) {
        if self.patches > 0 {
            self.colours.sweep(gpu, kernel, arguments);
        }
    }

    pub fn accelerate(&self, gpu: &mut Gpu, h: f32) {
        gpu.stage("bodies");
        gpu.run("accelerate_bodies", if self.dynamic > 0 { self.slots } else { 0 }, (h,));
    }

    /// Warm-starts, parts deep overlaps and bounces.
    pub fn begin_substep(
        &self,
        gpu: &mut Gpu,
        Substep { h, elapsed, rescale, .. }: Substep,
    ) -> Result<(), GpuError> {
        gpu.stage("rigid rows");
        self.joints.colours.sweep(gpu, "warm_start_joint", (rescale,));
        self.sweep_contacts(gpu, "warm_start_contact", (rescale,));
        if self.is_deep {
            self.sweep_contacts(gpu, "separate_contact", (elapsed + h,));
        }
        for _ in (0..MOST_IMPACT_PASSES).step_by(IMPACT_PASSES).filter(|_| self.bounces && self.patches > 0) {
            gpu.open_gate();
            for _ in 0..IMPACT_PASSES {
                gpu.gated(|gpu| self.sweep_contacts(gpu, "bounce_contact", (h,)));
                gpu.run("judge_impacts", 1, ());
            }
            if gpu.fetch([STATUS])?[0].items::<u32>().nth(STRUCK) == Some(0) {
                break;
            }
        }
        Ok(())
    }

    pub fn solve(&self, gpu: &mut Gpu, Substep { h, resolution, .. }: Substep) {
        gpu.stage("rigid rows");
        self.joints.colours.sweep(gpu, "solve_joint", (h, resolution, false));
        self.sweep_contacts(gpu, "solve_contact", (h, resolution, false));
    }

    pub fn integrate_and_relax(&self, gpu: &mut Gpu, h: f32) {
        gpu.stage("bodies");
        gpu.run("integrate_bodies", self.slots, (h,));
        gpu.stage("rigid rows");
        self.joints.colours.sweep(gpu, "solve_joint", (h, h, true));
        self.sweep_contacts(gpu, "solve_contact", (h, h, true));
    }

    pub fn store(&self, gpu: &mut Gpu, Ending { h, resolution, .. }: Ending) {
        gpu.stage("bodies");
        gpu.run("return_forces", self.patches, (h,));
        gpu.run("store_joints", self.joints.count(), (h, resolution));
        gpu.run("store_bodies", self.slots, ());
    }

    /// Waits for the step to end. Says whether a body has frozen or a joint must break, and whether any body must be swept.
    pub fn needs_host(&self, gpu: &mut Gpu) -> Result<[bool; 2], GpuError> {
        let status: Vec<u32> = gpu.fetch([STATUS])?[0].items().collect();
        Ok([NEEDS_HOST, HAS_DEFLECTED].map(|place| status[place] != 0))
    }
}
