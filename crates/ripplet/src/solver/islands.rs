//! Splits the world into islands that cannot touch during a step, and gives each its substeps.
//!
//! Rigid islands with the same number of substeps are solved as one group, so that small islands
//! share SIMD batches. An island with cloth or liquid is a group of its own. All liquid is one island.

use crate::fluid::{Horizon, Survey};
use crate::rigid::RigidBody;
use crate::world::State;
use crate::{Aabb, Vec3};
use ripplet_compute::{NO_NODE, Real, Team};

/// The longest substep for a rigid body, in seconds.
const LONGEST_SUBSTEP: f32 = 1.0 / 240.0;
/// The mass ratio that the longest substep carries. Stiffness grows as the square of the substeps.
const EASY_MASS_RATIO: f32 = 8.0;
/// The most that a jointed body may turn in a substep, in radians.
const LARGEST_TURN: f32 = 0.2;
const MOST_REFINEMENT: u32 = 16;

/// What is solved together. Every list holds indices into the world.
#[derive(Default)]
pub(crate) struct Group {
    /// What its rigid bodies need. Cloth and liquid may ask for more.
    pub substeps: u32,
    pub bodies: Vec<u32>,
    pub contacts: Vec<u32>,
    pub joints: Vec<u32>,
    pub cloths: Vec<u32>,
    /// Each cloth with each body, of any motion, that it may touch.
    pub cloth_neighbours: Vec<[u32; 2]>,
    /// Whether it holds the liquid.
    pub wet: bool,
    /// The bodies, of any motion, that the liquid may touch.
    pub walls: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Island {
    parent: u32,
    /// How many times finer than the longest substep it must be solved.
    refinement: u32,
    restless: bool,
    /// Whether anything holds it. A body drifting alone never sleeps, however slowly it drifts.
    held: bool,
    rigid_only: bool,
    group: u32,
}

/// Nodes are the bodies, then the cloths, then the liquid.
#[derive(Default)]
pub(crate) struct Islands {
    nodes: Vec<Island>,
    groups: Vec<Group>,
    used: usize,
    cloth_neighbours: Vec<[u32; 2]>,
    walls: Vec<u32>,
    survey: Survey,
}

impl Islands {
    pub fn groups(&self) -> &[Group] {
        &self.groups[..self.used]
    }

    pub fn build(&mut self, team: Team, state: &mut State, dt: f32) {
        let count = state.bodies.len() + state.cloths.len() + 1;
        self.nodes.clear();
        self.nodes.extend((0..count).map(|node| {
            let body = state.bodies.get(node);
            let restless = !(state.sleeping && body.is_some_and(RigidBody::wants_sleep));
            Island {
                parent: node as u32,
                refinement: 1,
                restless,
                held: false,
                rigid_only: body.is_some(),
                group: NO_NODE,
            }
        }));
        for contact in state.contacts.pairs.iter().filter(|contact| !contact.patches.is_empty()) {
            self.link_bodies(state, contact.bodies, 1.0);
        }
        for joint in state.joints.iter() {
            let [a, b] = joint.bodies.map(|body| state.bodies[body as usize].angular_velocity.length());
            self.link_bodies(state, joint.bodies, a.at_least(b) * LONGEST_SUBSTEP / LARGEST_TURN);
        }
        self.link_cloths(state, dt);
        self.link_liquid(team, state, dt);
        self.fill_groups(state, dt);
    }

    fn root(&mut self, mut node: u32) -> usize {
        while self.nodes[node as usize].parent != node {
            let grandparent = self.nodes[self.nodes[node as usize].parent as usize].parent;
            self.nodes[node as usize].parent = grandparent;
            node = grandparent;
        }
        node as usize
    }

    fn join(&mut self, a: u32, b: u32) -> &mut Island {
        let (a, b) = (self.root(a), self.root(b));
        let (root, other) = (a.min(b), self.nodes[a.max(b)]);
        self.nodes[a.max(b)].parent = root as u32;
        let island = &mut self.nodes[root];
        island.refinement = island.refinement.max(other.refinement);
        island.restless |= other.restless;
        island.rigid_only &= other.rigid_only;
        island.held = true;
        island
    }

    fn link_bodies(&mut self, state: &State, pair: [u32; 2], mut refinement: f32) {
        let [a, b] = pair.map(|body| &state.bodies[body as usize]);
        let island = match (a.is_dynamic(), b.is_dynamic()) {
            (true, true) => {
                let (light, heavy) = (a.mass.at_most(b.mass), a.mass.at_least(b.mass));
                if heavy > EASY_MASS_RATIO * light {
                    refinement = refinement.at_least((heavy / (EASY_MASS_RATIO * light)).sqrt());
                }
                self.join(pair[0], pair[1])
            }
            (true, false) => self.join(pair[0], pair[0]),
            (false, true) => self.join(pair[1], pair[1]),
            (false, false) => return,
        };
        if refinement > 1.0 {
            // Powers of two keep the groups few.
            let needed = (refinement.ceil() as u32).min(MOST_REFINEMENT).next_power_of_two();
            island.refinement = island.refinement.max(needed);
        }
        island.restless |= [a, b].iter().any(|body| !body.is_dynamic() && body.may_move());
    }

