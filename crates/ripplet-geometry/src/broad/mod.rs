//! The broad phase: which fattened boxes overlap. Every method gives the same pairs.

mod found;
mod grid;
mod incremental;
mod lattice;
mod linear;
mod octree;
mod sorted;
mod sweep;
mod twigs;

pub use octree::{Octree, OctreeCell};

use crate::{Aabb, Vec3};
use found::Found;
use incremental::Incremental;
use ripplet_compute::Team;
use serde::{Deserialize, Serialize};
use sorted::Rebuilt;

ripplet_compute::shader!("pairs.wgsl", parts [linear::SHADER, grid::SHADER, octree::SHADER]);

/// A fat box may be this many times as long as a new one would be. A bullet that has stopped sheds its own.
const LOOSEST: f32 = 4.0;

/// How a [`BroadPhase`] finds its pairs. It changes the speed, never the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BroadMethod {
    /// A tree that is refitted, and searched only for the boxes that moved. The rest start anew
    /// whenever one box moves.
    #[default]
    IncrementalBvh,
    /// A radix tree of Morton codes.
    LinearBvh,
    /// A sweep along the longest axis, in columns across the other two.
    SweepAndPrune,
    /// A hash table of equal cells.
    HashedGrid,
    /// A compressed [`Octree`].
    Octree,
}

impl BroadMethod {
    /// Every one, with the default first.
    pub const ALL: &[Self] =
        &[Self::IncrementalBvh, Self::LinearBvh, Self::SweepAndPrune, Self::HashedGrid, Self::Octree];
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a world has one")]
enum Finder {
    Incremental(Incremental),
    Linear(Rebuilt<linear::LinearBvh>),
    Sweep(Rebuilt<sweep::Columns>),
    Grid(Rebuilt<grid::HashedGrid>),
    Octree(Rebuilt<Octree>),
}

macro_rules! each_finder {
    ($finder:expr, $name:ident => $body:expr) => {
        match $finder {
            Finder::Incremental($name) => $body,
            Finder::Linear($name) => $body,
            Finder::Sweep($name) => $body,
            Finder::Grid($name) => $body,
            Finder::Octree($name) => $body,
        }
    };
}

/// Every id's fat box, which is empty for an id not in use.
#[derive(Clone, Debug, Default)]
struct Boxes {
    fat: Vec<Aabb>,
    flags: Vec<Flags>,
    /// The ids that have changed since the last update.
    moved: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Flags {
    is_dynamic: bool,
    has_moved: bool,
}

/// Keeps the list of overlapping pairs among boxes that move. Ids are small and dense.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct BroadPhase {
    boxes: Boxes,
    method: BroadMethod,
    finder: Finder,
    found: Found,
    pairs: Vec<[u32; 2]>,
    spare: Vec<[u32; 2]>,
}

impl Default for BroadPhase {
    fn default() -> Self {
        let (boxes, method, found, pairs, spare) = Default::default();
        Self { boxes, method, finder: Finder::Incremental(Incremental::default()), found, pairs, spare }
    }
}

impl BroadPhase {
    /// How it finds its pairs.
    pub fn method(&self) -> BroadMethod {
        self.method
    }

    /// Changes the method, and keeps the boxes. Queries find nothing until the next update.
    pub fn set_method(&mut self, method: BroadMethod) {
        self.method = method;
        self.finder = match method {
            BroadMethod::IncrementalBvh => Finder::Incremental(Incremental::default()),
            BroadMethod::LinearBvh => Finder::Linear(Rebuilt::default()),
            BroadMethod::SweepAndPrune => Finder::Sweep(Rebuilt::default()),
            BroadMethod::HashedGrid => Finder::Grid(Rebuilt::default()),
            BroadMethod::Octree => Finder::Octree(Rebuilt::default()),
        };
        self.translate(Vec3::ZERO);
    }

    /// Inserts `id`, or refattens its box by `slack` if `tight` has left it or has become far smaller.
    /// A box that is not finite overlaps nothing.
    #[inline]
    pub fn set(&mut self, id: u32, tight: Aabb, slack: f32, dynamic: bool) {
        if !self.holds(id, tight, slack, dynamic) {
            self.replace(id, tight.expanded(slack), dynamic);
        }
    }

