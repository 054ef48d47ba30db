//! What the declarations say about values.

use super::value::{Step, Value, below};
use ripplet_scene::nodes::{Absent, Kind, Param, Type};

/// Those of an `Either`, or else the type itself.
pub(crate) fn forms(ty: &'static Type) -> &'static [Type] {
    if let Type::Either(types) = ty { types } else { std::slice::from_ref(ty) }
}

/// The one of them that a value is written in.
pub(crate) fn form_of(ty: &'static Type, value: &Value) -> Option<&'static Type> {
    forms(ty).iter().find(|form| match (form, value) {
        (Type::Flag, Value::Flag(_))
        | (Type::Number(..) | Type::Positive(_) | Type::Integer(..) | Type::Version(_), Value::Number(_))
        | (Type::Color | Type::File | Type::Text | Type::Choice(_) | Type::Edge(_), Value::Text(_))
        | (Type::Table(_) | Type::Named(_), Value::Table(_)) => true,
        (Type::Tuple(count, item), Value::List(items)) => {
            items.len() == *count && items.iter().all(|own| form_of(item, own).is_some())
        }
        (Type::List(item), Value::List(items)) => {
            items.first().is_none_or(|first| form_of(item, first).is_some())
        }
        _ => false,
    })
}

pub(crate) fn default_of(param: &Param) -> Option<Value> {
    if let Absent::Default(text) = param.absent { Some(Value::parse(text)) } else { None }
}

pub(crate) fn is_required(param: &Param) -> bool {
    matches!(param.absent, Absent::Refused)
}

/// The kinds that a value may name.
pub(crate) fn edge_kinds(ty: &'static Type) -> Option<&'static [&'static Kind]> {
    forms(ty).iter().find_map(|form| if let Type::Edge(kinds) = form { Some(*kinds) } else { None })
}

/// A value to start from when a key is first given.
pub(crate) fn sample(param: &Param, ty: &'static Type) -> Value {
    match *ty {
        Type::Flag => Value::Flag(true),
        Type::Number(low, high) if low <= 0.0 => Value::Number(0f64.clamp(low, high)),
        Type::Number(low, high) => Value::Number(usual(param).clamp(low, high)),
        Type::Positive(high) => Value::Number(usual(param).min(high)),
        Type::Integer(low, high) => Value::Number(1.clamp(low, high.max(low)).into()),
        Type::Color => Value::Text("#d98a4e".into()),
        Type::Choice(words) => Value::Text(words.first().copied().unwrap_or_default().into()),
        // A direction cannot be zero.
        Type::Tuple(3, Type::Number(low, _)) if *low < 0.0 && param.unit.is_empty() => {
            Value::parse("[0, 1, 0]")
        }
        Type::Tuple(count, item) => Value::List(vec![sample(param, item); count]),
        Type::List(_) => Value::List(Vec::new()),
        Type::Table(kind) => sample_table(kind),
        Type::Either(types) => {
            let unnamed = types.iter().find(|form| !matches!(form, Type::Edge(_))).or(types.first());
            unnamed.map_or(Value::EMPTY, |form| sample(param, form))
        }
        Type::Version(_) => Value::Number(1.0),
        _ => Value::Text(String::new()),
    }
}

fn usual(param: &Param) -> f64 {
    match param.unit {
        "m" => 0.2,
        "kg/m³" | "Pa" | "N/m" => 1000.0,
        _ => 1.0,
    }
}

/// With the keys that it needs, but for those that only take a name, which are left to be wired.
pub(crate) fn sample_table(kind: &'static Kind) -> Value {
    let is_first_form =
        |param: &Param| kind.name == "shape" && kind.alternatives.first() == Some(&param.name);
    let is_wired = |param: &Param| matches!(param.ty, Type::Edge(_) | Type::Tuple(_, Type::Edge(_)));
    let needed =
        kind.params.iter().filter(|param| (is_required(param) && !is_wired(param)) || is_first_form(param));
    Value::Table(needed.map(|param| (param.name.into(), sample(param, &param.ty))).collect())
}

/// Gives a table a key, and takes out those that cannot stand beside it.
pub(crate) fn set_key(table: &mut Value, kind: &Kind, key: &str, value: Value) {
    if kind.alternatives.contains(&key) {
        kind.alternatives
            .iter()
            .filter(|other| **other != key)
            .for_each(|&other| table.remove_at(&[other.into()]));
    }
    table.set(key, value);
}

/// The paths of all the values below this one that name files.
pub(crate) fn file_paths(ty: &'static Type, value: &Value, path: &[Step]) -> Vec<Vec<Step>> {
    match form_of(ty, value) {
        Some(Type::File) => vec![path.into()],
        Some(Type::Table(kind)) => files_of(kind, value, path),
        Some(Type::Named(kind)) => value
            .entries()
            .iter()
            .flat_map(|(name, node)| files_of(kind, node, &below(path, &**name)))
            .collect(),
        Some(Type::List(item) | Type::Tuple(_, item)) => {
            let items = value.items().iter().enumerate();
            items.flat_map(|(index, own)| file_paths(item, own, &below(path, Step::Index(index)))).collect()
        }
        _ => Vec::new(),
    }
}

pub(crate) fn files_of(kind: &Kind, table: &Value, path: &[Step]) -> Vec<Vec<Step>> {
    let given = kind.params.iter().filter_map(|param| Some((param, table.get(param.name)?)));
    given.flat_map(|(param, value)| file_paths(&param.ty, value, &below(path, param.name))).collect()
}
