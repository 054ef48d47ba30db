//! Where a wall takes the forces of a particle that are not pressure: the drag of viscosity, and adhesion.
//!
//! Those act in any direction, so they split the wall's mass apart from the pressure, with [`Reactions`] of their own.

use super::block::{BLOCK, Block, Setting};
use super::walls::{Owner, Wall, blend};
use crate::Vec3;
use crate::solver::{Reactions, Shares, Solids};
use ripplet_compute::Real;

ripplet_compute::shader!("holds.wgsl");

#[derive(Clone, Copy)]
enum Anchor {
    None,
    /// A body at rest. It only needs to know the total, for its force.
    Still {
        share: u32,
    },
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

#[derive(Clone, Copy)]
pub(super) struct Hold {
    anchor: Anchor,
    weights: Vec3,
    /// The drag that the wall has given the particle in this substep.
    pub impulse: Vec3,
}

impl Hold {
    /// √(J M⁻¹ Jᵀ) on a corner of a cloth's triangle.
    fn corner_response(weights: Vec3, vertices: [u32; 3], corner: usize, solids: &Solids) -> f32 {
        weights[corner].abs() * solids.vertices.velocities[vertices[corner] as usize].w().sqrt()
    }

    /// For a particle at `position`, whose nearest point on cloth has that triangle and those weights.
    pub fn new(
        wall: &Wall,
        (triangle, weights): (u32, Vec3),
        position: Vec3,
        solids: &Solids,
        shares: &mut Shares,
    ) -> Self {
        let anchor = match (&wall.owner, wall.vertices(triangle)) {
            (Owner::Body { slot, .. }, _) if !wall.moves => {
                Anchor::Still { share: shares.enlist(solids.body_node(*slot), 0.0) }
            }
            (&Owner::Body { slot, center, .. }, _) => {
                let (arm, inverse_inertia) =
                    (position - center, solids.bodies.properties[slot as usize].inverse_inertia());
                // The trace bounds the response in every direction.
                let turning = [Vec3::X, Vec3::Y, Vec3::Z]
                    .map(|axis| arm.cross(axis).dot(inverse_inertia * arm.cross(axis)));
                let split = (solids.bodies.velocities[slot as usize].linear.w()
                    + turning.iter().sum::<f32>())
                .positive_part()
                .sqrt();
                Anchor::Body { slot, share: shares.enlist(solids.body_node(slot), split), arm, split }
            }
            (_, Some(vertices)) => {
                let enlist = |corner: usize| {
                    shares.enlist(
                        solids.vertex_node(vertices[corner]),
                        Self::corner_response(weights, vertices, corner, solids),
                    )
                };
                Anchor::Cloth { vertices, shares: [0, 1, 2].map(enlist), split: 0.0 }
            }
            _ => Anchor::None,
        };
        Self { anchor, weights, impulse: Vec3::ZERO }
    }

    fn split_mass(&mut self, reactions: &Reactions, solids: &Solids) {
        match &mut self.anchor {
            Anchor::Body { slot, split, .. } => *split *= reactions.crowding(solids.body_node(*slot)),
            Anchor::Cloth { vertices, split, .. } => {
                let part = |corner: usize| {
                    Self::corner_response(self.weights, *vertices, corner, solids)
                        * reactions.crowding(solids.vertex_node(vertices[corner]))
                };
                *split = (0..3).map(part).sum();
            }
            Anchor::None | Anchor::Still { .. } => {}
        }
    }

    pub fn moves(&self) -> bool {
        matches!(self.anchor, Anchor::Body { .. } | Anchor::Cloth { .. })
    }

    /// The wall's velocity, and the inverse mass of this hold's part of it.
    #[inline]
    pub fn motion(&self, solids: &Solids) -> (Vec3, f32) {
        match self.anchor {
            Anchor::Body { slot, arm, split, .. } => (solids.bodies.velocities[slot as usize].at(arm), split),
            Anchor::Cloth { vertices, split, .. } => {
                (blend(&solids.vertices.velocities, vertices, self.weights), split)
            }
            Anchor::None | Anchor::Still { .. } => (Vec3::ZERO, 0.0),
        }
    }

    /// The wall's velocity here, if its nodes had the velocities and spins of `field`.
    #[inline]
    pub fn sample(&self, solids: &Solids, field: impl Fn(usize) -> [Vec3; 2]) -> Vec3 {
        match self.anchor {
            Anchor::Body { slot, arm, .. } => {
                let [velocity, spin] = field(solids.vertices.len() + slot as usize);
                velocity + spin.cross(arm)
            }
            Anchor::Cloth { vertices, .. } => (0..3).fold(Vec3::ZERO, |sum, corner| {
                sum + field(vertices[corner] as usize)[0] * self.weights[corner]
            }),
            Anchor::None | Anchor::Still { .. } => Vec3::ZERO,
        }
    }

    /// For an impulse that acts `offset` away from the particle.
    pub fn push_wall_at(&self, offset: Vec3, impulse: Vec3, to: &mut Shares) {
        self.push_wall(impulse, to);
        if let Anchor::Body { share, .. } = self.anchor {
            to.turn_body(share, offset.cross(impulse));
        }
    }

    #[inline]
    pub fn push_wall(&self, impulse: Vec3, to: &mut Shares) {
        match self.anchor {
            Anchor::Still { share } => to.push_body(share, impulse, Vec3::ZERO),
            Anchor::Body { share, arm, .. } => to.push_body(share, impulse, arm),
            Anchor::Cloth { shares, .. } => {
                (0..3).for_each(|corner| to.push_vertex(shares[corner], impulse * self.weights[corner]))
            }
            Anchor::None => {}
        }
    }
}

/// Gives every touch its hold.
pub(super) fn enlist(setting: Setting<'_>, blocks: &mut [Block], solids: &Solids, reactions: &mut Reactions) {
    let Setting { team, liquid, walls, .. } = setting;
    reactions.use_blocks(blocks.len());
    let work = blocks.iter_mut().zip(&mut reactions.blocks).zip(liquid.particles.positions.chunks(BLOCK));
    team.for_each(work, |((Block { touches, holds, .. }, shares), positions)| {
        shares.forget_rows();
        holds.clear();
        holds.extend(touches.iter().map(|touch| {
            Hold::new(
                &walls.list[touch.wall],
                (touch.triangle, touch.weights),
                positions[touch.particle],
                solids,
                shares,
            )
        }));
    });
    reactions.index(team, solids);
    team.for_each(blocks.iter_mut().filter(|block| !block.holds.is_empty()), |block| {
        block.holds.iter_mut().for_each(|hold| hold.split_mass(reactions, solids));
    });
}
