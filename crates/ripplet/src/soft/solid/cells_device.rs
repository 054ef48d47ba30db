//! Elastic tetrahedra to and from a GPU.

use super::Cells;
use crate::Vec3;
use crate::soft::device::{Elements, Fetches, SoftMember};
use ripplet_compute::{Real, Sym3};

ripplet_compute::layout! {
    /// As a [`Strain`](super::Strain).
    #[derive(Default)]
    pub(in crate::soft) struct DeviceCell {
        corners: (u32, u32, u32, u32),
        slopes: [Vec3; 3],
        impulse: [Vec3; 3],
        gradient: [Vec3; 3],
        response: Sym3,
        volume: f32,
        flattest: f32,
        member: u32,
    }
}

impl Cells {
    /// Adds them to what a GPU is sent, and returns the share that is inside out.
    pub fn describe(&self, (number, member): (u32, &mut SoftMember), elements: &mut Elements) -> f32 {
        let mesh = &*self.mesh;
        member.material =
            [mesh.material.mu, mesh.material.lambda, mesh.yield_stress.at_most(f32::MAX)].into();
        member.frequency_squared = mesh.frequency_squared;
        elements.cells.extend(self.places().into_iter().map(|(batch, lane)| DeviceCell {
            corners: mesh.batches[batch].corners.lane(lane).map(|vertex| member.vertices.0 + vertex).into(),
            slopes: self.strains[batch].slopes.each_ref().map(|slope| slope.lane(lane)),
            impulse: self.strains[batch].impulse.each_ref().map(|column| column.lane(lane)),
            volume: mesh.batches[batch].volume[lane],
            flattest: mesh.batches[batch].flattest[lane],
            member: number,
            ..DeviceCell::default()
        }));
        self.inverted
    }

    pub fn note_inverted(&mut self, share: f32) {
        self.inverted = share;
    }

    pub fn take(&mut self, fetches: &mut Fetches<'_>) {
        for ((batch, lane), cell) in self.places().into_iter().zip(&mut fetches.cells) {
            for column in (0..3).filter(|&column| cell.slopes[column].is_finite()) {
                self.strains[batch].slopes[column].set_lane(lane, cell.slopes[column]);
                self.strains[batch].impulse[column].set_lane(lane, cell.impulse[column] / fetches.h);
            }
        }
    }
}
