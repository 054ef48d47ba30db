//! Bad input gets exit status 2, a place, a cause and a suggestion, and nothing is written.

mod common;

use common::{FALLING_BALL, Folder};
use std::time::{Duration, Instant};

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, expected: &[&str]) -> String {
    let files_before = folder.files_in(".");
    let messages = ["check", "run"].map(|command| {
        let started = Instant::now();
        let output = folder.command(&format!("{command} {arguments}")).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{command} {arguments}: {expected:?}: {message}");
        assert!(started.elapsed() < Duration::from_secs(1), "{message}");
        assert!(expected.iter().all(|part| message.contains(part)), "{expected:?} is not in: {message}");
        message
    });
    assert_eq!(folder.files_in("."), files_before);
    messages[1].clone()
}

/// In each case the fault is on the last line.
#[track_caller]
fn assert_scenes_refused(name: &str, cases: &[(&str, &[&str])]) {
    for (scene, expected) in cases {
        let folder = Folder::with_scene(name, scene);
        std::fs::write(folder.0.join("cow.obj"), "v 0 0 0\nv 1 0 0\nf 1 2 3\n").unwrap();
        let message = assert_refused(&folder, "scene.toml", expected);
        let place = format!("error: scene.toml:{}: ", scene.lines().count());
        assert!(message.starts_with(&place) && message.contains("\n  help: "), "{place}{message}");
    }
}

#[test]
fn bad_keys_and_values() {
    assert_scenes_refused(
        "values",
        &[
            ("[body.a]\nshape.sphere = 1\ndensty = 4", &["unknown key `densty`", "did you mean `density`?"]),
            ("\n[bodies.a]", &["unknown key `bodies`"]),
            (
                "[body.a]\nshape.sphere = 1\ndensity = \"heavy\"",
                &["body.a.density", "expected a number", "kg/m³"],
            ),
            (
                "[body.a]\nshape.sphere = 1\nposition = [0, nan, 0]",
                &["position[1]", "NaN is not a finite number"],
            ),
            ("[body.a]\nshape.sphere = 1\nposition = [0, 1]", &["a list of 3", "found a list of 2"]),
            ("[body.a]\nshape = { box = [1, -1, 1] }", &["box[1]", "-1 is below the limit of 1e-6"]),
            ("[body.a]\nshape.sphere = 1\nmotion = \"fixd\"", &["did you mean `fixed`?"]),
            ("[body.a]\nshape.sphere = 1\ncolor = \"red\"", &["#rrggbb"]),
            ("[body.a]\nshape.sphere = 1\nrotation = { axis = [0, 0, 0], degrees = 5 }", &["no length"]),
            ("[body.a]\nshape.sphere = 1\ndensity = 1\nmass = 1", &["also has `density`"]),
            ("\n[body.a]", &["`shape` is missing"]),
            ("[shape.a]\nbox = [1, 1, 1]\nsphere = 1", &["also has `box`"]),
            ("[body.a]\nshape.plane = [0, 1, 0]", &["motion = \"fixed\""]),
            ("[cloth.a]\ngrid = { size = [1, 1], cells = [2, 2] }\npin = [9]", &["no vertex 9", "0 to 8"]),
            ("rate = 60\nduration = 1,5", &["not valid TOML", "decimal point"]),
            ("rate = 60\ngravity = [0，-9.81, 0]", &["U+FF0C"]),
            ("# Nothing yet", &["the file is empty"]),
            ("wormholes = true\nformat = 2", &["format 2 is newer"]),
        ],
    );
}

#[test]
fn bad_references_and_files() {
    assert_scenes_refused(
        "references",
        &[
            (
                "shape.ball.sphere = 1\nbody.a.shape = \"bal\"",
                &["no shape named `bal`", "did you mean `ball`?"],
            ),
            (
                "shape.a.base = \"b\"\nshape.b.hull = \"c\"\nshape.c.base = \"a\"",
                &["shape.a -> shape.b -> shape.c -> shape.a"],
            ),
            ("[shape.a]\nmesh = \"cov.obj\"", &["cov.obj: no such file", "did you mean `cow.obj`?"]),
            ("[shape.a]\nmesh = \"cow.obj\"", &["cow.obj:3: a face needs", "from 1 to 2"]),
            (
                "body.a.shape.sphere = 1\nprobe.p = { measure = \"bounds\", of = \"a\" }",
                &["name a cloth or rope or soft_body or fluid"],
            ),
            ("fluid.a = {}\nprobe.p = { measure = \"height\", of = \"a\" }", &["`at` is missing"]),
            (
                "fluid.a = {}\nbody.a.shape.sphere = 1\nprobe.p = { measure = \"position\", of = \"a\" }",
                &["\"fluid.a\""],
            ),
            ("\nprobe.time.measure = \"energy\"", &["already a column"]),
        ],
    );
    let folder = Folder::with_scene("missing", FALLING_BALL);
    assert_refused(&folder, "scen.toml", &["scen.toml: no such file", "did you mean `scene.toml`?"]);
    assert_refused(&folder, "dam_break", &["did you mean `dam-break`?"]);
}

