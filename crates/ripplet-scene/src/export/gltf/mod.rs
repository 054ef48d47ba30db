//! glTF 2.0. Each copy of a body is a node with keyed poses, and a deformable has a morph target for each frame.
//!
//! Morph targets cannot change a mesh's triangles, so after each tear another node takes over.

mod document;

use super::Exporter;
use super::cast::{Actor, Kind, Rigid};
use super::mesh::{Mesh, Patches, Placement, float_bytes, index_bytes, vector_bytes};
use crate::{Creases, Frame};
use document::{Document, FLOAT, Primitive};
use ripplet::Vec3;
use serde_json::json;
use std::io;

pub(super) const DOCUMENT: &str = "scene.gltf";
pub(super) const BUFFER: &str = "scene.bin";

/// For one node. A reader expands its weights to the square of this.
const MOST_TARGETS: usize = 2000;
/// Poses are turned from the order of frames to that of nodes this many frames at a time.
const FRAMES_AT_ONCE: u64 = 64;

/// Each with the first of its two channels in the store.
fn solids(exporter: &Exporter) -> impl Iterator<Item = (usize, &Actor)> {
    let is_solid = |actor: &&Actor| !matches!(actor.kind, Kind::Particles | Kind::LiquidSurface);
    (0..).step_by(2).zip(exporter.cast.actors.iter().filter(is_solid))
}

pub(super) fn has_buffer(exporter: &Exporter) -> bool {
    solids(exporter).next().is_some()
}

fn rotation(copy: &Placement) -> [f32; 4] {
    copy.pose.rotation.normalize().into()
}

pub(super) fn store_frame(exporter: &Exporter, number: u64, frame: &Frame) -> io::Result<()> {
    let channels = solids(exporter).flat_map(|(_, actor)| match actor.kind {
        _ if actor.is_fixed() => Default::default(),
        Kind::Body => {
            let copies = actor.placements(frame);
            let positions = float_bytes(copies.iter().flat_map(|copy| copy.pose.position.to_array()));
            [positions, float_bytes(copies.iter().flat_map(rotation))]
        }
        _ => {
            let mesh = exporter.cast.mesh(actor, frame, exporter.up);
            [vector_bytes(&mesh.positions), index_bytes(mesh.triangles.into_flattened())]
        }
    });
    exporter.store.write(number, &channels.collect::<Vec<_>>())
}

pub(super) fn write_document(exporter: &Exporter, frames: u64) -> io::Result<()> {
    let mut builder = Builder { exporter, frames, document: Document::new(exporter)?, all_times: None };
    for (channel, actor) in solids(exporter) {
        let (Vec3 { x, y, z }, opacity) = (actor.linear_color(), actor.opacity);
        let material = builder.document.materials.push(&json!({
            "name": actor.name,
            "doubleSided": true,
            "alphaMode": if opacity < 1.0 { "BLEND" } else { "OPAQUE" },
            "pbrMetallicRoughness":
                { "baseColorFactor": [x, y, z, opacity], "metallicFactor": 0, "roughnessFactor": actor.roughness() },
        }))?;
        let part = Part { actor, channel, material };
        match &actor.rigid {
            Some(rigid) => builder.body(part, rigid)?,
            None => builder.deformable(part)?,
        }
    }
    builder.document.finish(exporter)
}

#[derive(Clone, Copy)]
struct Part<'a> {
    actor: &'a Actor,
    channel: usize,
    material: u64,
}

struct Builder<'a> {
    exporter: &'a Exporter,
    frames: u64,
    document: Document,
    /// The accessor of every frame's time, once a body has needed it.
    all_times: Option<u64>,
}

