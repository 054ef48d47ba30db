//! How a user describes a soft body, and the checks on that description.

use super::neo_hookean::NeoHookean;
use super::{Cells, Matching};
use crate::error::Check;
use crate::soft::model::Model;
use crate::soft::settings::{Settings, common_settings, wall_settings};
use crate::soft::skin::{Binding, SharedMesh, Skin};
use crate::soft::{Deformable, Kind, Structure};
use crate::{Error, Shape, Vec3};
use ripplet_geometry::TetrahedralMesh;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const CHECK: Check = Check("soft body");
/// How many cells fill a body by default.
const USUAL_CELLS: f32 = 216.0;
/// How far its vertices keep from what they touch, in cells.
const CLEARANCE: f32 = 0.02;

/// What gives a soft body its shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SoftModel {
    /// Tetrahedra of a Neo-Hookean material, true to its handbook values.
    #[default]
    NeoHookean,
    /// Its surface alone, drawn back to the rest shape. It is cheap, and dents about as much under its own weight.
    /// It does not bulge, bend or yield as a real material would.
    ShapeMatching,
}

/// Describes a soft body for [`World::add_soft_body`](crate::World::add_soft_body).
#[derive(Clone, Debug)]
#[must_use]
pub struct SoftBody {
    pub(super) shape: Shape,
    pub(super) skin: Option<SharedMesh>,
    pub(super) cell: Option<f32>,
    pub(super) model: SoftModel,
    pub(super) density: f32,
    pub(super) youngs_modulus: f32,
    pub(super) poissons_ratio: f32,
    pub(super) yield_stress: f32,
    pub(super) settings: Settings,
    /// The cells that it was built with.
    pub(in crate::soft) mesh: Option<Arc<TetrahedralMesh>>,
}

