//! What contacts and joints share: batches of sixteen pairs of bodies, swept colour by colour.

use super::Link;
use super::contact_rows::ContactBatch;
use super::ends::{Ends, SweptBodies};
use super::joint::{BallBatch, JointBatch};
use super::moving::MovingBodies;
use crate::Vec3;
use crate::solver::Group;
use crate::world::State;
use ripplet_compute::{Colouring, LANES, NO_NODE, Record, SharedSlice, Simd, Team, Wide, dispatch, gather};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Batches in a block of parallel work, and contacts or joints in one.
const BLOCK: usize = 4;
const STORE_BLOCK: usize = 64;
/// The most passes in a substep that an impact may take to travel through touching bodies.
const MOST_IMPACT_PASSES: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pass {
    /// Applies the last substep's impulses, times `scale`. Before the first substep they are forces.
    WarmStart { scale: f32 },
    /// Moves bodies out of deep overlaps, as far as they should be this long after the step began.
    Separate { time: f32 },
    /// Bounces the pairs that are going to meet within `h`.
    Impact { h: f32 },
    /// Solves velocities and corrects positions, as stiffly as substeps of `resolution` seconds allow.
    Solve { h: f32, resolution: f32 },
    /// After positions have moved, takes out the velocity that only corrected them.
    Relax { h: f32 },
}

/// How a step ended: its last substep, the `resolution` of that, and its own length.
#[derive(Clone, Copy)]
pub(crate) struct Ending {
    pub h: f32,
    pub resolution: f32,
    pub dt: f32,
}

/// One constraint before it is batched: where it is in the world, and the slots of its bodies.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub index: u32,
    pub part: u32,
    slots: [u32; 2],
}

/// Sixteen constraints of one kind.
pub(super) trait Batch: Default + Clone + Send + Sync {
    /// What the constraints come from.
    type Item: Send;
    fn ends(&mut self) -> &mut Ends;
    /// Fills in everything but the ends' slots. Lanes past the end of `sources` are empty.
    fn prepare<S: Simd>(&mut self, simd: S, sources: &[Source], state: &State, bodies: &MovingBodies);
    /// Whether it has anything to do in [`Pass::Separate`], and in [`Pass::Impact`]. Only contacts are given those.
    fn extra_passes(&self) -> [bool; 2] {
        [false; 2]
    }
    /// True if a pass of impacts found any.
    fn run<S: Simd>(&mut self, simd: S, pass: Pass, bodies: &SweptBodies<'_>) -> bool;
    /// Writes one lane's forces back.
    fn store(&self, lane: usize, item: &mut Self::Item, part: usize, ending: Ending);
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
    /// Where each item's sources start, and where the last end.
    starts: Vec<u32>,
    /// Each source's lane, counted through all batches.
    places: Vec<u32>,
    colouring: Colouring,
    batches: Vec<B>,
    extra_passes: [bool; 2],
}

impl<B: Batch> Rows<B> {
    fn list(&mut self, state: &State, items: &[u32], links: &[Link], bodies: &mut MovingBodies) {
        self.sources.clear();
        self.starts.clear();
        for &index in items {
            let link = &links[index as usize];
            let slots = link.bodies.map(|body| bodies.admit(state, body));
            self.starts.push(self.sources.len() as u32);
            self.sources.extend((0..link.parts).map(|part| Source { index, part, slots }));
        }
        self.starts.push(self.sources.len() as u32);
    }

    fn prepare(&mut self, team: Team, state: &State, bodies: &MovingBodies) {
        let Self { sources, places, colouring, batches, extra_passes, .. } = self;
        let written = |slot: u32| if (slot as usize) < bodies.dynamic { slot } else { NO_NODE };
        colouring.build(bodies.dynamic, sources.len(), |index| sources[index].slots.map(written));
        places.resize(sources.len(), 0);
        for (&member, place) in
            colouring.batches().as_flattened().iter().zip(0..).filter(|(member, _)| **member != NO_NODE)
        {
            places[member as usize] = place;
        }
        // Never shrunk, so that groups of different sizes can take turns without clearing memory.
        batches.resize(batches.len().max(colouring.batches().len()), B::default());
        let wanted: [AtomicBool; 2] = Default::default();
        team.for_each(
            batches.chunks_mut(BLOCK).zip(colouring.batches().chunks(BLOCK)),
            |(batches, members)| {
                for (batch, members) in batches.iter_mut().zip(members) {
                    let count = members.partition_point(|&member| member != NO_NODE);
                    let empty = Source { index: 0, part: 0, slots: [bodies.dynamic as u32; 2] };
                    let lanes: [Source; LANES] = std::array::from_fn(|lane| {
                        if lane < count { sources[members[lane] as usize] } else { empty }
                    });
                    batch.ends().slots = [0, 1].map(|end| lanes.map(|source| source.slots[end]));
                    dispatch!(team.simd, simd => batch.prepare(simd, &lanes[..count], state, bodies));
                    for (wanted, _) in wanted.iter().zip(batch.extra_passes()).filter(|(_, wants)| *wants) {
                        wanted.store(true, Relaxed);
                    }
                }
            },
        );
        *extra_passes = wanted.map(AtomicBool::into_inner);
    }

