//! Soft constraints, after Erin Catto's "soft step".
//!
//! A row acts as a spring of angular frequency ω and damping ratio ζ on its own effective mass m.
//! Implicit Euler over a substep h turns that into the update
//!
//! ```text
//! Δλ = −m·(1 − leak)·(Ċ + rate·C) − leak·λ,   rate = ω / (2ζ + hω),   leak = 1 / (1 + hω(2ζ + hω))
//! ```

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Softness {
    pub rate: f32,
    pub leak: f32,
}

impl Softness {
    /// A row that only stops motion, and corrects no position.
    pub const RIGID: Self = Self { rate: 0.0, leak: 0.0 };

    pub fn new(hertz: f32, damping_ratio: f32, h: f32) -> Self {
        let omega = std::f32::consts::TAU * hertz;
        let damping = 2.0 * damping_ratio + h * omega;
        Self { rate: omega / damping, leak: 1.0 / (1.0 + h * omega * damping) }
    }
}
