//! Values that change with time, and parameters, which are such numbers with a name.

use crate::error::Result;
use crate::graph::schema::{Kind, NOT_NEGATIVE, Param, SIGNED, Type};
use crate::graph::{Edge, Graph, Node};
use ripplet::Vec3;
use ripplet_animation::{Curve, Interpolation};
use std::ops::RangeInclusive;

pub(super) static TIME: Param =
    Param::new("time", NOT_NEGATIVE, "From the start of the scene.").unit("s").required();
static THEN: Param = Param::new("value", SIGNED, "The value then.").required();
static TIMED: Kind = Kind::new("timed value", &[&TIME, &THEN]);
const VELOCITY: Type = Type::Tuple(3, &Type::Number(-1e3, 1e3));
static VECTOR_THEN: Param = Param::new("value", VELOCITY, "The value then.").required();
static TIMED_VECTOR: Kind = Kind::new("timed vector", &[&TIME, &VECTOR_THEN]);

pub(super) const TIMED_VALUES: Type = Type::List(&Type::Table(&TIMED));
pub(super) const SCRIPTED_VELOCITY: Type = Type::Either(&[VELOCITY, Type::List(&Type::Table(&TIMED_VECTOR))]);

static VALUE: Param = Param::new(
    "value",
    Type::Either(&[SIGNED, TIMED_VALUES]),
    "It changes evenly between timed values, and jumps where two have one time.",
)
.required();
pub(super) static PARAMETER: Kind = Kind::new("parameter", &[&VALUE]);
pub(super) const ANY_PARAMETER: Type = Type::Edge(&[&PARAMETER]);

/// A number or a vector: a constant, or timed values.
pub(crate) struct Timed(Curve);

impl Timed {
    /// Each number must be in `range`.
    pub fn of(node: &Node, param: &Param, range: RangeInclusive<f32>) -> Result<Self> {
        let value = |node: &Node, param: &Param| {
            let vector = node.optional::<Vec3>(param).map_or_else(|| node.get(param).map(Vec3::splat), Ok)?;
            if let Some(bad) = vector.to_array().iter().find(|part| !range.contains(part)) {
                let help = format!("give a number from {} to {}", range.start(), range.end());
                return Err(node.error(param, format!("{bad} is out of range"), help));
            }
            Ok([vector.x, vector.y, vector.z, 0.0])
        };
        let keys: Vec<(f32, [f32; 4])> = match node.optional::<Vec<&Node>>(param) {
            Some(keys) => keys
                .into_iter()
                .map(|key| Ok((key.get(&TIME)?, value(key, &THEN)?)))
                .collect::<Result<_>>()?,
            None => vec![(0.0, value(node, param)?)],
        };
        let (times, values) = keys.into_iter().unzip();
        let curve = Curve::new(Interpolation::Linear, times, values);
        curve.map(Self).map_err(|error| node.error(param, error, "list one or more values, in order of time"))
    }

    pub fn at(&self, time: f64) -> f32 {
        self.0.at(time as f32)[0]
    }

    pub fn vector_at(&self, time: f64) -> Vec3 {
        let [x, y, z, _] = self.0.at(time as f32);
        Vec3 { x, y, z }
    }
}

/// All those of a scene, in name order.
#[derive(Default)]
pub(crate) struct Parameters(Vec<Timed>);

impl Parameters {
    pub fn new(graph: &Graph) -> Result<Self> {
        graph
            .nodes(&PARAMETER)
            .map(|(_, node)| Timed::of(node, &VALUE, f32::MIN..=f32::MAX))
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn at(&self, time: f64) -> Vec<f32> {
        self.0.iter().map(|timed| timed.at(time)).collect()
    }
}

/// Its place among them.
pub(super) fn number_of(edge: &Edge, graph: &Graph) -> Result<usize> {
    let wanted = graph.target(edge)?;
    Ok(graph.nodes(&PARAMETER).take_while(|(_, node)| node.path != wanted.path).count())
}
