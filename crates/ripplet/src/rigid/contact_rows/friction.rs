//! Friction and rolling resistance, once for each patch.
//!
//! Friction acts at the patch's centre, within a disc of radius μ·Σλ so that it is the same in every
//! direction, and as a torque about the normal of at most μ·Σ(λ·distance from the centre).

use super::frame::Response;
use crate::rigid::ends::Pair;
use crate::{Vec3, vec3};
use ripplet_compute::{Lanes, Real, Simd, Sym3, Wide};

ripplet_compute::shader!("friction.wgsl");

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Friction {
    /// Along the two tangents, then about the normal.
    pub impulse: Vec3<Lanes>,
    pub coefficient: Lanes,
    /// The inverse of the 2 × 2 response in the tangent plane: its diagonal, then the entry off it.
    mass: Vec3<Lanes>,
    twist_mass: Lanes,
}

impl Friction {
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, &Response { sliding, twisting, .. }: &Response<Wide<S>>) {
        // Locked axes can leave one direction with no response. Scaling keeps the determinant within range.
        let size = (sliding.x + sliding.y).inverse_or_zero();
        let response = vec3(sliding.x * size + 1e-5, sliding.y * size + 1e-5, sliding.z * size);
        let scale = size / (response.x * response.y - response.z * response.z);
        self.mass = (vec3(response.y, response.x, -response.z) * scale).store();
        self.twist_mass = twisting.inverse_or_zero().store();
    }

    /// The impulse, in place of `old`, that stops these sliding `rates`, within what the normal impulse and its moment in
    /// `loads` can hold.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &self,
        simd: S,
        rates: Vec3<Wide<S>>,
        old: Vec3<Wide<S>>,
        loads: [Wide<S>; 2],
    ) -> Vec3<Wide<S>> {
        let (mass, coefficient, (u, v)) =
            (self.mass.load(simd), self.coefficient.load(simd), (rates.x, rates.y));
        let (limit, twist_limit) = (coefficient * loads[0], coefficient * loads[1]);
        let sticking = [old.x - (mass.x * u + mass.z * v), old.y - (mass.z * u + mass.y * v)];
        let slips = (sticking[0] * sticking[0] + sticking[1] * sticking[1]).above(limit * limit);
        // Clamping an impulse from the full mass would turn it off the line of slip; a scalar mass does not.
        let least = (mass.x * mass.y - mass.z * mass.z) * (mass.x + mass.y).inverse_or_zero();
        let sliding = [old.x - least * u, old.y - least * v];
        let length = (sliding[0] * sliding[0] + sliding[1] * sliding[1]).sqrt();
        let kept = (limit / length).at_most(length.constant(1.0));
        vec3(
            Wide::select(slips, sliding[0] * kept, sticking[0]),
            Wide::select(slips, sliding[1] * kept, sticking[1]),
            (old.z - self.twist_mass.load(simd) * rates.z).at_most(twist_limit).at_least(-twist_limit),
        )
    }
}

/// A torque against turning in any direction, of at most the load times a lever.
#[derive(Clone, Default)]
pub(super) struct Rolling {
    pub lever: Lanes,
    pub impulse: Vec3<Lanes>,
}

impl Rolling {
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, load: Wide<S>, (a, b): &mut Pair<S>) {
        let (old, spin) = (self.impulse.load(simd), b.angular - a.angular);
        // The largest row sum bounds the response, and a scalar keeps the torque along the spin.
        let Sym3 { diagonal, off_diagonal: o } = a.inverse_inertia + b.inverse_inertia;
        let (o, none) = (o.abs(), Vec3::splat(load.constant(0.0)));
        let mass = (diagonal + vec3(o.y + o.z, o.z + o.x, o.x + o.y)).max_element().inverse_or_zero();
        let new = (old - spin * mass).clamp_length(self.lever.load(simd) * load);
        self.impulse = new.store();
        a.push(none, old - new);
        b.push(none, new - old);
    }
}
