//! Records dispatches.
//!
//! An iteration does not ask the host whether to go on. The host records as many as it expects behind a *gate*, where every
//! dispatch is indirect, and the kernel that finds convergence closes the gate, which empties those that remain.

use super::buffers::Storage;
use super::meter::Meter;
use super::primitives::{LAUNCHES, LISTS};
use super::program::{CALL_WORDS, HEAD_WORDS};
use super::{Arguments, Context, Count, GROUP, GpuError};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// The most workgroups along one axis.
pub(super) const WIDEST: u32 = 32_768;
/// The sizes that a dispatch behind the gate may have: every one up to 16 groups, and then eight in each doubling.
pub(super) const SIZES: u32 = 168;
/// So many dispatches are sent off at once, so that the device works while the host records.
const BATCH: u32 = 128;

/// The number of the least size that has so many groups.
fn size_class(groups: u32) -> u32 {
    let doublings = groups.max(8).ilog2() - 3;
    8 * doublings + groups.div_ceil(1 << doublings)
}

#[derive(Default)]
struct Recording {
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: Option<wgpu::CommandEncoder>,
    dispatches: u32,
}

/// One user's buffers on a device, and the work that it has asked for.
pub struct Gpu {
    pub(super) context: Arc<Context>,
    pub(super) storage: Vec<Storage>,
    /// The storage that each declared buffer means now, and that of each of its owners.
    pub(super) bound: Vec<usize>,
    pub(super) owned: HashMap<(usize, &'static str), usize>,
    pub(super) allocations: u32,
    /// By the kernel and then its buffers' serials.
    pub(super) bind_groups: HashMap<Vec<u32>, wgpu::BindGroup>,
    pub(super) staging: Option<wgpu::Buffer>,
    pub(super) fault: Option<GpuError>,
    pub(super) meter: Meter,
    pub(super) lists: u32,
    /// The lock is never taken. It lets threads share a world.
    recording: Mutex<Recording>,
    is_gated: bool,
    launches: usize,
    has_run: Vec<bool>,
}

impl Gpu {
    /// With no buffers yet.
    pub fn new(context: Arc<Context>) -> Self {
        let program = context.program;
        let mut gpu = Self {
            storage: program.buffers.iter().map(|_| Storage::default()).collect(),
            bound: (0..program.buffers.len()).collect(),
            owned: HashMap::new(),
            allocations: 0,
            bind_groups: HashMap::new(),
            staging: None,
            fault: None,
            meter: Meter::default(),
            lists: 0,
            recording: Mutex::default(),
            is_gated: false,
            launches: program.buffer("launches"),
            has_run: vec![false; program.kernels.len()],
            context,
        };
        gpu.reserve("launches", LAUNCHES);
        gpu.reserve("list_lengths", LISTS);
        gpu
    }

    /// Its device.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// The first thing that went wrong. After it, nothing is run.
    pub fn check(&self) -> Result<(), GpuError> {
        self.fault.as_ref().or(self.context.fault()).map_or(Ok(()), |fault| Err(fault.clone()))
    }

    /// The kernels that it has dispatched.
    pub fn kernels_run(&self) -> impl Iterator<Item = &'static str> {
        self.context
            .program
            .kernels()
            .zip(&self.has_run)
            .filter(|(_, has_run)| **has_run)
            .map(|(kernel, _)| kernel.0)
    }

    fn recording(&mut self) -> &mut Recording {
        self.recording.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn end_pass(&mut self) {
        self.recording().pass = None;
    }

    pub(super) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        let recording = self.recording.get_mut().unwrap_or_else(PoisonError::into_inner);
        recording.pass = None;
        recording
            .encoder
            .get_or_insert_with(|| self.context.device.create_command_encoder(&Default::default()))
    }

    /// Sends off what has been recorded.
    pub fn submit(&mut self) {
        let Recording { pass, encoder, .. } = std::mem::take(self.recording());
        drop(pass);
        if let Some(encoder) = encoder.filter(|_| self.check().is_ok()) {
            self.context.queue.submit([encoder.finish()]);
        }
    }

    /// Runs a kernel of items or of lanes.
    pub fn run(&mut self, kernel: &str, count: impl Into<Count>, arguments: impl Arguments) {
        self.dispatch(kernel, count.into(), [0; 2], 1.0, &arguments);
    }

