//! Joints.

use super::body::{BODY, is_repeated};
use super::drive::{
    self, DEGREE, FREE_AXIS, FRICTION, LIMITS, METRE, POSITION_MOTOR, SPRING, VELOCITY_MOTOR,
};
use super::placement::{TURN, turn};
use crate::error::Result;
use crate::graph::schema::{Kind, POINT, Param, Type, VECTOR};
use crate::graph::{Edge, Graph, Node};
use ripplet::{BodyId, Joint, JointAxis, Pose, Vec3};

static KIND: Param = Param::new(
    "kind",
    Type::Choice(&["ball", "hinge", "slider", "cylindrical", "fixed", "distance", "rope", "six_axis"]),
    "How the second body may move against the first.",
)
.default("\"ball\"");
static BODIES: Param = Param::new(
    "bodies",
    Type::Tuple(2, &Type::Edge(&[&BODY, &super::vehicle::VEHICLE])),
    "The bodies; a probe reads the force on the second.",
)
.required();
static ANCHOR: Param =
    Param::new("anchor", POINT, "The point, in the world, at the start.").unit("m").required();
static COLLIDE: Param = Param::new(
    "collide",
    Type::Flag,
    "Whether the two collide. If left out they do, unless they start overlapping, or are both dynamic and share an anchor.",
);
static BREAK_FORCE: Param =
    Param::new("break_force", Type::Number(0.0, 1e20), "It breaks when its force over a step passes this.")
        .unit("N");
static BREAK_TORQUE: Param =
    Param::new("break_torque", Type::Number(0.0, 1e20), "It breaks when its torque over a step passes this.")
        .unit("N m");
static OF_EVERY_KIND: [&Param; 6] = [&KIND, &BODIES, &ANCHOR, &COLLIDE, &BREAK_FORCE, &BREAK_TORQUE];

static AXIS: Param = Param::new(
    "axis",
    VECTOR,
    "The direction of its axis, in the world, at the start; x for a ball if left out.",
);
static CONE: Param =
    Param::new("cone", Type::Number(0.0, 180.0), "How far a ball's axis may lean.").unit("°");
static TWIST: Param = Param::new(
    "twist",
    Type::Tuple(2, &Type::Number(-360.0, 360.0)),
    "The range of a ball's turn about its axis.",
)
.unit("°");
static SECOND_ANCHOR: Param =
    Param::new("second_anchor", POINT, "The point on the second body; `anchor` is then on the first.")
        .unit("m");
static LENGTH: Param =
    Param::new("length", Type::Number(0.0, 1e7), "Between the anchors; as at the start if left out.")
        .unit("m");
static FRAME: Param =
    Param::new("rotation", Type::Table(&TURN), "How its six axes are turned from the world's, at the start.");

const FREE: Type = Type::Table(&FREE_AXIS);
static SLIDE: Param = Param::new("slide", FREE, "What acts on a cylindrical joint's slide.");
static SPIN: Param = Param::new("turn", FREE, "What acts on a cylindrical joint's turn.");
static SLIDE_X: Param = Param::new("slide_x", FREE, "Frees the slide along x.");
static SLIDE_Y: Param = Param::new("slide_y", FREE, "Frees the slide along y.");
static SLIDE_Z: Param = Param::new("slide_z", FREE, "Frees the slide along z.");
static TURN_X: Param =
    Param::new("turn_x", FREE, "Frees the turn about x, which alone can go all the way round.");
static TURN_Y: Param = Param::new("turn_y", FREE, "Frees the turn about y.");
static TURN_Z: Param = Param::new("turn_z", FREE, "Frees the turn about z.");
static AXIS_TABLES: [(&Param, JointAxis, f32); 8] = [
    (&SLIDE, JointAxis::SlideX, METRE),
    (&SPIN, JointAxis::TurnX, DEGREE),
    (&SLIDE_X, JointAxis::SlideX, METRE),
    (&SLIDE_Y, JointAxis::SlideY, METRE),
    (&SLIDE_Z, JointAxis::SlideZ, METRE),
    (&TURN_X, JointAxis::TurnX, DEGREE),
    (&TURN_Y, JointAxis::TurnY, DEGREE),
    (&TURN_Z, JointAxis::TurnZ, DEGREE),
];

