//! Chooses the length of a substep, and the effort spent in it.

use crate::soft::Effort;
use ripplet_compute::Real;

/// How much longer than its rigid bodies ask for a wet group's substep may be. Rounds make up for it.
const MOST_RIGID_STRETCH: f32 = 4.0;

/// The length of a substep, and the effort spent in it.
#[derive(Clone, Copy)]
pub(crate) struct Substep {
    pub h: f32,
    /// Since the step began.
    pub elapsed: f32,
    /// Turns the last substep's impulses into this one's.
    pub rescale: f32,
    /// Contacts and joints are as stiff as if substeps were this long.
    pub resolution: f32,
    /// Passes over deformables, joints, contacts and the particles that touch them.
    pub passes: u32,
    /// The over-relaxation of deformables, and of the liquid on them.
    pub relaxation: f32,
}

/// What the materials of a group ask for.
pub(crate) struct Demands {
    /// The longest substep for its bodies, and whether they have contacts or joints.
    pub rigid: f32,
    pub has_constraints: bool,
    /// The longest for its liquid, and that liquid's coupled passes in a second.
    pub liquid: Option<(f32, f32)>,
    /// The longest for its deformables.
    pub soft: f32,
    pub soft_effort: Effort,
}

impl Substep {
    /// The passes in one iteration of the pressure. The `planned` iterations share them all.
    pub fn rounds(&self, iteration: u32, planned: u32) -> u32 {
        (self.passes * (iteration + 1) / planned - self.passes * iteration / planned).max(1)
    }
}

impl Demands {
    pub fn plan(self, [dt, remaining, last_h]: [f32; 3]) -> Substep {
        let Self { rigid, has_constraints, liquid, soft, soft_effort } = self;
        let longest =
            liquid.map_or(rigid, |(longest, _)| longest.at_most(rigid * MOST_RIGID_STRETCH)).at_most(soft);
        // Equal parts of what remains, so that no substep is a sliver. The last takes exactly the rest.
        let h = remaining / (remaining / longest - 0.01).ceil().at_least(1.0);

        let stretch = if has_constraints { h / rigid } else { 1.0 };
        let coupling = liquid.map_or(0.0, |(_, effort)| effort * h);
        let wanted = soft_effort.passes(h).at_least(coupling).at_least(stretch * stretch);
        let passes = (wanted - 0.1).ceil().at_least(1.0);
        // Over-relaxation multiplies the reach of a pass by ω/(2 − ω), but leaves (ω − 1)ⁿ of the roughest
        // error after n passes. This keeps that near e⁻⁴, or e⁻⁶ where every pressure iteration stirs it up
        // again. It also hides the rounding of n, which would be a jolt.
        let settling = if liquid.is_some() { 3.0 } else { 2.0 };
        let reach = (wanted * wanted / (settling * passes)).at_least(1.0);
        let relaxation = 2.0 * reach / (1.0 + reach);
        Substep {
            h,
            elapsed: dt - remaining,
            rescale: h / last_h,
            resolution: rigid.at_most(h),
            passes: passes as u32,
            relaxation,
        }
    }
}
