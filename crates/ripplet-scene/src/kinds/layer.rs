//! The layers of a figure's animation, each a state machine.

use super::figure::joints_named;
use super::motion::{ANY_MOTION, MOTION, Motions};
use super::timed::{ANY_PARAMETER, number_of};
use crate::error::Result;
use crate::graph::schema::{Kind, Param, SIGNED, Type};
use crate::graph::{Edge, Node};
use ripplet_animation::{Condition, Easing, Layer, Transition};

const STATE: Type = Type::Edge(&[&MOTION]);

static START: Param =
    Param::new("motion", Type::Either(&ANY_MOTION), "The state that it starts in.").required();
static TRANSITIONS: Param = Param::new(
    "transitions",
    Type::List(&Type::Table(&TRANSITION)),
    "Ways to other states. The first that applies is taken.",
)
.default("[]");
static MASK: Param = Param::new(
    "mask",
    Type::List(&Type::Text),
    "The joints that it moves, with all that hangs on them; every one if left out.",
);
static WEIGHT: Param =
    Param::new("weight", ANY_PARAMETER, "How much it counts, from 0 to 1; wholly if left out.");
static ADDITIVE: Param = Param::new(
    "additive",
    Type::Flag,
    "Whether it adds how its motions differ from their start, and does not replace.",
)
.default("false");
pub(super) static LAYER: Kind =
    Kind::new("animation layer", &[&START, &TRANSITIONS, &MASK, &WEIGHT, &ADDITIVE]);

static FROM: Param = Param::new("from", STATE, "The state that it leaves; any other if left out.");
static TO: Param = Param::new("to", STATE, "The state that it leads to.").required();
static WHEN: Param =
    Param::new("when", Type::List(&Type::Table(&CONDITION)), "All of these must hold.").default("[]");
static AT_END: Param =
    Param::new("at_end", Type::Flag, "Whether it waits until the state has played through once.")
        .default("false");
static FADE: Param =
    Param::new("fade", Type::Number(0.0, 1e6), "How long it takes.").unit("s").default("0.2");
static CURVE: Param = Param::new(
    "curve",
    Type::Choice(&["smooth", "linear", "in", "out"]),
    "How the new state's weight rises.",
)
.default("\"smooth\"");
static IN_STEP: Param =
    Param::new("in_step", Type::Flag, "Whether the two states go through their cycles together.")
        .default("false");
static TRANSITION: Kind = Kind::new("transition", &[&FROM, &TO, &WHEN, &AT_END, &FADE, &CURVE, &IN_STEP]);

static OF: Param = Param::new("parameter", ANY_PARAMETER, "What it looks at.").required();
static MIN: Param = Param::new("min", SIGNED, "The least that it may be.");
static MAX: Param = Param::new("max", SIGNED, "The most that it may be.");
static CONDITION: Kind = Kind::new("condition", &[&OF, &MIN, &MAX]);

/// Its states are the motions that it names.
pub(super) fn describe(node: &Node, motions: &mut Motions<'_>) -> Result<Layer> {
    let (graph, skeleton) = (motions.graph, &motions.model.skeleton);
    let (mut states, mut layer) = (vec![graph.node_at(node, &START).unwrap_or(node)], Layer::new(Vec::new()));
    for way in node.get::<Vec<&Node>>(&TRANSITIONS)? {
        let [from, to] = [&FROM, &TO].map(|key| {
            let state = graph.node_at(way, key)?;
            Some(states.iter().position(|known| known.path == state.path).unwrap_or_else(|| {
                states.push(state);
                states.len() - 1
            }))
        });
        let mut transition = Transition::new(from, to.unwrap_or(0));
        for condition in way.get::<Vec<&Node>>(&WHEN)? {
            let range =
                condition.optional(&MIN).unwrap_or(f32::MIN)..=condition.optional(&MAX).unwrap_or(f32::MAX);
            if range.is_empty() {
                return Err(condition.error(&MAX, "it is under `min`, so this never holds", "swap them"));
            }
            transition
                .conditions
                .push(Condition { parameter: number_of(condition.get(&OF)?, graph)?, range });
        }
        (transition.waits, transition.duration, transition.is_synchronised) =
            (way.get(&AT_END)?, way.get(&FADE)?, way.get(&IN_STEP)?);
        transition.easing = match way.get(&CURVE)? {
            "linear" => Easing::Linear,
            "in" => Easing::In,
            "out" => Easing::Out,
            _ => Easing::Smooth,
        };
        layer.transitions.push(transition);
    }
    layer.mask = node
        .has(&MASK)
        .then(|| joints_named(skeleton, node, &MASK))
        .transpose()?
        .map(|roots| skeleton.mask(&roots));
    layer.weight = node.optional::<&Edge>(&WEIGHT).map(|edge| number_of(edge, graph)).transpose()?;
    layer.is_additive = node.get(&ADDITIVE)?;
    layer.states = states.into_iter().map(|state| motions.state(state)).collect::<Result<_>>()?;
    Ok(layer)
}