    fn link_cloths(&mut self, state: &State, dt: f32) {
        self.cloth_neighbours.clear();
        for (index, cloth) in state.cloths.iter().enumerate() {
            state.broad_phase.query(&cloth.reach(dt), |body| {
                self.cloth_neighbours.push([index as u32, body]);
                if state.bodies[body as usize].is_dynamic() {
                    self.join((state.bodies.len() + index) as u32, body);
                }
            });
        }
    }

    fn link_liquid(&mut self, team: Team, state: &State, dt: f32) {
        self.walls.clear();
        if state.liquid.particles.len() == 0 {
            return;
        }
        let liquid = self.nodes.len() as u32 - 1;
        let mut survey = std::mem::take(&mut self.survey);
        survey.take(team, &state.liquid, Horizon::default());
        // A splash can outrun the fastest particle. What does not move costs nothing to include, so
        // it is looked for much further out.
        let margin = |times: f32| times * (survey.top_speed + 1.0) * dt + 2.0 * state.liquid.spacing;
        state.broad_phase.query(&survey.bounds.expanded(margin(8.0)), |body| {
            self.walls.extend((!state.bodies[body as usize].is_dynamic()).then_some(body));
        });
        let touches = |bounds: Aabb| survey.regions().any(|region| region.overlaps(&bounds));
        state.broad_phase.query(&survey.bounds.expanded(margin(1.5)), |index| {
            let body = &state.bodies[index as usize];
            if body.is_dynamic() && touches(body.reach(dt).expanded(margin(1.5))) {
                self.walls.push(index);
                self.join(liquid, index);
            }
        });
        for (index, cloth) in state.cloths.iter().enumerate() {
            if touches(cloth.reach(dt).expanded(margin(1.5))) {
                self.join(liquid, (state.bodies.len() + index) as u32);
            }
        }
        self.survey = survey;
    }

    /// The group that solves a node, or `None` if its island sleeps.
    fn group_of(&mut self, node: u32, base_substeps: u32, rigid_groups: &mut [u32]) -> Option<&mut Group> {
        let root = self.root(node);
        let island = &mut self.nodes[root];
        if island.held && !island.restless {
            return None;
        }
        let group = if island.rigid_only {
            &mut rigid_groups[island.refinement.ilog2() as usize]
        } else {
            &mut island.group
        };
        if *group == NO_NODE {
            *group = self.used as u32;
            self.used += 1;
            self.groups.resize_with(self.groups.len().max(self.used), Group::default);
            self.groups[*group as usize].reset(base_substeps * island.refinement);
        }
        Some(&mut self.groups[*group as usize])
    }

    fn fill_groups(&mut self, state: &mut State, dt: f32) {
        let base = (dt / LONGEST_SUBSTEP - 0.01).ceil().at_least(1.0) as u32;
        let rigid_groups = &mut [NO_NODE; MOST_REFINEMENT.ilog2() as usize + 1];
        let first_cloth = state.bodies.len() as u32;
        self.used = 0;
        for (body, index) in state.bodies.iter_mut().zip(0..).filter(|(body, _)| body.is_dynamic()) {
            let group = self.group_of(index, base, rigid_groups);
            body.asleep = group.is_none();
            match group {
                Some(group) => group.bodies.push(index),
                None => (body.velocity, body.angular_velocity) = (Vec3::ZERO, Vec3::ZERO),
            }
        }
        let dynamic_of =
            |pair: [u32; 2]| pair.into_iter().find(|&body| state.bodies[body as usize].is_dynamic());
        for (contact, index) in
            state.contacts.pairs.iter().zip(0..).filter(|(contact, _)| !contact.patches.is_empty())
        {
            if let Some(group) =
                dynamic_of(contact.bodies).and_then(|body| self.group_of(body, base, rigid_groups))
            {
                group.contacts.push(index);
            }
        }
        for (joint, index) in state.joints.iter().zip(0..) {
            if let Some(group) =
                dynamic_of(joint.bodies).and_then(|body| self.group_of(body, base, rigid_groups))
            {
                group.joints.push(index);
            }
        }
        let neighbours = std::mem::take(&mut self.cloth_neighbours);
        for index in 0..state.cloths.len() as u32 {
            if let Some(group) = self.group_of(first_cloth + index, base, rigid_groups) {
                group.cloths.push(index);
                group.cloth_neighbours.extend(neighbours.iter().filter(|pair| pair[0] == index));
            }
        }
        self.cloth_neighbours = neighbours;
        let walls = std::mem::take(&mut self.walls);
        let wet = state.liquid.particles.len() > 0;
        if let Some(group) =
            wet.then(|| self.group_of(self.nodes.len() as u32 - 1, base, rigid_groups)).flatten()
        {
            group.wet = true;
            group.walls.extend(&walls);
        }
        self.walls = walls;
    }
}

impl Group {
    fn reset(&mut self, substeps: u32) {
        (self.substeps, self.wet) = (substeps, false);
        self.cloth_neighbours.clear();
        for list in
            [&mut self.bodies, &mut self.contacts, &mut self.joints, &mut self.cloths, &mut self.walls]
        {
            list.clear();
        }
    }
}
