//! Drops detail that is finer than a cell, by clustering vertices (Rossignac and Borrel 1993).
//!
//! Vertices merge only if they face nearly the same way, so corners, edges and the two sides of a thin plate stay. Those on a
//! rim never merge. Every triangle follows its corners, so no hole opens.

use super::{TriangleMesh, without_unused};
use crate::Vec3;

/// Normals are rounded to this many steps from zero to one, which is about 15°.
const NORMAL_STEPS: f32 = 4.0;

impl TriangleMesh {
    /// `None` unless it at least halves the triangles.
    pub(crate) fn coarsened(&self, cell: f32) -> Option<Self> {
        // Round an inner vertex each neighbour is once the first and once the second of a triangle's other corners.
        let mut sums = vec![(Vec3::ZERO, 0u32); self.vertices.len()];
        for (&[a, b, c], &normal) in self.triangles.iter().zip(&self.normals) {
            for [own, first, second] in [[a, b, c], [b, c, a], [c, a, b]] {
                let (facing, gap) = &mut sums[own as usize];
                (*facing, *gap) = (*facing + normal, gap.wrapping_add(second.wrapping_sub(first)));
            }
        }
        let round = |vector: Vec3| vector.to_array().map(|part| libm::roundf(part) as i32);
        let key = |((&vertex, &(facing, gap)), index): ((&Vec3, &(Vec3, u32)), u32)| {
            let rim = (gap != 0).then_some(index);
            ((round(vertex / cell), round(facing.normalize_or_zero() * NORMAL_STEPS), rim), index)
        };
        let mut keys: Vec<_> = self.vertices.iter().zip(&sums).zip(0..).map(key).collect();
        keys.sort_unstable();
        let mut leaders = vec![0; keys.len()];
        for cluster in keys.chunk_by(|a, b| a.0 == b.0) {
            cluster.iter().for_each(|member| leaders[member.1 as usize] = cluster[cluster.len() / 2].1);
        }
        let merged = self.triangles.iter().map(|corners| corners.map(|corner| leaders[corner as usize]));
        let triangles: Vec<_> = merged.filter(|&[a, b, c]| a != b && b != c && c != a).collect();
        (!triangles.is_empty() && 2 * triangles.len() <= self.triangles.len()).then(|| {
            let (vertices, triangles) = without_unused(&self.vertices, triangles);
            Self::from_clean(vertices, triangles, self.is_closed)
        })
    }
}
