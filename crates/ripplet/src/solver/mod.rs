//! The one loop that every material is solved in, and the islands that it runs on.

mod islands;
mod reactions;
mod substeps;

pub(crate) use islands::{Group, Islands};
pub(crate) use reactions::{Reactions, Shares, Solids};
pub(crate) use substeps::Solver;
