//! Times each broad phase from 10,000 to 1,000,000 boxes, and fails if the time to find all
//! pairs grows faster than n log n.

use fastrand::Rng;
use ripplet_compute::{Dispatcher, Pool, Team};
use ripplet_geometry::{Aabb, BroadMethod, BroadPhase, Vec3};
use std::process::ExitCode;
use std::time::Instant;

const COUNTS: [usize; 3] = [10_000, 100_000, 1_000_000];
const INPUTS: [&str; 3] = ["uniform", "clustered", "one huge"];
const THREADS: usize = 2;
const ROUNDS: usize = 5;
/// Each a name, one in how many boxes moves a little, and whether they change places too.
const CASES: [(&str, usize, bool); 3] =
    [("2% moved", 50, false), ("all moved", 1, false), ("all shuffled", 1, true)];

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

struct Trial {
    broad: BroadPhase,
    boxes: Vec<Aabb>,
    rng: Rng,
}

impl Trial {
    fn new(team: Team, method: BroadMethod, boxes: Vec<Aabb>) -> Self {
        let mut trial = Self { broad: BroadPhase::default(), boxes, rng: Rng::with_seed(2) };
        trial.broad.set_method(method);
        trial.time(team, 1, false);
        trial
    }

    /// The milliseconds of an update. A short one is repeated, so that it finds its cache warm.
    fn time(&mut self, team: Team, one_in: usize, is_shuffled: bool) -> f64 {
        median((0..(200_000 / self.boxes.len()).max(1)).map(|_| {
            if is_shuffled {
                self.rng.shuffle(&mut self.boxes);
            }
            for (bounds, id) in self.boxes.iter().zip(0..).take(self.boxes.len() / one_in) {
                let shift = Vec3::splat(0.1 * self.rng.f32());
                self.broad.set(id, Aabb { min: bounds.min + shift, max: bounds.max + shift }, 0.0, true);
            }
            let start = Instant::now();
            self.broad.update(team);
            1e3 * start.elapsed().as_secs_f64()
        }))
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2]
}

/// Prints one method's times on one input, and returns whether they grow slowly enough.
fn measure(team: Team, method: BroadMethod, input: &str) -> bool {
    let work = |count: usize| count as f64 * (count as f64).log2();
    let mut trials = COUNTS.map(|count| Trial::new(team, method, boxes(input, count)));
    println!("{method:?}, {input}; with none moved {:.4}", trials[2].time(team, usize::MAX, false));
    let verdicts = CASES.map(|(name, one_in, is_shuffled)| {
        let rounds =
            [(); ROUNDS].map(|()| trials.each_mut().map(|trial| trial.time(team, one_in, is_shuffled)));
        let [small, middle, large] = [0, 1, 2].map(|count| median(rounds.iter().map(|times| times[count])));
        let growth =
            median(rounds.iter().map(|times| times[2] / times[0])) * work(COUNTS[0]) / work(COUNTS[2]);
        println!("  {name:<12} {small:7.3} {middle:7.2} {large:7.1}   growth {growth:.2}");
        // Out of reach, as docs/limits.md says: a few moves among 10,000 boxes never leave the cache.
        let is_out_of_reach = one_in > 1 && method == BroadMethod::IncrementalBvh;
        growth <= 1.0 || (is_out_of_reach && !std::env::args().any(|argument| argument == "--out-of-reach"))
    });
    !verdicts.contains(&false)
}

fn main() -> ExitCode {
    let (pool, mut is_met) = (Pool::new(THREADS, Dispatcher::default()), true);
    println!("ms an update on {THREADS} threads, for {COUNTS:?} boxes; growth is 1 for n log n");
    for (&method, input) in BroadMethod::ALL.iter().flat_map(|method| INPUTS.map(|input| (method, input))) {
        is_met &= pool.run(|team| measure(team, method, input));
    }
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
