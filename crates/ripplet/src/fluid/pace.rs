//! How long the liquid's substeps are, and how many iterations each gets.
//!
//! An unconverged pressure solve acts as a slightly compressible liquid, whose stiffness depends on both.
//! Changing either at every substep would shake still water, so both change only when they must.

use super::kernel::{LATTICE, ripple_speed};
use super::{Liquid, Survey};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};

/// The part of a spacing that a particle may move in a substep, relative to the walls. It is less beside a moving
/// wall, which may speed up after the substep is chosen.
const COURANT: f32 = 0.8;
const COUPLED_COURANT: f32 = 0.7;
/// The same for the speed at which pressure rattles a particle among its neighbours.
const PRESSURE_COURANT: f32 = 0.35;
/// The same for the speed of the shortest capillary wave.
const CAPILLARY_COURANT: f32 = 0.5;
/// The mean compression that a solve may leave.
pub(super) const TOLERANCE: f32 = 1e-3;
/// The same for the layer at a moving wall, beyond what the bulk leaves there.
const COUPLING_TOLERANCE: f32 = 5e-3;
/// A mean compression that no ordinary flow leaves.
const BACKLOG: f32 = 3e-3;
/// The most coupled passes in a second, and the most while the whole liquid is being crushed against a light wall.
const MOST_COUPLING_EFFORT: [f32; 2] = [30_720.0, 245_760.0];
/// The part of the last pressure that starts a density solve, and the most of a compression that the
/// solve removes. An unconverged solve rings unless carry ≤ 1/(1 + correction).
pub(super) const CARRY: f32 = 0.5;
const CORRECTION: f32 = 0.8;
pub(super) const MOST_ITERATIONS: u32 = 100;
pub(super) const MOST_DIVERGENCE_ITERATIONS: u32 = 4;
/// A few drops that strike a wall are not worth the effort that a pool on it is.
const FEWEST_PRESSED: f32 = 32.0;
const FEWEST_ITERATIONS: u32 = 3;
/// The most substeps in a step.
pub(super) const MOST_SUBSTEPS: f32 = 1000.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Pace {
    substep: f32,
    /// The survey's stirring speed, without its sudden rises.
    stirring: f32,
    has_spare_iteration: bool,
    /// The fewest iterations that the next density solve takes.
    pub iterations: u32,
    /// The fewest coupled passes in a second.
    pub coupling_effort: f32,
    has_backlog: bool,
    /// Whether it has a backlog under a pressure that neither its flow nor its weight explains.
    pub is_overfull: bool,
    /// How many there have been. It wraps.
    pub substeps: u32,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            substep: f32::INFINITY,
            stirring: 0.0,
            has_spare_iteration: false,
            iterations: FEWEST_ITERATIONS,
            coupling_effort: 0.0,
            has_backlog: false,
            is_overfull: false,
            substeps: 0,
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
    let flow = if wall_speed > 0.0 { COUPLED_COURANT } else { COURANT } * spacing
        / (survey.top_speed + wall_speed).at_least(1e-6);
    let rattle = PRESSURE_COURANT * spacing / survey.pressure_speed.at_least(falling).at_least(1e-6);
    let thickest =
        liquid.materials.iter().fold(0.0, |most, material| material.explicit_viscosity.at_least(most));
    let lightest =
        liquid.materials.iter().fold(f32::MAX, |least, material| material.fluid.density.at_most(least));
    let capillary = CAPILLARY_COURANT * spacing / (liquid.capillarity() / spacing).sqrt();
    flow.at_most(rattle).at_most(capillary).at_most(stable_viscosity(lightest, spacing, 1.0) / thickest)
}

/// How a substep undoes compression.
///
/// The expansion is new energy, and a heavy piston takes it all. Worse, its blow raises the pressure, which shortens
/// the substep, and an expansion that kept up with the substep would raise the pressure again. So neither one
/// particle nor the liquid as a whole expands faster than a part of the speed that it is stirred at. That speed
/// may rise no faster than a fall, or the blow would feed it too.
#[derive(Clone, Copy, Default)]
pub(super) struct Recovery {
    /// The part of each particle's compression.
    pub share: f32,
    /// The most for one particle, in m/s across a spacing.
    pub speed: f32,
    /// How many times below the tolerance a solve must get, so that it leaves no more than the next can undo.
    pub strictness: f32,
}

impl Recovery {
    /// The compression that counts at moving walls, from the sum of the Ċ that was left at so many particles. What the next
    /// substep cannot undo would pile up there.
    pub fn left_at_walls(&self, [sum, count]: [f32; 2], spacing: f32, h: f32) -> f32 {
        sum * h / (spacing * count.at_least(FEWEST_PRESSED)) * self.strictness
    }

    /// For a substep `h` that begins with this mean `compression` of so many particles.
    pub fn new(
        liquid: &mut Liquid,
        survey: &Survey,
        (compression, count): (f32, usize),
        [h, gravity]: [f32; 2],
    ) -> Self {
        // A nozzle under water adds its volume as compression, which must go as fast as it comes.
        let inflow = liquid.inflows().fold(0.0, |most, (_, speed)| speed.at_least(most));
        liquid.pace.stirring =
            survey.stirring_speed.at_most(liquid.pace.stirring + 9.81 * h).at_least(inflow);
        let explained = 3.0 * liquid.pace.stirring + (gravity * survey.bounds.size().length()).sqrt();
        liquid.pace.has_backlog = compression > BACKLOG;
        liquid.pace.is_overfull = liquid.pace.has_backlog && survey.pressure_speed > explained;

        let ripple = ripple_speed(liquid.spacing, liquid.capillarity());
        let speed = 0.5 * liquid.pace.stirring.at_least(ripple);
        let most = speed * h / (liquid.spacing * libm::cbrtf(count as f32));
        let share = most / compression.at_least(most / CORRECTION);
        // With a backlog, up to half of the expansion goes to clearing it.
        let undone = TOLERANCE / most * (2.0 - share / CORRECTION);
        // A solve is linear in the motion, so fast flow ends up more compressed than it foresaw.
        let strictness = undone.at_least((compression / TOLERANCE).clamp(1.0, 2.0));

        Self { share, speed: (0.25 * liquid.pace.stirring).at_least(0.5 * ripple), strictness }
    }
}

impl Pace {
    /// Whether steps could have left it so.
    pub(super) fn is_sound(&self) -> bool {
        self.substep > 0.0
            && (FEWEST_ITERATIONS..=MOST_ITERATIONS).contains(&self.iterations)
            && (0.0..=MOST_COUPLING_EFFORT[1]).contains(&self.coupling_effort)
    }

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
        let most =
            MOST_COUPLING_EFFORT[usize::from(self.has_backlog)].at_least(self.coupling_effort / (1.0 + h));
        self.coupling_effort = match excess > 1.0 {
            true => (passes as f32 / h * excess.sqrt().sqrt().at_most(2.0)).at_most(most),
            false => self.coupling_effort / (1.0 + h),
        };
    }
}
