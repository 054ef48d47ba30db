//! Contacts between cloth vertices and rigid bodies, with Coulomb friction.
//!
//! Candidates are found once a step. Each is a plane in its body's frame, measured again whenever the
//! vertex has moved across the body. A block owns its vertices, and shares bodies by splitting their mass.

use super::solver::Member;
use crate::solver::{Group, Reactions, Shares, Solids};
use crate::world::State;
use crate::{Pose, Shape, Vec3};
use ripplet_compute::{NO_NODE, Real, Record, Team};

const BLOCK: usize = 512;
/// The part of an overlap that one substep removes, and the most speed that this may give, in m/s.
const RECOVERY: f32 = 0.2;
const PUSH_SPEED: f32 = 0.5;

#[derive(Clone, Copy, Default)]
struct Contact {
    /// Within its block.
    vertex: usize,
    neighbour: usize,
    share: u32,
    /// In the shape's frame: where the vertex was when last measured, and the plane found then.
    measured_at: Vec3,
    local_point: Vec3,
    local_normal: Vec3,
    /// In the present substep.
    normal: Vec3,
    arm: Vec3,
    least_velocity: f32,
    /// √(J M⁻¹ Jᵀ) of the body, for the direction in which it gives most.
    body_response: f32,
    mass: f32,
    /// On the vertex.
    impulse: Vec3,
}

/// A body that one cloth may touch.
struct Neighbour {
    member: Member,
    slot: u32,
    shape: Shape,
    /// How near a vertex must be as the step begins.
    reach: f32,
    /// How far vertices rest from the surface.
    clearance: f32,
    friction: f32,
    center: Vec3,
    pose: Pose,
}

#[derive(Default)]
pub(super) struct ClothContacts {
    neighbours: Vec<Neighbour>,
    blocks: Vec<Vec<Contact>>,
    reactions: Reactions,
    any: bool,
}

impl Contact {
    fn measure(&mut self, neighbour: &Neighbour, local: Vec3, reach: f32) -> bool {
        self.measured_at = local;
        let Some(surface) = neighbour.shape.closest_point(local, reach) else { return false };
        // A vertex that has slipped through a shell must come back, not be pushed out of the far side.
        let crossed = !neighbour.shape.is_solid() && self.local_normal.dot(local - self.local_point) < 0.0;
        if !(crossed && surface.normal.dot(self.local_normal) < 0.0) {
            (self.local_point, self.local_normal) = (surface.point, surface.normal);
        }
        true
    }

    fn follow(&mut self, neighbour: &Neighbour, position: Vec3, h: f32) {
        let local = neighbour.pose.to_local(position);
        let gap =
            |contact: &Self| contact.local_normal.dot(local - contact.local_point) - neighbour.clearance;
        if (local - self.measured_at).length() > (0.5 * neighbour.clearance).at_least(0.5 * gap(self)) {
            self.measure(neighbour, local, 3.0 * neighbour.reach);
        }
        let gap = gap(self);
        self.least_velocity = if gap > 0.0 { -gap / h } else { (-RECOVERY * gap / h).at_most(PUSH_SPEED) };
        self.normal = neighbour.pose.rotation.rotate(self.local_normal);
        self.arm = position - neighbour.center;
    }

    #[inline]
    fn push(&self, impulse: Vec3, velocities: &mut [Record], received: &mut [Vec3], shares: &mut Shares) {
        velocities[self.vertex].add(impulse * velocities[self.vertex].w());
        received[self.vertex] += impulse;
        shares.push_body(self.share, -impulse, self.arm);
    }
}

impl ClothContacts {
    pub fn find(
        &mut self,
        team: Team,
        state: &State,
        group: &Group,
        members: &[Member],
        solids: &mut Solids,
        dt: f32,
    ) {
        self.neighbours.clear();
        for member in members {
            let sheet = &state.cloths[member.cloth];
            let (material, travel) = (&sheet.fabric.material, sheet.travel(dt));
            for &[_, index] in group.cloth_neighbours.iter().filter(|pair| pair[0] as usize == member.cloth) {
                let body = &state.bodies[index as usize];
                self.neighbours.push(Neighbour {
                    member: member.clone(),
                    slot: solids.bodies.admit(state, index),
                    shape: body.shape.clone(),
                    reach: travel + body.top_speed() * dt,
                    clearance: 0.5 * material.thickness,
                    friction: (material.friction * body.traits.friction).sqrt(),
                    center: body.center,
                    pose: body.pose(),
                });
            }
        }
        let count = solids.vertices.len().div_ceil(BLOCK);
        self.blocks.resize_with(self.blocks.len().max(count), Vec::new);
        self.blocks.iter_mut().for_each(Vec::clear);
        self.reactions.use_blocks(count);
        let (neighbours, solids) = (&self.neighbours, &*solids);
        team.for_each(
            self.blocks[..count].iter_mut().zip(&mut self.reactions.blocks).enumerate(),
            |(block, (contacts, shares))| {
                shares.forget_rows();
                for index in 0..neighbours.len() {
                    find_in_block(block * BLOCK, neighbours, index, state, solids, contacts, shares);
                }
            },
        );
        self.any = self.blocks.iter().any(|contacts| !contacts.is_empty());
        if self.any {
            self.reactions.index(team, solids);
            let reactions = &self.reactions;
            team.for_each(
                self.blocks.iter_mut().zip(solids.vertices.velocities.chunks(BLOCK)),
                |(contacts, velocities)| {
                    for contact in contacts {
                        let crowding =
                            reactions.crowding(solids.body_node(neighbours[contact.neighbour].slot));
                        contact.mass = (velocities[contact.vertex].w() + contact.body_response * crowding)
                            .inverse_or_zero();
                    }
                },
            );
        }
    }

