//! Checks a document against the declarations, giving nodes.

use super::document::{Data, Item};
use super::node::{Edge, Entry, Node, Value, child_path};
use super::schema::{Absent, Figure, Kind, Param, Type};
use crate::Color;
use crate::error::{Result, shortened, suggest};
use crate::slips::{self, Slip};

pub(super) fn node(kind: &'static Kind, item: &Item, path: String) -> Result<Node> {
    let keys = || kind.params.iter().map(|param| param.name);
    let Data::Table(table) = &item.data else {
        let help = format!("write a table with the keys {}", keys().collect::<Vec<_>>().join(", "));
        return Err(item.place.error(format!("{path}: expected a table, found {}", item.data), help));
    };
    let mut node = Node { kind, path, place: item.place.clone(), entries: Vec::new() };

    // Declared keys come first, so that a newer `format` is reported and not the new keys that it brings.
    for &param in kind.params {
        let default;
        let item = match (table.get(param.name), &param.absent) {
            (Some(given), _) => given,
            (None, Absent::Default(toml)) => {
                default = Item::parse_value(toml, &node.place);
                &default
            }
            (None, _) => continue,
        };
        let value = value(param, &param.ty, item, &child_path(&node.path, param.name))?;
        node.entries.push(Entry { param, value, place: item.place.clone() });
    }

    if let Some((key, item)) = table.iter().find(|(key, _)| keys().all(|known| known != *key)) {
        let (path, key) = (if node.path.is_empty() { kind.name } else { &node.path }, shortened(key));
        let help = suggest(&key, &format!("keys of `{}`", kind.name), keys());
        return Err(item.place.error(format!("{path}: unknown key `{key}`"), help));
    }

    let mut rivals =
        node.entries.iter().map(|entry| entry.param).filter(|param| kind.alternatives.contains(&param.name));
    if let (Some(first), Some(second)) = (rivals.next(), rivals.next()) {
        return Err(node.error(
            second,
            format!("the {} also has `{}`", kind.name, first.name),
            "keep one of them",
        ));
    }

    match kind.params.iter().find(|param| matches!(param.absent, Absent::Refused) && !node.has(param)) {
        Some(param) => Err(node.missing(param)),
        None => Ok(node),
    }
}

fn value(param: &Param, ty: &'static Type, item: &Item, path: &str) -> Result<Value> {
    let error = |cause: String, help: String| item.place.error(format!("{path}: {cause}"), help);
    let mismatch = || match slip(ty, item) {
        Some(Slip { name, help }) => {
            let cause = format!("expected {ty}, found {}, which seems to have {name}", item.data);
            error(cause, format!("{help}. {}", param.help()))
        }
        None => error(format!("expected {ty}, found {}", item.data), param.help()),
    };
    let list = |ty, items: &[Item]| {
        let values =
            items.iter().enumerate().map(|(i, item)| value(param, ty, item, &format!("{path}[{i}]")));
        values.collect::<Result<_>>().map(Value::List)
    };
    match (ty, &item.data) {
        (Type::Either(types), data) => {
            let mut likely = types.iter().filter(|ty| resembles(ty, data));
            let chosen = likely.clone().find(|ty| starts_like(ty, data)).or_else(|| likely.next());
            value(param, chosen.ok_or_else(mismatch)?, item, path)
        }
        (Type::Flag, Data::Flag(flag)) => Ok(Value::Flag(*flag)),
        (Type::Version(newest), Data::Number(version)) if *version > f64::from(*newest) => Err(error(
            format!("format {} is newer than format {newest}, which this version reads", item.data),
            "open the scene with a newer Ripplet".into(),
        )),
        (_, Data::Number(number)) if resembles(ty, &item.data) => match number_fault(ty, *number) {
            None => Ok(Value::Number(*number)),
            Some(fault) => Err(error(format!("{} {fault}", item.data), param.help())),
        },
        (Type::Color, Data::Text(text)) => parse_color(text).map(Value::Color).ok_or_else(mismatch),
        (Type::File | Type::Text, Data::Text(text)) => Ok(Value::Text(text.clone())),
        (Type::Choice(words), Data::Text(word)) => {
            if words.contains(&word.as_str()) {
                Ok(Value::Text(word.clone()))
            } else {
                let help = suggest(word, "choices", words.iter().copied());
                Err(error(format!("unknown choice \"{}\"", shortened(word)), help))
            }
        }
        (Type::Tuple(count, ty), Data::List(items)) if items.len() == *count => list(ty, items),
        (Type::List(ty), Data::List(items)) => list(ty, items),
        (Type::Table(kind), _) => Ok(Value::Node(Box::new(node(kind, item, path.to_owned())?))),
        (Type::Named(kind), Data::Table(table)) => {
            let named = table.iter().map(|(name, item)| match item.data {
                Data::Table(_) => Ok((name.clone(), node(kind, item, child_path(path, name))?)),
                _ => Err(item
                    .place
                    .error(format!("{path}: `{name}` is outside any named {path}"), param.help())),
            });
            named.collect::<Result<_>>().map(Value::Named)
        }
        (Type::Edge(kinds), Data::Text(name)) => Ok(Value::Edge(Box::new(Edge {
            name: name.clone(),
            kinds,
            path: path.into(),
            place: item.place.clone(),
        }))),
        _ => Err(mismatch()),
    }
}

