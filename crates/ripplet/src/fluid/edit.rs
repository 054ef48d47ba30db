//! Moving particles by hand, between steps.

use crate::error::{Check, FASTEST, FURTHEST};
use crate::gpu::Parts;
use crate::{Error, Vec3, World};

const CHECK: Check = Check("particles");

impl World {
    /// Puts every particle somewhere else, in the order of [`Self::particle_positions`]. It is a jump: nothing on the
    /// way is hit, and the particles keep their velocities.
    pub fn place_particles(&mut self, positions: &[Vec3]) -> Result<(), Error> {
        self.prepare_edit(Parts::LIQUID, Parts::LIQUID)?;
        CHECK.one_each("positions", positions, self.state.liquid.particles.len(), FURTHEST)?;
        self.state.wake_liquid();
        self.state.index.outdate();
        self.state.liquid.particles.positions.copy_from_slice(positions);
        Ok(())
    }

    /// Sets the velocity of every particle, in the order of [`Self::particle_velocities`].
    pub fn set_particle_velocities(&mut self, velocities: &[Vec3]) -> Result<(), Error> {
        self.prepare_edit(Parts::LIQUID, Parts::LIQUID)?;
        CHECK.one_each("velocities", velocities, self.state.liquid.particles.len(), FASTEST)?;
        self.state.wake_liquid();
        self.state.liquid.particles.velocities.copy_from_slice(velocities);
        Ok(())
    }
}
