//! Conjugate gradients on the viscous system, with its diagonal as the preconditioner.

use super::Viscosity;
use crate::Vec3;
use crate::fluid::block::{BLOCK, Block, Setting, total};
use crate::fluid::kernel::LATTICE;
use crate::solver::{Reactions, Solids};
use ripplet_compute::{LANES, Real, Record, Simd, Wide, dispatch, gather, gather_at, scatter};

ripplet_compute::shader!("gradients.wgsl", constants [TOLERANCE, NEGLIGIBLE, MOST_ITERATIONS, PAIR_SCALE]);

/// The unbalanced force that a solve may leave, over the viscous force. The residual is measured against the mass, which
/// bounds the error of the slowest modes, however thick the liquid.
const TOLERANCE: f32 = 0.02;
/// A change of velocity that does not matter, in spacings for each substep.
const NEGLIGIBLE: f32 = 1e-5;
const MOST_ITERATIONS: u32 = 300;
/// k is this times f, times the product of a pair's thicknesses over their sum.
const PAIR_SCALE: f32 = 4.0 / LATTICE.fourth_moment;

/// The offsets and the k of one term of a pack that has these positions and thicknesses.
#[inline(always)]
fn pair<S: Simd>(
    simd: S,
    (position, own): (Vec3<Wide<S>>, Wide<S>),
    (neighbours, factor): &([u32; LANES], Wide<S>),
    thickness: &[Record],
) -> (Vec3<Wide<S>>, Wide<S>) {
    let (other, theirs) = gather_at(simd, thickness, neighbours);
    (other - position, *factor * (own * PAIR_SCALE) * (theirs / (own + theirs + 1e-30)))
}

#[inline(always)]
pub(super) fn weigh_pairs<S: Simd>(simd: S, index: usize, block: &mut Block, thickness: &[Record]) {
    for number in 0..block.packs.len() {
        let own = gather(simd, |lane| thickness[index * BLOCK + number * LANES + lane]);
        let mut sum = Wide::splat(simd, 0.0);
        for term in block.terms(number) {
            let (offset, k) = pair(simd, own, &block.neighbours.term(simd, term), thickness);
            sum += k * offset.length_squared();
        }
        block.viscous[number].stiffness = (sum * (1.0 / 3.0)).store();
    }
}

/// Leaves in each row's image the impulse with which the pairs resist the velocities `field`, with the mass and the
/// drag too if it is `whole`. Leaves their product with the field in the block's sum.
#[inline(always)]
fn multiply<S: Simd>(
    simd: S,
    index: usize,
    block: &mut Block,
    whole: bool,
    thickness: &[Record],
    field: &[Record],
) {
    let zero = Wide::splat(simd, 0.0);
    let mut product = zero;
    for number in 0..block.packs.len() {
        let first = index * BLOCK + number * LANES;
        let (own, velocity) =
            (gather(simd, |lane| thickness[first + lane]), gather(simd, |lane| field[first + lane]).0);
        let mut image = Vec3::splat(zero);
        if whole {
            let mass = block.packs[number].inverse_mass.load(simd).inverse_or_zero();
            image = velocity * mass + block.viscous[number].drag.load(simd) * velocity;
        }
        let has_pairs = own.1.above(zero).bits() != 0;
        for term in if has_pairs { block.terms(number) } else { 0..0 } {
            let term = block.neighbours.term(simd, term);
            let (offset, k) = pair(simd, own, &term, thickness);
            image += offset * (k * offset.dot(velocity - gather_at(simd, field, &term.0).0));
        }
        block.viscous[number].image = image.store();
        product += image.dot(velocity);
    }
    block.sum = product.store().sum();
}

