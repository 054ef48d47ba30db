//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// A file that is written under a temporary name, and takes its own when committed.
/// Dropped before that, it leaves nothing behind, and an older file of its name is untouched.
#[derive(Debug)]
pub struct PendingFile {
    writer: BufWriter<File>,
    temporary: PathBuf,
    path: PathBuf,
}

impl PendingFile {
    /// Starts the file, and makes its folder if that is missing.
    pub fn create(path: &Path) -> io::Result<Self> {
        // Always the same name, so that what a killed run left is replaced in its turn.
        let temporary = path.with_added_extension("partial");
        let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(&temporary));
        let writer = BufWriter::new(file.map_err(|error| naming(path, &error))?);
        Ok(Self { writer, temporary, path: path.to_owned() })
    }

    /// Writes a file from start to end, and puts it in its place.
    pub fn write_whole(path: &Path, contents: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        let mut file = Self::create(path)?;
        contents(&mut file)?;
        file.commit()
    }

    /// Where it is until then, for another program to write.
    pub fn temporary(&self) -> &Path {
        &self.temporary
    }

    /// Puts the file in its place.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        self.writer.get_ref().sync_all().map_err(|error| naming(&self.path, &error))?;
        self.rename()
    }

    /// As [`Self::write_whole`], but it may not survive a power cut until the bake [settles](settle). Waiting for the
    /// disk after each small file would take ten times as long as writing them.
    pub(crate) fn write_lazily(
        path: &Path,
        contents: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut file = Self::create(path)?;
        contents(&mut file)?;
        if cfg!(target_os = "linux") { file.flush().and_then(|()| file.rename()) } else { file.commit() }
    }

    fn rename(self) -> io::Result<()> {
        fs::rename(&self.temporary, &self.path).map_err(|error| naming(&self.path, &error))
    }
}

impl Write for PendingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| naming(&self.path, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| naming(&self.path, &error))
    }
}

impl Seek for PendingFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.writer.seek(to).map_err(|error| naming(&self.path, &error))
    }
}

impl Drop for PendingFile {
    fn drop(&mut self) {
        // After a commit there is nothing to remove.
        let _ = fs::remove_file(&self.temporary);
    }
}

/// Waits for the files that were written lazily on the disk where `path` is or will be. Only Linux can wait for many at once.
pub(crate) fn settle(#[allow(unused, reason = "on other systems")] path: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if let Some(folder) = path.ancestors().find_map(|path| File::open(path).ok()) {
        rustix::fs::syncfs(folder).map_err(|error| naming(path, &error.into()))?;
    }
    Ok(())
}

pub(super) fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}
