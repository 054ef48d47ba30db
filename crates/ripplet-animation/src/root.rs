//! Root motion: the part of one joint's motion that is along the ground and about the vertical.

use crate::transform::dot;
use crate::{Clip, Pose, Posture, Quat, Skeleton, Transform, Vec3};

/// The joints above it are taken to be at rest.
#[derive(Clone, Debug)]
pub(crate) struct Root {
    pub joint: usize,
    above: Transform,
    rest: Transform,
}

impl Root {
    pub fn new(skeleton: &Skeleton, joint: usize) -> Self {
        Self { joint, above: skeleton.above(skeleton.rest(), joint), rest: skeleton.rest().joints[joint] }
    }

    /// What would carry the joint from rest to over where it is.
    fn footing(&self, own: Transform) -> Pose {
        let (now, rest) = (self.above * own, self.above * self.rest);
        let turn = now.rotation * rest.rotation.inverse();
        let heading = Quat { xyz: Vec3::Y * turn.xyz.y, w: turn.w };
        let rotation = if dot(heading, heading) > 1e-8 { heading.normalize() } else { Quat::IDENTITY };
        Pose { position: Vec3 { y: 0.0, ..now.translation - rotation.rotate(rest.translation) }, rotation }
    }

    /// Takes it out of a posture.
    pub fn hold(&self, posture: &mut Posture) {
        let own = &mut posture.joints[self.joint];
        let held = self.above.inverse() * Transform::from(self.footing(*own)).inverse() * self.above * *own;
        (own.translation, own.rotation) = (held.translation, held.rotation);
    }

    /// Between two phases, of which the second may be some cycles on.
    pub fn travel(&self, clip: &Clip, [from, to]: [f32; 2]) -> Pose {
        const MOST_CYCLES: f32 = 1000.0;
        let at = |phase: f32| self.footing(clip.joint_at(phase * clip.duration(), self.joint, self.rest));
        let (mut travel, mut from, mut to) = (Pose::IDENTITY, from, to.clamp(0.0, MOST_CYCLES));
        while to > 1.0 {
            (travel, from, to) = (travel * at(1.0).relative_to(&at(from)), 0.0, to - 1.0);
        }
        travel * at(to).relative_to(&at(from))
    }
}
