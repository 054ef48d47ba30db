//! Reads files within a limit, and remembers what they held.

use super::limits::{LARGEST_MESH_FILE, file_too_large};
use crate::error::{Place, Result, suggest};
use std::ffi::OsStr;
use std::io::{ErrorKind, Read};
use std::path::Path;
use xxhash_rust::xxh3::xxh3_128;

/// The way to every file that a scene names, so that none is left out of its fingerprint.
#[derive(Default)]
pub(crate) struct Files {
    fingerprint: u128,
}

impl Files {
    /// Of the bytes read so far.
    pub fn fingerprint(&self) -> u128 {
        self.fingerprint
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        // Opening a pipe would wait for ever.
        if path.exists() && !path.is_file() {
            return Err(Place::whole(&path.display().to_string()).error("not a file", "name a file"));
        }
        let bytes = read_file(path, LARGEST_MESH_FILE)?;
        self.fingerprint =
            xxh3_128([self.fingerprint, xxh3_128(&bytes)].map(u128::to_le_bytes).as_flattened());
        Ok(bytes)
    }
}

pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let place = Place::whole(&path.display().to_string());
    let too_large = || file_too_large(&place, limit);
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
    let extension = |path: &Path| path.extension().map(OsStr::to_ascii_lowercase);
    let mut names: Vec<String> = (entries.filter(|entry| extension(&entry.path()) == extension(path)))
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    names.sort();
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    let hint = suggest(&wanted, "files of that type in that folder", names.iter().map(String::as_str));
    format!("check the path; {hint}")
}
