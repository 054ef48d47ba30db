//! Which bodies touch, and how hard.

use crate::rigid::BodyContact;
use crate::solver::Rest;
use crate::world::State;
use crate::{BodyId, Event, Vec3, World};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};

/// A gap under this share of the smaller body's radius does not end a contact.
const TOUCHING: f32 = 2e-3;

/// Two bodies that pushed on each other in the last step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact {
    /// The two, in order.
    pub bodies: [BodyId; 2],
    /// The middle of the points that were nearest, where they pushed hardest.
    pub point: Vec3,
    /// The unit normal there, from the first body to the second.
    pub normal: Vec3,
    /// What the first gave the second over the step, friction included, in N·s.
    pub impulse: Vec3,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Touching {
    /// Whether any body has asked for events.
    pub is_wanted: bool,
    /// The pairs whose contact has begun and not ended. A sleeping island keeps its own.
    pub pairs: Vec<[BodyId; 2]>,
    #[serde(skip)]
    spare: Vec<[BodyId; 2]>,
    last_step: f32,
}

impl State {
    fn pair_of(&self, contact: &BodyContact) -> [BodyId; 2] {
        contact.bodies.map(|body| BodyId(self.bodies.key(body as usize)))
    }

    /// `None` if the pair bore no load.
    fn loaded_contact(&self, contact: &BodyContact) -> Option<Contact> {
        let loaded = contact.patches.iter().filter(|patch| patch.mean_force != Vec3::ZERO);
        let hardest =
            loaded.clone().max_by(|a, b| a.mean_force.length().total_cmp(&b.mean_force.length()))?;
        let (a, b) =
            (self.bodies.get(contact.bodies[0] as usize)?, self.bodies.get(contact.bodies[1] as usize)?);
        let anchors = hardest.anchors().iter().map(|[anchor, _]| anchor);
        let gap = anchors.clone().fold(f32::MAX, |gap, anchor| anchor.w().at_most(gap));
        let nearest = anchors.filter(|anchor| anchor.w() <= gap + TOUCHING * a.radius.at_most(b.radius));
        // Anchors are midway across the gap that was measured before the bodies closed it.
        let middle = nearest.clone().map(|anchor| anchor.xyz()).sum::<Vec3>() / nearest.count() as f32;
        Some(Contact {
            bodies: self.pair_of(contact),
            point: a.center + a.rotation.rotate(middle - hardest.normal.xyz() * (0.5 * gap)),
            normal: a.rotation.rotate(hardest.normal.xyz()),
            impulse: loaded.map(|patch| patch.mean_force).sum::<Vec3>() * self.touching.last_step,
        })
    }
}

pub(crate) fn report_contacts(state: &mut State, dt: f32) {
    state.touching.last_step = dt;
    if !state.touching.is_wanted {
        return;
    }
    let mut now = std::mem::take(&mut state.touching.spare);
    now.clear();
    let State { touching, bodies, activity, .. } = state;
    // Pairs that have fallen asleep have no contact in the list, and go on touching.
    touching.pairs.retain(|&pair| {
        let [Ok(a), Ok(b)] = pair.map(|id| bodies.find(id)) else { return true };
        let sleeper = [a, b].into_iter().map(|index| bodies[index].rest).find(Rest::is_asleep);
        let sleeper = sleeper.filter(|_| !activity.bodies.contains(a) && !activity.bodies.contains(b));
        sleeper.inspect(|&rest| activity.keep_touching(rest, pair)).is_none()
    });
    // Islands that woke have brought theirs back.
    touching.pairs.sort_unstable();
    for contact in &state.contacts.pairs {
        let [a, b] = contact.bodies.map(|body| &state.bodies[body as usize]);
        if !a.tags.reports_contacts && !b.tags.reports_contacts {
            continue;
        }
        let (pair, loaded) = (state.pair_of(contact), state.loaded_contact(contact));
        let mut anchors = contact.patches.iter().flat_map(|patch| patch.anchors());
        if state.touching.pairs.binary_search(&pair).is_ok() {
            let is_near = anchors.any(|[anchor, _]| anchor.w() <= TOUCHING * a.radius.at_most(b.radius));
            now.extend((loaded.is_some() || is_near).then_some(pair));
        } else if let Some(contact) = loaded {
            now.push(pair);
            state.events.push(Event::ContactBegan(contact));
        }
    }
    now.sort_unstable();
    now.dedup();
    let ended = state.touching.pairs.iter().filter(|pair| now.binary_search(pair).is_err());
    state.events.extend(ended.map(|&pair| Event::ContactEnded(pair)));
    state.touching.spare = std::mem::replace(&mut state.touching.pairs, now);
}

impl World {
    /// Every pair of bodies that pushed on each other in the last step, or that did when they fell asleep.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.state.all_contacts().filter_map(|contact| self.state.loaded_contact(contact))
    }
}
