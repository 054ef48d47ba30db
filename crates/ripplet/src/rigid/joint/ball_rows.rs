//! Plain ball joints on lanes.
//!
//! With arms r from each centre of mass to the anchor, C = (x_b + r_b) − (x_a + r_a) must be zero.
//! An impulse P on b, and −P on a, changes Ċ by K·P, where K = Σ (1/m + [r]×ᵀ I⁻¹ [r]×) over both.
//!
//! The anchors move on arcs, so the pass before positions move adds ½h·C̈ to Ċ. With the pass after, that is
//! RATTLE (Andersen 1983): a swinging joint neither drifts apart nor loses energy.

use super::outcome::{Outcome, arms, joints_of, prefetch_joints};
use super::rows::CLOSING_SPEED;
use super::softness;
use crate::rigid::Rigids;
use crate::rigid::ends::{ALWAYS_READ, End, Ends, Pair, SweptBodies};
use crate::rigid::moving::MovingBodies;
use crate::rigid::rows::{Batch, Ending, Members, Pass};
use crate::rigid::softness::Softness;
use crate::{Vec3, vec3};
use ripplet_compute::{Lanes, Real, Record, Simd, Sym3, Wide, gather, prefetch_bytes};
use std::mem::offset_of;

/// Bodies that have turned less than this since the step began, in radians, respond as they did then.
const SLIGHT_TURN: f32 = 0.03;
/// A response that is stale by a turn θ overshoots by about θ² times its condition number, which is huge for a small body on a
/// long arm. This is the most of that.
const MOST_OVERSHOOT: f32 = 0.01;

/// The fields are in the order in which the passes first need them, so that each reads one run of memory.
#[derive(Clone, Default)]
#[repr(C)]
pub(crate) struct BallBatch {
    ends: Ends,
    /// In the present substep.
    arms: [Vec3<Lanes>; 2],
    impulse: Vec3<Lanes>,
    mass: Sym3<Lanes>,
    gap: Vec3<Lanes>,
    /// C̈, from velocities that no warm start has disturbed.
    curving: Vec3<Lanes>,
    total_impulse: Vec3<Lanes>,
    /// As the step began.
    initial_arms: [Vec3<Lanes>; 2],
    initial_offset: Vec3<Lanes>,
    /// The square of the sine of half the turn that is slight.
    slight: Lanes,
    initial_inertia: [Sym3<Lanes>; 2],
}

#[inline(always)]
fn response<S: Simd>(end: &End<S>, r: Vec3<Wide<S>>) -> Sym3<Wide<S>> {
    let zero = r.x.constant(0.0);
    let cross = [vec3(zero, r.z, -r.y), vec3(-r.z, zero, r.x), vec3(r.y, -r.x, zero)];
    Sym3::from_diagonal(end.mobility) + end.inverse_inertia.congruent(cross)
}

impl BallBatch {
    #[inline(always)]
    fn place<S: Simd>(&mut self, offset: Vec3<Wide<S>>, arms: [Vec3<Wide<S>>; 2]) {
        self.arms = [arms[0].store(), arms[1].store()];
        self.gap = (offset + (arms[1] - arms[0])).store();
    }

    /// Returns about the condition number.
    #[inline(always)]
    fn weigh<S: Simd>(&mut self, (a, b): &Pair<S>, arms: [Vec3<Wide<S>>; 2]) -> Wide<S> {
        let mut k = response(a, arms[0]) + response(b, arms[1]);
        // Locked axes can make it singular.
        k.diagonal += Vec3::splat(k.diagonal.max_element() * 1e-5);
        let mass = k.inverse_or_zero();
        self.mass = mass.store();
        k.diagonal.max_element() * (mass.diagonal.x + mass.diagonal.y + mass.diagonal.z)
    }

    #[inline(always)]
    fn note_curving<S: Simd>(&mut self, simd: S, (a, b): &Pair<S>) {
        let (arm_a, arm_b) = (self.arms[0].load(simd), self.arms[1].load(simd));
        self.curving =
            (b.angular.cross(b.angular.cross(arm_b)) - a.angular.cross(a.angular.cross(arm_a))).store();
    }

