//! Runs Ripplet and its peers in turn, scores them, and reports the median ratio of their times.

mod checker;
mod density;
mod engines;
mod options;
mod overlap;
mod rays;
mod solid;
mod strain;

use bench_scenes::{Result, Scene, read_recording};
use checker::{Rule, Score};
use engines::{Engine, OURS, PEERS, SettledPit};
use options::Options;
use serde_json::{Value, json};
use std::process::ExitCode;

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
        print_scores(&path.display().to_string(), &[Score::of(&options.scenes[0], &frames)?]);
        return Ok(());
    }
    OURS.prepare()?;
    let takes_part = |peer: &Engine, scene: &Scene| {
        let is_chosen = !options.ours_only && options.peer.as_ref().is_none_or(|name| name == peer.name);
        is_chosen && peer.scenes.contains(&scene.name)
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
        entries.extend(compare(scene, &peers, options)?);
        if let Some(path) = &options.json {
            let (text, temporary) =
                (serde_json::to_string_pretty(&entries)? + "\n", path.with_added_extension("tmp"));
            let written = std::fs::write(&temporary, text).and_then(|()| std::fs::rename(&temporary, path));
            written.map_err(|error| format!("{}: {error}", path.display()))?;
        }
    }
    if missing.is_empty() { Ok(()) } else { Err(format!("ran without {}", missing.join(" and ")).into()) }
}

/// Prints one scene's results, and returns an entry for each peer.
fn compare(scene: &Scene, peers: &[&Engine], options: &Options) -> Result<Vec<Value>> {
    let _pit = (!scene.rays.is_empty()).then(|| SettledPit::new(options.threads)).transpose()?;
    let mut runs: Vec<(&Engine, Vec<Score>)> =
        [&OURS].iter().chain(peers).map(|&engine| (engine, Vec::new())).collect();
    for round in 1..=options.rounds {
        for (engine, scores) in &mut runs {
            let score = Score::of(scene, &engine.record(scene, options.threads)?)?;
            eprintln!("{} round {round}: {} {:.2} ms", scene.name, engine.name, score.milliseconds);
            scores.push(score);
        }
    }

    println!("{} (threads: {}, rounds: {})", scene.name, options.threads, options.rounds);
    for (engine, scores) in &runs {
        print_scores(engine.name, scores);
    }
    let ours = &runs[0].1;
    let entries = runs[1..].iter().map(|(peer, theirs)| {
        let ratio =
            median(ours.iter().zip(theirs).map(|(ours, theirs)| theirs.milliseconds / ours.milliseconds));
        let quality_ok = ours.iter().zip(theirs).all(|(ours, theirs)| ours.is_fair_against(theirs));
        let verdict = if quality_ok { "quality met" } else { "QUALITY NOT MET, so this does not count" };
        println!("  ours runs at {ratio:.2}x the speed of {}: {verdict}", peer.name);
        json!({
            "scene": scene.name,
            "peer": peer.name,
            "ours_ms": median_time(ours),
            "peer_ms": median_time(theirs),
            "ratio": ratio,
            "quality_ok": quality_ok,
        })
    });
    Ok(entries.collect())
}

/// The median time, and the quality of the first run.
fn print_scores(name: &str, scores: &[Score]) {
    println!("  {}: {:.2} ms a {}", name, median_time(scores), scores[0].per);
    for measure in &scores[0].measures {
        let limit = match measure.rule {
            Rule::AtMost(limit) => format!(" (at most {limit})"),
            Rule::OursAtMost(limit) => format!(" (ours at most {limit})"),
            _ => String::new(),
        };
        println!("    {}: {:.3}{limit}", measure.label, measure.value);
    }
}

fn median_time(scores: &[Score]) -> f64 {
    median(scores.iter().map(|score| score.milliseconds))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
