//! Limits, springs, motors and friction, in SI units.

use crate::support::*;
use ripplet::{Body, BodyId, Joint, JointAxis, JointId, Quat, Vec3, World, vec3};
use std::f32::consts::TAU;

/// A 3 kg bar, a metre long, hinged at one end so that it starts level.
fn arm(world: &mut World, drive: impl Fn(Joint) -> Joint) -> (BodyId, JointId) {
    let wall = add_frame(world);
    let bar =
        world.add_body(Body::dynamic(cuboid([1.0, 0.02, 0.02])).mass(3.0).position([0.5, 0.0, 0.0])).unwrap();
    (bar, world.add_joint(drive(Joint::hinge(wall, bar, Vec3::ZERO, Vec3::Z))).unwrap())
}
const INERTIA: f32 = 1.0;
const MOMENT: f32 = 1.5 * G;

fn angle(world: &World, hinge: JointId) -> f32 {
    world.joint(hinge).unwrap().position(JointAxis::TurnX)
}

#[test]
fn a_spring_has_its_period_and_keeps_its_energy() {
    let mut world = new_world();
    let rail = add_frame(&mut world);
    let weight = world.add_body(Body::dynamic(sphere(0.1)).mass(2.0)).unwrap();
    world.add_joint(Joint::slider(rail, weight, Vec3::ZERO, Vec3::Y).spring(200.0, 0.0)).unwrap();
    let sag = 2.0 * G / 200.0;
    let heights = record(&mut world, 10.0, |world| center(world, weight).y + sag);
    assert_within_percent("period", period(&heights), TAU * 0.1, 0.2);
    assert_within_percent("last amplitude", largest(heights[500..].iter().copied()), sag, 2.0);

    assert_near("energy", world.energy() as f32, 0.0, 0.03 * 2.0 * G * sag);

    let mut world = weightless_world();
    let (_, hinge) = arm(&mut world, |hinge| hinge.spring(25.0, 0.5).rest(0.5));
    let angles = record(&mut world, 6.0, |world| angle(world, hinge) - 0.5);
    assert_within_percent(
        "period of a torsion spring",
        period(&angles),
        TAU / (25.0 / INERTIA - 0.0625).sqrt(),
        0.3,
    );
    // The envelope is e^(−c·t/2I), and the fifth peak comes after nine half periods.
    assert_within_percent("fifth peak", largest(angles[320..].iter().copied()), 0.5 * 0.2429, 3.0);
}

#[test]
fn a_spring_of_any_stiffness_sags_by_its_load_at_any_rate() {
    for (stiffness, rate) in [(1e3, 30.0), (1e5, 60.0), (1e7, 60.0), (1e5, 240.0)] {
        let mut world = new_world();
        let hook = add_frame(&mut world);
        let weight =
            world.add_body(Body::dynamic(sphere(0.1)).mass(10.0).position([0.0, -0.1, 0.0])).unwrap();
        let spring = Joint::distance(hook, weight, Vec3::ZERO, [0.0, -0.1, 0.0]).spring(stiffness, 200.0);
        world.add_joint(spring).unwrap();
        world.set_sleeping(false);
        record_at(&mut world, rate, 3.0, |_| ());
        assert_within_percent("sag", -0.1 - center(&world, weight).y, 10.0 * G / stiffness, 1.0);
    }
}

#[test]
fn a_loaded_motor_stalls_at_its_cap() {
    let mut world = new_world();
    let damped = |hinge: Joint| hinge.velocity_motor(1.0, 0.5 * MOMENT).spring(0.0, 4.0);
    let (bar, hinge) = arm(&mut world, damped);
    run(&mut world, 8.0);
    // It sinks until the weight's moment is the cap: cos θ = ½.
    assert_near("angle", angle(&world, hinge), -TAU / 6.0, 0.01);
    assert_within_percent("torque", world.joint(hinge).unwrap().torque().z, 0.5 * MOMENT, 1.0);
    world.change_joint(hinge, |hinge| hinge.velocity_motor(1.0, 1.1 * MOMENT + 4.0)).unwrap();
    run(&mut world, 1.0);
    assert_within_percent("speed within the cap", spin(&world, bar).z, 1.0, 0.5);
}

#[test]
fn a_capped_motor_accelerates_by_its_torque_over_the_inertia() {
    let mut world = weightless_world();
    let (bar, _) = arm(&mut world, |hinge| hinge.velocity_motor(100.0, 2.0));
    run(&mut world, 1.0);
    assert_within_percent("spin", spin(&world, bar).z, 2.0 / INERTIA, 1.0);
}

#[test]
fn a_position_motor_reaches_its_target_within_its_speed_and_holds_it() {
    for (target, max_speed, max_force) in [(1.0, 2.0, 1000.0), (8.0, f32::INFINITY, 4.0 * MOMENT)] {
        let mut world = new_world();
        let (bar, hinge) = arm(&mut world, |hinge| hinge.position_motor(target, max_speed, max_force));
        let readings = record(&mut world, 2.0, |world| (angle(world, hinge), spin(world, bar).z));
        assert_below("greatest angle", largest(readings.iter().map(|reading| reading.0)), target + 0.01);
        assert!(largest(readings.iter().map(|reading| reading.1)) <= 1.01 * max_speed);
        assert_near("angle", angle(&world, hinge), target, 0.002);
    }
}

