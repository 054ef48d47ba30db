//! The bodies and vertices that the liquid drags, as unknowns of its conjugate gradients.
//!
//! A node has only an inverse mass W, which a lock or a pin makes singular. So its direction is kept as an impulse q too,
//! with the velocity W·q, and its preconditioner is a multiple of W.

use crate::Vec3;
use crate::solver::{Reactions, Solids};
use ripplet_compute::{Real, Team};

ripplet_compute::shader!("nodes.wgsl");

const CHUNK: usize = 512;

/// An impulse and a torque, or a velocity and a spin.
type Pair = [Vec3; 2];

fn combine(a: Pair, a_factor: f32, b: Pair, b_factor: f32) -> Pair {
    [0, 1].map(|part| a[part] * a_factor + b[part] * b_factor)
}

fn dot(a: Pair, b: Pair) -> f32 {
    a[0].dot(b[0]) + a[1].dot(b[1])
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    residual: Pair,
    push: Pair,
    image: Pair,
    pub direction: Pair,
    /// The velocity that it has gained in this solve.
    pub gained: Pair,
    conditioner: f32,
    /// The mean inverse mass of its holds' parts of it.
    give: f32,
}

/// There are none while no wall that the liquid touches moves.
#[derive(Default)]
pub(super) struct Nodes {
    pub list: Vec<Node>,
    sums: Vec<[f32; 2]>,
}

impl Nodes {
    /// Gives `visit` each node's index and the sum of its shares, and adds up what it returns.
    fn each(
        &mut self,
        team: Team,
        shares: Option<&Reactions>,
        visit: impl Fn(usize, &mut Node, Pair) -> [f32; 2] + Sync,
    ) -> [f32; 2] {
        let add = |a: [f32; 2], b: [f32; 2]| [a[0] + b[0], a[1] + b[1]];
        self.sums.resize(self.list.len().div_ceil(CHUNK), [0.0; 2]);
        team.for_each(
            self.list.chunks_mut(CHUNK).zip(&mut self.sums).enumerate(),
            |(chunk, (nodes, sums))| {
                let (first, count) = (chunk * CHUNK, nodes.len());
                let mut shares =
                    shares.into_iter().flat_map(|shares| shares.impulses(first, count)).peekable();
                *sums = [0.0; 2];
                for (place, node) in nodes.iter_mut().enumerate() {
                    let own = std::iter::from_fn(|| shares.next_if(|share| share.0 == place));
                    let total = own.fold([Vec3::ZERO; 2], |total, share| combine(total, 1.0, share.1, 1.0));
                    *sums = add(*sums, visit(first + place, node, total));
                }
            },
        );
        self.sums.iter().copied().fold([0.0; 2], add)
    }

    /// The shares must hold (1, give, drag · give) for each hold.
    pub fn weigh(&mut self, team: Team, grips: &Reactions) {
        self.each(team, Some(grips), |_, node, [sums, _]| {
            let mean = sums * sums.x.inverse_or_zero();
            (node.give, node.conditioner) = (mean.y, 1.0 / (1.0 + mean.z));
            [0.0; 2]
        });
    }

    /// The shares must hold the impulses that the drags would add at the present velocities.
    pub fn begin(&mut self, team: Team, grips: &Reactions) {
        self.each(team, Some(grips), |_, node, residual| {
            *node = Node { residual, give: node.give, conditioner: node.conditioner, ..Node::default() };
            [0.0; 2]
        });
    }

    /// The shares must hold the drags' resistance to the directions. Returns the product of the images with those.
    pub fn multiply(&mut self, team: Team, grips: &Reactions) -> f32 {
        self.each(team, Some(grips), |_, node, resistance| {
            node.image = combine(node.push, 1.0, resistance, 1.0);
            [dot(node.image, node.direction), 0.0]
        })[0]
    }

    /// Moves `step` along the directions. Returns Σ r·z, and the sum of the squared errors of the holds' velocities.
    pub fn advance(&mut self, team: Team, solids: &Solids, step: f32) -> [f32; 2] {
        self.each(team, None, |index, node, _| {
            node.gained = combine(node.gained, 1.0, node.direction, step);
            node.residual = combine(node.residual, 1.0, node.image, -step);
            let energy = dot(node.residual, solids.response(index, node.residual));
            [energy * node.conditioner, energy * node.give]
        })
    }

    pub fn steer(&mut self, team: Team, solids: &Solids, keep: f32) {
        self.each(team, None, |index, node, _| {
            node.push = combine(node.residual, node.conditioner, node.push, keep);
            node.direction = solids.response(index, node.push);
            [0.0; 2]
        });
    }
}
