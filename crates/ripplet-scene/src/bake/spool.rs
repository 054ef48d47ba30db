//! Files that grow through a bake, and can be cut back to a checkpoint.

use super::pending::naming;
use super::{PendingFile, work};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::Xxh3Default;

/// A file that is appended to in a bake's work folder, and copied to its place at the end.
pub struct Spool {
    writer: BufWriter<File>,
    written: Tally,
    path: PathBuf,
}

/// How far a [`Spool`] had come, and a checksum of it up to there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    length: u64,
    checksum: u64,
}

#[derive(Default)]
struct Tally {
    length: u64,
    hash: Xxh3Default,
}

impl Tally {
    fn mark(&self) -> Mark {
        Mark { length: self.length, checksum: self.hash.digest() }
    }
}

impl Write for Tally {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.length += bytes.len() as u64;
        self.hash.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn hidden(path: &Path) -> PathBuf {
    work::within(path.parent().unwrap_or(path)).join(path.file_name().unwrap_or_default())
}

impl Spool {
    /// An empty one, for the file at `path`.
    pub fn create(path: &Path) -> io::Result<Self> {
        let hidden = hidden(path);
        let file = hidden.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(&hidden));
        let writer = BufWriter::new(file.map_err(|error| naming(path, &error))?);
        Ok(Self { writer, written: Tally::default(), path: path.to_owned() })
    }

    /// The one for the file at `path`, less whatever came after `mark`.
    pub fn reopen(path: &Path, mark: Mark) -> io::Result<Self> {
        let (hidden, mut written) = (hidden(path), Tally::default());
        let mut open = || {
            let file = File::options().read(true).write(true).open(&hidden)?;
            io::copy(&mut (&file).take(mark.length), &mut written)?;
            if written.mark() != mark {
                return Err(io::Error::other("it has changed since the checkpoint"));
            }
            file.set_len(mark.length).map(|()| BufWriter::new(file))
        };
        let writer = open().map_err(|error| {
            let help = "leave out --resume, to run from the start";
            io::Error::other(format!("cannot resume from {}: {error}\n  help: {help}", hidden.display()))
        })?;
        Ok(Self { writer, written, path: path.to_owned() })
    }

    /// Puts all of it on the disk.
    pub fn mark(&mut self) -> io::Result<Mark> {
        self.flush()?;
        self.writer.get_ref().sync_data().map_err(|error| naming(&self.path, &error))?;
        Ok(self.written.mark())
    }

    /// All of it, to read.
    pub fn contents(&mut self) -> io::Result<File> {
        self.flush().and_then(|()| File::open(hidden(&self.path)))
    }

    /// Puts a whole copy in its place. The spool stays, for a bake that is resumed.
    pub fn publish(mut self) -> io::Result<()> {
        let mut copy = PendingFile::create(&self.path)?;
        io::copy(&mut self.contents()?, &mut copy)?;
        copy.commit()
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.writer.write(bytes).map_err(|error| naming(&self.path, &error))?;
        self.written.write(&bytes[..count])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| naming(&self.path, &error))
    }
}
