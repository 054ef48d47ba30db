//! Inverse kinematics. Only rotations change, so bones keep their lengths.

mod chains;
mod jacobian;

use crate::error::{Result, require};
use crate::transform::rotation_by;
use crate::{Limit, Posture, Quat, Skeleton, Transform, Vec3, arc, vec3};
use ripplet_compute::Real;

/// A joint that should come to a point, and the highest joint that may turn for that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    /// Above the tip.
    pub base: usize,
    /// It does not turn itself.
    pub tip: usize,
    /// In the skeleton's own frame.
    pub target: Vec3,
}

/// Solvers, with their settings and their memory. Each returns the distance that is left.
///
/// A chain points straight at a target that is too far, as its limits allow. Any other target that it cannot reach leaves it
/// as near as it came from where it started. A joint outside its limit is brought within it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ik {
    /// By joint. Those past its end are free.
    pub limits: Vec<Option<Limit>>,
    /// The distance that counts as reached, as a share of the chain's length.
    pub tolerance: f32,
    /// The most passes over a chain.
    pub iterations: u32,
    /// Limits can stall a chain, and the Jacobian then goes on from where it is. If it is trapped, that starts from up to so many
    /// other postures. That may make it jump, so take zero for a target that moves a little at a time.
    pub retries: u32,
    /// The joints that take part, each after its parent, and where they are.
    chain: Vec<usize>,
    placed: Vec<Transform>,
    points: Vec<Vec3>,
    kept: Posture,
    system: jacobian::System,
}

impl Default for Ik {
    fn default() -> Self {
        let (limits, chain, placed, points, kept, system) = Default::default();
        Self { limits, tolerance: 1e-3, iterations: 100, retries: 16, chain, placed, points, kept, system }
    }
}

impl Reach {
    /// The joints that turn, from the tip's parent up to the base.
    fn joints(self, skeleton: &Skeleton) -> impl Iterator<Item = usize> {
        let above = skeleton.lineage(self.base).nth(1);
        skeleton.lineage(self.tip).skip(1).take_while(move |&joint| Some(joint) != above)
    }
}

impl Ik {
    /// Bends the two joints above `tip` in closed form, with the middle one towards `pole`. If that is a hinge, it bends about its own axis.
    pub fn two_bone(
        &mut self,
        skeleton: &Skeleton,
        posture: &mut Posture,
        tip: usize,
        target: Vec3,
        pole: Vec3,
    ) -> Result<f32> {
        let base = skeleton.lineage(tip).nth(2);
        require(base.is_some() && pole.is_finite(), || {
            format!("joint {tip} needs two joints above it, and a finite pole")
        })?;
        let reach = [Reach { base: base.unwrap_or(0), tip, target }];
        self.begin(skeleton, posture, &reach)?;
        self.bend_two_bones(skeleton, posture, target, pole);
        // The closed form does not know of a limit on the upper joint.
        if self.limit(reach[0].base).is_some() {
            self.iterate(skeleton, posture, &reach, Self::step_by_jacobian, self.span(skeleton, &reach));
        }
        Ok(self.miss(&reach))
    }

    /// Cyclic coordinate descent: each joint in turn, from the tip up, swings the tip towards the target. It curls the end most.
    pub fn ccd(&mut self, skeleton: &Skeleton, posture: &mut Posture, reach: Reach) -> Result<f32> {
        self.solve(skeleton, posture, &[reach], Self::descend)
    }

    /// FABRIK (Aristidou and Lasenby 2011): the joints are drawn from the target, and then from the base. It spreads the bend.
    pub fn fabrik(&mut self, skeleton: &Skeleton, posture: &mut Posture, reach: Reach) -> Result<f32> {
        self.solve(skeleton, posture, &[reach], Self::draw_both_ways)
    }

    /// Damped least squares, for any number of tips, whose chains may share joints.
    pub fn jacobian(&mut self, skeleton: &Skeleton, posture: &mut Posture, reaches: &[Reach]) -> Result<f32> {
        self.solve(skeleton, posture, reaches, Self::step_by_jacobian)
    }

