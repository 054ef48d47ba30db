//! Soft constraints, after Erin Catto's "soft step".
//!
//! A row acts as a spring and a damper on its own effective mass m. Implicit Euler over a substep h gives
//!
//! ```text
//! Δλ = −m·(1 − leak)·(Ċ + rate·C) − leak·λ
//! ```
//!
//! so an error decays at `rate`, and a steady force F leaves C = F/(m·ω²), with ω² = rate·(1 − leak)/(leak·h).
//!
//! A tall stack or a long chain is not solved in a substep. Its slow motions see a warm-started pass and a
//! relaxing one as Ḟ + F·leak/h = −(2m/h²)·(Ċ + ½·rate·C), which damps them only if ½·rate < leak/h. That is
//! ω²·h² < 2: a stiffer row makes them ring and grow. Below that, a lower rate damps them more.

ripplet_compute::shader!("softness.wgsl");

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Softness {
    pub rate: f32,
    pub leak: f32,
}

impl Softness {
    /// A row that only stops motion, and corrects no position.
    pub const RIGID: Self = Self { rate: 0.0, leak: 0.0 };

    /// `stiffness` is ω² times the square of the `resolution`, and `rate` is in 1/s for a short substep.
    pub fn new(stiffness: f32, rate: f32, h: f32, resolution: f32) -> Self {
        let rate = rate / (1.0 + rate * h);
        let give = rate * resolution * resolution;
        Self { rate, leak: give / (give + stiffness * h) }
    }
}
