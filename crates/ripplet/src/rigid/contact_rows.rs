//! Contact patches on lanes: a normal row for each point, and friction once for the patch.
//!
//! With arms r from each centre of mass and the normal n from a to b, a point's separation changes at
//! Ċ = n·(v_b − v_a) + (r_b × n)·ω_b − (r_a × n)·ω_a. The same Jacobian, applied to the displacements
//! since the step began, gives the separation in each substep with no new narrow phase.
//!
//! Friction acts at the patch's centre, within a disc of radius μ·Σλ so that it is the same in every
//! direction, and as a torque about the normal of at most μ·Σ(λ·distance from the centre).

use super::contacts::{Patch, UNUSED};
use super::moving::MovingBodies;
use super::rows::{Batch, End, Ends, Pass, Source, SweptBodies, gather_from};
use super::softness::Softness;
use crate::world::State;
use crate::{Vec3, vec3};
use ripplet_compute::{LANES, Lanes, Mask, Real, Record, Simd, Wide};

/// The contact's frequency times the substep, and its damping ratio.
const CYCLES_PER_SUBSTEP: f32 = 0.125;
const DAMPING_RATIO: f32 = 10.0;
/// Overlapping bodies part no faster than this, in m/s.
const PUSH_SPEED: f32 = 2.0;
/// Slower impacts do not bounce, so that bodies come to rest. In m/s.
const BOUNCE_SPEED: f32 = 0.5;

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
struct Friction {
    coefficient: Lanes,
    tangent: Vec3<Lanes>,
    arms: [Vec3<Lanes>; 2],
    /// The inverse of the 2 × 2 response in the tangent plane: its diagonal, then the entry off it.
    mass: Vec3<Lanes>,
    twist_mass: Lanes,
    /// Along the two tangents, then about the normal.
    impulse: Vec3<Lanes>,
}

#[derive(Clone, Default)]
struct Restitution {
    coefficient: Lanes,
    /// The rate at which gravity draws the bodies together.
    fall: Lanes,
    /// The normal velocity and the separation of each point before the patch first pushed.
    approach: [(Lanes, Lanes); 4],
}

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct ContactBatch {
    ends: Ends,
    normal: Vec3<Lanes>,
    friction: Friction,
    points: [Point; 4],
    total_impulse: Vec3<Lanes>,
    /// The most points in any lane.
    count: usize,
    bounces: bool,
    restitution: Restitution,
}

type Ends2<S> = (End<S>, End<S>);

impl Point {
    #[inline(always)]
    fn velocity<S: Simd>(&self, simd: S, normal: Vec3<Wide<S>>, (a, b): &Ends2<S>) -> Wide<S> {
        normal.dot(b.linear - a.linear) + self.levers[1].load(simd).dot(b.angular)
            - self.levers[0].load(simd).dot(a.angular)
    }

    #[inline(always)]
    fn push<S: Simd>(&self, simd: S, normal: Vec3<Wide<S>>, impulse: Wide<S>, (a, b): &mut Ends2<S>) {
        a.push(normal * -impulse, self.levers[0].load(simd) * -impulse);
        b.push(normal * impulse, self.levers[1].load(simd) * impulse);
    }
}

impl Friction {
    #[inline(always)]
    fn prepare<S: Simd>(&mut self, normal: Vec3<Wide<S>>, arms: [Vec3<Wide<S>>; 2], (a, b): &Ends2<S>) {
        let tangent = normal.perpendicular();
        let other = normal.cross(tangent);
        let linear = a.inverse_mass + b.inverse_mass;
        let (mut response, mut twist) = (vec3(linear, linear, linear.constant(0.0)), linear.constant(0.0));
        for (end, arm) in [(a, arms[0]), (b, arms[1])] {
            let (first, second) = (arm.cross(tangent), arm.cross(other));
            let turned = end.inverse_inertia * second;
            response += vec3(first.dot(end.inverse_inertia * first), second.dot(turned), first.dot(turned));
            twist += normal.dot(end.inverse_inertia * normal);
        }
        let scale = (response.x * response.y - response.z * response.z).inverse_or_zero();
        self.mass = (vec3(response.y, response.x, -response.z) * scale).store();
        self.twist_mass = twist.inverse_or_zero().store();
        (self.tangent, self.arms) = (tangent.store(), [arms[0].store(), arms[1].store()]);
    }

