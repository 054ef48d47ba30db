//! Lets contacts see a slender body as if its long axis had not swung since the step began.
//!
//! Contacts keep their levers and the bodies' inertia for a whole step. A rod spins about its axis thousands of times
//! more easily than it tumbles. Once that axis has swung, a spin given along the old one is partly a tumble, with far
//! more energy than the contact paid for. So for each pass over contacts the angular velocity is swung back with the
//! axis. There ½·ω·I·ω, with the first inertia, is the true energy. A pass that turns the body takes its spin along.

use super::RigidBody;
use super::moving::{Displacement, Velocity};
use crate::{Quat, Vec3};
use ripplet_compute::{Real, Record};

/// The ratio of moments of inertia from which a body is slender: a rod about six times as long as it is thick.
const SLENDER: f32 = 25.0;

#[derive(Clone, Copy)]
pub(super) struct SlenderBody {
    slot: usize,
    /// In the world, as the step began.
    axis: Vec3,
}

impl RigidBody {
    pub(super) fn is_slender(&self) -> bool {
        let traces =
            [self.local_inertia, self.local_inverse_inertia].map(|it| it.diagonal.dot(Vec3::splat(1.0)));
        // For moments of 1, R and R, the product of the traces is 2R + 5 + 2/R.
        traces[0] * traces[1] > 2.0 * SLENDER + 5.0 && !self.traits.locked_rotation.contains(&true)
    }
}

impl SlenderBody {
    pub fn new(slot: usize, body: &RigidBody) -> Self {
        Self { slot, axis: body.rotation.rotate(Self::local_axis(body)) }
    }

    pub fn local_axis(body: &RigidBody) -> Vec3 {
        // The inverse inertia turns any direction that is not across the axis towards it.
        let inverse = body.local_inverse_inertia;
        let inverse = inverse.scaled(inverse.diagonal.max_element().inverse_or_zero());
        let nearest = (0..3).max_by(|&i, &j| inverse.diagonal[i].total_cmp(&inverse.diagonal[j]));
        let axis = inverse * (inverse * (inverse * [Vec3::X, Vec3::Y, Vec3::Z][nearest.unwrap_or(0)]));
        axis.normalize_or_zero()
    }

    /// Swings the angular velocity as the axis has swung, or the other way if `back`.
    pub fn swing(&self, back: bool, velocities: &mut [Velocity], displacements: &[Displacement]) {
        let axis = displacements[self.slot].turn().rotate(self.axis);
        let swing =
            Quat { xyz: self.axis.cross(axis), w: (1.0 + self.axis.dot(axis)).at_least(1e-6) }.normalize();
        let angular = &mut velocities[self.slot].angular;
        *angular = Record::new(if back { swing.inverse() } else { swing }.rotate(angular.xyz()), 0.0);
    }
}
