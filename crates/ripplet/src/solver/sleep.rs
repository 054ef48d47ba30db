//! Puts to sleep the islands in which everything has come to rest.

use super::Islands;
use super::activity::{Rest, SleepingIsland};
use crate::Vec3;
use crate::world::State;
use ripplet_compute::{NO_NODE, Team};

impl Islands {
    fn rest<'a>(&self, state: &'a mut State, node: u32) -> &'a mut Rest {
        if node < self.first_deformable {
            &mut state.bodies[node as usize].rest
        } else if node < self.liquid {
            &mut state.deformables[(node - self.first_deformable) as usize].rest
        } else {
            &mut state.liquid.rest
        }
    }

    pub fn sleep(&mut self, team: Team, state: &mut State, dt: f32) {
        if !state.sleeping {
            return;
        }
        if self.nodes.last() == Some(&self.liquid) {
            let is_still = state.liquid.is_still(&self.neighbours.survey);
            state.liquid.rest.count(is_still, dt);
        }
        for car in state.vehicles.iter().filter(|car| car.is_parked(state)) {
            let node = car.body.0.index;
            if self.nodes.binary_search(&node).is_ok() {
                let root = self.root(node);
                self.islands[root as usize].held = true;
            }
        }
        for &node in &self.nodes {
            let is_frozen = node < self.first_deformable && !state.bodies[node as usize].is_dynamic();
            let (root, is_restless) = (self.root(node), is_frozen || !self.rest(state, node).wants_sleep());
            self.islands[root as usize].stirred |= is_restless;
        }
        let sleeps = |node: u32| {
            let island = &self.islands[self.root(node) as usize];
            island.held && !island.stirred
        };
        let mut any = false;
        for &node in self.nodes.iter().filter(|&&node| sleeps(node)) {
            // A root comes before the rest of its island.
            let island = if self.root(node) == node {
                new_island(state)
            } else {
                self.rest(state, self.root(node)).island
            };
            self.rest(state, node).island = island;
            self.move_in(state, node, island as usize);
            any = true;
        }
        if any {
            self.move_links_in(state);
            state.sleeping_forces.take();
            // Edits find sleepers through the broad phase, and must find the same ones in a restored world.
            state.broad_phase.update(team);
        }
    }

    fn move_in(&self, state: &mut State, node: u32, island: usize) {
        let island = &mut state.activity.sleeping[island];
        if node < self.first_deformable {
            let body = &mut state.bodies[node as usize];
            (body.velocity, body.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
            body.stay();
            body.enter(&mut state.broad_phase, node, body.reach(0.0));
            island.bodies.push(node);
            state.activity.bodies.remove(node as usize);
        } else if node < self.liquid {
            state.deformables[(node - self.first_deformable) as usize].velocities.fill(Vec3::ZERO);
            island.deformables.push(node - self.first_deformable);
        } else {
            state.liquid.particles.velocities.fill(Vec3::ZERO);
            island.wet = true;
        }
    }

    /// Gives the islands that have just fallen asleep their joints, contacts and loads.
    fn move_links_in(&self, state: &mut State) {
        let mut loads = std::mem::take(&mut state.activity.loads);
        loads.retain(|load| {
            let island = if load.node == NO_NODE { NO_NODE } else { self.rest(state, load.node).island };
            state.activity.sleeping.get_mut(island as usize).map(|island| island.loads.push(*load)).is_none()
        });
        state.activity.loads = loads;

        let State { bodies, joints, contacts, activity, .. } = state;
        let island_of = |pair: [u32; 2]| {
            pair.iter().map(|&body| bodies[body as usize].rest.island).min().unwrap_or(NO_NODE)
        };
        activity.joints.tidy();
        for place in 0..activity.joints.listed().len() {
            let index = activity.joints.listed()[place];
            if let Some(island) =
                activity.sleeping.get_mut(island_of(joints.all[index as usize].bodies) as usize)
            {
                island.joints.push(index);
                activity.joints.remove(index as usize);
            }
        }
        let mut indices = 0..;
        let has_slept = |contact: &mut crate::rigid::BodyContact| {
            indices.next().is_some_and(|index| contacts.links.holds(index))
                && island_of(contact.bodies) != NO_NODE
        };
        for contact in contacts.pairs.extract_if(.., has_slept) {
            activity.sleeping[island_of(contact.bodies) as usize].contacts.push(contact);
        }
        contacts.rematch();
    }
}

fn new_island(state: &mut State) -> u32 {
    state.activity.vacant.pop().unwrap_or_else(|| {
        state.activity.sleeping.push(SleepingIsland::default());
        state.activity.sleeping.len() as u32 - 1
    })
}
