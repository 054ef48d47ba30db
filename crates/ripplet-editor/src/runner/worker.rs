//! The thread that compiles, steps and rewinds.

use super::hand::Hand;
use super::timeline::{Entry, Timeline};
use super::{Order, Shared, Sight, Stage, Status, Steering, USUAL_BUDGET, locked};
use ripplet::{DebugLayer, Vec3};
use ripplet_scene::{Handle, InputError, Machine, Moment, Scene, Simulation};
use std::error::Error;
use std::mem::discriminant;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

type Outcome = Result<(), Box<dyn Error>>;

/// It publishes no more often than a screen can show.
const SHOWN_EVERY: Duration = Duration::from_millis(12);
/// Snapshots take at most one part in so many of the time.
const SNAPSHOT_SHARE: u32 = 10;

/// What a run has beside its simulation.
#[derive(Clone)]
struct Origin {
    scene: Arc<Scene>,
    hand: Option<Hand>,
    is_touched: bool,
}

struct Run {
    simulation: Simulation,
    origin: Origin,
    stage: Arc<Stage>,
}

struct Worker {
    shared: Arc<Shared>,
    status: Status,
    run: Option<Run>,
    /// The last version that it was given, sound or not.
    latest: Option<Arc<Scene>>,
    /// When to take the next step.
    due: Instant,
    timeline: Timeline<Origin>,
    next_snapshot: Instant,
    layers: Vec<DebugLayer>,
    target: Vec3,
    steering: Option<(String, Steering)>,
}

/// Returns when the window has gone.
pub(super) fn work(inbox: &Receiver<Order>, shared: Arc<Shared>) {
    let mut worker = Worker {
        shared,
        status: Status::default(),
        run: None,
        latest: None,
        due: Instant::now(),
        timeline: Timeline::new(USUAL_BUDGET << 20),
        next_snapshot: Instant::now(),
        layers: Vec::new(),
        target: Vec3::ZERO,
        steering: None,
    };
    let mut shown = Instant::now();
    loop {
        let wait = if worker.is_playing() {
            worker.due.saturating_duration_since(Instant::now())
        } else {
            Duration::MAX
        };
        let first = match inbox.recv_timeout(wait) {
            Err(RecvTimeoutError::Disconnected) => return,
            other => other.ok(),
        };
        let orders: Vec<Order> = first.into_iter().chain(inbox.try_iter()).collect();
        worker.obey(orders);
        let mut is_at_end = false;
        if let Some(run) = worker.run.as_ref().filter(|_| worker.is_playing() && Instant::now() >= worker.due)
        {
            let interval =
                Duration::from_secs_f64((run.stage.rate * run.stage.appearance.camera.playback).recip());
            // A little lateness is made up for, but a slow scene builds up no debt.
            worker.due = worker.due.max(Instant::now() - SHOWN_EVERY) + interval;
            is_at_end = run.simulation.steps_taken() + 1 == run.stage.steps && !worker.is_held();
            let outcome = worker.step();
            worker.note(outcome);
        }
        if is_at_end || !worker.is_playing() || shown.elapsed() >= SHOWN_EVERY {
            shown = Instant::now();
            worker.publish(is_at_end);
        }
    }
}

impl Worker {
    fn is_playing(&self) -> bool {
        self.run.is_some() && self.shared.is_playing.load(Ordering::Acquire)
    }

    /// Whether a user is dragging or driving, and would not want it to stop.
    fn is_held(&self) -> bool {
        self.steering.is_some() || self.run.as_ref().is_some_and(|run| run.origin.hand.is_some())
    }

    fn note(&mut self, outcome: Outcome) {
        if let Err(error) = outcome {
            self.status.failure = Some(error.to_string());
            self.shared.is_playing.store(false, Ordering::Release);
        }
    }

    fn obey(&mut self, orders: Vec<Order>) {
        self.status.orders_done += orders.len() as u64;
        let mut orders = orders.into_iter().peekable();
        while let Some(order) = orders.next() {
            // A drag sends these faster than they can be carried out.
            let is_outdated = matches!(order, Order::Load(..) | Order::Seek(_))
                && orders.peek().is_some_and(|next| discriminant(next) == discriminant(&order));
            if !is_outdated {
                let outcome = self.carry_out(order);
                self.note(outcome);
            }
        }
    }

