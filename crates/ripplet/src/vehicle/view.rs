//! Reading a vehicle.

use super::Car;
use crate::rigid::RigidBody;
use crate::{BodyId, Error, Pose, Quat, Vec3, VehicleId, World};

/// A vehicle as it is now.
#[derive(Clone, Copy)]
pub struct VehicleView<'a> {
    car: &'a Car,
    chassis: &'a RigidBody,
}

/// One wheel. Its forces are those of the last step, and each pair is along the wheel and to its right.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wheel {
    /// Its hub, in the world. It turns about its z axis.
    pub pose: Pose,
    /// In metres.
    pub radius: f32,
    /// Forward, in rad/s.
    pub spin: f32,
    /// To the left, in radians.
    pub steering: f32,
    /// How far it is above its place at rest, in metres.
    pub compression: f32,
    /// What it is on.
    pub ground: Option<BodyId>,
    /// The ground's force along its normal, in newtons.
    pub load: f32,
    /// The ground's force along itself, in newtons.
    pub traction: [f32; 2],
    /// The velocity of its tread over the ground, in m/s.
    pub slip: [f32; 2],
}

impl std::fmt::Debug for VehicleView<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("VehicleView").field("speed", &self.speed()).finish_non_exhaustive()
    }
}

impl VehicleView<'_> {
    /// Its chassis, which is a body like any other: it can be pushed, moved and joined.
    pub fn body(&self) -> BodyId {
        self.car.body
    }

    /// Along its own x axis, in m/s.
    pub fn speed(&self) -> f32 {
        self.chassis.rotation.rotate(Vec3::X).dot(self.chassis.velocity)
    }

    /// From 1; 0 in neutral, and negative in reverse.
    pub fn gear(&self) -> i32 {
        self.car.gearbox.gear as i32 * if self.car.gearbox.is_reversed { -1 } else { 1 }
    }

    /// The engine's speed, in turns a minute.
    pub fn rpm(&self) -> f32 {
        self.car.gearbox.rpm
    }

    /// Front left, front right, rear left and rear right.
    pub fn wheels(&self) -> [Wheel; 4] {
        std::array::from_fn(|number| {
            let (wheel, settings) = (self.car.wheels[number], &self.car.settings);
            let rotation =
                Quat::from_axis_angle(Vec3::Y, wheel.steering) * Quat::from_axis_angle(Vec3::Z, -wheel.angle);
            Wheel {
                pose: self.chassis.pose()
                    * Pose { position: settings.hub(number) + Vec3::Y * wheel.compression, rotation },
                radius: settings.wheel_radius,
                spin: wheel.spin,
                steering: wheel.steering,
                compression: wheel.compression,
                ground: wheel.ground,
                load: wheel.load,
                traction: wheel.traction,
                slip: wheel.slip,
            }
        })
    }
}

impl World {
    /// One vehicle.
    pub fn vehicle(&self, id: VehicleId) -> Result<VehicleView<'_>, Error> {
        let car = &self.state.vehicles[self.state.vehicles.find(id)?];
        Ok(VehicleView { car, chassis: &self.state.bodies[self.state.bodies.find(car.body)?] })
    }

    /// Every vehicle, in the order of adding until one is removed.
    pub fn vehicles(&self) -> impl Iterator<Item = (VehicleId, VehicleView<'_>)> {
        let all = &self.state.vehicles;
        let ids = all.entries().map(|(index, _)| VehicleId(all.key(index)));
        ids.filter_map(|id| Some((id, self.vehicle(id).ok()?)))
    }
}
