//! Exports, as far as they can be judged without other programs. `.ci/exports` opens them with those.

use ripplet_scene::{Bake, Export, Format, Machine, Scene, Start};
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

const RAG_IN_THE_RAIN: &str = r#"
body."../../cube" = { shape.box = [0.1, 0.2, 0.3], position = [1, 2, 3] }
cloth."/rag" = { grid = { size = [0.4, 0.4], cells = [2, 2] }, pin = "corners" }
fluid.'..\..\rain' = { spacing = 0.05, fill = [{ shape.box = [0.1, 0.1, 0.1], position = [2, 0, 0] }] }
"#;

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    folder
}

fn bake(scene: &str, folder: &Path, frame_rate: f64) {
    let (mut machine, mut export) = (Machine::default(), Export::default());
    (machine.threads, export.formats, export.frame_rate) = (Some(1), Format::ALL.into(), Some(frame_rate));
    let simulation = Scene::parse("scene.toml", scene).unwrap().compile(machine).unwrap();
    let sinks = export.sinks(&simulation, folder).unwrap();
    Bake::plan(simulation, folder, sinks, Start::Afresh).unwrap().run(|_| ControlFlow::Continue(())).unwrap();
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn names_steer_no_path_and_a_shorter_bake_leaves_no_old_frames() {
    let root = empty_folder("export-names");
    let out = root.join("a/b");
    bake(&format!("duration = 0.1\n{RAG_IN_THE_RAIN}"), &out, 30.0);
    fs::write(out.join("ply/mine.ply"), "").unwrap();
    bake(&format!("duration = 0\n{RAG_IN_THE_RAIN}"), &out, 30.0);
    assert_eq!([names_in(&root), names_in(&root.join("a"))], [["a"], ["b"]]);
    assert_eq!(names_in(&out), ["gltf", "obj", "ply", "probes.csv", "report.json", "usd", "vtk"]);
    let stems = [
        "body_______cube_00000",
        "cloth__rag_00000",
        "fluid_______rain_00000",
        "mine",
        "surface_______rain_00000",
    ];
    assert_eq!(names_in(&out.join("ply")), stems.map(|stem| format!("{stem}.ply")));
}

#[test]
fn a_frame_between_steps_is_read_back_where_its_time_puts_it() {
    let out = empty_folder("export-between");
    let cube = "body.cube = { shape.box = [0.1, 0.2, 0.3], position = [1, 2, 3], velocity = [0, -2, 0] }";
    bake(&format!("duration = 0.5\ngravity = [0, 0, 0]\n{cube}"), &out, 7.0);
    let fallen = 2.0 - 2.0 * 3.0 / 7.0;
    for (file, y) in
        [("ply/body_cube_00003.ply", fallen), ("obj/frame_00003.obj", fallen), ("gltf/scene.gltf", 2.0)]
    {
        let shape = ripplet_scene::fuzz::mesh(file, &embedded(&out.join(file))).unwrap();
        let mass = shape.mass_properties().unwrap();
        assert!((mass.mass / 0.006 - 1.0).abs() < 1e-4, "{file}: {mass:?}");
        assert!((mass.center - ripplet::vec3(1.0, y, 3.0)).length() < 1e-4, "{file}: {mass:?}");
    }
    assert!(!out.join("obj/frame_00004.obj").exists());
}

/// A file's bytes, with a glTF buffer inside them.
fn embedded(path: &Path) -> Vec<u8> {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let Ok(buffer) = fs::read(path.with_file_name("scene.bin")) else { return fs::read(path).unwrap() };
    let uri = format!("data:;base64,{}", BASE64_STANDARD.encode(buffer));
    fs::read_to_string(path).unwrap().replace("scene.bin", &uri).into()
}

#[test]
fn memory_does_not_grow_with_the_length_of_a_bake() {
    let [short, long] = [1, 4].map(|seconds| {
        let (scene, out) =
            (format!("duration = {seconds}\n{RAG_IN_THE_RAIN}"), empty_folder("export-memory"));
        allocation_counter::measure(|| bake(&scene, &out, 60.0)).bytes_max
    });
    // A frame's files have over 20 kB.
    assert!(long < short + 180 * 200, "{short} bytes for 61 frames, and {long} for 241");
}
