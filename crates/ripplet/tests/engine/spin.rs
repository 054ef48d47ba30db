//! Spinning and rolling.

use crate::support::*;
use ripplet::{Body, Joint, Quat, Shape, Vec3, vec3};

#[test]
fn a_free_top_keeps_its_angular_momentum_and_flips_about_its_middle_axis() {
    for (axis, flips) in [(Vec3::X, false), (Vec3::Y, true), (Vec3::Z, false)] {
        let mut world = weightless_world();
        let book = Body::dynamic(cuboid([0.3, 0.2, 0.05])).angular_velocity(axis * 10.0 + Vec3::splat(0.1));
        let book = world.add_body(book).unwrap();
        let (momentum, energy) = (world.body(book).unwrap().angular_momentum(), world.energy() as f32);
        let readings = record(&mut world, 20.0, |world| {
            let book = world.body(book).unwrap();
            ((book.angular_momentum() - momentum).length(), book.pose().rotation.rotate(axis).dot(axis))
        });
        assert_below(
            "change of angular momentum",
            largest(readings.iter().map(|reading| reading.0)),
            0.005 * momentum.length(),
        );
        assert_within_percent("energy", world.energy() as f32, energy, 0.1);
        assert_near(
            "the axis at its furthest",
            largest(readings.iter().map(|reading| -reading.1)),
            if flips { 1.0 } else { -1.0 },
            0.01,
        );
    }
}

#[test]
fn a_gyroscope_precesses_at_its_torque_over_its_angular_momentum() {
    let mut world = new_world();
    let (radius, arm, rate) = (0.2, 0.1, 100.0);
    let expected = G * arm / (0.5 * radius * radius * rate);
    let stand = add_frame(&mut world);
    let level = Quat::from_axis_angle(Vec3::Z, std::f32::consts::FRAC_PI_2);
    let wheel =
        Body::dynamic(Shape::cylinder(radius, 0.02).unwrap()).rotation(level).position([arm, 0.0, 0.0]);
    let wheel = world
        .add_body(wheel.angular_velocity([rate, expected, 0.0]).velocity([0.0, 0.0, -expected * arm]))
        .unwrap();
    world.add_joint(Joint::ball(stand, wheel, Vec3::ZERO)).unwrap();
    let start = world.energy();
    let (xs, gains): (Vec<f32>, Vec<f32>) =
        record(&mut world, 30.0, |world| (center(world, wheel).x, (world.energy() - start) as f32))
            .into_iter()
            .unzip();
    assert_within_percent("rate of precession", std::f32::consts::TAU / period(&xs), expected, 1.0);
    assert_below("energy gained", largest(gains), 0.01);
}

#[test]
fn a_sliding_ball_rolls_on_at_five_sevenths_of_its_speed() {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let throw = vec3(4.2, 0.0, -5.6);
    let ball = world.add_body(Body::dynamic(sphere(0.1)).position([0.0, 0.1, 0.0]).velocity(throw)).unwrap();
    run(&mut world, 3.0);
    assert_below("error in velocity", (velocity(&world, ball) - throw * (5.0 / 7.0)).length(), 0.02);
    assert_within_percent("spin", spin(&world, ball).length(), 50.0, 0.5);
}

#[test]
fn rolling_resistance_slows_a_ball_and_holds_it_on_a_gentler_slope() {
    for (slope, speed) in [(0.0, 2.0), (0.04, 0.0), (0.08, 0.0)] {
        let mut world = new_world();
        world.set_sleeping(false);
        world.set_gravity([slope * G, -G, 0.0]).unwrap();
        world.add_body(ground()).unwrap();
        let ball = Body::dynamic(sphere(0.1)).rolling_resistance(0.05).position([0.0, 0.1, 0.0]);
        let ball = world
            .add_body(ball.velocity(Vec3::X * speed).angular_velocity(Vec3::Z * (-10.0 * speed)))
            .unwrap();
        run(&mut world, 3.0);
        let expected = largest([0.0, 3.0 * speed + 4.5 * (slope - 0.05) * G * 5.0 / 7.0]);
        assert_near("travel", center(&world, ball).x, expected, 0.001 + 0.01 * expected);
    }
}
