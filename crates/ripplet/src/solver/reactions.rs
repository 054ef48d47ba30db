//! Lets thousands of rows push on one body or vertex at once.
//!
//! Every wetted particle of a crate pushes the same crate, so no colouring can separate them. Instead
//! they are solved at once against a *split* mass. With a = √(J M⁻¹ Jᵀ) for one row on one node, and
//! the node's crowding S = Σa over all its rows, the Cauchy-Schwarz inequality bounds the rows' joint
//! response by the diagonal a·S. A row that steps by that diagonal cannot overshoot, however light
//! the node, and the rows together still converge to the answer for the true mass.
//!
//! Each block of rows sums its impulses into shares of its own, and each node then adds up its shares
//! in block order, so both halves run in parallel and give the same bits on any number of threads.

use crate::Vec3;
use crate::rigid::MovingBodies;
use crate::soft::Vertices;
use ripplet_compute::{Keyed, RadixSorter, Team};

const BLOCK: usize = 1024;

/// What liquid and deformables can push on.
#[derive(Default)]
pub(crate) struct Solids {
    pub bodies: MovingBodies,
    pub vertices: Vertices,
}

/// A deformable's vertex or a body's slot. Vertices sort before bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Node(u32);

impl Solids {
    pub fn vertex_node(&self, vertex: u32) -> Node {
        Node(vertex)
    }

    pub fn body_node(&self, slot: u32) -> Node {
        Node::body(self.vertices.len(), slot)
    }

    pub fn nodes(&self) -> usize {
        self.vertices.len() + self.bodies.velocities.len()
    }

    /// The changes of velocity and of spin that an impulse and a torque would give the node with this index.
    pub fn response(&self, node: usize, [impulse, torque]: [Vec3; 2]) -> [Vec3; 2] {
        match node.checked_sub(self.vertices.len()) {
            None => [impulse * self.vertices.velocities[node].w(), Vec3::ZERO],
            Some(slot) if slot < self.bodies.dynamic => {
                let body = &self.bodies.properties[slot];
                [impulse.scale(body.mobility.xyz()), body.inverse_inertia() * torque]
            }
            Some(_) => [Vec3::ZERO; 2],
        }
    }
}

impl Node {
    /// In a group with so many vertices.
    pub fn body(vertices: usize, slot: u32) -> Self {
        Self(vertices as u32 + slot)
    }
}

#[derive(Clone, Copy)]
struct Share {
    node: Node,
    crowding: f32,
    impulse: Vec3,
    torque: Vec3,
}

/// What one block of rows gives to each node that it touches.
#[derive(Default)]
pub(crate) struct Shares(Vec<Share>);

impl Shares {
    /// Announces a row with response `a` on `node`, and returns the share to add its impulses to.
    pub fn enlist(&mut self, node: Node, a: f32) -> u32 {
        let share = self.0.iter().rposition(|share| share.node == node).unwrap_or_else(|| {
            self.0.push(Share { node, crowding: 0.0, impulse: Vec3::ZERO, torque: Vec3::ZERO });
            self.0.len() - 1
        });
        self.0[share].crowding += a;
        share as u32
    }

    pub fn forget_rows(&mut self) {
        self.0.clear();
    }

    pub fn forget_impulses(&mut self) {
        self.0.iter_mut().for_each(|share| (share.impulse, share.torque) = (Vec3::ZERO, Vec3::ZERO));
    }

    #[inline]
    pub fn push_vertex(&mut self, share: u32, impulse: Vec3) {
        self.0[share as usize].impulse += impulse;
    }

    #[inline]
    pub fn push_body(&mut self, share: u32, impulse: Vec3, arm: Vec3) {
        let share = &mut self.0[share as usize];
        share.impulse += impulse;
        share.torque += arm.cross(impulse);
    }

    pub fn turn_body(&mut self, share: u32, torque: Vec3) {
        self.0[share as usize].torque += torque;
    }
}

#[derive(Default)]
pub(crate) struct Reactions {
    pub blocks: Vec<Shares>,
    /// The key's low half is the node and its high half the share; the index is the block.
    by_node: Vec<Keyed>,
    sorter: RadixSorter,
    crowding: Vec<f32>,
    first_body: usize,
}

