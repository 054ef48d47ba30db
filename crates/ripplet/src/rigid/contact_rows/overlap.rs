//! Moves bodies out of deep overlaps directly, so that they gain no speed by it.

use super::ContactBatch;
use crate::Vec3;
use crate::rigid::ends::SweptBodies;
use ripplet_compute::{Real, Simd, Wide};

ripplet_compute::shader!("overlap.wgsl", constants [DEEP, SPEED]);

/// The depth in metres beyond which a contact's own push would take too long.
pub(super) const DEEP: f32 = 0.03;
/// How fast such an overlap shrinks, in m/s. Across a crowd the speeds add up.
const SPEED: f32 = 1.0;

impl ContactBatch {
    /// `time` is from the start of the step to the end of this substep.
    #[inline(always)]
    pub(super) fn separate<S: Simd>(&mut self, simd: S, time: f32, bodies: &SweptBodies<'_>) {
        self.update_separations(simd, bodies);
        let (frame, zero) = (self.frame.load(simd), Wide::splat(simd, 0.0));
        // The rows that turn impulses into velocities turn these pushes into moves.
        let mut moves = self.ends.read(simd, bodies);
        let still = Vec3::splat(zero);
        (moves.0.linear, moves.0.angular, moves.1.linear, moves.1.angular) = (still, still, still, still);
        let mut pushes = [zero; 4];
        for _ in 0..4 {
            for (point, push) in self.points[..self.count].iter().zip(&mut pushes) {
                let wanted = (point.initial_separation.load(simd) + SPEED * time).at_most(zero - DEEP);
                let lacking =
                    wanted - point.separation.load(simd) - point.rate(simd, frame.rates(&moves).pressing);
                let is_deep = point.initial_separation.load(simd).below(zero - DEEP);
                let new = (*push + point.mass.load(simd) * lacking).positive_part().only(is_deep);
                frame.press(point.spread(simd, new - *push), &mut moves);
                *push = new;
            }
        }
        self.ends.displace(simd, 0, [moves.0.linear, moves.0.angular], bodies);
        self.ends.displace(simd, 1, [moves.1.linear, moves.1.angular], bodies);
    }
}
