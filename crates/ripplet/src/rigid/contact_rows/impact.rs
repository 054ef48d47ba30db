//! Restitution, as impacts between two bodies at a time.
//!
//! Before a substep is solved, a pair whose gap will close within it takes the impulse that reverses its
//! approach times e. That is too early by the time t to the impact, so each body is also moved by −Δv·t, and
//! ends the substep where an impact at t leaves it. The pass is repeated until nothing is struck, which
//! sends an impact along a row of balls one by one.

use super::ContactBatch;
use super::frame::Parts;
use crate::Vec3;
use crate::rigid::ends::{Pair, SweptBodies};
use crate::rigid::patch::UNUSED;
use ripplet_compute::{Lanes, Real, Simd, Wide};

ripplet_compute::shader!("impact.wgsl", constants [LEAST_SPEED, LEAST_FALL_TIME, HARD_IMPACT, ROUNDS]);

/// So that bodies come to rest, an impact bounces only if it is faster than this, in m/s, and faster than
/// gravity along the normal makes a body in this many seconds.
const LEAST_SPEED: f32 = 0.02;
const LEAST_FALL_TIME: f32 = 0.05;
/// An impact faster than this many radii a second is taken here even if it does not bounce. As an ordinary
/// contact, its impulse would start the next substep, and what was left of it would throw the body back.
const HARD_IMPACT: f32 = 40.0;
/// Rounds over a patch's points. With one, a box that lands flat would leave spinning.
const ROUNDS: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Restitution {
    coefficient: Lanes,
    least_speed: Lanes,
    /// The rate at which gravity draws the bodies together.
    fall: Lanes,
}

impl Restitution {
    /// `size` is the smaller body's radius. Returns whether any lane may have an impact in this step.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        coefficient: Wide<S>,
        size: Wide<S>,
        normal: Vec3<Wide<S>>,
        gravity: Vec3,
        (a, b): &Pair<S>,
    ) -> bool {
        let zero = size.constant(0.0);
        let (is_elastic, hard) = (coefficient.above(zero), (size * HARD_IMPACT).at_least(zero + 2.0));
        if (is_elastic | normal.dot(a.linear - b.linear).above(hard)).bits() == 0 {
            return false;
        }
        let pull = normal.x * gravity.x + normal.y * gravity.y + normal.z * gravity.z;
        self.coefficient = coefficient.store();
        self.least_speed =
            Wide::select(is_elastic, (pull.abs() * LEAST_FALL_TIME).at_least(zero + LEAST_SPEED), hard)
                .store();
        self.fall = (pull.only(a.inverse_mass.above(zero)) - pull.only(b.inverse_mass.above(zero))).store();
        true
    }
}

impl ContactBatch {
    /// Returns whether any lane was struck.
    #[inline(always)]
    pub(super) fn bounce<S: Simd>(&mut self, simd: S, h: f32, bodies: &SweptBodies<'_>) -> bool {
        self.update_separations(simd, bodies);
        let (frame, zero) = (self.frame.load(simd), Wide::splat(simd, 0.0));
        let (coefficient, least) =
            (self.restitution.coefficient.load(simd), self.restitution.least_speed.load(simd));
        let (before, points) = (self.ends.read(simd, bodies), &self.points[..self.count]);
        let (mut speeds, mut times, mut first) = ([zero; 4], [zero; 4], zero.constant(UNUSED));
        for (index, point) in points.iter().enumerate() {
            speeds[index] = -point.rate(simd, frame.rates(&before).pressing);
            let strikes = speeds[index].above(least) & point.mass.load(simd).above(zero);
            times[index] = Wide::select(
                strikes,
                point.separation.load(simd).positive_part() / speeds[index],
                zero.constant(UNUSED),
            );
            first = first.at_most(times[index]);
        }
        let struck = first.below(zero.constant(h));
        if struck.bits() == 0 {
            return false;
        }

        // A substep's velocity is that of its middle, so gravity's share is taken out before the reversal.
        let (time, mut ends) = (first.only(struck), before);
        let lag = self.restitution.fall.load(simd) * (time - 0.5 * h);
        let mut impulses = [zero; 4];
        for _ in 0..ROUNDS {
            for (index, point) in points.iter().enumerate() {
                let slack = point.distance_from_center.load(simd) * 0.02;
                let is_level = struck
                    & !((times[index] - time) * speeds[index]).above(slack)
                    & speeds[index].above(least);
                let target = (coefficient * (speeds[index] + lag) + lag).positive_part();
                let excess = point.rate(simd, frame.rates(&ends).pressing) - target;
                let impulse =
                    (impulses[index] - point.mass.load(simd) * excess).positive_part().only(is_level);
                frame.press(point.spread(simd, impulse - impulses[index]), &mut ends);
                impulses[index] = impulse;
            }
        }
        let mut loads = [zero; 2];
        for (point, impulse) in points.iter().zip(impulses) {
            loads = [loads[0] + impulse, loads[1] + impulse * point.distance_from_center.load(simd)];
        }
        let mut friction = Vec3::splat(zero);
        for _ in 0..ROUNDS {
            let new = self.friction.solve(simd, frame.rates(&ends).sliding, friction, loads);
            frame.push(
                frame.in_world(Parts { pressing: Vec3::splat(zero), sliding: new - friction }),
                &mut ends,
            );
            friction = new;
        }
        self.add_to_total(simd, loads[0], friction);

        for (end, (old, new)) in [(&before.0, &ends.0), (&before.1, &ends.1)].into_iter().enumerate() {
            self.ends.displace(
                simd,
                end,
                [(old.linear - new.linear) * time, (old.angular - new.angular) * time],
                bodies,
            );
        }
        self.ends.write(&ends, bodies);
        true
    }
}
