//! The editor, used through its widgets, and the program on what it saves.

#[path = "../common/mod.rs"]
mod common;
mod files;
mod window;

use common::{FALLING_BALL, Folder};
use egui::{Key, vec2};
use egui_kittest::kittest::Queryable;
use window::Window;

/// An open pyramid, point down.
const FUNNEL: &str =
    "v 0 0 0\nv -.3 .2 -.3\nv .3 .2 -.3\nv .3 .2 .3\nv -.3 .2 .3\nf 1 3 2\nf 1 4 3\nf 1 5 4\nf 1 2 5\n";

#[test]
fn a_scene_built_by_wiring_runs_alike_in_the_program() {
    let folder = Folder::with_scene("editor-wiring", "");
    std::fs::write(folder.0.join("funnel.obj"), FUNNEL).unwrap();
    let mut window = Window::open(folder.0.join("new.toml"));
    window.set("duration", "0.6");
    ["emitter", "liquid"].into_iter().for_each(|search| window.add(search));
    assert!(window.has("Error at emitter.emitter") && window.has("`fluid` is missing"));
    window.add("mesh");
    window.set("shape.mesh.mesh", "funnel.obj");
    window.add("boundary");
    window.click("Tidy");

    window.wire("shape.mesh", "emitter.emitter.fluid");
    assert!(window.has("`fluid` takes a fluid, not a shape.") && window.has("Error at emitter.emitter"));
    window.wire("fluid.liquid", "emitter.emitter.fluid");
    assert!(!window.has("Error"));
    let on_a_box = window.play_through();
    window.wire("shape.mesh", "body.boundary.shape");
    let first = window.play_through();
    assert!(window.has("0.60 s, step 36") && first != on_a_box);

    window.click("Node solvers");
    window.choose("Method for pressure", "pbf");
    assert!(window.has("step 36") && window.has("changed on the way"), "the swap is live");
    let swapped = window.play_through();
    assert_ne!(swapped, first);
    window.command(Key::Z);
    assert_eq!(window.play_through(), first);

    let run = || {
        folder.succeed("run new.toml --out out --no-preview");
        folder.report()["state_hash"].as_str().unwrap().to_owned()
    };
    window.command(Key::S);
    assert_eq!(run(), first);
    window.choose("Edit", "Redo");
    window.choose("File", "Save");
    assert_eq!(run(), swapped);

    window.choose("Method for broad phase", "octree");
    assert!(window.source().contains("broad_phase = \"octree\"") && window.play_through() == swapped);
}

#[test]
fn the_inspector_edits_live_where_it_can() {
    let folder = Folder::with_scene("editor-inspector", FALLING_BALL);
    let mut window = Window::open(folder.0.join("scene.toml"));
    (0..3).for_each(|_| window.click("Step"));
    window.click("Node body.ball");
    assert!(window.has("kg/m³") && window.has("rad/s"));
    window.set("body.ball.restitution", "7");
    assert!(
        window.has("step 3") && window.source().contains("restitution = 1\n"),
        "it is kept within its range"
    );
    window.choose("Form of body.ball.shape", "box");
    assert!(window.has("step 0"));
    window.choose("Way of body.ball.shape", "Make it a node");
    window.set("Name", "die");
    let source = window.source();
    assert!(
        source.contains("[body.die]\nshape = \"ball_shape\"") && source.contains("of = \"die\""),
        "{source}"
    );

    window.0.key_press(Key::Delete);
    window.settle();
    assert!(window.has("Error at probe.ball") && !window.has("Node body.die"));
    (0..5).for_each(|_| window.command(Key::Z));
    assert_eq!(window.source(), FALLING_BALL);
}

#[test]
fn a_wire_that_is_dropped_on_nothing_offers_what_fits_and_is_cut_with_a_right_click() {
    let folder = Folder::with_scene("editor-loose-wire", FALLING_BALL);
    let mut window = Window::open(folder.0.join("scene.toml"));
    let port = window.place("Input body.ball.shape");
    window.drag(port, port + vec2(0.0, 150.0));
    assert!(window.has("Add capsule") && !window.has("Add liquid"));
    window.enter("caps");
    assert!(window.source().contains("shape = \"capsule\""));
    window.0.get_by_label("Input body.ball.shape").click_secondary();
    window.settle();
    assert!(window.has("`shape` is missing") && window.has("Node shape.capsule"));
}

