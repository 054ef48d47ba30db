//! Persistent contact manifolds.
//!
//! Points are kept in the frames of both bodies, so a pair that has hardly moved needs no new narrow
//! phase: the solver reads the separation off the anchors. The technique is Box3D's, by Erin Catto.

use super::contact_rows::GIVE_PER_ACCELERATION;
use super::link::smoothed;
use super::pairs::Matching;
use super::{Link, RigidBody};
use crate::world::State;
use crate::{Pose, Vec3, vec3};
use ripplet_compute::{Real, Record, Team};
use ripplet_geometry::{Manifold, NarrowPhase};
use serde::{Deserialize, Serialize};

use std::cell::RefCell;

const BLOCK: usize = 128;
/// The separation of the points that a patch does not use.
pub(super) const UNUSED: f32 = 1e9;

/// The share of the smaller body's radius that a pair may move and keep its patches.
const KEPT_MOVE: f32 = 0.04;
/// The share of the thinner body by which an island's contacts may sink on average.
const SINK_TOLERANCE: f32 = 0.005;

thread_local! {
    static NARROW_PHASE: RefCell<(NarrowPhase, Vec<Patch>)> = RefCell::default();
}

#[derive(Clone, Default)]
pub(crate) struct Contacts {
    /// Those with an end awake, sorted by their bodies. A sleeping island keeps its own.
    pub pairs: Vec<Contact>,
    /// One for each of the pairs, during a step.
    pub links: Vec<Link>,
    pub(super) matching: Matching,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Contact {
    pub bodies: [u32; 2],
    /// The smaller body as the larger saw it at the last narrow phase, and the margin used then.
    measured_at: Pose,
    margin: f32,
    /// The acceleration that its force would give the bodies, smoothed over time.
    load: f32,
    /// On the heap, since most pairs have none and the list of pairs is copied whenever it changes.
    pub patches: Vec<Patch>,
}

/// Up to four points that share a normal, laid out as the solver gathers them.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Patch {
    /// From the first body to the second, in the first's frame, with a one if the patch lies ahead: it was
    /// measured where the bodies are going to meet.
    pub normal: Record,
    /// From the first centre of mass, in that body's frame, with the separation when measured.
    pub anchors_a: [Record; 4],
    /// The same points from the second body, with their normal forces.
    pub anchors_b: [Record; 4],
    /// The friction force on the second body in the world, with the torque about the normal.
    pub friction: Record,
    /// The torque that resists rolling.
    pub rolling: Record,
    /// The normal in the second body's frame.
    normal_in_b: Vec3,
    ids: [u32; 4],
    pub mean_force: Vec3,
    pub points: u32,
}

pub(crate) fn update_contacts(team: Team, state: &mut State, dt: f32) {
    let (bodies, Contacts { pairs, links, .. }) = (&state.bodies, &mut state.contacts);
    let fall = state.gravity.length() * dt;
    links.resize(pairs.len(), Link::default());
    team.for_each(pairs.chunks_mut(BLOCK).zip(links.chunks_mut(BLOCK)), |(contacts, links)| {
        NARROW_PHASE.with_borrow_mut(|(narrow_phase, old)| {
            for (contact, link) in contacts.iter_mut().zip(links) {
                let [a, b] = contact.bodies.map(|index| &bodies[index as usize]);
                let travel = Travel {
                    straight: (b.velocity - a.velocity) * dt,
                    curved: (a.sweep_speed() + b.sweep_speed() + fall) * dt,
                };
                if a.may_move() || b.may_move() {
                    if contact.is_outdated(a, b, travel.straight.length() + travel.curved) {
                        contact.measure(narrow_phase, old, [a, b], travel);
                    } else if a.is_rounded != b.is_rounded {
                        contact.patches.iter_mut().for_each(|patch| patch.roll([a, b]));
                    }
                }
                *link = contact.link([a, b], dt);
            }
        });
    });
}

/// How the second body of a pair may move in this step, as the first sees it.
#[derive(Clone, Copy)]
struct Travel {
    straight: Vec3,
    /// How much more turning and gravity can close the gap.
    curved: f32,
}

