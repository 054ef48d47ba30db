//! What contacts and joints share: batches of sixteen pairs of bodies, swept colour by colour.

use super::contact_rows::ContactBatch;
use super::ends::{Ends, SweptBodies};
use super::joint::{BallBatch, JointBatch};
use super::moving::MovingBodies;
use super::{Link, Rigids};
use crate::solver::Group;
use ripplet_compute::{Colouring, LANES, NO_NODE, SharedSlice, Simd, Team, dispatch};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The fewest batches in a block of a sweep, and those in a block that is prepared.
const SWEEP_BLOCK: usize = 4;
const BLOCK: usize = 16;
/// The most passes in a substep that an impact may take to travel through touching bodies.
pub(super) const MOST_IMPACT_PASSES: usize = 64;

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

/// Where a constraint is in the world.
#[derive(Clone, Copy, Default)]
pub(super) struct Source {
    pub index: u32,
    pub part: u32,
}

/// A constraint before it is batched.
#[derive(Clone, Copy)]
struct Listed {
    source: Source,
    slots: [u32; 2],
    points: u8,
}

/// The constraints of a batch. Empty lanes repeat the first.
#[derive(Clone, Copy, Default)]
pub(super) struct Members {
    pub sources: [Source; LANES],
    pub count: usize,
    /// For contacts, the most points in any lane.
    pub points: usize,
}

