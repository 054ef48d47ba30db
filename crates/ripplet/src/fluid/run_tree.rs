//! The other neighbour search: a linear BVH whose leaves are the grid's runs of particles.

use super::grid::Grid;
use super::kernel::SUPPORT;
use crate::Aabb;
use ripplet_compute::{LANES, Team};
use ripplet_geometry::{BroadMethod, BroadPhase};
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct RunTree {
    /// The first particle of each, and how many it has.
    runs: Vec<[usize; 2]>,
    tree: BroadPhase,
}

impl RunTree {
    pub fn rebuild(&mut self, team: Team, grid: &Grid) {
        if self.tree.method() != BroadMethod::LinearBvh {
            self.tree.set_method(BroadMethod::LinearBvh);
        }
        (0..self.runs.len() as u32).for_each(|id| self.tree.remove(id));
        self.runs.clear();
        for run in (0..grid.keys.len()).step_by(LANES).flat_map(|first| grid.runs(first)) {
            let bounds = Aabb::from_points(run.clone().map(|particle| grid.position(particle)));
            self.tree.set(self.runs.len() as u32, bounds, 0.0, false);
            self.runs.push([run.start, run.len()]);
        }
        self.tree.update(team);
    }

    /// The runs that may hold a neighbour of a point in `bounds`. They are in order, so the lists are the grid's.
    pub fn runs_near(&self, bounds: Aabb) -> SmallVec<[[usize; 2]; 64]> {
        let mut near = SmallVec::new();
        self.tree.query(&bounds.expanded(SUPPORT), |id| near.push(self.runs[id as usize]));
        near
    }
}