    /// Whether [`Self::set`] would change nothing.
    #[inline]
    pub fn holds(&self, id: u32, tight: Aabb, slack: f32, dynamic: bool) -> bool {
        let loosest = LOOSEST * (tight.size().max_element() + 2.0 * slack);
        let fits = |fat: &Aabb| fat.contains(&tight) & (fat.size().max_element() <= loosest);
        self.boxes.fat.get(id as usize).is_some_and(fits) && self.is_dynamic(id) == dynamic
    }

    /// Takes `id` out; its pairs go at the next update.
    pub fn remove(&mut self, id: u32) {
        if (id as usize) < self.boxes.fat.len() {
            self.replace(id, Aabb::EMPTY, false);
        }
    }

    /// Moves every box by `offset`, as when the origin shifts. Rounding ends no pair, but may begin one
    /// between boxes that as good as touch. Queries see it after the next update.
    pub fn translate(&mut self, offset: Vec3) {
        for id in 0..self.boxes.fat.len() as u32 {
            let Aabb { min, max } = self.boxes.fat[id as usize];
            self.replace(id, Aabb { min: min + offset, max: max + offset }, self.is_dynamic(id));
        }
    }

    fn replace(&mut self, id: u32, fat: Aabb, is_dynamic: bool) {
        let (index, Boxes { fat: boxes, flags, moved }) = (id as usize, &mut self.boxes);
        if index >= boxes.len() {
            boxes.resize(index + 1, Aabb::EMPTY);
            flags.resize(index + 1, Flags::default());
        }
        boxes[index] = if fat.size().is_finite() && !fat.is_empty() { fat } else { Aabb::EMPTY };
        if !std::mem::replace(&mut flags[index], Flags { is_dynamic, has_moved: true }).has_moved {
            moved.push(id);
        }
    }

    /// Brings the pairs up to date, and returns whether they changed. If no box has left its fat box,
    /// it does nothing.
    pub fn update(&mut self, team: Team) -> bool {
        let Self { boxes, finder, found, pairs, spare, .. } = self;
        if boxes.moved.is_empty() {
            return false;
        }
        found.start(boxes.fat.len());
        each_finder!(finder, finder => finder.find_pairs(team, boxes, found));
        let has_moved = |id: u32| boxes.flags[id as usize].has_moved;
        let runs = if matches!(finder, Finder::Incremental(_)) && boxes.moved.len() < boxes.fat.len() {
            found.merge(team, pairs, |&[a, b]| !(has_moved(a) | has_moved(b)))
        } else {
            found.sorted(team)
        };
        spare.clear();
        runs.iter().for_each(|run| spare.extend(run));
        boxes.moved.drain(..).for_each(|id| boxes.flags[id as usize].has_moved = false);
        std::mem::swap(pairs, spare);
        pairs != spare
    }

    /// The pairs whose fat boxes overlap and of which one or both are dynamic: sorted, lower id first.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    /// The fattened box of an item, which is empty if there is no such item.
    pub fn fat_box(&self, id: u32) -> Aabb {
        self.boxes.fat.get(id as usize).copied().unwrap_or(Aabb::EMPTY)
    }

    /// Whether `id` is in use, and was last set as dynamic.
    #[inline]
    pub fn is_dynamic(&self, id: u32) -> bool {
        self.boxes.flags.get(id as usize).is_some_and(|flags| flags.is_dynamic)
    }

    /// Visits, in order, the ids whose fat boxes overlapped `region` at the last update.
    pub fn query(&self, region: &Aabb, visit: impl FnMut(u32)) {
        let mut ids = SCRATCH.take();
        if !region.is_empty() {
            each_finder!(&self.finder, finder => finder.query(region, |id| ids.push(id)));
        }
        ids.sort_unstable();
        ids.drain(..).for_each(visit);
        SCRATCH.set(ids);
    }

    /// Visits the boxes of the structure as of the last update, each with its depth, for drawing: the
    /// nodes of a tree, or the occupied cells or columns of the others.
    pub fn visit_structure(&self, mut visit: impl FnMut(Aabb, u32)) {
        let mut visit = |bounds: Aabb, depth: u32| {
            if !bounds.is_empty() {
                visit(bounds, depth);
            }
        };
        each_finder!(&self.finder, finder => finder.visit_structure(&mut visit));
    }
}

thread_local! {
    /// A query's ids are sorted, so that the method leaves no trace in what is done with them.
    static SCRATCH: std::cell::Cell<Vec<u32>> = const { std::cell::Cell::new(Vec::new()) };
}
