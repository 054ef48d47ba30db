//! What is over a limit is refused before it is read or built.

use crate::samples::{Mesh, gltf::File};
use crate::support::{Folder, assert_is_bracket, assert_refused, shape};
use ripplet_scene::Scene;
use serde_json::json;

#[track_caller]
fn assert_refused_at_once<T>(attempt: impl FnOnce() -> Result<T, String>, expected: &str) {
    let mut result = None;
    let memory = allocation_counter::measure(|| result = Some(attempt()));
    assert_refused(result.unwrap(), &[expected]);
    assert!(memory.bytes_max < 8 << 20, "{expected}: {} bytes", memory.bytes_max);
}

#[test]
fn large_files() {
    let folder = Folder::new("large-files");
    // A file that is only a hole takes no room on the disk.
    let [scene, _] = [("large.toml", 64), ("large.stl", 512)].map(|(name, mebibytes)| {
        let path = folder.write(name, "");
        std::fs::File::create(&path).unwrap().set_len((mebibytes << 20) + 1).unwrap();
        path
    });
    assert_refused_at_once(|| Scene::open(scene).map_err(|error| error.to_string()), "limit of 64 MiB");
    assert_refused_at_once(|| folder.compile("shape.a.mesh = 'large.stl'"), "limit of 512 MiB");
    std::fs::remove_dir_all(folder.0).unwrap();
}

#[test]
fn counts_in_headers() {
    let folder = Folder::new("counts");
    let ply = |vertices: u64, faces: u64| {
        let header = format!(
            "ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\nproperty float x\nproperty float y\n\
             property float z\nelement face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
        );
        folder.with_mesh("a.ply", header, "")
    };
    assert_refused_at_once(|| ply(30_000_001, 1), "vertices are over the limit of 30000000");
    assert_refused_at_once(|| ply(3, 10_000_001), "triangles are over the limit of 10000000");
    assert_refused_at_once(|| ply(30_000_000, 10_000_000), "only 0 bytes are left");
    let stl = [&[b' '; 80][..], &u32::MAX.to_le_bytes(), &[0; 50]].concat();
    assert_refused_at_once(|| folder.with_mesh("a.stl", stl, ""), "does not match its count");
}

#[test]
fn copies_in_a_small_gltf_file() {
    let mesh = Mesh::triangles();
    let mesh = Mesh { faces: mesh.faces.iter().cycle().take(10_000).cloned().collect(), ..mesh };
    let file = File::of(&mesh).with("/nodes", vec![json!({ "mesh": 0 }); 1001].into());
    let bytes = file.with("/scenes/0/nodes", (0..1001).collect()).glb();
    assert_refused_at_once(
        || Folder::new("many-copies").with_mesh("a.glb", bytes, ""),
        "10010000 or more triangles",
    );
}

#[test]
fn corners_of_a_face() {
    let obj = format!("v 0 0 0\nf{}", " 1".repeat(20_001));
    assert_refused_at_once(|| Folder::new("corners").with_mesh("a.obj", obj, ""), "over the limit of 20000");
}

#[test]
fn particles() {
    // 272³ is just over 20 million.
    let scene = "fluid.a = { spacing = 0.01, fill = [{ shape.box = [2.72, 2.72, 2.72] }] }";
    assert_refused_at_once(|| Folder::new("particles").compile(scene), "`spacing`");
}

#[test]
fn nesting() {
    let folder = Folder::new("nesting");
    let dotted = format!("{}a = {{ ", "a.".repeat(50));
    for (open, close) in [("a = [", "]"), ("a = { ", "}"), ("a.", ""), (&dotted, "}")] {
        let scene = format!("{}b = 1{}", open.repeat(5000), close.repeat(5000));
        assert_refused_at_once(|| folder.compile(&scene), "over the limit of 64 deep");
        let mut sound = Scene::parse("scene.toml", "format = 1").unwrap();
        assert!(sound.set(&scene).is_err());
    }
    assert_refused_at_once(|| folder.with_mesh("a.gltf", "[".repeat(100_000), ""), "recursion limit");
}

#[test]
fn gltf_nodes_may_nest_to_any_depth() {
    let chain = (1..10_000).map(|child| json!({ "children": [child] })).chain([json!({ "mesh": 0 })]);
    let file = File::of(&Mesh::triangles()).with("/nodes", chain.collect());
    assert_is_bracket("the last node", &shape(Folder::new("deep-nodes").with_mesh("a.glb", file.glb(), "")));
}
