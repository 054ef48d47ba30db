//! How a kind of node declares its parameters. Reading, errors, the JSON schema and the reference page follow from it.

use std::fmt;

/// A kind of node, such as a body.
pub(crate) struct Kind {
    pub name: &'static str,
    pub params: &'static [&'static Param],
}

impl Kind {
    pub const fn new(name: &'static str, params: &'static [&'static Param]) -> Self {
        Self { name, params }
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
pub(crate) struct Param {
    pub name: &'static str,
    pub ty: Type,
    pub unit: &'static str,
    pub absent: Absent,
    pub about: &'static str,
}

/// What happens when a key is left out.
pub(crate) enum Absent {
    Refused,
    Allowed,
    /// It takes this value, written in TOML.
    Default(&'static str),
}

impl Param {
    pub const fn new(name: &'static str, ty: Type, about: &'static str) -> Self {
        Self { name, ty, unit: "", absent: Absent::Allowed, about }
    }

    pub const fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    pub const fn required(self) -> Self {
        Self { absent: Absent::Refused, ..self }
    }

    pub const fn default(self, toml: &'static str) -> Self {
        Self { absent: Absent::Default(toml), ..self }
    }

    /// What to tell someone who got this key wrong.
    pub fn help(&self) -> String {
        let unit = if self.unit.is_empty() { String::new() } else { format!(" ({})", self.unit) };
        format!("`{}` takes {}{unit}. {}", self.name, self.ty, self.about)
    }
}

pub(crate) enum Type {
    Flag,
    /// From the first bound to the second, both included.
    Number(f64, f64),
    /// Above zero, up to the bound.
    Positive(f64),
    Integer(u32, u32),
    /// A format version, up to this one.
    Version(u32),
    Color,
    File,
    Text,
    Choice(&'static [&'static str]),
    /// Exactly so many values.
    Tuple(usize, &'static Type),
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
