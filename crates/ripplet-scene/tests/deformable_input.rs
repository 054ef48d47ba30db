//! Untidy meshes and mistaken keys of deformables either work, or are refused with their cause.

use ripplet::{DeformableView, vec3};
use ripplet_scene::{InputError, Machine, Scene, Simulation};
use std::path::Path;

/// A level square of 1 m, in two halves that are not welded. Vertex 0 is unused, one face is wound the other way,
/// one is repeated, and two have no area.
const RAG: &str = "v 9 9 9\nv 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 0\nv 1 0 1\nv 0 0 1\nv 0.5 0 0\n\
                   f 2 8 4\nf 8 3 4\nf 5 7 6\nf 2 8 4\nf 2 3 8\nf 2 2 3\n";
/// The corner of a cube of 1 m without its slanted face. It is not welded, and vertex 0 is unused.
const OPEN_CORNER: &str = "v 9 9 9\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 0 0 0\nf 2 4 3\nf 6 5 3\nf 2 5 4\n";
/// That face, with an edge halved by a sliver.
const LID: &str = "v 0.5 0.5 0\nf 3 7 5\nf 7 4 5\nf 3 4 7\n";

/// `mesh` becomes the shape `mesh`, from a file of the test's own `name`.
fn try_compile(name: &str, mesh: &str, text: &str) -> Result<Simulation, InputError> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(folder.join(format!("{name}.obj")), mesh).unwrap();
    Scene::parse(folder.join("test.toml"), &format!("shape.mesh.mesh = '{name}.obj'\n{text}"))?
        .compile(Machine::default())
}

fn run_a_second(simulation: &mut Simulation) {
    (0..60).for_each(|_| simulation.step().unwrap());
    assert_eq!(simulation.warnings(), [""; 0]);
}

fn deformable<'a>(simulation: &'a Simulation, path: &str) -> DeformableView<'a> {
    simulation.world().deformable(simulation.handle(path).unwrap().deformables()[0]).unwrap()
}

#[track_caller]
fn assert_refused(name: &str, mesh: &str, cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        let error = try_compile(name, mesh, text).err().unwrap_or_else(|| panic!("accepted: {text}"));
        let (error, place) = (error.to_string(), format!("test.toml:{}: ", 1 + text.lines().count()));
        assert!(error.contains(&place) && error.contains(cause), "{text}\n{error}");
    }
}

#[test]
fn an_untidy_mesh_is_one_cloth_whose_vertices_keep_the_numbers_of_the_file() {
    let holds = [
        "cloth.rag = { shape = 'mesh', pin = [6] }",
        "cloth.rag = { shape = 'mesh', pin = [6], cell = 0.3 }",
        "cloth.rag.shape = 'mesh'
        body.hook = { motion = 'fixed', shape.sphere = 0.01, position = [5, 0, 0] }
        attachment.tie = { of = 'rag', to = 'hook', vertices = [6] }",
    ];
    for hold in holds {
        let mut simulation = try_compile("rag", RAG, hold).unwrap();
        run_a_second(&mut simulation);
        let (rag, held) = (deformable(&simulation, "cloth.rag"), vec3(0.0, 0.0, 1.0));
        assert!((rag.mass() - 0.2).abs() < 1e-3, "{hold}: {} kg", rag.mass());
        let distances = || rag.positions().iter().map(|&position| (position - held).length());
        assert!(distances().any(|distance| distance < 1e-3), "{hold}");
        assert!(distances().all(|distance| distance < 1.1 * 2.0_f32.sqrt()), "{hold}: {:?}", rag.bounds());
    }
}

#[test]
fn an_untidy_closed_mesh_is_a_soft_body_and_a_balloon() {
    let text = "soft_body.lump = { shape = 'mesh', cell = 0.2 }
        cloth.balloon = { shape = 'mesh', pressure = 1, position = [5, 0, 0] }";
    let mut simulation = try_compile("closed-corner", &format!("{OPEN_CORNER}{LID}"), text).unwrap();
    let balloon = deformable(&simulation, "cloth.balloon").volume();
    assert!((6.0 * balloon - 1.0).abs() < 1e-5, "{balloon} m³");
    run_a_second(&mut simulation);
    let lump = deformable(&simulation, "soft_body.lump").volume();
    assert!((6.0 * lump - 1.0).abs() < 0.1, "{lump} m³");
}

#[test]
fn a_hole_or_an_unused_vertex_is_named() {
    assert_refused(
        "open-corner",
        OPEN_CORNER,
        &[
            ("soft_body.a.shape = 'mesh'", "edge from [1.0, 0.0, 0.0] to [0.0, 1.0, 0.0]"),
            ("cloth.a = { shape = 'mesh', pressure = 10 }", "the edge from vertex 2 to 3 is open"),
            ("cloth.a = { shape = 'mesh', pin = [0] }", "a.pin: vertex 0 is in no triangle"),
            ("cloth.a = { shape = 'mesh', pin = [6] }", "a.pin: there is no vertex 6"),
            ("cloth.a = { shape = 'mesh', pin = 'corners' }", "a.pin: only a `grid` has corners"),
            ("cloth.a.shape = 'mesh'\nprobe.v = { measure = 'volume', of = 'a' }", "it has no volume"),
        ],
    );
}

