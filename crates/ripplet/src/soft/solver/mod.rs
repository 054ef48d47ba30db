//! The deformables of one group in the substep loop.

pub(super) mod pace;
mod store;
mod touches;

use super::contact::{Collisions, Memory, Rows, Touch};
use super::damping::{RigidMotion, accelerate, lost};
use super::effort::{Schedule, Turn};
use super::model::{Model, Pass};
use super::rope::RopeSystem;
use super::vertices::Part;
use super::{ConstraintRows, Deformable, Kind, Vertices};
use crate::Vec3;
use crate::rigid::MovingBodies;
use crate::solver::{Group, Reactions, Shares, Solids};
use crate::world::State;
use ripplet_compute::Team;
use std::ops::Range;

pub(crate) use pace::Effort;

/// Sweeps over the touches of several vertices in each pass, if there is cloth. Its vertices are so light that they
/// chatter with fewer.
pub(super) const CLOTH_SWEEPS: u32 = 4;
/// A deformable of the world, and where its vertices are in [`Vertices`].
#[derive(Clone)]
pub(crate) struct Member {
    pub index: usize,
    pub vertices: Range<usize>,
}

/// What a member needs during a step.
#[derive(Default)]
struct Work {
    rows: ConstraintRows,
    rope: RopeSystem,
    areas: Vec<Vec3>,
    has_failed_constraint: bool,
    /// If it is free, its motion as a whole, and how far that turns it.
    rigid: Option<RigidMotion>,
    turn: Option<Turn>,
}

#[derive(Default)]
pub(crate) struct SoftSolver {
    pub members: Vec<Member>,
    works: Vec<Work>,
    collisions: Collisions,
    /// Touches of one vertex, and of more. A rope solves those with bodies itself.
    singles: Rows<1>,
    pairs: Rows<4>,
    leashed: Vec<Touch>,
    memory: Memory,
    /// A block of shares for each member, then those of `singles` and of `pairs`.
    reactions: Reactions,
    meets_dynamic: bool,
    pair_sweeps: u32,
    dt: f32,
    schedule: Schedule,
    /// How many passes this substep has had.
    passes_done: u32,
    elapsed: f32,
}

