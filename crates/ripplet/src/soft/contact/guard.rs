//! Keeps every pair from crossing, whatever the solve has left undone. This is the continuous part of collision.
//!
//! A pair that a plane parts throughout its move is safe. Any other is advanced in steps that cannot overshoot, to the
//! time at which it comes too near, and its moves are pushed apart there. If a few rounds of that do not settle it,
//! its points join a zone that moves as one, in which nothing can meet (Provot 1997, Bridson and others 2002).
//!
//! The guard changes only moves, by mass. After a push the pair is a touch in the next substep, and that stops it. A zone
//! changes velocities too, or they would build up while it holds its points still.

use super::pairs::{Closest, PairBatch, PairKind};
use super::points::Points;
use super::search::Search;
use crate::Vec3;

use ripplet_compute::{Dispatcher, NO_NODE, Real, Record, Team, dispatch, set_lanes};

ripplet_compute::shader!("guard.wgsl", constants [NEAREST, MOST_ADVANCES]);

/// The share of its clearance that a pair may close to.
const NEAREST: f32 = 0.25;
/// Rounds of pushing before zones are made, and the sweeps over the suspects in one.
const PUSHING_ROUNDS: u32 = 4;
const SWEEPS: u32 = 4;
const MOST_ADVANCES: u32 = 32;

#[derive(Clone, Copy)]
struct Suspect {
    kind: PairKind,
    pair: [u32; 4],
    nearest: f32,
}

#[derive(Default)]
pub(super) struct Guard {
    /// For each block of the search.
    suspects: Vec<Vec<Suspect>>,
    /// Each point's parent in its zone, and for a root the zone's momentum and mass. Empty until there is a zone.
    parents: Vec<u32>,
    sums: Vec<(Vec3, f32)>,
    zoned: Vec<u32>,
    rounds: u32,
}

impl Suspect {
    /// Where it first comes too near, and how far apart it should end.
    fn collision(&self, points: &Points) -> Option<(Closest<f32>, f32)> {
        let origin = points.positions[self.pair[0] as usize].xyz();
        let starts = self.pair.map(|point| points.positions[point as usize].xyz() - origin);
        let moves = self
            .pair
            .map(|point| points.moves[point as usize].xyz() - points.moves[self.pair[0] as usize].xyz());
        let at = |time: f32| [0, 1, 2, 3].map(|point| starts[point] + moves[point] * time);
        let mut closest = self.kind.closest(starts);
        if points.is_within(self.pair, &closest) {
            return None;
        }
        // One that is too near already may come no nearer.
        let (least, goal) =
            (0.999 * self.nearest.at_most(closest.distance), 1.2 * self.nearest.at_most(closest.distance));
        let mut time = 0.0;
        for _ in 0..MOST_ADVANCES {
            let (now, mut wait) = (at(time), 1.0 - time);
            for (front, back) in
                (0..self.kind.split()).flat_map(|front| (self.kind.split()..4).map(move |back| (front, back)))
            {
                let (room, closing) = (
                    closest.normal.dot(now[front] - now[back]) - 0.5 * least,
                    closest.normal.dot(moves[back] - moves[front]),
                );
                if closing * wait > room && closing > 0.0 {
                    wait = room.positive_part() / closing;
                }
            }
            let is_last = wait == 1.0 - time;
            time += wait;
            closest = self.kind.closest(at(time));
            if closest.distance < if is_last { least } else { 0.6 * least } {
                break;
            } else if is_last {
                return None;
            }
        }
        Some((closest, goal))
    }

    fn push_apart(&self, points: &mut Points, Closest { weights, normal, .. }: Closest<f32>, goal: f32) {
        let (origin, mut height, mut response) = (points.positions[self.pair[0] as usize].xyz(), 0.0, 0.0);
        for (point, weight) in self.pair.map(|point| point as usize).into_iter().zip(weights) {
            height += weight * normal.dot(points.positions[point].xyz() - origin + points.moves[point].xyz());
            response += weight * weight * points.moves[point].w();
        }
        // Near a pin, the lever on a free vertex could throw it a long way.
        let freest =
            self.pair.iter().fold(0.0, |most, &point| points.moves[point as usize].w().at_least(most));
        let push = (goal - height).at_least(0.1 * goal) * response.at_least(0.1 * freest).inverse_or_zero();
        for (point, weight) in self.pair.into_iter().zip(weights) {
            let step = &mut points.moves[point as usize];
            step.add(normal * (push * weight * step.w()));
        }
    }
}