const CRATE: &str = "duration = 100\ngravity = [0, 0, 0]\n[body.crate]\nshape.box = [1, 1, 1]\n[camera.main]\nazimuth = 0\nelevation = 0\ntarget = [0, 0, 0]\ndistance = 12\n";

#[test]
fn things_are_picked_moved_turned_scaled_and_dragged_in_the_view() {
    let folder = Folder::with_scene("editor-view", CRATE);
    let mut window = Window::open(folder.0.join("scene.toml"));
    let middle = window.place("3D view");
    window.click_at(middle + vec2(-10.0, 10.0));
    let mut pull = |tool: &str, handle: &str, to: &dyn Fn(egui::Vec2) -> egui::Vec2| {
        window.click(tool);
        let from = window.place(handle);
        window.drag(from, middle + to(from - middle));
        let source = window.source();
        window.command(Key::Z);
        assert_eq!(window.source(), CRATE, "a drag is undone as one");
        source
    };
    let moved = pull("Move", "Handle x", &|arm| arm + vec2(50.0, 30.0));
    assert!(moved.contains("position = [0.") && moved.contains(", 0, 0]\n[camera"), "{moved}");
    let turned = pull("Turn", "Handle z", &|arm| arm.rot90());
    assert!(turned.contains("rotation = { axis = [0, 0, 1], degrees = 90 }"), "{turned}");
    let scaled = pull("Scale", "Handle y", &|arm| arm * (1.0 + 2f32.ln()));
    assert!(scaled.contains("shape.box = [1, 2, 1]"), "{scaled}");

    let start = window.hash();
    window.click("Play");
    window.pull(middle, middle + vec2(200.0, 0.0));
    window.wait(|window| window.hash() != start && window.has("changed on the way"));
    window.press(middle + vec2(200.0, 0.0), false);
    window.click("Pause");
    window.drag(window.place("Timeline"), window.place("Timeline") - vec2(900.0, 0.0));
    assert!(window.has("step 0") && window.hash() == start);
}

#[test]
fn the_bench_measures_two_shapes() {
    let mut window = Window::open("drops");
    window.click("Geometry bench");
    window.choose("Shape B", "sphere");
    window.set("B x", "1");
    assert!(
        window.has("Distance: 0.8000 m")
            && window.has("Axis: (1.000, 0.000, 0.000)")
            && window.has("points: 0")
    );
    window.drag(window.place("Handle x"), window.place("Handle x") - vec2(400.0, 0.0));
    assert!(window.has("Depth: ") && window.has("Manifolds: 1, points: 1") && window.has("overlap"));
}

#[test]
fn it_plots_times_bakes_and_draws() {
    let folder = Folder::with_scene("editor-bake", FALLING_BALL);
    let mut window = Window::of(
        ripplet_editor::Editor::open(Default::default(), Some(&folder.0.join("scene.toml"))).unwrap(),
    );
    window.wait(|window| !window.has("Preparing the picture"));
    assert!(!window.has("adapter") || std::env::var_os("RIPPLET_NEEDS_GPU").is_none());
    let hash = window.play_through();
    assert!(window.has("ball.y"));
    window.click("Timings");
    assert!(window.has("A step takes") && window.has("1 of 1 bodies awake"));
    ["Bake", "vtk", "Start baking"].into_iter().for_each(|name| window.click(name));
    window.wait(|window| window.has("Baked 0.50 s"));
    assert!(folder.read("ripplet-out/scene/report.json").contains(&hash));
    assert_eq!(folder.files_in("ripplet-out/scene"), ["preview.gif", "probes.csv", "report.json", "vtk"]);
}

#[test]
fn a_key_drives_a_character() {
    let scene = "body.ground = { motion = 'fixed', shape.plane = [0, 1, 0] }\ncharacter.hero = {}";
    let folder = Folder::with_scene("editor-drive", scene);
    let mut window = Window::open(folder.0.join("scene.toml"));
    window.click("Drive hero");
    window.wait(|window| !window.has("step 0"));
    window.click("Pause");
    let still = window.hash();
    window.click("Step");
    assert_eq!(window.hash(), still);
    window.0.key_down(Key::W);
    window.click("Step");
    assert_ne!(window.hash(), still);
}
