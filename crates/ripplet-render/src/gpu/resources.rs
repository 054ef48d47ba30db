//! The buffers, textures and samplers of a renderer, by their names in the shaders.

use super::Slot;
use crate::error::{RenderError, Result};
use ripplet_compute::gpu::Layout;
use std::collections::HashMap;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

pub(crate) struct Resources {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub(super) buffers: HashMap<&'static str, wgpu::Buffer>,
    pub(super) samplers: HashMap<&'static str, wgpu::Sampler>,
    textures: HashMap<&'static str, wgpu::Texture>,
    /// The first buffer that was too large.
    fault: Option<RenderError>,
}

impl Resources {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let (linear, mipmap_filter) = (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear);
        let smooth = wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() };
        let samplers = [
            (
                "around",
                wgpu::SamplerDescriptor {
                    address_mode_u: wgpu::AddressMode::Repeat,
                    mipmap_filter,
                    ..smooth.clone()
                },
            ),
            (
                "nearer",
                wgpu::SamplerDescriptor {
                    compare: Some(wgpu::CompareFunction::GreaterEqual),
                    ..smooth.clone()
                },
            ),
            ("bilinear", smooth),
        ];
        let samplers = samplers
            .into_iter()
            .map(|(name, description)| (name, device.create_sampler(&description)))
            .collect();
        Self { device, queue, buffers: HashMap::new(), samplers, textures: HashMap::new(), fault: None }
    }

    pub fn take_fault(&mut self) -> Result<()> {
        self.fault.take().map_or(Ok(()), Err)
    }

    /// In bytes.
    pub fn largest_buffer(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into()) & !255
    }

    /// Makes room in a buffer. It returns true if that lost what it held.
    pub fn reserve(&mut self, name: &'static str, bytes: usize) -> bool {
        let (bytes, limit) = (bytes as u64, self.largest_buffer());
        if bytes > limit {
            let problem = format!(
                "binds at most {} MiB, and `{name}` needs {} MiB",
                limit >> 20,
                bytes.div_ceil(1 << 20)
            );
            self.fault.get_or_insert(RenderError::Adapter(problem));
        }
        let is_short = bytes <= limit && self.buffers.get(name).is_none_or(|buffer| buffer.size() < bytes);
        if is_short {
            let usage = BufferUsages::STORAGE
                | BufferUsages::UNIFORM
                | BufferUsages::INDEX
                | BufferUsages::INDIRECT
                | BufferUsages::COPY_DST;
            let size = (bytes + bytes / 8 + 1).next_multiple_of(256).min(limit);
            let description =
                wgpu::BufferDescriptor { label: Some(name), size, usage, mapped_at_creation: false };
            self.buffers.insert(name, self.device.create_buffer(&description));
        }
        is_short
    }

    pub fn write<T: Layout>(&mut self, name: &'static str, items: &[T]) {
        self.update(name, items, 0);
    }

    /// The first `unchanged` items are as they were written last.
    pub fn update<T: Layout>(&mut self, name: &'static str, items: &[T], unchanged: usize) {
        let first = if self.reserve(name, 4 * T::STRIDE * items.len().max(1)) { 0 } else { unchanged };
        if self.fault.is_none() {
            let mut words = vec![0; T::STRIDE * (items.len() - first)];
            items[first..]
                .iter()
                .zip(words.chunks_mut(T::STRIDE))
                .for_each(|(item, words)| item.write(words));
            self.queue.write_buffer(
                &self.buffers[name],
                (4 * T::STRIDE * first) as u64,
                bytemuck::cast_slice(&words),
            );
        }
    }

    /// Makes a texture to draw to, unless it is there already.
    pub fn target(&mut self, name: &'static str, format: TextureFormat, [width, height]: [u32; 2]) {
        self.layered_target(name, format, [width, height, 1], 1);
    }

    pub fn layered_target(&mut self, name: &'static str, format: TextureFormat, size: [u32; 3], levels: u32) {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        self.declare(name, description(format, size, levels, wgpu::TextureDimension::D2, usage));
    }

    pub fn volume(&mut self, name: &'static str, format: TextureFormat, size: [u32; 3]) {
        self.declare(
            name,
            description(format, size, 1, wgpu::TextureDimension::D3, TextureUsages::STORAGE_BINDING),
        );
    }

    fn declare(&mut self, name: &'static str, wanted: wgpu::TextureDescriptor<'_>) {
        if self
            .textures
            .get(name)
            .is_none_or(|held| (held.size(), held.format()) != (wanted.size, wanted.format))
        {
            self.textures.insert(
                name,
                self.device.create_texture(&wgpu::TextureDescriptor { label: Some(name), ..wanted }),
            );
        }
    }

    /// A texture with these levels of detail, each half as wide as the last. It is a volume if it has any depth.
    pub fn picture(
        &self,
        format: TextureFormat,
        size: [u32; 3],
        levels: &[impl AsRef<[u8]>],
    ) -> wgpu::Texture {
        let dimension = if size[2] > 1 { wgpu::TextureDimension::D3 } else { wgpu::TextureDimension::D2 };
        let texture = self.device.create_texture(&description(
            format,
            size,
            levels.len() as u32,
            dimension,
            TextureUsages::empty(),
        ));
        for (bytes, mip_level) in levels.iter().zip(0..) {
            let size = texture.size().mip_level_size(mip_level, dimension);
            let row = size.width * format.block_copy_size(None).unwrap_or(4);
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(row),
                rows_per_image: Some(size.height),
            };
            self.queue.write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
                bytes.as_ref(),
                layout,
                size,
            );
        }
        texture
    }

    pub fn adopt(&mut self, name: &'static str, texture: wgpu::Texture) {
        self.textures.insert(name, texture);
    }

    pub fn forget(&mut self, name: &str) {
        self.textures.remove(name);
    }

    pub fn texture(&self, name: &str) -> &wgpu::Texture {
        self.textures.get(name).unwrap_or_else(|| panic!("no pass has made `{name}`"))
    }

    pub(super) fn view(&self, Slot { name, level, layer }: Slot<'_>) -> wgpu::TextureView {
        self.texture(name).create_view(&wgpu::TextureViewDescriptor {
            dimension: layer.map(|_| wgpu::TextureViewDimension::D2),
            base_mip_level: level.unwrap_or(0),
            mip_level_count: level.map(|_| 1),
            base_array_layer: layer.unwrap_or(0),
            array_layer_count: layer.map(|_| 1),
            ..Default::default()
        })
    }
}

fn description(
    format: TextureFormat,
    [width, height, depth_or_array_layers]: [u32; 3],
    mip_level_count: u32,
    dimension: wgpu::TextureDimension,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    let size = wgpu::Extent3d { width, height, depth_or_array_layers };
    let usage = usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count,
        sample_count: 1,
        dimension,
        format,
        usage,
        view_formats: &[],
    }
}
