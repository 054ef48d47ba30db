//! Emitters give their stated flow, and drains take what reaches them.

use crate::support::*;
use ripplet::{Body, Drain, Emitter, Error, Event, Fluid, Pose, Quat, Shape, Vec3, vec3};
use std::collections::BTreeMap;
use std::f32::consts::PI;

#[test]
fn a_jet_has_the_flow_the_speed_and_the_direction_of_its_mouth() {
    for rate in [30.0, 240.0] {
        let mut world = weightless_world();
        let [round, flat, thin] = [(); 3].map(|()| world.add_fluid(Fluid::new(0.01)).unwrap());
        let jets = [
            (
                round,
                Emitter::disc(round, 0.023).direction([3.0, 4.0, 0.0]),
                PI * 0.023 * 0.023,
                vec3(0.6, 0.8, 0.0),
            ),
            (
                flat,
                Emitter::rectangle(flat, [0.064, 0.017]).rotation(Quat::from_axis_angle(Vec3::X, 0.5 * PI)),
                0.064 * 0.017,
                -Vec3::Z,
            ),
            (thin, Emitter::disc(thin, 0.004).direction(Vec3::Y), PI * 0.004 * 0.004, Vec3::Y),
        ];
        let add = |place: usize| {
            world.add_emitter(jets[place].1.clone().speed(2.0).position(Vec3::X * -(place as f32))).unwrap()
        };
        let emitters = [0, 1, 2].map(add);
        settle(&mut world, rate, 0.5);
        for ((fluid, _, area, direction), emitter) in jets.into_iter().zip(emitters) {
            let fluid = world.fluid(fluid).unwrap();
            assert_within_percent("volume", fluid.volume(), area * 2.0 * 0.5, 2.5);
            assert_eq!(world.emitted_volume(emitter).unwrap(), fluid.volume());
            assert_below("error in the velocity", (fluid.velocity() - direction * 2.0).length(), 0.04);
        }
    }
}

#[test]
fn a_jet_follows_its_timetable_and_its_particles_keep_their_ids() {
    let mut world = weightless_world();
    let water = world.add_fluid(Fluid::new(0.01)).unwrap();
    let tap = Emitter::rectangle(water, [0.01; 2]).speeds([[0.2, 0.0], [0.2, 2.0], [0.7, 1.0], [0.7, 0.0]]);
    world.add_emitter(tap).unwrap();
    run(&mut world, 0.15);
    assert_eq!(world.particle_ids(), []);
    run(&mut world, 0.65);
    assert_within_percent("volume", world.fluid(water).unwrap().volume(), 1e-4 * 0.75, 3.0);
    let before: BTreeMap<_, _> = world.fluid(water).unwrap().particles().map(|own| (own.id, own)).collect();
    assert!(before.keys().copied().eq(0..world.particle_ids().len() as u64));
    world.add_drain(Drain::inside(cuboid([0.1, 0.2, 0.1])).position([0.0, -0.5, 0.0])).unwrap();
    run(&mut world, DT);
    assert!(world.particle_ids().len() < before.len() - 10);
    for particle in world.fluid(water).unwrap().particles() {
        let was = before[&particle.id];
        assert!((particle.position - was.position - was.velocity * DT).length() < 1e-3);
    }
}

#[test]
fn a_pour_enters_a_cup_and_fills_it_to_its_volume() {
    let mut world = new_world();
    let cup = world.add_body(Body::fixed(cup(0.04, 0.12, false))).unwrap();
    let water = world.add_fluid(Fluid::new(0.005)).unwrap();
    let end = 2e-4 / (PI * 1e-4 * 0.5);
    world
        .add_emitter(Emitter::disc(water, 0.01).position([0.0, 0.14, 0.0]).speeds([[end, 0.5], [end, 0.0]]))
        .unwrap();
    run(&mut world, 2.5);
    let (water, inside) = (world.fluid(water).unwrap(), Shape::cylinder(0.04, 0.12).unwrap());
    assert_within_percent("volume", water.volume(), 2e-4, 1.0);
    assert_within_percent(
        "volume in the cup",
        water.volume_in(&inside, Pose::at([0.0, 0.06, 0.0])),
        water.volume(),
        1.0,
    );
    assert_near("depth", water.height_at([0.0, 0.01, 0.0]).unwrap(), 0.0398, 0.005);
    assert_within_percent("weight", -world.body(cup).unwrap().force().y, 0.2 * G, 5.0);
}

