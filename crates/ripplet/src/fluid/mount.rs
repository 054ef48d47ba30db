//! Where an emitter or a drain is: in the world, or on a body.

use crate::error::Check;
use crate::handle::Arena;
use crate::rigid::RigidBody;
use crate::{BodyId, Error, Pose, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Mount {
    pub pose: Pose,
    pub carrier: Option<BodyId>,
}

/// A mount at one moment.
pub(super) struct Frame {
    pub pose: Pose,
    velocity: Vec3,
    pub spin: Vec3,
}

impl Frame {
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(point - self.pose.position)
    }
}

impl Mount {
    pub const AT_ORIGIN: Self = Self { pose: Pose::IDENTITY, carrier: None };

    pub fn checked(self, check: Check, bodies: &Arena<RigidBody>) -> Result<Self, Error> {
        self.carrier.map(|body| bodies.find(body)).transpose()?;
        Ok(Self { pose: check.pose(self.pose.position, self.pose.rotation)?, ..self })
    }

    pub fn translate(&mut self, offset: Vec3) {
        if self.carrier.is_none() {
            self.pose.position += offset;
        }
    }

    /// Where it is `elapsed` seconds into the step, if its carrier goes on as it began. `None` once that is removed.
    pub fn frame(&self, bodies: &Arena<RigidBody>, elapsed: f32) -> Option<Frame> {
        let Some(carrier) = self.carrier else {
            return Some(Frame { pose: self.pose, velocity: Vec3::ZERO, spin: Vec3::ZERO });
        };
        let body = &bodies[bodies.find(carrier).ok()?];
        let (center, spin) = (body.center + body.velocity * elapsed, body.angular_velocity);
        let pose = body.pose_at(center, body.rotation.turned(spin * elapsed)) * self.pose;
        Some(Frame { pose, velocity: body.velocity + spin.cross(pose.position - center), spin })
    }
}

/// The methods of a description that has a field `mount`.
macro_rules! mount_settings {
    () => {
        /// Where it is, in metres.
        pub fn position(mut self, position: impl Into<$crate::Vec3>) -> Self {
            self.mount.pose.position = position.into();
            self
        }

        /// How it is turned.
        pub fn rotation(mut self, rotation: impl Into<$crate::Quat>) -> Self {
            self.mount.pose.rotation = rotation.into();
            self
        }

        /// Makes it move with a body. Its pose is then in the frame of that body's shape, and it stops if the body
        /// is removed.
        pub fn attached_to(mut self, body: $crate::BodyId) -> Self {
            self.mount.carrier = Some(body);
            self
        }
    };
}
pub(super) use mount_settings;
