//! A world's copy on a GPU, and which parts of which copy are the newer.

use super::Parts;
use crate::fluid::DeviceLiquid;
use crate::rigid::DeviceRigids;
use crate::soft::DeviceSoft;
use crate::world::State;
use crate::{Error, GpuStage, World};
use ripplet_compute::gpu::{Context, Gpu, GpuError, Program};
use ripplet_geometry::gpu::{BoxTree, SHADERS, ShapeLibrary};
use std::sync::{Arc, LazyLock, Mutex};

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    Program::new(&[
        SHADERS,
        super::step::SHADER,
        crate::solver::SHADER,
        crate::rigid::SHADER,
        crate::soft::SHADER,
        crate::fluid::SHADER,
    ])
});
static CONTEXT: Mutex<Option<Arc<Context>>> = Mutex::new(None);

pub(crate) struct Device {
    pub(super) gpu: Gpu,
    pub(super) shapes: ShapeLibrary,
    /// Over the bodies and then the triangles of deformables, for what liquid and deformables touch.
    pub(super) surfaces: BoxTree,
    pub(super) rigids: DeviceRigids,
    pub(super) soft: DeviceSoft,
    pub(super) liquid: DeviceLiquid,
    pub(super) stale: Parts,
    unsent: Parts,
    /// Bodies whose motion alone is unsent.
    pub(super) pushed: Vec<u32>,
}

impl From<GpuError> for Error {
    fn from(error: GpuError) -> Self {
        Self::Gpu { problem: error.to_string() }
    }
}

impl Parts {
    fn has(self, part: Self) -> bool {
        self.0 & part.0 == part.0
    }
}

/// The contacts and joints alone.
const LINKS: Parts = Parts(Parts::RIGID.0 & !Parts::MOTION.0);

impl Device {
    pub(super) fn new() -> Result<Self, Error> {
        let mut gpu = Gpu::new(Context::shared(&CONTEXT, &PROGRAM)?);
        Ok(Self {
            shapes: ShapeLibrary::default(),
            surfaces: BoxTree::new("surfaces"),
            rigids: DeviceRigids::new(&mut gpu),
            soft: DeviceSoft::new(&mut gpu),
            liquid: DeviceLiquid::new(&mut gpu),
            stale: Parts::NONE,
            unsent: Parts::ALL,
            pushed: Vec::new(),
            gpu,
        })
    }

    pub(super) fn name(&self) -> &str {
        self.gpu.context().name()
    }

    /// Brings back those of these parts that are stale.
    pub(super) fn refresh(&mut self, state: &mut State, parts: Parts) -> Result<(), Error> {
        self.fetch(state, parts)?;
        self.stale.0 &= !parts.0;
        Ok(())
    }

    /// The same for any copy of the state, so they still count as stale.
    pub(super) fn fetch(&mut self, state: &mut State, parts: Parts) -> Result<(), Error> {
        let (wanted, Self { gpu, rigids, soft, liquid, .. }) = (Parts(parts.0 & self.stale.0), &mut *self);
        if wanted == Parts::NONE {
            return Ok(());
        }
        gpu.stage("transfer");
        if wanted.has(Parts::MOTION) {
            rigids.fetch_motion(gpu, state)?;
        }
        if wanted.has(LINKS) {
            rigids.fetch_links(gpu, state)?;
        }
        if wanted.has(Parts::SOFT) {
            soft.fetch(gpu, state)?;
        }
        if wanted.has(Parts::LIQUID) {
            liquid.fetch(gpu, &mut state.liquid)?;
        }
        state.forces.take();
        state.index.outdate();
        Ok(())
    }

    pub(super) fn note_edit(&mut self, parts: Parts, body: Option<usize>) {
        self.unsent.0 |= parts.0;
        self.stale.0 &= !parts.0;
        self.pushed.extend(body.map(|index| index as u32));
    }

    pub(super) fn has_unsent_parts(&self) -> bool {
        self.unsent != Parts::NONE
    }

    /// Sends what has been edited, and what only the host keeps.
    pub(super) fn send(&mut self, state: &mut State) -> Result<(), Error> {
        // Only liquid and deformables need the surfaces of shapes.
        let has_liquid = state.liquid.materials.len() > 0;
        let detail = (has_liquid || state.deformables.len() > 0).then_some(if has_liquid {
            state.liquid.spacing
        } else {
            0.0
        });
        if self.shapes.prepare(detail, state.bodies.len() + state.liquid.drains()) {
            self.refresh(state, Parts::RIGID)?;
            self.note_edit(Parts::RIGID, None);
        }
        let unsent = std::mem::replace(&mut self.unsent, Parts::NONE);
        let Self { gpu, shapes, rigids, soft, liquid, pushed, .. } = self;
        gpu.stage("transfer");
        if unsent != Parts::NONE && state.activity.sleeping_islands() > 0 {
            state.wake_all();
        }
        if unsent.has(Parts::RIGID) {
            rigids.send(gpu, state, shapes);
            pushed.clear();
        }
        rigids.send_motions(gpu, state, pushed);
        if unsent.has(Parts::SOFT) {
            soft.send(gpu, state);
        }
        soft.send_controls(gpu, state);
        if unsent.has(Parts::LIQUID) {
            liquid.send(gpu, &state.liquid);
        }
        liquid.send_controls(gpu, &state.liquid, shapes);
        shapes.send(gpu);
        Ok(gpu.check()?)
    }
}

impl World {
    /// What each stage has asked of the GPU since the last call, or nothing on the CPU. If `times` is true, the stages from
    /// now on are timed on the device too, until a call in which it is false.
    pub fn take_gpu_stages(&mut self, times: bool) -> Result<Vec<GpuStage>, Error> {
        let Some(device) = self.device.get_mut() else { return Ok(Vec::new()) };
        let stages = device.gpu.take_stages()?;
        device.gpu.set_timing(times);
        Ok(stages)
    }

    /// For tests: each kernel's name, the storage buffers that it binds, and whether this world has dispatched it.
    #[doc(hidden)]
    pub fn gpu_kernels(&self) -> Vec<(&'static str, usize, bool)> {
        let run: Vec<_> =
            self.device.lock().map(|device| device.gpu.kernels_run().collect()).unwrap_or_default();
        PROGRAM.kernels().map(|(name, bindings)| (name, bindings, run.contains(&name))).collect()
    }
}
