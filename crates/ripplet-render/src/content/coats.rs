//! Materials on the device: their numbers in one buffer, and their textures in sets that are shared where they are equal.

use super::decode;
use crate::error::Result;
use crate::gpu::Graph;
use ripplet::Vec3;
use ripplet_scene::{Color, Image, Material, Texture, Wrap, linear};
use std::collections::HashMap;
use std::sync::Arc;
use wgpu::{AddressMode, FilterMode, TextureFormat};

/// Which of a material's textures hold colours.
const ARE_COLORS: [bool; 5] = [true, false, false, false, true];
/// What is fainter casts no shadow, which would be mere specks.
const FAINT: f32 = 0.15;

ripplet_compute::layout! {
    /// As a [`Material`]. Its layers follow it.
    struct Coat {
        color: Vec3,
        opacity: f32,
        glow: Vec3,
        cutoff: f32,
        /// Of its texture of colours.
        mean: Vec3,
        /// Copies of a texture in a unit of length.
        density: f32,
        metallic: f32,
        roughness: f32,
        /// Zero without a texture of normals.
        relief: f32,
        occlusion: f32,
        has_maps: bool,
        is_blended: bool,
        is_thin: bool,
        layers: u32,
        above: f32,
    }
}

ripplet_compute::shader!("coats.wgsl", layouts[Coat]);

/// What drawing needs to know of a coat.
#[derive(Clone, Copy)]
pub(crate) struct Finish {
    pub coat: u32,
    pub maps: usize,
    pub is_blended: bool,
    pub casts_shadow: bool,
}

type Sampling = ([AddressMode; 2], bool);
/// An image, and whether it holds colours. The null one is white.
type ImageKey = (*const Image, bool);

#[derive(Default)]
pub(crate) struct Coats {
    coats: Vec<Coat>,
    images: HashMap<ImageKey, (wgpu::TextureView, Vec3)>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
    sets: HashMap<[(ImageKey, Sampling); 5], usize>,
}

impl Coats {
    /// `color` is for a material that has none.
    pub fn add(
        &mut self,
        graph: &mut Graph,
        material: &Material,
        color: Color,
        is_thin: bool,
    ) -> Result<Finish> {
        let coat = self.push(graph, material, color)?;
        self.coats[coat].is_thin = is_thin;
        let maps = self
            .set(graph, std::array::from_fn(|slot| (material.textures[slot].as_ref(), ARE_COLORS[slot])))?;
        Ok(Finish {
            coat: coat as u32,
            maps,
            is_blended: material.is_blended,
            casts_shadow: material.opacity > FAINT,
        })
    }

    /// For terrain, whose set has the colours of each layer.
    pub fn add_layered(&mut self, graph: &mut Graph, material: &Material, color: Color) -> Result<Finish> {
        let (coat, mut textures) = (self.push(graph, material, color)?, [(None, true); 5]);
        textures[0].0 = material.textures[0].as_ref();
        for ((above, layer), slot) in material.layers.iter().zip(&mut textures[1..4]) {
            let own = self.push(graph, layer, color)?;
            (self.coats[own].above, slot.0) = (*above, layer.textures[0].as_ref());
            self.coats[coat].layers += 1;
        }
        Ok(Finish {
            coat: coat as u32,
            maps: self.set(graph, textures)?,
            is_blended: false,
            casts_shadow: true,
        })
    }

    pub fn send(&self, graph: &mut Graph) {
        graph.resources.write("coats", &self.coats);
    }

    fn push(&mut self, graph: &Graph, material: &Material, color: Color) -> Result<usize> {
        let &Material { opacity, glow, cutoff, metallic, roughness, occlusion, is_blended, .. } = material;
        let mean = self.image(graph, material.textures[0].as_ref(), true)?.1;
        self.coats.push(Coat {
            color: material.color.unwrap_or(linear(color)),
            opacity,
            glow,
            cutoff,
            mean,
            density: material.tile.recip(),
            metallic,
            roughness,
            relief: material.textures[2].as_ref().map_or(0.0, |_| material.relief),
            occlusion,
            has_maps: material.textures.iter().any(Option::is_some),
            is_blended,
            is_thin: false,
            layers: 0,
            above: 0.0,
        });
        Ok(self.coats.len() - 1)
    }

    /// With its mean colour.
    fn image(
        &mut self,
        graph: &Graph,
        texture: Option<&Texture>,
        is_srgb: bool,
    ) -> Result<(wgpu::TextureView, Vec3)> {
        let key = key_of(texture, is_srgb).0;
        if let Some(known) = self.images.get(&key) {
            return Ok(known.clone());
        }
        let white = || Ok(super::Pixels { size: [1, 1], values: vec![[1.0; 4]] });
        let pixels = texture.map_or_else(white, |texture| decode(&texture.image, is_srgb))?;
        let levels = pixels.levels(graph.resources.device.limits().max_texture_dimension_2d);
        let ([width, height], [red, green, blue, _]) = (levels[0].size, levels[levels.len() - 1].values[0]);
        let format = if is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
        let bytes: Vec<_> = levels.iter().map(|level| level.bytes(is_srgb)).collect();
        let view =
            graph.resources.picture(format, [width, height, 1], &bytes).create_view(&Default::default());
        Ok(self.images.entry(key).or_insert((view, [red, green, blue].into())).clone())
    }

    fn set(&mut self, graph: &mut Graph, textures: [(Option<&Texture>, bool); 5]) -> Result<usize> {
        let key = textures.map(|(texture, is_srgb)| key_of(texture, is_srgb));
        if let Some(&known) = self.sets.get(&key) {
            return Ok(known);
        }
        let mut maps = Vec::new();
        for ((texture, is_srgb), (_, sampling)) in textures.into_iter().zip(key) {
            let view = self.image(graph, texture, is_srgb)?.0;
            maps.push((
                view,
                self.samplers
                    .entry(sampling)
                    .or_insert_with(|| sampler(&graph.resources.device, sampling))
                    .clone(),
            ));
        }
        graph.maps.push(maps);
        Ok(*self.sets.entry(key).or_insert(graph.maps.len() - 1))
    }
}

fn key_of(texture: Option<&Texture>, is_srgb: bool) -> (ImageKey, Sampling) {
    let mode = |wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    };
    let white = ((std::ptr::null(), is_srgb), ([AddressMode::Repeat; 2], true));
    texture.map_or(white, |texture| {
        ((Arc::as_ptr(&texture.image), is_srgb), (texture.wraps.map(mode), texture.is_blocky))
    })
}

fn sampler(device: &wgpu::Device, ([address_mode_u, address_mode_v], is_blocky): Sampling) -> wgpu::Sampler {
    // Mesa 22's software driver filters wrongly with anisotropy, and may take minutes over it.
    let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if is_blocky { FilterMode::Nearest } else { FilterMode::Linear },
        min_filter: FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        anisotropy_clamp: if is_blocky || is_software { 1 } else { 8 },
        ..Default::default()
    })
}
