//! Rigid bodies.

use super::keyframes::{INTERPOLATION, KEYFRAMES, LOOP, Track};
use super::material::{MADE_OF, color_of};
use super::model::ANY_MODEL;
use super::placement::{
    ANGULAR_VELOCITY, AXES, COLOR, CONTACT_ANGLE, FRICTION, GROUPS, MASK, POSITION, ROTATION, SLIP, VELOCITY,
    bits, pose,
};
use super::repeat::{GRID, MOST_BODIES, PYRAMID, Repeat};
use super::shape::{ANY_SHAPE, Shapes};
use crate::BodyGroup;
use crate::error::Result;
use crate::graph::schema::{Kind, Param, Type};
use crate::graph::{Edge, Graph, Node};
use ripplet::geometry::ShapeKind;
use ripplet::{Body, Vec3};

pub(super) const USUAL_DENSITY: f32 = 1000.0;

pub(crate) static SHAPE: Param =
    Param::new("shape", Type::Either(&ANY_SHAPE), "Its shape, such as { box = [1, 1, 1] }.").required();
static MOTION: Param = Param::new(
    "motion",
    Type::Choice(&["dynamic", "fixed", "kinematic"]),
    "A fixed body stays put; a kinematic one keeps its velocity, or follows its `keyframes`, whatever it meets.",
)
.default("\"dynamic\"");
static DENSITY: Param = Param::new(
    "density",
    Type::Number(1e-3, 1e9),
    "Sets the mass from the volume; 1000 if `mass` is left out too.",
)
.unit("kg/m³");
static MASS: Param = Param::new(
    "mass",
    Type::Number(1e-12, 1e15),
    "In place of `density`; a dynamic shell or sheet needs it.",
)
.unit("kg");
static RESTITUTION: Param =
    Param::new("restitution", Type::Number(0.0, 1.0), "How much it bounces; a pair takes the larger.")
        .default("0");
static ROLLING_RESISTANCE: Param = Param::new("rolling_resistance", Type::Number(0.0, 10.0),
"The force against the rolling of a sphere, capsule or cylinder, as a share of the load; a pair takes the larger.").default("0");
static LINEAR_DAMPING: Param =
    Param::new("linear_damping", Type::Number(0.0, 1e6), "The rate at which it loses its velocity.")
        .unit("1/s")
        .default("0");
static ANGULAR_DAMPING: Param =
    Param::new("angular_damping", Type::Number(0.0, 1e6), "The rate at which it loses its spin.")
        .unit("1/s")
        .default("0");
const AXIS_LIST: Type = Type::List(&Type::Choice(AXES));
static LOCK_TRANSLATION: Param =
    Param::new("lock_translation", AXIS_LIST, "The axes of the world that it cannot move along.")
        .default("[]");
static LOCK_ROTATION: Param =
    Param::new("lock_rotation", AXIS_LIST, "The axes of the world that it cannot turn about.").default("[]");
static CONTINUOUS: Param = Param::new(
    "continuous",
    Type::Flag,
    "Whether its path is checked against moving bodies, as well as against fixed ones.",
)
.default("false");

pub(crate) static DRAWN_AS: Param =
    Param::new("model", Type::Either(&ANY_MODEL), "What a render draws in place of its shape.");

pub(crate) static BODY: Kind = Kind::new(
    "body",
    &[
        &SHAPE,
        &MOTION,
        &POSITION,
        &ROTATION,
        &VELOCITY,
        &ANGULAR_VELOCITY,
        &DENSITY,
        &MASS,
        &FRICTION,
        &RESTITUTION,
        &ROLLING_RESISTANCE,
        &SLIP,
        &CONTACT_ANGLE,
        &LINEAR_DAMPING,
        &ANGULAR_DAMPING,
        &LOCK_TRANSLATION,
        &LOCK_ROTATION,
        &CONTINUOUS,
        &KEYFRAMES,
        &INTERPOLATION,
        &LOOP,
        &GROUPS,
        &MASK,
        &GRID,
        &PYRAMID,
        &COLOR,
        &MADE_OF,
        &DRAWN_AS,
    ],
)
.alternatives(&["density", "mass"]);

/// A body node, checked but not yet in a world.
pub(crate) struct BodyPlan<'a> {
    pub node: &'a Node,
    /// How it looks, without its name and poses.
    pub look: BodyGroup,
    pub track: Option<Track>,
    body: Body,
    position: Vec3,
    repeat: Repeat,
}

