//! What is done with the text of a scene before the TOML parser sees it, and after that has refused it.

use super::schema::{Kind, Type};
use crate::error::{InputError, Place, Result};
use crate::slips::{self, Slip};
use std::borrow::Cow;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// It bounds the recursion of the parser, and of whatever walks a document.
const DEEPEST_NESTING: usize = 64;

/// Each with its offset.
fn tokens(text: &str) -> impl Iterator<Item = (TokenKind, usize, &str)> {
    Source::new(text).lex().map(|token| {
        let (start, end) = (token.span().start(), token.span().end());
        (token.kind(), start, &text[start..end])
    })
}

/// Bytes that were not UTF-8 do no harm in a comment, but would change a name or a path.
pub(super) fn check_encoding(text: &str, place: &Place) -> Result<()> {
    let is_lost = |text: &str| text.contains(char::REPLACEMENT_CHARACTER);
    let lost = || tokens(text).find(|&(kind, _, token)| kind != TokenKind::Comment && is_lost(token));
    match is_lost(text).then(lost).flatten() {
        Some((_, offset, _)) => Err(place
            .at(offset)
            .error("the line is in an encoding other than UTF-8 or UTF-16", "save the file as UTF-8")),
        None => Ok(()),
    }
}

/// The parser limits brackets and dotted keys each on their own, which lets their product through.
pub(super) fn check_nesting(text: &str, place: &Place) -> Result<()> {
    let (mut open, mut depth) = (Vec::new(), 0);
    for (kind, offset, _) in tokens(text) {
        match kind {
            TokenKind::Dot => depth += 1,
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                depth += 1;
                open.push(depth);
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => drop(open.pop()),
            TokenKind::Comma | TokenKind::Newline => depth = open.last().copied().unwrap_or(0),
            _ => {}
        }
        if depth > DEEPEST_NESTING {
            let cause = format!("tables and lists are nested over the limit of {DEEPEST_NESTING} deep");
            return Err(place.at(offset).error(cause, "close each bracket, and give inner shapes names"));
        }
    }
    Ok(())
}

/// Turns the backslashes of a Windows path in "double quotes" into slashes, so that `\n` and `\t` in
/// "meshes\new\tank.obj" are not escapes. It touches only keys that take a file, and moves no offset.
pub(crate) fn with_plain_paths<'a>(text: &'a str, root: &'static Kind) -> Cow<'a, str> {
    let mut plain = Cow::Borrowed(text);
    if !text.contains('\\') {
        return plain;
    }
    let params = root.family().into_iter().flat_map(|kind| kind.params);
    let keys: Vec<&str> =
        params.filter(|param| matches!(param.ty, Type::File)).map(|param| param.name).collect();
    let mut before = [""; 2];
    for (kind, offset, token) in tokens(text).filter(|(kind, ..)| *kind != TokenKind::Whitespace) {
        let is_path = before[1] == "=" && keys.contains(&before[0].trim_matches(['"', '\'']));
        if kind == TokenKind::BasicString && is_path && has_bare_backslash(token) {
            plain.to_mut().replace_range(offset..offset + token.len(), &token.replace('\\', "/"));
        }
        before = [before[1], token];
    }
    plain
}

/// False for a path that was escaped as TOML asks: with `\\`, `\"` and `\uXXXX` alone.
fn has_bare_backslash(mut rest: &str) -> bool {
    while let Some((_, after)) = rest.split_once('\\') {
        let is_code =
            |digits: usize| after.get(1..=digits).is_some_and(|hex| u32::from_str_radix(hex, 16).is_ok());
        match after.bytes().next() {
            Some(b'\\' | b'"') => {}
            Some(b'u') if is_code(4) => {}
            Some(b'U') if is_code(8) => {}
            _ => return true,
        }
        rest = &after[1..];
    }
    false
}

/// The parser's `message` about the byte at `offset`, with the likely cause named.
pub(super) fn syntax_error(text: &str, offset: usize, start: &Place, message: &str) -> InputError {
    let place = start.at(offset);
    let line = place.line().map_or("", |(_, line)| line);
    let bare =
        || tokens(line).filter(|(kind, ..)| *kind == TokenKind::Atom).flat_map(|(.., word)| word.chars());
    let slip = bare().find_map(slips::lookalike).or_else(|| slips::decimal_comma(number_at(text, offset)));
    if let Some(Slip { name, help }) = slip {
        return place.error(format!("not valid TOML: the line has {name}"), help);
    }
    let help = if text.contains('\0') {
        "save the file as UTF-8, or as UTF-16 with a byte-order mark"
    } else if bare().any(|letter| !letter.is_ascii()) {
        "put a name or text that is not plain ASCII in quotes, as in [body.\"水箱\"], and give numbers no unit"
    } else if line.contains('\\') {
        "write text that has a backslash inside 'single quotes'"
    } else {
        "write each key once, as `key = value`, with text in \"quotes\" and numbers like 0.5 without a unit"
    };
    place.error(format!("not valid TOML: {message}"), help)
}

/// The digits and commas round `offset`, or just before it.
fn number_at(text: &str, offset: usize) -> &str {
    let is_part = |letter: char| letter.is_ascii_digit() || letter == ',';
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let start = before.trim_end_matches(' ').trim_end_matches(is_part).len();
    &text[start..text.len() - after.trim_start_matches(is_part).len()]
}
