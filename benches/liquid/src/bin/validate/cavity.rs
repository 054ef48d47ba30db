//! A lid slides over a square full of liquid, at a Reynolds number of 100 (Ghia, Ghia and Shin 1982).
//! The side is 1 m and the lid's speed 1 m/s.

use crate::chart::Chart;
use crate::curve::Curve;
use crate::{Figure, Outcome};
use anyhow::Result;
use ripplet::{Body, Fill, Fluid, Shape, Vec3, World, vec3};
use std::path::Path;

/// Particles along a side, and between the two walls that the flow slips along.
const COUNTS: [u8; 3] = [16, 32, 48];
const LAYERS: f32 = 4.0;
/// The steps to the steady flow, and those that are averaged.
const STEPS: [u32; 2] = [200, 100];
const STEP: f32 = 0.05;

/// The sums of a weighted fit of a straight line, which stays true beside a wall.
#[derive(Clone, Copy, Default)]
struct Fit([f64; 5]);

impl Fit {
    fn add(&mut self, weight: f32, x: f32, y: f32) {
        self.0
            .iter_mut()
            .zip([1.0, x, x * x, y, x * y])
            .for_each(|(sum, term)| *sum += f64::from(weight * term));
    }

    fn at_zero(self) -> f32 {
        let [total, x, xx, y, xy] = self.0;
        ((y * xx - x * xy) / (total * xx - x * x)) as f32
    }
}

fn cavity(spacing: f32) -> Result<World> {
    let mut world = World::new();
    world.set_gravity(Vec3::ZERO)?;
    let size = vec3(1.0, 1.0, LAYERS * spacing);
    let walls = [
        (Vec3::X, Vec3::ZERO),
        (-Vec3::X, size),
        (Vec3::Y, Vec3::ZERO),
        (Vec3::Z, Vec3::ZERO),
        (-Vec3::Z, size),
    ];
    for (normal, point) in walls {
        world.add_body(Body::fixed(Shape::plane(normal)?).position(point).slip(normal.z != 0.0))?;
    }
    let lid = Body::kinematic(Shape::cuboid([40.0, 1.0, 2.0])?).position([-10.0, 1.5, 0.0]);
    world.add_body(lid.velocity(Vec3::X))?;
    let liquid = world.add_fluid(Fluid::new(spacing).viscosity(10.0))?;
    world.fill(liquid, &Fill::new(Shape::cuboid(size)?).position(size * 0.5))?;
    Ok(world)
}

/// u on the upright centre line and v on the level one, at the published places.
fn profiles(spacing: f32, published: [&Curve; 2]) -> Result<[Curve; 2]> {
    let mut world = cavity(spacing)?;
    let mut fits = published.map(|curve| vec![Fit::default(); curve.0.len()]);
    (0..STEPS[0]).try_for_each(|_| world.step(STEP))?;
    for _ in 0..STEPS[1] {
        world.step(STEP)?;
        for (at, velocity) in world.particle_positions().iter().zip(world.particle_velocities()) {
            for (line, [across, along, speed]) in
                [[at.x, at.y, velocity.x], [at.y, at.x, velocity.y]].into_iter().enumerate()
            {
                for (fit, (place, _)) in fits[line].iter_mut().zip(&published[line].0) {
                    let nearness = 1.0 - (across - 0.5).hypot(along - place) / (2.0 * spacing);
                    fit.add(nearness.max(0.0), along - place, speed);
                }
            }
        }
    }
    Ok([0, 1].map(|line| {
        Curve(
            published[line].0.iter().zip(&fits[line]).map(|(point, fit)| (point.0, fit.at_zero())).collect(),
        )
    }))
}

pub fn run(data: &Path) -> Result<Outcome> {
    let chart = |name, axes, file| -> Result<Chart> {
        // The points on the walls are given, not computed.
        let measured = Curve::read(data, file, 1)?.within(0.001..0.999);
        Ok(Chart { name, axes, source: "Ghia, Ghia and Shin", measured, runs: Vec::new() })
    };
    let mut charts = vec![
        chart("cavity-u", ["y / L", "u / U"], "ghia_1982_u.csv")?,
        chart("cavity-v", ["x / L", "v / U"], "ghia_1982_v.csv")?,
    ];
    for count in COUNTS {
        let profiles = profiles(1.0 / f32::from(count), [&charts[0].measured, &charts[1].measured])?;
        for (chart, profile) in charts.iter_mut().zip(profiles) {
            chart.runs.push((format!("spacing L/{count}"), profile));
        }
    }
    let figure = |(name, chart): (&'static str, &Chart)| {
        let errors = chart.runs.iter().map(|run| chart.measured.rms_difference(&run.1)).collect();
        Figure { name, errors, limit: 0.05, converges: true, is_required: true }
    };
    let figures =
        ["u, RMS error over U", "v, RMS error over U"].into_iter().zip(&charts).map(figure).collect();
    Ok(Outcome { charts, figures })
}
