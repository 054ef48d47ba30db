//! What islands need to know of a contact or a joint, in a record small enough to scan.

use super::RigidBody;
use ripplet_compute::{LANES, Real, set_lanes};

ripplet_compute::shader!("link.wgsl", constants [EASY_MASS_RATIO, MOST_LOAD]);

/// The mass ratio that the longest substep carries. Stiffness grows as the square of the substeps.
const EASY_MASS_RATIO: f32 = 24.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Link {
    pub bodies: [u32; 2],
    pub dynamic: [bool; 2],
    /// Whether an end is asleep, and whether one is a kinematic body on the move or a motor runs.
    pub wakes: bool,
    pub stirs: bool,
    /// Its constraints: the patches of a contact, or one for a joint. With none, it links nothing.
    pub parts: u32,
    /// Only for contacts: the most points in a patch.
    pub points: u8,
    /// Only for joints.
    pub is_plain_ball: bool,
    pub may_break: bool,
    /// How many times finer than the longest substep it must be solved, whatever the rest of its island does.
    pub refinement: f32,
    /// How far its load makes it give, over the square of the substep, as a multiple of what it may.
    pub strain: f32,
}

impl Link {
    #[inline(always)]
    pub(super) fn between(bodies: [u32; 2], [a, b]: [&RigidBody; 2], parts: usize, strain: f32) -> Self {
        let (light, heavy) = (a.mass.at_most(b.mass), a.mass.at_least(b.mass));
        let is_hard = light > 0.0 && heavy > EASY_MASS_RATIO * light;
        let is_active = (a.may_move() || b.may_move()) && heavy > 0.0 && parts > 0;
        Self {
            bodies,
            dynamic: [a.is_dynamic(), b.is_dynamic()],
            wakes: is_active && (a.rest.is_asleep() || b.rest.is_asleep()),
            stirs: [a, b].iter().any(|body| !body.is_dynamic() && body.may_move()),
            parts: if is_active { parts as u32 } else { 0 },
            refinement: if is_hard { (heavy / (EASY_MASS_RATIO * light)).sqrt().at_most(16.0) } else { 1.0 },
            strain,
            ..Self::default()
        }
    }

    /// An end that is dynamic.
    #[inline]
    pub fn member(&self) -> u32 {
        self.bodies[usize::from(!self.dynamic[0])]
    }
}

/// Those of the near pairs, during a step.
#[derive(Default)]
pub(crate) struct Links {
    all: Vec<Link>,
    /// A bit for each pair that has patches. The other links are stale.
    written: Vec<u16>,
}

impl Links {
    /// Makes room for so many pairs, and cuts them into runs of `size` batches.
    pub(super) fn blocks(
        &mut self,
        pairs: usize,
        size: usize,
    ) -> impl Iterator<Item = (&mut [Link], &mut [u16])> {
        self.all.resize(pairs, Link::default());
        self.written.resize(pairs.div_ceil(LANES), 0);
        self.all.chunks_mut(size * LANES).zip(self.written.chunks_mut(size))
    }

    pub(super) fn by_pair(&self) -> &[Link] {
        &self.all
    }

    /// Visits those that link something, each after the index of its pair.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(u32, &Link)) {
        for ((links, &written), first) in self.all.chunks(LANES).zip(&self.written).zip((0..).step_by(LANES))
        {
            for lane in set_lanes(written, LANES).filter(|&lane| links[lane].parts > 0) {
                visit(first + lane as u32, &links[lane]);
            }
        }
    }

    /// Whether a pair links its bodies.
    pub fn holds(&self, pair: usize) -> bool {
        self.written.get(pair / LANES).is_some_and(|bits| bits >> (pair % LANES) & 1 == 1)
            && self.all[pair].parts > 0
    }

    pub(super) fn drop_part(&mut self, pair: usize) {
        self.all[pair].parts -= 1;
    }
}

/// The share of the way to a new load that a smoothed one goes in `dt`. It follows over a quarter of a second, so that an
/// impact does not count as a load.
#[inline(always)]
pub(super) fn smoothing(dt: f32) -> f32 {
    dt / (0.25 + dt)
}

/// The most that a load counts for.
pub(super) const MOST_LOAD: f32 = 1e12;
