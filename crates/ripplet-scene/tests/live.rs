//! Forces, moments, and edits to a scene that is running.

use ripplet::{Vec3, vec3};
use ripplet_scene::{BuiltIn, Machine, Moment, Scene, Simulation};

fn scene(text: &str) -> Scene {
    Scene::parse("scene.toml", text).unwrap()
}

fn run(mut simulation: Simulation, steps: u32) -> Simulation {
    (0..steps).for_each(|_| simulation.step().unwrap());
    simulation
}

fn start(scene: &Scene) -> Simulation {
    scene.compile(Machine::default()).unwrap()
}

fn vectors(simulation: &Simulation) -> Vec<Vec3> {
    simulation
        .probe_values()
        .unwrap()
        .chunks(3)
        .map(|v| vec3(v[0] as f32, v[1] as f32, v[2] as f32))
        .collect()
}

/// Far apart, on the x axis.
const ONE_OF_EACH: &str = "gravity = [0, 0, 0]
body.a = { shape.sphere = 0.1, position = [10, 0, 0] }
cloth.b = { grid = { size = [0.1, 0.1], cells = [2, 2] }, position = [20, 0, 0] }
soft_body.c = { shape.box = [0.1, 0.1, 0.1], cell = 0.05, position = [30, 0, 0] }
fluid.d = { spacing = 0.05, fill = ['drop'], look = 'dots' }
fill.drop = { shape.box = [0.1, 0.1, 0.1], position = [40, 0, 0] }
look.dots.form = 'spheres'
probe.a = { measure = 'velocity', of = 'a' }
probe.b = { measure = 'velocity', of = 'b' }
probe.c = { measure = 'velocity', of = 'c' }
probe.d = { measure = 'velocity', of = 'd' }
";

#[test]
fn every_material_feels_a_force_alike() {
    let all = |velocity: Vec3| [velocity; 4];
    let terminal = 2.0 / 20.0;
    for (keys, expected) in [
        ("acceleration = [0, 2, 0]", all(Vec3::Y)),
        ("acceleration = [0, 2, 0], rotation = { axis = [1, 0, 0], degrees = 90 }", all(Vec3::Z)),
        ("attraction = 2, on = []", all(Vec3::ZERO)),
        ("attraction = 2", all(-Vec3::X)),
        ("swirl = 0.2", all(-Vec3::Z * 0.1)),
        ("acceleration = [0, 2, 0], drag = 20", all(Vec3::Y * terminal)),
        (
            "acceleration = [0, 2, 0], factor = [{ time = 0.249, value = 1 }, { time = 0.249, value = 0 }]",
            all(Vec3::Y * 0.5),
        ),
        ("acceleration = [0, 0.2, 0], radius = 40", [0.075, 0.05, 0.025, 0.0].map(|speed| Vec3::Y * speed)),
        ("acceleration = [0, 2, 0], on = ['b', 'd']", [Vec3::ZERO, Vec3::Y, Vec3::ZERO, Vec3::Y]),
        ("acceleration = [0, 2, 0], on = ['a', 'c']", [Vec3::Y, Vec3::ZERO, Vec3::Y, Vec3::ZERO]),
    ] {
        let velocities = vectors(&run(start(&scene(&format!("{ONE_OF_EACH}force.f = {{ {keys} }}"))), 30));
        assert!(
            velocities.iter().zip(expected).all(|(&own, expected)| (own - expected).length() < 3e-3),
            "{keys}: {velocities:?}"
        );
    }
}

#[test]
fn a_moment_goes_on_with_the_same_bits_from_memory_or_bytes_and_in_its_own_scene_alone() {
    let scene = scene(&format!(
        "{ONE_OF_EACH}force.f.swirl = 3\nfigure.g = {{ model.humanoid = 1.8, clip = 'walk', ragdoll = {{}} }}"
    ));
    let halfway = run(start(&scene), 10);
    let (moment, bytes) = (halfway.save(), halfway.save().to_bytes());
    let expected = run(halfway, 10).world().state_hash();
    for moment in [&moment, &Moment::from_bytes(&bytes).unwrap()] {
        let mut other = start(&scene);
        other.restore(moment).unwrap();
        assert_eq!(run(other, 10).world().state_hash(), expected);
    }
    assert!(
        start(&self::scene(ONE_OF_EACH)).restore(&moment).unwrap_err().to_string().contains("another scene")
    );
    assert!((0..bytes.len()).step_by(97).all(|length| Moment::from_bytes(&bytes[..length]).is_err()));
}

