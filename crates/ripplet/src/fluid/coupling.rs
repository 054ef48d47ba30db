//! The coupled pass: pressure at the particles that touch a moving wall.
//!
//! A wall moving at u changes a particle's constraint at −∇γ·u, and takes the impulse λ·∇γ. The bulk pass
//! leaves each such particle a target t: the λ that it would take if the walls stood still, having stepped
//! by s per unit of residual. This pass solves λ = max(0, t − s·∇γ·u) *implicitly* in u, with the walls'
//! masses split as [`Reactions`] describes, so the lightest wall is as stable as a fixed one. It is cheap,
//! so it runs again between passes over cloth and contacts, while the bulk waits. A light wall that is held
//! takes many such passes, so on cloth they are over-relaxed along with the springs, and their number
//! follows what they leave undone.

use super::block::{Block, Pack};
use super::touches::Touch;
use super::walls::{Owner, Walls, blend};
use crate::Vec3;
use crate::solver::{Reactions, Shares, Solids};
use ripplet_compute::{LANES, Real, Record};

/// Where a touch's reaction goes.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    /// The wall is too far to push.
    None,
    /// A body at rest. It only needs to know the total, for its force.
    Still {
        share: u32,
    },
    /// The impulse acts at the particle, not at the surface: that conserves angular momentum.
    Body {
        slot: u32,
        share: u32,
        arm: Vec3,
        split: f32,
    },
    Cloth {
        vertices: [u32; 3],
        shares: [u32; 3],
        split: f32,
    },
}

impl Touch {
    pub fn is_coupled(&self) -> bool {
        matches!(self.anchor, Anchor::Body { .. } | Anchor::Cloth { .. })
    }

    #[inline]
    pub fn press(&self) -> Press {
        Press {
            particle: self.particle as u32,
            gradient: self.gradient,
            weights: self.weights,
            anchor: self.anchor,
        }
    }

    /// √(J M⁻¹ Jᵀ) on each corner of a cloth's triangle.
    fn corner_responses(&self, vertices: [u32; 3], solids: &Solids) -> [f32; 3] {
        let root_of_inverse_mass =
            |corner: usize| solids.vertices.velocities[vertices[corner] as usize].w().sqrt();
        [0, 1, 2]
            .map(|corner| self.gradient.length() * self.weights[corner].abs() * root_of_inverse_mass(corner))
    }

    fn enlist(&mut self, position: Vec3, walls: &Walls, solids: &Solids, shares: &mut Shares) {
        let wall = &walls.list[self.wall];
        self.anchor = match (&wall.owner, wall.vertices(self.triangle)) {
            (Owner::Body { slot, .. }, _) if !wall.moves => {
                Anchor::Still { share: shares.enlist(solids.body_node(*slot), 0.0) }
            }
            (&Owner::Body { slot, center, .. }, _) => {
                let (arm, index) = (position - center, slot as usize);
                let lever = arm.cross(self.gradient);
                let linear = solids.bodies.velocities[index].linear.w() * self.gradient.length_squared();
                let response = (linear
                    + lever.dot(solids.bodies.properties[index].inverse_inertia() * lever))
                .positive_part()
                .sqrt();
                Anchor::Body {
                    slot,
                    share: shares.enlist(solids.body_node(slot), response),
                    arm,
                    split: response,
                }
            }
            (_, Some(vertices)) => {
                let responses = self.corner_responses(vertices, solids);
                let shares = [0, 1, 2]
                    .map(|corner| shares.enlist(solids.vertex_node(vertices[corner]), responses[corner]));
                Anchor::Cloth { vertices, shares, split: 0.0 }
            }
            _ => Anchor::None,
        };
    }
}

/// All that the coupled pass reads of a touch with a moving wall.
#[derive(Clone, Copy)]
pub(super) struct Press {
    particle: u32,
    gradient: Vec3,
    weights: Vec3,
    anchor: Anchor,
}

impl Press {
    /// The wall's part in Ċ, and the bound on how much a unit of λ changes that.
    #[inline(always)]
    pub fn rate_and_split(&self, solids: &Solids, relaxation: f32) -> (f32, f32) {
        match self.anchor {
            Anchor::Body { slot, arm, split, .. } => {
                (-self.gradient.dot(solids.bodies.velocities[slot as usize].at(arm)), split)
            }
            Anchor::Cloth { vertices, split, .. } => (
                -self.gradient.dot(blend(&solids.vertices.velocities, vertices, self.weights)),
                split / relaxation,
            ),
            Anchor::None | Anchor::Still { .. } => (0.0, 0.0),
        }
    }

