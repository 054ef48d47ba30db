//! Characters, vehicles and fractures in scene files.

mod common;

use common::{G, assert_near, compile, read, run};
use ripplet_scene::{BuiltIn, Machine, Scene};

const GROUND: &str = "body.ground = { motion = 'fixed', shape.plane = [0, 1, 0] }\nprobe.at = { measure = 'position', of = 'it' }\n";
const WALL: &str = "body.wall = { motion = 'fixed', shape.box = [3, 2, 0.2], position = [0, 1, 0] }\n";

#[test]
fn a_character_follows_its_script() {
    assert_near(
        run(&format!("duration = 2\n{GROUND}character.it = {{ position = [2, 0, 0], walk = [1, 0, 0] }}"))["at.x"],
        4.0,
        1e-4,
    );
    let walk = "walk = [{ time = 0, value = [0, 0, 0] }, { time = 2, value = [0, 0, 4] }]";
    let end =
        run(&format!("duration = 2\n{GROUND}[character.it]\n{walk}\njumps = [{{ time = 1.5, speed = 5 }}]"));
    assert_near(end["at.z"], 4.0, 0.01);
    assert_near(end["at.y"], 5.0 * 0.5 - 0.5 * G * 0.25, 1e-3);

    let mut crouching = compile(&format!(
        "{GROUND}character.it.height = [{{ time = 0, value = 1.8 }}, {{ time = 0.5, value = 0.6 }}]"
    ));
    (0..60).for_each(|_| crouching.step().unwrap());
    let drawn = ripplet::Aabb::from_points(crouching.frame().unwrap().forms[0].surface.positions.clone());
    assert!(drawn.min.y.abs() < 0.01 && (0.5..0.6).contains(&drawn.max.y), "{drawn:?}");
}

#[test]
fn a_vehicle_brakes_when_it_is_told() {
    let car = "probe.load = { measure = 'load', of = 'it' }\n[vehicle.it]\nmass = 1500\nposition = [8, 0, 0]\nvelocity = [20, 0, 0]\nfriction = 0.8\n";
    let end = run(&format!("duration = 6\n{GROUND}{car}brake = 1"));
    assert_near(end["at.x"] - 8.0, 400.0 / (2.0 * 0.8 * G), 0.05);
    assert_near(end["at.y"], 0.5, 0.01);
    assert_near(end["load.front.left"] + end["load.rear.right"], 750.0 * G, 0.01);
    let later = run(&format!(
        "duration = 6\n{GROUND}{car}brake = [{{ time = 1, value = 0 }}, {{ time = 1, value = 1 }}]"
    ));
    assert_near(later["at.x"] - end["at.x"], 20.0, 0.15);
}

#[test]
fn a_cut_and_an_explosion_come_at_their_times_and_the_frames_keep_their_triangles() {
    let cut = "cuts = [{ time = 0.5, shape.box = [9, 0.01, 9], position = [0, 1, 0] }]";
    let text = format!(
        "{GROUND}{WALL}probe.n = {{ measure = 'count', of = 'it' }}\nexplosion.a = {{ time = 1, position = [0, 0.5, 0.3], energy = 1e5 }}\n[fracture.it]\nbody = 'wall'\nmax_debris = 20\n{cut}"
    );
    let mut simulation = compile(&text);
    let triangles = |simulation: &ripplet_scene::Simulation| {
        simulation.frame().unwrap().forms.into_iter().map(|form| form.surface.triangles).collect::<Vec<_>>()
    };
    let first = triangles(&simulation);
    let counts: Vec<f64> =
        (0..62).map(|_| simulation.step().map(|()| read(&simulation)["n"]).unwrap()).collect();
    assert_eq!([counts[29], counts[30], counts[59], counts[60]], [0.0, 1.0, 1.0, 20.0]);
    assert!(first.len() == 2 && triangles(&simulation) == first && simulation.warnings().is_empty());
}

#[test]
fn a_vehicle_tows_a_body_and_a_rope() {
    let load = "body.it = { shape.sphere = 0.3, mass = 100, position = [-3, 0.3, 0] }\njoint.hitch = { kind = 'ball', bodies = ['car', 'it'], anchor = [-2.2, 0.4, 0] }";
    let rope = "rope.tail = { points = [[-2, 0.8, 0.5], [-3, 0.8, 0.5]] }\nattachment.knot = { of = 'tail', to = 'car', vertices = [0] }";
    let probes = "probe.car = { measure = 'position', of = 'car' }\nprobe.tail = { measure = 'position', of = 'tail' }";
    let end = run(&format!("duration = 2\n{GROUND}{load}\n{rope}\n{probes}\nvehicle.car.throttle = 1"));
    assert!(
        end["car.x"] > 4.0
            && (end["car.x"] - end["at.x"] - 3.0).abs() < 0.1
            && end["car.x"] - end["tail.x"] < 3.0,
        "{end:?}"
    );
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("character.a = { height = 0.5 }", "character.a.height"),
        ("character.a.walk = [1, 0]", "character.a.walk"),
        (
            "character.a.walk = [{ time = 1, value = [0, 0, 0] }, { time = 0, value = [0, 0, 0] }]",
            "character.a.walk",
        ),
        ("vehicle.a.brake = [{ time = 0, value = 2 }]", "vehicle.a.brake[0].value"),
        ("vehicle.a.gear = 9", "vehicle.a.gear"),
        ("vehicle.a.gears = [1, 2]", "vehicle.a.gears"),
        ("vehicle.a.center_of_mass = [5, 0, 0]", "vehicle.a.center_of_mass"),
        ("fracture.a = { body = 'wall', chunks = [100, 100] }", "fracture.a.chunks"),
        ("fracture.a.body = 'wall'\nfracture.b.body = 'wall'", "fracture.b.body"),
        (
            "fracture.a = { body = 'wall', anchors = [{ shape.sphere = 1, position = [9, 9, 9] }] }",
            "fracture.a.anchors",
        ),
        (
            "body.cup = { shape = { sphere = 1, hollow = true }, mass = 1 }\nfracture.a.body = 'cup'",
            "closed mesh",
        ),
    ];
    for (text, expected) in cases {
        let compiled = Scene::parse("test.toml", &format!("{WALL}{text}"))
            .and_then(|scene| scene.compile(Machine::default()));
        let error = compiled.err().expect(text).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
#[ignore = "slow: 12,000 particles, twice"]
fn the_built_in_car_breaks_the_dam_and_the_water_carries_the_debris() {
    let text = BuiltIn::ALL.iter().find(|scene| scene.name() == "fracture-dam").unwrap().text();
    // The car drives the debris into the reservoir, so only the water can bring it out.
    let end = run(text);
    assert!(end["debris.x"] < -1.0 && end["level"] < 0.8, "{end:?}");
    let unbroken =
        run(&text.replace("strength = 1500", "strength = 1e9").replace("duration = 5", "duration = 2"));
    assert_near(unbroken["level"], 1.65, 0.1);
}
