//! The light that a lens spreads: the picture is halved again and again, and the levels are mixed on the way back up.

use super::{LIGHT, Sight};
use crate::gpu::{Graph, Job, Slot};

/// The rows of the last level, at least.
const COARSEST: u32 = 8;

ripplet_compute::shader!("bloom.wgsl");

/// It makes the first level of `bloom`.
pub(crate) fn add(graph: &mut Graph, sight: &Sight, light: &'static str) {
    let [width, height] = sight.size.map(|side| (side / 2).max(2));
    let levels = (width.min(height) / COARSEST).max(1).ilog2() + 2;
    ["halvings", "bloom"]
        .into_iter()
        .for_each(|name| graph.resources.layered_target(name, LIGHT, [width, height, 1], levels));
    let halving = |level: u32| Slot::level("halvings", level);
    for level in 0..levels {
        let finer = level.checked_sub(1).map_or(light.into(), halving);
        graph.add(Job::screen("halve").reading("source", finer).to([halving(level)]));
    }
    for level in (0..levels - 1).rev() {
        let coarser = if level + 2 == levels { halving(level + 1) } else { Slot::level("bloom", level + 1) };
        graph.add(
            Job::screen("spread")
                .reading("source", halving(level))
                .reading("bloom", coarser)
                .to([Slot::level("bloom", level)]),
        );
    }
}
