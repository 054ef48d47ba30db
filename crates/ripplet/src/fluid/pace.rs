//! How long the liquid's substeps are, and how many iterations each gets.
//!
//! An unconverged pressure solve acts as a slightly compressible liquid, whose stiffness depends on both.
//! Changing either at every substep would shake still water, so both change only when they must.

use super::kernel::LATTICE;
use super::{Liquid, Survey};
use ripplet_compute::Real;

/// The part of a spacing that a particle may move in a substep, relative to the walls.
const COURANT: f32 = 0.6;
/// The same for the speed at which pressure rattles a particle among its neighbours.
const PRESSURE_COURANT: f32 = 0.35;
/// The mean compression that a solve may leave.
pub(super) const TOLERANCE: f32 = 1e-3;
/// The same for the layer at a moving wall, beyond what the bulk leaves there.
const COUPLING_TOLERANCE: f32 = 5e-3;
const MOST_COUPLING_EFFORT: f32 = 30_720.0;
pub(super) const MOST_ITERATIONS: u32 = 100;
const FEWEST_ITERATIONS: u32 = 3;
/// The most substeps in a step.
pub(super) const MOST_SUBSTEPS: f32 = 1000.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    substep: f32,
    has_spare_iteration: bool,
    /// The fewest iterations that the next density solve takes.
    pub iterations: u32,
    /// The fewest coupled passes in a second.
    pub coupling_effort: f32,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            substep: f32::INFINITY,
            has_spare_iteration: false,
            iterations: FEWEST_ITERATIONS,
            coupling_effort: 0.0,
        }
    }
}

/// The viscosity in Pa s at which one substep takes a particle of this density to its neighbours' velocity.
pub(super) fn stable_viscosity(density: f32, spacing: f32, h: f32) -> f32 {
    density * spacing * spacing * LATTICE.second_moment / (6.0 * h)
}

/// The longest substep that is safe.
pub(super) fn safe_substep(liquid: &Liquid, survey: &Survey, wall_speed: f32, gravity: f32) -> f32 {
    let spacing = liquid.spacing;
    // Water that is about to fall, or to feel its weight, has neither speed nor pressure yet.
    let falling = (4.0 * gravity * spacing).sqrt();
    let flow = COURANT * spacing / (survey.top_speed + wall_speed).at_least(1e-6);
    let rattle = PRESSURE_COURANT * spacing / survey.pressure_speed.at_least(falling).at_least(1e-6);
    let thickest = liquid.materials.iter().fold(0.0, |most, material| material.viscosity.at_least(most));
    let lightest = liquid.materials.iter().fold(f32::MAX, |least, material| material.density.at_most(least));
    flow.at_most(rattle).at_most(stable_viscosity(lightest, spacing, 1.0) / thickest)
}

impl Pace {
    pub(super) fn substep_within(&mut self, safe: f32) -> f32 {
        if safe < self.substep || safe > 1.2 * self.substep {
            self.substep = 0.95 * safe;
        }
        self.substep
    }

    /// Whether a solve may stop after `iteration`, which found a mean compression of `residual`.
    pub(super) fn is_enough(&mut self, iteration: u32, residual: f32) -> bool {
        if iteration + 1 == self.iterations {
            self.has_spare_iteration = residual < 0.7 * TOLERANCE;
        }
        let enough = iteration >= MOST_ITERATIONS || (iteration >= self.iterations && residual <= TOLERANCE);
        if enough && iteration > self.iterations {
            self.iterations += 1;
        } else if enough && self.has_spare_iteration {
            self.iterations = (self.iterations - 1).max(FEWEST_ITERATIONS);
        }
        enough
    }

    /// After a substep `h` whose `passes` left this `compression` at moving walls. The effort rises within
    /// a few substeps, and falls back over a second or so.
    pub(super) fn adapt_coupling(&mut self, compression: f32, passes: u32, h: f32) {
        let excess = compression / COUPLING_TOLERANCE;
        self.coupling_effort = match excess > 1.0 {
            true => (passes as f32 / h * excess.sqrt().sqrt().at_most(2.0)).at_most(MOST_COUPLING_EFFORT),
            false => self.coupling_effort / (1.0 + h),
        };
    }
}
