//! Liquids and their fills.

use super::placement::{COLOR, GROUPS, POSITION, ROTATION, VELOCITY, bits, rotation};
use super::shape::{ANY_SHAPE, Shapes};
use crate::Color;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, NOT_NEGATIVE, Param, Type};
use ripplet::{Fill, Fluid, MAX_PARTICLES, Vec3};

static SPACING: Param = Param::new(
    "spacing",
    Type::Number(1e-5, 1e3),
    "Between particles at rest; the same for all the fluids of a scene.",
)
.unit("m")
.default("0.02");
static DENSITY: Param =
    Param::new("density", Type::Number(1e-2, 1e6), "Its density at rest.").unit("kg/m³").default("1000");
static VISCOSITY: Param =
    Param::new("viscosity", NOT_NEGATIVE, "Dynamic viscosity.").unit("Pa s").default("0.001");
static SOLVER: Param = Param::new(
    "solver",
    Type::Choice { words: &["dfsph"], unsupported: &["pbf", "projection"] },
    "The pressure solver.",
)
.default("\"dfsph\"");
static FILLS: Param = Param::new(
    "fill",
    Type::List(&Type::Table(&FILL)),
    "Where it starts; a fill skips solids, soft bodies, cloth and earlier fills.",
)
.default("[]");
pub(crate) static FLUID: Kind =
    Kind::new("fluid", &[&SPACING, &DENSITY, &VISCOSITY, &SOLVER, &FILLS, &GROUPS, &COLOR]);

static SHAPE: Param = Param::new("shape", Type::Either(&ANY_SHAPE), "The solid shape to fill.").required();
static FILL: Kind = Kind::new("fill", &[&SHAPE, &POSITION, &ROTATION, &VELOCITY]);

/// A fluid node, checked but not yet in a world.
pub(crate) struct FluidPlan<'a> {
    pub node: &'a Node,
    pub fluid: Fluid,
    pub fills: Vec<(&'a Node, Fill)>,
    pub color: Option<Color>,
}

impl<'a> FluidPlan<'a> {
    /// `total` estimates the scene's particles so far.
    pub fn new(node: &'a Node, shapes: &mut Shapes<'a>, total: &mut f64) -> Result<Self> {
        let spacing = node.get(&SPACING)?;
        let fills =
            node.get::<Vec<&Node>>(&FILLS)?.into_iter().map(|fill| Ok((fill, describe_fill(fill, shapes)?)));
        let fills = fills.collect::<Result<Vec<_>>>()?;
        *total += fills.iter().map(|(_, fill)| fill.particle_estimate(spacing)).sum::<f64>();
        let excess = *total / MAX_PARTICLES as f64;
        if excess > 1.0 {
            let cause =
                format!("the fills need about {:.1e} particles, over the limit of {MAX_PARTICLES}", *total);
            // The margin survives rounding to two digits.
            let enough = f64::from(spacing) * excess.cbrt() * 1.06;
            return Err(node.error(
                &SPACING,
                cause,
                format!("raise `spacing` to {enough:.1e} or more, or fill less"),
            ));
        }
        let fluid = Fluid::new(spacing).density(node.get(&DENSITY)?).viscosity(node.get(&VISCOSITY)?);
        Ok(Self { node, fluid: fluid.groups(bits(node, &GROUPS)), fills, color: node.optional(&COLOR) })
    }
}

fn describe_fill<'a>(node: &'a Node, shapes: &mut Shapes<'a>) -> Result<Fill> {
    let shape = shapes.of(node, &SHAPE)?.shape;
    if !shape.is_solid() || shape.mass_properties().is_none() {
        let help = "fill a solid: not a plane, an open mesh or a `hollow` shape";
        return Err(node.error(&SHAPE, "this shape has no finite volume to fill", help));
    }
    let fill = Fill::new(shape).position(node.get::<Vec3>(&POSITION)?).rotation(rotation(node)?);
    Ok(fill.velocity(node.get::<Vec3>(&VELOCITY)?))
}