/// What may have made text of a number, or two numbers of one.
fn slip(ty: &Type, item: &Item) -> Option<Slip> {
    match (ty, &item.data) {
        (_, Data::Text(text)) => slips::in_word(text),
        (Type::Tuple(count, _), Data::List(items)) if items.len() > *count => items
            .iter()
            .skip(1)
            .take(2 * count)
            .find_map(|item| slips::decimal_comma(item.place.around(2, 1))),
        _ => None,
    }
}

/// Whether the data is of the TOML type that `ty` is written in.
pub(crate) fn resembles(ty: &Type, data: &Data) -> bool {
    match ty {
        Type::Flag => matches!(data, Data::Flag(_)),
        Type::Number(..) | Type::Positive(_) | Type::Integer(..) | Type::Version(_) => {
            matches!(data, Data::Number(_))
        }
        Type::Color | Type::File | Type::Text | Type::Choice(_) | Type::Edge(_) => {
            matches!(data, Data::Text(_))
        }
        Type::Tuple(..) | Type::List(_) => matches!(data, Data::List(_)),
        Type::Table(_) | Type::Named(_) => matches!(data, Data::Table(_)),
        Type::Either(types) => types.iter().any(|ty| resembles(ty, data)),
    }
}

/// Tells two kinds of list apart.
fn starts_like(ty: &Type, data: &Data) -> bool {
    match (ty, data) {
        (Type::Tuple(_, ty) | Type::List(ty), Data::List(items)) => {
            items.first().is_none_or(|first| resembles(ty, &first.data))
        }
        _ => true,
    }
}

fn number_fault(ty: &Type, number: f64) -> Option<String> {
    let (low, high) = match *ty {
        _ if !number.is_finite() => return Some("is not a finite number".into()),
        Type::Positive(_) if number <= 0.0 => return Some("is not positive".into()),
        Type::Integer(..) | Type::Version(_) if number.fract() != 0.0 => {
            return Some("is not a whole number".into());
        }
        Type::Number(low, high) => (low, high),
        Type::Positive(high) => (f32::MIN_POSITIVE.into(), high),
        Type::Integer(low, high) => (low.into(), high.into()),
        Type::Version(newest) => (1.0, newest.into()),
        _ => return None,
    };
    if number < low {
        Some(format!("is below the limit of {}", Figure(low)))
    } else {
        (number > high).then(|| format!("is above the limit of {}", Figure(high)))
    }
}

fn parse_color(text: &str) -> Option<Color> {
    let digits =
        text.strip_prefix('#').filter(|hex| hex.len() == 6 && hex.bytes().all(|b| b.is_ascii_hexdigit()))?;
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([red, green, blue])
}
