//! The hidden folder of a bake that is not complete, and the lock that keeps a second bake out.

use super::pending::naming;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

const LOCK: &str = "lock";
pub(super) const CHECKPOINT: &str = "checkpoint";
pub(super) const RECORD: &str = "bake.json";
pub(super) const BUSY: &str = "another bake is writing here";

/// The work folder of the bake in `folder`.
pub(crate) fn within(folder: &Path) -> PathBuf {
    folder.join(".ripplet")
}

pub(super) struct WorkFolder {
    path: PathBuf,
    lock: File,
}

/// Some network file systems have no locks, which is no reason to refuse a bake.
fn is_held(lock: &File) -> bool {
    matches!(lock.try_lock(), Err(TryLockError::WouldBlock))
}

/// Removes a file, if it is there.
pub(super) fn remove_file(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(naming(path, &error)),
        _ => Ok(()),
    }
}

fn remove(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        fs::remove_dir_all(path).map_err(|error| naming(path, &error))
    } else {
        remove_file(path)
    }
}

impl WorkFolder {
    pub fn is_locked(folder: &Path) -> bool {
        File::open(within(folder).join(LOCK)).is_ok_and(|lock| is_held(&lock))
    }

    pub fn lock(folder: &Path) -> io::Result<Self> {
        let path = within(folder);
        let lock = fs::create_dir_all(&path).and_then(|()| File::create(path.join(LOCK)));
        let lock = lock.map_err(|error| naming(folder, &error))?;
        if is_held(&lock) {
            return Err(naming(folder, &io::Error::other(BUSY)));
        }
        Ok(Self { path, lock })
    }

    /// Leaves only the lock and the record of whose folder this is.
    pub fn empty(&self) -> io::Result<()> {
        // The checkpoint goes first, so that it never outlives what it refers to.
        remove(&self.path.join(CHECKPOINT))?;
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            if entry.file_name() != LOCK && entry.file_name() != RECORD {
                remove(&entry.path())?;
            }
        }
        Ok(())
    }

    pub fn remove(self) -> io::Result<()> {
        self.empty()?;
        drop(self.lock);
        remove(&self.path)
    }
}
