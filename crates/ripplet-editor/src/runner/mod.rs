//! The simulation, on a thread of its own. The window sends it orders and reads what it has published, and never waits.

mod hand;
mod records;
mod steering;
#[cfg(test)]
mod tests;
mod timeline;
mod worker;

pub(crate) use records::Records;
pub(crate) use steering::Steering;

use eframe::egui::Context;
use ripplet::{DebugLayer, LiquidStats, Shape, StepStats, Vec3};
use ripplet_scene::{Appearance, Counts, Frame, InputError, Scene};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;

/// For the timeline, in MiB.
pub(crate) const USUAL_BUDGET: usize = 512;
/// What an unoptimised step needs.
pub(crate) const STACK: usize = 16 << 20;

pub(crate) enum Order {
    /// Drops the scene, and all that was recorded of it.
    Close,
    /// A version of the scene, with its revision. The run goes on if it can.
    Load(Arc<Scene>, u64),
    /// Looks again at whether it is playing.
    Wake,
    Step,
    Reset,
    /// To the last snapshot at or before this step.
    Seek(u64),
    Layers(Vec<DebugLayer>),
    /// In bytes.
    Budget(usize),
    /// The path of a node, and a point on it.
    Grab(String, Vec3),
    Pull(Vec3),
    Release,
    Steer(Option<(String, Steering)>),
}

/// What stays the same throughout a run.
pub(crate) struct Stage {
    pub appearance: Appearance,
    pub first: Frame,
    pub shapes: BTreeMap<String, Shape>,
    pub rate: f64,
    pub steps: u64,
}

/// The run, as far as it has come.
pub(crate) struct Sight {
    pub stage: Arc<Stage>,
    pub frame: Frame,
    pub step: u64,
    /// The last step that the timeline can go to.
    pub last_step: u64,
    pub hash: u64,
    /// Whether it has been dragged, steered or edited on the way, so that a run of the file would differ.
    pub is_touched: bool,
    /// The number on the timeline, and their bytes.
    pub snapshots: (usize, usize),
    pub stats: StepStats,
    pub liquid: LiquidStats,
    pub counts: Counts,
    pub warnings: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Status {
    /// The last revision that has been looked at, and what is wrong with that.
    pub revision: u64,
    pub error: Option<InputError>,
    /// The last revision that a run could not take over.
    pub restarted: u64,
    /// Why the run has stopped short.
    pub failure: Option<String>,
    /// Of the last version that was sound.
    pub sight: Option<Arc<Sight>>,
    /// The number of orders that it reflects.
    orders_done: u64,
}

#[derive(Default)]
struct Shared {
    status: Mutex<Status>,
    records: Mutex<Records>,
    is_playing: AtomicBool,
    window: OnceLock<Context>,
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Runner {
    orders: Sender<Order>,
    orders_sent: u64,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Runner {
    pub fn new() -> Self {
        let ((orders, inbox), shared) = (channel(), Arc::<Shared>::default());
        let theirs = shared.clone();
        let builder = std::thread::Builder::new().name("simulation".into()).stack_size(STACK);
        Self {
            orders,
            orders_sent: 0,
            shared,
            thread: builder.spawn(move || worker::work(&inbox, theirs)).ok(),
        }
    }

    /// The window to wake when there is something new.
    pub fn wake(&self, window: &Context) {
        self.shared.window.get_or_init(|| window.clone());
    }

    pub fn send(&mut self, order: Order) {
        self.orders_sent += u64::from(self.orders.send(order).is_ok());
    }

    pub fn status(&self) -> Status {
        let mut status = locked(&self.shared.status).clone();
        if self.has_died() {
            status.failure =
                Some("the simulation's thread has ended; save the scene, and open it again".into());
        }
        status
    }

    /// Only a plugin's panic ends it.
    pub fn has_died(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Whether some order had not been carried out when that was published.
    pub fn is_behind(&self, status: &Status) -> bool {
        status.orders_done < self.orders_sent && !self.has_died()
    }

    pub fn records(&self) -> MutexGuard<'_, Records> {
        locked(&self.shared.records)
    }

    pub fn is_playing(&self) -> bool {
        self.shared.is_playing.load(Ordering::Acquire)
    }

    pub fn play(&mut self, is_playing: bool) {
        self.shared.is_playing.store(is_playing, Ordering::Release);
        self.send(Order::Wake);
    }
}
