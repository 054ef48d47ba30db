//! Shapes as the kernels read them. Each is a tree of pieces for the narrow phase, and a tree of the triangles of its surface.

use crate::bvh::BRANCH;
use crate::polytope::Polytope;
use crate::shape::Collider;
use crate::{Aabb, Bvh, Pose, Shape, ShapeKind, TriangleMesh, Vec3, vec3};
use ripplet_compute::Record;
use ripplet_compute::gpu::Gpu;
use std::collections::BTreeMap;

/// The most corners of a face that are clipped. A rounder face gives that many of its own.
const MOST_CORNERS: usize = 12;
/// Marks a leaf that is a convex piece, and not a triangle.
const CONVEX: u32 = 1 << 31;
/// The kinds of shape. The last is any that has no closed form.
const PLANE: u32 = 0;
const ROUND: u32 = 1;
const CYLINDER: u32 = 2;
const CUBOID: u32 = 3;
const FACETED: u32 = 4;

ripplet_compute::layout! {
    /// Each tree is its first node and the end of them.
    struct ShapeEntry {
        bounds: Aabb,
        /// A plane's normal, a box's half size, or the radius and the half length of what is round.
        size: Vec3,
        kind: u32,
        pieces: (u32, u32),
        surface: (u32, u32),
        /// Without the detail that a liquid cannot feel.
        coarse: (u32, u32),
        is_solid: bool,
        thickness: f32,
    }

    /// As in a [`Bvh`].
    struct ShapeNode { min: Vec3, next: u32, max: Vec3, item: u32 }

    struct ShapeTriangle {
        corners: [Vec3; 3],
        /// From each side into the triangle beyond it.
        wings: [Vec3; 3],
        /// The way out of a solid at each corner.
        outward: [Vec3; 3],
        /// A bit for each side that is a ridge which it stands for, and then for each corner that it stands for.
        owned: u32,
        is_solid: bool,
    }

    /// A [`Polytope`].
    struct Piece { center: Vec3, radius: f32, axis: Vec3, rim: f32, vertices: (u32, u32), faces: (u32, u32) }

    struct PieceFace { normal: Vec3, offset: f32, corners: (u32, u32) }
}

ripplet_compute::shader! {
    "library.wgsl", constants [MOST_CORNERS, CONVEX, PLANE, ROUND, CYLINDER, CUBOID, FACETED],
    layouts [ShapeEntry, ShapeNode, ShapeTriangle, Piece, PieceFace]
}

/// What has yet to be sent of one buffer.
struct Unsent<T> {
    sent: usize,
    items: Vec<T>,
}

impl<T> Default for Unsent<T> {
    fn default() -> Self {
        Self { sent: 0, items: Vec::new() }
    }
}

impl<T: ripplet_compute::gpu::Layout> Unsent<T> {
    fn end(&self) -> u32 {
        (self.sent + self.items.len()) as u32
    }

    fn add(&mut self, items: impl IntoIterator<Item = T>) -> (u32, u32) {
        let first = self.end();
        self.items.extend(items);
        (first, self.end())
    }

    fn send(&mut self, gpu: &mut Gpu, name: &str) {
        self.sent += gpu.write_at(name, self.sent, std::mem::take(&mut self.items));
    }
}

/// The shapes on a device. Each is sent once.
#[derive(Default)]
pub struct ShapeLibrary {
    detail: Option<f32>,
    /// By kind and size, or else by address. The shape keeps its address from being used again.
    known: BTreeMap<(usize, [u32; 3]), (u32, Shape)>,
    shapes: Unsent<ShapeEntry>,
    nodes: Unsent<ShapeNode>,
    triangles: Unsent<ShapeTriangle>,
    pieces: Unsent<Piece>,
    faces: Unsent<PieceFace>,
    points: Unsent<Record>,
}

fn form_of(shape: &Shape) -> (u32, Vec3) {
    match shape.kind() {
        ShapeKind::Plane { normal } => (PLANE, normal),
        ShapeKind::Sphere { radius } => (ROUND, vec3(radius, 0.0, 0.0)),
        ShapeKind::Capsule { radius, length } => (ROUND, vec3(radius, 0.5 * length, 0.0)),
        ShapeKind::Cylinder { radius, length } => (CYLINDER, vec3(radius, 0.5 * length, 0.0)),
        ShapeKind::Cuboid { size } => (CUBOID, size * 0.5),
        _ => (FACETED, Vec3::ZERO),
    }
}

impl ShapeLibrary {
    /// Forgets all shapes if they were made for another `detail`, or if they are far more than the `users` that are left, and says so.
    /// With a detail, every shape gets its surface, and a coarse one for a liquid of that spacing.
    pub fn prepare(&mut self, detail: Option<f32>, users: usize) -> bool {
        let forgets = detail != self.detail || self.known.len() > 2 * users + 64;
        if forgets {
            *self = Self { detail, ..Self::default() };
        }
        forgets
    }

