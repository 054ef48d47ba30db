//! Contact patches on lanes: a normal row for each point, and friction once for the patch.
//!
//! With arms r from each centre of mass and the normal n from a to b, a point's separation changes at
//! Ċ = n·(v_b − v_a) + (r_b × n)·ω_b − (r_a × n)·ω_a. The same Jacobian, applied to the displacements
//! since the step began, gives the separation in each substep with no new narrow phase.

mod impact;
mod overlap;

use super::contacts::{Contact, Patch, UNUSED};
use super::ends::{Ends, Pair, SweptBodies};
use super::friction::{Friction, Rolling};
use super::moving::MovingBodies;
use super::rows::{Batch, Ending, Pass, Source, gather_from};
use super::softness::Softness;
use crate::world::State;
use crate::{Vec3, vec3};
use impact::Restitution;
use ripplet_compute::{LANES, Lanes, Real, Record, Simd, Wide};

/// As [`Softness::new`] takes them. The rate is per substep of the island. Contacts with a fixed body are no stiffer,
/// or a stack would rock on them for ever.
const STIFFNESS: f32 = 1.3;
const RECOVERY: f32 = 0.12;
/// A load spreads through a stack one contact a pass. Overshooting a little spreads it faster, and stiffens
/// the contact by as much. The relaxing pass does not overshoot, so a lone contact still ends exact.
const OVER_RELAXATION: f32 = 1.3;
/// A contact pushes no faster than this, in m/s, since some of that speed stays in a crowd of bodies.
const PUSH_SPEED: f32 = 0.3;

/// How far a contact sinks, over the square of the substep, if its force would give the bodies 1 m/s².
pub(super) const GIVE_PER_ACCELERATION: f32 = 1.0 / (OVER_RELAXATION * STIFFNESS);

#[derive(Clone, Default)]
struct Point {
    /// r × n for each body.
    levers: [Vec3<Lanes>; 2],
    mass: Lanes,
    separation: Lanes,
    impulse: Lanes,
    distance_from_center: Lanes,
    initial_separation: Lanes,
}

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct ContactBatch {
    ends: Ends,
    /// The most points in any lane.
    count: usize,
    rolls: bool,
    bounces: bool,
    is_deep: bool,
    normal: Vec3<Lanes>,
    friction: Friction,
    total_impulse: Vec3<Lanes>,
    points: [Point; 4],
    rolling: Rolling,
    restitution: Restitution,
}

impl Point {
    #[inline(always)]
    fn velocity<S: Simd>(&self, simd: S, normal: Vec3<Wide<S>>, (a, b): &Pair<S>) -> Wide<S> {
        normal.dot(b.linear - a.linear) + self.levers[1].load(simd).dot(b.angular)
            - self.levers[0].load(simd).dot(a.angular)
    }

    #[inline(always)]
    fn push<S: Simd>(&self, simd: S, normal: Vec3<Wide<S>>, impulse: Wide<S>, (a, b): &mut Pair<S>) {
        a.push(normal * -impulse, self.levers[0].load(simd) * -impulse);
        b.push(normal * impulse, self.levers[1].load(simd) * impulse);
    }
}

impl ContactBatch {
    #[inline(always)]
    fn warm_start<S: Simd>(&mut self, simd: S, scale: f32, (a, b): &mut Pair<S>) {
        let normal = self.normal.load(simd);
        let friction = self.friction.impulse.load(simd) * scale;
        self.friction.impulse = friction.store();
        let mut impulse = self.friction.in_world(simd, normal, friction);
        let mut torque_a = self.friction.arms[0].load(simd).cross(impulse) + normal * friction.z;
        let mut torque_b = self.friction.arms[1].load(simd).cross(impulse) + normal * friction.z;
        for point in &mut self.points[..self.count] {
            let push = point.impulse.load(simd) * scale;
            point.impulse = push.store();
            impulse += normal * push;
            torque_a += point.levers[0].load(simd) * push;
            torque_b += point.levers[1].load(simd) * push;
        }
        if self.rolls {
            let torque = self.rolling.impulse.load(simd) * scale;
            (self.rolling.impulse, torque_a, torque_b) =
                (torque.store(), torque_a + torque, torque_b + torque);
        }
        a.push(-impulse, -torque_a);
        b.push(impulse, torque_b);
    }

