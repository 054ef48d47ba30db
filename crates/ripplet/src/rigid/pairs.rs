//! Keeps one contact for each pair of bodies whose boxes overlap, and of which one is awake.

use super::contacts::{Contact, Contacts};
use crate::Aabb;
use crate::scratch::Scratch;
use crate::world::State;
use crate::{BroadMethod, World};
use ripplet_compute::{NO_NODE, Team};
use std::collections::BTreeMap;

/// Bodies in a block of parallel work, and pairs in one.
const BLOCK: usize = 256;
const PAIR_BLOCK: usize = 1024;

/// A body that has left its fat box, with its reach and slack, and whether it is dynamic.
type Escape = (u32, Aabb, f32, bool);

/// What decides which pairs have a contact.
#[derive(Clone, Default)]
pub(super) struct Matching {
    /// Whether the contacts may differ from what the broad phase's pairs call for.
    outdated: bool,
    /// Whether the contacts are known to be in order. An island that wakes brings its own back at the end of the list.
    is_sorted: bool,
    /// Bodies whose contacts are void, since they were moved, reshaped or removed.
    pub(super) void: Vec<u32>,
    /// How many joints forbid each pair to collide.
    excluded: BTreeMap<[u32; 2], u32>,
    /// For each block of bodies.
    escapes: Scratch<Vec<Vec<Escape>>>,
    plans: Scratch<Vec<Plan>>,
    old_contacts: Scratch<Vec<Contact>>,
}

/// What a block of overlapping pairs calls for.
#[derive(Default)]
struct Plan {
    /// How many of the old contacts sort into the block.
    old: usize,
    /// The pairs that collide, each with its place among those or [`NO_NODE`].
    wanted: Vec<([u32; 2], u32)>,
    /// Those of which just one body is dynamic, with that one first.
    footings: Vec<[u32; 2]>,
}

impl State {
    /// Lets the broad phase answer for where everything is now, between steps.
    pub fn refresh_broad_phase(&mut self) {
        find_pairs(Team::default(), self, 0.0);
    }

    /// For a body that has moved unseen by [`find_pairs`], which will not look at it once it has stopped.
    #[cfg(feature = "gpu")]
    pub fn bound_if_stopped(&mut self, index: u32) {
        let body = &self.bodies[index as usize];
        if !body.may_move() {
            self.broad_phase.set(index, body.falling_reach(self.gravity, 0.0), body.slack(), false);
        }
    }

    /// Lets the broad phase answer for the bodies that do not move.
    #[cfg(feature = "gpu")]
    pub(super) fn refresh_fixed_bounds(&mut self) {
        self.contacts.matching.outdated |= self.broad_phase.update(Team::default());
    }
}

pub(crate) fn find_pairs(team: Team, state: &mut State, dt: f32) {
    let State { bodies, activity, contacts, broad_phase, gravity, .. } = state;
    activity.bodies.tidy();
    let (blocks, escapes) = (activity.bodies.listed().chunks(BLOCK), &mut *contacts.matching.escapes);
    escapes.resize_with(escapes.len().max(blocks.len()), || Vec::with_capacity(BLOCK));
    team.for_each(blocks.zip(&mut *escapes), |(awake, escapes)| {
        for &index in awake {
            let body = &bodies[index as usize];
            let (reach, slack, is_dynamic) =
                (body.falling_reach(*gravity, dt), body.slack(), body.is_dynamic());
            if !broad_phase.holds(index, reach, slack, is_dynamic) {
                escapes.push((index, reach, slack, is_dynamic));
            }
        }
    });
    for escapes in escapes {
        escapes
            .drain(..)
            .for_each(|(index, reach, slack, is_dynamic)| broad_phase.set(index, reach, slack, is_dynamic));
    }
    contacts.matching.outdated |= broad_phase.update(team);
}

