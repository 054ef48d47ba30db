//! Reading a joint.

use super::coordinates::Turn;
use super::{JointAxis, JointState};
use crate::rigid::RigidBody;
use crate::{BodyId, Error, JointId, Pose, Vec3, World};

/// A joint as it is now.
#[derive(Clone, Copy, Debug)]
pub struct JointView<'a> {
    joint: &'a JointState,
    ids: [BodyId; 2],
    bodies: [&'a RigidBody; 2],
}

impl JointView<'_> {
    /// Its two bodies.
    pub fn bodies(&self) -> [BodyId; 2] {
        self.ids
    }

    /// Its frame on each body, in the world. The origins are its anchors, and x is its axis.
    pub fn frames(&self) -> [Pose; 2] {
        [0, 1].map(|end| self.bodies[end].pose() * self.joint.frames[end])
    }

    /// How far the second body has moved in one way, in metres or radians. `TurnX` counts whole turns.
    pub fn position(&self, axis: JointAxis) -> f32 {
        let ([a, b], row) = (self.frames(), axis as usize);
        match row < 3 {
            true => a.to_local(b.position)[row],
            false => Turn::between(a.rotation, b.rotation, self.joint.twist).angles[row - 3],
        }
    }

    /// The force on the second body, its springs and motors included: the mean over the last step, kept during sleep.
    pub fn force(&self) -> Vec3 {
        self.joint.mean_force
    }

    /// The same for the torque about the second body's anchor.
    pub fn torque(&self) -> Vec3 {
        self.joint.mean_torque
    }

    /// Whether it has broken. It then holds nothing, but keeps its handle until it is removed.
    pub fn is_broken(&self) -> bool {
        self.joint.broken
    }
}

impl World {
    /// One joint.
    pub fn joint(&self, id: JointId) -> Result<JointView<'_>, Error> {
        self.state.joints.all.find(id).map(|index| self.joint_view(index))
    }

    /// Every joint.
    pub fn joints(&self) -> impl Iterator<Item = (JointId, JointView<'_>)> {
        let joints = &self.state.joints.all;
        joints.entries().map(|(index, _)| (JointId(joints.key(index)), self.joint_view(index)))
    }

    fn joint_view(&self, index: usize) -> JointView<'_> {
        let (joint, bodies) = (&self.state.joints.all[index], &self.state.bodies);
        let ends = joint.bodies.map(|body| body as usize);
        JointView {
            joint,
            ids: ends.map(|end| BodyId(bodies.key(end))),
            bodies: ends.map(|end| &bodies[end]),
        }
    }
}
