//! Shapes as a snapshot file holds them: what they were made from, and each shared one once.

use super::{Compound, Form, Shape, ShapeKind};
use crate::error::{LARGEST, ShapeError};
use crate::{Pose, TetrahedralMesh, TriangleMesh, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A place in a [`ShapeList`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ShapeNumber(u32);

/// Shapes, each after its parts.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ShapeList {
    entries: Vec<Entry>,
    /// By address, while the list is written. The shapes must outlive that.
    #[serde(skip)]
    numbers: BTreeMap<usize, ShapeNumber>,
}

/// The shapes of a list that has been read.
pub struct Shapes(Vec<Shape>);

#[derive(Serialize, Deserialize)]
struct Entry {
    recipe: Recipe,
    is_solid: bool,
}

#[derive(Serialize, Deserialize)]
enum Recipe {
    Plane(Vec3),
    Sphere(f32),
    Capsule { radius: f32, length: f32 },
    Cylinder { radius: f32, length: f32 },
    Cuboid(Vec3),
    Hull(Vec<Vec3>),
    Mesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, is_closed: bool, cells: Option<[usize; 2]> },
    Compound(Vec<(ShapeNumber, Pose)>),
}

/// The cells of a soft body. Another release might cut its shape differently.
#[derive(Serialize, Deserialize)]
pub struct StoredTetrahedra {
    vertices: Vec<Vec3>,
    tetrahedra: Vec<[u32; 4]>,
    surface: Vec<[u32; 3]>,
}

fn require(holds: bool, field: &'static str, problem: &str) -> Result<(), ShapeError> {
    if holds { Ok(()) } else { Err(ShapeError::new("shape", field, problem)) }
}

fn check_mesh(vertices: &[Vec3], corners: &[u32]) -> Result<(), ShapeError> {
    // The base of a height field reaches beyond what a user may give.
    let is_sound = |vertex: &Vec3| vertex.is_finite() && vertex.abs().max_element() <= 2.0 * LARGEST;
    require(vertices.iter().all(is_sound), "vertices", "must be finite and in range")?;
    let is_listed = |&corner: &u32| (corner as usize) < vertices.len();
    require(!corners.is_empty() && corners.iter().all(is_listed), "corners", "must name vertices")
}

fn is_unit(length: f32) -> bool {
    (length - 1.0).abs() < 1e-3
}

impl ShapeList {
    /// Lists a shape, unless it is listed already.
    pub fn add(&mut self, shape: &Shape) -> ShapeNumber {
        let address = Arc::as_ptr(&shape.0).addr();
        if let Some(&number) = self.numbers.get(&address) {
            return number;
        }
        let recipe = match shape.kind() {
            ShapeKind::Plane { normal } => Recipe::Plane(normal),
            ShapeKind::Sphere { radius } => Recipe::Sphere(radius),
            ShapeKind::Capsule { radius, length } => Recipe::Capsule { radius, length },
            ShapeKind::Cylinder { radius, length } => Recipe::Cylinder { radius, length },
            ShapeKind::Cuboid { size } => Recipe::Cuboid(size),
            ShapeKind::Hull(hull) => Recipe::Hull(hull.points.clone()),
            ShapeKind::Mesh(mesh) => Recipe::Mesh {
                vertices: mesh.vertices().to_vec(),
                triangles: mesh.triangles().to_vec(),
                is_closed: mesh.is_closed(),
                cells: mesh.cells,
            },
            ShapeKind::Compound(parts) => {
                Recipe::Compound(parts.iter().map(|(part, pose)| (self.add(part), *pose)).collect())
            }
        };
        let number = ShapeNumber(self.entries.len() as u32);
        self.entries.push(Entry { recipe, is_solid: shape.is_solid() });
        self.numbers.insert(address, number);
        number
    }

    /// Checks and makes every shape, with the bits that it had.
    pub fn build(self) -> Result<Shapes, ShapeError> {
        let mut shapes = Shapes(Vec::new());
        for Entry { recipe, is_solid } in self.entries {
            let shape = recipe.build(&shapes)?;
            shapes.0.push(if shape.is_solid() && !is_solid { shape.hollow()? } else { shape });
        }
        Ok(shapes)
    }
}

impl Shapes {
    /// The shape that [`ShapeList::add`] gave this number.
    pub fn get(&self, number: ShapeNumber) -> Result<Shape, ShapeError> {
        let shape = self.0.get(number.0 as usize).cloned();
        shape.ok_or_else(|| ShapeError::new("shape", "number", "is not in the list"))
    }
}

impl Recipe {
    /// Nothing is normalised or repaired again, which could change its last bits.
    fn build(self, earlier: &Shapes) -> Result<Shape, ShapeError> {
        match self {
            Self::Plane(normal) => {
                require(is_unit(normal.length()), "normal", "must have unit length")?;
                Ok(Shape::new(Form::Plane { normal }, true))
            }
            Self::Sphere(radius) => Shape::sphere(radius),
            Self::Capsule { radius, length } => Shape::capsule(radius, length),
            Self::Cylinder { radius, length } => Shape::cylinder(radius, length),
            Self::Cuboid(size) => Shape::cuboid(size),
            Self::Hull(points) => Shape::convex_hull(&points),
            Self::Mesh { vertices, triangles, is_closed, cells } => {
                check_mesh(&vertices, triangles.as_flattened())?;
                let count = cells.map_or(1, |[across, along]| across.saturating_mul(along).saturating_mul(2));
                require((1..=triangles.len()).contains(&count), "cells", "must each have two triangles")?;
                let mut mesh = TriangleMesh::from_clean(vertices, triangles, is_closed);
                mesh.cells = cells;
                Ok(Shape::new(Form::Mesh(mesh), is_closed))
            }
            Self::Compound(numbered) => {
                let part = |&(number, pose): &(ShapeNumber, Pose)| {
                    let shape = earlier.get(number)?;
                    let is_plain = !matches!(shape.kind(), ShapeKind::Compound(_));
                    require(is_plain && is_unit(pose.rotation.length()), "parts", "must be placed solids")?;
                    Ok((shape, pose))
                };
                let parts = numbered.iter().map(part).collect::<Result<Vec<_>, _>>()?;
                Compound::new(parts.clone())?;
                Ok(Shape::new(Form::Compound(Compound::of_sound(parts)), true))
            }
        }
    }
}

impl StoredTetrahedra {
    /// A copy of `mesh`.
    pub fn of(mesh: &TetrahedralMesh) -> Self {
        Self {
            vertices: mesh.vertices().to_vec(),
            tetrahedra: mesh.tetrahedra().to_vec(),
            surface: mesh.surface().to_vec(),
        }
    }

    /// Checks it, and makes the mesh.
    pub fn build(self) -> Result<TetrahedralMesh, ShapeError> {
        let Self { vertices, tetrahedra, surface } = self;
        check_mesh(&vertices, tetrahedra.as_flattened())?;
        check_mesh(&vertices, surface.as_flattened())?;
        let has_volume = |corners: &[u32; 4]| {
            let [a, b, c, d] = corners.map(|vertex| vertices[vertex as usize]);
            (b - a).cross(c - a).dot(d - a) > 0.0
        };
        require(tetrahedra.iter().all(has_volume), "tetrahedra", "must have a volume")?;
        Ok(TetrahedralMesh { vertices, tetrahedra, surface })
    }
}
