//! Rigid bodies.

use super::placement::{COLOR, FRICTION, GROUPS, MASK, POSITION, ROTATION, VELOCITY, bits, rotation};
use super::repeat::{GRID, MOST_BODIES, PYRAMID, Repeat};
use super::shape::{ANY_SHAPE, Shapes};
use crate::BodyGroup;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, Param, SPEEDS, Type};
use ripplet::{Body, Vec3};

static SHAPE: Param =
    Param::new("shape", Type::Either(&ANY_SHAPE), "Its shape, such as { box = [1, 1, 1] }.").required();
static MOTION: Param = Param::new(
    "motion",
    Type::choice(&["dynamic", "fixed", "kinematic"]),
    "A fixed body stays put; a kinematic one keeps its velocity whatever it meets.",
)
.default("\"dynamic\"");
static ANGULAR_VELOCITY: Param =
    Param::new("angular_velocity", SPEEDS, "Its spin at the start, in world axes.")
        .unit("rad/s")
        .default("[0, 0, 0]");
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
        &GROUPS,
        &MASK,
        &GRID,
        &PYRAMID,
        &COLOR,
    ],
);

/// A body node, checked but not yet in a world.
pub(crate) struct BodyPlan<'a> {
    pub node: &'a Node,
    /// How it looks, without poses.
    pub look: BodyGroup,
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
                let cause = "a hollow shape or open mesh has no volume to take a mass from";
                return Err(node.error(&SHAPE, cause, "give the body a `mass`, or motion = \"fixed\""));
            }
            _ => Body::dynamic(built.shape.clone()),
        };
        let body = match (node.optional(&DENSITY), node.optional(&MASS)) {
            (Some(_), Some(_)) => {
                return Err(node.error(&MASS, "the body also has a `density`", "keep one of them"));
            }
            (Some(density), None) => body.density(density),
            (None, Some(mass)) => body.mass(mass),
            (None, None) => body,
        };
        let body = body
            .rotation(rotation(node)?)
            .velocity(node.get::<Vec3>(&VELOCITY)?)
            .angular_velocity(node.get::<Vec3>(&ANGULAR_VELOCITY)?)
            .groups(bits(node, &GROUPS))
            .mask(bits(node, &MASK))
            .friction(node.get(&FRICTION)?)
            .restitution(node.get(&RESTITUTION)?);
        let look = BodyGroup {
            shape: built.shape,
            poses: Vec::new(),
            fixed: motion == "fixed",
            hollow: built.hollow,
            color: node.optional(&COLOR),
        };
        Ok(Self { node, look, body, position: node.get(&POSITION)?, repeat })
    }

    pub fn copies(&self) -> impl Iterator<Item = Body> {
        self.repeat.offsets().map(|offset| self.body.clone().position(self.position + offset))
    }
}

pub(super) fn is_repeated(body: &Node) -> Result<bool> {
    Ok(Repeat::of(body)?.count() > 1.0)
}
