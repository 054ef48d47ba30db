//! The state of all liquid in a world.

use super::pace::Pace;
use super::{LiquidStats, Survey};
use crate::handle::Arena;
use crate::solver::Rest;
use crate::totals::PointMass;
use crate::{Aabb, Vec3};
use ripplet_compute::Real;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Material {
    pub density: f32,
    /// Of one particle.
    pub mass: f32,
    pub viscosity: f32,
    /// Before it was raised to what the spacing resolves.
    pub given_viscosity: f32,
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

    pub fn remove_fluid(&mut self, material: u16) {
        fn keep<T>(items: &mut Vec<T>, materials: &[u16], removed: u16) {
            let mut materials = materials.iter();
            items.retain(|_| materials.next() != Some(&removed));
        }
        keep(&mut self.positions, &self.materials, material);
        keep(&mut self.velocities, &self.materials, material);
        keep(&mut self.pressures, &self.materials, material);
        keep(&mut self.at_wall, &self.materials, material);
        self.materials.retain(|&other| other != material);
    }

    pub fn resize(&mut self, count: usize) {
        self.positions.resize(count, Vec3::ZERO);
        self.velocities.resize(count, Vec3::ZERO);
        self.pressures.resize(count, 0.0);
        self.at_wall.resize(count, false);
        self.materials.resize(count, 0);
    }
}

#[derive(Clone)]
pub(crate) struct Liquid {
    pub rest: Rest,
    /// Where it could get to in the last step that it was awake for.
    pub last_reach: Aabb,
    pub spacing: f32,
    pub materials: Arena<Material>,
    pub particles: Particles,
    pub pace: Pace,
    pub stats: LiquidStats,
}

impl Default for Liquid {
    fn default() -> Self {
        Self {
            rest: Rest::default(),
            last_reach: Aabb::EMPTY,
            spacing: 0.0,
            materials: Arena::default(),
            particles: Particles::default(),
            pace: Pace::default(),
            stats: LiquidStats::default(),
        }
    }
}

impl Liquid {
    /// Whether no particle would go a spacing in a second, and most not a fifth of that. Honey on a slope is faster.
    pub fn is_still(&self, survey: &Survey) -> bool {
        let squares = || {
            self.particles.velocities.iter().map(|velocity| f64::from(velocity.length_squared())).sum::<f64>()
        };
        let most = self.spacing.at_most(0.05);
        survey.top_speed < most && squares() < f64::from(0.04 * most * most) * self.particles.len() as f64
    }

    /// Each particle with the index of its fluid.
    pub fn point_masses(&self) -> impl Iterator<Item = (usize, PointMass)> {
        let particles = self.particles.positions.iter().zip(&self.particles.velocities);
        particles.zip(&self.particles.materials).map(|((&position, &velocity), &material)| {
            let material = usize::from(material);
            (material, PointMass { mass: self.materials[material].mass, position, velocity })
        })
    }
}
