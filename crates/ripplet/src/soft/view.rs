//! Reading a deformable.

use super::Deformable;
use super::model::Model;
use super::structure::volume;
use crate::totals::Totals;
use crate::{Aabb, DeformableId, Error, Quat, Vec3, World};

/// A cloth, a rope or a soft body as it is now.
#[derive(Clone, Copy)]
pub struct DeformableView<'a>(&'a Deformable);

impl<'a> DeformableView<'a> {
    /// Where each vertex is. A rope's are in order along it. A tear adds vertices at the end.
    pub fn positions(&self) -> &'a [Vec3] {
        &self.0.positions
    }

    /// The velocity of each vertex, in m/s.
    pub fn velocities(&self) -> &'a [Vec3] {
        &self.0.velocities
    }

    /// The triangles of a cloth, or of a soft body's surface. A rope has none.
    pub fn triangles(&self) -> &'a [[u32; 3]] {
        &self.0.structure.triangles
    }

    /// The tetrahedra of an elastic soft body.
    pub fn tetrahedra(&self) -> &'a [[u32; 4]] {
        if let Model::Elastic(_, cells) = &self.0.model { cells.tetrahedra() } else { &[] }
    }

    /// The frame of each segment of a rope. Its z axis is along the segment, and it turns as the rope twists.
    pub fn frames(&self) -> &'a [Quat] {
        if let Model::Rope(rod) = &self.0.model { &rod.frames } else { &[] }
    }

    /// The tension in each segment of a rope, in newtons.
    pub fn tensions(&self) -> &'a [f32] {
        if let Model::Rope(rod) = &self.0.model { &rod.tensions } else { &[] }
    }

    /// A rope's radius, or how far any other's vertices keep from what they touch.
    pub fn radius(&self) -> f32 {
        self.0.structure.radius
    }

    /// The vertex nearest to a point.
    pub fn nearest_vertex(&self, point: impl Into<Vec3>) -> u32 {
        let point = point.into();
        let distances = self.0.positions.iter().map(|&position| (position - point).length_squared());
        distances.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, vertex)| vertex)
    }

    /// The vertices and triangles to draw: its skin if it has one, and otherwise its own.
    pub fn skin(&self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        match &self.0.structure.skin {
            Some(skin) => skin.follow(&self.0.structure, &self.0.positions),
            None => (self.positions().to_vec(), self.triangles().to_vec()),
        }
    }

    /// The volume inside a soft body or a closed cloth, in m³.
    pub fn volume(&self) -> f32 {
        volume(self.triangles(), |vertex| self.0.positions[vertex as usize])
    }

    /// The pressure in a balloon over that outside, in Pa.
    pub fn pressure(&self) -> f32 {
        let Model::Cloth(sheet) = &self.0.model else { return 0.0 };
        sheet.gas.map_or(0.0, |gas| gas.pressure(self.volume()))
    }

    /// Its mass in kg, pinned vertices included.
    pub fn mass(&self) -> f32 {
        Totals::of(self.0.point_masses()).mass()
    }

    /// Its centre of mass.
    pub fn center_of_mass(&self) -> Vec3 {
        Totals::of(self.0.point_masses()).center()
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(&self) -> Vec3 {
        Totals::of(self.0.point_masses()).velocity()
    }

    /// The box round its vertices.
    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.0.positions.iter().copied())
    }

    /// The force on all its pins together: the mean over the last step.
    pub fn pin_force(&self) -> Vec3 {
        self.0.pin_force
    }
}

impl World {
    /// Every cloth, rope and soft body.
    pub fn deformables(&self) -> impl Iterator<Item = (DeformableId, DeformableView<'_>)> {
        let all = &self.state.deformables;
        all.entries().map(|(index, deformable)| (DeformableId(all.key(index)), DeformableView(deformable)))
    }

    /// One cloth, rope or soft body.
    pub fn deformable(&self, id: DeformableId) -> Result<DeformableView<'_>, Error> {
        Ok(DeformableView(&self.state.deformables[self.state.deformables.find(id)?]))
    }
}
