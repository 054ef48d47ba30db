//! The materials of a glTF file. A number that is missing or out of range takes glTF's default.

use super::asset::Asset;
use crate::error::Result;
use crate::import::Beside;
use crate::{Image, Material, Texture, Wrap};
use ripplet::{Vec3, vec3};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

const NEAREST: u64 = 9728;
const CLAMP_TO_EDGE: u64 = 33071;
const MIRRORED_REPEAT: u64 = 33648;

/// The entry of a list that some JSON gives the number of, or null.
pub(super) fn entry<'a>(list: &'a Value, number: &Value) -> &'a Value {
    &list[number.as_u64().map_or(usize::MAX, |number| number as usize)]
}

pub(super) fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn within(value: &Value, most: f64, default: f32) -> f32 {
    value.as_f64().filter(|number| (0.0..=most).contains(number)).map_or(default, |number| number as f32)
}

fn color(value: &Value, default: f32) -> Vec3 {
    vec3(within(&value[0], 1.0, default), within(&value[1], 1.0, default), within(&value[2], 1.0, default))
}

/// Each with the set of texture coordinates that it uses.
pub(super) fn materials(name: &str, asset: &Asset, beside: Beside<'_>) -> Result<Vec<(Material, u64)>> {
    let (json, mut images) = (&asset.json, BTreeMap::<u64, Arc<Image>>::new());
    let mut texture = |used: &Value| {
        let texture = entry(&json["textures"], &used["index"]);
        let Some(number) = texture["source"].as_u64() else { return Ok(None) };
        if !images.contains_key(&number) {
            let bytes = asset.image(entry(&json["images"], &texture["source"]), beside)?;
            images.extend([(number, Arc::new(Image { name: format!("{name}: image {number}"), bytes }))]);
        }
        let sampler = entry(&json["samplers"], &texture["sampler"]);
        let wraps = ["wrapS", "wrapT"].map(|axis| match sampler[axis].as_u64() {
            Some(CLAMP_TO_EDGE) => Wrap::Clamp,
            Some(MIRRORED_REPEAT) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        Ok(Some(Texture {
            image: images[&number].clone(),
            wraps,
            is_blocky: sampler["magFilter"] == NEAREST,
        }))
    };
    let material = |json: &Value| {
        let (paint, is_opaque) =
            (&json["pbrMetallicRoughness"], json["alphaMode"] != "BLEND" && json["alphaMode"] != "MASK");
        let used = [
            &paint["baseColorTexture"],
            &paint["metallicRoughnessTexture"],
            &json["normalTexture"],
            &json["occlusionTexture"],
            &json["emissiveTexture"],
        ];
        let mut textures: [Option<Texture>; 5] = Default::default();
        textures
            .iter_mut()
            .zip(used)
            .try_for_each(|(slot, used)| texture(used).map(|texture| *slot = texture))?;
        let strength = &json["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"];
        let material = Material {
            color: Some(color(&paint["baseColorFactor"], 1.0)),
            opacity: if is_opaque { 1.0 } else { within(&paint["baseColorFactor"][3], 1.0, 1.0) },
            is_blended: json["alphaMode"] == "BLEND",
            cutoff: if json["alphaMode"] == "MASK" { within(&json["alphaCutoff"], 2.0, 0.5) } else { 0.0 },
            metallic: within(&paint["metallicFactor"], 1.0, 1.0),
            roughness: within(&paint["roughnessFactor"], 1.0, 1.0),
            glow: color(&json["emissiveFactor"], 0.0) * within(strength, 1e3, 1.0),
            textures,
            relief: within(&used[2]["scale"], 1e3, 1.0),
            occlusion: within(&used[3]["strength"], 1.0, 1.0),
            ..Material::default()
        };
        Ok((material, used[0]["texCoord"].as_u64().unwrap_or(0)))
    };
    entries(&json["materials"]).map(material).collect()
}
