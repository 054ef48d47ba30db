//! The state of one cloth, rope or soft body.

use super::attachment::Attachments;
use super::effort::Load;
use super::leash::Leash;
use super::model::Model;
use super::{Constraint, Structure};
use crate::solver::Rest;
use crate::totals::{PointMass, Totals};
use crate::{Aabb, Vec3};
use ripplet_compute::Real;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Deformable {
    pub structure: Arc<Structure>,
    pub(super) model: Model,
    pub rest: Rest,
    /// Its reach in the last step that it was awake for.
    pub last_reach: Aabb,
    pub positions: Vec<Vec3>,
    pub velocities: Vec<Vec3>,
    /// What rounding left out of the positions. Substeps are so short that it is most of a slow motion.
    pub(super) remainders: Vec<Vec3>,
    pub attachments: Attachments,
    pub(super) leash: Option<Leash>,
    pub(super) constraints: Vec<Arc<dyn Constraint>>,
    /// It sets the effort spent on its elements. None until a substep has measured it.
    pub(super) load: Option<Load>,
    /// What its group remembers of its touches, if it was the first of that group.
    pub(super) touch_forces: Vec<(u64, Vec3)>,
    pub(super) pin_force: Vec3,
    pub(super) frozen: bool,
}

impl Deformable {
    /// Whether it is a cloth that nothing holds.
    pub fn is_adrift(&self) -> bool {
        self.structure.kind == super::Kind::Cloth
            && !self.structure.is_pinned
            && self.attachments.ties.is_empty()
    }

    pub(super) fn new(structure: Structure, model: Model, positions: Vec<Vec3>) -> Self {
        let mut new = Self {
            model,
            rest: Rest::default(),
            last_reach: Aabb::EMPTY,
            velocities: vec![Vec3::ZERO; positions.len()],
            remainders: vec![Vec3::ZERO; positions.len()],
            positions,
            attachments: Attachments::default(),
            leash: None,
            constraints: Vec::new(),
            load: None,
            touch_forces: Vec::new(),
            pin_force: Vec3::ZERO,
            frozen: false,
            structure: Arc::new(structure),
        };
        let (center, Structure { settings, inverse_masses, .. }) =
            (Totals::of(new.point_masses()).center(), &*new.structure);
        for vertex in (0..inverse_masses.len()).filter(|&vertex| inverse_masses[vertex] > 0.0) {
            new.velocities[vertex] =
                settings.velocity + settings.angular_velocity.cross(new.positions[vertex] - center);
        }
        new
    }

    /// What it has that a GPU cannot run.
    #[cfg(feature = "gpu")]
    pub fn cpu_feature(&self) -> Option<&'static str> {
        let tears = matches!(&self.model, Model::Cloth(sheet) if sheet.tears());
        tears
            .then_some("cloth that tears")
            .or((!self.constraints.is_empty()).then_some("a constraint of your own"))
    }

    /// Stops it for good, in the shape that it has.
    pub(super) fn freeze(&mut self) {
        (self.frozen, self.load) = (true, None);
        self.velocities.fill(Vec3::ZERO);
        self.model.slacken();
    }

    /// Whether liquid belongs only outside it.
    pub fn is_sealed(&self) -> bool {
        self.structure.kind == super::Kind::Solid
            || matches!(&self.model, Model::Cloth(sheet) if sheet.gas.is_some())
    }

    pub fn is_pinned(&self) -> bool {
        self.frozen || self.structure.is_pinned
    }

    /// Whether no vertex would cross half a cell in a second, or go faster than a body at rest may.
    pub(super) fn is_still(&self) -> bool {
        let most = (0.5 * self.structure.cell).at_most(0.01);
        self.velocities.iter().all(|velocity| velocity.length_squared() < most * most)
    }

    /// How far a vertex may get in `dt` seconds, allowing for the crack of a whip.
    pub(super) fn travel(&self, dt: f32) -> f32 {
        let fastest =
            self.velocities.iter().fold(0.0, |most, velocity| velocity.length_squared().at_least(most));
        let led = self.leash.as_ref().map_or(0.0, Leash::longest_move);
        (1.5 * fastest.sqrt() + 0.5) * dt + led + 2.0 * self.structure.radius
    }

    /// Where it can be during the next `dt` seconds.
    pub fn reach(&self, dt: f32) -> Aabb {
        Aabb::from_points(self.positions.iter().copied()).expanded(self.travel(dt))
    }

    pub fn translate(&mut self, offset: Vec3) {
        self.positions.iter_mut().for_each(|position| *position += offset);
        self.leash.iter_mut().for_each(|leash| leash.translate(offset));
        self.last_reach = Aabb { min: self.last_reach.min + offset, max: self.last_reach.max + offset };
    }

    pub fn point_masses(&self) -> impl Iterator<Item = PointMass> {
        let vertices = self.structure.masses.iter().zip(&self.positions).zip(&self.velocities);
        vertices.map(|((&mass, &position), &velocity)| PointMass { mass, position, velocity })
    }

    pub fn elastic_energy(&self) -> f64 {
        self.model.energy(&self.structure, &self.positions)
    }
}
