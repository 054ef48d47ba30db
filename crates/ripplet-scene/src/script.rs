//! What a scene tells its characters, vehicles and fractures to do. It follows from the number of steps taken, so it has no state.

use crate::kinds::timed::Timed;
use ripplet::{CharacterId, Controls, Error, FractureId, Pose, Ray, Shape, Vec3, VehicleId, World};

/// What is done before every step.
pub(crate) enum Driver {
    Character {
        id: CharacterId,
        walk: Timed,
        height: Timed,
    },
    /// The throttle, the brake, the handbrake and the steering.
    Vehicle {
        id: VehicleId,
        inputs: [Timed; 4],
        gear: Option<u32>,
    },
}

/// What is done once.
pub(crate) enum Cue {
    Jump(CharacterId, f32),
    Cut(FractureId, Shape, Pose),
    Explosion(Vec3, f32),
}

#[derive(Default)]
pub(crate) struct Script {
    pub drivers: Vec<Driver>,
    /// Each after its time.
    pub cues: Vec<(f64, Cue)>,
}

impl Script {
    /// For the step after so many. A cue is taken in the first step that starts at its time or later.
    pub fn play(&self, world: &mut World, steps: u64, rate: f64) -> Result<(), Error> {
        self.drivers.iter().try_for_each(|driver| driver.drive(world, steps as f64 / rate))?;
        let mut due = self.cues.iter().filter(|(time, _)| (time * rate - 1e-6).ceil() as u64 == steps);
        due.try_for_each(|(_, cue)| cue.take(world))
    }
}

impl Driver {
    fn drive(&self, world: &mut World, time: f64) -> Result<(), Error> {
        match self {
            Self::Character { id, walk, height } => {
                // One that has left the world is frozen there.
                if world.body(world.character(*id)?.body())?.motion() == ripplet::Motion::Kinematic {
                    // Rounding between two timed values must not pass the least height.
                    let least = 2.0 * world.character(*id)?.radius();
                    world.change_character(*id, |own| own.height(height.at(time).max(least)))?;
                }
                world.walk(*id, walk.vector_at(time).max(Vec3::splat(-1e3)).min(Vec3::splat(1e3)))
            }
            Self::Vehicle { id, inputs, gear } => {
                let [throttle, brake, handbrake, steering] =
                    inputs.each_ref().map(|input| input.at(time).clamp(-1.0, 1.0));
                let controls = Controls::default().throttle(throttle).steering(steering);
                let controls = controls.brake(brake.max(0.0)).handbrake(handbrake.max(0.0));
                world.drive(*id, gear.map_or(controls, |gear| controls.gear(gear)))
            }
        }
    }
}

impl Cue {
    fn take(&self, world: &mut World) -> Result<(), Error> {
        match *self {
            Self::Jump(id, speed) => world.jump(id, speed),
            Self::Explosion(center, energy) => world.explode(center, energy),
            Self::Cut(id, ref blade, pose) => {
                let view = world.fracture(id)?;
                let chunks = (0..).zip(view.chunks().all());
                let centers: Vec<Vec3> = chunks
                    .map(|(index, chunk)| {
                        view.pose_of(index).unwrap_or(Pose::IDENTITY).to_world(chunk.center)
                    })
                    .collect();
                world.cut(id, |bond, center| {
                    let (from, to) = (
                        centers[bond.chunks.0 as usize],
                        bond.chunks.1.map_or(center, |other| centers[other as usize]),
                    );
                    blade.at(pose).cast_ray(&Ray::segment(from, to)).is_some()
                })
            }
        }
    }
}
