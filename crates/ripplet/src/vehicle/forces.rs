//! Solves the four wheels' forces for one step, against the velocity that the chassis will end it with.
//!
//! The springs, dampers and treads are implicit, so no mass or step makes them ring. The forces then act evenly through the step, beside
//! the chassis's contacts and whatever deformables and liquid do to it.

use super::tyre::{Pair, Rolling, Tread};
use super::wheel::Footprint;
use super::{Car, Controls};
use crate::rigid::RigidBody;
use crate::world::State;
use crate::{BodyId, Quat, Vec3};
use ripplet_compute::{Dispatcher, Real, Sym3};

const ITERATIONS: usize = 6;
/// In kg/m³.
const AIR_DENSITY: f32 = 1.2;
/// Ground with less friction than this takes from the tyres' grip.
const GRIPPY_GROUND: f32 = 0.5;
/// What is added past the end of the travel, in springs and in dampers.
const BUMP_STOP: [f32; 2] = [20.0, 4.0];
/// The speed of compression in m/s past which a damper's force grows no more, as its valves open.
const BLOW_OFF: f32 = 2.0;
/// A surface that is tilted past this cosine is a kerb, whose slope says nothing of what follows.
const KERB: f32 = 0.9;

/// A force on the chassis, at an arm from its centre of mass, and the body that it pushes back on.
#[derive(Clone, Copy, Default)]
pub(super) struct Push {
    pub force: Vec3,
    pub arm: Vec3,
    pub ground: Option<u32>,
}

struct Chassis {
    velocity: Vec3,
    spin: Vec3,
    mobility: Vec3,
    inverse_inertia: Sym3,
}

/// A wheel on the ground. Each triple is along the wheel, across it, and along the suspension.
struct Row {
    footprint: Footprint,
    /// Where its impulses point, and where its velocities are measured.
    axes: [Vec3; 3],
    gauges: [Vec3; 3],
    ground_velocity: Vec3,
    /// Of the chassis and the ground together, and of the ground alone.
    mobility: Vec3,
    ground_mobility: Vec3,
    /// The last step's, which the ground is taken to be in balance with.
    balanced: Vec3,
    impulse: Vec3,
    tread: Tread,
}

impl Row {
    /// Over the ground.
    fn velocity(&self, chassis: &Chassis) -> Vec3 {
        let relative = chassis.velocity + chassis.spin.cross(self.footprint.point) - self.ground_velocity;
        Vec3::from(self.gauges.map(|gauge| gauge.dot(relative)))
            + (self.impulse - self.balanced).scale(self.ground_mobility)
    }

    fn in_world(&self, impulse: Vec3) -> Vec3 {
        self.axes[0] * impulse.x + self.axes[1] * impulse.y + self.axes[2] * impulse.z
    }

    fn set_impulse(&mut self, impulse: Vec3, chassis: &mut Chassis) {
        let change = self.in_world(impulse - self.impulse);
        chassis.velocity += change.scale(chassis.mobility);
        chassis.spin += chassis.inverse_inertia * self.footprint.point.cross(change);
        self.impulse = impulse;
    }
}