/// A direction of its own for each body. Shapes at exactly one place would all part along one line.
fn scatter(body: u32) -> Vec3 {
    let fraction = |multiplier: u32| (body.wrapping_mul(multiplier) >> 8) as f32 / 16_777_216.0;
    // The powers of the root of x⁴ = x + 1, which spread points evenly through a cube (Roberts 2018).
    vec3(fraction(0xD1B5_4A33), fraction(0xABC9_8389), fraction(0x8CB9_2BA7))
}

impl Contact {
    pub(super) fn new(bodies: [u32; 2]) -> Self {
        Self { bodies, measured_at: Pose::IDENTITY, margin: -1.0, load: 0.0, patches: Vec::new() }
    }

    #[inline]
    fn link(&mut self, [a, b]: [&RigidBody; 2], dt: f32) -> Link {
        if self.patches.is_empty() {
            self.load = 0.0;
            return Link::default();
        }
        let force: f32 = self.patches.iter().map(|patch| patch.mean_force.length()).sum();
        self.load = smoothed(self.load, force * (a.mass.inverse_or_zero() + b.mass.inverse_or_zero()), dt);
        let thickness = |body: &RigidBody| if body.is_dynamic() { body.thickness } else { f32::MAX };
        let give = self.load * GIVE_PER_ACCELERATION;
        Link::between(
            self.bodies,
            [a, b],
            self.patches.len(),
            give / (SINK_TOLERANCE * thickness(a).at_most(thickness(b))),
        )
    }

    /// Leaves a patch out of this step. The next one measures the pair again.
    pub(super) fn drop_patch(&mut self, index: usize) {
        self.patches.remove(index);
        self.margin = -1.0;
    }

    /// Whether the patches no longer serve for a step that can close the gap by `travel`. If so, this
    /// notes the pose and margin to measure them at.
    fn is_outdated(&mut self, a: &RigidBody, b: &RigidBody, travel: f32) -> bool {
        let lever = |body: &RigidBody| if body.is_rounded { body.sweep_radius } else { body.radius };
        let (large, small) = if lever(a) >= lever(b) { (a, b) } else { (b, a) };
        let pose = Pose { position: large.offset_to(small), rotation: small.rotation }
            .relative_to(&Pose { position: Vec3::ZERO, rotation: large.rotation });
        let turn = (self.measured_at.rotation.inverse() * pose.rotation).xyz.length() * 2.0;
        let moved = (pose.position - self.measured_at.position).length() + turn * lever(small);
        // On a round shape the point of contact moves with the smallest roll. It is followed only on what is flat.
        let rolls = |body: &RigidBody| body.rolling_radius > 0.0;
        let is_followed =
            [(a, b), (b, a)].iter().all(|(body, other)| !rolls(body) || (body.is_rounded && !rolls(other)));
        let allowed = if is_followed { KEPT_MOVE * a.radius.at_most(b.radius) } else { 0.0 };
        let margin = a.contact_margin().at_most(b.contact_margin());
        let outdated =
            (moved >= allowed && !self.patches.is_empty()) || moved + travel + 0.25 * margin > self.margin;
        if outdated {
            (self.measured_at, self.margin) = (pose, travel + margin);
        }
        outdated
    }