    #[inline(always)]
    fn push_moving_wall(&self, impulse: f32, to: &mut Shares) {
        match self.anchor {
            Anchor::Body { share, arm, .. } => to.push_body(share, self.gradient * impulse, arm),
            Anchor::Cloth { shares, .. } => {
                (0..3).for_each(|corner| {
                    to.push_vertex(shares[corner], self.gradient * (impulse * self.weights[corner]))
                });
            }
            Anchor::None | Anchor::Still { .. } => {}
        }
    }
}

fn impulse_in(packs: &[Pack], particle: usize) -> f32 {
    packs[particle / LANES].impulse[particle % LANES]
}

impl Block {
    /// Ties each touch to its wall. `positions` are the block's, in metres.
    pub fn enlist(&mut self, positions: &[Vec3], walls: &Walls, solids: &Solids, shares: &mut Shares) {
        shares.forget_rows();
        self.packs.iter_mut().for_each(|pack| pack.coupled = Default::default());
        self.coupled = false;
        for touch in self.touches.iter_mut().filter(|touch| touch.gradient != Vec3::ZERO) {
            touch.enlist(positions[touch.particle], walls, solids, shares);
            if touch.is_coupled() {
                self.packs[touch.particle / LANES].coupled[touch.particle % LANES] = 1.0;
                self.coupled = true;
            }
        }
    }

    /// Splits the walls' masses, once every block has enlisted.
    pub fn split_masses(&mut self, reactions: &Reactions, solids: &Solids) {
        for touch in &mut self.touches {
            let unsplit = *touch;
            match &mut touch.anchor {
                Anchor::Body { slot, split, .. } => *split *= reactions.crowding(solids.body_node(*slot)),
                Anchor::Cloth { vertices, split, .. } => {
                    let corners = vertices.iter().zip(unsplit.corner_responses(*vertices, solids));
                    *split = corners
                        .map(|(&vertex, response)| response * reactions.crowding(solids.vertex_node(vertex)))
                        .sum();
                }
                Anchor::None | Anchor::Still { .. } => {}
            }
        }
        self.presses.clear();
        self.presses.extend(self.touches.iter().filter(|touch| touch.is_coupled()).map(Touch::press));
    }

    pub fn solve_coupled(
        &mut self,
        gain: f32,
        relaxation: f32,
        solids: &Solids,
        changes: &mut [Record],
        shares: &mut Shares,
    ) {
        shares.forget_impulses();

        let (mut shortfall, mut pressed) = (0.0, 0.0);
        for touches in self.presses.chunk_by(|a, b| a.particle == b.particle) {
            let particle = touches[0].particle as usize;
            let (pack, lane) = (&mut self.packs[particle / LANES], particle % LANES);

            let parts = touches.iter().map(|touch| touch.rate_and_split(solids, relaxation));
            let (rate, split) = parts.fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
            let (old, step) = (pack.impulse[lane], gain * pack.mass[lane]);
            let lacking = pack.target[lane] + step * rate - old;
            let change = (old + lacking / (1.0 + step * split)).positive_part() - old;
            if change != 0.0 {
                shortfall += lacking.at_least(-old) * step.inverse_or_zero();
                pressed += 1.0;
                pack.impulse[lane] += change;
                pack.change[lane] += change;
                changes[particle] =
                    Record::new(pack.position.lane(lane) * pack.change[lane], pack.change[lane]);
                touches.iter().for_each(|touch| touch.push_moving_wall(change, shares));
            }
        }
        (self.shortfall, self.pressed) = (shortfall, pressed);
    }

    /// Gives moving walls the impulses that the density solve starts from.
    pub fn warm_start_walls(&self, shares: &mut Shares) {
        shares.forget_impulses();
        for press in &self.presses {
            press.push_moving_wall(impulse_in(&self.packs, press.particle as usize), shares);
        }
    }

    /// Gives walls at rest all the impulses of the substep.
    pub fn load_still_walls(&self, shares: &mut Shares) {
        shares.forget_impulses();
        for touch in &self.touches {
            if let Anchor::Still { share } = touch.anchor {
                let earlier = self.packs[touch.particle / LANES].divergence_impulse[touch.particle % LANES];
                shares.push_body(
                    share,
                    touch.gradient * (impulse_in(&self.packs, touch.particle) + earlier),
                    Vec3::ZERO,
                );
            }
        }
    }
}
