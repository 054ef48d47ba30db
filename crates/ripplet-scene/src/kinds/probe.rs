//! Probes: what each measures, and its columns.

use super::cloth::{self, CLOTH};
use super::figure::{FIGURE, require_ragdoll};
use super::placement::pose;
use super::shape::{REGION, REGION_SHAPE, Shapes};
use super::{
    body::BODY, character::CHARACTER, drain::DRAIN, emitter::EMITTER, fluid::FLUID, fracture::FRACTURE,
    joint::JOINT, rope::ROPE, soft_body::SOFT_BODY, trigger::TRIGGER, vehicle::VEHICLE,
};
use crate::Handle;
use crate::error::Result;
use crate::graph::schema::{Kind, POINT, Param, Type};
use crate::graph::{Edge, Graph, Node};
use crate::measure::Measure;
use ripplet::{Error, World};
use std::collections::{BTreeMap, BTreeSet};

static MEASURE: Param = Param::new(
    "measure",
    Type::Choice(&[
        "position",
        "velocity",
        "angular_velocity",
        "force",
        "torque",
        "bounds",
        "pressure",
        "height",
        "volume",
        "tension",
        "energy",
        "momentum",
        "count",
        "depth",
        "load",
    ]),
    "What to measure.",
)
.required();
static OF: Param = Param::new(
    "of",
    Type::Edge(&[
        &BODY, &CLOTH, &ROPE, &SOFT_BODY, &FLUID, &EMITTER, &DRAIN, &JOINT, &TRIGGER, &FIGURE, &CHARACTER,
        &VEHICLE, &FRACTURE,
    ]),
    "What to measure it of; none for the whole world.",
);
static AT: Param = Param::new("at", POINT, "Where to measure a fluid's pressure or height.").unit("m");
static WITHIN: Param =
    Param::new("within", Type::Table(&REGION), "Where to measure a fluid's volume; everywhere if left out.");
pub(crate) static PROBE: Kind = Kind::new("probe", &[&MEASURE, &OF, &AT, &WITHIN]);

const SCALAR: &[&str] = &[""];
const AXES: &[&str] = &[".x", ".y", ".z"];
const CORNERS: &[&str] = &[".min.x", ".min.y", ".min.z", ".max.x", ".max.y", ".max.z"];
const WHEELS: &[&str] = &[".front.left", ".front.right", ".rear.left", ".rear.right"];
const COORDINATES: &[&str] =
    &[".slide.x", ".slide.y", ".slide.z", ".turn.x", ".turn.y", ".turn.z", ".distance"];

pub(crate) struct Probe {
    measure: Measure,
    /// The path of the node that it measures.
    subject: Option<String>,
    pub columns: Vec<String>,
}

