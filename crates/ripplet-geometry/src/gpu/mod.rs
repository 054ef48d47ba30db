//! The host's side of the geometry kernels. It is internal to Ripplet, and may change in any release.

mod finder;
mod library;
mod narrow;
#[cfg(test)]
mod tests;

use crate::{Aabb, Vec3};
pub use finder::{BoxTree, PairFinder};
pub use library::ShapeLibrary;
pub(crate) use narrow::{FAN_IN, RUN};
pub use narrow::{Manifolds, PairManifold, ShapePair};

ripplet_compute::layout!(impl Aabb { min: Vec3, max: Vec3 });

/// All the kernels of this crate.
pub const SHADERS: ripplet_compute::gpu::Shader = SHADER;

ripplet_compute::shader! {
    layouts [Aabb, ShapePair, PairManifold],
    parts [library::SHADER, crate::broad::SHADER, crate::closest::SHADER, crate::gjk::SHADER, crate::shape::SHADER, crate::narrow::SHADER]
}
