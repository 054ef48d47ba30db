//! Shapes.

use super::assembly::{self, COMPOUND, FIELD};
use super::mesh_file::{self, MESH, MeshFiles, UNIT, UP};
use crate::Model;
use crate::error::Result;
use crate::graph::schema::{Kind, LENGTH, POSITIVE, Param, SIGNED, Type, VECTOR};
use crate::graph::{Edge, Graph, Node};
use crate::soup::Soup;
use ripplet::geometry::Field;
use ripplet::{Pose, Shape, ShapeError, Vec3};
use ripplet_animation::{Affine, Transform};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

/// A shape by name, or written in place.
pub(super) static ANY_SHAPE: [Type; 2] = [Type::Edge(&[&SHAPE]), Type::Table(&SHAPE)];

static BOX: Param = Param::new("box", Type::Tuple(3, &LENGTH), "A box of these full lengths.").unit("m");
static SPHERE: Param = Param::new("sphere", LENGTH, "A sphere of this radius.").unit("m");
static CAPSULE: Param = Param::new("capsule", Type::Table(&CAPSULE_KIND), "A capsule along y.");
static CYLINDER: Param = Param::new("cylinder", Type::Table(&CYLINDER_KIND), "A cylinder along y.");
static PLANE: Param =
    Param::new("plane", VECTOR, "Everything behind the plane through the origin with this normal.");
static HULL: Param = Param::new(
    "hull",
    Type::Either(&[Type::List(&VECTOR), Type::Edge(&[&SHAPE]), Type::Table(&SHAPE)]),
    "The convex hull of points, or of another shape such as a mesh.",
);
static TETRAHEDRON: Param =
    Param::new("tetrahedron", Type::Tuple(4, &VECTOR), "A tetrahedron with these corners.").unit("m");
static HEIGHT_FIELD: Param =
    Param::new("height_field", Type::Table(&HEIGHT_FIELD_KIND), "Solid ground under a grid of heights.");
static BASE: Param = Param::new("base", Type::Either(&ANY_SHAPE), "Another shape, to scale or make hollow.");
static SCALE: Param = Param::new(
    "scale",
    Type::Either(&[POSITIVE, Type::Tuple(3, &POSITIVE)]),
    "Multiplies the size, as a whole or along each axis.",
)
.default("1");
static HOLLOW: Param =
    Param::new("hollow", Type::Flag, "A shell of no thickness; false if left out, or as the `base` is.");

static KEYS: [&Param; 16] = [
    &BOX,
    &SPHERE,
    &CAPSULE,
    &CYLINDER,
    &PLANE,
    &TETRAHEDRON,
    &HULL,
    &MESH,
    &HEIGHT_FIELD,
    &COMPOUND,
    &FIELD,
    &BASE,
    &SCALE,
    &HOLLOW,
    &UNIT,
    &UP,
];
pub(crate) static SHAPE: Kind = Kind::new("shape", &KEYS).alternatives(&[
    "box",
    "sphere",
    "capsule",
    "cylinder",
    "plane",
    "tetrahedron",
    "hull",
    "mesh",
    "height_field",
    "compound",
    "field",
    "base",
]);

static RADIUS: Param = Param::new("radius", LENGTH, "The radius.").unit("m").required();
static CAPSULE_LENGTH: Param = Param::new("length", LENGTH, "Between the two centres.").unit("m").required();
static CAPSULE_KIND: Kind = Kind::new("capsule", &[&RADIUS, &CAPSULE_LENGTH]);
static CYLINDER_LENGTH: Param = Param::new("length", LENGTH, "From end to end.").unit("m").required();
static CYLINDER_KIND: Kind = Kind::new("cylinder", &[&RADIUS, &CYLINDER_LENGTH]);
static SIZE: Param =
    Param::new("size", Type::Tuple(2, &LENGTH), "Its full lengths along x and z.").unit("m").required();
static HEIGHTS: Param =
    Param::new("heights", Type::List(&Type::List(&SIGNED)), "Rows along x, one after another along z.")
        .unit("m")
        .required();
static HEIGHT_FIELD_KIND: Kind = Kind::new("height_field", &[&SIZE, &HEIGHTS]);

/// What a shape is before it is scaled.
#[derive(Clone)]
enum Form {
    Box(Vec3),
    Sphere(f32),
    Capsule {
        radius: f32,
        length: f32,
    },
    Cylinder {
        radius: f32,
        length: f32,
    },
    Plane(Vec3),
    Hull(Rc<[Vec3]>),
    Mesh(Rc<Soup>),
    Tetrahedron([Vec3; 4]),
    HeightField {
        rows: Rc<[Vec<f32>]>,
        size: [f32; 2],
    },
    Compound(Rc<[(Shape, Pose)]>),
    /// With the collider that was made of it.
    Field(Field, Shape),
}

