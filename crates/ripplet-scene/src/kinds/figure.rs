//! Figures: models that are animated, and their ragdolls.

use super::layer::{self, LAYER};
use super::mesh_file::MeshFiles;
use super::model::{self, ANY_MODEL};
use super::motion::{ANY_MOTION, Motions, clip_named};
use super::placement::{POSITION, ROTATION, pose};
use super::timed::{ANY_PARAMETER, number_of};
use crate::Model;
use crate::error::{Result, suggest};
use crate::graph::schema::{Kind, NOT_NEGATIVE, POSITIVE, Param, Type};
use crate::graph::{Edge, Graph, Node};
use crate::player::{Falls, Player};
use ripplet::World;
use ripplet_animation::{Controller, Layer, Skeleton, State, Transform};
use ripplet_figure::{Puppet, RagdollPlan};

static MODEL: Param = Param::new("model", Type::Either(&ANY_MODEL), "What it looks like.").required();
static CLIP: Param = Param::new(
    "clip",
    Type::Text,
    "The name of a clip that it plays over and over; the first, if it has nothing else to play.",
);
static MOTION: Param = Param::new(
    "motion",
    Type::Either(&ANY_MOTION),
    "In place of `clip`: a blend, or a clip with its settings.",
);
static LAYERS: Param = Param::new(
    "layers",
    Type::List(&Type::Table(&LAYER)),
    "State machines, each over those before it and over any `clip` or `motion`.",
)
.default("[]");
static ROOT: Param =
    Param::new("root_motion", Type::Text, "The joint whose travel along the ground moves the figure.");
static FEET: Param = Param::new(
    "feet",
    Type::List(&Type::Text),
    "Joints that are kept on the fixed ground under them, by the two bones above each.",
)
.default("[]");
static RAGDOLL: Param = Param::new(
    "ragdoll",
    Type::Table(&RAGDOLL_KIND),
    "Capsules that follow it and push what they meet, and that it can fall with.",
);
pub(crate) static FIGURE: Kind =
    Kind::new("figure", &[&MODEL, &POSITION, &ROTATION, &CLIP, &MOTION, &LAYERS, &ROOT, &FEET, &RAGDOLL])
        .alternatives(&["clip", "motion"]);

static MASS: Param = Param::new(
    "mass",
    Type::Number(1e-6, 1e9),
    "In all; as water if left out, or 70 for a humanoid of 1.8 m.",
)
.unit("kg");
static PHYSICAL: Param = Param::new(
    "physical",
    Type::Either(&[Type::Flag, ANY_PARAMETER]),
    "It falls when this turns true or rises past 0.5, and recovers when it goes back.",
)
.default("false");
static FALLS_AT: Param =
    Param::new("falls_at", POSITIVE, "It also falls when a body with this momentum hits it.").unit("N s");
static STRENGTH: Param = Param::new(
    "strength",
    NOT_NEGATIVE,
    "The torque with which each joint follows the animation after it has fallen.",
)
.unit("N m")
.default("0");
static HELD: Param =
    Param::new("held", Type::Flag, "Whether the animation goes on carrying its root limb.").default("false");
static RECOVERY: Param =
    Param::new("recovery", Type::Number(0.0, 1e6), "How long it takes to fade back to its animation.")
        .unit("s")
        .default("0.8");
static RAGDOLL_KIND: Kind = Kind::new("ragdoll", &[&MASS, &PHYSICAL, &FALLS_AT, &STRENGTH, &HELD, &RECOVERY]);

/// Those that a key names, singly or in a list.
pub(super) fn joints_named(skeleton: &Skeleton, node: &Node, key: &Param) -> Result<Vec<usize>> {
    let names = node.optional::<Vec<&str>>(key).unwrap_or_else(|| node.optional(key).into_iter().collect());
    names.into_iter().map(|name| joint_named(skeleton, node, key, name)).collect()
}

pub(super) fn joint_named(skeleton: &Skeleton, node: &Node, key: &Param, name: &str) -> Result<usize> {
    let help =
        || suggest(name, "joints in that model", skeleton.joints().iter().map(|joint| joint.name.as_str()));
    skeleton.find(name).ok_or_else(|| node.error(key, format!("the model has no joint `{name}`"), help()))
}

