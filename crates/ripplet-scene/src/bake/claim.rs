//! Whose results a folder holds, and whether a bake may replace them or go on from them.

use super::checkpoint::Checkpoint;
use super::work::{self, WorkFolder};
use super::{FrameSink, PROBES, PendingFile, REPORT, Report, Start};
use crate::Simulation;
use crate::error::{Place, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

/// What a bake says of itself: in its work folder while it runs, and then in its report.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    scene: String,
    origin: String,
    fingerprint: String,
    steps: u64,
    /// Each sink's name and settings.
    sinks: Vec<String>,
    /// The files and folders that this bake or an earlier one wrote.
    written: BTreeSet<String>,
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
}

fn read_json(path: &Path) -> Option<serde_json::Value> {
    serde_json::from_reader(io::BufReader::new(std::fs::File::open(path).ok()?)).ok()
}

impl Claim {
    pub fn new(simulation: &Simulation, folder: &Path, sinks: &[Box<dyn FrameSink>]) -> Self {
        let described = sinks.iter().map(|sink| format!("{} {}", sink.name(), sink.settings()).trim().into());
        let record = Record {
            scene: simulation.name.clone(),
            origin: format!("{:016x}", simulation.origin),
            fingerprint: format!("{:032x}", simulation.fingerprint),
            steps: simulation.steps(),
            sinks: described.collect(),
            written: sinks.iter().map(|sink| sink.name()).chain([PROBES, REPORT].map(String::from)).collect(),
        };
        Self { folder: folder.to_owned(), record }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The files that a new bake would replace, each with the name that it comes under.
    fn in_the_way(&self, sinks: &[Box<dyn FrameSink>]) -> Vec<(String, PathBuf)> {
        let own = [REPORT, PROBES].map(|name| (name.to_owned(), self.folder.join(name)));
        let others =
            sinks.iter().flat_map(|sink| sink.existing_files().into_iter().map(|file| (sink.name(), file)));
        own.into_iter().chain(others).filter(|(_, file)| file.is_file()).collect()
    }

    /// Decides what to start from, and takes over the names that earlier bakes wrote.
    pub fn inspect(&mut self, sinks: &[Box<dyn FrameSink>], start: Start) -> Result<Found> {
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
        let earlier_names = earlier.as_ref().map(|earlier| earlier.written.clone()).unwrap_or_default();
        self.record.written.extend(earlier_names.iter().cloned());
        if start == Start::Overwrite {
            return Ok(Found::Nothing);
        }

        let elsewhere = "give --out another folder, or replace it with --overwrite";
        if let Some(earlier) = &earlier {
            if earlier.origin != self.record.origin && earlier.fingerprint != self.record.fingerprint {
                return Err(
                    here.error(format!("holds the bake of another scene, `{}`", earlier.scene), elsewhere)
                );
            }
            if start == Start::Resume {
                return self.go_on(earlier, &report).map_err(|cause| {
                    here.error(format!("cannot resume: {cause}"), "leave out --resume, to run from the start")
                });
            }
        }
        match self.in_the_way(sinks).into_iter().find(|(name, _)| !earlier_names.contains(name)) {
            Some((_, file)) => Err(place(&file).error("is in the way, and no bake here wrote it", elsewhere)),
            None => Ok(Found::Nothing),
        }
    }

    fn go_on(&self, earlier: &Record, report: &serde_json::Value) -> std::result::Result<Found, String> {
        if earlier.fingerprint != self.record.fingerprint {
            return Err("the scene, a mesh or a --set value has changed since".into());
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
    pub fn clear(&self, work: &WorkFolder, sinks: &[Box<dyn FrameSink>]) -> io::Result<()> {
        work.empty()?;
        // The record first, to show whose the old files are; then the report, which calls them complete.
        self.stake()?;
        self.in_the_way(sinks).iter().try_for_each(|(_, file)| work::remove(file))
    }

    /// Marks the folder as this bake's.
    pub fn stake(&self) -> io::Result<()> {
        let path = work::within(&self.folder).join(work::RECORD);
        PendingFile::write_whole(&path, |file| Ok(serde_json::to_writer(file, &self.record)?))
    }
}
