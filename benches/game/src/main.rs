//! What 1,000 characters and 100 vehicles cost, each as a share of a step of `pit`, on two threads. The worlds take turns, and each
//! figure is the mean of the steps that `pit` is timed over. It also weighs unbroken walls against plain bodies.

use bench_scenes::{Contents, Result, STEP, Scene};
use fastrand::Rng;
use ripplet::{Body, Character, Chunks, Controls, Fracture, Quat, Shape, Vec3, Vehicle, World, vec3};
use std::process::ExitCode;
use std::time::Instant;

const STEPS: u32 = 400;
const WARM_UP: u32 = 20;
const MOST_SHARE: f64 = 0.25;

/// A world, and what its players do before a step.
type Case = (&'static str, World, Box<dyn FnMut(&mut World, u32) -> Result<()>>);

fn new_world() -> Result<World> {
    let mut world = World::new();
    world.set_threads(2)?;
    world.set_sleeping(false);
    Ok(world)
}

/// The ground of `ragdolls`, with its cells of 0.5 m, and its waves stretched by `stretch`.
fn hills(size: usize, stretch: f32) -> Result<(World, impl Fn(f32, f32) -> f32)> {
    let height = move |x: f32, z: f32| 0.5 * (0.7 * x / stretch).sin() * (0.7 * z / stretch).cos();
    let (mut world, columns) = (new_world()?, 2 * size + 1);
    let along = |index: usize| 0.5 * (index as f32 - size as f32);
    let heights: Vec<f32> =
        (0..columns * columns).map(|at| height(along(at % columns), along(at / columns))).collect();
    world.add_body(Body::fixed(Shape::height_field(&heights, columns, [size as f32; 2])?))?;
    Ok((world, height))
}

/// They walk at 3 m/s among 200 blocks and each other, and each turns or jumps once a second.
fn characters() -> Result<Case> {
    let ((mut world, height), mut random) = (hills(160, 1.0)?, Rng::with_seed(1));
    let (block, mut ids) = (Shape::cuboid([1.0; 3])?, Vec::new());
    for index in 0..1000 {
        let (x, z) = (3.0 * (index % 32) as f32 - 48.0, 3.0 * (index / 32) as f32 - 48.0);
        ids.push(world.add_character(Character::new(1.8, 0.3).position([x, height(x, z) + 0.05, z]))?);
        if index % 5 == 0 {
            world.add_body(Body::fixed(block.clone()).position([x + 1.5, random.f32() - 0.5, z + 1.5]))?;
        }
    }
    let play = move |world: &mut World, step: u32| {
        for &id in ids.iter().skip(step as usize % 60).step_by(if step == 0 { 1 } else { 60 }) {
            world.walk(
                id,
                Quat::from_axis_angle(Vec3::Y, std::f32::consts::TAU * random.f32()).rotate(Vec3::X * 3.0),
            )?;
            world.jump(id, if random.u32(..4) == 0 { 4.0 } else { 0.0 })?;
        }
        Ok(())
    };
    Ok(("1,000 characters", world, Box::new(play)))
}

/// They weave over the hills with their throttles open.
fn vehicles() -> Result<Case> {
    let ((mut world, height), mut ids) = (hills(300, 4.0)?, Vec::new());
    for index in 0..100 {
        let (x, z) = (15.0 * (index % 10) as f32 - 110.0, 15.0 * (index / 10) as f32 - 70.0);
        ids.push(world.add_vehicle(Vehicle::new(1500.0).position([x, height(x, z) + 0.1, z]))?);
    }
    let play = move |world: &mut World, step: u32| {
        let controls = |number: u32| {
            Controls::default().throttle(0.6).steering(0.2 * (0.03 * step as f32 + number as f32).sin())
        };
        Ok((0..).zip(&ids).try_for_each(|(number, &id)| world.drive(id, controls(number)))?)
    };
    Ok(("100 vehicles", world, Box::new(play)))
}

/// 1,000 loose walls that stand on a floor.
fn walls(name: &'static str, levels: Option<&[u32]>) -> Result<Case> {
    let (mut world, shape) = (new_world()?, Shape::cuboid([0.3, 2.0, 4.0])?);
    let chunks = levels.map(|levels| Chunks::new(&shape, levels, 0)).transpose()?;
    world.add_body(Body::fixed(Shape::plane(Vec3::Y)?))?;
    for index in 0..1000 {
        let wall = world.add_body(Body::dynamic(shape.clone()).position(vec3(
            (index % 50) as f32,
            1.0,
            5.0 * (index / 50) as f32,
        )))?;
        chunks.clone().map(|chunks| world.add_fracture(Fracture::new(wall, chunks))).transpose()?;
    }
    Ok((name, world, Box::new(|_, _| Ok(()))))
}

fn pit() -> Result<Case> {
    let (Contents::Rigid(rigid), mut world) = (Scene::named("pit")?.contents, new_world()?) else {
        return Err("`pit` is not rigid".into());
    };
    bench_ours::add_rigid(&mut world, &rigid)?;
    Ok(("pit", world, Box::new(|_, _| Ok(()))))
}

fn main() -> Result<ExitCode> {
    let mut cases = [
        pit()?,
        characters()?,
        vehicles()?,
        walls("1,000 plain walls", None)?,
        walls("1,000 walls of 120 chunks", Some(&[40, 3]))?,
    ];
    let mut totals = [0.0; 5];
    // Turns of 20 steps leave each world its cache, as a game would.
    for first in (0..STEPS).step_by(20) {
        for ((_, world, play), total) in cases.iter_mut().zip(&mut totals) {
            for step in first..first + 20 {
                let start = Instant::now();
                play(world, step)?;
                world.step(STEP)?;
                *total += if step < WARM_UP { 0.0 } else { start.elapsed().as_secs_f64() };
            }
        }
    }
    println!("{:<28} {:>10} {:>8}", "", "ms a step", "of pit");
    for ((name, ..), total) in cases.iter().zip(totals) {
        println!("{name:<28} {:>10.3} {:>8.3}", total * 1e3 / f64::from(STEPS - WARM_UP), total / totals[0]);
    }
    let standing = cases[1].1.characters().filter(|(_, own)| own.position().y > -0.6).count();
    let driving = cases[2].1.vehicles().filter(|(_, car)| car.speed() > 5.0).count();
    println!("{standing} characters are above the ground, and {driving} vehicles are under way");
    let is_met = totals[1].max(totals[2]) < MOST_SHARE * totals[0] && standing == 1000 && driving >= 90;
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
