//! Scene files as editors save them and as people type them.

use crate::samples::{Mesh, SCENE, as_editors_save};
use crate::support::{self, Folder, assert_is_bracket, assert_refused, shape};
use ripplet_scene::Scene;

#[test]
fn encodings_line_ends_and_integers_change_no_bit() {
    let folder = Folder::new("encodings");
    let hash = |name: &str, bytes: &[u8]| {
        let mut simulation = folder.compile(bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
        (0..3).for_each(|_| simulation.step().unwrap());
        (simulation.world().state_hash(), simulation.total_steps(), simulation.probe_values().unwrap())
    };
    let text = format!("{SCENE}\n[body.\"水箱\"] # 注释\nshape.sphere = 0.1\nposition = [0.0, 3.0, 0.0]\n");
    let clean = hash("clean", text.as_bytes());
    let integers =
        [",", "]", " ", "\n"].iter().fold(text.clone(), |text, end| text.replace(&format!(".0{end}"), end));
    assert!(integers.contains("gravity = [0, -9.81, 0]"));
    let typed = [
        ("integers".into(), integers.into()),
        ("floats".into(), text.replace("cells = [2, 2]", "cells = [2.0, 2.0]").into()),
        ("latin-1 comment".into(), [b"# 20\xb0C\n", text.as_bytes()].concat()),
    ];
    for (name, bytes) in as_editors_save("scene", &text).into_iter().chain(typed) {
        assert_eq!(hash(&name, &bytes), clean, "{name}");
    }
    assert_ne!(hash("other", text.replace("-9.81", "-9.8").as_bytes()), clean);
}

#[test]
fn backslashes_in_paths_are_slashes() {
    let folder = Folder::new("backslashes");
    folder.write("my parts/new/upper/tank 支.obj", Mesh::bracket().obj());
    for path in [
        r#""my parts\new\upper\tank 支.obj""#,
        r#"".\my parts/new\upper\tank 支.obj""#,
        r#""my parts\\new\\upper\\tank \u652f.obj""#,
        r"'my parts\new\upper\tank 支.obj'",
    ] {
        assert_is_bracket(path, &shape(folder.compile(format!("body.a.shape = {{ mesh = {path} }}"))));
        let mut scene = Scene::parse(folder.0.join("scene.toml"), "format = 1").unwrap();
        scene.set(&format!("body.a.shape.mesh={path}")).unwrap();
        assert_is_bracket(path, &shape(support::compile(&scene).map_err(|error| error.to_string())));
    }
}

#[test]
fn what_is_ambiguous_is_named_with_its_line() {
    let folder = Folder::new("slips");
    for (line, expected) in [
        ("duration = 1,5", "a decimal comma"),
        ("rate = 1,000", "a comma between thousands"),
        ("duration = \"1,5\"", "a decimal comma"),
        ("gravity = [0, -9,81, 0]", "a decimal comma"),
        ("body.a = { shape = { sphere = 0,5 } }", "a decimal comma"),
        ("body.a = { shape.sphere = 1, density = 0,5, friction = 1 }", "a decimal comma"),
        ("gravity = [0，-9.81，0]", "a full-width comma"),
        ("gravity = [0, -9.81， 0] # 重力，向下", "a full-width comma"),
        ("gravity = [0、-9.81、0]", "an ideographic comma"),
        ("duration ＝ 2", "a full-width character"),
        ("duration = ２", "a full-width character"),
        ("gravity = [0, −9.81, 0]", "a typographic dash"),
        ("broad_phase = “bvh”", "a curly quote"),
        ("duration =\u{a0}2", "no-break space"),
        ("[body.水箱]", "in quotes"),
    ] {
        assert_refused(folder.compile(format!("format = 1\n{line}\n")), &["scene.toml:2: ", expected]);
    }
}

#[test]
fn other_encodings_are_named() {
    let folder = Folder::new("other-encodings");
    let unmarked: Vec<u8> = SCENE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(folder.compile(unmarked), &["save the file as UTF-8"]);
    assert_refused(folder.compile(b"shape.a.mesh = '\xd6\xa7\xbc\xdc.obj'"), &["encoding", "as UTF-8"]);
}
