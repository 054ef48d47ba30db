//! All triangles, in one buffer of vertices and one of indices. Those that deform come last, and are made anew in each frame.

use crate::facets::{Facets, area_vector};
use crate::gpu::Resources;
use ripplet::{Aabb, Vec3};
use ripplet_scene::Part;
use std::collections::HashMap;
use std::ops::Range;

ripplet_compute::layout! {
    struct Vertex {
        position: Vec3,
        across: f32,
        normal: Vec3,
        down: f32,
        /// Four of its instance's bones, and their weights in 16 bits each.
        bones: (u32, u32, u32, u32),
        weights: (u32, u32),
        /// The roots of its parts, in bytes.
        color: u32,
        /// Where its changes start in `morphs`.
        first_morph: u32,
    }

    struct Morph { position: Vec3, normal: Vec3 }
}

ripplet_compute::shader!(layouts [Vertex, Morph]);

#[derive(Default)]
pub(crate) struct Meshes {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    morphs: Vec<Morph>,
    /// How many vertices and indices stay.
    kept: [usize; 2],
}

/// The axis that a triangle takes its texture along.
fn facing(corners: [Vec3; 3]) -> usize {
    let area = area_vector(corners).abs();
    (0..3).max_by(|&a, &b| area[a].total_cmp(&area[b])).unwrap_or(0)
}

impl Vertex {
    /// Textures are upright on the sides.
    fn plain(position: Vec3, normal: Vec3, (at_rest, axis): (Vec3, usize)) -> Self {
        let [across, down] =
            [[-at_rest.z, -at_rest.y], [at_rest.x, at_rest.z], [at_rest.x, -at_rest.y]][axis];
        Self {
            position,
            across,
            normal,
            down,
            bones: (0, 0, 0, 0),
            weights: (0, 0),
            color: u32::MAX,
            first_morph: 0,
        }
    }
}

impl Meshes {
    pub fn end(&self) -> u32 {
        self.indices.len() as u32
    }

    /// For a shader that makes its own vertices.
    pub fn add_indices(&mut self, indices: impl IntoIterator<Item = u32>) -> Range<u32> {
        let first = self.end();
        self.indices.extend(indices);
        first..self.end()
    }

    pub fn add_facets(&mut self, facets: &Facets) -> Range<u32> {
        let (first, mut known) = (self.end(), HashMap::new());
        for face in &facets.faces {
            let axis = facing(face.corners);
            for (position, normal) in face.corners.into_iter().zip(face.normals) {
                let key = ([position, normal].map(|vector| vector.to_array().map(f32::to_bits)), axis);
                self.indices.push(*known.entry(key).or_insert_with(|| {
                    self.vertices.push(Vertex::plain(position, normal, (position, axis)));
                    self.vertices.len() as u32 - 1
                }));
            }
        }
        first..self.end()
    }

    pub fn add_part(&mut self, part: &Part) -> Range<u32> {
        let first = self.vertices.len() as u32;
        for (index, (&position, influence)) in part.positions.iter().zip(&part.influences).enumerate() {
            let [a, b, c, d] = influence.weights.map(|weight| (weight * 65_535.0).round() as u32);
            self.vertices.push(Vertex {
                position,
                across: part.coordinates[index][0],
                normal: part.normals[index],
                down: part.coordinates[index][1],
                bones: influence.bones.into(),
                weights: (a | b << 16, c | d << 16),
                color: u32::from_le_bytes(part.colors[index].map(|part| (part.sqrt() * 255.0 + 0.5) as u8)),
                first_morph: self.morphs.len() as u32,
            });
            self.morphs.extend(
                part.morphs
                    .iter()
                    .map(|morph| Morph { position: morph.positions[index], normal: morph.normals[index] }),
            );
        }
        self.add_indices(part.triangles.as_flattened().iter().map(|corner| first + corner))
    }

    /// Its texture is as it would be on the triangle `at_rest`.
    pub fn add_triangle(&mut self, corners: [(Vec3, Vec3); 3], at_rest: [Vec3; 3]) {
        let axis = facing(at_rest);
        for ((position, normal), at_rest) in corners.into_iter().zip(at_rest) {
            self.indices.push(self.vertices.len() as u32);
            self.vertices.push(Vertex::plain(position, normal, (at_rest, axis)));
        }
    }

    pub fn bounds(&self, indices: Range<u32>) -> Aabb {
        Aabb::from_points(indices.map(|index| self.vertices[self.indices[index as usize] as usize].position))
    }

    /// All that it has now stays.
    pub fn keep(&mut self, resources: &mut Resources) {
        resources.write("morphs", &self.morphs);
        self.send(resources);
        self.kept = [self.vertices.len(), self.indices.len()];
    }

    /// Sends what has been added since, and forgets it.
    pub fn send_fresh(&mut self, resources: &mut Resources) {
        self.send(resources);
        self.vertices.truncate(self.kept[0]);
        self.indices.truncate(self.kept[1]);
    }

    fn send(&self, resources: &mut Resources) {
        resources.update("vertices", &self.vertices, self.kept[0]);
        resources.update("indices", &self.indices, self.kept[1]);
    }
}
