//! What each kind of joint holds, and what it lets go.

use crate::support::*;
use ripplet::{Body, Event, Joint, JointAxis, Pose, Quat, Shape, Vec3, vec3};

#[test]
fn a_pendulum_has_the_period_of_its_inertia() {
    let mut world = new_world();
    world.set_sleeping(false);
    let hook = world.add_body(Body::fixed(sphere(0.01)).position([0.0, 1.0, 0.0])).unwrap();
    let start = Quat::from_axis_angle(Vec3::Z, 0.05).rotate(-Vec3::Y);
    let bob = world.add_body(Body::dynamic(sphere(0.5)).position(start)).unwrap();
    world.add_joint(Joint::ball(hook, bob, Vec3::ZERO)).unwrap();
    let xs = record(&mut world, 10.0, |world| world.body(bob).unwrap().center_of_mass().x);

    let expected = std::f32::consts::TAU * ((1.0 + 0.4 * 0.25) / G).sqrt();
    assert_within_percent("period", period(&xs), expected, 0.2);
    assert_within_percent("last amplitude", largest(xs[450..].iter().copied()), start.x, 2.0);
}

#[test]
fn a_small_bob_on_a_long_arm_keeps_its_swing() {
    for (radius, angle) in [(0.05, 1.5), (0.01, 0.5), (0.004, 0.1), (0.004, 1.5)] {
        for is_hinged in [false, true] {
            let mut world = new_world();
            world.set_sleeping(false);
            let hook = world.add_body(Body::fixed(sphere(0.01)).position([0.0, 1.0, 0.0])).unwrap();
            let start = Quat::from_axis_angle(Vec3::Z, angle).rotate(-Vec3::Y);
            let bob = world.add_body(Body::dynamic(sphere(radius)).position(start)).unwrap();
            let joint = match is_hinged {
                true => Joint::hinge(hook, bob, Vec3::ZERO, Vec3::Z),
                false => Joint::ball(hook, bob, Vec3::ZERO),
            };
            world.add_joint(joint).unwrap();
            let path = record(&mut world, 10.0, |world| world.body(bob).unwrap().center_of_mass());
            assert_below("stretch", largest(path.iter().map(|at| (at.length() - 1.0).abs())), 0.002);
            let last = largest(path[450..].iter().map(|at| libm::atan2f(at.x, -at.y)));
            assert_within_percent("last amplitude", last, angle, 3.0);
        }
    }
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

#[test]
fn each_kind_moves_only_in_its_own_ways_when_pushed_in_all() {
    use JointAxis::*;
    let (anchor, axis) = (vec3(0.3, 0.1, -0.2), vec3(-1.0, 2.0, 0.5));
    let frame = Pose { position: anchor, rotation: Quat::from_axis_angle(axis, 1.0) };
    for kind in 0..6 {
        let mut world = weightless_world();
        let a = world
            .add_body(Body::dynamic(cuboid([0.6, 0.3, 0.4])).angular_velocity([1.0, 0.5, -1.0]))
            .unwrap();
        let b = Body::dynamic(cuboid([0.2, 0.5, 0.3])).position([0.8, 0.0, 0.1]).velocity([0.2, 0.6, -0.3]);
        let b = world.add_body(b.angular_velocity([-1.0, 3.0, 2.0])).unwrap();
        let (joint, free) = match kind {
            0 => (Joint::ball(a, b, anchor), vec![TurnX, TurnY, TurnZ]),
            1 => (Joint::hinge(a, b, anchor, axis), vec![TurnX]),
            2 => (Joint::slider(a, b, anchor, axis), vec![SlideX]),
            3 => (Joint::cylindrical(a, b, anchor, axis), vec![SlideX, TurnX]),
            4 => (Joint::fixed(a, b, anchor), vec![]),
            _ => (Joint::six_axis(a, b, frame).on(SlideZ).on(TurnY), vec![SlideZ, TurnY]),
        };
        let joint = world.add_joint(joint).unwrap();
        let angular_momentum = |world: &ripplet::World| -> Vec3 {
            let bodies = world.bodies().map(|(_, body)| body);
            bodies
                .map(|body| {
                    body.angular_momentum() + body.center_of_mass().cross(body.velocity()) * body.mass()
                })
                .sum()
        };
        let (momentum, spin, energy) = (world.momentum(), angular_momentum(&world), world.energy());
        let axes = [SlideX, SlideY, SlideZ, TurnX, TurnY, TurnZ];
        // They start with velocities that the joint forbids, and take a moment to lose them.
        run(&mut world, 0.1);
        let positions = record(&mut world, 2.0, |world| {
            axes.map(|axis| world.joint(joint).unwrap().position(axis).abs())
        });
        for (index, axis) in axes.into_iter().enumerate() {
            let most = largest(positions.iter().map(|position| position[index]));
            assert!(
                if free.contains(&axis) { most > 0.05 } else { most < 1e-3 },
                "kind {kind}, {axis:?}: {most}"
            );
        }
        assert_below("error in momentum", (world.momentum() - momentum).length(), 1e-4 * momentum.length());
        assert_below(
            "error in angular momentum",
            (angular_momentum(&world) - spin).length(),
            0.01 * spin.length(),
        );
        assert!(world.energy() < energy);
    }
}

#[test]
fn a_weld_reports_the_force_and_the_torque_of_its_load() {
    let mut world = new_world();
    let (wall, weight) =
        (add_frame(&mut world), Body::dynamic(sphere(0.05)).mass(100.0).position([2.0, 0.0, 0.0]));
    let weight = world.add_body(weight).unwrap();
    let weld = world.add_joint(Joint::fixed(wall, weight, Vec3::ZERO)).unwrap();
    run(&mut world, 2.0);
    let weld = world.joint(weld).unwrap();
    assert!(world.body(weight).unwrap().is_sleeping());
    assert_within_percent("force", weld.force().y, 100.0 * G, 0.5);
    assert_within_percent("torque", weld.torque().z, 200.0 * G, 0.5);
    assert_below("sag", -center(&world, weight).y, 0.001);
}

#[test]
fn a_rod_keeps_its_length_and_a_rope_only_its_greatest() {
    for is_rope in [false, true] {
        let mut world = new_world();
        let hook = add_frame(&mut world);
        let bob = world.add_body(Body::dynamic(sphere(0.05)).mass(2.0).position([0.6, 0.8, 0.0])).unwrap();
        let make = if is_rope { Joint::rope } else { Joint::distance };
        let joint = world.add_joint(make(hook, bob, Vec3::ZERO, vec3(0.6, 0.8, 0.0))).unwrap();
        let readings = record(&mut world, 1.5, |world| {
            (gap(world, joint), world.joint(joint).unwrap().force().length())
        });
        assert_below("greatest length", largest(readings.iter().map(|reading| reading.0)), 1.002);
        let least = -largest(readings.iter().map(|reading| -reading.0));
        assert_near("least length", least, if is_rope { 0.6 } else { 1.0 }, 0.002);
        if !is_rope {
            // At the bottom: m·g + m·v²/L, after a fall of 1.8 m.
            assert_within_percent(
                "greatest force",
                largest(readings.iter().map(|reading| reading.1)),
                2.0 * G * 4.6,
                3.0,
            );
        }
    }
}

#[test]
fn a_ball_joint_stays_within_its_cone_and_its_twist() {
    let mut world = new_world();
    let hook = add_frame(&mut world);
    let limb =
        Body::dynamic(Shape::capsule(0.05, 0.4).unwrap()).position([0.0, 0.3, 0.0]).velocity([1.0, 0.0, 0.5]);
    let limb = world.add_body(limb.angular_velocity([0.0, 20.0, 0.0])).unwrap();
    let joint = world
        .add_joint(Joint::ball(hook, limb, Vec3::ZERO).axis(Vec3::Y).cone(0.7).twist(-0.2, 0.5))
        .unwrap();
    let angles = record(&mut world, 3.0, |world| {
        let lean = world.body(limb).unwrap().pose().rotation.rotate(Vec3::Y).y;
        (lean, world.joint(joint).unwrap().position(JointAxis::TurnX))
    });
    // cos 0.7
    assert_near("cosine of the greatest lean", -largest(angles.iter().map(|angle| -angle.0)), 0.7648, 0.005);
    assert_near("greatest twist", largest(angles.iter().map(|angle| angle.1)), 0.5, 0.01);
    assert_below("twist the other way", largest(angles.iter().map(|angle| -angle.1)), 0.21);
}

#[test]
fn a_four_bar_linkage_closes_all_the_way_round() {
    // A crank of 1, a coupler of 4 and a rocker of 3 on a base of 4, in tenths of a metre.
    let rocker_end = |crank_end: Vec3| {
        let between = vec3(0.4, 0.0, 0.0) - crank_end;
        let along = (0.16 - 0.09 + between.length_squared()) / (2.0 * between.length());
        let direction = between.normalize_or_zero();
        crank_end + direction * along + Vec3::Z.cross(direction) * (0.16 - along * along).sqrt()
    };
    let mut world = new_world();
    let pins = [Vec3::ZERO, vec3(0.1, 0.0, 0.0), rocker_end(vec3(0.1, 0.0, 0.0)), vec3(0.4, 0.0, 0.0)];
    let mut bodies = vec![add_frame(&mut world)];
    for bar in pins.windows(2) {
        let (along, length) = ((bar[1] - bar[0]).normalize_or_zero(), (bar[1] - bar[0]).length());
        let rotation = Quat { xyz: Vec3::X.cross(along), w: 1.0 + along.x };
        let body =
            Body::dynamic(cuboid([length, 0.02, 0.02])).position((bar[0] + bar[1]) * 0.5).rotation(rotation);
        bodies.push(world.add_body(body.mask(0)).unwrap());
    }
    let hinge = |pin: usize| Joint::hinge(bodies[pin], bodies[(pin + 1) % 4], pins[pin], Vec3::Z);
    let hinges = [hinge(0).velocity_motor(6.0, 100.0), hinge(1), hinge(2), hinge(3)]
        .map(|hinge| world.add_joint(hinge).unwrap());
    run(&mut world, 0.25);
    let errors = record(&mut world, 4.75, |world| {
        let angle = world.joint(hinges[0]).unwrap().position(JointAxis::TurnX);
        let expected = rocker_end(Quat::from_axis_angle(Vec3::Z, angle).rotate(pins[1]));
        let miss = (world.joint(hinges[2]).unwrap().frames()[1].position - expected).length();
        largest(hinges.map(|hinge| gap(world, hinge)).into_iter().chain([miss]))
    });

    assert_below("gap, or distance from the geometry's answer", largest(errors), 0.001);
    assert_within_percent(
        "the crank's angle",
        world.joint(hinges[0]).unwrap().position(JointAxis::TurnX),
        30.0,
        0.5,
    );
}

#[test]
fn a_joint_breaks_at_its_stated_load_and_not_below() {
    for (rate, strength) in [30.0, 60.0, 240.0].into_iter().flat_map(|rate| [(rate, 1030.0), (rate, 930.0)]) {
        let mut world = weightless_world();
        let hook = add_frame(&mut world);
        let weight =
            world.add_body(Body::dynamic(cuboid([0.4; 3])).mass(100.0).position([0.0, -0.5, 0.0])).unwrap();
        let joint = world.add_joint(Joint::fixed(hook, weight, Vec3::ZERO).break_force(strength)).unwrap();
        let mut breaks = Vec::new();
        for step in 0..(3.0 * rate) as u32 {
            world.set_gravity([0.0, -G * ((step as f32 + 0.5) / rate / 2.0).clamp(0.0, 1.0), 0.0]).unwrap();
            world.step(1.0 / rate).unwrap();
            assert!(world.events().iter().all(|event| *event == Event::JointBroke(joint)));
            breaks.extend(world.events().iter().map(|_| world.time() as f32));
        }
        if strength > 100.0 * G {
            assert_eq!(breaks, []);
            assert_within_percent("force", world.joint(joint).unwrap().force().y, 981.0, 1.0);
        } else {
            assert!(breaks.len() == 1 && world.joint(joint).unwrap().is_broken());
            assert_near("time of the break", breaks[0], 1.896, 0.05);
            let gained = G * (1.0 + (4.0 - breaks[0] * breaks[0]) / 4.0);
            assert_within_percent("speed of the fall", -velocity(&world, weight).y, gained, 0.5);
        }
    }
}

#[test]
fn a_tied_body_stays_in_its_tank_and_a_wheel_turns_on_its_axle() {
    let mut world = new_world();
    let tank = add_tank(&mut world, 1.0);
    let ball = world.add_body(Body::dynamic(sphere(0.1)).position([0.0, 0.5, 0.0])).unwrap();
    world.add_joint(Joint::rope(tank, ball, [0.0, 1.0, 0.0], [0.0, 0.5, 0.0]).length(3.0)).unwrap();
    let axle = world.add_body(Body::fixed(cuboid([0.1, 0.1, 1.0])).position([5.0, 0.0, 0.0])).unwrap();
    let wheel =
        Body::dynamic(cuboid([1.0, 1.0, 0.1])).position([5.0, 0.0, 0.0]).angular_velocity([0.0, 0.0, 80.0]);
    let wheel = world.add_body(wheel).unwrap();
    let hinge = world.add_joint(Joint::hinge(axle, wheel, [5.0, 0.0, 0.0], Vec3::Z)).unwrap();
    run(&mut world, 2.0);
    assert_near("the ball's height", center(&world, ball).y, 0.1, 0.002);
    assert_within_percent(
        "the wheel's angle",
        world.joint(hinge).unwrap().position(JointAxis::TurnX),
        160.0,
        0.1,
    );
}
