//! The ball joint.

use crate::support::*;
use ripplet::{Body, Joint, Quat, Shape, Vec3};

#[test]
fn a_pendulum_has_the_period_of_its_inertia() {
    let mut world = new_world();
    world.set_sleeping(false);
    let hook = world.add_body(Body::fixed(sphere(0.01)).position([0.0, 1.0, 0.0])).unwrap();
    let start = Quat::from_axis_angle(Vec3::Z, 0.05).rotate(-Vec3::Y);
    let bob = world.add_body(Body::dynamic(sphere(0.5)).position(start)).unwrap();
    world.add_joint(Joint::ball(hook, bob, Vec3::ZERO)).unwrap();
    let xs = record(&mut world, 10.0, |world| world.body(bob).unwrap().center_of_mass().x);
    let crossings = xs.windows(2).enumerate().filter(|(_, x)| x[0] > 0.0 && x[1] <= 0.0);
    let times: Vec<f32> = crossings.map(|(step, x)| (step as f32 + x[0] / (x[0] - x[1])) * DT).collect();
    let period = std::f32::consts::TAU * ((1.0 + 0.4 * 0.25) / G).sqrt();
    assert_within_percent("period", (times[4] - times[0]) / 4.0, period, 0.2);
    assert_within_percent("last amplitude", largest(xs[450..].iter().copied()), start.x, 2.0);
}

#[test]
fn each_joint_of_a_chain_carries_what_hangs_below_it() {
    let mut world = new_world();
    let mut above = world.add_body(Body::fixed(sphere(0.01)).position([0.0, 1.0, 0.0])).unwrap();
    let mut joints = Vec::new();
    for link in 0..10 {
        let (shape, top) = (Shape::capsule(0.02, 0.2).unwrap(), -0.2 * link as f32);
        let below = world.add_body(Body::dynamic(shape).mass(0.5).position([0.0, top - 0.1, 0.0])).unwrap();
        joints.push(world.add_joint(Joint::ball(above, below, [0.0, top, 0.0])).unwrap());
        above = below;
    }
    run(&mut world, 3.0);
    for (index, joint) in joints.into_iter().enumerate() {
        assert_within_percent(
            "force",
            world.joint(joint).unwrap().force().y,
            (10 - index) as f32 * 0.5 * G,
            1.0,
        );
    }
    assert_near("last link", world.body(above).unwrap().center_of_mass().y, -1.9, 0.005);
}
