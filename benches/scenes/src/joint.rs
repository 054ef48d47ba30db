//! Joints, and the frames that each has on its two bodies.

use crate::Body;
use crate::rotation::{Rotation, inverse, product, rotate};

/// Bodies that are joined do not collide with each other.
pub struct Joint {
    /// Indices into the bodies.
    pub bodies: [usize; 2],
    /// In the world, at the start.
    pub anchor: [f32; 3],
    /// In the world, at the start. Its x is the axis of the limits.
    pub frame: Rotation,
    pub kind: JointKind,
}

/// Angles are in radians.
#[derive(Clone, Copy)]
pub enum JointKind {
    Ball,
    /// A ball whose axis leans at most `cone`, and that turns about it at most `twist` each way.
    ConeTwist {
        cone: f32,
        twist: f32,
    },
    Hinge {
        lower: f32,
        upper: f32,
    },
}

impl Joint {
    /// The anchor and the frame in each body's own axes.
    pub fn local_frames(&self, bodies: &[Body]) -> [([f32; 3], Rotation); 2] {
        self.bodies.map(|end| {
            let into = inverse(bodies[end].rotation);
            let arm = [0, 1, 2].map(|axis| self.anchor[axis] - bodies[end].position[axis]);
            (rotate(into, arm), product(into, self.frame))
        })
    }
}
