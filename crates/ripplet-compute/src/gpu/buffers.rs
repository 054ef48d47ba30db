//! The buffers of a [`Gpu`], by their names in the shaders. Each begins as zeros, and only grows.

use super::{Gpu, GpuError, Layout};
use wgpu::BufferUsages as Usage;

/// The least size of a buffer, in bytes.
const SMALLEST: u64 = 256;

#[derive(Default)]
pub(super) struct Storage {
    pub buffer: Option<wgpu::Buffer>,
    /// Which allocation it is.
    pub serial: u32,
    /// The bytes that were last asked for.
    pub used: u64,
}

/// The start of a buffer, on the host.
pub struct Fetched {
    words: Vec<u32>,
    stride: usize,
}

impl Fetched {
    /// Its elements.
    pub fn items<T: Layout>(&self) -> impl ExactSizeIterator<Item = T> + Clone {
        assert_eq!(self.stride, 4 * T::STRIDE, "a buffer is no list of {}", T::name());
        self.words.chunks(T::STRIDE).map(T::read)
    }

    /// The first.
    pub fn first<T: Layout>(&self) -> T {
        assert_eq!(self.stride, 4 * T::STRIDE, "a buffer is no {}", T::name());
        T::read(&self.words)
    }
}

impl Gpu {
    fn allocate(&mut self, name: &str, size: u64, usage: Usage) -> Option<wgpu::Buffer> {
        let device = &self.context.device;
        let scope = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(name),
            size,
            usage,
            mapped_at_creation: false,
        });
        if pollster::block_on(scope.pop()).is_some() {
            self.fault.get_or_insert(GpuError::Memory { buffer: name.into(), bytes: size, limit: None });
            return None;
        }
        Some(buffer)
    }

    fn largest_buffer(&self) -> u64 {
        let limits = self.context.device.limits();
        // Kernels count in 32 bits.
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into()) & !15
    }

    /// Makes room for `count` elements, and keeps those that are there. A failure shows at the next [`Self::fetch`].
    pub fn reserve(&mut self, name: &str, count: usize) {
        self.reserve_declared(self.context.program.buffer(name), count);
    }

    /// The same for several buffers.
    pub fn reserve_all(&mut self, names: &[&str], count: usize) {
        names.iter().for_each(|name| self.reserve(name, count));
    }

    pub(super) fn reserve_declared(&mut self, declared: usize, count: usize) {
        let (description, place) = (&self.context.program.buffers[declared], self.bound[declared]);
        let (name, bytes) =
            (&description.name, (count.max(1) as u64).saturating_mul(description.stride as u64));
        self.storage[place].used = bytes;
        let old = self.storage[place].buffer.clone();
        if old.as_ref().is_some_and(|old| old.size() >= bytes) || self.fault.is_some() {
            return;
        }
        let limit = self.largest_buffer();
        if bytes > limit {
            return self.fault = Some(GpuError::Memory { buffer: name.clone(), bytes, limit: Some(limit) });
        }
        let size =
            if old.is_some() { bytes + bytes / 4 } else { bytes }.next_multiple_of(SMALLEST).min(limit);
        let usage = Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT | Usage::COPY_SRC | Usage::COPY_DST;
        let Some(new) = self.allocate(name, size, usage) else { return };
        if let Some(old) = old {
            self.encoder().copy_buffer_to_buffer(&old, 0, &new, 0, old.size());
        }
        self.allocations += 1;
        self.storage[place] = Storage { buffer: Some(new), serial: self.allocations, used: bytes };
        self.bind_groups.clear();
    }

    /// Makes a buffer begin with these items.
    pub fn write<T: Layout>(&mut self, name: &str, items: impl IntoIterator<Item = T>) {
        let count = self.write_at(name, 0, items);
        self.reserve(name, count);
    }

    /// Writes items from place `first` on, and returns how many.
    pub fn write_at<T: Layout>(
        &mut self,
        name: &str,
        first: usize,
        items: impl IntoIterator<Item = T>,
    ) -> usize {
        let declared = self.context.program.buffer(name);
        let stride = self.context.program.buffers[declared].stride;
        assert_eq!(stride, 4 * T::STRIDE, "{name} holds no {}", T::name());
        let mut words = Vec::new();
        for item in items {
            let start = words.len();
            words.resize(start + T::STRIDE, 0);
            item.write(&mut words[start..]);
        }
        let (count, held) =
            (words.len() / T::STRIDE, self.storage[self.bound[declared]].used as usize / stride);
        self.reserve_declared(declared, held.max(first + count));
        if self.fault.is_none() && count > 0 {
            // A write overtakes whatever has not been submitted.
            self.submit();
            self.meter.stage().transferred += 4 * words.len() as u64;
            if let Some(buffer) = &self.storage[self.bound[declared]].buffer {
                self.context.queue.write_buffer(
                    buffer,
                    (first * stride) as u64,
                    bytemuck::cast_slice(&words),
                );
            }
        }
        count
    }

    /// Makes a buffer begin with `count` elements of zeros.
    pub fn clear(&mut self, name: &str, count: usize) {
        self.reserve(name, count);
        let Storage { buffer, used, .. } = &self.storage[self.bound[self.context.program.buffer(name)]];
        if let (Some(buffer), used, None) = (buffer.clone(), *used, &self.fault) {
            self.encoder().clear_buffer(&buffer, 0, Some(used));
            self.meter.stage().bytes += used;
        }
    }

    /// Waits for all work so far, and reads so many elements from the start of each buffer.
    pub fn fetch<const N: usize>(&mut self, wanted: [(&str, usize); N]) -> Result<[Fetched; N], GpuError> {
        let program = self.context.program;
        let parts = wanted.map(|(name, count)| {
            (program.buffer(name), count * program.buffers[program.buffer(name)].stride)
        });
        let size = parts.iter().map(|part| part.1 as u64).sum::<u64>().max(4);
        if self.staging.as_ref().is_none_or(|staging| staging.size() < size) {
            self.staging =
                self.allocate("read-back", size + size / 16 * 4, Usage::MAP_READ | Usage::COPY_DST);
        }
        self.check()?;
        let (staging, mut end) = (self.staging.clone().expect("it would be a fault"), 0);
        for (declared, bytes) in parts.into_iter().filter(|part| part.1 > 0) {
            if self.storage[self.bound[declared]].buffer.is_none() {
                self.reserve_declared(declared, 1);
            }
            if let Some(source) = self.storage[self.bound[declared]].buffer.clone() {
                self.encoder().copy_buffer_to_buffer(&source, 0, &staging, end, bytes as u64);
            }
            end += bytes as u64;
        }
        let stage = self.meter.stage();
        (stage.transferred, stage.waits) = (stage.transferred + end, stage.waits + 1);
        self.read_mapped(&staging, size, |mut words| {
            parts.map(|(declared, bytes)| Fetched {
                words: words.split_off(..bytes / 4).unwrap_or_default().to_vec(),
                stride: program.buffers[declared].stride,
            })
        })
    }

    pub(super) fn read_mapped<R>(
        &mut self,
        staging: &wgpu::Buffer,
        size: u64,
        read: impl FnOnce(&[u32]) -> R,
    ) -> Result<R, GpuError> {
        self.submit();
        self.check()?;
        let (sender, receiver) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, ..size, move |outcome| _ = sender.send(outcome));
        // Another thread's wait may be the one that calls back.
        let polled =
            self.context.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| error.to_string());
        let mapped = polled.and_then(|_| {
            receiver.recv().map_err(|error| error.to_string())?.map_err(|error| error.to_string())
        });
        let view = mapped.and_then(|()| staging.get_mapped_range(..size).map_err(|error| error.to_string()));
        self.check()?;
        let result = view.map(|view| read(bytemuck::cast_slice(&view)));
        staging.unmap();
        result.map_err(|reason| self.fault.insert(GpuError::Lost(reason)).clone())
    }

    /// Makes `name` mean the buffer that `target` means now.
    pub fn alias(&mut self, name: &str, target: &str) {
        let program = self.context.program;
        self.bound[program.buffer(name)] = self.bound[program.buffer(target)];
    }

    /// Exchanges the contents of two buffers.
    pub fn swap(&mut self, first: &str, second: &str) {
        let [first, second] = [first, second].map(|name| self.bound[self.context.program.buffer(name)]);
        self.storage.swap(first, second);
    }

    /// Makes these names mean the buffers of one of several owners.
    pub fn choose(&mut self, names: &[&str], owner: &'static str) {
        for declared in names.iter().map(|name| self.context.program.buffer(name)) {
            self.bound[declared] = *self.owned.entry((declared, owner)).or_insert_with(|| {
                self.storage.push(Storage::default());
                self.storage.len() - 1
            });
        }
    }

    /// The size of all its buffers.
    pub fn bytes_held(&self) -> u64 {
        self.storage.iter().filter_map(|storage| Some(storage.buffer.as_ref()?.size())).sum()
    }
}
