//! Makes touches of the pairs that are near enough to meet in this substep.

use super::Neighbour;
use super::memory::name_of;
use super::pairs::{Closest, PairBatch, PairKind};
use super::points::Points;
use super::touch::Touch;
use crate::Vec3;
use ripplet_compute::{Dispatcher, Real, dispatch, set_lanes};

ripplet_compute::shader!("near.wgsl", constants [SLACK, INSIDE]);

/// How much of a pair's margins its gap may be, beyond what it is closing by. The solve may yet bring it nearer.
const SLACK: f32 = 0.15;
/// A side is met from within if the way to the other is this far against its outward normal, as a cosine.
const INSIDE: f32 = 0.3;

#[derive(Clone, Copy)]
struct Near {
    kind: PairKind,
    pair: [u32; 4],
    closest: Closest<f32>,
    clearance: f32,
}

#[derive(Default)]
pub(super) struct Touches {
    near: Vec<Near>,
    pub touches: Vec<Touch>,
}

impl Points {
    /// Whether either side is inside the solid that the other belongs to. It is let out, not shut in.
    pub(super) fn is_within(&self, pair: [u32; 4], closest: &Closest<f32>) -> bool {
        let mut facing = [0.0; 2];
        for (point, weight) in pair.into_iter().zip(closest.weights) {
            facing[usize::from(weight < 0.0)] += self.outward[point as usize].dot(closest.normal) * weight;
        }
        facing[0].at_least(facing[1]) > INSIDE
    }
}

impl Near {
    /// Whether it is closest at a rim, where another pair has the same point or a nearer one. Such a row would
    /// be a bump in a flat surface. `run` has the near pairs of the same first point.
    fn is_redundant(&self, index: usize, run: &[Self], points: &Points) -> bool {
        let (pair, weights) = (self.pair, self.closest.weights);
        if self.kind == PairKind::EdgeEdge {
            let is_at_end =
                |side: usize| pair[side] != pair[side + 1] && weights[side] * weights[side + 1] == 0.0;
            return (is_at_end(0) || is_at_end(2))
                && !points.owner(pair[0]).is_rope
                && !points.owner(pair[3]).is_rope;
        }
        // A ball's own edge pairs and its signed distance see to the rims.
        let is_ball = pair[0] as usize >= points.vertices && points.positions[pair[0] as usize].w() > 0.0;
        let covers = |(place, other): (usize, &Self)| {
            (other.closest.distance, place) < (self.closest.distance, index)
                && (1..4).all(|corner| weights[corner] == 0.0 || other.pair[1..].contains(&pair[corner]))
        };
        weights[1..].contains(&0.0) && (is_ball || run.iter().enumerate().any(covers))
    }

    /// A rim that is only going by would be a bump, if it were met where it is now. So it is met where it passes closest.
    fn in_passing(&self, points: &Points) -> Closest<f32> {
        let Self { kind, pair, closest: now, clearance } = *self;
        if now.distance <= clearance || !now.weights.contains(&0.0) {
            return now;
        }
        let moves = pair.map(|point| points.moves[point as usize].xyz());
        let blend = |vectors: [Vec3; 4], weights: [f32; 4]| {
            (1..4).map(|at| (vectors[at] - vectors[0]) * weights[at]).sum::<Vec3>()
        };
        let passing = blend(moves, now.weights);
        if passing.length() < 0.1 * clearance {
            return now;
        }
        let time = (-now.distance * now.normal.dot(passing) / passing.length_squared()).clamp(0.0, 1.0);
        let positions = pair.map(|point| points.positions[point as usize].xyz());
        let then = kind.closest([0, 1, 2, 3].map(|at| positions[at] + (moves[at] - moves[0]) * time));
        let distance = then.normal.dot(blend(positions, then.weights)).at_least(clearance);
        if then.distance > 0.5 * clearance && then.normal.dot(now.normal) > 0.0 {
            Closest { distance, ..then }
        } else {
            now
        }
    }

    fn touch(&self, points: &Points, neighbours: &[Neighbour], h: f32) -> Touch {
        let (Self { kind, pair, clearance, .. }, Closest { weights, normal, distance }) =
            (*self, self.in_passing(points));
        let [first, second] = [pair[0], pair[3]].map(|point| points.owner(point));
        let facing = |touch: Touch, normal| {
            touch.facing(normal, distance - clearance, (first.friction * second.friction).sqrt(), h)
        };
        let (own, sign, neighbour) = match (first.neighbour, second.neighbour) {
            (Some((neighbour, _)), _) => (kind.split()..4, -1.0, &neighbours[neighbour]),
            (_, Some((neighbour, _))) => (0..kind.split(), 1.0, &neighbours[neighbour]),
            _ => return facing(Touch { vertices: pair, weights, ..Touch::at(0) }, normal),
        };
        let (mut touch, mut arm) = (Touch::at(pair[own.start]), Vec3::ZERO);
        for (corner, from) in own.enumerate() {
            (touch.vertices[corner], touch.weights[corner]) = (pair[from], sign * weights[from]);
            arm += (points.positions[pair[from] as usize].xyz() - neighbour.center) * touch.weights[corner];
        }
        facing(Touch { body: Some((neighbour.slot, arm)), ..touch }, normal * sign)
    }
}

impl Touches {
    pub fn find(
        &mut self,
        dispatcher: Dispatcher,
        pairs: &[PairBatch],
        points: &Points,
        neighbours: &[Neighbour],
        h: f32,
    ) {
        self.near.clear();
        dispatch!(dispatcher, simd => for PairBatch { kind, points: pairs, clearance } in pairs {
            let (closest, moves) = (kind.closest(pairs.gather(simd, &points.positions).0), pairs.gather(simd, &points.moves).0);
            let (mut closing, margins) = (closest.distance.constant(0.0), pairs.gather(simd, &points.rest).1);
            for (step, weight) in moves.iter().zip(&closest.weights) {
                closing -= step.dot(closest.normal) * *weight;
            }
            let reach = clearance.load(simd) + closing.positive_part() * 1.5 + (margins[0] + margins[3]) * SLACK;
            // Nearer than this, the normal is rounding noise.
            let is_near = closest.distance.below(reach) & closest.distance.above(clearance.load(simd) * 1e-3);
            let [a, b, c, d] = closest.weights;
            let (weights, normals, distances) = ([a.store(), b.store(), c.store(), d.store()], closest.normal.store(), closest.distance.store());
            for lane in set_lanes(is_near.bits(), pairs.count) {
                let closest = Closest { weights: weights.each_ref().map(|weight| weight[lane]), normal: normals.lane(lane), distance: distances[lane] };
                self.near.push(Near { kind: *kind, pair: pairs.lane(lane), closest, clearance: clearance[lane] });
            }
        });
        self.touches.clear();
        for run in self.near.chunk_by(|a, b| a.pair[0] == b.pair[0]) {
            for (index, near) in run.iter().enumerate() {
                if !near.is_redundant(index, run, points) && !points.is_within(near.pair, &near.closest) {
                    let name = name_of(near.pair.map(|point| points.names[point as usize]))
                        ^ (near.kind as u64) << 1;
                    self.touches.push(Touch { name, ..near.touch(points, neighbours, h) });
                }
            }
        }
    }
}