/// Makes the contacts those that the overlapping pairs call for. A pair that still overlaps keeps its own.
pub(crate) fn match_pairs(team: Team, state: &mut State) {
    let State { bodies, activity, contacts: Contacts { pairs, matching, .. }, broad_phase, seams, .. } =
        state;
    if !std::mem::take(&mut matching.outdated) {
        return;
    }
    let Matching { void, is_sorted, excluded, plans, old_contacts, .. } = matching;
    drop_void(pairs, void);
    if !std::mem::replace(is_sorted, true) && !pairs.is_sorted_by(|a, b| order(a.bodies) < order(b.bodies)) {
        // Of two contacts of one pair, the one that has slept carries the forces.
        pairs.sort_by_key(|contact| (contact.bodies, contact.patches.is_empty()));
    }

    let overlapping = broad_phase.pairs();
    let blocks = overlapping.len().div_ceil(PAIR_BLOCK);
    if plans.len() < blocks {
        plans.resize_with(blocks, || Plan { wanted: Vec::with_capacity(PAIR_BLOCK), ..Plan::default() });
    }
    let plans = &mut plans[..blocks];
    let start_of = |block: usize| match overlapping.get(block * PAIR_BLOCK) {
        Some(&first) if block > 0 => pairs.partition_point(|contact| order(contact.bodies) < order(first)),
        Some(_) => 0,
        None => pairs.len(),
    };
    team.for_each(
        overlapping.chunks(PAIR_BLOCK).zip(&mut *plans).enumerate(),
        |(block, (overlapping, plan))| {
            let (old, mut place) = (&pairs[start_of(block)..start_of(block + 1)], 0);
            let mut excluded = excluded.range(overlapping[0]..).map(|(&pair, _)| order(pair)).peekable();
            plan.old = old.len();
            plan.wanted.clear();
            plan.footings.clear();
            for &pair @ [a, b] in overlapping {
                while excluded.next_if(|&other| other < order(pair)).is_some() {}
                if !(activity.bodies.contains(a as usize) || activity.bodies.contains(b as usize))
                    || excluded.peek() == Some(&order(pair))
                    || !bodies[a as usize].collides_with(&bodies[b as usize])
                {
                    continue;
                }
                while old.get(place).is_some_and(|contact| order(contact.bodies) < order(pair)) {
                    place += 1;
                }
                let is_kept = old.get(place).is_some_and(|contact| contact.bodies == pair);
                plan.wanted.push((pair, if is_kept { place as u32 } else { NO_NODE }));
                place += usize::from(is_kept);
                if broad_phase.is_dynamic(a) != broad_phase.is_dynamic(b) {
                    plan.footings.push(if broad_phase.is_dynamic(a) { [a, b] } else { [b, a] });
                }
            }
        },
    );
    seams.list(plans.iter().flat_map(|plan| &plan.footings).copied());

    std::mem::swap(pairs, old_contacts);
    pairs.resize_with(plans.iter().map(|plan| plan.wanted.len()).sum(), Contact::default);
    let (mut old, mut new) = (&mut old_contacts[..], &mut pairs[..]);
    let moves = plans.iter().filter_map(|plan| {
        Some((plan, old.split_off_mut(..plan.old)?, new.split_off_mut(..plan.wanted.len())?))
    });
    team.for_each(moves, |(plan, old, new)| {
        for (new, &(pair, place)) in new.iter_mut().zip(&plan.wanted) {
            *new = match old.get_mut(place as usize) {
                Some(old) => Contact { patches: std::mem::take(&mut old.patches), ..*old },
                None => Contact::new(pair),
            };
        }
    });
}

pub(super) fn drop_void(pairs: &mut Vec<Contact>, void: &mut Vec<u32>) {
    if !void.is_empty() {
        void.sort_unstable();
        pairs.retain(|contact| contact.bodies.iter().all(|body| void.binary_search(body).is_err()));
        void.clear();
    }
}

/// Sorts as the pair does, in one comparison.
#[inline]
fn order([a, b]: [u32; 2]) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

impl World {
    /// How pairs of bodies that may touch are found.
    pub fn broad_phase(&self) -> BroadMethod {
        self.state.broad_phase.method()
    }

    /// Sets how pairs of bodies that may touch are found. It changes no result.
    pub fn set_broad_phase(&mut self, method: BroadMethod) {
        self.state.broad_phase.set_method(method);
        self.state.refresh_broad_phase();
    }
}

impl Contacts {
    /// For a change in which bodies are awake.
    pub fn rematch(&mut self) {
        (self.matching.outdated, self.matching.is_sorted) = (true, false);
    }

    /// For a change in which bodies collide. The contacts of the `void` body are found anew.
    pub(super) fn reconsider(&mut self, void: Option<u32>) {
        self.matching.void.extend(void);

        self.rematch();
    }

    pub(super) fn is_excluded(&self, [a, b]: [u32; 2]) -> bool {
        self.matching.excluded.contains_key(&[a.min(b), a.max(b)])
    }

    /// The pairs that joints keep from colliding, in order.
    #[cfg(feature = "gpu")]
    pub(super) fn excluded(&self) -> impl ExactSizeIterator<Item = &[u32; 2]> {
        self.matching.excluded.keys()
    }

    /// Counts one more joint, or one fewer, that stops two bodies from colliding.
    pub(super) fn exclude(&mut self, [a, b]: [u32; 2], excluded: bool) {
        let pair = [a.min(b), a.max(b)];
        let count = self.matching.excluded.entry(pair).or_default();
        *count = if excluded { *count + 1 } else { *count - 1 };
        if *count == 0 {
            self.matching.excluded.remove(&pair);
        }
        self.reconsider(None);
    }
}
