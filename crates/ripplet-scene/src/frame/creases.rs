//! Normals for a surface that deforms. Its sharp edges are found once, so they neither melt nor come and go.

use ripplet::Vec3;

/// The most smooth patches that meet at one vertex. Any more are smoothed together.
const MOST_PATCHES: usize = 4;

/// The sharp edges of a surface. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Creases {
    /// For each corner of each triangle, which of the patches round that vertex it is in.
    patches: Vec<[u8; 3]>,
}

fn area_vector(positions: &[Vec3], triangle: [u32; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
    (b - a).cross(c - a)
}

impl Creases {
    /// The cosine of the angle past which two faces meet in a crease rather than a curve.
    pub const COSINE: f32 = 0.8;
    /// Smoothing looks at no more faces around a vertex, so the hub of a huge fan stays cheap.
    pub const MOST_NEIGHBOURS: usize = 64;

    /// Those of a surface in this state.
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let normals: Vec<Vec3> =
            triangles.iter().map(|&triangle| area_vector(positions, triangle).normalize_or_zero()).collect();
        let mut uses: Vec<(u32, usize)> = triangles.as_flattened().iter().copied().zip(0..).collect();
        uses.sort_unstable();
        let mut patches = vec![[0; 3]; triangles.len()];
        for around in uses.chunk_by(|a, b| a.0 == b.0).filter(|around| around.len() <= Self::MOST_NEIGHBOURS)
        {
            let mut left: Vec<usize> = around.iter().map(|&(_, corner)| corner).collect();
            for patch in (0..).map(|patch: usize| patch.min(MOST_PATCHES - 1) as u8) {
                let Some(seed) = left.pop() else { break };
                let mut pending = vec![seed];
                while let Some(corner) = pending.pop() {
                    patches.as_flattened_mut()[corner] = patch;
                    let is_alike =
                        |other: &mut usize| normals[*other / 3].dot(normals[corner / 3]) > Self::COSINE;
                    pending.extend(left.extract_if(.., is_alike));
                }
            }
        }
        Self { patches }
    }

    /// A number for each corner of each triangle. Corners with one number have one vertex and one normal.
    pub(crate) fn slots(&self, triangles: &[[u32; 3]]) -> Vec<[usize; 3]> {
        let is_whole = self.patches.len() == triangles.len();
        let slots = |(face, triangle): (usize, &[u32; 3])| {
            let patches = if is_whole { self.patches[face] } else { [0; 3] };
            [0, 1, 2].map(|corner| triangle[corner] as usize * MOST_PATCHES + usize::from(patches[corner]))
        };
        triangles.iter().enumerate().map(slots).collect()
    }

    /// The normals at each triangle's corners. A skin that has lost triangles to a tear is smooth all over.
    pub fn normals(&self, positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<[Vec3; 3]> {
        let (slots, mut sums) = (self.slots(triangles), vec![Vec3::ZERO; positions.len() * MOST_PATCHES]);
        for (slots, &triangle) in slots.iter().zip(triangles) {
            let area = area_vector(positions, triangle);
            slots.iter().for_each(|&slot| sums[slot] += area);
        }
        slots.into_iter().map(|slots| slots.map(|slot| sums[slot].normalize_or_zero())).collect()
    }
}
