//! Pressure and surface height at a point. Both work where a wall cuts off the particles around it.

use super::particles::Particles;
use crate::{Vec3, vec3};
use ripplet_compute::{Real, Sym3};

/// In spacings.
const PRESSURE_RADIUS: f32 = 4.5;
const COLUMN_RADIUS: f32 = 2.5;
/// A point further than this from every particle is in the air, and so is a gap this tall.
const GAP: f32 = 1.25;
/// A particle at a wall reads high, and the fit to the others reads low there, so it counts a little.
const TRUST_AT_WALL: f32 = 0.04;

fn bell(offset: Vec3, radius: f32) -> f32 {
    let falloff = (1.0 - offset.length_squared() / (radius * radius)).positive_part();
    falloff * falloff
}

/// Fits a linear field to the nearby particles by weighted least squares, so it extrapolates to a wall.
pub(super) fn pressure(particles: &Particles, fluid: usize, point: Vec3, spacing: f32) -> f32 {
    let (mut total, mut center, mut mean, mut wet) = (0.0, Vec3::ZERO, 0.0, false);
    let (mut spread, mut moment) = (Sym3::default(), Vec3::ZERO);
    for index in (0..particles.len()).filter(|&index| usize::from(particles.materials[index]) == fluid) {
        let (offset, pressure) = ((particles.positions[index] - point) / spacing, particles.pressures[index]);
        let weight =
            bell(offset, PRESSURE_RADIUS) * if particles.at_wall[index] { TRUST_AT_WALL } else { 1.0 };
        if weight > 0.0 {
            wet |= offset.length() < GAP;
            total += weight;
            center += offset * weight;
            mean += pressure * weight;
            spread = spread + Sym3::outer(offset).scaled(weight);
            moment += offset * (pressure * weight);
        }
    }
    if !wet {
        return 0.0;
    }
    let (center, mean) = (center / total, mean / total);
    // The small diagonal keeps the slope finite across a film one particle thick.
    let covariance = spread.scaled(1.0 / total)
        + Sym3::outer(center).scaled(-1.0)
        + Sym3::from_diagonal(Vec3::splat(0.01));
    let slope = covariance.inverse_or_zero() * (moment / total - center * mean);
    (mean - slope.dot(center)).positive_part()
}

/// The height in spacings above the point, and the weight, of a particle in the column through it.
type Sample = (f32, f32);

pub(crate) fn height(particles: impl Iterator<Item = Vec3>, point: Vec3, spacing: f32) -> Option<f32> {
    let sample = |offset: Vec3| (offset.y, bell(vec3(offset.x, 0.0, offset.z), COLUMN_RADIUS));
    let mut column: Vec<Sample> = particles
        .map(|position| sample((position - point) / spacing))
        .filter(|(_, weight)| *weight > 0.0)
        .collect();
    column.sort_by(|a, b| a.0.total_cmp(&b.0));

    let weight = |stack: &[Sample]| stack.iter().map(|sample| sample.1).sum::<f32>();
    // A single particle weighs at most one, and a full layer about six.
    let stacks = column.chunk_by(|below, above| above.0 - below.0 < GAP).filter(|stack| weight(stack) > 1.0);
    let around = stacks.clone().find(|stack| stack[0].0 < GAP && stack[stack.len() - 1].0 > -GAP);
    let stack = around.or_else(|| stacks.max_by(|a, b| weight(a).total_cmp(&weight(b))))?;
    Some(point.y + surface(stack) * spacing)
}

/// Where the smoothed weight per height falls to half of its mean in the stack. On a lattice that is
/// exactly half a spacing above the top layer.
fn surface(stack: &[Sample]) -> f32 {
    const STEP: f32 = 0.05;
    let density = |y: f32| {
        let near = stack[stack.partition_point(|sample| sample.0 < y - 1.0)..]
            .iter()
            .take_while(|sample| sample.0 < y + 1.0);
        near.map(|(height, weight)| weight * (1.0 - (height - y).abs())).sum::<f32>()
    };
    let total: f32 = stack.iter().map(|sample| sample.1).sum();
    let half = 0.5 * stack.iter().map(|&(y, weight)| weight * density(y)).sum::<f32>() / total;
    let (bottom, top) = (stack[0].0, stack[stack.len() - 1].0 + 1.0);
    let heights = (1..=((top - bottom) / STEP) as u32).map(|step| top - step as f32 * STEP);
    let Some(inside) = heights.into_iter().find(|&y| density(y) >= half) else { return bottom + 0.5 };
    inside + STEP * (density(inside) - half) * (density(inside) - density(inside + STEP)).inverse_or_zero()
}
