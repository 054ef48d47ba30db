//! What is awake, and the islands that sleep.
//!
//! A step looks only at what is listed as awake. A sleeping island holds its members and their contacts,
//! so it costs nothing until something wakes it, and then goes on with the forces that it fell asleep with.

use crate::rigid::{BodyContact, Steering};
use crate::soft::{Deformable, Partner};
use crate::world::State;
use crate::{Aabb, BodyId, Motion, Vec3};
use ripplet_compute::NO_NODE;
use serde::{Deserialize, Serialize};

/// Seconds that everything in an island must be still for it to sleep.
const TIME_TO_SLEEP: f32 = 0.5;

/// How near to sleep a body, a deformable or the liquid is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rest {
    pub(super) still_time: f32,
    /// The sleeping island that it is in.
    pub(super) island: u32,
}

impl Default for Rest {
    fn default() -> Self {
        Self { still_time: 0.0, island: NO_NODE }
    }
}

impl Rest {
    pub fn count(&mut self, is_still: bool, dt: f32) {
        self.still_time = if is_still { self.still_time + dt } else { 0.0 };
    }

    pub fn wants_sleep(&self) -> bool {
        self.still_time >= TIME_TO_SLEEP
    }

    pub fn is_asleep(&self) -> bool {
        self.island != NO_NODE
    }
}

/// A set of indices that is cheap to change, to ask and to list.
#[derive(Clone, Default)]
pub(crate) struct IndexSet {
    listed: Vec<u32>,
    is_member: Vec<bool>,
    untidy: bool,
}

impl IndexSet {
    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.is_member.get(index) == Some(&true)
    }

    pub fn insert(&mut self, index: usize) {
        if !self.contains(index) {
            self.is_member.resize(self.is_member.len().max(index + 1), false);
            (self.is_member[index], self.untidy) = (true, true);
            self.listed.push(index as u32);
        }
    }

    pub fn remove(&mut self, index: usize) {
        if self.contains(index) {
            (self.is_member[index], self.untidy) = (false, true);
        }
    }

    pub fn tidy(&mut self) {
        if std::mem::take(&mut self.untidy) {
            self.listed.retain(|&index| self.is_member[index as usize]);
            self.listed.sort_unstable();
            self.listed.dedup();
        }
    }

    /// The members at the last [`Self::tidy`] in order, then those inserted since.
    pub fn listed(&self) -> &[u32] {
        &self.listed
    }
}

/// The force of deformables and liquid on a body in the last step.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Load {
    pub body: u32,
    pub force: Vec3,
    /// The island that it came from, during that step.
    pub node: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SleepingIsland {
    pub bodies: Vec<u32>,
    #[serde(skip)]
    pub joints: Vec<u32>,
    pub deformables: Vec<u32>,
    pub wet: bool,
    pub contacts: Vec<BodyContact>,
    pub loads: Vec<Load>,
    /// The pairs whose contact has been reported to begin.
    pub touching: Vec<[BodyId; 2]>,
}

#[derive(Clone, Default)]
pub(crate) struct Activity {
    /// Dynamic bodies that are awake, and kinematic ones that move.
    pub bodies: IndexSet,
    /// Those of them that are kinematic.
    pub kinematic: IndexSet,
    pub joints: IndexSet,
    pub loads: Vec<Load>,
    pub(super) sleeping: Vec<SleepingIsland>,
    pub(super) vacant: Vec<u32>,
}

impl Activity {
    pub fn forget_body(&mut self, index: usize) {
        self.bodies.remove(index);
        self.kinematic.remove(index);
    }

    pub fn sleeping_loads(&self) -> impl Iterator<Item = &Load> {
        self.sleeping.iter().flat_map(|island| &island.loads)
    }

    pub fn sleeping_contacts(&self) -> impl Iterator<Item = &BodyContact> {
        self.sleeping.iter().flat_map(|island| &island.contacts)
    }

    /// Leaves a touching pair with the sleeping island of `rest`, until that wakes.
    pub fn keep_touching(&mut self, rest: Rest, pair: [BodyId; 2]) {
        self.sleeping[rest.island as usize].touching.push(pair);
    }

    pub fn sleeping_islands(&self) -> usize {
        self.sleeping.len() - self.vacant.len()
    }
}

impl State {
    /// Awake or asleep. Between steps, some may name a body that has been removed.
    pub fn all_contacts(&self) -> impl Iterator<Item = &BodyContact> {
        self.contacts.pairs.iter().chain(self.activity.sleeping_contacts())
    }

