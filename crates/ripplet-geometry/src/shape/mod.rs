//! Shapes: how they are made and checked.

mod compound;
mod exposed;
mod query;
pub mod stored;
mod tessellate;

pub(crate) use compound::Compound;
pub(crate) use query::{HORIZON, half_space};

use crate::closest::largest;
use crate::double::Double;
use crate::error::{ShapeError, check_length, check_points};
use crate::polytope::Polytope;
use crate::{Aabb, ConvexHull, Field, MassProperties, Pose, TriangleMesh, Vec3, vec3};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

ripplet_compute::shader!(parts[query::SHADER]);

/// The form of a body, in its own frame. It is always valid, and cheap to clone.
///
/// Every length must be from 1e-6 m to 1e6 m.
#[derive(Clone)]
pub struct Shape(Arc<Parts>);

struct Parts {
    form: Form,
    is_solid: bool,
    bounds: Aabb,
    /// No point is further than this from the origin.
    radius: f32,
    mass: Option<MassProperties>,
    coarse: Mutex<Coarse>,
}

/// The last cell that [`Shape::coarse_surface`] was asked for, and its answer.
#[derive(Default)]
struct Coarse {
    cell: f32,
    surface: Option<Arc<TriangleMesh>>,
}

#[derive(Clone)]
enum Form {
    Plane {
        normal: Vec3,
    },
    /// A capsule or, with no length, a sphere.
    Round {
        length: f32,
        core: Polytope,
        surface: OnceLock<TriangleMesh>,
    },
    Cylinder {
        length: f32,
        core: Polytope,
        surface: OnceLock<TriangleMesh>,
    },
    Cuboid {
        size: Vec3,
        hull: ConvexHull,
    },
    Hull(ConvexHull),
    Mesh(TriangleMesh),
    Compound(Compound),
}

