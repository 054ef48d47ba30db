//! Fills a solid with tetrahedra: some are chosen from a lattice, joined up, and fitted to the surface.

mod choose;
mod embed;
mod fit;
mod join;
mod lattice;
mod quality;
mod solid;

use crate::{Shape, ShapeError, Vec3};
use lattice::Lattice;
use quality::Limits;
use solid::Solid;

/// The corners of the face opposite each corner of a tetrahedron, wound outward.
const FACES: [[usize; 3]; 4] = [[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]];

/// Well-shaped tetrahedra that fill a solid, in the solid's frame.
///
/// ```
/// use ripplet_geometry::{Shape, TetrahedralMesh};
///
/// let mesh = TetrahedralMesh::new(&Shape::cuboid([0.2, 0.2, 0.2])?, 0.1)?;
/// assert_eq!((mesh.vertices().len(), mesh.tetrahedra().len()), (27, 40));
/// # Ok::<(), ripplet_geometry::ShapeError>(())
/// ```
#[derive(Clone, Debug)]
pub struct TetrahedralMesh {
    pub(crate) vertices: Vec<Vec3>,
    pub(crate) tetrahedra: Vec<[u32; 4]>,
    pub(crate) surface: Vec<[u32; 3]>,
}

impl TetrahedralMesh {
    /// Fills a solid of finite size from a lattice of at most 2,000,000 cells, each about `cell` across.
    ///
    /// Every element keeps a fifth of its volume in the lattice, and a height of a quarter of `cell`. Where
    /// the whole shape is thinner than 0.7 of `cell`, the least height is 0.36 of its thickness.
    pub fn new(shape: &Shape, cell: f32) -> Result<Self, ShapeError> {
        let surface = solid::closed_surface(shape)?;
        let lattice = Lattice::new(surface.bvh().bounds(), cell)?;
        let solid = Solid::new(surface, &lattice);
        let mut choice = choose::Choice::new(&lattice, &solid);
        join::join(&lattice, &solid, &mut choice);
        let mut mesh = join::assemble(&lattice, &choice.is_kept);
        fit::fit(&mut mesh, &solid, Limits::new(cell / lattice.spacing().min_element()));
        mesh.vertices.iter_mut().for_each(|vertex| *vertex = lattice.to_shape(*vertex));
        Ok(mesh)
    }

    /// The vertices, in the order in which the tetrahedra first use them.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Indices into [`Self::vertices`], such that `(b - a).cross(c - a).dot(d - a)` is positive. They come
    /// slice by slice along the longest side.
    pub fn tetrahedra(&self) -> &[[u32; 4]] {
        &self.tetrahedra
    }

    /// The faces that belong to only one tetrahedron, wound anticlockwise from outside.
    pub fn surface(&self) -> &[[u32; 3]] {
        &self.surface
    }

    fn at<const N: usize>(&self, indices: [u32; N]) -> [Vec3; N] {
        indices.map(|vertex| self.vertices[vertex as usize])
    }
}

fn refuse<T>(field: &'static str, problem: impl Into<String>) -> Result<T, ShapeError> {
    Err(ShapeError::new("tetrahedral mesh", field, problem))
}

fn centroid<const N: usize>(corners: [Vec3; N]) -> Vec3 {
    corners.into_iter().sum::<Vec3>() / N as f32
}
