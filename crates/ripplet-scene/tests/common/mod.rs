//! Runs scenes for their probes.

use ripplet_scene::{Machine, Scene, Simulation};
use std::collections::BTreeMap;

#[allow(dead_code, reason = "not every test file uses it")]
pub const G: f64 = 9.81;

pub fn compile(text: &str) -> Simulation {
    let compiled = Scene::parse("test.toml", text).and_then(|scene| scene.compile(Machine::default()));
    compiled.unwrap_or_else(|error| panic!("{error}"))
}

/// Every column's value now.
pub fn read(simulation: &Simulation) -> BTreeMap<String, f64> {
    let values = simulation.probe_values().unwrap();
    assert_eq!(values.len(), simulation.probe_columns().count());
    simulation.probe_columns().map(str::to_owned).zip(values).collect()
}

/// Every column's last value.
#[allow(dead_code, reason = "not every test file uses it")]
pub fn run(text: &str) -> BTreeMap<String, f64> {
    let mut simulation = compile(text);
    (0..simulation.total_steps()).for_each(|_| simulation.step().unwrap());
    read(&simulation)
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, share: f64) {
    assert!(
        (value - expected).abs() <= share * expected.abs(),
        "{value} is not within {share} of {expected}"
    );
}
