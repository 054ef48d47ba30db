//! Drops the contacts in which a body would catch on a seam between others that forces do not move.

use super::RigidBody;
use super::contacts::Patch;
use crate::world::State;
use ripplet_geometry::Bearing;
use smallvec::SmallVec;

/// No more of a body's patches than this are looked at, since the work is the square of their number.
const MOST_PATCHES: usize = 64;

/// Each dynamic body that is near two or more others that are not, with each of those. It is sorted.
#[derive(Clone, Default)]
pub(crate) struct Seams(Vec<[u32; 2]>);

impl Seams {
    pub(super) fn list(&mut self, pairs: &[[u32; 2]], is_dynamic: impl Fn(u32) -> bool) {
        let mixed = pairs.iter().filter(|&&[a, b]| is_dynamic(a) != is_dynamic(b));
        self.0.clear();
        self.0.extend(mixed.map(|&[a, b]| if is_dynamic(a) { [a, b] } else { [b, a] }));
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
    let State { bodies, contacts, seams, .. } = state;
    for footings in seams.0.chunk_by(|a, b| a[0] == b[0]) {
        let rider = &bodies[footings[0][0] as usize];
        if !rider.may_move() {
            continue;
        }
        let mut places = SmallVec::<[(usize, usize); MOST_PATCHES]>::new();
        let mut bearings = SmallVec::<[(Bearing<'_>, bool); MOST_PATCHES]>::new();
        for &[own, ground] in footings {
            let pair = [own.min(ground), own.max(ground)];
            let Ok(index) = contacts.pairs.binary_search_by_key(&pair, |contact| contact.bodies) else {
                continue;
            };
            for (part, patch) in contacts.pairs[index]
                .patches
                .iter()
                .enumerate()
                .take(MOST_PATCHES - places.len())
                .filter(|(_, patch)| patch.normal.w() == 0.0)
            {
                places.push((index, part));
                bearings.push((bearing(rider, &bodies[ground as usize], ground < own, patch), false));
            }
        }
        for index in 0..bearings.len() {
            let others = bearings[..index].iter().chain(&bearings[index + 1..]).copied();
            let is_ghost = bearings[index].0.is_ghost(&rider.shape, others);
            bearings[index].1 = is_ghost;
        }
        for (&(index, part), _) in places.iter().zip(&bearings).rev().filter(|(_, bearing)| bearing.1) {
            contacts.pairs[index].drop_patch(part);
            contacts.links[index].parts -= 1;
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
    let (anchors, normal) = match ground_is_first {
        true => (&patch.anchors_a, ground.rotation.rotate(patch.normal.xyz())),
        false => (&patch.anchors_b, -rider.rotation.rotate(patch.normal.xyz())),
    };
    let points = (0..patch.points as usize)
        .map(|point| (offset + ground.rotation.rotate(anchors[point].xyz()), patch.anchors_a[point].w()));
    Bearing::new(ground.shape.at(ground.pose_at(offset, ground.rotation)), normal, points)
}
