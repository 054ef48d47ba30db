//! Every pressure solver and neighbour search, and a user's own stage.

use crate::support::*;
use ripplet::{Body, Event, Fill, LiquidParticles, LiquidStage, NeighbourSearch, Pose, Shape, Vec3, vec3};
use std::f32::consts::TAU;

fn shake_a_can(seconds: f32) {
    for solver in SOLVERS {
        let mut world = world_with(solver);
        let can = world.add_body(Body::kinematic(cup(0.04, 0.12, true))).unwrap();
        add_water(
            &mut world,
            0.005,
            &Fill::new(Shape::cylinder(0.04, 0.06).unwrap()).position([0.0, 0.03, 0.0]),
        );
        let mut reach = f32::MIN;
        for step in 1..=(seconds / DT) as u32 {
            let middle = vec3(0.05 * libm::sinf(TAU * 3.0 * step as f32 * DT), 0.0, 0.0);
            world.move_to(can, Pose::at(middle)).unwrap();
            run(&mut world, DT);
            let beyond = |at: Vec3| [vec3(at.x, 0.0, at.z).length() - 0.04, -at.y, at.y - 0.12];
            reach = largest(
                world.particle_positions().iter().flat_map(|&point| beyond(point - middle)).chain([reach]),
            );
        }
        assert_below("reach beyond the can", reach, 0.0);
    }
}

#[test]
fn a_shaken_can_loses_no_particle() {
    shake_a_can(0.5);
}

#[test]
#[ignore = "slow: 10 s with each solver"]
fn a_shaken_can_loses_no_particle_in_ten_seconds() {
    shake_a_can(10.0);
}

/// The errors of a collapsing column's front, as shares of the measured one, for each solver.
fn front_errors() -> [[f32; 5]; 3] {
    // t·√(2g/a) and the front over a, from Martin and Moyce (1952).
    const MEASURED: [(f32, f32); 5] = [(0.41, 1.11), (1.19, 1.44), (1.83, 2.11), (2.51, 3.0), (3.33, 4.11)];
    let (a, spacing) = (0.05715, 0.05715 / 12.0);
    SOLVERS.map(|solver| {
        let mut world = world_with(solver);
        let tank = vec3(6.0, 3.0, 0.5) * a;
        world.add_body(Body::fixed(cuboid(tank.into()).hollow().unwrap()).position(tank * 0.5)).unwrap();
        let column = vec3(1.0, 2.0, 0.5) * a;
        let water = add_water(&mut world, spacing, &Fill::new(cuboid(column.into())).position(column * 0.5));
        MEASURED.map(|(time, front)| {
            world.step(time / (2.0 * G / a).sqrt() - world.time() as f32).unwrap();
            world.fluid(water).unwrap().bounds().unwrap().max.x / (a * front) - 1.0
        })
    })
}

#[test]
fn a_column_collapses_as_martin_and_moyce_measured() {
    for errors in front_errors() {
        assert_below("RMS error", mean(errors.map(|error| error * error)).sqrt(), 0.15);
    }
}

#[test]
#[ignore = "out of reach: early on the front leads by 16%; see docs/limits.md"]
fn out_of_reach_a_collapsing_columns_front_is_never_off_by_15_percent() {
    assert_below("error", largest(front_errors().as_flattened().iter().map(|error| error.abs())), 0.15);
}

#[test]
fn a_tank_of_water_weighs_the_same_and_floats_a_raft_with_every_solver() {
    for solver in SOLVERS {
        let mut world = world_with(solver);
        let tank = add_tank(&mut world, 0.3);
        let raft = Body::dynamic(cuboid([0.2, 0.08, 0.2])).density(500.0).position([0.0, 0.19, 0.0]);
        let raft = world.add_body(raft.linear_damping(5.0)).unwrap();
        add_water(&mut world, 0.02, &pool(0.3, 0.14));
        run(&mut world, 1.5);
        let weight = mean(record(&mut world, 0.5, |world| -world.body(tank).unwrap().force().y));
        assert_within_percent("weight", weight, (12.6 + 1.6) * G, 2.0);
        // Half of it is under the risen level.
        assert_near("height", center(&world, raft).y, 0.14 + 0.0016 / 0.09, 0.01);
    }
}