impl Car {
    /// Also turns the wheels. The last push is the air's.
    pub(super) fn solve(
        &mut self,
        state: &State,
        index: usize,
        footprints: [Option<Footprint>; 4],
        dt: f32,
    ) -> [Push; 5] {
        let body = &state.bodies[index];
        let drag = 0.5 * AIR_DENSITY * self.settings.drag_area * body.velocity.length();
        let air = body.velocity * -(drag / (1.0 + drag * dt / body.mass));
        let (mobility, inverse_inertia) = (body.mobility(), body.inverse_inertia());
        let mut chassis =
            Chassis { velocity: body.velocity, spin: body.angular_velocity, mobility, inverse_inertia };

        let mut rows = [0, 1, 2, 3].map(|wheel| {
            self.wheels[wheel].steering = self.settings.steering_of(wheel, self.controls.steering);
            footprints[wheel].map(|footprint| self.row(wheel, state, (body, &chassis), footprint, dt))
        });
        let on_ground = rows.iter().flatten().map(|row| row.ground_velocity);
        let ground_velocity = on_ground.clone().sum::<Vec3>() * (on_ground.count() as f32).inverse_or_zero();
        let speed = body.rotation.rotate(Vec3::X).dot(body.velocity - ground_velocity);
        let spins = self.wheels.map(|wheel| wheel.spin);
        let (controls, steadying) = self.steady(speed);
        let mut shafts = self.gearbox.turn(&self.settings, controls, speed, spins, dt);
        let radius = self.settings.wheel_radius;
        for ((shaft, wheel), steadying) in shafts.iter_mut().zip(&self.wheels).zip(steadying) {
            shaft.brake += (self.settings.rolling_resistance + steadying) * wheel.load * radius;
        }
        let rolling = [0, 1, 2, 3].map(|wheel| Rolling::new(shafts[wheel], spins[wheel], radius, dt));

        chassis.velocity += (state.gravity * body.mass + body.applied_force + air).scale(mobility) * dt;
        chassis.spin += inverse_inertia * body.applied_torque * dt;
        rows.iter_mut().flatten().for_each(|row| row.set_impulse(row.balanced, &mut chassis));
        let mut spins = rolling.map(Rolling::freely);
        for iteration in 0..ITERATIONS {
            // Turn about, so that no side is favoured.
            for wheel in if iteration % 2 == 0 { [0, 1, 2, 3] } else { [3, 2, 1, 0] } {
                let ahead = |row: &Row| row.footprint.compression - row.velocity(&chassis).z * dt;
                let opposite = rows[wheel ^ 1].as_ref().map_or(-self.settings.travel(), ahead);
                let Some(row) = &mut rows[wheel] else { continue };
                let normal = self.suspension(wheel, row, row.velocity(&chassis).z, opposite, dt);
                row.set_impulse(Vec3 { z: normal, ..row.impulse }, &mut chassis);
                let free = row.velocity(&chassis) - row.impulse.scale(row.mobility);
                let ([x, y], spin) = row.tread.roll(
                    rolling[wheel],
                    [free.x, free.y],
                    [row.mobility.x, row.mobility.y],
                    normal,
                );
                row.set_impulse(Vec3 { x, y, z: normal }, &mut chassis);
                spins[wheel] = spin;
            }
        }

        let mut pushes = [Push { force: air, ..Push::default() }; 5];
        for (number, (wheel, row)) in self.wheels.iter_mut().zip(&rows).enumerate() {
            let force = row.as_ref().map_or(Vec3::ZERO, |row| row.impulse / dt);
            wheel.angle = (wheel.angle + spins[number] * dt) % std::f32::consts::TAU;
            (wheel.spin, wheel.load, wheel.traction) = (spins[number], force.z, [force.x, force.y]);
            wheel.compression =
                footprints[number].map_or(-self.settings.travel(), |footprint| footprint.compression);
            wheel.ground =
                footprints[number].map(|footprint| BodyId(state.bodies.key(footprint.body as usize)));
            if row.is_none() {
                (wheel.strain, wheel.slip) = Default::default();
            }
            pushes[number] = row.as_ref().map_or(Push::default(), |row| Push {
                force: row.in_world(force),
                arm: row.footprint.point,
                ground: Some(row.footprint.body),
            });
        }
        pushes
    }

    /// Stability control. As the tail slides past its grip, it eases the throttle and brakes the outer front wheel. It returns the
    /// controls, and each wheel's braking force over its load.
    fn steady(&self, speed: f32) -> (Controls, [f32; 4]) {
        let (settings, sideways) = (&self.settings, 0.5 * (self.wheels[2].slip[1] + self.wheels[3].slip[1]));
        let is_on =
            settings.stability_control && self.controls.handbrake == 0.0 && speed > settings.wheelbase;
        let grip = speed * settings.friction / settings.slip_stiffness[1];
        let effort = (sideways.abs() * grip.inverse_or_zero() - 1.0).positive_part().at_most(1.0).only(is_on);
        let mut brakes = [0.0; 4];
        brakes[usize::from(sideways > 0.0)] = effort * settings.friction;
        (self.controls.throttle(self.controls.throttle * (1.0 - effort)), brakes)
    }

