//! How flat an element may become, and a barrier that keeps it from that.
//!
//! Let gᵢ be the gradient of the barycentric weight of corner i. The height of that corner is hᵢ = 1/|gᵢ|.
//! Moving corner j by d changes gᵢ by -gⱼ (gᵢ·d), so ∂hᵢ/∂xⱼ = hᵢ³ (gᵢ·gⱼ) gᵢ, and ∂V/∂xⱼ = V gⱼ.
//!
//! A measure q with limit l costs (c - q)² / (q - l) once it is under a comfortable value c. With
//! u = (c - l) / (q - l), the slope of that is 1 - u² and its curvature is 2u² / (q - l).

use super::FACES;
use crate::Vec3;
use ripplet_compute::Real;

/// As a share of the volume in the lattice.
const VOLUME: Range = Range { least: 0.21, comfortable: 0.5 };
/// As a share of the cell that was asked for.
const LEAST_HEIGHT: f32 = 0.255;
/// In the lattice's own cells, whose lowest element has a height of 0.577.
const HEIGHT: Range = Range { least: 0.365, comfortable: 0.5 };

pub(super) struct Measures {
    pub volume: f32,
    /// Negative if the element is inside out.
    pub heights: [f32; 4],
    gradients: [Vec3; 4],
}

impl Measures {
    pub fn of(corners: [Vec3; 4]) -> Self {
        let inward = FACES.map(|[a, b, c]| (corners[c] - corners[a]).cross(corners[b] - corners[a]));
        let determinant = inward[3].dot(corners[3] - corners[0]);
        Self {
            volume: determinant / 6.0,
            heights: inward.map(|area| determinant / area.length()),
            gradients: inward.map(|area| area * (1.0 / determinant)),
        }
    }
}

#[derive(Clone, Copy)]
struct Range {
    least: f32,
    comfortable: f32,
}

impl Range {
    fn slope_and_curvature(self, value: f32) -> Option<(f32, f32)> {
        (value < self.comfortable).then(|| {
            let ratio = (self.comfortable - self.least) / (value - self.least);
            (1.0 - ratio * ratio, 2.0 * ratio * ratio / (value - self.least))
        })
    }

    /// No step goes more than half way to the limit, where the barrier's curvature is a poor guide.
    fn allows(self, before: f32, after: f32) -> bool {
        after - self.least > 0.5 * (before - self.least).at_least(1e-3) || after >= before
    }
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    height: Range,
}

impl Limits {
    /// `cell` is the size that was asked for, over the lattice's shortest spacing.
    pub fn new(cell: f32) -> Self {
        Self { height: Range { least: (LEAST_HEIGHT * cell).at_most(HEIGHT.least), ..HEIGHT } }
    }

    /// Visits each barrier that acts: its measure's gradient at `corner`, its slope and its curvature.
    pub fn barriers(self, now: &Measures, full: f32, corner: usize, mut visit: impl FnMut(Vec3, f32, f32)) {
        let (share, own) = (now.volume / full, now.gradients[corner]);
        if let Some((slope, curvature)) = VOLUME.slope_and_curvature(share) {
            visit(own * share, slope, curvature);
        }
        for (height, gradient) in now.heights.into_iter().zip(now.gradients) {
            if let Some((slope, curvature)) = self.height.slope_and_curvature(height) {
                visit(gradient * (height * height * height * gradient.dot(own)), slope, curvature);
            }
        }
    }

    /// Whether an element with a `full` volume in the lattice may take this step.
    pub fn allow(self, before: &Measures, after: &Measures, full: f32) -> bool {
        VOLUME.allows(before.volume / full, after.volume / full)
            && (0..4).all(|corner| self.height.allows(before.heights[corner], after.heights[corner]))
    }
}