    fn sweep(&mut self, team: Team, pass: Pass, bodies: &mut MovingBodies) -> bool {
        #[allow(unsafe_code)]
        // SAFETY: a batch writes only its own dynamic bodies, which no other batch of its colour reads
        // or writes, and each colour ends before the next begins.
        let (velocities, displacements) = unsafe {
            (SharedSlice::new(&mut bodies.velocities), SharedSlice::new(&mut bodies.displacements))
        };
        let (bodies, struck) =
            (SweptBodies { velocities, displacements, dynamic: bodies.dynamic }, AtomicBool::new(false));
        for colour in self.colouring.colours() {
            // Long runs keep the prefetcher going. No batch of a colour depends on another, so their length changes no result.
            let run = (colour.len() / (4 * team.threads())).max(BLOCK);
            team.for_chunks(&mut self.batches[colour.clone()], run, |_, batches| {
                #[allow(
                    clippy::redundant_locals,
                    reason = "a copy stays in registers while the bodies are written"
                )]
                let bodies = bodies;
                dispatch!(team.simd, simd => for batch in batches {
                    if batch.run(simd, pass, &bodies) {
                        struck.store(true, Relaxed);
                    }
                });
            });
        }
        struck.into_inner()
    }

    fn store(&self, team: Team, items: &mut [B::Item], indices: &[u32], ending: Ending) {
        team.for_listed(items, indices, STORE_BLOCK, |number, item| {
            let places = &self.places[self.starts[number] as usize..self.starts[number + 1] as usize];
            for (part, &place) in places.iter().enumerate() {
                self.batches[place as usize / LANES].store(place as usize % LANES, item, part, ending);
            }
        });
    }
}

/// The joints and contacts of one group.
#[derive(Default)]
pub(crate) struct RigidRows {
    balls: Rows<BallBatch>,
    joints: Rows<JointBatch>,
    contacts: Rows<ContactBatch>,
}

impl RigidRows {
    pub fn prepare(&mut self, team: Team, state: &State, group: &Group, bodies: &mut MovingBodies) {
        self.balls.list(state, &group.ball_joints, &state.joints.links, bodies);
        self.joints.list(state, &group.other_joints, &state.joints.links, bodies);
        self.contacts.list(state, &group.contacts, &state.contacts.links, bodies);
        self.balls.prepare(team, state, bodies);
        self.joints.prepare(team, state, bodies);
        self.contacts.prepare(team, state, bodies);
    }

    pub fn sweep(&mut self, team: Team, pass: Pass, bodies: &mut MovingBodies) {
        self.joints.sweep(team, pass, bodies);
        self.balls.sweep(team, pass, bodies);
        self.sweep_contacts(team, pass, bodies);
    }

    fn sweep_contacts(&mut self, team: Team, pass: Pass, bodies: &mut MovingBodies) -> bool {
        if self.contacts.sources.is_empty() {
            return false;
        }
        bodies.swing_slender(true);
        let struck = self.contacts.sweep(team, pass, bodies);
        bodies.swing_slender(false);
        struck
    }

    /// Warm-starts with the last impulses times `scale`, parts deep overlaps and bounces, for a substep of `h` that ends at `time`.
    pub fn begin_substep(&mut self, team: Team, scale: f32, time: f32, h: f32, bodies: &mut MovingBodies) {
        self.sweep(team, Pass::WarmStart { scale }, bodies);
        if self.contacts.extra_passes[0] {
            self.sweep_contacts(team, Pass::Separate { time }, bodies);
        }

        for _ in 0..MOST_IMPACT_PASSES {
            if !self.contacts.extra_passes[1] || !self.sweep_contacts(team, Pass::Impact { h }, bodies) {
                break;
            }
        }
    }

    pub fn store(&self, team: Team, state: &mut State, group: &Group, ending: Ending) {
        self.balls.store(team, state.joints.all.slots_mut(), &group.ball_joints, ending);
        self.joints.store(team, state.joints.all.slots_mut(), &group.other_joints, ending);
        self.contacts.store(team, &mut state.contacts.pairs, &group.contacts, ending);
    }
}
