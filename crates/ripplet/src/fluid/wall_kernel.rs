//! The integral γ = ∫ W dV of a kernel over a solid, for half-spaces, balls and triangles.
//!
//! Lengths here are in units of the wall kernel's radius, and W = (315/64π)·(1 − r²)³. Being a
//! polynomial in r², it needs no logarithm. The triangle form follows the semi-analytical boundaries of
//! Chang, Liu, He, Li and Wang (2020), integrated exactly.

use crate::Vec3;
use ripplet_compute::Real;
use std::f32::consts::PI;

ripplet_compute::shader!("wall_kernel.wgsl", constants [PEAK, GAUSS]);

const PEAK: f32 = 315.0 / (64.0 * PI);

/// Five Gauss points, with their weights.
const GAUSS: [[f32; 2]; 5] = [
    [-0.906_179_85, 0.236_926_88],
    [-0.538_469_3, 0.478_628_67],
    [0.0, 0.568_888_9],
    [0.538_469_3, 0.478_628_67],
    [0.906_179_85, 0.236_926_88],
];

/// γ, and the rate at which it grows towards the solid.
#[derive(Clone, Copy)]
pub(super) struct Integral<T = f32> {
    pub value: T,
    pub slope: T,
}

/// For a half-space at `distance`, which is negative inside it.
pub(super) const fn half_space(distance: f32) -> Integral {
    let z = distance.clamp(-1.0, 1.0);
    let (square, rim) = (z * z, 1.0 - z * z);
    let odd = z * (1.0 + square * (-4.0 / 3.0 + square * (6.0 / 5.0 + square * (-4.0 / 7.0 + square / 9.0))));
    Integral { value: 0.5 - 315.0 / 256.0 * odd, slope: 315.0 / 256.0 * rim * rim * rim * rim }
}

/// For a ball of `radius` whose surface is `distance` away. At range r the ball covers the area
/// A = π·r·(r − d)·(2a + d − r)/D, with D = a + d, so W·A is of degree nine and five Gauss points are exact.
pub(super) fn ball(radius: f32, distance: f32) -> Integral {
    let near = distance.positive_part().at_most(1.0);
    let (center, half) = (radius + near, 0.5 * ((near + 2.0 * radius).at_most(1.0) - near));
    let mut sum = Integral { value: 0.0, slope: 0.0 };
    for [node, weight] in GAUSS {
        let r = near + half * (1.0 + node);
        let rim = 1.0 - r * r;
        let scale = weight * half * PEAK * rim * rim * rim * PI * r / center;
        let area = (r - near) * (2.0 * radius + near - r);
        sum.value += scale * area;
        sum.slope += scale * (area / center + 2.0 * (center - r));
    }
    sum
}