#[test]
fn sizes_over_the_limits() {
    assert_scenes_refused(
        "limits",
        &[
            (
                "[fluid.a]\nfill = [{ shape.box = [1, 1, 1] }]\nspacing = 0.0001",
                &["1.0e12 particles", "raise `spacing`"],
            ),
            ("[cloth.a]\ngrid = { size = [1, 1], cells = [100000, 100000] }", &["`cells`"]),
            (
                "[body.a]\nshape.sphere = 1\ngrid = { count = [9999, 9999, 9999], step = [1, 1, 1] }",
                &["over the limit"],
            ),
            ("\nduration = 1e300", &["duration", "above the limit"]),
            ("\nrate = 0", &["rate", "below the limit"]),
            ("rate = 100000\nduration = 100000", &["steps are over the limit"]),
        ],
    );
}

#[test]
fn the_engine_refuses_before_anything_large_is_built() {
    let large = "[fluid.a]\nspacing = 0.01\nfill = [{ shape.box = [2.5, 2.5, 2.5] }]\n";
    assert_scenes_refused(
        "engine",
        &[
            (&format!("{large}[fluid.b]\nspacing = 0.02"), &["fluid.b.spacing"]),
            (
                &format!("{large}[body.a]\nshape.sphere = 1\nmotion = 'fixed'\nvelocity = [1, 0, 0]"),
                &["body.a.velocity"],
            ),
            (
                &format!("{large}[shape.a]\nhull = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]"),
                &["shape.a.hull"],
            ),
            (
                &format!(
                    "{large}[body.a]\nshape.sphere = 1\n[joint.j]\nanchor = [0, 0, 0]\nbodies = ['a', 'a']"
                ),
                &["joint.j"],
            ),
        ],
    );
}

#[test]
fn the_editor_says_why_it_cannot_open() {
    let folder = Folder::with_scene("no-window", FALLING_BALL);
    let refusal = |command: &mut std::process::Command| {
        let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
        (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
    };
    let (status, text) = refusal(&mut folder.command("view pyramd"));
    assert!(status == Some(2) && text.contains("did you mean `pyramid`?"), "{text}");
    if cfg!(target_os = "linux") {
        let (status, text) = refusal(&mut folder.command("view scene.toml"));
        assert!(status == Some(1) && text.contains("it needs a display") && !text.contains(".rs"), "{text}");
    }
}

#[test]
fn bad_flags() {
    let folder = Folder::with_scene("flags", FALLING_BALL);
    for (flags, expected) in [
        ("--set duration", "KEY.PATH=VALUE"),
        ("--export vtk,fbx", "possible values: vtk, usd, gltf, ply, obj"),
        ("--export usd --fps 0", "not a frame rate"),
        ("--export usd --fps nan", "not a frame rate"),
        ("--export usd --fps 1e6 --duration 2", "over the limit"),
        ("--fps 24", "--export"),
        ("--export usd --fps 23,976", "no comma"),
        ("--export usd --up x", "possible values: y, z"),
        ("--set body.ball.densty=3", "--set body.ball.densty=3: body.ball: unknown key"),
        ("--set body.ball.position.3=1", "counting from 0"),
        ("--set duration.x=1", "has no `x`"),
        ("--duration -1", "--duration -1: "),
        ("--duration nan", "not a finite number"),
        ("--threads 0", "--threads 0: "),
        ("--simd mmx", "avx2"),
        ("--out scene.toml/out", "not a folder"),
    ] {
        assert_refused(&folder, &format!("scene.toml {flags}"), &[expected]);
    }
}

#[test]
fn an_earlier_bake_is_left_alone() {
    let folder = Folder::with_scene("earlier", FALLING_BALL);
    folder.succeed("run scene.toml --out out --no-preview");
    let before = (folder.read("out/probes.csv"), folder.read("out/report.json"));
    assert_refused(&folder, "scene.toml --out out --set body.ball.density=-1", &["below the limit"]);
    assert_eq!((folder.read("out/probes.csv"), folder.read("out/report.json")), before);
}

#[test]
fn the_gpu_backend_names_what_it_cannot_run() {
    let folder = Folder::with_scene("cpu-only", FALLING_BALL);
    let flags = "scene.toml --backend gpu --set body.ball.continuous=true";
    assert_refused(&folder, flags, &["continuous collision", "only on the CPU", "--backend cpu"]);
}

#[test]
#[cfg(target_os = "linux")]
fn without_an_adapter_nothing_falls_back_to_the_cpu() {
    let folder = Folder::with_scene("no-adapter", FALLING_BALL);
    let mut command = folder.command("run scene.toml --out out --backend gpu");
    let output = command
        .envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, "none.json")))
        .output()
        .unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains("no GPU adapter"), "{message}");
    assert_eq!(folder.files_in("."), ["scene.toml"]);
}
