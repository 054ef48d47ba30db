//! Whose results a folder holds, and whether a bake may replace them or go on from them.

use super::checkpoint::Checkpoint;
use super::inventory::{self, Inventory};
use super::work::{self, WorkFolder};
use super::{FrameSink, PROBES, PendingFile, REPORT, Report, Start, frames};
use crate::Simulation;
use crate::error::{Place, Result};
use serde::{Deserialize, Serialize};

use std::io;
use std::path::{Path, PathBuf};

/// What a bake says of itself: in its work folder while it runs, and then in its report.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    scene: String,
    origin: String,
    fingerprint: String,
    steps: u64,
    #[serde(default)]
    is_on_gpu: bool,
    /// Each sink's name and settings.
    sinks: Vec<String>,
    /// Its files, and those of an earlier bake of the scene that it leaves.
    written: Inventory,
}

/// What a bake goes on from.
pub(super) enum Found {
    Nothing,
    Checkpoint(Box<Checkpoint>),
    Complete(Report),
}

pub(super) struct Claim {
    folder: PathBuf,
    record: Record,
    own: Inventory,
    earlier: Inventory,
    warnings: Vec<String>,
}

fn read_json(path: &Path) -> Option<serde_json::Value> {
    serde_json::from_reader(io::BufReader::new(std::fs::File::open(path).ok()?)).ok()
}

