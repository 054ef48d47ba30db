//! Nodes whose values have been checked, and typed access to them.

use super::schema::{Kind, Param};
use crate::Color;
use crate::error::{InputError, Place, Result};
use ripplet::Vec3;
use std::collections::BTreeMap;
use std::fmt::Display;

pub(crate) struct Node {
    pub kind: &'static Kind,
    /// Where the node is in the scene, such as `body.cow` or `body.cow.shape`.
    pub path: String,
    pub place: Place,
    pub(super) entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub param: &'static Param,
    pub value: Value,
    pub place: Place,
}

pub(crate) enum Value {
    Flag(bool),
    Number(f64),
    Text(String),
    Color(Color),
    List(Vec<Value>),
    Node(Box<Node>),
    Named(BTreeMap<String, Node>),
    Edge(Box<Edge>),
}

/// A reference by name.
pub(crate) struct Edge {
    pub name: String,
    pub kinds: &'static [&'static Kind],
    pub path: String,
    pub place: Place,
}

impl Edge {
    /// Refuses a name that more than one of the `candidates` has.
    pub fn unambiguous<'a>(
        &self,
        mut candidates: impl Iterator<Item = &'a Node>,
    ) -> Result<Option<&'a Node>> {
        match (candidates.next(), candidates.next()) {
            (Some(first), Some(second)) => {
                let help = format!("write \"{}\" or \"{}\"", first.path, second.path);
                Err(self
                    .place
                    .error(format!("{}: more than one node is named `{}`", self.path, self.name), help))
            }
            (only, _) => Ok(only),
        }
    }
}

impl Node {
    fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.param.name == name)
    }

    /// A key's value or default, if it has one and that is a `T`.
    pub fn optional<'a, T: FromValue<'a>>(&'a self, param: &Param) -> Option<T> {
        T::from_value(&self.entry(param.name)?.value)
    }

    /// The value or default of a key that must have one.
    pub fn get<'a, T: FromValue<'a>>(&'a self, param: &Param) -> Result<T> {
        self.optional(param).ok_or_else(|| self.missing(param))
    }

    pub fn has(&self, param: &Param) -> bool {
        self.entry(param.name).is_some()
    }

    /// The one of its kind's alternatives that it has, for a kind that needs one.
    pub fn alternative(&self) -> Result<&'static Param> {
        let given = self.entries.iter().find(|entry| self.kind.alternatives.contains(&entry.param.name));
        let help = || format!("give exactly one of {}", self.kind.alternatives.join(", "));
        given
            .map(|entry| entry.param)
            .ok_or_else(|| self.place.error(format!("{}: a key is missing", self.path), help()))
    }

    pub(super) fn missing(&self, param: &Param) -> InputError {
        self.place.error(format!("{}: `{}` is missing", self.path, param.name), param.help())
    }

    pub fn place_of(&self, param: &Param) -> &Place {
        self.entry(param.name).map_or(&self.place, |entry| &entry.place)
    }

    /// An error at a key's line, or at the node's if the key was left out.
    pub fn error(&self, param: &Param, cause: impl Display, help: impl Into<String>) -> InputError {
        self.place_of(param).error(format!("{}: {cause}", child_path(&self.path, param.name)), help)
    }

    /// An error of the engine, at the key that it names. Keys are named as the engine's fields are.
    pub fn refusal(&self, error: &ripplet::Error) -> InputError {
        match error.field().and_then(|field| self.declaring(field)) {
            Some((node, param)) => node.refusal_at(param, error, param.help()),
            None => self.place.error(
                format!("{}: {}", self.path, without_kind(error)),
                "docs/scenes.md describes every key",
            ),
        }
    }

    /// An error of the engine at a key, less the words that the key's path already has.
    pub fn refusal_at(&self, param: &Param, error: impl Display, help: impl Into<String>) -> InputError {
        let cause = without_kind(error);
        self.error(param, cause.strip_prefix(&format!("`{}` ", param.name)).unwrap_or(&cause), help)
    }

    /// This node, or one written in place inside it, that declares a key.
    fn declaring(&self, name: &str) -> Option<(&Self, &'static Param)> {
        let own = self.kind.param(name).map(|param| (self, param));
        own.or_else(|| {
            self.links().into_iter().filter_map(<&Self>::from_value).find_map(|node| node.declaring(name))
        })
    }

    /// The node's edges and the nodes written in place in it.
    pub(super) fn links(&self) -> Vec<&Value> {
        fn collect<'a>(value: &'a Value, links: &mut Vec<&'a Value>) {
            match value {
                Value::List(items) => items.iter().for_each(|item| collect(item, links)),
                Value::Node(_) | Value::Edge(_) => links.push(value),
                _ => {}
            }
        }
        let mut links = Vec::new();
        self.entries.iter().for_each(|entry| collect(&entry.value, &mut links));
        links
    }

    pub(super) fn take_named(&mut self) -> BTreeMap<&'static str, BTreeMap<String, Self>> {
        let take = |entry: &mut Entry| match &mut entry.value {
            Value::Named(nodes) => Some((entry.param.name, std::mem::take(nodes))),
            _ => None,
        };
        self.entries.iter_mut().filter_map(take).collect()
    }
}

/// The engine's errors read "kind: `field` problem".
fn without_kind(error: impl Display) -> String {
    let text = error.to_string();
    text.split_once(": `").map_or(text.clone(), |(_, rest)| format!("`{rest}"))
}

pub(super) fn child_path(parent: &str, key: &str) -> String {
    if parent.is_empty() { key.to_owned() } else { format!("{parent}.{key}") }
}

pub(crate) trait FromValue<'a>: Sized {
    fn from_value(value: &'a Value) -> Option<Self>;
}

macro_rules! from_value {
    ($($ty:ty: $pattern:pat => $result:expr;)*) => {$(
        impl<'a> FromValue<'a> for $ty {
            fn from_value(value: &'a Value) -> Option<Self> {
                if let $pattern = value { Some($result) } else { None }
            }
        }
    )*};
}

from_value! {
    bool: Value::Flag(flag) => *flag;
    f64: Value::Number(number) => *number;
    f32: Value::Number(number) => *number as f32;
    u32: Value::Number(number) => *number as u32;
    Color: Value::Color(color) => *color;
    &'a str: Value::Text(text) => text.as_str();
    &'a Node: Value::Node(node) => &**node;
    &'a Edge: Value::Edge(edge) => &**edge;
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Vec<T> {
    fn from_value(value: &'a Value) -> Option<Self> {
        if let Value::List(items) = value { items.iter().map(T::from_value).collect() } else { None }
    }
}

impl<'a, T: FromValue<'a>, const N: usize> FromValue<'a> for [T; N] {
    fn from_value(value: &'a Value) -> Option<Self> {
        Vec::from_value(value)?.try_into().ok()
    }
}

impl<'a> FromValue<'a> for &'a Value {
    fn from_value(value: &'a Value) -> Option<Self> {
        Some(value)
    }
}

impl<'a> FromValue<'a> for Vec3 {
    fn from_value(value: &'a Value) -> Option<Self> {
        <[f32; 3]>::from_value(value).map(Self::from)
    }
}
