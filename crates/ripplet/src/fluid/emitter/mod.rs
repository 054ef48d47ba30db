//! Emitters, which add a layer of particles each time that their jet has moved on by one.
//!
//! The newest layers are *driven*: they keep the nozzle's velocity, as if their mass were endless. So they push liquid
//! out of the way under water, and a thread of honey hangs from them.

mod description;
mod mouth;

pub use description::Emitter;

use super::particles::Particles;
use super::walls::Walls;
use super::{MAX_PARTICLES, drain};
use crate::error::{FURTHEST, is_within};
use crate::world::State;
use crate::{Aabb, EmitterId, Event, Pose, Vec3};
use ripplet_compute::Real;
use std::ops::Range;

/// An emitter waits while the liquid in its mouth is this many times as dense as at rest.
const CHOKED: f32 = 2.0;

#[derive(Clone)]
pub(super) struct Source {
    pub emitter: Emitter,
    /// Where it may put particles in this step, and how fast.
    pub inflow: Option<(Aabb, f32)>,
    /// Its speed in this substep.
    speed: f32,
    /// How far the jet has yet to go before the next layer, in metres.
    wait: f32,
    /// The ids of the driven layers.
    driven: [Range<u64>; 2],
    /// Particles so far.
    given: u64,
    is_blocked: bool,
}

impl Source {
    fn new(emitter: Emitter) -> Self {
        Self {
            emitter,
            inflow: None,
            speed: 0.0,
            wait: 0.0,
            driven: [0..0, 0..0],
            given: 0,
            is_blocked: false,
        }
    }

    pub fn drives(&self, id: u64) -> bool {
        self.driven.iter().any(|layer| layer.contains(&id))
    }

    pub fn advance(&mut self, h: f32) {
        self.wait -= self.speed * h;
    }

    /// Adds a layer in front of the mouth at `pose`, with no velocity yet.
    fn add_layer(
        &mut self,
        pose: Pose,
        (material, spacing): (u16, f32),
        walls: &Walls,
        particles: &mut Particles,
    ) {
        let (mouth, late, first) = (self.emitter.mouth, (-self.wait).at_most(spacing), particles.next_id);
        let center = -Vec3::Y * (0.5 * spacing + late);
        let half = mouth.half_size().max(Vec3::splat(spacing));
        let is_in_mouth =
            |&&point: &&Vec3| ((pose.to_local(point) - center).abs() - half).max_element() < 0.0;
        let room = 8.0 * half.x * half.y * half.z / (spacing * spacing * spacing);
        let is_choked = particles.positions.iter().filter(is_in_mouth).count() as f32 > CHOKED * room;
        for site in mouth.sites(spacing).map(|site| pose.to_world(center + site)) {
            if is_choked || particles.len() >= MAX_PARTICLES || !is_within(site, FURTHEST) || walls.bury(site)
            {
                self.is_blocked = true;
            } else {
                particles.push(material, site, Vec3::ZERO);
            }
        }
        self.driven = [first..particles.next_id, self.driven[0].clone()];
        (self.given, self.wait) = (self.given + (particles.next_id - first), mouth.pitch(spacing) - late);
    }
}

/// Foresees the emitters' flow in a step of `dt`, gives their carriers the thrust, and wakes the liquid if it must.
pub(crate) fn open_taps(state: &mut State, dt: f32) {
    for index in 0..state.liquid.sources.slots().len() {
        let Some(Source { emitter, .. }) = state.liquid.sources.get(index) else { continue };
        let (time, spacing) = (state.time, state.liquid.spacing);
        let speed = emitter.top_speed(time, time + f64::from(dt));
        let frame = emitter.mount.frame(&state.bodies, 0.0).filter(|_| speed > 0.0);
        let inflow = frame.as_ref().map(|frame| {
            let (center, radius) = (frame.pose.position, emitter.mouth.half_size().length() + 2.0 * spacing);
            let bounds = Aabb { min: center, max: center }.expanded(radius);
            (
                bounds,
                speed
                    + frame.velocity_at(bounds.max).length().at_least(frame.velocity_at(bounds.min).length()),
            )
        });
        if let (Some(frame), Some(Ok(carrier))) =
            (frame, emitter.mount.carrier.map(|id| state.bodies.find(id)))
        {
            let (speed, body) = (emitter.speed_at(time + f64::from(0.5 * dt)), &mut state.bodies[carrier]);
            let density = state.liquid.materials[emitter.fluid.0.index as usize].fluid.density;
            let back = (frame.pose.rotation * emitter.aim()).rotate(Vec3::Y);
            let thrust = back * (density * emitter.mouth.area() * speed * speed);
            if body.is_dynamic() && !state.liquid.sources[index].is_blocked {
                body.applied_force += thrust;
                body.applied_torque += (frame.pose.position - body.center).cross(thrust);
                state.wake_body(carrier);
            }
        }
        let source = &mut state.liquid.sources[index];
        (source.inflow, source.is_blocked) = (inflow, false);
    }
    if state.liquid.inflows().next().is_some() || (state.liquid.rest.is_asleep() && drain::drain(state, 0.0))
    {
        state.wake_liquid();
    }
}

/// Adds the layers that are due `elapsed` seconds into the step, and sets the velocities of the driven ones.
pub(super) fn emit(state: &mut State, walls: &Walls, elapsed: f32) {
    let (liquid, time) = (&mut state.liquid, state.time + f64::from(elapsed));
    for source in liquid.sources.iter_mut() {
        source.speed = source.inflow.map_or(0.0, |_| source.emitter.speed_at(time));
        let Some(frame) = source.emitter.mount.frame(&state.bodies, elapsed).filter(|_| source.speed > 0.0)
        else {
            source.driven = [0..0, 0..0];
            continue;
        };
        let pose = Pose { rotation: frame.pose.rotation * source.emitter.aim(), ..frame.pose };
        if liquid.pace.is_overfull {
            // No pressure could make room in a sealed vessel, so the newest layers go back into the nozzle.
            source.given -= liquid.particles.remove(|_, _, id| source.drives(id)) as u64;
            (source.is_blocked, source.driven, source.speed) = (true, [0..0, 0..0], 0.0);
        } else if source.wait <= 0.0 {
            let fluid = (source.emitter.fluid.0.index as u16, liquid.spacing);
            source.add_layer(pose, fluid, walls, &mut liquid.particles);
        }
        let (Particles { ids, positions, velocities, .. }, jet) =
            (&mut liquid.particles, pose.rotation.rotate(-Vec3::Y) * source.speed);
        for index in (0..ids.len()).filter(|&index| source.drives(ids[index])) {
            velocities[index] = jet + frame.velocity_at(positions[index]);
        }
    }
}

pub(super) fn report_blocked(state: &mut State) {
    let sources = &state.liquid.sources;
    let blocked = sources.entries().filter(|(_, source)| source.is_blocked);
    state.events.extend(blocked.map(|(index, _)| Event::EmitterBlocked(EmitterId(sources.key(index)))));
}
