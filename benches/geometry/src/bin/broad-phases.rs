//! Times each broad phase from 10,000 to 1,000,000 boxes, and fails if one grows faster than n log n.

use fastrand::Rng;
use ripplet_compute::{Dispatcher, Pool, Team};
use ripplet_geometry::{Aabb, BroadMethod, BroadPhase, Vec3};
use std::process::ExitCode;
use std::time::Instant;

const COUNTS: [usize; 3] = [10_000, 100_000, 1_000_000];
const INPUTS: [&str; 3] = ["uniform", "clustered", "one huge"];
const THREADS: usize = 2;

/// Boxes of 0.5 to 1 m, one to 2 m³ where there are any, so that each overlaps about two at every count.
fn boxes(input: &str, count: usize) -> Vec<Aabb> {
    let mut rng = Rng::with_seed(1);
    let mut point = |side: f32| Vec3::from([(); 3].map(|()| rng.f32() * side));
    let side = |count: usize| (2.0 * count as f32).cbrt();
    let clusters = if input == "clustered" { count / 1000 } else { 1 };
    let corners: Vec<Vec3> = (0..clusters).map(|_| point(20.0 * side(count))).collect();
    let small = (0..count).map(|index| {
        let min = corners[index % clusters] + point(side(count / clusters));
        Aabb { min, max: min + Vec3::splat(0.5) + point(0.5) }
    });
    let mut boxes: Vec<Aabb> = small.collect();
    if input == "one huge" {
        boxes[0] = boxes[0].expanded(side(count));
    }
    boxes
}

/// The least milliseconds of an update after no box has moved, after one in fifty and after all have moved
/// a little, and after all have changed places.
fn time(team: Team, method: BroadMethod, boxes: &[Aabb]) -> [f64; 4] {
    let (mut broad, mut rng, mut boxes) = (BroadPhase::default(), Rng::with_seed(2), boxes.to_vec());
    broad.set_method(method);
    boxes.iter().zip(0..).for_each(|(&bounds, id)| broad.set(id, bounds, 0.0, true));
    broad.update(team);
    let count = boxes.len();
    [(0, false), (count / 50, false), (count, false), (count, true)].map(|(moving, is_shuffled)| {
        let times = (0..(200_000 / count).max(3)).map(|_| {
            if is_shuffled {
                rng.shuffle(&mut boxes);
            }
            for (bounds, id) in boxes.iter().zip(0..).take(moving) {
                let shift = Vec3::splat(0.1 * rng.f32());
                broad.set(id, Aabb { min: bounds.min + shift, max: bounds.max + shift }, 0.0, true);
            }
            let start = Instant::now();
            broad.update(team);
            1e3 * start.elapsed().as_secs_f64()
        });
        times.fold(f64::INFINITY, f64::min)
    })
}

fn main() -> ExitCode {
    let (pool, mut is_met) = (Pool::new(THREADS, Dispatcher::default()), true);
    let work = |count: usize| count as f64 * (count as f64).log2();
    println!("ms an update on {THREADS} threads, for {COUNTS:?} boxes; growth is 1 for n log n");
    for input in INPUTS {
        let inputs = COUNTS.map(|count| boxes(input, count));
        println!("{input}");
        for &method in BroadMethod::ALL {
            let times = inputs.each_ref().map(|boxes| pool.run(|team| time(team, method, boxes)));
            println!("  {method:?}, with none moved: {:.4}", times[2][0]);
            for (case, label) in [(1, "2% moved"), (2, "all moved"), (3, "all shuffled")] {
                let [small, middle, large] = times.map(|times| times[case]);
                let growth = large / small * work(COUNTS[0]) / work(COUNTS[2]);
                println!("    {label:<12} {small:7.3} {middle:7.2} {large:7.1}   growth {growth:.2}");
                is_met &= growth <= 1.0;
            }
        }
    }
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
