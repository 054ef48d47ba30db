//! The contacts and attachments of a group's deformables: with bodies, with each other and with themselves.
//!
//! In each substep, the pairs that are near become touches, which the solver treats like any other row. A guard then
//! shortens whatever moves would still take one side of a pair through the other.

#[cfg(feature = "gpu")]
mod device;
mod guard;
mod memory;
mod near;
mod pairs;
mod pinch;
mod points;
mod rows;
mod search;
mod solids;
mod touch;

pub(super) use memory::Memory;
pub(super) use rows::Rows;
pub(super) use touch::{Grip, Touch};

use super::Member;
use crate::solver::{Group, Solids};
use crate::world::State;
use crate::{Pose, Shape, Vec3};
use guard::Guard;
use near::Touches;
use points::Points;
use ripplet_compute::{Real, Team};
use search::Search;
use solids::SolidContacts;

#[cfg(feature = "gpu")]
pub(super) use device::DeviceCollisions;

ripplet_compute::shader! {
    parts [device::SHADER, pairs::SHADER, search::SHADER, near::SHADER, touch::SHADER, memory::SHADER, rows::SHADER, pinch::SHADER, guard::SHADER]
}

/// The furthest that a dynamic body may go in a substep, in cells, and turn, in radians.
const MOST_TRAVEL: f32 = 0.25;

/// A body that one deformable may touch.
struct Neighbour {
    member: Member,
    body: u32,
    slot: u32,
    is_dynamic: bool,
    shape: Shape,
    /// How near a vertex must be as the step begins.
    reach: f32,
    cell: f32,
    friction: f32,
    center: Vec3,
    pose: Pose,
}

#[derive(Default)]
pub(super) struct Collisions {
    neighbours: Vec<Neighbour>,
    solids: SolidContacts,
    points: Points,
    has_pairs: bool,
    search: Search,
    near: Vec<Touches>,
    guard: Guard,
}

impl Collisions {
    pub fn prepare(
        &mut self,
        team: Team,
        state: &State,
        group: &Group,
        members: &[Member],
        solids: &mut Solids,
        dt: f32,
    ) {
        self.neighbours.clear();
        for (member, pairs) in members.iter().map(|member| (member, group.neighbours_of(member.index as u32)))
        {
            let deformable = &state.deformables[member.index];
            let (structure, travel) = (&deformable.structure, deformable.travel(dt));
            self.neighbours.extend(pairs.map(|index| {
                let body = &state.bodies[index as usize];
                let slot = solids.bodies.admit(index, || body);
                Neighbour {
                    member: member.clone(),
                    body: index,
                    slot,
                    is_dynamic: (slot as usize) < solids.bodies.dynamic,
                    shape: body.shape.clone(),
                    reach: travel + body.top_speed() * dt,
                    cell: structure.cell,
                    friction: (structure.settings.friction * body.traits.friction).sqrt(),
                    center: body.center,
                    pose: body.pose(),
                }
            }));
        }
        self.solids.find(team, state, &self.neighbours, solids);
        self.has_pairs = self.points.collect(state, members, &self.neighbours, &solids.vertices);
        if self.has_pairs {
            self.search.pack(state, members, &self.points);
        }
    }

    /// A body that goes far or turns far in one substep meets vertices that no touch has foreseen.
    pub fn longest_substep(&self, solids: &Solids) -> f32 {
        let dynamic = self.neighbours.iter().filter(|neighbour| neighbour.is_dynamic);
        dynamic.fold(f32::INFINITY, |longest, Neighbour { member, slot, cell, .. }| {
            let velocity = solids.bodies.velocities[*slot as usize].at(Vec3::ZERO)
                - solids.vertices.velocities[member.vertices.start].xyz();
            let spin = solids.bodies.velocities[*slot as usize].angular.xyz().length();
            (MOST_TRAVEL / (velocity.length() / cell).at_least(spin).at_least(1e-6)).at_most(longest)
        })
    }

    /// The contacts of a substep `h`, with `remaining` seconds of the step to go. The moves must be planned.
    pub fn touches(
        &mut self,
        team: Team,
        state: &State,
        solids: &Solids,
        h: f32,
        remaining: f32,
    ) -> impl Iterator<Item = &Touch> {
        for neighbour in &mut self.neighbours {
            (neighbour.center, neighbour.pose) = solids.bodies.placement(neighbour.slot, state);
        }
        self.near.iter_mut().for_each(|near| near.touches.clear());
        if self.has_pairs {
            self.points.follow(&solids.vertices, (state, &solids.bodies), &self.neighbours, h);
            if self.search.age == 0.0 {
                self.search.run(team, state, &self.points, h, remaining);
            }
            self.near.resize_with(self.search.blocks.len(), Touches::default);
            let blocks =
                self.search.blocks.iter().zip(&mut self.near).filter(|(block, _)| !block.pairs.is_empty());
            team.for_each(blocks, |(block, near)| {
                near.find(team.simd, &block.pairs, &self.points, &self.neighbours, h)
            });
        }
        self.solids
            .touches(team, &self.neighbours, solids, h)
            .chain(self.near.iter().flat_map(|near| &near.touches))
    }

    /// Shortens the planned moves until no pair crosses.
    pub fn guard(&mut self, team: Team, state: &State, solids: &mut Solids, h: f32, remaining: f32) {
        if !self.has_pairs {
            return;
        }
        self.points.follow(&solids.vertices, (state, &solids.bodies), &self.neighbours, h);
        self.guard.begin_substep();
        let mut has_changed = false;
        // The rounds end, since each of the later ones joins two zones.
        while self.points.moves.iter().all(|step| step.xyz().is_finite()) {
            if !self.search.covers(&self.points, h) {
                self.search.run(team, state, &self.points, h, remaining);
            }
            if !self.guard.run(team, &self.search, &mut self.points) {
                break;
            }

            has_changed = true;
        }

        self.guard.share_velocities(&self.points, &mut solids.vertices.velocities, h);
        if has_changed {
            solids.vertices.moves[..self.points.vertices]
                .copy_from_slice(&self.points.moves[..self.points.vertices]);
        }
        self.points.advance_bodies();
        self.search.age += h;
    }
}
