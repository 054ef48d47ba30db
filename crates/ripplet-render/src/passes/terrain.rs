//! Draws height fields as the leaves of a quadtree, each a patch of the same few cells.
//!
//! Where a neighbour is coarser, the vertices of the shared edge move onto its own, so the two have the same edge to the
//! bit. That needs the neighbour's stride to be no longer than the patch. A node is split while the eye is within k ≥ 1
//! of its widths, so a leaf of width S beside one of width s has k·S < 2k·s + 2√2·s, and S is at most 4s.

use super::Sight;
use super::lens::Lens;
use crate::colors;
use crate::content::{Coats, DrawLists, Finish, Meshes};
use crate::error::Result;
use crate::gpu::{Graph, Run};
use ripplet::geometry::{ShapeKind, TriangleMesh};
use ripplet::{Aabb, Pose, Vec3, vec3};
use ripplet_scene::{Appearance, BodyGroup, Color, Frame, Material, linear};
use std::ops::Range;

/// The cells along a patch. A ring of vertices round it becomes the field's sides.
const PATCH: u32 = 16;
const PATCH_SIDE: u32 = PATCH + 3;
/// The most pixels across a cell that is coarser than the field's own.
const CELL_PIXELS: f32 = 6.0;
/// For a field with no colour: each with the share of its height above which it grows.
const USUAL_LAYERS: [(f32, Color); 3] =
    [(0.0, [186, 170, 128]), (0.22, [104, 138, 72]), (0.78, [136, 132, 126])];

ripplet_compute::layout! {
    struct Patch {
        pose: Pose,
        /// The field's first corner at its base, and the size of a cell with the span of its heights.
        origin: Vec3,
        first_height: u32,
        cell: Vec3,
        coat: u32,
        /// Those of the neighbours before and after it along x, and then along z, if they are longer than its own.
        strides: (u32, u32, u32, u32),
        cells: (u32, u32),
        corner: (u32, u32),
        stride: u32,
    }
}

ripplet_compute::shader!("terrain.wgsl", constants [PATCH, PATCH_SIDE], layouts [Patch]);

/// If it is a solid height field, its mesh and its cells.
pub(crate) fn heights_of(group: &BodyGroup) -> Option<(&TriangleMesh, [usize; 2])> {
    match group.shape.kind() {
        ShapeKind::Mesh(mesh) if !group.hollow => Some((mesh, mesh.height_cells()?)),
        _ => None,
    }
}

struct Field {
    group: usize,
    finish: Finish,
    bounds: Aabb,
    /// With no pose or place yet.
    patch: Patch,
}

pub(crate) struct Terrains {
    fields: Vec<Field>,
    mesh: Range<u32>,
}

/// The leaves of one frame, each with its textures and the sphere round it.
pub(crate) struct Patches {
    pub leaves: Vec<(usize, (Vec3, f32))>,
    mesh: Range<u32>,
}

fn usual_material(group: &BodyGroup, [lowest, highest]: [f32; 2]) -> Material {
    let layer = |(share, color): (f32, Color)| {
        let mut material = Material::default();
        (material.color, material.roughness) = (Some(linear(group.color.unwrap_or(color))), 0.9);
        (lowest + share * (highest - lowest), material)
    };
    let mut material = layer(USUAL_LAYERS[0]).1;
    material.layers.extend(
        USUAL_LAYERS[1..].iter().filter(|_| group.color.is_none() && highest > lowest).copied().map(layer),
    );
    material
}

impl Terrains {
    pub fn new(
        graph: &mut Graph,
        (meshes, coats): (&mut Meshes, &mut Coats),
        appearance: &Appearance,
        first: &Frame,
    ) -> Result<Self> {
        let (mut fields, mut heights) = (Vec::new(), Vec::new());
        for (index, group) in
            first.bodies.iter().enumerate().filter(|(_, group)| !appearance.models.contains_key(&group.name))
        {
            let Some((mesh, [across, along])) = heights_of(group) else { continue };
            let (bounds, first_height) = (group.shape.aabb(&Pose::IDENTITY), heights.len());
            heights.extend(mesh.vertices().iter().take((across + 1) * (along + 1)).map(|vertex| vertex.y));
            let lowest = heights[first_height..].iter().copied().fold(f32::MAX, f32::min);
            let usual = usual_material(group, [lowest, bounds.max.y]);
            let material = appearance.materials.get(&format!("body.{}", group.name)).unwrap_or(&usual);
            let finish = coats.add_layered(graph, material, colors::of_body(group, index))?;
            let patch = Patch {
                pose: Pose::IDENTITY,
                origin: bounds.min,
                first_height: first_height as u32,
                cell: vec3(
                    bounds.size().x / across as f32,
                    bounds.max.y - lowest,
                    bounds.size().z / along as f32,
                ),
                coat: finish.coat,
                strides: (1, 1, 1, 1),
                cells: (across as u32, along as u32),
                corner: (0, 0),
                stride: (across.max(along) as u32).div_ceil(PATCH).next_power_of_two(),
            };
            fields.push(Field { group: index, finish, bounds, patch });
        }
        graph.resources.write("heights", &heights);
        // The diagonal is the one that bodies collide with.
        let cells = (0..PATCH_SIDE - 1)
            .flat_map(|row| (0..PATCH_SIDE - 1).map(move |column| row * PATCH_SIDE + column));
        let mesh = meshes.add_indices(
            cells.flat_map(|at| [0, PATCH_SIDE, PATCH_SIDE + 1, 0, PATCH_SIDE + 1, 1].map(|step| at + step)),
        );
        Ok(Self { fields, mesh })
    }

