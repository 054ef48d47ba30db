//! Shapes, spatial trees and contact manifolds for the Ripplet physics engine.
//!
//! Every result has the same bits on every platform and thread count.
//!
//! ```
//! use ripplet_geometry::{NarrowPhase, Pose, Shape};
//!
//! let (floor, cube) = (Shape::plane([0.0, 1.0, 0.0])?, Shape::cuboid([1.0, 1.0, 1.0])?);
//! let mut narrow = NarrowPhase::default();
//! let manifolds = narrow.collide(&floor, &Pose::IDENTITY, &cube, &Pose::at([0.0, 0.5, 0.0]), 0.01);
//! assert_eq!(manifolds[0].points().len(), 4);
//! # Ok::<(), ripplet_geometry::ShapeError>(())
//! ```

mod aabb;
mod broad;
mod bvh;
mod chunks;
mod closest;
mod double;
mod epa;
mod error;
mod field;
mod fit;
mod gjk;
#[cfg(feature = "gpu")]
#[doc(hidden)]
pub mod gpu;
mod hull;
mod mass;
mod mesh;
mod narrow;
mod placed;
#[doc(hidden)]
pub mod polygon;
mod polytope;
mod primitive;
mod ray;
mod sets;
mod shape;
mod tetrahedral;

pub use aabb::Aabb;
pub use broad::{BroadMethod, BroadPhase, Octree, OctreeCell};
pub use bvh::Bvh;
pub use chunks::{Chunk, ChunkTriangle, Chunks, Interface};
pub use closest::{SurfacePoint, closest_on_segments, closest_on_triangle};
pub use error::ShapeError;
pub use field::Field;
pub use hull::ConvexHull;
pub use mass::MassProperties;
pub use mesh::TriangleMesh;
pub use narrow::{Bearing, ContactPoint, GhostFinder, Manifold, NarrowPhase};
pub use placed::{Placed, Separation};
pub use primitive::{Capsule, Cylinder, Obb, Plane, Primitive, Sphere, Tetrahedron, Triangle};
pub use ray::{Ray, RayHit};
pub use ripplet_compute::{Pose, Quat, Sym3, Vec3, vec3};
pub use shape::{Shape, ShapeKind};
pub use tetrahedral::TetrahedralMesh;

#[doc(hidden)]
pub use {chunks::StoredChunks, sets::DisjointSets, shape::stored};
