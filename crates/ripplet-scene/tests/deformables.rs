//! The keys of cloth, ropes, soft bodies, attachments and air, each against a closed form.

mod common;

use common::{G, assert_near, compile, read, run};
use ripplet::Vec3;
use std::f64::consts::PI;

#[test]
fn a_rope_stretches_under_the_body_that_is_tied_to_it() {
    let last = run(r#"
        duration = 2
        rope.line = { points = [[0, 0, 0], [0, -1, 0]], position = [0, 3, 0], segments = 10, stretch_stiffness = 2000, linear_density = 0.1, pin = [0] }
        body.bob = { shape.sphere = 0.05, mass = 4, position = [0, 1.95, 0], linear_damping = 10 }
        attachment.knot = { of = "line", to = "bob", near = [0, 2, 0] }
        [probe]
        bob = { measure = "position", of = "bob" }
        pin = { measure = "force", of = "line" }
        tension = { measure = "tension", of = "line" }
    "#);
    assert_near(1.95 - last["bob.y"], (4.0 + 0.05) * G / 2000.0, 0.02);
    assert_near(last["pin.y"], -4.1 * G, 0.01);
    assert_near(last["tension"], 4.1 * G, 0.01);
}

#[test]
fn a_slack_rope_hangs_as_a_catenary() {
    // The curve y = cosh x, from x = -1 to 1.
    let length = 2.0 * 1.0_f64.sinh();
    let last = run(&format!(
        "duration = 3
        rope.line = {{ points = [[-1, 0, 0], [1, 0, 0]], length = {length}, pin = 'ends', drag = 5 }}
        probe.line = {{ measure = 'bounds', of = 'line' }}"
    ));
    assert_near(-last["line.min.y"], 1.0_f64.cosh() - 1.0, 0.01);
}

#[test]
fn a_clamped_rod_bends_as_a_cantilever() {
    let last = run(r#"
        duration = 2
        body.wall = { motion = "fixed", shape.box = [0.1, 0.1, 0.1], position = [-0.05, 0, 0] }
        rope.rod = { points = [[0, 0, 0], [1, 0, 0]], segments = 40, linear_density = 0.2, bend_stiffness = 8, drag = 20 }
        attachment.root = { of = "rod", to = "wall", vertices = [0], clamp = true }
        probe.rod = { measure = "bounds", of = "rod" }
    "#);
    assert_near(-last["rod.min.y"], 0.2 * G / (8.0 * 8.0), 0.1);
}

#[test]
fn each_copy_of_a_body_takes_the_vertex_nearest_to_it() {
    let last = run(r#"
        duration = 2
        rope.line = { points = [[-1, 0, 0], [1, 0, 0]], segments = 8, pin = "ends", stretch_stiffness = 1e4 }
        body.beads = { shape.sphere = 0.03, mass = 0.5, linear_damping = 10, grid = { count = [3, 1, 1], step = [0.5, 0, 0] } }
        attachment.all = { of = "line", to = "beads" }
        probe.pins = { measure = "force", of = "line" }
    "#);
    assert_near(last["pins.y"], -(1.5 + 0.1) * G, 0.02);
}

#[test]
fn a_rope_carries_a_cloth_and_a_soft_body() {
    let last = run(r#"
        duration = 2
        rope.line = { points = [[0, 1, 0], [0, 0, 0]], segments = 5, pin = [0] }
        attachment.top = { of = "line", to = "strip", vertices = [5] }
        attachment.bottom = { of = "strip", to = "lump", near = [0, -0.4, 0] }
        soft_body.lump = { shape.box = [0.1, 0.1, 0.1], cell = 0.05, mass = 0.2, position = [0, -0.45, 0], drag = 10 }
        probe.pin = { measure = "force", of = "line" }
        [cloth.strip]
        grid = { size = [0.2, 0.4], cells = [2, 4] }
        position = [0, -0.2, 0]
        rotation = { axis = [1, 0, 0], degrees = 90 }
        area_density = 1
        drag = 10
    "#);
    assert_near(last["pin.y"], -(0.05 + 0.08 + 0.2) * G, 0.02);
}

/// How much a bar stretches that hangs from its top, where it bears 3,924 Pa.
fn stretch_of_hanging_bar(keys: &str) -> f64 {
    let last = run(&format!(
        "duration = 1
        probe.bar = {{ measure = 'bounds', of = 'bar' }}
        [soft_body.bar]
        shape.box = [0.1, 0.8, 0.1]
        cell = 0.1
        position = [0, -0.4, 0]
        density = 500
        youngs_modulus = 2e5
        poissons_ratio = 0
        drag = 60
        pin = {{ min = [-1, -0.01, -1], max = [1, 1, 1] }}
        {keys}"
    ));
    -last["bar.min.y"] - 0.8
}

#[test]
fn a_hanging_bar_follows_its_modulus_until_it_yields() {
    let elastic = 500.0 * G * 0.8 * 0.8 / (2.0 * 2e5);
    assert_near(stretch_of_hanging_bar(""), elastic, 0.05);
    assert_near(stretch_of_hanging_bar("yield_stress = 6000"), elastic, 0.05);
    assert!(stretch_of_hanging_bar("yield_stress = 2500") > 2.0 * elastic);
}

#[test]
fn copies_of_a_soft_body_have_the_stated_mass_in_either_model() {
    for model in ["neo_hookean", "shape_matching"] {
        let last = run(&format!(
            "duration = 0.2
            [soft_body.balls]
            shape.sphere = 0.1
            elastic_model = '{model}'
            mass = 3
            velocity = [2, 0, 0]
            grid = {{ count = [1, 1, 2], step = [0, 0, 1] }}
            [probe]
            momentum.measure = 'momentum'
            center = {{ measure = 'position', of = 'balls' }}
            speed = {{ measure = 'velocity', of = 'balls' }}
            volume = {{ measure = 'volume', of = 'balls' }}"
        ));
        assert_near(last["momentum.x"], 2.0 * 3.0 * 2.0, 1e-3);
        assert_near(last["center.x"], 0.4, 0.01);
        assert_near(last["speed.y"], -0.2 * G, 1e-3);
        assert_near(last["volume"], 2.0 * 4.0 / 3.0 * PI * 1e-3, 0.05);
    }
}

#[test]
fn a_balloon_swells_by_the_laws_of_boyle_and_laplace() {
    let mut simulation = compile(
        r#"
        gravity = [0, 0, 0]
        cloth.balloon = { shape.sphere = 0.2, pressure = 400, stretch_stiffness = 2000, damping = 50, self_collision = false }
        probe.pressure = { measure = "pressure", of = "balloon" }
        probe.volume = { measure = "volume", of = "balloon" }
    "#,
    );
    let first = read(&simulation);
    (0..30).for_each(|_| simulation.step().unwrap());
    let last = read(&simulation);
    assert_near(first["volume"], 4.0 / 3.0 * PI * 0.008, 0.01);
    assert_near(last["pressure"] * last["volume"], 400.0 * first["volume"], 1e-3);
    let swelling = (last["volume"] / first["volume"]).cbrt();
    assert_near(2000.0 * (swelling - 1.0), last["pressure"] * 0.2 * swelling / 2.0, 0.1);
}

#[test]
fn the_wind_pushes_a_sheet_with_its_dynamic_pressure() {
    let last = run(r#"
        duration = 0.1
        gravity = [0, 0, 0]
        air = { wind = [0, 3, 0], density = 2 }
        cloth.sheet = { grid = { size = [1, 0.5], cells = [1, 1] }, aerodynamics = [1.5, 0.5], pin = "corners" }
        probe.pins = { measure = "force", of = "sheet" }
    "#);
    assert_near(last["pins.y"], 0.5 * 2.0 * 3.0 * 3.0 * 1.5 * 0.5, 0.02);
}

#[test]
fn a_curtain_tears_only_if_its_weight_is_over_its_strength() {
    let vertices_drawn = |strength: f64| {
        let mut simulation = compile(&format!(
            "[cloth.curtain]
            grid = {{ size = [0.4, 1], cells = [4, 10] }}
            rotation = {{ axis = [1, 0, 0], degrees = 90 }}
            area_density = 10
            drag = 100
            strength = {strength}
            pin = [0, 1, 2, 3, 4]"
        ));
        (0..30).for_each(|_| simulation.step().unwrap());
        assert_eq!(simulation.warnings(), [""; 0]);
        simulation.frame().unwrap().cloths[0].positions.len()
    };
    assert_eq!(vertices_drawn(1.3 * 10.0 * G), 5 * 11);
    assert!(vertices_drawn(0.7 * 10.0 * G) > 5 * 11);
}

#[test]
fn a_cloth_falls_no_further_than_its_max_distance() {
    let last = run(r#"
        duration = 1
        cloth.sheet = { grid = { size = [1, 1], cells = [3, 3] }, max_distance = 0.2 }
        probe.sheet = { measure = "position", of = "sheet" }
    "#);
    assert_near(last["sheet.y"], -0.2, 0.01);
}

#[test]
fn a_frame_shows_the_skins_where_their_owners_are() {
    let mut simulation = compile(
        r#"
        gravity = [0, 0, 0]
        shape.pebble.sphere = 0.1
        cloth.sheet = { grid = { size = [1, 1], cells = [2, 2] }, skin = "pebble", position = [0, 5, 0], velocity = [6, 0, 0] }
        soft_body.lump = { shape.box = [0.3, 0.3, 0.3], skin = "pebble", cell = 0.3, velocity = [6, 0, 0] }
        rope.line = { points = [[0, 9, 0], [0, 9, 1]], radius = 0.02, velocity = [6, 0, 0] }
    "#,
    );
    (0..10).for_each(|_| simulation.step().unwrap());
    let frame = simulation.frame().unwrap();
    for (surface, center) in [(&frame.cloths[0], [1.0, 5.0, 0.0]), (&frame.soft_bodies[0], [1.0, 0.0, 0.0])] {
        assert!(surface.positions.len() > 100);
        for &position in &surface.positions {
            assert_near((position - Vec3::from(center)).length().into(), 0.1, 0.01);
        }
    }
    let rope = &frame.ropes[0];
    assert_eq!((rope.points.len(), rope.radius), (21, 0.02));
    assert!((rope.points[20] - Vec3::from([1.0, 9.0, 1.0])).length() < 1e-4);
}
