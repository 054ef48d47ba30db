//! Rows in colours, for kernels that write the nodes of their rows.
//!
//! A large colour is a dispatch of its own. A run of small ones is one dispatch of one group, with barriers between them.

use super::{Arguments, Count, GROUP, Gpu, GpuError};
use crate::{Colouring, NO_NODE};

/// The rounds that the first colouring is given, and the most in one dispatch.
const FIRST_ROUNDS: u32 = 16;
const MOST_ROUNDS: u32 = 64;
/// The colours that a node keeps a bit for. Beyond them it keeps only its highest.
const MASKED: u32 = 64;
/// The most rows for which one group is quicker than another dispatch.
const FEW_ROWS: u32 = 2 * GROUP as u32;

crate::shader!("../colour.wgsl", constants[MASKED]);

/// Rows of which no two of one colour share a node.
pub struct Colours {
    owner: &'static str,
    /// Where each colour starts, and where the last ends.
    starts: Vec<u32>,
    /// The rounds of the colouring that is under way, or that the next is expected to need.
    rounds: u32,
}

impl Colours {
    /// With no rows. `owner` names its buffers.
    pub fn new(owner: &'static str) -> Self {
        Self { owner, starts: vec![0], rounds: FIRST_ROUNDS }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    fn choose(&self, gpu: &mut Gpu) {
        gpu.choose(&["colour_starts", "colour_order"], self.owner);
    }

    /// Colours rows on the host, as [`Colouring::build`] does. That takes fewer colours, so it suits rows that stay.
    pub fn upload<const N: usize>(
        &mut self,
        gpu: &mut Gpu,
        nodes: usize,
        count: usize,
        nodes_of: impl Fn(usize) -> [u32; N],
    ) {
        let (mut colouring, mut order) = (Colouring::default(), Vec::<u32>::new());
        colouring.build(nodes, count, nodes_of);
        self.starts.truncate(1);
        for colour in colouring.colours() {
            order.extend(
                colouring.batches()[colour.clone()].as_flattened().iter().filter(|&&row| row != NO_NODE),
            );
            self.starts.push(order.len() as u32);
        }
        self.choose(gpu);
        gpu.write("colour_order", order);
        gpu.write("colour_starts", self.starts.iter().copied());
    }

    /// Makes room for a kernel to call `ask_colour` for so many rows.
    pub fn reserve(gpu: &mut Gpu, rows: usize) {
        gpu.reserve_all(&["colour_requests", "colour_of"], rows);
    }

    /// Starts to colour the rows that have asked. [`Self::finish`] follows once their number is known.
    pub fn begin(&mut self, gpu: &mut Gpu, rows: impl Into<Count>, nodes: usize) {
        gpu.clear("colour_nodes", nodes);
        gpu.clear("colour_sizes", (1 + MASKED + self.rounds) as usize);
        run_rounds(gpu, rows.into(), 0..self.rounds);
    }

    /// What to [fetch](Gpu::fetch) for [`Self::finish`].
    pub fn sizes(&self) -> (&'static str, usize) {
        ("colour_sizes", (1 + MASKED + self.rounds) as usize)
    }

    /// Runs more rounds if it must, and puts the rows in the order of their colours.
    pub fn finish(
        &mut self,
        gpu: &mut Gpu,
        rows: Count,
        length: usize,
        mut sizes: super::Fetched,
    ) -> Result<(), GpuError> {
        while (sizes.items::<u32>().skip(1).sum::<u32>() as usize) < length {
            let more = self.rounds..2 * self.rounds;
            gpu.write_at("colour_sizes", self.sizes().1, more.clone().map(|_| 0));
            self.rounds = more.end;
            run_rounds(gpu, rows, more);
            [sizes] = gpu.fetch([self.sizes()])?;
        }
        let last_round: u32 = sizes.first();
        self.rounds = last_round + last_round / 4 + 4;
        self.starts.truncate(1);
        sizes.items::<u32>().skip(1).for_each(|size| self.starts.push(self.rows() as u32 + size));
        while self.starts.len() > 1 && self.starts[self.starts.len() - 2] == length as u32 {
            self.starts.pop();
        }
        if length > 0 {
            self.choose(gpu);
            gpu.write("colour_starts", self.starts.iter().copied());
            gpu.reserve("colour_order", length);
            gpu.run("order_by_colour", length, ());
        }
        Ok(())
    }

    /// Runs a kernel of rows on every colour in turn.
    pub fn sweep(&self, gpu: &mut Gpu, kernel: &str, arguments: impl Arguments) {
        self.choose(gpu);
        let (few, colours, mut first) = (FEW_ROWS, self.starts.len() - 1, 0);
        let size = |colour: usize| self.starts[colour + 1] - self.starts[colour];
        while first < colours {
            let small =
                (first..colours).take(MOST_ROUNDS as usize).take_while(|&colour| size(colour) <= few).count();
            let (end, threads) =
                if small > 0 { (first + small, GROUP) } else { (first + 1, size(first) as usize) };
            let share = (self.starts[end] - self.starts[first]) as f32 / self.rows() as f32;
            gpu.dispatch(kernel, threads.into(), [first as u32, end as u32], share, &arguments);
            first = end;
        }
    }
}

fn run_rounds(gpu: &mut Gpu, rows: Count, rounds: std::ops::Range<u32>) {
    let is_small = rows.most <= 4 * FEW_ROWS as usize;
    let (threads, run) = if is_small { (GROUP, MOST_ROUNDS) } else { (rows.most, 1) };
    for first in rounds.clone().step_by(run as usize) {
        gpu.run("colour_rows", threads, (rows.argument(), first, rounds.end.min(first + run)));
    }
}
