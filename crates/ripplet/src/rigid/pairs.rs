//! Keeps one contact for each pair of bodies whose boxes overlap, and of which one is awake.

use super::contacts::{Contact, Contacts};
use crate::Aabb;
use crate::world::State;
use crate::{BroadMethod, World};
use ripplet_compute::Team;
use std::collections::BTreeMap;

const BLOCK: usize = 512;

/// What decides which pairs have a contact.
#[derive(Clone, Default)]
pub(super) struct Matching {
    /// Whether the contacts may differ from what the broad phase's pairs call for.
    outdated: bool,
    /// Bodies whose contacts are void, since they were moved, reshaped or removed.
    pub(super) void: Vec<u32>,
    /// The overlapping pairs with an end awake, each with whether it collides.
    verdicts: Vec<([u32; 2], bool)>,
    /// How many joints forbid each pair to collide.
    excluded: BTreeMap<[u32; 2], u32>,
    // Empty between steps.
    reaches: Vec<Aabb>,
    old_verdicts: Vec<([u32; 2], bool)>,
    wanted: Vec<[u32; 2]>,
    old_contacts: Vec<Contact>,
}

impl State {
    /// Lets the broad phase answer for where everything is now, between steps.
    pub fn refresh_broad_phase(&mut self) {
        find_pairs(Team::default(), self, 0.0);
    }
}

pub(crate) fn find_pairs(team: Team, state: &mut State, dt: f32) {
    let State { bodies, activity, contacts, broad_phase, gravity, .. } = state;
    activity.bodies.tidy();
    let (awake, reaches) = (activity.bodies.listed(), &mut contacts.matching.reaches);

    reaches.resize(awake.len(), Aabb::EMPTY);
    team.for_chunks(reaches, BLOCK, |first, reaches| {
        reaches
            .iter_mut()
            .zip(&awake[first..])
            .for_each(|(reach, &index)| *reach = bodies[index as usize].falling_reach(*gravity, dt));
    });
    for (&index, reach) in awake.iter().zip(reaches.drain(..)) {
        bodies[index as usize].enter(broad_phase, index, reach);
    }
    contacts.matching.outdated |= broad_phase.update(team);
}

/// Makes the contacts those that the overlapping pairs call for. A pair that still overlaps keeps its own.
pub(crate) fn match_pairs(state: &mut State) {
    let State { bodies, activity, contacts: Contacts { pairs, matching, .. }, broad_phase, seams, .. } =
        state;
    if !std::mem::take(&mut matching.outdated) {
        return;
    }
    let Matching { void, verdicts, old_verdicts, excluded, wanted, old_contacts, .. } = matching;
    if !void.is_empty() {
        void.sort_unstable();
        pairs.retain(|contact| contact.bodies.iter().all(|body| void.binary_search(body).is_err()));
        void.clear();
    }
    // An island that wakes brings its contacts back at the end of the list. They carry its forces.
    if !pairs.is_sorted_by(|a, b| order(a.bodies) < order(b.bodies)) {
        pairs.sort_by_key(|contact| (contact.bodies, contact.patches.is_empty()));
    }

    std::mem::swap(verdicts, old_verdicts);
    let mut known = old_verdicts.as_slice();
    for &pair in broad_phase
        .pairs()
        .iter()
        .filter(|pair| pair.iter().any(|&body| activity.bodies.contains(body as usize)))
    {
        while known.first().is_some_and(|old| order(old.0) < order(pair)) {
            known = &known[1..];
        }
        let [a, b] = pair.map(|body| body as usize);
        let judge = || (pair, bodies[a].tags.collides_with(&bodies[b].tags) && !excluded.contains_key(&pair));
        let verdict = known.first().copied().filter(|old| old.0 == pair).unwrap_or_else(judge);
        verdicts.push(verdict);
        wanted.extend(verdict.1.then_some(pair));
    }
    old_verdicts.clear();
    seams.list(wanted, |body| broad_phase.is_dynamic(body));

    std::mem::swap(pairs, old_contacts);
    let (mut old, mut rest) = (old_contacts.drain(..), wanted.as_slice());
    while let Some(&pair) = rest.first() {
        let ended = old.as_slice().iter().take_while(|contact| order(contact.bodies) < order(pair)).count();
        old.by_ref().take(ended).for_each(drop);
        let kept =
            old.as_slice().iter().zip(rest).take_while(|(contact, pair)| contact.bodies == **pair).count();
        pairs.extend(old.by_ref().take(kept));
        if kept == 0 {
            pairs.push(Contact::new(pair));
        }
        rest = &rest[kept.max(1)..];
    }
    wanted.clear();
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
        self.matching.outdated = true;
    }

    /// For a change in which bodies collide. The contacts of the `void` body are found anew.
    pub(super) fn reconsider(&mut self, void: Option<u32>) {
        self.matching.void.extend(void);
        self.matching.verdicts.clear();
        self.rematch();
    }

    pub(super) fn is_excluded(&self, [a, b]: [u32; 2]) -> bool {
        self.matching.excluded.contains_key(&[a.min(b), a.max(b)])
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
