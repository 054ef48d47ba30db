//! What each stage of a step costs on the GPU. The one argument scales the scenes: 0.01 gives a hundredth of the elements.

use ripplet::{Backend, Body, Fill, Fluid, GpuStage, Shape, Vec3, World};
use std::error::Error;
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DT: f32 = 1.0 / 60.0;
/// The steps that compile the kernels and grow the buffers, and those of each measurement.
const STEPS: [u32; 2] = [12, 8];

/// A block of 1.0 × 0.8 m collapses, with 100,000 particles to each metre of its width.
fn dam_break(particles: f32) -> Result<World> {
    let (mut world, width) = (World::new(), (particles / 2000.0).round().max(2.0) * 0.02);
    let tank = Shape::cuboid([3.2, 1.2, width])?.hollow()?;
    world.add_body(Body::fixed(tank).position([1.6, 0.6, 0.0]))?;
    let water = world.add_fluid(Fluid::new(0.02))?;
    world.fill(water, &Fill::new(Shape::cuboid([1.0, 0.8, width])?).position([0.5, 0.4, 0.0]))?;
    Ok(world)
}

/// Pyramids of 55 cubes, on a base of 10.
fn pyramids(boxes: f32) -> Result<World> {
    let (mut world, cube) = (World::new(), Shape::cuboid([1.0; 3])?);
    world.add_body(Body::fixed(Shape::plane(Vec3::Y)?))?;
    for pyramid in 0..(boxes / 55.0).ceil() as u32 {
        let corner = Vec3::from([12.0 * (pyramid % 25) as f32, 0.5, 4.0 * (pyramid / 25) as f32]);
        for (level, place) in
            (0..10).flat_map(|level| (0..10 - level).map(move |place| (level as f32, place as f32)))
        {
            world.add_body(
                Body::dynamic(cube.clone()).position(corner + Vec3::from([place + 0.5 * level, level, 0.0])),
            )?;
        }
    }
    Ok(world)
}

/// Returns the substeps and the time of the steps, each of which ends by waiting for the device.
fn run(world: &mut World, steps: u32) -> Result<(u32, Duration)> {
    let (start, mut substeps) = (Instant::now(), 0);
    for _ in 0..steps {
        world.step(DT)?;
        substeps += world.stats().substeps;
    }
    Ok((substeps, start.elapsed()))
}

fn print_row(name: &str, stages: &[GpuStage]) {
    let mean = |of: fn(&GpuStage) -> f64| stages.iter().map(of).sum::<f64>() / f64::from(STEPS[1]);
    println!(
        "  {name:<14} {:>10.3} {:>10.1} {:>10.1} {:>14.1} {:>6.1}",
        mean(|stage| stage.time.as_secs_f64() * 1e3),
        mean(|stage| stage.dispatches.into()),
        mean(|stage| stage.bytes as f64 / 1e6),
        mean(|stage| stage.transferred as f64 / 1e3),
        mean(|stage| stage.waits.into()),
    );
}

/// Returns the milliseconds of a step and of a substep, which are taken without the timestamps.
fn measure(name: &str, mut world: World) -> Result<[f64; 2]> {
    world.set_backend(Backend::Gpu)?;
    let (bodies, particles) = (world.bodies().count(), world.particle_positions().len());
    println!("{name}: {bodies} bodies and {particles} particles on {}", world.adapter().unwrap_or_default());
    run(&mut world, STEPS[0])?;
    let (substeps, time) = run(&mut world, STEPS[1])?;
    world.take_gpu_stages(true)?;
    run(&mut world, STEPS[1])?;
    let stages = world.take_gpu_stages(false)?;
    println!(
        "  {:<14} {:>10} {:>10} {:>10} {:>14} {:>6}",
        "in a step", "ms", "dispatches", "MB moved", "kB transferred", "waits"
    );
    stages.chunks(1).for_each(|stage| print_row(stage[0].name, stage));
    print_row("all", &stages);
    let [step, substep] = [STEPS[1], substeps].map(|count| time.as_secs_f64() * 1e3 / f64::from(count));
    println!("  by the host's clock: {step:.2} ms a step, {substep:.2} ms a substep");
    Ok([step, substep])
}

fn compare(scale: f32) -> Result<()> {
    let [_, substep] = measure("dam break", dam_break(1e6 * scale)?)?;
    let [step, _] = measure("pyramids", pyramids(1e5 * scale)?)?;
    if scale == 1.0 {
        for (what, time, target) in
            [("a million particles, a substep", substep, 2.0), ("100,000 boxes, a step", step, 8.0)]
        {
            println!(
                "{what}: {time:.2} ms; the target on an H100 is {target} ms: {}",
                if time <= target { "met" } else { "MISSED" }
            );
        }
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    let scale = std::env::args()
        .nth(1)
        .map_or(Some(1.0), |text| text.parse().ok().filter(|scale| (1e-4..=10.0).contains(scale)));
    let outcome = scale.ok_or("give a scale from 0.0001 to 10".into()).and_then(compare);
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
}