pub(crate) static JOINT: Kind = Kind::new(
    "joint",
    &[
        &KIND,
        &BODIES,
        &ANCHOR,
        &AXIS,
        &SECOND_ANCHOR,
        &LENGTH,
        &FRAME,
        &CONE,
        &TWIST,
        &LIMITS,
        &SPRING,
        &FRICTION,
        &VELOCITY_MOTOR,
        &POSITION_MOTOR,
        &SLIDE,
        &SPIN,
        &SLIDE_X,
        &SLIDE_Y,
        &SLIDE_Z,
        &TURN_X,
        &TURN_Y,
        &TURN_Z,
        &BREAK_FORCE,
        &BREAK_TORQUE,
        &COLLIDE,
    ],
)
.alternatives(&["velocity_motor", "position_motor"]);

fn refuse_keys_of_other_kinds(node: &Node, kind: &str) -> Result<()> {
    let own: Vec<&Param> = match kind {
        "ball" => vec![&AXIS, &CONE, &TWIST, &SPRING, &FRICTION],
        "hinge" | "slider" => [&AXIS].into_iter().chain(drive::KEYS).collect(),
        "cylindrical" => vec![&AXIS, &SLIDE, &SPIN],
        "distance" => [&SECOND_ANCHOR, &LENGTH].into_iter().chain(drive::KEYS).collect(),
        "rope" => vec![&SECOND_ANCHOR, &LENGTH],
        "six_axis" => vec![&FRAME, &SLIDE_X, &SLIDE_Y, &SLIDE_Z, &TURN_X, &TURN_Y, &TURN_Z],
        _ => Vec::new(),
    };
    let names: Vec<&str> = own.iter().chain(&OF_EVERY_KIND).map(|param| param.name).collect();
    match JOINT.params.iter().find(|param| node.has(param) && !names.contains(&param.name)) {
        Some(param) => {
            let help = format!("change `kind`, or use the keys of a {kind} joint: {}", names.join(", "));
            Err(node.error(param, format!("a {kind} joint has no `{}`", param.name), help))
        }
        None => Ok(()),
    }
}

/// Whether it spans a gap between its bodies, so that it must be drawn.
pub(crate) fn is_tether(node: &Node) -> bool {
    node.has(&SECOND_ANCHOR)
}

pub(crate) fn describe(node: &Node, graph: &Graph, body_id: impl Fn(&Node) -> BodyId) -> Result<Joint> {
    let kind = node.get(&KIND)?;
    refuse_keys_of_other_kinds(node, kind)?;
    let [first, second] = node.get::<[&Edge; 2]>(&BODIES)?.map(|edge| {
        let body = graph.sole_target(edge)?;
        if is_repeated(body)? {
            let help = "give the body to be joined a table of its own";
            return Err(node.error(&BODIES, format!("`{}` has many copies", edge.name), help));
        }
        Ok(body_id(body))
    });
    let (first, second, anchor) = (first?, second?, node.get::<Vec3>(&ANCHOR)?);
    let (axis, second_anchor) = (node.get::<Vec3>(&AXIS), node.get::<Vec3>(&SECOND_ANCHOR));
    let joint = match kind {
        "ball" => Joint::ball(first, second, anchor).axis(axis.unwrap_or(Vec3::X)),
        "hinge" => Joint::hinge(first, second, anchor, axis?),
        "slider" => Joint::slider(first, second, anchor, axis?),
        "cylindrical" => Joint::cylindrical(first, second, anchor, axis?),
        "distance" => Joint::distance(first, second, anchor, second_anchor?),
        "rope" => Joint::rope(first, second, anchor, second_anchor?),
        "six_axis" => {
            Joint::six_axis(first, second, Pose { position: anchor, rotation: turn(node, &FRAME)? })
        }
        _ => Joint::fixed(first, second, anchor),
    };
    with_drives(joint, node)
}

/// Gives a joint the keys that do not say where it is.
pub(crate) fn with_drives(joint: Joint, node: &Node) -> Result<Joint> {
    let mut joint =
        drive::apply(joint, node, if matches!(node.get(&KIND)?, "ball" | "hinge") { DEGREE } else { METRE })?;
    for (key, axis, unit) in AXIS_TABLES {
        if let Some(table) = node.optional(key) {
            joint = drive::apply(joint.on(axis), table, unit)?;
        }
    }
    if let Some([lower, upper]) = drive::range(node, &TWIST, DEGREE)? {
        joint = joint.twist(lower, upper);
    }
    if let Some(cone) = node.optional::<f32>(&CONE) {
        joint = joint.cone(cone * DEGREE);
    }
    if let Some(length) = node.optional(&LENGTH) {
        joint = joint.length(length);
    }
    if let Some(collide) = node.optional(&COLLIDE) {
        joint = joint.collide(collide);
    }
    let strength = |param| node.optional(param).unwrap_or(f32::INFINITY);
    Ok(joint.break_force(strength(&BREAK_FORCE)).break_torque(strength(&BREAK_TORQUE)))
}
