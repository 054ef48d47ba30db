//! Runs several things in turn, round after round, and sums up their times.

use crate::checker::{Rule, Score};
use crate::engines::Engine;
use crate::options::Options;
use crate::verdict::verdict;
use bench_scenes::{Effort, Result, Scene};

/// A step is compared with the median of so many on each side of it.
const NEIGHBOURS: usize = 5;
const MOST_HITCH: f64 = 3.0;

/// One engine on one scene.
pub struct Series<'a> {
    pub engine: &'a Engine,
    scene: &'a Scene,
    threads: usize,
    pub scores: Vec<Score>,
    pub effort: Effort,
}

impl<'a> Series<'a> {
    pub fn new(engine: &'a Engine, scene: &'a Scene, threads: usize) -> Self {
        Self { engine, scene, threads, scores: Vec::new(), effort: Effort::default() }
    }

    /// Whether every round meets the bounds on quality that need no peer.
    pub fn is_within_bounds(&self) -> bool {
        self.scores.iter().all(|score| score.is_fair_against(score))
    }

    /// The median over the rounds of its time over the other's.
    pub fn over(&self, other: &Self) -> f64 {
        median(
            self.scores.iter().zip(&other.scores).map(|(own, other)| own.milliseconds / other.milliseconds),
        )
    }
}

pub fn run_in_turn(all: &mut [Series<'_>], options: &Options) -> Result<()> {
    for round in 1..=options.rounds {
        for Series { engine, scene, threads, scores, effort } in &mut *all {
            let frames;
            (frames, *effort) = engine.record(scene, *threads, options.simd.as_deref())?;
            let score = Score::of(scene, &frames)?;
            eprintln!("{} round {round}: {} {:.4} ms", scene.full_name(), engine.name, score.milliseconds);
            scores.push(score);
        }
    }
    Ok(())
}

/// The median time, how even the steps were, and the quality of the first run.
pub fn print_scores(name: &str, scores: &[Score], is_ours: bool) {
    println!("  {}: {:.4} ms a {}", name, median_time(scores), scores[0].per);
    let mut steps = quickest_steps(scores);
    let hitch = worst_hitch(&steps);
    steps.sort_by(f64::total_cmp);
    if let (Some(middle), Some(late)) = (steps.get(steps.len() / 2), steps.get(steps.len() * 99 / 100)) {
        let judged = if is_ours {
            format!(" (at most {MOST_HITCH}: {})", verdict(hitch <= MOST_HITCH))
        } else {
            String::new()
        };
        println!(
            "    steps: median {middle:.4} ms, 99th percentile {late:.4} ms, worst hitch {hitch:.2}x{judged}"
        );
    }
    for measure in &scores[0].measures {
        let limit = match measure.rule {
            Rule::AtMost(limit) => format!(" (at most {limit})"),
            Rule::OursAtMost(limit) => format!(" (ours at most {limit})"),
            _ => String::new(),
        };
        println!("    {}: {:.3}{limit}", measure.label, measure.value);
    }
}

/// Each step's least time over the rounds. What an engine does comes again, and what its host does does not.
fn quickest_steps(scores: &[Score]) -> Vec<f64> {
    let least = |step: usize| {
        scores.iter().filter_map(|score| score.steps.get(step).copied()).fold(f64::MAX, f64::min)
    };
    (0..scores[0].steps.len()).map(least).collect()
}

/// The most that a step takes, over the median of those around it. A scene that gets harder is no hitch.
fn worst_hitch(steps: &[f64]) -> f64 {
    let around =
        |step: usize| &steps[step.saturating_sub(NEIGHBOURS)..steps.len().min(step + NEIGHBOURS + 1)];
    (0..steps.len()).map(|step| steps[step] / median(around(step).iter().copied())).fold(0.0, f64::max)
}

pub fn median_time(scores: &[Score]) -> f64 {
    median(scores.iter().map(|score| score.milliseconds))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hitch_is_a_slow_step_that_comes_in_every_round() {
        let round = |slow: [usize; 2]| {
            let usual = |step: usize| if step < 50 { 1.0 } else { 8.0 };
            let steps =
                (0..100).map(|step| usual(step) * if slow.contains(&step) { 4.0 } else { 1.0 }).collect();
            Score { milliseconds: 0.0, per: "step", steps, measures: Vec::new() }
        };
        assert_eq!(worst_hitch(&quickest_steps(&[round([10, 20]), round([30, 70])])), 1.0);
        assert_eq!(worst_hitch(&quickest_steps(&[round([10, 70]), round([30, 70])])), 4.0);
    }
}
