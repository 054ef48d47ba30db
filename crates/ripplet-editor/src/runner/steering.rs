//! Keys for a character or a vehicle.

use ripplet::{Controls, Error, Vec3, World};
use ripplet_scene::Handle;

/// In m/s.
const WALK: f32 = 3.0;
const JUMP: f32 = 4.5;
/// Slower than this, in m/s, the key that brakes goes the other way.
const CRAWL: f32 = 0.5;

/// The keys that are down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Steering {
    /// From −1 to 1.
    pub forward: f32,
    pub left: f32,
    /// A jump, or the handbrake.
    pub is_space: bool,
    /// The level direction that the camera looks in. A character walks as seen from there.
    pub ahead: Vec3,
}

impl Steering {
    pub(super) fn apply(self, world: &mut World, handle: &Handle) -> Result<(), Error> {
        match *handle {
            Handle::Character(id) => {
                let way = self.ahead * self.forward + Vec3::Y.cross(self.ahead) * self.left;
                world.walk(id, way.normalize_or_zero() * WALK)?;
                if self.is_space { world.jump(id, JUMP) } else { Ok(()) }
            }
            Handle::Vehicle(id) => {
                let controls = Controls::default().steering(self.left).handbrake(f32::from(self.is_space));
                let is_braking = world.vehicle(id)?.speed() * self.forward < -CRAWL;
                world
                    .drive(id, if is_braking { controls.brake(1.0) } else { controls.throttle(self.forward) })
            }
            _ => Ok(()),
        }
    }
}
