//! Splits what is awake into islands that cannot touch during a step, and gives each its substeps.
//!
//! Rigid islands with the same number of substeps are gathered into groups, so that small islands
//! share SIMD batches. An island with deformables or liquid is a group of its own. All liquid is one island.

use super::neighbours::Neighbours;
use crate::rigid::Link;
use crate::world::State;
use ripplet_compute::{NO_NODE, Real, Team};
use std::cmp::Reverse;

ripplet_compute::shader!("islands.wgsl", constants [LONGEST_SUBSTEP, SUPPORT, MOST_REFINEMENT]);

/// The longest substep for a rigid body, in seconds.
pub(crate) const LONGEST_SUBSTEP: f32 = 1.0 / 240.0;
const MOST_REFINEMENT: u8 = 32;
/// Gaps add up along joints that hang from each other, but not past a body that rests on something. So in the mean strain
/// of an island's joints, each of its contacts counts as this many joints with none.
const SUPPORT: f32 = 32.0;
/// A group takes islands until it has this many bodies and links. One thread then runs all of its substeps from the cache.
const GROUP_SIZE: usize = 768;

/// What is solved together. Every list holds indices into the world, in order.
#[derive(Default)]
pub(crate) struct Group {
    /// What its rigid bodies need, and how many times the least that is. Deformables and liquid may ask for more.
    pub substeps: u32,
    pub refinement: u8,
    /// The root of its first island.
    pub node: u32,
    /// Its bodies, contacts and joints.
    size: usize,
    pub bodies: Vec<u32>,
    pub contacts: Vec<u32>,
    pub ball_joints: Vec<u32>,
    pub other_joints: Vec<u32>,
    pub deformables: Vec<u32>,
    /// Each deformable with each body, of any motion, that it may touch.
    pub soft_neighbours: Vec<[u32; 2]>,
    /// Whether it holds the liquid.
    pub wet: bool,
    /// The bodies, of any motion, that the liquid may touch.
    pub walls: Vec<u32>,
}

/// What an island's links ask of it. Only a root's holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Island {
    /// The most refinement that any one link needs.
    refinement: f32,
    /// The sum of the strains of its contacts and their count, and the same for its joints.
    strains: [[f32; 2]; 2],
    last_refinement: u8,
    /// Whether something moves it that its own stillness does not show.
    pub stirred: bool,
    /// Whether anything holds it. A body drifting alone never sleeps, however slowly it drifts.
    pub held: bool,
    soft: bool,
    size: u32,
    group: u32,
}

/// Nodes are the slots of the bodies, then those of the deformables, then the liquid.
#[derive(Default)]
pub(crate) struct Islands {
    pub(super) neighbours: Neighbours,
    parents: Vec<u32>,
    pub(super) islands: Vec<Island>,
    /// The nodes that are awake, in order.
    pub(super) nodes: Vec<u32>,
    pub(super) first_deformable: u32,
    pub(super) liquid: u32,
    groups: Vec<Group>,
    used: usize,
    pub count: usize,
}

impl Island {
    fn refinement(&self) -> u8 {
        let mean = |[sum, count]: [f32; 2]| sum * count.inverse_or_zero();
        let [contacts, joints] = self.strains;
        let loaded = mean(contacts).at_least(mean([joints[0], joints[1] + SUPPORT * contacts[1]])).sqrt()
            * LONGEST_SUBSTEP;
        next_refinement(self.refinement, loaded, self.last_refinement)
    }
}

/// From the most that any one link needs, and what the mean strain does. Powers of two keep the groups few. Each change of
/// stiffness is a jolt, so it falls back reluctantly.
pub(crate) fn next_refinement(linked: f32, loaded: f32, last: u8) -> u8 {
    let (needed, last) = (linked.at_least(loaded), last.max(1));
    match needed > f32::from(last) {
        true => (needed.ceil() as u8).min(MOST_REFINEMENT).next_power_of_two(),
        false if needed <= (0.4 * f32::from(last)).at_least(1.0) && loaded <= 0.4 * f32::from(last) => {
            (last / 2).max(1)
        }
        false => last,
    }
}

/// The fewest substeps in a step.
pub(crate) fn base_substeps(dt: f32) -> u32 {
    (dt / LONGEST_SUBSTEP - 0.01).ceil().at_least(1.0) as u32
}

/// Visits what links bodies, each after whether it is a joint and its index.
#[inline(always)]
fn for_links(state: &State, mut visit: impl FnMut(bool, u32, &Link)) {
    state.contacts.links.for_each(
        #[inline(always)]
        |index, link| visit(false, index, link),
    );
    for &index in state.activity.joints.listed() {
        let link = &state.joints.links[index as usize];
        if link.parts > 0 {
            visit(true, index, link);
        }
    }
}

