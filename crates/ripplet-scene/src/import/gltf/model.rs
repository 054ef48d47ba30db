//! A glTF scene as a model.

use super::asset::Asset;
use super::materials::{entries, materials};
use super::{clips, faces, placement, rig, size, sum, surfaces};
use crate::error::{Place, Result};
use crate::import::{Beside, limits};
use crate::{Material, Model, MorphTarget, Part};
use gltf::Mesh;
use ripplet::Vec3;
use ripplet_animation::{Affine, Influence, Skin};
use serde_json::Value;

/// A line is added to `repairs` for each thing that had to be mended.
pub(crate) fn model_of(
    name: &str,
    bytes: &[u8],
    beside: Beside<'_>,
    repairs: &mut Vec<String>,
) -> Result<Model> {
    let asset = Asset::load(name, bytes, beside)?;
    let ((skeleton, morphs), materials) = (rig::skeleton(&asset)?, materials(name, &asset, beside)?);
    let copies: Vec<_> = placement::shown(&asset).filter_map(|node| Some((node.mesh()?, node))).collect();
    let vertices = |(mesh, node): &(Mesh<'_>, gltf::Node<'_>)| {
        sum(surfaces(mesh).map(|(_, positions)| positions.count()))
            .saturating_mul(1 + morphs[node.index()].len())
    };
    limits::TRIANGLES.check(name, sum(copies.iter().map(|(mesh, _)| size(mesh)[1])))?;
    limits::VERTICES.check(name, sum(copies.iter().map(vertices)))?;

    let (mut skin, mut skins, mut parts, mut mended) = (Skin::default(), Vec::new(), Vec::new(), 0);
    for own in asset.document.skins() {
        let first = skin.bones.len() as u32;
        skin.bones.extend(rig::bones(&asset, &own)?);
        skins.push(first..skin.bones.len() as u32);
    }
    for (mesh, node) in copies {
        let (own_bone, weights) = (skin.bones.len() as u32, &morphs[node.index()]);
        skin.bones.push((node.index(), Affine::IDENTITY));
        // The document has only those with positions.
        let written = entries(&asset.json["meshes"][mesh.index()]["primitives"]);
        let written: Vec<_> =
            written.filter(|primitive| !primitive["attributes"]["POSITION"].is_null()).collect();
        for (primitive, positions) in surfaces(&mesh) {
            let (json, count) = (written[primitive.index()], positions.count());
            let material = json["material"].as_u64().and_then(|number| materials.get(number as usize));
            let mut part = part(&asset, json, count, material.cloned().unwrap_or_default(), weights.len())?;
            (part.triangles, part.first_morph) =
                (faces(&asset, &mesh, &primitive, &positions)?, weights.start);
            let (influences, faults) = match node.skin().filter(|_| !json["attributes"]["JOINTS_0"].is_null())
            {
                Some(own) => rig::influences(&asset, &json["attributes"], count, skins[own.index()].clone())?,
                None => {
                    (vec![Influence::whole(own_bone); count], if node.skin().is_some() { count } else { 0 })
                }
            };
            mended += faults;
            parts.extend((!part.triangles.is_empty()).then_some(Part { influences, ..part }));
        }
    }
    if parts.is_empty() {
        return Err(Place::whole(name)
            .error("no node of the file's scene has any faces", "export the model again, with its faces"));
    }
    if mended > 0 {
        repairs.push(format!("{name}: the weights of {mended} vertices name a missing joint or do not add up to one; they are rescaled"));
    }
    Ok(Model { clips: clips::clips(&asset, &morphs, repairs)?, skeleton, skin, parts })
}

fn part(
    asset: &Asset,
    primitive: &Value,
    count: usize,
    (material, set): (Material, u64),
    morphs: usize,
) -> Result<Part> {
    let vectors =
        |number: &Value| Ok(asset.attribute::<3>(number, count, 0.0)?.into_iter().map(Vec3::from).collect());
    let morph = |target: &Value| {
        Ok(MorphTarget { positions: vectors(&target["POSITION"])?, normals: vectors(&target["NORMAL"])? })
    };
    let attributes = &primitive["attributes"];
    // The positions come first, since their count is only a claim until they are read.
    let positions = vectors(&attributes["POSITION"])?;
    let colors = asset.attribute::<4>(&attributes["COLOR_0"], count, 1.0).or_else(|_| {
        Ok(asset
            .attribute::<3>(&attributes["COLOR_0"], count, 1.0)?
            .into_iter()
            .map(|[r, g, b]| [r, g, b, 1.0])
            .collect())
    })?;
    let has_colors = !attributes["COLOR_0"].is_null();
    Ok(Part {
        positions,
        normals: vectors(&attributes["NORMAL"])?,
        coordinates: asset.attribute(&attributes[format!("TEXCOORD_{set}")], count, 0.0)?,
        colors,
        morphs: entries(&primitive["targets"]).take(morphs).map(morph).collect::<Result<_>>()?,
        material: Material { color: material.color.or(has_colors.then(|| Vec3::splat(1.0))), ..material },
        ..Part::default()
    })
}
