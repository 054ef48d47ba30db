//! Saves and restores a scene before each of its steps, and compares the times. It fails if that costs a fifth of a step.
//!
//! `cargo run --release --example rollback_cost -- [SCENE]`

use ripplet::World;
use ripplet_scene::{BuiltIn, Machine, Scene};
use std::error::Error;
use std::path::Path;
use std::time::Instant;

fn main() -> Result<(), Box<dyn Error>> {
    let name = std::env::args().nth(1).unwrap_or_else(|| BuiltIn::DEFAULT.name().into());
    let mut simulation = Scene::open(Path::new(&name))?.compile(Machine::default())?;
    let (mut copy, mut rollbacks, mut steps) = (World::new(), 0.0, 0.0);
    for _ in 0..simulation.total_steps() {
        let started = Instant::now();
        copy.restore(&simulation.world().save());
        rollbacks += started.elapsed().as_secs_f64();
        let started = Instant::now();
        simulation.step()?;
        steps += started.elapsed().as_secs_f64();
    }
    let [rollback, step] = [rollbacks, steps].map(|total| total * 1e3 / simulation.total_steps() as f64);
    println!(
        "{name}: saving and restoring takes {rollback:.3} ms, {:.1}% of a step",
        100.0 * rollback / step
    );
    if rollback < step / 5.0 { Ok(()) } else { Err("that is over a fifth".into()) }
}
