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

/// The nearest that a particle may come to a wall, in spacings.
const CLEARANCE: f32 = 0.1;
/// The furthest that a particle may move in a substep: no wall that it has not been told of is so near.
pub(super) const LONGEST_MOVE: f32 = REACH - 2.0 * CLEARANCE;
/// The same for a cloth's vertex, which a snap can speed up tenfold after its substep was chosen.
pub(super) const LONGEST_CLOTH_MOVE: f32 = 0.7;
const ROUNDS: usize = 6;

pub(super) struct Guard<'a> {
    pub walls: &'a Walls,
    pub solids: &'a Solids,
    pub spacing: f32,
    pub h: f32,
}

impl Guard<'_> {
    /// The move nearest to `wanted` that takes a particle through none of the walls that it touches.
    pub fn limit(&self, position: Vec3, wanted: Vec3, touches: &[Touch]) -> Vec3 {
        let mut allowed = wanted;
        for _ in 0..ROUNDS {
            let before = allowed;
            for touch in touches {
                let wall = &self.walls.list[touch.wall];
                let relative = (allowed - self.wall_move(wall, position, touch)).length();
                let reach = match wall.vertices(touch.triangle) {
                    // Any part of a cloth may be coming faster than the nearest.
                    Some(_) => relative.at_least(REACH * self.spacing),
                    None => relative + (if wall.moves { 3.0 } else { 1.0 }) * CLEARANCE * self.spacing,
                };
                if reach > touch.distance * self.spacing {
                    self.project(wall, position, reach, &mut allowed);
                }
            }
            if (allowed - before).length() <= 0.01 * CLEARANCE * self.spacing {
                return allowed;
            }
        }
        // Wedged between walls: the one safe move is to go with the nearest.
        let nearest = touches.iter().min_by(|a, b| a.distance.total_cmp(&b.distance));
        nearest.map_or(allowed, |touch| self.wall_move(&self.walls.list[touch.wall], position, touch))
    }

    fn wall_move(&self, wall: &Wall, position: Vec3, touch: &Touch) -> Vec3 {
        if wall.moves {
            wall.velocity(self.solids, position, touch.triangle, touch.weights) * self.h
        } else {
            Vec3::ZERO
        }
    }

    /// Projects `allowed` in front of each part of the wall within `reach`.
    fn project(&self, wall: &Wall, position: Vec3, reach: f32, allowed: &mut Vec3) {
        let local = wall.pose.to_local(position);
        // `advance` is how far the wall comes along `normal` in this substep.
        let mut keep_off = |normal: Vec3, distance: f32, advance: f32| {
            // A particle that is already too near is eased out, or rounding would let it creep through.
            let room = distance - CLEARANCE * self.spacing;
            let room = room.at_least(0.25 * room).at_least(-CLEARANCE * self.spacing);
            *allowed += normal * (advance - normal.dot(*allowed) - room).positive_part();
        };
        let body_move = wall.velocity(self.solids, position, 0, Vec3::ZERO) * self.h;
        if let Some(surface) = wall.analytic(local) {
            let normal = wall.pose.rotation.rotate(surface.normal);
            return keep_off(normal, surface.distance, normal.dot(body_move));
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
                        let moves = vertices.map(|vertex| self.solids.vertices.coming_move(vertex, self.h));
                        Vec3::from([0, 1, 2].map(|corner| normal.dot(corners[corner] + away + moves[corner])))
                            .max_element()
                    });
                    keep_off(normal, away.length(), advance);
                }
            },
        );
    }
}
