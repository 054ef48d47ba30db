//! Runs the narrow phase on the buffer `shape_pairs`.

use crate::{Pose, Vec3};
use ripplet_compute::Record;
use ripplet_compute::gpu::{Count, Fetched, Gpu, List};

ripplet_compute::layout! {
    /// Two shapes of a [`ShapeLibrary`](super::ShapeLibrary), about any origin that is near them.
    #[allow(missing_docs, reason = "the names say it all")]
    pub struct ShapePair { poses: [Pose; 2], shapes: (u32, u32), margin: f32 }

    /// As a [`Manifold`](crate::Manifold). Each point comes with its separation, and the first is a deepest.
    #[allow(missing_docs, reason = "the names say it all")]
    pub struct PairManifold { points: [Record; 4], normal: Vec3, count: u32, pair: u32 }
}

/// The manifolds that one thread groups, and how many such runs the next round joins. Their ratio is the most groups of a pair.
pub(crate) const RUN: u32 = 128;
pub(crate) const FAN_IN: u32 = 8;

/// The lists of the narrow phase.
pub struct Manifolds {
    /// One for each node of the simpler shape of each pair.
    pub probes: List,
    /// Pairs of pieces, with their `manifolds`.
    pub meetings: List,
    /// Those that are left once they are grouped. Only their places are made, for `place_of_manifold`.
    pub grouped: List,
}

impl Manifolds {
    /// Empty lists.
    pub fn new(gpu: &mut Gpu) -> Self {
        Self { probes: gpu.new_list(), meetings: gpu.new_list(), grouped: gpu.new_list() }
    }

    /// Finds those of so many pairs.
    pub fn find(&self, gpu: &mut Gpu, pairs: Count) {
        let room = self.meetings.capacity as u32;
        gpu.reserve_all(&["probe_starts", "manifold_starts"], pairs.most + 1);
        gpu.reserve("meeting_starts", self.probes.capacity + 1);
        gpu.reserve_all(&["meetings", "manifolds"], self.meetings.capacity);
        gpu.run("count_probes", pairs, ());
        gpu.scan("probe_starts", pairs, Some(&self.probes));
        gpu.run("find_meetings", &self.probes, (pairs.argument(), 0u32));
        gpu.scan("meeting_starts", &self.probes, Some(&self.meetings));
        gpu.run("find_meetings", &self.probes, (pairs.argument(), room));
        gpu.run("collide_pieces", &self.meetings, ());
        let probes = Count::from(&self.probes).argument();
        let spans =
            std::iter::successors(Some(RUN), |&span| (span < room).then(|| span.saturating_mul(FAN_IN)));
        spans.for_each(|span| gpu.run("group_runs", &self.meetings, (probes, room, span)));
        gpu.run("group_pairs", pairs, (probes, room));
        gpu.scan("manifold_starts", pairs, Some(&self.grouped));
    }

    /// As [`List::fits`], for them all.
    pub fn fit(&mut self, lengths: &Fetched) -> bool {
        self.probes.fits(lengths) & self.meetings.fits(lengths) & self.grouped.fits(lengths)
    }
}