    fn begin(&mut self, skeleton: &Skeleton, posture: &mut Posture, reaches: &[Reach]) -> Result<()> {
        require(posture.joints.len() == skeleton.joints().len(), || {
            "the posture is of another skeleton".into()
        })?;
        for &Reach { base, tip, target } in reaches {
            require(skeleton.lineage(tip).skip(1).any(|joint| joint == base), || {
                format!("joint {base} is not above joint {tip}")
            })?;
            require(target.is_finite(), || format!("the target of joint {tip} is not finite"))?;
        }
        let takes_part = |&joint: &usize| {
            reaches.iter().any(|reach| reach.tip == joint || reach.joints(skeleton).any(|own| own == joint))
        };
        self.chain.clear();
        self.chain.extend(skeleton.order().iter().copied().filter(takes_part));
        self.placed.resize(posture.joints.len(), Transform::IDENTITY);
        for joint in reaches.iter().flat_map(|reach| reach.joints(skeleton)) {
            self.set(skeleton, posture, joint, posture.joints[joint].rotation);
        }
        self.place(skeleton, posture);
        Ok(())
    }

    fn solve(
        &mut self,
        skeleton: &Skeleton,
        posture: &mut Posture,
        reaches: &[Reach],
        pass: chains::Pass,
    ) -> Result<f32> {
        self.begin(skeleton, posture, reaches)?;
        let length = self.span(skeleton, reaches);
        if let [reach] = reaches
            && (reach.target - self.point(reach.base)).length() >= length
        {
            return Ok(self.strain(skeleton, posture, *reach, pass, length));
        }
        let miss = self.iterate(skeleton, posture, reaches, pass, length);
        if miss <= self.tolerance * length {
            return Ok(miss);
        }
        self.kept.set(posture);
        for retry in 0..=self.retries {
            match retry {
                0 => self.nudge(skeleton, posture, reaches),
                _ => self.scatter(skeleton, posture, reaches, retry),
            }
            let miss = self.iterate(skeleton, posture, reaches, Self::step_by_jacobian, length);
            if miss <= self.tolerance * length {
                return Ok(miss);
            }
        }
        posture.set(&self.kept);
        Ok(miss)
    }

    /// The length of the longest chain.
    fn span(&self, skeleton: &Skeleton, reaches: &[Reach]) -> f32 {
        let span = |reach: &Reach| {
            let ends = reach.joints(skeleton).zip(skeleton.lineage(reach.tip));
            ends.map(|(above, below)| (self.point(above) - self.point(below)).length()).sum::<f32>()
        };
        reaches.iter().map(span).fold(0.0, f32::at_least)
    }

    /// For a target that is too far. With limits, pointing each bone at it may leave the tip further off than the solver would.
    fn strain(
        &mut self,
        skeleton: &Skeleton,
        posture: &mut Posture,
        reach: Reach,
        pass: chains::Pass,
        length: f32,
    ) -> f32 {
        let is_limited = reach.joints(skeleton).any(|joint| self.limit(joint).is_some());
        let solved =
            if is_limited { self.iterate(skeleton, posture, &[reach], pass, length) } else { f32::INFINITY };
        self.kept.set(posture);
        self.stretch(skeleton, posture, reach.target);
        if solved < self.miss(&[reach]) {
            posture.set(&self.kept);
            self.place(skeleton, posture);
        }
        self.miss(&[reach])
    }

    /// Bends every joint a little. A straight chain has no way to start towards a target on its own line.
    fn nudge(&mut self, skeleton: &Skeleton, posture: &mut Posture, reaches: &[Reach]) {
        for joint in reaches.iter().flat_map(|reach| reach.joints(skeleton)) {
            let axis =
                self.limit(joint).filter(|limit| limit.swing == 0.0).map_or(vec3(0.6, 0.48, 0.64), |limit| {
                    limit.axis * (limit.twist[0] + limit.twist[1]).signum()
                });
            self.set(skeleton, posture, joint, posture.joints[joint].rotation * rotation_by(axis * 0.02));
        }
        self.place(skeleton, posture);
    }

