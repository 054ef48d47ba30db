//! A scene's values, without their layout. Edits change these, and `patch` carries the difference into the text.

use ripplet::Vec3;
use toml_edit::Item;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Flag(bool),
    Number(f64),
    Text(String),
    List(Vec<Value>),
    Table(Vec<(String, Value)>),
    /// A date, or a number that is not finite, as it is written. No key takes one.
    Other(String),
}

/// One step of the way down to a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

/// One step further down.
pub(crate) fn below(path: &[Step], step: impl Into<Step>) -> Vec<Step> {
    [path, &[step.into()]].concat()
}

/// As errors write it: `fluid.water.fill[0].shape`.
pub(crate) fn spelled(path: &[Step]) -> String {
    path.iter().fold(String::new(), |text, step| match step {
        Step::Key(key) if text.is_empty() => key.clone(),
        Step::Key(key) => format!("{text}.{key}"),
        Step::Index(index) => format!("{text}[{index}]"),
    })
}

/// The shortest text that reads as the same number.
pub(crate) fn figure(number: f64) -> String {
    let is_plain = number == 0.0 || (1e-4..1e7).contains(&number.abs());
    if is_plain { format!("{}", number + 0.0) } else { format!("{number:e}") }
}

/// Rounded to a power of ten, so that a file does not fill with digits that nobody chose.
pub(crate) fn rounded(number: f32, precision: f32) -> Value {
    let decimals = (-precision.log10().floor()).clamp(0.0, 9.0) as usize;
    Value::Number(format!("{number:.decimals$}").parse().unwrap_or(0.0) + 0.0)
}

impl Value {
    pub const EMPTY: Self = Self::Table(Vec::new());

    /// From a value in TOML.
    pub fn parse(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Other(text.into()), |value| Self::of_value(&value))
    }

    pub fn of_item(item: &Item) -> Self {
        match item {
            Item::None => Self::EMPTY,
            Item::Value(value) => Self::of_value(value),
            Item::Table(table) => Self::of_table(table),
            Item::ArrayOfTables(tables) => {
                Self::List(tables.iter().map(|table| Self::of_table(table)).collect())
            }
        }
    }

    pub fn of_table(table: &dyn toml_edit::TableLike) -> Self {
        Self::Table(table.iter().map(|(key, item)| (key.into(), Self::of_item(item))).collect())
    }

    pub fn of_value(value: &toml_edit::Value) -> Self {
        use toml_edit::Value as Toml;
        match value {
            Toml::Boolean(flag) => Self::Flag(*flag.value()),
            Toml::Integer(whole) => Self::Number(*whole.value() as f64),
            Toml::Float(float) if float.value().is_finite() => Self::Number(*float.value()),
            Toml::Float(float) => Self::Other(float.display_repr().into()),
            Toml::Datetime(date) => Self::Other(date.display_repr().into()),
            Toml::String(text) => Self::Text(text.value().clone()),
            Toml::Array(items) => Self::List(items.iter().map(Self::of_value).collect()),
            Toml::InlineTable(table) => Self::of_table(table),
        }
    }

    pub fn to_toml(&self) -> toml_edit::Value {
        match self {
            Self::Flag(flag) => (*flag).into(),
            Self::Number(number) => figure(*number).parse().unwrap_or((*number).into()),
            Self::Text(text) => text.into(),
            Self::List(items) => items.iter().map(Self::to_toml).collect(),
            Self::Table(entries) => {
                entries.iter().map(|(key, value)| (key.as_str(), value.to_toml())).collect()
            }
            Self::Other(text) => text.parse().unwrap_or(text.into()),
        }
    }

    pub fn of_vector(vector: Vec3, precision: f32) -> Self {
        Self::List(vector.to_array().map(|part| rounded(part, precision)).into())
    }

    pub fn number(&self) -> Option<f32> {
        if let Self::Number(number) = self { Some(*number as f32) } else { None }
    }

    pub fn vector(&self) -> Option<Vec3> {
        let [x, y, z] = self.items() else { return None };
        Some([x.number()?, y.number()?, z.number()?].into())
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Those of a list; none for anything else.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// Those of a table; none for anything else.
    pub fn entries(&self) -> &[(String, Self)] {
        if let Self::Table(entries) = self { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Self::Table(entries) = self else { return None };
        entries.iter_mut().find(|entry| entry.0 == key).map(|entry| &mut entry.1)
    }

    pub fn at(&self, path: &[Step]) -> Option<&Self> {
        path.iter().try_fold(self, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.items().get(*index),
        })
    }

    pub fn at_mut(&mut self, path: &[Step]) -> Option<&mut Self> {
        path.iter().try_fold(self, |value, step| match (step, value) {
            (Step::Key(key), value) => value.get_mut(key),
            (Step::Index(index), Self::List(items)) => items.get_mut(*index),
            _ => None,
        })
    }

    pub fn set(&mut self, key: &str, value: Self) {
        self.set_at(&[key.into()], value);
    }

    /// Makes the tables and lists on the way, in place of anything else. An index past the end adds an item.
    pub fn set_at(&mut self, path: &[Step], value: Self) {
        match (path, &mut *self) {
            ([], _) => *self = value,
            ([Step::Key(key), rest @ ..], Self::Table(entries)) => {
                let index = entries.iter().position(|entry| entry.0 == *key).unwrap_or(entries.len());
                entries.extend((index == entries.len()).then(|| (key.clone(), Self::EMPTY)));
                entries[index].1.set_at(rest, value);
            }
            ([Step::Index(index), rest @ ..], Self::List(items)) => {
                let index = items.len().min(*index);
                items.extend((index == items.len()).then_some(Self::EMPTY));
                items[index].set_at(rest, value);
            }
            ([step, ..], _) => {
                *self = if let Step::Key(_) = step { Self::EMPTY } else { Self::List(Vec::new()) };
                self.set_at(path, value);
            }
        }
    }

    pub fn remove_at(&mut self, path: &[Step]) {
        let Some((last, parent)) = path.split_last() else { return };
        match (last, self.at_mut(parent)) {
            (Step::Key(key), Some(Self::Table(entries))) => entries.retain(|entry| entry.0 != *key),
            (Step::Index(index), Some(Self::List(items))) if *index < items.len() => {
                drop(items.remove(*index))
            }
            _ => {}
        }
    }
}
