//! Surface tension in N/m, and contact angles in degrees.

use crate::support::*;
use ripplet::{Body, Fill, Fluid, Shape, Vec3, World, vec3};
use std::f32::consts::{PI, TAU};

const TENSION: f32 = 0.072;
const SPACING: f32 = 2e-4;
const RADIUS: f32 = 2e-3;

fn add_drop(world: &mut World, viscosity: f32, shape: Shape) -> ripplet::FluidId {
    let id = world.add_fluid(Fluid::new(SPACING).viscosity(viscosity).surface_tension(TENSION)).unwrap();
    world.fill(id, &Fill::new(shape)).unwrap();
    id
}

/// A ball that is this much longer along y, and keeps its volume.
fn stretched_ball(radius: f32, stretch: f32) -> Shape {
    let (vertices, triangles) = crate::surfaces::ball(radius, 4);
    let scale = vec3(1.0 / stretch.sqrt(), stretch, 1.0 / stretch.sqrt());
    Shape::mesh(&vertices.iter().map(|vertex| vertex.scale(scale)).collect::<Vec<_>>(), &triangles).unwrap()
}

#[test]
fn a_drop_has_laplaces_pressure() {
    let mut world = weightless_world();
    let drop = add_drop(&mut world, 0.05, sphere(0.8 * RADIUS));
    settle(&mut world, 1000.0, 0.02);
    let pressure =
        mean(record_at(&mut world, 1000.0, 0.01, |world| world.fluid(drop).unwrap().pressure_at(Vec3::ZERO)));
    assert_within_percent("pressure", pressure, 2.0 * TENSION / (0.8 * RADIUS), 10.0);
    assert_below("drift", world.fluid(drop).unwrap().velocity().length(), 1e-4);
}

#[test]
fn a_stretched_drop_swings_at_rayleighs_period() {
    let mut world = weightless_world();
    add_drop(&mut world, 0.001, stretched_ball(RADIUS, 1.05));
    let stretches = record_at(&mut world, 1000.0, 0.06, |world| {
        mean(world.particle_positions().iter().map(|at| 3.0 * at.y * at.y - at.length_squared()))
    });

    let expected = TAU * (1000.0 * RADIUS * RADIUS * RADIUS / (8.0 * TENSION)).sqrt();
    assert_within_percent("period", period(&stretches) / DT * 1e-3, expected, 10.0);
}

/// It starts as a hemisphere, on two triangles.
fn sessile_drop(degrees: f32, seconds: f32) {
    let mut world = weightless_world();
    let corners =
        [[-0.01, 0.0, -0.01], [0.01, 0.0, -0.01], [0.01, 0.0, 0.01], [-0.01, 0.0, 0.01]].map(Vec3::from);
    world
        .add_body(Body::fixed(Shape::mesh(&corners, &[[0, 2, 1], [0, 3, 2]]).unwrap()).contact_angle(degrees))
        .unwrap();
    let below = world.add_body(ground()).unwrap();
    let drop = add_drop(&mut world, 0.05, sphere(RADIUS));
    world.remove_body(below).unwrap();
    settle(&mut world, 100.0, seconds);
    let drop = world.fluid(drop).unwrap();
    // A cap of volume V with the angle θ has the height H·(1 − cos θ) and its centre at that times (3 + cos θ)/(8 + 4·cos θ).
    let cap = |degrees: f32| {
        let cosine = libm::cosf(degrees.to_radians());
        let height = libm::cbrtf(3.0 * drop.volume() * (1.0 - cosine) / (PI * (2.0 + cosine)));
        (height, height * (3.0 + cosine) / (8.0 + 4.0 * cosine))
    };
    let fitted = (1..180)
        .map(|angle| angle as f32)
        .find(|&angle| cap(angle).1 > drop.center_of_mass().y)
        .unwrap_or(180.0);

    assert_near("height", drop.height_at(drop.center_of_mass()).unwrap(), cap(degrees).0, SPACING);
    assert_near("fitted angle", fitted, degrees, 10.0);
}

#[test]
fn a_drop_on_a_plate_takes_its_contact_angle() {
    [60.0, 120.0].into_iter().for_each(|degrees| sessile_drop(degrees, 0.04));
}

#[test]
#[ignore = "slow: 11,000 substeps for each angle"]
fn a_drop_on_a_plate_keeps_its_contact_angle() {
    [60.0, 90.0, 120.0].into_iter().for_each(|degrees| sessile_drop(degrees, 0.5));
}

#[test]
fn a_drop_that_spreads_on_a_free_plate_gives_them_no_momentum() {
    let mut world = weightless_world();
    let plate = Body::dynamic(cuboid([0.006, 0.002, 0.006])).density(100.0).position([0.0, -0.001, 0.0]);
    let plate = world.add_body(plate.contact_angle(50.0)).unwrap();
    let drop = add_drop(&mut world, 0.02, sphere(0.7 * RADIUS));
    let gap = |world: &World| world.fluid(drop).unwrap().center_of_mass().y - center(world, plate).y - 0.001;
    let (first, mass) = (gap(&world), world.fluid(drop).unwrap().mass());
    let momenta = record_at(&mut world, 1000.0, 0.03, |world| world.momentum().length());
    assert_below("height of the drop's centre, over its first", gap(&world) / first, 0.75);
    // A hundredth of that of the drop at the speed of its waves.
    assert_below("momentum", largest(momenta), 0.01 * mass * (TENSION / (1000.0 * RADIUS)).sqrt());
}

#[test]
fn a_drop_in_another_liquid_has_the_difference_of_their_tensions() {
    let mut world = weightless_world();
    let inner = add_drop(&mut world, 0.05, sphere(0.6 * RADIUS));
    let outer = world.add_fluid(Fluid::new(SPACING).viscosity(0.05).surface_tension(0.03)).unwrap();
    world.fill(outer, &Fill::new(sphere(1.1 * RADIUS))).unwrap();
    settle(&mut world, 1000.0, 0.015);
    let volumes = [inner, outer].map(|id| world.fluid(id).unwrap().volume());
    let [small, large] = [volumes[0], volumes[0] + volumes[1]].map(|volume| libm::cbrtf(0.75 * volume / PI));
    let pressure = mean(record_at(&mut world, 1000.0, 0.005, |world| {
        world.fluid(inner).unwrap().pressure_at(Vec3::ZERO)
    }));
    assert_within_percent("pressure", pressure, 2.0 * (TENSION - 0.03) / small + 2.0 * 0.03 / large, 10.0);
}

#[test]
fn weightless_water_at_right_angles_to_the_walls_of_a_narrow_box_stays_where_it_is() {
    let mut world = weightless_world();
    world
        .add_body(Body::fixed(cuboid([0.004, 0.008, 0.004]).hollow().unwrap()).position([0.0, 0.004, 0.0]))
        .unwrap();
    let water = world.add_fluid(Fluid::new(4e-4).surface_tension(TENSION)).unwrap();
    world.fill(water, &pool(0.004, 0.0024)).unwrap();
    let heights = record_at(&mut world, 1000.0, 0.15, |world| world.fluid(water).unwrap().center_of_mass().y);
    assert_near("greatest height of the centre", largest(heights), 0.0012, 2e-4);
    assert_below("kinetic energy, over that of the surface", world.energy() as f32 / (TENSION * 16e-6), 0.01);
}
