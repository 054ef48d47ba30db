//! `report.json`.

use super::{PendingFile, Progress};
use crate::Simulation;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

/// How a bake went.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Report {
    /// How far it came.
    pub progress: Progress,
    /// Its wall time, with probes, pictures and files.
    pub wall: Duration,
    /// Whether it was stopped before the end of the scene.
    pub interrupted: bool,
}

impl Report {
    pub(super) fn new(simulation: &Simulation, progress: Progress, wall: Duration) -> Self {
        Self { progress, wall, interrupted: simulation.steps_taken < simulation.steps() }
    }

    pub(super) fn write(&self, simulation: &Simulation, path: &Path) -> io::Result<()> {
        let (world, counts) = (simulation.world(), simulation.counts());
        let json = serde_json::json!({
            "version": env!("CARGO_PKG_VERSION"),
            "scene": simulation.name,
            // As text, since many readers of JSON round numbers to 53 bits.
            "state_hash": format!("{:016x}", world.state_hash()),
            "steps": self.progress.steps,
            "interrupted": self.interrupted,
            "simulated_seconds": self.progress.simulated_seconds,
            "wall_seconds": self.wall.as_secs_f64(),
            "step_seconds": self.progress.stepping.as_secs_f64(),
            "real_time_factor": self.progress.real_time_factor(),
            "threads": world.threads(),
            "simd": world.simd().name(),
            "backend": "cpu",
            "counts": {
                "bodies": counts.bodies,
                "joints": counts.joints,
                "cloth_vertices": counts.cloth_vertices,
                "rope_vertices": counts.rope_vertices,
                "soft_body_vertices": counts.soft_body_vertices,
                "particles": counts.particles,
            },
            "warnings": simulation.warnings(),
        });
        let mut file = PendingFile::create(path)?;
        writeln!(file, "{json:#}")?;
        file.commit()
    }
}
