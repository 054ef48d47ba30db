//! The cloths of one group in the substep loop, and how much effort they are given.
//!
//! A light, stiff cloth converges slowly: n passes of over-relaxed Gauss-Seidel in a substep h resolve
//! frequencies up to about n/h, and the rest shows as extra stretch. So the effort (n/h)² is the
//! smaller of what resolves the stiffest spring, and what keeps that extra strain below a tolerance
//! under the load that the cloth really carries.

use super::contacts::ClothContacts;
use super::springs::Pass;
use crate::error::{FURTHEST, is_within};
use crate::solver::{Group, Solids};
use crate::world::State;
use crate::{ClothId, Event, Vec3};
use ripplet_compute::{Real, Record, Team};
use std::ops::Range;

const BLOCK: usize = 4096;
/// The part of the last substep's impulses that starts the next. An unconverged solve that carries
/// more than half feeds its own error and rings.
pub(super) const CARRY: f32 = 0.45;
/// The strain that unconverged iteration may add to the most loaded edge.
const STRAIN_TOLERANCE: f32 = 5e-4;
/// Passes in a substep that the cloth is free to choose, and the most in one that a liquid sets.
const DRY_PASSES: f32 = 8.0;
const MOST_PASSES: f32 = 64.0;
/// The most passes in a second. Stretch that is left unresolved is a small strain, but in a plate it is a sag.
const MOST_STRETCH_EFFORT: f32 = 30_720.0;
const MOST_BENDING_EFFORT: f32 = 122_880.0;
/// The longest substep for cloth, in seconds.
const LONGEST_SUBSTEP: f32 = 1.0 / 240.0;

/// The vertices of all the cloths of a group, end to end.
#[derive(Default)]
pub(crate) struct Vertices {
    pub positions: Vec<Record>,
    /// With the inverse masses.
    pub velocities: Vec<Record>,
    /// Impulses in this step from everything but gravity and the cloth's own springs.
    pub received: Vec<Vec3>,
    /// What rounding left out of the positions. Substeps are so short that it is most of a slow motion.
    remainders: Vec<Vec3>,
    /// The furthest that a vertex may move in a substep.
    pub longest_move: f32,
}

impl Vertices {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// How far a vertex is about to move.
    #[inline]
    pub fn coming_move(&self, vertex: u32, h: f32) -> Vec3 {
        (self.velocities[vertex as usize].xyz() * h).clamp_length(self.longest_move)
    }

    pub fn integrate(&mut self, team: Team, h: f32) {
        let longest = self.longest_move;
        let chunks = self.positions.chunks_mut(BLOCK).zip(self.remainders.chunks_mut(BLOCK));
        team.for_each(chunks.zip(self.velocities.chunks(BLOCK)), |((positions, remainders), velocities)| {
            for ((position, remainder), velocity) in positions.iter_mut().zip(remainders).zip(velocities) {
                let (before, step) =
                    (position.xyz(), (velocity.xyz() * h).clamp_length(longest) + *remainder);
                position.add(step);
                *remainder = step - (position.xyz() - before);
            }
        });
    }
}

/// A cloth of the world, and where its vertices are in [`Vertices`].
#[derive(Clone)]
pub(crate) struct Member {
    pub cloth: usize,
    pub vertices: Range<usize>,
}

#[derive(Default)]
pub(crate) struct ClothSolver {
    pub members: Vec<Member>,
    contacts: ClothContacts,
    /// Passes in a second.
    effort: f32,
    h: f32,
    passes_done: u32,
}

impl ClothSolver {
    pub fn prepare(&mut self, team: Team, state: &State, group: &Group, solids: &mut Solids, dt: f32) {
        let vertices = &mut solids.vertices;
        vertices.longest_move = FURTHEST;
        vertices.positions.clear();
        vertices.velocities.clear();
        self.members.clear();
        self.effort = 0.0;
        for &index in &group.cloths {
            let (sheet, first) = (&state.cloths[index as usize], vertices.len());
            let fabric = &*sheet.fabric;
            let mobility = if sheet.frozen { 0.0 } else { 1.0 };
            vertices.positions.extend(sheet.positions.iter().map(|&position| Record::new(position, 0.0)));
            let velocities = sheet.velocities.iter().zip(&fabric.inverse_masses);
            vertices.velocities.extend(velocities.map(|(&velocity, w)| Record::new(velocity, w * mobility)));
            self.members.push(Member { cloth: index as usize, vertices: first..vertices.len() });

            let stretch = (2.0 * fabric.edges.frequency_squared).at_most(0.4 * sheet.load / STRAIN_TOLERANCE);
            let bending = (16.0 * fabric.hinges.frequency_squared).sqrt().at_most(MOST_BENDING_EFFORT);
            let effort = stretch.sqrt().at_most(MOST_STRETCH_EFFORT).at_least(bending);
            self.effort = self.effort.at_least(effort * mobility);
        }
        for zeros in [&mut vertices.received, &mut vertices.remainders] {
            zeros.clear();
            zeros.resize(vertices.positions.len(), Vec3::ZERO);
        }
        self.contacts.find(team, state, group, &self.members, solids, dt);
    }

