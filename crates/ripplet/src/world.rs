//! The world and its settings.

use crate::character::Walker;
use crate::error::Check;
use crate::fluid::Liquid;
use crate::fracture::Fractures;
use crate::handle::Arena;
use crate::query::{Index, Touching, Triggers};
use crate::rigid::{Contacts, Joints, RigidBody, Seams};
use crate::soft::Deformable;
use crate::solver::{Activity, Islands, Solver};
use crate::vehicle::Car;
use crate::{Air, Error, Event, SimdLevel, StepStats, Vec3, vec3};
use ripplet_compute::{Dispatcher, Pool};
use ripplet_geometry::BroadPhase;
use std::sync::OnceLock;

pub(crate) const CHECK: Check = Check("world");
const MOST_THREADS: usize = 1024;

/// Everything that the next step depends on. A snapshot is a copy of it.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub gravity: Vec3,
    pub air: Option<Air>,
    pub sleeping: bool,
    pub time: f64,
    /// The length of the last step, or zero.
    pub last_dt: f32,
    /// The generation of the next handle.
    pub created: u32,
    pub bodies: Arena<RigidBody>,
    pub joints: Joints,
    pub activity: Activity,
    /// The force on each body from what is awake and from what sleeps, once one has been asked for.
    pub forces: OnceLock<Vec<Vec3>>,
    pub sleeping_forces: OnceLock<Vec<Vec3>>,
    pub deformables: Arena<Deformable>,
    pub liquid: Liquid,
    pub characters: Arena<Walker>,
    pub vehicles: Arena<Car>,
    pub fractures: Fractures,
    pub broad_phase: BroadPhase,
    pub contacts: Contacts,
    pub seams: Seams,
    pub index: Index,
    pub triggers: Triggers,
    pub touching: Touching,
    pub events: Vec<Event>,
}

impl State {
    /// For an object that is being added.
    pub fn next_generation(&mut self) -> u32 {
        self.index.outdate();
        self.created = self.created.wrapping_add(1);
        self.created
    }
}

/// Rigid bodies, deformables and liquid that push on each other. Units are SI, and y is up.
pub struct World {
    pub(crate) state: State,
    /// Buffers that a step fills before it reads them, kept so that it need not allocate.
    pub(crate) islands: Islands,
    pub(crate) solver: Solver,
    pub(crate) workers: Workers,
    pub(crate) stats: StepStats,
    pub(crate) device: crate::gpu::Residence,
}

/// Starts its threads on first use, so that changing their number first costs nothing.
pub(crate) struct Workers {
    threads: usize,
    pub dispatcher: Dispatcher,
    pool: OnceLock<Pool>,
}

impl Workers {
    fn new(threads: usize, dispatcher: Dispatcher) -> Self {
        Self { threads, dispatcher, pool: OnceLock::new() }
    }

    pub fn pool(&self) -> &Pool {
        self.pool.get_or_init(|| Pool::new(self.threads, self.dispatcher))
    }
}

impl World {
    /// An empty world with Earth's gravity, which steps on every core and the best instruction set.
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            state: State { gravity: vec3(0.0, -9.81, 0.0), sleeping: true, ..State::default() },
            islands: Islands::default(),
            solver: Solver::default(),
            stats: StepStats::default(),
            device: Default::default(),
            workers: Workers::new(cores, Dispatcher::default()),
        }
    }

    /// The acceleration of gravity, in m/s².
    pub fn gravity(&self) -> Vec3 {
        self.state.gravity
    }

    /// Sets the acceleration of gravity, and wakes everything if that changes it.
    pub fn set_gravity(&mut self, gravity: impl Into<Vec3>) -> Result<(), Error> {
        let gravity = CHECK.vector("gravity", gravity.into(), 1e4)?;
        if std::mem::replace(&mut self.state.gravity, gravity) != gravity {
            self.state.wake_all();
        }
        Ok(())
    }

    /// Whether islands that have come to rest stop being simulated. On by default.
    pub fn set_sleeping(&mut self, sleeping: bool) {
        self.state.sleeping = sleeping;
        if !sleeping {
            self.state.wake_all();
        }
    }

    /// The number of threads that a step uses.
    pub fn threads(&self) -> usize {
        self.workers.pool().threads()
    }

    /// Sets the number of threads. It changes no result.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), Error> {
        if !(1..=MOST_THREADS).contains(&threads) {
            return CHECK.refuse("threads", format!("must be from 1 to {MOST_THREADS}, but is {threads}"));
        }
        self.workers = Workers::new(threads, self.workers.dispatcher);
        Ok(())
    }

    /// The instruction set that a step uses.
    pub fn simd(&self) -> SimdLevel {
        self.workers.dispatcher.level()
    }

    /// Sets the instruction set, to one of [`SimdLevel::available`]. It changes no result.
    pub fn set_simd(&mut self, level: SimdLevel) -> Result<(), Error> {
        let Some(dispatcher) = Dispatcher::new(level) else {
            return CHECK.refuse("simd", format!("is {}, which this machine cannot run", level.name()));
        };
        self.workers = Workers::new(self.workers.threads, dispatcher);
        Ok(())
    }

    /// The simulated time, in seconds.
    pub fn time(&self) -> f64 {
        self.state.time
    }

    /// What happened in the last step.
    pub fn events(&self) -> &[Event] {
        &self.state.events
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("World")
            .field("time", &self.state.time)
            .field("bodies", &self.state.bodies.len())
            .field("deformables", &self.state.deformables.len())
            .field("particles", &self.state.liquid.particles.len())
            .finish_non_exhaustive()
    }
}
