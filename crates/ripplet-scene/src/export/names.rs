//! An object's name may be any text. These are the forms of it that are safe in paths and in each format.

use crate::bake::inventory;
use std::collections::{BTreeMap, BTreeSet};

/// It leaves room for a folder in the 260 characters of a Windows path.
const LONGEST: usize = 64;

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// A letter that is not ASCII becomes its code point, so that names in other scripts stay apart.
fn cleaned(text: &str) -> String {
    let spelt = |character: char| match character {
        _ if is_plain(character) => character.to_string(),
        _ if character.is_alphanumeric() => format!("u{:04x}", u32::from(character)),
        _ => "_".into(),
    };
    let mut cleaned: String = text.chars().take(LONGEST).map(spelt).collect();
    cleaned.truncate(LONGEST);
    cleaned
}

/// Identifiers that differ even where a file system ignores case. Those that would not get `_2`, `_3` and so on,
/// and a text that needs no cleaning has the first right to itself.
pub(super) fn identifiers(texts: &[String]) -> Vec<String> {
    let mut identifiers: Vec<String> = texts.iter().map(|text| cleaned(text)).collect();
    let mut order: Vec<usize> = (0..texts.len()).collect();
    order.sort_by_key(|&index| identifiers[index] != texts[index]);
    let (mut taken, mut last_suffixes) = (BTreeSet::new(), BTreeMap::new());
    order.retain(|&index| !taken.insert(identifiers[index].to_lowercase()));
    for index in order {
        let base = identifiers[index].clone();
        let suffix = last_suffixes.entry(base.to_lowercase()).or_insert(1);
        while !taken.insert(identifiers[index].to_lowercase()) {
            *suffix += 1;
            identifiers[index] = format!("{base}_{suffix}");
        }
    }
    identifiers
}

/// The files of a sequence, as a sink [declares](crate::FrameSink::files) them.
pub(super) fn sequence(stem: &str, extension: &str) -> String {
    format!("{stem}_#.{extension}")
}

/// The file of one of its frames.
pub(super) fn numbered(stem: &str, number: u64, extension: &str) -> String {
    inventory::numbered(&sequence(stem, extension), number)
}

/// Control characters become spaces, as do the two others that XML has no way to hold.
fn quoted(text: &str, escapes: &[(char, &str)]) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match escapes.iter().find(|(special, _)| *special == character) {
            Some((_, escape)) => quoted.push_str(escape),
            None if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') => {
                quoted.push(' ')
            }
            None => quoted.push(character),
        }
    }
    quoted + "\""
}

pub(super) fn xml_attribute(text: &str) -> String {
    quoted(text, &[('"', "&quot;"), ('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;")])
}

pub(super) fn usd_string(text: &str) -> String {
    quoted(text, &[('"', "\\\""), ('\\', "\\\\")])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_clean_to_one_stay_apart() {
        let texts = ["a b", "a/b", "a_b", "A_b", "a_b_2", "水", "油", "../.."].map(String::from);
        assert_eq!(
            identifiers(&texts),
            ["a_b_4", "a_b_5", "a_b", "A_b_3", "a_b_2", "u6c34", "u6cb9", "_____"]
        );
        let long = identifiers(&["x".repeat(500) + "a", "x".repeat(500) + "b"]);
        assert_eq!(long, ["x".repeat(LONGEST), "x".repeat(LONGEST) + "_2"]);
    }
}
