//! A glTF document that is written as it is built: its buffer goes straight to its file, and each list of its JSON
//! to a file of its own, until they are joined.

use super::{BUFFER, DOCUMENT};
use crate::PendingFile;
use crate::export::Exporter;
use crate::export::mesh::{float_bytes, index_bytes, vector_bytes};
use ripplet::{Aabb, Vec3};
use serde::Serialize;
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;

pub(super) const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The accessors of a primitive's vertices, or of how one morph target moves them.
#[derive(Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct Attributes {
    position: u64,
    normal: u64,
}

#[derive(Serialize)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: u64,
    pub material: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Attributes>,
}

#[derive(Serialize)]
struct Mesh<'a> {
    name: &'a str,
    primitives: [Primitive; 1],
}

pub(super) struct List {
    key: &'static str,
    path: PathBuf,
    file: PendingFile,
    count: u64,
}

impl List {
    /// Returns the item's index.
    pub fn push(&mut self, item: &impl Serialize) -> io::Result<u64> {
        writeln!(self.file, "{}", if self.count == 0 { "" } else { "," })?;
        serde_json::to_writer(&mut self.file, item)?;
        self.count += 1;
        Ok(self.count - 1)
    }

    /// Writes a comma and the list, unless it is empty, which glTF forbids.
    fn append_to(self, document: &mut impl Write) -> io::Result<()> {
        if self.count == 0 {
            return Ok(());
        }
        self.file.commit()?;
        write!(document, ",\n\"{}\":[", self.key)?;
        io::copy(&mut File::open(&self.path)?, document)?;
        write!(document, "]")
    }
}

pub(super) struct Document {
    buffer: PendingFile,
    length: u64,
    views: List,
    pub accessors: List,
    pub materials: List,
    meshes: List,
    pub nodes: List,
    samplers: List,
    channels: List,
}

impl Document {
    pub fn new(exporter: &Exporter) -> io::Result<Self> {
        let list = |key| {
            let path = exporter.store.folder.join(key);
            PendingFile::create(&path).map(|file| List { key, path, file, count: 0 })
        };
        Ok(Self {
            buffer: PendingFile::create(&exporter.folder.join(BUFFER))?,
            length: 0,
            views: list("bufferViews")?,
            accessors: list("accessors")?,
            materials: list("materials")?,
            meshes: list("meshes")?,
            nodes: list("nodes")?,
            samplers: list("samplers")?,
            channels: list("channels")?,
        })
    }

    /// Room in the buffer, for the caller to [fill](Self::fill). Returns its view and its offset.
    pub fn reserve(&mut self, length: u64, target: Option<u32>) -> io::Result<(u64, u64)> {
        let offset = self.length;
        self.length += length;
        let mut view = json!({ "buffer": 0, "byteOffset": offset, "byteLength": length });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        Ok((self.views.push(&view)?, offset))
    }

    pub fn fill(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.buffer.seek(SeekFrom::Start(offset))?;
        self.buffer.write_all(bytes)
    }

    fn view(&mut self, bytes: &[u8], target: Option<u32>) -> io::Result<u64> {
        let (view, offset) = self.reserve(bytes.len() as u64, target)?;
        self.fill(offset, bytes).map(|()| view)
    }

    fn vectors(&mut self, vectors: &[Vec3], target: Option<u32>) -> io::Result<u64> {
        let view = self.view(&vector_bytes(vectors), target)?;
        let Aabb { min, max } = Aabb::from_points(vectors.iter().copied());
        self.accessors.push(&json!({
            "bufferView": view, "componentType": FLOAT, "type": "VEC3", "count": vectors.len(),
            "min": min.to_array(), "max": max.to_array(),
        }))
    }

    pub fn attributes(&mut self, [positions, normals]: &[Vec<Vec3>; 2]) -> io::Result<Attributes> {
        let position = self.vectors(positions, Some(ARRAY_BUFFER))?;
        Ok(Attributes { position, normal: self.vectors(normals, Some(ARRAY_BUFFER))? })
    }

