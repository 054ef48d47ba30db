//! Rigid bodies and their contacts, against school mechanics.

use crate::support::*;
use ripplet::{Body, Quat, Shape, Vec3, vec3};

#[test]
fn a_thrown_body_follows_a_parabola() {
    let mut world = new_world();
    let ball = world.add_body(Body::dynamic(sphere(0.1)).velocity([3.0, 4.0, 0.0])).unwrap();
    run(&mut world, 1.0);
    let ball = world.body(ball).unwrap();
    assert_below("error in velocity", (ball.velocity() - vec3(3.0, 4.0 - G, 0.0)).length(), 1e-3);
    // Symplectic Euler is ahead by g·t·h/2, with substeps h of 1/240 s.
    assert_below(
        "error in position",
        (ball.center_of_mass() - vec3(3.0, 4.0 - 0.5 * G, 0.0)).length(),
        0.021,
    );
}

#[test]
fn every_shape_comes_to_rest_on_every_floor_with_its_weight() {
    let corners =
        (0..8).map(|n| vec3((n & 1) as f32, (n >> 1 & 1) as f32, (n >> 2) as f32) - Vec3::splat(0.5));
    let hull = Shape::convex_hull(&corners.collect::<Vec<_>>()).unwrap();
    let as_mesh = |shape: &Shape| {
        let mesh = shape.surface().unwrap();
        Shape::mesh(mesh.vertices(), mesh.triangles()).unwrap()
    };
    let (slab, lowered) = (cuboid([8.0, 1.0, 8.0]), [0.0, -0.5, 0.0]);
    let floors =
        [ground(), Body::fixed(as_mesh(&slab)).position(lowered), Body::fixed(slab).position(lowered)];
    let lying = Quat::from_axis_angle(Vec3::Z, std::f32::consts::FRAC_PI_2);
    for floor in floors {
        for shape in
            [sphere(0.5), Shape::capsule(0.5, 1.0).unwrap(), cuboid([1.0; 3]), as_mesh(&hull), hull.clone()]
        {
            let mut world = new_world();
            let floor = world.add_body(floor.clone()).unwrap();
            let body = Body::dynamic(shape).mass(10.0).position([0.1, 1.5, 0.3]).rotation(lying);
            let body = world.add_body(body).unwrap();
            run(&mut world, 2.0);
            assert_near("height", world.body(body).unwrap().center_of_mass().y, 0.5, 0.002);
            assert_within_percent("force on the floor", -world.body(floor).unwrap().force().y, 10.0 * G, 1.0);
            assert!(world.body(body).unwrap().is_sleeping());
        }
    }
}

#[test]
fn a_sliding_box_stops_where_coulomb_says_in_any_direction() {
    for angle in [0.0, 0.4, 2.3] {
        let mut world = new_world();
        world.add_body(ground().friction(0.8)).unwrap();
        let heading = Quat::from_axis_angle(Vec3::Y, angle).rotate(Vec3::X);
        let start = vec3(0.0, 0.1, 0.0);
        let body =
            Body::dynamic(cuboid([0.5, 0.2, 0.5])).friction(0.2).position(start).velocity(heading * 4.0);
        let body = world.add_body(body).unwrap();
        run(&mut world, 2.0);
        let expected = start + heading * (16.0 / (2.0 * 0.4 * G));
        assert_below("miss", (world.body(body).unwrap().center_of_mass() - expected).length(), 0.02);
    }
}

#[test]
fn a_box_holds_on_a_slope_below_its_angle_of_friction_and_slides_above() {
    for slope in [0.45_f32, 0.55] {
        let mut world = new_world();
        world.set_sleeping(false);
        let (sine, cosine) = (slope / (1.0 + slope * slope).sqrt(), 1.0 / (1.0 + slope * slope).sqrt());
        world.set_gravity([G * sine, -G * cosine, 0.0]).unwrap();
        world.add_body(ground()).unwrap();
        let body = world.add_body(Body::dynamic(cuboid([0.5, 0.2, 0.5])).position([0.0, 0.1, 0.0])).unwrap();
        run(&mut world, 2.0);
        let expected = largest([0.0, 2.0 * G * (sine - 0.5 * cosine)]);
        assert_near("slide", world.body(body).unwrap().center_of_mass().x, expected, 0.001 + 0.02 * expected);
    }
}

#[test]
fn an_off_centre_collision_conserves_momentum_and_adds_no_energy() {
    let mut world = weightless_world();
    let tilted = Quat::from_axis_angle(vec3(1.0, 2.0, 3.0), 0.7);
    world
        .add_body(
            Body::dynamic(cuboid([0.5; 3])).mass(2.0).position([-1.0, 0.2, 0.1]).velocity([3.0, 0.0, 0.0]),
        )
        .unwrap();
    let struck = world.add_body(Body::dynamic(cuboid([0.5; 3])).mass(3.0).rotation(tilted)).unwrap();
    run(&mut world, 1.0);
    assert!(world.body(struck).unwrap().velocity().x > 0.3);
    assert_below("error in momentum", (world.momentum() - vec3(6.0, 0.0, 0.0)).length(), 1e-4);
    assert_below("energy", world.energy() as f32, 9.0);
}

