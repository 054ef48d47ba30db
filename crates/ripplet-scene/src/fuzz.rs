//! What the property tests and the targets in `fuzz/` call. It opens no file, and is not a stable API.

use crate::error::Place;
use crate::import::{Format, model_of, text};
use crate::{InputError, Scene};
use ripplet::{Shape, Vec3};
use std::path::Path;

/// Reads and repairs a mesh as if it were the file `name`, and panics if a reader breaks its promise.
pub fn mesh(name: &str, bytes: &[u8]) -> Result<Shape, String> {
    let mut beside = |other: &str| Err(Place::whole(other).error("no such file", "embed it"));
    if let Ok(Format::Gltf) = Format::of(Path::new(name))
        && let Ok(model) = model_of(name, bytes, &mut beside, &mut Vec::new())
    {
        let mut posture = model.skeleton.rest().clone();
        model.clips.iter().for_each(|clip| clip.sample(0.5 * clip.duration(), &mut posture));
        let count = model.positions(&posture).len();
        assert!(model.triangles().as_flattened().iter().all(|&corner| (corner as usize) < count));
    }
    let soup = Format::of(Path::new(name)).and_then(|format| format.read(name, bytes, &mut beside));
    let soup = soup.map_err(|error| error.to_string())?;
    assert!(soup.vertices.iter().all(|vertex| vertex.is_finite()));
    assert!(soup.triangles.as_flattened().iter().all(|&corner| (corner as usize) < soup.vertices.len()));
    soup.shape(Vec3::splat(1.0)).map_err(|error| error.to_string())
}

/// Reads a scene, applies each line `#set KEY=VALUE` as an override, and checks its graph. It builds no
/// world, since a short scene may rightly ask for gigabytes.
pub fn scene(bytes: &[u8]) -> Result<Scene, InputError> {
    let text = text::decode(bytes);
    let mut scene = Scene::parse("scene.toml", &text)?;
    text.lines().filter_map(|line| line.strip_prefix("#set ")).try_for_each(|line| scene.set(line))?;
    scene.graph()?;
    Ok(scene)
}
