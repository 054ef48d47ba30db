//! Root motion: the part of one joint's motion that is along the ground and about the vertical.
//!
//! Hips sway, and may be held askew. So only a clip's turn from its start to its end counts, spread evenly, and the rest stays in the posture.

use crate::{Clip, Pose, Posture, Quat, Skeleton, Transform, Vec3, swing_and_twist};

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
    fn footing(&self, own: Transform, heading: f32) -> Pose {
        let (now, rest) = (self.above * own, self.above * self.rest);
        let rotation = if heading == 0.0 { Quat::IDENTITY } else { Quat::from_axis_angle(Vec3::Y, heading) };
        Pose { position: Vec3 { y: 0.0, ..now.translation - rotation.rotate(rest.translation) }, rotation }
    }

    /// About y, in radians.
    fn turn_of(&self, clip: &Clip) -> f32 {
        let [start, end] = [0.0, clip.duration()]
            .map(|time| self.above.rotation * clip.joint_at(time, self.joint, self.rest).rotation);
        swing_and_twist(end * start.inverse(), Vec3::Y).1
    }

    /// Takes it out of a clip's posture at a phase.
    pub fn hold(&self, clip: &Clip, phase: f32, posture: &mut Posture) {
        let own = &mut posture.joints[self.joint];
        let held = self.above.inverse()
            * Transform::from(self.footing(*own, phase * self.turn_of(clip))).inverse()
            * self.above
            * *own;
        (own.translation, own.rotation) = (held.translation, held.rotation);
    }

    /// Between two phases, of which the second may be some cycles on.
    pub fn travel(&self, clip: &Clip, [from, to]: [f32; 2]) -> Pose {
        const MOST_CYCLES: f32 = 1000.0;
        let turn = self.turn_of(clip);
        let at = |phase: f32| {
            self.footing(clip.joint_at(phase * clip.duration(), self.joint, self.rest), phase * turn)
        };
        let (mut travel, mut from, mut to) = (Pose::IDENTITY, from, to.clamp(0.0, MOST_CYCLES));
        while to > 1.0 {
            (travel, from, to) = (travel * at(1.0).relative_to(&at(from)), 0.0, to - 1.0);
        }
        travel * at(to).relative_to(&at(from))
    }
}
