//! Counts the work of each stage, and times it on the device.

use super::{Gpu, GpuError};
use std::time::Duration;

/// The timestamps in one set of queries.
const STAMPS: u32 = 1024;

/// What one stage has asked of a GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GpuStage {
    /// What it does.
    pub name: &'static str,
    /// Dispatches, with those that a converged solve left empty.
    pub dispatches: u32,
    /// An estimate of the bytes that they moved: one read of each buffer that a kernel binds, and one write if it changes it.
    pub bytes: u64,
    /// Bytes sent to the device and read back from it.
    pub transferred: u64,
    /// How often the host waited for the device.
    pub waits: u32,
    /// The device's own time for it. It is zero unless stages are being timed, on an adapter that has a clock.
    pub time: Duration,
}

#[derive(Default)]
pub(super) struct Meter {
    stages: Vec<GpuStage>,
    current: usize,
    is_timing: bool,
    sets: Vec<wgpu::QuerySet>,
    /// The stage of each pair of timestamps.
    timed: Vec<usize>,
}

impl Meter {
    pub fn stage(&mut self) -> &mut GpuStage {
        if self.stages.is_empty() {
            self.stages.push(GpuStage { name: "transfer", ..GpuStage::default() });
        }
        &mut self.stages[self.current]
    }

    /// Where the times of a pass go.
    pub fn next_stamps(&mut self, device: &wgpu::Device) -> Option<(wgpu::QuerySet, u32)> {
        let first = self.is_timing.then_some(2 * self.timed.len() as u32)?;
        self.timed.push(self.current);
        if self.sets.len() <= (first / STAMPS) as usize {
            let description =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: STAMPS };
            self.sets.push(device.create_query_set(&description));
        }
        Some((self.sets[(first / STAMPS) as usize].clone(), first % STAMPS))
    }
}

impl Gpu {
    /// Counts what follows under this name.
    pub fn stage(&mut self, name: &'static str) {
        if self.meter.stage().name != name {
            let stages = &mut self.meter.stages;
            self.meter.current = stages.iter().position(|stage| stage.name == name).unwrap_or_else(|| {
                stages.push(GpuStage { name, ..GpuStage::default() });
                stages.len() - 1
            });
            if self.meter.is_timing {
                self.end_pass();
            }
        }
    }

    /// Whether stages are timed, which costs a little.
    pub fn set_timing(&mut self, is_timing: bool) {
        self.meter.is_timing =
            is_timing && self.context.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    }

    /// The stages since the last call.
    pub fn take_stages(&mut self) -> Result<Vec<GpuStage>, GpuError> {
        let timed = std::mem::take(&mut self.meter.timed);
        for (set, stages) in self.meter.sets.clone().iter().zip(timed.chunks(STAMPS as usize / 2)) {
            let (size, tick) =
                (16 * stages.len() as u64, f64::from(self.context.queue.get_timestamp_period()));
            let usages = [
                wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            ];
            let [resolved, staging] = usages.map(|usage| {
                self.context.device.create_buffer(&wgpu::BufferDescriptor {
                    label: None,
                    size,
                    usage,
                    mapped_at_creation: false,
                })
            });
            self.encoder().resolve_query_set(set, 0..2 * stages.len() as u32, &resolved, 0);
            self.encoder().copy_buffer_to_buffer(&resolved, 0, &staging, 0, size);
            let words = self.read_mapped(&staging, size, <[u32]>::to_vec)?;
            for (&stage, stamps) in stages.iter().zip(words.chunks(4)) {
                let [start, end] = [0, 2].map(|at| u64::from(stamps[at]) | u64::from(stamps[at + 1]) << 32);
                self.meter.stages[stage].time +=
                    Duration::from_nanos((end.saturating_sub(start) as f64 * tick) as u64);
            }
        }
        self.meter.current = 0;
        Ok(std::mem::take(&mut self.meter.stages))
    }
}
