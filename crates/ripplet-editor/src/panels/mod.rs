//! The smaller parts of the window.

pub(crate) mod baking;
pub(crate) mod gallery;
pub(crate) mod plots;
pub(crate) mod source;
pub(crate) mod timings;
pub(crate) mod transport;
