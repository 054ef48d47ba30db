//! Friction and rolling resistance, once for each patch.
//!
//! Friction acts at the patch's centre, within a disc of radius μ·Σλ so that it is the same in every
//! direction, and as a torque about the normal of at most μ·Σ(λ·distance from the centre).

use super::ends::Pair;
use crate::{Vec3, vec3};
use ripplet_compute::{Lanes, Real, Simd, Sym3, Wide};

#[derive(Clone, Default)]
pub(super) struct Friction {
    pub coefficient: Lanes,
    pub tangent: Vec3<Lanes>,
    pub arms: [Vec3<Lanes>; 2],
    /// The inverse of the 2 × 2 response in the tangent plane: its diagonal, then the entry off it.
    mass: Vec3<Lanes>,
    twist_mass: Lanes,
    /// Along the two tangents, then about the normal.
    pub impulse: Vec3<Lanes>,
}

impl Friction {
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, normal: Vec3<Wide<S>>, arms: [Vec3<Wide<S>>; 2], (a, b): &Pair<S>) {
        let tangent = normal.perpendicular();
        let (other, mobility) = (normal.cross(tangent), a.mobility + b.mobility);
        let mut response = vec3(
            tangent.scale(tangent).dot(mobility),
            other.scale(other).dot(mobility),
            tangent.scale(other).dot(mobility),
        );
        let mut twist = normal.x.constant(0.0);
        for (end, arm) in [(a, arms[0]), (b, arms[1])] {
            let (first, second) = (arm.cross(tangent), arm.cross(other));
            let turned = end.inverse_inertia * second;
            response += vec3(first.dot(end.inverse_inertia * first), second.dot(turned), first.dot(turned));
            twist += normal.dot(end.inverse_inertia * normal);
        }
        // Locked axes can leave one direction with no response. Scaling keeps the determinant within range.
        let size = (response.x + response.y).inverse_or_zero();
        let response = vec3(response.x * size + 1e-5, response.y * size + 1e-5, response.z * size);
        let scale = size / (response.x * response.y - response.z * response.z);
        self.mass = (vec3(response.y, response.x, -response.z) * scale).store();
        self.twist_mass = twist.inverse_or_zero().store();
        (self.tangent, self.arms) = (tangent.store(), [arms[0].store(), arms[1].store()]);
    }

    /// The impulse in the world, from its parts along the tangents.
    #[inline(always)]
    pub fn in_world<S: Simd>(&self, simd: S, normal: Vec3<Wide<S>>, parts: Vec3<Wide<S>>) -> Vec3<Wide<S>> {
        let tangent = self.tangent.load(simd);
        tangent * parts.x + normal.cross(tangent) * parts.y
    }

    /// Changes the impulse from `old` to one that stops sliding and twisting, within what the normal
    /// impulse and its moment in `loads` can hold, and returns it.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &self,
        simd: S,
        normal: Vec3<Wide<S>>,
        old: Vec3<Wide<S>>,
        loads: [Wide<S>; 2],
        (a, b): &mut Pair<S>,
    ) -> Vec3<Wide<S>> {
        let (tangent, mass, arms) = (
            self.tangent.load(simd),
            self.mass.load(simd),
            [self.arms[0].load(simd), self.arms[1].load(simd)],
        );
        let (slip, other) = (b.velocity_at(arms[1]) - a.velocity_at(arms[0]), normal.cross(tangent));
        let (u, v) = (slip.dot(tangent), slip.dot(other));
        let sticking =
            vec3(old.x - (mass.x * u + mass.z * v), old.y - (mass.z * u + mass.y * v), u.constant(0.0));
        let coefficient = self.coefficient.load(simd);
        let (limit, twist_limit) = (coefficient * loads[0], coefficient * loads[1]);
        // Clamping an impulse from the full mass would turn it off the line of slip; a scalar mass does not.
        let least = (mass.x * mass.y - mass.z * mass.z) * (mass.x + mass.y).inverse_or_zero();
        let sliding = vec3(old.x - least * u, old.y - least * v, sticking.z);
        let slips = sticking.length_squared().above(limit * limit);
        let held = Vec3::select(slips, sliding.clamp_length(limit), sticking);
        let twist = old.z - self.twist_mass.load(simd) * normal.dot(b.angular - a.angular);
        let new = vec3(held.x, held.y, twist.at_most(twist_limit).at_least(-twist_limit));

        let (push, twist) = (tangent * (new.x - old.x) + other * (new.y - old.y), normal * (new.z - old.z));
        a.push(-push, push.cross(arms[0]) - twist);
        b.push(push, arms[1].cross(push) + twist);
        new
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