impl SoftBody {
    /// Any solid shape of finite size, which it fills with tetrahedra.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            skin: None,
            cell: None,
            model: SoftModel::default(),
            density: 1000.0,
            youngs_modulus: 1e5,
            poissons_ratio: 0.4,
            yield_stress: f32::INFINITY,
            settings: Settings::default(),
            mesh: None,
        }
    }

    common_settings!();
    wall_settings!();

    /// The mesh to draw, in the shape's frame, by default the shape's surface. It may have seams and holes.
    /// See [`DeformableView::skin`](crate::DeformableView::skin).
    pub fn skin(self, vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Self { skin: Some(Arc::new((vertices.to_vec(), triangles.to_vec()))), ..self }
    }

    /// The side of the cubes that are cut into tetrahedra, in metres. By default about 200 fill it.
    pub fn cell(self, cell: f32) -> Self {
        Self { cell: Some(cell), ..self }
    }

    /// What gives it its shape.
    pub fn model(self, model: SoftModel) -> Self {
        Self { model, ..self }
    }

    /// In kg/m³, 1000 by default.
    pub fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// In Pa. 1e5, that of a firm jelly, by default.
    pub fn youngs_modulus(self, youngs_modulus: f32) -> Self {
        Self { youngs_modulus, ..self }
    }

    /// From 0 to 0.499, and 0.4 by default.
    pub fn poissons_ratio(self, poissons_ratio: f32) -> Self {
        Self { poissons_ratio, ..self }
    }

    /// The von Mises stress beyond which it stays dented, in Pa. By default it always springs back.
    pub fn yield_stress(self, yield_stress: f32) -> Self {
        Self { yield_stress, ..self }
    }

    pub(in crate::soft) fn has_layout_of(&self, other: &Self) -> bool {
        let layout = |body: &Self| (body.cell, body.model, body.settings.pose);
        self.shape.is_same_as(&other.shape) && layout(self) == layout(other)
    }

    fn bind_skin(&self, mesh: &TetrahedralMesh) -> Option<Skin> {
        let (rest, triangles) = match self.skin.as_deref() {
            Some(skin) => skin.clone(),
            None => self
                .shape
                .surface()
                .map(|surface| (surface.vertices().to_vec(), surface.triangles().to_vec()))?,
        };
        let cells = mesh.embed(&rest).into_iter();
        let bindings =
            cells.map(|(cell, weights)| Binding::Cell(mesh.tetrahedra()[cell as usize], weights)).collect();
        Some(Skin { rest, triangles, bindings })
    }

    /// Cuts the shape into cells, unless it is given `earlier` ones.
    pub(in crate::soft) fn build(
        mut self,
        earlier: Option<Arc<TetrahedralMesh>>,
    ) -> Result<Deformable, Error> {
        CHECK.within("density", self.density, 1e-3..=1e6)?;
        CHECK.within("youngs_modulus", self.youngs_modulus, 1.0..=1e12)?;
        CHECK.within("poissons_ratio", self.poissons_ratio, 0.0..=0.499)?;
        CHECK.within("yield_stress", self.yield_stress, 1e-3..=f32::INFINITY)?;
        self.skin
            .as_deref()
            .map_or(Ok(()), |(vertices, triangles)| CHECK.mesh("skin", vertices, triangles))?;
        let pose = self.settings.check(CHECK)?;
        let volume = self.shape.mass_properties().map_or(1.0, |properties| properties.mass);
        let cell =
            CHECK.within("cell", self.cell.unwrap_or(libm::cbrtf(volume / USUAL_CELLS)), 1e-4..=1e4)?;
        let mesh = earlier.map_or_else(|| TetrahedralMesh::new(&self.shape, cell).map(Arc::new), Ok)?;
        self.mesh = Some(Arc::clone(&mesh));

        let (mut rest, mut triangles, mut masses): (_, Vec<_>, _) =
            (mesh.vertices().to_vec(), mesh.surface().to_vec(), vec![0.0; mesh.vertices().len()]);
        for corners in mesh.tetrahedra() {
            let [a, b, c, d] = corners.map(|vertex| rest[vertex as usize]);
            let share = self.density * (b - a).cross(c - a).dot(d - a) / 24.0;
            corners.iter().for_each(|&vertex| masses[vertex as usize] += share);
        }
        if self.model == SoftModel::ShapeMatching {
            keep_surface(&mut rest, &mut triangles, &mut masses);
        }
        let positions: Vec<Vec3> = rest.iter().map(|&point| pose.to_world(point)).collect();
        let pinned = self.settings.pins.choose(CHECK, &positions)?;
        let mut structure =
            Structure::new(Kind::Solid, self.settings.clone(), rest, triangles, masses, &pinned);
        structure.radius = CLEARANCE * structure.cell;

        let model = if self.model == SoftModel::ShapeMatching {
            let skin =
                self.bind_skin(&mesh).map(|skin| Skin::on_surface(&structure, &skin.rest, &skin.triangles));
            structure.skin = skin.map(Arc::new);
            // A cube of side L on the floor sinks by ρ·g·L²/2E, and this model by 6·g/ω², as one face of six bears it.
            let side = libm::cbrtf(volume);
            let frequency_squared = 12.0 * self.youngs_modulus / (self.density * side * side);
            Model::Matched(Arc::new(self), Matching::new(frequency_squared, pose.rotation, positions.len()))
        } else {
            structure.skin = self.bind_skin(&mesh).map(Arc::new);
            let material = NeoHookean::new(self.youngs_modulus, self.poissons_ratio);
            let cells = Cells::new(&structure, mesh.tetrahedra().to_vec(), material, self.yield_stress);
            Model::Elastic(Arc::new(self), cells)
        };
        Ok(Deformable::new(structure, model, positions))
    }
}

/// Drops the inner vertices, and shares their mass out among the rest.
fn keep_surface(rest: &mut Vec<Vec3>, triangles: &mut [[u32; 3]], masses: &mut Vec<f32>) {
    let mut kept = triangles.as_flattened().to_vec();
    kept.sort_unstable();
    kept.dedup();
    for vertex in triangles.as_flattened_mut() {
        *vertex = kept.partition_point(|other| other < vertex) as u32;
    }
    let scale = masses.iter().sum::<f32>() / kept.iter().map(|&vertex| masses[vertex as usize]).sum::<f32>();
    (*rest, *masses) =
        kept.iter().map(|&vertex| (rest[vertex as usize], masses[vertex as usize] * scale)).unzip();
}
