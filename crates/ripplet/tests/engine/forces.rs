//! Forces, damping, locked axes, kinematic targets and the stepper.

use crate::support::*;
use ripplet::{Body, DebugLayer, Joint, Pose, Quat, Stepper, Vec3, vec3};

#[test]
fn forces_and_impulses_at_a_point_give_their_momentum_and_its_moment() {
    let (push, point, twist) = (vec3(0.0, 3.0, 1.0), vec3(1.2, 0.0, 0.1), vec3(0.5, 0.0, -0.2));
    for as_force in [false, true] {
        let mut world = weightless_world();
        let body = world.add_body(Body::dynamic(cuboid([1.0, 0.5, 0.2])).position(Vec3::X)).unwrap();
        if as_force {
            world.apply_force_at(body, push / DT, point).unwrap();
            world.apply_torque(body, twist / DT).unwrap();
            world.apply_force(body, Vec3::X / DT).unwrap();
        } else {
            world.apply_impulse_at(body, push, point).unwrap();
            world.apply_angular_impulse(body, twist).unwrap();
            world.apply_impulse(body, Vec3::X).unwrap();
        }
        run(&mut world, 1.0);
        assert_below("error in momentum", (world.momentum() - push - Vec3::X).length(), 1e-4);
        let moment = (point - Vec3::X).cross(push) + twist;
        assert_below(
            "error in its moment",
            (world.body(body).unwrap().angular_momentum() - moment).length(),
            0.005,
        );
    }
}

#[test]
fn damping_is_a_rate_of_decay() {
    let mut world = weightless_world();
    let ball = Body::dynamic(sphere(0.1)).linear_damping(1.0).angular_damping(2.0);
    let ball = world.add_body(ball.velocity(Vec3::X).angular_velocity(Vec3::Y)).unwrap();
    run(&mut world, 1.0);
    let e = std::f32::consts::E;
    assert_within_percent("speed", velocity(&world, ball).x, 1.0 / e, 0.05);
    assert_within_percent("spin", spin(&world, ball).y, 1.0 / (e * e), 0.05);
}

#[test]
fn locked_axes_do_not_move_and_carry_any_load() {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let shelf = Body::dynamic(cuboid([2.0, 0.1, 2.0])).mass(10.0).position([0.0, 1.0, 0.0]);
    let shelf =
        world.add_body(shelf.lock_translation([false, true, false]).lock_rotation([true; 3])).unwrap();
    let load = world
        .add_body(Body::dynamic(cuboid([0.4; 3])).position([0.7, 1.25, 0.0]).velocity(Vec3::X * 0.37))
        .unwrap();
    let flat = Body::dynamic(cuboid([0.3, 0.5, 0.2])).position([0.0, 2.0, 5.0]).velocity([1.0, 0.0, 1.0]);
    let flat =
        flat.rotation(Quat::from_axis_angle(vec3(1.0, 2.0, 3.0), 0.8)).angular_velocity([2.0, 2.0, 2.0]);
    let flat = world
        .add_body(flat.lock_translation([false, false, true]).lock_rotation([true, true, false]))
        .unwrap();
    let spins = record(&mut world, 3.0, |world| spin(world, flat));
    assert_eq!((center(&world, shelf).y, center(&world, flat).z), (1.0, 5.0));
    assert!(spins.iter().all(|spin| (spin.x, spin.y) == (0.0, 0.0)) && center(&world, flat).y > 0.1);
    assert_near("height of the load", center(&world, load).y, 1.25, 0.003);
    assert_within_percent("shared speed", velocity(&world, shelf).x, 0.37 * 64.0 / 74.0, 1.0);
}

