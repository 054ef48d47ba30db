//! Which frames each sink gets, and when. It all follows from the number of steps taken, so a bake may be restored
//! between any two of these calls.

use super::FrameSink;
use crate::Simulation;
use std::io;
use std::time::{Duration, Instant};

/// In steps. A frame this near to a step is on it.
const ROUNDING: f64 = 1e-6;

/// The frames of one sink against the steps.
#[derive(Clone, Copy)]
enum Schedule {
    /// Frames to a step.
    Exact(f64),
    /// Steps to a frame. A whole number keeps the motion even.
    WholeSteps(u64),
}

impl Schedule {
    fn of(sink: &dyn FrameSink, simulation: &Simulation) -> Self {
        match sink.is_exact() {
            true => Self::Exact(sink.frame_rate() / simulation.clock.rate),
            false => Self::WholeSteps((simulation.clock.rate / sink.frame_rate()).ceil().max(1.0) as u64),
        }
    }

    /// The number of frames before this step.
    fn before(self, step: u64) -> u64 {
        match self {
            Self::Exact(frames) => ((step as f64 - ROUNDING) * frames).ceil() as u64,
            Self::WholeSteps(stride) => step.div_ceil(stride),
        }
    }

    /// The number of frames before this step or on it.
    fn through(self, step: u64, is_last: bool) -> u64 {
        match self {
            Self::Exact(frames) => ((step as f64 + ROUNDING) * frames) as u64 + 1,
            Self::WholeSteps(stride) => self.before(step) + u64::from(is_last || step.is_multiple_of(stride)),
        }
    }
}

/// How many frames a sink has had at the checkpoint of this step.
pub(super) fn count_before(step: u64, simulation: &Simulation, sink: &dyn FrameSink) -> u64 {
    Schedule::of(sink, simulation).before(step)
}

/// How many frames a sink has in a whole bake.
pub(super) fn count(simulation: &Simulation, sink: &dyn FrameSink) -> u64 {
    Schedule::of(sink, simulation).through(simulation.total_steps(), true)
}

/// Hands over the frames that fall on the present step.
pub(super) fn on_step(
    simulation: &Simulation,
    sinks: &mut [Box<dyn FrameSink>],
    is_last: bool,
) -> io::Result<()> {
    for sink in sinks {
        let (schedule, step) = (Schedule::of(sink.as_ref(), simulation), simulation.steps_taken);
        for number in schedule.before(step)..schedule.through(step, is_last) {
            let frame = if sink.is_detailed() { simulation.detailed_frame() } else { simulation.frame() };
            sink.accept(number, &frame.map_err(io::Error::other)?)?;
        }
    }
    Ok(())
}

/// Takes a step, and hands over the frames that fall within it. Returns the time that the step alone took.
pub(super) fn through_step(
    simulation: &mut Simulation,
    sinks: &mut [Box<dyn FrameSink>],
) -> io::Result<Duration> {
    let step = simulation.steps_taken;
    let schedules = sinks.iter().map(|sink| Schedule::of(sink.as_ref(), simulation));
    let due: Vec<_> =
        schedules.map(|schedule| schedule.through(step, false)..schedule.before(step + 1)).collect();
    let is_needed = due.iter().any(|numbers| !numbers.is_empty());
    let before = is_needed.then(|| simulation.detailed_frame()).transpose().map_err(io::Error::other)?;

    let started = Instant::now();
    simulation.step().map_err(io::Error::other)?;
    let stepping = started.elapsed();

    if let Some(before) = before {
        let after = simulation.detailed_frame().map_err(io::Error::other)?;
        for (sink, numbers) in sinks.iter_mut().zip(due) {
            for number in numbers {
                sink.accept(number, &before.towards(&after, number as f64 / sink.frame_rate()))?;
            }
        }
    }
    Ok(stepping)
}

/// Tells each sink how many frames it has had, with the present step as the last.
pub(super) fn finish(simulation: &Simulation, sinks: &mut [Box<dyn FrameSink>]) -> io::Result<()> {
    sinks.iter_mut().try_for_each(|sink| {
        let frames = Schedule::of(sink.as_ref(), simulation).through(simulation.steps_taken, true);
        sink.finish(frames)
    })
}
