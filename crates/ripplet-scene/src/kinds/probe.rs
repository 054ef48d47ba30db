//! Probes: what each measures, and its columns.

use super::{body::BODY, cloth::CLOTH, fluid::FLUID, joint::JOINT, trigger::TRIGGER};
use crate::Handle;
use crate::error::Result;
use crate::graph::schema::{Kind, POINT, Param, Type};
use crate::graph::{Edge, Graph, Node};
use ripplet::{Aabb, BodyId, BodyView, Error, JointAxis, JointView, Vec3, World};
use std::collections::{BTreeMap, BTreeSet};

static MEASURE: Param = Param::new(
    "measure",
    Type::choice(&[
        "position",
        "velocity",
        "angular_velocity",
        "force",
        "torque",
        "bounds",
        "pressure",
        "height",
        "energy",
        "momentum",
        "count",
    ]),
    "What to measure.",
)
.required();
static OF: Param = Param::new(
    "of",
    Type::Edge(&[&BODY, &CLOTH, &FLUID, &JOINT, &TRIGGER]),
    "What to measure it of; none for the whole world.",
);
static AT: Param = Param::new("at", POINT, "Where to measure a pressure or a height.").unit("m");
pub(crate) static PROBE: Kind = Kind::new("probe", &[&MEASURE, &OF, &AT]);

const SCALAR: &[&str] = &[""];
const AXES: &[&str] = &[".x", ".y", ".z"];
const CORNERS: &[&str] = &[".min.x", ".min.y", ".min.z", ".max.x", ".max.y", ".max.z"];
const COORDINATES: &[&str] =
    &[".slide.x", ".slide.y", ".slide.z", ".turn.x", ".turn.y", ".turn.z", ".distance"];

#[derive(Clone, Copy)]
enum Measure {
    Position,
    Velocity,
    AngularVelocity,
    Force,
    Torque,
    Bounds,
    Pressure(Vec3),
    Height(Vec3),
    Energy,
    Momentum,
    Count,
}

pub(crate) struct Probe {
    measure: Measure,
    /// The path of the node that it measures.
    subject: Option<String>,
    pub columns: Vec<String>,
}

impl Probe {
    /// The scene's probes, in name order.
    pub fn all(graph: &Graph) -> Result<Vec<Self>> {
        let mut taken = BTreeSet::from(["time".to_owned()]);
        let unique = |(name, node): (&str, &Node)| {
            let probe = Self::new(name, node, graph)?;
            if let Some(column) = probe.columns.iter().find(|&column| !taken.insert(column.clone())) {
                let cause = format!("{}: there is already a column `{column}`", node.path);
                return Err(node.place.error(cause, "give the probe another name"));
            }
            Ok(probe)
        };
        graph.nodes(&PROBE).map(unique).collect()
    }