fn edited(earlier: &Scene, running: &Simulation, assignment: &str) -> (Scene, Simulation) {
    let mut scene = earlier.clone();
    scene.set(assignment).unwrap();
    let resumed = scene.resume(start(&scene), earlier, &running.save()).unwrap();
    (scene, resumed)
}

/// Nothing touches in the first step, and what falls freely does not depend on its material.
const BUSY: &str = "
body.ground = { motion = 'fixed', shape.plane = [0, 1, 0] }
body.ball = { shape.sphere = 0.1, position = [0, 0.2, 0], velocity = [1, 0, 0] }
body.door = { shape.box = [0.2, 0.2, 0.2], position = [2, 1, 0] }
joint.hinge = { kind = 'hinge', bodies = ['ground', 'door'], anchor = [2, 1, 0], axis = [0, 1, 0] }
cloth.flag = { grid = { size = [0.4, 0.4], cells = [4, 4] }, position = [4, 1, 0], pin = [0, 4] }
rope.line = { points = [[6, 1, 0], [7, 1, 0]], segments = 6, pin = [0] }
soft_body.jelly = { shape.box = [0.2, 0.2, 0.2], cell = 0.1, position = [8, 0.2, 0], grid = { count = [2, 1, 1], step = [1, 0, 0] } }
fluid.water = { spacing = 0.05, fill = [{ shape.box = [0.2, 0.2, 0.2], position = [12, 0.2, 0] }] }
emitter.tap = { fluid = 'water', disc = 0.05, position = [14, 1, 0] }
drain.hole = { shape.sphere = 0.3, position = [20, 0, 0] }
character.hero.position = [-3, 0, 0]
";

#[test]
fn a_live_edit_goes_on_from_where_the_run_is_and_takes_effect() {
    let earlier = scene(BUSY);
    let running = run(start(&earlier), 2);
    let unchanged = run(edited(&earlier, &running, "duration=9").1, 20).world().state_hash();
    assert_eq!(unchanged, run(start(&earlier), 22).world().state_hash());
    for assignment in [
        "gravity=[0, -5, 0]",
        "air.wind=[5, 0, 0]",
        "body.ball.restitution=0.8",
        "body.ground.friction=0.01",
        "joint.hinge.velocity_motor={ speed = 90, max_force = 100 }",
        "cloth.flag.stretch_stiffness=1",
        "rope.line.length=2",
        "soft_body.jelly.youngs_modulus=2000",
        "fluid.water.viscosity=50",
        "fluid.water.solver=pbf",
        "emitter.tap.speed=3",
        "drain.hole.position=[12, 0, 0]",
        "character.hero.walk=[1, 0, 0]",
        "force.gust.acceleration=[1, 0, 0]",
    ] {
        let (_, resumed) = edited(&earlier, &running, assignment);
        assert_eq!(
            (resumed.steps_taken(), resumed.world().state_hash()),
            (2, running.world().state_hash()),
            "{assignment}"
        );
        assert_ne!(run(resumed, 20).world().state_hash(), unchanged, "{assignment}");
    }
    for assignment in
        ["rate=30", "body.ball.shape.sphere=0.05", "fluid.water.spacing=0.1", "body.more.shape.sphere=1"]
    {
        assert_eq!(edited(&earlier, &running, assignment).1.steps_taken(), 0, "{assignment}");
    }
    // The engine could not be told to forget a motor.
    let (driven, resumed) =
        edited(&earlier, &running, "joint.hinge.velocity_motor={ speed = 90, max_force = 100 }");
    assert_eq!(earlier.resume(start(&earlier), &driven, &resumed.save()).unwrap().steps_taken(), 0);
    assert!(driven.resume(start(&earlier), &earlier, &running.save()).is_err());
}

#[test]
fn a_torn_cloth_takes_a_live_edit_and_stays_torn() {
    let text = BuiltIn::ALL.iter().find(|scene| scene.name() == "tear").unwrap().text();
    let name = text.lines().find_map(|line| line.strip_prefix("[cloth.")?.strip_suffix(']')).unwrap();
    let vertices = |simulation: &Simulation| simulation.counts().cloth_vertices;
    let (earlier, mut running) = (scene(text), start(&scene(text)));
    let whole = vertices(&running);
    while vertices(&running) == whole {
        running.step().unwrap();
    }
    let (_, resumed) = edited(&earlier, &running, &format!("cloth.{name}.friction=0.1"));
    assert_eq!(
        (resumed.world().state_hash(), vertices(&resumed)),
        (running.world().state_hash(), vertices(&running))
    );
}
