//! Compounds: each near pair of parts on its own, and then all their contacts grouped as one pair's.

use super::manifold::pair_id;
use super::{Bearing, GhostFinder, Manifold, NarrowPhase, TOLERANCE, thickness};
use crate::shape::Collider;
use crate::{Aabb, Pose, Shape};
use ripplet_compute::Real;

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
        self.part_seams.mark_ghosts(&mut found, [a, b], [Pose::IDENTITY, *pose]);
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

/// The buffers for smoothing the seams between parts.
#[derive(Clone, Debug, Default)]
pub(super) struct Seams {
    /// Each manifold's rider and its index, sorted.
    by_rider: Vec<(u32, usize)>,
    is_ghost: Vec<bool>,
    finder: GhostFinder,
}

impl Seams {
    /// Marks the manifolds in which a part of one shape catches on a seam between parts of the other.
    fn mark_ghosts(&mut self, found: &mut [PartManifold], shapes: [&Shape; 2], poses: [Pose; 2]) {
        for side in (0..2).filter(|&side| matches!(shapes[side].collider(), Collider::Parts(_))) {
            self.by_rider.clear();
            self.by_rider.extend(found.iter().map(|found| found.parts[1 - side]).zip(0..));
            self.by_rider.sort_unstable();
            for group in self.by_rider.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
                let bearing = |member: usize| {
                    let PartManifold { manifold, parts, .. } = &found[group[member].1];
                    let (solid, within) = part(shapes[side], parts[side]);
                    let points = manifold.points().iter().map(|point| (point.position, point.separation));
                    let normal = if side == 0 { manifold.normal } else { -manifold.normal };
                    Bearing::new(solid.at(poses[side] * within), normal, points)
                };
                self.is_ghost.clear();
                self.is_ghost.extend(group.iter().map(|&(_, index)| found[index].is_ghost));
                self.finder.mark(part(shapes[1 - side], group[0].0).0, bearing, &mut self.is_ghost);
                for (&(_, index), &is_ghost) in group.iter().zip(&self.is_ghost) {
                    found[index].is_ghost = is_ghost;
                }
            }
        }
    }
}
