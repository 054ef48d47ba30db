//! Characters.

use super::deformable::if_given;
use super::material::{MADE_OF, color_of};
use super::placement::{COLOR, GROUPS, MASK, bits};
use super::timed::{SCRIPTED_VELOCITY, TIME, TIMED_VALUES, Timed};
use crate::error::Result;
use crate::frame::{FormLook, Look};
use crate::graph::schema::{Kind, POINT, Param, Type};
use crate::graph::{Graph, Node};
use crate::script::{Cue, Driver};
use crate::{Handle, Simulation};
use ripplet::{Character, Vec3};

const TALLEST: f32 = 1e4;
const DISTANCE: Type = Type::Number(0.0, 1e4);

static HEIGHT: Param = Param::new(
    "height",
    Type::Either(&[Type::Positive(TALLEST as f64), TIMED_VALUES]),
    "From its feet to its top. It shrinks at once, and grows where there is room.",
)
.unit("m")
.default("1.8");
static RADIUS: Param =
    Param::new("radius", Type::Number(1e-3, 1e3), "At most half its height.").unit("m").default("0.3");
static FEET: Param = Param::new("position", POINT, "Where its feet start.").unit("m").default("[0, 0, 0]");
static WALK: Param = Param::new(
    "walk",
    SCRIPTED_VELOCITY,
    "The velocity that it tries to keep over the ground; y is ignored.",
)
.unit("m/s")
.default("[0, 0, 0]");
static JUMPS: Param =
    Param::new("jumps", Type::List(&Type::Table(&JUMP)), "Each counts only on the ground.").default("[]");
static STEP_HEIGHT: Param =
    Param::new("step_height", DISTANCE, "The highest step that it walks up; its radius if left out.")
        .unit("m");
static SNAP_DISTANCE: Param = Param::new(
    "snap_distance",
    DISTANCE,
    "The furthest that it drops to stay on the ground; its radius if left out.",
)
.unit("m");
static MAX_SLOPE: Param = Param::new("max_slope", Type::Number(1.0, 80.0), "It slides off what is steeper.")
    .unit("°")
    .default("45");
static MASS: Param =
    Param::new("mass", Type::Number(1e-6, 1e9), "What it weighs on a body. A heavier one shoves it.")
        .unit("kg")
        .default("80");
static PUSH_FORCE: Param =
    Param::new("push_force", Type::Number(0.0, 1e12), "The most that it pushes bodies with.")
        .unit("N")
        .default("500");
pub(crate) static CHARACTER: Kind = Kind::new(
    "character",
    &[
        &HEIGHT,
        &RADIUS,
        &FEET,
        &WALK,
        &JUMPS,
        &STEP_HEIGHT,
        &SNAP_DISTANCE,
        &MAX_SLOPE,
        &MASS,
        &PUSH_FORCE,
        &GROUPS,
        &MASK,
        &COLOR,
        &MADE_OF,
    ],
);

static SPEED: Param =
    Param::new("speed", Type::Number(0.0, 1e3), "At which it leaves the ground.").unit("m/s").default("4.5");
static JUMP: Kind = Kind::new("jump", &[&TIME, &SPEED]);

pub(crate) fn add(node: &Node, graph: &Graph, simulation: &mut Simulation) -> Result<()> {
    let radius: f32 = node.get(&RADIUS)?;
    let (height, walk) =
        (Timed::of(node, &HEIGHT, 2.0 * radius..=TALLEST)?, Timed::of(node, &WALK, f32::MIN..=f32::MAX)?);
    let character = Character::new(height.at(0.0).max(2.0 * radius), radius)
        .position(node.get::<Vec3>(&FEET)?)
        .max_slope(node.get(&MAX_SLOPE)?)
        .mass(node.get(&MASS)?)
        .push_force(node.get(&PUSH_FORCE)?)
        .groups(bits(node, &GROUPS))
        .mask(bits(node, &MASK));
    let character = if_given(character, node.optional(&STEP_HEIGHT), Character::step_height);
    let character = if_given(character, node.optional(&SNAP_DISTANCE), Character::snap_distance);
    let refusal = |error| node.refusal(&error);
    let id = simulation.world.add_character(character).map_err(refusal)?;
    for jump in node.get::<Vec<&Node>>(&JUMPS)? {
        simulation.script.cues.push((jump.get(&TIME)?, Cue::Jump(id, jump.get(&SPEED)?)));
    }
    simulation.script.drivers.push(Driver::Character { id, walk, height });
    simulation.handles.insert(node.path.clone(), Handle::Character(id));
    let look = FormLook::character(&node.path, color_of(node, graph), id, radius).map_err(refusal)?;
    simulation.looks.push(Look::Form(look));
    Ok(())
}