    fn iterate(
        &mut self,
        skeleton: &Skeleton,
        posture: &mut Posture,
        reaches: &[Reach],
        pass: chains::Pass,
        length: f32,
    ) -> f32 {
        self.system.begin(length, posture.joints.len());
        for _ in 0..self.iterations {
            if self.miss(reaches) <= self.tolerance * length {
                break;
            }
            pass(self, skeleton, posture, reaches);
        }
        self.miss(reaches)
    }

    /// Puts the joints in a posture that depends on the number alone.
    fn scatter(&mut self, skeleton: &Skeleton, posture: &mut Posture, reaches: &[Reach], number: u32) {
        for joint in reaches.iter().flat_map(|reach| reach.joints(skeleton)) {
            let [a, b, c, d] = [1.0, 2.0, 3.0, 4.0].map(|part| {
                libm::sin(1e3 * (part * f64::from(number) + joint as f64 * 0.37 + 1.0).sqrt() * part) as f32
            });
            let change = match self.limit(joint) {
                Some(limit @ Limit { axis, swing, twist: [low, high] }) => limit.rotation(
                    axis.cross(vec3(a, b, c)) * swing.at_most(3.0),
                    0.5 * (low + high + d * (high - low)),
                ),
                None => rotation_by(vec3(a, b, c)),
            };
            self.set(skeleton, posture, joint, skeleton.rest().joints[joint].rotation * change);
        }
        self.place(skeleton, posture);
    }

    fn limit(&self, joint: usize) -> Option<Limit> {
        self.limits.get(joint).copied().flatten()
    }

    /// In the skeleton's frame.
    fn hinge_axis(&self, joint: usize) -> Option<Vec3> {
        self.limit(joint)
            .filter(|limit| limit.swing == 0.0)
            .map(|limit| self.placed[joint].rotation.rotate(limit.axis))
    }

    fn point(&self, joint: usize) -> Vec3 {
        self.placed[joint].translation
    }

    fn miss(&self, reaches: &[Reach]) -> f32 {
        reaches.iter().map(|reach| (reach.target - self.point(reach.tip)).length()).fold(0.0, f32::at_least)
    }

    fn place(&mut self, skeleton: &Skeleton, posture: &Posture) {
        for (index, &joint) in self.chain.iter().enumerate() {
            let parent = skeleton.joints()[joint]
                .parent
                .filter(|parent| self.chain[..index].iter().rev().any(|other| other == parent));
            self.placed[joint] = parent
                .map_or_else(|| skeleton.above(posture, joint), |parent| self.placed[parent])
                * posture.joints[joint];
        }
    }

    /// Gives a joint a rotation in its parent, within its limit.
    fn set(&self, skeleton: &Skeleton, posture: &mut Posture, joint: usize, rotation: Quat) {
        let rest = skeleton.rest().joints[joint].rotation;
        let allowed = self
            .limit(joint)
            .map_or(rotation, |limit| rest * limit.clamp(rest.inverse() * rotation))
            .normalize();
        if allowed.is_finite() {
            posture.joints[joint].rotation = allowed;
        }
    }

    /// The rotation in its parent that a joint would have after a turn in the skeleton's frame.
    fn turned(&self, posture: &Posture, joint: usize, turn: Quat) -> Quat {
        posture.joints[joint].rotation
            * self.placed[joint].rotation.inverse()
            * turn
            * self.placed[joint].rotation
    }

    /// Turns a joint so that what was in one direction from it comes as near as it may to another.
    fn aim(&mut self, skeleton: &Skeleton, posture: &mut Posture, joint: usize, [from, to]: [Vec3; 2]) {
        let turn = match self.hinge_axis(joint) {
            Some(axis) => rotation_by(axis * angle_about(axis, from, to)),
            None => arc(from, to),
        };
        self.set(skeleton, posture, joint, self.turned(posture, joint, turn));
        self.place(skeleton, posture);
    }
}

fn angle_about(axis: Vec3, from: Vec3, to: Vec3) -> f32 {
    libm::atan2f(axis.dot(from.cross(to)), axis.cross(from).dot(axis.cross(to)))
}
