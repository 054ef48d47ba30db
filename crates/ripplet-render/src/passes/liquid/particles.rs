//! Draws particles as spheres or ellipsoids, each by rays through one square.

use super::NO_MEDIUM;
use crate::gpu::{Graph, Job, Work};
use crate::passes::solids::G_BUFFER;

ripplet_compute::shader!("particles.wgsl", constants[NO_MEDIUM]);

pub(super) fn add(graph: &mut Graph, count: usize) {
    graph.add(
        Job::new(&["place_particle", "store_particle"], Work::Vertices(6 * count as u32, 1)).to(G_BUFFER),
    );
}

pub(super) fn shadows(count: usize) -> Job {
    Job::new(&["place_particle", "cast_particle_shadow"], Work::Vertices(6 * count as u32, 1))
}
