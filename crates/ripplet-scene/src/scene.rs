//! A scene file that has been parsed but not yet checked.

use crate::catalog::Catalog;
use crate::compile::compile;
use crate::error::{InputError, Place};
use crate::graph::Graph;
use crate::graph::document::Item;
use crate::import::{LARGEST_SCENE_FILE, file_too_large, read_file, text};
use crate::kinds::DURATION;
use crate::kinds::mesh_file::MeshFiles;
use crate::{Appearance, BuiltIn, Machine, Simulation};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// A scene file, with any overrides.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) path: PathBuf,
    is_built_in: bool,
    pub(crate) catalog: Catalog,
    pub(crate) document: Item,
}

impl Catalog {
    /// As [`Scene::open`], with these kinds of node.
    pub fn open(&self, file_or_name: impl AsRef<Path>) -> Result<Scene, InputError> {
        let path = file_or_name.as_ref();
        match BuiltIn::find(path)? {
            Some(scene) => {
                Ok(Scene { is_built_in: true, ..self.parse(path.with_extension("toml"), scene.text())? })
            }
            None => self.parse(path, &text::decode(&read_scene_file(path)?)),
        }
    }

    /// As [`Scene::parse`], with these kinds of node.
    pub fn parse(&self, path: impl Into<PathBuf>, text: &str) -> Result<Scene, InputError> {
        let path = path.into();
        let name = path.display().to_string();
        if text.len() as u64 > LARGEST_SCENE_FILE {
            return Err(file_too_large(&Place::whole(&name), LARGEST_SCENE_FILE));
        }
        Ok(Scene {
            document: Item::parse(&name, text, self.root())?,
            path,
            is_built_in: false,
            catalog: *self,
        })
    }
}

/// The bytes of a file that is small enough to be a scene.
pub fn read_scene_file(path: &Path) -> Result<Vec<u8>, InputError> {
    read_file(path, LARGEST_SCENE_FILE)
}

impl Scene {
    /// Opens a file or, if there is no such file, the built-in scene of that name.
    pub fn open(file_or_name: impl AsRef<Path>) -> Result<Self, InputError> {
        Catalog::default().open(file_or_name)
    }

    /// Parses `text` as if it were the file at `path`, which errors name and meshes are relative to.
    pub fn parse(path: impl Into<PathBuf>, text: &str) -> Result<Self, InputError> {
        Catalog::default().parse(path, text)
    }

    /// The file's name without its extension.
    pub fn name(&self) -> String {
        // As the name of a folder, dots alone would lead out of it.
        let stem = self.path.file_stem().filter(|stem| *stem != "." && *stem != "..");
        stem.or(self.path.file_name()).unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Overrides one value, as in `body.crate.density=400` or `fluid.water.fill.0.position=[0, 1, 0]`.
    pub fn set(&mut self, assignment: &str) -> Result<(), InputError> {
        self.set_from(&format!("--set {assignment}"), assignment)
    }

    /// The same. Errors in the value name `origin` as their place.
    #[doc(hidden)]
    pub fn set_from(&mut self, origin: &str, assignment: &str) -> Result<(), InputError> {
        self.document.set(assignment, &Place::whole(origin), self.catalog.root())
    }

    /// Overrides the duration with a number of seconds as the user typed it.
    #[doc(hidden)]
    pub fn set_duration(&mut self, seconds: &str) -> Result<(), InputError> {
        self.document.set(
            &format!("duration={seconds}"),
            &Place::whole(&format!("--duration {seconds}")),
            self.catalog.root(),
        )
    }

    pub(crate) fn graph(&self) -> Result<Graph, InputError> {
        Graph::read(&self.document, self.catalog.root())
    }

    /// Of its values but for `duration`, and of files that have this fingerprint.
    pub(crate) fn fingerprint(&self, files: u128) -> u128 {
        xxh3_128(
            [self.document.fingerprint_without(DURATION.name), files].map(u128::to_le_bytes).as_flattened(),
        )
    }

    pub(crate) fn files(&self) -> MeshFiles {
        MeshFiles::new(self.path.parent().unwrap_or(Path::new("")).into())
    }

    /// Reads the materials, models and lights, as seen by the camera of that name or else by the usual one.
    pub fn appearance(&self, camera: Option<&str>) -> Result<Appearance, InputError> {
        crate::appearance::compile(&self.graph()?, &mut self.files(), camera)
    }

    /// Checks everything and builds the world. Whatever is large is built last, once the rest is known to be sound.
    pub fn compile(&self, machine: Machine) -> Result<Simulation, InputError> {
        let graph = self.graph()?;
        let mut meshes = self.files();
        // A mesh that is a thousand times too large makes other things pass their limits.
        let simulation = compile(self.name(), &graph, self.catalog.plugins, &mut meshes, machine)
            .map_err(|error| meshes.doubts().take(1).fold(error, |error, doubt| error.noting(doubt)))?;
        // A file may have the name of a built-in scene.
        let whole_path =
            self.path.canonicalize().ok().filter(|_| !self.is_built_in).unwrap_or(self.path.clone());
        let fingerprint = self.fingerprint(simulation.files);
        Ok(Simulation {
            origin: xxh3_64(whole_path.as_os_str().as_encoded_bytes()),
            fingerprint,
            ..simulation
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fingerprint_follows_values_and_meshes_but_not_layout_or_duration() {
        let folder = std::env::temp_dir().join(format!("ripplet-fingerprint-{}", std::process::id()));
        std::fs::create_dir_all(&folder).unwrap();
        let fingerprint = |text: &str, overrides: &[&str], height: u32| {
            std::fs::write(folder.join("a.obj"), format!("v 0 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3"))
                .unwrap();
            let mut scene = Scene::parse(folder.join("a.toml"), text).unwrap();
            overrides.iter().for_each(|assignment| scene.set(assignment).unwrap());
            scene.compile(Machine::default()).unwrap().fingerprint
        };
        let text = "rate = 50\n[shape.a]\nmesh = 'a.obj'\n";
        let first = fingerprint(text, &[], 1);
        assert_eq!(first, fingerprint("shape.a = { mesh = \"a.obj\" } # again\r\nrate = 5e1", &[], 1));
        assert_eq!(first, fingerprint(&text.replace("50", "70"), &["duration=9", "rate=50"], 1));
        assert_ne!(first, fingerprint(text, &["rate=51"], 1));
        assert_ne!(first, fingerprint(&text.replace("shape.a", "shape.b"), &[], 1));
        assert_ne!(first, fingerprint(text, &[], 2));

        let gltf = r#"{ "asset": { "version": "2.0" }, "buffers": [{ "uri": "a.bin", "byteLength": 36 }],
            "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
            "accessors": [{ "bufferView": 0, "count": 3, "type": "VEC3", "componentType": 5126 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }] }"#;
        std::fs::write(folder.join("a.gltf"), gltf).unwrap();
        let [low, high, low_again] = [1.0, 2.0, 1.0].map(|height| {
            let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, height, 0.0].map(f32::to_le_bytes);
            std::fs::write(folder.join("a.bin"), corners.as_flattened()).unwrap();
            fingerprint("shape.a.mesh = 'a.gltf'", &[], 1)
        });
        assert!(low != high && low == low_again);
        std::fs::remove_dir_all(folder).unwrap();
    }
}
