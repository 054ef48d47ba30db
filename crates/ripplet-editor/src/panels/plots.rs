//! The probes, over time.

use crate::document::{Document, NodeRef};
use crate::runner::Records;
use crate::widgets::ACCENT;
use eframe::egui::{Color32, Ui};
use egui_plot::{AxisHints, Corner, Legend, Line, Plot, VLine};

/// A line is drawn with about so many points.
const POINTS: usize = 1500;
const COLORS: [Color32; 7] = [
    Color32::from_rgb(240, 100, 100),
    Color32::from_rgb(120, 215, 90),
    Color32::from_rgb(100, 155, 255),
    Color32::from_rgb(235, 200, 90),
    Color32::from_rgb(90, 210, 215),
    Color32::from_rgb(215, 130, 235),
    Color32::LIGHT_GRAY,
];

#[derive(Default)]
pub(crate) struct Plots {
    probe: String,
}

/// The lowest and the highest of each stretch, so that no peak is lost.
fn thinned(points: &[[f64; 2]]) -> Vec<[f64; 2]> {
    if points.len() <= POINTS {
        return points.into();
    }
    let extremes = points.chunks(points.len().div_ceil(POINTS / 2)).flat_map(|stretch| {
        let by_value = |a: &&[f64; 2], b: &&[f64; 2]| a[1].total_cmp(&b[1]);
        let mut ends = [stretch.iter().min_by(by_value), stretch.iter().max_by(by_value)]
            .map(|end| *end.unwrap_or(&stretch[0]));
        ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
        ends
    });
    extremes.collect()
}

impl Plots {
    pub fn show(&mut self, ui: &mut Ui, document: &Document, chosen: &NodeRef, records: &Records, time: f64) {
        let probes: Vec<String> = NodeRef::all_of(document.values(), "probe").map(|node| node.name).collect();
        let Some(first) = probes.first() else {
            ui.weak("Add a probe to the graph, and wire it to what it should measure.");
            return;
        };
        if chosen.kind == "probe"
            && ui.input(|input| input.pointer.any_pressed())
            && !ui.ui_contains_pointer()
        {
            self.probe.clone_from(&chosen.name);
        }
        if !probes.contains(&self.probe) {
            self.probe.clone_from(first);
        }
        ui.horizontal_wrapped(|ui| {
            probes.iter().for_each(|name| _ = ui.selectable_value(&mut self.probe, name.clone(), name))
        });
        let is_own = |column: &str| {
            column.strip_prefix(&self.probe).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let lines = records.0.iter().filter(|(column, _)| is_own(column)).zip(COLORS.iter().cycle());
        let plot = Plot::new(("probe", &self.probe))
            .legend(Legend::default().position(Corner::LeftTop))
            .custom_x_axes(vec![AxisHints::new_x().label("time, s").label_spacing(20.0..=30.0)]);
        plot.y_axis_min_width(34.0).show(ui, |plot| {
            lines.for_each(|((column, points), &color)| {
                plot.line(Line::new(column, thinned(points)).color(color))
            });
            plot.vline(VLine::new("", time).color(ACCENT));
        });
    }
}
