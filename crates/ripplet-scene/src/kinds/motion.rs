//! Motions: a clip, or a blend of other motions.

use super::figure::joint_named;
use super::mesh_file::MeshFiles;
use super::model::{self, ANY_MODEL};
use super::timed::{ANY_PARAMETER, number_of};
use crate::Model;
use crate::error::{Result, suggest};
use crate::graph::schema::{Kind, LENGTH, Param, SIGNED, Type};
use crate::graph::{Edge, Graph, Node};
use ripplet_animation::{Clip, Motion, Retarget, State};

/// In one figure, with a motion counted each time that it is used.
const MOST_MOTIONS: usize = 1024;

pub(super) static ANY_MOTION: [Type; 2] = [Type::Edge(&[&MOTION]), Type::Table(&MOTION)];

static CLIP: Param = Param::new("clip", Type::Text, "The name of a clip of the figure's model.");
static FROM: Param = Param::new(
    "from",
    Type::Either(&ANY_MODEL),
    "Another model to take the `clip` from. Joints are paired by name.",
);
static PAIRS: Param = Param::new(
    "pairs",
    Type::List(&Type::Tuple(2, &Type::Text)),
    "In place of that: each a joint of the other model, and the figure's own.",
);
static TOLERANCE: Param = Param::new(
    "tolerance",
    LENGTH,
    "Compresses the `clip`, so that the skin is off by no more, before any `scale`.",
)
.unit("m");
static BLEND: Param = Param::new(
    "blend",
    Type::List(&Type::Table(&POINT)),
    "In place of `clip`: motions to mix, which keep in step.",
);
static BY: Param = Param::new(
    "by",
    Type::List(&ANY_PARAMETER),
    "The one parameter or the two that choose the place in the `blend`.",
);
static SPEED: Param =
    Param::new("speed", Type::Number(0.0, 1e3), "Seconds of it in a second, unless it is in a blend.")
        .default("1");
static LOOP: Param =
    Param::new("loop", Type::Flag, "Whether it starts again at its end, unless it is in a blend.")
        .default("true");
pub(super) static MOTION: Kind =
    Kind::new("motion", &[&CLIP, &FROM, &PAIRS, &TOLERANCE, &BLEND, &BY, &SPEED, &LOOP])
        .alternatives(&["clip", "blend"]);

static AT: Param = Param::new(
    "at",
    Type::Either(&[SIGNED, Type::Tuple(2, &SIGNED)]),
    "The values of the parameters at which it plays alone.",
)
.required();
static PLAYS: Param = Param::new("motion", Type::Either(&ANY_MOTION), "What plays there.").required();
static POINT: Kind = Kind::new("blend point", &[&AT, &PLAYS]);

/// Makes the motions of one figure.
pub(super) struct Motions<'a> {
    pub graph: &'a Graph,
    pub files: &'a mut MeshFiles,
    pub model: &'a Model,
    pub count: usize,
    pub warnings: &'a mut Vec<String>,
}

pub(super) fn clip_named<'a>(model: &'a Model, node: &Node, key: &Param) -> Result<&'a Clip> {
    let wanted: &str = node.get(key)?;
    let help = || suggest(wanted, "clips in that model", model.clips.iter().map(Clip::name));
    model
        .clips
        .iter()
        .find(|clip| clip.name() == wanted)
        .ok_or_else(|| node.error(key, "the model has no such clip", help()))
}

impl Motions<'_> {
    pub fn state(&mut self, node: &Node) -> Result<State> {
        let mut state = State::new(self.motion(node)?);
        (state.speed, state.loops) = (node.get(&SPEED)?, node.get(&LOOP)?);
        Ok(state)
    }

    fn motion(&mut self, node: &Node) -> Result<Motion> {
        self.count += 1;
        if self.count > MOST_MOTIONS {
            return Err(node
                .place
                .error(format!("{}: a figure has over {MOST_MOTIONS} motions", node.path), "blend fewer"));
        }
        let is_clip = node.alternative()?.name == CLIP.name;
        if let Some(stray) = [(&FROM, true), (&PAIRS, true), (&TOLERANCE, true), (&BY, false)]
            .into_iter()
            .find(|(key, of_clip)| node.has(key) && *of_clip != is_clip)
        {
            return Err(node.error(
                stray.0,
                format!("it belongs to a `{}`", if is_clip { "blend" } else { "clip" }),
                "remove it",
            ));
        }
        if is_clip { self.clip(node).map(Motion::from) } else { self.blend(node) }
    }

    fn clip(&mut self, node: &Node) -> Result<Clip> {
        let own = self.model;
        let clip = match self.graph.node_at(node, &FROM) {
            None => clip_named(own, node, &CLIP)?.clone(),
            Some(other) => {
                let other = model::load(other, self.files)?.0;
                self.borrowed_clip(node, &other)?
            }
        };
        Ok(match node.optional(&TOLERANCE) {
            Some(bound) => clip.compressed(&own.skeleton, &own.skin, &own.vertices(), bound),
            None => clip,
        })
    }

    fn borrowed_clip(&mut self, node: &Node, other: &Model) -> Result<Clip> {
        let (clip, skeletons) = (clip_named(other, node, &CLIP)?, [&other.skeleton, &self.model.skeleton]);
        let pair = |names: [&str; 2]| {
            Ok([
                joint_named(skeletons[0], node, &PAIRS, names[0])?,
                joint_named(skeletons[1], node, &PAIRS, names[1])?,
            ])
        };
        let retarget = match node.optional::<Vec<[&str; 2]>>(&PAIRS) {
            Some(pairs) => Retarget::new(
                skeletons[0],
                skeletons[1],
                &pairs.into_iter().map(pair).collect::<Result<Vec<_>>>()?,
            ),
            None => Retarget::by_name(skeletons[0], skeletons[1]),
        };
        let refusal = |error| node.error(&FROM, error, "give their joints the same names, or list `pairs`");
        let retarget = retarget.map_err(refusal)?;
        let unpaired = retarget.unpaired(clip).map_err(refusal)?;
        if !unpaired.is_empty() && !node.has(&PAIRS) {
            let names: Vec<&str> = unpaired
                .iter()
                .take(8)
                .filter_map(|&joint| Some(skeletons[0].joints().get(joint)?.name.as_str()))
                .collect();
            self.warnings.push(format!(
                "{}: {} joints of the clip have no partner, such as {}",
                node.path,
                unpaired.len(),
                names.join(", ")
            ));
        }
        Ok(retarget.clip(clip))
    }

    fn blend(&mut self, node: &Node) -> Result<Motion> {
        let by = node
            .get::<Vec<&Edge>>(&BY)?
            .into_iter()
            .map(|edge| number_of(edge, self.graph))
            .collect::<Result<Vec<_>>>()?;
        let mut motions = Vec::new();
        for point in node.get::<Vec<&Node>>(&BLEND)? {
            let at = match (by.len(), point.optional::<f32>(&AT), point.optional(&AT)) {
                (1, Some(at), _) => [at, 0.0],
                (2, _, Some(at)) => at,
                (count, ..) => {
                    return Err(point.error(
                        &AT,
                        format!("it does not suit the {count} parameters in `by`"),
                        "give one parameter and a number, or two of each",
                    ));
                }
            };
            motions.push((at, self.motion(self.graph.node_at(point, &PLAYS).unwrap_or(point))?));
        }
        Motion::plane([0, 1].map(|axis| by.get(axis).copied().unwrap_or(usize::MAX)), motions)
            .map_err(|error| node.error(&BLEND, error, BLEND.help()))
    }
}
