//! Reads other programs' files. Each reader gives triangles whose corners exist and are finite, and leaves
//! welding and winding to the engine.

mod cube;
mod faces;
mod files;
mod gltf;
mod limits;
mod obj;
mod ply;
mod stl;
pub(crate) mod text;

pub(crate) use cube::read_color_table;
pub(crate) use files::{Files, read_file};
pub(crate) use gltf::model_of;
pub(crate) use limits::{LARGEST_SCENE_FILE, file_too_large};

use crate::Model;
use crate::error::{InputError, Place, Result, shortened};
use crate::slips;
use crate::soup::Soup;
use ripplet::Vec3;
use ripplet::geometry::polygon;
use std::path::Path;

const BAD_POINT: &str = "a vertex needs three finite numbers";
const EXPORT_AGAIN: &str = "export the mesh again";
const COPY_AGAIN: &str = "it may have been cut short: copy or export it again";

/// Reads the file at a path that is relative to the mesh's own folder.
pub(crate) type Beside<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>>;

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Obj,
    Stl,
    Ply,
    Gltf,
}

pub(crate) fn read_mesh(path: &Path, files: &mut Files) -> Result<Soup> {
    let (format, bytes) = (Format::of(path), files.read(path)?);
    let folder = path.parent().unwrap_or(Path::new(""));
    format?.read(&path.display().to_string(), &bytes, &mut |other| files.read(&folder.join(other)))
}

/// A line is added to `repairs` for each thing that had to be mended.
pub(crate) fn read_model(path: &Path, files: &mut Files, repairs: &mut Vec<String>) -> Result<Model> {
    let (name, bytes) = (path.display().to_string(), files.read(path)?);
    if !matches!(Format::of(path), Ok(Format::Gltf)) {
        return Err(
            Place::whole(&name).error("this type of file cannot be read as a model", "use .gltf or .glb")
        );
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    model_of(&name, &bytes, &mut |other| files.read(&folder.join(other)), repairs)
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("obj") => Ok(Self::Obj),
            Some("stl") => Ok(Self::Stl),
            Some("ply") => Ok(Self::Ply),
            Some("gltf" | "glb") => Ok(Self::Gltf),
            _ => Err(Place::whole(&path.display().to_string())
                .error("this type of file cannot be read as a mesh", "use .obj, .stl, .ply, .gltf or .glb")),
        }
    }

    pub fn read(self, name: &str, bytes: &[u8], beside: Beside<'_>) -> Result<Soup> {
        let file = Place::whole(name);
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(file.error("this is a Git LFS pointer, not the mesh", "run `git lfs pull`"));
        }
        let soup = match self {
            Self::Obj => obj::read(name, bytes)?,
            Self::Stl => stl::read(name, bytes)?,
            Self::Ply => ply::read(name, bytes)?,
            Self::Gltf => gltf::read(name, bytes, beside)?,
        };
        match (soup.triangles.len(), soup.vertices.len()) {
            (0, 0) => Err(file.error("the file has no faces", "export the mesh again, with its faces")),
            (0, points) => Err(file.error(
                format!("the file has no faces, only a point cloud of {points} vertices"),
                "export it with its faces, or build a surface on the points first, as MeshLab can",
            )),
            _ => Ok(soup),
        }
    }
}

/// A text file, which is searched for a line only when there is a fault in it.
#[derive(Clone, Copy)]
struct TextFile<'a> {
    name: &'a str,
    text: &'a str,
}

impl TextFile<'_> {
    fn error(self, offset: usize, cause: impl Into<String>, help: impl Into<String>) -> InputError {
        Place::start_of(self.name, self.text).at(offset).error(cause, help)
    }

    /// For a `word` that should have been a number.
    fn bad_number(self, offset: usize, word: &str, cause: &str, help: &str) -> InputError {
        match slips::in_word(word) {
            Some(slip) => self.error(offset, format!("`{}` has {}", shortened(word), slip.name), slip.help),
            None => self.error(offset, cause, help),
        }
    }

    /// The point that the next three words of the line at `offset` spell.
    fn point<'a>(self, offset: usize, words: impl Iterator<Item = &'a str>) -> Result<Vec3> {
        self.triple(offset, words, BAD_POINT)
    }

    fn triple<'a>(
        self,
        offset: usize,
        mut words: impl Iterator<Item = &'a str>,
        cause: &str,
    ) -> Result<Vec3> {
        let mut next = || {
            let word = words.next().unwrap_or_default();
            let help = "write them with decimal points and spaces between, as in 0.5 -1 2e-3";
            let number = word.parse().ok().filter(|number: &f32| number.is_finite());
            number.ok_or_else(|| self.bad_number(offset, word, cause, help))
        };
        Ok(Vec3::from([next()?, next()?, next()?]))
    }
}

/// The triangles of an OBJ, STL, PLY or glTF file as a shape, mended as a scene's would be. `scale` is the metres in one
/// of the file's units.
///
/// ```no_run
/// let level = ripplet::Body::fixed(ripplet_scene::load_shape("level.glb", 1.0)?);
/// # Ok::<(), ripplet_scene::InputError>(())
/// ```
pub fn load_shape(path: impl AsRef<Path>, scale: f32) -> Result<ripplet::Shape> {
    let place = Place::whole(&path.as_ref().display().to_string());
    if !(scale.is_finite() && scale > 0.0) {
        return Err(place.error(
            format!("a `scale` of {scale} is not positive"),
            "give 1 for metres, or 0.001 for millimetres",
        ));
    }
    let soup = read_mesh(path.as_ref(), &mut Files::default())?;
    soup.shape(ripplet::Vec3::splat(scale))
        .map_err(|error| place.error(error.to_string(), "check the mesh, and its scale"))
}
