//! Implicit viscosity (Liu, He, Wang and Wu 2021), and the drag of walls.
//!
//! Only the relative velocity along each pair is damped, so rigid motion is left alone. With x the pair's offset,
//! μ the harmonic mean of its viscosities and u the velocity without viscosity,
//!
//! ```text
//! mᵢ·(vᵢ − uᵢ) = Σⱼ k·x·(x·(vⱼ − vᵢ)) + Σ drag·(v_wall − vᵢ),      k = 2·h·spacing·μ·f / Σ f·x²·y²
//! ```
//!
//! which is μ·(∇²v + 2·∇ div v) in the limit. Conjugate gradients solve it.
//!
//! Pressure and viscosity take turns, each from where the other stopped, and each begins with its answer of the last
//! substep. In a thick liquid that alone would converge slowly, because the term in div v carries what should be
//! pressure. So between turns that part is handed over to the pressure (Cahouet and Chabard 1988).

#[cfg(feature = "gpu")]
pub(super) mod device;
mod drag;
mod gradients;
mod nodes;

use super::block::{BLOCK, Block, PACKS, Setting};

use super::particles::Shear;
use super::{pressure, thinning};
use crate::Vec3;
use crate::solver::{Reactions, Solids};
use nodes::{Node, Nodes};
use ripplet_compute::{LANES, Lanes, Real, Record, Sym3, Team, dispatch, gather, scatter};

ripplet_compute::shader!("viscosity.wgsl", constants [THICKEST, BULK], parts [drag::SHADER, gradients::SHADER, nodes::SHADER, device::SHADER]);

/// The most ν·h/spacing² that single precision can solve.
const THICKEST: f32 = 1000.0;
/// Below this ν·h/spacing², one turn is enough.
const THIN: f32 = 0.1;
/// The viscous pressure for a unit of compression rate, over μ. It is 3 deep in the liquid, and 5/3 in a free blob.
const BULK: f32 = 2.2;

/// What the solve holds of one pack.
#[derive(Clone, Default)]
pub(super) struct Row {
    /// h·spacing·μ for the walls, which XSPH has too.
    stickiness: Lanes,
    /// The sum of the walls' drags.
    drag: Sym3<Lanes>,
    /// One over the mean of the matrix's diagonal.
    conditioner: Lanes,
    /// The sum of the pairs' k·|x|²/3.
    stiffness: Lanes,
    residual: Vec3<Lanes>,
    /// The matrix times the direction.
    image: Vec3<Lanes>,
}

#[derive(Default)]
pub(super) struct Viscosity {
    /// Positions, with h·spacing·μ for the pairs.
    thickness: Vec<Record>,
    /// v − u
    gained: Vec<Record>,
    directions: Vec<Record>,
    nodes: Nodes,
    /// The turns that this substep has yet to take.
    pub turns: u32,
    /// Whether a viscosity was beyond [`THICKEST`].
    pub is_capped: bool,
}

/// The turns that a substep takes at this ν·h/spacing², and whether that is beyond [`THICKEST`].
pub(super) fn turns_for(thickest: f32) -> (u32, bool) {
    (if thickest < THIN { 1 } else { 2 }, thickest > THICKEST)
}

impl Viscosity {
    /// Finds each particle's viscosity, and gives it and the moving walls what they had in the last substep.
    pub fn begin(
        &mut self,
        setting: Setting<'_>,
        blocks: &mut [Block],
        velocities: &[Record],
        solids: &mut Solids,
        grips: &mut Reactions,
    ) {
        let Setting { team, liquid, walls, positions, h } = setting;
        for records in [&mut self.thickness, &mut self.gained, &mut self.directions] {
            records.resize(positions.len(), Record::default());
        }
        let (particles, scale) = (&liquid.particles, h * liquid.spacing);
        let thins = liquid.materials.iter().any(|material| material.fluid.thinning.is_some());
        let records = self.thickness.chunks_mut(BLOCK).zip(self.gained.chunks_mut(BLOCK));
        let work = blocks.iter_mut().zip(&mut grips.blocks).zip(records).enumerate();
        team.for_each(work, |(index, ((block, shares), (thickness, gained)))| {
            block.viscous.resize(block.packs.len(), Row::default());
            thickness.fill(Record::default());
            gained.fill(Record::default());
            block.sum = 0.0;
            for number in 0..block.packs.len() {
                let first = index * BLOCK + number * LANES;
                let rates = thins.then(|| dispatch!(team.simd, simd => thinning::shear_rate(simd, block, [number, first], positions, velocities)));
                block.viscous[number].stickiness = Lanes::default();
                for (lane, particle) in (first..particles.len().min(first + LANES)).enumerate() {
                    let material = &liquid.materials[particles.materials[particle].into()];
                    let viscosity = match (material.fluid.thinning, rates) {
                        (Some(thinning), Some(rates)) => thinning.viscosity(material.implicit_viscosity, rates[lane] / liquid.spacing).at_least(material.least_viscosity),
                        _ => material.implicit_viscosity + material.explicit_viscosity.only(material.is_viscous),
                    };
                    let own = (viscosity * scale).at_most(THICKEST * material.mass);
                    block.sum = block.sum.at_least(viscosity * scale / material.mass);
                    block.viscous[number].stickiness[lane] = own;
                    thickness[particle % BLOCK] = Record::new(positions[particle].xyz(), own.only(material.implicit_viscosity > 0.0));
                    if positions[particle].w() > 0.0 {
                        gained[particle % BLOCK].add(particles.shears[particle].from_the_rest * h);
                    }
                }
            }
            shares.forget_impulses();
            block.carry_drag(walls, &particles.shears[index * BLOCK..], h, gained, shares);
            for (particle, gained) in gained.iter().enumerate() {
                let (kick, lane) = (&mut block.packs[particle / LANES].kick, particle % LANES);
                kick.set_lane(lane, kick.lane(lane) + gained.xyz());
            }
        });
        let thickest = blocks.iter().fold(0.0, |most, block| block.sum.at_least(most));
        (self.turns, self.is_capped) = turns_for(thickest);
        team.for_each(blocks.iter_mut().enumerate(), |(index, block)| {
            dispatch!(team.simd, simd => gradients::weigh_pairs(simd, index, block, &self.thickness));
        });
        grips.apply(team, solids);

        let moves = blocks.iter().any(|block| block.holds.iter().any(|hold| hold.moves()));
        self.nodes.list.resize(if moves { solids.nodes() } else { 0 }, Node::default());
        if moves {
            team.for_each(blocks.iter().zip(&mut grips.blocks), |(block, shares)| {
                block.weigh_holds(solids, shares)
            });
            self.nodes.weigh(team, grips);
        }
    }

