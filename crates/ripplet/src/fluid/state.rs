//! The state of all liquid in a world.

use super::description::Material;
use super::drain::Sink;
use super::emitter::Source;
use super::pace::Pace;
use super::particles::Particles;
use super::{LiquidStage, LiquidStats, NeighbourSearch, PressureSolver, Survey};
use crate::handle::Arena;
use crate::solver::Rest;
use crate::totals::PointMass;
use crate::{Aabb, Vec3};
use ripplet_compute::Real;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Liquid {
    pub rest: Rest,
    /// Where it could get to in the last step that it was awake for.
    pub last_reach: Aabb,
    pub spacing: f32,
    pub materials: Arena<Material>,
    pub particles: Particles,
    pub pace: Pace,
    pub(super) last_substep: f32,
    pub stats: LiquidStats,
    pub(super) solver: PressureSolver,
    pub(super) search: NeighbourSearch,
    pub(super) stages: Vec<Arc<dyn LiquidStage>>,
    pub(super) sources: Arena<Source>,
    pub(super) sinks: Arena<Sink>,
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
            last_substep: 0.0,
            stats: LiquidStats::default(),
            solver: PressureSolver::default(),
            search: NeighbourSearch::default(),
            stages: Vec::new(),
            sources: Arena::default(),
            sinks: Arena::default(),
        }
    }
}

impl Liquid {
    /// Whether it has particles, or is given some in this step.
    pub fn is_present(&self) -> bool {
        self.particles.len() > 0 || self.inflows().next().is_some()
    }

    /// Where emitters may put particles in this step, and how fast.
    pub fn inflows(&self) -> impl Iterator<Item = (Aabb, f32)> {
        self.sources.iter().filter_map(|source| source.inflow)
    }

    /// The largest surface tension over density, in m³/s².
    pub(super) fn capillarity(&self) -> f32 {
        self.materials.iter().fold(0.0, |most, material| material.fluid.capillarity().at_least(most))
    }

    /// That of so many particles, in m³.
    pub(super) fn volume_of(&self, count: u64) -> f32 {
        count as f32 * (self.spacing * self.spacing * self.spacing)
    }

    /// Moves the emitters' jets on by a substep.
    pub fn advance_jets(&mut self, h: f32) {
        self.last_substep = h;
        self.sources.iter_mut().for_each(|source| source.advance(h));
    }

    pub fn translate(&mut self, offset: Vec3) {
        self.particles.positions.iter_mut().for_each(|position| *position += offset);
        self.sources.iter_mut().for_each(|source| source.emitter.mount.translate(offset));
        self.sinks.iter_mut().for_each(|sink| sink.drain.mount.translate(offset));
    }

    /// The bodies that emitters and drains are attached to.
    #[cfg(feature = "gpu")]
    pub fn carriers(&self) -> impl Iterator<Item = crate::BodyId> {
        let mounts = self.sources.iter().map(|source| source.emitter.mount);
        mounts.chain(self.sinks.iter().map(|sink| sink.drain.mount)).filter_map(|mount| mount.carrier)
    }

    #[cfg(feature = "gpu")]
    pub fn drains(&self) -> usize {
        self.sinks.len()
    }

    /// What it has that a GPU cannot run.
    #[cfg(feature = "gpu")]
    pub fn cpu_feature(&self) -> Option<&'static str> {
        (!self.stages.is_empty()).then_some("a liquid stage of your own")
    }

    /// Lets new objects have the slots of removed ones.
    pub fn recycle(&mut self) {
        self.materials.recycle();
        self.sources.recycle();
        self.sinks.recycle();
    }

    /// Whether no particle would go a spacing in a second, and most not a fifth of that. Honey on a slope is faster.
    pub fn is_still(&self, survey: &Survey) -> bool {
        let squares = || {
            self.particles.velocities.iter().map(|velocity| f64::from(velocity.length_squared())).sum::<f64>()
        };
        let most = self.spacing.at_most(0.05);
        self.stages.is_empty()
            && survey.top_speed < most
            && squares() < f64::from(0.04 * most * most) * self.particles.len() as f64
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