#[test]
fn friction_holds_without_creep_and_then_slips_at_its_torque() {
    let mut world = new_world();
    world.set_sleeping(false);
    let (bar, hinge) = arm(&mut world, |hinge| hinge.friction(1.05 * MOMENT));
    run(&mut world, 10.0);
    assert_near("angle", angle(&world, hinge), 0.0, 1e-3);
    world.change_joint(hinge, |hinge| hinge.friction(0.9 * MOMENT)).unwrap();
    run(&mut world, 0.2);
    assert_within_percent("spin", -spin(&world, bar).z, 0.1 * MOMENT * 0.2 / INERTIA, 2.0);
}

#[test]
fn limits_stop_a_hinge_and_a_slider_and_carry_the_load() {
    let mut world = new_world();
    let (_, hinge) = arm(&mut world, |hinge| hinge.limits(-0.5, 0.1));
    let rail = add_frame(&mut world);
    let block = world
        .add_body(Body::dynamic(cuboid([0.2; 3])).position([5.0, 0.0, 0.0]).velocity([0.0, 30.0, 0.0]))
        .unwrap();
    let slider =
        world.add_joint(Joint::slider(rail, block, [5.0, 0.0, 0.0], Vec3::Y).limits(-0.3, 0.4)).unwrap();
    let readings = record(&mut world, 2.0, |world| (angle(world, hinge), center(world, block).y));
    assert_near("least angle", -largest(readings.iter().map(|reading| -reading.0)), -0.5, 0.003);
    assert_near("greatest height", largest(readings.iter().map(|reading| reading.1)), 0.4, 0.002);
    assert_near("height", center(&world, block).y, -0.3, 0.001);
    let cosine = Quat::from_axis_angle(Vec3::Z, 0.5).rotate(Vec3::X).x;
    assert_within_percent("torque", world.joint(hinge).unwrap().torque().z, MOMENT * cosine, 1.0);
    assert_below(
        "error in force",
        (world.joint(slider).unwrap().force() - vec3(0.0, 8.0 * G, 0.0)).length(),
        0.5,
    );
}

#[test]
fn a_small_weight_on_a_long_arm_is_held_by_a_stiff_spring_and_by_a_limit() {
    let mut world = new_world();
    let wall = add_frame(&mut world);
    let [sprung, sliding] = [0.0, 5.0]
        .map(|z| world.add_body(Body::dynamic(sphere(0.1)).mass(2.0).position([1.0, 0.0, z])).unwrap());
    let hinge = world
        .add_joint(Joint::hinge(wall, sprung, Vec3::ZERO, Vec3::Z).spring(1e4, 100.0).rest(TAU / 8.0))
        .unwrap();
    world.add_joint(Joint::cylindrical(wall, sliding, [0.0, 0.0, 5.0], Vec3::Y).limits(-0.1, 0.0)).unwrap();
    run(&mut world, 2.0);
    assert_near("angle", angle(&world, hinge), TAU / 8.0 - 2.0 * G * 0.707 / 1e4, 2e-4);
    assert_near("height", center(&world, sliding).y, -0.1, 0.002);
}

#[test]
fn a_motor_of_any_strength_stops_at_a_limit() {
    for (speed, cap) in [10.0, 1e5, f32::INFINITY].into_iter().flat_map(|cap| [(2.0, cap), (-2.0, cap)]) {
        let mut world = weightless_world();
        let (_, hinge) = arm(&mut world, |hinge| hinge.limits(-1.5, 1.5).velocity_motor(speed, cap));
        let angles = record(&mut world, 3.0, |world| angle(world, hinge).abs());
        assert_near("last angle", angles[179], 1.5, 0.003);
        assert_near("greatest angle", largest(angles), 1.5, 0.003);
    }
}

#[test]
fn a_slow_motor_keeps_its_island_awake_until_it_arrives() {
    let mut world = weightless_world();
    let (bar, hinge) = arm(&mut world, |hinge| hinge.position_motor(0.02, 0.002, 100.0));
    run(&mut world, 9.0);
    assert_within_percent("angle", angle(&world, hinge), 0.018, 1.0);
    run(&mut world, 3.0);
    assert!(world.body(bar).unwrap().is_sleeping());
}

#[test]
fn an_elastic_rope_lets_a_weight_fall_freely_and_then_stretches() {
    let mut world = new_world();
    let bridge = add_frame(&mut world);
    let weight = world.add_body(Body::dynamic(sphere(0.1)).mass(10.0).position([0.0, -0.5, 0.0])).unwrap();
    let rope = Joint::rope(bridge, weight, Vec3::ZERO, [0.0, -0.5, 0.0]).length(3.0).spring(200.0, 40.0);
    world.add_joint(rope).unwrap();
    run(&mut world, 0.5);
    assert_within_percent("speed while slack", -velocity(&world, weight).y, 0.5 * G, 0.1);
    run(&mut world, 10.0);
    assert_near("depth", -center(&world, weight).y, 3.0 + 10.0 * G / 200.0, 0.005);
}
