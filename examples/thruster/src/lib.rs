//! A kind of node of one's own: `[thruster.NAME]` pushes a body along an axis of that body.

use ripplet::{BodyId, Error, Vec3, World};
use ripplet_scene::nodes::{BODY, Behaviour, Keys, Kind, Param, Plugin, Type};
use ripplet_scene::{Handle, InputError};

const VECTOR: Type = Type::Tuple(3, &Type::Number(-1e3, 1e3));

static ON: Param = Param::new("body", Type::Edge(&[BODY]), "What it is mounted on.").required();
static THRUST: Param =
    Param::new("thrust", Type::Number(0.0, 1e7), "How hard it pushes.").unit("N").default("100");
static POSITION: Param =
    Param::new("position", VECTOR, "Where it is, in the body's frame.").unit("m").default("[0, 0, 0]");
static DIRECTION: Param =
    Param::new("direction", VECTOR, "The way that it pushes, in that frame.").default("[0, 1, 0]");
static BURN: Param =
    Param::new("burn", Type::Positive(1e6), "How long it burns from the start.").unit("s").default("1");

/// The kind, for a catalog.
pub static THRUSTER: Plugin = Plugin::new(
    Kind::new("thruster", &[&ON, &THRUST, &POSITION, &DIRECTION, &BURN]),
    "Rocket motors.",
    build,
);

struct Thruster {
    bodies: Vec<BodyId>,
    position: Vec3,
    force: Vec3,
    burn: f32,
}

fn build(keys: &Keys<'_>) -> Result<Box<dyn Behaviour>, InputError> {
    let direction = keys.vector(&DIRECTION)?.normalize_or_zero();
    if direction == Vec3::ZERO {
        return Err(keys.error(&DIRECTION, "it has no length", "give a direction, such as [0, 1, 0]"));
    }
    Ok(Box::new(Thruster {
        bodies: keys.handles(&ON)?.into_iter().flat_map(Handle::bodies).copied().collect(),
        position: keys.vector(&POSITION)?,
        force: direction * keys.number(&THRUST)?,
        burn: keys.number(&BURN)?,
    }))
}

impl Behaviour for Thruster {
    fn before_step(&self, world: &mut World, time: f64, dt: f32) -> Result<(), Error> {
        // The step in which it burns out gets its share.
        let share = ((self.burn - time as f32) / dt).min(1.0);
        for &id in self.bodies.iter().filter(|_| share > 0.0) {
            let pose = world.body(id)?.pose();
            world.apply_force_at(
                id,
                pose.rotation.rotate(self.force) * share,
                pose.to_world(self.position),
            )?;
        }
        Ok(())
    }
}
