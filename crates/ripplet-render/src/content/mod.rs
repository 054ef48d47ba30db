//! What there is to draw, as the shaders take it. Every position that goes to the device is relative to the eye.

mod cast;
mod coats;
mod images;
mod lists;
mod meshes;

pub(crate) use cast::{Cast, Piece, Pieces};
pub(crate) use coats::{Coats, Finish};
pub(crate) use images::{Pixels, decode, halves};
pub(crate) use lists::DrawLists;
pub(crate) use meshes::Meshes;

ripplet_compute::shader!(parts [coats::SHADER, meshes::SHADER, cast::SHADER]);