fn find_suspects(dispatcher: Dispatcher, pairs: &[PairBatch], points: &Points, suspects: &mut Vec<Suspect>) {
    dispatch!(dispatcher, simd => for PairBatch { kind, points: pairs, clearance } in pairs {
        let (positions, moves) = (pairs.gather(simd, &points.positions).0, pairs.gather(simd, &points.moves).0);
        let (closest, nearest) = (kind.closest(positions), clearance.load(simd) * NEAREST);
        let is_closing = kind.separation(closest.normal, &positions, &moves).below(nearest.at_most(closest.distance) * 0.999);
        // A pair that starts in one place has no side to keep to.
        for lane in set_lanes((is_closing & closest.distance.above(nearest * 4e-3)).bits(), pairs.count) {
            suspects.push(Suspect { kind: *kind, pair: pairs.lane(lane), nearest: clearance[lane] * NEAREST });
        }
    });
    suspects.retain(|suspect| suspect.collision(points).is_some());
}

fn root(parents: &[u32], mut point: u32) -> usize {
    while parents[point as usize] != point {
        point = parents[point as usize];
    }
    point as usize
}

impl Guard {
    /// After the last round, gives the vertices of each zone their mean velocity, or that of the point that leads it.
    pub fn share_velocities(&mut self, points: &Points, velocities: &mut [Record], h: f32) {
        let Self { parents, sums, zoned, .. } = self;
        sums.clear();
        sums.resize(parents.len(), (Vec3::ZERO, 0.0));
        zoned.retain(|&point| velocities.get(point as usize).is_some_and(|own| own.w() > 0.0));
        let free = zoned.iter().map(|&point| (point as usize, root(parents, point)));
        for (vertex, root) in free.clone() {
            let (velocity, mass) = (velocities[vertex].xyz(), 1.0 / velocities[vertex].w());
            sums[root] = (sums[root].0 + velocity * mass, sums[root].1 + mass);
        }
        for (vertex, root) in free {
            let shared = if points.moves[root].w() > 0.0 {
                sums[root].0 / sums[root].1
            } else {
                points.moves[root].xyz() / h
            };
            velocities[vertex] = Record::new(shared, velocities[vertex].w());
        }
    }

    pub fn begin_substep(&mut self) {
        self.parents.clear();
        self.zoned.clear();
        self.rounds = 0;
    }

    /// One round. False if it found nothing that it could change.
    pub fn run(&mut self, team: Team, search: &Search, points: &mut Points) -> bool {
        self.suspects.resize_with(search.blocks.len(), Vec::new);
        self.suspects.iter_mut().for_each(Vec::clear);
        let blocks =
            search.blocks.iter().zip(&mut self.suspects).filter(|(block, _)| !block.pairs.is_empty());
        team.for_each(blocks, |(block, suspects)| find_suspects(team.simd, &block.pairs, points, suspects));
        self.rounds += 1;
        if self.rounds > PUSHING_ROUNDS {
            return self.make_zones(points);
        }
        for _ in 0..SWEEPS {
            for suspect in self.suspects.iter().flatten() {
                if let Some((closest, goal)) = suspect.collision(points) {
                    suspect.push_apart(points, closest, goal);
                }
            }
        }
        self.suspects.iter().any(|suspects| !suspects.is_empty())
    }

    /// A root holds the zone's move and its inverse mass. A point that cannot give way leads its zone, and if two
    /// such meet, what is caught between them follows the first.
    fn make_zones(&mut self, points: &mut Points) -> bool {
        let Self { suspects, parents, zoned, .. } = self;

        parents.resize(points.moves.len(), NO_NODE);
        let mut has_grown = false;
        for suspect in suspects.iter().flatten() {
            // A zone would drag the cloth along with a body that feels nothing of it, without end.
            if [0, 3].into_iter().any(|corner| points.owner(suspect.pair[corner]).is_dynamic_body) {
                continue;
            }
            for point in suspect.pair {
                if parents[point as usize] == NO_NODE {
                    parents[point as usize] = point;
                    zoned.push(point);
                }
                let [a, b] = [suspect.pair[0], point].map(|point| root(parents, point));
                let [heavy, light] = if points.moves[a].w() <= points.moves[b].w() { [a, b] } else { [b, a] };
                let (leader, follower) = (points.moves[heavy], points.moves[light]);
                if a != b && follower.w() > 0.0 {
                    let share = leader.w() / (leader.w() + follower.w());
                    points.moves[heavy] = Record::new(
                        leader.xyz() + (follower.xyz() - leader.xyz()) * share,
                        follower.w() * share,
                    );
                    (parents[light], has_grown) = (heavy as u32, true);
                }
            }
        }
        zoned.iter().for_each(|&point| points.moves[point as usize] = points.moves[root(parents, point)]);
        has_grown
    }
}
