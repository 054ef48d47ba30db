//! Reading a liquid.

use super::particles::Particles;
use super::{Liquid, probes};
use crate::totals::{PointMass, Totals};
use crate::{Aabb, Error, FluidId, Pose, Shape, Vec3, World};
use serde::{Deserialize, Serialize};

/// One particle of a liquid.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Particle {
    /// A number that it keeps for life, and that no other particle of its world ever has.
    pub id: u64,
    /// Where it is.
    pub position: Vec3,
    /// Its velocity, in m/s.
    pub velocity: Vec3,
    /// Its pressure above that of the air, in pascals. It is noisier than [`FluidView::pressure_at`], and high at a wall.
    pub pressure: f32,
}

/// The work that the liquid took in the last step, and how well it was solved.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LiquidStats {
    /// The number of substeps.
    pub substeps: u32,
    /// Iterations of the divergence and density solves, over all substeps.
    pub iterations: u32,
    /// Iterations of the viscous solves, over all substeps.
    pub viscous_iterations: u32,
    /// The mean of max(density / rest density − 1, 0) over particles and time, measured from positions.
    pub compression: f32,
}

/// A fluid as it is now. Each reading takes one pass over the world's particles.
#[derive(Clone, Copy)]
pub struct FluidView<'a> {
    liquid: &'a Liquid,
    index: usize,
}

impl<'a> FluidView<'a> {
    fn point_masses(&self) -> impl Iterator<Item = PointMass> + use<'a> {
        let index = self.index;
        self.liquid.point_masses().filter(move |(material, _)| *material == index).map(|(_, point)| point)
    }

    /// Its particles. Their order changes with every step.
    pub fn particles(&self) -> impl Iterator<Item = Particle> + use<'a> {
        let (Particles { ids, positions, velocities, pressures, materials, .. }, fluid) =
            (&self.liquid.particles, self.index);
        let own = (0..ids.len()).filter(move |&index| usize::from(materials[index]) == fluid);
        own.map(|index| Particle {
            id: ids[index],
            position: positions[index],
            velocity: velocities[index],
            pressure: pressures[index],
        })
    }

    /// The number of its particles.
    pub fn count(&self) -> usize {
        self.point_masses().count()
    }

    /// The distance between its particles at rest, in metres.
    pub fn spacing(&self) -> f32 {
        self.liquid.spacing
    }

    /// Its volume at rest, in m³.
    pub fn volume(&self) -> f32 {
        self.liquid.volume_of(self.count() as u64)
    }

    /// The part of its volume that is inside a solid `shape` at `pose`, in m³.
    pub fn volume_in(&self, shape: &Shape, pose: impl Into<Pose>) -> f32 {
        let pose = pose.into();
        let inside = self.point_masses().filter(|point| shape.contains(pose.to_local(point.position)));
        self.liquid.volume_of(inside.count() as u64)
    }

    /// Its mass in kg.
    pub fn mass(&self) -> f32 {
        Totals::of(self.point_masses()).mass()
    }

    /// Its centre of mass, or the origin if it has no particles.
    pub fn center_of_mass(&self) -> Vec3 {
        Totals::of(self.point_masses()).center()
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(&self) -> Vec3 {
        Totals::of(self.point_masses()).velocity()
    }

    /// The box round the centres of its particles, if it has any.
    pub fn bounds(&self) -> Option<Aabb> {
        self.point_masses().next().map(|_| Aabb::from_points(self.point_masses().map(|point| point.position)))
    }

    /// The pressure above that of the air, in pascals. It holds right up to a wall, but reads up to 15% high along a
    /// tank's inner edges. It is zero outside the liquid, and before the first step.
    pub fn pressure_at(&self, point: impl Into<Vec3>) -> f32 {
        probes::pressure(&self.liquid.particles, self.index, point.into(), self.spacing())
    }

    /// The y of the surface above `point`. If the point is not in the liquid, that of the deepest
    /// liquid above or below it; `None` if there is nothing but spray.
    pub fn height_at(&self, point: impl Into<Vec3>) -> Option<f32> {
        probes::height(self.point_masses().map(|particle| particle.position), point.into(), self.spacing())
    }
}

impl World {
    /// One fluid.
    pub fn fluid(&self, id: FluidId) -> Result<FluidView<'_>, Error> {
        Ok(FluidView { liquid: &self.state.liquid, index: self.state.liquid.materials.find(id)? })
    }

    /// Where the particles of all fluids are. Their order changes with every step.
    pub fn particle_positions(&self) -> &[Vec3] {
        &self.state.liquid.particles.positions
    }

    /// The velocities of the particles, in the order of [`Self::particle_positions`].
    pub fn particle_velocities(&self) -> &[Vec3] {
        &self.state.liquid.particles.velocities
    }

    /// The [ids](Particle::id) of the particles, in the order of [`Self::particle_positions`].
    pub fn particle_ids(&self) -> &[u64] {
        &self.state.liquid.particles.ids
    }

    /// The work that the liquid took in the last step.
    pub fn liquid_stats(&self) -> LiquidStats {
        self.state.liquid.stats
    }
}