/// Calls `work` on the members that are not frozen, side by side.
fn for_members(
    team: Team,
    (members, works, shares): (&[Member], &mut [Work], &mut [Shares]),
    state: &mut State,
    vertices: &mut Vertices,
    work: impl Fn(&mut Deformable, &mut Work, Part<'_>, &mut Shares) + Sync,
) {
    let (mut slots, mut passed, mut rest) = (state.deformables.slots_mut(), 0, vertices.whole());
    let parts = members.iter().zip(works).zip(shares).filter_map(|((member, own), shares)| {
        let through =
            slots.split_off_mut(..=member.index - std::mem::replace(&mut passed, member.index + 1))?;
        Some((rest.split_off(member.vertices.len())?, through.last_mut()?.as_mut()?, own, shares))
    });
    team.for_each(parts, |(part, deformable, own, shares)| {
        if !deformable.frozen {
            work(deformable, own, part, shares);
        }
    });
}

impl SoftSolver {
    pub fn prepare(&mut self, team: Team, state: &mut State, group: &Group, solids: &mut Solids, dt: f32) {
        let vertices = &mut solids.vertices;
        vertices.clear();
        self.members.clear();
        self.memory.forces.clear();
        self.dt = dt;
        for &index in &group.deformables {
            let (deformable, first) = (&mut state.deformables[index as usize], vertices.len());
            vertices.append(deformable);
            self.memory.forces.append(&mut deformable.touch_forces);
            self.members.push(Member { index: index as usize, vertices: first..vertices.len() });
            if !deformable.frozen {
                deformable.leash.iter().for_each(|leash| {
                    leash.lead_pins(&deformable.structure, &mut vertices.velocities[first..], dt)
                });
            }
        }
        self.works.resize_with(self.works.len().max(self.members.len()), Work::default);
        self.works.iter_mut().for_each(|work| work.has_failed_constraint = false);
        self.memory.index();
        let has_cloth =
            self.members.iter().any(|member| state.deformables[member.index].structure.kind == Kind::Cloth);
        self.pair_sweeps = if has_cloth { CLOTH_SWEEPS } else { 1 };
        self.reactions.use_blocks(self.members.len());
        self.collisions.prepare(team, state, group, &self.members, solids, dt);
    }

    pub fn accelerate_and_warm_start(
        &mut self,
        team: Team,
        state: &mut State,
        solids: &mut Solids,
        schedule: Schedule,
        elapsed: f32,
    ) {
        (self.schedule, self.elapsed, self.passes_done) = (schedule, elapsed, 0);
        let h = schedule.h;
        let (gravity, air, time) = (state.gravity, state.air, state.time + f64::from(elapsed));
        let lists = (&self.members[..], &mut self.works[..], &mut self.reactions.blocks[..]);
        for_members(team, lists, state, &mut solids.vertices, |deformable, work, mut part, _| {
            let Deformable { structure, model, constraints, .. } = deformable;
            work.rows.clear(part.positions.len());
            if !constraints.is_empty() {
                work.areas.clear();
                work.areas.extend(part.positions.iter().map(|position| position.xyz()));
                for constraint in constraints {
                    work.has_failed_constraint |= constraint.rows(time, &work.areas, &mut work.rows).is_err();
                }
            }

            match model {
                Model::Cloth(sheet) => {
                    sheet.feel_gases(structure, air, (time, h), &mut part, &mut work.areas, &mut work.rows)
                }
                Model::Rope(_) => {
                    air.iter().for_each(|air| air.blow_on_rope(&mut part, structure.radius, time, h))
                }
                _ => {}
            }
            let (damping, is_free) =
                (structure.settings.damping, !structure.is_pinned && structure.kind != Kind::Rope);
            let rigid = (is_free || damping > 0.0).then(|| RigidMotion::of(&structure.masses, &part));
            rigid.iter().filter(|_| damping > 0.0).for_each(|rigid| rigid.damp(&mut part, lost(damping, h)));
            work.rigid = rigid.filter(|_| is_free);
            work.turn = work.rigid.and_then(|rigid| Turn::new(rigid.spin * h));
            accelerate(team, structure, &mut part, gravity, h);
            if let Model::Rope(rod) = model {
                work.rope.begin_substep(rod, structure, &part, h);
            }
            work.rows.prepare(&part, h);
            model.run(team, Pass::WarmStart, Schedule { turn: work.turn, ..schedule }, structure, &mut part);
        });
    }

    fn push_bodies(&mut self, team: Team, solids: &mut Solids) {
        self.reactions.apply_to_bodies(team, solids);
        self.reactions.blocks.iter_mut().for_each(Shares::forget_impulses);
    }

    pub fn solve(&mut self, team: Team, state: &mut State, solids: &mut Solids) {
        if self.members.is_empty() {
            return;
        }

        let (schedule @ Schedule { h, .. }, Solids { bodies, vertices }) = (self.schedule, &mut *solids);
        let pass = Pass::Solve(self.passes_done);
        self.passes_done += 1;
        let (own, shares) = self.reactions.blocks.split_at_mut(self.members.len());
        let bodies: &MovingBodies = bodies;
        for_members(
            team,
            (&self.members, &mut self.works, own),
            state,
            vertices,
            |deformable, work, mut part, shares| {
                work.rows.solve(&mut part, h);
                match &mut deformable.model {
                    Model::Rope(rod) => work.rope.solve(rod, &mut part, bodies, shares, h),
                    model => model.run(
                        team,
                        pass,
                        Schedule { turn: work.turn, ..schedule },
                        &deformable.structure,
                        &mut part,
                    ),
                }
            },
        );
        let (of_singles, of_pairs) = shares.split_at_mut(self.singles.blocks());
        self.pairs.solve(team, self.pair_sweeps, &mut vertices.velocities, bodies, of_pairs);
        self.singles.solve(team, 1, &mut vertices.velocities, bodies, of_singles);
        if self.meets_dynamic {
            self.push_bodies(team, solids);
        }
    }

    /// Ends the solve: settles the impulses with the bodies, and plans moves that cross nothing.
    pub fn plan_moves(&mut self, team: Team, state: &mut State, solids: &mut Solids) {
        if self.members.is_empty() {
            return;
        }
        let lists = (&self.members[..], &mut self.works[..], &mut self.reactions.blocks[..]);
        for_members(team, lists, state, &mut solids.vertices, |deformable, work, mut part, _| {
            // However small, the error has the same sense in every substep, and would spin a taut balloon up.
            if let (Model::Cloth(sheet), Some(rigid)) = (&mut deformable.model, work.rigid) {
                rigid.twist(&mut part, -sheet.twist(team));
            }
        });
        let (of_singles, of_pairs) =
            self.reactions.blocks[self.members.len()..].split_at_mut(self.singles.blocks());
        self.singles.push_bodies(team, true, of_singles);
        self.pairs.push_bodies(team, true, of_pairs);
        self.push_bodies(team, solids);
        let (h, vertices) = (self.schedule.h, &mut solids.vertices);
        if self.members.iter().any(|member| state.deformables[member.index].structure.is_pinned) {
            self.singles.add_received(vertices);
            self.pairs.add_received(vertices);
        }
        self.memory.forces.clear();
        self.singles.remember(&mut self.memory, h);
        self.pairs.remember(&mut self.memory, h);
        self.memory.index();
        vertices.plan_moves(team, h);
        for (member, work) in self.members.iter().zip(&self.works) {
            let Deformable { structure, model, leash, frozen: false, .. } =
                &mut state.deformables[member.index]
            else {
                continue;
            };
            if let Model::Rope(rod) = model {
                vertices.received[member.vertices.start] += work.rope.end_substep(rod, h);
            }
            leash.iter().for_each(|leash| {
                leash.limit_moves(structure, member.vertices.clone(), vertices, (self.elapsed + h) / self.dt)
            });
        }
        self.collisions.guard(team, state, solids, h, self.dt - self.elapsed);
    }

    pub fn integrate(&mut self, team: Team, state: &mut State, vertices: &mut Vertices) {
        vertices.integrate(team);
        let h = self.schedule.h;
        self.measure_loads(team, state, vertices);
        for member in &self.members {
            if let Model::Rope(rod) = &mut state.deformables[member.index].model {
                rod.follow(&vertices.positions[member.vertices.clone()], h);
                rod.note_swings(&vertices.velocities[member.vertices.clone()]);
            }
        }
    }
}
