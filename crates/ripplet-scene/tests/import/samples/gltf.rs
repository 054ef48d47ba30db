//! glTF files of the bracket.

use super::{Mesh, Sample, as_editors_save};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::f32::consts::FRAC_1_SQRT_2;

const BYTE: u32 = 5121;
const SHORT: u32 = 5122;
const FLOAT: u32 = 5126;

pub struct File {
    pub json: Value,
    pub buffer: Vec<u8>,
}

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

impl File {
    /// Accessor 0 has the positions, and accessor 1 the corners.
    pub fn of(mesh: &Mesh) -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
            "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let corners: Vec<u8> = mesh.faces.concat().into_iter().map(|corner| corner as u8).collect();
        let file = Self { json, buffer: Vec::new() };
        file.adding(&floats(mesh.vertices.as_flattened()), mesh.vertices.len(), "VEC3", FLOAT)
            .indices(&corners)
    }

    /// Adds an accessor, and a view of the same number.
    fn adding(mut self, bytes: &[u8], count: usize, shape: &str, component: u32) -> Self {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        let accessor =
            json!({ "bufferView": views.len(), "count": count, "type": shape, "componentType": component });
        views.push(json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() }));
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = json!(self.buffer.len());
        self
    }

    fn indices(self, corners: &[u8]) -> Self {
        self.adding(corners, corners.len(), "SCALAR", BYTE)
    }

    /// Sets the key of an object, as in `/nodes/0/scale`.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let (owner, key) = pointer.rsplit_once('/').unwrap();
        self.json.pointer_mut(owner).unwrap()[key] = value;
        self
    }

    pub fn embedded(self) -> String {
        let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.buffer));
        format!("{:#}", self.with("/buffers/0/uri", json!(uri)).json)
    }

    pub fn glb(self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.buffer.len())].concat();
        [&header[..], &word(text.len()), b"JSON", &text, &word(self.buffer.len()), b"BIN\0", &self.buffer]
            .concat()
    }
}

/// The vertices of each are moved by the inverse of what its nodes do.
fn placed() -> [(&'static str, File); 5] {
    let file = |map: fn([f32; 3]) -> [f32; 3]| File::of(&Mesh::triangles().moved(map));
    let nested = json!([
        { "children": [1], "translation": [1, 2, 3], "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2] },
        { "mesh": 0, "scale": [2, 4, 0.5] },
    ]);
    let sheared = json!([1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]);
    let inverse_bind = floats(&[2., 0., 0., 0., 0., 2., 0., 0., 0., 0., 2., 0., 0., 0., 0., 1.]);
    let skinned = json!([{ "mesh": 0, "skin": 0, "scale": [9, 9, 9] }, { "translation": [0, 4, 0] }]);
    [
        (
            "nested-nodes",
            file(|[x, y, z]| [(y - 2.) / 2., (1. - x) / 4., (z - 3.) * 2.]).with("/nodes", nested),
        ),
        ("matrix", file(|[x, y, z]| [x - y, y, z - 5.]).with("/nodes/0/matrix", sheared)),
        ("mirrored", file(|[x, y, z]| [-x, y, z]).with("/nodes/0/scale", json!([-1, 1, 1]))),
        (
            "skinned",
            (file(|[x, y, z]| [x / 2., y / 2. - 2., z / 2.]).adding(&inverse_bind, 1, "MAT4", FLOAT))
                .with("/nodes", skinned)
                .with("/skins", json!([{ "joints": [1], "inverseBindMatrices": 2 }])),
        ),
        (
            "second-scene",
            file(|point| point)
                .with("/nodes", json!([{ "mesh": 0, "translation": [9, 0, 0] }, { "mesh": 0 }]))
                .with("/scenes", json!([{ "nodes": [0] }, { "nodes": [1] }]))
                .with("/scene", json!(1)),
        ),
    ]
}

fn stored() -> [(&'static str, File); 6] {
    let (mesh, primitives) = (Mesh::triangles(), "/meshes/0/primitives");
    let primitive = |indices: u32, mode: u32| json!({ "attributes": { "POSITION": 0 }, "indices": indices, "mode": mode });
    let sides: Vec<u8> = (0..=6).flat_map(|i| [i % 6 + 6, i % 6]).collect();
    let padded_shorts = mesh.vertices.iter().flat_map(|&[x, y, z]| [x, y, z, 9.0]).map(|x| -100 * x as i16);
    let mut dented = mesh.clone();
    dented.vertices[5] = [7.0; 3];
    let sparse = json!({ "count": 1, "indices": { "bufferView": 2, "componentType": BYTE }, "values": { "bufferView": 3 } });
    [
        (
            "strips-fans-and-lines",
            (File::of(&mesh).indices(&sides).indices(&[1, 0, 5, 4, 3, 2]).indices(&[7, 8, 9, 10, 11, 6]))
                .with(
                    primitives,
                    json!([primitive(2, 5), primitive(3, 6), primitive(4, 6), primitive(2, 1)]),
                ),
        ),
        (
            "no-indices",
            File::of(&mesh.unwelded()).with(primitives, json!([{ "attributes": { "POSITION": 0 } }])),
        ),
        (
            "quantised-and-interleaved",
            File::of(&mesh)
                .adding(&padded_shorts.flat_map(i16::to_le_bytes).collect::<Vec<_>>(), 12, "VEC3", SHORT)
                .with("/bufferViews/2/byteStride", json!(8))
                .with("/accessors/2/normalized", json!(true))
                .with("/meshes/0/primitives/0/attributes/POSITION", json!(2))
                .with("/nodes/0/scale", json!([-327.67, -327.67, -327.67]))
                .with("/extensionsRequired", json!(["KHR_mesh_quantization"])),
        ),
        (
            "sparse",
            (File::of(&dented).indices(&[5]).adding(&floats(&mesh.vertices[5]), 1, "VEC3", FLOAT))
                .with("/accessors/0/sparse", sparse),
        ),
        (
            "missing-texture",
            File::of(&mesh)
                .with("/images", json!([{ "uri": "gone.png" }]))
                .with("/meshes/0/primitives/0/material", json!(3))
                .with("/extensionsRequired", json!(["KHR_texture_basisu"])),
        ),
        ("no-nodes", File::of(&mesh).with("/nodes", json!([])).with("/scenes/0/nodes", json!([]))),
    ]
}

pub fn samples() -> Vec<Sample> {
    let binary = placed().into_iter().chain(stored()).map(|(name, file)| (format!("{name}.glb"), file.glb()));
    let text = placed().into_iter().chain(stored());
    let text = text.map(|(name, file)| (format!("{name}.gltf"), file.embedded().into()));
    binary.chain(text).chain(as_editors_save("text.gltf", &File::of(&Mesh::triangles()).embedded())).collect()
}
