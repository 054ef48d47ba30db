//! How a kind of node declares its parameters. Reading, errors, the JSON schema and the reference page follow from it.

use std::fmt;

/// A kind of node, such as a body.
#[non_exhaustive]
pub struct Kind {
    /// As in `[NAME.first]`.
    pub name: &'static str,
    /// Its keys.
    pub params: &'static [&'static Param],
    /// Those of its keys of which a node has one at most.
    pub alternatives: &'static [&'static str],
}

impl Kind {
    /// One with these keys.
    pub const fn new(name: &'static str, params: &'static [&'static Param]) -> Self {
        Self { name, params, alternatives: &[] }
    }

    /// Lets a node have only one of these keys.
    pub const fn alternatives(self, alternatives: &'static [&'static str]) -> Self {
        Self { alternatives, ..self }
    }

    /// The key of that name.
    pub fn param(&self, name: &str) -> Option<&'static Param> {
        self.params.iter().copied().find(|param| param.name == name)
    }

    /// This kind and every kind that it can hold, each before those that it holds in turn.
    pub fn family(&'static self) -> Vec<&'static Self> {
        fn collect(ty: &Type, kinds: &mut Vec<&'static Kind>) {
            match *ty {
                Type::Table(kind) | Type::Named(kind)
                    if !kinds.iter().any(|&known| std::ptr::eq(known, kind)) =>
                {
                    kinds.push(kind);
                    kind.params.iter().for_each(|param| collect(&param.ty, kinds));
                }
                Type::List(item) | Type::Tuple(_, item) => collect(item, kinds),
                Type::Either(types) => types.iter().for_each(|ty| collect(ty, kinds)),
                _ => {}
            }
        }
        let mut kinds = Vec::new();
        collect(&Type::Table(self), &mut kinds);
        kinds
    }
}

/// One key of a kind of node.
#[non_exhaustive]
pub struct Param {
    /// As it is written in a file.
    pub name: &'static str,
    /// What it takes.
    pub ty: Type,
    /// Empty for a pure number.
    pub unit: &'static str,
    /// What happens when it is left out.
    pub absent: Absent,
    /// What it means, in a sentence.
    pub about: &'static str,
}

/// What happens when a key is left out.
#[non_exhaustive]
pub enum Absent {
    /// The scene is refused.
    Refused,
    /// The node has no such value.
    Allowed,
    /// It takes this value, written in TOML.
    Default(&'static str),
}

impl Param {
    /// One that has no unit, and may be left out.
    pub const fn new(name: &'static str, ty: Type, about: &'static str) -> Self {
        Self { name, ty, unit: "", absent: Absent::Allowed, about }
    }

    /// Gives it a unit.
    pub const fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    /// Makes it an error to leave it out.
    pub const fn required(self) -> Self {
        Self { absent: Absent::Refused, ..self }
    }

    /// Gives it a value for when it is left out, written in TOML.
    pub const fn default(self, toml: &'static str) -> Self {
        Self { absent: Absent::Default(toml), ..self }
    }

    /// What to tell someone who got this key wrong.
    pub fn help(&self) -> String {
        let unit = if self.unit.is_empty() { String::new() } else { format!(" ({})", self.unit) };
        format!("`{}` takes {}{unit}. {}", self.name, self.ty, self.about)
    }
}

/// What a key takes.
#[non_exhaustive]
pub enum Type {
    /// True or false.
    Flag,
    /// From the first bound to the second, both included.
    Number(f64, f64),
    /// Above zero, up to the bound.
    Positive(f64),
    /// A whole number from the first bound to the second.
    Integer(u32, u32),
    /// A format version, up to this one.
    Version(u32),
    /// "#rrggbb".
    Color,
    /// A path, relative to the scene file.
    File,
    /// Any text.
    Text,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Exactly so many values.
    Tuple(usize, &'static Type),
    /// Any number of values.
    List(&'static Type),
    /// An anonymous node, written in place.
    Table(&'static Kind),
    /// Nodes that each have a name.
    Named(&'static Kind),
    /// The name of a node of one of these kinds.
    Edge(&'static [&'static Kind]),
    /// The first of these that the value looks like.
    Either(&'static [Type]),
}

/// No quantity of a scene is larger, so that products of several stay within `f32`.
pub(crate) const HUGE: f64 = 1e9;
pub(crate) const SIGNED: Type = Type::Number(-HUGE, HUGE);
pub(crate) const NOT_NEGATIVE: Type = Type::Number(0.0, HUGE);
pub(crate) const POSITIVE: Type = Type::Positive(HUGE);
pub(crate) const VECTOR: Type = Type::Tuple(3, &SIGNED);
/// A size that the engine can give a shape.
pub(crate) const LENGTH: Type = Type::Number(1e-6, 1e6);
/// A place that the engine can hold something at.
pub(crate) const POINT: Type = Type::Tuple(3, &Type::Number(-1e7, 1e7));
pub(crate) const SPEEDS: Type = Type::Tuple(3, &Type::Number(-1e5, 1e5));

/// A number as a person would write it.
pub(crate) struct Figure(pub f64);

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = self.0 == 0.0 || (1e-3..1e5).contains(&self.0.abs());
        if plain { write!(f, "{}", self.0) } else { write!(f, "{:e}", self.0) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Flag => write!(f, "true or false"),
            Self::Number(low, HUGE) if low == -HUGE => write!(f, "a number"),
            Self::Number(low, HUGE) => write!(f, "a number, {} or more", Figure(low)),
            Self::Number(low, high) if low == -high => write!(f, "a number within ±{}", Figure(high)),
            Self::Number(low, high) => write!(f, "a number from {} to {}", Figure(low), Figure(high)),
            Self::Positive(HUGE) => write!(f, "a number above 0"),
            Self::Positive(high) => write!(f, "a number above 0, up to {}", Figure(high)),
            Self::Integer(low, high) => write!(f, "a whole number from {low} to {high}"),
            Self::Version(newest) => write!(f, "a version, up to {newest}"),
            Self::Color => write!(f, "a colour, \"#rrggbb\""),
            Self::File => write!(f, "a file's path"),
            Self::Text => write!(f, "a text"),
            Self::Choice(words) => write!(f, "one of \"{}\"", words.join("\", \"")),
            Self::Tuple(count, Self::Number(low, HUGE)) if *low == -HUGE => {
                write!(f, "a list of {count} numbers")
            }
            Self::Tuple(count, item) => write!(f, "a list of {count}, each {item}"),
            Self::List(item) => write!(f, "a list, each {item}"),
            Self::Table(kind) => write!(f, "a table of {}", kind.name),
            Self::Named(kind) => write!(f, "tables headed [{}.NAME]", kind.name),
            Self::Edge(kinds) => {
                write!(
                    f,
                    "the name of a {}",
                    kinds.iter().map(|kind| kind.name).collect::<Vec<_>>().join(" or ")
                )
            }
            Self::Either(types) => {
                write!(f, "{}", types.iter().map(Self::to_string).collect::<Vec<_>>().join(", or "))
            }
        }
    }
}
