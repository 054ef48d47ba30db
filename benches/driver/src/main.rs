//! Runs Ripplet and its peers in turn, scores them, and reports the median ratio of their times.

mod checker;
mod costs;
mod density;
mod engines;
mod options;
mod overlap;
mod rays;
mod rounds;
mod solid;
mod strain;
mod verdict;

use bench_scenes::{Result, Scene, read_recording};
use checker::Score;
use engines::{Engine, OURS, PEERS, SettledPit};
use options::Options;
use rounds::{Series, median_time, print_scores, run_in_turn};
use serde_json::{Value, json};
use std::process::ExitCode;
use verdict::{misses, verdict};

/// How many times as fast as its fastest peer Ripplet should be on each scene.
const FLOORS: [(&str, f64); 10] = [
    ("pyramid", 1.5),
    ("many-pyramids", 2.0),
    ("pit", 1.5),
    ("joint-grid", 2.0),
    ("ragdolls", 1.5),
    ("rays", 1.5),
    ("dam-break", 16.0),
    ("hanging-cloth", 5.0),
    ("soft-pile", 3.0),
    ("ten-bodies", 1.0),
];

/// Peers that need seconds for each step of a scene, where another needs a tenth of one.
const ONLY_IF_NAMED: [(&str, &str); 1] = [("pypbd", "soft-pile")];

fn main() -> ExitCode {
    let outcome = Options::parse().map_err(|error| (2, error));
    match outcome.and_then(|options| run(&options).map_err(|error| (1, error))) {
        Ok(()) => ExitCode::SUCCESS,
        Err((status, error)) => {
            eprintln!("error: {error}");
            ExitCode::from(status)
        }
    }
}

fn run(options: &Options) -> Result<()> {
    if let Some(path) = &options.score {
        let frames = read_recording(path).map_err(|error| format!("--score: {error}"))?;
        print_scores(&path.display().to_string(), &[Score::of(&options.scenes[0], &frames)?], false);
        return Ok(());
    }
    OURS.prepare()?;
    let takes_part = |peer: &Engine, scene: &Scene| {
        let is_usual = !ONLY_IF_NAMED.contains(&(peer.name, scene.name));
        let is_chosen = options.peer.as_ref().map_or(is_usual, |name| name == peer.name);
        is_chosen && !options.ours_only && peer.scenes.contains(&scene.name)
    };
    let (mut peers, mut missing) = (Vec::new(), Vec::new());
    for peer in PEERS.iter().filter(|peer| options.scenes.iter().any(|scene| takes_part(peer, scene))) {
        match peer.prepare() {
            Ok(()) => peers.push(peer),
            Err(error) => {
                eprintln!("{error}");
                missing.push(peer.name);
            }
        }
    }
    let mut entries = Vec::new();
    for scene in &options.scenes {
        let peers: Vec<&Engine> = peers.iter().copied().filter(|peer| takes_part(peer, scene)).collect();
        if options.speed_up {
            costs::speed_up(scene, options)?;
        }
        if options.growth {
            costs::growth(scene, options)?;
        }
        match scene.name {
            _ if options.speed_up || options.growth => {}
            "dam-break-coupled" => costs::coupling(scene, options)?,
            _ => entries.extend(compare(scene, &peers, options)?),
        }
        if let Some(path) = &options.json {
            let (text, temporary) =
                (serde_json::to_string_pretty(&entries)? + "\n", path.with_added_extension("tmp"));
            let written = std::fs::write(&temporary, text).and_then(|()| std::fs::rename(&temporary, path));
            written.map_err(|error| format!("{}: {error}", path.display()))?;
        }
    }
    match misses() {
        _ if !missing.is_empty() => Err(format!("ran without {}", missing.join(" and ")).into()),
        count @ 1.. if options.strict => Err(format!("targets missed: {count}").into()),
        _ => Ok(()),
    }
}

/// Prints one scene's results, and returns an entry for each peer.
fn compare(scene: &Scene, peers: &[&Engine], options: &Options) -> Result<Vec<Value>> {
    let _pit = SettledPit::for_scene(scene, options.threads)?;
    let mut all: Vec<Series<'_>> =
        [&OURS].iter().chain(peers).map(|engine| Series::new(engine, scene, options.threads)).collect();
    run_in_turn(&mut all, options)?;

    println!("{} (threads: {}, rounds: {})", scene.full_name(), options.threads, options.rounds);
    all.iter()
        .for_each(|series| print_scores(series.engine.name, &series.scores, series.engine.name == OURS.name));
    let (ours, mut entries, mut least, mut is_fair) = (&all[0], Vec::new(), f64::INFINITY, true);
    for peer in &all[1..] {
        let (ratio, name) = (peer.over(ours), peer.engine.name);
        let quality_ok =
            ours.scores.iter().zip(&peer.scores).all(|(ours, theirs)| ours.is_fair_against(theirs));
        let quality = if quality_ok { "quality met" } else { "QUALITY NOT MET, so this does not count" };
        println!("  ours runs at {ratio:.2}x the speed of {name}: {quality}");
        (least, is_fair) = (least.min(ratio), is_fair && quality_ok);
        entries.push(json!({
            "scene": scene.full_name(),
            "peer": name,
            "ours_ms": median_time(&ours.scores),
            "peer_ms": median_time(&peer.scores),
            "ratio": ratio,
            "quality_ok": quality_ok,
        }));
    }
    if let Some((_, floor)) = FLOORS.iter().find(|floor| floor.0 == scene.full_name() && !peers.is_empty()) {
        println!(
            "  {least:.2}x the fastest of these (at least {floor}: {})",
            verdict(is_fair && least >= *floor)
        );
    }
    if scene.name == "tank" {
        costs::print_real_time(ours);
    }
    Ok(entries)
}
