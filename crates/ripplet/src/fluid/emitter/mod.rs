//! Emitters, which add a layer of particles each time that their jet has moved on by one.
//!
//! The newest layers are *driven*: they keep the nozzle's velocity, as if their mass were endless. So they push liquid
//! out of the way under water, and a thread of honey hangs from them.

mod description;
#[cfg(feature = "gpu")]
pub(super) mod device;
mod mouth;

pub use description::Emitter;

use super::mount::{Frame, Mount};
use super::particles::Particles;
use super::stored::MOST_COUNTED;
use super::walls::Walls;
use super::{MAX_PARTICLES, drain};
use crate::error::{FURTHEST, is_within};
use crate::handle::Arena;
use crate::rigid::RigidBody;
use crate::snapshot::{require, require_pose};
use crate::solver::Solids;
use crate::world::State;
use crate::{Aabb, EmitterId, Error, Event, Pose, Vec3};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};
use std::ops::Range;

ripplet_compute::shader!(parts[device::SHADER]);

/// An emitter waits while the liquid in its mouth is this many times as dense as at rest.
const CHOKED: f32 = 2.0;
/// A layer is driven until it is so many spacings from the mouth, or within so many of a wall ahead.
const DRIVEN_LENGTH: f32 = 3.0;
const LEEWAY: f32 = 2.5;
/// A wall within this part of a spacing is the one that the mouth is set in.
const FLUSH: f32 = 0.02;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Layer {
    ids: Range<u64>,
    /// How far it is yet to be driven, in metres.
    run: f32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Source {
    pub emitter: Emitter,
    /// Where it may put particles in this step, and how fast.
    pub inflow: Option<(Aabb, f32)>,
    /// Its speed in this substep.
    speed: f32,
    /// How far the jet has yet to go before the next layer, in metres.
    wait: f32,
    /// The newest two.
    layers: [Layer; 2],
    /// The particles whose recoil the carrier has yet to take, and the sum of their speeds.
    recoil: [f32; 2],
    /// Particles so far.
    given: u64,
    is_blocked: bool,
}

/// A point that must be in no body, and a segment on which to look for a wall.
#[derive(Clone, Copy)]
struct Trial {
    point: Vec3,
    ends: [Vec3; 2],
}

/// Whether a point of the mouth's frame is in a box whose centre is so far `ahead`.
fn is_in_box(point: Vec3, ahead: f32, half: Vec3) -> bool {
    ((point + Vec3::Y * ahead).abs() - half).max_element() < 0.0
}

impl Source {
    /// Sets its speed for a substep. If it runs, returns its mount, the pose of its mouth and its velocity past that.
    fn aim(&mut self, bodies: &Arena<RigidBody>, time: f64, elapsed: f32) -> Option<(Frame, Pose, Vec3)> {
        self.speed = self.inflow.map_or(0.0, |_| self.emitter.speed_at(time));
        let Some(frame) = self.emitter.mount.frame(bodies, elapsed).filter(|_| self.speed > 0.0) else {
            self.layers = Default::default();
            return None;
        };
        let pose = Pose { rotation: frame.pose.rotation * self.emitter.aim(), ..frame.pose };
        Some((frame, pose, pose.rotation.rotate(-Vec3::Y) * self.speed))
    }

    /// Checks one from a file. Its carrier may be gone, and its last bits must stay.
    pub fn checked(self, state: &State) -> Result<Self, Error> {
        let mut unmounted = self.emitter.clone();
        unmounted.mount = Mount::AT_ORIGIN;
        let direction = unmounted.checked(state)?.direction;
        require_pose(self.emitter.mount.pose)?;
        let is_aimed = (direction - self.emitter.direction).length() < 1e-3;
        let is_ordered = self.layers.iter().all(|layer| layer.ids.start <= layer.ids.end);
        require(is_aimed && is_ordered && self.wait.is_finite() && self.given < MOST_COUNTED, "emitter")?;
        Ok(self)
    }

    fn new(emitter: Emitter) -> Self {
        Self {
            emitter,
            inflow: None,
            speed: 0.0,
            wait: 0.0,
            layers: Default::default(),
            recoil: [0.0; 2],
            given: 0,
            is_blocked: false,
        }
    }

    pub fn drives(&self, id: u64) -> bool {
        self.layers.iter().any(|layer| layer.run > 0.0 && layer.ids.contains(&id))
    }

    pub fn advance(&mut self, h: f32) {
        self.wait -= self.speed * h;
        self.layers.iter_mut().for_each(|layer| layer.run -= self.speed * h);
    }

    /// Half the size of the box in front of the mouth.
    fn throat(&self, spacing: f32) -> Vec3 {
        self.emitter.mouth.half_size().max(Vec3::splat(spacing))
    }

    /// No pressure could make room in a sealed vessel, so the jet stops, and what is in its throat is taken back.
    fn shut(&mut self) {
        (self.is_blocked, self.layers, self.speed) = (true, Default::default(), 0.0);
    }

    fn take_back(&mut self, pose: Pose, (material, spacing): (u16, f32), particles: &mut Particles) {
        let half = self.throat(spacing);
        self.shut();
        particles.remove(|all, index| {
            let is_near = is_in_box(pose.to_local(all.positions[index]), spacing, half);
            let is_taken = is_near && all.materials[index] == material && self.given > 0;
            self.given -= u64::from(is_taken);
            is_taken
        });
    }

    /// How far in front of the mouth the next layer goes.
    fn ahead(&self, spacing: f32) -> f32 {
        0.5 * spacing + (-self.wait).at_most(spacing)
    }

    /// What the next layer must know of the walls: at each of its sites, and then along the middle of the jet.
    fn trials(&self, pose: Pose, spacing: f32) -> impl Iterator<Item = Trial> + use<> {
        let ahead = self.ahead(spacing);
        let trial = move |site: Vec3, length: f32| Trial {
            point: pose.to_world(-Vec3::Y * ahead + site),
            ends: [FLUSH * spacing, length].map(|out| pose.to_world(site - Vec3::Y * out)),
        };
        let sites = self.emitter.mouth.sites(spacing).map(move |site| trial(site, ahead + FLUSH * spacing));
        sites.chain([trial(Vec3::ZERO, (DRIVEN_LENGTH + LEEWAY) * spacing)])
    }

    /// Adds a layer in front of the mouth. So many particles are in the throat, and `elsewhere` more than in `particles`. Each of
    /// the `findings` is a trial's point, whether that is buried, and how far along its ends a wall is.
    fn add_layer(
        &mut self,
        (material, spacing): (u16, f32),
        [in_throat, elsewhere]: [usize; 2],
        mut findings: impl Iterator<Item = (Vec3, bool, Option<f32>)>,
        jet: impl Fn(Vec3) -> Vec3,
        particles: &mut Particles,
    ) {
        let (mouth, late, first) = (self.emitter.mouth, (-self.wait).at_most(spacing), particles.next_id);
        let half = self.throat(spacing);
        let room = 8.0 * half.x * half.y * half.z / (spacing * spacing * spacing);
        let is_choked = in_throat as f32 > CHOKED * room;
        for (point, is_buried, wall) in findings.by_ref().take(mouth.count(spacing) as usize) {
            let has_no_room =
                is_choked || elsewhere + particles.len() >= MAX_PARTICLES || !is_within(point, FURTHEST);
            if has_no_room || is_buried || wall.is_some() {
                self.is_blocked = true;
            } else {
                particles.push(material, point, jet(point));
            }
        }
        let free_run =
            findings.next().and_then(|finding| finding.2).unwrap_or((DRIVEN_LENGTH + LEEWAY) * spacing);
        let run = free_run - LEEWAY * spacing - self.ahead(spacing);
        self.layers = [Layer { ids: first..particles.next_id, run }, self.layers[0].clone()];
        let count = (particles.next_id - first) as f32;
        self.recoil = [self.recoil[0] + count, self.recoil[1] + count * self.speed];
        (self.given, self.wait) = (self.given + (particles.next_id - first), mouth.pitch(spacing) - late);
    }
}

/// Foresees the emitters' flow in a step of `dt`, gives their carriers the recoil of the last, and wakes the liquid if it must.
pub(crate) fn open_taps(state: &mut State, dt: f32) {
    for index in 0..state.liquid.sources.slots().len() {
        let Some(Source { emitter, .. }) = state.liquid.sources.get(index) else { continue };
        let (time, spacing) = (state.time, state.liquid.spacing);
        let speed = emitter.top_speed(time, time + f64::from(dt));
        let frame = emitter.mount.frame(&state.bodies, 0.0);
        let inflow = frame.as_ref().filter(|_| speed > 0.0).map(|frame| {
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
            let (body, [count, speeds]) = (&mut state.bodies[carrier], state.liquid.sources[index].recoil);
            if body.is_dynamic() && count > 0.0 {
                let mass = state.liquid.materials[emitter.fluid.0.index as usize].mass;
                let (arm, back) = (
                    frame.pose.position - body.center,
                    (frame.pose.rotation * emitter.aim()).rotate(Vec3::Y),
                );
                // The liquid had to gain the mouth's speed round the centre too. That drag is implicit, for a light carrier's sake.
                let swing = body.angular_velocity.cross(arm);
                let lever = body.rotation.inverse().rotate(arm.cross(swing.normalize_or_zero()));
                let give = 1.0 / body.mass + lever.dot(body.local_inverse_inertia * lever);
                let drag = swing * (count / (1.0 + count * mass * give));
                let force = (back * speeds - drag) * (mass / dt);
                body.applied_force += force;
                body.applied_torque += arm.cross(force);
                state.wake_body(carrier);
            }
        }
        let source = &mut state.liquid.sources[index];
        (source.inflow, source.is_blocked, source.recoil) = (inflow, false, [0.0; 2]);
    }
    if state.liquid.inflows().next().is_some() || (state.liquid.rest.is_asleep() && drain::drain(state, 0.0))
    {
        state.wake_liquid();
    }
}

/// Adds the layers that are due `elapsed` seconds into the step, and sets the velocities of the driven ones.
pub(super) fn emit(state: &mut State, (walls, solids): (&Walls, &Solids), elapsed: f32) {
    let (liquid, time) = (&mut state.liquid, state.time + f64::from(elapsed));
    for source in liquid.sources.iter_mut() {
        let Some((frame, pose, outward)) = source.aim(&state.bodies, time, elapsed) else { continue };
        let jet = |point: Vec3| outward + frame.velocity_at(point);
        let fluid = (source.emitter.fluid.0.index as u16, liquid.spacing);
        if liquid.pace.is_overfull {
            source.take_back(pose, fluid, &mut liquid.particles);
        } else if source.wait <= 0.0 {
            let (ahead, half) = (source.ahead(liquid.spacing), source.throat(liquid.spacing));
            let in_throat = liquid
                .particles
                .positions
                .iter()
                .filter(|&&point| is_in_box(pose.to_local(point), ahead, half))
                .count();
            let find = |Trial { point, ends }| (point, walls.bury(point), walls.first_crossing(solids, ends));
            source.add_layer(
                fluid,
                [in_throat, 0],
                source.trials(pose, liquid.spacing).map(find),
                jet,
                &mut liquid.particles,
            );
        }
        let Particles { ids, positions, velocities, .. } = &mut liquid.particles;
        for index in (0..ids.len()).filter(|&index| source.drives(ids[index])) {
            velocities[index] = jet(positions[index]);
        }
    }
}

pub(super) fn report_blocked(state: &mut State) {
    let sources = &state.liquid.sources;
    let blocked = sources.entries().filter(|(_, source)| source.is_blocked);
    state.events.extend(blocked.map(|(index, _)| Event::EmitterBlocked(EmitterId(sources.key(index)))));
}
