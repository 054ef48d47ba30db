//! A compressed octree, built from the bottom up in one pass along the Z curve.
//!
//! Neighbours on the curve part in the smallest cell that holds both, which their codes give. Those cells
//! are exactly the ones with two or more children, so a stack of open cells yields the whole tree.

use super::lattice::{Item, Lattice, MOST_BITS, Spread, cell_of_code};
use super::sorted::{Sorted, Structure, usual_size};
use crate::Aabb;
use ripplet_compute::Team;

ripplet_compute::shader!("octree.wgsl");

/// Nodes follow their children, so a search runs backward and needs no stack.
#[derive(Clone, Copy, Debug)]
struct Node {
    /// Around its boxes, which may stick out of its cell.
    bounds: Aabb,
    /// Its cell is two to this power of the smallest across.
    level: u32,
    first_node: u32,
    items: [u32; 2],
}

/// An octree of boxes, each known by its index and filed under its lowest corner. It is compressed: a cell
/// with one child is left out, so there are fewer than two cells a box however far apart they are.
#[derive(Clone, Debug, Default)]
pub struct Octree {
    lattice: Lattice,
    sorted: Sorted,
    nodes: Vec<Node>,
    open: Vec<Node>,
    /// The node of each item.
    leaves: Vec<u32>,
}

/// A cube of an [`Octree`] that holds the lowest corner of some box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OctreeCell {
    /// Where it is.
    pub cube: Aabb,
    /// How many times the root has been halved to give it.
    pub depth: u32,
    /// The index of the cell above it, which comes earlier.
    pub parent: Option<usize>,
    /// The number of boxes under it.
    pub count: usize,
}

impl Octree {
    /// A tree whose smallest cells have the boxes' median size. Boxes that are not finite are left out.
    pub fn new(boxes: &[Aabb]) -> Self {
        let sound =
            boxes.iter().zip(0..).filter(|(bounds, _)| bounds.size().is_finite() && !bounds.is_empty());
        let items: Vec<Item> = sound.map(|(&bounds, id)| Item { bounds, id, is_dynamic: true }).collect();
        let mut tree = Self::default();
        tree.build(Team::default(), &items, usual_size(&items, &mut Vec::new()));
        tree
    }

    /// Visits exactly the boxes that overlap `region`.
    pub fn query(&self, region: &Aabb, mut visit: impl FnMut(u32)) {
        self.search(region, 0, |item| visit(item.id));
    }

    /// The cells of the compressed tree, from the root.
    pub fn cells(&self) -> Vec<OctreeCell> {
        self.list(false)
    }

    /// The cells of the full octree, in which every child is one of its parent's eight halves.
    pub fn expanded_cells(&self) -> Vec<OctreeCell> {
        self.list(true)
    }

    /// Visits the items from `first` on that overlap `region`, under the nodes before `end`.
    #[inline]
    fn search_before(&self, mut end: usize, region: &Aabb, first: usize, mut visit: impl FnMut(&Item)) {
        while let Some(node) = self.nodes[..end].last().filter(|node| node.items[1] as usize > first) {
            let overlaps = node.bounds.overlaps(region);
            if overlaps && node.level == 0 {
                let items = &self.sorted.items[first.max(node.items[0] as usize)..node.items[1] as usize];
                items.iter().filter(|item| item.bounds.overlaps(region)).for_each(&mut visit);
            }
            end = if overlaps { end - 1 } else { node.first_node as usize };
        }
    }

    fn list(&self, expands: bool) -> Vec<OctreeCell> {
        let Some(root) = self.nodes.last() else { return Vec::new() };
        // The nodes above the one in hand, each with the index of its cell.
        let (mut cells, mut above) = (Vec::new(), Vec::<(&Node, usize)>::new());
        for (index, node) in self.nodes.iter().enumerate().rev() {
            while above.pop_if(|(ancestor, _)| ancestor.first_node as usize > index).is_some() {}
            let mut parent = above.last().map(|&(_, cell)| cell);
            let highest = above.last().filter(|_| expands).map_or(node.level, |(parent, _)| parent.level - 1);
            let corner = cell_of_code(self.sorted.keys[node.items[0] as usize].key);
            for level in (node.level..=highest).rev() {
                let cube = self.lattice.cube(corner.map(|at| at >> level << level), 1 << level);
                let count = (node.items[1] - node.items[0]) as usize;
                cells.push(OctreeCell { cube, depth: root.level - level, parent, count });
                parent = Some(cells.len() - 1);
            }
            above.push((node, cells.len() - 1));
        }
        cells
    }
}

impl Structure for Octree {
    fn build(&mut self, team: Team, items: &[Item], usual: f32) {
        let lattice = Lattice::new(Spread::of(items).corners, usual, MOST_BITS);
        self.sorted.sort_by(team, items, 3 * lattice.bits(), |bounds| lattice.code(bounds));
        self.lattice = lattice;
        self.nodes.clear();
        self.leaves.clear();
        let (Sorted { keys, items, .. }, mut start) = (&self.sorted, 0);
        for run in keys.chunk_by(|a, b| a.key == b.key) {
            let end = start + run.len();
            let bounds = items[start..end].iter().fold(Aabb::EMPTY, |all, item| all.union(item.bounds));
            self.leaves.resize(end, self.nodes.len() as u32);
            let mut done = Node {
                bounds,
                level: 0,
                first_node: self.nodes.len() as u32,
                items: [start as u32, end as u32],
            };
            self.nodes.push(done);
            // The level of the cell in which the next run parts from this one.
            let level = keys.get(end).map_or(u32::MAX, |next| (next.key ^ run[0].key).ilog2() / 3 + 1);
            while let Some(parent) = self.open.pop_if(|parent| parent.level <= level) {
                let items = [parent.items[0], end as u32];
                done = Node { bounds: parent.bounds.union(done.bounds), items, ..parent };
                if parent.level < level {
                    self.nodes.push(done);
                }
            }
            self.open.extend((end < keys.len()).then_some(Node { level, ..done }));
            start = end;
        }
    }

    fn items(&self) -> &[Item] {
        &self.sorted.items
    }

    #[inline]
    fn search(&self, region: &Aabb, first: usize, visit: impl FnMut(&Item)) {
        self.search_before(self.nodes.len(), region, first, visit);
    }

    /// No box that overlaps this one has a code beyond that of its highest corner, which is seldom far along the curve.
    #[inline]
    fn partners(&self, index: usize, visit: impl FnMut(&Item)) {
        let (bounds, keys) = (&self.sorted.items[index].bounds, &self.sorted.keys);
        let (highest, mut stride) = (self.lattice.code(&Aabb { min: bounds.max, max: bounds.max }), 4);
        while keys.get(index + stride).is_some_and(|later| later.key <= highest) {
            stride *= 2;
        }
        let last = (index + stride).min(keys.len()) - 1;
        self.search_before(self.leaves[last] as usize + 1, bounds, index + 1, visit);
    }

    fn visit_structure(&self, visit: &mut impl FnMut(Aabb, u32)) {
        self.cells().into_iter().for_each(|cell| visit(cell.cube, cell.depth));
    }
}