impl Probe {
    /// The scene's probes, in name order.
    pub fn all<'a>(graph: &'a Graph, shapes: &mut Shapes<'a>) -> Result<Vec<Self>> {
        let mut taken = BTreeSet::from(["time".to_owned()]);
        let unique = |(name, node): (&str, &'a Node)| {
            let probe = Self::new(name, node, graph, shapes)?;
            if let Some(column) = probe.columns.iter().find(|&column| !taken.insert(column.clone())) {
                let cause = format!("{}: there is already a column `{column}`", node.path);
                return Err(node.place.error(cause, "give the probe another name"));
            }
            Ok(probe)
        };
        graph.nodes(&PROBE).map(unique).collect()
    }

    fn new<'a>(name: &str, node: &'a Node, graph: &'a Graph, shapes: &mut Shapes<'a>) -> Result<Self> {
        let word = node.get(&MEASURE)?;
        let (kinds, suffixes): (&[&str], _) = match word {
            "position" => (
                &[
                    "body",
                    "cloth",
                    "rope",
                    "soft_body",
                    "fluid",
                    "joint",
                    "figure",
                    "character",
                    "vehicle",
                    "fracture",
                ],
                AXES,
            ),
            "velocity" => (
                &[
                    "body",
                    "cloth",
                    "rope",
                    "soft_body",
                    "fluid",
                    "figure",
                    "character",
                    "vehicle",
                    "fracture",
                ],
                AXES,
            ),
            "force" => (&["body", "joint", "cloth", "rope", "soft_body"], AXES),
            "angular_velocity" => (&["body", "vehicle"], AXES),
            "torque" => (&["joint"], AXES),
            "bounds" => (&["cloth", "rope", "soft_body", "fluid"], CORNERS),
            "pressure" => (&["fluid", "cloth"], SCALAR),
            "height" => (&["fluid"], SCALAR),
            "volume" => (&["soft_body", "cloth", "fluid", "emitter", "drain"], SCALAR),
            "tension" => (&["rope"], SCALAR),
            "count" => (&["trigger", "fracture"], SCALAR),
            "depth" => (&["character"], SCALAR),
            "load" => (&["vehicle"], WHEELS),
            "energy" => (&[], SCALAR),
            _ => (&[], AXES),
        };
        let subject = match kinds {
            [] if node.has(&OF) => {
                return Err(node.error(&OF, format!("{word} is of the whole world"), "remove `of`"));
            }
            [] => None,
            _ => Some(subject(node, graph, word, kinds)?),
        };
        subject.map_or(Ok(()), |subject| require_ragdoll(node, &OF, subject))?;
        let cloth = subject.filter(|subject| subject.kind.name == CLOTH.name);
        let measure = match word {
            "position" => Measure::Position,
            "velocity" => Measure::Velocity,
            "force" => Measure::Force,
            "angular_velocity" => Measure::AngularVelocity,
            "torque" => Measure::Torque,
            "bounds" => Measure::Bounds,
            "pressure" if cloth.is_some() => Measure::GasPressure,
            "pressure" => Measure::Pressure(node.get(&AT)?),
            "height" => Measure::Height(node.get(&AT)?),
            "volume" if subject.is_some_and(|subject| subject.kind.name == FLUID.name) => {
                fluid_volume(node, shapes)?
            }
            "volume" => Measure::Volume,
            "tension" => Measure::Tension,
            "count" => Measure::Count,
            "depth" => Measure::Depth,
            "load" => Measure::Load,
            "energy" => Measure::Energy,
            _ => Measure::Momentum,
        };
        if node.has(&WITHIN) && !matches!(measure, Measure::VolumeIn(..)) {
            return Err(node.error(
                &WITHIN,
                "only a fluid's volume is measured in a region",
                "remove `within`",
            ));
        }
        if node.has(&AT) && !matches!(measure, Measure::Pressure(_) | Measure::Height(_)) {
            return Err(node.error(&AT, format!("this {word} is not measured at a point"), "remove `at`"));
        }
        cloth.map_or(Ok(()), |cloth| check_cloth(node, &measure, cloth, shapes))?;
        let is_of_joint = subject.is_some_and(|subject| subject.kind.name == JOINT.name);
        let suffixes =
            if is_of_joint && matches!(measure, Measure::Position) { COORDINATES } else { suffixes };
        Ok(Self {
            measure,
            subject: subject.map(|subject| subject.path.clone()),
            columns: suffixes.iter().map(|suffix| format!("{name}{suffix}")).collect(),
        })
    }

    /// Appends one value for each column.
    pub fn read(
        &self,
        world: &World,
        handles: &BTreeMap<String, Handle>,
        row: &mut Vec<f64>,
    ) -> std::result::Result<(), Error> {
        self.measure.read(world, self.subject.as_ref().and_then(|path| handles.get(path)), row)
    }
}

fn fluid_volume<'a>(probe: &'a Node, shapes: &mut Shapes<'a>) -> Result<Measure> {
    let Some(region) = probe.optional::<&Node>(&WITHIN) else { return Ok(Measure::Volume) };
    let shape = shapes.of(region, &REGION_SHAPE)?.shape;
    if !shape.is_solid() {
        return Err(region.error(
            &REGION_SHAPE,
            "this shape has no inside",
            "use a solid: not an open mesh or a `hollow` shape",
        ));
    }
    Ok(Measure::VolumeIn(shape, pose(region)?))
}

/// Refuses a measure that this particular cloth lacks.
fn check_cloth<'a>(probe: &Node, measure: &Measure, cloth: &'a Node, shapes: &mut Shapes<'a>) -> Result<()> {
    match measure {
        Measure::Volume if !cloth::is_closed(cloth, shapes)? => Err(probe.error(
            &OF,
            "the cloth is not closed, so it has no volume",
            "make it from a closed `shape`",
        )),
        Measure::GasPressure if !cloth::is_balloon(cloth) => {
            Err(probe.error(&OF, "the cloth holds no gas", "give it a `pressure`"))
        }
        _ => Ok(()),
    }
}

/// The one node that `of` names among the `kinds` that have the measure.
fn subject<'a>(probe: &'a Node, graph: &'a Graph, measure: &str, kinds: &[&str]) -> Result<&'a Node> {
    let edge: &Edge = probe.get(&OF)?;
    let fitting = graph.targets(edge).filter(|node| kinds.contains(&node.kind.name));
    if let Some(only) = edge.unambiguous(fitting)? {
        return Ok(only);
    }
    let cause =
        format!("`{}` is a {}, which has no {measure} to probe", edge.name, graph.target(edge)?.kind.name);
    Err(probe.error(&OF, cause, format!("name a {}", kinds.join(" or "))))
}
