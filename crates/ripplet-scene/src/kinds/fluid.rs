//! Liquids and their fills.

use super::material::LOOK;
use super::placement::{COLOR, GROUPS, POSITION, ROTATION, VELOCITY, bits, rotation};
use super::shape::{ANY_SHAPE, Shapes};
use crate::Color;
use crate::error::Result;
use crate::graph::schema::{Kind, NOT_NEGATIVE, Param, Type};
use crate::graph::{Graph, Node};
use ripplet::{Fill, Fluid, MAX_PARTICLES, NeighbourSearch, PressureSolver, Vec3, ViscosityModel, World};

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
static VISCOSITY_MODEL: Param = Param::new(
    "viscosity_model",
    Type::Choice(&["implicit", "xsph"]),
    "XSPH is cheaper for thin liquids, but brakes a free spin. If left out, it is implicit where the spacing resolves the viscosity.",
);
static SHEAR_THINNING: Param = Param::new(
    "shear_thinning",
    Type::Table(&THINNING),
    "Makes it thinner the faster it is sheared, by Cross's law.",
);
static SURFACE_TENSION: Param =
    Param::new("surface_tension", Type::Number(0.0, 1e4), "Against air; 0.072 for water.")
        .unit("N/m")
        .default("0");
static SOLVER: Param = Param::new(
    "solver",
    Type::Choice(&["dfsph", "pbf", "projection"]),
    "The pressure solver, which all the fluids of a scene share; \"dfsph\" if none names one.",
);
pub(super) static NEIGHBOUR_SEARCH: Param = Param::new(
    "neighbour_search",
    Type::Choice(&["hashed-grid", "linear-bvh"]),
    "How particles find their neighbours. It changes the speed, never the result.",
)
.default("\"hashed-grid\"");
static FILLS: Param = Param::new(
    "fill",
    Type::List(&Type::Either(&[Type::Edge(&[&FILL]), Type::Table(&FILL)])),
    "Where it starts; a fill skips solids, soft bodies, cloth and earlier fills.",
)
.default("[]");
pub(crate) static FLUID: Kind = Kind::new(
    "fluid",
    &[
        &SPACING,
        &DENSITY,
        &VISCOSITY,
        &VISCOSITY_MODEL,
        &SHEAR_THINNING,
        &SURFACE_TENSION,
        &SOLVER,
        &FILLS,
        &GROUPS,
        &COLOR,
        &LOOK,
    ],
);

static SHAPE: Param = Param::new("shape", Type::Either(&ANY_SHAPE), "The solid shape to fill.").required();
pub(super) static FILL: Kind = Kind::new("fill", &[&SHAPE, &POSITION, &ROTATION, &VELOCITY]);

static THINNEST: Param =
    Param::new("thinnest", NOT_NEGATIVE, "The viscosity at the fastest shear.").unit("Pa s").default("0");
static TIME: Param =
    Param::new("time", NOT_NEGATIVE, "One over the shear rate at which it is half way there.")
        .unit("s")
        .required();
static EXPONENT: Param =
    Param::new("exponent", Type::Number(0.0, 1.0), "How sharply it thins.").default("0.7");
static THINNING: Kind = Kind::new("shear_thinning", &[&THINNEST, &TIME, &EXPONENT]);

/// Gives the world the methods that all its fluids share.
pub(crate) fn set_methods(graph: &Graph, world: &mut World) -> Result<()> {
    let mut named = graph.nodes(&FLUID).filter_map(|(_, node)| Some((node, node.optional::<&str>(&SOLVER)?)));
    let chosen = named.next();
    if let Some((first, solver)) = chosen
        && let Some((other, _)) = named.find(|(_, word)| *word != solver)
    {
        let cause = format!("{} has \"{solver}\", and all fluids share one solver", first.path);
        return Err(other.error(&SOLVER, cause, "name the same one, or leave it out here"));
    }
    world.set_pressure_solver(match chosen {
        Some((_, "pbf")) => PressureSolver::Pbf,
        Some((_, "projection")) => PressureSolver::Projection,
        _ => PressureSolver::Dfsph,
    });
    world.set_neighbour_search(match graph.root.get(&NEIGHBOUR_SEARCH)? {
        "linear-bvh" => NeighbourSearch::LinearBvh,
        _ => NeighbourSearch::HashedGrid,
    });
    Ok(())
}

/// A fluid node, checked but not yet in a world.
pub(crate) struct FluidPlan<'a> {
    pub node: &'a Node,
    pub fluid: Fluid,
    pub density: f32,
    pub fills: Vec<(&'a Node, Fill)>,
    pub color: Option<Color>,
}

impl<'a> FluidPlan<'a> {
    /// `total` estimates the scene's particles so far.
    pub fn new(node: &'a Node, shapes: &mut Shapes<'a>, total: &mut f64) -> Result<Self> {
        let spacing = node.get(&SPACING)?;
        let fills = shapes
            .graph
            .nodes_at(node, &FILLS)?
            .into_iter()
            .map(|fill| Ok((fill, describe_fill(fill, shapes)?)));
        let fills = fills.collect::<Result<Vec<_>>>()?;
        *total += fills.iter().map(|(_, fill)| fill.particle_estimate(spacing)).sum::<f64>();
        let excess = *total / MAX_PARTICLES as f64;
        if excess > 1.0 {
            let cause = format!(
                "the fills need about {:.*e} particles, over the limit of {MAX_PARTICLES}",
                if excess < 1.1 { 4 } else { 1 },
                *total
            );
            // The margin survives rounding to two digits.
            let enough = f64::from(spacing) * excess.cbrt() * 1.06;
            return Err(node.error(
                &SPACING,
                cause,
                format!("raise `spacing` to {enough:.1e} or more, or fill less"),
            ));
        }
        Ok(Self {
            node,
            fluid: describe(node)?,
            density: node.get(&DENSITY)?,
            fills,
            color: node.optional(&COLOR),
        })
    }
}

pub(crate) fn describe(node: &Node) -> Result<Fluid> {
    let mut fluid = Fluid::new(node.get(&SPACING)?)
        .density(node.get(&DENSITY)?)
        .viscosity(node.get(&VISCOSITY)?)
        .surface_tension(node.get(&SURFACE_TENSION)?);
    if let Some(word) = node.optional::<&str>(&VISCOSITY_MODEL) {
        fluid = fluid.viscosity_model(if word == "xsph" {
            ViscosityModel::Xsph
        } else {
            ViscosityModel::Implicit
        });
    }
    if let Some(law) = node.optional::<&Node>(&SHEAR_THINNING) {
        fluid = fluid.shear_thinning(law.get(&THINNEST)?, law.get(&TIME)?, law.get(&EXPONENT)?);
    }
    Ok(fluid.groups(bits(node, &GROUPS)))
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
