//! Deformables: cloth, ropes and soft bodies. They share their vertices, contacts and attachments, and
//! differ in the model that holds the vertices together.

mod air;
mod attachment;
mod batch;
mod cloth;
mod constraint;
mod contact;
mod damping;
mod deformable;
#[cfg(feature = "gpu")]
mod device;
mod edit;
mod effort;
mod leash;
mod model;
mod rope;
mod settings;
mod skin;
mod solid;
mod solver;
mod stored;
mod structure;
mod tiles;
mod vertices;
mod view;

pub use air::Air;
pub(crate) use air::rope_drag;
pub use attachment::Anchor;
pub(crate) use attachment::Partner;
pub use cloth::Cloth;
pub use constraint::{Constraint, ConstraintRows};
pub(crate) use deformable::Deformable;
#[cfg(feature = "gpu")]
pub(crate) use device::DeviceSoft;
pub(crate) use effort::Schedule;
pub use rope::Rope;
pub use settings::{MAX_VERTICES, Pins};
pub use solid::{SoftBody, SoftModel};
pub(crate) use solver::Effort;
pub(crate) use solver::{Member, SoftSolver};
pub(crate) use stored::{DeformableCache, StoredDeformable};
pub(crate) use structure::{Kind, Structure};
pub(crate) use vertices::Vertices;
pub use view::DeformableView;

ripplet_compute::shader! {
    parts [
        device::SHADER, effort::SHADER, damping::SHADER, air::SHADER, leash::SHADER, cloth::SHADER, solid::SHADER, rope::SHADER, contact::SHADER,
    ]
}
