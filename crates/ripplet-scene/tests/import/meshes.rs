//! However the bracket is written, it is read as the same solid.

use crate::samples::{self, Mesh, Sample, gltf::File};
use crate::support::{Folder, assert_is_bracket, shape};
use ripplet::{Pose, vec3};
use ripplet_scene::Handle;
use serde_json::json;

fn assert_all_are_brackets(folder: &str, samples: Vec<Sample>) {
    let folder = Folder::new(folder);
    for (name, bytes) in samples {
        assert_is_bracket(&name, &shape(folder.with_mesh(&name, bytes, "")));
    }
}

#[test]
fn obj_with_every_quirk() {
    assert_all_are_brackets("obj", samples::obj());
}

#[test]
fn stl_with_every_quirk() {
    assert_all_are_brackets("stl", samples::stl());
}

#[test]
fn ply_with_every_quirk() {
    assert_all_are_brackets("ply", samples::ply::samples());
}

#[test]
fn gltf_with_every_quirk() {
    assert_all_are_brackets("gltf", samples::gltf::samples());
}

#[test]
fn flawed_triangles_are_mended_in_every_format() {
    assert_all_are_brackets("flawed", samples::flawed());
}

#[test]
fn paths_may_have_capitals_spaces_and_chinese() {
    let samples = Mesh::triangles().in_every_format("我的 模型/left 支架 v1.2");
    assert_all_are_brackets("paths", samples.map(|(name, bytes)| (name.to_uppercase(), bytes)).into());
}

#[test]
fn a_gltf_buffer_is_found_beside_its_file() {
    let folder = Folder::new("buffers");
    for uri in ["data/a%20%E6%94%AF.bin", "data/a 支.bin", "data\\a 支.bin", "../parts/data/a 支.bin"] {
        let file = File::of(&Mesh::triangles()).with("/buffers/0/uri", json!(uri));
        folder.write("parts/data/a 支.bin", &file.buffer);
        assert_is_bracket(uri, &shape(folder.with_mesh("parts/a.gltf", file.json.to_string(), "")));
    }
}

#[test]
fn every_copy_of_a_gltf_mesh_is_part_of_the_shape() {
    let nodes = json!([{ "mesh": 0, "children": [1] }, { "mesh": 0, "translation": [0, 0, 5] }]);
    let file = File::of(&Mesh::triangles()).with("/nodes", nodes);
    let pair = shape(Folder::new("copies").with_mesh("pair.glb", file.glb(), ""));
    assert_eq!(pair.aabb(&Pose::IDENTITY).size(), vec3(2.0, 3.0, 6.0));
    assert!((pair.mass_properties().unwrap().mass - 8.0).abs() < 1e-5);
}

#[test]
fn a_cloth_is_pinned_by_the_numbers_of_its_file() {
    let folder = Folder::new("numbers");
    let vertices = vec![[1.0, 0.0, 1.0], [0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
    let square = Mesh { vertices, faces: vec![vec![1, 2, 0], vec![1, 0, 3]] };
    for (name, bytes) in square.in_every_format("square").into_iter().filter(|(name, _)| name != "square.stl")
    {
        folder.write(&name, bytes);
        let mut simulation =
            folder.compile(format!("cloth.a = {{ shape.mesh = '{name}', pin = [3] }}")).unwrap();
        (0..6).for_each(|_| simulation.step().unwrap());
        let Some(&Handle::Cloth(id)) = simulation.handle("cloth.a") else { panic!("there is no cloth") };
        let cloth = simulation.world().deformable(id).unwrap();
        let unmoved: Vec<_> = cloth.positions().iter().filter(|point| point.y == 0.0).collect();
        assert_eq!(unmoved, [&vec3(1.0, 0.0, 0.0)], "{name}");
    }
}
