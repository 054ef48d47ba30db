//! Bakes that are stopped, killed or short of room, and folders that hold something already.

#![cfg(unix)]

mod common;

use common::{FALLING_BALL, Folder};
use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

const JET_ON_A_CLOTH: &str = r#"format = 1
duration = 0.6
cloth.sheet = { grid = { size = [0.4, 0.4], cells = [6, 6] }, pin = "corners" }
body.ball = { shape = { sphere = 0.05 }, position = [0.05, 0.15, 0] }
fluid.water.spacing = 0.025
emitter.tap = { fluid = "water", disc = 0.04, position = [-0.05, 0.2, 0], speed = 1 }
figure.elf = { model.humanoid = 0.3, clip = "walk", position = [0.6, 0, 0], root_motion = "hips" }
character.guest = { height = 0.3, radius = 0.05, position = [-0.6, 0, 0], walk = [0, 0, 0.1], jumps = [{ time = 0.2, speed = 1 }] }
body.post = { motion = "fixed", shape.box = [0.1, 0.3, 0.1], position = [0.6, 0.15, -0.5] }
fracture.post = { body = "post", chunks = [4], max_debris = 2, cuts = [{ time = 0.1, shape.sphere = 9 }] }
probe.ball = { measure = "position", of = "ball" }
probe.load = { measure = "force", of = "sheet" }
"#;
const BAKE: &str = "run scene.toml --threads 1";
const EXPORT: &str = "--export vtk,usd,gltf,ply,obj --fps 25";
const CHECKPOINT: &str = "out/.ripplet/checkpoint";

/// Every file under a folder, by its path from there. The report is without its timings.
fn contents(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut paths) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let mut bytes = fs::read(&path).unwrap();
        if path.ends_with("report.json") {
            let mut report: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
            for timing in ["wall_seconds", "step_seconds", "real_time_factor"] {
                report[timing].take();
            }
            bytes = report.to_string().into();
        }
        files.insert(path.strip_prefix(root).unwrap().to_owned(), bytes);
    }
    files
}

#[track_caller]
fn assert_same_as_unbroken(folder: &Folder) {
    let [out, unbroken] = ["out", "unbroken"].map(|name| contents(&folder.0.join(name)));
    assert_eq!(Vec::from_iter(out.keys()), Vec::from_iter(unbroken.keys()));
    out.iter().for_each(|(path, bytes)| assert!(*bytes == unbroken[path], "{path:?} differs"));
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, expected: &str) {
    let before = contents(&folder.0);
    let output = folder.command(arguments).output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && complaint.contains(expected), "{arguments}: {complaint}");
    assert!(contents(&folder.0) == before);
}

/// A bake that has begun to listen for signals. It does not outlive its test.
struct Running {
    child: Child,
    lines: std::io::Lines<BufReader<std::process::ChildStdout>>,
}

