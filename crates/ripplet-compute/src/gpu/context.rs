//! An adapter's device, and the kernels that have been compiled for it.

use super::program::{CALL_WORDS, Program};
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The most storage buffers that a kernel binds.
pub const MOST_BINDINGS: u32 = 22;

/// Why a GPU cannot go on.
#[derive(Clone, Debug, PartialEq)]
pub enum GpuError {
    /// None was found.
    NoAdapter,
    /// The adapter, and what it lacks.
    Unfit(String, String),
    /// What the driver said.
    Lost(String),
    /// A buffer could not be had.
    Memory {
        /// Its name.
        buffer: String,
        /// Its size.
        bytes: u64,
        /// The adapter's limit on one buffer, if that is the cause.
        limit: Option<u64>,
    },
}

impl fmt::Display for GpuError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoAdapter => write!(
                out,
                "no GPU adapter was found: install a Vulkan, Metal or Direct3D 12 driver (on Debian, `mesa-vulkan-drivers` \
                 has one that needs no GPU)"
            ),
            Self::Unfit(adapter, lack) => write!(out, "the GPU adapter {adapter} {lack}"),
            Self::Lost(reason) => write!(out, "the GPU device was lost: {reason}"),
            Self::Memory { buffer, bytes, limit } => {
                write!(
                    out,
                    "the GPU has too little memory: `{buffer}` needs {} MiB",
                    bytes.div_ceil(1 << 20)
                )?;
                limit.map_or(Ok(()), |limit| {
                    write!(out, ", and this adapter binds at most {} MiB", limit >> 20)
                })
            }
        }
    }
}

impl std::error::Error for GpuError {}

pub(super) struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

/// What all users of one program share.
pub struct Context {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) program: &'static Program,
    adapter: wgpu::AdapterInfo,
    pipelines: Vec<OnceLock<Pipeline>>,
    fault: Arc<OnceLock<GpuError>>,
}

/// Names the first limit that is too low.
pub(super) fn check_limits(offered: &wgpu::Limits) -> Result<(), String> {
    let needs = [
        ("storage buffers in a kernel", offered.max_storage_buffers_per_shader_stage, MOST_BINDINGS),
        ("threads in a workgroup", offered.max_compute_invocations_per_workgroup, super::GROUP as u32),
        ("workgroups along an axis", offered.max_compute_workgroups_per_dimension, super::recorder::WIDEST),
        ("bytes of workgroup memory", offered.max_compute_workgroup_storage_size, 8192),
        ("bytes of immediate data", offered.max_immediate_size, 4 * CALL_WORDS as u32),
    ];
    match needs.into_iter().find(|(_, offered, needed)| offered < needed) {
        Some((what, offered, needed)) => Err(format!("offers {offered} {what}, and {needed} are needed")),
        None => Ok(()),
    }
}

impl Context {
    /// Opens the fastest adapter. wgpu's variable `WGPU_BACKEND` narrows the choice.
    pub fn open(program: &'static Program) -> Result<Arc<Self>, GpuError> {
        let mut description = wgpu::InstanceDescriptor::new_without_display_handle();
        // The check of indirect calls would add a dispatch to each, and the kernels keep them within the limits.
        description.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(description.with_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).or(Err(GpuError::NoAdapter))?;
        let unfit = |lack: String| GpuError::Unfit(adapter.get_info().name, lack);
        check_limits(&adapter.limits()).map_err(unfit)?;
        let wanted = wgpu::DeviceDescriptor {
            required_features: wgpu::Features::IMMEDIATES
                | adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))
            .map_err(|error| unfit(format!("gave no device: {error}")))?;
        let fault = Arc::new(OnceLock::new());
        let [lost, failed] = [fault.clone(), fault.clone()];
        device.set_device_lost_callback(move |reason, message| {
            _ = lost.set(GpuError::Lost(format!("{reason:?} {message}")))
        });
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            _ = failed.set(GpuError::Lost(error.to_string()))
        }));
        let pipelines = program.kernels.iter().map(|_| OnceLock::new()).collect();
        Ok(Arc::new(Self { device, queue, program, adapter: adapter.get_info(), pipelines, fault }))
    }

    /// The one in `kept`, unless there is none or it has been lost. So kernels are compiled once in a process.
    pub fn shared(kept: &Mutex<Option<Arc<Self>>>, program: &'static Program) -> Result<Arc<Self>, GpuError> {
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        match kept.clone().filter(|context| context.fault().is_none()) {
            Some(context) => Ok(context),
            None => Ok(kept.insert(Self::open(program)?).clone()),
        }
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.adapter.name
    }

    pub(super) fn fault(&self) -> Option<&GpuError> {
        self.fault.get()
    }

    pub(super) fn pipeline(&self, index: usize) -> &Pipeline {
        self.pipelines[index].get_or_init(|| {
            let Self { device, program, .. } = self;
            let label = Some(&*program.kernels[index].name);
            let entry = |(&used, binding): (&(usize, bool), u32)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer {
                    ty: match program.buffers[used.0].is_uniform {
                        true => wgpu::BufferBindingType::Uniform,
                        false => wgpu::BufferBindingType::Storage { read_only: program.is_read_only(used) },
                    },
                    has_dynamic_offset: false,
                    min_binding_size: wgpu::BufferSize::new(program.buffers[used.0].stride as u64),
                },
                count: None,
            };
            let entries: Vec<_> = program.kernels[index].buffers.iter().zip(0..).map(entry).collect();
            let layout = device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
            let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(program.module_of(index)));
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label,
                    bind_group_layouts: &[Some(&layout)],
                    immediate_size: 4 * CALL_WORDS as u32,
                })),
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            });
            Pipeline { pipeline, layout }
        })
    }
}

/// What a test that needs a GPU has opened. Without one it says that it is skipped, or fails if `RIPPLET_NEEDS_GPU` is set.
pub fn for_tests<T>(opened: Result<T, impl fmt::Display>) -> Option<T> {
    use std::io::Write;
    let skip = |error: &_| {
        assert!(std::env::var_os("RIPPLET_NEEDS_GPU").is_none(), "{error}");
        // The test harness hides what `eprintln!` writes.
        _ = writeln!(
            std::io::stderr(),
            "SKIPPED {}: {error}",
            std::thread::current().name().unwrap_or("a test")
        );
    };
    opened.inspect_err(skip).ok()
}
