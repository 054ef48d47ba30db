//! Drops the contacts in which a body would catch on a seam between others that forces do not move.

use super::RigidBody;
use super::patch::Patch;
use crate::world::State;
use ripplet_geometry::{Bearing, GhostFinder};
use smallvec::SmallVec;

ripplet_compute::shader!("seams.wgsl");

/// A body with more patches than this takes memory from the heap.
const USUAL_PATCHES: usize = 64;

/// Each dynamic body that is near two or more others that are not, with each of those. It is sorted.
#[derive(Clone, Default)]
pub(crate) struct Seams(Vec<[u32; 2]>, GhostFinder);

impl Seams {
    /// From each pair of a dynamic body and another, in that order.
    pub(super) fn list(&mut self, footings: impl Iterator<Item = [u32; 2]>) {
        self.0.clear();
        self.0.extend(footings);
        self.0.sort_unstable();
        let mut kept = 0;
        let mut last_rider = None;
        for index in 0..self.0.len() {
            let rider = Some(self.0[index][0]);
            if rider == last_rider || rider == self.0.get(index + 1).map(|next| next[0]) {
                self.0[kept] = self.0[index];
                kept += 1;
            }
            last_rider = rider;
        }
        self.0.truncate(kept);
    }
}

pub(crate) fn smooth_seams(state: &mut State) {
    let State { bodies, contacts, seams: Seams(footings, finder), .. } = state;
    for footings in footings.chunk_by(|a, b| a[0] == b[0]) {
        let rider = &bodies[footings[0][0] as usize];
        if !rider.may_move() {
            continue;
        }
        let mut bearings = SmallVec::<[(Bearing<'_>, usize, usize); USUAL_PATCHES]>::new();
        for &[own, ground] in footings {
            let pair = [own.min(ground), own.max(ground)];
            let Ok(index) = contacts.pairs.binary_search_by_key(&pair, |contact| contact.bodies) else {
                continue;
            };
            for (part, patch) in
                contacts.pairs[index].patches.iter().enumerate().filter(|(_, patch)| patch.normal.w() == 0.0)
            {
                bearings.push((bearing(rider, &bodies[ground as usize], ground < own, patch), index, part));
            }
        }
        let mut is_ghost = SmallVec::<[bool; USUAL_PATCHES]>::from_elem(false, bearings.len());
        finder.mark(&rider.shape, |index| bearings[index].0, &mut is_ghost);
        for (&(_, index, part), _) in bearings.iter().zip(is_ghost).rev().filter(|(_, is_ghost)| *is_ghost) {
            contacts.pairs[index].drop_patch(part);
            contacts.links.drop_part(index);
        }
    }
}

/// About the rider's centre of mass.
fn bearing<'a>(
    rider: &RigidBody,
    ground: &'a RigidBody,
    ground_is_first: bool,
    patch: &Patch,
) -> Bearing<'a> {
    let offset = rider.offset_to(ground);
    let (end, normal) = match ground_is_first {
        true => (0, ground.rotation.rotate(patch.normal.xyz())),
        false => (1, -rider.rotation.rotate(patch.normal.xyz())),
    };
    let points =
        patch.anchors().iter().map(|ends| (offset + ground.rotation.rotate(ends[end].xyz()), ends[0].w()));
    Bearing::new(ground.shape.at(ground.pose_at(offset, ground.rotation)), normal, points)
}
