//! Gravity, drag, and the damping that leaves rigid motion alone (Müller and others 2007).

use super::Structure;
use super::vertices::Part;
use crate::Vec3;
use ripplet_compute::{Real, Sym3, Team};

ripplet_compute::shader!("damping.wgsl");

const BLOCK: usize = 4096;

/// The share of a velocity that is lost in `h` seconds at this rate.
pub(super) fn lost(rate: f32, h: f32) -> f32 {
    -libm::expm1f(-rate * h)
}

pub(super) fn accelerate(team: Team, structure: &Structure, part: &mut Part<'_>, gravity: Vec3, h: f32) {
    let (fall, lost) = (gravity * h, lost(structure.settings.drag, h));
    let chunks = part.velocities.chunks_mut(BLOCK).zip(part.received.chunks_mut(BLOCK));
    team.for_each(chunks.zip(structure.masses.chunks(BLOCK)), |((velocities, received), masses)| {
        for ((velocity, received), &mass) in velocities.iter_mut().zip(received).zip(masses) {
            if velocity.w() > 0.0 {
                let drag = velocity.xyz() * -lost;
                velocity.add(fall + drag);
                *received += drag * mass;
            }
        }
    });
}

/// The rigid motion that has the same momentum and angular momentum as some vertices. It is relative to the first
/// vertex and its velocity, so that neither place nor speed adds rounding.
#[derive(Clone, Copy)]
pub(super) struct RigidMotion {
    center: Vec3,
    inverse_inertia: Sym3,
    mean: Vec3,
    pub spin: Vec3,
}

impl RigidMotion {
    pub fn of(masses: &[f32], part: &Part<'_>) -> Self {
        let (origin, pace) = (part.positions[0].xyz(), part.velocities[0].xyz());
        let (mut mass, mut spread) = (0.0, Sym3::default());
        let [mut moment, mut momentum, mut angular] = [Vec3::ZERO; 3];
        for ((&own, position), velocity) in masses.iter().zip(part.positions).zip(&*part.velocities) {
            let (arm, motion) = (position.xyz() - origin, (velocity.xyz() - pace) * own);
            (mass, spread) = (mass + own, spread + Sym3::outer(arm).scaled(own));
            (moment, momentum, angular) =
                (moment + arm * own, momentum + motion, angular + arm.cross(motion));
        }
        let (center, mean) = (moment * mass.inverse_or_zero(), momentum * mass.inverse_or_zero());
        let spread = spread + Sym3::outer(center).scaled(-mass);
        // A straight rope has no inertia about its axis, so every axis gets a trace more.
        let trace = spread.diagonal.dot(Vec3::splat(1.000_01));
        let inertia = Sym3::from_diagonal(Vec3::splat(trace)) + spread.scaled(-1.0);
        let inverse_inertia = inertia.inverse_or_zero();
        Self { center, inverse_inertia, mean, spin: inverse_inertia * (angular - center.cross(momentum)) }
    }

    /// Gives the vertices an angular impulse, as if they were one body.
    pub fn twist(&self, part: &mut Part<'_>, impulse: Vec3) {
        let (origin, spin) = (part.positions[0].xyz(), self.inverse_inertia * impulse);
        for (position, velocity) in part.positions.iter().zip(&mut *part.velocities) {
            velocity.add(spin.cross(position.xyz() - origin - self.center));
        }
    }

    /// Takes each vertex this share of the way to it.
    pub fn damp(&self, part: &mut Part<'_>, lost: f32) {
        let (origin, pace) = (part.positions[0].xyz(), part.velocities[0].xyz());
        for (position, velocity) in part.positions.iter().zip(&mut *part.velocities) {
            if velocity.w() > 0.0 {
                let rigid = self.mean + self.spin.cross(position.xyz() - origin - self.center);
                velocity.add((rigid - (velocity.xyz() - pace)) * lost);
            }
        }
    }
}
