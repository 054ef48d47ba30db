//! Where a step's time goes.

use crate::runner::Sight;
use eframe::egui::{self, ProgressBar, ScrollArea, Ui};
use std::time::Duration;

/// The weight of a new step in the mean.
const EASING: f32 = 0.15;

#[derive(Default)]
pub(crate) struct Timings {
    /// In milliseconds.
    means: [f32; 8],
    step: u64,
}

impl Timings {
    pub fn show(&mut self, ui: &mut Ui, sight: &Sight, is_playing: bool, drawing: Option<Duration>) {
        let (stats, liquid, counts) = (sight.stats, sight.liquid, sight.counts);
        let stages = [
            ("controllers", stats.controllers),
            ("pairs", stats.pairs),
            ("contacts", stats.contacts),
            ("islands", stats.islands),
            ("solve", stats.solve),
            ("sweep", stats.sweep),
            ("sleep", stats.sleep),
            ("events", stats.events),
        ];
        let is_new = std::mem::replace(&mut self.step, sight.step) != sight.step;
        let weight = if !is_playing || self.means == [0.0; 8] { 1.0 } else { EASING * f32::from(is_new) };
        self.means
            .iter_mut()
            .zip(stages)
            .for_each(|(mean, (_, time))| *mean += weight * (1e3 * time.as_secs_f32() - *mean));
        let total: f32 = self.means.iter().sum();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.strong(match total > 0.0 {
                true => format!(
                    "A step takes {total:.2} ms: {:.2} times real time",
                    1e3 / (f64::from(total) * sight.stage.rate)
                ),
                false => "No step has been taken.".into(),
            });
            egui::Grid::new("stages").num_columns(3).min_col_width(62.0).min_row_height(14.0).show(
                ui,
                |ui| {
                    for ((name, _), mean) in stages.into_iter().zip(self.means) {
                        ui.label(name);
                        ui.label(format!("{mean:.3} ms"));
                        ui.add(ProgressBar::new(mean / total.max(1e-9)).desired_height(8.0).corner_radius(1));
                        ui.end_row();
                    }
                },
            );
            ui.label(format!(
                "{} of {} bodies awake, {} touching pairs, {} substeps",
                stats.awake_bodies, counts.bodies, stats.touching_pairs, stats.substeps
            ));
            if counts.particles > 0 {
                let compression = 100.0 * liquid.compression;
                ui.label(format!(
                    "{} particles, {} pressure iterations, compressed {compression:.2}%",
                    counts.particles, liquid.iterations
                ));
            }
            drawing.map(|time| ui.label(format!("A picture takes {} ms", time.as_millis())));
        });
    }
}
