//! Soft bodies: elastic tetrahedra, or a surface that is drawn back to its rest shape.

mod cells;
mod description;
mod matching;
mod neo_hookean;
mod stored;

pub(super) use cells::Cells;
pub use description::{SoftBody, SoftModel};
pub(super) use matching::Matching;
pub(super) use stored::{SolidCache, StoredSolid};