fn submerged_nozzle(spacing: f32) {
    let mut world = new_world();
    add_tank(&mut world, 0.4);
    let water = add_water(&mut world, spacing, &pool(0.4, 0.3));
    let speeds = [[1.5, 2.0], [1.5, 0.0], [2.5, 0.0], [2.5, 2.0]];
    world
        .add_emitter(
            Emitter::disc(water, 0.025).position([-0.15, 0.1, 0.0]).direction(Vec3::X).speeds(speeds),
        )
        .unwrap();
    let speeds =
        record(&mut world, 4.0, |world| largest(world.particle_velocities().iter().map(|v| v.length())));
    assert_below("top speed", largest(speeds), 4.0);
    let water = world.fluid(water).unwrap();
    assert_within_percent("mass added", water.mass() - 48.0, 11.78, 5.0);
    assert_near("height of the centre", water.center_of_mass().y, 0.5 * 0.05978 / 0.16, 0.5 * spacing);
}

#[test]
fn a_nozzle_under_water_stops_restarts_and_raises_the_level() {
    submerged_nozzle(0.025);
}

#[test]
#[ignore = "slow: 60,000 particles"]
fn a_fine_nozzle_under_water_stops_restarts_and_raises_the_level() {
    submerged_nozzle(0.01);
}

#[test]
fn an_emitter_goes_with_its_body_and_pushes_it_back() {
    let mut world = weightless_world();
    let rocket = world.add_body(Body::dynamic(sphere(0.1)).mass(10.0).velocity(Vec3::X * 3.0)).unwrap();
    let water = world.add_fluid(Fluid::new(0.01)).unwrap();
    let nozzle = Emitter::disc(water, 0.02).position([0.0, -0.11, 0.0]).speed(2.0).attached_to(rocket);
    world.add_emitter(nozzle).unwrap();
    run(&mut world, 0.5);
    // The recoil comes a step later.
    assert_within_percent(
        "climb",
        velocity(&world, rocket).y,
        1000.0 * PI * 4e-4 * 4.0 * (0.5 - DT) / 10.0,
        1.0,
    );
    assert_near("the jet's place", world.fluid(water).unwrap().center_of_mass().x, 1.5, 0.005);
    let count = world.particle_ids().len();
    world.remove_body(rocket).unwrap();
    run(&mut world, 0.1);
    assert_eq!(world.particle_ids().len(), count);
}

#[test]
fn drains_and_kill_zones_take_what_reaches_them_and_count_it() {
    let mut world = new_world();
    let [water, oil] = [1, 2].map(|groups| world.add_fluid(Fluid::new(0.01).groups(groups)).unwrap());
    let taps = [(water, 0.0), (oil, 0.2)].map(|(fluid, x)| {
        world
            .add_emitter(Emitter::disc(fluid, 0.02).position([x, 0.0, 0.0]).speeds([[0.3, 2.0], [0.3, 0.0]]))
            .unwrap()
    });
    // It is thinner than the jet goes in a substep.
    let sieve =
        world.add_drain(Drain::inside(cuboid([1.0, 0.001, 1.0])).position([0.0, -0.2, 0.0]).mask(1)).unwrap();
    let bounds = world.add_drain(Drain::outside(cuboid([1.0; 3]))).unwrap();
    run(&mut world, 0.7);
    assert_eq!(world.particle_ids(), []);
    for (tap, drain) in taps.into_iter().zip([sieve, bounds]) {
        assert_within_percent("volume", world.drained_volume(drain).unwrap(), PI * 4e-4 * 0.6, 2.0);
        assert_eq!(world.drained_volume(drain).unwrap(), world.emitted_volume(tap).unwrap());
    }
}

#[test]
fn a_drain_wakes_a_sleeping_pool_and_empties_it() {
    let mut world = new_world();
    add_tank(&mut world, 0.1);
    add_water(&mut world, 0.02, &pool(0.1, 0.08));
    run(&mut world, 5.0);
    assert_eq!(world.stats().awake_islands, 0);
    world.add_drain(Drain::inside(Shape::plane(Vec3::Y).unwrap()).position([0.0, 0.02, 0.0])).unwrap();
    run(&mut world, 0.5);
    assert_eq!(world.particle_ids(), []);
}

