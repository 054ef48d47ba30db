//! How a user describes a cloth, and the checks on that description.

use super::Sheet;
use super::fabric::{Material, masses};
use super::gas::Gas;
use super::pattern::Pattern;
use super::tear::split;
use crate::error::Check;
use crate::soft::model::Model;
use crate::soft::settings::{MAX_VERTICES, Pins, Settings, common_settings, wall_settings};
use crate::soft::skin::{SharedMesh, Skin};
use crate::soft::{Deformable, Kind, Structure};
use crate::{Error, Vec3, vec3};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const CHECK: Check = Check("cloth");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Cut {
    Grid { size: [f32; 2], cells: [u32; 2] },
    Mesh(SharedMesh),
}

/// Describes a cloth for [`World::add_cloth`](crate::World::add_cloth).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Cloth {
    cut: Cut,
    gather: [f32; 2],
    pub(super) material: Material,
    pressure: Option<f32>,
    ambient_pressure: f32,
    skin: Option<SharedMesh>,
    settings: Settings,
}

impl Cloth {
    /// A level rectangle of `size` metres along x and z, centred on its position.
    pub fn grid(size: [f32; 2], cells: [u32; 2]) -> Self {
        Self::new(Cut::Grid { size, cells })
    }

    /// Any triangles, at rest in the shape and with the folds that they are given. Vertices in the same place are
    /// welded and unused ones are dropped. The rest keep their order.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Self::new(Cut::Mesh(Arc::new((vertices.to_vec(), triangles.to_vec()))))
    }

    fn new(cut: Cut) -> Self {
        let material = Material {
            area_density: 0.2,
            stretch_stiffness: 5000.0,
            shear_stiffness: None,
            bend_stiffness: 1e-5,
            thickness: None,
            strength: f32::INFINITY,
            aerodynamics: [1.2; 2],
        };
        Self {
            cut,
            gather: [1.0; 2],
            material,
            pressure: None,
            ambient_pressure: 0.0,
            skin: None,
            settings: Settings::default(),
        }
    }

    common_settings!();
    wall_settings!();

    /// Starts it drawn in to these fractions of its size along x and z, so that it hangs slack between its pins.
    pub fn gather(self, gather: [f32; 2]) -> Self {
        Self { gather, ..self }
    }

    /// Mass per area in kg/m², 0.2 by default.
    pub fn area_density(mut self, area_density: f32) -> Self {
        self.material.area_density = area_density;
        self
    }

    /// Tension per width and per strain, in N/m. 5000 by default. A grid has it along its weave, and a mesh when
    /// it is stretched equally both ways.
    pub fn stretch_stiffness(mut self, stiffness: f32) -> Self {
        self.material.stretch_stiffness = stiffness;
        self
    }

    /// The stiffness of each cell's diagonal, in N/m. A fiftieth of the stretch stiffness by default.
    pub fn shear_stiffness(mut self, stiffness: f32) -> Self {
        self.material.shear_stiffness = Some(stiffness);
        self
    }

    /// Bending moment per width and per curvature, in N m. 1e-5, that of a shirt, by default.
    pub fn bend_stiffness(mut self, stiffness: f32) -> Self {
        self.material.bend_stiffness = stiffness;
        self
    }

    /// Its thickness in metres, at most four cells. By default it is 0.005, or half a cell if that is less.
    pub fn thickness(mut self, thickness: f32) -> Self {
        self.material.thickness = Some(thickness);
        self
    }

    /// The tension per width at which it tears, in N/m. By default it never does.
    pub fn strength(mut self, strength: f32) -> Self {
        self.material.strength = strength;
        self
    }

    /// Its coefficients of drag and of lift in [`Air`](crate::Air). Both are 1.2 by default, as for a flat plate.
    pub fn aerodynamics(mut self, drag: f32, lift: f32) -> Self {
        self.material.aerodynamics = [drag, lift];
        self
    }

    /// Seals a gas in a closed mesh, at this pressure in Pa over that outside. It follows Boyle's law as the
    /// volume changes, and escapes if the cloth tears.
    pub fn pressure(self, pressure: f32) -> Self {
        Self { pressure: Some(pressure), ..self }
    }

    /// The pressure outside a balloon in Pa, none by default. At 101,325 it holds its volume as a real one does.
    pub fn ambient_pressure(self, ambient_pressure: f32) -> Self {
        Self { ambient_pressure, ..self }
    }

    /// A finer mesh to draw, in the cloth's own frame. See [`DeformableView::skin`](crate::DeformableView::skin).
    pub fn skin(self, vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Self { skin: Some(Arc::new((vertices.to_vec(), triangles.to_vec()))), ..self }
    }

    /// Whether it is a grid of more than `count` vertices.
    pub(super) fn exceeds(&self, count: usize) -> bool {
        matches!(self.cut, Cut::Grid { cells: [x, z], .. } if u64::from(x) * u64::from(z) > count as u64)
    }

    pub(super) fn is_grid(&self) -> bool {
        matches!(self.cut, Cut::Grid { .. })
    }

    pub(in crate::soft) fn has_layout_of(&self, other: &Self) -> bool {
        (&self.cut, self.gather, self.settings.pose) == (&other.cut, other.gather, other.settings.pose)
    }

    fn check_material(&self) -> Result<(), Error> {
        let material = &self.material;
        CHECK.within("area_density", material.area_density, 1e-6..=1e6)?;
        CHECK.within("stretch_stiffness", material.stretch_stiffness, 1e-6..=1e12)?;
        CHECK.within("shear_stiffness", material.shear_stiffness.unwrap_or(0.0), 0.0..=1e12)?;
        CHECK.within("bend_stiffness", material.bend_stiffness, 0.0..=1e9)?;
        CHECK.within("strength", material.strength, 1e-6..=f32::INFINITY)?;
        CHECK.within("pressure", self.pressure.unwrap_or(1.0), 1e-6..=1e9)?;
        CHECK.within("ambient_pressure", self.ambient_pressure, 0.0..=1e9)?;
        for axis in 0..2 {
            CHECK.within("aerodynamics", material.aerodynamics[axis], 0.0..=100.0)?;
            CHECK.within("gather", self.gather[axis], 0.05..=1.0)?;
        }
        self.skin.as_deref().map_or(Ok(()), |(vertices, triangles)| CHECK.mesh("skin", vertices, triangles))
    }

    fn pattern(&self) -> Result<Pattern, Error> {
        match &self.cut {
            &Cut::Grid { size, cells } => {
                let vertices = (f64::from(cells[0]) + 1.0) * (f64::from(cells[1]) + 1.0);
                if cells.contains(&0) || vertices > MAX_VERTICES as f64 {
                    let limit =
                        format!("must be at least 1 each way and give at most {MAX_VERTICES} vertices");
                    return CHECK.refuse("cells", format!("{limit}, but is {cells:?}"));
                }
                for axis in 0..2 {
                    CHECK.within("size", size[axis], 1e-5 * cells[axis] as f32..=1e5)?;
                }
                Ok(Pattern::grid(size, cells))
            }
            Cut::Mesh(mesh) => {
                CHECK.mesh("mesh", &mesh.0, &mesh.1)?;
                let pattern = Pattern::mesh(&mesh.0, &mesh.1);
                match masses(&pattern.rest, &pattern.triangles, 1.0).iter().any(|&area| area > 1e-12) {
                    true => Ok(pattern),
                    false => CHECK.refuse("mesh", "has no triangle with an area"),
                }
            }
        }
    }

    fn pinned(&self, pattern: &Pattern, positions: &[Vec3]) -> Result<Vec<bool>, Error> {
        let listed = match (&self.settings.pins, &self.cut) {
            (Pins::Edges, _) => pattern.border().concat(),
            (Pins::Corners, &Cut::Grid { cells: [columns, rows], .. }) => {
                vec![0, columns, rows * (columns + 1), rows * (columns + 1) + columns]
            }
            (Pins::Vertices(pins), _) => {
                let vertex = |&pin: &u32| match pattern.vertex_of
                    [CHECK.vertex("pin", pin, pattern.vertex_of.len())?]
                {
                    Some(vertex) => Ok(vertex),
                    None => CHECK.refuse("pin", format!("names vertex {pin}, which is in no triangle")),
                };
                pins.iter().map(vertex).collect::<Result<_, _>>()?
            }
            (pins, _) => return pins.choose(CHECK, positions),
        };
        Pins::Vertices(listed).choose(CHECK, positions)
    }

    fn gas(&self, pattern: &Pattern) -> Result<Option<Gas>, Error> {
        let Some(pressure) = self.pressure else { return Ok(None) };
        if let Some(edge) = pattern.border().first() {
            let [from, to] = edge.map(|vertex| pattern.given_number(vertex));
            return CHECK.refuse(
                "pressure",
                format!("needs a closed mesh, but the edge from vertex {from} to {to} is open"),
            );
        }
        match pattern.volume() {
            volume if volume > 1e-15 => Ok(Some(Gas { pressure, volume, ambient: self.ambient_pressure })),
            _ => CHECK.refuse("pressure", "needs a mesh that holds some volume"),
        }
    }

    pub(super) fn structure(&self, rest: Vec<Vec3>, triangles: Vec<[u32; 3]>, pinned: &[bool]) -> Structure {
        let masses = masses(&rest, &triangles, self.material.area_density);
        Structure::new(Kind::Cloth, self.settings.clone(), rest, triangles, masses, pinned)
    }

    /// It keeps the tears of an `earlier` cloth of the same layout.
    pub(in crate::soft) fn build(self, earlier: Option<&Structure>) -> Result<Deformable, Error> {
        self.check_material()?;
        let (pose, pattern) = (self.settings.check(CHECK)?, self.pattern()?);
        let gather = vec3(self.gather[0], 1.0, self.gather[1]);
        let positions: Vec<Vec3> =
            pattern.rest.iter().map(|&point| pose.to_world(point.scale(gather))).collect();
        let (pinned, gas) = (self.pinned(&pattern, &positions)?, self.gas(&pattern)?);
        let mut structure = self.structure(pattern.rest, pattern.triangles, &pinned);
        structure.radius = 0.5
            * match self.material.thickness {
                Some(thickness) => CHECK.within("thickness", thickness, 1e-6..=4.0 * structure.cell)?,
                None => (0.5 * structure.cell).at_most(0.005),
            };
        structure.skin =
            self.skin.as_deref().map(|skin| Arc::new(Skin::on_surface(&structure, &skin.0, &skin.1)));
        let sheet = Sheet::new(Arc::new(self), &structure, gas);
        let mut cloth = Deformable::new(structure, Model::Cloth(sheet), positions);
        if let Some(torn) = earlier.filter(|earlier| earlier.origins.len() > cloth.positions.len()) {
            let parents = torn.origins[cloth.positions.len()..].to_vec();
            split(&mut cloth, &parents, torn.triangles.clone());
        }
        Ok(cloth)
    }
}
