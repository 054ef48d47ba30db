//! Deformable objects: cloth.

mod cloth;
mod contacts;
mod description;
mod fabric;
mod solver;
mod springs;

pub use cloth::ClothView;
pub(crate) use cloth::Sheet;
pub use description::{Cloth, MAX_CLOTH_VERTICES, Pins};
pub(crate) use fabric::Fabric;
pub(crate) use solver::{ClothSolver, Vertices};
