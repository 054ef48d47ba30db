//! The air.

use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, Param, Type};
use ripplet::{Air, Vec3, World};

static WIND: Param = Param::new("wind", Type::Tuple(3, &Type::Number(-1e3, 1e3)), "Its mean velocity.")
    .unit("m/s")
    .default("[0, 0, 0]");
static DENSITY: Param =
    Param::new("density", Type::Number(0.0, 1e4), "Its density.").unit("kg/m³").default("1.225");
static GUSTS: Param = Param::new(
    "gusts",
    Type::Number(0.0, 1.0),
    "Eddies about a metre across, as a share of the wind's speed.",
)
.default("0");
static AIR_KIND: Kind = Kind::new("air", &[&WIND, &DENSITY, &GUSTS]);

pub(super) static AIR: Param =
    Param::new("air", Type::Table(&AIR_KIND), "Air, which only cloth and ropes feel; none if left out.");

pub(crate) fn set(scene: &Node, world: &mut World) -> Result<()> {
    let Some(node) = scene.optional::<&Node>(&AIR) else {
        return world.set_air(None).map_err(|error| scene.refusal(&error));
    };
    let air = Air::new(node.get::<Vec3>(&WIND)?).density(node.get(&DENSITY)?).gusts(node.get(&GUSTS)?);
    world.set_air(air).map_err(|error| node.refusal(&error))
}