    pub fn mesh(&mut self, name: &str, primitive: Primitive) -> io::Result<u64> {
        self.meshes.push(&Mesh { name, primitives: [primitive] })
    }

    pub fn indices(&mut self, triangles: &[[u32; 3]]) -> io::Result<u64> {
        let view =
            self.view(&index_bytes(triangles.iter().flatten().copied()), Some(ELEMENT_ARRAY_BUFFER))?;
        let count = 3 * triangles.len();
        self.accessors.push(
            &json!({ "bufferView": view, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": count }),
        )
    }

    /// The times of `count` keys, which rise.
    pub fn times(&mut self, count: u64, time_of: impl Fn(u64) -> f64) -> io::Result<u64> {
        let time_of = |key| time_of(key) as f32;
        let (view, offset) = self.reserve(4 * count, None)?;
        self.buffer.seek(SeekFrom::Start(offset))?;
        (0..count).try_for_each(|key| self.buffer.write_all(&time_of(key).to_le_bytes()))?;
        self.accessors.push(&json!({
            "bufferView": view, "componentType": FLOAT, "type": "SCALAR", "count": count,
            "min": [time_of(0)], "max": [time_of(count - 1)],
        }))
    }

    /// Weights for a key with no target, and then for a key with each target alone. Only the ones are stored.
    pub fn weights_in_turn(&mut self, targets: u32) -> io::Result<u64> {
        let places =
            self.view(&index_bytes((0..targets).map(|target| (target + 1) * targets + target)), None)?;
        let ones = self.view(&float_bytes((0..targets).map(|_| 1.0)), None)?;
        self.accessors.push(&json!({
            "componentType": FLOAT, "type": "SCALAR", "count": (targets + 1) * targets,
            "sparse": {
                "count": targets,
                "indices": { "bufferView": places, "componentType": UNSIGNED_INT },
                "values": { "bufferView": ones },
            },
        }))
    }

    /// glTF cannot animate visibility, so a hidden node has no size. Each key is a time and a scale.
    pub fn show_and_hide(&mut self, node: u64, keys: &[(f64, f32)]) -> io::Result<()> {
        let input = self.times(keys.len() as u64, |key| keys[key as usize].0)?;
        let output = self.vectors(&keys.iter().map(|key| Vec3::splat(key.1)).collect::<Vec<_>>(), None)?;
        self.channel(node, "scale", &json!({ "input": input, "output": output, "interpolation": "STEP" }))
    }

    pub fn animate(&mut self, node: u64, path: &str, times: u64, values: u64) -> io::Result<()> {
        self.channel(node, path, &json!({ "input": times, "output": values }))
    }

    fn channel(&mut self, node: u64, path: &str, sampler: &Value) -> io::Result<()> {
        let sampler = self.samplers.push(sampler)?;
        self.channels.push(&json!({ "sampler": sampler, "target": { "node": node, "path": path } })).map(drop)
    }

    pub fn finish(self, exporter: &Exporter) -> io::Result<()> {
        let Self { buffer, length, views, accessors, materials, meshes, nodes, samplers, channels } = self;
        if length > 0 {
            buffer.commit()?;
        }
        exporter.write(DOCUMENT, |file| {
            write!(file, r#"{{"asset":{{"version":"2.0","generator":"Ripplet"}},"scene":0,"scenes":[{{"#)?;
            if nodes.count > 0 {
                write!(file, "\"nodes\":[0")?;
                (1..nodes.count).try_for_each(|node| write!(file, ",{node}"))?;
                write!(file, "]")?;
            }
            write!(file, "}}]")?;
            if length > 0 {
                write!(file, ",\n\"buffers\":{}", json!([{ "uri": BUFFER, "byteLength": length }]))?;
            }
            if channels.count > 0 {
                write!(file, ",\n\"animations\":[{{\"name\":\"bake\"")?;
                [channels, samplers].into_iter().try_for_each(|list| list.append_to(file))?;
                write!(file, "}}]")?;
            }
            [nodes, meshes, materials, accessors, views]
                .into_iter()
                .try_for_each(|list| list.append_to(file))?;
            writeln!(file, "}}")
        })
    }
}