    pub fn longest_substep(&self, wet: bool) -> f32 {
        if self.members.is_empty() {
            return f32::INFINITY;
        }
        (if wet { MOST_PASSES } else { DRY_PASSES } / self.effort).at_most(LONGEST_SUBSTEP)
    }

    /// The passes that a substep of `h` seconds needs.
    pub fn passes(&self, h: f32) -> f32 {
        if self.members.is_empty() { 1.0 } else { (self.effort * h).at_least(DRY_PASSES) }
    }

    pub fn accelerate_and_warm_start(
        &mut self,
        team: Team,
        state: &mut State,
        solids: &mut Solids,
        h: f32,
        rescale: f32,
    ) {
        (self.h, self.passes_done) = (h, 0);
        let Vertices { positions, velocities, received, .. } = &mut solids.vertices;
        for Member { cloth, vertices } in &self.members {
            let (sheet, fall) = (&mut state.cloths[*cloth], state.gravity * h);
            if sheet.frozen {
                continue;
            }
            let fabric = &*sheet.fabric;
            let lost = 1.0 - 1.0 / (1.0 + fabric.material.drag * h);
            let velocities = &mut velocities[vertices.clone()];
            let chunks = velocities.chunks_mut(BLOCK).zip(received[vertices.clone()].chunks_mut(BLOCK));
            team.for_each(chunks.zip(fabric.masses.chunks(BLOCK)), |((velocities, received), masses)| {
                for ((velocity, received), &mass) in velocities.iter_mut().zip(received).zip(masses) {
                    if velocity.w() > 0.0 {
                        let drag = velocity.xyz() * -lost;
                        velocity.add(fall + drag);
                        *received += drag * mass;
                    }
                }
            });
            let pass = Pass::WarmStart { h, scale: CARRY * rescale, positions: &positions[vertices.clone()] };
            fabric.hinges.sweep(team, pass, &mut sheet.hinge_tensions, velocities);
            fabric.edges.sweep(team, pass, &mut sheet.edge_tensions, velocities);
        }
        self.contacts.warm_start(team, state, solids, h, CARRY * rescale);
    }

    pub fn solve(&mut self, team: Team, state: &mut State, solids: &mut Solids, relaxation: f32) {
        let h = self.h;
        for Member { cloth, vertices } in &self.members {
            let sheet = &mut state.cloths[*cloth];
            if sheet.frozen {
                continue;
            }
            let (fabric, velocities) = (&*sheet.fabric, &mut solids.vertices.velocities[vertices.clone()]);
            // Most cloth bends so easily that one pass solves it.
            let stiff = fabric.hinges.frequency_squared * h * h > 0.1;
            if stiff || self.passes_done == 0 {
                let pass = Pass::Solve { h, relaxation: if stiff { relaxation } else { 1.0 } };
                fabric.hinges.sweep(team, pass, &mut sheet.hinge_tensions, velocities);
            }
            fabric.edges.sweep(team, Pass::Solve { h, relaxation }, &mut sheet.edge_tensions, velocities);
        }
        self.contacts.solve(team, solids);
        self.passes_done += 1;
    }

    pub fn store(&mut self, state: &mut State, solids: &Solids, h: f32, dt: f32) {
        for Member { cloth, vertices } in &self.members {
            let sheet = &mut state.cloths[*cloth];
            let (positions, velocities) =
                (&solids.vertices.positions[vertices.clone()], &solids.vertices.velocities[vertices.clone()]);
            if sheet.frozen {
                sheet.rest.count(true, dt);
                continue;
            }
            if !positions.iter().all(|position| is_within(position.xyz(), FURTHEST)) {
                sheet.frozen = true;
                sheet.velocities.fill(Vec3::ZERO);
                (sheet.edge_tensions, sheet.hinge_tensions) =
                    (sheet.fabric.edges.slack(), sheet.fabric.hinges.slack());
                state.events.push(Event::ClothFrozen(ClothId(state.cloths.key(*cloth))));
                continue;
            }

            // The springs' forces cancel, so the pins took whatever impulse did not become momentum.
            let mut pin_impulse: Vec3 = solids.vertices.received[vertices.clone()].iter().copied().sum();
            for (index, &mass) in sheet.fabric.masses.iter().enumerate() {
                pin_impulse +=
                    (state.gravity * dt - (velocities[index].xyz() - sheet.velocities[index])) * mass;
                (sheet.positions[index], sheet.velocities[index]) =
                    (positions[index].xyz(), velocities[index].xyz());
            }
            sheet.rest.count(sheet.is_still(), dt);
            sheet.pin_force = if sheet.is_pinned() { pin_impulse / dt } else { Vec3::ZERO };

            sheet.fabric.hinges.store_forces(&mut sheet.hinge_tensions, h);
            let load = sheet.fabric.edges.store_forces(&mut sheet.edge_tensions, h);
            // The effort falls back over a second or so, since each change of it is a small jolt.
            sheet.load = load.at_least(sheet.load / (1.0 + dt));
        }
        self.contacts.store(state, &self.members, solids, h);
    }
}
