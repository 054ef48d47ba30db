//! A scene's file on disk.

use ripplet_scene::{InputError, PendingFile, decode, read_scene_file};
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

pub(crate) struct SceneFile {
    pub path: PathBuf,
    /// What was in it when it was last read or written; `None` if it was not there.
    bytes: Option<Vec<u8>>,
    text: Option<String>,
    stamp: Option<(SystemTime, u64)>,
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl SceneFile {
    /// It need not exist.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let stamp = stamp(path);
        let bytes = path.exists().then(|| read_scene_file(path)).transpose()?;
        Ok(Self { path: path.into(), text: bytes.as_ref().map(|bytes| decode(bytes).into()), bytes, stamp })
    }

    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }

    /// The file as it is now, if its time or its size has changed since the last look.
    pub fn touched(&mut self) -> Option<Self> {
        let now = (stamp(&self.path) != self.stamp).then(|| Self::read(&self.path).ok())??;
        self.stamp = now.stamp;
        Some(now)
    }

    /// Writes all of the text or nothing, in the encoding and with the line endings of the file that it is `like`.
    pub fn write(path: &Path, text: &str, like: Option<&Self>) -> io::Result<Self> {
        let bytes = encode(text, like.and_then(|file| file.bytes.as_deref()).unwrap_or_default());
        // A link stays a link.
        let target = path.canonicalize().unwrap_or(path.into());
        let permissions = target.metadata().ok().map(|metadata| metadata.permissions());
        if permissions.as_ref().is_some_and(|own| own.readonly()) {
            return Err(io::Error::other(format!("cannot write {}: it is read-only", path.display())));
        }
        PendingFile::write_whole(&target, |file| {
            permissions.map_or(Ok(()), |own| std::fs::set_permissions(file.temporary(), own))?;
            file.write_all(&bytes)
        })?;
        Ok(Self { path: path.into(), bytes: Some(bytes), text: Some(text.into()), stamp: stamp(path) })
    }
}

fn encode(text: &str, like: &[u8]) -> Vec<u8> {
    if decode(like) == text {
        return like.into();
    }
    let ending = match (like.contains(&b'\r'), like.contains(&b'\n')) {
        (true, true) => "\r\n",
        (true, false) => "\r",
        _ => "\n",
    };
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", text.replace('\n', ending)).encode_utf16().flat_map(unit).collect()
    };
    match like {
        [0xff, 0xfe, ..] => utf16(u16::to_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::to_be_bytes),
        _ => {
            let mark = if like.starts_with(UTF8_MARK) { UTF8_MARK } else { &[] };
            // A comment in some other encoding was read with gaps, so it is written from its own bytes.
            let lines = like.split(|byte| b"\r\n".contains(byte));
            let comments =
                lines.filter_map(|line| Some(&line[line.iter().position(|&byte| byte == b'#')?..]));
            let foreign: HashMap<_, _> = comments
                .filter(|own| str::from_utf8(own).is_err())
                .map(|own| (String::from_utf8_lossy(own), own))
                .collect();
            let lines = text.split('\n').map(|line| {
                let (keys, comment) = line.split_at(line.find('#').unwrap_or(0));
                [keys.as_bytes(), foreign.get(comment).copied().unwrap_or(comment.as_bytes())].concat()
            });
            [mark, &lines.collect::<Vec<_>>().join(ending.as_bytes())].concat()
        }
    }
}
