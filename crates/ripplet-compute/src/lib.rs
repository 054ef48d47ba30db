//! Lanes, vector types and parallel stages for the Ripplet physics engine.
//!
//! The vector types ([`Vec3`], [`Quat`], [`Sym3`], [`Pose`]) and [`SimdLevel`] are public API.
//! Everything else is internal to Ripplet and may change in any release.
//!
//! Every operation here gives the same bits on every platform, SIMD level and thread count.

mod colour;
mod crew;
mod dispatch;
#[cfg(feature = "gpu")]
pub mod gpu;
mod lanes;
mod pose;
mod quat;
mod real;
mod records;
mod scan;
mod serial;
mod shared;
mod sort;
mod sparse;
mod symmetric;
mod team;
mod vector;

pub use colour::{Colouring, NO_NODE};
#[doc(hidden)]
pub use dispatch::Token;
pub use dispatch::{Dispatcher, SimdLevel};
pub use fearless_simd::Simd;
pub use lanes::{LANES, Lanes, Mask, Wide, set_lanes};
pub use pose::Pose;
pub use quat::Quat;
pub use real::Real;
pub use records::{Record, WideRecord, gather, gather_all, scatter, scatter_all, transpose_indices};
pub use scan::exclusive_scan;
pub use shared::SharedSlice;
pub use sort::{Keyed, RadixSorter};
pub use sparse::{SparseLanes, gather_at, prefetch, prefetch_bytes};
pub use symmetric::Sym3;
pub use team::{Pool, Team};
pub use vector::{Vec3, vec3};

/// Without the feature `gpu`, a shader declares nothing.
#[cfg(not(feature = "gpu"))]
#[macro_export]
macro_rules! shader {
    ($($ignored:tt)*) => {};
}