#[test]
fn a_kinematic_lift_carries_a_box_and_is_not_slowed() {
    let mut world = new_world();
    let rising = [0.2, 0.5, 0.0];
    let lift = world.add_body(Body::kinematic(cuboid([2.0, 0.2, 2.0])).velocity(rising)).unwrap();
    let load =
        world.add_body(Body::dynamic(cuboid([0.4; 3])).position([0.0, 0.3, 0.0]).velocity(rising)).unwrap();
    run(&mut world, 3.0);
    assert_below(
        "lift's error",
        (world.body(lift).unwrap().center_of_mass() - vec3(0.6, 1.5, 0.0)).length(),
        1e-5,
    );
    assert_below(
        "load's error",
        (world.body(load).unwrap().center_of_mass() - vec3(0.6, 1.8, 0.0)).length(),
        0.002,
    );
}

#[test]
fn a_sleeping_stack_wakes_when_it_is_hit() {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let stack = [0.25, 0.75]
        .map(|y| world.add_body(Body::dynamic(cuboid([0.5; 3])).position([0.0, y, 0.0])).unwrap());
    run(&mut world, 1.5);
    assert!(stack.iter().all(|&cube| world.body(cube).unwrap().is_sleeping()));
    world.add_body(Body::dynamic(sphere(0.3)).position([-1.0, 0.9, 0.0]).velocity([8.0, 0.0, 0.0])).unwrap();
    run(&mut world, 1.0);
    assert!(world.body(stack[1]).unwrap().center_of_mass().x > 0.5);
}

#[test]
fn a_hard_island_takes_its_own_substeps_and_leaves_the_others_theirs() {
    let tumble = |with_hard_island: bool| {
        let mut world = new_world();
        world.add_body(ground()).unwrap();
        let dice =
            Body::dynamic(cuboid([0.3; 3])).position([20.0, 1.0, 0.0]).angular_velocity([3.0, 1.0, 2.0]);
        let dice = world.add_body(dice).unwrap();
        let top = with_hard_island.then(|| {
            world.add_body(Body::dynamic(cuboid([1.0; 3])).mass(1.0).position([0.0, 0.5, 0.0])).unwrap();
            world.add_body(Body::dynamic(cuboid([1.0; 3])).mass(1000.0).position([0.0, 1.5, 0.0])).unwrap()
        });
        run(&mut world, 3.0);
        if let Some(top) = top {
            assert_near("height of 1000 kg on 1 kg", world.body(top).unwrap().center_of_mass().y, 1.5, 0.01);
        }
        world.body(dice).unwrap().center_of_mass()
    };
    assert_eq!(tumble(true), tumble(false));
}

#[test]
fn what_rolls_slowly_keeps_its_speed() {
    let lying = Quat::from_axis_angle(Vec3::X, std::f32::consts::FRAC_PI_2);
    for shape in [sphere(0.5), Shape::capsule(0.5, 1.0).unwrap()] {
        for ground_first in [true, false] {
            let mut world = new_world();
            let rolling = Body::dynamic(shape.clone()).rotation(lying).position([0.0, 0.5, 0.0]);
            let mut bodies =
                [ground(), rolling.velocity([0.05, 0.0, 0.0]).angular_velocity([0.0, 0.0, -0.1])];
            bodies.rotate_left(usize::from(!ground_first));
            let roller = bodies.map(|body| world.add_body(body).unwrap())[usize::from(ground_first)];
            run(&mut world, 10.0);
            assert_within_percent("distance", center(&world, roller).x, 0.5, 1.0);
            assert_near("height", center(&world, roller).y, 0.5, 1e-3);
        }
    }
}

#[test]
fn a_thousand_separate_stacks_stand_with_the_same_bits_on_any_thread_count() {
    let hashes = [1, 2, 5].map(|threads| {
        let mut world = new_world();
        world.set_threads(threads).unwrap();
        let floor = world.add_body(ground()).unwrap();
        for (site, level) in (0..1000).flat_map(|site| (0..3).map(move |level| (site, level))) {
            let place = [(site % 32) as f32 * 2.0, level as f32 * 1.05 + 0.55, (site / 32) as f32 * 2.0];
            world.add_body(Body::dynamic(cuboid([1.0; 3])).mass(1.0).position(place)).unwrap();
        }
        run(&mut world, 1.0);
        assert_within_percent("weight", -world.body(floor).unwrap().force().y, 3000.0 * G, 1.0);
        world.state_hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}
