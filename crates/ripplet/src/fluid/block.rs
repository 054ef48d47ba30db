//! The solver's working data: particles in packs of sixteen lanes, and packs in blocks of parallel work.

use super::bearing::Bearing;
use super::coupling::Press;
use super::footprint::Foot;
use super::holds::Hold;
use super::touches::Touch;
use super::walls::Walls;
use super::{Liquid, projection, viscosity};
use crate::Vec3;
use ripplet_compute::{LANES, Lanes, Record, SparseLanes, Team};
use std::ops::Range;

pub(super) const PACKS: usize = 16;
/// Particles in a block.
pub(super) const BLOCK: usize = PACKS * LANES;

/// Lanes past the last particle, and particles that an emitter drives, have no inverse mass and no pressure.
#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Pack {
    pub position: Vec3<Lanes>,
    /// The gradient of the particle's constraint with respect to its own position.
    pub gradient: Vec3<Lanes>,
    pub inverse_mass: Lanes,
    /// λ, in the solve that is under way.
    pub impulse: Lanes,
    /// The last change of λ.
    pub change: Lanes,
    /// C. The wall stage leaves γ here, and ∇γ in `gradient`, for the neighbour stage to add to.
    pub error: Lanes,
    /// One over the diagonal of J M⁻¹ Jᵀ, counting particles only.
    pub mass: Lanes,
    /// One where the particle touches a wall that moves. Its λ is then set by the coupled pass.
    pub coupled: Lanes,
    /// What λ would become if the walls stood still. The neighbour stage leaves Ċ here.
    pub target: Lanes,
    /// λ of the divergence solve, once that is over.
    pub divergence_impulse: Lanes,
    /// The change of velocity that explicit forces make in this substep, gravity aside.
    pub kick: Vec3<Lanes>,
}

#[derive(Default)]
pub(super) struct Block {
    pub packs: Vec<Pack>,
    /// The factor f of each neighbour. Shorter lists are padded with zeros.
    pub neighbours: SparseLanes,
    /// Where each pack's lists start, and where the last end.
    pub list_starts: [usize; PACKS + 1],
    /// Sorted by particle.
    pub touches: Vec<Touch>,
    /// Of the touches with deformables.
    pub feet: Vec<Foot>,
    /// Whether any of them is coupled, and if so those that are.
    pub coupled: bool,
    pub presses: Vec<Press>,
    /// One for each particle that presses on a deformable.
    pub bearings: Vec<Bearing>,
    /// What the last stage summed over the block.
    pub sum: f32,
    /// The viscous solve's sums of the squares of its errors and of its forces.
    pub squares: [f32; 2],
    /// The sum of the Ċ that the last coupled pass found unresolved, and how many particles it pressed.
    pub shortfall: f32,
    pub pressed: f32,
    /// One for each touch, while a liquid is viscous.
    pub holds: Vec<Hold>,
    /// One for each pack, while that solver is in use.
    pub viscous: Vec<viscosity::Row>,
    pub projected: Vec<projection::Row>,
}

impl Block {
    /// The terms of the lists of a pack.
    #[inline(always)]
    pub fn terms(&self, pack: usize) -> Range<usize> {
        self.list_starts[pack]..self.list_starts[pack + 1]
    }
}

/// What the stages of a substep read.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub team: Team,
    pub liquid: &'a Liquid,
    pub walls: &'a Walls,
    /// In solver units, with the inverse masses.
    pub positions: &'a [Record],
    pub h: f32,
}

/// The sum of what the last stage left in each block.
pub(super) fn total(blocks: &[Block]) -> f32 {
    blocks.iter().map(|block| block.sum).sum()
}
