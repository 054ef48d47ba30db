//! Compounds: each near pair of parts on its own, and then all their contacts grouped as one pair's.

use super::manifold::pair_id;
use super::{Bearing, Manifold, NarrowPhase, TOLERANCE, thickness};
use crate::shape::Collider;
use crate::{Aabb, Pose, Shape};
use ripplet_compute::Real;

/// Among more manifolds than this, seams are not looked for, which would take the square of their number.
const MOST_SMOOTHED: usize = 64;

/// A manifold of two parts, in the frame of the first whole shape.
#[derive(Clone, Copy, Debug)]
pub(super) struct PartManifold {
    manifold: Manifold,
    parts: [u32; 2],
    is_ghost: bool,
}

/// A shape that is no compound is its own one part.
fn part(shape: &Shape, index: u32) -> (&Shape, Pose) {
    match shape.collider() {
        Collider::Parts(compound) => (&compound.parts[index as usize].0, compound.parts[index as usize].1),
        _ => (shape, Pose::IDENTITY),
    }
}

fn parts_near(shape: &Shape, region: Aabb, mut visit: impl FnMut(u32)) {
    match shape.collider() {
        Collider::Parts(compound) => compound.bvh.query(&region, visit),
        _ => visit(0),
    }
}

impl NarrowPhase {
    /// `pose` is b's in a's frame, which the manifolds are left in.
    pub(super) fn collide_parts(&mut self, a: &Shape, b: &Shape, pose: &Pose, margin: f32) {
        let mut found = std::mem::take(&mut self.part_manifolds);
        let mut tolerance = f32::MAX;
        parts_near(a, b.aabb(pose).expanded(margin), |index_a| {
            let (part_a, pose_a) = part(a, index_a);
            parts_near(b, part_a.aabb(&pose_a.relative_to(pose)).expanded(margin), |index_b| {
                let (part_b, pose_b) = part(b, index_b);
                self.collide_simple(part_a, &pose_a, part_b, &(*pose * pose_b), margin);
                tolerance = tolerance.at_most(TOLERANCE * thickness(part_a).at_most(thickness(part_b)));
                found.extend(self.manifolds.drain(..).map(|mut manifold| {
                    manifold.place(&Pose::at(pose_a.position), false);
                    PartManifold { manifold, parts: [index_a, index_b], is_ghost: false }
                }));
            });
        });
        if found.len() <= MOST_SMOOTHED {
            mark_ghosts(&mut found, [a, b], [Pose::IDENTITY, *pose]);
        }
        self.contacts.start(margin, tolerance);
        for PartManifold { manifold, parts, .. } in found.drain(..).filter(|found| !found.is_ghost) {
            for point in manifold.points() {
                let id = pair_id(pair_id(point.id, parts[0]), parts[1]);
                self.contacts.add(manifold.normal, point.position, point.separation, id);
            }
        }
        self.contacts.group_into(&mut self.manifolds);
        self.part_manifolds = found;
    }
}

/// Marks the manifolds in which a part of one shape catches on a seam between parts of the other.
fn mark_ghosts(found: &mut [PartManifold], shapes: [&Shape; 2], poses: [Pose; 2]) {
    for side in (0..2).filter(|&side| matches!(shapes[side].collider(), Collider::Parts(_))) {
        let bearing = |found: &PartManifold| {
            let (solid, within) = part(shapes[side], found.parts[side]);
            let points = found.manifold.points().iter().map(|point| (point.position, point.separation));
            let normal = if side == 0 { found.manifold.normal } else { -found.manifold.normal };
            Bearing::new(solid.at(poses[side] * within), normal, points)
        };
        for index in 0..found.len() {
            let rider = found[index].parts[1 - side];
            let others = found
                .iter()
                .enumerate()
                .filter(|(other, found)| *other != index && found.parts[1 - side] == rider);
            let others = others.map(|(_, other)| (bearing(other), other.is_ghost));
            let is_ghost = bearing(&found[index]).is_ghost(part(shapes[1 - side], rider).0, others);
            found[index].is_ghost |= is_ghost;
        }
    }
}
