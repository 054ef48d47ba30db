//! Turns a substep's contacts, attachments and leashes into rows.

use super::{Member, SoftSolver};
use crate::Quat;
use crate::soft::attachment::Hitch;
use crate::soft::contact::Touch;
use crate::soft::model::Model;
use crate::soft::{Deformable, Kind};
use crate::solver::{Shares, Solids};
use crate::world::State;
use ripplet_compute::Team;

impl SoftSolver {
    pub fn find_touches(&mut self, team: Team, state: &mut State, solids: &mut Solids) {
        if self.members.is_empty() {
            return;
        }
        let h = self.schedule.h;
        let Self { members, works, singles, pairs, leashed, .. } = self;
        singles.touches.clear();
        pairs.touches.clear();
        solids.vertices.plan_moves(team, h);
        let has_ropes =
            members.iter().any(|member| state.deformables[member.index].structure.kind == Kind::Rope);
        let mut add = |touch: &Touch, clamp: Option<Quat>| {
            if has_ropes && (touch.body.is_some() || touch.is_single()) {
                let place =
                    members.partition_point(|member| member.vertices.end <= touch.vertices[0] as usize);
                if let Deformable { model: Model::Rope(rod), frozen: false, .. } =
                    &state.deformables[members[place].index]
                {
                    return works[place].rope.hold(
                        rod,
                        members[place].vertices.start as u32,
                        touch,
                        clamp,
                        &solids.bodies,
                        h,
                    );
                }
            }
            if touch.is_single() { singles.touches.push(*touch) } else { pairs.touches.push(*touch) }
        };
        leashed.clear();
        for member in members.iter() {
            let deformable = &state.deformables[member.index];
            for &(vertex, hitch) in &deformable.attachments.ties {
                let (touch, clamp) =
                    tie(member.vertices.start as u32 + vertex, hitch, members, state, solids, h);
                add(&touch, clamp);
            }
            if let Some(leash) = &deformable.leash {
                leash.add_touches(
                    &deformable.structure,
                    member.vertices.clone(),
                    &solids.vertices,
                    [(self.elapsed + h) / self.dt, h],
                    leashed,
                );
            }
        }
        let contacts = self.collisions.touches(team, state, solids, h, self.dt - self.elapsed);
        leashed.iter().chain(contacts).for_each(|touch| add(touch, None));

        self.pack(team, state, solids);
    }

    fn pack(&mut self, team: Team, state: &mut State, solids: &mut Solids) {
        let (count, h) = (solids.vertices.len(), self.schedule.h);
        let Self { members, works, singles, pairs, reactions, memory, .. } = self;
        reactions.use_blocks(members.len() + singles.colour(count) + pairs.colour(count));
        reactions.blocks.iter_mut().for_each(Shares::forget_rows);
        let (own, shares) = reactions.blocks.split_at_mut(members.len());
        let (of_singles, of_pairs) = shares.split_at_mut(singles.blocks());
        singles.pack(team, solids, of_singles);
        pairs.pack(team, solids, of_pairs);
        let is_rope = |member: &Member| {
            matches!(
                &state.deformables[member.index],
                Deformable { model: Model::Rope(_), frozen: false, .. }
            )
        };
        for ((_, work), shares) in
            members.iter().zip(&mut *works).zip(own).filter(|((member, _), _)| is_rope(member))
        {
            work.rope.enlist(|touch| touch.enlist(&solids.bodies, count, shares));
        }
        reactions.index(team, solids);
        self.meets_dynamic =
            (0..solids.bodies.dynamic as u32).any(|slot| reactions.crowding_of_body(slot) > 0.0);
        singles.split_masses(team, reactions);
        pairs.split_masses(team, reactions);
        for (place, (member, work)) in members.iter().zip(works).enumerate() {
            if let Deformable { model: Model::Rope(rod), structure, frozen: false, .. } =
                &mut state.deformables[member.index]
            {
                let mut shares = std::mem::take(&mut reactions.blocks[place]);
                work.rope.warm_start(rod, structure, (&solids.bodies, reactions), &mut shares, h);
                reactions.blocks[place] = shares;
            }
        }
        let (of_singles, of_pairs) = reactions.blocks[members.len()..].split_at_mut(singles.blocks());
        pairs.warm_start(team, memory, h, &mut solids.vertices.velocities, of_pairs);
        if self.meets_dynamic {
            singles.warm_start(team, memory, h, &mut solids.vertices.velocities, of_singles);
            singles.find_pinches();
        }
        self.push_bodies(team, solids);
        let Self { members, singles, reactions, .. } = self;
        let of_singles = &mut reactions.blocks[members.len()..][..singles.blocks()];
        singles.solve(team, 1, &mut solids.vertices.velocities, &solids.bodies, of_singles);
        self.push_bodies(team, solids);
    }
}

/// The touch of an attachment of this vertex of the group, and the frame that a clamp holds its segment in.
fn tie(
    vertex: u32,
    hitch: Hitch,
    members: &[Member],
    state: &State,
    solids: &Solids,
    h: f32,
) -> (Touch, Option<Quat>) {
    let position = |vertex: u32| solids.vertices.positions[vertex as usize].xyz();
    match hitch {
        Hitch::Body { body, point, clamp } => {
            let slot = solids.bodies.slot_of(body);
            let (center, pose) = solids.bodies.placement(slot, state);
            let (anchor, velocity) =
                (pose.to_world(point), solids.bodies.velocities[slot as usize].angular.xyz());
            // The anchor goes round, so its velocity alone would lead the vertex off along the tangent.
            let curve = velocity.cross(velocity.cross(anchor - center)) * (0.5 * h);
            let touch = Touch { body: Some((slot, anchor - center)), ..Touch::at(vertex) }
                .closing(anchor - position(vertex), h);
            (Touch { target: touch.target + curve, ..touch }, clamp.map(|frame| pose.rotation * frame))
        }
        Hitch::Vertex { deformable, vertex: other } => {
            let other = other
                + members[members.partition_point(|member| member.index < deformable as usize)].vertices.start
                    as u32;
            let touch = Touch {
                vertices: [vertex, other, vertex, vertex],
                weights: [1.0, -1.0, 0.0, 0.0],
                ..Touch::at(vertex)
            };
            (touch.closing(position(other) - position(vertex), h), None)
        }
    }
}