    /// The impulse in the world, from its parts along the tangents.
    #[inline(always)]
    fn in_world<S: Simd>(&self, simd: S, normal: Vec3<Wide<S>>, parts: Vec3<Wide<S>>) -> Vec3<Wide<S>> {
        let tangent = self.tangent.load(simd);
        tangent * parts.x + normal.cross(tangent) * parts.y
    }

    /// The impulse that stops sliding and twisting, within what `load` and `twist_load` can hold.
    #[inline(always)]
    fn solve<S: Simd>(
        &self,
        simd: S,
        normal: Vec3<Wide<S>>,
        loads: [Wide<S>; 2],
        (a, b): &Ends2<S>,
    ) -> Vec3<Wide<S>> {
        let (tangent, mass, old) = (self.tangent.load(simd), self.mass.load(simd), self.impulse.load(simd));
        let slip = b.velocity_at(self.arms[1].load(simd)) - a.velocity_at(self.arms[0].load(simd));
        let (u, v) = (slip.dot(tangent), slip.dot(normal.cross(tangent)));
        let sticking =
            vec3(old.x - (mass.x * u + mass.z * v), old.y - (mass.z * u + mass.y * v), u.constant(0.0));
        let coefficient = self.coefficient.load(simd);
        let (limit, twist_limit) = (coefficient * loads[0], coefficient * loads[1]);
        // Clamping an impulse from the full mass would turn it off the line of slip; a scalar mass does not.
        let least = mass.x.at_most(mass.y) * 0.5;
        let sliding = vec3(old.x - least * u, old.y - least * v, sticking.z).clamp_length(limit);
        let held = Vec3::select(sticking.length_squared().above(limit * limit), sliding, sticking);
        let twist = old.z - self.twist_mass.load(simd) * normal.dot(b.angular - a.angular);
        vec3(held.x, held.y, twist.at_most(twist_limit).at_least(-twist_limit))
    }
}

impl ContactBatch {
    #[inline(always)]
    fn warm_start<S: Simd>(&mut self, simd: S, scale: f32, (a, b): &mut Ends2<S>) {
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
        a.push(-impulse, -torque_a);
        b.push(impulse, torque_b);
    }

