//! A dam breaks against a box (Kleefsman, Fekken, Veldman, Iwanowski and Buchner 2005).

use crate::chart::Chart;
use crate::curve::Curve;
use crate::{Figure, Outcome};
use anyhow::Result;
use ripplet::{Body, Fill, Fluid, Shape, World};
use std::path::Path;

/// Particles in the reservoir's depth.
const COUNTS: [u8; 3] = [11, 22, 33];
const DEPTH: f32 = 0.55;
const SECONDS: f32 = 3.0;
const RATE: f32 = 100.0;
/// The wave has arrived when the gauge reads this many pascals.
const STRUCK: f32 = 2000.0;
/// The peak is over by this time.
const AFTER_PEAK: f32 = 0.6;

/// The heights H2 and H4 and the pressure P1.
fn gauges(spacing: f32) -> Result<[Curve; 3]> {
    let mut world = World::new();
    // The real tank is open, so this one is taller than any splash.
    world.add_body(Body::fixed(Shape::cuboid([3.22, 3.0, 1.0])?.hollow()?).position([1.61, 1.5, 0.0]))?;
    world.add_body(Body::fixed(Shape::cuboid([0.161, 0.161, 0.403])?).position([0.744, 0.0805, 0.0]))?;
    let water = world.add_fluid(Fluid::new(spacing))?;
    world.fill(water, &Fill::new(Shape::cuboid([1.228, DEPTH, 1.0])?).position([2.606, 0.5 * DEPTH, 0.0]))?;
    let mut curves: [Curve; 3] = Default::default();
    for _ in 0..=(SECONDS * RATE) as u32 {
        let water = world.fluid(water)?;
        let [near, far] = [0.992, 2.638].map(|x| water.height_at([x, 0.0, 0.0]).unwrap_or(0.0));
        for (curve, reading) in curves.iter_mut().zip([near, far, water.pressure_at([0.8245, 0.021, 0.0])]) {
            curve.0.push((world.time() as f32, reading));
        }
        world.step(1.0 / RATE)?;
    }
    Ok(curves)
}

pub fn run(data: &Path) -> Result<Outcome> {
    let chart = |name, label, file, column| -> Result<Chart> {
        let measured = Curve::read(data, file, column)?.within(0.0..SECONDS);
        Ok(Chart {
            name,
            axes: ["time (s)", label],
            source: "Kleefsman and others",
            measured,
            runs: Vec::new(),
        })
    };
    let mut charts = vec![
        chart("obstacle-h2", "height H2 (m)", "kleefsman_2005_heights.csv", 2)?,
        chart("obstacle-h4", "height H4 (m)", "kleefsman_2005_heights.csv", 4)?,
        chart("obstacle-p1", "pressure P1 (Pa)", "kleefsman_2005_pressures.csv", 1)?,
    ];
    for spacing in COUNTS.map(|count| DEPTH / f32::from(count)) {
        for (chart, curve) in charts.iter_mut().zip(gauges(spacing)?) {
            chart.runs.push((format!("spacing {:.0} mm", 1e3 * spacing), curve));
        }
    }
    let figure = |name, chart: &Chart, limit, error: fn(&Curve, &Curve) -> f32| {
        let errors = chart.runs.iter().map(|run| error(&chart.measured, &run.1)).collect();
        Figure { name, errors, limit, converges: true, is_required: true }
    };
    let figures = vec![
        figure("H2, RMS error in m", &charts[0], 0.04, Curve::rms_difference),
        figure("H4, RMS error in m", &charts[1], 0.04, Curve::rms_difference),
        figure("P1, error of the arrival in s", &charts[2], 0.05, |measured, own| {
            (own.arrival(STRUCK) - measured.arrival(STRUCK)).abs()
        }),
        figure("P1, relative error of the mean after the peak", &charts[2], 0.2, |measured, own| {
            (own.within(AFTER_PEAK..SECONDS).mean() / measured.within(AFTER_PEAK..SECONDS).mean() - 1.0).abs()
        }),
    ];
    Ok(Outcome { charts, figures })
}
