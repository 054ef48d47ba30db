//! The files that nodes name. For meshes: their units, which way is up, and whether their size is likely.

use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Figure, Param, Type};
use crate::import::{Files, Format, read_color_table, read_mesh, read_model};
use crate::soup::Soup;
use crate::{ColorTable, Image, Model};
use ripplet::{Vec3, vec3};
use ripplet_animation::Affine;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// In metres. A printed part of 10 mm that is read as metres reaches the upper one.
const SMALLEST_LIKELY: f32 = 1e-3;
const LARGEST_LIKELY: f32 = 10.0;

pub(super) static MESH: Param = Param::new(
    "mesh",
    Type::File,
    "An OBJ, STL, PLY or glTF file, relative to the scene file; a closed mesh is a solid, an open one a sheet.",
);
pub(super) static UNIT: Param = Param::new(
    "unit",
    Type::Choice(&["m", "cm", "mm", "in", "ft"]),
    "The unit of the `mesh` file; metres if left out, with a warning if its size is unlikely.",
);
pub(super) static UP: Param = Param::new(
    "up",
    Type::Choice(&["y", "z"]),
    "The axis that is up in the `mesh` file, which is turned to y before `scale`; y if left out.",
);

/// Where a scene's files are.
struct Folder {
    path: PathBuf,
    files: Files,
}

impl Folder {
    /// What `read` makes of the file at a key, unless that is `known`.
    fn open<T: Clone>(
        &mut self,
        (node, key): (&Node, &Param),
        known: &mut BTreeMap<PathBuf, T>,
        read: impl FnOnce(&Path, &mut Files) -> Result<T>,
    ) -> Result<T> {
        // A scene written on Windows must open elsewhere.
        let path = self.path.join(node.get::<&str>(key)?.replace('\\', "/"));
        if let Some(known) = known.get(&path) {
            return Ok(known.clone());
        }
        let made = read(&path, &mut self.files).map_err(|error| {
            error.reached_from(node.place_of(key), &format!("{}.{}", node.path, key.name))
        })?;
        Ok(known.entry(path).or_insert(made).clone())
    }
}

/// Reads each file once.
pub(crate) struct MeshFiles {
    folder: Folder,
    models: BTreeMap<PathBuf, Arc<Model>>,
    images: BTreeMap<PathBuf, Arc<Image>>,
    repairs: Vec<String>,
    soups: BTreeMap<PathBuf, Rc<Soup>>,
    /// By the path of the shape.
    doubts: BTreeMap<String, String>,
}

impl MeshFiles {
    /// For a scene in `folder`.
    pub fn new(folder: PathBuf) -> Self {
        let folder = Folder { path: folder, files: Files::default() };
        Self {
            folder,
            models: BTreeMap::new(),
            images: BTreeMap::new(),
            repairs: Vec::new(),
            soups: BTreeMap::new(),
            doubts: BTreeMap::new(),
        }
    }

    pub fn fingerprint(&self) -> u128 {
        self.folder.files.fingerprint()
    }

    /// A line for each shape whose size looks wrong.
    pub fn doubts(&self) -> impl Iterator<Item = &String> {
        self.doubts.values()
    }

    /// A line for each thing that was mended in a model.
    pub fn repairs(&self) -> impl Iterator<Item = &String> {
        self.repairs.iter()
    }

    pub(super) fn model(&mut self, node: &Node, key: &Param) -> Result<Arc<Model>> {
        let read = |path: &Path, files: &mut Files| read_model(path, files, &mut self.repairs).map(Arc::new);
        self.folder.open((node, key), &mut self.models, read)
    }

