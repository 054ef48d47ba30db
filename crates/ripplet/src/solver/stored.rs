//! What sleeps, as a snapshot file holds it. Without this, everything is awake.

use super::activity::{Load, Rest, SleepingIsland};
use crate::snapshot::require;
use crate::world::State;
use crate::{Error, Motion};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct SleepCaches {
    /// Of each body, then of each deformable, then of the liquid.
    still_times: Vec<f32>,
    /// The kinematic bodies that do not move.
    parked: Vec<u32>,
    loads: Vec<Load>,
    islands: Vec<SleepingIsland>,
    vacant: Vec<u32>,
}

fn put_to_sleep(rest: Option<&mut Rest>, island: u32) -> Result<(), Error> {
    require(rest.filter(|rest| !rest.is_asleep()).map(|rest| rest.island = island).is_some(), "sleeper")
}

impl SleepCaches {
    pub fn of(state: &State) -> Self {
        let State { bodies, deformables, liquid, activity, .. } = state;
        let rests = bodies.iter().map(|body| body.rest).chain(deformables.iter().map(|soft| soft.rest));
        let parked = bodies
            .entries()
            .filter(|&(index, body)| body.motion == Motion::Kinematic && !activity.bodies.contains(index));
        Self {
            still_times: rests.chain([liquid.rest]).map(|rest| rest.still_time).collect(),
            parked: parked.map(|(index, _)| index as u32).collect(),
            loads: activity.loads.clone(),
            islands: activity.sleeping.clone(),
            vacant: activity.vacant.clone(),
        }
    }

    pub fn load(mut self, state: &mut State) -> Result<(), Error> {
        self.check(state)?;
        let State { bodies, joints, deformables, liquid, activity, .. } = state;
        let rests = bodies
            .iter_mut()
            .map(|body| &mut body.rest)
            .chain(deformables.iter_mut().map(|soft| &mut soft.rest));
        rests.chain([&mut liquid.rest]).zip(self.still_times).for_each(|(rest, time)| rest.still_time = time);
        self.parked.iter().for_each(|&index| activity.forget_body(index as usize));
        for (number, island) in (0..).zip(&self.islands) {
            for &index in &island.bodies {
                let body = bodies.slots_mut().get_mut(index as usize).and_then(Option::as_mut);
                put_to_sleep(body.filter(|body| body.is_dynamic()).map(|body| &mut body.rest), number)?;
                activity.forget_body(index as usize);
            }
            for &index in &island.deformables {
                let deformable = deformables.slots_mut().get_mut(index as usize).and_then(Option::as_mut);
                put_to_sleep(deformable.map(|deformable| &mut deformable.rest), number)?;
            }
            if island.wet {
                put_to_sleep(Some(&mut liquid.rest), number)?;
            }
        }
        for (index, joint) in joints.all.entries().filter(|(_, joint)| !joint.broken) {
            let [a, b] = joint.bodies.map(|body| &bodies[body as usize]);
            require(a.rest.island == b.rest.island || !a.is_dynamic() || !b.is_dynamic(), "joint")?;
            if let Some(island) = self.islands.get_mut(a.rest.island.min(b.rest.island) as usize) {
                island.joints.push(index as u32);
                activity.joints.remove(index);
            }
        }
        (activity.loads, activity.sleeping, activity.vacant) = (self.loads, self.islands, self.vacant);
        Ok(())
    }

    fn check(&self, state: &State) -> Result<(), Error> {
        require(self.still_times.len() == state.bodies.len() + state.deformables.len() + 1, "sleepers")?;
        let motion = |index: u32| state.bodies.get(index as usize).map(|body| body.motion);
        require(self.parked.iter().all(|&index| motion(index) == Some(Motion::Kinematic)), "parked body")?;
        let mut loads = self.islands.iter().flat_map(|island| &island.loads).chain(&self.loads);
        require(loads.all(|load| (load.body as usize) < state.bodies.slots().len()), "loads")?;
        let mut contacts = self.islands.iter().flat_map(|island| &island.contacts);
        require(contacts.all(|contact| state.admits(contact)), "contacts")?;
        let mut vacant = self.vacant.clone();
        vacant.sort_unstable();
        let is_empty = |island: &SleepingIsland| {
            island.bodies.is_empty() && island.deformables.is_empty() && !island.wet
        };
        let empty = (0..).zip(&self.islands).filter(|(_, island)| is_empty(island));
        require(empty.map(|(number, _)| number).eq(vacant), "islands")
    }
}
