//! The bodies of one group of islands, packed for the solver.
//!
//! Slots hold the group's dynamic bodies, then one motionless body for empty lanes, then guests: the
//! fixed and kinematic bodies that the group touches. Only the dynamic slots are ever pushed.

use super::free_motion::FreeBatch;
use super::slender::SlenderBody;
use super::{RigidBody, Rigids};
use crate::solver::{Group, Load};
use crate::world::State;
use crate::{BodyId, Event, Pose, Quat, Vec3, vec3};
use ripplet_compute::{LANES, NO_NODE, Real, Record, Sym3, Team, dispatch};

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

const BLOCK: usize = 16 * LANES;
/// How many bodies ahead memory is asked for.
const AHEAD: usize = 4;

thread_local! {
/// Lists with a slot for each body of the world, each lent to one group at a time. They are [`NO_NODE`] throughout.
    static SLOTS: RefCell<Vec<Vec<u32>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Velocity {
    /// With the inverse mass.
    pub linear: Record,
    pub angular: Record,
}

/// How a body has moved since the step began.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Displacement {
    pub translation: Record,
    pub turn: Record,
}

/// What stays the same throughout a step.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Properties {
    pub rotation: Record,
    /// The inverse mass along each axis, with a one if any is locked.
    pub mobility: Record,
    /// The inverse inertia's diagonal, with a one if the body is slender, and the entries off it.
    pub(super) inverse_inertia: [Record; 2],
    /// The centre of mass with the radius, and its remainder with the rolling radius.
    pub(super) place: [Record; 2],
    /// Friction, restitution and rolling resistance.
    pub(super) material: Record,
    pub(super) local_center: Record,
}

/// The shares of its thickness that a body must move in a step to be swept, and stray from its foreseen path.
pub(super) const FAST_SHARE: f32 = 0.25;
pub(super) const SURPRISE_SHARE: f32 = 0.05;

/// The bodies that a step froze or deflected. They are few, so the lock is idle.
#[derive(Default)]
pub(crate) struct Unusual(Mutex<Vec<u32>>);

