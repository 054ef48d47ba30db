//! Everything that the program prints. A closed stream is no reason to stop a bake, so failures to print are ignored.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ripplet_scene::{Progress, Report, Simulation};
use std::io::{Write, stderr, stdout};

pub(crate) fn say(line: &str) {
    let _ = writeln!(stdout(), "{line}");
}

pub(crate) fn complain(severity: &str, message: &str) {
    let _ = writeln!(stderr(), "{severity}: {message}");
}

pub(crate) fn contents(simulation: &Simulation) -> String {
    let counts = simulation.counts();
    let amounts = [
        (counts.bodies as u64, "body", "bodies"),
        (counts.joints as u64, "joint", "joints"),
        (counts.cloth_vertices as u64, "cloth vertex", "cloth vertices"),
        (counts.rope_vertices as u64, "rope vertex", "rope vertices"),
        (counts.soft_body_vertices as u64, "soft-body vertex", "soft-body vertices"),
        (counts.particles as u64, "particle", "particles"),
    ];
    let listed = amounts.into_iter().filter(|&(count, ..)| count > 0).chain([(
        simulation.total_steps(),
        "step",
        "steps",
    )]);
    listed
        .map(|(count, one, many)| format!("{count} {}", if count == 1 { one } else { many }))
        .collect::<Vec<_>>()
        .join(", ")
}

pub(crate) fn outcome(report: &Report) -> String {
    let verb = if report.interrupted { "Interrupted after" } else { "Simulated" };
    let (simulated, wall) = (report.progress.simulated_seconds, report.progress.wall.as_secs_f64());
    format!("{verb} {simulated:.2} s in {wall:.1} s; the physics ran at {}", speed(report.progress))
}

fn speed(progress: Progress) -> String {
    let factor = progress.real_time_factor();
    format!("{factor:.*}x real time", if factor < 0.1 { 3 } else { 2 })
}

/// Shows on a terminal only, and clears itself when dropped.
pub(crate) struct Bar(ProgressBar);

impl Bar {
    pub fn new(steps: u64) -> Self {
        let style = ProgressStyle::with_template("[{bar:30}] {percent:>3}%  {msg}, {eta} left");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        Self(ProgressBar::new(steps).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, progress: Progress) {
        if !self.0.is_hidden() {
            self.0.set_position(progress.steps);
            self.0.set_message(format!("{:.2} s at {}", progress.simulated_seconds, speed(progress)));
        }
    }
}