    /// Returns the patch's whole impulse on the second body.
    #[inline(always)]
    fn solve<S: Simd, const RELAXES: bool>(
        &mut self,
        simd: S,
        h: f32,
        Softness { rate, leak }: Softness,
        ends: &mut Pair<S>,
    ) -> Vec3<Wide<S>> {
        let (normal, zero) = (self.normal.load(simd), Wide::splat(simd, 0.0));
        let mut loads = [zero; 2];
        for point in &mut self.points[..self.count] {
            let (separation, old) = (point.separation.load(simd), point.impulse.load(simd));
            // Across a gap the row only forbids closing more than the gap in this substep.
            let apart = separation.above(zero);
            let push = (separation * rate).at_least(zero - PUSH_SPEED);
            let bias = Wide::select(apart, separation * (1.0 / h), push);
            // Where the speed is capped the leak shrinks with it, so the contact is as stiff as before.
            let leak = if RELAXES { zero } else { (push / (separation * rate)).at_most(zero + 1.0) * leak };
            let mass = point.mass.load(simd);
            let mass = if RELAXES { mass } else { Wide::select(apart, mass, mass * OVER_RELAXATION) };
            let rigid = old - mass * (point.velocity(simd, normal, ends) + bias);
            let mut impulse = if RELAXES { rigid } else { rigid - rigid * leak.only(!apart) }.positive_part();
            if RELAXES && self.bounces {
                // Slowing an approach now would leave the next substep's impact less to reverse.
                impulse = Wide::select(apart, impulse.at_most(old), impulse);
            }
            point.impulse = impulse.store();
            point.push(simd, normal, impulse - old, ends);
            loads[0] += impulse;
            loads[1] += impulse * point.distance_from_center.load(simd);
        }
        if self.rolls {
            self.rolling.solve(simd, loads[0], ends);
        }
        let friction = self.friction.solve(simd, normal, self.friction.impulse.load(simd), loads, ends);
        self.friction.impulse = friction.store();
        normal * loads[0] + self.friction.in_world(simd, normal, friction)
    }

    #[inline(always)]
    fn update_separations<S: Simd>(&mut self, simd: S, bodies: &SweptBodies<'_>) {
        let ((shift_a, turn_a), (shift_b, turn_b)) =
            (self.ends.moved(simd, 0, bodies), self.ends.moved(simd, 1, bodies));
        let shift = self.normal.load(simd).dot(shift_b - shift_a);
        for point in &mut self.points[..self.count] {
            let half_turn =
                point.levers[1].load(simd).dot(turn_b.xyz) - point.levers[0].load(simd).dot(turn_a.xyz);
            point.separation = (point.initial_separation.load(simd) + shift + half_turn * 2.0).store();
        }
    }
}

impl Batch for ContactBatch {
    type Item = Contact;

    fn extra_passes(&self) -> [bool; 2] {
        [self.is_deep, self.bounces]
    }

