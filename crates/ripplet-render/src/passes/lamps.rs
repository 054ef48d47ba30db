//! Point lights. The view is cut into clusters, and each has a bit for every lamp that reaches it.

use super::Sight;
use crate::gpu::{GROUP, Graph, Job, Work};
use ripplet::Vec3;
use std::f32::consts::PI;

/// Across, down and in depth.
const CLUSTERS: [u32; 3] = [16, 9, 24];
/// A lamp ends where it would light white to this share of the exposure.
const FAINTEST: f32 = 1e-3;

ripplet_compute::layout! {
    struct Lamp { position: Vec3, range: f32, intensity: Vec3, words: u32 }
}

ripplet_compute::shader!("lamps.wgsl", constants [GROUP, ACROSS = CLUSTERS[0], DOWN = CLUSTERS[1], SLICES = CLUSTERS[2]], layouts [Lamp]);

pub(crate) fn add(graph: &mut Graph, sight: &Sight, lamps: &[ripplet_scene::Lamp], exposure: f32) {
    let words = lamps.len().div_ceil(32);
    let lamp = |lamp: &ripplet_scene::Lamp| {
        let intensity = lamp.intensity * exposure;
        Lamp {
            position: lamp.position - sight.view.eye,
            range: (intensity.max_element() / (PI * FAINTEST)).sqrt(),
            intensity,
            words: words as u32,
        }
    };
    graph.resources.write("lamps", &lamps.iter().map(lamp).collect::<Vec<_>>());
    let threads = words * CLUSTERS.iter().product::<u32>() as usize;
    graph.resources.reserve("clusters", 4 * threads);
    if threads > 0 {
        graph.add(Job::new(&["fill_clusters"], Work::Threads(threads)).given(&[lamps.len() as f32]));
    }
}