    fn row(
        &mut self,
        number: usize,
        state: &State,
        (body, chassis): (&RigidBody, &Chassis),
        footprint: Footprint,
        dt: f32,
    ) -> Row {
        let (settings, wheel, Footprint { point, normal, .. }) =
            (&self.settings, &mut self.wheels[number], footprint);
        // Forces that point as the wheel does in the middle of the step neither add energy in a turn nor take it.
        let rotation = body.rotation.turned(body.angular_velocity * (0.5 * dt));
        let axle = (rotation * Quat::from_axis_angle(Vec3::Y, wheel.steering)).rotate(Vec3::Z);
        let (along, up) = (normal.cross(axle).normalize_or_zero(), body.rotation.rotate(Vec3::Y));
        let axes = [along, along.cross(normal), normal];

        // A light body is taken to lie on something else, as a brick on the road does.
        let ground = &state.bodies[footprint.body as usize];
        let freedom = if ground.is_dynamic() { (4.0 * ground.mass / body.mass).at_most(1.0) } else { 1.0 };
        let arm = point - body.offset_to(ground);
        // All four wheels may stand on it.
        let ground_mobility =
            Vec3::from(axes.map(|axis| 4.0 * freedom * freedom * ground.mobility_along(arm, axis)));
        let mut row = Row {
            footprint,
            axes,
            gauges: [axes[0], axes[1], if normal.dot(up) > KERB { normal } else { up }],
            ground_velocity: ground.velocity_at(arm) * freedom,
            mobility: Vec3::from(axes.map(|axis| body.mobility_along(point, axis))) + ground_mobility,
            ground_mobility,
            balanced: Vec3::ZERO,
            impulse: Vec3::ZERO,
            tread: Tread::default(),
        };
        let velocity = row.velocity(chassis);
        let friction = settings.friction * (ground.traits.friction / GRIPPY_GROUND).at_most(1.0);
        let rubber = [settings.slip_stiffness[number / 2], friction, settings.wheel_radius];
        let slip: Pair = [velocity.x - wheel.spin * settings.wheel_radius, velocity.y];
        (row.tread, wheel.slip) = (Tread::new(&mut wheel.strain, slip, velocity.x, rubber, dt), slip);
        // Ground that turns will have another velocity by the end of the step.
        row.ground_velocity +=
            ground.angular_velocity.cross(ground.angular_velocity.cross(arm)) * (freedom * dt);
        row.balanced = Vec3::from([wheel.traction[0], wheel.traction[1], wheel.load]) * dt;
        row
    }

    /// The normal impulse of a wheel whose hub `leaves` the ground at that speed, with its present impulse. `opposite` is the
    /// compression that the other end of its anti-roll bar will have.
    fn suspension(&self, wheel: usize, row: &Row, leaves: f32, opposite: f32, dt: f32) -> f32 {
        let (settings, compression) = (&self.settings, row.footprint.compression);
        let (spring, bar, travel) = (settings.spring(), settings.anti_roll()[wheel / 2], settings.travel());
        let is_at_end = compression - leaves * dt > travel;
        let (stop, damper) = (
            (BUMP_STOP[0] * spring).only(is_at_end),
            settings.damper() * (1.0 + BUMP_STOP[1].only(compression > travel)),
        );
        let at_rest = settings.preload(wheel)
            + spring * compression
            + bar * (compression - opposite)
            + stop * (compression - travel);
        let rate = (spring + bar + stop) * dt + damper / (-leaves / BLOW_OFF).at_least(1.0);
        let free = leaves - row.impulse.z * row.mobility.z;
        ((at_rest - rate * free) * dt / (1.0 + rate * dt * row.mobility.z)).positive_part()
    }

    pub(super) fn cast_wheels(
        &self,
        state: &State,
        chassis: usize,
        simd: Dispatcher,
    ) -> [Option<Footprint>; 4] {
        [0, 1, 2, 3].map(|wheel| self.settings.cast_wheel(wheel, state, chassis, simd))
    }
}
