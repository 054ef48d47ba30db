//! An animated pose: pins follow it, and other vertices may be kept within a distance of it.

use super::Structure;
use super::contact::Touch;
use super::edit::CHECK;
use super::vertices::Vertices;
use crate::error::FURTHEST;
use crate::gpu::Parts;
use crate::snapshot::{require, require_points};
use crate::{DeformableId, Error, Vec3, World};
use ripplet_compute::{Real, Record};
use serde::{Deserialize, Serialize};
use std::ops::Range;

ripplet_compute::shader!("leash.wgsl", layouts[Tether]);

/// Its lists leave out the vertices that tears have made.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Leash {
    /// The pose as the step begins and as it ends.
    from: Vec<Vec3>,
    to: Vec<Vec3>,
    /// Empty for no limit.
    lengths: Vec<f32>,
}

impl Leash {
    /// Checks one from a file, for a deformable that began with `count` vertices.
    pub fn check(&self, count: usize) -> Result<(), Error> {
        require_points(&self.from, count)?;
        require_points(&self.to, count)?;
        require(self.lengths.len() <= count && self.lengths.iter().all(|&length| length >= 0.0), "leash")
    }

    pub fn longest_move(&self) -> f32 {
        self.from.iter().zip(&self.to).fold(0.0, |most, (&from, &to)| (to - from).length().at_least(most))
    }

    pub fn translate(&mut self, offset: Vec3) {
        self.from.iter_mut().chain(&mut self.to).for_each(|point| *point += offset);
    }

    pub fn jump_to(&mut self, positions: &[Vec3]) {
        self.to.iter_mut().zip(positions).for_each(|(point, &position)| *point = position);
        self.end_step();
    }

    pub fn end_step(&mut self) {
        self.from.clone_from(&self.to);
    }

    pub fn lead_pins(&self, structure: &Structure, velocities: &mut [Record], dt: f32) {
        for (velocity, &origin) in velocities.iter_mut().zip(&structure.origins) {
            if velocity.w() == 0.0 {
                *velocity = Record::new((self.to[origin as usize] - self.from[origin as usize]) / dt, 0.0);
            }
        }
    }

    /// Each limited vertex of the group, with its length and its place in the pose at this `share` of the step.
    fn limits(
        &self,
        structure: &Structure,
        range: Range<usize>,
        share: f32,
    ) -> impl Iterator<Item = (usize, f32, Vec3)> {
        range.zip(&structure.origins).filter_map(move |(vertex, &origin)| {
            let length = *self.lengths.get(origin as usize).filter(|length| length.is_finite())?;
            let (from, to) = (self.from[origin as usize], self.to[origin as usize]);
            Some((vertex, length, from + (to - from) * share))
        })
    }

    /// Rows for a substep `h` that ends at this `share` of the step.
    pub fn add_touches(
        &self,
        structure: &Structure,
        range: Range<usize>,
        vertices: &Vertices,
        [share, h]: [f32; 2],
        touches: &mut Vec<Touch>,
    ) {
        for (vertex, length, center) in self.limits(structure, range, share) {
            let offset = center - vertices.positions[vertex].xyz();
            let coming = offset - vertices.velocities[vertex].xyz() * h;
            if length == 0.0 {
                touches.push(Touch { target: offset / h, ..Touch::at(vertex as u32) });
            } else if coming.length() > 0.5 * length {
                let normal = coming.normalize_or_zero();
                let target = normal * ((offset.dot(normal) - length) / h);
                touches.push(Touch { normal, target, ..Touch::at(vertex as u32) });
            }
        }
    }

    /// A row is flat, and a vertex may slide off the ball along it. This shortens such moves.
    pub fn limit_moves(
        &self,
        structure: &Structure,
        range: Range<usize>,
        vertices: &mut Vertices,
        share: f32,
    ) {
        for (vertex, length, center) in self.limits(structure, range, share) {
            let offset = vertices.positions[vertex].xyz() - center + vertices.moves[vertex].xyz();
            if vertices.moves[vertex].w() > 0.0 {
                vertices.moves[vertex].add(offset.clamp_length(length) - offset);
            }
        }
    }
}

#[cfg(feature = "gpu")]
ripplet_compute::layout! {
    /// The leash of one vertex, as a GPU has it. The length is negative where there is no limit.
    pub(super) struct Tether { start: Vec3, length: f32, end: Vec3 }
}

#[cfg(feature = "gpu")]
impl Leash {
    pub fn tethers(&self, structure: &Structure) -> impl Iterator<Item = Tether> {
        structure.origins.iter().map(|&origin| Tether {
            start: self.from[origin as usize],
            length: self
                .lengths
                .get(origin as usize)
                .copied()
                .filter(|length| length.is_finite())
                .unwrap_or(-1.0),
            end: self.to[origin as usize],
        })
    }
}

impl World {
    /// The leash of a deformable that is given a list of `count` values. It starts at the present positions.
    fn leash(&mut self, id: DeformableId, field: &'static str, count: usize) -> Result<&mut Leash, Error> {
        let vertices = self.state.deformables[self.state.deformables.find(id)?].structure.original_count();
        if count != vertices {
            return CHECK.refuse(
                field,
                format!("must have one value for each of {vertices} vertices, but has {count}"),
            );
        }
        if self.state.edit_deformable(id)?.leash.is_none() {
            self.prepare_edit(Parts::SOFT, Parts::NONE)?;
        }
        let deformable = self.state.edit_deformable(id)?;
        let pose = || deformable.positions[..count].to_vec();
        Ok(deformable.leash.get_or_insert_with(|| Leash { from: pose(), to: pose(), lengths: Vec::new() }))
    }

    /// Sets the pose that a deformable's animation reaches at the end of the next step: a point of the world for
    /// each vertex that it was made with. Its pins go there. See also [`Self::limit_distances`].
    pub fn animate(&mut self, id: DeformableId, pose: &[Vec3]) -> Result<(), Error> {
        CHECK.points("pose", pose, FURTHEST)?;
        self.leash(id, "pose", pose.len())?.to.copy_from_slice(pose);
        Ok(())
    }

    /// Keeps each vertex within its distance, in metres, of the animated pose. Infinity leaves it free.
    /// Until [`Self::animate`] is called, the pose is where the vertices are now.
    pub fn limit_distances(&mut self, id: DeformableId, distances: &[f32]) -> Result<(), Error> {
        if let Some(bad) = distances.iter().position(|distance| !(0.0..=f32::INFINITY).contains(distance)) {
            return CHECK.refuse(
                "distances",
                format!("must be zero or more, but number {bad} is {}", distances[bad]),
            );
        }
        distances.clone_into(&mut self.leash(id, "distances", distances.len())?.lengths);
        Ok(())
    }
}
