//! Compares Ripplet with itself: on fewer threads, at ten times the size, and with less in the water.

use crate::engines::{OURS, SettledPit};
use crate::options::Options;
use crate::rounds::{Series, median_time, print_scores, run_in_turn};
use crate::verdict::verdict;
use bench_scenes::{Result, STEP, Scene, TEN_TIMES};

const LEAST_SPEED_UP: f64 = 1.7;
const MOST_GROWTH: f64 = 1.5;
const MOST_COUPLING: f64 = 2.0;
/// Each of these is mostly one island, so its substeps tell how much more solving a larger one needs.
const ONE_ISLAND: [&str; 5] = ["pyramid", "joint-grid", "dam-break", "hanging-cloth", "soft-pile"];

pub fn speed_up(scene: &Scene, options: &Options) -> Result<()> {
    let _pit = SettledPit::for_scene(scene, options.threads)?;
    let mut both = [1, options.threads].map(|threads| Series::new(&OURS, scene, threads));
    run_in_turn(&mut both, options)?;
    let (ratio, [one, many]) =
        (both[0].over(&both[1]), both.each_ref().map(|series| median_time(&series.scores)));
    println!(
        "{}: {one:.2} ms on one thread, {many:.2} ms on {}: {ratio:.2}x (at least {LEAST_SPEED_UP}: {})",
        scene.full_name(),
        options.threads,
        verdict(ratio >= LEAST_SPEED_UP)
    );
    Ok(())
}

pub fn growth(scene: &Scene, options: &Options) -> Result<()> {
    let Ok(large) = Scene::named(&format!("{}{TEN_TIMES}", scene.full_name())) else {
        println!("{} has no larger form", scene.full_name());
        return Ok(());
    };
    let _pits =
        [SettledPit::for_scene(scene, options.threads)?, SettledPit::for_scene(&large, options.threads)?];
    let mut both = [scene, &large].map(|scene| Series::new(&OURS, scene, options.threads));
    run_in_turn(&mut both, options)?;
    let ([usual, grown], elements) =
        (both.each_ref().map(|series| series.effort), large.elements() / scene.elements());
    let substeps = if ONE_ISLAND.contains(&scene.name) { grown.substeps / usual.substeps } else { 1.0 };
    let (time, memory) = (both[1].over(&both[0]) / elements / substeps, grown.bytes / usual.bytes / elements);
    println!("{} at {elements:.1} times the elements and {substeps:.2} times the substeps", scene.name);
    print_scores("usual", &both[0].scores, true);
    print_scores("large", &both[1].scores, true);
    println!("  time for each: {time:.2}x (at most {MOST_GROWTH}: {})", verdict(time <= MOST_GROWTH));
    let bytes = grown.bytes / large.elements();
    println!(
        "  memory for each: {bytes:.0} bytes, {memory:.2}x (at most {MOST_GROWTH}: {})",
        verdict(memory <= MOST_GROWTH)
    );
    Ok(())
}

pub fn coupling(scene: &Scene, options: &Options) -> Result<()> {
    if std::env::var_os("RIPPLET_MESHES").is_none() {
        let advice = "set RIPPLET_MESHES to a folder with spot.obj, by Keenan Crane";
        if options.strict {
            return Err(format!("{}: {advice}", scene.name).into());
        }
        println!("{} is left out: {advice}", scene.name);
        return Ok(());
    }
    let plain = Scene::named("dam-break")?;
    let mut both = [scene, &plain].map(|scene| Series::new(&OURS, scene, options.threads));
    run_in_turn(&mut both, options)?;
    let ratio = both[0].over(&both[1]);
    println!("{} (threads: {}, rounds: {})", scene.name, options.threads, options.rounds);
    print_scores(OURS.name, &both[0].scores, true);
    println!(
        "  {ratio:.2}x the time of dam-break (at most {MOST_COUPLING}: {})",
        verdict(both.iter().all(Series::is_within_bounds) && ratio <= MOST_COUPLING)
    );
    Ok(())
}

pub fn print_real_time(ours: &Series<'_>) {
    let share = median_time(&ours.scores) / f64::from(1e3 * STEP);
    println!(
        "  a step takes {share:.2} of real time (at most 1: {})",
        verdict(ours.is_within_bounds() && share <= 1.0)
    );
}
