//! Scene files compile to the worlds that they describe.

use ripplet::{BodyView, BroadMethod, Vec3, vec3};
use ripplet_scene::{BuiltIn, Handle, InputError, Machine, Scene, Simulation};
use std::f32::consts::PI;
use std::path::Path;

fn try_compile(text: &str, overrides: &[&str]) -> Result<Simulation, InputError> {
    let mut scene = Scene::parse(Path::new(env!("CARGO_TARGET_TMPDIR")).join("test.toml"), text)?;
    overrides.iter().try_for_each(|assignment| scene.set(assignment))?;
    let mut machine = Machine::default();
    machine.threads = Some(1);
    scene.compile(machine)
}

fn compile(text: &str) -> Simulation {
    try_compile(text, &[]).unwrap_or_else(|error| panic!("{error}"))
}

fn bodies<'a>(simulation: &'a Simulation, path: &str) -> Vec<BodyView<'a>> {
    let Some(Handle::Bodies(ids)) = simulation.handle(path) else { panic!("{path} is not a body") };
    ids.iter().map(|&id| simulation.world().body(id).unwrap()).collect()
}

#[test]
fn every_shape_has_the_mass_of_its_volume() {
    // A corner tetrahedron whose slanted face is pushed in to (0.2, 0.2, 0.2): 0.1 of its hull's 1/6.
    let dented = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv .2 .2 .2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 5\nf 3 4 5\nf 4 2 5\n";
    std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join("dented.OBJ"), dented).unwrap();
    let cases = [
        ("{ box = [1, 2, 3] }", 6.0),
        ("{ box = [1, 2, 3], scale = [2, 1, 0.25] }", 3.0),
        ("{ sphere = 1, scale = 0.5 }", PI / 6.0),
        ("{ capsule = { radius = 1, length = 2 } }", PI * (2.0 + 4.0 / 3.0)),
        ("{ cylinder = { radius = 1, length = 2 }, scale = [2, 1, 2] }", PI * 8.0),
        ("{ hull = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0.1, 0.1, 0.1]] }", 1.0 / 6.0),
        ("{ tetrahedron = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], scale = [1, 2, 3] }", 1.0),
        // A wedge of 0.5 on a base a twentieth as deep as the longer side.
        ("{ height_field = { size = [2, 1], heights = [[0, 0.25], [0, 0.25]] }, scale = [1, 2, 1] }", 0.7),
        ("{ compound = [{ shape = 'dented' }, { shape.box = [1, 2, 3], position = [5, 0, 0] }] }", 6.8),
        (
            "{ field = { union = [{ shape.box = [2, 2, 2] }], intersect = [{ shape.plane = [0, 1, 0] }], \
          subtract = [{ shape.box = [1, 9, 1] }] } }",
            3.0,
        ),
        ("\"dented\"", 0.8),
        ("{ hull = \"dented\" }", 8.0 / 6.0),
        ("{ base = \"dented\", scale = 0.5 }", 0.1),
    ];
    for (shape, volume) in cases {
        let simulation =
            compile(&format!("shape.dented = {{ mesh = 'dented.OBJ', scale = 2 }}\nbody.a.shape = {shape}"));
        let mass = bodies(&simulation, "body.a")[0].mass();
        assert!((mass / (1000.0 * volume) - 1.0).abs() < 1e-4, "{shape}: {mass} kg");
    }
}

#[test]
fn a_body_starts_as_described() {
    let simulation = compile(
        "[body.a]\nshape = { box = [1, 1, 1], hollow = true }\nmass = 3\nposition = [1, 2, 3]\nvelocity = [4, 5, 6]\n\
         angular_velocity = [0, 7, 0]\nrotation = { axis = [0, 0, 2], degrees = 90 }",
    );
    let body = &bodies(&simulation, "body.a")[0];
    assert_eq!(
        (body.mass(), body.velocity(), body.angular_velocity()),
        (3.0, vec3(4.0, 5.0, 6.0), vec3(0.0, 7.0, 0.0))
    );
    assert!((body.pose().to_world(Vec3::X) - vec3(1.0, 3.0, 3.0)).length() < 1e-5);
    assert!(!body.shape().is_solid());
}

#[test]
fn a_grid_repeats_a_pyramid() {
    let simulation = compile(
        "[body.a]\nshape = { sphere = 0.1 }\nposition = [0, 1, 0]\npyramid = { base = 2, step = [1, 3] }\n\
         grid = { count = [1, 1, 2], step = [0, 0, 8] }",
    );
    let centers: Vec<_> =
        bodies(&simulation, "body.a").iter().map(|body| body.center_of_mass().to_array()).collect();
    assert_eq!(centers, [-4.0, 4.0].map(|z| [[-0.5, 1.0, z], [0.5, 1.0, z], [0.0, 4.0, z]]).as_flattened());
}

#[test]
fn the_order_of_tables_does_not_matter() {
    let (a, b) = (
        "[body.a]\nshape = { sphere = 1 }\n",
        "[body.b]\nshape = { box = [1.0, 1, 1] }\nposition = [5, 0, 0]\n",
    );
    let hash = |text: String| compile(&text).world().state_hash();
    assert_eq!(hash(format!("{a}{b}")), hash(format!("{b}{a}")));
    assert_ne!(hash(format!("{a}{b}")), hash(a.into()));
}

