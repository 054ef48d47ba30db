//! Which value a byte of the text belongs to.

use super::value::{Step, below};
use toml_edit::{Document, Item, TableLike, Value};

/// The path of the key or item that starts last at or before `offset`.
pub(super) fn path_at(text: &str, offset: usize) -> Vec<Step> {
    let mut search = Search { offset, best: (0, Vec::new()) };
    if let Ok(document) = Document::parse(text) {
        search.table(document.as_table(), &[]);
    }
    search.best.1
}

struct Search {
    offset: usize,
    best: (usize, Vec<Step>),
}

impl Search {
    fn offer(&mut self, span: Option<std::ops::Range<usize>>, path: &[Step]) {
        if let Some(span) = span.filter(|span| (self.best.0..=self.offset).contains(&span.start)) {
            self.best = (span.start, path.into());
        }
    }

    fn table(&mut self, table: &dyn TableLike, path: &[Step]) {
        for (key, item) in table.iter() {
            let path = below(path, key);
            self.offer(table.key(key).and_then(|key| key.span()), &path);
            match item {
                Item::Value(value) => self.value(value, &path),
                Item::Table(table) => self.table(table, &path),
                Item::ArrayOfTables(tables) => tables.iter().enumerate().for_each(|(index, table)| {
                    let path = below(&path, Step::Index(index));
                    self.offer(table.span(), &path);
                    self.table(table, &path);
                }),
                Item::None => {}
            }
        }
    }

    fn value(&mut self, value: &Value, path: &[Step]) {
        if let Some(table) = value.as_inline_table() {
            self.table(table, path);
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            let path = below(path, Step::Index(index));
            self.offer(item.span(), &path);
            self.value(item, &path);
        }
    }
}
