//! The one form of geometry that every format is written from.

use super::Up;
use crate::{Creases, Movement};
use ripplet::{Pose, Quat, Vec3};

/// Points that move, with or without triangles between them.
#[derive(Clone, Default)]
pub(super) struct Mesh {
    pub positions: Vec<Vec3>,
    pub velocities: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For each point, its particle's id or the number of its copy of a body. Nothing else has any.
    pub ids: Option<Vec<u64>>,
    /// Names, and a value for each point.
    pub fields: Vec<(&'static str, Vec<f32>)>,
}

impl Mesh {
    pub fn turned(mut self, up: Up) -> Self {
        self.positions.iter_mut().chain(&mut self.velocities).for_each(|vector| *vector = up.turn(*vector));
        self
    }

    /// This shape where one copy of a body has it.
    pub fn placed(&self, Placement { pose, movement }: Placement) -> Self {
        let positions: Vec<Vec3> = self.positions.iter().map(|&point| pose.to_world(point)).collect();
        let velocities = positions.iter().map(|&point| movement.velocity_at(point)).collect();
        Self { positions, velocities, triangles: self.triangles.clone(), ..Self::default() }
    }

    /// This shape at all of the placements.
    pub fn repeated(&self, placements: &[Placement]) -> Self {
        let (mut all, mut ids) = (Self::default(), Vec::new());
        for (id, &placement) in (0..).zip(placements) {
            let (copy, first) = (self.placed(placement), all.positions.len() as u32);
            all.triangles.extend(copy.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)));
            all.positions.extend(copy.positions);
            all.velocities.extend(copy.velocities);
            ids.resize(all.positions.len(), id);
        }
        Self { ids: Some(ids), ..all }
    }

    /// That of a closed surface. It is summed in double precision, since its parts may be far apart.
    pub fn volume(&self) -> f64 {
        let six_times = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| self.positions[vertex as usize].to_array().map(f64::from));
            let [u, v] = [b, c].map(|corner| [corner[0] - a[0], corner[1] - a[1]]);
            (a[2] + b[2] + c[2]) * (u[0] * v[1] - u[1] * v[0])
        };
        self.triangles.iter().map(six_times).sum::<f64>() / 6.0
    }

    /// Three for each triangle. Readers refuse a normal of no length, so a crushed face gets any.
    pub fn corner_normals(&self, creases: &Creases) -> Vec<Vec3> {
        let normals = creases.normals(&self.positions, &self.triangles).into_flattened();
        let is_unit = |normal: Vec3| (normal.length_squared() - 1.0).abs() < 1e-4;
        normals.into_iter().map(|normal| if is_unit(normal) { normal } else { Vec3::Y }).collect()
    }

    /// One for each point, with no creases.
    pub fn vertex_normals(&self) -> Vec<Vec3> {
        let mut normals = vec![Vec3::Y; self.positions.len()];
        let corners = self.triangles.as_flattened().iter().zip(self.corner_normals(&Creases::default()));
        corners.for_each(|(&vertex, normal)| normals[vertex as usize] = normal);
        normals
    }
}

/// Triangles that are cut apart along their creases, so that each vertex has one normal.
pub(super) struct Patches {
    /// For each of its vertices, a corner that it is at, counted through all triangles.
    corners: Vec<usize>,
    pub triangles: Vec<[u32; 3]>,
}

impl Patches {
    pub fn new(mesh: &Mesh, creases: &Creases) -> Self {
        let mut uses: Vec<(usize, usize)> =
            creases.slots(&mesh.triangles).into_iter().flatten().zip(0..).collect();
        uses.sort_unstable();
        let (mut corners, mut triangles) = (Vec::new(), mesh.triangles.clone());
        for (vertex, shared) in (0..).zip(uses.chunk_by(|a, b| a.0 == b.0)) {
            corners.push(shared[0].1);
            shared.iter().for_each(|&(_, corner)| triangles.as_flattened_mut()[corner] = vertex);
        }
        Self { corners, triangles }
    }

    pub fn positions(&self, mesh: &Mesh) -> Vec<Vec3> {
        self.corners
            .iter()
            .map(|&corner| mesh.positions[mesh.triangles.as_flattened()[corner] as usize])
            .collect()
    }

    pub fn normals(&self, mesh: &Mesh, creases: &Creases) -> Vec<Vec3> {
        let normals = mesh.corner_normals(creases);
        self.corners.iter().map(|&corner| normals[corner]).collect()
    }
}

/// Where one copy of a body is, and how it moves.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub pose: Pose,
    pub movement: Movement,
}

impl Placement {
    /// For a shape that is turned likewise.
    pub fn turned(self, up: Up) -> Self {
        let (Pose { position, rotation }, Movement { center, velocity, angular_velocity }) =
            (self.pose, self.movement);
        let [position, xyz, center, velocity, angular_velocity] =
            [position, rotation.xyz, center, velocity, angular_velocity].map(|vector| up.turn(vector));
        Self {
            pose: Pose { position, rotation: Quat { xyz, ..rotation } },
            movement: Movement { center, velocity, angular_velocity },
        }
    }

    /// That of its origin, which need not be its centre of mass.
    pub fn velocity(self) -> Vec3 {
        self.movement.velocity_at(self.pose.position)
    }
}

pub(super) fn float_bytes(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

pub(super) fn vector_bytes(vectors: &[Vec3]) -> Vec<u8> {
    float_bytes(vectors.iter().flat_map(|vector| vector.to_array()))
}

pub(super) fn index_bytes(indices: impl IntoIterator<Item = u32>) -> Vec<u8> {
    indices.into_iter().flat_map(u32::to_le_bytes).collect()
}