#[test]
fn overrides_reach_into_tables_and_lists() {
    let text = "[body.\"a.b\"]\nshape = { sphere = 1 }\nposition = [0, 0, 0]";
    let overrides = [
        "body.\"a.b\".position[1]=2",
        "body.\"a.b\".position.2=.5",
        "body.\"a.b\".motion=fixed",
        "rate = 10",
    ];
    let simulation = try_compile(text, &overrides).unwrap();
    let body = &bodies(&simulation, "body.a.b")[0];
    assert_eq!((body.center_of_mass(), body.motion()), (vec3(0.0, 2.0, 0.5), ripplet::Motion::Fixed));
    assert_eq!(simulation.total_steps(), 40);
}

#[test]
fn bad_assemblies_are_refused_at_their_key() {
    let cases = [
        ("height_field = { size = [1, 1], heights = [[0, 0], [0]] }", "heights: row 1 has 1 heights"),
        ("height_field = { size = [1, 1], heights = [] }", "a.height_field: `heights`"),
        ("compound = []", "a.compound: `parts` is empty"),
        ("compound = [{ shape = 'a' }]", "a cycle of references"),
        ("compound = [{ shape.sphere = 1 }]\nscale = 2", "scale: this shape cannot be scaled"),
        ("field = { union = [], subtract = [{ shape.sphere = 1 }] }", "union: the field starts from nothing"),
        ("field.union = [{ shape.plane = [0, 1, 0] }]", "intersect a plane with a finite shape"),
        ("field = { union = [{ shape.sphere = 1 }], cell = 1e-5 }", "field.cell: is too small"),
        ("field.union = [{ shape = { sphere = 1, hollow = true } }]", "union[0].shape: must be a solid"),
    ];
    for (keys, cause) in cases {
        let error = try_compile(&format!("[shape.a]\n{keys}"), &[]).err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn every_broad_phase_gives_the_same_bits() {
    let words = ["bvh", "linear-bvh", "sweep-and-prune", "hashed-grid", "octree"];
    let wet = "\n[cloth.rag]\ngrid = { size = [0.5, 0.5], cells = [5, 5] }\nposition = [0, 0.45, 0]\n\
               [fluid.water]\nspacing = 0.06\nfill = [{ shape.box = [0.6, 0.3, 0.6], position = [0, 0.15, 0] }]";
    let text = BuiltIn::ALL.iter().find(|scene| scene.name() == "heap").unwrap().text().to_owned() + wet;
    let hashes = words.into_iter().zip(BroadMethod::ALL).map(|(word, &method)| {
        let mut simulation = try_compile(&text, &[&format!("broad_phase='{word}'")]).unwrap();
        (0..30).for_each(|_| simulation.step().unwrap());
        assert_eq!(simulation.world().broad_phase(), method);
        simulation.world().state_hash()
    });
    assert_eq!(hashes.collect::<std::collections::BTreeSet<_>>().len(), 1);
}

#[test]
fn rounding_adds_no_step() {
    for (duration, rate, steps) in [(0.9, 60, 54), (1.1, 100, 110), (0.001, 60, 1), (0.0, 60, 0)] {
        assert_eq!(compile(&format!("duration = {duration:?}\nrate = {rate}")).total_steps(), steps);
    }
}

#[test]
fn a_long_chain_of_references_is_refused_in_either_order() {
    for name in [|i: usize| i, |i: usize| 9000 - i] {
        let links: String =
            (0..5000).map(|i| format!("s{:04}.base = 's{:04}'\n", name(i), name(i + 1))).collect();
        let error =
            try_compile(&format!("[shape]\n{links}s{:04}.sphere = 1", name(5000)), &[]).err().unwrap();
        assert!(error.to_string().contains("a chain of more than"), "{error}");
    }
}

#[test]
fn an_empty_fill_is_a_warning() {
    let simulation = compile("body.rock = { shape.sphere = 1 }\nfluid.water.fill = [{ shape.sphere = 0.1 }]");
    assert!(simulation.warnings()[0].starts_with("fluid.water.fill[0]: the fill placed no particles"));
}

#[test]
fn the_library_lists_every_scene_file() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes");
    let mut files: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let mut listed: Vec<_> = BuiltIn::ALL.iter().map(|scene| format!("{}.toml", scene.name())).collect();
    files.sort();
    listed.sort();
    assert_eq!(files, listed);
}

#[test]
fn the_benchmarks_have_their_stated_sizes() {
    let counts = |name| Scene::open(name).unwrap().compile(Machine::default()).unwrap().counts();
    assert_eq!(counts("dam-break").particles, 100_000);
    assert_eq!(counts("pyramid").bodies, 5050 + 1);
}

#[test]
fn damaged_scenes_compile_or_point_at_a_line() {
    let text = BuiltIn::ALL.iter().find(|scene| scene.name() == "chain").unwrap().text();
    let words =
        ["nan", "-1", "0", "1e30", "1e-30", "\"link\"", "[]", "{}", "true", "é", "", "\n", "1979-05-27"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..1000 {
        let mut parts: Vec<&str> = text.split(' ').collect();
        let at = random.usize(..parts.len());
        let replacement = format!(
            "{}{}",
            words[random.usize(..words.len())],
            if parts[at].ends_with(',') { "," } else { "" }
        );
        parts[at] = &replacement;
        if let Err(error) = try_compile(&parts.join(" "), &[]) {
            assert!(error.to_string().contains("test.toml:"), "{error}");
            refused += 1;
        }
    }
    assert!((500..1000).contains(&refused), "{refused}");
}

#[test]
fn the_gallery_has_every_scene_in_under_8_mb() {
    let gallery = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/gallery");
    let size = |scene: &BuiltIn| {
        std::fs::metadata(format!("{gallery}/{}.jpg", scene.name())).expect("run docs/gallery/make").len()
    };
    assert!(BuiltIn::ALL.iter().map(size).sum::<u64>() < 8_000_000);
}
