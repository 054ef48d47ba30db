use super::*;
use crate::graph::presets::presets;
use ripplet_scene::{BuiltIn, Machine};
use value::below;

fn document(text: &str) -> Document {
    Document::new(Catalog::default(), Path::new("scene.toml"), text)
}

fn path(text: &str) -> Vec<Step> {
    text.split('.').map(|step| step.parse().map_or(step.into(), Step::Index)).collect()
}

fn after(text: &str, edit: impl FnOnce(&mut Document)) -> String {
    let mut document = document(text);
    edit(&mut document);
    document.text().into()
}

fn leaves(value: &Value, path: &[Step], all: &mut Vec<Vec<Step>>) {
    all.extend((!matches!(value, Value::List(_) | Value::Table(_))).then(|| path.to_vec()));
    value.entries().iter().for_each(|(key, own)| leaves(own, &below(path, &**key), all));
    value
        .items()
        .iter()
        .enumerate()
        .for_each(|(index, own)| leaves(own, &below(path, Step::Index(index)), all));
}

fn scratch(name: &str) -> PathBuf {
    let folder = std::env::temp_dir().join(format!("ripplet-editor-{}-{name}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn a_changed_value_changes_its_own_line_alone_in_every_built_in_scene() {
    let mut random = fastrand::Rng::with_seed(1);
    for scene in BuiltIn::ALL {
        let mut all = Vec::new();
        leaves(document(scene.text()).values(), &[], &mut all);
        for leaf in (0..6).map(|_| &all[random.usize(..all.len())]) {
            let text = after(scene.text(), |own| own.edit(|root| root.set_at(leaf, Value::Number(77.25))));
            let changed: Vec<_> =
                text.lines().zip(scene.text().lines()).filter(|(new, old)| new != old).collect();
            assert!(
                changed.len() == 1 && text.lines().count() == scene.text().lines().count(),
                "{leaf:?}\n{text}"
            );
            assert_eq!(
                changed[0].0.split_once(" #").map(|own| own.1),
                changed[0].1.split_once(" #").map(|own| own.1)
            );
        }
    }
}

#[test]
fn random_edits_give_the_values_that_were_asked_for_and_are_undone_to_the_byte() {
    fn sorted(value: &Value) -> Value {
        match value {
            Value::Table(entries) => {
                let mut entries: Vec<_> =
                    entries.iter().map(|(key, own)| (key.clone(), sorted(own))).collect();
                entries.sort_by(|a, b| a.0.cmp(&b.0));
                Value::Table(entries)
            }
            Value::List(items) => Value::List(items.iter().map(sorted).collect()),
            other => other.clone(),
        }
    }
    let samples =
        ["1.5", "'a # b'", "[]", "{}", "[1, 2, 3]", "{ a = 1, b = { c = [{ d = 2 }] } }", "[{ time = 1 }]"];
    let mut random = fastrand::Rng::with_seed(2);
    for scene in BuiltIn::ALL {
        let mut document = document(scene.text());
        for _ in 0..12 {
            let (mut all, mut wanted) = (Vec::new(), document.values().clone());
            leaves(&wanted, &[], &mut all);
            let Some(leaf) = random.choice(all.iter().filter(|leaf| leaf.len() > 2).collect::<Vec<_>>())
            else {
                break;
            };
            let (target, sample) =
                (&leaf[..random.usize(3..=leaf.len())], Value::parse(random.choice(samples).unwrap()));
            match random.u8(..4) {
                0 => wanted.remove_at(target),
                1 => wanted.set_at(target, sample),
                2 => wanted.set_at(&below(target, "extra"), sample),
                _ => wanted.set_at(&below(target, Step::Index(99)), sample),
            }
            let before = document.text().to_owned();
            document.edit(|root| root.clone_from(&wanted));
            assert_eq!(
                sorted(document.values()),
                sorted(&wanted),
                "{target:?}\n{before}\n{}",
                document.text()
            );
            let comments = |text: &str| text.lines().filter(|line| line.starts_with('#')).count();
            assert_eq!(comments(document.text()), comments(&before));
            document.end_gesture();
        }
        let last = document.text().to_owned();
        (0..12).for_each(|_| document.undo());
        assert_eq!(document.text(), scene.text());
        (0..12).for_each(|_| document.redo());
        assert_eq!(document.text(), last);
    }
}

const COMMENTED: &str = "# About the scene.
[shape.ball] # round
sphere = 0.1

# Bodies

# The first.
[body.one]
# Why so light.
density = 5 # foam
shape = \"ball\"

[body.two]
shape = { box = [1, 1, 1] }

[joint.tie]
bodies = [\"one\", \"two\"] # both
anchor = [0, 0, 0]
";

#[test]
fn edits_keep_comments_and_order() {
    let one = NodeRef::new("body", "one");
    let set = |key: &str, value: &str| {
        after(COMMENTED, |own| own.edit(|root| root.set_at(&path(key), Value::parse(value))))
    };
    assert_eq!(set("body.two.shape.hollow", "true"), COMMENTED.replace("1] }", "1], hollow = true }"));
    assert_eq!(
        set("body.three", "{ mass = 2 }"),
        COMMENTED.replace("[joint", "[body.three]\nmass = 2\n\n[joint")
    );
    assert_eq!(
        after(COMMENTED, |own| own.edit(|root| root.remove_at(&path("body.one.density")))),
        COMMENTED.replace("density = 5 # foam\n", "")
    );
    assert_eq!(
        after(COMMENTED, |own| drop(own.rename(&one, "the one").unwrap())),
        COMMENTED.replace("body.one", "body.\"the one\"").replace("[\"one\"", "[\"the one\"")
    );
    let without_one = after(COMMENTED, |own| own.delete(&one));
    assert!(
        without_one.contains("0.1\n\n# Bodies\n\n[body.two]")
            && without_one.contains("[\"\", \"two\"] # both"),
        "{without_one}"
    );
    let without_ball = after(COMMENTED, |own| own.delete(&NodeRef::new("shape", "ball")));
    assert!(
        without_ball.starts_with("# About the scene.\n") && !without_ball.contains("ball"),
        "{without_ball}"
    );
}

#[test]
fn renaming_every_node_of_every_built_in_scene_leaves_no_wire_loose() {
    let wires = |document: &Document| {
        document
            .nodes()
            .iter()
            .flat_map(|node| document.ports(node))
            .filter(|port| port.source.is_some())
            .count()
    };
    for scene in BuiltIn::ALL {
        let mut document = document(scene.text());
        let before = wires(&document);
        for (number, node) in document.nodes().iter().enumerate() {
            document.rename(node, &format!("n{number}")).unwrap();
        }
        assert_eq!(
            (wires(&document), document.text().lines().count()),
            (before, scene.text().lines().count())
        );
        // This reads the whole graph, and so follows every reference.
        document
            .scene()
            .as_ref()
            .unwrap()
            .appearance(None)
            .unwrap_or_else(|error| panic!("{}: {error}", scene.name()));
    }
}

#[test]
fn an_error_is_found_at_its_node_and_key() {
    for (text, key) in [
        (
            "[body]\na = { shape.sphere = 1 }\nb = { shape.sphere = -1 }\nc.shape.sphere = 1",
            "body.b.shape.sphere",
        ),
        ("[body.a]\nshape.sphere = 1\n[emitter.e]\ndisc = 1\n[body.b]\nshape.sphere = 1", "emitter.e"),
        (
            "[[fluid.w.fill]]\nshape.sphere = 0.1\n[body.a]\nshape.sphere = 1\n[[fluid.w.fill]]\nposition = [0, 0, 0]",
            "fluid.w.fill.1",
        ),
        ("shape.a.mesh = \"c:\\no\\such.obj\"\nshape.b.sphere = 1", "shape.a.mesh"),
        ("rate = 0\n[body.a]\nshape.sphere = 1", "rate"),
    ] {
        let document = document(text);
        let error = document.scene().as_ref().unwrap().compile(Machine::default()).err().unwrap();
        assert!(document.is_editable());
        assert_eq!(document.locate(&error).path, path(key), "{error}");
    }
}

#[test]
fn every_preset_is_sound_or_lacks_only_a_wire_or_a_file() {
    for preset in presets(Catalog::default()) {
        let mut document = document("format = 1\n");
        let node = document.add(preset.kind.name, preset.name, preset.keys);
        let lacks_wire = document
            .ports(&node)
            .iter()
            .any(|port| declared::is_required(port.param) && port.content.is_none());
        let scene = document.scene().as_ref().unwrap();
        let outcome = scene.compile(Machine::default()).and_then(|_| scene.appearance(None));
        assert_eq!(
            outcome.is_err(),
            lacks_wire || ["mesh", "probe"].contains(&preset.name),
            "{}: {:?}",
            preset.name,
            outcome.err()
        );
    }
}

#[test]
fn a_file_keeps_its_encoding_its_line_endings_and_its_foreign_comments() {
    let folder = scratch("encodings");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let encodings: [&dyn Fn(u32) -> Vec<u8>; 4] = [
        &|rate| format!("# é\r\nrate = {rate}\r\n").into(),
        &|rate| format!("\u{feff}# é\nrate = {rate}").into(),
        &|rate| utf16(&format!("\u{feff}# é\r\nrate = {rate}\r\n")),
        &|rate| [b"# \xe9t\xe9\n", format!("rate = {rate} ").as_bytes(), b"# \xfc\n"].concat(),
    ];
    for bytes in encodings {
        let path = folder.join("scene.toml");
        std::fs::write(&path, bytes(50)).unwrap();
        let file = SceneFile::read(&path).unwrap();
        let text = after(file.text().unwrap(), |own| own.edit(|root| root.set("rate", Value::Number(70.0))));
        SceneFile::write(
            &path,
            text.strip_suffix('\n').filter(|_| bytes(70).ends_with(b"0")).unwrap_or(&text),
            Some(&file),
        )
        .unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), bytes(70));
    }
    std::fs::remove_dir_all(folder).unwrap();
}

#[test]
fn a_scene_that_moves_still_finds_its_mesh() {
    let folder = scratch("moves");
    std::fs::create_dir_all(folder.join("deeper")).unwrap();
    std::fs::write(folder.join("a.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    let mut document = Document::new(Catalog::default(), &folder.join("scene.toml"), "format = 1\n");
    document.add_mesh(&folder.join("a.obj"));
    assert!(document.text().contains("mesh = \"a.obj\""));
    document.move_to(&folder.join("deeper/scene.toml"));
    assert!(document.text().contains("mesh = \"../a.obj\""));
    document.scene().as_ref().unwrap().compile(Machine::default()).unwrap();
    std::fs::remove_dir_all(folder).unwrap();
}
