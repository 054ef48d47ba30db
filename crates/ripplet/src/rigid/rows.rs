//! What contacts and joints share: batches of sixteen pairs of bodies, swept colour by colour.

use super::contact_rows::ContactBatch;
use super::joint_rows::JointBatch;
use super::moving::{Displacement, MovingBodies, Velocity};
use crate::solver::Group;
use crate::world::State;
use crate::{Quat, Vec3};
use ripplet_compute::{
    Colouring, LANES, Lanes, NO_NODE, Record, SharedSlice, Simd, Sym3, Team, Wide, dispatch, gather, scatter,
};

/// Batches in a block of parallel work.
const BLOCK: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pass {
    /// Applies the last substep's impulses, times `scale`. Before the first substep they are forces.
    WarmStart { scale: f32 },
    /// Solves velocities and corrects positions, as stiffly as substeps of `resolution` seconds allow.
    Solve { h: f32, resolution: f32 },
    /// After positions have moved, takes out the velocity that only corrected them.
    Relax { h: f32 },
    /// Restitution, once at the end of the step.
    Bounce { h: f32 },
}

/// One constraint before it is batched: where it is in the world, and the slots of its bodies.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub index: u32,
    pub part: u32,
    slots: [u32; 2],
}

/// Sixteen constraints of one kind.
pub(super) trait Batch: Default + Clone + Send {
    fn ends(&mut self) -> &mut Ends;
    /// Fills in everything but the ends. Lanes past the end of `sources` are empty.
    fn prepare<S: Simd>(&mut self, simd: S, sources: &[Source], state: &State, bodies: &MovingBodies);
    fn run<S: Simd>(&mut self, simd: S, pass: Pass, bodies: &SweptBodies<'_>);
    /// Writes one lane's forces back. `h` is the last substep and `dt` the step.
    fn store(&self, lane: usize, source: Source, state: &mut State, h: f32, dt: f32);
}

#[derive(Clone, Default)]
pub(super) struct Ends {
    pub slots: [[u32; LANES]; 2],
    inverse_inertia: [Sym3<Lanes>; 2],
}

/// One end of sixteen constraints, in registers.
pub(super) struct End<S: Simd> {
    pub linear: Vec3<Wide<S>>,
    pub angular: Vec3<Wide<S>>,
    pub inverse_mass: Wide<S>,
    pub inverse_inertia: Sym3<Wide<S>>,
}

pub(super) struct SweptBodies<'a> {
    velocities: SharedSlice<'a, Velocity>,
    displacements: &'a [Displacement],
    dynamic: usize,
}

impl<S: Simd> End<S> {
    #[inline(always)]
    pub fn velocity_at(&self, arm: Vec3<Wide<S>>) -> Vec3<Wide<S>> {
        self.linear + self.angular.cross(arm)
    }

    #[inline(always)]
    pub fn push(&mut self, impulse: Vec3<Wide<S>>, torque: Vec3<Wide<S>>) {
        self.linear += impulse * self.inverse_mass;
        self.angular += self.inverse_inertia * torque;
    }
}

impl Ends {
    #[inline(always)]
    fn read_end<S: Simd>(&self, simd: S, end: usize, velocity: impl Fn(usize) -> Velocity) -> End<S> {
        let slots = &self.slots[end];
        let (linear, inverse_mass) = gather(simd, |lane| velocity(slots[lane] as usize).linear);
        let (angular, _) = gather(simd, |lane| velocity(slots[lane] as usize).angular);
        End { linear, angular, inverse_mass, inverse_inertia: self.inverse_inertia[end].load(simd) }
    }

    /// The ends as the step begins, with their rotations.
    #[inline(always)]
    pub fn initial<S: Simd>(&self, simd: S, end: usize, bodies: &MovingBodies) -> (End<S>, Quat<Wide<S>>) {
        let (xyz, w) = gather(simd, |lane| bodies.properties[self.slots[end][lane] as usize].rotation);
        (self.read_end(simd, end, |slot| bodies.velocities[slot]), Quat { xyz, w })
    }

    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, bodies: &SweptBodies<'_>) -> (End<S>, End<S>) {
        let velocity = |slot| bodies.velocities.get(slot);
        (self.read_end(simd, 0, velocity), self.read_end(simd, 1, velocity))
    }

    #[inline(always)]
    pub fn write<S: Simd>(&self, a: &End<S>, b: &End<S>, bodies: &SweptBodies<'_>) {
        for (slots, end) in self.slots.iter().zip([a, b]) {
            let (linear, angular) =
                (scatter(end.linear, end.inverse_mass), scatter(end.angular, end.inverse_mass));
            for (lane, &slot) in slots.iter().enumerate() {
                if (slot as usize) < bodies.dynamic {
                    bodies
                        .velocities
                        .set(slot as usize, Velocity { linear: linear[lane], angular: angular[lane] });
                }
            }
        }
    }

    /// How far one end has moved and turned since the step began.
    #[inline(always)]
    pub fn moved<S: Simd>(
        &self,
        simd: S,
        end: usize,
        bodies: &SweptBodies<'_>,
    ) -> (Vec3<Wide<S>>, Quat<Wide<S>>) {
        let moved = |lane: usize| &bodies.displacements[self.slots[end][lane] as usize];
        let (xyz, w) = gather(simd, |lane| moved(lane).turn);
        (gather(simd, |lane| moved(lane).translation).0, Quat { xyz, w })
    }

    fn assign(&mut self, sources: &[Source], bodies: &MovingBodies) {
        for (end, (slots, inertia)) in self.slots.iter_mut().zip(&mut self.inverse_inertia).enumerate() {
            for (lane, slot) in slots.iter_mut().enumerate() {
                *slot = sources.get(lane).map_or(bodies.dynamic as u32, |source| source.slots[end]);
                let tensor = bodies.properties[*slot as usize].inverse_inertia;
                inertia.diagonal.set_lane(lane, tensor.diagonal);
                inertia.off_diagonal.set_lane(lane, tensor.off_diagonal);
            }
        }
    }
}

