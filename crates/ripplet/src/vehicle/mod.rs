//! Vehicles: a dynamic body on four wheels, each of which is a ball that is cast down its suspension.

mod controls;
mod description;
mod drivetrain;
mod forces;
mod tyre;
mod view;
mod wheel;

pub use controls::Controls;
pub use description::Vehicle;
pub use drivetrain::Drive;
pub use view::{VehicleView, Wheel};

use crate::gpu::Parts;
use crate::handle::Arena;
use crate::rigid::Role;
use crate::snapshot::require;
use crate::surroundings::TOUCHING;
use crate::world::State;
use crate::{BodyId, Error, Vec3, VehicleId, World};
use description::Settings;
use drivetrain::Gearbox;
use forces::Push;
use ripplet_compute::{Dispatcher, Team};
use serde::{Deserialize, Serialize};
use wheel::WheelState;

const BLOCK: usize = 4;
/// The most that a wheel accelerates a body under it, in m/s². More would shoot a stone out from under the tyre.
const HARDEST_KICK: f32 = 200.0;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Car {
    settings: Settings,
    pub body: BodyId,
    controls: Controls,
    gearbox: Gearbox,
    wheels: [WheelState; 4],
    /// Those of the present step, unless it sleeps.
    #[serde(skip)]
    pushes: Option<[Push; 5]>,
}

pub(crate) fn drive_vehicles(team: Team, state: &mut State, dt: f32) {
    let mut cars = std::mem::take(&mut state.vehicles);
    team.for_chunks(cars.slots_mut(), BLOCK, |_, cars| {
        cars.iter_mut().flatten().for_each(|car| car.pushes = car.plan(state, team.simd, dt));
    });
    cars.iter_mut().for_each(|car| car.push(state));
    state.vehicles = cars;
}

impl Car {
    fn plan(&mut self, state: &State, simd: Dispatcher, dt: f32) -> Option<[Push; 5]> {
        let index = state.bodies.find(self.body).ok().filter(|&index| state.bodies[index].is_dynamic())?;
        let footprints = self.cast_wheels(state, index, simd);
        // A sleeper has no contact with the ground that could wake it, so it looks for itself.
        let is_undisturbed = footprints.iter().zip(&self.wheels).all(|(footprint, wheel)| match footprint {
            Some(now) => {
                !state.bodies[now.body as usize].may_move()
                    && (now.compression - wheel.compression).abs()
                        < 5.0 * TOUCHING * self.settings.wheel_radius
            }
            None => wheel.ground.is_none(),
        });
        let sleeps_on = state.bodies[index].rest.is_asleep() && is_undisturbed;
        (!sleeps_on).then(|| self.solve(state, index, footprints, dt))
    }

    fn push(&mut self, state: &mut State) {
        let (Some(pushes), Ok(index)) = (self.pushes.take(), state.bodies.find(self.body)) else { return };
        let is_busy = self.controls.throttle != 0.0 || state.bodies[index].rest.is_asleep();
        let is_moving = !state.bodies[index].is_still(state.bodies[index].velocity.length());
        if is_busy {
            state.wake_body(index);
        }
        for Push { force, arm, ground } in pushes {
            state.bodies[index].load(force, arm);
            let Some(ground) =
                ground.map(|ground| ground as usize).filter(|&ground| state.bodies[ground].is_dynamic())
            else {
                continue;
            };
            if is_busy || is_moving {
                state.wake_body(ground);
            }
            let arm = arm - state.bodies[index].offset_to(&state.bodies[ground]);
            let ground = &mut state.bodies[ground];
            if ground.may_move() {
                ground.load(-force.clamp_length(HARDEST_KICK * ground.mass), arm);
            }
        }
    }

    /// Whether its wheels hold it, on ground that is at rest.
    pub fn is_parked(&self, state: &State) -> bool {
        let mut grounds =
            self.wheels.iter().filter_map(|wheel| state.bodies.find(wheel.ground?).ok()).peekable();
        grounds.peek().is_some() && grounds.all(|ground| !state.bodies[ground].may_move())
    }

    pub fn spins(&self) -> [f32; 4] {
        self.wheels.map(|wheel| wheel.spin)
    }
}

impl State {
    /// Checks the vehicles that a file gave.
    pub fn load_vehicles(&mut self, cars: Arena<Car>) -> Result<(), Error> {
        self.vehicles = cars.build(|car| {
            car.settings.check()?;
            _ = car.controls.check(car.settings.engine.gears.len())?;
            let numbers = |wheel: &WheelState| {
                let WheelState { spin, angle, steering, compression, load, traction, strain, slip, .. } =
                    *wheel;
                [[spin, angle], [steering, compression], [load, car.gearbox.shifting], traction, strain, slip]
            };
            let is_finite = car.wheels.iter().flat_map(numbers).flatten().all(f32::is_finite);
            require(is_finite && car.gearbox.gear as usize <= car.settings.engine.gears.len(), "vehicles")?;
            self.claim_body(car.body, Role::Vehicle).map(|_| car)
        })?;
        Ok(())
    }
}

impl World {
    /// Adds a vehicle.
    ///
    /// ```
    /// # use ripplet::{Body, Controls, Shape, Vehicle, World};
    /// # let mut world = World::new();
    /// world.add_body(Body::fixed(Shape::plane([0.0, 1.0, 0.0])?))?;
    /// let car = world.add_vehicle(Vehicle::new(1500.0))?;
    /// world.drive(car, Controls::default().throttle(1.0).steering(0.1))?;
    /// for _ in 0..120 {
    ///     world.step(1.0 / 60.0)?;
    /// }
    /// assert!(world.vehicle(car)?.speed() > 5.0);
    /// # Ok::<(), ripplet::Error>(())
    /// ```
    pub fn add_vehicle(&mut self, description: Vehicle) -> Result<VehicleId, Error> {
        let (chassis, settings) = description.build()?;
        let chassis = chassis.build_about(settings.center_of_mass)?;
        self.prepare_edit(Parts::RIGID, Parts::RIGID)?;
        let spin = chassis.rotation.rotate(Vec3::X).dot(chassis.velocity) / settings.wheel_radius;
        let body = self.state.insert_body(chassis, Role::Vehicle);
        let gear = settings.engine.choose_gear(1, spin, 0.0);
        let car = Car {
            body,
            controls: Controls::default(),
            gearbox: Gearbox { gear, is_reversed: false, shifting: 0.0, rpm: settings.engine.range()[0] },
            wheels: std::array::from_fn(|wheel| WheelState {
                spin,
                load: settings.preload(wheel),
                ..WheelState::default()
            }),
            settings,
            pushes: None,
        };
        let generation = self.state.next_generation();
        Ok(VehicleId(self.state.vehicles.insert(car, generation)))
    }

    /// Sets a vehicle's controls, until they are set again.
    pub fn drive(&mut self, id: VehicleId, controls: Controls) -> Result<(), Error> {
        let index = self.state.vehicles.find(id)?;
        let car = &mut self.state.vehicles[index];
        let (controls, body) = (controls.check(car.settings.engine.gears.len())?, car.body);
        if std::mem::replace(&mut car.controls, controls) == controls { Ok(()) } else { self.wake(body) }
    }

    /// Removes a vehicle with its chassis. Its handle is stale from now on.
    pub fn remove_vehicle(&mut self, id: VehicleId) -> Result<(), Error> {
        self.remove_body(self.vehicle(id)?.body())
    }
}
