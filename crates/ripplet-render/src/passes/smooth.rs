//! Smooths the edges of a picture that has one sample in each pixel.

use super::Sight;
use super::develop::COLORS;
use crate::gpu::{Graph, Job};

ripplet_compute::shader!("smooth.wgsl");

/// Returns the texture that has the result.
pub(crate) fn add(graph: &mut Graph, sight: &Sight, colors: &'static str) -> &'static str {
    if sight.samples > 1 {
        return colors;
    }
    graph.resources.target("smoothed", COLORS, sight.pixels());
    graph.add(Job::screen("smooth_edges").reading("source", colors).to(["smoothed"]));
    "smoothed"
}