    /// If the `mesh` of a shape has materials, its model, in metres and with y up.
    pub(super) fn own_model(&mut self, shape: &Node) -> Result<Option<(Arc<Model>, Affine)>> {
        if !matches!(
            shape.optional::<&str>(&MESH).map(|file| Format::of(Path::new(file))),
            Some(Ok(Format::Gltf))
        ) {
            return Ok(None);
        }
        let (model, (metres, is_z_up)) = (self.model(shape, &MESH)?, convention(shape));
        let axes = if is_z_up { [Vec3::X, -Vec3::Z, Vec3::Y] } else { Affine::IDENTITY.axes };
        let placement = Affine { axes: axes.map(|axis| axis * metres as f32), origin: Vec3::ZERO };
        Ok(model.parts.iter().any(|part| part.material.color.is_some()).then_some((model, placement)))
    }

    /// The picture at a key, if the node has that.
    pub(super) fn image(&mut self, node: &Node, key: &Param) -> Result<Option<Arc<Image>>> {
        let read = |path: &Path, files: &mut Files| {
            Ok(Arc::new(Image { name: path.display().to_string(), bytes: files.read(path)? }))
        };
        node.has(key).then(|| self.folder.open((node, key), &mut self.images, read)).transpose()
    }

    pub fn color_table(&mut self, node: &Node, key: &Param) -> Result<ColorTable> {
        let read = |path: &Path, files: &mut Files| {
            read_color_table(&path.display().to_string(), &files.read(path)?)
        };
        self.folder.open((node, key), &mut BTreeMap::new(), read)
    }

    /// The `mesh` of a shape, in metres and with y up.
    pub(super) fn read(&mut self, node: &Node) -> Result<Rc<Soup>> {
        let soup = self
            .folder
            .open((node, &MESH), &mut self.soups, |path, files| read_mesh(path, files).map(Rc::new))?;
        let (metres, is_z_up) = convention(node);
        if metres == 1.0 && !is_z_up {
            return Ok(soup);
        }
        let convert = |vertex: &Vec3| {
            let [x, y, z] = vertex.to_array().map(|length| (f64::from(length) * metres) as f32);
            // Negating would turn 0 into -0, which has other bits.
            if is_z_up { vec3(x, z, 0.0 - y) } else { vec3(x, y, z) }
        };
        Ok(Rc::new(Soup {
            vertices: soup.vertices.iter().map(convert).collect(),
            triangles: soup.triangles.clone(),
        }))
    }

    /// Judges the `size` of a shape that is made from the mesh of the shape `source`.
    pub(super) fn judge(&mut self, shape: &Node, source: &Node, size: f32) {
        let advice = match source.optional::<&str>(&UNIT) {
            Some("m") => return,
            None if size >= LARGEST_LIKELY => {
                "if its file is in millimetres, give it unit = \"mm\"; if the size is right, unit = \"m\""
            }
            None if size < SMALLEST_LIKELY => "check its `scale`; if the size is right, give it unit = \"m\"",
            Some(_) if size < SMALLEST_LIKELY => "check its `unit` and `scale`, which both apply",
            _ => return,
        };
        let size = Figure(format!("{size:.2e}").parse().unwrap_or_default());
        self.doubts
            .insert(shape.path.clone(), format!("{}: the mesh is {size} m across; {advice}", shape.path));
    }

    /// A shape that another is made from may have any size, since it is the other's that counts.
    pub(super) fn excuse(&mut self, shape: &Node) {
        self.doubts.remove(&shape.path);
    }
}

/// The metres in a unit of a shape's file, and whether z is up there.
fn convention(shape: &Node) -> (f64, bool) {
    let metres = match shape.optional(&UNIT) {
        Some("cm") => 0.01,
        Some("mm") => 0.001,
        Some("in") => 0.0254,
        Some("ft") => 0.3048,
        _ => 1.0,
    };
    (metres, shape.optional(&UP) == Some("z"))
}

/// Refuses the keys that describe a file on a shape that has none.
pub(super) fn check_keys(shape: &Node) -> Result<()> {
    match [&UNIT, &UP].into_iter().find(|key| shape.has(key) && !shape.has(&MESH)) {
        Some(key) => {
            Err(shape.error(key, "it describes a `mesh` file", "put it beside `mesh`, or remove it"))
        }
        None => Ok(()),
    }
}
