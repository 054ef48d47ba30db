//! Runs a simulation to its end, streaming its results to a folder.

mod frames;
mod pending;
mod probe_table;
mod report;

pub use pending::PendingFile;
pub use report::Report;

use crate::{Frame, Simulation};
use probe_table::ProbeTable;
use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

/// Takes a bake's frames as they come, to make a film or an export of them.
pub trait FrameSink {
    /// The frames that it wants in a second of the scene.
    fn frame_rate(&self) -> f64;

    /// Whether it wants [detailed frames](Simulation::detailed_frame) at exactly that rate, between steps if need be.
    /// Otherwise it gets plain frames of whole steps, no more often than that, with the first and the last.
    fn is_exact(&self) -> bool {
        false
    }

    /// Takes the next frame. They are numbered from zero.
    fn accept(&mut self, number: u64, frame: &Frame) -> io::Result<()>;

    /// Completes its files, with this many frames. It is called once, also when the bake is stopped early.
    fn finish(&mut self, frames: u64) -> io::Result<()>;
}

/// How far a bake has come.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// Steps taken.
    pub steps: u64,
    /// Seconds of the scene that those steps cover.
    pub simulated_seconds: f64,
    /// Wall time spent in those steps, without probes, pictures and files.
    pub stepping: Duration,
}

impl Progress {
    /// Seconds of the scene in a second of stepping; above 1 is faster than real time.
    pub fn real_time_factor(&self) -> f64 {
        if self.stepping.is_zero() { 0.0 } else { self.simulated_seconds / self.stepping.as_secs_f64() }
    }
}

/// Steps to the end of the scene, and writes `probes.csv` and `report.json` in `folder`.
///
/// `watch` is called before every step. If it breaks, the bake ends there with whole files.
pub fn bake(
    simulation: &mut Simulation,
    folder: &Path,
    sinks: &mut [Box<dyn FrameSink>],
    mut watch: impl FnMut(Progress) -> ControlFlow<()>,
) -> io::Result<Report> {
    let (started, rate) = (Instant::now(), simulation.clock.rate);
    let mut table = ProbeTable::create(&folder.join("probes.csv"), simulation.probe_columns())?;
    let mut progress = Progress::default();
    loop {
        table.append(simulation.time(), &simulation.probe_values().map_err(io::Error::other)?)?;
        let last = simulation.steps_taken >= simulation.steps() || watch(progress).is_break();
        frames::on_step(simulation, sinks, last)?;
        if last {
            break;
        }
        progress.stepping += frames::through_step(simulation, sinks)?;
        progress.steps += 1;
        progress.simulated_seconds = progress.steps as f64 / rate;
    }
    table.finish()?;
    frames::finish(simulation, sinks)?;
    let report = Report::new(simulation, progress, started.elapsed());
    report.write(simulation, &folder.join("report.json"))?;
    Ok(report)
}
