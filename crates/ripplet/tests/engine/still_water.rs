//! Water at rest keeps its volume, has hydrostatic pressure, weighs what it should and stays still.

use crate::support::*;
use ripplet::PressureSolver;

fn still_water(solver: PressureSolver, spacing: f32) {
    let mut world = world_with(solver);
    let tank = add_tank(&mut world, 0.4);
    let water = add_water(&mut world, spacing, &pool(0.4, 0.3));
    run(&mut world, 5.0);
    let readings = record(&mut world, 5.0, |world| {
        let water = world.fluid(water).unwrap();
        [
            water.height_at([0.0, 0.1, 0.0]).unwrap(),
            water.pressure_at([0.0, 0.1, 0.0]),
            water.pressure_at([0.199, 0.1, 0.0]),
            water.pressure_at([0.0, 0.001, 0.0]),
            -world.body(tank).unwrap().force().y,
            mean(water.particles().map(|particle| particle.velocity.length_squared())).sqrt(),
        ]
    });
    let [level, pressure, at_wall, at_floor, weight, speed] =
        std::array::from_fn(|column| mean(readings.iter().map(|row| row[column])));
    let places = world.particle_positions();
    let has_twin = |&own: &usize| {
        (0..places.len()).any(|other| other != own && (places[other] - places[own]).length() < 0.4 * spacing)
    };
    assert_below(
        "paired particles in a thousand",
        (0..1000).map(|n| n * places.len() / 1000).filter(has_twin).count() as f32,
        10.0,
    );
    assert_near("level", level, 0.3, 0.5 * spacing);
    assert_within_percent("force on the tank", weight, 1000.0 * G * 0.4 * 0.4 * 0.3, 2.0);
    assert_below("RMS speed", speed, 0.01);
    assert_within_percent("pressure 0.2 m down", pressure, 1000.0 * G * 0.2, 5.0);
    assert_within_percent("pressure at the wall", at_wall, 1000.0 * G * 0.2, 5.0);
    assert_within_percent("pressure at the floor", at_floor, 1000.0 * G * 0.299, 5.0);
}

#[test]
fn still_water_keeps_its_level_pressure_and_weight() {
    still_water(PressureSolver::Dfsph, 0.02);
}

#[test]
#[ignore = "slow: 10 s of water"]
fn it_does_so_with_the_position_based_solver() {
    still_water(PressureSolver::Pbf, 0.02);
}

#[test]
#[ignore = "slow: 10 s of water"]
fn it_does_so_with_the_projection() {
    still_water(PressureSolver::Projection, 0.02);
}

#[test]
#[ignore = "slow: 48,000 particles for 10 s"]
fn still_water_keeps_its_level_pressure_and_weight_at_half_the_spacing() {
    SOLVERS.into_iter().for_each(|solver| still_water(solver, 0.01));
}