impl Islands {
    /// Those of rigid bodies alone come first, and of those the dearest, so that no thread starts one late.
    pub fn groups(&self) -> &[Group] {
        &self.groups[..self.used]
    }

    /// Wakes the islands that something awake may touch. If there were any, contacts must be updated again.
    pub fn wake_touched(&mut self, team: Team, state: &mut State, dt: f32) -> bool {
        let mut woke = false;
        if state.activity.sleeping_islands() > 0 {
            let links = std::mem::take(&mut state.contacts.links);
            links.for_each(|_, link| {
                for body in link.bodies.into_iter().filter(|_| link.wakes) {
                    woke |= state.wake_island(state.bodies[body as usize].rest);
                }
            });
            state.contacts.links = links;
        }
        woke | self.neighbours.find(team, state, dt)
    }

    pub fn build(&mut self, state: &State, dt: f32) {
        self.list_nodes(state);
        for_links(
            state,
            #[inline(always)]
            |_, _, link| {
                if link.dynamic == [true; 2] {
                    self.join(link.bodies);
                }
            },
        );
        self.join_soft(state);
        // A root is its island's lowest node, so one pass in order leaves every node pointing at its root.
        for &node in &self.nodes {
            self.parents[node as usize] = self.parents[self.parents[node as usize] as usize];
        }

        // Links of one island mostly come together, so its sums stay in registers.
        let (mut held, mut sums) = (self.liquid as usize, self.islands[self.liquid as usize]);
        for_links(
            state,
            #[inline(always)]
            |is_joint, _, link| {
                let root = self.parents[link.member() as usize] as usize;
                if root != held {
                    self.islands[held] = sums;
                    (held, sums) = (root, self.islands[root]);
                }
                let [strain, count] = &mut sums.strains[usize::from(is_joint)];
                (*strain, *count) = (*strain + link.strain, *count + 1.0);
                (sums.refinement, sums.size) = (sums.refinement.at_least(link.refinement), sums.size + 1);
                (sums.stirred, sums.held) = (sums.stirred | link.stirs, true);
            },
        );
        self.islands[held] = sums;
        self.count = 0;
        for &node in &self.nodes {
            let (own, root) = (self.islands[node as usize], self.parents[node as usize]);
            let island = &mut self.islands[root as usize];
            island.last_refinement = island.last_refinement.max(own.last_refinement);
            island.size += 1;
            (island.stirred, island.held, island.soft) =
                (island.stirred | own.stirred, island.held | own.held, island.soft | own.soft);
            self.count += usize::from(root == node);
        }
        self.fill_groups(state, dt);
        self.groups[..self.used].sort_unstable_by_key(|group| {
            (group.is_soft(), Reverse(group.size * group.substeps as usize), group.node)
        });
    }

    fn list_nodes(&mut self, state: &State) {
        self.first_deformable = state.bodies.slots().len() as u32;
        self.liquid = self.first_deformable + state.deformables.slots().len() as u32;
        self.parents.resize(self.liquid as usize + 1, 0);
        self.islands.resize(self.liquid as usize + 1, Island::default());
        self.nodes.clear();
        let alone = Island { group: NO_NODE, ..Island::default() };
        let bodies =
            state.activity.bodies.listed().iter().map(|&index| (index, &state.bodies[index as usize]));
        let bodies = bodies
            .filter(|(_, body)| body.is_dynamic())
            .map(|(index, body)| (index, Island { last_refinement: body.refinement, ..alone }));
        let deformables = state.deformables.entries().filter(|(_, deformable)| !deformable.rest.is_asleep());
        let deformables = deformables.map(|(index, deformable)| {
            (
                self.first_deformable + index as u32,
                Island { soft: true, held: deformable.is_pinned(), ..alone },
            )
        });
        let is_wet = state.liquid.is_present() && !state.liquid.rest.is_asleep();
        for (node, island) in
            bodies.chain(deformables).chain(is_wet.then_some((self.liquid, Island { soft: true, ..alone })))
        {
            (self.parents[node as usize], self.islands[node as usize]) = (node, island);
            self.nodes.push(node);
        }
    }

    fn join_soft(&mut self, state: &State) {
        let neighbours = std::mem::take(&mut self.neighbours);
        let (first_deformable, liquid) = (self.first_deformable, self.liquid);
        let deformables =
            neighbours.of_deformables.iter().map(|&[deformable, body]| (first_deformable + deformable, body));
        for (node, index) in deformables.chain(neighbours.walls.iter().map(|&body| (liquid, body))) {
            let (body, island) = (&state.bodies[index as usize], &mut self.islands[node as usize]);
            island.stirred |= !body.is_dynamic() && body.may_move();
            island.held |= state.gravity != crate::Vec3::ZERO;
            if body.is_dynamic() {
                self.join([node, index]);
            }
        }
        neighbours
            .touching
            .iter()
            .for_each(|pair| self.join(pair.map(|deformable| first_deformable + deformable)));
        neighbours
            .wet_deformables
            .iter()
            .for_each(|&deformable| self.join([liquid, first_deformable + deformable]));
        self.neighbours = neighbours;
    }

