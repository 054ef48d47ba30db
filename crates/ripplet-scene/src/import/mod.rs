//! Reads other programs' files.

mod obj;
mod stl;
pub(crate) mod text;

use crate::error::{Place, Result, suggest};
use crate::soup::Soup;
use ripplet::Vec3;
use std::io::{ErrorKind, Read};
use std::path::Path;

const LARGEST_MESH_FILE: u64 = 512 << 20;

pub(crate) fn read_mesh(path: &Path) -> Result<Soup> {
    let name = path.display().to_string();
    let file = Place::whole(&name);
    // Opening a pipe would wait for ever.
    if path.exists() && !path.is_file() {
        return Err(file.error("not a file", "name an OBJ or STL file"));
    }
    let bytes = read_file(path, LARGEST_MESH_FILE)?;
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

pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let place = Place::whole(&path.display().to_string());
    let too_large =
        || place.error(format!("the file is over the limit of {} MiB", limit >> 20), "use a smaller one");
    if path.metadata().is_ok_and(|metadata| metadata.len() > limit) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    match std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)) {
        Ok(length) if length as u64 > limit => Err(too_large()),
        Ok(_) => Ok(bytes),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err(place.error("no such file", similar_files(path)))
        }
        Err(error) => Err(place.error(format!("cannot read it: {error}"), "name a file that you may read")),
    }
}

fn similar_files(path: &Path) -> String {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return format!("check the path; there is no folder {}", folder.display());
    }
    let entries = folder.read_dir().into_iter().flatten().flatten().take(10_000);
    let mut names: Vec<String> = (entries.filter(|entry| entry.path().extension() == path.extension()))
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    names.sort();
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    let hint = suggest(&wanted, "files of that type in that folder", names.iter().map(String::as_str));
    format!("check the path; {hint}")
}

/// The point that the next three words spell.
fn parse_point<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<Vec3> {
    let mut next = || words.next()?.parse::<f32>().ok();
    Some(Vec3::from([next()?, next()?, next()?])).filter(|point| point.is_finite())
}

const BAD_POINT: &str = "a vertex needs three finite numbers";
const POINT_HELP: &str = "write them with decimal points and spaces between, as in 0.5 -1 2e-3";