impl Running {
    fn new(folder: &Folder, flags: &str) -> Self {
        let mut command = folder.command(&format!("{BAKE} --out out {flags}"));
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.next().unwrap().unwrap().starts_with("Baking"));
        Self { child, lines }
    }

    fn wait_for(&mut self, file: &Path) {
        while !file.exists() {
            assert_eq!(self.child.try_wait().unwrap(), None, "it ended without {file:?}");
            sleep(Duration::from_millis(5));
        }
    }

    fn end_with(mut self, signal: &str) -> Option<i32> {
        let kill = format!("kill -{signal} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn a_signal_leaves_whole_files() {
    for signal in ["INT", "TERM", "HUP"] {
        let folder = Folder::with_scene(signal, FALLING_BALL);
        let bake = Running::new(&folder, "--duration 1000");
        sleep(Duration::from_millis(50));
        assert_eq!(bake.end_with(signal), Some(1));

        assert_eq!(folder.files_in("out"), [".ripplet", "preview.gif", "probes.csv", "report.json"]);
        let (report, table) = (folder.report(), folder.read("out/probes.csv"));
        let steps = report["steps"].as_u64().unwrap() as usize;
        assert_eq!(report["interrupted"], true);
        assert!(table.ends_with('\n') && table.lines().all(|line| line.split(',').count() == 4));
        assert_eq!(table.lines().count(), steps + 2);
        assert_eq!(folder.preview_delays().len(), steps.div_ceil(2) + 1);
    }
}

#[test]
fn stopped_and_killed_again_and_again_it_ends_with_the_same_files() {
    let (folder, started) = (Folder::with_scene("killed", JET_ON_A_CLOTH), Instant::now());
    folder.succeed(&format!("{BAKE} {EXPORT} --out unbroken"));
    let (whole, mut rng) = (started.elapsed(), fastrand::Rng::with_seed(1));
    // A stop makes a checkpoint at once, and the kill after it leaves files that have run ahead of that.
    for signal in ["KILL", "INT"].repeat(12) {
        let bake = Running::new(&folder, &format!("{EXPORT} --resume"));
        sleep(whole.mul_f64(rng.f64() / 6.0));
        bake.end_with(signal);
    }
    folder.succeed(&format!("{BAKE} {EXPORT} --out out --resume"));
    assert_same_as_unbroken(&folder);
}

#[test]
fn a_bake_that_was_never_asked_to_stop_has_a_checkpoint() {
    let folder = Folder::with_scene("checkpoint", FALLING_BALL);
    let mut bake = Running::new(&folder, "--duration 10000");
    bake.wait_for(&folder.0.join(CHECKPOINT));
    let second = folder.command("run scene.toml --out out --overwrite").output().unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("another bake is writing here"));
    assert_eq!((second.status.code(), bake.end_with("KILL")), (Some(2), None));

    let mut bake = Running::new(&folder, "--duration 10000 --resume");
    let said = bake.lines.next().unwrap().unwrap();
    assert!(said.strip_prefix("Resuming at step ").is_some_and(|step| step != "0"), "{said}");
    bake.end_with("INT");
    let seconds = &folder.report()["simulated_seconds"];
    folder.succeed(&format!("{BAKE} --out unbroken --no-preview --duration {seconds}"));
    assert_eq!(folder.read("out/probes.csv"), folder.read("unbroken/probes.csv"));
}

#[test]
fn a_bake_that_ran_out_of_room_ends_with_the_same_files() {
    let folder = Folder::with_scene("full", JET_ON_A_CLOTH);
    folder.succeed(&format!("{BAKE} {EXPORT} --out unbroken"));
    Running::new(&folder, EXPORT).end_with("INT");
    // A limit on the size of files makes a write fail part of the way, as a full disk does.
    for blocks in [0, 1, 20] {
        let script =
            format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {BAKE} {EXPORT} --out out --resume");
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_ripplet")]).current_dir(&folder.0).output();
        let output = output.unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && complaint.contains("make room"), "{blocks}: {complaint}");
    }
    folder.succeed(&format!("{BAKE} {EXPORT} --out out --resume"));
    assert_same_as_unbroken(&folder);
}

#[test]
fn a_complete_bake_is_left_as_it_is() {
    let folder = Folder::with_scene("complete", FALLING_BALL);
    folder.succeed("run scene.toml --out out --resume --duration 0.1");
    let report = folder.report();
    folder.succeed("run scene.toml --out out --resume --duration 0.1");
    assert_eq!((folder.report(), folder.files_in("out").len()), (report, 3));
}

#[test]
fn only_the_same_bake_is_resumed() {
    let folder = Folder::with_scene("changed", FALLING_BALL);
    Running::new(&folder, "--duration 1000").end_with("INT");
    let refuse = |flags: &str, expected| {
        assert_refused(&folder, &format!("run scene.toml --out out --resume {flags}"), expected);
    };
    refuse("--duration 1000 --set body.ball.density=5", "has changed");
    refuse("--duration 1000 --no-preview", "was writing probes.csv, preview.gif");
    refuse("--duration 999", "cannot be shortened");
    let checkpoint = fs::read(folder.0.join(CHECKPOINT)).unwrap();
    fs::write(folder.0.join(CHECKPOINT), &checkpoint[..checkpoint.len() - 1]).unwrap();
    refuse("--duration 1000", "damaged");
}

