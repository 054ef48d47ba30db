//! What a driver does.

use super::description::CHECK;
use crate::Error;
use serde::{Deserialize, Serialize};

/// The pedals and the wheel, for [`World::drive`](crate::World::drive). By default none is touched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Controls {
    pub(super) throttle: f32,
    pub(super) brake: f32,
    pub(super) handbrake: f32,
    pub(super) steering: f32,
    pub(super) gear: Option<u32>,
}

impl Controls {
    /// From 0 to 1, or down to −1 in reverse.
    pub fn throttle(self, throttle: f32) -> Self {
        Self { throttle, ..self }
    }

    /// From 0 to 1. On level ground the front wheels lock at about a half, and 1 locks them all.
    pub fn brake(self, brake: f32) -> Self {
        Self { brake, ..self }
    }

    /// From 0 to 1, which locks the rear wheels.
    pub fn handbrake(self, handbrake: f32) -> Self {
        Self { handbrake, ..self }
    }

    /// From −1, full right, to 1, full left.
    pub fn steering(self, steering: f32) -> Self {
        Self { steering, ..self }
    }

    /// Holds a gear, from 1, or 0 for neutral. Without this it changes gear itself.
    pub fn gear(self, gear: u32) -> Self {
        Self { gear: Some(gear), ..self }
    }

    pub(super) fn check(self, gears: usize) -> Result<Self, Error> {
        CHECK.within("throttle", self.throttle, -1.0..=1.0)?;
        CHECK.within("brake", self.brake, 0.0..=1.0)?;
        CHECK.within("handbrake", self.handbrake, 0.0..=1.0)?;
        CHECK.within("steering", self.steering, -1.0..=1.0)?;
        match self.gear {
            Some(gear) if gear as usize > gears => {
                CHECK.refuse("gear", format!("must be at most {gears}, but is {gear}"))
            }
            _ => Ok(self),
        }
    }
}