#[test]
fn an_emitter_in_a_solid_or_in_a_full_vessel_is_held_back() {
    for shape in [cuboid([0.06; 3]), cuboid([0.06; 3]).hollow().unwrap()] {
        let mut world = new_world();
        world.add_body(Body::fixed(shape)).unwrap();
        let water = world.add_fluid(Fluid::new(0.01)).unwrap();
        let tap = world.add_emitter(Emitter::disc(water, 0.015)).unwrap();
        settle(&mut world, 60.0, 0.35);
        let events = record_at(&mut world, 60.0, 0.4, |world| world.events().to_vec()).concat();
        assert!(events.contains(&Event::EmitterBlocked(tap)) && !events.contains(&Event::SubstepLimit));
        assert_eq!(world.emitted_volume(tap).unwrap(), world.fluid(water).unwrap().volume());
        assert_below("volume over the vessel's", world.fluid(water).unwrap().volume() / 2.16e-4, 1.15);
        assert!(world.particle_positions().iter().all(|point| point.abs().max_element() < 0.03));
    }
}

#[test]
fn bad_emitters_and_drains_are_refused_by_field() {
    let mut world = new_world();
    let water = world.add_fluid(Fluid::new(0.01)).unwrap();
    let tap = || Emitter::disc(water, 0.02);
    let refused = [
        (Emitter::disc(water, -1.0), "disc"),
        (Emitter::rectangle(water, [f32::NAN, 1.0]), "rectangle"),
        (Emitter::rectangle(water, [1e3; 2]), "rectangle"),
        (tap().direction(Vec3::ZERO), "direction"),
        (tap().speed(-1.0), "speed"),
        (tap().speeds([]), "speed"),
        (tap().speeds([[1.0, 1.0], [0.5, 1.0]]), "speed"),
        (tap().speeds([[f32::NAN, 1.0]]), "speed"),
        (tap().position([f32::INFINITY; 3]), "position"),
    ];
    for (emitter, field) in refused {
        assert_eq!(world.add_emitter(emitter).unwrap_err().field(), Some(field));
    }
    assert_eq!(
        world.add_drain(Drain::inside(sphere(1.0).hollow().unwrap())).unwrap_err().field(),
        Some("shape")
    );
    let id = world.add_emitter(tap()).unwrap();
    assert!(world.change_emitter(id, |tap| tap.speed(f32::NAN)).is_err());
    run(&mut world, 0.1);
    world.remove_fluid(water).unwrap();
    assert!(matches!(world.emitted_volume(id), Err(Error::StaleHandle { .. })));
    assert!(matches!(world.add_emitter(tap()), Err(Error::StaleHandle { .. })));
    run(&mut world, 0.1);
}

#[test]
fn a_sprinkler_turns_no_faster_than_its_jet() {
    let mut world = weightless_world();
    let arm = world
        .add_body(
            Body::dynamic(cuboid([0.1; 3]))
                .mass(0.2)
                .lock_translation([true; 3])
                .lock_rotation([true, false, true]),
        )
        .unwrap();
    let water = world.add_fluid(Fluid::new(0.01)).unwrap();
    // The jet rises, or the nozzle would run into it.
    let nozzle = Emitter::disc(water, 0.005).position([0.1, 0.0, 0.0]).direction([0.0, 3.0, 4.0]).speed(0.5);

    world.add_emitter(nozzle.attached_to(arm)).unwrap();

    let spins = record_at(&mut world, 240.0, 4.0, |world| spin(world, arm).y);
    assert_within_percent("spin", mean(spins[840..].iter().copied()), 0.4 / 0.1, 10.0);
}

#[test]
fn a_nozzle_thinner_than_a_particle_gives_drops_that_fall() {
    let mut world = new_world();
    let water = world.add_fluid(Fluid::new(0.02)).unwrap();
    world.add_emitter(Emitter::disc(water, 0.002).direction(Vec3::X)).unwrap();
    run(&mut world, 0.55);
    assert_within_percent("speed", world.fluid(water).unwrap().velocity().y, -0.5 * G, 10.0);
}

#[test]
fn a_mouth_close_to_a_thin_floor_puts_nothing_through_it() {
    for height in [0.005, 0.03, 0.06] {
        let mut world = new_world();
        add_tank(&mut world, 0.6);
        let water = world.add_fluid(Fluid::new(0.02)).unwrap();
        let tap = world.add_emitter(Emitter::disc(water, 0.04).position([0.0, height, 0.0])).unwrap();
        let events = record_at(&mut world, 60.0, 0.4, |world| world.events().to_vec()).concat();
        assert!(world.particle_positions().iter().all(|point| point.y > 0.0));
        match height {
            0.005 => assert!(events.contains(&Event::EmitterBlocked(tap))),
            _ => assert_within_percent("volume", world.emitted_volume(tap).unwrap(), PI * 16e-4 * 0.4, 6.0),
        }
    }
}
