//! Reads other programs' files.

mod files;
mod obj;
mod stl;
pub(crate) mod text;

pub(crate) use files::{Files, read_file};

use crate::error::{Place, Result};
use crate::soup::Soup;
use ripplet::Vec3;
use std::path::Path;

pub(crate) fn read_mesh(path: &Path, files: &mut Files) -> Result<Soup> {
    let name = path.display().to_string();
    let file = Place::whole(&name);
    let bytes = files.read(path)?;
    let soup = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "obj" => obj::read(&name, &bytes)?,
        Some(extension) if extension == "stl" => stl::read(&name, &bytes)?,
        _ => return Err(file.error("this type of file is not supported by this version", "use .obj or .stl")),
    };
    if soup.triangles.is_empty() {
        return Err(file.error("the file has no faces", "export the mesh again, with its faces"));
    }
    Ok(soup)
}

/// The point that the next three words spell.
fn parse_point<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<Vec3> {
    let mut next = || words.next()?.parse::<f32>().ok();
    Some(Vec3::from([next()?, next()?, next()?])).filter(|point| point.is_finite())
}

const BAD_POINT: &str = "a vertex needs three finite numbers";
const POINT_HELP: &str = "write them with decimal points and spaces between, as in 0.5 -1 2e-3";