    /// Solves for the velocities at the present pressure. Returns the iterations, and the error if it is too large.
    pub fn solve(
        &mut self,
        setting: Setting<'_>,
        blocks: &mut [Block],
        velocities: &mut [Record],
        solids: &mut Solids,
        grips: &mut Reactions,
    ) -> (u32, f32) {
        let Setting { team, walls, .. } = setting;
        self.turns -= 1;
        let work = blocks.iter_mut().zip(velocities.chunks(BLOCK)).zip(&mut grips.blocks);
        team.for_each(work, |((block, velocities), shares)| {
            block.measure_drag(walls, solids, velocities, shares)
        });
        self.nodes.begin(team, grips);
        let outcome = self.descend(setting, blocks, velocities, solids, grips);
        let work = blocks.iter_mut().zip(velocities.chunks(BLOCK)).zip(&mut grips.blocks);
        team.for_each(work, |((block, velocities), shares)| {
            block.settle_drag(walls, (solids, &self.nodes.list), velocities, shares);
        });
        grips.apply(team, solids);
        outcome
    }

    /// Turns the viscous force that resists compression into pressure. No velocity changes. On cloth that part acts
    /// where the drag does, at the nearest point, until the next substep spreads it.
    pub fn hand_over(
        &mut self,
        team: Team,
        pace: f32,
        blocks: &mut [Block],
        (velocities, solids): (&[Record], &Solids),
        changes: &mut [Record],
    ) {
        let records =
            velocities.chunks(BLOCK).zip(changes.chunks_mut(BLOCK)).zip(self.thickness.chunks(BLOCK));
        team.for_each(blocks.iter_mut().zip(records), |(block, ((own, changes), thickness))| {
            let mut wall_rates = [Lanes::default(); PACKS];
            for (touch, hold) in
                block.touches.iter().zip(&block.holds).filter(|(touch, _)| touch.is_coupled())
            {
                wall_rates[touch.particle / LANES][touch.particle % LANES] -=
                    touch.gradient.dot(hold.motion(solids).0);
            }
            let records = own.as_chunks::<LANES>().0.iter().zip(changes.as_chunks_mut::<LANES>().0);
            dispatch!(team.simd, simd => for (number, (own, changes)) in records.enumerate() {
                let rate = block.rate(simd, number, own, velocities) + wall_rates[number].load(simd);
                let pack = &mut block.packs[number];
                let (zero, old) = (rate.constant(0.0), pack.impulse.load(simd));
                let residual = rate + (pack.error.load(simd) * pace).at_most(zero);
                let viscosity = gather(simd, |lane| thickness[number * LANES + lane]).1;
                let change = (old + residual * viscosity * BULK).positive_part() - old;
                pack.impulse = (old + change).store();
                *changes = scatter(pack.position.load(simd) * -change, -change);
            });
            for (touch, hold) in
                block.touches.iter().zip(&mut block.holds).filter(|(touch, _)| touch.is_coupled())
            {
                hold.impulse -= touch.gradient * changes[touch.particle].w();
            }
        });
        let changes = &*changes;
        team.for_each(
            blocks.iter().zip(changes.chunks(BLOCK)).zip(self.gained.chunks_mut(BLOCK)),
            |((block, own), gained)| {
                dispatch!(team.simd, simd => pressure::push_particles(simd, block, own, changes, gained));
            },
        );
    }

    /// Keeps what each particle has gained, for the next substep.
    pub fn store(&self, team: Team, h: f32, blocks: &[Block], shears: &mut [Shear]) {
        team.for_each(
            blocks.iter().zip(self.gained.chunks(BLOCK)).zip(shears.chunks_mut(BLOCK)),
            |((block, gained), shears)| {
                for (shear, gained) in shears.iter_mut().zip(gained) {
                    let sound = Some(gained.xyz() / h).filter(|acceleration| acceleration.is_finite());
                    *shear =
                        Shear { from_the_rest: sound.unwrap_or_default(), from_moving_walls: Vec3::ZERO };
                }
                for (touch, hold) in block
                    .touches
                    .iter()
                    .zip(&block.holds)
                    .filter(|(_, hold)| hold.moves() && hold.impulse.is_finite())
                {
                    let part = hold.impulse
                        * (block.packs[touch.particle / LANES].inverse_mass[touch.particle % LANES] / h);
                    shears[touch.particle].from_moving_walls += part;
                    shears[touch.particle].from_the_rest -= part;
                }
            },
        );
    }
}
