//! The lines of a PLY file up to `end_header`.

use crate::error::{Result, shortened};
use crate::import::{COPY_AGAIN, EXPORT_AGAIN, TextFile, text};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

/// With its size in bytes.
#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

impl Scalar {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::Signed(1),
            "short" | "int16" => Self::Signed(2),
            "int" | "int32" => Self::Signed(4),
            "int64" => Self::Signed(8),
            "uchar" | "uint8" => Self::Unsigned(1),
            "ushort" | "uint16" => Self::Unsigned(2),
            "uint" | "uint32" => Self::Unsigned(4),
            "uint64" => Self::Unsigned(8),
            "float" | "float32" => Self::Float(4),
            "double" | "float64" => Self::Float(8),
            _ => return None,
        })
    }

    pub fn size(self) -> usize {
        let (Self::Signed(size) | Self::Unsigned(size) | Self::Float(size)) = self;
        size
    }
}

pub(super) struct Property {
    pub name: String,
    /// For a list, how its length is written.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
}

/// Where the body starts. A binary one may start with a byte that looks like a line end, so `end_header`
/// is taken to end in the same way as the first line.
pub(super) fn length(bytes: &[u8]) -> Option<usize> {
    let first_end = bytes.iter().position(|byte| b"\r\n".contains(byte))?;
    let last_byte =
        if bytes[first_end] == b'\r' && bytes.get(first_end + 1) != Some(&b'\n') { b'\r' } else { b'\n' };
    let mut length = 0;
    bytes.split_inclusive(|&byte| byte == last_byte).find_map(|line| {
        length += line.len();
        line.trim_ascii().eq_ignore_ascii_case(b"end_header").then_some(length)
    })
}

impl Header {
    pub fn read(file: TextFile<'_>) -> Result<Self> {
        let mut lines = text::lines(file.text).filter(|(_, line)| !line.trim().is_empty());
        if !lines.next().is_some_and(|(_, line)| line.trim().eq_ignore_ascii_case("ply")) {
            return Err(file.error(0, "the file does not start with `ply`", EXPORT_AGAIN));
        }
        let (mut encoding, mut elements) = (None, Vec::<Element>::new());
        for (offset, line) in lines {
            let line = line.to_ascii_lowercase();
            let malformed = |form: &str| file.error(offset, format!("expected {form}"), EXPORT_AGAIN);
            let scalar = |name| {
                let unknown =
                    || file.error(offset, format!("unknown type `{}`", shortened(name)), EXPORT_AGAIN);
                Scalar::named(name).ok_or_else(unknown)
            };
            match line.split_whitespace().take(5).collect::<Vec<_>>()[..] {
                ["format", "ascii", ..] => encoding = Some(Encoding::Text),
                ["format", "binary_little_endian", ..] => encoding = Some(Encoding::LittleEndian),
                ["format", "binary_big_endian", ..] => encoding = Some(Encoding::BigEndian),
                ["format", ..] => return Err(malformed("ascii, binary_little_endian or binary_big_endian")),
                ["element", name, count] => {
                    let count =
                        count.parse().map_err(|_| malformed("a whole number after the element's name"))?;
                    elements.push(Element { name: name.into(), count, properties: Vec::new() });
                }
                ["element", ..] => return Err(malformed("`element NAME COUNT`")),
                ["property", ref rest @ ..] => {
                    let (length, scalar, name) = match *rest {
                        ["list", length, item, name] => (Some(scalar(length)?), scalar(item)?, name),
                        [item, name, ..] if item != "list" => (None, scalar(item)?, name),
                        _ => return Err(malformed("`property TYPE NAME` or `property list TYPE TYPE NAME`")),
                    };
                    let element = elements.last_mut().ok_or_else(|| malformed("an `element` first"))?;
                    element.properties.push(Property { name: name.into(), length, scalar });
                }
                ["end_header"] => {
                    return Ok(Self {
                        encoding: encoding.ok_or_else(|| malformed("a `format` first"))?,
                        elements,
                    });
                }
                // Comments, which some writers do not mark.
                _ => {}
            }
        }
        Err(file.error(0, "the header has no `end_header`", COPY_AGAIN))
    }
}
