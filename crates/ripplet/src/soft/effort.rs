//! How much solving a deformable takes.
//!
//! A light, stiff material converges slowly: n passes of over-relaxed Gauss-Seidel in a substep h resolve
//! frequencies up to about n/h, and the rest shows as an extra strain of about 0.4·load·(h/n)². So the effort n/h
//! is the smaller of what resolves the material, and what keeps that strain small under the load that it really carries.

use crate::solver::Substep;
use crate::{Quat, Vec3, vec3};
use ripplet_compute::{Real, Simd, Wide};
use serde::{Deserialize, Serialize};

ripplet_compute::shader!("effort.wgsl", constants [HANDED_ON, TRUSTED]);

/// The extra strain that the most loaded element may have, as long as that is easy.
const PEAK_TOLERANCE: f32 = 5e-4;
/// The extra strain that the elements may have on average, as long as that takes no more than `MOST`.
const MEAN_TOLERANCE: f32 = 3e-3;
const MOST: f32 = 30_720.0;
/// The square of the passes for each radian of an element's own swing that leave a load at rest within 2%.
pub(super) const RESOLVED: f32 = 6.0;
/// The error that a substep may hand on to the next, as a share of that which it was given. Above a half, an
/// unconverged solve feeds its own error and rings.
const HANDED_ON: f32 = 0.4;
/// The share of their worth that a few over-relaxed passes can be trusted to reach. At 1 a loaded sheet flutters.
const TRUSTED: f32 = 0.3;
/// The rate at which a load is forgotten, in 1/s.
const FORGETTING: f32 = 0.5;
/// It is forgotten only down to this many times the present one.
const HEADROOM: f32 = 3.0;

/// F·w/L of the elements, in 1/s²: the strain that an element's force would give its own vertices in a second,
/// were nothing to oppose it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Load {
    pub peak: f32,
    pub mean: f32,
}

impl Load {
    pub const UNKNOWN: Self = Self { peak: 1e12, mean: 1e12 };

    /// The part that some batches have in the load of `count` elements.
    #[inline(always)]
    pub fn tally<S: Simd>(simd: S, count: usize, batches: usize, load: impl Fn(usize) -> Wide<S>) -> Self {
        let [mut peak, mut sum] = [Wide::splat(simd, 0.0); 2];
        for batch in 0..batches {
            let load = load(batch);
            (peak, sum) = (load.at_least(peak), sum + load);
        }
        Self { peak: peak.store().largest(), mean: sum.store().sum() / count as f32 }
    }

    pub fn join(self, other: Self) -> Self {
        Self { peak: other.peak.at_least(self.peak), mean: self.mean + other.mean }
    }

    /// Follows a rise at once, and a fall over seconds and only if it is deep. A rise of effort stiffens the material
    /// while it is loaded, so one in every swing would feed a bounce.
    pub fn follow(&mut self, now: Self, h: f32) {
        let next = |held: f32, now: f32| {
            now.at_least((HEADROOM * now).at_least(held / (1.0 + FORGETTING * h)).at_most(held))
        };
        *self = Self { peak: next(self.peak, now.peak), mean: next(self.mean, now.mean) };
    }

    /// Passes in a second, for elements whose own frequency has this square. Up to `easy` of them are easy.
    pub fn effort(self, frequency_squared: f32, easy: f32) -> f32 {
        let enough = |load: f32, tolerance: f32| (0.4 * load / tolerance).sqrt();
        let easy = enough(self.peak, PEAK_TOLERANCE).at_most(easy);
        // Where the material's own strain shows, the extra must be small beside it.
        let tolerance =
            MEAN_TOLERANCE / (1.0 + self.mean / (frequency_squared.at_least(1.0) * MEAN_TOLERANCE));
        easy.at_least(enough(self.mean, tolerance))
            .at_most((RESOLVED * frequency_squared).sqrt())
            .at_most(MOST)
    }
}

/// A rotation less the identity, by columns.
#[derive(Clone, Copy)]
pub(crate) struct Turn([Vec3; 3]);

impl Turn {
    /// None if it is too small to matter.
    pub(super) fn new(angle: Vec3) -> Option<Self> {
        let columns = || Quat::from_axis_angle(angle, angle.length()).axes();
        (1e-7..1.0)
            .contains(&angle.length_squared())
            .then(columns)
            .map(|[x, y, z]| Self([x - Vec3::X, y - Vec3::Y, z - Vec3::Z]))
    }

    /// How far it moves the tip of a vector.
    #[inline(always)]
    pub(super) fn of<T: Real>(&self, vector: Vec3<T>) -> Vec3<T> {
        let [x, y, z] = self.0;
        vec3(
            vector.x * x.x + vector.y * y.x + vector.z * z.x,
            vector.x * x.y + vector.y * y.y + vector.z * z.y,
            vector.x * x.z + vector.y * y.z + vector.z * z.z,
        )
    }
}

/// How one substep is solved.
#[derive(Clone, Copy, Default)]
pub(crate) struct Schedule {
    pub h: f32,
    /// Turns the last substep's impulses into this one's.
    pub rescale: f32,
    pub passes: u32,
    /// The over-relaxation that the passes rise to.
    pub relaxation: f32,
    /// How many plain passes they are worth.
    pub worth: f32,
    /// How a free deformable is foreseen to turn as a whole. Implicit Euler would take its forces where it has turned to,
    /// which brakes a spin, so that turn is left out of the strains, and put into the impulses that are carried.
    pub turn: Option<Turn>,
}

impl Schedule {
    pub fn of(Substep { h, rescale, passes, relaxation, .. }: Substep) -> Self {
        Self {
            h,
            rescale,
            passes,
            relaxation,
            worth: passes as f32 * relaxation / (2.0 - relaxation),
            turn: None,
        }
    }

    /// For elements whose own frequency has this square. Over-relaxing beyond Young's optimum would overshoot, and
    /// most elements are somewhat softer.
    pub(super) fn suited_to(self, frequency_squared: f32) -> Self {
        let pace = 1.0 / (1.0 + frequency_squared * self.h * self.h * 0.7);
        Self { relaxation: self.relaxation.at_most(2.0 / (1.0 + (pace * (2.0 - pace)).sqrt())), ..self }
    }

    /// The part of an element's last impulse that starts this substep.
    ///
    /// With x = ω²h² for the element alone, a plain pass removes the share `pace` = 1/(1 + x) of the smoothest error.
    /// If the passes are worth s plain ones, they leave less than 1/(1 + s·pace) of it. The more is
    /// carried, the more exactly a load at rest is held.
    #[inline(always)]
    pub(super) fn carry<T: Real>(&self, pace: T) -> T {
        ((pace * (TRUSTED * self.worth) + 1.0) * HANDED_ON).at_most(pace.constant(1.0)) * self.rescale
    }

    /// The over-relaxation of a pass, by Chebyshev's sequence (Golub and Varga 1961). Starting at its full value would
    /// first swell the roughest error, which is enough to make taut cloth flutter. The last is plain, and smooths
    /// what is left.
    pub(super) fn relaxation_of(&self, pass: u32) -> f32 {
        let rising = 1.0 + pass as f32 / (pass as f32 + 1.0);
        if pass + 1 == self.passes { 1.0 } else { rising.at_most(self.relaxation) }
    }
}