    fn carry_out(&mut self, order: Order) -> Outcome {
        match order {
            Order::Close => {
                (self.run, self.latest, self.steering, self.status.failure) = (None, None, None, None);
                self.timeline.clear();
                locked(&self.shared.records).0.clear();
            }
            Order::Load(scene, revision) => {
                (self.status.revision, self.latest) = (revision, Some(scene.clone()));
                self.status.error = self.load(scene).err();
            }
            Order::Wake => self.due = Instant::now(),
            Order::Step => self.step()?,
            Order::Reset => {
                self.status.error = self.latest.clone().and_then(|scene| self.start(scene, None).err());
                if self.status.error.is_some() {
                    self.seek(0)?;
                }
            }
            Order::Seek(step) => self.seek(step)?,
            Order::Layers(layers) => self.layers = layers,
            Order::Budget(bytes) => self.timeline.set_budget(bytes),
            Order::Grab(path, point) => self.grab(&path, point)?,
            Order::Pull(target) => self.target = target,
            Order::Release => self.release(),
            Order::Steer(steering) => self.steering = steering,
        }
        Ok(())
    }

    fn load(&mut self, scene: Arc<Scene>) -> Result<(), InputError> {
        self.release();
        let past = self
            .run
            .as_ref()
            .map(|run| (run.origin.clone(), run.simulation.steps_taken(), run.simulation.save()));
        self.start(scene, past)
    }

    /// Goes on from the `past` if it can. A scene that can run but not be drawn runs in plain colours, and is an error too.
    fn start(&mut self, scene: Arc<Scene>, past: Option<(Origin, u64, Moment)>) -> Result<(), InputError> {
        let fresh = scene.compile(Machine::default())?;
        let appearance = scene.appearance(None);
        let stage = Arc::new(Stage {
            appearance: appearance.clone().or_else(|_| Scene::parse("", "format = 1")?.appearance(None))?,
            first: fresh.detailed_frame().unwrap_or_default(),
            shapes: fresh.shapes().map(|(path, shape)| (path.into(), shape.clone())).collect(),
            rate: fresh.rate(),
            steps: fresh.total_steps(),
        });
        let simulation = match &past {
            Some((earlier, 1.., moment)) => scene.resume(fresh, &earlier.scene, moment)?,
            _ => fresh,
        };
        let step = simulation.steps_taken();
        if past.as_ref().is_some_and(|past| past.1 > step) {
            self.status.restarted = self.status.revision;
        }
        // A change to its looks alone leaves all that has been recorded true.
        let same = past.filter(|(earlier, before, _)| *before == step && scene.moves_like(&earlier.scene));
        let is_touched = same.as_ref().map_or(step > 0, |(earlier, ..)| earlier.is_touched);
        self.run = Some(Run { simulation, origin: Origin { scene, hand: None, is_touched }, stage });
        (self.status.failure, self.due) = (None, Instant::now());
        if same.is_none() && step == 0 {
            self.timeline.clear();
            self.snapshot();
        }
        if same.is_none() || self.timeline.last_step() <= Some(step) {
            self.timeline.forget_after(step);
            self.record();
        }
        appearance.map(drop)
    }

    fn step(&mut self) -> Outcome {
        let Some(Run { simulation, origin, .. }) = &mut self.run else { return Ok(()) };
        self.timeline.forget_after(simulation.steps_taken());
        let steering =
            self.steering.as_ref().and_then(|(path, keys)| Some((simulation.handle(path)?.clone(), *keys)));
        origin.is_touched |= steering.is_some();
        let dt = simulation.rate().recip() as f32;
        simulation.step_with(|world| {
            origin.hand.inspect(|hand| hand.pull(world, self.target, dt));
            steering.map_or(Ok(()), |(handle, keys)| keys.apply(world, &handle))
        })?;
        if self.timeline.wants(simulation.steps_taken()) && Instant::now() >= self.next_snapshot {
            self.snapshot();
        }
        self.record();
        Ok(())
    }