impl Unusual {
    /// Reports the frozen, and adds to `deflected` the bodies that have gone fast, and not along the path that their
    /// contacts were found for.
    pub fn sort_out(&mut self, state: &mut State, deflected: &mut Vec<u32>) {
        let unusual = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        unusual.sort_unstable();
        for index in unusual.drain(..).map(|index| index as usize) {
            if state.bodies[index].is_dynamic() {
                deflected.push(index as u32);
            } else {
                state.activity.bodies.remove(index);
                state.contacts.rematch();
                state.events.push(Event::BodyFrozen(BodyId(state.bodies.key(index))));
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct MovingBodies {
    pub velocities: Vec<Velocity>,
    pub displacements: Vec<Displacement>,
    pub properties: Vec<Properties>,
    /// Impulses from deformables and liquid in this step.
    pub received: Vec<Vec3>,
    /// The number of dynamic slots, and so the slot of the motionless body.
    pub dynamic: usize,

    batches: Vec<FreeBatch>,
    slender: Vec<SlenderBody>,

    body_in: Vec<u32>,
    /// For each body of the world, until the group is closed.
    slot_of: Vec<u32>,
}

impl Velocity {
    fn of(body: &RigidBody) -> Self {
        Self {
            linear: Record::new(body.velocity, body.mass.inverse_or_zero()),
            angular: Record::new(body.angular_velocity, 0.0),
        }
    }

    /// The velocity of the point at `arm` from the centre of mass.
    #[inline]
    pub fn at(&self, arm: Vec3) -> Vec3 {
        self.linear.xyz() + self.angular.xyz().cross(arm)
    }
}

impl Displacement {
    const NONE: Self = Self { translation: Record::new(Vec3::ZERO, 0.0), turn: Record::new(Vec3::ZERO, 1.0) };

    pub(super) fn turn(&self) -> Quat {
        Quat { xyz: self.turn.xyz(), w: self.turn.w() }
    }
}

impl Properties {
    #[inline(always)]
    fn of(body: &RigidBody) -> Self {
        let Sym3 { diagonal, off_diagonal } = body.inverse_inertia();
        let locked =
            body.traits.locked_translation.contains(&true) || body.traits.locked_rotation.contains(&true);
        Self {
            rotation: Record::new(body.rotation.xyz, body.rotation.w),
            mobility: Record::new(body.mobility(), f32::from(locked)),
            inverse_inertia: [
                Record::new(diagonal, f32::from(body.is_slender())),
                Record::new(off_diagonal, 0.0),
            ],
            place: [Record::new(body.center, body.radius), Record::new(body.remainder, body.rolling_radius)],
            material: Record::new(
                vec3(body.traits.friction, body.traits.restitution, body.traits.rolling_resistance),
                0.0,
            ),
            local_center: Record::new(body.local_center, 0.0),
        }
    }

    fn is_slender(&self) -> bool {
        self.inverse_inertia[0].w() > 0.0
    }

    #[inline(always)]
    pub fn inverse_inertia(&self) -> Sym3 {
        Sym3 { diagonal: self.inverse_inertia[0].xyz(), off_diagonal: self.inverse_inertia[1].xyz() }
    }
}

impl MovingBodies {
    pub fn load(&mut self, team: Team, world: &Rigids<'_>, members: &[u32]) {
        self.slot_of = SLOTS.with_borrow_mut(Vec::pop).unwrap_or_default();
        self.slot_of.resize(self.slot_of.len().max(world.body_slots), NO_NODE);
        members.iter().zip(0..).for_each(|(&index, slot)| self.slot_of[index as usize] = slot);
        self.dynamic = members.len();
        self.body_in.clear();
        self.body_in.extend(members);
        self.velocities.resize(self.dynamic, Velocity::default());
        self.properties.resize(self.dynamic, Properties::default());
        self.displacements.resize(self.dynamic, Displacement::NONE);
        self.batches.resize(self.batches.len().max(self.dynamic.div_ceil(LANES)), FreeBatch::default());
        let slots = self.velocities.chunks_mut(BLOCK).zip(self.properties.chunks_mut(BLOCK));
        let blocks = members.chunks(BLOCK).zip(self.batches.chunks_mut(BLOCK / LANES));
        let has_slender = AtomicBool::new(false);
        let work = slots.zip(blocks).zip(self.displacements.chunks_mut(BLOCK));
        team.for_each(work, |(((velocities, properties), (members, batches)), displacements)| {
            displacements.fill(Displacement::NONE);
            for (slot, &index) in members.iter().enumerate() {
                members
                    .get(slot + AHEAD)
                    .inspect(|&&next| world.bodies.prefetch(next as usize, size_of::<RigidBody>()));
                let body = world.body(index);
                let own = Properties::of(body);
                batches[slot / LANES].set_lane(slot % LANES, body, &own, world.gravity);
                (velocities[slot], properties[slot]) = (Velocity::of(body), own);
                if own.is_slender() {
                    has_slender.store(true, Relaxed);
                }
            }
        });
        self.slender.clear();
        if has_slender.into_inner() {
            let slender = (0..self.dynamic).filter(|&slot| self.properties[slot].is_slender());
            self.slender.extend(slender.map(|slot| SlenderBody::new(slot, world.body(members[slot]))));
        }
        self.received.clear();
        self.received.resize(self.dynamic, Vec3::ZERO);
        self.push(
            NO_NODE,
            Velocity::default(),
            Properties { rotation: Displacement::NONE.turn, ..Properties::default() },
        );
    }

    /// The slot of a body, which becomes a guest if it has none.
    #[inline(always)]
    pub fn admit<'a>(&mut self, index: u32, body: impl FnOnce() -> &'a RigidBody) -> u32 {
        match self.slot_of[index as usize] {
            NO_NODE => self.add_guest(index, body()),
            slot => slot,
        }
    }

    #[cold]
    fn add_guest(&mut self, index: u32, body: &RigidBody) -> u32 {
        self.slot_of[index as usize] = self.velocities.len() as u32;
        self.push(index, Velocity::of(body), Properties::of(body));
        self.slot_of[index as usize]
    }

    /// No more guests are admitted.
    pub fn close(&mut self) {
        for &index in self.body_in.iter().filter(|&&index| index != NO_NODE) {
            self.slot_of[index as usize] = NO_NODE;
        }
        SLOTS.with_borrow_mut(|slots| slots.push(std::mem::take(&mut self.slot_of)));
    }

    fn push(&mut self, index: u32, velocity: Velocity, properties: Properties) {
        self.body_in.push(index);
        self.velocities.push(velocity);
        self.properties.push(properties);
        self.displacements.push(Displacement::NONE);
        self.received.push(Vec3::ZERO);
    }

    /// The centre of mass and the pose of the shape, in the present substep.
    pub fn placement(&self, slot: u32, state: &State) -> (Vec3, Pose) {
        let (body, moved) = (&state.bodies[self.index(slot) as usize], &self.displacements[slot as usize]);
        let center = body.center + moved.translation.xyz();
        (center, body.pose_at(center, moved.turn() * body.rotation))
    }

    /// The pose of the shape once it has gone on for `h` seconds.
    pub fn pose_after(&self, slot: u32, state: &State, h: f32) -> Pose {
        let ((center, pose), velocity) = (self.placement(slot, state), &self.velocities[slot as usize]);
        state.bodies[self.index(slot) as usize]
            .pose_at(center + velocity.linear.xyz() * h, pose.rotation.turned(velocity.angular.xyz() * h))
    }

    /// The slot of a body that has been admitted, until the group is closed.
    pub fn slot_of(&self, index: u32) -> u32 {
        self.slot_of[index as usize]
    }

    /// Which body of the world is in a slot.
    pub fn index(&self, slot: u32) -> u32 {
        self.body_in[slot as usize]
    }

    /// Before a pass over contacts with `back`, and after it without.
    pub(super) fn swing_slender(&mut self, back: bool) {
        self.slender.iter().for_each(|body| body.swing(back, &mut self.velocities, &self.displacements));
    }

    pub fn accelerate(&mut self, team: Team, h: f32) {
        self.for_batches(team, h, false);
    }

    pub fn integrate(&mut self, team: Team, h: f32) {
        self.for_batches(team, h, true);
        for (moved, velocity) in self.displacements.iter_mut().zip(&self.velocities).skip(self.dynamic + 1) {
            moved.translation.add(velocity.linear.xyz() * h);
            let turn = moved.turn().turned(velocity.angular.xyz() * h);
            moved.turn = Record::new(turn.xyz, turn.w);
        }
    }

    fn for_batches(&mut self, team: Team, h: f32, moves: bool) {
        const RUN: usize = 2 * BLOCK;
        let slots = self.velocities[..self.dynamic]
            .chunks_mut(RUN)
            .zip(self.displacements[..self.dynamic].chunks_mut(RUN));
        team.for_each(
            slots.zip(self.batches.chunks(RUN / LANES)),
            |((velocities, displacements), batches)| {
                let run = |velocities: &mut [[Velocity; LANES]], displacements: &mut [[Displacement; LANES]], batches| {
                    let slots = velocities.iter_mut().zip(displacements);
                    dispatch!(team.simd, simd => for ((velocities, displacements), batch) in slots.zip::<&[FreeBatch]>(batches) {
                        match moves {
                            true => batch.integrate(simd, h, velocities, displacements),
                            false => batch.accelerate(simd, h, velocities, displacements),
                        }
                    });
                };
                let ((velocities, last_velocities), (displacements, last_moves)) =
                    (velocities.as_chunks_mut(), displacements.as_chunks_mut());
                run(velocities, displacements, batches);
                if let count @ 1.. = last_velocities.len() {
                    let (mut padded, mut padded_moves) = ([[Velocity::default(); LANES]], [[Displacement::NONE; LANES]]);
                    padded[0][..count].copy_from_slice(last_velocities);
                    padded_moves[0][..count].copy_from_slice(last_moves);
                    run(&mut padded, &mut padded_moves, &batches[velocities.len()..]);
                    last_velocities.copy_from_slice(&padded[0][..count]);
                    last_moves.copy_from_slice(&padded_moves[0][..count]);
                }
            },
        );
    }

    pub fn store(&self, team: Team, world: &Rigids<'_>, group: &Group, dt: f32, unusual: &Unusual) {
        let fall = world.gravity * dt;
        team.for_each(group.bodies.chunks(BLOCK).zip((0..).step_by(BLOCK)), |(members, first)| {
            for (place, &index) in members.iter().enumerate() {
                members.get(place + AHEAD).inspect(|&&next| world.bodies.prefetch_to_update(next as usize));
                let (velocity, moved) = (&self.velocities[first + place], &self.displacements[first + place]);
                let end_step = |body: &mut RigidBody| {
                    body.refinement = group.refinement;
                    end_step(body, velocity, moved, fall, dt)
                };
                if world.bodies.update(index as usize, |body| body.as_mut().is_some_and(end_step)) {
                    unusual.0.lock().unwrap_or_else(PoisonError::into_inner).push(index);
                }
            }
        });
    }

    /// Lists what deformables and liquid did to the bodies.
    pub fn report_loads(&self, group: &Group, dt: f32, loads: &mut Vec<Load>) {
        for (slot, &index) in self.body_in.iter().enumerate().filter(|(slot, _)| *slot != self.dynamic) {
            let force = self.received[slot] / dt;
            if force != Vec3::ZERO && force.is_finite() {
                loads.push(Load { body: index, force, node: group.node });
            }
        }
    }
}

/// Returns whether the body is unusual. `fall` is the velocity that gravity has added.
#[inline(always)]
fn end_step(body: &mut RigidBody, velocity: &Velocity, moved: &Displacement, fall: Vec3, dt: f32) -> bool {
    let (surprise, distance) =
        (velocity.linear.xyz() - body.velocity - fall, moved.translation.xyz().length());
    (body.velocity, body.angular_velocity) = (velocity.linear.xyz(), velocity.angular.xyz());
    (body.applied_force, body.applied_torque) = (Vec3::ZERO, Vec3::ZERO);
    body.advance(moved.translation.xyz(), moved.turn());
    // Being pushed out of an overlap leaves no velocity, so the move counts too.
    body.rest.count(body.is_still(body.velocity.length().at_least(distance / dt)), dt);
    let is_unforeseen = || {
        surprise.length() * dt > SURPRISE_SHARE * body.thickness || body.sweep_speed() * dt > body.thickness
    };
    !body.is_dynamic()
        || (distance > FAST_SHARE * body.thickness && (body.traits.continuous || is_unforeseen()))
}
