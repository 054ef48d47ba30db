//! Runs the jobs that a result needs, and no others.

use super::pipelines::{Pipeline, Pipelines};
use super::program::Global;
use super::{Command, GROUP, Job, Program, Resources, Slot, WIDEST, Work};
use crate::error::Result;
use ripplet_compute::gpu::Layout;
use std::collections::HashMap;
use wgpu::BindingResource;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

/// A material's textures, each with its sampler.
pub(crate) type Maps = Vec<(wgpu::TextureView, wgpu::Sampler)>;

pub(crate) struct Graph {
    pub resources: Resources,
    /// What the `maps` of a run is the number of.
    pub maps: Vec<Maps>,
    program: &'static Program,
    pipelines: Pipelines,
    map_groups: HashMap<(Vec<&'static str>, usize), wgpu::BindGroup>,
    jobs: Vec<Job>,
}

impl Graph {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, program: &'static Program) -> Self {
        Self::with(Resources::new(device.clone(), queue.clone()), program, Pipelines::new(device, program))
    }

    /// An empty one, which shares this one's pipelines.
    pub fn sibling(&self) -> Self {
        Self::with(
            Resources::new(self.resources.device.clone(), self.resources.queue.clone()),
            self.program,
            self.pipelines.clone(),
        )
    }

    fn with(resources: Resources, program: &'static Program, pipelines: Pipelines) -> Self {
        Self { resources, maps: Vec::new(), program, pipelines, map_groups: HashMap::new(), jobs: Vec::new() }
    }

    pub fn add(&mut self, job: Job) {
        self.jobs.push(job);
    }

