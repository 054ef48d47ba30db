//! Keeps one contact for each pair of bodies whose boxes overlap.

use super::RigidBody;
use super::contacts::{Contact, Contacts};
use crate::world::State;
use crate::{BroadMethod, World};
use ripplet_compute::Team;

pub(crate) fn find_pairs(team: Team, state: &mut State, dt: f32) {
    for (index, body) in state.bodies.iter().enumerate().filter(|(_, body)| body.may_move()) {
        body.enter(&mut state.broad_phase, index as u32, dt);
    }
    if state.broad_phase.update(team) {
        state.contacts.match_pairs(state.broad_phase.pairs(), &state.bodies);
        state.seams.list(state.broad_phase.pairs(), |body| state.broad_phase.is_dynamic(body));
    }
}

impl World {
    /// How pairs of bodies that may touch are found.
    pub fn broad_phase(&self) -> BroadMethod {
        self.state.broad_phase.method()
    }

    /// Sets how pairs of bodies that may touch are found. It changes no result.
    pub fn set_broad_phase(&mut self, method: BroadMethod) {
        self.state.broad_phase.set_method(method);
    }
}

impl Contacts {
    /// Stops two bodies from colliding.
    pub(super) fn exclude(&mut self, [a, b]: [u32; 2]) {
        let pair = [a.min(b), a.max(b)];
        self.excluded.insert(pair);
        if let Ok(place) = self.pairs.binary_search_by_key(&pair, |contact| contact.bodies) {
            self.pairs.remove(place);
        }
    }

    /// Merges two sorted lists, so that pairs that still overlap keep their contacts.
    fn match_pairs(&mut self, overlapping: &[[u32; 2]], bodies: &[RigidBody]) {
        let collide = |[a, b]: [u32; 2]| bodies[a as usize].tags.collides_with(&bodies[b as usize].tags);
        std::mem::swap(&mut self.pairs, &mut self.spare);
        let mut old = self.spare.drain(..).peekable();
        for &pair in overlapping {
            while old.next_if(|contact| contact.bodies < pair).is_some() {}
            match old.next_if(|contact| contact.bodies == pair) {
                Some(contact) => self.pairs.push(contact),
                None if !collide(pair) || self.excluded.contains(&pair) => {}
                None => self.pairs.push(Contact::new(pair)),
            }
        }
    }
}
