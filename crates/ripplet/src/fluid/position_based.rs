//! Position-based fluids (Macklin and Müller 2013): the constraint is the density where the particles are heading.
//!
//! Every iteration evaluates the kernel afresh at x + h·v, so nothing is linearised but the walls' share. The neighbours
//! and the directions of the pushes are those at the start of the substep, as in SHAKE (Ryckaert and others 1977). Pushes
//! along the gradients at x + h·v would feed the modes in which a pressed lattice buckles, and still water would boil.

use super::block::{BLOCK, Block};
use super::kernel::{self, LATTICE};
use ripplet_compute::{LANES, Real, Record, Simd, Wide, gather, gather_at};

ripplet_compute::shader!("position_based.wgsl", constants [MOST_NONLINEAR, OWN_WEIGHT = LATTICE.own_weight]);

/// The most compression in a substep that counts beyond the linear part. A lattice that buckles is compressed in the second
/// order by the very pressure that should relieve it, and that pressure would run away.
const MOST_NONLINEAR: f32 = 3e-3;

/// Writes where a block's particles are heading. `pace` is the spacing over the substep.
pub(super) fn predict(pace: f32, positions: &[Record], velocities: &[Record], predicted: &mut [Record]) {
    for ((predicted, position), velocity) in predicted.iter_mut().zip(positions).zip(velocities) {
        *predicted = Record::new(position.xyz() + velocity.xyz() * (1.0 / pace), 0.0);
    }
}

/// Leaves in the packs' targets the mean Ċ that would bring that density.
#[inline(always)]
pub(super) fn measure<S: Simd>(
    simd: S,
    index: usize,
    block: &mut Block,
    pace: f32,
    predicted: &[Record],
    velocities: &[Record],
) {
    let zero = Wide::splat(simd, 0.0);
    block.packs.iter_mut().for_each(|pack| pack.target = Default::default());
    for touch in &block.touches {
        let (pack, lane) = (&mut block.packs[touch.particle / LANES], touch.particle % LANES);
        pack.target[lane] +=
            touch.share + touch.gradient.dot(velocities[index * BLOCK + touch.particle].xyz()) / pace;
    }
    for number in 0..block.packs.len() {
        let (pack, position) =
            (&block.packs[number], gather(simd, |lane| predicted[index * BLOCK + number * LANES + lane]).0);
        let mut density = pack.target.load(simd) + LATTICE.own_weight;
        for term in block.terms(number) {
            let (neighbours, before) = block.neighbours.term(simd, term);
            let offset = gather_at(simd, predicted, &neighbours).0 - position;
            density += kernel::weight_and_factor(offset.length_squared(), before.above(zero)).0;
        }
        let linear = block.rate(simd, number, &velocities[index * BLOCK..].as_chunks().0[number], velocities);
        let pack = &mut block.packs[number];
        let rate = ((density - 1.0 - pack.error.load(simd)) * pace).at_most(linear + MOST_NONLINEAR * pace);

        pack.target = rate.only(pack.inverse_mass.load(simd).above(zero)).store();
    }
}
