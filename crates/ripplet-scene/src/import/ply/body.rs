//! The values of a PLY file, one after another, as text or in either byte order.

use super::header::{Element, Encoding, Property, Scalar};
use crate::error::{InputError, Place, Result, shortened};
use crate::import::{COPY_AGAIN, EXPORT_AGAIN, TextFile, text};

pub(super) struct Body<'a> {
    /// All of a text file, or only the name of a binary one.
    file: TextFile<'a>,
    encoding: Encoding,
    bytes: &'a [u8],
    /// Of the first byte that is not yet read.
    offset: usize,
}

impl<'a> Body<'a> {
    pub fn text(file: TextFile<'a>, offset: usize) -> Self {
        Self { file, encoding: Encoding::Text, bytes: file.text.as_bytes(), offset }
    }

    pub fn binary(name: &'a str, encoding: Encoding, bytes: &'a [u8], offset: usize) -> Self {
        Self { file: TextFile { name, text: "" }, encoding, bytes, offset }
    }

    /// At the value that was read last.
    pub fn error(&self, cause: &str, help: &str) -> InputError {
        match self.encoding {
            Encoding::Text => self.file.error(self.offset, cause, help),
            _ => Place::whole(self.file.name).error(format!("before byte {}: {cause}", self.offset), help),
        }
    }

    /// Refuses a count that the rest of the file could not hold.
    pub fn check_room(&self, element: &Element) -> Result<()> {
        let least = |property: &Property| match self.encoding {
            Encoding::Text => 1,
            _ => property.length.unwrap_or(property.scalar).size(),
        };
        let left = self.bytes.len() - self.offset;
        if element.count.saturating_mul(element.properties.iter().map(least).sum()) <= left {
            return Ok(());
        }
        let (count, name) = (element.count, shortened(&element.name));
        let cause = format!("the header claims {count} of `{name}`, but only {left} bytes are left");
        Err(Place::whole(self.file.name).error(cause, COPY_AGAIN))
    }

    pub fn number(&mut self, scalar: Scalar) -> Result<f64> {
        let value = self.take(scalar)?;
        if self.encoding == Encoding::Text {
            let word = str::from_utf8(value).unwrap_or_default();
            // Rounding twice could move the last bit.
            let number = match scalar {
                Scalar::Float(4) => word.parse::<f32>().map(f64::from),
                _ => word.parse(),
            };
            return number.map_err(|_| {
                let cause = format!("`{}` is not a number", shortened(word));
                self.file.bad_number(self.offset, word, &cause, EXPORT_AGAIN)
            });
        }
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = match self.encoding {
            Encoding::BigEndian => value.iter().fold(0, append),
            _ => value.iter().rev().fold(0, append),
        };
        Ok(match scalar {
            Scalar::Unsigned(_) => bits as f64,
            Scalar::Signed(size) => ((bits << (64 - 8 * size)).cast_signed() >> (64 - 8 * size)) as f64,
            Scalar::Float(4) => f32::from_bits(bits as u32).into(),
            Scalar::Float(_) => f64::from_bits(bits),
        })
    }

    /// How many values of the property follow.
    pub fn length(&mut self, property: &Property) -> Result<usize> {
        let length = property.length.map_or(Ok(1.0), |scalar| self.number(scalar))?;
        whole(length).ok_or_else(|| self.error(&format!("a list cannot have {length} values"), EXPORT_AGAIN))
    }

    /// Without parsing, so that a bad colour or normal does no harm.
    pub fn skip(&mut self, property: &Property) -> Result<()> {
        (0..self.length(property)?).try_for_each(|_| self.take(property.scalar).map(drop))
    }

    /// Values that are left over show that the header is wrong, and so that the rest was misread.
    pub fn finish(mut self) -> Result<()> {
        if text::is_padding(&self.bytes[self.offset..]) {
            return Ok(());
        }
        self.take(Scalar::Unsigned(1))?;
        Err(self.error("the file has more values than its header declares", EXPORT_AGAIN))
    }

    fn take(&mut self, scalar: Scalar) -> Result<&'a [u8]> {
        let rest = &self.bytes[self.offset..];
        let (rest, size) = match self.encoding {
            Encoding::Text => {
                let rest = rest.trim_ascii_start();
                (rest, rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()).max(1))
            }
            _ => (rest, scalar.size()),
        };
        let ends_early =
            || self.error("the file ends before the values that its header declares", COPY_AGAIN);
        let (value, after) = rest.split_at_checked(size).ok_or_else(ends_early)?;
        self.offset = self.bytes.len() - after.len();
        Ok(value)
    }
}

/// The number, if it can count or index something.
pub(super) fn whole(number: f64) -> Option<usize> {
    (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
}
