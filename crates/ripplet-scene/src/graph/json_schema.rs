//! The declarations as a JSON Schema, for editors and other programs.

use super::document::{Data, Item};
use super::schema::{Absent, Kind, Param, Type};
use crate::error::Place;
use serde_json::{Map, Value, json};

pub(crate) fn json_schema(root: &'static Kind) -> Value {
    let inner = root.family().into_iter().skip(1);
    let mut schema = table(root);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("Ripplet scene");
    schema["definitions"] = inner.map(|kind| (definition(kind), table(kind))).collect();
    schema
}

/// A reference is a URI, which has no spaces.
fn definition(kind: &Kind) -> String {
    kind.name.replace(' ', "_")
}

fn table(kind: &Kind) -> Value {
    let properties: Map<_, _> =
        kind.params.iter().map(|param| (param.name.into(), property(param))).collect();
    let required = kind.params.iter().filter(|param| matches!(param.absent, Absent::Refused));
    let required: Vec<&str> = required.map(|param| param.name).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn property(param: &Param) -> Value {
    let mut schema = match param.ty {
        // Whatever stands beside a `$ref` is ignored.
        Type::Table(_) => json!({ "allOf": [of_type(&param.ty)] }),
        _ => of_type(&param.ty),
    };
    schema["description"] = match param.unit {
        "" => json!(param.about),
        unit => json!(format!("{} Unit: {unit}.", param.about)),
    };
    if let Absent::Default(toml) = param.absent {
        schema["default"] = literal(&Item::parse_value(toml, &Place::whole(param.name)));
    }
    schema
}

fn of_type(ty: &Type) -> Value {
    let reference = |kind| json!({ "$ref": format!("#/definitions/{}", definition(kind)) });
    match *ty {
        Type::Flag => json!({ "type": "boolean" }),
        Type::Number(low, high) => json!({ "type": "number", "minimum": low, "maximum": high }),
        Type::Positive(high) => json!({ "type": "number", "exclusiveMinimum": 0, "maximum": high }),
        Type::Integer(low, high) => json!({ "type": "integer", "minimum": low, "maximum": high }),
        Type::Version(newest) => of_type(&Type::Integer(1, newest)),
        Type::Color => json!({ "type": "string", "pattern": "^#[0-9a-fA-F]{6}$" }),
        Type::File | Type::Text | Type::Edge(_) => json!({ "type": "string" }),
        Type::Choice(words) => json!({ "enum": words }),
        Type::Tuple(count, item) => {
            json!({ "type": "array", "items": of_type(item), "minItems": count, "maxItems": count })
        }
        Type::List(item) => json!({ "type": "array", "items": of_type(item) }),
        Type::Table(kind) => reference(kind),
        Type::Named(kind) => json!({ "type": "object", "additionalProperties": reference(kind) }),
        Type::Either(types) => json!({ "anyOf": types.iter().map(of_type).collect::<Vec<_>>() }),
    }
}

fn literal(item: &Item) -> Value {
    match &item.data {
        Data::Flag(flag) => json!(flag),
        Data::Number(number) if *number == f64::from(*number as i32) => json!(*number as i32),
        Data::Number(number) => json!(number),
        Data::Text(text) => json!(text),
        Data::Date => Value::Null,
        Data::List(items) => items.iter().map(literal).collect(),
        Data::Table(table) => table.iter().map(|(key, item)| (key.clone(), literal(item))).collect(),
    }
}

#[test]
fn no_two_kinds_share_a_definition() {
    let kinds = crate::kinds::SCENE.family();
    let names: std::collections::BTreeSet<_> = kinds.iter().map(|kind| definition(kind)).collect();
    assert_eq!(names.len(), kinds.len());
}
