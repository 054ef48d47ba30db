//! Soft bodies: elastic tetrahedra, or a surface that is drawn back to its rest shape.

mod cells;
mod description;
mod matching;
mod neo_hookean;
mod stored;

pub(super) use cells::Cells;
#[cfg(feature = "gpu")]
pub(super) use cells::device::DeviceCell;
pub use description::{SoftBody, SoftModel};
pub(super) use matching::Matching;
pub(super) use stored::{SolidCache, StoredSolid};

ripplet_compute::shader!(parts [cells::SHADER, neo_hookean::SHADER, matching::SHADER]);
