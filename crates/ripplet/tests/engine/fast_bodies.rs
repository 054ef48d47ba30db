//! Fast bodies hit what is in their way, and only that.

use crate::support::*;
use ripplet::{Body, Quat, Shape, Vec3, vec3};

fn sheet(half: f32) -> Shape {
    let corners = [[-half, 0.0, -half], [half, 0.0, -half], [half, 0.0, half], [-half, 0.0, half]];
    Shape::mesh(&corners.map(Vec3::from), &[[0, 2, 1], [0, 3, 2]]).unwrap()
}

#[test]
fn a_bullet_never_crosses_a_thin_wall() {
    let upright = Quat::from_axis_angle(Vec3::Z, std::f32::consts::FRAC_PI_2);
    for (wall, bullet) in [(cuboid([2.0, 0.005, 2.0]), sphere(0.02)), (sheet(1.0), cuboid([0.04; 3]))] {
        for distance in (0..100).map(|index| 10.0 + 0.05 * index as f32) {
            let mut world = weightless_world();
            world.add_body(Body::fixed(wall.clone()).rotation(upright)).unwrap();
            let bullet =
                Body::dynamic(bullet.clone()).position([-distance, 0.1, 0.3]).velocity([300.0, 0.0, 0.0]);
            let bullet = world.add_body(bullet).unwrap();
            let furthest = largest(record(&mut world, 0.25, |world| center(world, bullet).x));
            assert!((-0.03..-0.015).contains(&furthest), "from {distance} m it reached {furthest}");
        }
    }
}

#[test]
fn a_thin_body_that_hits_a_thin_wall_askew_stays_on_its_side() {
    let upright = Quat::from_axis_angle(Vec3::Z, std::f32::consts::FRAC_PI_2);
    let shapes = [Shape::capsule(0.025, 0.7).unwrap(), cuboid([1.0, 0.02, 0.1])];
    for (wall, shape) in [cuboid([80.0, 0.005, 80.0]), sheet(40.0)]
        .iter()
        .flat_map(|wall| shapes.iter().map(move |shape| (wall, shape)))
    {
        for throw in (0..40).map(|throw| throw as f32) {
            let mut world = new_world();
            world.add_body(Body::fixed(wall.clone()).rotation(upright)).unwrap();
            let askew = Quat::from_axis_angle(vec3(throw % 3.0 - 1.0, throw % 5.0 - 2.0, 0.5), throw);
            let body =
                Body::dynamic(shape.clone()).position([-3.0 - 0.113 * throw, 0.0, 0.0]).rotation(askew);
            let body = world.add_body(body.velocity([30.0, 0.0, 0.0])).unwrap();
            assert_below("furthest", largest(record(&mut world, 0.6, |world| center(world, body).x)), 0.0);
        }
    }
}

#[test]
fn two_bullets_meet_head_on() {
    let mut world = weightless_world();
    let bullet = |side: f32| {
        Body::dynamic(sphere(0.05)).mass(1.0).position([5.0 * side, 0.0, 0.0]).velocity([
            -200.0 * side,
            0.0,
            0.0,
        ])
    };
    let [left, right] = [-1.0, 1.0].map(|side| world.add_body(bullet(side).continuous(true)).unwrap());
    assert!(
        record(&mut world, 1.0, |world| center(world, left).x < center(world, right).x)
            .into_iter()
            .all(|apart| apart)
    );
    assert_below("speed", largest([left, right].map(|body| velocity(&world, body).length())), 2.0);
    assert_below("momentum", world.momentum().length(), 0.01);
}

#[test]
fn a_tilted_slab_that_falls_on_two_triangles_comes_to_rest_on_them() {
    let mut world = new_world();
    world.add_body(Body::fixed(sheet(10.0))).unwrap();
    let tilt = Quat::from_axis_angle(Vec3::Z, 30_f32.to_radians());
    let slab = world
        .add_body(Body::dynamic(cuboid([1.0, 0.06, 1.0])).rotation(tilt).position([0.0, 10.0, 0.0]))
        .unwrap();
    run(&mut world, 5.0);
    assert_near("height", center(&world, slab).y, 0.03, 0.005);
}

#[test]
fn a_bullet_that_misses_flies_on() {
    for distance in (0..20).map(|index| 3.0 + 0.25 * index as f32) {
        let mut world = weightless_world();
        world.add_body(Body::fixed(sphere(0.5))).unwrap();
        let shot = vec3(200.0, 200.0, 0.0);
        let bullet = Body::dynamic(sphere(0.02)).position([-distance, 0.8 - distance, 0.0]).velocity(shot);
        let bullet = world.add_body(bullet).unwrap();
        run(&mut world, 0.1);
        assert_eq!(velocity(&world, bullet), shot);
    }
}

