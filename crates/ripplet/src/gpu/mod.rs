//! The choice of backend, and what keeps a world and its copy on a GPU in step.
//!
//! On the GPU the device holds what a step changes, in four [`Parts`]. The host's copy of a part is *stale* after a step, and
//! the device's is *unsent* after an edit; never both. All else, such as kinematic bodies, emitters and gravity, is the host's.

#[cfg(feature = "gpu")]
mod device;
#[cfg(feature = "gpu")]
mod step;

use crate::world::State;
use crate::{BodyId, Error, World};
#[cfg(feature = "gpu")]
pub(crate) use device::Device;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What a world is stepped on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The processor, with the same bits everywhere.
    #[default]
    Cpu,
    /// The fastest GPU that wgpu finds. It needs the feature `gpu`.
    Gpu,
}

impl Backend {
    /// `cpu` or `gpu`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
        }
    }
}

/// A set of the parts of the state that a device holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Parts(u8);

impl Parts {
    pub const NONE: Self = Self(0);
    /// The poses and velocities of dynamic bodies.
    pub const MOTION: Self = Self(1);
    /// Those, and the contacts and joints.
    pub const RIGID: Self = Self(3);
    pub const SOFT: Self = Self(4);
    pub const SOLIDS: Self = Self(7);
    pub const LIQUID: Self = Self(8);
    pub const ALL: Self = Self(15);
}

/// A world's device, if it has one. The lock lets a world that is only borrowed read it for a snapshot.
#[derive(Default)]
pub(crate) struct Residence(Option<Box<Mutex<Device>>>);

impl Residence {
    pub fn get_mut(&mut self) -> Option<&mut Device> {
        Some(self.0.as_mut()?.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    fn lock(&self) -> Option<MutexGuard<'_, Device>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Brings a copy of the world's state up to date. A device that has failed says so in the next step or sync.
    pub fn complete(&self, copy: &mut State) {
        if let Some(mut device) = self.lock() {
            _ = device.fetch(copy, Parts::ALL);
        }
    }
}

/// Without the feature there is never one.
#[cfg(not(feature = "gpu"))]
pub(crate) enum Device {}

#[cfg(not(feature = "gpu"))]
impl Device {
    fn new() -> Result<Self, Error> {
        Err(Error::Gpu {
            problem: "this build has no GPU backend: turn on the feature `gpu` of the crate `ripplet`".into(),
        })
    }

    fn name(&self) -> &str {
        match *self {}
    }

    fn refresh(&mut self, _: &mut State, _: Parts) -> Result<(), Error> {
        match *self {}
    }

    fn fetch(&mut self, _: &mut State, _: Parts) -> Result<(), Error> {
        match *self {}
    }

    fn note_edit(&mut self, _: Parts, _: Option<usize>) {
        match *self {}
    }

    pub fn step(&mut self, _: &mut State, _: &mut crate::StepStats, _: f32) -> Result<(), Error> {
        match *self {}
    }
}

impl World {
    /// What it is stepped on.
    pub fn backend(&self) -> Backend {
        if self.device.0.is_some() { Backend::Gpu } else { Backend::Cpu }
    }

    /// Moves the world to a backend. On the GPU, call [`Self::sync`] before you read it.
    ///
    /// It is an error if there is no adapter, or if the world holds something that runs only on the CPU. Going back to the
    /// CPU always takes effect; if the device has failed, that is the error, and what it held is as it was last read.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        if backend == Backend::Cpu {
            let outcome = self.sync();
            self.device.0 = None;
            return outcome;
        }
        if self.device.0.is_none() {
            #[cfg(feature = "gpu")]
            step::refuse_cpu_features(&self.state)?;
            self.device.0 = Some(Box::new(Mutex::new(Device::new()?)));
        }
        Ok(())
    }

    /// The name of the GPU that it is on.
    pub fn adapter(&self) -> Option<String> {
        self.device.lock().map(|device| device.name().into())
    }

    /// Brings the state back from the GPU, for views, slices, queries and the state's hash. On the CPU it does nothing.
    pub fn sync(&mut self) -> Result<(), Error> {
        self.device.get_mut().map_or(Ok(()), |device| device.refresh(&mut self.state, Parts::ALL))
    }

    /// For an edit that `reads` some parts and `changes` some of those.
    pub(crate) fn prepare_edit(&mut self, reads: Parts, changes: Parts) -> Result<(), Error> {
        let Some(device) = self.device.get_mut() else { return Ok(()) };
        device.refresh(&mut self.state, reads)?;
        device.note_edit(changes, None);
        Ok(())
    }

    /// The index of a body whose velocity, target or load is about to change.
    pub(crate) fn prepare_push(&mut self, id: BodyId) -> Result<usize, Error> {
        let index = self.state.bodies.find(id)?;
        if let Some(device) = self.device.get_mut() {
            if self.state.bodies[index].is_dynamic() {
                device.refresh(&mut self.state, Parts::MOTION)?;
            }
            device.note_edit(Parts::NONE, Some(index));
        }
        Ok(index)
    }

    /// For a state that has been replaced whole.
    pub(crate) fn forget_device_state(&mut self) {
        self.device.get_mut().into_iter().for_each(|device| device.note_edit(Parts::ALL, None));
    }
}