/// Moves `step` along the directions, or finishes the first residuals if there is none. Leaves Σ r·z in the block's
/// sum, and the sums of |r/m|² and |v − u|² in its `squares`.
#[inline(always)]
fn advance<S: Simd>(
    simd: S,
    block: &mut Block,
    step: Option<f32>,
    directions: &[Record],
    velocities: &mut [Record],
    gained: &mut [Record],
) {
    let zero = Wide::splat(simd, 0.0);
    let mut sums = [zero; 3];
    let records = velocities.as_chunks_mut::<LANES>().0.iter_mut().zip(gained.as_chunks_mut::<LANES>().0);
    let records = records.zip(directions.as_chunks::<LANES>().0);
    for ((pack, row), ((velocities, gained), directions)) in
        block.packs.iter().zip(&mut block.viscous).zip(records)
    {
        let (inverse_mass, mut residual) = (pack.inverse_mass.load(simd), row.residual.load(simd));
        let mut total = gather(simd, |lane| gained[lane]).0;
        if let Some(step) = step {
            let change = gather(simd, |lane| directions[lane]).0 * zero.constant(step);
            let velocity = gather(simd, |lane| velocities[lane]).0 + change;
            (residual, total) = (residual - row.image.load(simd) * zero.constant(step), total + change);
            (*velocities, *gained) =
                (scatter(velocity, pack.position.load(simd).dot(velocity)), scatter(total, zero));
        } else {
            let mass = inverse_mass.inverse_or_zero();
            residual = residual - row.image.load(simd) - total * mass;
            let diagonal = mass + row.drag.diagonal.load(simd).max_element() + row.stiffness.load(simd);
            row.conditioner = diagonal.inverse_or_zero().only(inverse_mass.above(zero)).store();
        }
        row.residual = residual.store();
        sums[0] += (residual * row.conditioner.load(simd)).dot(residual);
        sums[1] += (residual * inverse_mass).length_squared();
        sums[2] += total.length_squared();
    }
    (block.sum, block.squares) = (sums[0].store().sum(), [sums[1].store().sum(), sums[2].store().sum()]);
}

#[inline(always)]
fn steer<S: Simd>(simd: S, block: &Block, keep: Option<f32>, directions: &mut [Record]) {
    for (row, directions) in block.viscous.iter().zip(directions.as_chunks_mut::<LANES>().0) {
        let mut direction = row.residual.load(simd) * row.conditioner.load(simd);
        if let Some(keep) = keep {
            direction += gather(simd, |lane| directions[lane]).0 * Wide::splat(simd, keep);
        }
        *directions = scatter(direction, Wide::splat(simd, 0.0));
    }
}

impl Viscosity {
    /// The rows' residuals must hold the walls' impulses. Returns the iterations, and the error if it is too large.
    pub(super) fn descend(
        &mut self,
        setting: Setting<'_>,
        blocks: &mut [Block],
        velocities: &mut [Record],
        solids: &Solids,
        grips: &mut Reactions,
    ) -> (u32, f32) {
        let Self { thickness, gained, directions, nodes, .. } = self;
        let Setting { team, liquid, walls, h, .. } = setting;
        let negligible = NEGLIGIBLE * liquid.spacing / h * (liquid.particles.len() as f32).sqrt();
        let (mut step, mut last, mut iterations) = (None, None, 0);
        loop {
            let field = if last.is_some() { &directions[..] } else { &velocities[..] };
            team.for_each(blocks.iter_mut().zip(&mut grips.blocks).enumerate(), |(index, (block, shares))| {
                dispatch!(team.simd, simd => multiply(simd, index, block, last.is_some(), thickness, field));
                if last.is_some() && !nodes.list.is_empty() {
                    block.multiply_drag(walls, (solids, &nodes.list), &field[index * BLOCK..], shares);
                }
            });
            if let Some(last) = last {
                step = Some(last * (total(blocks) + nodes.multiply(team, grips)).inverse_or_zero());
            }
            let records =
                directions.chunks(BLOCK).zip(velocities.chunks_mut(BLOCK)).zip(gained.chunks_mut(BLOCK));
            team.for_each(blocks.iter_mut().zip(records), |(block, ((directions, velocities), gained))| {
                dispatch!(team.simd, simd => advance(simd, block, step, directions, velocities, gained));
            });
            let [wall_progress, wall_error] = nodes.advance(team, solids, step.unwrap_or(0.0));
            let [error, force] = [0, 1].map(|sum| blocks.iter().map(|block| block.squares[sum]).sum::<f32>());
            let (error, force) = ((error + wall_error).sqrt(), force.sqrt());
            let (progress, is_unresolved) =
                (total(blocks) + wall_progress, error > TOLERANCE * force + negligible);
            if !is_unresolved || iterations == MOST_ITERATIONS {
                return (iterations, (error / (force + negligible)).only(is_unresolved));
            }
            let keep = last.map(|last: f32| progress * last.inverse_or_zero());
            team.for_each(blocks.iter().zip(directions.chunks_mut(BLOCK)), |(block, directions)| {
                dispatch!(team.simd, simd => steer(simd, block, keep, directions));
            });
            nodes.steer(team, solids, keep.unwrap_or(0.0));
            (last, iterations) = (Some(progress), iterations + 1);
        }
    }
}
