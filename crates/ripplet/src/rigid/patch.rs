//! One manifold of a contact, as it is kept from step to step.
//!
//! Points are kept in the frames of both bodies, so a pair that has hardly moved needs no new narrow
//! phase: the solver reads the separation off the anchors. The technique is Box3D's, by Erin Catto.

use super::RigidBody;
use crate::{Pose, Vec3};
use ripplet_compute::{Real, Record, prefetch_bytes};
use ripplet_geometry::Manifold;
use serde::{Deserialize, Serialize};
use std::mem::offset_of;

/// The separation of the points that a patch does not use.
pub(super) const UNUSED: f32 = 1e9;
const ZERO: Record = Record::new(Vec3::ZERO, 0.0);

/// Up to four points that share a normal. What a patch of few points needs comes first.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Patch {
    /// From the first body to the second, in the first's frame, with a one if the patch lies ahead: it was
    /// measured where the bodies are going to meet.
    pub normal: Record,
    /// The friction force on the second body in the world, with the torque about the normal.
    pub(super) friction: Record,
    pub mean_force: Vec3,
    pub(super) points: u32,
    /// The normal in the second body's frame.
    pub(super) normal_in_b: Vec3,
    /// Each point from each centre of mass, in that body's frame. The first comes with the separation when it was
    /// measured, and the second with the normal force.
    pub(super) anchors: [[Record; 2]; 4],
    ids: [u32; 4],
    /// The torque that resists rolling.
    pub(super) rolling: Record,
}

impl Patch {
    pub(super) const EMPTY: Self = Self {
        normal: ZERO,
        friction: ZERO,
        mean_force: Vec3::ZERO,
        points: 0,
        normal_in_b: Vec3::ZERO,
        anchors: [[Record::new(Vec3::ZERO, UNUSED), ZERO]; 4],
        ids: [0; 4],
        rolling: ZERO,
    };

    /// The manifold is about the first shape's position. `origins` are the centres of mass from there.
    #[inline]
    pub(super) fn new(
        manifold: &Manifold,
        bodies: [&RigidBody; 2],
        origins: [Vec3; 2],
        is_ahead: bool,
    ) -> Self {
        let [into_a, into_b] = [bodies[0].rotation.inverse(), bodies[1].rotation.inverse()];
        let mut patch = Self {
            normal: Record::new(into_a.rotate(manifold.normal), f32::from(is_ahead)),
            normal_in_b: into_b.rotate(manifold.normal),
            points: manifold.points().len() as u32,
            ..Self::EMPTY
        };
        for ((point, anchors), id) in manifold.points().iter().zip(&mut patch.anchors).zip(&mut patch.ids) {
            anchors[0] = Record::new(into_a.rotate(point.position - origins[0]), point.separation);
            anchors[1] = Record::new(into_b.rotate(point.position - origins[1]), 0.0);
            *id = point.id;
        }
        patch
    }

    /// Those of the points that it has.
    #[inline]
    pub fn anchors(&self) -> &[[Record; 2]] {
        &self.anchors[..self.points as usize]
    }

    /// Asks for what the solver reads of a patch with so many points.
    #[inline(always)]
    pub(super) fn prefetch(patch: *const Self, points: usize) {
        prefetch_bytes(patch, offset_of!(Self, anchors) + points * size_of::<[Record; 2]>());
    }

    /// Keeps the points under a sphere or a capsule that has rolled on the other body. Left behind, they would push it on.
    pub(super) fn roll(&mut self, [a, b]: [&RigidBody; 2]) {
        let (round, flat, outward) = if a.is_rounded { (a, b, 1.0) } else { (b, a, -1.0) };
        let into_flat = flat.rotation.inverse();
        let pose =
            Pose { position: into_flat.rotate(flat.offset_to(round)), rotation: into_flat * round.rotation };
        let mut normal_in_a = self.normal.xyz();
        let (turned, normal) = match a.is_rounded {
            true => (&mut normal_in_a, self.normal_in_b),
            false => (&mut self.normal_in_b, normal_in_a),
        };
        let old = std::mem::replace(turned, pose.rotation.inverse().rotate(normal));
        for [first, second] in &mut self.anchors[..self.points as usize] {
            let (own, other) = if a.is_rounded { (first, second) } else { (second, first) };
            own.add((*turned - old) * (outward * round.rolling_radius));
            let slip = pose.to_world(own.xyz()) - other.xyz();
            other.add(slip - normal * normal.dot(slip));
        }
        self.normal = Record::new(normal_in_a, self.normal.w());
    }

    /// Each old force goes to the point of the same features, or else to the nearest: the load is
    /// still there when clipping renames a point, and dropping it would jolt a stack.
    pub(super) fn inherit_forces(&mut self, old: &Self) {
        (self.friction, self.rolling, self.mean_force) = (old.friction, old.rolling, old.mean_force);
        let points = 0..self.points as usize;
        for index in 0..old.points as usize {
            let distance =
                |new: usize| (self.anchors[new][0].xyz() - old.anchors[index][0].xyz()).length_squared();
            let same = points.clone().find(|&new| self.ids[new] == old.ids[index]);
            let heir = same.or_else(|| points.clone().min_by(|&p, &q| distance(p).total_cmp(&distance(q))));
            if let Some(anchor) = heir.map(|heir| &mut self.anchors[heir][1]) {
                *anchor = Record::new(anchor.xyz(), anchor.w() + old.anchors[index][1].w().positive_part());
            }
        }
    }
}
