//! The frame of a snapshot file: a signature, a format version, then each part's length, checksum and bytes.

use crate::Error;
use xxhash_rust::xxh3::xxh3_64;

/// Its line ends show a file that was copied as text.
const SIGNATURE: &[u8; 12] = b"\x89RIPPLET\r\n\x1a\n";
const FORMAT: u32 = 1;

pub(super) fn join(parts: [Vec<u8>; 2]) -> Vec<u8> {
    let mut bytes = [&SIGNATURE[..], &FORMAT.to_le_bytes()].concat();
    for part in parts {
        bytes.extend((part.len() as u64).to_le_bytes());
        bytes.extend(xxh3_64(&part).to_le_bytes());
        bytes.extend(part);
    }
    bytes
}

fn refuse<T>(problem: impl Into<String>) -> Result<T, Error> {
    Err(Error::BadSnapshot { problem: problem.into() })
}

fn take<'a>(rest: &mut &'a [u8], length: u64) -> Result<&'a [u8], Error> {
    let taken = usize::try_from(length).ok().and_then(|length| rest.split_off(..length));
    taken.map_or_else(|| refuse("is cut short"), Ok)
}

fn number(rest: &mut &[u8], length: u64) -> Result<u64, Error> {
    Ok(take(rest, length)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

pub(super) fn split(mut rest: &[u8]) -> Result<[&[u8]; 2], Error> {
    if !rest.iter().zip(SIGNATURE).all(|(byte, expected)| byte == expected) {
        return refuse("does not begin as a Ripplet snapshot does");
    }
    take(&mut rest, SIGNATURE.len() as u64)?;
    let format = number(&mut rest, 4)?;
    if format != FORMAT.into() {
        return refuse(format!("has format {format}, but this release reads format {FORMAT}"));
    }
    let mut part = || {
        let (length, checksum) = (number(&mut rest, 8)?, number(&mut rest, 8)?);
        let part = take(&mut rest, length)?;
        if xxh3_64(part) == checksum { Ok(part) } else { refuse("is damaged: its checksum is wrong") }
    };
    let parts = [part()?, part()?];
    if rest.is_empty() { Ok(parts) } else { refuse("is damaged: it goes on after its end") }
}