impl Claim {
    pub fn new(simulation: &Simulation, folder: &Path, sinks: &[Box<dyn FrameSink>]) -> Self {
        let described = sinks.iter().map(|sink| format!("{} {}", sink.name(), sink.settings()).trim().into());
        let mut own = Inventory::default();
        own.add([PROBES, REPORT].map(|name| (name.into(), 1)));
        own.add(sinks.iter().flat_map(|sink| sink.files(frames::count(simulation, sink.as_ref()))));
        let record = Record {
            scene: simulation.name.clone(),
            origin: format!("{:016x}", simulation.origin),
            fingerprint: format!("{:032x}", simulation.fingerprint),
            steps: simulation.total_steps(),
            is_on_gpu: simulation.world().backend() == ripplet::Backend::Gpu,
            sinks: described.collect(),
            written: own.clone(),
        };
        Self { folder: folder.to_owned(), record, own, earlier: Inventory::default(), warnings: Vec::new() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The files that are now where this bake writes, whoever's they are.
    fn neighbours(&self) -> Vec<String> {
        inventory::files_of(&self.folder, self.own.outputs())
    }

    /// Decides what to start from.
    pub fn inspect(
        &mut self,
        simulation: &Simulation,
        sinks: &[Box<dyn FrameSink>],
        start: Start,
    ) -> Result<Found> {
        let place = |path: &Path| Place::whole(&path.display().to_string());
        let here = place(&self.folder);
        if let Some(file) = self.folder.ancestors().find(|path| path.exists() && !path.is_dir()) {
            return Err(place(file).error("not a folder", "give --out a folder"));
        }
        if WorkFolder::is_locked(&self.folder) {
            return Err(here.error(work::BUSY, "wait for it, or give --out another folder"));
        }
        let report = read_json(&self.folder.join(REPORT)).unwrap_or_default();
        let unfinished = read_json(&work::within(&self.folder).join(work::RECORD));
        let earlier = Record::deserialize(unfinished.as_ref().unwrap_or(&report["bake"])).ok();
        let elsewhere = "give --out another folder, or replace it with --overwrite";
        if let Some(earlier) = &earlier {
            let is_same_scene =
                earlier.origin == self.record.origin || earlier.fingerprint == self.record.fingerprint;
            if !is_same_scene && start != Start::Overwrite {
                return Err(
                    here.error(format!("holds the bake of another scene, `{}`", earlier.scene), elsewhere)
                );
            }
            self.succeed(earlier, is_same_scene);
        }
        let is_foreign = |path: &String| self.own.holds(path) && !self.earlier.holds(path);
        if start != Start::Overwrite
            && let Some(path) = self.neighbours().into_iter().find(is_foreign)
        {
            return Err(
                place(&self.folder.join(path)).error("is in the way, and no bake here wrote it", elsewhere)
            );
        }
        let Some(earlier) = earlier.filter(|_| start == Start::Resume) else {
            if work::within(&self.folder).join(work::CHECKPOINT).exists() {
                self.warnings.push(
                    "the unfinished bake in the folder starts again, since --resume was not given".into(),
                );
            }
            return Ok(Found::Nothing);
        };
        let from_start = "leave out --resume, to run from the start";
        let found = self
            .go_on(&earlier, &report)
            .map_err(|cause| here.error(format!("cannot resume: {cause}"), from_start))?;
        match self.due(&found, simulation, sinks).first_missing(&self.folder) {
            Some(path) => Err(here.error(
                format!("cannot resume: {path} is missing"),
                format!("put the bake's files back; or {from_start}"),
            )),
            None => Ok(found),
        }
    }

    /// The outputs of an earlier bake that this one does not write are left, and stay the scene's if it is the same.
    fn succeed(&mut self, earlier: &Record, is_same_scene: bool) {
        let outputs = self.own.outputs();
        let is_left = |output: &str| {
            !outputs.contains(output) && self.folder.join(inventory::numbered(output, 0)).exists()
        };
        self.record.written.take_over(&earlier.written, |output| is_same_scene && is_left(output));
        let left: Vec<&str> =
            earlier.written.outputs().into_iter().filter(|output| is_left(output)).collect();
        if !left.is_empty()
            && (&earlier.fingerprint, earlier.steps) != (&self.record.fingerprint, self.record.steps)
        {
            self.warnings
                .push(format!("left in the folder from an earlier, different bake: {}", left.join(", ")));
        }
        self.earlier = earlier.written.clone();
    }

    /// The files that were written by the time of what was found.
    fn due(&self, found: &Found, simulation: &Simulation, sinks: &[Box<dyn FrameSink>]) -> Inventory {
        let mut due = Inventory::default();
        match found {
            Found::Nothing => due,
            Found::Complete(_) => self.own.clone(),
            Found::Checkpoint(checkpoint) => {
                for sink in sinks {
                    due.add(sink.files(frames::count_before(
                        checkpoint.progress.steps,
                        simulation,
                        sink.as_ref(),
                    )));
                }
                due.frames_only()
            }
        }
    }

    fn go_on(&self, earlier: &Record, report: &serde_json::Value) -> std::result::Result<Found, String> {
        if earlier.fingerprint != self.record.fingerprint {
            return Err("the scene, a mesh or a --set value has changed since".into());
        }
        if earlier.is_on_gpu != self.record.is_on_gpu {
            return Err(format!("it ran with --backend {}", if earlier.is_on_gpu { "gpu" } else { "cpu" }));
        }
        if earlier.sinks != self.record.sinks {
            let listed = |sinks: &[String]| [&[PROBES.into()], sinks].concat().join(", ");
            let [was, is] = [earlier, &self.record].map(|record| listed(&record.sinks));
            return Err(format!("the bake was writing {was}, but these flags write {is}"));
        }
        if earlier.steps > self.record.steps {
            return Err(format!("the bake was to take {} steps, and cannot be shortened", earlier.steps));
        }
        if let Some(checkpoint) = Checkpoint::read(&self.folder)? {
            return Ok(Found::Checkpoint(Box::new(checkpoint)));
        }
        let is_this_bake = Record::deserialize(&report["bake"])
            .is_ok_and(|reported| reported == *earlier && reported.steps == self.record.steps);
        let complete = Report::read(report).filter(|report| is_this_bake && !report.interrupted);
        Ok(complete.map_or(Found::Nothing, Found::Complete))
    }

    /// Removes what the new bake replaces, so that a file of the old one is never taken for its own.
    pub fn clear(&self, work: &WorkFolder) -> io::Result<()> {
        work.empty()?;
        // The record first, to show whose the old files are; then the report, which calls them complete.
        let (mut both, outputs) = (self.record.clone(), self.own.outputs());
        both.written.take_over(&self.earlier, |output| outputs.contains(output));
        self.write(&both)?;
        let old = self.neighbours().into_iter().filter(|path| both.written.holds(path));
        [REPORT.into()]
            .into_iter()
            .chain(old)
            .try_for_each(|path: String| work::remove_file(&self.folder.join(path)))?;
        self.stake()
    }

    /// Marks the folder as this bake's.
    pub fn stake(&self) -> io::Result<()> {
        self.write(&self.record)
    }

    fn write(&self, record: &Record) -> io::Result<()> {
        let path = work::within(&self.folder).join(work::RECORD);
        PendingFile::write_whole(&path, |file| Ok(serde_json::to_writer(file, record)?))
    }
}