#[test]
fn mistaken_keys_are_named() {
    assert_refused(
        "keys",
        RAG,
        &[
            ("cloth.a.friction = 1", "give exactly one of grid, shape"),
            ("cloth.a = { grid.size = [1, 1], shape = 'mesh' }", "also has `grid`"),
            ("cloth.a = { grid.size = [1, 1], cell = 0.1 }", "a.cell: it divides a `shape`"),
            ("cloth.a = { grid.size = [1, 1], pressure = 5 }", "a.pressure: needs a closed mesh"),
            ("cloth.a = { grid.size = [1, 1], ambient_pressure = 5 }", "holds no gas"),
            ("cloth.a = { grid.size = [1, 1], thickness = 5 }", "a.thickness: must be"),
            (
                "cloth.a = { grid.size = [1, 1], pin = { min = [0, 1, 0], max = [1, 2, 1] } }",
                "holds no vertex",
            ),
            (
                "cloth.a = { grid.size = [1, 1], pin = { min = [0, 1, 0], max = [1, 0, 1] } }",
                "below `min` along y",
            ),
            ("cloth.a = { grid.size = [1, 1], skin.plane = [0, 1, 0] }", "a.skin: a plane has no end"),
            ("cloth.a = { shape.sphere = 1, pin = 'edges' }", "a closed surface has no edges"),
            ("cloth.a = { shape = 'mesh', cell = 1e-5 }", "raise `cell`"),
            ("rope.a.points = [[0, 0, 0]]", "two points or more"),
            ("rope.a.points = [[0, 0, 0], [1, 0, 0], [1, 0, 0]]", "vertices 1 and 2 are in one place"),
            ("rope.a.points = [[0, 0, 0], [0, 0, 0]]", "a.points: must be apart"),
            ("rope.a = { points = [[0, 0, 0], [1, 0, 0]], radius = 1 }", "a.radius: must be"),
            ("rope.a = { points = [[0, 0, 0], [1, 0, 0]], pin = [21] }", "from 0 to 20"),
            ("soft_body.a.shape.plane = [0, 1, 0]", "no finite volume"),
            ("soft_body.a.shape = { sphere = 1, hollow = true }", "a.shape: "),
            ("soft_body.a = { shape.sphere = 1, cell = 1e-3 }", "raise `cell`"),
            ("soft_body.a.shape.box = [100, 1e-6, 100]", "raise `cell`"),
            ("soft_body.a = { shape.sphere = 1, poissons_ratio = 0.5 }", "above the limit of 0.499"),
            ("soft_body.a = { shape.sphere = 1, mass = 1, density = 1 }", "also has `density`"),
            ("soft_body.a = { shape.sphere = 0.01, mass = 1e6 }", "a.mass: "),
            (
                "soft_body.a = { shape.sphere = 1, elastic_model = 'shape_matching', yield_stress = 1 }",
                "cannot yield",
            ),
            ("air.gusts = 2", "air.gusts: 2 is above the limit of 1"),
        ],
    );
}

#[test]
fn mistaken_attachments_and_probes_are_named() {
    let things = "body.post.shape.sphere = 1
        cloth.sheet.grid = { size = [1, 1], cells = [1, 1] }
        soft_body.lump = { shape.box = [1, 1, 1], cell = 1 }
        soft_body.pair = { shape.box = [1, 1, 1], cell = 1, grid = { count = [2, 1, 1], step = [2, 0, 0] } }";
    let cases = [
        ("attachment.a = { of = 'post', to = 'sheet' }", "`post` is a body"),
        ("attachment.a = { of = 'sheet', to = 'lump' }", "give exactly one of vertices, near, within"),
        ("attachment.a = { of = 'sheet', to = 'post', vertices = [4] }", "there is no vertex 4"),
        ("attachment.a = { of = 'sheet', to = 'post', vertices = [] }", "it holds no vertex"),
        ("attachment.a = { of = 'sheet', to = 'post', clamp = true }", "only a rope can be clamped"),
        ("attachment.a = { of = 'lump', to = 'post', vertices = [0] }", "have no numbers"),
        ("attachment.a = { of = 'pair', to = 'post' }", "it has many copies"),
        ("probe.p = { measure = 'tension', of = 'sheet' }", "name a rope"),
        ("probe.p = { measure = 'pressure', of = 'sheet' }", "holds no gas"),
    ];
    for (line, cause) in cases {
        assert_refused("ties", RAG, &[(&format!("{things}\n{line}"), cause)]);
    }
}
