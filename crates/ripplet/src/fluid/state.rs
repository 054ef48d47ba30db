//! The state of all liquid in a world.

use super::LiquidStats;
use super::pace::Pace;
use crate::Vec3;
use crate::handle::Arena;
use crate::totals::PointMass;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Material {
    pub density: f32,
    /// Of one particle.
    pub mass: f32,
    pub viscosity: f32,
    pub groups: u32,
}

/// Particles of every fluid, in the order of the last neighbour search.
#[derive(Clone, Default)]
pub(crate) struct Particles {
    pub positions: Vec<Vec3>,
    pub velocities: Vec<Vec3>,
    /// In pascals, from the last substep. They start the next.
    pub pressures: Vec<f32>,
    /// Whether a wall bore on it in the last substep.
    pub at_wall: Vec<bool>,
    pub materials: Vec<u16>,
}

impl Particles {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn resize(&mut self, count: usize) {
        self.positions.resize(count, Vec3::ZERO);
        self.velocities.resize(count, Vec3::ZERO);
        self.pressures.resize(count, 0.0);
        self.at_wall.resize(count, false);
        self.materials.resize(count, 0);
    }
}

#[derive(Clone, Default)]
pub(crate) struct Liquid {
    pub spacing: f32,
    pub materials: Arena<Material>,
    pub particles: Particles,
    pub pace: Pace,
    pub stats: LiquidStats,
}

impl Liquid {
    /// Each particle with the index of its fluid.
    pub fn point_masses(&self) -> impl Iterator<Item = (usize, PointMass)> {
        let particles = self.particles.positions.iter().zip(&self.particles.velocities);
        particles.zip(&self.particles.materials).map(|((&position, &velocity), &material)| {
            let material = usize::from(material);
            (material, PointMass { mass: self.materials[material].mass, position, velocity })
        })
    }
}
