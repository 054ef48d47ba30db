//! Units, the axis that is up, and sizes that look wrong.

use crate::samples::Mesh;
use crate::support::{Folder, assert_is_bracket, assert_refused, shape};

fn scaled(factor: f32) -> Mesh {
    Mesh::triangles().moved(|point| point.map(|length| length * factor))
}

#[test]
fn every_unit_gives_metres() {
    let folder = Folder::new("units");
    for (unit, in_a_metre) in [("m", 1.0), ("cm", 100.0), ("mm", 1000.0), ("in", 39.370_08), ("ft", 3.280_84)]
    {
        for (name, bytes) in scaled(in_a_metre).in_every_format(unit) {
            let compiled = folder.with_mesh(&name, bytes, &format!("unit = '{unit}'"));
            assert_eq!(compiled.as_ref().unwrap().warnings(), [""; 0]);
            assert_is_bracket(&name, &shape(compiled));
        }
    }
}

#[test]
fn z_is_turned_up_without_a_mirror_and_before_the_scale() {
    let folder = Folder::new("z-up");
    // With z up, what faced +z faces -y.
    let lying = scaled(1000.0).moved(|[x, y, z]| [x, -z, y / 2.0]);
    for (name, bytes) in lying.in_every_format("lying") {
        let keys = "up = 'z'\nunit = 'mm'\nscale = [1, 2, 1]";
        assert_is_bracket(&name, &shape(folder.with_mesh(&name, bytes, keys)));
    }
}

#[test]
fn one_file_may_be_read_in_two_units() {
    let folder = Folder::new("two-units");
    folder.write("a.obj", scaled(100.0).obj());
    let scene =
        "shape.small = { mesh = 'a.obj', unit = 'mm' }\nbody.a.shape = { mesh = 'a.obj', unit = 'cm' }";
    assert_is_bracket("the second", &shape(folder.compile(scene)));
}

#[test]
fn an_unlikely_size_is_a_warning_until_it_is_explained() {
    let folder = Folder::new("warnings");
    folder.write("mm.obj", scaled(20.0).obj());
    let warnings = |shapes: &str| folder.compile(format!("[shape]\n{shapes}")).unwrap().warnings().join("\n");
    for (shapes, expected) in [
        (
            "a.mesh = 'mm.obj'",
            "shape.a: the mesh is 60 m across; if its file is in millimetres, give it unit",
        ),
        ("a = { mesh = 'mm.obj', scale = 1e-5 }", "shape.a: the mesh is 6e-4 m across; check its `scale`"),
        ("a = { mesh = 'mm.obj', unit = 'mm', scale = 1e-3 }", "6e-5 m across; check its `unit` and `scale`"),
        ("a.mesh = 'mm.obj'\nb.hull = 'a'", "shape.b: the mesh is 60 m across"),
    ] {
        let warnings = warnings(shapes);
        assert!(warnings.contains(expected) && warnings.lines().count() == 1, "{shapes}: {warnings}");
    }
    for shapes in [
        "a = { mesh = 'mm.obj', unit = 'mm' }",
        "a = { mesh = 'mm.obj', unit = 'm' }",
        "a = { mesh = 'mm.obj', scale = 1e-3 }",
        "a.mesh = 'mm.obj'\nb = { base = 'a', scale = 1e-3 }",
        "a.box = [60, 60, 60]",
    ] {
        assert_eq!(warnings(shapes), "", "{shapes}");
    }
}

#[test]
fn a_limit_that_the_wrong_unit_passes_names_the_unit() {
    let folder = Folder::new("unit-behind-limit");
    folder.write("mm.obj", scaled(100.0).obj());
    let scene = "fluid.a = { spacing = 0.01, fill = [{ shape.mesh = 'mm.obj' }] }";
    assert_refused(folder.compile(scene), &["`spacing`", "300 m across", "unit = \"mm\""]);
}

#[test]
fn a_unit_without_a_file_is_refused() {
    let folder = Folder::new("stray-unit");
    assert_refused(folder.compile("shape.a = { sphere = 5, unit = 'mm' }"), &["shape.a.unit", "`mesh` file"]);
    assert_refused(folder.compile("shape.a = { sphere = 5, up = 'z' }"), &["shape.a.up", "`mesh` file"]);
}
