//! Persistent contact manifolds.
//!
//! Points are kept in the frames of both bodies, so a pair that has hardly moved needs no new narrow
//! phase: the solver reads the separation off the anchors. The technique is Box3D's, by Erin Catto.

use super::RigidBody;
use crate::world::State;
use crate::{Pose, Vec3};
use ripplet_compute::{Real, Record, Team};
use ripplet_geometry::{Manifold, NarrowPhase, ShapeKind};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::collections::BTreeSet;

const BLOCK: usize = 128;
/// The separation of the points that a patch does not use.
pub(super) const UNUSED: f32 = 1e9;

thread_local! {
    static NARROW_PHASE: RefCell<(NarrowPhase, Vec<Patch>)> = RefCell::default();
}

#[derive(Clone, Default)]
pub(crate) struct Contacts {
    /// Sorted by their bodies.
    pub pairs: Vec<Contact>,
    /// Empty between steps.
    pub(super) spare: Vec<Contact>,
    pub(super) excluded: BTreeSet<[u32; 2]>,
}

#[derive(Clone)]
pub(crate) struct Contact {
    pub bodies: [u32; 2],
    /// The smaller body as the larger saw it at the last narrow phase, and the margin used then.
    measured_at: Pose,
    margin: f32,
    pub patches: SmallVec<[Patch; 1]>,
}

/// Up to four points that share a normal, laid out as the solver gathers them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Patch {
    /// From the first body to the second, in the first's frame.
    pub normal: Record,
    /// From the first centre of mass, in that body's frame, with the separation when measured.
    pub anchors_a: [Record; 4],
    /// The same points from the second body, with their normal forces.
    pub anchors_b: [Record; 4],
    /// The friction force on the second body in the world, with the torque about the normal.
    pub friction: Record,
    ids: [u32; 4],
    pub mean_force: Vec3,
    pub points: u32,
}

pub(crate) fn update_contacts(team: Team, state: &mut State, dt: f32) {
    let bodies = &*state.bodies;
    let fall = state.gravity.length() * dt;
    team.for_chunks(&mut state.contacts.pairs, BLOCK, |_, contacts| {
        NARROW_PHASE.with_borrow_mut(|(narrow_phase, old)| {
            for contact in contacts {
                let [a, b] = contact.bodies.map(|index| &bodies[index as usize]);
                if !a.may_move() && !b.may_move() {
                    continue;
                }
                let closing = (b.velocity - a.velocity).length() + a.sweep_speed() + b.sweep_speed() + fall;
                if contact.is_outdated(a, b, closing * dt) {
                    contact.measure(narrow_phase, old, a, b);
                }
            }
        });
    });
}

impl Contact {
    pub(super) fn new(bodies: [u32; 2]) -> Self {
        Self { bodies, measured_at: Pose::IDENTITY, margin: -1.0, patches: SmallVec::new() }
    }

    /// Leaves a patch out of this step. The next one measures the pair again.
    pub(super) fn drop_patch(&mut self, index: usize) {
        self.patches.remove(index);
        self.margin = -1.0;
    }

    /// Whether the patches no longer serve for a step that can close the gap by `travel`. If so, this
    /// notes the pose and margin to measure them at.
    fn is_outdated(&mut self, a: &RigidBody, b: &RigidBody, travel: f32) -> bool {
        let (large, small) = if a.radius >= b.radius { (a, b) } else { (b, a) };
        let pose = Pose { position: large.offset_to(small), rotation: small.rotation }
            .relative_to(&Pose { position: Vec3::ZERO, rotation: large.rotation });
        let turn = (self.measured_at.rotation.inverse() * pose.rotation).xyz.length() * 2.0;
        let moved = (pose.position - self.measured_at.position).length() + turn * small.radius;
        // On a round shape the point of contact moves with the smallest roll.
        let is_round = |body: &RigidBody| {
            matches!(
                body.shape.kind(),
                ShapeKind::Sphere { .. } | ShapeKind::Capsule { .. } | ShapeKind::Cylinder { .. }
            )
        };
        let allowed = if is_round(a) || is_round(b) { 0.0 } else { 0.01 * small.radius };
        let outdated = moved >= allowed || moved + travel + 0.25 * small.contact_margin() > self.margin;
        if outdated {
            (self.measured_at, self.margin) = (pose, travel + small.contact_margin());
        }
        outdated
    }

    fn measure(
        &mut self,
        narrow_phase: &mut NarrowPhase,
        old: &mut Vec<Patch>,
        a: &RigidBody,
        b: &RigidBody,
    ) {
        // Working about the first centre of mass keeps contacts as exact far from the origin as near it.
        let offset = a.offset_to(b);
        let (pose_a, pose_b) = (a.pose_at(Vec3::ZERO, a.rotation), b.pose_at(offset, b.rotation));
        let (into_a, into_b) = (a.rotation.inverse(), b.rotation.inverse());
        old.clear();
        old.extend(self.patches.drain(..));
        for manifold in narrow_phase.collide(&a.shape, &pose_a, &b.shape, &pose_b, self.margin) {
            let mut patch = Patch::unused(manifold, into_a.rotate(manifold.normal));
            for (index, point) in manifold.points().iter().enumerate() {
                let position = point.position + pose_a.position;
                patch.anchors_a[index] = Record::new(into_a.rotate(position), point.separation);
                patch.anchors_b[index] = Record::new(into_b.rotate(position - offset), 0.0);
                patch.ids[index] = point.id;
            }
            if let Some(same) = old.iter().position(|old| old.normal.xyz().dot(patch.normal.xyz()) > 0.95) {
                patch.inherit_forces(&old.swap_remove(same));
            }
            self.patches.push(patch);
        }
    }
}

impl Patch {
    fn unused(manifold: &Manifold, local_normal: Vec3) -> Self {
        Self {
            normal: Record::new(local_normal, 0.0),
            anchors_a: [Record::new(Vec3::ZERO, UNUSED); 4],
            points: manifold.points().len() as u32,
            ..Self::default()
        }
    }

    /// Each old force goes to the point of the same features, or else to the nearest: the load is
    /// still there when clipping renames a point, and dropping it would jolt a stack.
    fn inherit_forces(&mut self, old: &Self) {
        (self.friction, self.mean_force) = (old.friction, old.mean_force);
        let points = 0..self.points as usize;
        for index in 0..old.points as usize {
            let distance =
                |new: usize| (self.anchors_a[new].xyz() - old.anchors_a[index].xyz()).length_squared();
            let same = points.clone().find(|&new| self.ids[new] == old.ids[index]);
            let heir = same.or_else(|| points.clone().min_by(|&p, &q| distance(p).total_cmp(&distance(q))));
            if let Some(anchor) = heir.map(|heir| &mut self.anchors_b[heir]) {
                *anchor = Record::new(anchor.xyz(), anchor.w() + old.anchors_b[index].w().positive_part());
            }
        }
    }
}
