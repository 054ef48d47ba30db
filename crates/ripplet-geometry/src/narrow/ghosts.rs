//! Finds the ghosts among any number of bearings of one rider, in time that grows as n log n.
//!
//! What shows a bearing to be a ghost is either the deepest bearing of the same surface or one close
//! by, so among many each is tried against those alone.

use super::seam::Bearing;
use crate::{Aabb, Bvh, Shape, Vec3};
use smallvec::SmallVec;

/// Up to this many bearings, trying every pair is quicker than building trees.
const FEW: usize = 64;
/// How many of the deepest surfaces, and how many of the nearest bearings, each one is tried against.
const SURFACES: usize = 32;
const NEIGHBOURS: usize = 16;

/// Marks ghosts. It keeps its buffers, so steady use allocates nothing.
///
/// It is internal to Ripplet, and may change in any release.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct GhostFinder {
    boxes: Vec<Aabb>,
    solids: Bvh,
    places: Bvh,
    /// Separations with their bearings, the deepest first.
    order: Vec<(f32, usize)>,
}

impl GhostFinder {
    /// Sets the flag of each bearing that pushes on `rider` only because of a seam. There is a bearing
    /// for each flag, and one whose flag is set already holds nothing.
    pub fn mark<'a>(&mut self, rider: &Shape, bearing: impl Fn(usize) -> Bearing<'a>, is_ghost: &mut [bool]) {
        let count = is_ghost.len();
        if count <= FEW {
            for index in 0..count {
                let others = (0..count).filter(|&other| other != index);
                let others = others.map(|other| (bearing(other), is_ghost[other]));
                is_ghost[index] = is_ghost[index] || bearing(index).is_ghost(rider, others);
            }
            return;
        }
        let Self { boxes, solids, places, order } = self;
        boxes.clear();
        boxes.extend((0..count).map(|index| bearing(index).solid.bounds()));
        solids.rebuild(boxes);
        let is_held = |index: usize, holders: &mut dyn Iterator<Item = Bearing<'a>>| {
            bearing(index).is_ghost_of(rider, holders, |point: Vec3, reach: f32| {
                let region = Aabb::from_points([point]).expanded(reach);
                let mut near = solids.matching(|bounds| bounds.overlaps(&region)).map(|other| other as usize);
                near.any(|other| other != index && bearing(other).solid.closest_point(point, reach).is_some())
            })
        };

        order.clear();
        order.extend((0..count).filter(|&index| !is_ghost[index]).map(|at| (bearing(at).separation, at)));
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut surfaces = SmallVec::<[(Bearing<'a>, usize); SURFACES]>::new();
        order.retain(|&(_, index)| {
            is_ghost[index] = is_held(index, &mut surfaces.iter().map(|surface| surface.0));
            let own = bearing(index);
            let is_new = || !surfaces.iter().any(|surface| surface.0.is_level_with(&own, rider));
            if !is_ghost[index] && surfaces.len() < SURFACES && is_new() {
                surfaces.push((own, index));
            }
            !is_ghost[index]
        });
        if surfaces.len() < 2 {
            return;
        }

        boxes.clear();
        boxes.extend(order.iter().map(|&(_, index)| Aabb::from_points(bearing(index).points())));
        places.rebuild(boxes);
        for (&(_, index), place) in order.iter().zip(boxes.iter()) {
            let near = nearest(places, boxes, place.center()).into_iter().map(|(_, at)| order[at].1);
            let holders = surfaces.iter().map(|surface| surface.1).chain(near);
            let mut holders = holders.filter(|&other| other != index && !is_ghost[other]).map(&bearing);
            is_ghost[index] = is_held(index, &mut holders);
        }
    }
}

/// The boxes of `tree` that are nearest to `point`, each after its squared distance.
fn nearest(tree: &Bvh, boxes: &[Aabb], point: Vec3) -> SmallVec<[(f32, usize); NEIGHBOURS + 1]> {
    let mut found = SmallVec::<[(f32, usize); NEIGHBOURS + 1]>::new();
    tree.nearest(point, f32::INFINITY, |index| {
        let square = boxes[index as usize].distance_squared(point);
        found.insert(found.partition_point(|old| old.0 <= square), (square, index as usize));
        found.truncate(NEIGHBOURS);
        // Ties are left out, or bearings that are all in one place would each visit all the others.
        found.get(NEIGHBOURS - 1).map_or(f32::INFINITY, |last| last.0.next_down())
    });
    found
}
