//! A user's own forces on the liquid.

use super::Liquid;
use super::block::{BLOCK, Block};
use crate::error::is_within;
use crate::{FluidId, Vec3, World};
use ripplet_compute::{LANES, Record};
use std::sync::Arc;

const STRONGEST: f32 = 1e9;

/// A stage of your own in every substep of the liquid. `examples/liquid_stage.rs` has one.
///
/// For the same bits everywhere, it must depend on its arguments alone.
pub trait LiquidStage: Send + Sync {
    /// Adds to the accelerations of the particles, in m/s². It is called once a substep, before the pressure is solved.
    /// Any that is not finite is left out, and reported as [`Event::LiquidStageFailed`](crate::Event).
    fn accelerate(&self, particles: &LiquidParticles<'_>, accelerations: &mut [Vec3]);
}

/// The particles of all fluids at the start of a substep. Their order changes with every substep.
pub struct LiquidParticles<'a> {
    liquid: &'a Liquid,
    blocks: &'a [Block],
    time: f64,
    h: f32,
}

impl LiquidParticles<'_> {
    /// The time, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The length of the substep, in seconds.
    pub fn substep(&self) -> f32 {
        self.h
    }

    /// Where they are.
    pub fn positions(&self) -> &[Vec3] {
        &self.liquid.particles.positions
    }

    /// Their velocities, in m/s.
    pub fn velocities(&self) -> &[Vec3] {
        &self.liquid.particles.velocities
    }

    /// Their [ids](crate::Particle::id).
    pub fn ids(&self) -> &[u64] {
        &self.liquid.particles.ids
    }

    /// The fluid of a particle, if there is such a particle.
    pub fn fluid(&self, particle: usize) -> Option<FluidId> {
        self.liquid
            .particles
            .materials
            .get(particle)
            .map(|&index| FluidId(self.liquid.materials.key(index.into())))
    }

    /// The other particles within 2.15 spacings of one, but for those behind a thin wall.
    pub fn neighbours(&self, particle: usize) -> impl Iterator<Item = usize> {
        let block = self.blocks.get(particle / BLOCK).filter(|_| particle < self.positions().len());
        block.into_iter().flat_map(move |block| {
            let terms = block.terms(particle % BLOCK / LANES);
            terms
                .filter_map(move |term| block.neighbours.index(term, particle % LANES))
                .map(|index| index as usize)
        })
    }
}

/// Adds the stages' accelerations to the particles' kicks. False if any was left out.
pub(super) fn run(
    liquid: &mut Liquid,
    blocks: &mut [Block],
    velocities: &[Record],
    (time, h): (f64, f32),
    accelerations: &mut Vec<Vec3>,
) -> bool {
    liquid.particles.velocities.iter_mut().zip(velocities).for_each(|(own, record)| *own = record.xyz());
    accelerations.clear();
    accelerations.resize(liquid.particles.len(), Vec3::ZERO);
    liquid
        .stages
        .iter()
        .for_each(|stage| stage.accelerate(&LiquidParticles { liquid, blocks, time, h }, accelerations));
    let mut is_sound = true;
    for (particle, &acceleration) in accelerations.iter().enumerate() {
        let (kick, lane) =
            (&mut blocks[particle / BLOCK].packs[particle % BLOCK / LANES].kick, particle % LANES);
        match is_within(acceleration, STRONGEST) {
            true => kick.set_lane(lane, kick.lane(lane) + acceleration * h),
            false => is_sound = false,
        }
    }
    is_sound
}

impl World {
    /// Adds a stage to the liquid, which does not sleep while it has one.
    pub fn add_liquid_stage(&mut self, stage: impl LiquidStage + 'static) {
        self.state.liquid.stages.push(Arc::new(stage));
        self.state.wake_liquid();
    }

    /// Removes all the stages that were added.
    pub fn clear_liquid_stages(&mut self) {
        self.state.liquid.stages.clear();
    }
}