/// `record(source)` in each lane, and zero in the empty ones.
#[inline(always)]
pub(super) fn gather_from<S: Simd, T>(
    simd: S,
    sources: &[T],
    record: impl Fn(&T) -> Record,
) -> (Vec3<Wide<S>>, Wide<S>) {
    let mut records = [Record::default(); LANES];
    records.iter_mut().zip(sources).for_each(|(lane, source)| *lane = record(source));
    gather(simd, |lane| records[lane])
}

#[derive(Default)]
struct Rows<B> {
    sources: Vec<Source>,
    colouring: Colouring,
    batches: Vec<B>,
}

impl<B: Batch> Rows<B> {
    fn prepare(&mut self, team: Team, state: &State, bodies: &MovingBodies) {
        let Self { sources, colouring, batches } = self;
        let written = |slot: u32| if (slot as usize) < bodies.dynamic { slot } else { NO_NODE };
        colouring.build(bodies.dynamic, sources.len(), |index| sources[index].slots.map(written));
        // Never shrunk, so that groups of different sizes can take turns without clearing memory.
        batches.resize(batches.len().max(colouring.batches().len()), B::default());
        team.for_each(
            batches.chunks_mut(BLOCK).zip(colouring.batches().chunks(BLOCK)),
            |(batches, members)| {
                for (batch, members) in batches.iter_mut().zip(members) {
                    let count = members.partition_point(|&member| member != NO_NODE);
                    let lanes: [Source; LANES] =
                        std::array::from_fn(|lane| sources[members[lane.min(count - 1)] as usize]);
                    batch.ends().assign(&lanes[..count], bodies);
                    dispatch!(team.simd, simd => batch.prepare(simd, &lanes[..count], state, bodies));
                }
            },
        );
    }

    fn sweep(&mut self, team: Team, pass: Pass, bodies: &mut MovingBodies) {
        #[allow(unsafe_code)]
        // SAFETY: a batch writes only its own dynamic bodies, which no other batch of its colour reads
        // or writes, and each colour ends before the next begins.
        let velocities = unsafe { SharedSlice::new(&mut bodies.velocities) };
        let bodies =
            SweptBodies { velocities, displacements: &bodies.displacements, dynamic: bodies.dynamic };
        for colour in self.colouring.colours() {
            team.for_chunks(&mut self.batches[colour.clone()], BLOCK, |_, batches| {
                dispatch!(team.simd, simd => for batch in batches {
                    batch.run(simd, pass, &bodies);
                });
            });
        }
    }

    fn store(&self, state: &mut State, h: f32, dt: f32) {
        for (batch, members) in self.batches.iter().zip(self.colouring.batches()) {
            for (lane, &member) in members.iter().enumerate().filter(|(_, member)| **member != NO_NODE) {
                batch.store(lane, self.sources[member as usize], state, h, dt);
            }
        }
    }
}

/// The joints and contacts of one group.
#[derive(Default)]
pub(crate) struct RigidRows {
    joints: Rows<JointBatch>,
    contacts: Rows<ContactBatch>,
}

impl RigidRows {
    pub fn prepare(&mut self, team: Team, state: &State, group: &Group, bodies: &mut MovingBodies) {
        self.joints.sources.clear();
        for &index in &group.joints {
            let slots = state.joints[index as usize].bodies.map(|body| bodies.admit(state, body));
            self.joints.sources.push(Source { index, part: 0, slots });
        }
        self.contacts.sources.clear();
        for &index in &group.contacts {
            let contact = &state.contacts.pairs[index as usize];
            let slots = contact.bodies.map(|body| bodies.admit(state, body));
            self.contacts.sources.extend((0..contact.patches.len() as u32).map(|part| Source {
                index,
                part,
                slots,
            }));
        }
        self.joints.prepare(team, state, bodies);
        self.contacts.prepare(team, state, bodies);
    }

    pub fn sweep(&mut self, team: Team, pass: Pass, bodies: &mut MovingBodies) {
        self.joints.sweep(team, pass, bodies);
        self.contacts.sweep(team, pass, bodies);
    }

    pub fn store(&self, state: &mut State, h: f32, dt: f32) {
        self.joints.store(state, h, dt);
        self.contacts.store(state, h, dt);
    }
}
