//! A rope as a closed tube.

use super::mesh::Mesh;
use crate::Strand;
use ripplet::Vec3;
use std::f32::consts::TAU;

/// With fewer, the sides would meet in creases.
const SIDES: u32 = 12;

/// A ring at each vertex, which twists with the rope, and a point at each end. The frame is a detailed one.
pub(super) fn tube(Strand { points, velocities, rotations, radius, .. }: &Strand) -> Mesh {
    let (mut mesh, last) = (Mesh::default(), rotations.len());
    if last == 0 {
        return mesh;
    }
    let turns: Vec<(f32, f32)> =
        (0..SIDES).map(|side| libm::sincosf(TAU * side as f32 / SIDES as f32)).collect();
    for (at, (&center, &velocity)) in points.iter().zip(velocities).enumerate() {
        let [before, after] =
            [at.saturating_sub(1), at.min(last - 1)].map(|segment| rotations[segment].axes());
        let along = (before[2] + after[2]).normalize_or_zero();
        let across = (before[1] + after[1]).cross(along).normalize_or_zero();
        // Where the rope doubles back there is no mean.
        let [x, y] = if across == Vec3::ZERO { [after[0], after[1]] } else { [across, along.cross(across)] };
        mesh.positions.extend(turns.iter().map(|&(sin, cos)| center + (x * cos + y * sin) * *radius));
        mesh.velocities.resize(mesh.positions.len(), velocity);
    }
    let (start, last_ring) = (mesh.positions.len() as u32, mesh.positions.len() as u32 - SIDES);
    mesh.positions.extend([points[0], points[last]]);
    mesh.velocities.extend([velocities[0], velocities[last]]);
    for (side, next) in (0..SIDES).map(|side| (side, (side + 1) % SIDES)) {
        mesh.triangles.extend([[start, next, side], [start + 1, last_ring + side, last_ring + next]]);
        for [a, b] in (0..last_ring).step_by(SIDES as usize).map(|ring| [ring + side, ring + next]) {
            mesh.triangles.extend([[a, b, b + SIDES], [a, b + SIDES, a + SIDES]]);
        }
    }
    mesh
}