    fn new(name: &str, node: &Node, graph: &Graph) -> Result<Self> {
        let word = node.get(&MEASURE)?;
        let (measure, kinds, suffixes): (_, &[&str], _) = match word {
            "position" => (Measure::Position, &["body", "cloth", "fluid", "joint"], AXES),
            "velocity" => (Measure::Velocity, &["body", "cloth", "fluid"], AXES),
            "force" => (Measure::Force, &["body", "joint", "cloth"], AXES),
            "angular_velocity" => (Measure::AngularVelocity, &["body"], AXES),
            "torque" => (Measure::Torque, &["joint"], AXES),
            "bounds" => (Measure::Bounds, &["cloth", "fluid"], CORNERS),
            "pressure" => (Measure::Pressure(node.get(&AT)?), &["fluid"], SCALAR),
            "height" => (Measure::Height(node.get(&AT)?), &["fluid"], SCALAR),
            "count" => (Measure::Count, &["trigger"], SCALAR),
            "energy" => (Measure::Energy, &[], SCALAR),
            _ => (Measure::Momentum, &[], AXES),
        };
        if node.has(&AT) && !matches!(measure, Measure::Pressure(_) | Measure::Height(_)) {
            return Err(node.error(&AT, format!("{word} is not measured at a point"), "remove `at`"));
        }
        let subject = match kinds {
            [] if node.has(&OF) => {
                return Err(node.error(&OF, format!("{word} is of the whole world"), "remove `of`"));
            }
            [] => None,
            _ => Some(subject(node, graph, word, kinds)?),
        };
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
        let mut push = |values: &[f32]| row.extend(values.iter().copied().map(f64::from));
        let corners = |bounds: Aabb| [bounds.min.to_array(), bounds.max.to_array()];
        match (self.measure, self.subject.as_ref().and_then(|path| handles.get(path))) {
            (Measure::Position, Some(Handle::Bodies(ids))) => {
                row.extend(mean(world, ids, |b| b.center_of_mass())?)
            }
            (Measure::Position, Some(Handle::Cloth(id))) => {
                push(&world.cloth(*id)?.center_of_mass().to_array())
            }
            (Measure::Position, Some(Handle::Fluid(id))) => {
                push(&world.fluid(*id)?.center_of_mass().to_array())
            }
            (Measure::Velocity, Some(Handle::Bodies(ids))) => row.extend(mean(world, ids, |b| b.velocity())?),
            (Measure::Velocity, Some(Handle::Cloth(id))) => push(&world.cloth(*id)?.velocity().to_array()),
            (Measure::Velocity, Some(Handle::Fluid(id))) => push(&world.fluid(*id)?.velocity().to_array()),
            (Measure::Position, Some(Handle::Joint(id))) => push(&coordinates(world.joint(*id)?)),
            (Measure::AngularVelocity, Some(Handle::Bodies(ids))) => {
                row.extend(mean(world, ids, |b| b.angular_velocity())?)
            }
            (Measure::Torque, Some(Handle::Joint(id))) => push(&world.joint(*id)?.torque().to_array()),
            (Measure::Force, Some(Handle::Bodies(ids))) => row.extend(sum(world, ids, |b| b.force())?),
            (Measure::Force, Some(Handle::Joint(id))) => push(&world.joint(*id)?.force().to_array()),
            (Measure::Force, Some(Handle::Cloth(id))) => push(&world.cloth(*id)?.pin_force().to_array()),
            (Measure::Bounds, Some(Handle::Cloth(id))) => {
                push(corners(world.cloth(*id)?.bounds()).as_flattened())
            }
            (Measure::Bounds, Some(Handle::Fluid(id))) => {
                push(world.fluid(*id)?.bounds().map_or([[f32::NAN; 3]; 2], corners).as_flattened());
            }
            (Measure::Pressure(at), Some(Handle::Fluid(id))) => push(&[world.fluid(*id)?.pressure_at(at)]),
            // A dry gauge reads its own level.
            (Measure::Height(at), Some(Handle::Fluid(id))) => {
                push(&[world.fluid(*id)?.height_at(at).unwrap_or(at.y)])
            }
            (Measure::Count, Some(Handle::Trigger(id))) => {
                row.push(world.trigger_contents(*id)?.len() as f64)
            }
            (Measure::Energy, _) => row.push(world.energy()),
            (Measure::Momentum, _) => push(&world.momentum().to_array()),
            _ => unreachable!("`Probe::new` admits only subjects that have the measure"),
        }
        Ok(())
    }
}

/// In the order of [`COORDINATES`].
fn coordinates(joint: JointView<'_>) -> [f32; 7] {
    let [x, y, z] =
        [JointAxis::SlideX, JointAxis::SlideY, JointAxis::SlideZ].map(|axis| joint.position(axis));
    let turns =
        [JointAxis::TurnX, JointAxis::TurnY, JointAxis::TurnZ].map(|axis| joint.position(axis).to_degrees());
    [x, y, z, turns[0], turns[1], turns[2], Vec3::from([x, y, z]).length()]
}

/// The one node that `of` names among the `kinds` that have the measure.
fn subject<'a>(probe: &'a Node, graph: &'a Graph, measure: &str, kinds: &[&str]) -> Result<&'a Node> {
    let edge: &Edge = probe.get(&OF)?;
    let mut fitting = graph.targets(edge).filter(|node| kinds.contains(&node.kind.name));
    match (fitting.next(), fitting.next()) {
        (Some(only), None) => Ok(only),
        (Some(first), Some(second)) => {
            let help = format!("write \"{}\" or \"{}\"", first.path, second.path);
            Err(probe.error(&OF, format!("more than one node is named `{}`", edge.name), help))
        }
        (None, _) => {
            let cause = format!(
                "`{}` is a {}, which has no {measure} to probe",
                edge.name,
                graph.target(edge)?.kind.name
            );
            Err(probe.error(&OF, cause, format!("name a {}", kinds.join(" or "))))
        }
    }
}

type Vector = std::result::Result<[f64; 3], Error>;

fn sum(world: &World, copies: &[BodyId], quantity: impl Fn(BodyView<'_>) -> Vec3) -> Vector {
    copies.iter().try_fold([0.0; 3], |total, &id| {
        let value = quantity(world.body(id)?);
        Ok([0, 1, 2].map(|axis| total[axis] + f64::from(value[axis])))
    })
}

/// Copies weigh the same, so this is the mean by mass.
fn mean(world: &World, copies: &[BodyId], quantity: impl Fn(BodyView<'_>) -> Vec3) -> Vector {
    Ok(sum(world, copies, quantity)?.map(|total| total / copies.len() as f64))
}
