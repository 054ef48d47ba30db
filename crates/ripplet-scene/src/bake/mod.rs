//! Runs a simulation to its end, streaming its results to a folder, with checkpoints to resume from.

mod checkpoint;
mod claim;
mod frames;
pub(crate) mod inventory;
pub(crate) mod pending;
mod probe_table;
mod report;
mod sink;
mod spool;
pub(crate) mod work;

pub use inventory::numbered;
pub use pending::PendingFile;
pub use report::{Progress, Report};
pub use sink::FrameSink;
pub use spool::{Mark, Spool};

use crate::{InputError, Simulation};
use checkpoint::{Checkpoint, Pace};
use claim::{Claim, Found};
use probe_table::ProbeTable;
use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;
use work::WorkFolder;

const PROBES: &str = "probes.csv";
const REPORT: &str = "report.json";

/// What a bake does about files that are in its folder already.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Start {
    /// Replaces an earlier bake of the same scene, and refuses to replace anything else.
    #[default]
    Afresh,
    /// Goes on from the last checkpoint of the same bake. Without one, it starts afresh.
    Resume,
    /// Replaces whatever is in its way.
    Overwrite,
}

/// A run of a simulation that writes `probes.csv`, `report.json` and its sinks' files in a folder.
pub struct Bake {
    simulation: Simulation,
    sinks: Vec<Box<dyn FrameSink>>,
    claim: Claim,
    found: Found,
}

impl Bake {
    /// Looks at the folder, and changes nothing. The simulation is one that has taken no step yet.
    pub fn plan(
        simulation: Simulation,
        folder: &Path,
        sinks: Vec<Box<dyn FrameSink>>,
        start: Start,
    ) -> Result<Self, InputError> {
        let mut claim = Claim::new(&simulation, folder, &sinks);
        let found = claim.inspect(&simulation, &sinks, start)?;
        Ok(Self { simulation, sinks, claim, found })
    }

    /// The simulation, as far as this process has taken it.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The names of the files and folders that it writes.
    pub fn outputs(&self) -> Vec<String> {
        self.sinks.iter().map(|sink| sink.name()).chain([PROBES, REPORT].map(String::from)).collect()
    }

    /// What a user should know of the files that are in its folder already.
    pub fn warnings(&self) -> &[String] {
        self.claim.warnings()
    }

    /// How far an earlier run has come, if this one goes on from it.
    pub fn resumes_from(&self) -> Option<Progress> {
        match &self.found {
            Found::Nothing => None,
            Found::Checkpoint(checkpoint) => Some(checkpoint.progress),
            Found::Complete(report) => Some(report.progress),
        }
    }

    /// Steps to the end of the scene.
    ///
    /// `watch` is called before every step. If it breaks, the bake ends there with whole files and a checkpoint.
    pub fn run(&mut self, mut watch: impl FnMut(Progress) -> ControlFlow<()>) -> io::Result<Report> {
        let Self { simulation, sinks, claim, found } = self;
        let (started, folder) = (Instant::now(), claim.folder());
        let work = WorkFolder::lock(folder)?;
        let (mut table, mut progress) = match std::mem::replace(found, Found::Nothing) {
            Found::Complete(report) => return work.remove().map(|()| report),
            Found::Checkpoint(checkpoint) => {
                claim.stake().and_then(|()| checkpoint.restore(simulation, folder, sinks))?
            }
            Found::Nothing => {
                claim.clear(&work)?;
                (ProbeTable::create(&folder.join(PROBES), simulation.probe_columns())?, Progress::default())
            }
        };
        let (wall_before, mut pace) = (progress.wall, Pace::new());
        loop {
            progress.wall = wall_before + started.elapsed();
            let is_complete = simulation.steps_taken >= simulation.total_steps();
            let is_stopped = !is_complete && watch(progress).is_break();
            // Before this step's output, since a last step has frames that it would not have otherwise.
            if is_stopped || pace.is_due() {
                pace.time(|| Checkpoint::write(folder, simulation, progress, &mut table, sinks))?;
            }
            table.append(simulation.time(), &simulation.probe_values().map_err(io::Error::other)?)?;
            frames::on_step(simulation, sinks, is_complete || is_stopped)?;
            if is_complete || is_stopped {
                break;
            }
            progress.stepping += frames::through_step(simulation, sinks)?;
            (progress.steps, progress.simulated_seconds) = (simulation.steps_taken, simulation.time());
        }
        table.finish()?;
        frames::finish(simulation, sinks)?;

        progress.wall = wall_before + started.elapsed();
        let report = Report { progress, interrupted: simulation.steps_taken < simulation.total_steps() };
        report.write(simulation, claim.record(), &folder.join(REPORT))?;
        if !report.interrupted {
            work.remove()?;
        }
        Ok(report)
    }
}
