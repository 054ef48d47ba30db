//! The keys of liquids, emitters and drains, and what the built-in scenes of liquid are there to show.

mod common;

use common::{assert_near, compile, read, run};
use ripplet::Vec3;
use ripplet_scene::{BuiltIn, Simulation};
use std::f64::consts::{PI, TAU};

fn built_in(name: &str) -> Simulation {
    compile(BuiltIn::ALL.iter().find(|scene| scene.name() == name).unwrap().text())
}

fn advance(simulation: &mut Simulation, steps: u32) {
    (0..steps).for_each(|_| simulation.step().unwrap());
}

#[test]
fn volume_probes_count_what_is_poured_drained_and_in_a_region() {
    let last = run(r#"
        duration = 0.5
        gravity = [0, 0, 0]
        fluid.water.spacing = 0.01
        emitter.tap = { fluid = "water", disc = 0.03, direction = [1, 0, 0], speed = 2 }
        drain.end = { shape.box = [1, 1, 1], position = [1.1, 0, 0] }
        [probe]
        all = { measure = "volume", of = "water" }
        part = { measure = "volume", of = "water", within = { shape.box = [0.3, 1, 1], position = [0.3, 0, 0] } }
    "#);
    assert_near(last["all"], PI * 9e-4 * 0.6, 0.04);
    assert_near(last["part"], PI * 9e-4 * 0.3, 0.04);
}

#[test]
fn the_foot_of_the_thread_of_honey_circles() {
    let mut honey = built_in("honey");
    advance(&mut honey, 24);
    let feet: Vec<Vec3> = (0..42)
        .map(|_| {
            advance(&mut honey, 1);
            let (places, velocities) =
                (honey.world().particle_positions(), honey.world().particle_velocities());
            // The foot is where the thread turns aside.
            let aside = |index: &usize| velocities[*index].scale([1.0, 0.0, 1.0].into()).length() > 0.1;
            let foot: Vec<Vec3> = (0..places.len()).filter(aside).map(|index| places[index]).collect();
            foot.iter().copied().sum::<Vec3>() / foot.len() as f32
        })
        .collect();
    let turns = feet.windows(2).map(|pair| {
        let [a, b] = [pair[0], pair[1]];
        f64::from((a.z * b.x - a.x * b.z).atan2(a.x * b.x + a.z * b.z)) / TAU
    });
    // A thread that only folds goes to and fro, and its turns cancel.
    let (net, all) = turns.fold((0.0, 0.0), |(net, all), turn| (net + turn, all + turn.abs()));
    assert!(net.abs() > 2.0 && net.abs() > 0.8 * all, "{net} turns of {all}");
}

#[test]
fn the_water_wheel_turns_with_the_water() {
    let mut wheel = built_in("water-wheel");
    advance(&mut wheel, 90);
    assert!(read(&wheel)["spin.z"] < -1.0, "{:?}", read(&wheel));
}

#[test]
#[ignore = "slow: 4 s of water"]
fn the_lower_cup_catches_what_the_upper_one_pours() {
    let mut pour = built_in("pour");
    advance(&mut pour, 240);
    assert_near(read(&pour)["caught"], 0.056 * 0.048 * 0.056, 0.05);
}

#[test]
#[ignore = "slow: 4 s of oil and water"]
fn the_oil_ends_in_the_upper_third_of_the_tank() {
    let mut oil = built_in("oil");
    advance(&mut oil, 240);
    assert!(read(&oil)["oil.y"] > 0.096, "{:?}", read(&oil));
}
