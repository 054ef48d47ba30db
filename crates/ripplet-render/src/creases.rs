//! Normals for a surface that deforms. Its sharp edges are found once, so they neither melt nor come and go.

use crate::model::{CREASE, MOST_NEIGHBOURS, area_vector, corners};
use ripplet::Vec3;
use ripplet_scene::Surface;

/// The most smooth patches that meet at one vertex. Any more are smoothed together.
const MOST_PATCHES: usize = 4;

/// For each corner of each triangle, which of the patches round that vertex it is in.
pub(crate) struct Creases(Vec<[u8; 3]>);

impl Creases {
    pub fn new(Surface { positions, triangles, .. }: &Surface) -> Self {
        let normal = |&triangle: &[u32; 3]| area_vector(corners(positions, triangle)).normalize_or_zero();
        let normals: Vec<Vec3> = triangles.iter().map(normal).collect();
        let mut uses: Vec<(u32, usize)> = triangles.as_flattened().iter().copied().zip(0..).collect();
        uses.sort_unstable();
        let mut patches = vec![[0; 3]; triangles.len()];
        for around in uses.chunk_by(|a, b| a.0 == b.0).filter(|around| around.len() <= MOST_NEIGHBOURS) {
            let mut left: Vec<usize> = around.iter().map(|&(_, corner)| corner).collect();
            for patch in (0..).map(|patch: usize| patch.min(MOST_PATCHES - 1) as u8) {
                let Some(seed) = left.pop() else { break };
                let mut pending = vec![seed];
                while let Some(corner) = pending.pop() {
                    patches.as_flattened_mut()[corner] = patch;
                    let is_alike = |other: &mut usize| normals[*other / 3].dot(normals[corner / 3]) > CREASE;
                    pending.extend(left.extract_if(.., is_alike));
                }
            }
        }
        Self(patches)
    }

    /// The normals at each triangle's corners. A skin that has lost triangles to a tear is smooth all over.
    pub fn normals(&self, Surface { positions, triangles, .. }: &Surface) -> Vec<[Vec3; 3]> {
        let is_whole = self.0.len() == triangles.len();
        let slots = |face: usize| {
            let patches = if is_whole { self.0[face] } else { [0; 3] };
            [0, 1, 2]
                .map(|corner| triangles[face][corner] as usize * MOST_PATCHES + usize::from(patches[corner]))
        };
        let mut sums = vec![Vec3::ZERO; positions.len() * MOST_PATCHES];
        for (face, &triangle) in triangles.iter().enumerate() {
            let area = area_vector(corners(positions, triangle));
            slots(face).into_iter().for_each(|slot| sums[slot] += area);
        }
        (0..triangles.len()).map(|face| slots(face).map(|slot| sums[slot].normalize_or_zero())).collect()
    }
}
