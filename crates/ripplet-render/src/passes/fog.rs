//! Height fog, which every pass that makes light applies.

use super::Sight;
use crate::gpu::Graph;

/// Visibility is the distance that leaves 5% of the contrast, and this is -ln 0.05.
const DEPTH_AT_VISIBILITY: f32 = 2.9957;

ripplet_compute::layout! {
    struct Mist {
        /// Its extinction at its level, in 1/m.
        density: f32,
        /// One over its scale height, and the eye's height over that level in those.
        thinning: f32,
        eye: f32,
    }
}

ripplet_compute::shader!("fog.wgsl", layouts[Mist]);

pub(crate) fn send(graph: &mut Graph, sight: &Sight, fog: Option<ripplet_scene::Fog>) {
    let (density, thinning) =
        fog.map_or((0.0, 0.0), |fog| (DEPTH_AT_VISIBILITY / fog.visibility, fog.height.recip()));
    graph.resources.write(
        "mist",
        &[Mist { density, thinning, eye: (sight.view.eye.y - fog.map_or(0.0, |fog| fog.level)) * thinning }],
    );
}
