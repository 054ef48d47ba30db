//! The solvers for one chain, whose joints are from its base to its tip.

use super::{Ik, Reach, angle_about};
use crate::transform::rotation_by;
use crate::{Posture, Skeleton, Vec3};
use ripplet_compute::Real;

pub(super) type Pass = fn(&mut Ik, &Skeleton, &mut Posture, &[Reach]);

impl Ik {
    /// Aims a joint's own bone at a point.
    fn point_bone(&mut self, skeleton: &Skeleton, posture: &mut Posture, index: usize, at: Vec3) {
        let (joint, end) = (self.chain[index], self.point(self.chain[index + 1]));
        self.aim(skeleton, posture, joint, [end, at].map(|point| point - self.point(joint)));
    }

    fn point_tip(&mut self, skeleton: &Skeleton, posture: &mut Posture, index: usize, at: Vec3) {
        let (joint, tip) = (self.chain[index], self.point(self.chain[self.chain.len() - 1]));
        self.aim(skeleton, posture, joint, [tip, at].map(|point| point - self.point(joint)));
    }

    pub(super) fn stretch(&mut self, skeleton: &Skeleton, posture: &mut Posture, target: Vec3) {
        (0..self.chain.len() - 1).for_each(|index| self.point_bone(skeleton, posture, index, target));
    }

    pub(super) fn descend(&mut self, skeleton: &Skeleton, posture: &mut Posture, reaches: &[Reach]) {
        (0..self.chain.len() - 1)
            .rev()
            .for_each(|index| self.point_tip(skeleton, posture, index, reaches[0].target));
    }

    pub(super) fn draw_both_ways(&mut self, skeleton: &Skeleton, posture: &mut Posture, reaches: &[Reach]) {
        self.points.clear();
        self.points.resize(self.chain.len(), reaches[0].target);
        for index in (1..self.chain.len() - 1).rev() {
            let (own, next) = (self.point(self.chain[index]), self.points[index + 1]);
            self.points[index] =
                next + (own - next).normalize_or_zero() * (own - self.point(self.chain[index + 1])).length();
        }
        (0..self.chain.len() - 1)
            .for_each(|index| self.point_bone(skeleton, posture, index, self.points[index + 1]));
    }

    pub(super) fn bend_two_bones(
        &mut self,
        skeleton: &Skeleton,
        posture: &mut Posture,
        target: Vec3,
        pole: Vec3,
    ) {
        let [base, middle, tip] = [0, 1, 2].map(|index| self.chain[index]);
        let (start, upper, lower) =
            (self.point(base), self.point(middle) - self.point(base), self.point(tip) - self.point(middle));
        let axes = [upper.cross(lower), (pole - start).cross(upper), upper.perpendicular()];
        let usable = axes
            .into_iter()
            .map(Vec3::normalize_or_zero)
            .find(|axis| axis.cross(upper).length() > 0.999 * upper.length());
        let axis = self.hinge_axis(middle).or(usable).unwrap_or(Vec3::X);

        // The law of cosines, for the parts of the bones that are square to the axis. Of its two answers, a limit may allow one.
        let along = upper.dot(axis) * lower.dot(axis);
        let cosine = (0.5
            * ((target - start).length_squared() - upper.length_squared() - lower.length_squared())
            - along)
            / (axis.cross(upper).length() * axis.cross(lower).length()).at_least(1e-30);
        let (bend, now) = (libm::acosf(cosine.clamp(-1.0, 1.0)), angle_about(axis, upper, lower));
        let [same, opposite] = [now.signum(), -now.signum()]
            .map(|side| self.turned(posture, middle, rotation_by(axis * (side * bend - now))));
        let mut bend_to = |rotation| {
            self.set(skeleton, posture, middle, rotation);
            self.place(skeleton, posture);
            ((self.point(tip) - start).length() - (target - start).length()).abs()
        };
        if bend_to(same) <= bend_to(opposite) + 1e-4 * upper.length() {
            bend_to(same);
        }
        self.point_tip(skeleton, posture, 0, target);

        let line = (self.point(tip) - start).normalize_or_zero();
        let swivel = rotation_by(line * angle_about(line, self.point(middle) - start, pole - start));
        if line.cross(self.point(middle) - start).length() > 1e-4 * upper.length() {
            self.set(skeleton, posture, base, self.turned(posture, base, swivel));
            self.place(skeleton, posture);
            // A limit may have stopped the swivel askew, and the target comes before the pole.
            self.point_tip(skeleton, posture, 0, target);
        }
    }
}
