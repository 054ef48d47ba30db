//! The animations of a glTF file.

use super::asset::Asset;
use super::materials::{entries, entry};
use crate::error::Result;
use crate::import::limits;
use ripplet_animation::{Clip, Curve, Interpolation, Property, Track};
use serde_json::Value;
use std::ops::Range;

/// `morphs` has the places of each node's weights. A clip with no name is called by its number.
pub(super) fn clips(asset: &Asset, morphs: &[Range<usize>], repairs: &mut Vec<String>) -> Result<Vec<Clip>> {
    let (mut clips, mut keys) = (Vec::new(), 0usize);
    for (number, animation) in entries(&asset.json["animations"]).enumerate() {
        let (name, mut tracks) =
            (animation["name"].as_str().map_or(number.to_string(), String::from), Vec::new());
        for channel in entries(&animation["channels"]) {
            let (target, sampler) = (&channel["target"], entry(&animation["samplers"], &channel["sampler"]));
            let Some(node) = target["node"].as_u64().map(|node| node as usize) else { continue };
            let Some(morphs) = morphs.get(node) else {
                repairs.push(format!(
                    "{}: clip `{name}` moves node {node}, which is missing; that track is left out",
                    asset.name()
                ));
                continue;
            };
            if sampler.is_null() {
                return Err(asset.invalid(&format!(
                    "clip `{name}` names sampler {}, which it lacks",
                    channel["sampler"]
                )));
            }
            keys = keys.saturating_add(asset.accessor(&sampler["output"])?.count());
            limits::KEYS.check(asset.name(), keys)?;
            let (times, interpolation) = timing(asset, sampler)?;
            for (property, values) in values(asset, sampler, &target["path"], node, morphs.clone())? {
                let curve = Curve::new(interpolation, times.clone(), values);
                tracks.push(Track {
                    property,
                    curve: curve.map_err(|error| asset.invalid(&format!("clip `{name}`: {error}")))?,
                });
            }
        }
        clips.push(Clip::new(name, tracks));
    }
    Ok(clips)
}

fn timing(asset: &Asset, sampler: &Value) -> Result<(Vec<f32>, Interpolation)> {
    let interpolation = match sampler["interpolation"].as_str() {
        Some("STEP") => Interpolation::Step,
        Some("CUBICSPLINE") => Interpolation::Cubic,
        Some("LINEAR") | None => Interpolation::Linear,
        Some(other) => {
            return Err(
                asset.invalid(&format!("`{}` is no interpolation of glTF", crate::error::shortened(other)))
            );
        }
    };
    Ok((asset.read(&asset.accessor(&sampler["input"])?, |[time]| time as f32)?, interpolation))
}

type Values = Vec<[f32; 4]>;

fn values(
    asset: &Asset,
    sampler: &Value,
    path: &Value,
    node: usize,
    morphs: Range<usize>,
) -> Result<Vec<(Property, Values)>> {
    let output = asset.accessor(&sampler["output"])?;
    let vectors = || asset.read(&output, |[x, y, z]| [x as f32, y as f32, z as f32, 0.0]);
    Ok(match path.as_str() {
        Some("translation") => vec![(Property::Translation(node), vectors()?)],
        Some("scale") => vec![(Property::Scale(node), vectors()?)],
        Some("rotation") => vec![(
            Property::Rotation(node),
            asset.read(&output, |turn: [f64; 4]| turn.map(|part| part as f32))?,
        )],
        Some("weights") => {
            let all = asset.read(&output, |[weight]| [weight as f32, 0.0, 0.0, 0.0])?;
            let own = |target: usize| {
                all.iter().skip(target - morphs.start).step_by(morphs.len()).copied().collect()
            };
            morphs.clone().map(|target| (Property::Morph(target), own(target))).collect()
        }
        _ => Vec::new(),
    })
}
