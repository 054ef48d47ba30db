//! A small frame graph on wgpu.
//!
//! All the shaders are one [`Program`] with one namespace. A buffer or a texture is a global of it, with no binding, and the
//! host knows it by its name. A pass adds [jobs](Job) to the [`Graph`], naming only their entry points and targets: what each
//! reads is taken from its shader. A global whose name ends in `_out` is the same thing, bound for writing.

mod device;
mod graph;
mod job;
mod pipelines;
mod program;
mod resources;

pub(crate) use device::{FEATURES, open, read_back, watched};
pub(crate) use graph::Graph;
pub(crate) use job::{Blend, Command, Job, Run, Slot, Work};
pub(crate) use program::Program;
pub(crate) use resources::Resources;

/// The threads of a workgroup.
pub(crate) const GROUP: u32 = 64;
/// The most workgroups along one axis.
pub(crate) const WIDEST: u32 = 32_768;