/// Refuses a key that names a figure with no bodies.
pub(super) fn require_ragdoll(owner: &Node, key: &Param, named: &Node) -> Result<()> {
    match named.kind.name == FIGURE.name && !named.has(&RAGDOLL) {
        true => Err(owner.error(key, "the figure has no limbs", "give it ragdoll = {}")),
        false => Ok(()),
    }
}

fn controller(node: &Node, mut motions: Motions<'_>) -> Result<Controller> {
    let (model, layers): (_, Vec<&Node>) = (motions.model, node.get(&LAYERS)?);
    let base = match (node.has(&CLIP), motions.graph.node_at(node, &MOTION)) {
        (true, _) => Some(State::new(clip_named(model, node, &CLIP)?.clone())),
        (false, Some(motion)) => Some(motions.state(motion)?),
        (false, None) => model.clips.first().filter(|_| layers.is_empty()).cloned().map(State::new),
    };
    let over = layers.into_iter().map(|layer| layer::describe(layer, &mut motions));
    let layers =
        base.into_iter().map(|state| Ok(Layer::new(vec![state]))).chain(over).collect::<Result<_>>()?;
    let root = joints_named(&model.skeleton, node, &ROOT)?.pop();
    Controller::new(model.skeleton.clone(), layers, root)
        .map_err(|error| node.error(&LAYERS, error, LAYERS.help()))
}

fn plan(ragdoll: &Node, model: &Model, is_humanoid: bool, scale: f32) -> RagdollPlan {
    let plan = if is_humanoid {
        RagdollPlan::humanoid()
    } else {
        let joints = model
            .vertices()
            .into_iter()
            .map(|(_, influence)| model.skin.bones[influence.bones[0] as usize].0);
        RagdollPlan::fitted(
            &model.skeleton,
            &model.positions(model.skeleton.rest()).into_iter().zip(joints).collect::<Vec<_>>(),
        )
    };
    let mass = ragdoll.optional(&MASS).unwrap_or(plan.mass() * scale * scale * scale);
    let mut plan = plan.weighing(mass).allowing(&model.skeleton, &model.clips);
    plan.joint_friction *= scale;
    plan
}

/// `parameters` are those at the start.
pub(crate) fn add(
    (name, node): (&str, &Node),
    graph: &Graph,
    files: &mut MeshFiles,
    world: &mut World,
    (parameters, warnings): (&[f32], &mut Vec<String>),
) -> Result<Player> {
    let look = graph.node_at(node, &MODEL).unwrap_or(node);
    let (model, placement) = model::load(look, files)?;
    let controller = controller(node, Motions { graph, files, model: &model, count: 0, warnings })?;
    let placement = Transform::from(pose(node)?) * placement;
    if node.has(&ROOT) && placement.rotation.rotate(ripplet::Vec3::Y).y < 0.9999 {
        return Err(node.error(
            &ROOT,
            "the figure or its model is tilted",
            "turn them only about y, or export the model with y up",
        ));
    }
    let puppet = Puppet::new(controller.into(), placement, parameters);
    let feet = joints_named(&model.skeleton, node, &FEET)?;
    let mut puppet = puppet.with_feet(world, &feet).map_err(|error| node.error(&FEET, error, FEET.help()))?;
    let mut falls = None;
    if let Some(ragdoll) = node.optional::<&Node>(&RAGDOLL) {
        let refusal = |error| node.error(&RAGDOLL, error, "check the model's `scale` and its skin");
        puppet = puppet
            .with_ragdoll(world, &plan(ragdoll, &model, model::is_humanoid(look), placement.scale.x))
            .map_err(refusal)?;
        puppet.set_strength(ragdoll.get(&STRENGTH)?).map_err(refusal)?;
        falls = Some(Falls {
            always: ragdoll.optional(&PHYSICAL).unwrap_or(false),
            parameter: ragdoll.optional::<&Edge>(&PHYSICAL).map(|edge| number_of(edge, graph)).transpose()?,
            momentum: ragdoll.optional(&FALLS_AT),
            is_held: ragdoll.get(&HELD)?,
            recovery: ragdoll.get(&RECOVERY)?,
        });
    }
    Ok(Player::new(name.into(), model, puppet, falls))
}