#[test]
fn what_is_not_this_scenes_is_replaced_only_on_request() {
    let folder = Folder::with_scene("foreign", FALLING_BALL);
    let flags = "--out out --duration 0";
    folder.succeed(&format!("run scene.toml {flags}"));
    folder.succeed(&format!("run scene.toml {flags} --set body.ball.density=5"));
    fs::write(folder.0.join("out/notes.txt"), "mine").unwrap();
    for command in ["run pendulum", "check pendulum", "run pendulum --resume"] {
        fs::write(folder.0.join("pendulum"), "body.bob.shape.sphere = 1").unwrap();
        assert_refused(&folder, &format!("{command} {flags}"), "another scene, `scene`");
    }
    folder.succeed(&format!("run pendulum {flags} --overwrite"));
    assert_eq!(
        (folder.read("out/probes.csv"), folder.read("out/notes.txt")),
        ("time\n0\n".into(), "mine".into())
    );

    fs::write(folder.0.join("report.json"), "{}").unwrap();
    assert_refused(&folder, "run scene.toml --out .", "no bake here wrote it");
}

#[test]
fn a_built_in_scene_is_not_the_file_of_its_name() {
    let folder = Folder::with_scene("namesake", FALLING_BALL);
    fs::write(folder.0.join("chain.toml"), FALLING_BALL).unwrap();
    folder.succeed("run chain.toml --duration 0");
    assert_refused(&folder, "run chain --duration 0", "another scene");
}

#[test]
fn a_bake_that_has_lost_a_file_is_not_resumed() {
    let folder = Folder::with_scene("lost", FALLING_BALL);
    let mut bake = Running::new(&folder, "--export ply --duration 1000");
    bake.wait_for(&folder.0.join("out/ply/body_ball_00002.ply"));
    bake.end_with("INT");
    folder.succeed("run scene.toml --out whole --export usd");
    for (flags, file) in [
        ("out --export ply --duration 1000", "ply/body_ball_00001.ply"),
        ("whole --export usd", "usd/scene.usda"),
    ] {
        fs::remove_file(folder.0.join(flags.split(' ').next().unwrap()).join(file)).unwrap();
        assert_refused(
            &folder,
            &format!("run scene.toml --resume --out {flags}"),
            &format!("{file} is missing"),
        );
    }
}

#[test]
fn a_new_bake_removes_only_the_frames_of_the_old() {
    let folder = Folder::with_scene("frames", FALLING_BALL);
    let bake = |flags: &str| format!("run scene.toml --out out --no-preview --fps 10 --export {flags}");
    folder.succeed(&bake("ply,usd --duration 0.2"));
    let mine = ["body_ball_00003.ply", "body_ball_smooth_00001.ply"];
    mine.iter().for_each(|name| fs::write(folder.0.join("out/ply").join(name), "mine").unwrap());
    let said = folder.succeed(&bake("ply --duration 0")).stderr;
    assert!(String::from_utf8_lossy(&said).contains("earlier, different bake: usd"));
    assert_eq!(folder.files_in("out/ply"), ["body_ball_00000.ply", mine[0], mine[1]]);
    assert_refused(&folder, &bake("ply --duration 0.3"), "body_ball_00003.ply: is in the way");
    folder.succeed(&bake("usd --duration 0"));

    fs::write(folder.0.join("other.toml"), "body.bob.shape.sphere = 1").unwrap();
    folder.succeed("run other.toml --out out --duration 0 --overwrite");
    assert_refused(&folder, "run other.toml --out out --export usd", "scene.usda: is in the way");
}
