//! Draws clear liquid over the lit solids.

use crate::gpu::{Graph, Job};
use crate::passes::{LIGHT, Sight};

ripplet_compute::shader!("surface.wgsl");

/// Returns the texture that it makes, if it is needed.
pub(super) fn add(graph: &mut Graph, sight: &Sight, is_needed: bool) -> Option<&'static str> {
    graph.resources.target(
        "liquid_fronts",
        wgpu::TextureFormat::Rg32Float,
        if is_needed { sight.size } else { [1, 1] },
    );
    is_needed.then(|| {
        graph.resources.target("wet_light", LIGHT, sight.size);
        graph.add(Job::screen("trace_liquid").to(["wet_light", "liquid_fronts"]));
        "wet_light"
    })
}