impl Builder<'_> {
    fn primitive(
        &mut self,
        part: Part<'_>,
        patches: &Patches,
        vertices: &[Vec<Vec3>; 2],
    ) -> io::Result<Primitive> {
        Ok(Primitive {
            attributes: self.document.attributes(vertices)?,
            indices: self.document.indices(&patches.triangles)?,
            material: part.material,
            targets: Vec::new(),
        })
    }

    fn body(&mut self, part: Part<'_>, rigid: &Rigid) -> io::Result<()> {
        let Actor { name, creases, .. } = part.actor;
        let patches = Patches::new(&rigid.shape, creases);
        let primitive = self.primitive(part, &patches, &vertices(&patches, &rigid.shape, creases))?;
        let mesh = self.document.mesh(name, primitive)?;
        let node = |(number, copy): (usize, &Placement)| {
            self.document.nodes.push(&json!({
                "name": if rigid.start.len() == 1 { name.clone() } else { format!("{name} {number}") },
                "mesh": mesh,
                "translation": copy.pose.position.to_array(),
                "rotation": rotation(copy),
            }))
        };
        let nodes = rigid.start.iter().enumerate().map(node).collect::<io::Result<Vec<_>>>()?;
        if !rigid.is_fixed {
            self.keys(&nodes, "translation", part.channel, 3)?;
            self.keys(&nodes, "rotation", part.channel + 1, 4)?;
        }
        Ok(())
    }

    /// Animates each node by its own `floats` numbers of a channel.
    fn keys(&mut self, nodes: &[u64], path: &str, channel: usize, floats: u64) -> io::Result<()> {
        let Self { exporter, frames, ref mut document, ref mut all_times } = *self;
        let times = match *all_times {
            Some(times) => times,
            None => *all_times.insert(document.times(frames, |number| exporter.time_of(number))?),
        };
        let (size, mut offsets) = (4 * floats, Vec::new());
        for &node in nodes {
            let (view, offset) = document.reserve(frames * size, None)?;
            let values = document.accessors.push(
                &json!({ "bufferView": view, "componentType": FLOAT, "type": format!("VEC{floats}"), "count": frames }),
            )?;
            document.animate(node, path, times, values)?;
            offsets.push(offset);
        }
        for first in (0..frames).step_by(FRAMES_AT_ONCE as usize) {
            let mut keys = vec![Vec::new(); nodes.len()];
            for number in first..frames.min(first + FRAMES_AT_ONCE) {
                let frame = exporter.store.read(number, channel)?;
                keys.iter_mut()
                    .zip(frame.chunks(size as usize))
                    .for_each(|(keys, key)| keys.extend_from_slice(key));
            }
            offsets
                .iter()
                .zip(keys)
                .try_for_each(|(offset, keys)| document.fill(offset + first * size, &keys))?;
        }
        Ok(())
    }

    fn stored_mesh(&self, number: u64, channel: usize) -> io::Result<Mesh> {
        let triples = |channel| {
            let bytes = self.exporter.store.read(number, channel)?;
            io::Result::Ok(bytes.as_chunks::<4>().0.as_chunks::<3>().0.to_vec())
        };
        Ok(Mesh {
            positions: triples(channel)?.iter().map(|point| point.map(f32::from_le_bytes).into()).collect(),
            triangles: triples(channel + 1)?.iter().map(|corners| corners.map(u32::from_le_bytes)).collect(),
            ..Mesh::default()
        })
    }

    fn deformable(&mut self, part: Part<'_>) -> io::Result<()> {
        let mut first = 0;
        while first < self.frames {
            first = self.stretch(part, first)?;
        }
        Ok(())
    }

    /// Adds the node for the frames from `first` that have its triangles. Returns the frame after them.
    fn stretch(&mut self, part: Part<'_>, first: u64) -> io::Result<u64> {
        let (exporter, Actor { name, creases, .. }) = (self.exporter, part.actor);
        let start = self.stored_mesh(first, part.channel)?;
        if start.triangles.is_empty() {
            return Ok(first + 1);
        }
        let patches = Patches::new(&start, creases);
        let (base, mut targets) = (vertices(&patches, &start, creases), Vec::new());
        for number in (first + 1..self.frames).take(MOST_TARGETS) {
            let mesh = self.stored_mesh(number, part.channel)?;
            if mesh.triangles != start.triangles {
                break;
            }
            let mut moves = vertices(&patches, &mesh, creases);
            moves.iter_mut().flatten().zip(base.iter().flatten()).for_each(|(now, &before)| *now -= before);
            targets.push(self.document.attributes(&moves)?);
        }
        let count = targets.len() as u64;
        let primitive = Primitive { targets, ..self.primitive(part, &patches, &base)? };
        let (mesh, end) = (self.document.mesh(name, primitive)?, first + count + 1);
        let node = self.document.nodes.push(&match first {
            0 => json!({ "name": name, "mesh": mesh }),
            _ => json!({ "name": format!("{name} from frame {first}"), "mesh": mesh, "scale": [0, 0, 0] }),
        })?;
        if count > 0 {
            let times = self.document.times(count + 1, |key| exporter.time_of(first + key))?;
            let weights = self.document.weights_in_turn(count as u32)?;
            self.document.animate(node, "weights", times, weights)?;
        }
        if first > 0 || end < self.frames {
            // A little early, so that a reader's rounding of a frame's time cannot show the wrong node.
            let before = |number| exporter.time_of(number) - 0.25 / exporter.rate;
            let mut keys = if first == 0 { vec![(0.0, 1.0)] } else { vec![(0.0, 0.0), (before(first), 1.0)] };
            keys.extend((end < self.frames).then_some((before(end), 0.0)));
            self.document.show_and_hide(node, &keys)?;
        }
        Ok(end)
    }
}

/// Positions and normals.
fn vertices(patches: &Patches, mesh: &Mesh, creases: &Creases) -> [Vec<Vec3>; 2] {
    [patches.positions(mesh), patches.normals(mesh, creases)]
}
