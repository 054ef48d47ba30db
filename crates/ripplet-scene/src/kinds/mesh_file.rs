//! Shapes from files: their units, which way is up, and whether their size is likely.

use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Figure, Param, Type};
use crate::import::{Files, read_mesh};
use crate::soup::Soup;
use ripplet::{Vec3, vec3};
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::PathBuf;
use std::rc::Rc;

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

/// Reads each file once.
pub(crate) struct MeshFiles {
    folder: PathBuf,
    files: Files,
    soups: BTreeMap<PathBuf, Rc<Soup>>,
    /// By the path of the shape.
    doubts: BTreeMap<String, String>,
}

impl MeshFiles {
    /// For a scene in `folder`, whose document has this fingerprint.
    pub fn new(folder: PathBuf, fingerprint: u128) -> Self {
        Self { folder, files: Files::new(fingerprint), soups: BTreeMap::new(), doubts: BTreeMap::new() }
    }

    pub fn fingerprint(&self) -> u128 {
        self.files.fingerprint()
    }

    /// A line for each shape whose size looks wrong.
    pub fn doubts(&self) -> impl Iterator<Item = &String> {
        self.doubts.values()
    }

    /// The `mesh` of a shape, in metres and with y up.
    pub(super) fn read(&mut self, node: &Node) -> Result<Rc<Soup>> {
        // A scene written on Windows must open elsewhere.
        let soup = match self.soups.entry(self.folder.join(node.get::<&str>(&MESH)?.replace('\\', "/"))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let soup = read_mesh(new.key(), &mut self.files).map_err(|error| {
                    error.reached_from(node.place_of(&MESH), &format!("{}.mesh", node.path))
                })?;
                new.insert(Rc::new(soup))
            }
        };
        let metres = match node.optional(&UNIT) {
            Some("cm") => 0.01,
            Some("mm") => 0.001,
            Some("in") => 0.0254,
            Some("ft") => 0.3048,
            _ => 1.0,
        };
        let is_z_up = node.optional(&UP) == Some("z");
        if metres == 1.0 && !is_z_up {
            return Ok(soup.clone());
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

/// Refuses the keys that describe a file on a shape that has none.
pub(super) fn check_keys(shape: &Node) -> Result<()> {
    match [&UNIT, &UP].into_iter().find(|key| shape.has(key) && !shape.has(&MESH)) {
        Some(key) => {
            Err(shape.error(key, "it describes a `mesh` file", "put it beside `mesh`, or remove it"))
        }
        None => Ok(()),
    }
}
