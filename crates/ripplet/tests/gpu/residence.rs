//! State stays on the device between steps, and edits, events and refusals cross over.

use crate::support::*;
use crate::{on_gpu, twin_scenes};
use ripplet::{
    Backend, Body, Cloth, Error, Event, Fill, Joint, LiquidParticles, LiquidStage, Pose, Trigger, Vec3, World,
};

#[test]
fn a_world_shows_its_last_sync_and_takes_edits_at_any_time() {
    let Some(mut world) = on_gpu(weightless_world()) else { return };
    let ball = world.add_body(Body::dynamic(sphere(0.1)).mass(2.0).velocity(Vec3::X)).unwrap();
    let cloth = world.add_cloth(Cloth::grid([0.2, 0.2], [2, 2]).position(Vec3::Y).velocity(Vec3::X)).unwrap();
    let water =
        add_water(&mut world, 0.02, &Fill::new(cuboid([0.04; 3])).position(-Vec3::Y).velocity(Vec3::X));
    let places = |world: &World| {
        [
            center(world, ball).x,
            world.deformable(cloth).unwrap().center_of_mass().x,
            mean(world.fluid(water).unwrap().particles().map(|own| own.position.x)),
        ]
    };
    world.step(0.05).unwrap();
    places(&world).into_iter().for_each(|x| assert_near("before a sync", x, 0.0, 1e-6));
    world.apply_impulse(ball, Vec3::X * 2.0).unwrap();
    world.step(0.05).unwrap();
    let late = world.add_body(Body::dynamic(sphere(0.1)).position(Vec3::Z).velocity(Vec3::X)).unwrap();
    world.step(0.05).unwrap();
    world.set_backend(Backend::Cpu).unwrap();
    world.step(0.05).unwrap();
    places(&world)
        .into_iter()
        .zip([0.35, 0.2, 0.2])
        .for_each(|(x, expected)| assert_near("distance", x, expected, 1e-4));
    assert_near("distance of the late one", center(&world, late).x, 0.1, 1e-4);
}

