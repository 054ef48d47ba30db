//! Ropes in liquid. A rope is mostly thinner than a spacing, so as a wall it would displace far too much. It feels
//! Archimedes' lift and a cylinder's drag instead, as in Morison's equation, and the particles round it take the reaction.

use super::Liquid;
use super::grid::Grid;
use super::kernel::SUPPORT;
use crate::Vec3;
use crate::soft::{Vertices, rope_drag};
use ripplet_compute::{Real, Record};
use std::f32::consts::PI;
use std::ops::Range;

ripplet_compute::shader!("immersed.wgsl", constants [FULL, MOST_PIECES, SUPPORT]);

/// The integral of the weight (1 − r²/R²)² over its ball, in particles.
const FULL: f32 = 32.0 / 105.0 * PI * SUPPORT * SUPPORT * SUPPORT;
const MOST_PIECES: f32 = 64.0;

pub(super) struct Immersion<'a> {
    pub grid: &'a Grid,
    pub liquid: &'a Liquid,
    /// The particles'.
    pub velocities: &'a mut [Record],
    /// Scratch: the particles round a point, with their weights.
    pub near: &'a mut Vec<(usize, f32)>,
    pub gravity: Vec3,
    pub h: f32,
}

impl Immersion<'_> {
    pub fn push_rope(&mut self, vertices: &mut Vertices, rope: Range<usize>) {
        for first in rope.start..rope.end - 1 {
            let (start, radius) = (vertices.positions[first].xyz(), vertices.positions[first].w());
            let span = vertices.positions[first + 1].xyz() - start;
            let pieces = (span.length() / self.grid.spacing).ceil().at_least(1.0).at_most(MOST_PIECES);
            for along in (0..pieces as u32).map(|piece| (piece as f32 + 0.5) / pieces) {
                let ends = [(first, 1.0 - along), (first + 1, along)];
                let velocity =
                    ends.iter().map(|&(end, weight)| vertices.velocities[end].xyz() * weight).sum();
                let response = ends.iter().map(|&(end, weight)| vertices.velocities[end].w() * weight).sum();
                let impulse = self.exchange(start + span * along, span / pieces, radius, velocity, response);
                for (end, weight) in ends {
                    let velocity = &mut vertices.velocities[end];
                    velocity.add(impulse * (weight * velocity.w()));
                    vertices.received[end] += impulse * weight;
                }
            }
        }
    }

    /// The impulse on a piece of rope at `point`, whose opposite it gives the particles.
    fn exchange(&mut self, point: Vec3, piece: Vec3, radius: f32, velocity: Vec3, response: f32) -> Vec3 {
        let center = self.grid.to_solver(point);
        self.near.clear();
        self.grid.visit_around(center, |particle| {
            let falloff =
                1.0 - (self.grid.position(particle) - center).length_squared() / (SUPPORT * SUPPORT);
            self.near.extend((falloff > 0.0).then_some((particle, falloff * falloff)));
        });
        let total: f32 = self.near.iter().map(|near| near.1).sum();
        if total < 1e-3 {
            return Vec3::ZERO;
        }
        let material =
            |particle: usize| &self.liquid.materials[usize::from(self.liquid.particles.materials[particle])];
        let (mut flow, mut fluid, mut yielding) = (Vec3::ZERO, [0.0; 2], 0.0);
        for &(particle, weight) in self.near.iter() {
            let (share, wet) = (weight / total, weight / total.at_least(FULL));
            flow += self.velocities[particle].xyz() * share;
            fluid = [
                fluid[0] + material(particle).fluid.density * wet,
                fluid[1] + material(particle).fluid.viscosity * wet,
            ];
            yielding += share * share / material(particle).mass;
        }
        let lift = self.gravity * (-fluid[0] * PI * radius * radius * piece.length() * self.h);
        let relative = flow - velocity - lift * (response + yielding);
        let impulse = lift + rope_drag(relative, piece, radius, fluid, response + yielding, self.h);
        for &(particle, weight) in self.near.iter() {
            self.velocities[particle].add(impulse * (-weight / (total * material(particle).mass)));
        }
        impulse
    }
}
