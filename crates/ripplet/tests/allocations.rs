//! A steady step allocates nothing. The count is of the whole process, so this is a program of its own with one test.

use ripplet::{
    Air, Anchor, Body, Character, Chunks, Cloth, Controls, Drain, Emitter, Error, Fill, Fluid, Fracture,
    Joint, Pins, PressureSolver, Quat, Rope, Shape, SoftBody, Vec3, Vehicle, World, vec3,
};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use std::alloc::System;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Buffers grow while a scene finds its largest needs. Then so many steps on end must allocate nothing.
const STEADY_STEPS: u32 = 120;
const MOST_STEPS: u32 = 900;

type Build = fn(&mut World) -> Result<(), Error>;

/// Bodies of every convex shape in a hollow box, with a paddle that keeps their pairs changing.
fn stirred_heap(world: &mut World) -> Result<(), Error> {
    let tray = Shape::cuboid([2.0, 3.0, 2.0])?.hollow()?;
    world.add_body(Body::fixed(tray).position([0.0, 1.5, 0.0]))?;
    let paddle = Body::kinematic(Shape::cuboid([1.0, 0.2, 0.1])?).position([0.0, 0.1, 0.0]);
    world.add_body(paddle.angular_velocity([0.0, 0.5, 0.0]))?;
    let corners =
        [[0.1, 0.0, 0.0], [-0.05, 0.0, 0.09], [-0.05, 0.0, -0.09], [0.0, 0.14, 0.0]].map(Vec3::from);
    let shapes = [
        Shape::sphere(0.08)?,
        Shape::capsule(0.05, 0.1)?,
        Shape::cuboid([0.14; 3])?,
        Shape::convex_hull(&corners)?,
    ];
    for index in 0..256 {
        let site = Vec3::from([index % 8, index / 64, index / 8 % 8].map(|count| count as f32));
        let body = Body::dynamic(shapes[index % 4].clone()).position(vec3(-0.8, 0.35, -0.8) + site * 0.23);
        world.add_body(body.rotation(Quat::from_axis_angle(vec3(1.0, 2.0, 3.0), index as f32)))?;
    }
    Ok(())
}

/// One island, large enough for the threads to share its colours.
fn wall(world: &mut World) -> Result<(), Error> {
    world.add_body(Body::fixed(Shape::plane(Vec3::Y)?))?;
    let cube = Shape::cuboid([1.0; 3])?;
    for (row, column) in (0..30).flat_map(|row| (row..30).map(move |column| (row as f32, column as f32))) {
        world.add_body(Body::dynamic(cube.clone()).position([column - 0.5 * row, row + 0.5, 0.0]))?;
    }
    Ok(())
}

fn swinging_chains(world: &mut World) -> Result<(), Error> {
    let (frame, bead) = (world.add_body(Body::fixed(Shape::sphere(0.01)?))?, Shape::sphere(0.04)?);
    for z in (0..30).map(|chain| chain as f32) {
        let mut last = frame;
        for link in 0..8 {
            let anchor = vec3(0.1 * link as f32, 0.0, z);
            let next = world.add_body(Body::dynamic(bead.clone()).position(anchor + Vec3::X * 0.05))?;
            world.add_joint(match link % 2 {
                0 => Joint::ball(last, next, anchor),
                _ => Joint::hinge(last, next, anchor, Vec3::Z).limits(-0.5, 0.5),
            })?;
            last = next;
        }
    }
    Ok(())
}

fn deformables(world: &mut World) -> Result<(), Error> {
    world.set_air(Air::new([1.0, 0.0, 0.5]).gusts(0.3))?;
    world.add_cloth(Cloth::grid([1.0; 2], [16; 2]).pin(Pins::Edges))?;
    world.add_soft_body(SoftBody::new(Shape::cuboid([0.15; 3])?).cell(0.05).position([0.0, 0.1, 0.0]))?;
    world.add_body(Body::dynamic(Shape::sphere(0.05)?).position([0.25, 0.1, 0.0]))?;
    let weight = world.add_body(Body::dynamic(Shape::sphere(0.05)?).position([3.0, 0.0, 0.0]))?;
    let rope =
        world.add_rope(Rope::between([2.0, 0.5, 0.0], [3.0, 0.0, 0.0], 10).pin(Pins::Vertices(vec![0])))?;
    world.attach(rope, 10, Anchor::Clamp(weight)).map(drop)
}