    /// Wakes the island that something with this `rest` sleeps in. False if it was awake.
    pub(super) fn wake_island(&mut self, rest: Rest) -> bool {
        let Some(slot) = self.activity.sleeping.get_mut(rest.island as usize) else { return false };
        let mut island = std::mem::take(slot);
        self.activity.vacant.push(rest.island);
        (self.forces, self.sleeping_forces) = Default::default();
        for &index in &island.bodies {
            self.bodies[index as usize].rest = Rest::default();
            self.activity.bodies.insert(index as usize);
            self.index.loosen(index as usize);
        }
        island.joints.iter().for_each(|&index| self.activity.joints.insert(index as usize));
        island.deformables.iter().for_each(|&index| self.deformables[index as usize].rest = Rest::default());
        if island.wet {
            self.liquid.rest = Rest::default();
        }
        self.activity.loads.extend(island.loads.iter().map(|load| Load { node: NO_NODE, ..*load }));
        self.contacts.pairs.append(&mut island.contacts);
        self.touching.pairs.append(&mut island.touching);
        self.contacts.rematch();
        true
    }

    /// Wakes a dynamic body's island, and starts its wait for sleep again.
    pub fn wake_body(&mut self, index: usize) {
        if self.bodies[index].is_dynamic() {
            self.wake_island(self.bodies[index].rest);
            self.bodies[index].rest = Rest::default();
        }
    }

    pub fn wake_deformable(&mut self, index: usize) {
        self.wake_island(self.deformables[index].rest);
        self.deformables[index].rest = Rest::default();
    }

    pub fn wake_deformables(&mut self, is_chosen: impl Fn(&Deformable) -> bool) {
        for index in 0..self.deformables.slots().len() {
            if self.deformables.get(index).is_some_and(&is_chosen) {
                self.wake_deformable(index);
            }
        }
    }

    pub fn wake_liquid(&mut self) {
        self.wake_island(self.liquid.rest);
        self.liquid.rest = Rest::default();
    }

    pub fn wake_all(&mut self) {
        for island in 0..self.activity.sleeping.len() as u32 {
            let SleepingIsland { bodies, deformables, wet, .. } = &self.activity.sleeping[island as usize];
            if *wet || !bodies.is_empty() || !deformables.is_empty() {
                self.wake_island(Rest { still_time: 0.0, island });
            }
        }
        self.bodies.iter_mut().for_each(|body| body.rest = Rest::default());
        self.deformables.iter_mut().for_each(|deformable| deformable.rest = Rest::default());
        self.liquid.rest = Rest::default();
    }

    /// Wakes whatever sleeps in or near `region`.
    pub fn wake_region(&mut self, region: &Aabb) {
        if self.activity.sleeping_islands() == 0 {
            return;
        }
        let mut near = Vec::new();
        self.broad_phase.query(region, |body| near.push(body as usize));
        near.sort_unstable();
        for index in near {
            if let Some(body) = self.bodies.get(index) {
                self.wake_island(body.rest);
            }
        }
        for index in 0..self.deformables.slots().len() {
            if let Some(deformable) =
                self.deformables.get(index).filter(|deformable| deformable.last_reach.overlaps(region))
            {
                self.wake_island(deformable.rest);
            }
        }
        if self.liquid.last_reach.overlaps(region) {
            self.wake_island(self.liquid.rest);
        }
    }

    /// For a body that is about to change or go, or that has just changed or come.
    pub fn disturb(&mut self, index: usize) {
        self.wake_body(index);
        self.index.loosen(index);
        // What a dynamic body touches sleeps in its island, and what it comes to touch is found by the step.
        if !self.bodies[index].is_dynamic() {
            self.wake_region(&self.bodies[index].reach(0.0));
            self.wake_attached(Partner::Body(index as u32));
            for joint in self.joints_of(index) {
                self.joints.all[joint].bodies.into_iter().for_each(|body| self.wake_body(body as usize));
            }
        }
        let motion = self.bodies[index].motion;
        self.activity.forget_body(index);
        if motion != Motion::Fixed {
            self.activity.bodies.insert(index);
            self.contacts.rematch();
        }
        if motion == Motion::Kinematic {
            self.activity.kinematic.insert(index);
        }
    }

    /// For a body that has been given a velocity or a target.
    pub fn set_going(&mut self, index: usize) {
        let body = &self.bodies[index];
        let starts = body.may_move() || matches!(body.steering, Steering::Towards(_));
        if body.is_dynamic() {
            self.wake_body(index);
        } else if starts && !self.activity.bodies.contains(index) {
            self.disturb(index);
        }
    }
}
