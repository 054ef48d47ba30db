//! The force of one tyre, and the spin of its wheel.
//!
//! The tread is a spring between the wheel and the ground. Its strain e grows with the slip velocity s, and rolls out over a length σ:
//!
//! ```text
//! ė = s − |v|·e/σ        F = −(C·N/σ)·(e + τ·ė)        |F| ≤ μ·N
//! ```
//!
//! At a speed v that gives F = −C·N·s/|v|, the usual force from slip. At rest it is a spring, so a parked car does not creep. One implicit
//! step makes the impulse J = −gain·(bias + s), in which s is that at the end of the step. Past the limit, J opposes the same vector.

use super::drivetrain::Shaft;
use ripplet_compute::Real;

/// τ at rest, in seconds. It fades as rolling takes over the damping.
const DAMPING_TIME: f32 = 0.03;

/// Along the wheel, and across it.
pub(super) type Pair = [f32; 2];

pub(super) fn length([x, y]: Pair) -> f32 {
    (x * x + y * y).sqrt()
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tread {
    /// Over the normal impulse.
    gain: f32,
    bias: Pair,
    friction: f32,
}

impl Tread {
    /// Advances the `strain` by the slip that the last step really ended with, whatever else has pushed on the vehicle.
    pub fn new(
        strain: &mut Pair,
        slip: Pair,
        speed: f32,
        [stiffness, friction, relaxation]: [f32; 3],
        dt: f32,
    ) -> Self {
        let rate = speed.abs() / relaxation;
        let kept = 1.0 / (1.0 + rate * dt);
        let grown = [0, 1].map(|axis| (strain[axis] + slip[axis] * dt) * kept);
        let held = (friction * relaxation / stiffness * length(grown).inverse_or_zero()).at_most(1.0);
        *strain = grown.map(|strain| strain * held);
        let lead = DAMPING_TIME / (1.0 + rate * DAMPING_TIME) / dt;
        let (of_slip, of_strain) = (kept * (1.0 + lead) * dt, kept * (1.0 + lead) - lead);
        Self {
            gain: stiffness / relaxation * of_slip,
            bias: strain.map(|strain| strain * of_strain / of_slip),
            friction,
        }
    }

    /// The impulse for a slip of `free` without it, which grows by `mobility` for each unit of it.
    fn impulse(&self, free: Pair, mobility: Pair, normal: f32) -> Pair {
        let (limit, give) = (self.friction * normal, (self.gain * normal).inverse_or_zero());
        if limit <= 0.0 {
            return [0.0; 2];
        }
        let at =
            |slide: f32| [0, 1].map(|axis| -(self.bias[axis] + free[axis]) / (mobility[axis] + give + slide));
        // 1/|J| is nearly linear in the extra give of sliding, so Newton's method needs few steps.
        let mut slide = 0.0;
        for _ in 0..3 {
            let (impulse, size) = (at(slide), length(at(slide)));
            if size <= limit {
                return impulse;
            }
            let slope: f32 =
                (0..2).map(|axis| impulse[axis] * impulse[axis] / (mobility[axis] + give + slide)).sum();
            slide += (size - limit) / limit * size * size * slope.inverse_or_zero();
        }
        at(slide).map(|part| part * (limit * length(at(slide)).inverse_or_zero()).at_most(1.0))
    }

    /// The impulse on the vehicle and the wheel's new spin. `free` is the velocity of the hub over the ground without that impulse.
    pub fn roll(&self, wheel: Rolling, free: Pair, mobility: Pair, normal: f32) -> (Pair, f32) {
        let Rolling { momentum, inertia, brake, radius } = wheel;
        let locked = self.impulse(free, mobility, normal);
        let unbraked = momentum - locked[0] * radius;
        if unbraked.abs() <= brake {
            return (locked, 0.0);
        }
        let momentum = momentum - brake.copysign(unbraked);
        let (slip, yielding) =
            (free[0] - radius * momentum / inertia, mobility[0] + radius * radius / inertia);
        let impulse = self.impulse([slip, free[1]], [yielding, mobility[1]], normal);
        (impulse, (momentum - impulse[0] * radius) / inertia)
    }
}

/// A wheel during one step.
#[derive(Clone, Copy)]
pub(super) struct Rolling {
    /// With all that the engine adds.
    momentum: f32,
    inertia: f32,
    /// The most that can be taken from that.
    brake: f32,
    radius: f32,
}

impl Rolling {
    pub fn new(shaft: Shaft, spin: f32, radius: f32, dt: f32) -> Self {
        let Shaft { inertia, torque, brake } = shaft;
        Self { momentum: inertia * spin + torque * dt, inertia, brake: brake * dt, radius }
    }

    /// Its new spin, off the ground.
    pub fn freely(self) -> f32 {
        (self.momentum.abs() - self.brake).positive_part().copysign(self.momentum) / self.inertia
    }
}
