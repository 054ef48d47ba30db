//! A mesh as its artist made it: with materials, a skeleton and clips.

use super::Material;
use ripplet::Vec3;
use ripplet_animation::{Affine, Clip, Influence, Posture, Skeleton, Skin};

/// Every node of a glTF file is a joint of it, so a rigid part is one that a single bone moves.
#[derive(Debug)]
#[non_exhaustive]
pub struct Model {
    /// What its parts hang on.
    pub skeleton: Skeleton,
    /// The bones of all its parts.
    pub skin: Skin,
    /// One for each material of each copy of a mesh.
    pub parts: Vec<Part>,
    /// Its motions.
    pub clips: Vec<Clip>,
}

/// Triangles of one material. Its other lists have an entry for each position.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Part {
    /// As it was modelled.
    pub positions: Vec<Vec3>,
    /// Zero where its faces are flat.
    pub normals: Vec<Vec3>,
    /// On its textures, across and down.
    pub coordinates: Vec<[f32; 2]>,
    /// Linear colours and opacities, which multiply those of its material.
    pub colors: Vec<[f32; 4]>,
    /// What moves each vertex.
    pub influences: Vec<Influence>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// The changes of its shape.
    pub morphs: Vec<MorphTarget>,
    /// Where their weights start in a posture.
    pub first_morph: usize,
    /// What it is made of.
    pub material: Material,
}

/// What a weight of one adds to each vertex.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

impl Model {
    /// Each bone's map in a posture.
    pub fn palette(&self, posture: &Posture) -> Vec<Affine> {
        let mut placed = Vec::new();
        self.skeleton.place(posture, &mut placed);
        self.skin.palette(&placed).collect()
    }

    /// The vertices of one part after another, in a posture.
    pub fn positions(&self, posture: &Posture) -> Vec<Vec3> {
        let (palette, mut positions) = (self.palette(posture), Vec::new());
        for part in &self.parts {
            let weights = posture.morphs.get(part.first_morph..).unwrap_or_default();
            positions.extend(part.positions.iter().zip(&part.influences).enumerate().map(
                |(vertex, (&at, influence))| {
                    let changes = part
                        .morphs
                        .iter()
                        .zip(weights)
                        .map(|(morph, &weight)| morph.positions[vertex] * weight);
                    influence.carry(at + changes.sum(), &palette)
                },
            ));
        }
        positions
    }

    /// The same vertices as they were modelled, each with what moves it.
    pub fn vertices(&self) -> Vec<(Vec3, Influence)> {
        self.parts
            .iter()
            .flat_map(|part| part.positions.iter().copied().zip(part.influences.iter().copied()))
            .collect()
    }

    /// Indices into those positions.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let (mut triangles, mut first) = (Vec::new(), 0);
        for part in &self.parts {
            triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
            first += part.positions.len() as u32;
        }
        triangles
    }
}