    #[inline(always)]
    fn join(&mut self, [a, b]: [u32; 2]) {
        if self.parents[a as usize] != self.parents[b as usize] {
            let (root_a, root_b) = (self.find(a), self.find(b));
            for node in [root_a, root_b, a, b] {
                self.parents[node as usize] = root_a.min(root_b);
            }
        }
    }

    #[inline(always)]
    fn find(&mut self, mut node: u32) -> u32 {
        while self.parents[node as usize] != node {
            let grandparent = self.parents[self.parents[node as usize] as usize];
            (self.parents[node as usize], node) = (grandparent, grandparent);
        }
        node
    }

    /// Once the islands are built.
    #[inline]
    pub(super) fn root(&self, node: u32) -> u32 {
        self.parents[node as usize]
    }

    #[inline]
    fn group_of(&mut self, node: u32) -> &mut Group {
        &mut self.groups[self.islands[self.parents[node as usize] as usize].group as usize]
    }

    fn assign_groups(&mut self, dt: f32) {
        let base = base_substeps(dt);
        let mut rigid_groups = [NO_NODE; MOST_REFINEMENT.ilog2() as usize + 1];
        self.used = 0;

        for &node in self.nodes.iter().filter(|&&node| self.parents[node as usize] == node) {
            let island = &mut self.islands[node as usize];
            let (refinement, mut own) = (island.refinement(), NO_NODE);

            let group = if island.soft || island.size as usize >= GROUP_SIZE {
                &mut own
            } else {
                &mut rigid_groups[refinement.ilog2() as usize]
            };
            if *group == NO_NODE {
                *group = self.used as u32;
                self.used += 1;
                self.groups.resize_with(self.groups.len().max(self.used), Group::default);
                self.groups[*group as usize].reset(base, refinement, node);
            }
            island.group = *group;
            let size = &mut self.groups[*group as usize].size;
            *size += island.size as usize;
            if *size >= GROUP_SIZE {
                *group = NO_NODE;
            }
        }
    }

    fn fill_groups(&mut self, state: &State, dt: f32) {
        self.assign_groups(dt);
        let (neighbours, first_deformable) = (std::mem::take(&mut self.neighbours), self.first_deformable);
        for place in 0..self.nodes.len() {
            let (node, liquid) = (self.nodes[place], self.liquid);
            let group = self.group_of(node);
            if node < first_deformable {
                group.bodies.push(node);
            } else if node < liquid {
                group.deformables.push(node - first_deformable);
            } else {
                group.wet = true;
                group.walls.extend(&neighbours.walls);
            }
        }
        neighbours
            .of_deformables
            .iter()
            .for_each(|&pair| self.group_of(first_deformable + pair[0]).soft_neighbours.push(pair));
        self.neighbours = neighbours;
        for_links(
            state,
            #[inline(always)]
            |is_joint, index, link| {
                let group = self.group_of(link.member());
                match (is_joint, link.is_plain_ball) {
                    (false, _) => group.contacts.push(index),
                    (true, true) => group.ball_joints.push(index),
                    (true, false) => group.other_joints.push(index),
                }
            },
        );
    }
}

impl Group {
    fn reset(&mut self, base_substeps: u32, refinement: u8, node: u32) {
        (self.substeps, self.refinement, self.node, self.wet) =
            (base_substeps * u32::from(refinement), refinement, node, false);
        self.size = 0;
        self.soft_neighbours.clear();
        let Self { bodies, contacts, ball_joints, other_joints, deformables, walls, .. } = self;
        [bodies, contacts, ball_joints, other_joints, deformables, walls].into_iter().for_each(Vec::clear);
    }

    /// The bodies that a deformable may touch or is attached to.
    pub fn neighbours_of(&self, deformable: u32) -> impl Iterator<Item = u32> {
        let pairs =
            &self.soft_neighbours[self.soft_neighbours.partition_point(|pair| pair[0] < deformable)..];
        pairs.iter().take_while(move |pair| pair[0] == deformable).map(|pair| pair[1])
    }

    pub fn is_soft(&self) -> bool {
        self.wet || !self.deformables.is_empty()
    }

    /// Whether its colours are too short to share among threads.
    pub fn is_small(&self) -> bool {
        self.size < 2 * GROUP_SIZE
    }

    pub fn has_constraints(&self) -> bool {
        !(self.contacts.is_empty() && self.ball_joints.is_empty() && self.other_joints.is_empty())
    }
}