/// What a [`Shape`] is. A hollow shape has the kind of the solid that it was made from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ShapeKind<'a> {
    /// Everything behind a plane through the origin.
    Plane {
        /// The outward unit normal.
        normal: Vec3,
    },
    /// A ball at the origin.
    Sphere {
        /// In metres.
        radius: f32,
    },
    /// A centred capsule along y.
    Capsule {
        /// In metres.
        radius: f32,
        /// Between the centres of the two ends.
        length: f32,
    },
    /// A centred cylinder along y.
    Cylinder {
        /// In metres.
        radius: f32,
        /// From end to end.
        length: f32,
    },
    /// A centred box.
    Cuboid {
        /// The full length on each axis.
        size: Vec3,
    },
    /// A convex polyhedron.
    Hull(&'a ConvexHull),
    /// Triangles, which may be concave or open. Height fields and distance fields have this kind too.
    Mesh(&'a TriangleMesh),
    /// Solids, each at its pose. None of them is a compound.
    Compound(&'a [(Shape, Pose)]),
}

/// How the narrow phase treats a shape.
#[derive(Clone, Copy)]
pub(crate) enum Collider<'a> {
    Plane(Vec3),
    Convex(&'a Polytope),
    Triangles(&'a TriangleMesh),
    Parts(&'a Compound),
}

impl Shape {
    /// Everything behind the plane through the origin with this normal, which may have any length.
    pub fn plane(normal: impl Into<Vec3>) -> Result<Self, ShapeError> {
        let normal = normal.into();
        if !normal.is_finite() || normal == Vec3::ZERO {
            let problem = format!("must be finite and not zero, not {:?}", normal.to_array());
            return Err(ShapeError::new("plane", "normal", problem));
        }
        Ok(Self::new(Form::Plane { normal: Double::from(normal).direction() }, true))
    }

    /// A ball at the origin.
    pub fn sphere(radius: f32) -> Result<Self, ShapeError> {
        check_length("sphere", "radius", radius)?;
        Ok(Self::round(0.0, Polytope::ball(radius)))
    }

    /// A centred capsule along y, with `length` between the centres of its ends.
    pub fn capsule(radius: f32, length: f32) -> Result<Self, ShapeError> {
        check_length("capsule", "radius", radius)?;
        check_length("capsule", "length", length)?;
        Ok(Self::round(length, Polytope::capsule(radius, length)))
    }

    /// A centred box with these full lengths.
    pub fn cuboid(size: impl Into<Vec3>) -> Result<Self, ShapeError> {
        let size = size.into();
        size.to_array().into_iter().try_for_each(|length| check_length("box", "size", length))?;
        let hull = ConvexHull::cuboid(size);
        Ok(Self::new(Form::Cuboid { size, hull }, true))
    }

    /// A centred cylinder along y.
    pub fn cylinder(radius: f32, length: f32) -> Result<Self, ShapeError> {
        check_length("cylinder", "radius", radius)?;
        check_length("cylinder", "length", length)?;
        let core = Polytope::cylinder(radius, length);
        Ok(Self::new(Form::Cylinder { length, core, surface: OnceLock::new() }, true))
    }

    /// The smallest convex solid around `points`, which must not all be in one plane.
    pub fn convex_hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        Self::hull("convex hull", "points", points)
    }

    /// A tetrahedron, with its corners in any order.
    pub fn tetrahedron(corners: [Vec3; 4]) -> Result<Self, ShapeError> {
        Self::hull("tetrahedron", "corners", &corners)
    }

    fn hull(shape: &'static str, field: &'static str, points: &[Vec3]) -> Result<Self, ShapeError> {
        check_points(shape, field, points)?;
        let flat = || ShapeError::new(shape, field, "all lie in one plane, so they hold no volume");
        Ok(Self::new(Form::Hull(ConvexHull::new(points).ok_or_else(flat)?), true))
    }

    /// A solid if the triangles are closed, and otherwise a two-sided sheet.
    ///
    /// Vertices in the same place are welded, repeated triangles and those with no area are dropped,
    /// and the rest are wound outward.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, ShapeError> {
        let mesh = TriangleMesh::repaired(vertices, triangles)?;
        let is_solid = mesh.is_closed();
        Ok(Self::new(Form::Mesh(mesh), is_solid))
    }

    /// Solid ground under a grid of `heights`, which spans `size` along x and z about the origin.
    ///
    /// Each row has `columns` heights along x, and the rows follow along z. The solid ends at a flat
    /// base, a twentieth of the longer side below the lowest height.
    pub fn height_field(heights: &[f32], columns: usize, size: [f32; 2]) -> Result<Self, ShapeError> {
        Ok(Self::new(Form::Mesh(TriangleMesh::of_heights(heights, columns, size)?), true))
    }

    /// The solid where `field` is negative, as triangles about `cell` across that keep its sharp edges.
    pub fn field(field: &Field, cell: f32) -> Result<Self, ShapeError> {
        Ok(Self::new(Form::Mesh(field.contour(cell)?), true))
    }

    /// Solids of finite size, fixed to each other. Where they overlap, the mass counts twice.
    pub fn compound(parts: impl IntoIterator<Item = (Shape, Pose)>) -> Result<Self, ShapeError> {
        Ok(Self::new(Form::Compound(Compound::new(parts)?), true))
    }

    /// The same surface as a two-sided shell of no thickness. A plane has none.
    pub fn hollow(&self) -> Result<Self, ShapeError> {
        match &self.0.form {
            Form::Plane { .. } => Err(ShapeError::new("plane", "hollow", "needs a shape of finite size")),
            form => Ok(Self::new(form.clone(), false)),
        }
    }

    fn round(length: f32, core: Polytope) -> Self {
        Self::new(Form::Round { length, core, surface: OnceLock::new() }, true)
    }

    fn new(form: Form, is_solid: bool) -> Self {
        let (bounds, mass) = match &form {
            Form::Plane { normal } => (query::half_space(*normal, Vec3::ZERO), None),
            Form::Round { length, core, .. } => (
                Aabb::from_points(core.vertices.iter().copied()).expanded(core.radius),
                Some(MassProperties::of_capsule(core.radius, *length, is_solid)),
            ),
            Form::Cylinder { length, core, .. } => (
                Aabb::around(Vec3::ZERO, vec3(core.rim, 0.5 * length, core.rim)),
                Some(MassProperties::of_cylinder(core.rim, *length, is_solid)),
            ),
            Form::Cuboid { hull: ConvexHull { surface, .. }, .. }
            | Form::Hull(ConvexHull { surface, .. })
            | Form::Mesh(surface) => {
                (surface.bvh().bounds(), Some(MassProperties::of_mesh(surface, is_solid)))
            }
            Form::Compound(compound) => (compound.bvh.bounds(), Some(compound.mass(is_solid))),
        };
        let radius = match &form {
            Form::Round { .. } => bounds.max.y,
            Form::Hull(hull) => largest(hull.vertices().iter().map(|vertex| vertex.length())).1,
            _ => bounds.min.abs().max(bounds.max.abs()).length(),
        };
        Self(Arc::new(Parts { form, is_solid, bounds, radius, mass, coarse: Mutex::default() }))
    }

    /// What the shape is, and its dimensions.
    #[inline]
    pub fn kind(&self) -> ShapeKind<'_> {
        match &self.0.form {
            Form::Plane { normal } => ShapeKind::Plane { normal: *normal },
            Form::Round { length: 0.0, core, .. } => ShapeKind::Sphere { radius: core.radius },
            Form::Round { length, core, .. } => ShapeKind::Capsule { radius: core.radius, length: *length },
            Form::Cylinder { length, core, .. } => ShapeKind::Cylinder { radius: core.rim, length: *length },
            Form::Cuboid { size, .. } => ShapeKind::Cuboid { size: *size },
            Form::Hull(hull) => ShapeKind::Hull(hull),
            Form::Mesh(mesh) => ShapeKind::Mesh(mesh),
            Form::Compound(compound) => ShapeKind::Compound(&compound.parts),
        }
    }

    /// Whether they were made from the same numbers, as a shape and its copy from a snapshot file were.
    #[doc(hidden)]
    pub fn is_same_as(&self, other: &Self) -> bool {
        use ShapeKind::*;
        let are_alike = || match (self.kind(), other.kind()) {
            (Plane { normal: a }, Plane { normal: b }) | (Cuboid { size: a }, Cuboid { size: b }) => a == b,
            (Sphere { radius: a }, Sphere { radius: b }) => a == b,
            (Capsule { radius, length }, Capsule { radius: r, length: l })
            | (Cylinder { radius, length }, Cylinder { radius: r, length: l }) => (radius, length) == (r, l),
            (Hull(a), Hull(b)) => a.points == b.points,
            (Mesh(a), Mesh(b)) => (a.vertices(), a.triangles()) == (b.vertices(), b.triangles()),
            (Compound(a), Compound(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.1 == b.1 && a.0.is_same_as(&b.0))
            }
            _ => false,
        };
        Arc::ptr_eq(&self.0, &other.0) || self.is_solid() == other.is_solid() && are_alike()
    }

    /// False for hollow shapes and open meshes.
    #[inline]
    pub fn is_solid(&self) -> bool {
        self.0.is_solid
    }

    /// The mass and its spread at a density of one. A plane has none.
    pub fn mass_properties(&self) -> Option<MassProperties> {
        self.0.mass
    }

    /// The surface as outward triangles. A curved shape is tessellated on first use, to within 1%
    /// of its volume. A plane has none.
    pub fn surface(&self) -> Option<&TriangleMesh> {
        match &self.0.form {
            Form::Plane { .. } => None,
            Form::Round { length, core, surface } => {
                Some(surface.get_or_init(|| tessellate::capsule(core.radius, *length)))
            }
            Form::Cylinder { length, core, surface } => {
                Some(surface.get_or_init(|| tessellate::cylinder(core.rim, *length)))
            }
            Form::Cuboid { hull, .. } | Form::Hull(hull) => Some(&hull.surface),
            Form::Mesh(mesh) => Some(mesh),
            Form::Compound(compound) => Some(compound.surface()),
        }
    }

    /// A mesh's surface without the detail that is finer than `cell` metres. Its vertices are some of the mesh's own. There is
    /// none if that would not halve the triangles. The last answer is kept.
    #[doc(hidden)]
    pub fn coarse_surface(&self, cell: f32) -> Option<Arc<TriangleMesh>> {
        let (Form::Mesh(mesh), true) = (&self.0.form, cell > 0.0) else { return None };
        let mut last = self.0.coarse.lock().unwrap_or_else(PoisonError::into_inner);
        if last.cell != cell {
            *last = Coarse { cell, surface: mesh.coarsened(cell).map(Arc::new) };
        }
        last.surface.clone()
    }

    /// Builds what its first contact would have to, which for a large mesh takes longer than a step.
    #[doc(hidden)]
    pub fn prepare_to_collide(&self) {
        match self.collider() {
            Collider::Triangles(mesh) => _ = mesh.adjacency(),
            Collider::Parts(compound) => {
                compound.parts.iter().for_each(|(part, _)| part.prepare_to_collide())
            }
            Collider::Plane(_) | Collider::Convex(_) => {}
        }
    }

    #[inline]
    pub(crate) fn collider(&self) -> Collider<'_> {
        if let Some(shell) = (!self.is_solid()).then(|| self.surface()).flatten() {
            return Collider::Triangles(shell);
        }
        match &self.0.form {
            Form::Plane { normal } => Collider::Plane(*normal),
            Form::Round { core, .. } | Form::Cylinder { core, .. } => Collider::Convex(core),
            Form::Cuboid { hull, .. } | Form::Hull(hull) => Collider::Convex(&hull.polytope),
            Form::Mesh(mesh) => Collider::Triangles(mesh),
            Form::Compound(compound) => Collider::Parts(compound),
        }
    }

    /// The same for a shape and its clones, and for no other while it lives.
    #[cfg(feature = "gpu")]
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// The box around the shape in its own frame.
    #[inline]
    pub(crate) fn bounds(&self) -> Aabb {
        self.0.bounds
    }
}

/// A summary, because a mesh in full would fill the screen.
impl std::fmt::Debug for Shape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let hollow = if self.is_solid() { "" } else { "hollow " };
        match self.kind() {
            ShapeKind::Hull(hull) => write!(formatter, "{hollow}Hull of {} vertices", hull.vertices().len()),
            ShapeKind::Mesh(mesh) => {
                write!(formatter, "{hollow}Mesh of {} triangles", mesh.triangles().len())
            }
            ShapeKind::Compound(parts) => write!(formatter, "{hollow}Compound of {} parts", parts.len()),
            kind => write!(formatter, "{hollow}{kind:?}"),
        }
    }
}
