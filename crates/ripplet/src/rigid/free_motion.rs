//! What bodies do between constraints, on lanes: forces, damping, the gyroscopic term, and moving.
//!
//! In a body's own frame, Euler's equations are I·ω̇ = −ω × I·ω. One Newton step of the implicit midpoint
//! rule over a time t gives
//!
//! ```text
//! (I + ½t·([ω]×·I − [I·ω]×))·Δω = −t·ω × I·ω
//! ```
//!
//! and scaling the result back to the old energy keeps it bounded at any spin. Half a substep of that comes
//! before the body turns and half after, so the angular momentum in the world is kept to second order.

use super::RigidBody;
use super::moving::{Displacement, Properties, Velocity};
use crate::{Quat, Vec3, vec3};
use ripplet_compute::{LANES, Lanes, Real, Simd, Sym3, Wide, gather, scatter_all};

ripplet_compute::shader!("free_motion.wgsl");

#[derive(Clone, Default)]
pub(super) struct FreeBatch {
    acceleration: Vec3<Lanes>,
    angular_acceleration: Vec3<Lanes>,
    damping: [Lanes; 2],
    /// Whether any lane's spin can precess. If so, it reads what follows.
    gyroscopic: bool,
    rotation: Quat<Lanes>,
    /// In the body's frame, scaled to about one. It is zero where the spin cannot precess.
    inertia: Sym3<Lanes>,
}

impl RigidBody {
    /// Its inertia scaled to about one, if its spin can precess.
    pub(super) fn precessing_inertia(&self) -> Option<Sym3> {
        let inertia = self.local_inertia.scaled(self.local_inertia.diagonal.max_element().inverse_or_zero());
        let is_round =
            inertia.diagonal.min_element() > 0.9999 && inertia.off_diagonal.abs().max_element() < 1e-4;
        (!is_round && !self.traits.locked_rotation.contains(&true)).then_some(inertia)
    }
}

impl FreeBatch {
    /// Lanes must be set in order, from the first.
    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, body: &RigidBody, properties: &Properties, gravity: Vec3) {
        let acceleration = (gravity * body.mass + body.applied_force).scale(properties.mobility.xyz());
        let unforced = body.applied_force == Vec3::ZERO && properties.mobility.w() == 0.0;
        self.acceleration.set_lane(lane, if unforced { gravity } else { acceleration });
        self.angular_acceleration.set_lane(lane, properties.inverse_inertia() * body.applied_torque);
        (self.damping[0][lane], self.damping[1][lane]) =
            (body.traits.linear_damping, body.traits.angular_damping);

        let (precesses, inertia) =
            body.precessing_inertia().map_or((false, Sym3::default()), |inertia| (true, inertia));
        self.gyroscopic = precesses || (lane > 0 && self.gyroscopic);
        self.inertia.diagonal.set_lane(lane, inertia.diagonal);
        self.inertia.off_diagonal.set_lane(lane, inertia.off_diagonal);
        self.rotation.xyz.set_lane(lane, body.rotation.xyz);
        self.rotation.w[lane] = body.rotation.w;
    }

    #[inline(always)]
    pub fn accelerate<S: Simd>(
        &self,
        simd: S,
        h: f32,
        velocities: &mut [Velocity; LANES],
        displacements: &[Displacement; LANES],
    ) {
        let (linear, inverse_mass) = gather(simd, |lane| velocities[lane].linear);
        let (mut angular, unused) = gather(simd, |lane| velocities[lane].angular);
        if self.gyroscopic {
            let (xyz, w) = gather(simd, |lane| displacements[lane].turn);
            angular = self.precessed(simd, angular, Quat { xyz, w }, 0.5 * h);
        }
        // 1/(1 + x + x²/2) is e⁻ˣ to second order, and stays positive.
        let lost = [self.damping[0].load(simd) * h, self.damping[1].load(simd) * h];
        let linear = linear / (lost[0] * (lost[0] * 0.5 + 1.0) + 1.0) + self.acceleration.load(simd) * h;
        let angular =
            angular / (lost[1] * (lost[1] * 0.5 + 1.0) + 1.0) + self.angular_acceleration.load(simd) * h;
        scatter_all(
            [(linear, inverse_mass), (angular, unused)],
            #[inline(always)]
            |lane, [linear, angular]| {
                velocities[lane] = Velocity { linear, angular };
            },
        );
    }

    #[inline(always)]
    pub fn integrate<S: Simd>(
        &self,
        simd: S,
        h: f32,
        velocities: &mut [Velocity; LANES],
        displacements: &mut [Displacement; LANES],
    ) {
        let (linear, _) = gather(simd, |lane| velocities[lane].linear);
        let (angular, unused) = gather(simd, |lane| velocities[lane].angular);
        let (translation, _) = gather(simd, |lane| displacements[lane].translation);
        let (xyz, w) = gather(simd, |lane| displacements[lane].turn);
        let turn = Quat { xyz, w }.turned(angular * h);
        scatter_all(
            [(translation + linear * h, unused), (turn.xyz, turn.w)],
            #[inline(always)]
            |lane, [translation, turn]| {
                displacements[lane] = Displacement { translation, turn };
            },
        );
        if self.gyroscopic {
            let spins = self.precessed(simd, angular, turn, 0.5 * h);
            scatter_all(
                [(spins, unused)],
                #[inline(always)]
                |lane, [spin]| velocities[lane].angular = spin,
            );
        }
    }

    /// The angular velocity after a time `t`, for bodies that have made this `turn` since the step began.
    #[inline(always)]
    fn precessed<S: Simd>(
        &self,
        simd: S,
        angular: Vec3<Wide<S>>,
        turn: Quat<Wide<S>>,
        t: f32,
    ) -> Vec3<Wide<S>> {
        let (rotation, inertia) = (turn * self.rotation.load(simd), self.inertia.load(simd));
        let spin = rotation.inverse().rotate(angular);
        let (momentum, zero) = (inertia * spin, Wide::splat(simd, 0.0));
        let (Sym3 { diagonal: d, off_diagonal: o }, half, m) =
            (inertia, spin * (0.5 * t), momentum * (0.5 * t));
        let columns = [vec3(d.x, o.z, o.y), vec3(o.z, d.y, o.x), vec3(o.y, o.x, d.z)];
        let a = columns[0] + half.cross(columns[0]) + vec3(zero, -m.z, m.y);
        let b = columns[1] + half.cross(columns[1]) + vec3(m.z, zero, -m.x);
        let c = columns[2] + half.cross(columns[2]) + vec3(-m.y, m.x, zero);
        // Cramer's rule.
        let (torque, across) = (momentum.cross(spin) * t, b.cross(c));
        let change = vec3(torque.dot(across), torque.dot(c.cross(a)), torque.dot(a.cross(b)))
            * a.dot(across).inverse_or_zero();
        let (old_energy, new) = (spin.dot(momentum), spin + change);
        let scale = (old_energy / new.dot(inertia * new)).sqrt();
        let change = rotation.rotate(new * scale - spin);
        Vec3::select(old_energy.above(zero.constant(1e-20)), angular + change, angular)
    }
}
