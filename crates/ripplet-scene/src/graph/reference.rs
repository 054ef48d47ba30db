//! Keeps the reference tables of `docs/scenes.md` in step with the declarations.

use super::schema::Absent;
use crate::kinds::SCENE;
use std::fmt::Write;

const MARKER: &str =
    "<!-- Generated from the declarations: UPDATE_DOCS=1 cargo test -p ripplet-scene reference -->\n";

fn tables() -> String {
    let mut text = String::new();
    for kind in SCENE.family() {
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