    /// Runs a kernel of lanes on so many whole groups.
    pub fn run_groups(&mut self, kernel: &str, groups: usize, arguments: impl Arguments) {
        self.run(kernel, groups * GROUP, arguments);
    }

    /// Lets the dispatches behind the gate run again.
    pub fn open_gate(&mut self) {
        self.run("open_gate", SIZES as usize, ());
    }

    /// Records work that is left out once a kernel has called `close_gate`. Its counts must be known.
    pub fn gated<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let was_gated = std::mem::replace(&mut self.is_gated, true);
        let result = work(self);
        self.is_gated = was_gated;
        result
    }

    /// `share` is how much of its buffers it is reckoned to go through.
    pub(super) fn dispatch(
        &mut self,
        name: &str,
        count: Count,
        colours: [u32; 2],
        share: f32,
        arguments: &dyn Arguments,
    ) {
        let program = self.context.program;
        let index = program.kernel(name);
        let (kernel, mut call) = (&program.kernels[index], [0; CALL_WORDS]);
        assert_eq!(arguments.pack(&mut call[HEAD_WORDS..]), kernel.argument_words, "the arguments of {name}");
        call[..HEAD_WORDS].copy_from_slice(&[
            count.most as u32,
            count.list.unwrap_or(u32::MAX),
            colours[0],
            colours[1],
        ]);
        for &(declared, _) in &kernel.buffers {
            if self.storage[self.bound[declared]].buffer.is_none() {
                self.reserve_declared(declared, 1);
            }
        }
        if count.most == 0 || self.check().is_err() {
            return;
        }
        self.has_run[index] = true;
        let moved = kernel
            .buffers
            .iter()
            .map(|&(declared, writes)| self.storage[self.bound[declared]].used << u32::from(writes));
        let stage = self.meter.stage();
        (stage.dispatches, stage.bytes) =
            (stage.dispatches + 1, stage.bytes + (moved.sum::<u64>() as f32 * share) as u64);

        // A kernel cannot be launched from a buffer that it binds.
        let groups = count.most.div_ceil(GROUP) as u32;
        let is_direct = kernel.buffers.iter().any(|used| used.0 == self.launches);
        let launch = count
            .list
            .map(|list| SIZES + list)
            .or(self.is_gated.then(|| size_class(groups)))
            .filter(|_| !is_direct);
        let (bind_group, context) = (self.bind_group(index), self.context.clone());
        let launches = self.storage[self.launches].buffer.clone();
        let pass = self.pass();
        pass.set_pipeline(&context.pipeline(index).pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.set_immediates(0, bytemuck::cast_slice(&call));
        match launch.zip(launches) {
            Some((launch, launches)) => pass.dispatch_workgroups_indirect(&launches, 16 * u64::from(launch)),
            None => pass.dispatch_workgroups(groups.min(WIDEST), groups.div_ceil(WIDEST), 1),
        }
        self.recording().dispatches += 1;
        if self.recording().dispatches == BATCH {
            self.submit();
        }
    }

    fn pass(&mut self) -> &mut wgpu::ComputePass<'static> {
        let pass = self.recording().pass.take().unwrap_or_else(|| {
            let stamps = self.meter.next_stamps(&self.context.device);
            let timestamp_writes =
                stamps.as_ref().map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(*first),
                    end_of_pass_write_index: Some(first + 1),
                });
            self.encoder()
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
                .forget_lifetime()
        });
        self.recording().pass.insert(pass)
    }

    fn bind_group(&mut self, kernel: usize) -> wgpu::BindGroup {
        let used =
            self.context.program.kernels[kernel].buffers.iter().map(|used| &self.storage[self.bound[used.0]]);
        let key = [kernel as u32].into_iter().chain(used.clone().map(|storage| storage.serial)).collect();
        let make = || {
            let buffers = used.filter_map(|storage| storage.buffer.as_ref()).zip(0..);
            let entries: Vec<_> = buffers
                .map(|(buffer, binding)| wgpu::BindGroupEntry {
                    binding,
                    resource: buffer.as_entire_binding(),
                })
                .collect();
            let layout = &self.context.pipeline(kernel).layout;
            self.context.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            })
        };
        self.bind_groups.entry(key).or_insert_with(make).clone()
    }
}
