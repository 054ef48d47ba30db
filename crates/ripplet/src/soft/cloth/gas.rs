//! The gas in a balloon. By Boyle's law its absolute pressure is P = P₀·V₀/V, so within a substep it is a spring
//! on the volume, of stiffness P/V.

use crate::Vec3;
use crate::soft::ConstraintRows;
use ripplet_compute::Real;

ripplet_compute::shader!("gas.wgsl", constants[LEAST_VOLUME]);

/// The gas pushes no harder when it is squeezed below this share of its first volume.
const LEAST_VOLUME: f32 = 0.05;

#[derive(Clone, Copy)]
pub(in crate::soft) struct Gas {
    /// Over the ambient pressure, at that volume.
    pub(super) pressure: f32,
    pub(super) volume: f32,
    pub(super) ambient: f32,
}

impl Gas {
    fn squeezed(&self, volume: f32) -> f32 {
        volume.at_least(LEAST_VOLUME * self.volume)
    }

    /// Over the ambient pressure.
    pub fn pressure(&self, volume: f32) -> f32 {
        let volume = self.squeezed(volume);
        (self.pressure * self.volume + self.ambient * (self.volume - volume)) / volume
    }

    pub(super) fn add_row(&self, volume: f32, areas: &[Vec3], rows: &mut ConstraintRows) {
        let absolute = (self.pressure + self.ambient) * self.volume / self.squeezed(volume);
        let compliance = self.squeezed(volume) / absolute;
        rows.add(-self.pressure(volume) * compliance, (0..).zip(areas.iter().copied()), compliance, f32::MIN);
    }

    /// Zero at its first volume.
    pub(super) fn energy(&self, volume: f32) -> f64 {
        let [pressure, first, ambient, now] =
            [self.pressure, self.volume, self.ambient, self.squeezed(volume)].map(f64::from);
        (pressure + ambient) * first * libm::log(first / now) + ambient * (now - first)
    }
}