/// Sixteen constraints of one kind.
pub(super) trait Batch: Default + Clone + Send + Sync {
    fn ends(&mut self) -> &mut Ends;
    /// Asks for the items of the batches that come next to be brought into the cache.
    fn prefetch_items(next: &[Members], world: &Rigids<'_>);
    /// Asks the same for its own lanes.
    fn prefetch(&self, pass: Pass, next: &Self);
    /// Fills in everything but the ends' slots.
    fn prepare<S: Simd>(&mut self, simd: S, members: &Members, world: &Rigids<'_>, bodies: &MovingBodies);
    /// Whether it has anything to do in [`Pass::Separate`], and in [`Pass::Impact`]. Only contacts are given those.
    fn extra_passes(&self) -> [bool; 2] {
        [false; 2]
    }
    /// True if a pass of impacts found any.
    fn run<S: Simd>(&mut self, simd: S, pass: Pass, bodies: &SweptBodies<'_>) -> bool;
    /// Writes its forces back.
    fn store<S: Simd>(&self, simd: S, members: &Members, world: &Rigids<'_>, ending: Ending);
}

#[derive(Default)]
struct Rows<B> {
    listed: Vec<Listed>,
    /// Whether any item has more than one.
    has_parts: bool,
    /// The dynamic bodies that the colouring was made for, unless the list has changed since.
    coloured_for: Option<usize>,
    colouring: Colouring,
    members: Vec<Members>,
    batches: Vec<B>,
    extra_passes: [bool; 2],
}

/// Long runs keep the prefetcher going. No batch of a colour depends on another, so their length changes no result.
fn run_length(team: Team, colour: &Range<usize>) -> usize {
    if team.threads() == 1 { colour.len() } else { (colour.len() / (6 * team.threads())).max(SWEEP_BLOCK) }
}

impl<B: Batch> Rows<B> {
    fn list(&mut self, world: &Rigids<'_>, items: &[u32], links: &[Link], bodies: &mut MovingBodies) {
        let (mut count, mut is_same) = (0, true);
        for &index in items {
            let Link { bodies: [a, b], parts, points, .. } = links[index as usize];
            let slots = [bodies.admit(a, || world.body(a)), bodies.admit(b, || world.body(b))];
            for part in 0..parts {
                let new = Listed { source: Source { index, part }, slots, points };
                match self.listed.get_mut(count) {
                    Some(old) => is_same &= std::mem::replace(old, new).slots == slots,
                    None => {
                        self.listed.push(new);
                        is_same = false;
                    }
                }
                count += 1;
            }
        }
        if !is_same || count < self.listed.len() {
            self.coloured_for = None;
        }
        self.listed.truncate(count);
        self.has_parts = count > items.len();
    }

    fn prepare(&mut self, team: Team, world: &Rigids<'_>, bodies: &MovingBodies) {
        let Self { listed, colouring, members, batches, extra_passes, coloured_for, .. } = self;
        if coloured_for.replace(bodies.dynamic) != Some(bodies.dynamic) {
            colouring.build(bodies.dynamic, listed.len(), |index| listed[index].slots);
        }
        if listed.is_empty() {
            return *extra_passes = [false; 2];
        }
        // Never shrunk, so that groups of different sizes can take turns without clearing memory.
        if batches.len() < colouring.batches().len() {
            batches.resize(colouring.batches().len(), B::default());
            members.resize(batches.len(), Members::default());
        }
        let (mut batches, mut members) = (&mut batches[..], &mut members[..]);
        let blocks =
            colouring.colours().iter().flat_map(|colour| colouring.batches()[colour.clone()].chunks(BLOCK));
        let blocks = blocks.filter_map(|lanes| {
            Some((lanes, batches.split_off_mut(..lanes.len())?, members.split_off_mut(..lanes.len())?))
        });
        let wanted: [AtomicBool; 2] = Default::default();
        // Blocks of different colours that are near in the list share their bodies.
        team.for_each_by(
            blocks,
            |(lanes, ..)| lanes[0][0],
            |(lanes, batches, members)| {
                seat(listed, lanes.as_flattened(), bodies.dynamic as u32, batches, members);
                B::prefetch_items(members, world);
                dispatch!(team.simd, simd => for (place, batch) in batches.iter_mut().enumerate() {
                    B::prefetch_items(&members[place + 1..], world);
                    batch.prepare(simd, &members[place], world, bodies);
                    for (wanted, _) in wanted.iter().zip(batch.extra_passes()).filter(|(_, wants)| *wants) {
                        wanted.store(true, Relaxed);
                    }
                });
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
            team.for_chunks(&mut self.batches[colour.clone()], run_length(team, colour), |_, mut batches| {
                #[allow(
                    clippy::redundant_locals,
                    reason = "a copy stays in registers while the bodies are written"
                )]
                let bodies = bodies;
                dispatch!(team.simd, simd => while let Some(batch) = batches.split_off_first_mut() {
                    batches.first().inspect(|next| batch.prefetch(pass, next));
                    if batch.run(simd, pass, &bodies) {
                        struck.store(true, Relaxed);
                    }
                });
            });
        }
        struck.into_inner()
    }

    fn store(&self, team: Team, world: &Rigids<'_>, ending: Ending) {
        if self.listed.is_empty() {
            return;
        }
        let store = |colours: &[Range<usize>]| {
            let blocks = colours.iter().flat_map(|colour| {
                self.batches[colour.clone()].chunks(BLOCK).zip(self.members[colour.clone()].chunks(BLOCK))
            });
            team.for_each_by(
                blocks,
                |(_, members)| members[0].sources[0].index,
                |(batches, members)| {
                    B::prefetch_items(members, world);
                    dispatch!(team.simd, simd => for (place, batch) in batches.iter().enumerate() {
                        B::prefetch_items(&members[place + 1..], world);
                        batch.store(simd, &members[place], world, ending);
                    });
                },
            );
        };
        // The parts of one item are in different colours, and must not be stored at once.
        if self.has_parts {
            self.colouring.colours().chunks(1).for_each(store)
        } else {
            store(self.colouring.colours())
        }
    }
}

/// Gives a block of one colour its lanes. Patches of equally many points go together, since a batch costs what its
/// dearest lane does. `nobody` is the slot for empty lanes.
fn seat<B: Batch>(listed: &[Listed], lanes: &[u32], nobody: u32, batches: &mut [B], members: &mut [Members]) {
    let lanes = &lanes[..lanes.partition_point(|&member| member != NO_NODE)];
    let class = |member: u32| usize::from(listed[member as usize].points).min(4);
    let mut starts = [0; 6];
    lanes.iter().for_each(|&member| starts[class(member) + 1] += 1);
    (1..starts.len()).for_each(|class| starts[class] += starts[class - 1]);
    let mut sorted = [0; BLOCK * LANES];
    for &member in lanes {
        sorted[starts[class(member)]] = member;
        starts[class(member)] += 1;
    }
    for ((sorted, batch), members) in sorted[..lanes.len()].chunks(LANES).zip(batches).zip(members) {
        let slots = &mut batch.ends().slots.0;
        *slots = [[nobody; LANES]; 2];
        members.sources = [listed[sorted[0] as usize].source; LANES];
        (members.count, members.points) = (sorted.len(), class(sorted[sorted.len() - 1]));
        for (lane, &member) in (0..LANES).zip(sorted) {
            let Listed { source, slots: [a, b], .. } = listed[member as usize];
            (members.sources[lane], slots[0][lane], slots[1][lane]) = (source, a, b);
        }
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
    pub fn prepare(&mut self, team: Team, world: &Rigids<'_>, group: &Group, bodies: &mut MovingBodies) {
        self.balls.list(world, &group.ball_joints, world.joint_links, bodies);
        self.joints.list(world, &group.other_joints, world.joint_links, bodies);
        self.contacts.list(world, &group.contacts, world.contact_links, bodies);
        self.balls.prepare(team, world, bodies);
        self.joints.prepare(team, world, bodies);
        self.contacts.prepare(team, world, bodies);
    }

    pub fn sweep(&mut self, team: Team, pass: Pass, bodies: &mut MovingBodies) {
        self.joints.sweep(team, pass, bodies);
        self.balls.sweep(team, pass, bodies);
        self.sweep_contacts(team, pass, bodies);
    }

    fn sweep_contacts(&mut self, team: Team, pass: Pass, bodies: &mut MovingBodies) -> bool {
        if self.contacts.listed.is_empty() {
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

    pub fn store(&self, team: Team, world: &Rigids<'_>, ending: Ending) {
        self.balls.store(team, world, ending);
        self.joints.store(team, world, ending);
        self.contacts.store(team, world, ending);
    }
}
