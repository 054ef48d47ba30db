//! Ropes and rods against statics, and under loads far heavier than themselves.

use crate::support::*;
use ripplet::{Anchor, Body, Fill, Pins, Quat, Rope, Shape, Vec3, vec3};
use std::f32::consts::{FRAC_PI_2, PI};

#[test]
fn a_light_rope_stretches_by_its_stiffness_whatever_the_segments_the_step_and_the_effort() {
    for (segments, rate, effort) in [10, 20, 80]
        .into_iter()
        .flat_map(|n| [30.0, 60.0, 240.0].into_iter().flat_map(move |rate| [(n, rate, 1.0), (n, rate, 4.0)]))
    {
        let mut world = new_world();
        let rope = Rope::between(Vec3::ZERO, -Vec3::Y, segments).linear_density(0.01).stretch_stiffness(1e4);
        let rope = world.add_rope(rope.pin(Pins::Vertices(vec![0])).effort(effort)).unwrap();
        let load = Body::dynamic(sphere(0.06)).mass(10.0).linear_damping(20.0).position([0.0, -1.06, 0.0]);
        let load = world.add_body(load).unwrap();
        world.attach(rope, segments, load).unwrap();
        settle(&mut world, rate, 1.0);
        assert_within_percent("extension", -1.06 - center(&world, load).y, 10.0 * G / 1e4, 5.0);
        assert_within_percent(
            "load on the pin",
            -world.deformable(rope).unwrap().pin_force().y,
            10.01 * G,
            1.0,
        );
    }
}

#[test]
fn a_slack_rope_hangs_in_a_catenary() {
    // With y = a·cosh(x/a), a span of 2 m takes 2a·sinh(1/a) of rope.
    let a = 0.6;
    let mut world = new_world();
    let rope = Rope::between(-Vec3::X, Vec3::X, 60).length(2.0 * a * libm::sinhf(1.0 / a));
    let rope = world.add_rope(rope.pin(Pins::Ends).drag(4.0)).unwrap();
    run(&mut world, 5.0);
    let height = |x: f32| a * (libm::coshf(x / a) - libm::coshf(1.0 / a));
    let errors = points(&world, rope).iter().map(|point| (point.y - height(point.x)).abs());
    assert_below("error over the sag", largest(errors) / -height(0.0), 0.01);
    assert_within_percent("least tension", world.deformable(rope).unwrap().tensions()[30], 0.05 * G * a, 1.0);
}

#[test]
fn a_clamped_rod_sags_as_beam_theory_says() {
    for segments in [10, 40] {
        let mut world = new_world();
        let wall = add_frame(&mut world);
        let rod =
            Rope::between(Vec3::ZERO, Vec3::X, segments).linear_density(0.5).bend_stiffness(20.0).drag(30.0);
        let rod = world.add_rope(rod).unwrap();
        world.attach(rod, 0, Anchor::Clamp(wall)).unwrap();
        run(&mut world, 2.0);
        // w·L⁴ / 8EI
        assert_within_percent("sag", -points(&world, rod)[segments as usize].y, 0.5 * G / 160.0, 3.0);
    }
}

#[test]
fn a_rod_twists_by_its_torque_and_length_over_its_rigidity() {
    // More than a whole turn, too.
    for (segments, torque) in [(8, 0.5), (40, 0.5), (40, 9.0)] {
        let mut world = weightless_world();
        let wall = add_frame(&mut world);
        let rod =
            Rope::between(Vec3::ZERO, Vec3::X * 2.0, segments).bend_stiffness(20.0).twist_stiffness(2.0);
        let rod = world.add_rope(rod).unwrap();
        let wheel = Body::dynamic(sphere(0.1)).mass(5.0).angular_damping(14.0).position([2.1, 0.0, 0.0]);
        let wheel = world.add_body(wheel).unwrap();
        world.attach(rod, 0, Anchor::Clamp(wall)).unwrap();
        world.attach(rod, segments, Anchor::Clamp(wheel)).unwrap();
        for _ in 0..180 {
            world.apply_torque(wheel, [torque, 0.0, 0.0]).unwrap();
            world.step(DT).unwrap();
        }
        let up = world.body(wheel).unwrap().pose().rotation.rotate(Vec3::Y);
        let expected = torque * 2.0 / 2.0;
        let angle = libm::atan2f(up.z, up.y) + 2.0 * PI * (expected / (2.0 * PI)).round();
        assert_within_percent("twist", angle, expected, 1.0);
    }
}