    #[inline(always)]
    fn follow<S: Simd>(&mut self, simd: S, ends: &mut Pair<S>, bodies: &SweptBodies<'_>) {
        let ((shift_a, turn_a), (shift_b, turn_b)) =
            (self.ends.moved(simd, 0, bodies), self.ends.moved(simd, 1, bodies));

        let arms =
            [turn_a.rotate(self.initial_arms[0].load(simd)), turn_b.rotate(self.initial_arms[1].load(simd))];
        self.place(self.initial_offset.load(simd) + (shift_b - shift_a), arms);
        let half_turn = turn_a.xyz.length_squared().at_least(turn_b.xyz.length_squared());
        if half_turn.above(self.slight.load(simd)).bits() != 0 {
            self.ends.turn_inertias(simd, &self.initial_inertia, [turn_a, turn_b], ends);
            self.weigh(ends, arms);
        }
    }
}

impl Batch for BallBatch {
    fn ends(&mut self) -> &mut Ends {
        &mut self.ends
    }

    #[inline(always)]
    fn prefetch_items(next: &[Members], world: &Rigids<'_>) {
        prefetch_joints(next, world);
    }

    #[inline(always)]
    fn prefetch(&self, pass: Pass, next: &Self) {
        let end = match pass {
            Pass::WarmStart { .. } => offset_of!(Self, mass),
            Pass::Solve { .. } => offset_of!(Self, total_impulse),
            _ => offset_of!(Self, initial_inertia),
        };
        prefetch_bytes(std::ptr::from_ref(next).wrapping_byte_add(ALWAYS_READ), end - ALWAYS_READ);
    }

    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S, members: &Members, world: &Rigids<'_>, bodies: &MovingBodies) {
        let joints = joints_of(members, world);
        let (ends, placements) = self.ends.prepare(simd, bodies);
        let (offset, arms) =
            (placements[0].offset_to(&placements[1]), arms(simd, &joints, (&self.ends, &placements), bodies));
        self.place(offset, arms);
        let safe = self.weigh(&ends, arms).inverse_or_zero() * MOST_OVERSHOOT;
        self.slight = (safe.at_most(safe.constant(SLIGHT_TURN * SLIGHT_TURN)) * 0.25).store();
        (self.initial_arms, self.initial_offset, self.initial_inertia) =
            (self.arms, offset.store(), self.ends.inverse_inertia);
        self.impulse = gather(
            simd,
            #[inline(always)]
            |lane| Record::new(joints[lane].last_force, 0.0),
        )
        .0
        .store();
        self.total_impulse = Vec3::default();
        self.note_curving(simd, &ends);
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, pass: Pass, bodies: &SweptBodies<'_>) -> bool {
        let softness =
            if let Pass::Solve { h, resolution } = pass { softness(h, resolution) } else { Softness::RIGID };
        let mut ends = self.ends.read(simd, bodies);
        if let Pass::Relax { .. } = pass {
            self.follow(simd, &mut ends, bodies);
        }
        let ((a, b), arm_a, arm_b) = (&mut ends, self.arms[0].load(simd), self.arms[1].load(simd));
        let mut impulse = self.impulse.load(simd);
        let change;
        if let Pass::WarmStart { scale } = pass {
            impulse = impulse * scale;
            change = impulse;
        } else {
            let mut error = b.velocity_at(arm_b) - a.velocity_at(arm_a);
            if let Pass::Solve { h, .. } = pass {
                error += (self.gap.load(simd) * softness.rate).clamp_length(Wide::splat(simd, CLOSING_SPEED));
                error += self.curving.load(simd) * (0.5 * h);
            }
            change = (self.mass.load(simd) * error) * (softness.leak - 1.0) - impulse * softness.leak;
            impulse += change;
        }
        a.push(-change, change.cross(arm_a));
        b.push(change, arm_b.cross(change));
        self.ends.write(&ends, bodies);
        self.impulse = impulse.store();
        if let Pass::Relax { .. } = pass {
            self.note_curving(simd, &ends);
            self.total_impulse = (self.total_impulse.load(simd) + impulse).store();
        }
        false
    }

    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, members: &Members, world: &Rigids<'_>, ending: Ending) {
        let (none, gap) = (Vec3::ZERO.widen(simd), self.gap.load(simd).length());
        let (last, total) = ([self.impulse.load(simd), none], [self.total_impulse.load(simd), none]);
        Outcome { last, total, gap }.store(members, world, ending, |_, _| {});
    }
}
