//! Islands sleep and wake as a unit.

use crate::support::*;
use ripplet::{Body, BodyId, Cloth, Joint, Pins, Trigger, Vec3, World};
use std::time::Instant;

fn is_asleep(world: &World, body: BodyId) -> bool {
    world.body(body).unwrap().is_sleeping()
}

fn add_cube(world: &mut World, position: [f32; 3]) -> BodyId {
    world.add_body(Body::dynamic(cuboid([0.5; 3])).position(position)).unwrap()
}

#[test]
fn a_step_looks_only_at_the_island_that_is_awake() {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let stacks: Vec<_> =
        (0..500).map(|x| [0.25, 0.75].map(|y| add_cube(&mut world, [x as f32, y, 0.0]))).collect();
    run(&mut world, 1.5);
    let (stats, hash) = (world.stats(), world.state_hash());
    assert_eq!((stats.awake_bodies, stats.near_pairs, stats.sleeping_islands), (0, 0, 500));
    world.shift_origin(Vec3::ZERO).unwrap();
    run(&mut world, 1.0);
    assert_eq!(world.state_hash(), hash);

    world.apply_impulse(stacks[7][1], Vec3::Z).unwrap();
    run(&mut world, DT);
    assert_eq!(
        (world.stats().awake_bodies, world.stats().near_pairs, world.stats().sleeping_islands),
        (2, 2, 499)
    );
    assert_eq!(world.contacts().count(), 1000);
    world.shift_origin([250.0, 0.0, 3.0]).unwrap();
    run(&mut world, DT);
    assert_eq!((world.stats().awake_bodies, world.contacts().count()), (2, 1000));
}

#[test]
fn sleepers_add_nothing_to_the_cost_of_contact_events_triggers_and_forces() {
    let [small, large] = [200, 20_000].map(|count| {
        let mut world = new_world();
        world.add_body(ground().report_contacts(true)).unwrap();
        let restless = add_cube(&mut world, [-5.0, 0.25, 0.0]);
        world.add_trigger(Trigger::new(sphere(1.0)).position([-5.0, 0.0, 0.0])).unwrap();
        for index in 0..count {
            add_cube(&mut world, [(index % 100) as f32, 0.25, (index / 100) as f32]);
        }
        record_at(&mut world, 60.0, 0.75, |_| ());
        // The least of many, which other work on the machine cannot raise.
        let time_step = |_| {
            world.wake(restless).unwrap();
            let start = Instant::now();
            world.step(DT).unwrap();
            assert!(world.body(restless).unwrap().force().y > 0.0);
            start.elapsed()
        };
        (0..100).map(time_step).min().unwrap()
    });
    assert!(large < 4 * small, "a hundred times the sleepers took a step from {small:?} to {large:?}");
}

#[test]
fn a_joint_wakes_its_other_end() {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let [a, b, other] = [0.0, 3.0, 6.0].map(|x| add_cube(&mut world, [x, 0.25, 0.0]));
    world.add_joint(Joint::rope(a, b, [0.0, 0.25, 0.0], [3.0, 0.25, 0.0])).unwrap();
    run(&mut world, 1.0);
    assert!([a, b, other].iter().all(|&body| is_asleep(&world, body)));
    world.wake(a).unwrap();
    assert!(!is_asleep(&world, b) && is_asleep(&world, other));
}

#[test]
fn a_body_sleeps_with_its_cloth_and_wakes_through_it() {
    let mut world = new_world();
    let net = world.add_cloth(Cloth::grid([1.0, 1.0], [12, 12]).pin(Pins::Edges).drag(10.0)).unwrap();
    let slab = Body::dynamic(cuboid([0.25, 0.05, 0.25])).mass(0.4).position([0.0, 0.03, 0.0]);
    let slab = slab.lock_translation([true, false, true]).lock_rotation([true; 3]);
    let slab = world.add_body(slab.linear_damping(5.0)).unwrap();
    run(&mut world, 4.0);
    assert!(is_asleep(&world, slab) && world.stats().awake_islands == 0);
    assert_within_percent("load on the pins", -world.deformable(net).unwrap().pin_force().y, 0.6 * G, 2.0);
    assert_within_percent("force on the slab", world.body(slab).unwrap().force().y, 0.4 * G, 2.0);
    let height = center(&world, slab).y;
    world.add_body(Body::dynamic(sphere(0.12)).mass(2.0).position([0.0, 0.6, 0.3])).unwrap();
    assert!(largest(record(&mut world, 1.0, |world| height - center(world, slab).y)) > 0.003);
}

#[test]
fn a_raft_sleeps_with_its_liquid_and_wakes_through_it() {
    let mut world = new_world();
    let tank = add_tank(&mut world, 0.4);
    let raft = world
        .add_body(Body::dynamic(cuboid([0.1, 0.05, 0.1])).density(500.0).position([0.1, 0.1, 0.0]))
        .unwrap();
    let syrup = world.add_fluid(ripplet::Fluid::new(0.025).viscosity(2.0)).unwrap();
    world.fill(syrup, &pool(0.4, 0.1)).unwrap();
    run(&mut world, 8.0);
    assert!(is_asleep(&world, raft) && world.stats().awake_islands == 0);
    let weight = (world.fluid(syrup).unwrap().mass() + 0.25) * G;
    assert_within_percent("force on the tank", -world.body(tank).unwrap().force().y, weight, 2.0);
    let start = center(&world, raft);
    world.add_body(Body::dynamic(sphere(0.07)).density(2000.0).position([-0.1, 0.5, 0.0])).unwrap();
    assert!(largest(record(&mut world, 1.0, |world| (center(world, raft) - start).length())) > 0.01);
}

#[test]
fn stacks_that_are_dropped_stop_rocking_and_sleep() {
    for size in [[1.0; 3], [0.3; 3], [1.0, 0.3, 0.6], [0.5, 0.8, 0.5]] {
        for (count, gap) in
            [2, 3, 4, 7].into_iter().flat_map(|count| [0.0, 0.01, 0.05, 0.15].map(|gap| (count, gap)))
        {
            let mut world = new_world();
            world.add_body(ground()).unwrap();
            for level in 0..count {
                let height = ((level + 1) as f32 * (1.0 + gap) - 0.5) * size[1];
                world.add_body(Body::dynamic(cuboid(size)).position([0.0, height, 0.0])).unwrap();
            }
            run(&mut world, 8.0);
            assert_eq!(world.stats().awake_bodies, 0, "{count} of {size:?}, {gap} apart");
        }
    }
}
