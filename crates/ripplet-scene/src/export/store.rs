//! Frames that wait on disk for the end of a bake. They are written a frame at a time, and read a channel at a time.
//!
//! A frame's file has a table with each channel's offset, length and checksum, and then the channels.

use crate::PendingFile;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use xxhash_rust::xxh3::xxh3_64;

type Entry = [[u8; 8]; 3];

pub(super) struct Store {
    pub folder: PathBuf,
}

impl Store {
    fn path(&self, number: u64) -> PathBuf {
        self.folder.join(number.to_string())
    }

    pub fn write(&self, number: u64, channels: &[Vec<u8>]) -> io::Result<()> {
        PendingFile::write_lazily(&self.path(number), |file| {
            let mut offset = (channels.len() * size_of::<Entry>()) as u64;
            for channel in channels {
                let entry: Entry = [offset, channel.len() as u64, xxh3_64(channel)].map(u64::to_le_bytes);
                file.write_all(entry.as_flattened())?;
                offset += channel.len() as u64;
            }
            channels.iter().try_for_each(|channel| file.write_all(channel))
        })
    }

    pub fn read(&self, number: u64, channel: usize) -> io::Result<Vec<u8>> {
        let path = self.path(number);
        let read = || {
            let (mut file, mut entry, mut bytes) = (File::open(&path)?, Entry::default(), Vec::new());
            file.seek(SeekFrom::Start((channel * size_of::<Entry>()) as u64))?;
            file.read_exact(entry.as_flattened_mut())?;
            let [offset, length, checksum] = entry.map(u64::from_le_bytes);
            file.seek(SeekFrom::Start(offset))?;
            file.take(length).read_to_end(&mut bytes)?;
            if xxh3_64(&bytes) == checksum { Ok(bytes) } else { Err(io::Error::other("it is damaged")) }
        };
        read().map_err(|error| {
            let help = "run it from the start, without --resume";
            io::Error::other(format!("cannot read {}: {error}\n  help: {help}", path.display()))
        })
    }
}