    fn snapshot(&mut self) {
        let Some(Run { simulation, origin, .. }) = &self.run else { return };
        let (before, step) = (Instant::now(), simulation.steps_taken());
        if self.timeline.last_step() < Some(step) {
            self.timeline.push(Entry {
                step,
                bytes: simulation.save().to_bytes().into(),
                origin: origin.clone(),
            });
            self.next_snapshot = before + before.elapsed() * SNAPSHOT_SHARE;
        }
    }

    fn record(&self) {
        if let Some(Run { simulation, .. }) = &self.run {
            let values = simulation.probe_values().unwrap_or_default();
            locked(&self.shared.records).add(simulation.time(), simulation.probe_columns().zip(values));
        }
    }

    fn seek(&mut self, step: u64) -> Outcome {
        // So that it can come back to here.
        self.snapshot();
        let (Some(run), Some(entry)) = (&mut self.run, self.timeline.at(step)) else { return Ok(()) };
        let (moment, scene) = (Moment::from_bytes(&entry.bytes)?, run.origin.scene.clone());
        let is_current = Arc::ptr_eq(&scene, &entry.origin.scene);
        if is_current {
            run.simulation.restore(&moment)?;
        } else {
            // The edits since then hold in the past too.
            let fresh = scene.compile(Machine::default())?;
            run.simulation =
                if entry.step == 0 { fresh } else { scene.resume(fresh, &entry.origin.scene, &moment)? };
        }
        let is_past = run.simulation.steps_taken() > 0;
        let hand = entry.origin.hand.filter(|_| is_past);
        let is_touched = is_past && (entry.origin.is_touched || !scene.moves_like(&entry.origin.scene));
        run.origin = Origin { scene, hand, is_touched };
        self.status.failure = None;
        self.release();
        Ok(())
    }

    fn grab(&mut self, path: &str, point: Vec3) -> Outcome {
        self.release();
        let Some(Run { simulation, origin, .. }) = &mut self.run else { return Ok(()) };
        let all: Vec<Handle> = simulation.handles().map(|(_, handle)| handle.clone()).collect();
        if let Some(handle) = simulation.handle(path).cloned() {
            origin.hand = Hand::take(simulation.world_mut(), &handle, &all, point)?;
            (origin.is_touched, self.target) = (origin.is_touched || origin.hand.is_some(), point);
        }
        Ok(())
    }

    fn release(&mut self) {
        if let Some(run) = &mut self.run {
            run.origin.hand.take().inspect(|hand| hand.release(run.simulation.world_mut()));
        }
    }

    fn publish(&mut self, stops: bool) {
        let sight = self.run.as_mut().map(|Run { simulation, origin, stage }| {
            simulation.show_layers(&self.layers);
            let needs_detail = stage.appearance.liquids.values().any(|look| look.color_by.is_some());
            let (world, step) = (simulation.world(), simulation.steps_taken());
            let mut warnings = simulation.warnings();
            warnings.extend(
                stage
                    .appearance
                    .warnings
                    .iter()
                    .filter(|own| !warnings.contains(own))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            Ok(Arc::new(Sight {
                stage: stage.clone(),
                frame: if needs_detail { simulation.detailed_frame() } else { simulation.frame() }?,
                step,
                last_step: self.timeline.last_step().unwrap_or(0).max(step),
                hash: world.state_hash(),
                is_touched: origin.is_touched,
                snapshots: (self.timeline.len(), self.timeline.bytes()),
                stats: world.stats(),
                liquid: world.liquid_stats(),
                counts: simulation.counts(),
                warnings,
            }))
        });
        let outcome = sight.transpose().map(|sight| self.status.sight = sight);
        self.note(outcome);
        // Under the lock, so that whoever sees it stopped also sees the last step.
        let mut status = locked(&self.shared.status);
        self.shared.is_playing.fetch_and(!stops, Ordering::AcqRel);
        *status = self.status.clone();
        self.shared.window.get().inspect(|window| window.request_repaint());
    }
}
