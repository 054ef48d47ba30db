//! Ambient occlusion.

use super::Sight;
use crate::gpu::{Graph, Job};

/// In diagonals of the action.
const RADIUS: f32 = 0.06;

ripplet_compute::shader!("occlusion.wgsl", constants[RADIUS]);

pub(crate) fn add(graph: &mut Graph, sight: &Sight) {
    ["raw_openness", "openness"]
        .into_iter()
        .for_each(|name| graph.resources.target(name, wgpu::TextureFormat::R8Unorm, sight.size));
    graph.add(Job::screen("find_horizons").to(["raw_openness"]));
    graph.add(Job::screen("blur_openness").reading("source", "raw_openness").to(["openness"]));
}
