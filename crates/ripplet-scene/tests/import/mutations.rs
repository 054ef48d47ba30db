//! Damaged files are read or refused, soon and in little memory. `fuzz/` searches for longer.

use crate::samples::{self, SCENE};
use crate::support::compile;
use fastrand::Rng;
use ripplet_scene::{BuiltIn, Scene, fuzz};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// A case takes a few milliseconds at most, but the machine may be busy.
const PATIENCE: Duration = Duration::from_secs(20);
const NUMBERS: [&str; 14] =
    ["0", "-1", "1", "2", "7", "255", "nan", "inf", "1e38", "1e-38", "9999999", "4294967295", "1e19", "0,5"];

/// Runs a case for each seed, and returns the share of them that was accepted.
fn survive(count: u64, most_bytes: u64, case: impl Fn(&mut Rng) -> bool + Send + 'static) -> f64 {
    let (sender, outcomes) = channel();
    std::thread::spawn(move || {
        (0..count).try_for_each(|seed| {
            let mut accepted = None;
            let attempt = AssertUnwindSafe(|| case(&mut Rng::with_seed(seed)));
            let memory = allocation_counter::measure(|| accepted = catch_unwind(attempt).ok());
            sender.send((accepted, memory.bytes_max))
        })
    });
    let accepted = (0..count).filter(|seed| match outcomes.recv_timeout(PATIENCE) {
        Err(RecvTimeoutError::Timeout) => panic!("seed {seed} hangs"),
        Err(_) | Ok((None, _)) => panic!("seed {seed} panics"),
        Ok((_, bytes)) if bytes > most_bytes => panic!("seed {seed} takes {bytes} bytes"),
        Ok((Some(accepted), _)) => accepted,
    });
    accepted.count() as f64 / count as f64
}

/// One of the runs of digits and points.
fn any_number(bytes: &[u8], rng: &mut Rng) -> Option<Range<usize>> {
    let is_part = |at: usize| bytes.get(at).is_some_and(|byte| byte.is_ascii_digit() || *byte == b'.');
    let starts = (1..bytes.len()).filter(|&at| bytes[at].is_ascii_digit() && !is_part(at - 1));
    let start = rng.choice(starts.collect::<Vec<_>>())?;
    Some(start..(start..).find(|&at| !is_part(at))?)
}

fn damaged(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.u8(1..4) {
        let at = rng.usize(..=bytes.len());
        let span = |length: usize| at..bytes.len().min(at + length);
        let (old, new) = match rng.u8(..10) {
            0 => (span(1), vec![rng.u8(..)]),
            1 => (span(1), vec![rng.choice(*b"[]{}\"',.=/\\#-\n\r \0").unwrap()]),
            2 => (span(rng.usize(..40)), Vec::new()),
            3 => (span(0), bytes[rng.usize(..=at)..at].to_vec()),
            4 => (span(4), rng.choice([0, 1 << 20, i32::MAX, -1, 0x7f80_0000]).unwrap().to_le_bytes().into()),
            5 if rng.u8(..4) == 0 => (at..bytes.len(), Vec::new()),
            _ => (any_number(&bytes, rng).unwrap_or(span(0)), rng.choice(NUMBERS).unwrap().into()),
        };
        bytes.splice(old, new);
    }
    bytes
}

#[test]
fn damaged_meshes() {
    for extension in ["obj", "stl", "ply", "gltf", "glb"] {
        let mut files = samples::all();
        files.retain(|(name, _)| name.ends_with(extension));
        let accepted = survive(3000, 1 << 20, move |rng| {
            let (name, bytes) = rng.choice(&files).unwrap();
            fuzz::mesh(name, &damaged(bytes, rng)).is_ok()
        });
        assert!((0.03..0.9).contains(&accepted), "{extension}: {accepted}");
    }
}

#[test]
fn damaged_scenes() {
    let scenes = BuiltIn::ALL.iter().map(|scene| (scene.name().into(), scene.text().into()));
    let files: Vec<_> = scenes.chain(samples::as_editors_save("scene", SCENE)).collect();
    let accepted = survive(3000, 4 << 20, move |rng| {
        let (_, bytes) = rng.choice(&files).unwrap();
        fuzz::scene(&damaged(bytes, rng)).map_err(|error| error.to_string()).is_ok()
    });
    assert!((0.03..0.9).contains(&accepted), "{accepted}");
}

/// Each value is near the sound ones or far past a limit, since what lies between may rightly be large.
#[test]
fn scenes_with_wild_numbers_build_or_are_refused() {
    let accepted = survive(500, 64 << 20, |rng| {
        let mut text = SCENE.to_owned();
        let number = any_number(text.as_bytes(), rng).unwrap();
        text.replace_range(
            number,
            rng.choice(["0", "-1", "1", "1e-30", "1e-6", "1e6", "1e9", "nan"]).unwrap(),
        );
        Scene::parse("scene.toml", &text).and_then(|scene| compile(&scene)).is_ok()
    });
    assert!((0.2..0.9).contains(&accepted), "{accepted}");
}
