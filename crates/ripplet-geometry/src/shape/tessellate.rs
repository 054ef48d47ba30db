//! Flat-faced stand-ins for curved shapes.

use crate::{TriangleMesh, Vec3, vec3};
use std::f64::consts::{FRAC_PI_2, TAU};

const SIDES: u32 = 48;
/// Rings from an equator to a pole.
const RINGS: u32 = SIDES / 4;

fn ring(radius: f64, y: f64) -> impl Iterator<Item = Vec3> {
    (0..SIDES).map(move |side| {
        // Half a step round, so that a face and not an edge looks along each axis.
        let (sin, cos) = libm::sincos(TAU * (f64::from(side) + 0.5) / f64::from(SIDES));
        vec3((radius * cos) as f32, y as f32, (radius * sin) as f32)
    })
}

/// A prism along y with the volume of the cylinder.
pub(super) fn cylinder(radius: f32, length: f32) -> TriangleMesh {
    let step = TAU / f64::from(SIDES);
    let (radius, half) = (f64::from(radius) * (step / libm::sin(step)).sqrt(), 0.5 * length);
    closed(ring(radius, (-half).into()).chain(ring(radius, half.into())).collect(), half)
}

/// Rings of vertices on a capsule, or on a sphere if `length` is zero.
pub(super) fn capsule(radius: f32, length: f32) -> TriangleMesh {
    let latitude = |step: u32, side: f64| {
        let (sin, cos) = libm::sincos(FRAC_PI_2 * f64::from(step) / f64::from(RINGS));
        ring(f64::from(radius) * cos, side * (f64::from(radius) * sin + 0.5 * f64::from(length)))
    };
    let lower = (0..RINGS).rev().flat_map(|step| latitude(step, -1.0));
    let upper = (u32::from(length == 0.0)..RINGS).flat_map(|step| latitude(step, 1.0));
    closed(lower.chain(upper).collect(), radius + 0.5 * length)
}

/// Joins rings, from the lowest up, and closes them at two poles this far from the origin.
fn closed(mut vertices: Vec<Vec3>, height: f32) -> TriangleMesh {
    let (bottom, pole) = (vertices.len() as u32, Vec3::Y * height);
    vertices.extend([-pole, pole]);

    let (top, last_ring) = (bottom + 1, bottom - SIDES);
    let mut triangles = Vec::new();
    for (side, next) in (0..SIDES).map(|side| (side, (side + 1) % SIDES)) {
        triangles.extend([[bottom, side, next], [top, last_ring + next, last_ring + side]]);
        for first in (0..last_ring).step_by(SIDES as usize) {
            let (a, b) = (first + side, first + next);
            triangles.extend([[a, a + SIDES, b + SIDES], [a, b + SIDES, b]]);
        }
    }
    TriangleMesh::from_clean(vertices, triangles, true)
}