    fn ends(&mut self) -> &mut Ends {
        &mut self.ends
    }

    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S, sources: &[Source], state: &State, bodies: &MovingBodies) {
        let contact = |source: &Source| &state.contacts.pairs[source.index as usize];
        let pair = |source: &Source| contact(source).bodies.map(|body| &state.bodies[body as usize]);
        let patches: [&Patch; LANES] = std::array::from_fn(|lane| {
            let source = &sources[lane.min(sources.len() - 1)];
            &contact(source).patches[source.part as usize]
        });
        let patches = &patches[..sources.len()];
        let (offset, size) = gather_from(simd, sources, |source| {
            let [a, b] = pair(source);
            Record::new(a.offset_to(b), a.radius.at_most(b.radius))
        });
        let (material, _) = gather_from(simd, sources, |source| {
            let [a, b] = pair(source);
            // Of two round bodies, it is the smaller that rolls on the other.
            let (small, large) =
                (a.rolling_radius.at_most(b.rolling_radius), a.rolling_radius.at_least(b.rolling_radius));
            let (radius, a, b) = (if small > 0.0 { small } else { large }, &a.traits, &b.traits);
            let lever = a.rolling_resistance.at_least(b.rolling_resistance) * radius;
            Record::new(vec3(a.friction * b.friction, a.restitution.at_least(b.restitution), lever), 0.0)
        });
        let (ends, [rotation_a, rotation_b]) = self.ends.prepare(simd, bodies);
        let (normal, ahead) = gather_from(simd, patches, |patch| patch.normal);
        let (normal, zero) = (rotation_a.rotate(normal), Wide::splat(simd, 0.0));
        let (ahead, linear_response) =
            (ahead.above(zero), normal.scale(normal).dot(ends.0.mobility + ends.1.mobility));
        self.normal = normal.store();
        self.count = patches.iter().map(|patch| patch.points as usize).max().unwrap_or(0);

        let mut arms = [[Vec3::splat(zero); 2]; 4];
        let mut nearest = zero.constant(UNUSED);
        for (index, point) in self.points[..self.count].iter_mut().enumerate() {
            let (anchor_a, measured) = gather_from(simd, patches, |patch| patch.anchors_a[index]);
            let (anchor_b, force) = gather_from(simd, patches, |patch| patch.anchors_b[index]);
            let (arm_a, arm_b) = (rotation_a.rotate(anchor_a), rotation_b.rotate(anchor_b));
            let separation = measured + normal.dot(offset + (arm_b - arm_a));
            // Both impulses act at one point, the lighter body's, so angular momentum is conserved. Bodies
            // that have yet to meet will be at one point when they do.
            let a_is_lighter = ends.0.inverse_mass.above(ends.1.inverse_mass);
            arms[index] = [
                Vec3::select(a_is_lighter | ahead, arm_a, arm_b + offset),
                Vec3::select(!a_is_lighter | ahead, arm_b, arm_a - offset),
            ];
            let (lever_a, lever_b) = (arms[index][0].cross(normal), arms[index][1].cross(normal));
            let response = linear_response
                + lever_a.dot(ends.0.inverse_inertia * lever_a)
                + lever_b.dot(ends.1.inverse_inertia * lever_b);
            point.levers = [lever_a.store(), lever_b.store()];
            // Locked axes can leave a row that hardly moves anything.
            let counts = measured.below(zero.constant(UNUSED))
                & response.above((ends.0.inverse_mass + ends.1.inverse_mass) * 1e-4);
            point.mass = response.inverse_or_zero().only(counts).store();
            (point.separation, point.initial_separation) = (separation.store(), separation.store());
            point.impulse = force.only(counts).store();
            nearest = nearest.at_most(separation);
        }

        self.is_deep = nearest.below(zero - overlap::DEEP).bits() != 0;

        // The centre of friction leaves out points that are well above the nearest.
        let (mut centers, mut total) = ([Vec3::splat(zero); 2], zero);
        let falloff = (size * 0.02).inverse_or_zero();
        for (point, arm) in self.points[..self.count].iter().zip(arms) {
            let weight = ((nearest - point.separation.load(simd)) * falloff + 1.0).positive_part();
            centers = [centers[0] + arm[0] * weight, centers[1] + arm[1] * weight];
            total += weight;
        }
        centers = [centers[0] * total.inverse_or_zero(), centers[1] * total.inverse_or_zero()];
        for (point, arm) in self.points[..self.count].iter_mut().zip(arms) {
            point.distance_from_center = (arm[0] - centers[0]).length().store();
        }
        self.friction.prepare(normal, centers, &ends);
        self.friction.coefficient = material.x.sqrt().store();
        let ((force, twist), tangent) =
            (gather_from(simd, patches, |patch| patch.friction), self.friction.tangent.load(simd));
        self.friction.impulse = vec3(force.dot(tangent), force.dot(normal.cross(tangent)), twist).store();

        self.total_impulse = Vec3::default();
        self.bounces = self.restitution.prepare(material.y, size, normal, state.gravity, &ends);
        self.rolls = material.z.above(zero).bits() != 0;
        if self.rolls {
            self.rolling.lever = material.z.store();
            self.rolling.impulse = gather_from(simd, patches, |patch| patch.rolling).0.store();
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, pass: Pass, bodies: &SweptBodies<'_>) -> bool {
        if let Pass::Impact { h } = pass {
            return self.bounces && self.bounce(simd, h, bodies);
        }
        if let Pass::Separate { time } = pass {
            if self.is_deep {
                self.separate(simd, time, bodies);
            }
            return false;
        }
        let mut ends = self.ends.read(simd, bodies);
        match pass {
            Pass::WarmStart { scale } => self.warm_start(simd, scale, &mut ends),
            Pass::Solve { h, resolution } => {
                let softness = Softness::new(STIFFNESS, RECOVERY / resolution, h, resolution);
                self.solve::<S, false>(simd, h, softness, &mut ends);
            }
            Pass::Separate { .. } | Pass::Impact { .. } => {}
            Pass::Relax { h } => {
                self.update_separations(simd, bodies);
                let impulse = self.solve::<S, true>(simd, h, Softness::RIGID, &mut ends);
                self.total_impulse = (self.total_impulse.load(simd) + impulse).store();
            }
        }
        self.ends.write(&ends, bodies);
        false
    }

    fn store(&self, lane: usize, contact: &mut Contact, part: usize, Ending { h, dt, .. }: Ending) {
        let patch = &mut contact.patches[part];
        let mean_force = self.total_impulse.lane(lane) * (1.0 / dt);
        // Forces from a body that turned non-finite must not reach the next step.
        let force = |impulse: f32| if mean_force.is_finite() { impulse * (1.0 / h) } else { 0.0 };
        for (anchor, point) in patch.anchors_b.iter_mut().zip(&self.points[..patch.points as usize]) {
            *anchor = Record::new(anchor.xyz(), force(point.impulse[lane]));
        }
        let (normal, tangent) = (self.normal.lane(lane), self.friction.tangent.lane(lane));
        let parts = self.friction.impulse.lane(lane);
        patch.friction =
            Record::new(tangent * force(parts.x) + normal.cross(tangent) * force(parts.y), force(parts.z));
        if self.rolls {
            patch.rolling = Record::new(self.rolling.impulse.lane(lane).to_array().map(force).into(), 0.0);
        }
        patch.mean_force = if mean_force.is_finite() { mean_force } else { Vec3::ZERO };
    }
}