impl Reactions {
    /// Makes room for `count` blocks. Those beyond keep their memory, but no rows.
    pub fn use_blocks(&mut self, count: usize) {
        self.blocks.resize_with(self.blocks.len().max(count), Shares::default);
        self.blocks[count..].iter_mut().for_each(Shares::forget_rows);
    }

    /// Orders the shares by node and sums each node's crowding. Call it once all rows have enlisted.
    pub fn index(&mut self, team: Team, solids: &Solids) {
        let nodes = solids.nodes();
        self.by_node.resize(self.blocks.iter().map(|shares| shares.0.len()).sum(), Keyed::default());
        let mut rest = &mut self.by_node[..];
        let parts = self.blocks.iter().zip(0..).filter(|(shares, _)| !shares.0.is_empty());
        let parts =
            parts.filter_map(|(shares, block)| Some((shares, block, rest.split_off_mut(..shares.0.len())?)));
        team.for_each(parts, |(shares, block, keys)| {
            for ((key, share), index) in keys.iter_mut().zip(&shares.0).zip(0u64..) {
                *key = Keyed { key: index << 32 | u64::from(share.node.0), index: block };
            }
        });
        self.sorter.sort(team, &mut self.by_node, nodes.max(1).ilog2() + 1);

        let mut crowding = std::mem::take(&mut self.crowding);
        crowding.clear();
        crowding.resize(nodes, 0.0);
        team.for_chunks(&mut crowding, BLOCK, |first, sums| {
            self.shares_of(first, sums.len()).for_each(|(node, share)| sums[node] += share.crowding);
        });
        (self.crowding, self.first_body) = (crowding, solids.vertices.len());
    }

    pub fn crowding(&self, node: Node) -> f32 {
        self.crowding[node.0 as usize]
    }

    pub fn crowding_of_body(&self, slot: u32) -> f32 {
        self.crowding[self.first_body + slot as usize]
    }

    /// The shares of `count` nodes from `first` on, each with its node's place among them.
    fn shares_of(&self, first: usize, count: usize) -> impl Iterator<Item = (usize, &Share)> {
        let node = |entry: &Keyed| entry.key as u32 as usize;
        let start = self.by_node.partition_point(|entry| node(entry) < first);
        let entries = self.by_node[start..].iter().take_while(move |entry| node(entry) < first + count);
        entries.map(move |entry| {
            (node(entry) - first, &self.blocks[entry.index as usize].0[(entry.key >> 32) as usize])
        })
    }

    /// The impulses and torques in those shares.
    pub fn impulses(&self, first: usize, count: usize) -> impl Iterator<Item = (usize, [Vec3; 2])> {
        self.shares_of(first, count).map(|(node, share)| (node, [share.impulse, share.torque]))
    }

    /// Gives every node the impulses in its shares.
    pub fn apply(&self, team: Team, solids: &mut Solids) {
        let vertices = &mut solids.vertices;
        let chunks = vertices.velocities.chunks_mut(BLOCK).zip(vertices.received.chunks_mut(BLOCK));
        team.for_each(chunks.enumerate(), |(block, (velocities, received))| {
            for (node, share) in self.shares_of(block * BLOCK, velocities.len()) {
                let inverse_mass = velocities[node].w();
                velocities[node].add(share.impulse * inverse_mass);
                received[node] += share.impulse;
            }
        });
        self.apply_to_bodies(team, solids);
    }

    pub fn apply_to_bodies(&self, team: Team, Solids { bodies, .. }: &mut Solids) {
        let (properties, first_body) = (&bodies.properties, self.first_body);
        let chunks = bodies.velocities.chunks_mut(BLOCK).zip(bodies.received.chunks_mut(BLOCK));
        team.for_each(chunks.enumerate(), |(block, (velocities, received))| {
            for (node, share) in self.shares_of(first_body + block * BLOCK, velocities.len()) {
                let (velocity, slot) = (&mut velocities[node], block * BLOCK + node);
                if slot < bodies.dynamic {
                    velocity.linear.add(share.impulse.scale(properties[slot].mobility.xyz()));
                    velocity.angular.add(properties[slot].inverse_inertia() * share.torque);
                }
                received[node] += share.impulse;
            }
        });
    }
}