#[test]
fn a_rod_that_keeps_its_shape_stays_bent_and_another_springs_straight() {
    let arc: Vec<Vec3> =
        (0..=20).map(|at| libm::sincosf(at as f32 * PI / 20.0)).map(|(y, x)| vec3(x, y, 0.0) * 0.2).collect();
    for (keeps, span) in [(true, 0.4), (false, 0.2 * PI)] {
        let mut world = weightless_world();
        let rod =
            world.add_rope(Rope::through(&arc).bend_stiffness(0.1).keep_shape(keeps).damping(20.0)).unwrap();
        run(&mut world, 2.0);
        assert_within_percent("span", (points(&world, rod)[20] - points(&world, rod)[0]).length(), span, 1.0);
        assert_below("momentum", world.momentum().length(), 1e-5);
    }
}

#[test]
fn a_heavy_pendulum_on_a_light_rope_keeps_its_length_and_gains_no_energy() {
    let mut world = new_world();
    let rope = world
        .add_rope(
            Rope::between(Vec3::ZERO, Vec3::X, 40)
                .linear_density(0.01)
                .stretch_stiffness(1e7)
                .pin(Pins::Vertices(vec![0])),
        )
        .unwrap();
    let bob = world.add_body(Body::dynamic(sphere(0.1)).mass(200.0).position([1.0, 0.0, 0.0])).unwrap();
    world.attach(rope, 40, bob).unwrap();
    let readings = record(&mut world, 5.0, |world| (center(world, bob), world.energy() as f32));
    assert_below("length", largest(readings.iter().map(|reading| reading.0.length())), 1.005);
    assert_below("energy", largest(readings.iter().map(|reading| reading.1)), 0.01 * 200.0 * G);
    assert_below("first swing", -largest(readings[60..100].iter().map(|reading| reading.0.y)), 0.15);
}

/// The two ropes of a bridge 4 m long, whose segments weigh 10 g.
fn bridge(world: &mut ripplet::World) -> [ripplet::DeformableId; 2] {
    let rope =
        |z: f32| Rope::between([-2.0, 0.0, z], [2.0, 0.0, z], 40).linear_density(0.1).stretch_stiffness(1e5);
    [-0.2, 0.2].map(|z| world.add_rope(rope(z).pin(Pins::Ends).drag(5.0)).unwrap())
}

#[test]
fn two_ropes_carry_a_body_a_thousand_times_a_segments_mass_with_the_sag_of_statics() {
    for mass in [10.0, 100.0] {
        let mut world = new_world();
        let ropes = bridge(&mut world);
        let log = Body::dynamic(cuboid([0.15, 0.05, 0.6]))
            .mass(mass)
            .linear_damping(5.0)
            .position([0.0, 0.04, 0.0]);
        let log = world.add_body(log).unwrap();
        run(&mut world, 4.0);
        // Each half of each rope slopes at θ and is stretched by θ²/2, so it bears EA·θ³/2.
        let slope = libm::cbrtf((mass + 0.4) * G / (2.0 * 1e5) * 4.0 / 3.85);
        assert_within_percent("sag", 0.03 - center(&world, log).y, 1.925 * slope, 3.0);
        let held: f32 = ropes.iter().map(|&rope| -world.deformable(rope).unwrap().pin_force().y).sum();
        assert_within_percent("load on the pins", held, (mass + 0.8) * G, 1.0);
        assert_below("speed", velocity(&world, log).length(), 0.01);
    }
}

