//! The one loop that every material is solved in, and the islands that it runs on.

mod activity;
mod islands;
mod neighbours;
mod reactions;
mod rigid_group;
mod sleep;
mod stored;
mod substeps;

pub(crate) use activity::{Activity, IndexSet, Load, Rest};
pub(crate) use islands::{Group, Islands, LONGEST_SUBSTEP};
pub(crate) use reactions::{Node, Reactions, Shares, Solids};
pub(crate) use stored::SleepCaches;
pub(crate) use substeps::Solver;