/// For the triangle with these `corners` about the particle and this unit `normal`. The value is the
/// kernel's mass behind the triangle, negative if the particle is behind it, so that a closed mesh sums
/// to γ. The slope is ∫ W dA, and ∇γ = −Σ slope·normal.
///
/// The kernel's sphere cuts the plane, z away, in a disc. Each edge spans a signed wedge of that disc,
/// of angle Φ: a triangle where the edge is inside the disc, and sectors of angle Ψ elsewhere. With b the
/// edge's distance from the disc's centre and s the length along it, r² = z² + b² + s², and
///
/// ```text
/// Iₖ = ∫ rᵏ ds,   J₀ = [atan(s/b)],   Jₖ = z²·Jₖ₋₂ + b·Iₖ₋₂,   ∫ rᵏ dA = (Jₖ₊₂ + Ψ − zᵏ⁺²·Φ)/(k + 2)
/// ```
///
/// The mass behind is Ω/4π − z·Σₖ cₖ/(k + 3)·∫ rᵏ dA, for the solid angle Ω and W = Σ cₖrᵏ.
#[inline(always)]
pub(super) fn triangle<T: Real>(corners: [Vec3<T>; 3], normal: Vec3<T>) -> Integral<T> {
    let height = -corners[0].dot(normal);
    let zero = height.constant(0.0);
    // On the plane itself the angles are undefined.
    let z = height.abs().at_least(zero.constant(1e-6)).at_most(zero.constant(1.0));
    let z2 = z * z;
    let (mut wedge, mut sectors, mut seen, mut moments) = (zero, zero, zero, [zero; 4]);
    for edge in 0..3 {
        let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
        let tangent = (to - from).normalize_or_zero();
        let (b, s0, s1) = (from.dot(tangent.cross(normal)), from.dot(tangent), to.dot(tangent));
        let (b2, l2) = (b * b, b * b + z2);
        let limit = (-l2 + 1.0).positive_part().sqrt();
        let (u0, u1) = (s0.at_most(limit).at_least(-limit), s1.at_most(limit).at_least(-limit));
        let (q0, q1) = (l2 + u0 * u0, l2 + u1 * u1);
        let (r0, r1) = (q0.sqrt(), q1.sqrt());

        // Each difference of arctangents is one angle, which stays defined as b goes to zero.
        let whole = (b * (s1 - s0)).angle(b2 + s0 * s1);
        let mut j = (b * (u1 - u0)).angle(b2 + u0 * u1);
        seen += (z * b * (u1 * r0 - u0 * r1)).angle(b2 * r0 * r1 + z2 * u0 * u1);
        wedge += whole;
        sectors += whole - j;
        let (mut i, mut ends) = (u1 - u0, (u0, u1));
        for (index, moment) in moments.iter_mut().enumerate() {
            j = z2 * j + b * i;
            *moment += j;
            let k = 2.0 * (index + 1) as f32;
            ends = (ends.0 * q0, ends.1 * q1);
            i = (ends.1 - ends.0 + l2 * i * k) * (1.0 / (k + 1.0));
        }
    }
    let (mut slope, mut behind, mut power) = (zero, zero, wedge);
    for (index, coefficient) in [PEAK, -3.0 * PEAK, 3.0 * PEAK, -PEAK].into_iter().enumerate() {
        let k = 2.0 * index as f32;
        power = power * z2;
        let term = (moments[index] + sectors - power) * (coefficient / (k + 2.0));
        slope += term;
        behind += term * (1.0 / (k + 3.0));
    }
    let value = (wedge - seen - z * sectors) * (0.25 / PI) - z * behind;
    Integral { value: T::select(height.below(zero), -value, value), slope }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Shape, vec3};

    fn mesh_integral(shape: &Shape, point: Vec3) -> (f32, Vec3) {
        let mesh = shape.surface().unwrap();
        (0..mesh.triangles().len() as u32).fold((0.0, Vec3::ZERO), |(value, gradient), index| {
            let corners = mesh.corners(index).map(|corner| corner - point);
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
            let part = triangle(corners, normal);
            (value + part.value, gradient - normal * part.slope)
        })
    }

    /// The midpoint rule for γ and its gradient over a solid, which `place` maps the unit cube onto.
    /// It returns the offset from the particle and the Jacobian.
    fn brute_force(place: impl Fn(Vec3) -> (Vec3, f32)) -> (f32, Vec3) {
        const CELLS: usize = 100;
        let (mut value, mut gradient, cell) = (0.0, [0.0; 3], 1.0 / CELLS as f32);
        for index in 0..CELLS * CELLS * CELLS {
            let middle =
                [index, index / CELLS, index / CELLS / CELLS].map(|n| ((n % CELLS) as f32 + 0.5) * cell);
            let (offset, jacobian) = place(middle.into());
            let rim = (1.0 - offset.length_squared()).positive_part();
            let scale = PEAK * rim * rim * jacobian * cell * cell * cell;
            value += f64::from(scale * rim);
            (0..3).for_each(|axis| gradient[axis] += f64::from(6.0 * scale * offset[axis]));
        }
        (value as f32, gradient.map(|sum| sum as f32).into())
    }

    #[test]
    fn triangles_of_a_box_match_direct_integration_at_faces_edges_and_corners() {
        let shape = Shape::cuboid([1.2, 0.4, 8.0]).unwrap();
        for point in [vec3(0.0, 0.5, 0.0), vec3(0.6, 0.4, 0.0), vec3(0.8, 0.3, 4.1), vec3(0.6, 0.22, 4.0)] {
            let (value, gradient) = mesh_integral(&shape, point);
            let half = vec3(0.6, 0.2, 4.0);
            let low = (-half - point).max(Vec3::splat(-1.0));
            let size = (half - point).min(Vec3::splat(1.0)) - low;
            let expected = brute_force(|at| (low + at.scale(size), size.x * size.y * size.z));
            assert!((value - expected.0).abs() < 2e-4, "{point:?}: {value} against {}", expected.0);
            assert!(
                (gradient - expected.1).length() < 1e-3,
                "{point:?}: {gradient:?} against {:?}",
                expected.1
            );
        }
    }

    #[test]
    fn a_wide_box_is_a_half_space_and_its_inside_is_the_complement() {
        let shape = Shape::cuboid([50.0, 50.0, 50.0]).unwrap();
        for distance in [0.001, 0.25, 0.5, 0.9] {
            let (outside, gradient) = mesh_integral(&shape, vec3(3.0, 25.0 + distance, 3.0));
            assert!((outside - half_space(distance).value).abs() < 2e-5);
            assert!((gradient.y + half_space(distance).slope).abs() < 2e-5);
        }
        // Seven eighths of the kernel lie outside a corner.
        assert!((mesh_integral(&shape, Vec3::splat(24.999)).0 + 0.875).abs() < 2e-3);
    }

    #[test]
    fn a_ball_matches_direct_integration() {
        for (radius, distance) in [(0.3, 0.1), (2.0, 0.4), (500.0, 0.3)] {
            // Discs across the line to the ball's centre.
            let depth = (1.0 - distance).at_most(2.0 * radius);
            let expected = brute_force(|at| {
                let rim = (at.x * depth * (2.0 * radius - at.x * depth)).sqrt().at_most(1.0);
                (vec3(distance + at.x * depth, at.y * rim, 0.0), depth * 2.0 * PI * at.y * rim * rim)
            });
            let integral = ball(radius, distance);
            assert!(
                (integral.value - expected.0).abs() < 1e-3 && (integral.slope - expected.1.x).abs() < 3e-3
            );
        }
    }
}
