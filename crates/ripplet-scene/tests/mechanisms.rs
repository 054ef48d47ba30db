//! The keys of joints and of moving bodies, against closed forms.

mod common;

use common::{G, assert_near, compile, read, run};
use ripplet_scene::{BuiltIn, Handle, Machine, Scene};

/// A ball of 2 kg, 1 m along x from its anchor at the origin.
fn jointed(duration: f64, keys: &str) -> String {
    format!(
        "duration = {duration}
        body.base = {{ motion = 'fixed', shape.sphere = 0.1, position = [0, 0, 9] }}
        body.ball = {{ shape.sphere = 0.5, mass = 2, position = [1, 0, 0], linear_damping = 3 }}
        probe.at = {{ measure = 'position', of = 'j' }}
        probe.ball = {{ measure = 'position', of = 'ball' }}
        probe.spin = {{ measure = 'angular_velocity', of = 'ball' }}
        probe.torque = {{ measure = 'torque', of = 'j' }}
        [joint.j]
        bodies = ['base', 'ball']
        anchor = [0, 0, 0]
        {keys}"
    )
}

#[test]
fn each_kind_of_joint_ends_where_its_keys_put_it() {
    let (hinge, slider) = ("kind = 'hinge'\naxis = [0, 0, 1]", "kind = 'slider'\naxis = [0, 1, 0]");
    let piston = "kind = 'cylindrical'\naxis = [0, 1, 0]\nslide.limits = [-0.25, 0]";
    let (rod, rope) =
        ("kind = 'distance'\nsecond_anchor = [1, 0, 0]", "kind = 'rope'\nsecond_anchor = [1, 0, 0]");
    let upright = "kind = 'six_axis'\nrotation = { axis = [0, 0, 1], degrees = 90 }";
    let cases = [
        ("kind = 'ball'", "cone = 30", "ball.y", -0.5),
        ("kind = 'ball'", "axis = [0, 0, 1]\ncone = 1\ntwist = [-20, 5]", "at.turn.x", -20.0),
        (hinge, "limits = [-40, 10]", "at.turn.x", -40.0),
        (hinge, "friction = 25", "torque.z", 2.0 * G),
        (hinge, "velocity_motor = { speed = 90, max_force = 100 }", "spin.z", std::f64::consts::FRAC_PI_2),
        (hinge, "position_motor = { target = 60, max_force = 100 }", "torque.z", G),
        (hinge, "position_motor = { target = 600, max_speed = 70, max_force = 100 }", "at.turn.x", 420.0),
        (hinge, "spring = { stiffness = 1e4, damping = 100, rest = 45 }", "at.turn.x", 45.0),
        (slider, "spring = { stiffness = 100, rest = 0.5 }", "at.slide.x", 0.5 - 2.0 * G / 100.0),
        (piston, "", "at.slide.x", -0.25),
        (piston, "turn.position_motor = { target = 75, max_force = 50 }", "at.turn.x", 75.0),
        ("kind = 'fixed'", "", "torque.z", 2.0 * G),
        (rod, "", "ball.y", -1.0),
        (rod, "spring.stiffness = 100", "at.distance", 1.0 + 2.0 * G / 100.0),
        (rope, "length = 1.5", "at.distance", 1.5),
        ("kind = 'six_axis'", "slide_y.limits = [-0.3, 0]\nturn_z.limits = [-30, 0]", "ball.y", -0.8),
        (upright, "slide_x.limits = [-0.3, 0]", "ball.y", -0.3),
    ];
    let misses = cases.into_iter().filter_map(|(kind, keys, column, expected)| {
        let value = run(&jointed(6.0, &format!("{kind}\n{keys}")))[column];
        let is_near = (value / expected - 1.0).abs() < 0.01;
        (!is_near).then(|| format!("{kind}, {keys}: {column} is {value}, not {expected}"))
    });
    assert_eq!(misses.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_joint_that_breaks_is_named() {
    // The ball weighs 19.6 N, on an arm of 1 m.
    for (key, strength, breaks) in [("force", 15, true), ("torque", 15, true), ("force", 40, false)] {
        let mut simulation = compile(&jointed(0.5, &format!("kind = 'fixed'\nbreak_{key} = {strength}")));
        (0..simulation.total_steps()).for_each(|_| simulation.step().unwrap());
        let named = simulation.warnings().iter().any(|line| line.starts_with("joint.j: the joint broke"));
        assert_eq!([named, read(&simulation)["ball.y"] < -0.1], [breaks; 2], "{key} {strength}");
    }
}

#[test]
fn a_frame_shows_ropes_and_rods_until_they_break() {
    let ends = [ripplet::Vec3::ZERO, ripplet::Vec3::X];
    for kind in ["rope", "distance"] {
        let mut simulation =
            compile(&jointed(1.0, &format!("kind = '{kind}'\nsecond_anchor = [1, 0, 0]\nbreak_force = 10")));
        assert_eq!(simulation.frame().unwrap().tethers, [Some(ends)]);
        (0..simulation.total_steps()).for_each(|_| simulation.step().unwrap());
        assert_eq!(simulation.frame().unwrap().tethers, [None]);
    }
    assert_eq!(compile(&jointed(1.0, "kind = 'ball'")).frame().unwrap().tethers, []);
}

#[test]
fn the_machine_keeps_its_pace_and_delivers_a_box_in_each_turn() {
    let mut simulation = compile(include_str!("../scenes/machine.toml"));
    for _ in 0..simulation.total_steps() {
        simulation.step().unwrap();
        // A crank of 0.25 m and a rod of 1.2 m, at 120° a second.
        let (sin, cos) = (120.0 * simulation.time()).to_radians().sin_cos();
        let stroke = 0.25 * (1.0 - cos) + (1.44 - 0.0625 * sin * sin).sqrt() - 1.2;
        let miss = read(&simulation)["stroke.slide.x"] - stroke;
        assert!(miss.abs() < 0.01, "the piston is {miss} m out at {} s", simulation.time());
    }
    let Some(Handle::Bodies(boxes)) = simulation.handle("body.boxes") else { panic!() };
    let is_delivered = |&id| simulation.world().body(id).unwrap().center_of_mass().x > 1.2;
    assert_eq!(boxes.iter().map(is_delivered).collect::<Vec<_>>(), [true, true, true, false, false]);
}

#[test]
fn a_body_collides_with_the_floor_that_it_is_tied_to_unless_told_not_to() {
    for (key, height) in [("", 0.1), ("collide = false", -1.0)] {
        let last = run(&format!(
            "body.floor = {{ motion = 'fixed', shape.plane = [0, 1, 0] }}
            body.ball = {{ shape.sphere = 0.1, position = [0, 0.5, 0] }}
            probe.ball = {{ measure = 'position', of = 'ball' }}
            [joint.j]
            kind = 'rope'
            bodies = ['floor', 'ball']
            anchor = [0, 1, 0]
            second_anchor = [0, 0.5, 0]
            length = 2
            {key}"
        ));
        assert_near(last["ball.y"], height, 0.02);
    }
}

#[test]
fn damping_locks_and_rolling_resistance_slow_what_they_should() {
    let last = run(r#"
        duration = 1
        body.floor = { motion = "fixed", shape.plane = [0, 1, 0] }
        body.wheel = { shape.sphere = 0.5, position = [0, 0.5, 0], velocity = [2, 0, 0], angular_velocity = [0, 0, -4], rolling_resistance = 0.1 }
        [body.top]
        shape.sphere = 0.5
        position = [0, 5, 0]
        velocity = [3, 0, 0]
        angular_velocity = [0, 4, 5]
        linear_damping = 1
        angular_damping = 2
        lock_translation = ["y"]
        lock_rotation = ["x", "z"]
        [probe]
        wheel = { measure = "velocity", of = "wheel" }
        top = { measure = "velocity", of = "top" }
        spin = { measure = "angular_velocity", of = "top" }
    "#);
    assert_near(last["top.x"], 3.0 * (-1f64).exp(), 0.01);
    assert_near(last["spin.y"], 4.0 * (-2f64).exp(), 0.01);
    assert_eq!([last["top.y"], last["spin.z"]], [0.0; 2]);
    assert_near(2.0 - last["wheel.x"], 0.1 * G * 5.0 / 7.0, 0.03);
}

#[test]
fn a_continuous_bullet_that_is_struck_gives_its_momentum_to_a_loose_plate() {
    // The bullet leaves the hammer, which the plate does not meet, at 100 m/s.
    let last = run(r#"
        duration = 0.2
        gravity = [0, 0, 0]
        body.plate = { shape.box = [0.01, 1, 1], mass = 9, mask = [0] }
        body.bullet = { shape.sphere = 0.01, mass = 1, position = [-0.5, 0, 0], continuous = true }
        body.hammer = { shape.sphere = 0.1, mass = 1, position = [-0.61, 0, 0], velocity = [200, 0, 0], groups = [1] }
        probe.plate = { measure = "velocity", of = "plate" }
    "#);
    assert_near(last["plate.x"], 10.0, 0.02);
}

#[test]
fn copies_follow_their_keyframes() {
    // A quarter of the way from one keyframe to the next, easing has covered 5/32 of it.
    let (smooth, looped) = ("interpolation = 'smooth'", "loop = true");
    for (keys, time, share) in
        [("", 0.5, 0.0), ("", 1.5, 0.25), (smooth, 1.5, 5.0 / 32.0), ("", 6.0, 0.0), (looped, 6.0, 0.5)]
    {
        let mut simulation = compile(&format!(
            "duration = {time:?}
            [body.lift]
            motion = 'kinematic'
            shape.box = [1, 1, 1]
            position = [0, 1, 0]
            grid = {{ count = [2, 1, 1], step = [4, 0, 0] }}
            keyframes = [{{ time = 1 }}, {{ time = 3, position = [0, 9, 0], rotation = {{ axis = [0, 0, 1], degrees = 240 }} }}, {{ time = 4 }}]
            {keys}"
        ));
        (0..simulation.total_steps()).for_each(|_| simulation.step().unwrap());
        let Some(Handle::Bodies(ids)) = simulation.handle("body.lift") else { panic!() };
        let tip = simulation.world().body(ids[1]).unwrap().pose().to_world(ripplet::Vec3::X);
        let (sin, cos) = (-120f32 * share).to_radians().sin_cos();
        assert!(
            (tip - ripplet::vec3(2.0 + cos, 1.0 + 8.0 * share + sin, 0.0)).length() < 1e-4,
            "{keys} {time}: {tip:?}"
        );
    }
}

#[test]
fn bad_keys_are_refused_at_their_line() {
    let motors =
        "velocity_motor = { speed = 1, max_force = 1 }\nposition_motor = { target = 1, max_force = 1 }";
    let body = |keys: &str| format!("[body.a]\nshape.sphere = 1\n{keys}");
    let lift = |keys: &str| body(&format!("motion = 'kinematic'\n{keys}"));
    let cases = [
        (jointed(1.0, "kind = 'hinge'\ncone = 5"), "j.cone: a hinge joint has no `cone`"),
        (jointed(1.0, "limits = [0, 1]"), "keys of a ball joint: axis, cone, twist"),
        (jointed(1.0, "kind = 'slider'\naxis = [0, 0, 0]"), "j.axis: must have a length"),
        (jointed(1.0, "kind = 'six_axis'\nturn_y.limits = [5, -5]"), "j.turn_y.limits: 5 is above -5"),
        (jointed(1.0, &format!("kind = 'hinge'\naxis = [0, 0, 1]\n{motors}")), "also has `velocity_motor`"),
        (body("keyframes = [{ time = 0 }]"), "only a kinematic body"),
        (body("grid = { count = [1, 2, 1], step = [1, 0, 1] }"), "step: it is 0 along y"),
        (lift("keyframes = []"), "the list is empty"),
        (lift("loop = true"), "has no `keyframes`"),
        (lift("keyframes = [{ time = 1 }, { time = 1 }]"), "keyframes[1].time: 1 s is not after 1 s"),
        (lift("keyframes = [{ time = 0 }]\nvelocity = [1, 0, 0]"), "also has `keyframes`"),
        (lift("keyframes = [{ time = 0 }, { time = 1, position = [1, 0, 0] }]\nloop = true"), "would jump"),
        ("shape.a.sphere = 1e-7".into(), "takes a number from 1e-6 to 1e6"),
        ("shape.a = { sphere = 1e-5, scale = 0.01 }".into(), "after `scale`"),
        ("fluid.v.spacing = 0.1\nfluid.w.spacing = 0.2".into(), "fluid.w.spacing: must"),
    ];
    for (text, cause) in cases {
        let compiled = Scene::parse("test.toml", &text).and_then(|scene| scene.compile(Machine::default()));
        let (error, place) =
            (compiled.err().unwrap().to_string(), format!("test.toml:{}: ", text.lines().count()));
        assert!(error.starts_with(&place) && error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "slow: the whole default scene, with 17,000 particles"]
fn the_wave_lifts_its_crates_and_loads_its_cloth() {
    let mut simulation = compile(BuiltIn::DEFAULT.text());
    let (start, mut highest) = (read(&simulation)["stack.y"], f64::MIN);
    for _ in 0..simulation.total_steps() {
        simulation.step().unwrap();
        highest = highest.max(read(&simulation)["stack.y"]);
    }
    assert!(highest > start + 0.05, "the crates rose from {start} to {highest} m");
    // The dry cloth weighs 1.2 N, and a litre of water 9.81 N.
    let load = -read(&simulation)["load.y"];
    assert!(load > 1.2 + G, "the pins bear {load} N");
    assert_eq!(simulation.warnings(), [""; 0]);
}
