//! Vertices that are caught between two bodies, such as those of a rug under a crate.
//!
//! Each of the two rows alone moves only the light vertex, so the load would take thousands of passes to get through.
//! A pinch changes both impulses by opposite amounts. That leaves the vertex alone, and is solved for the bodies' masses.

use crate::Vec3;
use ripplet_compute::Real;

ripplet_compute::shader!("pinch.wgsl", constants[OPPOSITE]);

/// The cosine between two normals that are opposite enough.
pub(super) const OPPOSITE: f32 = -0.9;

/// One of the two rows.
#[derive(Clone, Copy)]
pub(super) struct Jaw {
    pub normal: Vec3,
    /// The velocity that it asks of the vertex.
    pub goal: Vec3,
    /// How far its body gives under a unit impulse, across the normal and along it.
    pub give: [f32; 2],
    pub friction: f32,
    pub impulse: Vec3,
}

impl Jaw {
    /// As much of a change of its impulse as keeps that within the cone of friction.
    fn allowed(&self, change: Vec3) -> Vec3 {
        let (wanted, normal) = (self.impulse + change, self.normal);
        let push = wanted.dot(normal).positive_part();
        normal * push + (wanted - normal * wanted.dot(normal)).clamp_length(self.friction * push)
            - self.impulse
    }
}

/// What to add to the first jaw's impulse, and take from the second's.
pub(super) fn squeeze([first, second]: [Jaw; 2]) -> Vec3 {
    let (lacking, normal) = (first.goal - second.goal, first.normal);
    let [across, along] = [0, 1].map(|axis| (first.give[axis] + second.give[axis]).inverse_or_zero());
    let change = first.allowed(lacking * across + normal * (lacking.dot(normal) * (along - across)));
    -second.allowed(-change)
}
