//! Deformables as a snapshot file holds them. Each is built again from its description, and then given its motion.

use super::attachment::{Attachments, Hitch};
use super::cloth::{SheetCache, StoredCloth};
use super::effort::Load;
use super::leash::Leash;
use super::model::Model;
use super::rope::{RodCache, StoredRope};
use super::solid::{SolidCache, StoredSolid};
use super::{Deformable, Kind};
use crate::handle::Arena;
use crate::snapshot::{require, require_points, require_pose};
use crate::world::State;
use crate::{Aabb, Error, Pose, Quat, Vec3};
use ripplet_geometry::stored::{ShapeList, Shapes};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredDeformable {
    model: StoredModel,
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
    remainders: Vec<Vec3>,
    attachments: Attachments,
    leash: Option<Leash>,
    frozen: bool,
}

#[derive(Serialize, Deserialize)]
enum StoredModel {
    Cloth(Box<StoredCloth>),
    Rope(Box<StoredRope>),
    Solid(Box<StoredSolid>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DeformableCache {
    model: ModelCache,
    last_reach: Aabb,
    load: Option<Load>,
    touch_forces: Vec<(u64, Vec3)>,
    pin_force: Vec3,
}

#[derive(Serialize, Deserialize)]
enum ModelCache {
    Cloth(SheetCache),
    Rope(RodCache),
    Solid(SolidCache),
}

impl Deformable {
    pub fn user_constraints(&self) -> usize {
        self.constraints.len()
    }
}

impl StoredDeformable {
    pub fn of(deformable: &Deformable, shapes: &mut ShapeList) -> Self {
        let model = match &deformable.model {
            Model::Cloth(sheet) => StoredModel::Cloth(StoredCloth::of(sheet, &deformable.structure).into()),
            Model::Rope(rod) => StoredModel::Rope(StoredRope::of(rod).into()),
            model @ (Model::Elastic(body, _) | Model::Matched(body, _)) => {
                StoredModel::Solid(StoredSolid::of(body, model, shapes).into())
            }
        };
        Self {
            model,
            positions: deformable.positions.clone(),
            velocities: deformable.velocities.clone(),
            remainders: deformable.remainders.clone(),
            attachments: deformable.attachments.clone(),
            leash: deformable.leash.clone(),
            frozen: deformable.frozen,
        }
    }

    /// The bodies must have been loaded.
    pub fn load_all(all: Arena<Self>, state: &mut State, shapes: &Shapes) -> Result<(), Error> {
        state.deformables = all.build(|stored| stored.build(shapes))?;
        for own in state.deformables.iter() {
            own.attachments.ties.iter().try_for_each(|tie| check_tie(state, own, tie))?;
        }
        Ok(())
    }

    fn build(self, shapes: &Shapes) -> Result<Deformable, Error> {
        let Self { model, positions, velocities, remainders, attachments, leash, frozen } = self;
        let built = match model {
            StoredModel::Cloth(cloth) => cloth.build(positions.len()),
            StoredModel::Rope(rope) => rope.build(),
            StoredModel::Solid(solid) => solid.build(shapes),
        }?;
        for list in [&positions, &velocities, &remainders] {
            require_points(list, built.positions.len())?;
        }
        leash.iter().try_for_each(|leash| leash.check(built.structure.original_count()))?;
        Ok(Deformable { positions, velocities, remainders, attachments, leash, frozen, ..built })
    }
}

fn check_tie(state: &State, own: &Deformable, &(vertex, hitch): &(u32, Hitch)) -> Result<(), Error> {
    let has = |deformable: &Deformable, vertex: u32| (vertex as usize) < deformable.positions.len();
    let is_hitched = match hitch {
        Hitch::Body { body, point, clamp } => {
            require_pose(Pose { position: point, rotation: clamp.unwrap_or(Quat::IDENTITY) })?;
            state.bodies.get(body as usize).is_some() && (clamp.is_none() || own.structure.kind == Kind::Rope)
        }
        Hitch::Vertex { deformable, vertex } => {
            state.deformables.get(deformable as usize).is_some_and(|other| has(other, vertex))
        }
    };
    require(is_hitched && has(own, vertex), "attachment")
}

impl DeformableCache {
    pub fn of(deformable: &Deformable) -> Self {
        let Deformable { last_reach, load, pin_force, ref touch_forces, .. } = *deformable;
        let model = match &deformable.model {
            Model::Cloth(sheet) => ModelCache::Cloth(SheetCache::of(sheet)),
            Model::Rope(rod) => ModelCache::Rope(RodCache::of(rod)),
            Model::Elastic(_, cells) => ModelCache::Solid(SolidCache::of_cells(cells)),
            Model::Matched(_, matching) => ModelCache::Solid(SolidCache::of_matching(matching)),
        };
        Self { model, last_reach, load, touch_forces: touch_forces.clone(), pin_force }
    }

    pub fn load(self, deformable: &mut Deformable) -> Result<(), Error> {
        (deformable.last_reach, deformable.load) = (self.last_reach, self.load);
        (deformable.touch_forces, deformable.pin_force) = (self.touch_forces, self.pin_force);
        match (self.model, &mut deformable.model) {
            (ModelCache::Cloth(cache), Model::Cloth(sheet)) => cache.load(sheet),
            (ModelCache::Rope(cache), Model::Rope(rod)) => cache.load(rod),
            (ModelCache::Solid(cache), model) => cache.load(model),
            _ => require(false, "deformable"),
        }
    }
}