    pub fn warm_start(&mut self, team: Team, state: &State, solids: &mut Solids, h: f32, scale: f32) {
        for neighbour in &mut self.neighbours {
            (neighbour.center, neighbour.pose) = solids.bodies.placement(neighbour.slot, state);
        }
        self.sweep(team, solids, |contact, neighbour, position, _| {
            contact.follow(neighbour, position, h);
            contact.impulse = contact.impulse * scale;
            contact.impulse
        });
    }

    pub fn solve(&mut self, team: Team, solids: &mut Solids) {
        self.sweep(team, solids, |contact, neighbour, _, velocity| {
            let stopping = contact.impulse - velocity * contact.mass;
            let along = stopping.dot(contact.normal);
            let push = along + contact.least_velocity * contact.mass;
            let impulse = match push > 0.0 {
                true => {
                    contact.normal * push
                        + (stopping - contact.normal * along).clamp_length(neighbour.friction * push)
                }
                false => Vec3::ZERO,
            };
            impulse - std::mem::replace(&mut contact.impulse, impulse)
        });
    }

    /// Applies the impulse that `change` returns for each contact, given the vertex's position and its
    /// velocity relative to the body.
    fn sweep(
        &mut self,
        team: Team,
        solids: &mut Solids,
        change: impl Fn(&mut Contact, &Neighbour, Vec3, Vec3) -> Vec3 + Sync,
    ) {
        if !self.any {
            return;
        }
        let (vertices, bodies, neighbours) =
            (&mut solids.vertices, &solids.bodies.velocities, &self.neighbours);
        let chunks = vertices.velocities.chunks_mut(BLOCK).zip(vertices.received.chunks_mut(BLOCK));
        let blocks = self
            .blocks
            .iter_mut()
            .zip(&mut self.reactions.blocks)
            .zip(chunks.zip(vertices.positions.chunks(BLOCK)));
        team.for_each(blocks, |((contacts, shares), ((velocities, received), positions))| {
            shares.forget_impulses();
            for contact in contacts {
                let neighbour = &neighbours[contact.neighbour];
                let velocity =
                    velocities[contact.vertex].xyz() - bodies[neighbour.slot as usize].at(contact.arm);
                let impulse = change(contact, neighbour, positions[contact.vertex].xyz(), velocity);
                if impulse != Vec3::ZERO {
                    contact.push(impulse, velocities, received, shares);
                }
            }
        });
        self.reactions.apply(team, solids);
    }

    pub fn store(&self, state: &mut State, members: &[Member], solids: &Solids, h: f32) {
        for member in members {
            state.cloths[member.cloth].supports.fill((NO_NODE, Vec3::ZERO));
        }
        for (block, contacts) in self.blocks.iter().enumerate() {
            for contact in contacts {
                let Neighbour { member, slot, .. } = &self.neighbours[contact.neighbour];
                let support = &mut state.cloths[member.cloth].supports
                    [block * BLOCK + contact.vertex - member.vertices.start];
                let force = contact.impulse / h;
                if force.is_finite() && force.length_squared() > support.1.length_squared() {
                    *support = (solids.bodies.index(*slot), force);
                }
            }
        }
    }
}

/// Adds the contacts of the block that starts at vertex `first` with one neighbour.
fn find_in_block(
    first: usize,
    neighbours: &[Neighbour],
    index: usize,
    state: &State,
    solids: &Solids,
    contacts: &mut Vec<Contact>,
    shares: &mut Shares,
) {
    let neighbour = &neighbours[index];
    let (member, slot) = (&neighbour.member, neighbour.slot as usize);
    let bounds = neighbour.shape.aabb(&neighbour.pose).expanded(neighbour.reach);
    let (inverse_mass, inertia) =
        (solids.bodies.velocities[slot].linear.w(), solids.bodies.properties[slot].inverse_inertia());
    for vertex in member.vertices.start.max(first)..member.vertices.end.min(first + BLOCK) {
        let position = solids.vertices.positions[vertex].xyz();
        let mut contact = Contact { vertex: vertex - first, neighbour: index, ..Contact::default() };
        if !bounds.contains(&crate::Aabb { min: position, max: position })
            || inverse_mass + solids.vertices.velocities[vertex].w() == 0.0
            || !contact.measure(neighbour, neighbour.pose.to_local(position), neighbour.reach)
        {
            continue;
        }
        // The trace of [r]×ᵀ I⁻¹ [r]× bounds the response to an impulse in any direction.
        let arm = position - neighbour.center;
        let turning = arm.length_squared() * inertia.diagonal.dot(Vec3::splat(1.0)) - arm.dot(inertia * arm);
        contact.body_response = (inverse_mass + turning.positive_part()).sqrt();
        contact.share = shares.enlist(solids.body_node(neighbour.slot), contact.body_response);
        let (body, force) = state.cloths[member.cloth].supports[vertex - member.vertices.start];
        if body == solids.bodies.index(neighbour.slot) {
            contact.impulse = force;
        }
        contacts.push(contact);
    }
}
