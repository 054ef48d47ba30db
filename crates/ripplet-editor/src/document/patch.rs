//! Carries a change of values into a text, and leaves its comments, order and layout alone.

use super::value::Value;
use toml_edit::{DocumentMut, InlineTable, Item, Key, Table, TableLike};

/// The depth of a named node: its table gets a heading, and whatever is in it is written in line.
const NODE: usize = 2;

pub(super) fn values_of(text: &str) -> Option<Value> {
    text.parse::<DocumentMut>().ok().map(|document| Value::of_item(document.as_item()))
}

/// The text with these values.
pub(super) fn merged(text: &str, new: &Value) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let nodes = |root: &Value| root.entries().iter().map(|(_, kind)| kind.entries().len()).sum::<usize>();
    let loses_node = nodes(new) < nodes(&Value::of_item(document.as_item()));
    merge_item(document.as_item_mut(), new, 0);
    let changed = document.to_string();
    let with_comments = with_lost_comments(text, &changed, loses_node);
    Some(with_comments.filter(|text| values_of(text) == values_of(&changed)).unwrap_or(changed))
}

/// The text in which a node has another name, in the same place.
pub(super) fn renamed(text: &str, kind: &str, old: &str, new: &str) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let nodes = document.get_mut(kind)?.as_table_like_mut()?;
    let keys: Vec<Key> = nodes.iter().filter_map(|(name, _)| nodes.key(name).cloned()).collect();
    for key in keys {
        let item = nodes.remove(key.get())?;
        let fresh = Key::new(new)
            .with_leaf_decor(key.leaf_decor().clone())
            .with_dotted_decor(key.dotted_decor().clone());
        nodes.entry_format(if key.get() == old { &fresh } else { &key }).or_insert(item);
    }
    Some(document.to_string())
}

fn merge_item(item: &mut Item, new: &Value, depth: usize) {
    if Value::of_item(item) == *new {
        return;
    }
    let is_table = |value: &Value| matches!(value, Value::Table(_));
    match (&mut *item, new) {
        (Item::Value(value), _) => merge_value(value, new),
        // A table that is written only through its keys would vanish with the last.
        (Item::Table(table), Value::Table(entries))
            if depth < NODE || !entries.is_empty() || !table.is_dotted() =>
        {
            table.set_implicit(table.is_implicit() && (depth < NODE || !entries.is_empty()));
            merge_table(table, entries, Some(depth));
        }
        (Item::ArrayOfTables(tables), Value::List(items))
            if !items.is_empty() && items.iter().all(is_table) =>
        {
            let old: Vec<Value> = tables.iter().map(|table| Value::of_table(table)).collect();
            surplus(&old, items).for_each(|index| _ = tables.remove(index));
            (tables.len()..items.len()).for_each(|_| tables.push(Table::new()));
            tables.iter_mut().zip(items).for_each(|(table, new)| merge_table(table, new.entries(), None));
        }
        _ => *item = Item::Value(new.to_toml()),
    }
}

/// `depth` is that of a table whose own tables may get headings.
fn merge_table(table: &mut dyn TableLike, entries: &[(String, Value)], depth: Option<usize>) {
    let keys: Vec<String> = table.iter().map(|(key, _)| key.into()).collect();
    keys.iter()
        .filter(|key| entries.iter().all(|entry| entry.0 != **key))
        .for_each(|key| _ = table.remove(key));
    let inner = depth.map_or(NODE + 1, |depth| depth + 1);
    for (key, value) in entries {
        let Some(item) = table.get_mut(key) else {
            table.insert(key, fresh(value, inner));
            continue;
        };
        let was_value = item.is_value();
        merge_item(item, value, inner);
        // The key of a heading has no space after it.
        if item.is_value() && !was_value {
            table.key_mut(key).into_iter().for_each(|mut key| key.fmt());
        }
    }
}

fn fresh(value: &Value, depth: usize) -> Item {
    let Value::Table(entries) = value else { return Item::Value(value.to_toml()) };
    if depth > NODE {
        return Item::Value(value.to_toml());
    }
    let mut table: Table =
        entries.iter().map(|(key, value)| (key.as_str(), fresh(value, depth + 1))).collect();
    table.set_implicit(depth < NODE && entries.iter().any(|entry| matches!(entry.1, Value::Table(_))));
    Item::Table(table)
}

fn merge_value(value: &mut toml_edit::Value, new: &Value) {
    let old = Value::of_value(value);
    if old == *new {
        return;
    }
    let decor = value.decor().clone();
    let is_one_line = !value.clone().decorated("", "").to_string().contains('\n');
    match (&mut *value, new) {
        (toml_edit::Value::InlineTable(table), Value::Table(entries)) => {
            let keeps_keys =
                old.entries().iter().map(|entry| &entry.0).eq(entries.iter().map(|entry| &entry.0));
            merge_table(table, entries, None);
            table.set_dotted(table.is_dotted() && !entries.is_empty());
            if !keeps_keys && is_one_line {
                respace(table);
            }
        }
        (toml_edit::Value::Array(array), Value::List(items)) => {
            surplus(old.items(), items).for_each(|index| _ = array.remove(index));
            // A new item goes on a line of its own if the last is on one.
            let last =
                array.iter().last().and_then(|last| last.decor().prefix()?.as_str()?.rsplit_once('\n'));
            let lead = last.map_or(" ".into(), |(_, indent)| format!("\n{indent}"));
            for item in &items[array.len()..] {
                array.push_formatted(item.to_toml().decorated(&lead, ""));
            }
            array.iter_mut().zip(items).for_each(|(value, new)| merge_value(value, new));
            if old.items().len() != items.len() && is_one_line {
                array.fmt();
            }
        }
        _ => *value = new.to_toml(),
    }
    *value.decor_mut() = decor;
}

fn respace(table: &mut InlineTable) {
    table.fmt();
    let dotted = table.iter_mut().filter_map(|(_, value)| value.as_inline_table_mut());
    dotted.filter(|inner| inner.is_dotted()).for_each(respace);
}

/// The items to take out of a list that has become shorter, last first.
fn surplus(old: &[Value], new: &[Value]) -> impl Iterator<Item = usize> + use<> {
    let kept = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    (kept..kept + old.len().saturating_sub(new.len())).rev()
}

/// Comments above a key belong to that key in TOML's tree, and go with it. This puts them back, but for those that
/// stand right above a node which is gone. Those at the top of the file are about all of it.
fn with_lost_comments(old: &str, new: &str, loses_node: bool) -> Option<String> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let end =
        old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (mut gone, come) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let (is_comment, is_blank) =
        (|line: &str| line.trim_start().starts_with('#'), |line: &str| line.trim().is_empty());
    if loses_node {
        gone = &gone[..gone.iter().take_while(|line| is_comment(line) || is_blank(line)).count()];
        if start > 0 {
            let needs_blank = usize::from(new.get(start).is_some_and(|next| !is_blank(next)));
            gone = &gone[..gone.iter().rposition(|line| is_blank(line)).map_or(0, |last| last + needs_blank)];
        }
    }
    let is_lost = |line: &&str| is_comment(line) && !come.contains(line);
    let lost: Vec<&str> =
        gone.iter().copied().filter(|line| is_lost(line) || loses_node && is_blank(line)).collect();
    lost.iter().any(is_lost).then(|| [&new[..start], &lost, &new[start..]].concat().concat())
}
