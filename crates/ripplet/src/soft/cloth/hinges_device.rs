//! Hinges to and from a GPU.

use super::{Hinges, Moment};
use crate::soft::device::{Fetches, SoftMember};
use ripplet_compute::Record;

ripplet_compute::layout! {
    #[derive(Default)]
    pub(in crate::soft) struct DeviceHinge {
        corners: (u32, u32, u32, u32),
        /// As in a [`Row`](super::Row).
        wings: [Record; 2],
        bias: f32,
        response: f32,
        gain: f32,
        impulse: f32,
        rest_angle: f32,
        stiffness: f32,
        member: u32,
    }
}

impl Hinges {
    fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        self.batches
            .iter()
            .enumerate()
            .flat_map(|(index, batch)| (0..batch.corners.count).map(move |lane| (index, lane)))
    }

    pub fn describe(
        &self,
        moments: &[Moment],
        (number, member): (u32, &mut SoftMember),
        all: &mut Vec<DeviceHinge>,
    ) {
        member.bending_effort = self.effort();
        all.extend(self.places().map(|(batch, lane)| DeviceHinge {
            corners: self.batches[batch].corners.lane(lane).map(|vertex| member.vertices.0 + vertex).into(),
            impulse: moments[batch].impulse[lane],
            rest_angle: self.batches[batch].rest_angle[lane],
            stiffness: self.batches[batch].stiffness[lane],
            member: number,
            ..DeviceHinge::default()
        }));
    }

    pub fn take(&self, moments: &mut [Moment], fetches: &mut Fetches<'_>) {
        for ((batch, lane), hinge) in self.places().zip(&mut fetches.hinges) {
            moments[batch].impulse[lane] = hinge.impulse / fetches.h;
        }
    }
}
