//! Lights the G-buffer, and fills the rest with sky.

use super::{LIGHT, Sight};
use crate::gpu::{Graph, Job};

ripplet_compute::shader!("lighting.wgsl");

/// Returns the texture that it makes.
pub(crate) fn add(graph: &mut Graph, sight: &Sight) -> &'static str {
    graph.resources.target("solid_light", LIGHT, sight.size);
    graph.add(Job::screen("light_solids").to(["solid_light"]));
    "solid_light"
}