impl<'a> BodyPlan<'a> {
    /// `total` counts the scene's bodies so far.
    pub fn new(node: &'a Node, shapes: &mut Shapes<'a>, total: &mut f64) -> Result<Self> {
        let repeat = Repeat::of(node)?;
        *total += repeat.count();
        if *total > f64::from(MOST_BODIES) {
            let cause = format!("{:.3e} bodies are over the limit of {MOST_BODIES}", *total);
            return Err(node.error(
                if node.has(&GRID) { &GRID } else { &PYRAMID },
                cause,
                "make fewer copies",
            ));
        }
        let (built, motion) = (shapes.of(node, &SHAPE)?, node.get(&MOTION)?);
        let body = match motion {
            "fixed" => Body::fixed(built.shape.clone()),
            "kinematic" => Body::kinematic(built.shape.clone()),
            _ if built.shape.mass_properties().is_none() => {
                return Err(node.error(&SHAPE, "a plane cannot be dynamic", "add motion = \"fixed\""));
            }
            _ if !built.shape.is_solid() && !node.has(&MASS) => {
                let cause = match built.shape.kind() {
                    ShapeKind::Mesh(mesh) if !mesh.is_closed() => {
                        "the mesh is open, with a hole or a loose edge, so it has no volume to take a mass from"
                    }
                    _ => "a hollow shape has no volume to take a mass from",
                };
                return Err(node.error(&SHAPE, cause, "give the body a `mass`, or motion = \"fixed\""));
            }
            _ => Body::dynamic(built.shape.clone()),
        };
        let body = with_material(body, node)?;
        let track = track(node)?;
        let start = track.as_ref().map_or(pose(node), |track| Ok(track.pose_at(0.0)))?;
        let body = body
            .rotation(start.rotation)
            .velocity(node.get::<Vec3>(&VELOCITY)?)
            .angular_velocity(node.get::<Vec3>(&ANGULAR_VELOCITY)?);
        let look = BodyGroup {
            fixed: motion == "fixed",
            hollow: built.hollow,
            color: color_of(node, shapes.graph),
            ..BodyGroup::new(built.shape, Vec::new())
        };
        Ok(Self { node, look, track, body, position: start.position, repeat })
    }

    /// Where each copy is, relative to the body's position.
    pub fn offsets(&self) -> impl Iterator<Item = Vec3> + use<> {
        self.repeat.offsets()
    }

    pub fn copies(&self) -> impl Iterator<Item = Body> {
        self.offsets().map(|offset| self.body.clone().position(self.position + offset))
    }
}

/// Gives a body the keys that say neither what shape it has, nor where it starts.
pub(crate) fn with_material(body: Body, node: &Node) -> Result<Body> {
    let body = match node.optional(&MASS) {
        Some(mass) => body.mass(mass),
        None => body.density(node.optional(&DENSITY).unwrap_or(USUAL_DENSITY)),
    };
    Ok(body
        .groups(bits(node, &GROUPS))
        .mask(bits(node, &MASK))
        .friction(node.get(&FRICTION)?)
        .restitution(node.get(&RESTITUTION)?)
        .rolling_resistance(node.get(&ROLLING_RESISTANCE)?)
        .slip(node.get(&SLIP)?)
        .contact_angle(node.get(&CONTACT_ANGLE)?)
        .linear_damping(node.get(&LINEAR_DAMPING)?)
        .angular_damping(node.get(&ANGULAR_DAMPING)?)
        .lock_translation(axes(node, &LOCK_TRANSLATION)?)
        .lock_rotation(axes(node, &LOCK_ROTATION)?)
        .continuous(node.get(&CONTINUOUS)?))
}

fn axes(body: &Node, param: &Param) -> Result<[bool; 3]> {
    let names: Vec<&str> = body.get(param)?;
    Ok([0, 1, 2].map(|axis| names.contains(&AXES[axis])))
}

fn track(body: &Node) -> Result<Option<Track>> {
    if body.has(&KEYFRAMES) {
        if body.get::<&str>(&MOTION)? != "kinematic" {
            return Err(body.error(
                &KEYFRAMES,
                "only a kinematic body follows keyframes",
                "set motion = \"kinematic\"",
            ));
        }
        for speed in [&VELOCITY, &ANGULAR_VELOCITY] {
            if body.get::<Vec3>(speed)? != Vec3::ZERO {
                return Err(body.error(speed, "the body also has `keyframes`", "keep one of them"));
            }
        }
    }
    Track::of(body, pose(body)?)
}

pub(super) static CARRIER: Param = Param::new(
    "body",
    Type::Edge(&[&BODY, &super::vehicle::VEHICLE]),
    "A body to move with, in whose frame it is then placed.",
);

/// The body that a node moves with, if it names one.
pub(super) fn carrier<'a>(node: &'a Node, graph: &'a Graph) -> Result<Option<&'a Node>> {
    let Some(edge) = node.optional::<&Edge>(&CARRIER) else { return Ok(None) };
    let body = graph.sole_target(edge)?;
    if is_repeated(body)? {
        return Err(node.error(&CARRIER, format!("`{}` has many copies", edge.name), "name a single body"));
    }
    Ok(Some(body))
}

pub(super) fn is_repeated(body: &Node) -> Result<bool> {
    Ok(Repeat::of(body)?.count() > 1.0)
}