#[test]
fn a_bridge_of_planks_carries_a_body_a_thousand_times_a_segments_mass() {
    let mut world = new_world();
    let ropes = bridge(&mut world);
    let mut planks = Vec::new();
    for vertex in (2..40).step_by(2) {
        let plank = Body::dynamic(cuboid([0.17, 0.03, 0.5])).mass(0.5).position([
            0.1 * vertex as f32 - 2.0,
            0.0,
            0.0,
        ]);
        planks.push(world.add_body(plank).unwrap());
        ropes.iter().for_each(|&rope| world.attach(rope, vertex, planks[planks.len() - 1]).unwrap());
    }
    let load = world
        .add_body(
            Body::dynamic(cuboid([0.5, 0.2, 0.3])).mass(10.0).linear_damping(3.0).position([0.0, 0.5, 0.0]),
        )
        .unwrap();
    run(&mut world, 5.0);
    let held = mean(record(&mut world, 2.0, |world| {
        ropes.iter().map(|&rope| -world.deformable(rope).unwrap().pin_force().y).sum()
    }));
    assert_within_percent("load on the pins", held, (10.0 + 9.5 + 0.8) * G, 2.0);
    assert_near(
        "height over the middle plank",
        center(&world, load).y - center(&world, planks[9]).y,
        0.125,
        0.015,
    );
    let hitch = world.body(planks[9]).unwrap().pose().to_world(vec3(0.0, 0.0, 0.2));
    assert_below("gap at a tie", (points(&world, ropes[1])[20] - hitch).length(), 0.002);
}

#[test]
fn a_rope_over_a_post_holds_or_slips_as_the_capstan_equation_says() {
    let limit = libm::expf(0.3 * PI);
    for (ratio, slips) in [(0.85 * limit, false), (1.3 * limit, true)] {
        let mut world = new_world();
        let post = Body::fixed(Shape::capsule(0.095, 0.5).unwrap())
            .rotation(Quat::from_axis_angle(Vec3::X, FRAC_PI_2));
        world.add_body(post.friction(0.3)).unwrap();
        let over =
            (0..=30).map(|at| libm::sincosf(at as f32 * PI / 30.0)).map(|(y, x)| vec3(x, y, 0.0) * 0.1);
        let path: Vec<Vec3> =
            [vec3(0.1, -0.6, 0.0)].into_iter().chain(over).chain([vec3(-0.1, -0.6, 0.0)]).collect();
        let rope =
            world.add_rope(Rope::through(&path).segments(75).linear_density(0.01).friction(0.3)).unwrap();
        let [heavy, _] = [(0.1, ratio, 0), (-0.1, 1.0, 75)].map(|(x, mass, vertex)| {
            let weight =
                world.add_body(Body::dynamic(sphere(0.03)).mass(mass).position([x, -0.63, 0.0])).unwrap();
            world.attach(rope, vertex, weight).unwrap();
            weight
        });
        run(&mut world, 0.25);
        let before = velocity(&world, heavy).y;
        run(&mut world, 0.25);
        let expected = if slips { G * (ratio - limit) / (ratio + limit) } else { 0.0 };
        assert_near("acceleration", (before - velocity(&world, heavy).y) / 0.25, expected, 0.15);
        assert!(
            slips || velocity(&world, heavy).length() < 0.002,
            "it creeps at {:?}",
            velocity(&world, heavy)
        );
    }
}

#[test]
fn a_rope_floats_or_sinks_by_its_density_and_the_tank_carries_it() {
    for (density, floats) in [(500.0, true), (2000.0, false)] {
        let mut world = new_world();
        let tank = add_tank(&mut world, 0.4);
        let rope = Rope::between([-0.12, 0.12, 0.0], [0.12, 0.12, 0.0], 8).radius(0.015);
        let rope = world.add_rope(rope.linear_density(density * PI * 0.015 * 0.015)).unwrap();
        let water = add_water(&mut world, 0.025, &pool(0.4, 0.25));
        run(&mut world, 3.0);
        let weight = mean(record(&mut world, 1.0, |world| -world.body(tank).unwrap().force().y));
        let rope = world.deformable(rope).unwrap();
        assert_near("height", rope.center_of_mass().y, if floats { 0.25 } else { 0.015 }, 0.0125);
        assert_within_percent(
            "weight beyond the water's",
            weight - world.fluid(water).unwrap().mass() * G,
            rope.mass() * G,
            25.0,
        );
    }
}

#[test]
fn water_that_hits_a_free_rope_shares_its_momentum() {
    let mut world = weightless_world();
    let rope = world.add_rope(Rope::between(Vec3::Y * -0.1, Vec3::Y * 0.1, 10)).unwrap();
    add_water(&mut world, 0.02, &Fill::new(cuboid([0.2; 3])).position([-0.15, 0.0, 0.0]).velocity(Vec3::X));
    run(&mut world, 0.3);
    assert_within_percent("momentum", world.momentum().x, 8.0, 0.01);
    assert!(world.deformable(rope).unwrap().velocity().x > 0.7);
}
