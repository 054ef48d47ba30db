//! Figures in scene files.

mod common;

use base64::Engine;
use common::{assert_near, compile, read};
use ripplet::Vec3;
use ripplet_scene::{Figure, Machine, Scene, Simulation};
use serde_json::{Value, json};

const WALKER: &str = "[figure.a]\nmodel.humanoid = 1.8\nroot_motion = 'hips'\n";

fn after(simulation: &mut Simulation, seconds: f64) -> Figure {
    while simulation.time() < seconds - 1e-9 {
        simulation.step().unwrap();
    }
    simulation.detailed_frame().unwrap().figures.remove(0)
}

fn place(figure: &Figure, joint: &str) -> Vec3 {
    let skeleton = &figure.model.skeleton;
    figure.placement.point(skeleton.whole(&figure.posture, skeleton.find(joint).unwrap()).translation)
}

fn refusal(text: &str) -> String {
    Scene::parse("test.toml", text)
        .and_then(|scene| scene.compile(Machine::default()))
        .err()
        .expect(text)
        .to_string()
}

#[test]
fn a_figure_walks_as_far_as_its_clip_its_size_and_its_blend_say() {
    let travel = |text: &str| f64::from(after(&mut compile(text), 7.7).placement.translation.z);
    assert_near(travel(&format!("{WALKER}clip = 'walk'")), 7.7, 1e-3);
    assert_near(
        travel(
            &format!("{WALKER}motion = {{ clip = 'run', speed = 0.5, tolerance = 0.001 }}")
                .replace("1.8", "3.6"),
        ),
        23.1,
        1e-3,
    );
    assert_near(
        travel(&format!("{WALKER}motion = {{ clip = 'walk', loop = false, from.humanoid = 1 }}")),
        1.1,
        1e-3,
    );
    // Half way, a stride of 1.6 m takes 0.9 s.
    let points = "blend = [{ at = [0, 0], motion.clip = 'walk' }, { at = [2, 0], motion.clip = 'run' }, { at = [0, 1], motion.clip = 'idle' }]";
    assert_near(
        travel(&format!(
            "parameter = {{ x.value = 1, y.value = 0 }}\n{WALKER}motion = {{ by = ['x', 'y'], {points} }}"
        )),
        7.7 * 1.6 / 0.9,
        0.01,
    );
}

#[test]
fn parameters_steer_a_state_machine_and_a_masked_layer() {
    let mut simulation = compile(&format!(
        "parameter.go.value = [{{ time = 1, value = 0 }}, {{ time = 1, value = 1 }}, {{ time = 4.3, value = 1 }}, {{ time = 4.3, value = 0 }}]
        motion = {{ stand.clip = 'idle', walk.clip = 'walk' }}
        {WALKER}
        [[figure.a.layers]]
        motion = 'stand'
        transitions = [{{ to = 'walk', when = [{{ parameter = 'go', min = 1 }}], fade = 0 }}, {{ from = 'walk', to = 'stand', when = [{{ parameter = 'go', max = 0 }}], fade = 0 }}]
        [[figure.a.layers]]
        motion.clip = 'wave'
        mask = ['right_shoulder']
        weight = 'go'"
    ));
    let [standing, walking, stopped] = [1.0, 2.0, 6.0].map(|time| after(&mut simulation, time));
    assert!(standing.placement.translation.z.abs() < 1e-4 && place(&standing, "right_hand").y < 1.0);
    assert!(place(&walking, "right_hand").y > 1.4 && place(&walking, "left_hand").y < 1.1);
    assert_near(stopped.placement.translation.z.into(), 3.3, 0.01);
}

#[test]
fn the_pins_of_a_worn_cloth_stay_on_the_skin() {
    let cape = "cloth.cape = { grid = { size = [0.2, 0.6], cells = [2, 6] }, position = [0, 1.4, -0.45], pin = [18, 19, 20], worn_by = 'a' }\n";
    let mut simulation = compile(&format!("{cape}{WALKER}clip = 'walk'"));
    let mut offsets = [0.0, 1.3, 3.0]
        .map(|time| {
            let (figure, cloth) =
                (after(&mut simulation, time), simulation.frame().unwrap().cloths.remove(0));
            let chest = figure.placement * figure.model.skeleton.whole(&figure.posture, 2);
            assert!(time == 0.0 || cloth.positions[1].y < 1.2);
            chest.inverse().point(cloth.positions[19])
        })
        .into_iter();
    let first = offsets.next().unwrap();
    offsets.for_each(|offset| assert!((offset - first).length() < 1e-3, "{offset:?} {first:?}"));
}

#[test]
fn a_ragdoll_falls_and_gets_up_as_its_parameter_says() {
    let mut simulation = compile(&format!(
        "parameter.down.value = [{{ time = 0.5, value = 0 }}, {{ time = 0.6, value = 1 }}, {{ time = 3, value = 1 }}, {{ time = 3.1, value = 0 }}]
        body.floor = {{ motion = 'fixed', shape.plane = [0, 1, 0] }}
        probe.a = {{ measure = 'position', of = 'a' }}
        {WALKER}clip = 'walk'
        ragdoll.physical = 'down'"
    ));
    for (time, heights) in [(0.5, 0.9..1.1), (3.0, 0.05..0.4), (4.5, 0.9..1.1)] {
        let head = place(&after(&mut simulation, time), "head").y;
        assert!(
            heights.contains(&read(&simulation)["a.y"]) && (head > 1.4) == (time != 3.0),
            "{time}: {head}"
        );
    }
}