    fn globals(&self, job: &Job) -> Vec<&'static Global> {
        let mut globals: Vec<_> =
            job.entries.iter().flat_map(|entry| &self.program.entry(entry).globals).collect();
        globals.sort_by_key(|global| global.binding);
        globals.dedup_by_key(|global| global.binding);
        globals
    }

    /// Takes out the jobs that lead to what is `wanted`, in order.
    fn needed_jobs(&mut self, wanted: &[&'static str]) -> Vec<Job> {
        let (mut wanted, mut needed) = (wanted.to_vec(), Vec::new());
        while let Some(job) = self.jobs.pop() {
            let globals = self.globals(&job);
            let written = globals.iter().filter(|global| global.is_written).map(|global| &*global.name);
            let cleared = if let Work::Clear(name, _) = job.work { Some(name) } else { None };
            if job
                .targets
                .iter()
                .map(|slot| slot.name)
                .chain(written)
                .chain(cleared)
                .any(|name| wanted.contains(&name))
            {
                wanted.extend(globals.iter().map(|global| job.slot_of(&global.name).name));
                wanted.extend(job.targets.iter().map(|slot| slot.name));
                needed.push(job);
            }
        }
        needed.reverse();
        needed
    }

    /// Makes these things, and forgets all jobs. It returns the number of calls that draw or dispatch.
    pub fn run(&mut self, wanted: &[&'static str]) -> Result<usize> {
        let (jobs, mut drawn_to, mut calls) = (self.needed_jobs(wanted), Vec::new(), 0);
        self.resources.take_fault()?;
        let mut encoder = self.resources.device.create_command_encoder(&Default::default());
        for job in &jobs {
            if let Work::Clear(name, bytes) = job.work {
                encoder.clear_buffer(&self.resources.buffers[name], 0, Some(bytes));
                continue;
            }
            let pipeline = self.pipelines.of(job, &self.resources);
            let bindings = self.bind(job, &pipeline);
            match (&pipeline, &job.work) {
                (Pipeline::Compute(pipeline), &Work::Threads(threads)) => {
                    let (mut pass, groups) =
                        (encoder.begin_compute_pass(&Default::default()), (threads as u32).div_ceil(GROUP));
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, &bindings, &[]);
                    pass.dispatch_workgroups(groups.min(WIDEST), groups.div_ceil(WIDEST), 1);
                    calls += 1;
                }
                (Pipeline::Draw(pipeline), _) => {
                    let mut pass = self.begin(&mut encoder, job, &drawn_to);
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, &bindings, &[]);
                    calls += self.draw(&mut pass, job, pipeline);
                    drawn_to.extend(&job.targets);
                }
                _ => panic!("{:?} has no target", job.entries),
            }
        }
        self.resources.queue.submit([encoder.finish()]);
        Ok(calls)
    }

    fn bind(&self, job: &Job, pipeline: &Pipeline) -> wgpu::BindGroup {
        let (Resources { device, buffers, samplers, .. }, globals) = (&self.resources, self.globals(job));
        let (contents, usage) = (bytemuck::cast_slice(&job.arguments), wgpu::BufferUsages::UNIFORM);
        let arguments = device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
        let other = |name: &str| {
            let buffer = if name == "arguments" { Some(&arguments) } else { buffers.get(name) };
            buffer.map(wgpu::Buffer::as_entire_binding).or(samplers.get(name).map(BindingResource::Sampler))
        };
        let view = |global: &&Global| {
            other(&global.name).is_none().then(|| self.resources.view(job.slot_of(&global.name)))
        };
        let views: Vec<_> = globals.iter().map(view).collect();
        let entries = globals.iter().zip(&views).filter_map(|(global, view)| {
            let resource = view.as_ref().map(BindingResource::TextureView).or(other(&global.name))?;
            Some(wgpu::BindGroupEntry { binding: global.binding, resource })
        });
        let (label, entries) = (job.entries.last().copied(), entries.collect::<Vec<_>>());
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout: &pipeline.layout(0),
            entries: &entries,
        })
    }

    fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        job: &Job,
        drawn_to: &[Slot<'_>],
    ) -> wgpu::RenderPass<'a> {
        fn operations<T: Default>(keeps: bool) -> wgpu::Operations<T> {
            let load = if keeps { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(T::default()) };
            wgpu::Operations { load, store: wgpu::StoreOp::Store }
        }
        let views = job.targets.iter().map(|slot| (self.resources.view(*slot), drawn_to.contains(slot)));
        let (depth, colors): (Vec<_>, Vec<_>) =
            views.partition(|(view, _)| view.texture().format().has_depth_aspect());
        let colors = colors.iter().map(|(view, keeps)| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: operations(*keeps),
            })
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: job.entries.last().copied(),
            color_attachments: &colors.collect::<Vec<_>>(),
            depth_stencil_attachment: depth.first().map(|(view, keeps)| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(operations(*keeps)),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        })
    }

    /// Returns the number of calls.
    fn draw(&mut self, pass: &mut wgpu::RenderPass<'_>, job: &Job, pipeline: &wgpu::RenderPipeline) -> usize {
        let Work::Runs(runs) = &job.work else {
            if let Work::Vertices(vertices, instances) = job.work {
                pass.draw(0..vertices, 0..instances);
            }
            return 1;
        };
        let Resources { device, buffers, .. } = &self.resources;
        pass.set_index_buffer(buffers["indices"].slice(..), wgpu::IndexFormat::Uint32);
        for run in runs {
            if job.entries.iter().any(|entry| self.program.entry(entry).has_maps) {
                let maps = self.maps[run.maps].iter();
                let bound = maps.flat_map(|(view, sampler)| {
                    [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
                });
                let group = self.map_groups.entry((job.entries.clone(), run.maps)).or_insert_with(|| {
                    let entries: Vec<_> = bound
                        .zip(0..)
                        .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
                        .collect();
                    device.create_bind_group(&wgpu::BindGroupDescriptor {
                        label: None,
                        layout: &pipeline.get_bind_group_layout(1),
                        entries: &entries,
                    })
                });
                pass.set_bind_group(1, &*group, &[]);
            }
            let offset = 4 * Command::STRIDE as u64 * u64::from(run.commands.start);
            pass.multi_draw_indexed_indirect(&buffers["commands"], offset, run.commands.len() as u32);
        }
        runs.len()
    }
}
