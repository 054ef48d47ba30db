//! A mesh that cannot be read gets a message with its file, its place and the cause.

use crate::samples::{Mesh, gltf::File, ply};
use crate::support::{Folder, assert_refused};
use serde_json::json;

fn text_ply() -> String {
    String::from_utf8(ply::write(&Mesh::triangles(), "ascii", &ply::USUAL)).unwrap()
}

#[test]
fn commas_in_numbers_are_named() {
    let (folder, mesh) = (Folder::new("commas"), Mesh::triangles());
    for (name, text, number, line) in [
        ("a.obj", mesh.obj(), "3.0", "a.obj:3: "),
        ("a.stl", mesh.ascii_stl(), "2e0", "a.stl:6: "),
        ("a.ply", text_ply(), "3 0\n", "a.ply:13: "),
    ] {
        for (typed, expected) in [("2,5 ", "a decimal comma"), ("2，5 ", "a full-width comma")] {
            assert_refused(folder.with_mesh(name, text.replacen(number, typed, 1), ""), &[line, expected]);
        }
    }
}

#[test]
fn a_cut_file_is_refused() {
    let (folder, mesh) = (Folder::new("cut"), Mesh::triangles());
    let texts = [("a.stl", mesh.ascii_stl()), ("a.ply", text_ply()), ("a.gltf", File::of(&mesh).embedded())];
    // Nothing marks the end of an OBJ file.
    let binaries = mesh.in_every_format("binary").into_iter().filter(|(name, _)| !name.ends_with("obj"));
    for (name, bytes) in binaries.chain(texts.map(|(name, text)| (name.into(), text.into()))) {
        for length in (0..bytes.len() - 20).step_by(7) {
            assert_refused(folder.with_mesh(&name, &bytes[..length], ""), &[&name]);
        }
    }
}

#[test]
fn what_is_not_a_mesh_is_named() {
    let folder = Folder::new("not-meshes");
    let cloud = Mesh { faces: Vec::new(), ..Mesh::bracket() };
    for (name, bytes, expected) in [
        ("a.fbx", b"Kaydara".to_vec(), "use .obj, .stl, .ply, .gltf or .glb"),
        ("a.obj", Vec::new(), "no faces"),
        ("a.glb", b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "Git LFS pointer"),
        ("a.ply", ply::write(&cloud, "ascii", &ply::USUAL), "a point cloud of 12 vertices"),
        ("a.ply", Mesh::bracket().obj().into(), "does not start with `ply`"),
    ] {
        assert_refused(folder.with_mesh(name, bytes, ""), &[name, expected]);
    }
}

#[test]
fn a_vertex_that_is_not_finite_or_not_there_is_refused() {
    let folder = Folder::new("vertices");
    let (mut infinite, mut dangling) = (Mesh::triangles(), Mesh::triangles());
    infinite.vertices[3][1] = f32::NAN;
    for (name, bytes) in infinite.in_every_format("nan") {
        assert_refused(folder.with_mesh(&name, bytes, ""), &[&name, "three finite numbers"]);
    }
    dangling.faces[0][0] = 12;
    for (name, bytes, expected) in [
        ("a.obj", dangling.obj().into(), "numbered from 1 to 12"),
        ("a.ply", ply::write(&dangling, "binary_big_endian", &ply::USUAL), "vertex 12, which does not exist"),
        ("a.glb", File::of(&dangling).glb(), "vertex 12, of only 12"),
    ] {
        assert_refused(folder.with_mesh(name, bytes, ""), &[name, expected]);
    }
}

#[test]
fn a_ply_header_that_disagrees_with_its_body_is_refused() {
    let folder = Folder::new("ply-headers");
    for (right, wrong, expected) in [
        ("face 20", "face 19", "more values than its header declares"),
        ("face 20", "face 21", "ends before"),
        ("float y", "float v", "has no property `y`"),
        ("float y", "real y", "unknown type `real`"),
    ] {
        assert_refused(folder.with_mesh("a.ply", text_ply().replace(right, wrong), ""), &[expected]);
    }
}

#[test]
fn gltf_faults_are_named() {
    let folder = Folder::new("gltf-faults");
    for (pointer, value, expected) in [
        ("/asset/version", json!("1.0"), "not glTF 2.0"),
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "without Draco"),
        ("/extensionsUsed", json!(["EXT_mesh_gpu_instancing"]), "EXT_mesh_gpu_instancing"),
        ("/nodes/0/children", json!([0]), "a cycle of nodes"),
        ("/nodes", json!([{ "children": [1, 1] }, { "mesh": 0 }]), "more than one parent"),
        ("/nodes/0/mesh", json!(1), "nodes[0].mesh"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "POSITION"),
        ("/accessors/0/count", json!(13), "outside its buffer"),
        ("/accessors/0/type", json!("VEC2"), "wrong type"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin: no such file"),
        ("/buffers/0/uri", json!("file:gone.bin"), "nothing is fetched"),
        ("/buffers/0/uri", json!("data:;base64,!"), "not base64"),
    ] {
        let file = File::of(&Mesh::triangles()).with(pointer, value);
        assert_refused(folder.with_mesh("a.glb", file.glb(), ""), &["a.glb", expected]);
    }
}