#[test]
#[ignore = "slow"]
fn the_built_in_ragdoll_is_knocked_into_the_pool_and_floats() {
    let mut simulation = Scene::open("ragdoll").unwrap().compile(Machine::default()).unwrap();
    assert!(place(&after(&mut simulation, 1.0), "head").y > 2.2);
    after(&mut simulation, 6.0);
    let center = read(&simulation);
    assert!(
        (0.5..0.75).contains(&center["walker.y"])
            && center["walker.z"] > -0.8
            && simulation.warnings().is_empty(),
        "{center:?}"
    );
}

#[test]
fn what_makes_no_sense_is_named() {
    for (keys, cause) in [
        ("clip = 'wlak'", "did you mean `walk`?"),
        ("feet = ['left_fot']", "did you mean `left_foot`?"),
        ("feet = ['chest']", "a knee and a hip"),
        ("clip = 'walk'\nmotion.clip = 'run'", "also has `clip`"),
        ("motion = { by = [], blend = [{ at = 0, motion.clip = 'run' }] }", "the 0 parameters"),
        ("motion = 'b'\n[motion.b]\nblend = [{ at = 0, motion = 'b' }]", "a cycle of references"),
        ("[parameter.b]\nvalue = [{ time = 1, value = 0 }, { time = 0, value = 0 }]", "in order of time"),
        ("[probe.b]\nmeasure = 'position'\nof = 'a'", "no limbs"),
    ] {
        let message = refusal(&format!("{WALKER}{keys}"));
        assert!(message.contains(cause), "{message}");
    }
}

/// A triangle on two joints, of which a clip lifts the second by 1 m. Its vertices have these joints and weights.
fn rig(name: &str, [joints, weights]: [[f32; 4]; 2], spoil: impl FnOnce(&mut Value)) -> String {
    let numbers = [
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0][..],
        &joints.repeat(3),
        &weights.repeat(3),
        &[0.0],
        &[0.0, 1.0, 0.0],
    ]
    .concat();
    let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    let accessors = [(0, "VEC3", 3), (36, "VEC4", 3), (84, "VEC4", 3), (132, "SCALAR", 1), (136, "VEC3", 1)]
        .map(|(start, kind, count)| json!({ "bufferView": 0, "byteOffset": start, "type": kind, "componentType": 5126, "count": count }));
    let mut document = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": bytes.len(), "uri": format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(&bytes)) }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "accessors": accessors,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2 } }] }],
        "nodes": [{ "mesh": 0, "skin": 0 }, { "name": "upper", "children": [2] }, { "name": "lower" }],
        "skins": [{ "joints": [1, 2] }],
        "animations": [{ "samplers": [{ "input": 3, "output": 4 }], "channels": [{ "sampler": 0, "target": { "node": 2, "path": "translation" } }] }],
    });
    spoil(&mut document);
    let path = format!("{}/rig-{name}.gltf", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, document.to_string()).unwrap();
    format!("figure.a.model.file = '{path}'")
}

#[test]
fn a_faulty_rig_is_mended_with_a_warning_or_refused() {
    let sound = [[0.0, 1.0, 0.0, 0.0], [0.75, 0.25, 0.0, 0.0]];
    let outcome = |text: String| {
        let mut simulation = compile(&text);
        (after(&mut simulation, 0.0).surface().positions[0].y, simulation.warnings().concat())
    };
    assert_eq!(outcome(rig("sound", sound, |_| {})), (0.25, String::new()));
    for (text, lift, warning) in [
        (rig("heavy", [sound[0], [3.0, 1.0, 0.0, 0.0]], |_| {}), 0.25, "do not add up"),
        (rig("weightless", [sound[0], [0.0; 4]], |_| {}), 0.0, "do not add up"),
        (rig("stray", [[7.0, 1.0, 0.0, 0.0], sound[1]], |_| {}), 1.0, "missing joint"),
        (
            rig("untracked", sound, |file| file["animations"][0]["channels"][0]["target"]["node"] = json!(9)),
            0.0,
            "node 9, which is missing",
        ),
    ] {
        let (lifted, warnings) = outcome(text);
        assert!(lifted == lift && warnings.contains(warning), "{lifted} {warnings}");
    }
    for (text, cause) in [
        (
            rig("cycle", sound, |file| file["nodes"][2]["children"] = json!([1])),
            "`upper` is in or under a cycle",
        ),
        (rig("missing", sound, |file| file["skins"][0]["joints"][1] = json!(9)), "skins[0].joints[1]"),
    ] {
        assert!(refusal(&text).contains(cause), "{}", refusal(&text));
    }
}