    /// Returns the patch's whole impulse on the second body.
    #[inline(always)]
    fn solve<S: Simd>(
        &mut self,
        simd: S,
        h: f32,
        softness: [Softness; 2],
        ends: &mut Ends2<S>,
    ) -> Vec3<Wide<S>> {
        let (normal, zero) = (self.normal.load(simd), Wide::splat(simd, 0.0));
        let both_move = ends.0.inverse_mass.at_most(ends.1.inverse_mass).above(zero);
        let rate = Wide::select(both_move, zero.constant(softness[0].rate), zero.constant(softness[1].rate));
        let leak = Wide::select(both_move, zero.constant(softness[0].leak), zero.constant(softness[1].leak));
        let mut loads = [zero; 2];
        for point in &mut self.points[..self.count] {
            let (separation, old) = (point.separation.load(simd), point.impulse.load(simd));
            // Across a gap the row only forbids closing more than the gap in this substep.
            let apart = separation.above(zero);
            let bias =
                Wide::select(apart, separation * (1.0 / h), (separation * rate).at_least(zero - PUSH_SPEED));
            let rigid = old - point.mass.load(simd) * (point.velocity(simd, normal, ends) + bias);
            let impulse = (rigid - rigid * leak.only(!apart)).positive_part();
            point.impulse = impulse.store();
            point.push(simd, normal, impulse - old, ends);
            loads[0] += impulse;
            loads[1] += impulse * point.distance_from_center.load(simd);
        }
        let friction = self.friction.solve(simd, normal, loads, ends);
        let change = friction - self.friction.impulse.load(simd);
        self.friction.impulse = friction.store();
        let (push, twist) = (self.friction.in_world(simd, normal, change), normal * change.z);
        ends.0.push(-push, push.cross(self.friction.arms[0].load(simd)) - twist);
        ends.1.push(push, self.friction.arms[1].load(simd).cross(push) + twist);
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

    #[inline(always)]
    fn has_pushed<S: Simd>(&self, simd: S) -> Mask<S> {
        self.total_impulse.load(simd).length_squared().above(Wide::splat(simd, 0.0))
    }

    #[inline(always)]
    fn note_approach<S: Simd>(&mut self, simd: S, ends: &Ends2<S>) {
        let (normal, pushed) = (self.normal.load(simd), self.has_pushed(simd));
        for (point, (speed, gap)) in self.points[..self.count].iter().zip(&mut self.restitution.approach) {
            *speed = Wide::select(pushed, speed.load(simd), point.velocity(simd, normal, ends)).store();
            *gap = Wide::select(pushed, gap.load(simd), point.separation.load(simd)).store();
        }
    }

    /// Sends the points that were struck back at the restitution times their speed of impact.
    ///
    /// The velocity that moves a body through a substep is that of the substep's middle, so the speed
    /// at its end is more by ½·g·h. The fall through the last gap adds to that.
    #[inline(always)]
    fn bounce<S: Simd>(&mut self, simd: S, h: f32, ends: &mut Ends2<S>) {
        let (normal, zero) = (self.normal.load(simd), Wide::splat(simd, 0.0));
        let coefficient = self.restitution.coefficient.load(simd);
        let active = self.has_pushed(simd) & coefficient.above(zero);
        let mut nearest = zero.constant(UNUSED);
        for point in &self.points[..self.count] {
            nearest = nearest.at_most(point.separation.load(simd));
        }
        let (mut targets, fall) = ([zero; 4], self.restitution.fall.load(simd));
        for (target, (speed, gap)) in targets.iter_mut().zip(&self.restitution.approach) {
            let speed = fall * (0.5 * h) - speed.load(simd);
            let impact = (speed * speed + fall * gap.load(simd).positive_part() * 2.0).positive_part().sqrt();
            *target = coefficient * impact + fall * (0.5 * h);
        }
        let mut impulses = [zero; 4];
        // Several rounds, or a box that lands flat would leave spinning.
        for _ in 0..8 {
            for (index, point) in self.points[..self.count].iter().enumerate() {
                let approach = self.restitution.approach[index].0.load(simd);
                let level = nearest + point.distance_from_center.load(simd) * 0.02;
                let struck =
                    active & approach.below(zero - BOUNCE_SPEED) & !point.separation.load(simd).above(level);
                let excess = point.velocity(simd, normal, ends) - targets[index];
                let impulse = (impulses[index] - point.mass.load(simd) * excess).positive_part().only(struck);
                point.push(simd, normal, impulse - impulses[index], ends);
                impulses[index] = impulse;
            }
        }
        let total = impulses[0] + impulses[1] + impulses[2] + impulses[3];
        self.total_impulse = (self.total_impulse.load(simd) + normal * total).store();
    }
}

impl Batch for ContactBatch {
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
            Record::new(vec3(a.friction * b.friction, a.restitution.at_least(b.restitution), 0.0), 0.0)
        });
        let ((a, rotation_a), (b, rotation_b)) =
            (self.ends.initial(simd, 0, bodies), self.ends.initial(simd, 1, bodies));
        let ends = (a, b);
        let normal = rotation_a.rotate(gather_from(simd, patches, |patch| patch.normal).0);
        let zero = Wide::splat(simd, 0.0);
        self.normal = normal.store();
        self.count = patches.iter().map(|patch| patch.points as usize).max().unwrap_or(0);

        let mut arms = [Vec3::splat(zero); 4];
        let mut nearest = zero.constant(UNUSED);
        for (index, point) in self.points[..self.count].iter_mut().enumerate() {
            let (anchor_a, measured) = gather_from(simd, patches, |patch| patch.anchors_a[index]);
            let (anchor_b, force) = gather_from(simd, patches, |patch| patch.anchors_b[index]);
            let (arm_a, arm_b) = (rotation_a.rotate(anchor_a), rotation_b.rotate(anchor_b));
            let separation = measured + normal.dot(offset + (arm_b - arm_a));
            // Both impulses act at one point, the lighter body's, so angular momentum is conserved.
            arms[index] = Vec3::select(ends.0.inverse_mass.above(ends.1.inverse_mass), arm_a, arm_b + offset);
            let (lever_a, lever_b) = (arms[index].cross(normal), (arms[index] - offset).cross(normal));
            let response = ends.0.inverse_mass
                + ends.1.inverse_mass
                + lever_a.dot(ends.0.inverse_inertia * lever_a)
                + lever_b.dot(ends.1.inverse_inertia * lever_b);
            point.levers = [lever_a.store(), lever_b.store()];
            point.mass = response.inverse_or_zero().only(measured.below(zero.constant(UNUSED))).store();
            (point.separation, point.initial_separation) = (separation.store(), separation.store());
            point.impulse = force.store();
            nearest = nearest.at_most(separation);
        }

        // The centre of friction leaves out points that are well above the nearest.
        let (mut center, mut total) = (Vec3::splat(zero), zero);
        let falloff = (size * 0.02).inverse_or_zero();
        for (point, arm) in self.points[..self.count].iter().zip(arms) {
            let weight = ((nearest - point.separation.load(simd)) * falloff + 1.0).positive_part();
            center += arm * weight;
            total += weight;
        }
        center = center * total.inverse_or_zero();
        for (point, arm) in self.points[..self.count].iter_mut().zip(arms) {
            point.distance_from_center = (arm - center).length().store();
        }
        self.friction.prepare(normal, [center, center - offset], &ends);
        self.friction.coefficient = material.x.sqrt().store();
        let ((force, twist), tangent) =
            (gather_from(simd, patches, |patch| patch.friction), self.friction.tangent.load(simd));
        self.friction.impulse = vec3(force.dot(tangent), force.dot(normal.cross(tangent)), twist).store();

        self.total_impulse = Vec3::default();
        self.bounces = material.y.above(zero).bits() != 0;
        if self.bounces {
            let pull = normal.dot(state.gravity.widen(simd));
            let fall =
                pull.only(ends.0.inverse_mass.above(zero)) - pull.only(ends.1.inverse_mass.above(zero));
            (self.restitution.coefficient, self.restitution.fall) = (material.y.store(), fall.store());
            self.note_approach(simd, &ends);
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, pass: Pass, bodies: &SweptBodies<'_>) {
        if matches!(pass, Pass::Bounce { .. }) && !self.bounces {
            return;
        }
        let mut ends = self.ends.read(simd, bodies);
        match pass {
            Pass::WarmStart { scale } => self.warm_start(simd, scale, &mut ends),
            Pass::Bounce { h } => self.bounce(simd, h, &mut ends),
            Pass::Solve { h, .. } | Pass::Relax { h } => {
                let softness = if let Pass::Solve { resolution, .. } = pass {
                    // A fixed body does not give way, so its contacts can be twice as quick.
                    [1.0, 2.0]
                        .map(|times| Softness::new(times * CYCLES_PER_SUBSTEP / resolution, DAMPING_RATIO, h))
                } else {
                    self.update_separations(simd, bodies);
                    [Softness::RIGID; 2]
                };
                let impulse = self.solve(simd, h, softness, &mut ends);
                if let Pass::Relax { .. } = pass {
                    self.total_impulse = (self.total_impulse.load(simd) + impulse).store();
                    if self.bounces {
                        self.note_approach(simd, &ends);
                    }
                }
            }
        }
        self.ends.write(&ends.0, &ends.1, bodies);
    }

    fn store(&self, lane: usize, source: Source, state: &mut State, h: f32, dt: f32) {
        let patch = &mut state.contacts.pairs[source.index as usize].patches[source.part as usize];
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
        patch.mean_force = if mean_force.is_finite() { mean_force } else { Vec3::ZERO };
    }
}
