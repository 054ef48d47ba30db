//! Keeps the reference tables of `docs/scenes.md` in step with the declarations.

use super::schema::{Absent, Kind, Type};
use crate::kinds::SCENE;
use std::fmt::Write;

const MARKER: &str =
    "<!-- Generated from the declarations: UPDATE_DOCS=1 cargo test -p ripplet-scene reference -->\n";

/// Every kind that `ty` can hold, each before those that it holds in turn.
fn collect(ty: &Type, kinds: &mut Vec<&'static Kind>) {
    match ty {
        Type::Table(kind) | Type::Named(kind) if kinds.iter().all(|known| known.name != kind.name) => {
            kinds.push(kind);
            kind.params.iter().for_each(|param| collect(&param.ty, kinds));
        }
        Type::List(item) | Type::Tuple(_, item) => collect(item, kinds),
        Type::Either(types) => types.iter().for_each(|ty| collect(ty, kinds)),
        _ => {}
    }
}

fn tables() -> String {
    let (mut kinds, mut text) = (Vec::new(), String::new());
    collect(&Type::Table(&SCENE), &mut kinds);
    for kind in kinds {
        writeln!(
            text,
            "\n### {}\n\n| Key | Takes | Unit | Default | Meaning |\n|---|---|---|---|---|",
            kind.name
        )
        .unwrap();
        for param in kind.params {
            let default = match param.absent {
                Absent::Refused => "required".into(),
                Absent::Allowed => String::new(),
                Absent::Default(toml) => format!("`{toml}`"),
            };
            writeln!(
                text,
                "| `{}` | {} | {} | {default} | {} |",
                param.name, param.ty, param.unit, param.about
            )
            .unwrap();
        }
    }
    text
}

#[test]
fn the_reference_page_matches_the_declarations() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/scenes.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let (prose, written) = page.split_once(MARKER).expect("the page has the marker");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, format!("{prose}{MARKER}{}", tables())).unwrap();
    } else {
        assert_eq!(written, tables(), "run this test with UPDATE_DOCS=1");
    }
}