    pub fn place(&self, graph: &mut Graph, sight: &Sight, frame: &Frame) -> Patches {
        let (mut patches, mut leaves) = (Vec::new(), Vec::new());
        let widths = (sight.view.focal_length / (sight.samples as f32 * CELL_PIXELS * PATCH as f32)).max(1.0);
        for field in &self.fields {
            for pose in frame.bodies.get(field.group).iter().flat_map(|group| &group.poses) {
                let tree = Quadtree { field, eye: pose.to_local(sight.view.eye), widths };
                let pose = Pose { position: pose.position - sight.view.eye, ..*pose };
                tree.visit(([0, 0], field.patch.stride), &mut |(corner, stride)| {
                    let ([x, z], width) = (corner, PATCH * stride);
                    let beside =
                        [[x.wrapping_sub(1), z], [x + width, z], [x, z.wrapping_sub(1)], [x, z + width]];
                    let strides = beside.map(|cell| tree.stride_at(cell).max(stride)).into();
                    patches.push(Patch { pose, corner: corner.into(), stride, strides, ..field.patch });
                    let bounds = tree.bounds((corner, stride));
                    leaves.push((
                        field.finish.maps,
                        (pose.to_world(bounds.center()), 0.5 * bounds.size().length()),
                    ));
                });
            }
        }
        graph.resources.write("patches", &patches);
        Patches { leaves, mesh: self.mesh.clone() }
    }
}

impl Patches {
    pub fn list(&self, lists: &mut DrawLists, lens: &Lens) -> Vec<Run> {
        let seen = self.leaves.iter().zip(0..).filter(|((_, sphere), _)| lens.sees(*sphere));
        lists.list(seen.map(|(&(maps, _), patch)| (maps, self.mesh.clone(), patch)))
    }
}

/// Its first cell, and its stride.
type Node = ([u32; 2], u32);

struct Quadtree<'a> {
    field: &'a Field,
    /// In the field's frame.
    eye: Vec3,
    widths: f32,
}

impl Quadtree<'_> {
    fn holds(&self, [x, z]: [u32; 2]) -> bool {
        x < self.field.patch.cells.0 && z < self.field.patch.cells.1
    }

    /// With all the field's heights, which the rule for splitting relies on.
    fn bounds(&self, ([x, z], stride): Node) -> Aabb {
        let (Field { bounds, patch, .. }, width) = (self.field, (PATCH * stride) as f32);
        let min = bounds.min + vec3(x as f32, 0.0, z as f32).scale(patch.cell);
        Aabb { min, max: Vec3 { y: bounds.max.y, ..min + patch.cell * width }.min(bounds.max) }
    }

    fn is_split(&self, node: Node) -> bool {
        let (bounds, cell) = (self.bounds(node), self.field.patch.cell);
        let distance = (self.eye - self.eye.max(bounds.min).min(bounds.max)).length();
        node.1 > 1 && distance < self.widths * (PATCH * node.1) as f32 * cell.x.max(cell.z)
    }

    fn visit(&self, node: Node, leaf: &mut dyn FnMut(Node)) {
        let (([x, z], stride), half) = (node, PATCH * node.1 / 2);
        if !self.is_split(node) {
            return leaf(node);
        }
        let corners = [[x, z], [x + half, z], [x, z + half], [x + half, z + half]];
        corners
            .into_iter()
            .filter(|&corner| self.holds(corner))
            .for_each(|corner| self.visit((corner, stride / 2), leaf));
    }

    /// Of the leaf that holds a cell.
    fn stride_at(&self, cell: [u32; 2]) -> u32 {
        let strides = std::iter::successors(self.holds(cell).then_some(self.field.patch.stride), |stride| {
            Some(stride / 2)
        });
        let mut nodes = strides.map(|stride| (cell.map(|at| at - at % (PATCH * stride)), stride));
        nodes.find(|&node| !self.is_split(node)).map_or(1, |node| node.1)
    }
}