    /// The offset between the centres at which to measure, and the margin. `None` if they will not meet.
    ///
    /// A wide margin gives the plane between the present nearest points. A fast body would hit that
    /// plane even if it misses the other, so such a pair is measured where a sweep finds it meeting.
    /// So is a ball that will bounce, whose direction depends on the very point.
    fn meeting(&mut self, [a, b]: [&RigidBody; 2], travel: Travel) -> Option<(Vec3, f32)> {
        let (mut offset, thickness) = (a.offset_to(b), a.thickness.at_most(b.thickness));
        if offset.length_squared() < 1e-10 * thickness * thickness {
            offset += (scatter(self.bodies[1]) - scatter(self.bodies[0])) * (1e-3 * thickness);
        }
        let straight = travel.straight.length();
        let is_fast = straight > thickness.at_least(4.0 * travel.curved);
        let glances = a.rolling_radius + b.rolling_radius > 0.0
            && straight > (0.02 * thickness).at_least(2.0 * travel.curved)
            && a.traits.restitution + b.traits.restitution > 0.0;
        if !is_fast && !glances {
            return Some((offset, self.margin));
        }
        let (first, second) =
            (a.shape.at(a.pose_at(Vec3::ZERO, a.rotation)), b.shape.at(b.pose_at(offset, b.rotation)));
        let narrow = self.margin - straight;
        if first.separation(second, if is_fast { narrow } else { 0.01 * thickness }).is_some() {
            return Some((offset, self.margin));
        }
        let Some((share, _)) = second.sweep(travel.straight, first) else {
            let margin = std::mem::replace(&mut self.margin, 0.0);
            return (!is_fast).then_some((offset, margin));
        };
        self.margin = -1.0;
        Some((offset + travel.straight * share, narrow))
    }

    fn measure(
        &mut self,
        narrow_phase: &mut NarrowPhase,
        old: &mut Vec<Patch>,
        [a, b]: [&RigidBody; 2],
        travel: Travel,
    ) {
        // Working about the first centre of mass keeps contacts as exact far from the origin as near it.
        let Some((offset, margin)) = self.meeting([a, b], travel) else { return self.patches.clear() };
        let ahead = if self.margin < 0.0 { 1.0 } else { 0.0 };
        let (pose_a, pose_b) = (a.pose_at(Vec3::ZERO, a.rotation), b.pose_at(offset, b.rotation));
        let (into_a, into_b) = (a.rotation.inverse(), b.rotation.inverse());
        old.clear();
        old.append(&mut self.patches);
        let manifolds = narrow_phase.collide(&a.shape, &pose_a, &b.shape, &pose_b, margin);
        self.patches.reserve_exact(manifolds.len());
        for manifold in manifolds {
            let mut patch = Patch::unused(manifold, Record::new(into_a.rotate(manifold.normal), ahead));
            patch.normal_in_b = into_b.rotate(manifold.normal);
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
    fn unused(manifold: &Manifold, normal: Record) -> Self {
        Self {
            normal,
            anchors_a: [Record::new(Vec3::ZERO, UNUSED); 4],
            points: manifold.points().len() as u32,
            ..Self::default()
        }
    }

    /// Keeps the points under a sphere or a capsule that has rolled on the other body. Left behind, they would push it on.
    fn roll(&mut self, [a, b]: [&RigidBody; 2]) {
        let (round, flat, outward) = if a.is_rounded { (a, b, 1.0) } else { (b, a, -1.0) };
        let into_flat = flat.rotation.inverse();
        let pose =
            Pose { position: into_flat.rotate(flat.offset_to(round)), rotation: into_flat * round.rotation };
        let mut normal_in_a = self.normal.xyz();
        let (turned, normal, own, other) = match a.is_rounded {
            true => (&mut normal_in_a, self.normal_in_b, &mut self.anchors_a, &mut self.anchors_b),
            false => (&mut self.normal_in_b, normal_in_a, &mut self.anchors_b, &mut self.anchors_a),
        };
        let old = std::mem::replace(turned, pose.rotation.inverse().rotate(normal));
        for (own, other) in own.iter_mut().zip(other).take(self.points as usize) {
            own.add((*turned - old) * (outward * round.rolling_radius));
            let slip = pose.to_world(own.xyz()) - other.xyz();
            other.add(slip - normal * normal.dot(slip));
        }
        self.normal = Record::new(normal_in_a, self.normal.w());
    }

    /// Each old force goes to the point of the same features, or else to the nearest: the load is
    /// still there when clipping renames a point, and dropping it would jolt a stack.
    fn inherit_forces(&mut self, old: &Self) {
        (self.friction, self.rolling, self.mean_force) = (old.friction, old.rolling, old.mean_force);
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
