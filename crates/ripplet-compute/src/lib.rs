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
#[doc(hidden)]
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

pub use dispatch::SimdLevel;
pub use pose::Pose;
pub use quat::Quat;
pub use symmetric::Sym3;
pub use vector::{Vec3, vec3};

#[doc(hidden)]
pub use {
    colour::{Colouring, NO_NODE},
    dispatch::{Dispatcher, Token},
    fearless_simd::Simd,
    lanes::{LANES, Lanes, Mask, Wide, set_lanes},
    real::Real,
    records::{Record, WideRecord, gather, gather_all, scatter, scatter_all, transpose_indices},
    scan::exclusive_scan,
    shared::SharedSlice,
    sort::{Keyed, RadixSorter},
    sparse::{SparseLanes, gather_at, prefetch, prefetch_bytes},
    team::{Pool, Team},
};

/// Without the feature `gpu`, a shader declares nothing.
#[cfg(not(feature = "gpu"))]
#[doc(hidden)]
#[macro_export]
macro_rules! shader {
    ($($ignored:tt)*) => {};
}
