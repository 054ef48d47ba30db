//! One pass over the particles for what a step must know before it sorts them.

use super::Liquid;
use crate::{Aabb, Vec3};
use ripplet_compute::{Real, Team};

ripplet_compute::shader!("survey.wgsl", constants[FREE_FALL]);

const BLOCK: usize = 512;
/// The most speed that falling counts for beyond the horizon, in m/s.
const FREE_FALL: f32 = 4.0;

/// The plane below which there is no wall. What has spilled past it falls ever faster, but can hit
/// nothing, so it must not shorten the substep of the rest.
#[derive(Clone, Copy, Default)]
pub(crate) struct Horizon {
    /// Zero where there is no gravity, and so no horizon.
    pub down: Vec3,
    pub depth: f32,
}

impl Horizon {
    #[inline]
    pub fn hides(&self, position: Vec3) -> bool {
        position.dot(self.down) > self.depth
    }
}

#[derive(Clone, Copy)]
struct Region {
    bounds: Aabb,
    speed_squared: f32,
    /// Σ (pressure / density)².
    head_squared: f32,
    /// The sum of weights that follow the pressure, and so weighted, of positions, velocities and their squares.
    weight: f32,
    moment: Vec3,
    flow: Vec3,
    flow_squared: f32,
}

const NOWHERE: Region = Region {
    bounds: Aabb::EMPTY,
    speed_squared: 0.0,
    head_squared: 0.0,
    weight: 0.0,
    moment: Vec3::ZERO,
    flow: Vec3::ZERO,
    flow_squared: 0.0,
};

pub(crate) struct Survey {
    regions: Vec<Region>,
    pub bounds: Aabb,
    pub top_speed: f32,
    /// √(pressure / density) at the RMS pressure: how fast particles rattle among their neighbours.
    pub pressure_speed: f32,
    /// The RMS speed of the liquid that is under pressure, about its mean velocity.
    pub stirring_speed: f32,
    /// The centre of pressure, where precision matters most, or else that of the particles.
    pub origin: Vec3,
}

impl Default for Survey {
    fn default() -> Self {
        Self {
            regions: Vec::new(),
            bounds: Aabb::EMPTY,
            top_speed: 0.0,
            pressure_speed: 0.0,
            stirring_speed: 0.0,
            origin: Vec3::ZERO,
        }
    }
}

impl Survey {
    pub fn take(&mut self, team: Team, liquid: &Liquid, horizon: Horizon) {
        let particles = &liquid.particles;
        self.regions.resize(particles.len().div_ceil(BLOCK), NOWHERE);
        team.for_each(
            self.regions.iter_mut().zip(particles.positions.chunks(BLOCK)).enumerate(),
            |(block, (out, positions))| {
                let mut region = NOWHERE;
                for (index, &position) in (block * BLOCK..).zip(positions) {
                    let mut velocity = particles.velocities[index];
                    if horizon.hides(position) {
                        velocity -= horizon.down * (velocity.dot(horizon.down) - FREE_FALL).positive_part();
                    }
                    let head = particles.pressures[index]
                        / liquid.materials[usize::from(particles.materials[index])].fluid.density;
                    region.bounds = region.bounds.including(position);
                    region.speed_squared = velocity.length_squared().at_least(region.speed_squared);
                    region.head_squared += head * head;
                    let weight = head + 1e-9;
                    region.weight += weight;
                    region.moment += position * weight;
                    region.flow += velocity * weight;
                    region.flow_squared += velocity.length_squared() * weight;
                }
                *out = region;
            },
        );
        let all = self.regions.iter().fold(NOWHERE, |all, region| Region {
            bounds: all.bounds.union(region.bounds),
            speed_squared: all.speed_squared.at_least(region.speed_squared),
            head_squared: all.head_squared + region.head_squared,
            weight: all.weight + region.weight,
            moment: all.moment + region.moment,
            flow: all.flow + region.flow,
            flow_squared: all.flow_squared + region.flow_squared,
        });
        self.conclude(all, particles.len());
    }

    /// From what the kernel `survey_particles` has totalled.
    #[cfg(feature = "gpu")]
    pub fn take_totals(
        &mut self,
        [moment, flow, heads, low, high]: [ripplet_compute::Record; 5],
        count: usize,
    ) {
        let all = Region {
            bounds: Aabb { min: -low.xyz(), max: high.xyz() },
            speed_squared: low.w(),
            head_squared: heads.w(),
            weight: moment.w(),
            moment: moment.xyz(),
            flow: flow.xyz(),
            flow_squared: flow.w(),
        };
        self.conclude(all, count);
    }

    fn conclude(&mut self, all: Region, count: usize) {
        self.bounds = all.bounds;
        self.top_speed = all.speed_squared.sqrt();
        self.pressure_speed = (all.head_squared / count as f32).sqrt().sqrt();
        self.stirring_speed =
            (all.flow_squared / all.weight - (all.flow / all.weight).length_squared()).positive_part().sqrt();
        self.origin = (all.moment / all.weight).max(all.bounds.min).min(all.bounds.max);
    }

    /// Counts in liquid that is about to appear within `bounds`, at this speed.
    pub fn expect(&mut self, bounds: Aabb, speed: f32) {
        self.regions.push(Region { bounds, ..NOWHERE });
        (self.bounds, self.top_speed) = (self.bounds.union(bounds), self.top_speed.at_least(speed));
    }

    /// Boxes that together hold every particle, more tightly than `bounds`.
    pub fn regions(&self) -> impl Iterator<Item = &Aabb> {
        self.regions.iter().map(|region| &region.bounds)
    }
}
