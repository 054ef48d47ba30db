//! The one loop that every material is solved in, and the islands that it runs on.

mod activity;
#[cfg(feature = "gpu")]
mod device;
mod islands;
mod neighbours;
mod plan;
mod reactions;
mod rigid_group;
mod sleep;
mod stored;
mod substeps;

pub(crate) use activity::{Activity, IndexSet, Load, Rest};
pub(crate) use islands::{Group, Islands, LONGEST_SUBSTEP, base_substeps};
pub(crate) use plan::{Demands, Substep};
pub(crate) use reactions::{Node, Reactions, Shares, Solids};
pub(crate) use stored::SleepCaches;
pub(crate) use substeps::Solver;
#[cfg(feature = "gpu")]
pub(crate) use {
    device::{DeviceReactions, Gather},
    islands::next_refinement,
};

ripplet_compute::shader!(parts [islands::SHADER, device::SHADER]);
