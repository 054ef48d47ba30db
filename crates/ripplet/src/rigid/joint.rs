//! Joints between two bodies.

use crate::error::{Check, FURTHEST};
use crate::{BodyId, Error, JointId, Vec3, World};

const CHECK: Check = Check("joint");

/// Describes a joint for [`World::add_joint`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Joint {
    bodies: [BodyId; 2],
    anchor: Vec3,
    collide: Option<bool>,
}

impl Joint {
    /// Holds two bodies together at the point of the world where `anchor` is now. Both turn freely.
    pub fn ball(first: BodyId, second: BodyId, anchor: impl Into<Vec3>) -> Self {
        Self { bodies: [first, second], anchor: anchor.into(), collide: None }
    }

    /// Whether the two bodies collide. By default they do only if one of them is not dynamic, so that
    /// the links of a chain may overlap while a body tied to its tank stays inside it.
    pub fn collide(self, collide: bool) -> Self {
        Self { collide: Some(collide), ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct BallJoint {
    pub bodies: [u32; 2],
    /// From each centre of mass, in that body's frame.
    pub anchors: [Vec3; 2],
    /// On the second body, in the last substep. It starts the next one.
    pub last_force: Vec3,
    pub mean_force: Vec3,
}

/// A joint as it is now.
#[derive(Clone, Copy, Debug)]
pub struct JointView<'a>(&'a BallJoint);

impl JointView<'_> {
    /// The force on the second body: the mean over the last step, kept during sleep.
    pub fn force(&self) -> Vec3 {
        self.0.mean_force
    }
}

impl World {
    /// Adds a joint.
    pub fn add_joint(&mut self, description: Joint) -> Result<JointId, Error> {
        let state = &mut self.state;
        let ends = [state.bodies.find(description.bodies[0])?, state.bodies.find(description.bodies[1])?];
        let anchor = CHECK.vector("anchor", description.anchor, FURTHEST)?;
        let dynamic = ends.iter().filter(|&&end| state.bodies[end].is_dynamic()).count();
        if ends[0] == ends[1] || dynamic == 0 {
            return CHECK.refuse("bodies", "must be two different bodies, at least one of them dynamic");
        }
        let anchors = ends.map(|end| {
            let body = &mut state.bodies[end];
            body.wake();
            body.rotation.inverse().rotate(anchor - body.center)
        });
        let bodies = ends.map(|end| end as u32);
        if !description.collide.unwrap_or(dynamic < 2) {
            state.contacts.exclude(bodies);
        }
        let joint = BallJoint { bodies, anchors, last_force: Vec3::ZERO, mean_force: Vec3::ZERO };
        let generation = state.next_generation();
        Ok(JointId(state.joints.insert(joint, generation)))
    }

    /// One joint.
    pub fn joint(&self, id: JointId) -> Result<JointView<'_>, Error> {
        Ok(JointView(&self.state.joints[self.state.joints.find(id)?]))
    }
}
