//! All that a bake needs to go on in another process, and how often that is written.
//!
//! The file is a checksum, then MessagePack. It serves one release only: its point is to go on with the same bits.

use super::probe_table::ProbeTable;
use super::{FrameSink, Mark, PROBES, PendingFile, Progress, work};
use crate::{Moment, Simulation};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::xxh3_64;

pub(super) struct Checkpoint {
    pub progress: Progress,
    moment: Moment,
    output: Output,
}

#[derive(Serialize, Deserialize)]
struct Output {
    probes: Mark,
    sinks: Vec<ByteBuf>,
}

impl Checkpoint {
    pub fn write(
        folder: &Path,
        simulation: &Simulation,
        progress: Progress,
        table: &mut ProbeTable,
        sinks: &mut [Box<dyn FrameSink>],
    ) -> io::Result<()> {
        let output = Output {
            probes: table.mark()?,
            sinks: sinks
                .iter_mut()
                .map(|sink| sink.checkpoint().map(ByteBuf::from))
                .collect::<io::Result<_>>()?,
        };

        let moment = ByteBuf::from(simulation.save().to_bytes());
        let bytes = rmp_serde::to_vec(&(progress, moment, output)).map_err(io::Error::other)?;
        PendingFile::write_whole(&work::within(folder).join(work::CHECKPOINT), |file| {
            file.write_all(&xxh3_64(&bytes).to_le_bytes())?;
            file.write_all(&bytes)
        })
    }

    /// The checkpoint in `folder` if there is one, or what is wrong with it.
    pub fn read(folder: &Path) -> Result<Option<Self>, String> {
        let file = match std::fs::read(work::within(folder).join(work::CHECKPOINT)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other.map_err(|error| format!("its checkpoint cannot be read: {error}"))?,
        };
        let whole =
            file.split_first_chunk().filter(|(sum, bytes)| u64::from_le_bytes(**sum) == xxh3_64(bytes));
        let (_, bytes) = whole.ok_or("its checkpoint is damaged")?;
        let decoded =
            rmp_serde::from_slice::<(_, ByteBuf, _)>(bytes).ok().and_then(|(progress, moment, output)| {
                Some(Self {
                    progress,
                    moment: Moment::from_bytes(&moment).ok().filter(|moment| moment.snapshot().is_exact())?,
                    output,
                })
            });
        decoded.map(Some).ok_or("its checkpoint is from another release".into())
    }

    pub fn restore(
        self,
        simulation: &mut Simulation,
        folder: &Path,
        sinks: &mut [Box<dyn FrameSink>],
    ) -> io::Result<(ProbeTable, Progress)> {
        let first = simulation.frame().map_err(io::Error::other)?;
        sinks.iter_mut().zip(&self.output.sinks).try_for_each(|(sink, saved)| sink.resume(saved, &first))?;
        simulation.restore(&self.moment).map_err(io::Error::other)?;
        Ok((ProbeTable::reopen(&folder.join(PROBES), self.output.probes)?, self.progress))
    }
}

/// Spaces checkpoints so that a kill loses little, and writing them costs little.
pub(super) struct Pace {
    started: Instant,
    next: Instant,
}

impl Pace {
    const SHORTEST_GAP: Duration = Duration::from_secs(1);
    const LONGEST_GAP: Duration = Duration::from_secs(60);

    pub fn new() -> Self {
        let started = Instant::now();
        Self { started, next: started + Self::SHORTEST_GAP }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.next
    }

    /// The next is due after a twentieth of the run so far, but never so soon that they take over 2% of the time.
    pub fn time(&mut self, write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let before = Instant::now();
        write()?;
        let gap = (self.started.elapsed() / 20).clamp(Self::SHORTEST_GAP, Self::LONGEST_GAP);
        self.next = Instant::now() + gap.max(before.elapsed() * 50);
        Ok(())
    }
}
