//! The bodies of one group of islands, packed for the solver.
//!
//! Slots hold the group's dynamic bodies, then one motionless body for empty lanes, then guests: the
//! fixed and kinematic bodies that the group touches. Only the dynamic slots are ever pushed.

use super::RigidBody;
use crate::world::State;
use crate::{BodyId, Event, Pose, Quat, Vec3};
use ripplet_compute::{NO_NODE, Real, Record, Sym3, Team};

const BLOCK: usize = 512;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Velocity {
    /// With the inverse mass.
    pub linear: Record,
    pub angular: Record,
}

/// How a body has moved since the step began.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Displacement {
    pub translation: Record,
    pub turn: Record,
}

/// What stays the same throughout a step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Properties {
    pub rotation: Record,
    pub inverse_inertia: Sym3,
    acceleration: Vec3,
    body: u32,
}

#[derive(Default)]
pub(crate) struct MovingBodies {
    pub velocities: Vec<Velocity>,
    pub displacements: Vec<Displacement>,
    pub properties: Vec<Properties>,
    /// Impulses from cloth and liquid in this step.
    pub received: Vec<Vec3>,
    /// The number of dynamic slots, and so the slot of the motionless body.
    pub dynamic: usize,
    /// For each body of the world. It is [`NO_NODE`] throughout between groups.
    slot_of: Vec<u32>,
}

impl Velocity {
    /// The velocity of the point at `arm` from the centre of mass.
    #[inline]
    pub fn at(&self, arm: Vec3) -> Vec3 {
        self.linear.xyz() + self.angular.xyz().cross(arm)
    }
}

impl Displacement {
    const NONE: Self = Self { translation: Record::new(Vec3::ZERO, 0.0), turn: Record::new(Vec3::ZERO, 1.0) };

    fn turn(&self) -> Quat {
        Quat { xyz: self.turn.xyz(), w: self.turn.w() }
    }
}

impl MovingBodies {
    pub fn load(&mut self, state: &State, members: &[u32]) {
        self.slot_of.resize(state.bodies.len(), NO_NODE);
        self.velocities.clear();
        self.properties.clear();
        self.displacements.clear();
        self.received.clear();
        for &index in members {
            self.admit(state, index);
        }
        self.dynamic = members.len();
        self.push(Velocity::default(), Properties { body: NO_NODE, ..Properties::default() });
    }

    /// The slot of a body, which becomes a guest if it has none.
    pub fn admit(&mut self, state: &State, index: u32) -> u32 {
        if self.slot_of[index as usize] == NO_NODE {
            self.slot_of[index as usize] = self.velocities.len() as u32;
            let body = &state.bodies[index as usize];
            let inverse_mass = body.mass.inverse_or_zero();
            let velocity = Velocity {
                linear: Record::new(body.velocity, inverse_mass),
                angular: Record::new(body.angular_velocity, 0.0),
            };
            let properties = Properties {
                rotation: Record::new(body.rotation.xyz, body.rotation.w),
                inverse_inertia: body.local_inverse_inertia.rotated(body.rotation),
                acceleration: state.gravity + body.applied_force * inverse_mass,
                body: index,
            };
            self.push(velocity, properties);
        }
        self.slot_of[index as usize]
    }

    fn push(&mut self, velocity: Velocity, properties: Properties) {
        self.velocities.push(velocity);
        self.properties.push(properties);
        self.displacements.push(Displacement::NONE);
        self.received.push(Vec3::ZERO);
    }

    /// The centre of mass and the pose of the shape, in the present substep.
    pub fn placement(&self, slot: u32, bodies: &[RigidBody]) -> (Vec3, Pose) {
        let (body, moved) = (&bodies[self.index(slot) as usize], &self.displacements[slot as usize]);
        let center = body.center + moved.translation.xyz();
        (center, body.pose_at(center, moved.turn() * body.rotation))
    }

    /// Which body of the world is in a slot.
    pub fn index(&self, slot: u32) -> u32 {
        self.properties[slot as usize].body
    }

    pub fn accelerate(&mut self, team: Team, h: f32) {
        let properties = &self.properties;
        team.for_chunks(&mut self.velocities[..self.dynamic], 4 * BLOCK, |first, velocities| {
            for (velocity, properties) in velocities.iter_mut().zip(&properties[first..]) {
                velocity.linear.add(properties.acceleration * h);
            }
        });
    }

    pub fn integrate(&mut self, team: Team, h: f32) {
        let velocities = &self.velocities;
        team.for_chunks(&mut self.displacements, BLOCK, |first, displacements| {
            for (moved, velocity) in displacements.iter_mut().zip(&velocities[first..]) {
                moved.translation.add(velocity.linear.xyz() * h);
                let turn = moved.turn().turned(velocity.angular.xyz() * h);
                moved.turn = Record::new(turn.xyz, turn.w);
            }
        });
    }

    pub fn store(&mut self, state: &mut State) {
        for (slot, properties) in self.properties.iter().enumerate().filter(|(slot, _)| *slot != self.dynamic)
        {
            let index = properties.body as usize;
            self.slot_of[index] = NO_NODE;
            let body = &mut state.bodies[index];
            if self.received[slot].is_finite() {
                body.received_impulse += self.received[slot];
            }
            if slot < self.dynamic {
                let (velocity, moved) = (&self.velocities[slot], &self.displacements[slot]);
                (body.velocity, body.angular_velocity) = (velocity.linear.xyz(), velocity.angular.xyz());
                if !body.advance(moved.translation.xyz(), moved.turn()) {
                    state.events.push(Event::BodyFrozen(BodyId(state.bodies.key(index))));
                }
            }
        }
    }
}
