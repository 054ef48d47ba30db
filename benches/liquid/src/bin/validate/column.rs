//! A column of water, twice as tall as it is wide, collapses on a dry floor (Martin and Moyce 1952).

use crate::chart::Chart;
use crate::curve::Curve;
use crate::{Figure, Outcome};
use anyhow::{Context, Result};
use ripplet::{Body, Fill, Fluid, PressureSolver, Shape, World, vec3};
use std::path::Path;

const WIDTH: f32 = 0.05715;
/// Particles across the column.
const COUNTS: [u8; 3] = [8, 16, 32];
const SOLVERS: [(PressureSolver, [&str; 2]); 3] = [
    (PressureSolver::Dfsph, ["DFSPH, RMS of the relative error", "DFSPH, largest relative error"]),
    (
        PressureSolver::Pbf,
        ["position-based, RMS of the relative error", "position-based, largest relative error"],
    ),
    (
        PressureSolver::Projection,
        ["projection, RMS of the relative error", "projection, largest relative error"],
    ),
];

/// The front over the width, at the measured times.
fn front(solver: PressureSolver, count: u8, measured: &Curve) -> Result<Curve> {
    let mut world = World::new();
    world.set_pressure_solver(solver);
    let [tank, column] = [vec3(6.0, 3.0, 0.5), vec3(1.0, 2.0, 0.5)].map(|size| size * WIDTH);
    world.add_body(Body::fixed(Shape::cuboid(tank)?.hollow()?).position(tank * 0.5))?;
    let water = world.add_fluid(Fluid::new(WIDTH / f32::from(count)).surface_tension(0.072))?;
    world.fill(water, &Fill::new(Shape::cuboid(column)?).position(column * 0.5))?;
    let read = |&(time, _): &(f32, f32)| {
        world.step(time / (2.0 * 9.81 / WIDTH).sqrt() - world.time() as f32)?;
        Ok((time, world.fluid(water)?.bounds().context("the water is gone")?.max.x / WIDTH))
    };
    measured.0.iter().map(read).collect::<Result<_>>().map(Curve)
}

pub fn run(data: &Path) -> Result<Outcome> {
    let measured = Curve::read(data, "martin_moyce_1952_front.csv", 1)?;
    let (mut figures, mut runs) = (Vec::new(), Vec::new());
    for (solver, names) in SOLVERS {
        let mut errors = [Vec::new(), Vec::new()];
        for count in COUNTS {
            let front = front(solver, count, &measured)?;
            let squares = measured.against(&front, |measured, own| (own / measured - 1.0).powi(2));
            errors[0].push(squares.mean().sqrt());
            errors[1].push(squares.0.iter().map(|point| point.1).fold(0.0, f32::max).sqrt());
            runs.extend((solver == PressureSolver::Dfsph).then(|| (format!("spacing a/{count}"), front)));
        }
        let figure = |((name, errors), is_required)| Figure {
            name,
            errors,
            limit: 0.15,
            converges: false,
            is_required,
        };
        figures.extend(names.into_iter().zip(errors).zip([true, false]).map(figure));
    }
    let axes = ["t √(2g/a)", "front / a"];
    Ok(Outcome {
        charts: vec![Chart { name: "column", axes, source: "Martin and Moyce", measured, runs }],
        figures,
    })
}