impl Form {
    fn keeps_its_kind(&self, scale: Vec3) -> bool {
        match self {
            Self::Sphere(_) | Self::Capsule { .. } | Self::Plane(_) => scale == Vec3::splat(scale.x),
            Self::Cylinder { .. } => scale.x == scale.z,
            Self::Compound(_) | Self::Field(..) => scale == Vec3::splat(1.0),
            _ => true,
        }
    }

    fn scaled(&self, scale: Vec3) -> std::result::Result<Shape, ShapeError> {
        let points = |points: &[Vec3]| points.iter().map(|point| point.scale(scale)).collect::<Vec<_>>();
        match self {
            Self::Box(size) => Shape::cuboid(size.scale(scale)),
            Self::Sphere(radius) => Shape::sphere(radius * scale.x),
            Self::Capsule { radius, length } => Shape::capsule(radius * scale.x, length * scale.y),
            Self::Cylinder { radius, length } => Shape::cylinder(radius * scale.x, length * scale.y),
            Self::Plane(normal) => Shape::plane(*normal),
            Self::Hull(corners) => Shape::convex_hull(&points(corners)),
            Self::Mesh(soup) => soup.shape(scale),
            Self::Tetrahedron(corners) => Shape::tetrahedron(corners.map(|corner| corner.scale(scale))),
            Self::HeightField { rows, size: [x, z] } => {
                let heights: Vec<f32> = rows.iter().flatten().map(|height| height * scale.y).collect();
                Shape::height_field(&heights, rows.first().map_or(0, Vec::len), [x * scale.x, z * scale.z])
            }
            Self::Compound(parts) => Shape::compound(parts.iter().cloned()),
            Self::Field(_, shape) => Ok(shape.clone()),
        }
    }
}

/// A shape, with what it takes to build another on it.
#[derive(Clone)]
pub(crate) struct BuiltShape {
    pub shape: Shape,
    pub hollow: bool,
    form: Form,
    scale: Vec3,
}

impl BuiltShape {
    /// The triangles of a mesh file, scaled but not repaired, so that its vertices keep their numbers.
    pub(super) fn as_written(&self) -> Option<Soup> {
        let Form::Mesh(soup) = &self.form else { return None };
        let vertices = soup.vertices.iter().map(|vertex| vertex.scale(self.scale)).collect();
        Some(Soup { vertices, triangles: soup.triangles.clone() })
    }

    /// What a field takes it as. Another field that stays in place is exact, not its triangles.
    pub(super) fn as_field(&self, pose: Pose) -> std::result::Result<Field, ShapeError> {
        match &self.form {
            Form::Field(field, _) if pose == Pose::IDENTITY && !self.hollow => Ok(field.clone()),
            _ => Field::new(&self.shape, pose),
        }
    }
}

fn scale_of(shape: &Node) -> Result<Vec3> {
    shape.optional(&SCALE).map_or_else(|| shape.get(&SCALE), |all| Ok(Vec3::splat(all)))
}

/// If a shape is a glTF mesh with materials, its model, placed as its triangles are.
pub(crate) fn own_model(
    node: &Node,
    graph: &Graph,
    files: &mut MeshFiles,
) -> Result<Option<(Arc<Model>, Affine)>> {
    let found = match graph.node_at(node, &BASE) {
        _ if node.optional(&HOLLOW) == Some(true) => None,
        Some(base) => own_model(base, graph, files)?,
        None => files.own_model(node)?,
    };
    let scaling = Affine::from(Transform { scale: scale_of(node)?, ..Transform::IDENTITY });
    Ok(found.map(|(model, placement)| (model, scaling * placement)))
}

/// Builds each shape node once.
pub(crate) struct Shapes<'a> {
    pub(super) graph: &'a Graph,
    meshes: &'a mut MeshFiles,
    built: BTreeMap<*const Node, (&'a str, BuiltShape)>,
}

impl<'a> Shapes<'a> {
    pub fn new(graph: &'a Graph, meshes: &'a mut MeshFiles) -> Self {
        Self { graph, meshes, built: BTreeMap::new() }
    }

    pub fn files(&mut self) -> &mut MeshFiles {
        self.meshes
    }

    /// All that have been built, by the paths of their nodes.
    pub fn by_path(&self) -> BTreeMap<String, Shape> {
        self.built.values().map(|(path, built)| ((*path).to_owned(), built.shape.clone())).collect()
    }

    /// The shape that a key names or holds.
    pub fn of(&mut self, owner: &'a Node, param: &Param) -> Result<BuiltShape> {
        self.build(self.node_at(owner, param)?)
    }

