//! Ends a step: gives each deformable its state back, and freezes or tears those that must be.

use super::{SoftSolver, for_members};
use crate::error::{FASTEST, FURTHEST, is_within};
use crate::soft::cloth::tear;
use crate::soft::{Kind, Vertices};
use crate::world::State;
use crate::{DeformableId, Event, Vec3};
use ripplet_compute::Team;

impl SoftSolver {
    pub fn store(&mut self, team: Team, state: &mut State, vertices: &mut Vertices) {
        let (h, dt, gravity, is_gusty) =
            (self.schedule.h, self.dt, state.gravity, state.air.is_some_and(|air| air.is_gusty()));
        for member in &self.members {
            let (id, deformable) =
                (DeformableId(state.deformables.key(member.index)), &mut state.deformables[member.index]);
            // A guard may have kept a runaway's positions in range. Pins go as fast as they are told.
            let is_sound = |vertex: usize| {
                let velocity = vertices.velocities[vertex];
                is_within(vertices.positions[vertex].xyz(), FURTHEST)
                    && (velocity.w() == 0.0 || is_within(velocity.xyz(), FASTEST))
            };
            if !deformable.frozen && !member.vertices.clone().all(is_sound) {
                deformable.freeze();
                state.events.push(Event::DeformableFrozen(id));
            }
            if deformable.frozen {
                deformable.rest.count(true, dt);
            }
        }
        let lists = (&self.members[..], &mut self.works[..], &mut self.reactions.blocks[..]);
        for_members(team, lists, state, vertices, |deformable, _, part, _| {
            // The elements' forces cancel, so the pins took whatever impulse did not become momentum.
            let mut pin_impulse: Vec3 = part.received.iter().copied().sum();
            for (vertex, &mass) in deformable.structure.masses.iter().enumerate() {
                let velocity = part.velocities[vertex].xyz();
                pin_impulse += (gravity * dt - (velocity - deformable.velocities[vertex])) * mass;
                (deformable.positions[vertex], deformable.velocities[vertex]) =
                    (part.positions[vertex].xyz(), velocity);
            }
            deformable.remainders.copy_from_slice(part.remainders);
            deformable.pin_force = if deformable.is_pinned() { pin_impulse / dt } else { Vec3::ZERO };
            let is_driven =
                !deformable.constraints.is_empty() || (is_gusty && deformable.structure.kind != Kind::Solid);
            deformable.rest.count(!is_driven && deformable.is_still(), dt);
            deformable.leash.iter_mut().for_each(|leash| leash.end_step());
            deformable.model.store_forces(h);
        });
        if let Some(member) = self.members.first() {
            state.deformables[member.index]
                .touch_forces
                .extend(self.memory.forces.iter().filter(|(_, force)| force.is_finite()));
        }
        for (member, work) in self.members.iter().zip(&self.works) {
            let id = DeformableId(state.deformables.key(member.index));
            state.events.extend(work.has_failed_constraint.then_some(Event::ConstraintFailed(id)));
            let vertices = tear(&mut state.deformables[member.index]);
            state.events.extend((vertices > 0).then_some(Event::ClothTore { cloth: id, vertices }));
        }
    }
}
