//! Runs as lines and measurements as dots, in an SVG file.

use crate::curve::Curve;
use anyhow::{Context, Result};
use plotters::prelude::*;
use std::path::Path;

const COLOURS: [RGBColor; 4] =
    [RGBColor(230, 159, 0), RGBColor(0, 158, 115), RGBColor(0, 94, 184), RGBColor(204, 121, 167)];
const MOST_DOTS: usize = 60;

pub struct Chart {
    pub name: &'static str,
    pub axes: [&'static str; 2],
    pub source: &'static str,
    pub measured: Curve,
    pub runs: Vec<(String, Curve)>,
}

impl Chart {
    pub fn draw(&self, folder: &Path) -> Result<()> {
        let path = folder.join(self.name).with_extension("svg");
        self.draw_at(&path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn draw_at(&self, path: &Path) -> Result<()> {
        let points = || self.runs.iter().flat_map(|run| &run.1.0).chain(&self.measured.0);
        let span = |part: fn(&(f32, f32)) -> f32, headroom: f32| {
            let [low, high] = [f32::min, f32::max].map(|pick| points().map(part).fold(f32::NAN, pick));
            low..high + headroom * (high - low)
        };
        let area = SVGBackend::new(path, (480, 340)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .x_label_area_size(36)
            .y_label_area_size(56)
            .build_cartesian_2d(span(|point| point.0, 0.0), span(|point| point.1, 0.35))?;
        let [across, up] = self.axes;
        chart.configure_mesh().max_light_lines(0).x_labels(8).y_labels(8).x_desc(across).y_desc(up).draw()?;
        for ((label, run), colour) in self.runs.iter().zip(COLOURS) {
            let line = chart.draw_series(LineSeries::new(run.0.iter().copied(), colour))?;
            line.label(label).legend(move |(x, y)| PathElement::new([(x, y), (x + 16, y)], colour));
        }
        let dots = self.measured.0.iter().step_by(self.measured.0.len().div_ceil(MOST_DOTS).max(1));
        let dots = chart.draw_series(dots.map(|&point| Circle::new(point, 2, BLACK.filled())))?;
        dots.label(self.source).legend(|(x, y)| Circle::new((x + 8, y), 2, BLACK.filled()));
        chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft).draw()?;
        Ok(area.present()?)
    }
}