fn pool(world: &mut World, fluid: Fluid) -> Result<ripplet::FluidId, Error> {
    world.add_body(Body::fixed(Shape::cuboid([0.3, 0.6, 0.3])?.hollow()?).position([0.0, 0.3, 0.0]))?;
    let liquid = world.add_fluid(fluid)?;
    world.fill(liquid, &Fill::new(Shape::cuboid([0.3, 0.15, 0.3])?).position([0.0, 0.075, 0.0]))?;
    world.add_body(Body::dynamic(Shape::cuboid([0.1; 3])?).density(500.0).position([0.05, 0.22, 0.0]))?;
    Ok(liquid)
}

fn wet_cloth(world: &mut World) -> Result<(), Error> {
    pool(world, Fluid::new(0.025))?;
    world.add_cloth(Cloth::grid([0.1; 2], [4; 2]).pin(Pins::Corners).position([-0.08, 0.1, 0.0])).map(drop)
}

fn tap_and_drain(world: &mut World) -> Result<(), Error> {
    let water = world.add_fluid(Fluid::new(0.025))?;
    world.add_emitter(Emitter::disc(water, 0.1))?;
    world.add_drain(Drain::inside(Shape::cuboid([9.0, 1.0, 9.0])?).position([0.0, -1.0, 0.0])).map(drop)
}

fn syrup(world: &mut World) -> Result<(), Error> {
    world.set_pressure_solver(PressureSolver::Projection);
    pool(world, Fluid::new(0.025).viscosity(5.0).surface_tension(0.07)).map(drop)
}

/// Cars that circle and characters that press on an unbroken wall, on rough ground.
fn players(world: &mut World) -> Result<(), Error> {
    let heights: Vec<f32> = (0..61 * 61).map(|index| 0.01 * (index * index % 7) as f32).collect();
    world.add_body(Body::fixed(Shape::height_field(&heights, 61, [60.0; 2])?))?;
    let slab = Shape::cuboid([0.2, 2.0, 50.0])?;
    let wall = world.add_body(Body::fixed(slab.clone()).position([20.0, 1.0, 0.0]))?;
    world.add_fracture(Fracture::new(wall, Chunks::new(&slab, &[20], 0)?))?;
    for index in 0..30 {
        let walker =
            world.add_character(Character::new(1.8, 0.3).position([19.0, 0.1, index as f32 - 20.0]))?;
        world.walk(walker, [1.0, 0.0, 0.5])?;
    }
    let car = world.add_vehicle(Vehicle::new(1500.0).position([0.0, 0.1, 0.0]))?;
    world.drive(car, Controls::default().throttle(0.1).steering(1.0))
}

#[test]
fn a_steady_step_allocates_nothing() -> Result<(), Error> {
    let scenes: [(&str, Build); 8] = [
        ("heap", stirred_heap),
        ("wall", wall),
        ("chains", swinging_chains),
        ("deformables", deformables),
        ("wet cloth", wet_cloth),
        ("tap", tap_and_drain),
        ("syrup", syrup),
        ("players", players),
    ];
    let mut failures = Vec::new();
    for ((name, build), threads) in scenes.into_iter().flat_map(|scene| [(scene, 1), (scene, 2)]) {
        let mut world = World::new();
        world.set_threads(threads)?;
        world.set_sleeping(threads == 1);
        build(&mut world)?;
        let (mut steps, mut quiet, mut allocating) = (0, 0, 0);
        while quiet < STEADY_STEPS && steps < MOST_STEPS {
            let region = Region::new(ALLOCATOR);
            world.step(1.0 / 60.0)?;
            let has_allocated = region.change().allocations + region.change().reallocations > 0;
            (steps, allocating) = (steps + 1, allocating + u32::from(has_allocated));
            quiet = if has_allocated { 0 } else { quiet + 1 };
        }
        assert!(allocating > 0, "the first step of {name} makes its buffers, so the count is not working");
        if quiet < STEADY_STEPS {
            failures.push(format!("{name} on {threads} threads: {allocating} of {steps} steps"));
        }
    }
    assert!(failures.is_empty(), "these go on allocating: {failures:#?}");
    Ok(())
}
