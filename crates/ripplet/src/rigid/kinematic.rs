//! Bodies that are moved by a velocity or a target, and not by forces.

use super::RigidBody;
use super::body::Steering;
use super::description::CHECK;
use crate::world::State;
use crate::{BodyId, Error, Event, Motion, Pose, Quat, Vec3, World};
use ripplet_compute::Real;

impl World {
    /// Moves a kinematic body steadily to `target` during the next step, pushing and carrying what it
    /// touches. It then stops, unless it is given another.
    pub fn move_to(&mut self, id: BodyId, target: impl Into<Pose>) -> Result<(), Error> {
        let (index, Pose { position, rotation }) = (self.prepare_push(id)?, target.into());
        let (body, target) = (&mut self.state.bodies[index], CHECK.pose(position, rotation)?);
        if body.motion != Motion::Kinematic {
            return CHECK.refuse("motion", "must be kinematic for the body to have a target");
        }
        let is_there = (target.position - body.center).length_squared() == 0.0
            && turn_to(body, target.rotation) == Vec3::ZERO;
        body.steering = if is_there { Steering::Arrived } else { Steering::Towards(target) };
        self.state.set_going(index);
        Ok(())
    }
}

/// The shortest turn to `target`, as its axis times its angle.
fn turn_to(body: &RigidBody, target: Quat) -> Vec3 {
    if target == body.rotation {
        return Vec3::ZERO;
    }
    let turn = target * body.rotation.inverse();
    let angle = 2.0 * turn.xyz.length().angle(turn.w.abs());
    turn.xyz.normalize_or_zero() * if turn.w < 0.0 { -angle } else { angle }
}

impl RigidBody {
    /// Sets the velocity that takes a kinematic body to its target in `dt`.
    fn steer(&mut self, dt: f32) {
        match self.steering {
            Steering::Off => {}
            Steering::Towards(target) => {
                self.velocity = (target.position - self.center) / dt;
                self.angular_velocity = turn_to(self, target.rotation) / dt;
            }
            Steering::Arrived => {
                (self.velocity, self.angular_velocity, self.steering) =
                    (Vec3::ZERO, Vec3::ZERO, Steering::Off)
            }
        }
    }
}

pub(crate) fn steer_kinematic_bodies(state: &mut State, dt: f32) {
    state.activity.kinematic.tidy();
    state.activity.kinematic.listed().iter().for_each(|&index| state.bodies[index as usize].steer(dt));
}

pub(crate) fn move_kinematic_bodies(state: &mut State, dt: f32) {
    // One that has changed its shape during the step is listed again.
    state.activity.kinematic.tidy();
    for place in 0..state.activity.kinematic.listed().len() {
        let index = state.activity.kinematic.listed()[place] as usize;
        let body = &mut state.bodies[index];

        let spin = body.angular_velocity.length();
        let turn = if spin > 1e-9 {
            Quat::from_axis_angle(body.angular_velocity, spin * dt)
        } else {
            Quat::IDENTITY
        };
        let rotation = body.rotation;
        body.advance(body.velocity * dt, turn);
        if let Steering::Towards(target) = body.steering {
            (body.center, body.remainder, body.rotation) = (target.position, Vec3::ZERO, target.rotation);
            body.steering = Steering::Arrived;
        } else if spin == 0.0 {
            body.rotation = rotation;
        }
        if body.motion == Motion::Fixed {
            state.events.push(Event::BodyFrozen(BodyId(state.bodies.key(index))));
        }
        if !state.bodies[index].may_move() {
            state.activity.forget_body(index);
            state.contacts.rematch();
        }
    }
}