    fn node_at(&self, owner: &'a Node, param: &Param) -> Result<&'a Node> {
        owner.optional::<&Edge>(param).map_or_else(|| owner.get(param), |edge| self.graph.target(edge))
    }

    /// The shape that this one scales or wraps.
    fn inner(&self, node: &'a Node) -> Option<&'a Node> {
        let is_shape =
            |key: &&Param| node.optional::<&Edge>(key).is_some() || node.optional::<&Node>(key).is_some();
        self.node_at(node, [&BASE, &HULL].into_iter().find(is_shape)?).ok()
    }

    fn judge_size(&mut self, node: &'a Node, shape: &Shape) {
        let chain: Vec<&Node> = std::iter::successors(Some(node), |&node| self.inner(node)).collect();
        if let Some(source) = chain.last().filter(|source| source.has(&MESH)) {
            chain[1..].iter().for_each(|inner| self.meshes.excuse(inner));
            self.meshes.judge(node, source, shape.aabb(&Pose::IDENTITY).size().max_element());
        }
    }

    /// The welded surface of that shape.
    pub fn surface_of(&mut self, owner: &'a Node, param: &Param) -> Result<Soup> {
        let shape = self.of(owner, param)?.shape;
        let surface =
            shape.surface().ok_or_else(|| owner.error(param, "a plane has no end", "use a finite shape"))?;
        Ok(Soup { vertices: surface.vertices().to_vec(), triangles: surface.triangles().to_vec() })
    }

    pub fn build(&mut self, node: &'a Node) -> Result<BuiltShape> {
        if let Some((_, built)) = self.built.get(&std::ptr::from_ref(node)) {
            return Ok(built.clone());
        }
        let key = node.alternative()?;
        mesh_file::check_keys(node)?;
        let (form, base_scale, base_hollow) = if node.has(&BASE) {
            let base = self.of(node, &BASE)?;
            (base.form, base.scale, base.hollow)
        } else {
            (self.form(node)?, Vec3::splat(1.0), false)
        };
        let (scale, hollow) =
            (scale_of(node)?.scale(base_scale), node.optional(&HOLLOW).unwrap_or(base_hollow));
        if !form.keeps_its_kind(scale) {
            let (cause, help) = match form {
                Form::Compound(_) | Form::Field(..) => ("this shape cannot be scaled", "scale its parts"),
                _ => {
                    ("this shape cannot be stretched unevenly", "scale it by one number, or scale its `hull`")
                }
            };
            return Err(node.error(&SCALE, cause, help));
        }
        let help = || match scale == Vec3::splat(1.0) {
            true => key.help(),
            false => format!("this is after `scale` has multiplied the shape by {:?}", scale.to_array()),
        };
        let mut shape = form.scaled(scale).map_err(|error| node.refusal_at(key, error, help()))?;
        if hollow {
            shape = shape.hollow().map_err(|error| node.refusal_at(&HOLLOW, error, "remove `hollow`"))?;
        }
        self.judge_size(node, &shape);
        let built = BuiltShape { shape, hollow, form, scale };
        self.built.insert(node, (&node.path, built.clone()));
        Ok(built)
    }

    fn form(&mut self, node: &'a Node) -> Result<Form> {
        Ok(if let Some(size) = node.optional(&BOX) {
            Form::Box(size)
        } else if let Some(radius) = node.optional(&SPHERE) {
            Form::Sphere(radius)
        } else if let Some(capsule) = node.optional::<&Node>(&CAPSULE) {
            Form::Capsule { radius: capsule.get(&RADIUS)?, length: capsule.get(&CAPSULE_LENGTH)? }
        } else if let Some(cylinder) = node.optional::<&Node>(&CYLINDER) {
            Form::Cylinder { radius: cylinder.get(&RADIUS)?, length: cylinder.get(&CYLINDER_LENGTH)? }
        } else if let Some(normal) = node.optional(&PLANE) {
            Form::Plane(normal)
        } else if let Some(corners) = node.optional(&TETRAHEDRON) {
            Form::Tetrahedron(corners)
        } else if let Some(ground) = node.optional::<&Node>(&HEIGHT_FIELD) {
            let rows: Vec<Vec<f32>> = ground.get(&HEIGHTS)?;
            if let Some(odd) = rows.iter().position(|row| row.len() != rows[0].len()) {
                let cause =
                    format!("row {odd} has {} heights, but row 0 has {}", rows[odd].len(), rows[0].len());
                return Err(ground.error(&HEIGHTS, cause, "give every row as many"));
            }
            Form::HeightField { rows: rows.into(), size: ground.get(&SIZE)? }
        } else if node.has(&COMPOUND) {
            Form::Compound(assembly::compound(node, self)?.into())
        } else if let Some(field) = node.optional::<&Node>(&FIELD) {
            let (field, shape) = assembly::field(field, self)?;
            Form::Field(field, shape)
        } else if node.has(&MESH) {
            Form::Mesh(self.meshes.read(node)?)
        } else if let Some(points) = node.optional::<Vec<Vec3>>(&HULL) {
            Form::Hull(points.into())
        } else {
            let inner = self.of(node, &HULL)?.shape;
            let no_hull = || node.error(&HULL, "a plane has no hull", HULL.help());
            Form::Hull(inner.surface().ok_or_else(no_hull)?.vertices().into())
        })
    }
}

pub(super) static REGION_SHAPE: Param =
    Param::new("shape", Type::Either(&ANY_SHAPE), "A solid or a plane.").required();
pub(super) static REGION: Kind =
    Kind::new("placed shape", &[&REGION_SHAPE, &super::placement::POSITION, &super::placement::ROTATION]);
