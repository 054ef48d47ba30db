//! TOML as a tree in which every value knows its place, and overrides that edit that tree.

use super::schema::{Figure, Kind};
use super::source;
use crate::error::{Place, Result, shortened};
use std::collections::BTreeMap;
use std::fmt;
use toml::de::{DeTable, DeValue};
use xxhash_rust::xxh3::Xxh3Default;

/// No parameter lies deeper than this, so a longer path in an override is a mistake.
const LONGEST_PATH: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub data: Data,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Flag(bool),
    Number(f64),
    Text(String),
    Date,
    List(Vec<Item>),
    Table(BTreeMap<String, Item>),
}

impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Number(number) => write!(f, "{}", Figure(*number)),
            Self::Text(text) => write!(f, "the text \"{}\"", shortened(text)),
            Self::Date => write!(f, "a date or time"),
            Self::List(items) => write!(f, "a list of {}", items.len()),
            Self::Table(_) => write!(f, "a table"),
        }
    }
}

impl Item {
    /// A whole file, which describes a node of the kind `root`.
    pub fn parse(name: &str, text: &str, root: &'static Kind) -> Result<Self> {
        let start = Place::start_of(name, text);
        source::check_encoding(text, &start)?;
        source::check_nesting(text, &start)?;
        match DeTable::parse(&source::with_plain_paths(text, root)) {
            // What a failed export leaves must not pass for a scene.
            Ok(table) if table.get_ref().is_empty() => {
                Err(start.error("the file is empty", "a scene starts with `format = 1`; see docs/scenes.md"))
            }
            Ok(table) => Ok(Self::convert(&DeValue::Table(table.into_inner()), start)),
            Err(error) => Err(source::syntax_error(
                text,
                error.span().map_or(0, |span| span.start),
                &start,
                error.message(),
            )),
        }
    }

    /// One value. A bare word is text, so that a shell needs no nested quotes.
    pub fn parse_value(text: &str, place: &Place) -> Self {
        let data = match DeValue::parse(text) {
            Ok(value) => Self::convert(value.get_ref(), place.clone()).data,
            Err(_) => text.parse().map_or_else(|_| Data::Text(text.to_owned()), Data::Number),
        };
        Self { data, place: place.clone() }
    }

    fn convert(value: &DeValue<'_>, place: Place) -> Self {
        let data = match value {
            DeValue::Boolean(flag) => Data::Flag(*flag),
            DeValue::Integer(whole) => Data::Number(
                i128::from_str_radix(whole.as_str(), whole.radix()).map_or(f64::INFINITY, |n| n as f64),
            ),
            DeValue::Float(float) => Data::Number(float.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::String(text) => Data::Text(text.to_string()),
            DeValue::Datetime(_) => Data::Date,
            DeValue::Array(items) => Data::List(
                items.iter().map(|item| Self::convert(item.get_ref(), place.at(item.span().start))).collect(),
            ),
            DeValue::Table(table) => {
                let entries = table.iter().map(|(key, item)| {
                    (key.get_ref().to_string(), Self::convert(item.get_ref(), place.at(key.span().start)))
                });
                Data::Table(entries.collect())
            }
        };
        Self { data, place }
    }

    /// A hash of the values, wherever and however they are written, less one key of the outermost table.
    pub fn fingerprint_without(&self, left_out: &str) -> u128 {
        let mut hash = Xxh3Default::new();
        self.feed(&mut hash, Some(left_out));
        hash.digest128()
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.fingerprint_without("") == other.fingerprint_without("")
    }

    /// Those of a table; none for anything else.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let table = if let Data::Table(table) = &self.data { Some(table) } else { None };
        table.into_iter().flatten().map(|(key, item)| (key.as_str(), item))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Data::Table(table) = &self.data { table.get(key) } else { None }
    }

    fn feed(&self, hash: &mut Xxh3Default, left_out: Option<&str>) {
        // Tags and lengths keep different trees from giving the same bytes.
        fn tagged(hash: &mut Xxh3Default, tag: u8, bytes: &[u8]) {
            [&[tag], &(bytes.len() as u64).to_le_bytes()[..], bytes]
                .iter()
                .for_each(|part| hash.update(part));
        }
        match &self.data {
            Data::Flag(flag) => tagged(hash, b'f', &[u8::from(*flag)]),
            Data::Number(number) => tagged(hash, b'n', &number.to_le_bytes()),
            Data::Text(text) => tagged(hash, b't', text.as_bytes()),
            Data::Date => tagged(hash, b'd', &[]),
            Data::List(items) => {
                hash.update(b"[");
                items.iter().for_each(|item| item.feed(hash, None));
                hash.update(b"]");
            }
            Data::Table(table) => {
                hash.update(b"{");
                for (key, item) in table.iter().filter(|(key, _)| Some(key.as_str()) != left_out) {
                    tagged(hash, b'k', key.as_bytes());
                    item.feed(hash, None);
                }
                hash.update(b"}");
            }
        }
    }

    /// Applies `KEY.PATH=VALUE`. Missing tables are made, and a number in the path picks from a list.
    pub fn set(&mut self, assignment: &str, place: &Place, root: &'static Kind) -> Result<()> {
        let assignment = source::with_plain_paths(assignment, root);
        let Some((keys, value)) = split_assignment(&assignment) else {
            return Err(place.error("not of the form KEY.PATH=VALUE", "for example, body.crate.density=400"));
        };
        source::check_nesting(value, place)?;
        let mut item = self;
        for (depth, key) in keys.iter().enumerate() {
            let found = format!("`{}` is {}, which has no `{key}`", keys[..depth].join("."), item.data);
            item = match &mut item.data {
                Data::Table(table) => {
                    let empty = || Self { data: Data::Table(BTreeMap::new()), place: place.clone() };
                    table.entry(key.clone()).or_insert_with(empty)
                }
                Data::List(items) => (key.parse().ok().and_then(|index: usize| items.get_mut(index)))
                    .ok_or_else(|| place.error(found, "pick from a list by number, counting from 0"))?,
                _ => return Err(place.error(found, "end the path there, and give the whole value")),
            };
        }
        *item = Self::parse_value(value.trim(), place);
        Ok(())
    }
}

/// The keys and the value of `a."b.c".0=value` or `a.b[0]=value`.
fn split_assignment(assignment: &str) -> Option<(Vec<String>, &str)> {
    let (mut keys, mut key, mut quoted) = (Vec::new(), String::new(), false);
    for (offset, letter) in assignment.char_indices() {
        match letter {
            '"' => quoted = !quoted,
            ']' if !quoted => {}
            '.' | '[' | '=' if !quoted => {
                keys.push(std::mem::take(&mut key).trim().to_owned());
                if letter == '=' {
                    let sound = keys.len() <= LONGEST_PATH && keys.iter().all(|key| !key.is_empty());
                    return sound.then(|| (keys, &assignment[offset + 1..]));
                }
            }
            _ => key.push(letter),
        }
    }
    None
}
