//! What clear liquid does to the sunlight behind it.

use crate::gpu::{Graph, Job};
use crate::passes::lens::LIQUID_LENS;
use crate::passes::{LIGHT, Sight};

const MAPS: [&str; 2] = ["liquid_spans", "liquid_depths"];

ripplet_compute::shader!("shade.wgsl", constants[LIQUID_LENS]);

pub(super) fn add(graph: &mut Graph, sight: &Sight, is_needed: bool) {
    let side = if is_needed { (sight.size[0] / 2).clamp(128, 1024) } else { 1 };
    MAPS.into_iter().for_each(|name| graph.resources.target(name, LIGHT, [side; 2]));
    if is_needed {
        graph.add(Job::screen("shine_through_liquid").to(MAPS));
    }
}
