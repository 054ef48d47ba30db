//! Ball joints on lanes.
//!
//! With arms r from each centre of mass to the anchor, C = (x_b + r_b) − (x_a + r_a) must be zero.
//! An impulse P on b, and −P on a, changes Ċ by K·P, where K = Σ (1/m + [r]×ᵀ I⁻¹ [r]×) over both.

use super::moving::MovingBodies;
use super::rows::{Batch, End, Ends, Pass, Source, SweptBodies, gather_from};
use super::softness::Softness;
use crate::world::State;
use crate::{Vec3, vec3};
use ripplet_compute::{Lanes, Real, Record, Simd, Sym3, Wide};

/// The joint's frequency times the substep, and its damping ratio.
const CYCLES_PER_SUBSTEP: f32 = 0.3;
const DAMPING_RATIO: f32 = 2.0;

#[derive(Clone, Default)]
pub(super) struct JointBatch {
    ends: Ends,
    /// As the step began.
    initial_arms: [Vec3<Lanes>; 2],
    initial_offset: Vec3<Lanes>,
    /// In the present substep.
    arms: [Vec3<Lanes>; 2],
    gap: Vec3<Lanes>,
    mass: Sym3<Lanes>,
    impulse: Vec3<Lanes>,
    total_impulse: Vec3<Lanes>,
}

#[inline(always)]
fn response<S: Simd>(end: &End<S>, r: Vec3<Wide<S>>) -> Sym3<Wide<S>> {
    let zero = r.x.constant(0.0);
    let cross = [vec3(zero, r.z, -r.y), vec3(-r.z, zero, r.x), vec3(r.y, -r.x, zero)];
    Sym3::from_diagonal(Vec3::splat(end.inverse_mass)) + end.inverse_inertia.congruent(cross)
}

impl JointBatch {
    #[inline(always)]
    fn place<S: Simd>(&mut self, a: &End<S>, b: &End<S>, offset: Vec3<Wide<S>>, arms: [Vec3<Wide<S>>; 2]) {
        self.arms = [arms[0].store(), arms[1].store()];
        self.gap = (offset + (arms[1] - arms[0])).store();
        self.mass = (response(a, arms[0]) + response(b, arms[1])).inverse_or_zero().store();
    }
}

impl Batch for JointBatch {
    fn ends(&mut self) -> &mut Ends {
        &mut self.ends
    }

    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S, sources: &[Source], state: &State, bodies: &MovingBodies) {
        let joint = |source: &Source| &state.joints[source.index as usize];
        let ((a, rotation_a), (b, rotation_b)) =
            (self.ends.initial(simd, 0, bodies), self.ends.initial(simd, 1, bodies));
        let (anchor_a, _) = gather_from(simd, sources, |source| Record::new(joint(source).anchors[0], 0.0));
        let (anchor_b, _) = gather_from(simd, sources, |source| Record::new(joint(source).anchors[1], 0.0));
        let (offset, _) = gather_from(simd, sources, |source| {
            let [a, b] = joint(source).bodies.map(|body| &state.bodies[body as usize]);
            Record::new(a.offset_to(b), 0.0)
        });
        self.place(&a, &b, offset, [rotation_a.rotate(anchor_a), rotation_b.rotate(anchor_b)]);
        (self.initial_arms, self.initial_offset) = (self.arms, offset.store());
        self.impulse =
            gather_from(simd, sources, |source| Record::new(joint(source).last_force, 0.0)).0.store();
        self.total_impulse = Vec3::default();
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, pass: Pass, bodies: &SweptBodies<'_>) {
        let softness = match pass {
            Pass::Bounce { .. } => return,
            Pass::Solve { h, resolution } => Softness::new(CYCLES_PER_SUBSTEP / resolution, DAMPING_RATIO, h),
            _ => Softness::RIGID,
        };
        let (mut a, mut b) = self.ends.read(simd, bodies);
        if let Pass::Relax { .. } = pass {
            let ((shift_a, turn_a), (shift_b, turn_b)) =
                (self.ends.moved(simd, 0, bodies), self.ends.moved(simd, 1, bodies));
            let arms = [
                turn_a.rotate(self.initial_arms[0].load(simd)),
                turn_b.rotate(self.initial_arms[1].load(simd)),
            ];
            self.place(&a, &b, self.initial_offset.load(simd) + (shift_b - shift_a), arms);
        }
        let (arm_a, arm_b) = (self.arms[0].load(simd), self.arms[1].load(simd));
        let mut impulse = self.impulse.load(simd);
        let change;
        if let Pass::WarmStart { scale } = pass {
            impulse = impulse * scale;
            change = impulse;
        } else {
            let error = b.velocity_at(arm_b) - a.velocity_at(arm_a) + self.gap.load(simd) * softness.rate;
            change = (self.mass.load(simd) * error) * (softness.leak - 1.0) - impulse * softness.leak;
            impulse += change;
        }
        a.push(-change, change.cross(arm_a));
        b.push(change, arm_b.cross(change));
        self.ends.write(&a, &b, bodies);
        self.impulse = impulse.store();
        if let Pass::Relax { .. } = pass {
            self.total_impulse = (self.total_impulse.load(simd) + impulse).store();
        }
    }

    fn store(&self, lane: usize, source: Source, state: &mut State, h: f32, dt: f32) {
        let forces = (self.impulse.lane(lane) / h, self.total_impulse.lane(lane) / dt);
        let joint = &mut state.joints[source.index as usize];
        (joint.last_force, joint.mean_force) = if forces.1.is_finite() { forces } else { Default::default() };
    }
}
