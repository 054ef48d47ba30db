//! What islands need to know of a contact or a joint, in a record small enough to scan.

use super::RigidBody;
use ripplet_compute::Real;

/// The mass ratio that the longest substep carries. Stiffness grows as the square of the substeps.
const EASY_MASS_RATIO: f32 = 24.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Link {
    pub bodies: [u32; 2],
    pub dynamic: [bool; 2],
    /// Whether an end is asleep, and whether one is a kinematic body on the move or a motor runs.
    pub wakes: bool,
    pub stirs: bool,
    /// Its constraints: the patches of a contact, or one for a joint. With none, it links nothing.
    pub parts: u32,
    /// Only for joints.
    pub is_plain_ball: bool,
    pub may_break: bool,
    /// How many times finer than the longest substep it must be solved, whatever the rest of its island does.
    pub refinement: f32,
    /// How far its load makes it give, over the square of the substep, as a multiple of what it may.
    pub strain: f32,
}

impl Link {
    #[inline]
    pub(super) fn between(bodies: [u32; 2], [a, b]: [&RigidBody; 2], parts: usize, strain: f32) -> Self {
        let (light, heavy) = (a.mass.at_most(b.mass), a.mass.at_least(b.mass));
        let is_hard = light > 0.0 && heavy > EASY_MASS_RATIO * light;
        let is_active = (a.may_move() || b.may_move()) && heavy > 0.0 && parts > 0;
        Self {
            bodies,
            dynamic: [a.is_dynamic(), b.is_dynamic()],
            wakes: is_active && (a.rest.is_asleep() || b.rest.is_asleep()),
            stirs: [a, b].iter().any(|body| !body.is_dynamic() && body.may_move()),
            parts: if is_active { parts as u32 } else { 0 },
            refinement: if is_hard { (heavy / (EASY_MASS_RATIO * light)).sqrt().at_most(16.0) } else { 1.0 },
            strain,
            ..Self::default()
        }
    }

    /// An end that is dynamic.
    #[inline]
    pub fn member(&self) -> u32 {
        self.bodies[usize::from(!self.dynamic[0])]
    }
}

/// Follows a load over a quarter of a second, so that an impact does not count as one.
#[inline]
pub(super) fn smoothed(load: f32, now: f32, dt: f32) -> f32 {
    load + (now.at_most(1e12) - load) * (dt / (0.25 + dt))
}