    /// The number by which kernels know a shape, once it has been [sent](Self::send).
    pub fn add(&mut self, shape: &Shape) -> u32 {
        let ((kind, size), is_solid) = (form_of(shape), shape.is_solid());
        let family =
            if kind == FACETED { shape.address() } else { 2 * kind as usize + usize::from(is_solid) };
        let key = (family, size.to_array().map(f32::to_bits));
        if let Some((number, _)) = self.known.get(&key) {
            return *number;
        }
        let mut leaves = Vec::new();
        self.add_pieces(shape, &Pose::IDENTITY, &mut leaves);
        let pieces = self.add_tree(&leaves);
        let surface = match shape.collider() {
            Collider::Triangles(_) => pieces,
            _ if self.detail.is_none() && kind != FACETED => (0, 0),
            _ => shape.surface().map_or((0, 0), |mesh| self.add_surface(mesh, is_solid)),
        };
        let coarse = self.detail.and_then(|detail| shape.coarse_surface(detail));
        let coarse = coarse.map_or(surface, |mesh| self.add_surface(&mesh, is_solid));
        let (bounds, thickness) = (shape.bounds(), crate::narrow::thickness(shape));
        let kind = if is_solid { kind } else { FACETED };
        let number = self
            .shapes
            .add([ShapeEntry { bounds, size, kind, pieces, surface, coarse, is_solid, thickness }])
            .0;
        self.known.insert(key, (number, shape.clone()));
        number
    }

    /// Sends what has been added.
    pub fn send(&mut self, gpu: &mut Gpu) {
        self.shapes.send(gpu, "shapes");
        self.nodes.send(gpu, "shape_nodes");
        self.triangles.send(gpu, "shape_triangles");
        self.pieces.send(gpu, "pieces");
        self.faces.send(gpu, "piece_faces");
        self.points.send(gpu, "piece_points");
    }

    fn add_pieces(&mut self, shape: &Shape, pose: &Pose, leaves: &mut Vec<(Aabb, u32)>) {
        match shape.collider() {
            Collider::Plane(_) => leaves.push((shape.bounds(), CONVEX)),
            Collider::Convex(core) => leaves.push((shape.aabb(pose), CONVEX | self.add_convex(core, pose))),
            Collider::Triangles(mesh) => self.add_triangles(mesh, shape.is_solid(), pose, leaves),
            Collider::Parts(compound) => {
                compound.parts.iter().for_each(|(part, at)| self.add_pieces(part, at, leaves))
            }
        }
    }

    fn add_convex(&mut self, core: &Polytope, pose: &Pose) -> u32 {
        let mut placed = Polytope::default();
        placed.set_placed(core, pose);
        let vertices = self.points.add(placed.vertices.iter().map(|&vertex| Record::new(vertex, 0.0)));
        let faces = self.faces.add(placed.faces.iter().map(|face| {
            let (rim, kept) = (&placed.loops[face.corners.clone()], face.corners.len().min(MOST_CORNERS));
            let corners = (0..kept)
                .map(|corner| Record::new(placed.vertices[rim[corner * rim.len() / kept] as usize], 0.0));
            PieceFace { normal: face.normal, offset: face.offset, corners: self.points.add(corners) }
        }));
        let Polytope { center, radius, axis, rim, .. } = placed;
        self.pieces.add([Piece { center, radius, axis, rim, vertices, faces }]).0
    }

    fn add_triangles(
        &mut self,
        mesh: &TriangleMesh,
        is_solid: bool,
        pose: &Pose,
        leaves: &mut Vec<(Aabb, u32)>,
    ) {
        for triangle in 0..mesh.triangles().len() as u32 {
            let (sides, corners) = (
                mesh.adjacency().sides(triangle),
                mesh.corners(triangle).map(|corner| pose.to_world(corner)),
            );
            let is_ridge = |side: usize| {
                sides[side].owns_crease
                    && (!is_solid || sides[side].wings[1].dot(mesh.normal(triangle)) < 0.0)
            };
            // On a border the wing is the triangle's own.
            let wings = [0, 1, 2].map(|side| pose.rotation.rotate(sides[side].wings[1]));
            let outward = mesh.triangles()[triangle as usize]
                .map(|vertex| pose.rotation.rotate(mesh.vertex_normal(vertex)) * f32::from(is_solid));
            let owned = (0..3)
                .map(|side| (u32::from(is_ridge(side)) | u32::from(sides[side].owns_vertex) << 3) << side)
                .sum();
            leaves.push((
                Aabb::from_points(corners),
                self.triangles.add([ShapeTriangle { corners, wings, outward, owned, is_solid }]).0,
            ));
        }
    }

    fn add_surface(&mut self, mesh: &TriangleMesh, is_solid: bool) -> (u32, u32) {
        let mut leaves = Vec::new();
        self.add_triangles(mesh, is_solid, &Pose::IDENTITY, &mut leaves);
        self.add_tree(&leaves)
    }

    fn add_tree(&mut self, leaves: &[(Aabb, u32)]) -> (u32, u32) {
        let (tree, first) =
            (Bvh::new(&leaves.iter().map(|leaf| leaf.0).collect::<Vec<_>>()), self.nodes.end());
        self.nodes.add(tree.nodes.iter().map(|node| ShapeNode {
            min: node.bounds.min,
            next: first + node.next,
            max: node.bounds.max,
            item: if node.item == BRANCH { BRANCH } else { leaves[node.item as usize].1 },
        }))
    }
}
