//! A soft body as a snapshot file holds it.

use super::cells::Strain;
use super::neo_hookean::Matrix;
use super::{Cells, Matching, SoftBody, SoftModel};
use crate::snapshot::{require, require_rotation};
use crate::soft::Deformable;
use crate::soft::model::Model;
use crate::soft::settings::Settings;
use crate::soft::skin::SharedMesh;
use crate::{Error, Quat, Vec3};
use ripplet_geometry::stored::{ShapeList, ShapeNumber, Shapes, StoredTetrahedra};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub(in crate::soft) struct StoredSolid {
    shape: ShapeNumber,
    skin: Option<SharedMesh>,
    cell: Option<f32>,
    model: SoftModel,
    density: f32,
    youngs_modulus: f32,
    poissons_ratio: f32,
    yield_stress: f32,
    settings: Settings,
    mesh: Option<StoredTetrahedra>,
    /// Of its cells, if it has any.
    rest_shapes: Vec<Matrix<f32>>,
    /// Of the shape that it is matched to.
    rotation: Quat,
}

#[derive(Serialize, Deserialize)]
pub(in crate::soft) struct SolidCache {
    strains: Vec<Strain>,
    inverted: f32,
    pulls: Vec<Vec3>,
}

impl StoredSolid {
    pub fn of(body: &SoftBody, model: &Model, shapes: &mut ShapeList) -> Self {
        Self {
            shape: shapes.add(&body.shape),
            skin: body.skin.clone(),
            cell: body.cell,
            model: body.model,
            density: body.density,
            youngs_modulus: body.youngs_modulus,
            poissons_ratio: body.poissons_ratio,
            yield_stress: body.yield_stress,
            settings: body.settings.clone(),
            mesh: body.mesh.as_deref().map(StoredTetrahedra::of),
            rest_shapes: if let Model::Elastic(_, cells) = model { cells.rest_shapes() } else { Vec::new() },
            rotation: if let Model::Matched(_, matching) = model {
                matching.rotation
            } else {
                Quat::IDENTITY
            },
        }
    }

    pub fn build(self, shapes: &Shapes) -> Result<Deformable, Error> {
        require(self.mesh.is_some(), "soft body")?;
        let description = SoftBody {
            shape: shapes.get(self.shape)?,
            skin: self.skin,
            cell: self.cell,
            model: self.model,
            density: self.density,
            youngs_modulus: self.youngs_modulus,
            poissons_ratio: self.poissons_ratio,
            yield_stress: self.yield_stress,
            settings: self.settings,
            mesh: None,
        };
        let mut body =
            description.build(self.mesh.map(StoredTetrahedra::build).transpose()?.map(Arc::new))?;
        match &mut body.model {
            Model::Elastic(_, cells) => {
                require(self.rest_shapes.len() == cells.tetrahedra().len(), "soft body")?;
                cells.set_rest_shapes(&self.rest_shapes);
            }
            Model::Matched(_, matching) => {
                require_rotation(self.rotation)?;
                matching.rotation = self.rotation;
            }
            _ => {}
        }
        Ok(body)
    }
}

impl SolidCache {
    pub fn of_cells(cells: &Cells) -> Self {
        Self { strains: cells.strains.clone(), inverted: cells.inverted, pulls: Vec::new() }
    }

    pub fn of_matching(matching: &Matching) -> Self {
        Self { strains: Vec::new(), inverted: 0.0, pulls: matching.pulls.clone() }
    }

    pub fn load(self, model: &mut Model) -> Result<(), Error> {
        match model {
            Model::Elastic(_, cells) if cells.strains.len() == self.strains.len() => {
                (cells.strains, cells.inverted) = (self.strains, self.inverted);
            }
            Model::Matched(_, matching) if matching.pulls.len() == self.pulls.len() => {
                matching.pulls = self.pulls
            }
            _ => require(false, "soft body")?,
        }
        Ok(())
    }
}
