//! Keeps particles from crossing walls, whatever the pressure solve has left undone.
//!
//! A triangle lies wholly behind the plane through its nearest point to a particle, so a move that
//! stays in front of every such plane crosses none. The guard only shortens moves. It leaves velocities
//! alone, and so conserves momentum: pressure stops the particle in the next substep.

use super::touches::{REACH, Touch};
use super::walls::{Wall, Walls};
use crate::solver::Solids;
use crate::{Aabb, Vec3};
use ripplet_compute::Real;
use ripplet_geometry::closest_on_triangle;

ripplet_compute::shader!("guard.wgsl", constants [CLEARANCE, LONGEST_MOVE, ROUNDS]);

/// The nearest that a particle may come to a wall, in spacings.
const CLEARANCE: f32 = 0.1;
/// The furthest that a particle may move in a substep: no wall that it has not been told of is so near.
const LONGEST_MOVE: f32 = REACH - 2.0 * CLEARANCE;
/// The same for a cloth's vertex, which a snap can speed up tenfold after its substep was chosen.
pub(crate) const LONGEST_CLOTH_MOVE: f32 = 0.7;
/// Rounds of projection, at first and in a crease, where they converge slowly.
const ROUNDS: [usize; 2] = [6, 32];

pub(super) struct Guard<'a> {
    pub walls: &'a Walls,
    pub solids: &'a Solids,
    pub spacing: f32,
    pub h: f32,
    /// The furthest that any vertex of a deformable is about to move.
    pub cloth_move: f32,
}

impl Guard<'_> {
    /// The furthest that a particle may move, in metres, since a cloth may be coming to meet it.
    pub fn longest_move(&self) -> f32 {
        (LONGEST_MOVE * self.spacing - self.cloth_move).at_least(CLEARANCE * self.spacing)
    }

    /// The move nearest to `wanted` that takes a particle through none of the walls that it touches.
    pub fn limit(&self, position: Vec3, wanted: Vec3, touches: &[Touch]) -> Vec3 {
        // Between walls that close on it, something must give. It goes into a solid that moves sooner than
        // through a wall that stands or a shell, since from there it could not come back.
        let holds = |touch: &&Touch| !self.walls.list[touch.wall].is_moving_solid();
        self.settle(position, wanted, touches.iter(), ROUNDS[0]).unwrap_or_else(|_| {
            let firm = touches.iter().filter(holds);
            let nearest =
                firm.clone().min_by(|a, b| a.distance.total_cmp(&b.distance)).unwrap_or(&touches[0]);
            let along = self.wall_move(&self.walls.list[nearest.wall], position, nearest);
            // Squeezed in a fold, the last try still follows the cloth better than its velocity would.
            let is_cloth = self.walls.list[nearest.wall].vertices(nearest.triangle).is_some();
            let last = (self.settle(position, wanted, firm.clone(), ROUNDS[0]))
                .or_else(|_| self.settle(position, along, firm.clone(), ROUNDS[1]));
            last.unwrap_or_else(|last| {
                // And it goes through a cloth sooner than through the tank.
                let rigid =
                    firm.filter(|touch| self.walls.list[touch.wall].vertices(touch.triangle).is_none());
                let with_tank = |touch: &Touch| self.wall_move(&self.walls.list[touch.wall], position, touch);
                match is_cloth {
                    true => (self.settle(position, last, rigid.clone(), ROUNDS[1]))
                        .unwrap_or_else(|last| rigid.map(with_tank).next().unwrap_or(last)),
                    false => along,
                }
            })
        })
    }

    /// Fails with the last try if these walls leave no room.
    fn settle<'t>(
        &self,
        position: Vec3,
        wanted: Vec3,
        touches: impl Iterator<Item = &'t Touch> + Clone,
        rounds: usize,
    ) -> Result<Vec3, Vec3> {
        let mut allowed = wanted;
        for _ in 0..rounds {
            let mut pushed = 0.0;
            for touch in touches.clone() {
                let wall = &self.walls.list[touch.wall];
                let relative = (allowed - self.wall_move(wall, position, touch)).length();
                let reach = match wall.vertices(touch.triangle) {
                    // Any part of a cloth may be coming faster than the nearest.
                    Some(_) => allowed.length() + self.cloth_move + CLEARANCE * self.spacing,
                    None => relative + (if wall.moves { 3.0 } else { 1.0 }) * CLEARANCE * self.spacing,
                };
                if reach > touch.distance * self.spacing {
                    pushed += self.project(wall, position, reach, &mut allowed);
                }
            }
            if pushed <= 0.01 * CLEARANCE * self.spacing {
                return Ok(allowed);
            }
        }
        Err(allowed)
    }

    fn wall_move(&self, wall: &Wall, position: Vec3, touch: &Touch) -> Vec3 {
        if wall.moves {
            wall.velocity(self.solids, position, touch.triangle, touch.weights) * self.h
        } else {
            Vec3::ZERO
        }
    }

    /// Projects `allowed` in front of each part of the wall within `reach`, and returns how far in all.
    fn project(&self, wall: &Wall, position: Vec3, reach: f32, allowed: &mut Vec3) -> f32 {
        let mut pushed = 0.0;
        let local = wall.pose.to_local(position);
        // `advance` is how far the wall comes along `normal` in this substep.
        let mut keep_off = |normal: Vec3, distance: f32, advance: f32| {
            // A particle that is already too near is eased out, or rounding would let it creep through.
            let room = distance - CLEARANCE * self.spacing;
            let room = room.at_least(0.25 * room).at_least(-CLEARANCE * self.spacing);
            let push = (advance - normal.dot(*allowed) - room).positive_part();
            (*allowed, pushed) = (*allowed + normal * push, pushed + push);
        };
        let body_move = wall.velocity(self.solids, position, 0, Vec3::ZERO) * self.h;
        if let Some(surface) = wall.analytic(local) {
            let normal = wall.pose.rotation.rotate(surface.normal);
            keep_off(normal, surface.distance, normal.dot(body_move));
            return pushed;
        }
        self.walls.visit_triangles(
            wall,
            self.solids,
            &Aabb { min: local, max: local }.expanded(reach),
            |triangle, corners| {
                let corners = corners.map(|corner| corner - local);
                let weights = closest_on_triangle(Vec3::ZERO, corners);
                let away = -(corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z);
                if away.length() < reach {
                    let normal = wall.pose.rotation.rotate(away.normalize_or_zero());
                    // A cloth's triangle turns and stretches, but stays behind a plane if its corners do.
                    let advance = wall.vertices(triangle).map_or(normal.dot(body_move), |vertices| {
                        let moves = vertices.map(|vertex| self.solids.vertices.moves[vertex as usize].xyz());
                        Vec3::from([0, 1, 2].map(|corner| normal.dot(corners[corner] + away + moves[corner])))
                            .max_element()
                    });
                    keep_off(normal, away.length(), advance);
                }
            },
        );
        pushed
    }
}
