//! Cloth in SI units, and its contacts with bodies.

use crate::support::*;
use ripplet::{Body, Cloth, Pins, Quat, Vec3};

#[test]
fn a_hanging_sheet_stretches_by_its_stiffness_whatever_the_cells_and_the_step() {
    for (cells, rate) in [(10, 60.0), (10, 30.0), (10, 240.0), (30, 60.0)] {
        let mut world = new_world();
        let sheet = Cloth::grid([1.0, 1.0], [cells; 2]).area_density(1.0).stretch_stiffness(500.0).drag(20.0);
        let hanging = Quat::from_axis_angle(Vec3::X, std::f32::consts::FRAC_PI_2);
        let sheet = sheet.rotation(hanging).pin(Pins::Vertices((0..=cells).collect()));
        let sheet = world.add_cloth(sheet).unwrap();
        settle(&mut world, rate, 1.5);
        let sheet = world.deformable(sheet).unwrap();
        // σ·g·L² / 2k
        assert_within_percent("extension", -0.5 - sheet.bounds().min.y, G / 1000.0, 5.0);
        assert_within_percent("load on the pins", -sheet.pin_force().y, G, 1.0);
    }
}

#[test]
fn a_cantilever_sags_by_its_bending_stiffness() {
    for cells in [10, 20] {
        let mut world = new_world();
        // Two pinned rows clamp the strip half way between them.
        let (cell, stiffness) = (0.2 / cells as f32, 0.05);
        let strip = Cloth::grid([4.0 * cell, 0.2], [4, cells]).bend_stiffness(stiffness).drag(40.0);
        let strip = world.add_cloth(strip.pin(Pins::Vertices((0..10).collect()))).unwrap();
        settle(&mut world, 60.0, 1.0);
        let length = 0.2 - 0.5 * cell;
        // σ·g·L⁴ / 8B
        let expected = 0.2 * G * (length * length) * (length * length) / (8.0 * stiffness);
        assert_within_percent("sag", -world.deformable(strip).unwrap().bounds().min.y, expected, 10.0);
    }
}

#[test]
fn a_sheet_falls_freely_and_unstrained() {
    let mut world = new_world();
    let sheet = world.add_cloth(Cloth::grid([2.0, 2.0], [20, 20])).unwrap();
    run(&mut world, 1.0);
    let bounds = world.deformable(sheet).unwrap().bounds();
    assert_within_percent("fall", -bounds.center().y, 0.5 * G, 1.0);
    assert_below("change of size", (bounds.size() - [2.0, 0.0, 2.0].into()).length(), 1e-4);
}

#[test]
fn a_net_carries_a_ball_and_its_pins_carry_both() {
    let mut world = new_world();
    let net = world.add_cloth(Cloth::grid([1.0, 1.0], [25, 25]).pin(Pins::Edges).drag(20.0)).unwrap();
    let ball = world
        .add_body(Body::dynamic(sphere(0.15)).mass(3.0).linear_damping(3.0).position([0.0, 0.3, 0.0]))
        .unwrap();
    run(&mut world, 3.0);
    let forces = record(&mut world, 2.0, |world| {
        (world.body(ball).unwrap().force().y, -world.deformable(net).unwrap().pin_force().y)
    });
    assert_within_percent("force on the ball", mean(forces.iter().map(|force| force.0)), 3.0 * G, 3.0);
    assert_within_percent("load on the pins", mean(forces.iter().map(|force| force.1)), 3.2 * G, 3.0);
    assert!(
        world.body(ball).unwrap().center_of_mass().y > world.deformable(net).unwrap().bounds().min.y + 0.14
    );
}

#[test]
fn a_crate_rests_on_a_rug_and_slides_on_it_as_far_as_coulomb_says() {
    for (mass, speed) in [(1.0, 0.0), (200.0, 0.0), (20.0, 1.0)] {
        let mut world = new_world();
        let floor = world.add_body(ground().friction(2.0)).unwrap();
        let rug = world.add_cloth(Cloth::grid([0.6, 0.4], [15, 10]).position([0.0, 0.0025, 0.0])).unwrap();
        let load = Body::dynamic(cuboid([0.2; 3]))
            .mass(mass)
            .position([-0.09, 0.105, 0.01])
            .velocity(Vec3::X * speed);
        let load = world.add_body(load).unwrap();
        run(&mut world, 0.45);
        assert_below("speed", velocity(&world, load).length(), 1e-3);
        assert_near("slide", center(&world, load).x + 0.09, speed * speed / (2.0 * 0.5 * G), 0.005);
        assert_near("height", center(&world, load).y, 0.105, 3e-4);
        assert_near("the rug's height", world.deformable(rug).unwrap().bounds().min.y, 0.0025, 3e-4);
        assert_within_percent("weight", -world.body(floor).unwrap().force().y, (mass + 0.048) * G, 1.0);
    }
}

#[test]
fn a_sheet_slides_over_the_ground_as_far_as_coulomb_says() {
    let mut world = new_world();
    let floor = world.add_body(ground()).unwrap();
    let sheet = Cloth::grid([0.5, 0.5], [10, 10]).position([0.0, 0.0025, 0.0]).velocity([2.0, 0.0, 0.0]);
    let sheet = world.add_cloth(sheet).unwrap();
    run(&mut world, 1.0);
    let center = world.deformable(sheet).unwrap().center_of_mass();
    assert_within_percent("slide", center.x, 4.0 / (2.0 * 0.5 * G), 2.0);
    assert_near("height", center.y, 0.0025, 1e-4);
    assert_within_percent("weight", -world.body(floor).unwrap().force().y, 0.05 * G, 1.0);
}
