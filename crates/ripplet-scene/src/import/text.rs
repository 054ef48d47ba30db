//! Text as editors save it.

use std::borrow::Cow;

/// Decodes UTF-8 or, by its byte-order mark, UTF-16, and ends every line with `\n`.
/// Bytes of another encoding become U+FFFD, which is harmless in a comment.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).into()
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    };
    // Files that were joined end to end have a mark at each start.
    if text.contains('\r') || text.contains('\u{feff}') {
        return text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', "").into();
    }
    text
}

/// Whether these are only what writers leave after the end of a file.
pub(super) fn is_padding(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| matches!(byte, 0 | 0x1a) || byte.is_ascii_whitespace())
}

/// Each line, with the offset of its first byte.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |offset, line| {
        *offset += line.len();
        Some((*offset - line.len(), line))
    })
}
