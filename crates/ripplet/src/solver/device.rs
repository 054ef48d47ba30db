//! [`Reactions`](super::Reactions) on a GPU. Each *foot* of a row has a share of its own. The feet are sorted by their nodes
//! once, and after each pass every node adds up the shares of its feet in that order.

use ripplet_compute::gpu::Gpu;

/// Past so many feet, runs of them are summed first, so that no one group has a whole tank's to add.
const MANY_FEET: usize = 16_384;
const RUN: usize = 1024;
/// The most groups that take turns at the bodies.
const BODY_GROUPS: usize = 1024;

/// What becomes of a node's sum.
#[derive(Clone, Copy)]
pub(crate) enum Gather {
    /// It is left in `node_sums`.
    Keep,
    /// Vertices and dynamic bodies take it.
    Push,
    /// The other bodies note it, for their force.
    LoadStill,
    /// Both of those.
    PushAll,
}

ripplet_compute::shader! {
    "reactions.wgsl",
    constants [RUN, KEEP = Gather::Keep as u32, PUSH = Gather::Push as u32, LOAD_STILL = Gather::LoadStill as u32]
}

pub(crate) struct DeviceReactions {
    owner: &'static str,
    feet: usize,
    /// The nodes are these vertices, and then these bodies.
    vertices: usize,
    bodies: usize,
}

impl DeviceReactions {
    pub fn new(owner: &'static str) -> Self {
        Self { owner, feet: 0, vertices: 0, bodies: 0 }
    }

    /// Makes `shares` its own.
    pub fn choose(&self, gpu: &mut Gpu) {
        gpu.choose(&["foot_keys", "shares", "node_starts", "node_sums"], self.owner);
    }

    /// Makes room for a kernel to `enlist` so many feet.
    pub fn reserve(&self, gpu: &mut Gpu, feet: usize) {
        self.choose(gpu);
        gpu.reserve_all(&["foot_keys", "shares"], feet);
    }

    /// Once all the feet have enlisted.
    pub fn index(&mut self, gpu: &mut Gpu, feet: usize, [vertices, bodies]: [usize; 2]) {
        *self = Self { feet, vertices, bodies, ..*self };
        self.choose(gpu);
        gpu.reserve("node_sums", vertices + bodies);
        if feet > 0 {
            gpu.sort("foot_keys", feet, (vertices + bodies).max(1).ilog2() + 1);
            gpu.find_starts("foot_keys", feet, "node_starts", vertices + bodies);
        }
    }

    pub fn gather(&self, gpu: &mut Gpu, gather: Gather) {
        if self.feet > 0 {
            self.choose(gpu);
            let has_runs = self.feet > MANY_FEET;
            if has_runs {
                gpu.reserve("run_sums", self.feet / RUN);
                gpu.run_groups("sum_runs", self.feet / RUN, ());
            }
            let groups = self.vertices.div_ceil(ripplet_compute::gpu::GROUP) + self.bodies.min(BODY_GROUPS);
            gpu.run_groups("gather_shares", groups, (self.vertices as u32, gather as u32, has_runs));
        }
    }
}
