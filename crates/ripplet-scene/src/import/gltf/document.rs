//! The JSON of a glTF file, as a document whose references all resolve.
//!
//! The `gltf` crate refuses a file for a fault in any part, and panics on a few. So what has no bearing on
//! shape is taken out first, and those few are looked for here. A model reads the rest from the JSON itself.

use crate::error::{InputError, Place, Result, shortened};
use crate::import::{COPY_AGAIN, EXPORT_AGAIN, text};
use gltf::json::validation::{Error, Validate};
use gltf::json::{Path, Root};
use gltf::{Document, Glb};
use serde_json::{Value, json};

const GLB_HEADER_BYTES: u32 = 12;
/// Extensions that start so change only the look, or are understood.
const HARMLESS: [&str; 7] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_pointer",
    "KHR_mesh_quantization",
];

/// With the JSON as it was, and the binary chunk if it is a GLB file that has one.
pub(super) fn read(file: &Place, bytes: &[u8]) -> Result<(Document, Value, Option<Vec<u8>>)> {
    let (mut json, chunk) = if bytes.starts_with(b"glTF") {
        let glb = split(file, bytes)?;
        (parse(file, &glb.json)?, glb.bin.map(Vec::from))
    } else {
        (parse(file, bytes)?, None)
    };
    if !json["asset"]["version"].as_str().is_some_and(|version| version.starts_with('2')) {
        return Err(other_version(file));
    }
    check_extensions(file, &json)?;
    let whole = json.clone();
    keep_shape(file, &mut json)?;
    let root: Root = serde_json::from_value(json).map_err(|error| invalid(file, &error.to_string()))?;
    validate(file, &root)?;
    Ok((Document::from_json_without_validation(root), whole, chunk))
}

pub(super) fn invalid(file: &Place, cause: &str) -> InputError {
    file.error(format!("not valid glTF: {}", shortened(cause)), EXPORT_AGAIN)
}

fn other_version(file: &Place) -> InputError {
    file.error("the file is not glTF 2.0", "export it as glTF 2.0")
}

fn split<'a>(file: &Place, bytes: &'a [u8]) -> Result<Glb<'a>> {
    let word = |index: usize| bytes.as_chunks().0.get(index).copied().map(u32::from_le_bytes);
    if word(1).is_some_and(|version| version != 2) {
        return Err(other_version(file));
    }
    let whole =
        word(2).filter(|&length| length >= GLB_HEADER_BYTES).and_then(|length| bytes.get(..length as usize));
    let whole = whole.ok_or_else(|| file.error("the file is not as long as its header says", COPY_AGAIN))?;
    Glb::from_slice(whole).map_err(|error| invalid(file, &error.to_string()))
}

fn parse(file: &Place, bytes: &[u8]) -> Result<Value> {
    serde_json::from_str(text::decode(bytes).trim_end_matches('\0'))
        .map_err(|error| file.error(format!("not valid JSON: {error}"), COPY_AGAIN))
}

fn check_extensions(file: &Place, json: &Value) -> Result<()> {
    let listed = |key: &str| json[key].as_array().into_iter().flatten().filter_map(Value::as_str);
    // A file may call this one optional, but without it all copies but one would be missing.
    let instancing = listed("extensionsUsed").filter(|&name| name == "EXT_mesh_gpu_instancing");
    let mut needed = listed("extensionsRequired").chain(instancing);
    let Some(name) = needed.find(|name| !HARMLESS.iter().any(|start| name.starts_with(start))) else {
        return Ok(());
    };
    let help = match name.contains("compression") {
        true => "export it again without Draco or meshopt compression",
        false => "export it again without that extension",
    };
    Err(file.error(
        format!("the file needs the extension {}, which Ripplet does not read", shortened(name)),
        help,
    ))
}

fn keep_shape(file: &Place, json: &mut Value) -> Result<()> {
    fn each<'a>(owner: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
        owner.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    fn remove(owner: &mut Value, keys: &[&str]) {
        owner
            .as_object_mut()
            .into_iter()
            .for_each(|object| object.retain(|key, _| !keys.contains(&key.as_str())));
    }
    let accessors = json["accessors"].as_array().map_or(0, Vec::len) as u64;

    remove(json, &["materials", "textures", "images", "samplers", "cameras", "animations"]);
    remove(json, &["extensions", "extensionsRequired"]);
    each(json, "nodes").for_each(|node| remove(node, &["camera"]));
    each(json, "bufferViews").for_each(|view| remove(view, &["target"]));
    for scene in each(json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    for mesh in each(json, "meshes") {
        if let Some(primitives) = mesh.get_mut("primitives").and_then(Value::as_array_mut) {
            primitives.retain(|primitive| !primitive["attributes"]["POSITION"].is_null());
        }
        for primitive in each(mesh, "primitives") {
            if primitive["attributes"]["POSITION"].as_u64().is_none_or(|accessor| accessor >= accessors) {
                return Err(invalid(file, "a mesh's POSITION is not one of the accessors"));
            }
            remove(primitive, &["material", "targets"]);
            if let Some(attributes) = primitive["attributes"].as_object_mut() {
                attributes.retain(|key, _| key == "POSITION");
            }
        }
    }
    Ok(())
}

fn validate(file: &Place, root: &Root) -> Result<()> {
    let mut fault = None;
    root.validate(root, Path::new, &mut |path, error| {
        // Bounds are not used, an accessor with no view is all zeros, and a stride is checked where it is read.
        let is_harmless =
            |path: &Path| [".min", ".max", ".byteStride"].iter().any(|end| path.as_str().ends_with(end));
        if fault.is_none() && error != Error::Missing && !is_harmless(&path()) {
            fault = Some(format!("{}: {error}", path()));
        }
    });
    fault.map_or(Ok(()), |fault| Err(invalid(file, &fault)))
}