#[test]
fn what_is_struck_or_bounces_within_a_step_stays_in_its_box() {
    let mut world = weightless_world();
    world.add_body(Body::fixed(cuboid([1.0; 3]).hollow().unwrap())).unwrap();
    let ball =
        |position: [f32; 3]| Body::dynamic(sphere(0.05)).restitution(1.0).friction(0.0).position(position);
    let balls =
        [ball([-0.3, 0.0, 0.01]).velocity([150.0, 20.0, 0.0]), ball([0.2, 0.05, 0.0]), ball([0.0, 0.3, 0.2])];
    let balls = balls.map(|ball| world.add_body(ball).unwrap());
    let energy = world.energy() as f32;
    let reach =
        record(&mut world, 5.0, |world| largest(balls.map(|ball| center(world, ball).abs().max_element())));
    assert_below("furthest from the middle", largest(reach), 0.5);
    assert_below("energy", world.energy() as f32, 1.01 * energy);
}

#[test]
fn a_ricochet_hits_a_moving_plate_on_request() {
    let mut world = weightless_world();
    world.add_body(Body::fixed(cuboid([0.1, 2.0, 2.0])).position([0.5, 0.0, 0.0])).unwrap();
    let plate = Body::dynamic(cuboid([0.01, 2.0, 2.0])).position([-0.5, 0.0, 0.0]).velocity([0.0, 0.1, 0.0]);
    let plate = world.add_body(plate).unwrap();
    let bullet = Body::dynamic(sphere(0.02)).restitution(0.9).velocity([300.0, 0.0, 0.0]).continuous(true);
    let bullet = world.add_body(bullet).unwrap();
    assert!(
        record(&mut world, 1.0, |world| center(world, bullet).x > center(world, plate).x)
            .into_iter()
            .all(|inside| inside)
    );
    assert!(velocity(&world, plate).x < -0.1);
}

fn askew(throw: u32) -> Quat {
    let angle = throw as f32;
    Quat::from_axis_angle(vec3(libm::sinf(angle), libm::cosf(angle), 0.5), angle)
}

#[test]
fn slender_bodies_gain_no_energy_from_the_ground() {
    let rods = [(0.005, 0.7), (0.02, 0.7), (0.015, 2.0)]
        .map(|(radius, length)| Shape::capsule(radius, length).unwrap());
    let others =
        [cuboid([0.01, 0.7, 0.01]), cuboid([0.04, 1.0, 0.005]), Shape::cylinder(0.004, 0.18).unwrap()];
    for shape in rods.iter().chain(&others) {
        for (speed, friction) in [(0.0, 0.5), (10.0, 0.5), (10.0, 0.0)] {
            let gains = (0..40).map(|throw| {
                let mut world = new_world();
                world.add_body(ground()).unwrap();
                let rod = Body::dynamic(shape.clone()).friction(friction).rotation(askew(throw));
                world
                    .add_body(
                        rod.position([0.0, 2.0 + 0.02 * throw as f32, 0.0]).velocity([speed, -speed, 0.0]),
                    )
                    .unwrap();
                let start = world.energy();
                largest(record(&mut world, 3.0, |world| (world.energy() / start) as f32))
            });
            assert_below(
                &format!("energy of {:?} at {speed} m/s, friction {friction}", shape.kind()),
                largest(gains),
                1.01,
            );
        }
    }
}

#[test]
fn thin_bodies_that_whirl_do_not_cross_a_thin_wall() {
    let coin = Shape::cylinder(0.02, 0.003).unwrap();
    for shape in [coin, cuboid([0.1, 1.0, 0.02]), Shape::capsule(0.005, 0.7).unwrap()] {
        for (speed, throw) in
            [30.0, 100.0, 300.0].into_iter().flat_map(|speed| (0..40).map(move |throw| (speed, throw)))
        {
            let mut world = weightless_world();
            world.add_body(Body::fixed(cuboid([0.005, 1000.0, 1000.0]))).unwrap();
            let body = Body::dynamic(shape.clone()).rotation(askew(throw)).position([
                -3.0 - 0.05 * throw as f32,
                0.0,
                0.0,
            ]);
            let whirl = askew(throw + 7).rotate(Vec3::X) * 50.0;
            let body = world.add_body(body.velocity([speed, 0.0, 0.0]).angular_velocity(whirl)).unwrap();
            run(&mut world, 1.0);
            assert!(center(&world, body).x < 0.0, "{:?} at {speed} m/s, throw {throw}", shape.kind());
        }
    }
}

#[test]
fn a_ball_let_go_in_a_long_step_stays_on_the_floor() {
    for (rate, radius, height) in [(1.0, 0.1, 0.3), (2.0, 0.1, 0.3), (10.0, 0.01, 0.045)] {
        let mut world = new_world();
        world.add_body(Body::fixed(cuboid([1.0, 0.01, 1.0])).position([0.0, -0.005, 0.0])).unwrap();
        let ball = world.add_body(Body::dynamic(sphere(radius)).position([0.0, height, 0.0])).unwrap();
        settle(&mut world, rate, 3.0);
        assert_within_percent("height", center(&world, ball).y, radius, 20.0);
    }
}
