//! The kind works in files, in the inspector and in the graph.

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use ripplet_editor::Editor;
use ripplet_scene::nodes::Catalog;
use ripplet_thruster::THRUSTER;
use std::path::Path;
use std::process::{Command, Output};

fn program(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_ripplet-thruster")).args(arguments).output().unwrap()
}

#[test]
fn the_program_runs_it_and_refuses_its_bad_values() {
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rocket");
    let run = [
        "run",
        "rocket.toml",
        "--duration",
        "1.5",
        "--no-preview",
        "--overwrite",
        "--out",
        out.to_str().unwrap(),
    ];
    assert!(program(&run).status.success());
    let table = std::fs::read_to_string(out.join("probes.csv")).unwrap();
    let speed: f32 = table.lines().last().unwrap().split(',').nth(2).unwrap().parse().unwrap();
    assert!((speed - (28.0 / 2.0 * 1.0 - 9.81 * 1.5)).abs() < 1e-3, "{speed}");

    for (key, cause) in [("thrust=-1", "is below the limit of 0"), ("direction=[0,0,0]", "it has no length")]
    {
        let output = program(&["check", "rocket.toml", "--set", &format!("thruster.motor.{key}")]);
        assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(cause));
    }
    assert!(String::from_utf8_lossy(&program(&["schema"]).stdout).contains("How hard it pushes."));
    let twice = Catalog::default().with(&THRUSTER).unwrap().with(&THRUSTER);
    assert!(twice.unwrap_err().to_string().contains("the name `thruster` is taken"));
}

#[test]
fn the_editor_has_its_node_its_ports_and_its_keys() {
    let editor =
        Editor::open(Catalog::default().with(&THRUSTER).unwrap(), Some(Path::new("rocket.toml"))).unwrap();
    let builder = Harness::builder().with_size([1440.0, 900.0]);
    let mut window =
        builder.build_ui_state(|ui, editor: &mut Editor| editor.show(ui), editor.without_pictures());
    let mut click = |name: &str| {
        window.run_steps(5);
        window.get_by_label(name).click();
    };
    ["Input thruster.motor.body", "Node thruster.motor", "thruster.motor.thrust", "Add node"]
        .into_iter()
        .for_each(&mut click);
    window.run_steps(3);
    window.get_by_label("Search nodes").type_text("rocket motors");
    window.run_steps(3);
    window.get_by_label("Add thruster").click();
    window.run_steps(3);
    assert_eq!(window.get_by_label("thruster.thruster.thrust").value().as_deref(), Some("100"));
    window.get_by_label("Input thruster.thruster.body");
}
