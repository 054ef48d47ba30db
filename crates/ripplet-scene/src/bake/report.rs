//! `report.json`.

use super::PendingFile;
use super::claim::Record;
use crate::Simulation;
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

/// How far a bake has come, over all its runs.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Progress {
    /// Steps taken.
    pub steps: u64,
    /// Seconds of the scene that those steps cover.
    pub simulated_seconds: f64,
    /// Wall time spent in those steps, without probes, pictures and files.
    pub stepping: Duration,
    /// Wall time with them.
    pub wall: Duration,
}

impl Progress {
    /// Seconds of the scene in a second of stepping; above 1 is faster than real time.
    pub fn real_time_factor(&self) -> f64 {
        if self.stepping.is_zero() { 0.0 } else { self.simulated_seconds / self.stepping.as_secs_f64() }
    }
}

/// How a bake went.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Report {
    /// How far it came.
    pub progress: Progress,
    /// Whether it was stopped before the end of the scene.
    pub interrupted: bool,
}

impl Report {
    pub(super) fn read(json: &serde_json::Value) -> Option<Self> {
        let span = |key: &str| Duration::try_from_secs_f64(json[key].as_f64()?).ok();
        let progress = Progress {
            steps: json["steps"].as_u64()?,
            simulated_seconds: json["simulated_seconds"].as_f64()?,
            stepping: span("step_seconds")?,
            wall: span("wall_seconds")?,
        };
        Some(Self { progress, interrupted: json["interrupted"].as_bool()? })
    }

    pub(super) fn write(&self, simulation: &Simulation, record: &Record, path: &Path) -> io::Result<()> {
        let (world, counts) = (simulation.world(), simulation.counts());
        let json = serde_json::json!({
            "version": env!("CARGO_PKG_VERSION"),
            "scene": simulation.name,
            // As text, since many readers of JSON round numbers to 53 bits.
            "state_hash": format!("{:016x}", world.state_hash()),
            "steps": self.progress.steps,
            "interrupted": self.interrupted,
            "simulated_seconds": self.progress.simulated_seconds,
            "wall_seconds": self.progress.wall.as_secs_f64(),
            "step_seconds": self.progress.stepping.as_secs_f64(),
            "real_time_factor": self.progress.real_time_factor(),
            "threads": world.threads(),
            "simd": world.simd().name(),
            "backend": world.backend().name(),
            "adapter": world.adapter(),
            "counts": {
                "bodies": counts.bodies,
                "joints": counts.joints,
                "cloth_vertices": counts.cloth_vertices,
                "rope_vertices": counts.rope_vertices,
                "soft_body_vertices": counts.soft_body_vertices,
                "particles": counts.particles,
            },
            "warnings": simulation.warnings(),
            "bake": record,
        });
        PendingFile::write_whole(path, |file| writeln!(file, "{json:#}"))
    }
}
