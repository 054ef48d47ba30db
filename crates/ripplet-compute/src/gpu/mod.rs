//! Runs kernels on a GPU, through wgpu.
//!
//! A [`Program`] is WGSL files that share one namespace. A buffer is a global of it, with no binding, and the host knows
//! it by its name. A kernel is a function whose first argument has one of three types:
//!
//! - `Item`: it is called once for each index below the count.
//! - `Lane`: it is called for whole groups of [`GROUP`] indices, past `item_count` too, so it may use barriers.
//! - `Row`: it is called for each member of some [`Colours`], one colour after another.
//!
//! Its other arguments come from the host. No kernel adds floats atomically, so a run repeats on one device.

mod buffers;
mod colours;
mod context;
mod layout;
mod meter;
mod primitives;
mod program;
mod recorder;
#[cfg(test)]
mod tests;

pub use buffers::Fetched;
pub use colours::Colours;
pub use context::{Context, GpuError, MOST_BINDINGS, for_tests};
pub use layout::{Arguments, Layout, aligned};
pub use meter::GpuStage;
pub use primitives::{Count, List};
pub use program::{Constant, Program, Shader};
pub use recorder::Gpu;

/// The threads of a workgroup.
pub const GROUP: usize = 64;

crate::shader! {
    "math.wgsl", constants [ARCTANGENT = crate::real::ARCTANGENT], layouts [crate::Sym3, crate::Pose], parts [primitives::SHADER, colours::SHADER]
}
