//! The choices of method that all liquids of a world share.

use crate::World;
use serde::{Deserialize, Serialize};

/// What keeps the liquid from being compressed. All push on bodies and deformables both ways.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PressureSolver {
    /// Divergence-free SPH: one solve for the divergence, and one for the density.
    #[default]
    Dfsph,
    /// Position-based: every iteration measures the density afresh, where the particles are heading.
    Pbf,
    /// The variational staggered projection: a Poisson equation on the pairs of particles.
    Projection,
}

/// How particles find their neighbours. It changes the speed, never the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NeighbourSearch {
    /// A uniform grid that stores only the cells that are occupied.
    #[default]
    HashedGrid,
    /// A radix tree of Morton codes, rebuilt in every substep.
    LinearBvh,
}

impl World {
    /// Chooses the pressure solver of all liquids.
    pub fn set_pressure_solver(&mut self, solver: PressureSolver) {
        self.state.liquid.solver = solver;
    }

    /// Chooses how particles find their neighbours.
    pub fn set_neighbour_search(&mut self, search: NeighbourSearch) {
        self.state.liquid.search = search;
    }
}
