//! Nothing is lost, and nothing is changed unasked.

use crate::common::{FALLING_BALL, Folder};
use crate::window::Window;
use egui::Key;
use ripplet_scene::BuiltIn;
use std::fs;

#[test]
fn every_even_built_in_scene_survives_being_opened_inspected_and_saved() {
    open_inspect_and_save(0);
}

#[test]
fn every_odd_built_in_scene_survives_being_opened_inspected_and_saved() {
    open_inspect_and_save(1);
}

/// Every second scene, so that two threads share the work.
fn open_inspect_and_save(first: usize) {
    let folder = Folder::with_scene(&format!("editor-round-trip-{first}"), FALLING_BALL);
    let mut window = Window::open(folder.0.join("scene.toml"));
    for scene in BuiltIn::ALL.iter().skip(first).step_by(2) {
        let path = folder.0.join(scene.name()).with_extension("toml");
        fs::write(&path, scene.text()).unwrap();
        window.drop_file(path.clone());
        window.settle();
        // One node of each kind, whose keys the inspector then shows.
        let mut nodes: Vec<String> =
            window.texts().into_iter().filter(|text| text.starts_with("Node ")).collect();
        nodes.dedup_by_key(|node| node.split('.').next().unwrap().to_owned());
        for node in nodes {
            [true, false].into_iter().for_each(|pressed| window.press(window.place(&node), pressed));
            window.0.step();
            assert!(!window.has(": unknown") && !window.has("Reset "), "{}: {node}", scene.name());
        }
        assert!(!window.has("Error"), "{}", scene.name());
        // So that the text can only have come from the editor.
        fs::remove_file(&path).unwrap();
        window.command(Key::S);
        assert_eq!(fs::read_to_string(path).unwrap(), scene.text());
    }
}

#[test]
fn it_asks_before_it_loses_changes() {
    let folder = Folder::with_scene("editor-asks", FALLING_BALL);
    let mut window = Window::open(folder.0.join("scene.toml"));
    window.set("duration", "2");
    window.command(Key::N);
    window.click("Cancel");
    let viewport = window.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default();
    viewport.events.push(egui::ViewportEvent::Close);
    window.settle();
    window.click("Cancel");
    assert!(window.has("Node body.ball") && folder.read("scene.toml") == FALLING_BALL);

    window.choose("Gallery", "Open balloon");
    window.click("Save changes");
    assert!(window.has("Node cloth.") && folder.read("scene.toml") == FALLING_BALL.replace("0.5", "2"));
    window.set("duration", "9");
    window.command(Key::N);
    window.click("Discard changes");
    assert_eq!(window.source(), "format = 1\n");
}

#[test]
fn a_save_that_fails_leaves_the_old_file_and_the_changes() {
    let folder = Folder::with_scene("editor-fails", FALLING_BALL);
    fs::create_dir(folder.0.join("scene.toml.partial")).unwrap();
    let mut window = Window::open(folder.0.join("scene.toml"));
    window.set("duration", "2");
    window.command(Key::N);
    window.click("Save changes");
    assert!(window.has("Not saved: cannot write") && window.has("Save your changes?"));
    assert_eq!(folder.read("scene.toml"), FALLING_BALL);
}

#[test]
fn it_follows_the_file_unless_both_have_changed() {
    let folder = Folder::with_scene("editor-reloads", FALLING_BALL);
    let path = folder.0.join("scene.toml");
    let mut window = Window::open(&path);
    fs::write(&path, FALLING_BALL.replace("ball", "marble")).unwrap();
    window.wait(|window| window.has("Node body.marble"));

    window.set("duration", "2");
    let theirs = FALLING_BALL.replace("ball", "orb");
    fs::write(&path, &theirs).unwrap();
    window.command(Key::S);
    assert!(window.has("Another program has changed") && folder.read("scene.toml") == theirs);
    window.command(Key::Q);
    window.click("Save changes");
    window.click("Load theirs");
    assert!(window.has("Node body.orb"));
    window.command(Key::Z);
    assert!(window.source().contains("duration = 2\n[body.marble]"), "what was given up can be had back");
}

#[test]
fn a_broken_scene_opens_and_can_be_mended() {
    let folder =
        Folder::with_scene("editor-broken", FALLING_BALL.replace("position =", "positon = 1\nposition ="));
    let mut window = Window::open(folder.0.join("scene.toml"));
    window.click("Error at body.ball");
    assert!(window.has("did you mean `position`?"));
    window.click("Remove positon");
    assert!(!window.has("Error") && window.source() == FALLING_BALL);

    window.click("Text");
    window.set("Text of the scene", "[body");
    assert!(window.has("not valid TOML"));
    window.command(Key::Z);
    assert!(!window.has("not valid TOML"));
}

#[test]
fn a_dropped_mesh_becomes_a_boundary() {
    let folder = Folder::with_scene("editor-drop", FALLING_BALL);
    fs::write(folder.0.join("my funnel.OBJ"), crate::FUNNEL).unwrap();
    let mut window = Window::open(folder.0.join("scene.toml"));
    window.drop_file(folder.0.join("notes.txt"));
    assert!(window.has("neither a scene nor a mesh"));
    window.drop_file(folder.0.join("my funnel.OBJ"));
    window.command(Key::S);
    assert!(folder.read("scene.toml").contains("mesh = \"my funnel.OBJ\""));
    assert!(String::from_utf8_lossy(&folder.succeed("check scene.toml").stdout).contains("2 bodies"));
}

#[test]
fn what_is_still_being_typed_is_saved_unless_it_was_escaped() {
    let folder = Folder::with_scene("editor-typing", FALLING_BALL);
    let mut window = Window::open(folder.0.join("scene.toml"));
    let mut type_then = |text: &str, modifiers, key| {
        window.click("duration");
        window.command(Key::A);
        window.0.event(egui::Event::Text(text.into()));
        window.0.key_press_modifiers(modifiers, key);
        window.settle();
    };
    type_then("7", egui::Modifiers::COMMAND, Key::S);
    type_then("8", egui::Modifiers::NONE, Key::Escape);
    assert_eq!(window.source(), FALLING_BALL.replace("0.5", "7"));
    assert_eq!(folder.read("scene.toml"), window.source());

    window.choose("File", "Save as…");
    window.enter("copy");
    assert_eq!(folder.read("copy.toml"), folder.read("scene.toml"));
}

#[test]
fn a_reset_finds_a_mesh_that_was_missing() {
    let folder = Folder::with_scene("editor-missing", "body.a = { motion = 'fixed', shape.mesh = 'a.obj' }");
    let mut window = Window::open(folder.0.join("scene.toml"));
    assert!(window.has("Error at body.a"));
    fs::write(folder.0.join("a.obj"), crate::FUNNEL).unwrap();
    window.click("Reset");
    assert!(!window.has("Error") && window.has("step 0"));
}
