//! Probes against closed forms.

mod common;

use common::{G, assert_near, run};

#[test]
fn a_body_a_cloth_and_a_drop_fall_freely() {
    let last = run(r#"
        duration = 1
        body.thing = { shape.sphere = 0.1, mass = 2, position = [0, 10, 0], velocity = [3, 0, 0] }
        cloth.thing = { grid = { size = [1, 2], cells = [4, 4] }, position = [0, 10, 5], velocity = [3, 0, 0] }
        fluid.drop = { spacing = 0.1, fill = [{ shape.box = [0.2, 0.2, 0.2], position = [0, 10, -5], velocity = [3, 0, 0] }] }
        [probe]
        body = { measure = "position", of = "body.thing" }
        cloth = { measure = "position", of = "cloth.thing" }
        drop = { measure = "position", of = "drop" }
        body_speed = { measure = "velocity", of = "body.thing" }
        cloth_speed = { measure = "velocity", of = "cloth.thing" }
        drop_speed = { measure = "velocity", of = "drop" }
        sheet = { measure = "bounds", of = "thing" }
        energy.measure = "energy"
        momentum.measure = "momentum"
    "#);
    for thing in ["body", "cloth", "drop"] {
        assert_near(last[&format!("{thing}.x")], 3.0, 1e-3);
        assert_near(10.0 - last[&format!("{thing}.y")], G / 2.0, 0.02);
        assert_near(last[&format!("{thing}_speed.y")], -G, 1e-3);
    }
    assert_near(last["sheet.min.x"], 2.5, 1e-3);
    assert_near(last["sheet.max.z"], 6.0, 1e-3);
    let mass = 2.0 + 0.2 * 2.0 + 8.0;
    assert_near(last["momentum.x"], mass * 3.0, 1e-3);
    assert_near(last["energy"], mass * (4.5 + 10.0 * G), 0.01);
}

#[test]
fn forces_carry_the_weights() {
    let last = run(r#"
        duration = 3
        body.floor = { motion = "fixed", shape.plane = [0, 1, 0] }
        body.crates = { shape.box = [1, 1, 1], mass = 5, position = [0, 0.5, 0], grid = { count = [2, 1, 1], step = [2, 0, 0] } }
        body.hook = { motion = "fixed", shape.sphere = 0.1, position = [9, 5, 0] }
        body.bob = { shape.sphere = 0.1, mass = 3, position = [9, 4, 0] }
        joint.rope = { kind = "ball", bodies = ["hook", "bob"], anchor = [9, 5, 0] }
        cloth.net = { grid = { size = [1, 1], cells = [6, 6] }, position = [-9, 5, 0], pin = "edges", drag = 5 }
        [probe]
        floor = { measure = "force", of = "floor" }
        crates = { measure = "force", of = "crates" }
        rope = { measure = "force", of = "rope" }
        pins = { measure = "force", of = "net" }
    "#);
    assert_near(last["floor.y"], -10.0 * G, 0.01);
    assert_near(last["crates.y"], 10.0 * G, 0.01);
    assert_near(last["rope.y"], 3.0 * G, 0.01);
    assert_near(last["pins.y"], -0.2 * G, 0.03);
}

#[test]
fn still_water_has_its_level_and_pressure() {
    let last = run(r#"
        duration = 3
        body.tank = { motion = "fixed", shape = { box = [0.2, 0.6, 0.2], hollow = true }, position = [0, 0.3, 0] }
        fluid.water = { spacing = 0.02, fill = [{ shape.box = [0.2, 0.3, 0.2], position = [0, 0.15, 0] }] }
        [probe]
        level = { measure = "height", of = "water", at = [0, 0, 0] }
        dry = { measure = "height", of = "water", at = [5, 0.125, 0] }
        pressure = { measure = "pressure", of = "water", at = [0, 0.1, 0] }
        water = { measure = "bounds", of = "water" }
    "#);
    assert!((last["level"] - 0.3).abs() < 0.01, "{last:?}");
    assert_eq!(last["dry"], 0.125);
    assert_near(last["pressure"], 1000.0 * G * 0.2, 0.1);
    assert!(
        (0.0..0.02).contains(&last["water.min.y"]) && (0.08..0.1).contains(&last["water.max.x"]),
        "{last:?}"
    );
}

#[test]
fn a_trigger_counts_what_its_mask_lets_it_see_and_a_mask_lets_a_body_through() {
    let last = run(r#"
        duration = 1
        body.ground = { shape.plane = [0, 1, 0], motion = "fixed", groups = [5] }
        body.balls = { shape.sphere = 0.1, position = [0, 1, 0], grid = { count = [3, 1, 1], step = [1, 0, 0] } }
        body.ghost = { shape.sphere = 0.1, position = [0, 1, 1], mask = [0] }
        cloth.rag = { grid = { size = [0.2, 0.2], cells = [2, 2] }, position = [0, 1, -1], groups = [2, 31] }
        trigger.all = { shape.box = [5, 0.5, 5] }
        trigger.some = { shape.box = [5, 0.5, 5], mask = [31] }
        trigger.carried = { shape.box = [5, 0.5, 5], body = "ghost" }
        [probe]
        all = { measure = "count", of = "all" }
        some = { measure = "count", of = "some" }
        carried = { measure = "count", of = "carried" }
    "#);
    assert_eq!([last["all"], last["some"], last["carried"]], [4.0, 1.0, 0.0]);
}
