//! Where a glTF scene puts each copy of its meshes.

use super::asset::Asset;
use crate::error::Result;
use gltf::{Mesh, Node, Skin};
use ripplet::Vec3;
use std::array::from_fn;

/// An affine map, by columns.
#[derive(Clone, Copy)]
pub(super) struct Matrix([[f64; 4]; 4]);

impl Matrix {
    const IDENTITY: Self = Self([[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [0., 0., 0., 1.]]);

    fn times(&self, column: [f64; 4]) -> [f64; 4] {
        from_fn(|row| (0..4).map(|k| self.0[k][row] * column[k]).sum())
    }

    fn after(&self, first: Self) -> Self {
        Self(first.0.map(|column| self.times(column)))
    }

    pub fn place(&self, point: Vec3) -> Vec3 {
        let placed = self.times([point.x, point.y, point.z, 1.0].map(f64::from));
        from_fn::<f32, 3, _>(|axis| placed[axis] as f32).into()
    }

    pub fn mirrors(&self) -> bool {
        let [a, b, c, _] = self.0;
        let minor = |i: usize, j: usize| b[i] * c[j] - b[j] * c[i];
        a[0] * minor(1, 2) + a[1] * minor(2, 0) + a[2] * minor(0, 1) < 0.0
    }
}

/// Those of the default scene, or of the first, in the order of their nodes. A file without scenes shows all
/// its nodes, and one without nodes all its meshes.
pub(super) fn copies(asset: &Asset) -> Result<Vec<(Mesh<'_>, Matrix)>> {
    let document = &asset.document;
    if document.nodes().len() == 0 {
        return Ok(document.meshes().map(|mesh| (mesh, Matrix::IDENTITY)).collect());
    }
    let to_world = to_world(asset)?;
    let skins = bind_poses(asset, &to_world)?;
    let copies = shown(asset).filter_map(|node| {
        let skinned = node.skin().and_then(|skin| skins[skin.index()]);
        Some((node.mesh()?, skinned.unwrap_or(to_world[node.index()])))
    });
    Ok(copies.collect())
}

/// The nodes of that scene.
pub(super) fn shown(asset: &Asset) -> impl Iterator<Item = Node<'_>> {
    let document = &asset.document;
    let mut pending: Vec<_> = match document.default_scene().or_else(|| document.scenes().next()) {
        Some(scene) => scene.nodes().collect(),
        None => document.nodes().collect(),
    };
    let mut is_shown = vec![false; document.nodes().len()];
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_shown[node.index()], true) {
            pending.extend(node.children());
        }
    }
    document.nodes().filter(move |node| is_shown[node.index()])
}

/// For each node. They must form trees, or a few nodes could stand for countless copies.
fn to_world(asset: &Asset) -> Result<Vec<Matrix>> {
    let nodes = || asset.document.nodes();
    let mut has_parent = vec![false; nodes().len()];
    for child in nodes().flat_map(|node| node.children()).map(|child| child.index()) {
        if std::mem::replace(&mut has_parent[child], true) {
            return Err(asset.invalid(&format!("node {child} has more than one parent")));
        }
    }
    let mut matrices = vec![None; has_parent.len()];
    let mut pending: Vec<_> =
        nodes().filter(|node| !has_parent[node.index()]).map(|root| (root, Matrix::IDENTITY)).collect();
    while let Some((node, parent)) = pending.pop() {
        let matrix = parent.after(Matrix(node.transform().matrix().map(|column| column.map(f64::from))));
        matrices[node.index()] = Some(matrix);
        pending.extend(node.children().map(|child| (child, matrix)));
    }
    let in_cycle = |index| asset.invalid(&format!("node {index} is in or under a cycle of nodes"));
    matrices.into_iter().enumerate().map(|(index, matrix)| matrix.ok_or_else(|| in_cycle(index))).collect()
}

/// For each skin. A skinned mesh is placed by its joints and not by its node, and in the bind pose they all
/// agree with the first.
fn bind_poses(asset: &Asset, to_world: &[Matrix]) -> Result<Vec<Option<Matrix>>> {
    let matrix = |numbers: [f64; 16]| Matrix(from_fn(|column| from_fn(|row| numbers[4 * column + row])));
    let pose = |skin: Skin<'_>| {
        let inverses =
            skin.inverse_bind_matrices().map(|all| asset.read_first(1, &all, matrix)).transpose()?;
        let inverse = inverses.and_then(|mut first| first.pop()).unwrap_or(Matrix::IDENTITY);
        Ok(skin.joints().next().map(|joint| to_world[joint.index()].after(inverse)))
    };
    asset.document.skins().map(pose).collect()
}
