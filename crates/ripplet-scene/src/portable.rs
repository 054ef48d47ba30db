//! A scene as text again, with its overrides, and with its files under other names.

use crate::Scene;
use crate::graph::document::{Data, Item};
use crate::graph::read::resembles;
use crate::graph::schema::{Figure, Type};
use std::fmt::Write;
use std::path::Path;

impl Scene {
    /// Its values as a scene file, overrides included and comments left out. `rename` is given each file that it names,
    /// as seen from the current folder, and returns what the text is to call that.
    pub fn to_toml(&self, mut rename: impl FnMut(&Path) -> String) -> String {
        let (mut document, root) = (self.document.clone(), self.catalog.root());
        let folder = self.path.parent().unwrap_or(Path::new(""));
        rename_files(&mut document, &Type::Table(root), &mut |file| rename(&folder.join(file)));
        let holds_nodes = |(key, item): &(&str, &Item)| {
            root.param(key).is_some_and(|param| matches!(param.ty, Type::Named(_)))
                && matches!(item.data, Data::Table(_))
                && item.entries().all(|(_, node)| matches!(node.data, Data::Table(_)))
        };
        let (kinds, own): (Vec<_>, Vec<_>) = document.entries().partition(holds_nodes);
        let line = |(name, item): (&str, &Item)| format!("{} = {}\n", key(name), value(item));
        let mut text: String = own.into_iter().map(line).collect();
        for (kind, nodes) in kinds {
            for (name, node) in nodes.entries() {
                _ = write!(
                    text,
                    "\n[{kind}.{}]\n{}",
                    key(name),
                    node.entries().map(line).collect::<String>()
                );
            }
        }
        text
    }
}

fn rename_files(item: &mut Item, ty: &Type, rename: &mut dyn FnMut(&str) -> String) {
    match (ty, &mut item.data) {
        (Type::File, Data::Text(file)) => *file = rename(file),
        (Type::Either(types), data) => {
            types.iter().find(|ty| resembles(ty, data)).inspect(|ty| rename_files(item, ty, rename));
        }
        (Type::List(ty) | Type::Tuple(_, ty), Data::List(items)) => {
            items.iter_mut().for_each(|item| rename_files(item, ty, rename))
        }
        (Type::Named(kind), Data::Table(nodes)) => {
            nodes.values_mut().for_each(|node| rename_files(node, &Type::Table(kind), rename))
        }
        (Type::Table(kind), Data::Table(table)) => {
            for (key, item) in table {
                kind.param(key).inspect(|param| rename_files(item, &param.ty, rename));
            }
        }
        _ => {}
    }
}

/// A string of JSON is one of TOML too, but for the letter DEL.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

fn key(name: &str) -> String {
    let is_bare = !name.is_empty()
        && name.bytes().all(|letter| letter.is_ascii_alphanumeric() || b"_-".contains(&letter));
    if is_bare { name.into() } else { quoted(name) }
}

fn value(item: &Item) -> String {
    match &item.data {
        Data::Flag(flag) => flag.to_string(),
        // As a whole number, it would lose its sign.
        Data::Number(number) if number.to_bits() == (-0.0f64).to_bits() => "-0.0".into(),
        Data::Number(number) => Figure(*number).to_string().to_lowercase(),
        Data::Text(text) => quoted(text),
        // No key takes one, so which it was does not matter.
        Data::Date => "1970-01-01".into(),
        Data::List(items) => format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(", ")),
        Data::Table(table) if table.is_empty() => "{}".into(),
        Data::Table(table) => {
            let entries: Vec<_> =
                table.iter().map(|(name, item)| format!("{} = {}", key(name), value(item))).collect();
            format!("{{ {} }}", entries.join(", "))
        }
    }
}

#[test]
fn the_text_has_the_same_values() {
    let odd = "gravity = [-0.0, 1e-7, 123456789]\n[body.\"a \\\"水\\u007f\"]\nshape = {}\n[shape]\nloose = 1";
    for text in crate::BuiltIn::ALL.iter().map(|scene| scene.text()).chain([odd]) {
        let scene = Scene::parse("scene.toml", text).unwrap();
        let again = Scene::parse("scene.toml", &scene.to_toml(|file| file.display().to_string())).unwrap();
        assert!(again.document.is_like(&scene.document), "{text}");
    }
}
