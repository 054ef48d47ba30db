//! A closed surface round a liquid's particles.
//!
//! Each particle's volume is spread by the kernel `(1 − r²/R²)³`, and the surface is where the share of liquid is a
//! half. That is the true surface of a level pool. But spread so wide, spray would nowhere reach a half. So a particle
//! at which the share is below some least value is weighted up to that value, which is chosen to give a lone particle
//! a ball of its own volume.
//!
//! A ragged film then comes out too thick, and a small block too round. Where the whole is off its volume, the level
//! is moved from a half to mend that. It moves a thin part, where the share is flat, more than it moves a pool.
//!
//! Every node adds its particles in the order of their list, whichever block or thread it is in.

mod cases;
mod contour;
#[cfg(test)]
mod tests;

use super::mesh::Mesh;
use crate::Liquid;
use contour::{CELLS, NODES, Node, Piece};
use ripplet::geometry::Bvh;
use ripplet::{Aabb, Vec3};
use ripplet_compute::Team;
use std::f32::consts::PI;

/// The share of liquid at the surface of a pool.
const LEVEL: f32 = 0.5;
/// A sheet is gone at 0.6.
const LEVELS: [f32; 2] = [0.3, 0.59];
/// A volume that is off by less is left alone, so that most frames of a large bake take one pass.
const VOLUME_TOLERANCE: f32 = 0.03;
const MOST_PASSES: usize = 6;
/// R, in cells of the grid.
const REACH: i64 = 5;
const CELLS_IN_A_SPACING: f32 = 2.0;
/// R, in spacings.
const RADIUS: f32 = REACH as f32 / CELLS_IN_A_SPACING;
/// R for a particle with no close neighbour. With the whole R, spray would join into one mass.
const LONE_RADIUS: f32 = 1.25;
/// Neighbours are close within this many spacings, and a thread's two are enough for the whole R.
const CLOSE: f32 = 1.5;
const ENOUGH_COMPANY: f32 = 0.3;
/// Over R³, it makes the kernel's integral one particle's volume.
const NORMALISATION: f32 = 315.0 / (64.0 * PI);
/// That of a ball with one particle's volume, in spacings.
const DROP_RADIUS: f32 = 0.620_35;
/// In cells. It is no round number, which keeps nodes off the faces of a fill whose sizes are.
const GRID_SHIFT: f64 = 0.382;
const PARTICLES_IN_A_TASK: usize = 1024;

fn kernel(distance_squared: f32, radius: f32) -> f32 {
    let falloff = 1.0 - distance_squared * (radius * radius).recip();
    if falloff > 0.0 { falloff * falloff * falloff } else { 0.0 }
}

/// A particle on the grid. Its place is split, so that it loses nothing far from the origin.
#[derive(Clone, Copy)]
struct Blob {
    node: [i64; 3],
    /// From its node, in cells.
    offset: Vec3,
    /// Its R, in cells.
    radius: f32,
    /// What it adds at its own centre.
    peak: Node,
}

impl Blob {
    /// The first and last nodes that it reaches along an axis.
    fn span(&self, axis: usize) -> [i64; 2] {
        [self.node[axis] - REACH + 1, self.node[axis] + REACH]
    }

    /// Those with a node that it reaches.
    fn blocks(&self) -> impl Iterator<Item = [i64; 3]> {
        let along = |axis| {
            let [first, last] = self.span(axis);
            (first - 1).div_euclid(CELLS as i64)..=last.div_euclid(CELLS as i64)
        };
        along(0).flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| [x, y, z])))
    }

    fn add_to(&self, block: [i64; 3], nodes: &mut [Node]) {
        // Each node of the block along an axis, with the square of its distance.
        let along = |axis: usize| {
            let ([first, last], start) = (self.span(axis), block[axis] * CELLS as i64);
            (first.max(start)..last.min(start + CELLS as i64) + 1).map(move |node| {
                let distance = (node - self.node[axis]) as f32 - self.offset[axis];
                ((node - start) as usize, distance * distance)
            })
        };
        for (z, deep) in along(2) {
            for (y, high) in along(1).filter(|(_, high)| deep + high < self.radius * self.radius) {
                for (x, wide) in along(0) {
                    let (weight, node) =
                        (kernel(deep + high + wide, self.radius), &mut nodes[contour::index([x, y, z])]);
                    node.share += self.peak.share * weight;
                    node.flow += self.peak.flow * weight;
                }
            }
        }
    }
}

