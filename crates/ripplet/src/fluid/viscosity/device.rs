//! The viscous solve on a GPU. Each of its kernels takes the particles, and then the nodes if a wall moves.

use crate::solver::{DeviceReactions, Gather};
use ripplet_compute::gpu::{Gpu, GpuError};

ripplet_compute::layout! {
    /// How far the conjugate gradients have come.
    struct Descent {
        stride: f32,
        keep: f32,
        /// Σ r·z
        progress: f32,
        iterations: u32,
        /// Once it is done, and then only if it is too large.
        error: f32,
        is_done: bool,
    }
}

ripplet_compute::shader!(layouts[Descent]);

#[derive(Default)]
pub(in crate::fluid) struct DeviceViscosity {
    particles: usize,
    nodes: usize,
    /// The most iterations that a solve has lately taken.
    expected: u32,
}

impl DeviceViscosity {
    /// Finds each particle's viscosity, and gives it and the moving walls what they had in the last substep.
    pub fn begin(&mut self, gpu: &mut Gpu, reactions: &DeviceReactions, [particles, nodes]: [usize; 2]) {
        gpu.stage("viscosity");
        (self.particles, self.nodes) = (particles, nodes);
        gpu.reserve_all(&["viscous", "thickness", "gained", "directions"], particles);
        gpu.reserve("viscous_nodes", nodes);
        reactions.choose(gpu);
        gpu.run("begin_viscosity", particles, ());
        if nodes > 0 {
            reactions.gather(gpu, Gather::PushAll);
        }
        gpu.run("weigh_pairs", particles, ());
        if nodes > 0 {
            reactions.gather(gpu, Gather::Keep);
            gpu.run("weigh_nodes", nodes, ());
        }
    }

    /// Solves for the velocities at the present pressure. Returns the iterations, and the error if it is too large.
    pub fn solve(&mut self, gpu: &mut Gpu, reactions: &DeviceReactions) -> Result<(u32, f32), GpuError> {
        gpu.stage("viscosity");
        let unknowns = self.particles + self.nodes;
        let groups = unknowns.div_ceil(ripplet_compute::gpu::GROUP) as u32;
        let iterate = |gpu: &mut Gpu, is_first: bool| {
            gpu.run("multiply_viscous", unknowns, (is_first,));
            if self.nodes > 0 {
                reactions.gather(gpu, Gather::Keep);
            }
            gpu.run_groups("find_stride", 1, (groups, is_first));
            gpu.run("advance_viscous", unknowns, (is_first,));
            gpu.run_groups("judge_descent", 1, (groups, is_first));
            gpu.run("steer_viscous", unknowns, (is_first,));
        };
        reactions.choose(gpu);
        gpu.reserve_tallies(unknowns, 1);
        gpu.open_gate();
        let mut batch = 0..self.expected + 3;
        let descent = loop {
            gpu.gated(|gpu| batch.clone().for_each(|iteration| iterate(gpu, iteration == 0)));
            let descent: Descent = gpu.fetch([("descent", 1)])?[0].first();
            if descent.is_done {
                break descent;
            }
            batch = batch.end..2 * batch.end;
        };
        self.expected = descent.iterations.max(self.expected * 7 / 8);
        gpu.run("settle_drag", self.particles, (self.nodes > 0,));
        reactions.gather(gpu, Gather::PushAll);
        Ok((descent.iterations, descent.error))
    }

    /// Turns the viscous force that resists compression into pressure.
    pub fn hand_over(&self, gpu: &mut Gpu) {
        gpu.run("hand_over", self.particles, ());
        gpu.run("gain_pressure", self.particles, ());
    }
}