#[test]
fn a_kinematic_body_meets_each_target_carries_its_load_and_then_stops() {
    let mut world = new_world();
    let table = world.add_body(Body::kinematic(cuboid([2.0, 0.2, 2.0]))).unwrap();
    let load = world.add_body(Body::dynamic(cuboid([0.2; 3])).position([0.5, 0.2, 0.0])).unwrap();
    run(&mut world, 1.0);
    assert!(world.body(load).unwrap().is_sleeping());
    let mut target = Pose::IDENTITY;
    for step in 1..=120 {
        let eased = (step as f32 / 120.0) * (step as f32 / 120.0) * (3.0 - step as f32 / 60.0);
        target =
            Pose { position: vec3(1.0, 0.5, 0.0) * eased, rotation: Quat::from_axis_angle(Vec3::Y, eased) };
        world.move_to(table, target).unwrap();
        run(&mut world, DT);
        assert_eq!(world.body(table).unwrap().pose().position, target.position);
    }
    run(&mut world, 1.0);
    assert_eq!((center(&world, table), velocity(&world, table)), (target.position, Vec3::ZERO));
    assert_below(
        "the load's slip",
        (target.to_local(center(&world, load)) - vec3(0.5, 0.2, 0.0)).length(),
        0.005,
    );
    assert!(world.body(load).unwrap().is_sleeping());
}

#[test]
fn a_stepper_draws_steady_motion_from_uneven_frames_and_drops_a_stall() {
    let mut world = weightless_world();
    let ball =
        world.add_body(Body::dynamic(sphere(0.1)).velocity(Vec3::X).angular_velocity(Vec3::Z)).unwrap();
    let (mut stepper, mut clock) = (Stepper::new(DT, 4).unwrap(), 0.0);
    for frame in [0.02, 0.003, 0.011, 0.05, 0.007].into_iter().cycle().take(50) {
        assert_eq!(stepper.add_time(frame).unwrap(), 0.0);
        while stepper.step(&mut world).unwrap() {}
        clock += frame;
        let pose = world.body(ball).unwrap().interpolated_pose(stepper.share());
        assert_near("position", pose.position.x, clock - DT, 1e-5);
        assert_near("turn", pose.rotation.xyz.z, Quat::from_axis_angle(Vec3::Z, clock - DT).xyz.z, 1e-4);
    }
    assert_near("time dropped", stepper.add_time(1.0).unwrap(), 1.0 - 4.0 * DT, DT);
    assert_eq!(std::iter::from_fn(|| stepper.step(&mut world).unwrap().then_some(())).count(), 4);
    assert!(
        Stepper::new(0.0, 4).is_err() && Stepper::new(DT, 0).is_err() && stepper.add_time(f32::NAN).is_err()
    );
}

#[test]
fn debug_lines_and_counters_show_what_is_there() {
    let mut world = new_world();
    let floor = world.add_body(Body::fixed(cuboid([4.0, 1.0, 4.0])).position([0.0, -0.5, 0.0])).unwrap();
    let cube = world.add_body(Body::dynamic(cuboid([1.0; 3])).position([0.0, 0.5, 0.0])).unwrap();
    world.add_joint(Joint::rope(floor, cube, [0.0, 3.0, 0.0], [0.0, 1.0, 0.0]).length(4.0)).unwrap();
    run(&mut world, 0.1);
    let stats = world.stats();
    assert_eq!([stats.awake_bodies, stats.awake_joints, stats.touching_pairs, stats.awake_islands], [1; 4]);
    assert!(stats.substeps == 4 && stats.total() > stats.solve && !stats.solve.is_zero());
    run(&mut world, 1.0);
    let lines = |layer| {
        let mut lines = Vec::new();
        world.debug_lines(layer, |from, to| lines.push((from, to)));
        lines
    };
    assert_eq!([DebugLayer::Shapes, DebugLayer::SleepingShapes].map(|layer| lines(layer).len()), [12, 12]);
    assert!(
        lines(DebugLayer::SleepingShapes)
            .iter()
            .all(|(from, to)| ((*to - *from).length() - 1.0).abs() < 1e-5)
    );
    let contacts = lines(DebugLayer::Contacts);
    assert!(contacts.len() == 4 && contacts.iter().all(|(from, to)| from.y.abs() < 0.001 && to.y > 0.1));
    assert!(lines(DebugLayer::Joints).iter().any(|(from, to)| ((*to - *from).length() - 2.0).abs() < 0.001));
    assert!(lines(DebugLayer::Tree).len() >= 12);
}
