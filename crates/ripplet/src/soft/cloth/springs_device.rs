//! Springs to and from a GPU, in the threes that they are solved in.

use super::{Springs, Tension};
use crate::Vec3;
use crate::soft::device::{Fetches, SoftMember};

ripplet_compute::layout! {
    /// Each vector of numbers has one for each side.
    pub(in crate::soft) struct DeviceTrio {
        corners: [u32; 3],
        member: u32,
        impulses: [Vec3; 3],
        spans: [Vec3; 2],
        gains: Vec3,
        floors: Vec3,
        relaxed: Vec3,
        rest_lengths: Vec3,
        compliances: Vec3,
        responses: Vec3,
    }
}

impl Springs {
    /// The batch and the lane of each trio.
    fn trios(&self) -> impl Iterator<Item = (usize, usize)> {
        self.batches
            .iter()
            .enumerate()
            .flat_map(|(index, batch)| (0..batch.corners.count).map(move |lane| (index, lane)))
    }

    pub fn describe(
        &self,
        tensions: &[Tension],
        (number, member): (u32, &mut SoftMember),
        all: &mut Vec<DeviceTrio>,
    ) {
        (member.springs, member.frequency_squared) = (self.count as f32, self.frequency_squared);
        all.extend(self.trios().map(|(batch, lane)| {
            let (materials, pulls) = (self.materials[batch].each_ref(), tensions[batch].sides.each_ref());
            DeviceTrio {
                corners: self.batches[batch].corners.lane(lane).map(|vertex| member.vertices.0 + vertex),
                member: number,
                impulses: pulls.map(|pull| pull.impulse.lane(lane)),
                spans: [Vec3::ZERO; 2],
                gains: Vec3::ZERO,
                floors: Vec3::ZERO,
                relaxed: pulls.map(|pull| pull.relaxed[lane]).into(),
                rest_lengths: materials.map(|side| side.rest_length[lane]).into(),
                compliances: materials.map(|side| side.compliance[lane]).into(),
                responses: materials.map(|side| side.response[lane]).into(),
            }
        }));
    }

    pub fn take(&self, tensions: &mut [Tension], fetches: &mut Fetches<'_>) {
        for ((batch, lane), trio) in self.trios().zip(&mut fetches.trios) {
            for (side, pull) in tensions[batch].sides.iter_mut().enumerate() {
                pull.impulse.set_lane(lane, trio.impulses[side] / fetches.h);
                pull.relaxed[lane] = trio.relaxed[side];
            }
        }
    }
}
