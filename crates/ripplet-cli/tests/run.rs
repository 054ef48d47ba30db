//! The program's commands and files.

mod common;

use common::{FALLING_BALL, Folder};

const FILES: [&str; 3] = ["preview.gif", "probes.csv", "report.json"];

#[test]
fn a_run_writes_its_three_files() {
    let folder = Folder::with_scene("three-files", FALLING_BALL);
    let output = folder.succeed("run scene.toml --out out --threads 3 --simd scalar --backend cpu");
    assert!(String::from_utf8_lossy(&output.stdout).trim_end().ends_with("in out"));
    assert_eq!(folder.files_in("out"), FILES);

    let table = folder.read("out/probes.csv");
    assert_eq!(table.lines().next(), Some("time,ball.x,ball.y,ball.z"));
    assert_eq!(table.lines().count(), 1 + 31);
    for (step, line) in table.lines().skip(1).enumerate() {
        let row: Vec<f64> = line.split(',').map(|value| value.parse().unwrap()).collect();
        let time = step as f64 / 60.0;
        assert_eq!(row[0], time);
        // A first-order step leads the parabola by at most g t dt / 2.
        assert!((row[2] - (2.0 - 9.81 * time * time / 2.0)).abs() <= 9.81 * time / 120.0 + 1e-5, "{line}");
    }

    let report = folder.report();
    let expected = serde_json::json!({
        "steps": 30, "threads": 3, "simd": "scalar", "backend": "cpu", "warnings": [], "interrupted": false,
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&report[key], value, "{key}"));
    assert!(report["wall_seconds"].as_f64() > Some(0.0) && report["real_time_factor"].as_f64() > Some(0.0));
    assert_eq!(report["counts"]["bodies"], 1);

    let delays = folder.preview_delays();
    assert_eq!((delays.len(), delays[..15].iter().sum()), (16, 50), "30 frames a second, in real time");
}

#[test]
fn alone_it_runs_the_default_scene_under_the_current_folder() {
    let folder = Folder::with_scene("default", "");
    folder.succeed("--duration 0.02");
    assert_eq!(folder.files_in("ripplet-out/wave"), FILES);
}

#[test]
fn every_listed_scene_passes_check() {
    let folder = Folder::with_scene("list", "");
    let listing = String::from_utf8(folder.succeed("list").stdout).unwrap();
    let names: Vec<&str> = listing.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(["wave", "dam-break", "pyramid"].iter().all(|name| names.contains(name)));
    for name in names {
        assert_eq!(String::from_utf8_lossy(&folder.succeed(&format!("check {name}")).stderr), "", "{name}");
    }
    assert_eq!(folder.files_in("."), ["scene.toml"]);
}

/// `.ci/schema` gives it to a validator.
#[test]
fn the_schema_has_the_keys_with_their_ranges_and_defaults() {
    let printed = Folder::with_scene("schema", "").succeed("schema").stdout;
    let schema: serde_json::Value = serde_json::from_slice(&printed).unwrap();
    assert_eq!(schema["properties"]["gravity"]["default"], serde_json::json!([0, -9.81, 0]));
    let body = &schema["definitions"]["body"];
    assert_eq!(body["required"], serde_json::json!(["shape"]));
    assert_eq!(body["properties"]["restitution"]["maximum"], 1.0);
}

#[test]
fn files_saved_on_windows_give_the_same_result() {
    let hash = |bytes: Vec<u8>, flags: &str| {
        let folder = Folder::with_scene("encodings", bytes);
        folder.succeed(&format!("run scene.toml --out out --no-preview {flags}"));
        assert_eq!(folder.files_in("out"), FILES[1..]);
        folder.report()["state_hash"].as_str().unwrap().to_owned()
    };
    let (plain, windows) =
        (hash(FALLING_BALL.into(), ""), format!("\u{feff}{}", FALLING_BALL.replace('\n', "\r\n")));
    assert_eq!(hash(windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), ""), plain);
    assert_eq!(hash(windows.into(), ""), plain);
    assert_ne!(hash(FALLING_BALL.into(), "--set gravity=[0,-1,0]"), plain);
}

#[test]
fn awkward_names_are_quoted() {
    let folder = Folder::with_scene("quoting", "duration = 0\nprobe.'a,\"b\"'.measure = 'energy'");
    folder.succeed("run scene.toml --out out");
    assert_eq!(folder.read("out/probes.csv"), "time,\"a,\"\"b\"\"\"\n0,0.0\n");
}

#[test]
fn a_missing_instruction_set_falls_back_with_a_warning() {
    let lacking = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    let folder = Folder::with_scene("simd", FALLING_BALL);
    folder.succeed(&format!("run scene.toml --out out --no-preview --simd {lacking}"));
    assert_eq!(folder.report()["simd"], ripplet::SimdLevel::best().name());
    assert!(folder.report()["warnings"][0].as_str().unwrap().contains(lacking));
}

#[test]
fn closed_streams_do_no_harm() {
    let folder = Folder::with_scene("closed", FALLING_BALL);
    for (arguments, status) in [("list", 0), ("run scene.toml --out out --no-preview", 0), ("run absent", 2)]
    {
        let (_, writer) = std::io::pipe().unwrap();
        let ended =
            folder.command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{arguments}");
    }
}

#[test]
fn a_file_that_cannot_be_written_is_status_1() {
    let folder = Folder::with_scene("unwritable", FALLING_BALL);
    std::fs::create_dir_all(folder.0.join("out/probes.csv")).unwrap();
    let output = folder.command("run scene.toml --out out --duration 0").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"));
    assert_eq!(folder.files_in("out"), [".ripplet", "probes.csv"]);
}

#[test]
fn a_run_on_the_gpu_says_so_and_its_probes_follow_every_step() {
    if ripplet_compute::gpu::for_tests(ripplet::World::new().set_backend(ripplet::Backend::Gpu)).is_none() {
        return;
    }
    let folder = Folder::with_scene("gpu", FALLING_BALL);
    folder.succeed("run scene.toml --out out --backend gpu");
    let report = folder.report();
    assert!(report["backend"] == "gpu" && report["adapter"].is_string(), "{report}");
    let table = folder.read("out/probes.csv");
    assert_eq!(table.lines().count(), 1 + 31);
    for line in table.lines().skip(1) {
        let row: Vec<f64> = line.split(',').map(|value| value.parse().unwrap()).collect();
        assert!(
            (row[2] - (2.0 - 9.81 * row[0] * row[0] / 2.0)).abs() <= 9.81 * row[0] / 120.0 + 1e-5,
            "{line}"
        );
    }
}

#[test]
fn every_released_flag_is_still_there() {
    const SHARED: &str = "out duration set threads simd backend resume overwrite";
    let (data, film) = ("no-preview export fps up", "format size samples fps still camera overlay");
    let folder = Folder::with_scene("released-flags", "");
    for (command, own) in [("", data), ("run", data), ("check", data), ("render", film)] {
        let help = String::from_utf8(folder.succeed(&format!("{command} --help")).stdout).unwrap();
        let words: Vec<&str> = help.split_whitespace().filter_map(|word| word.strip_prefix("--")).collect();
        assert!(SHARED.split(' ').chain(own.split(' ')).all(|flag| words.contains(&flag)), "{help}");
    }
}
