//! What a character does to dynamic bodies: it pushes those in its way, slows those that shove it, and weighs on the one under it.

use super::Walker;
use super::edit::FASTEST_WALK;
use super::mover::level;
use super::stride::{Hit, Stride};
use crate::error::FASTEST;
use crate::world::State;
use crate::{BodyId, Vec3};
use ripplet_compute::Real;

impl Walker {
    /// Each gets the force that would bring it to the speed of the walk, as far as its share of the bound goes. The force is level
    /// and at the height of its centre of mass, as hands would push it.
    pub(super) fn push_bodies(&self, state: &mut State, stride: &Stride, feet: Vec3, dt: f32) {
        let is_pushed = |hit: &Hit, state: &State| {
            state.bodies[hit.body as usize].is_dynamic()
                && hit.normal.dot(self.walk) < 0.0
                && stride.footing.is_none_or(|footing| footing.body.0.index != hit.body)
        };
        let count = stride.hits.iter().filter(|hit| is_pushed(hit, state)).count();
        for hit in &stride.hits {
            if !is_pushed(hit, state) {
                continue;
            }
            let body = &mut state.bodies[hit.body as usize];
            let (direction, arm) =
                (-level(hit.normal).normalize_or_zero(), level(feet + hit.point - body.center));
            let lag = direction.dot(self.walk + level(self.velocity) - body.velocity_at(arm));
            let needed = lag.positive_part() * body.mobility_along(arm, direction).inverse_or_zero() / dt;
            let force = direction * needed.at_most(self.settings.push_force / count as f32);
            body.load(force, arm);
            state.wake_body(hit.body as usize);
            let ground = stride.footing.and_then(|footing| state.bodies.find(footing.body).ok());
            if let Some(ground) = ground.filter(|&ground| state.bodies[ground].is_dynamic()) {
                state.wake_body(ground);
                let ground = &mut state.bodies[ground];
                ground.load(-force, feet - ground.center);
            }
        }
    }

    /// A body that shoves it pays for the speed that it gains, as in a collision with no bounce.
    pub(super) fn resist(&mut self, state: &mut State, stride: &Stride, feet: Vec3) {
        let shoved = stride.shoved.unwrap_or(0.0).at_most(FASTEST_WALK);
        let gain = shoved - std::mem::replace(&mut self.shoved, shoved);
        if let Some(hit) = stride.hits.first().filter(|_| gain > 0.0) {
            let body = &mut state.bodies[hit.body as usize];
            let arm = level(feet + hit.point - body.center);
            let mass = 1.0 / (1.0 / self.settings.mass + body.mobility_along(arm, hit.normal));
            body.kick(hit.normal * -(mass * gain), arm);
        }
    }

    /// Its mass and the ground's meet without a bounce in every step. So a raft bears its whole weight, a landing is a blow, and a
    /// plank that falls away under it is not thrown down faster than it falls.
    pub(super) fn weigh_on_ground(
        &mut self,
        state: &mut State,
        stride: &Stride,
        feet: Vec3,
        last: Option<BodyId>,
        dt: f32,
    ) {
        let is_moving = self.walk != Vec3::ZERO || stride.footing.map(|footing| footing.body) != last;
        let left = last.and_then(|body| state.bodies.find(body).ok());
        left.filter(|_| is_moving).into_iter().for_each(|body| state.wake_body(body));
        let Some(footing) = stride.footing else { return };
        let Ok(index) = state.bodies.find(footing.body) else { return };
        if Some(footing.body) != last {
            self.sinking = self.velocity.y;
            state.wake_body(index);
        }
        let body = &mut state.bodies[index];
        if body.is_dynamic() && body.may_move() {
            let arm = feet + stride.motion + footing.point - body.center;
            let (mass, falling) = (self.settings.mass, self.sinking + state.gravity.y * dt);
            let closing = body.velocity_at(arm).y - falling;
            let impulse = closing / (1.0 / mass + body.mobility_along(arm, Vec3::Y));
            self.sinking = (falling + impulse / mass).at_least(-FASTEST).at_most(FASTEST);
            body.load(-Vec3::Y * (impulse.positive_part() / dt), arm);
        }
    }
}
