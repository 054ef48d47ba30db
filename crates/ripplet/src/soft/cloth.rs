//! The state of one cloth, and reading it.

use super::fabric::Fabric;
use super::springs::Tension;

use crate::solver::Rest;
use crate::totals::{PointMass, Totals};
use crate::{Aabb, Cloth, ClothId, Error, Vec3, World};
use ripplet_compute::{NO_NODE, Real};
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Sheet {
    pub(super) description: Arc<Cloth>,
    pub fabric: Arc<Fabric>,
    pub groups: u32,
    pub rest: Rest,
    /// Its reach in the last step that it was awake for.
    pub last_reach: Aabb,
    pub positions: Vec<Vec3>,
    pub velocities: Vec<Vec3>,
    pub(super) edge_tensions: Vec<Tension>,
    pub(super) hinge_tensions: Vec<Tension>,
    /// For each vertex, the body that pushed it hardest in the last substep, and the force.
    pub(super) supports: Vec<(u32, Vec3)>,
    /// The largest F·w/L of its edges lately, in 1/s². It sets the effort spent on them.
    pub(super) load: f32,
    pub(super) pin_force: Vec3,
    pub(super) frozen: bool,
}

impl Sheet {
    pub(super) fn new(description: Cloth, fabric: Fabric, positions: Vec<Vec3>, gravity: Vec3) -> Self {
        // Until a step has measured the load, take that of the cloth hanging by one edge.
        let cells = (positions.len() as f32).sqrt();
        let size = (fabric.masses.iter().sum::<f32>() / fabric.material.area_density).sqrt();
        Self {
            velocities: fabric
                .inverse_masses
                .iter()
                .map(|&w| if w > 0.0 { description.velocity } else { Vec3::ZERO })
                .collect(),
            edge_tensions: fabric.edges.slack(),
            hinge_tensions: fabric.hinges.slack(),
            supports: vec![(NO_NODE, Vec3::ZERO); positions.len()],
            load: 2.0 * gravity.length() * cells * cells / size,
            pin_force: Vec3::ZERO,
            frozen: false,
            rest: Rest::default(),
            last_reach: Aabb::EMPTY,
            groups: description.groups,
            description: Arc::new(description),
            fabric: Arc::new(fabric),
            positions,
        }
    }

    pub fn is_pinned(&self) -> bool {
        self.frozen || self.fabric.inverse_masses.contains(&0.0)
    }

    /// Whether no vertex would cross half a cell in a second, or go faster than a body at rest may.
    pub(super) fn is_still(&self) -> bool {
        let cell = (self.fabric.masses[0] / self.fabric.material.area_density).sqrt();
        let most = (0.5 * cell).at_most(0.01);
        self.velocities.iter().all(|velocity| velocity.length_squared() < most * most)
    }

    /// How far a vertex may get in `dt` seconds, allowing for the crack of a whip.
    pub(super) fn travel(&self, dt: f32) -> f32 {
        let fastest =
            self.velocities.iter().fold(0.0, |most, velocity| velocity.length_squared().at_least(most));
        (1.5 * fastest.sqrt() + 0.5) * dt + self.fabric.material.thickness
    }

    /// Where the cloth can be during the next `dt` seconds.
    pub fn reach(&self, dt: f32) -> Aabb {
        Aabb::from_points(self.positions.iter().copied()).expanded(self.travel(dt))
    }

    pub fn point_masses(&self) -> impl Iterator<Item = PointMass> {
        let vertices = self.fabric.masses.iter().zip(&self.positions).zip(&self.velocities);
        vertices.map(|((&mass, &position), &velocity)| PointMass { mass, position, velocity })
    }

    pub fn elastic_energy(&self) -> f64 {
        self.fabric.edges.energy(&self.edge_tensions) + self.fabric.hinges.energy(&self.hinge_tensions)
    }
}

/// A cloth as it is now.
#[derive(Clone, Copy)]
pub struct ClothView<'a>(&'a Sheet);

impl<'a> ClothView<'a> {
    /// Where each vertex is.
    pub fn positions(&self) -> &'a [Vec3] {
        &self.0.positions
    }

    /// The velocity of each vertex, in m/s.
    pub fn velocities(&self) -> &'a [Vec3] {
        &self.0.velocities
    }

    /// The vertices of each triangle.
    pub fn triangles(&self) -> &'a [[u32; 3]] {
        &self.0.fabric.triangles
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
    /// One cloth.
    pub fn cloth(&self, id: ClothId) -> Result<ClothView<'_>, Error> {
        Ok(ClothView(&self.state.cloths[self.state.cloths.find(id)?]))
    }
}