#[test]
fn both_searches_give_the_same_bits() {
    let hashes = [NeighbourSearch::HashedGrid, NeighbourSearch::LinearBvh].map(|search| {
        let mut world = new_world();
        world.set_neighbour_search(search);
        add_tank(&mut world, 0.4);
        let water = add_water(&mut world, 0.02, &Fill::new(sphere(0.15)).position([0.04, 0.3, 0.0]));
        world.fill(water, &Fill::new(cuboid([0.02; 3])).position([1e3, 0.0, 0.0])).unwrap();
        run(&mut world, 0.6);
        world.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

/// Lifts the particles with even ids, and checks every list of neighbours against a search of all pairs.
struct Lift(f32);

impl LiquidStage for Lift {
    fn accelerate(&self, particles: &LiquidParticles<'_>, accelerations: &mut [Vec3]) {
        let positions = particles.positions();
        for (own, acceleration) in accelerations.iter_mut().enumerate() {
            let listed: Vec<usize> = particles.neighbours(own).collect();
            for other in (0..positions.len()).filter(|&other| other != own) {
                let distance = (positions[other] - positions[own]).length() / 0.02;
                assert!(
                    (2.14..2.151).contains(&distance) || listed.contains(&other) == (distance < 2.14),
                    "{distance}"
                );
            }
            acceleration.y += if particles.ids()[own].is_multiple_of(2) { self.0 } else { 0.0 };
        }
        assert_eq!(
            (particles.neighbours(positions.len()).count(), particles.fluid(positions.len())),
            (0, None)
        );
    }
}

#[test]
fn no_neighbour_is_missed_in_a_liquid_that_is_long_on_any_axis() {
    for size in [[0.6, 0.1, 0.08], [0.08, 0.6, 0.1], [0.1, 0.08, 0.6]] {
        let mut world = weightless_world();
        add_water(&mut world, 0.02, &Fill::new(cuboid(size)));
        world.add_liquid_stage(Lift(4.0));
        run(&mut world, 0.1);
    }
}

#[test]
fn a_stage_sees_the_neighbours_and_accelerates_the_liquid_unless_it_fails() {
    let mut world = weightless_world();
    let water = add_water(&mut world, 0.02, &Fill::new(cuboid([0.16; 3])));
    world.add_liquid_stage(Lift(4.0));
    run(&mut world, 0.25);
    assert_within_percent("speed", world.fluid(water).unwrap().velocity().y, 0.5, 0.1);
    world.clear_liquid_stages();
    world.add_liquid_stage(Lift(f32::NAN));
    world.step(DT).unwrap();
    assert_eq!(world.events(), [Event::LiquidStageFailed]);
    assert_within_percent("speed", world.fluid(water).unwrap().velocity().y, 0.5, 0.1);
}

#[test]
fn a_pressure_solve_that_cannot_succeed_says_so() {
    for solver in SOLVERS {
        let mut world = world_with(solver);
        add_tank(&mut world, 0.1);
        let piston = Body::kinematic(cuboid([0.2, 0.1, 0.2])).position([0.0, 0.15, 0.0]);
        world.add_body(piston.velocity([0.0, -2.0, 0.0])).unwrap();
        add_water(&mut world, 0.02, &pool(0.1, 0.1));
        world.step(0.01).unwrap();
        assert!(world.events().iter().any(|event| matches!(event, Event::LiquidCompressed { .. })));
    }
}

#[test]
fn a_viscosity_beyond_what_can_be_solved_is_reported() {
    let mut world = weightless_world();
    let pitch = world.add_fluid(ripplet::Fluid::new(0.01).viscosity(1e8)).unwrap();
    world.fill(pitch, &Fill::new(cuboid([0.05; 3]))).unwrap();
    world.step(DT).unwrap();
    assert_eq!(world.events(), [Event::SubstepLimit]);
}
