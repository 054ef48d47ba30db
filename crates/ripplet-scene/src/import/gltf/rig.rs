//! The nodes of a glTF file as a skeleton, and what ties vertices to it.

use super::asset::Asset;
use super::materials::entries;
use crate::error::Result;
use ripplet::{Quat, Vec3};
use ripplet_animation::{Affine, Influence, Skeleton, SkeletonJoint, Transform};
use serde_json::Value;
use std::ops::Range;

/// Weights whose sum is further from one are worth a warning. Those stored in bytes miss it by up to 2/255.
const SLIGHT: f32 = 0.01;

/// With the places of each node's morph weights.
pub(super) fn skeleton(asset: &Asset) -> Result<(Skeleton, Vec<Range<usize>>)> {
    let (mut joints, mut weights, mut morphs) = (Vec::new(), Vec::new(), Vec::new());
    let meshes: Vec<_> = entries(&asset.json["meshes"]).collect();
    for node in asset.document.nodes() {
        let (translation, rotation, scale) = node.transform().decomposed();
        // A matrix that flattens has no rotation.
        let rotation = Some(Quat::from(rotation)).filter(|turn| turn.is_finite()).unwrap_or(Quat::IDENTITY);
        let rest = Transform { translation: translation.into(), rotation, scale: scale.into() };
        joints.push(SkeletonJoint { name: node.name().unwrap_or_default().into(), parent: None, rest });

        let (first, mesh) = (weights.len(), node.mesh());
        let targets = mesh
            .as_ref()
            .map_or(0, |mesh| entries(&meshes[mesh.index()]["primitives"][0]["targets"]).count());
        crate::import::limits::MORPHS.check(asset.name(), first + targets)?;
        let given = node.weights().or(mesh.as_ref().and_then(|mesh| mesh.weights())).unwrap_or_default();
        weights.extend((0..targets).map(|target| given.get(target).copied().unwrap_or(0.0)));
        morphs.push(first..weights.len());
    }
    for node in asset.document.nodes() {
        for child in node.children().map(|child| child.index()) {
            if joints[child].parent.replace(node.index()).is_some() {
                return Err(asset.invalid(&format!("node {child} has more than one parent")));
            }
        }
    }
    let skeleton = Skeleton::new(joints, weights).map_err(|error| asset.invalid(&error.to_string()))?;
    Ok((skeleton, morphs))
}

pub(super) fn bones(asset: &Asset, skin: &gltf::Skin<'_>) -> Result<Vec<(usize, Affine)>> {
    let affine = |numbers: [f64; 16]| {
        let column = |column: usize| Vec3::from([0, 1, 2].map(|row| numbers[4 * column + row] as f32));
        Affine { axes: [0, 1, 2].map(column), origin: column(3) }
    };
    let count = skin.joints().count();
    let inverses = match skin.inverse_bind_matrices() {
        Some(all) => asset.read_first(count, &all, affine)?,
        None => vec![Affine::IDENTITY; count],
    };
    if count == 0 || inverses.len() < count || !inverses.iter().all(Affine::is_finite) {
        return Err(
            asset.invalid(&format!("skin {} needs joints, and a finite bind matrix for each", skin.index()))
        );
    }
    Ok(skin.joints().map(|joint| joint.index()).zip(inverses).collect())
}

/// What moves each of `count` vertices, by the `bones` of their skin, and how many vertices had to be mended. Each keeps its
/// four strongest joints.
pub(super) fn influences(
    asset: &Asset,
    attributes: &Value,
    count: usize,
    bones: Range<u32>,
) -> Result<(Vec<Influence>, usize)> {
    let mut sets = Vec::new();
    for set in (0..4).take_while(|set| !attributes[format!("JOINTS_{set}")].is_null()) {
        let [joints, weights] = ["JOINTS", "WEIGHTS"]
            .map(|kind| asset.attribute::<4>(&attributes[format!("{kind}_{set}")], count, 0.0));
        sets.push((joints?, weights?));
    }
    let (mut mended, mut shares) = (0, Vec::new());
    let influence = |vertex: usize| {
        shares.clear();
        shares.extend(
            sets.iter().flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex])),
        );
        shares.retain(|&(joint, weight)| weight > 0.0 && (0.0..bones.len() as f32).contains(&joint));
        mended += usize::from((shares.iter().map(|share| share.1).sum::<f32>() - 1.0).abs() > SLIGHT);
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (mut influence, sum) =
            (Influence::whole(bones.start), shares.iter().take(4).map(|share| share.1).sum::<f32>());
        for (place, &(joint, weight)) in shares.iter().take(4).enumerate() {
            (influence.bones[place], influence.weights[place]) = (bones.start + joint as u32, weight / sum);
        }
        influence
    };
    let influences = (0..count).map(influence).collect();
    Ok((influences, mended))
}
