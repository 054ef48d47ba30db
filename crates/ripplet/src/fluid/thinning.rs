//! Shear thinning by Cross's law, from each particle's rate of shear at the start of the substep.

use super::block::Block;
use super::description::CHECK;
use crate::{Error, Vec3, vec3};
use ripplet_compute::{Lanes, Real, Record, Simd, Sym3, Wide, gather, gather_at};
use serde::{Deserialize, Serialize};

ripplet_compute::shader!("thinning.wgsl");

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Thinning {
    pub thinnest: f32,
    pub time: f32,
    pub exponent: f32,
}

impl Thinning {
    pub fn check(self, viscosity: f32) -> Result<f32, Error> {
        CHECK.within("thinnest", self.thinnest, 0.0..=viscosity)?;
        CHECK.within("time", self.time, 0.0..=1e9)?;
        // Beyond one, the stress would fall as the rate rises.
        CHECK.within("exponent", self.exponent, 0.0..=1.0)
    }

    pub fn viscosity(self, at_rest: f32, rate: f32) -> f32 {
        self.thinnest + (at_rest - self.thinnest) / (1.0 + libm::powf(self.time * rate, self.exponent))
    }
}

/// √(2·ε:ε) of the pack that starts at particle `first`, in m/s across a spacing. The velocity's gradient is a
/// least-squares fit, so it is exact for a linear flow at a wall or a surface too.
#[inline(always)]
pub(super) fn shear_rate<S: Simd>(
    simd: S,
    block: &Block,
    [number, first]: [usize; 2],
    positions: &[Record],
    velocities: &[Record],
) -> Lanes {
    let zero = Wide::splat(simd, 0.0);
    let (position, velocity) =
        (block.packs[number].position.load(simd), gather(simd, |lane| velocities[first + lane]).0);
    let (mut spread, mut moments) = (Sym3::from_diagonal(Vec3::splat(zero + 1e-3)), [Vec3::splat(zero); 3]);
    for term in block.terms(number) {
        let (neighbours, factor) = block.neighbours.term(simd, term);
        let offset = gather_at(simd, positions, &neighbours).0 - position;
        let relative = (gather_at(simd, velocities, &neighbours).0 - velocity) * factor;
        spread = spread + Sym3::outer(offset).scaled(factor);
        moments = [
            moments[0] + offset * relative.x,
            moments[1] + offset * relative.y,
            moments[2] + offset * relative.z,
        ];
    }
    let inverse = spread.inverse_or_zero();
    let [x, y, z] = [inverse * moments[0], inverse * moments[1], inverse * moments[2]];
    (vec3(x.x, y.y, z.z).length_squared() * 2.0 + vec3(y.z + z.y, z.x + x.z, x.y + y.x).length_squared())
        .sqrt()
        .store()
}