fn assert_repeats(scene: fn() -> World) {
    let hashes = [false, true].map(|is_read| {
        let mut world = on_gpu(scene())?;
        for step in 1..=3 {
            world.step(DT).unwrap();
            if is_read || step == 3 {
                world.sync().unwrap();
            }
        }
        Some(world.state_hash())
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_run_repeats_on_one_device_however_often_it_is_read() {
    assert_repeats(twin_scenes::water_with_floats);
    assert_repeats(twin_scenes::cloth_on_bodies);
    assert_repeats(twin_scenes::bodies_of_every_shape);
    assert_repeats(twin_scenes::honey_with_a_float);
    assert_repeats(twin_scenes::jet_and_drain);
    assert_repeats(twin_scenes::water_on_cloth_and_rope);
}

#[test]
#[ignore = "slow: cloth that collides, on a software driver"]
fn a_run_in_which_cloths_collide_repeats_too() {
    assert_repeats(twin_scenes::cloth_thrown_at_cloth);
}

#[test]
fn no_contact_is_dropped_when_the_buffers_fill() {
    let Some(mut world) = on_gpu(weightless_world()) else { return };
    for n in 0..120 {
        world
            .add_body(
                Body::dynamic(sphere(0.25))
                    .position(Vec3::from([n % 5, n / 5 % 5, n / 25].map(|step| 0.01 * step as f32))),
            )
            .unwrap();
    }
    run(&mut world, DT);
    assert_eq!(world.stats().touching_pairs, 120 * 119 / 2);
}

#[test]
fn joints_break_bodies_freeze_and_triggers_fire() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    let hook = add_frame(&mut world);
    let [holds, breaks] = [(0.0, 1200.0), (1.0, 800.0)].map(|(x, strength)| {
        let weight =
            world.add_body(Body::dynamic(cuboid([0.4; 3])).mass(100.0).position([x, -0.5, 0.0])).unwrap();
        world.add_joint(Joint::fixed(hook, weight, Vec3::X * x).break_force(strength)).unwrap()
    });
    world.add_trigger(Trigger::new(sphere(0.1)).position([1.0, -0.9, 0.0])).unwrap();
    let runaway = world.add_body(Body::dynamic(sphere(0.1)).mass(1.0).position([5.0, 0.0, 0.0])).unwrap();
    world.apply_force(runaway, Vec3::X * 1e19).unwrap();
    let events = record_at(&mut world, 60.0, 0.25, |world| world.events().to_vec()).concat();
    assert!(
        events.len() == 3
            && events.contains(&Event::JointBroke(breaks))
            && events.contains(&Event::BodyFrozen(runaway)),
        "{events:?}"
    );
    assert!(matches!(events[2], Event::TriggerEntered { .. }));
    assert_within_percent("force", world.joint(holds).unwrap().force().y, 100.0 * G, 1.0);
}

#[test]
fn a_moved_kinematic_body_pushes() {
    let Some(mut world) = on_gpu(weightless_world()) else { return };
    let paddle = world.add_body(Body::kinematic(cuboid([0.2; 3]))).unwrap();
    let ball = world.add_body(Body::dynamic(sphere(0.1)).position(Vec3::X * 0.25)).unwrap();
    for step in 1..=12 {
        world.move_to(paddle, Pose::at(Vec3::X * (step as f32 * DT))).unwrap();
        world.step(DT).unwrap();
    }
    world.sync().unwrap();
    assert_within_percent("speed", velocity(&world, ball).x, 1.0, 2.0);
}

#[test]
fn a_kinematic_body_is_found_where_it_has_stopped() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    let platform = world.add_body(Body::kinematic(cuboid([1.0, 0.2, 1.0]))).unwrap();
    world.move_to(platform, Pose::at(Vec3::X * 5.0)).unwrap();
    run(&mut world, 4.0 * DT);
    world.set_backend(Backend::Cpu).unwrap();
    let ball = world.add_body(Body::dynamic(sphere(0.1)).position([5.0, 0.3, 0.0])).unwrap();
    run(&mut world, 0.5);
    assert_near("height", center(&world, ball).y, 0.2, 0.002);
}

#[test]
fn a_snapshot_needs_no_sync() {
    let Some(mut world) = on_gpu(twin_scenes::water_with_floats()) else { return };
    let start = world.state_hash();
    world.step(DT).unwrap();
    let mut copy = new_world();
    copy.restore(&world.save());
    world.sync().unwrap();
    assert!(copy.state_hash() == world.state_hash() && world.state_hash() != start);
}

#[test]
fn a_step_after_a_sliver_of_one_gains_no_energy() {
    for mut world in [Some(new_world()), on_gpu(new_world())].into_iter().flatten() {
        world.set_sleeping(false);
        world.add_body(ground()).unwrap();
        world.add_body(Body::dynamic(cuboid([0.2; 3])).position([0.0, 0.1, 0.0])).unwrap();
        run(&mut world, 0.3);
        (0..2).for_each(|_| world.step(1e-7).unwrap());
        assert_below(
            "energy",
            largest(record(&mut world, 0.1, |world| world.energy() as f32)),
            1.01 * 8.0 * G * 0.1,
        );
    }
}

type Edit<'a> = &'a dyn Fn(&mut World) -> Result<(), Error>;

#[test]
fn ties_changes_and_removals_act_as_on_the_cpu() {
    let edit = |mut world: World| {
        let [hook, prop] = [0.0, 1.0]
            .map(|x| world.add_body(Body::fixed(cuboid([0.2; 3])).position([x, 0.0, 0.0])).unwrap());
        let ball = world.add_body(Body::dynamic(sphere(0.1)).position([1.0, 0.2, 0.0])).unwrap();
        let rope = world.add_rope(ripplet::Rope::between([0.0, -0.2, 0.0], [0.0, -0.6, 0.0], 4)).unwrap();
        let edits: [Edit<'_>; 7] = [
            &|_| Ok(()),
            &|world| world.attach(rope, 0, hook),
            &|world| world.shift_origin([3.0, 0.0, 0.0]),
            &|world| world.remove_body(prop),
            &|world| world.change_body(ball, |body| body.linear_damping(3.0)),
            &|world| world.detach(rope, 0),
            &|world| world.set_gravity([1.0, 0.0, 0.0]),
        ];
        for edit in edits {
            edit(&mut world).unwrap();
            (0..3).for_each(|_| world.step(DT).unwrap());
        }
        world.sync().unwrap();
        [center(&world, ball), points(&world, rope)[4]]
    };
    let Some(found) = on_gpu(new_world()).map(edit) else { return };
    for (found, expected) in found.into_iter().zip(edit(new_world())) {
        assert_below("difference", (found - expected).length(), 0.002);
    }
}

struct Idle;

impl LiquidStage for Idle {
    fn accelerate(&self, _: &LiquidParticles<'_>, _: &mut [Vec3]) {}
}

#[test]
fn what_runs_only_on_the_cpu_is_refused_by_name_and_nothing_is_lost() {
    let features: [(_, fn(&mut World)); 6] = [
        ("continuous collision", |world| drop(world.add_body(Body::dynamic(sphere(0.1)).continuous(true)))),
        ("tear", |world| drop(world.add_cloth(Cloth::grid([0.2, 0.2], [2, 2]).strength(10.0)))),
        ("character", |world| {
            drop(world.add_character(ripplet::Character::new(1.8, 0.3).position([9.0; 3])))
        }),
        ("vehicle", |world| drop(world.add_vehicle(ripplet::Vehicle::new(1500.0).position([9.0; 3])))),
        ("explosion", |world| drop(world.explode([9.0; 3], 1.0))),
        ("stage", |world| world.add_liquid_stage(Idle)),
    ];
    for (name, add) in features {
        let Some(mut world) = on_gpu(weightless_world()) else { return };
        let ball = world.add_body(Body::dynamic(sphere(0.1)).position(Vec3::Y).velocity(Vec3::X)).unwrap();
        world.step(0.05).unwrap();
        add(&mut world);
        let is_named =
            |error: Error| matches!(error, Error::CpuOnly { .. }) && error.to_string().contains(name);
        assert!(is_named(world.step(0.05).unwrap_err()), "{name}");
        world.set_backend(Backend::Cpu).unwrap();
        assert!(is_named(world.set_backend(Backend::Gpu).unwrap_err()), "{name}");
        world.step(0.05).unwrap();
        assert_near("distance", center(&world, ball).x, 0.1, 1e-5);
    }
}
