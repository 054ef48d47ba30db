//! Parameters: numbers that change with time.

use crate::error::Result;
use crate::graph::schema::{Kind, NOT_NEGATIVE, Param, SIGNED, Type};
use crate::graph::{Edge, Graph, Node};
use ripplet_animation::{Curve, Interpolation};

static TIME: Param = Param::new("time", NOT_NEGATIVE, "No earlier than the one before.").unit("s").required();
static THEN: Param = Param::new("value", SIGNED, "The value then.").required();
static TIMED: Kind = Kind::new("timed value", &[&TIME, &THEN]);
static VALUE: Param = Param::new(
    "value",
    Type::Either(&[SIGNED, Type::List(&Type::Table(&TIMED))]),
    "It changes evenly between timed values, and jumps where two have one time.",
)
.required();
pub(super) static PARAMETER: Kind = Kind::new("parameter", &[&VALUE]);
pub(super) const ANY_PARAMETER: Type = Type::Edge(&[&PARAMETER]);

/// All those of a scene, in name order.
#[derive(Default)]
pub(crate) struct Parameters(Vec<Curve>);

impl Parameters {
    pub fn new(graph: &Graph) -> Result<Self> {
        let curve = |(_, node): (_, &Node)| {
            let keys: Vec<(f32, f32)> = match node.optional::<Vec<&Node>>(&VALUE) {
                Some(keys) => keys
                    .into_iter()
                    .map(|key| Ok((key.get(&TIME)?, key.get(&THEN)?)))
                    .collect::<Result<_>>()?,
                None => vec![(0.0, node.get(&VALUE)?)],
            };
            let (times, values) = keys.into_iter().map(|(time, value)| (time, [value; 4])).unzip();
            Curve::new(Interpolation::Linear, times, values)
                .map_err(|error| node.error(&VALUE, error, "list one or more values, in order of time"))
        };
        graph.nodes(&PARAMETER).map(curve).collect::<Result<_>>().map(Self)
    }

    pub fn at(&self, time: f64) -> Vec<f32> {
        self.0.iter().map(|curve| curve.at(time as f32)[0]).collect()
    }
}

/// Its place among them.
pub(super) fn number_of(edge: &Edge, graph: &Graph) -> Result<usize> {
    let wanted = graph.target(edge)?;
    Ok(graph.nodes(&PARAMETER).take_while(|(_, node)| node.path != wanted.path).count())
}
