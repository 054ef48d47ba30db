//! The three angles between a joint's frames.
//!
//! The turn from the first frame to the second is a twist about x and then a swing that leans x by θ. The
//! angles are the twist, and the y and z parts of the swing's rotation vector. In the frame half way through
//! the swing their rates are the three parts of the relative angular velocity, times factors that are one
//! for small θ: 1/cos(θ/2) for the twist, and (θ/2)/sin(θ/2) across the swing.

use crate::{Quat, Vec3, vec3};
use ripplet_compute::Real;
use std::f32::consts::TAU;

pub(super) struct Turn<T> {
    pub angles: Vec3<T>,
    /// The frame half way through the swing, in the world.
    pub halfway: Quat<T>,
    /// cos(θ/2)
    pub alignment: T,
}

impl<T: Real> Turn<T> {
    /// The twist is given the number of whole turns that brings it nearest to `last_twist`.
    #[inline(always)]
    pub fn between(first: Quat<T>, second: Quat<T>, last_twist: T) -> Self {
        let Quat { xyz: Vec3 { x, y, z }, w } = first.inverse() * second;
        let zero = w.constant(0.0);
        let cosine = (w * w + x * x).sqrt().at_least(zero + 1e-6);
        let swing = vec3(zero, y * w - z * x, z * w + y * x) / cosine;
        let (sine, twist) = (swing.length(), x.angle(w) * 2.0);
        // Adding 1.5·2²³ and taking it away again rounds to a whole number.
        let turns = ((last_twist - twist) * (1.0 / TAU) + 12_582_912.0) - 12_582_912.0;
        let swung = swing * T::select(sine.above(zero + 1e-3), sine.angle(cosine) * 2.0 / sine, zero + 2.0);
        Self {
            angles: vec3(twist + turns * TAU, swung.y, swung.z),
            halfway: first * Quat { xyz: swing, w: cosine + 1.0 }.normalize(),
            alignment: cosine,
        }
    }
}
