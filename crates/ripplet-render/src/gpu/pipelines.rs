//! Compiles a pipeline for each kind of job, when it is first needed.

use super::{Blend, Job, Program, Resources};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use wgpu::TextureFormat;

#[derive(Clone)]
pub(super) enum Pipeline {
    Draw(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

impl Pipeline {
    pub fn layout(&self, group: u32) -> wgpu::BindGroupLayout {
        match self {
            Self::Draw(pipeline) => pipeline.get_bind_group_layout(group),
            Self::Compute(pipeline) => pipeline.get_bind_group_layout(group),
        }
    }
}

type Key = (Vec<&'static str>, Vec<TextureFormat>, Blend, bool);

/// Its clones share what has been compiled.
#[derive(Clone)]
pub(super) struct Pipelines {
    module: wgpu::ShaderModule,
    known: Arc<Mutex<HashMap<Key, Pipeline>>>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, program: &Program) -> Self {
        let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(program.module.clone()));
        Self {
            module: device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            known: Arc::default(),
        }
    }

    pub fn of(&self, job: &Job, resources: &Resources) -> Pipeline {
        let formats = job.targets.iter().map(|slot| resources.texture(slot.name).format()).collect();
        let key = (job.entries.clone(), formats, job.blend, job.is_wireframe);
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(key).or_insert_with_key(|key| compile(&resources.device, &self.module, key)).clone()
    }
}

fn compile(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    (entries, formats, blend, is_wireframe): &Key,
) -> Pipeline {
    let (label, entry_point) = (entries.last().copied(), Some(entries[0]));
    let compilation_options = wgpu::PipelineCompilationOptions::default;
    if formats.is_empty() {
        let compilation_options = compilation_options();
        let description = wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module,
            entry_point,
            compilation_options,
            cache: None,
        };
        return Pipeline::Compute(device.create_compute_pipeline(&description));
    }
    let blend = (*blend == Blend::Over).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let colors = formats.iter().filter(|format| !format.has_depth_aspect());
    let targets: Vec<_> =
        colors.map(|&format| Some(wgpu::ColorTargetState { blend, ..format.into() })).collect();
    let depth_stencil =
        formats.iter().find(|format| format.has_depth_aspect()).map(|&format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        });
    let polygon_mode = if *is_wireframe { wgpu::PolygonMode::Line } else { wgpu::PolygonMode::Fill };
    Pipeline::Draw(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point,
            compilation_options: compilation_options(),
            buffers: &[],
        },
        primitive: wgpu::PrimitiveState { polygon_mode, ..Default::default() },
        depth_stencil,
        multisample: Default::default(),
        fragment: entries.get(1).map(|&entry| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: compilation_options(),
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    }))
}