/// Each particle's R in spacings, and the share of liquid that it adds at its own centre.
fn spreads(positions: &[Vec3], spacing: f32, team: Team) -> Vec<(f32, f32)> {
    let point = |&position: &Vec3| Aabb { min: position, max: position };
    let tree = Bvh::new(&positions.iter().map(point).collect::<Vec<_>>());
    let mut spreads = vec![(0.0, 0.0); positions.len()];
    team.for_chunks(&mut spreads, PARTICLES_IN_A_TASK, |first, spreads| {
        let mut squares = Vec::new();
        for (spread, position) in spreads.iter_mut().zip(&positions[first..]) {
            squares.clear();
            tree.query(&point(position).expanded(RADIUS * spacing), |other| {
                squares.push(((positions[other as usize] - *position) / spacing).length_squared());
            });
            let crowd = |radius| squares.iter().map(|&square| kernel(square, radius)).sum::<f32>();
            let company = ((crowd(CLOSE) - 1.0) / ENOUGH_COMPANY).min(1.0);
            let radius = LONE_RADIUS + (RADIUS - LONE_RADIUS) * company;
            let least_share = LEVEL / kernel(DROP_RADIUS * DROP_RADIUS, radius);
            // Drops that nearly touch add to each other at their rims, though not at their centres.
            let crowd = crowd(radius + DROP_RADIUS * (1.0 - company));
            *spread = (radius, (NORMALISATION / (radius * radius * radius)).max(least_share / crowd));
        }
    });
    spreads
}

pub(super) fn surface(liquid: &Liquid, team: Team) -> Mesh {
    let particles = liquid.positions.iter().copied().zip(liquid.velocities.iter().copied());
    let (positions, velocities): (Vec<Vec3>, Vec<Vec3>) =
        particles.filter(|(position, _)| position.is_finite()).unzip();
    let cell = f64::from(liquid.spacing / CELLS_IN_A_SPACING);
    let blob = |((position, velocity), (radius, share)): ((&Vec3, Vec3), (f32, f32))| {
        let at = position.to_array().map(|metres| f64::from(metres) / cell + GRID_SHIFT);
        let (node, offset) = (at.map(|at| at.floor() as i64), at.map(|at| (at - at.floor()) as f32).into());
        Blob {
            node,
            offset,
            radius: radius * CELLS_IN_A_SPACING,
            peak: Node { share, flow: velocity * share },
        }
    };
    let blobs: Vec<Blob> =
        positions.iter().zip(velocities).zip(spreads(&positions, liquid.spacing, team)).map(blob).collect();

    let mut members: Vec<([i64; 3], usize)> = blobs
        .iter()
        .enumerate()
        .flat_map(|(index, blob)| blob.blocks().map(move |block| (block, index)))
        .collect();
    members.sort_unstable();
    let blocks: Vec<_> = members.chunk_by(|a, b| a.0 == b.0).collect();
    let mesh_at = |level| {
        let mut pieces: Vec<Piece> = blocks.iter().map(|_| Piece::default()).collect();
        team.for_each(pieces.iter_mut().zip(&blocks), |(piece, members)| {
            let (block, mut nodes) = (members[0].0, vec![Node::default(); NODES.pow(3)]);
            members.iter().for_each(|&(_, index)| blobs[index].add_to(block, &mut nodes));
            let place = |point: [f64; 3]| point.map(|at| ((at - GRID_SHIFT) * cell) as f32).into();
            *piece = Piece::new(block, &nodes, level, place);
        });
        contour::weld(&pieces)
    };
    holding(positions.len() as f64 * f64::from(liquid.spacing).powi(3), mesh_at)
}

/// Finds the level by the secant method. It aims at the nearest volume within the tolerance, so that the surface does
/// not jump in the frame where that is first passed.
fn holding(volume: f64, mesh_at: impl Fn(f32) -> Mesh) -> Mesh {
    let excess = |mesh: &Mesh| (mesh.volume() / volume - 1.0) as f32;
    let (mut level, mut mesh) = (LEVEL, mesh_at(LEVEL));
    let aim = excess(&mesh).clamp(-VOLUME_TOLERANCE, VOLUME_TOLERANCE);
    // The first guess is the slope for a sheet one particle thick.
    let (mut miss, mut slope) = (excess(&mesh) - aim, -4.0);
    for _ in 1..MOST_PASSES {
        let next = (level - miss / slope).clamp(LEVELS[0], LEVELS[1]);
        if !(miss.abs() > 0.1 * VOLUME_TOLERANCE && next != level && slope < 0.0) {
            break;
        }
        mesh = mesh_at(next);
        let next_miss = excess(&mesh) - aim;
        (level, miss, slope) = (next, next_miss, (next_miss - miss) / (next - level));
    }
    mesh
}
