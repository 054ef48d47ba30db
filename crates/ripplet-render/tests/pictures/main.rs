//! Pictures whose look follows from optics and geometry. Those through wgpu are skipped without an adapter, unless
//! `RIPPLET_NEEDS_GPU` is set.

mod development;
mod light;
mod liquids;
mod models;
mod previews;
mod scale;
mod support;
mod terrain;
