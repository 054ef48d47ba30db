//! A wheel's state, and where it meets the ground.

use super::description::Settings;
use super::tyre::Pair;
use crate::rigid::{RigidBody, Role};
use crate::surroundings::{Neighbour, Surroundings, TOUCHING};
use crate::world::State;
use crate::{Aabb, BodyId, Motion, Vec3};
use ripplet_compute::{Dispatcher, Real};
use ripplet_geometry::Capsule;
use serde::{Deserialize, Serialize};

/// A surface whose normal has less than this along the suspension is a wall, which only the chassis meets.
const LEAST_UPRIGHT: f32 = 0.3;
/// As a share of the vehicle's mass, and in m/s.
const LITTER: f32 = 0.05;
const LITTER_SPEED: f32 = 1.0;
const MOST_ADVANCES: usize = 8;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct WheelState {
    /// In rad/s and radians; positive as it rolls forward.
    pub spin: f32,
    pub angle: f32,
    /// To the left, in radians.
    pub steering: f32,
    /// Up from its place at rest, in metres.
    pub compression: f32,
    pub ground: Option<BodyId>,
    /// The force on the vehicle along the ground's normal, and along the ground.
    pub load: f32,
    pub traction: Pair,
    pub strain: Pair,
    pub slip: Pair,
}

/// Where a wheel meets the ground. The point is from the vehicle's centre of mass.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub body: u32,
    pub compression: f32,
    pub point: Vec3,
    pub normal: Vec3,
}

/// A light body bears a wheel only by lying on something else. One that tumbles about cannot.
fn is_flying_litter(body: &RigidBody, chassis: &RigidBody) -> bool {
    body.is_dynamic()
        && body.joints == 0
        && body.mass < LITTER * chassis.mass
        && body.velocity.length() > LITTER_SPEED
}

impl Settings {
    /// Casts a ball down the suspension. Each advance goes to the nearest plane round it, so it passes nothing.
    pub fn cast_wheel(
        &self,
        wheel: usize,
        state: &State,
        chassis: usize,
        simd: Dispatcher,
    ) -> Option<Footprint> {
        let (own, radius, travel) = (&state.bodies[chassis], self.wheel_radius, self.travel());
        let (hub, up) =
            (own.rotation.rotate(self.hub(wheel) - own.local_center), own.rotation.rotate(Vec3::Y));
        let region = Aabb::from_points([hub + up * travel, hub - up * travel]).expanded(1.01 * radius);
        Surroundings::with(|around| {
            state.broad_phase.query(
                &Aabb { min: region.min + own.center, max: region.max + own.center },
                |index| {
                    let body = &state.bodies[index as usize];
                    if index as usize != chassis
                        && body.tags.role != Role::Character
                        && !is_flying_litter(body, own)
                        && own.tags.collides_with(&body.tags)
                    {
                        let (pose, is_fixed) = (body.pose_about(own), body.motion == Motion::Fixed);
                        around.add(
                            Neighbour { body: index, shape: body.shape.clone(), pose, is_fixed },
                            &region,
                        );
                    }
                },
            );
            let (mut compression, mut found) = (travel, None);
            for _ in 0..MOST_ADVANCES {
                let ball = Capsule { ends: [hub + up * compression; 2], radius };
                let touches = around.touches(simd, ball, compression + travel);
                let floors = touches.iter().filter(|touch| touch.normal.dot(up) > LEAST_UPRIGHT);
                let drops = floors.map(|touch| (touch.gap / touch.normal.dot(up), touch));
                let (drop, touch) = drops.min_by(|a, b| a.0.total_cmp(&b.0))?;
                compression = (compression - drop).at_most(travel + 0.25 * radius);
                if compression < -travel {
                    return None;
                }
                let (body, point) =
                    (around.neighbours[touch.neighbour].body, hub + up * compression - touch.normal * radius);
                found = Some(Footprint { body, compression, point, normal: touch.normal });
                if drop <= TOUCHING * radius {
                    break;
                }
            }
            found
        })
    }

    /// Ackermann's rule: every wheel's axis passes through one point on the line of the rear axle.
    pub fn steering_of(&self, wheel: usize, steering: f32) -> f32 {
        let slope = libm::tanf((steering * self.max_steering).to_radians());
        if wheel < 2 { libm::atan2f(slope, 1.0 + slope * self.hub(wheel).z / self.wheelbase) } else { 0.0 }
    }
}
