//! Fills keep their volume and skip what is in the way.

use crate::support::*;
use ripplet::{Body, Fill, Fluid, vec3};
use std::f32::consts::PI;

#[test]
fn a_fill_skips_a_solid_and_another_fill() {
    let mut world = new_world();
    add_tank(&mut world, 0.4);
    let center = vec3(0.0, 0.15, 0.0);
    world.add_body(Body::fixed(sphere(0.08)).position(center)).unwrap();
    let water = add_water(&mut world, 0.02, &pool(0.4, 0.3));
    assert_eq!(world.fill(water, &Fill::new(cuboid([0.2; 3])).position([0.053, 0.107, 0.0])).unwrap(), 0);
    let expected = 1000.0 * (0.048 - 4.0 / 3.0 * PI * 0.08 * 0.08 * 0.08);
    assert_within_percent("mass", world.fluid(water).unwrap().mass(), expected, 2.0);
    let nearest = record(&mut world, 1.0, |world| {
        largest(world.particle_positions().iter().map(|&point| 0.08 - (point - center).length()))
    });
    assert_below("depth of a particle in the sphere", largest(nearest), 0.0);
}

#[test]
fn a_fill_of_any_shape_has_its_volume() {
    for (shape, volume) in [(cuboid([0.205, 0.117, 0.1]), 0.205 * 0.117 * 0.1), (sphere(0.15), 0.0045 * PI)] {
        let mut world = new_world();
        let water = add_water(&mut world, 0.01, &Fill::new(shape));
        assert_within_percent("mass", world.fluid(water).unwrap().mass(), 1000.0 * volume, 2.0);
    }
}

#[test]
#[ignore = "out of reach: particles along the tank's edges reach 0.7 m/s; see docs/limits.md"]
fn out_of_reach_a_fresh_fill_stays_below_a_third_of_a_metre_a_second() {
    let mut world = new_world();
    add_tank(&mut world, 0.4);
    world.add_body(Body::fixed(sphere(0.08)).position([0.0, 0.15, 0.0])).unwrap();
    let water = add_water(&mut world, 0.01, &pool(0.4, 0.3));
    world.fill(water, &Fill::new(cuboid([0.2; 3])).position([0.053, 0.107, 0.0])).unwrap();
    let speeds =
        record(&mut world, 1.0, |world| largest(world.particle_velocities().iter().map(|v| v.length())));
    assert_below("top speed", largest(speeds), 0.3);
}

/// The heights of the centres of oil and water, 10 s after the oil was let go at the bottom.
fn oil_under_water() -> [f32; 2] {
    let mut world = new_world();
    add_tank(&mut world, 0.2);
    let oil = world.add_fluid(Fluid::new(0.02).density(500.0)).unwrap();
    world.fill(oil, &Fill::new(cuboid([0.1, 0.1, 0.2])).position([0.05, 0.05, 0.0])).unwrap();
    let water = add_water(&mut world, 0.02, &pool(0.2, 0.2));
    run(&mut world, 10.0);
    [oil, water].map(|fluid| world.fluid(fluid).unwrap().center_of_mass().y)
}

#[test]
fn a_light_liquid_rises_through_a_heavy_one() {
    // Evenly mixed, both would be at 0.1 m.
    let [oil, water] = oil_under_water();
    assert!(oil > 0.1 + 0.02 && water < 0.1, "{oil} and {water}");
}

#[test]
#[ignore = "out of reach: lone particles of oil stay lodged in the water; see docs/limits.md"]
fn out_of_reach_two_liquids_settle_into_layers() {
    let [oil, water] = oil_under_water();
    // In layers they would be at 0.175 and 0.075 m.
    assert!(oil > 0.15 && water < 0.085, "{oil} and {water}");
}

#[test]
fn a_tank_that_is_no_whole_number_of_spacings_wide_fills_to_its_level() {
    for width in [0.25, 0.259] {
        let mut world = new_world();
        add_tank(&mut world, width);
        let water = add_water(&mut world, 0.02, &pool(width, 0.2));
        let speeds =
            record(&mut world, 1.5, |world| largest(world.particle_velocities().iter().map(|v| v.length())));
        let water = world.fluid(water).unwrap();
        assert_within_percent("mass", water.mass(), 200.0 * width * width, 2.0);
        assert_near("level", water.height_at([0.0, 0.1, 0.0]).unwrap(), 0.2, 0.01);
        assert_below(
            "top speed, over that of a fall by a tenth of the depth",
            largest(speeds) / (0.04 * G).sqrt(),
            1.5,
        );
    }
}
