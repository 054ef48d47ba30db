//! Runs layers of state machines.

use crate::error::{Result, require};
use crate::motion::parameter;
use crate::root::Root;
use crate::transform::{dot, inverse_or_zero};
use crate::{Layer, Motion, Pose, Posture, Quat, Skeleton, Transform, Vec3};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};

/// A fade may be cut short by another, and that by another. Past so many states, the oldest is dropped.
const MOST_FADES: usize = 4;

/// Turns parameters into postures. It never changes, so any number of figures can share one, each with its own [`Playback`].
#[derive(Clone, Debug)]
pub struct Controller {
    skeleton: Skeleton,
    layers: Vec<Layer>,
    root: Option<Root>,
}

/// How far one figure has come in a [`Controller`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playback {
    /// For each layer, the state that it is in, after those that are fading out.
    layers: Vec<Vec<Playing>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Playing {
    state: usize,
    /// From 0 to 1.
    phase: f32,
    has_ended: bool,
    /// The transition that led to it, and the seconds since.
    transition: Option<usize>,
    age: f32,
}

/// Memory for [`Controller::pose`], which any number of figures can use in turn.
#[derive(Clone, Debug, Default)]
pub struct Workspace([Posture; 4]);

impl Playback {
    /// The state that a layer is in, or is fading to.
    pub fn state(&self, layer: usize) -> Option<usize> {
        Some(self.layers.get(layer)?.last()?.state)
    }
}

impl Playing {
    /// How much it covers those before it.
    fn fade(&self, layer: &Layer) -> f32 {
        let way =
            self.transition.and_then(|way| layer.transitions.get(way)).filter(|way| self.age < way.duration);
        way.map_or(1.0, |way| way.easing.at(self.age / way.duration))
    }
}

impl Controller {
    /// With a `root` joint, postures stay on the spot, and [`Self::advance`] gives their travel.
    pub fn new(skeleton: Skeleton, layers: Vec<Layer>, root: Option<usize>) -> Result<Self> {
        let joints = skeleton.joints().len();
        layers.iter().enumerate().try_for_each(|(number, layer)| layer.check(number, joints))?;
        require(root.is_none_or(|root| root < joints), || {
            format!("the root is not one of the {joints} joints")
        })?;
        Ok(Self { root: root.map(|joint| Root::new(&skeleton, joint)), skeleton, layers })
    }

    /// What it poses.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// At the start of each layer's first state.
    pub fn start(&self) -> Playback {
        let mut layers = vec![Vec::new(); self.layers.len()];
        layers.iter_mut().for_each(|playing| playing.reserve(MOST_FADES + 1));
        layers.iter_mut().for_each(|playing| playing.push(Playing::default()));
        Playback { layers }
    }

    /// Takes any transitions that apply, and goes on by `dt` seconds. It returns the root's travel, in the figure's own frame.
    pub fn advance(&self, playback: &mut Playback, parameters: &[f32], dt: f32) -> Pose {
        let (dt, mut travel) = (if dt.is_finite() { dt.at_least(0.0) } else { 0.0 }, Transform::IDENTITY);
        for (layer, playing) in self.layers.iter().zip(&mut playback.layers) {
            playing.retain(|playing| playing.state < layer.states.len());
            take_transition(layer, playing, parameters);
            let own = self.run(layer, playing, parameters, dt);
            if let Some(root) = self.root.as_ref().filter(|_| !layer.is_additive) {
                travel = travel.towards(
                    own,
                    weight_of(layer, parameters) * layer.mask.as_ref().map_or(1.0, |mask| mask[root.joint]),
                );
            }
        }
        Pose { position: travel.translation, rotation: travel.rotation }
    }

    /// Returns the layer's own travel.
    fn run(&self, layer: &Layer, all: &mut Vec<Playing>, parameters: &[f32], dt: f32) -> Transform {
        // Cycles in a second. Synchronised states share the mean of theirs.
        let mut rates = [0.0; MOST_FADES + 1];
        for (index, playing) in all.iter().enumerate().take(rates.len()) {
            let state = &layer.states[playing.state];
            rates[index] = state.speed * inverse_or_zero(state.motion.duration(parameters));
            if index > 0
                && playing
                    .transition
                    .and_then(|way| layer.transitions.get(way))
                    .is_some_and(|way| way.is_synchronised)
            {
                let (before, own) = (rates[index - 1], rates[index]);
                rates[index - 1..=index].fill(before + (own - before) * playing.fade(layer));
            }
        }
        let mut travel = Transform::IDENTITY;
        for (playing, rate) in all.iter_mut().zip(rates) {
            let (state, reached) = (&layer.states[playing.state], playing.phase + rate * dt);
            let phases = [playing.phase, if state.loops { reached } else { reached.at_most(1.0) }];
            playing.phase =
                if state.loops && reached.is_finite() { reached.fract() } else { phases[1].at_most(1.0) };
            (playing.has_ended, playing.age) =
                (playing.has_ended || reached >= 1.0 || rate == 0.0, playing.age + dt);
            if let Some(root) = &self.root {
                let (mut own, mut sum) = (Transform::IDENTITY, 0.0);
                state.motion.weigh(parameters, |clip, weight| {
                    sum += weight;
                    own = own.towards(root.travel(clip, phases).into(), weight * inverse_or_zero(sum));
                });
                travel = travel.towards(own, playing.fade(layer));
            }
        }
        all.drain(..all.iter().rposition(|playing| playing.fade(layer) == 1.0).unwrap_or(0));
        travel
    }

    /// Sets all of a posture.
    pub fn pose(
        &self,
        playback: &Playback,
        parameters: &[f32],
        workspace: &mut Workspace,
        posture: &mut Posture,
    ) {
        let [layered, own, start, sample] = &mut workspace.0;
        posture.set(self.skeleton.rest());
        for (number, (layer, all)) in self.layers.iter().zip(&playback.layers).enumerate() {
            let weight = weight_of(layer, parameters);
            let states =
                all.iter().filter_map(|playing| Some((playing, &layer.states.get(playing.state)?.motion)));
            for (index, (playing, motion)) in states.enumerate().filter(|_| weight > 0.0) {
                self.mix(motion, parameters, playing.phase, sample, own);
                if layer.is_additive {
                    self.mix(motion, parameters, 0.0, sample, start);
                    own.combine(start, |own, start| difference(start, own), |own, start| own - start);
                }
                if index == 0 {
                    std::mem::swap(layered, own)
                } else {
                    layered.blend(own, playing.fade(layer))
                }
            }
            if number == 0 && weight == 1.0 && layer.mask.is_none() && !layer.is_additive && !all.is_empty() {
                posture.set(layered);
            } else if weight > 0.0 {
                apply(layer, weight, layered, posture);
            }
        }
    }

    /// The weighted sum of its clips, which does not depend on their order.
    fn mix(&self, motion: &Motion, parameters: &[f32], phase: f32, sample: &mut Posture, sum: &mut Posture) {
        let mut count = 0;
        motion.weigh(parameters, |clip, weight| {
            sample.set(self.skeleton.rest());
            clip.sample(phase * clip.duration(), sample);
            self.root.iter().for_each(|root| root.hold(clip, phase, sample));
            if count == 0 {
                sum.set(sample);
                sum.combine(sample, |_, own| scaled(own, weight, 1.0), |_, own| own * weight);
            } else {
                sum.combine(
                    sample,
                    |sum, own| added(sum, scaled(own, weight, dot(sum.rotation, own.rotation).signum())),
                    |sum, own| sum + own * weight,
                );
            }
            count += 1;
        });
        sum.joints
            .iter_mut()
            .filter(|_| count > 1)
            .for_each(|joint| joint.rotation = joint.rotation.normalize());
    }
}

impl Posture {
    fn combine(
        &mut self,
        other: &Self,
        joint: impl Fn(Transform, Transform) -> Transform,
        morph: impl Fn(f32, f32) -> f32,
    ) {
        self.joints.iter_mut().zip(&other.joints).for_each(|(own, &other)| *own = joint(*own, other));
        self.morphs.iter_mut().zip(&other.morphs).for_each(|(own, &other)| *own = morph(*own, other));
    }
}

fn scaled(Transform { translation, rotation, scale }: Transform, weight: f32, side: f32) -> Transform {
    let rotation = Quat { xyz: rotation.xyz * (weight * side), w: rotation.w * (weight * side) };
    Transform { translation: translation * weight, rotation, scale: scale * weight }
}

fn added(a: Transform, b: Transform) -> Transform {
    let rotation = Quat { xyz: a.rotation.xyz + b.rotation.xyz, w: a.rotation.w + b.rotation.w };
    Transform { translation: a.translation + b.translation, rotation, scale: a.scale + b.scale }
}

/// Part by part.
fn difference(from: Transform, to: Transform) -> Transform {
    let scale = Vec3::splat(1.0) + (to.scale - from.scale).scale(from.inverse().scale);
    Transform {
        translation: to.translation - from.translation,
        rotation: from.rotation.inverse() * to.rotation,
        scale,
    }
}

fn weight_of(layer: &Layer, parameters: &[f32]) -> f32 {
    layer.weight.map_or(1.0, |number| parameter(parameters, number).clamp(0.0, 1.0))
}

fn take_transition(layer: &Layer, all: &mut Vec<Playing>, parameters: &[f32]) {
    let Some(&now) = all.last() else { return all.push(Playing::default()) };
    // One from any state that leads here outranks the later ones from any state, or they would take turns.
    let mut is_kept = false;
    let found = layer.transitions.iter().enumerate().find(|(_, way)| {
        let holds = way
            .conditions
            .iter()
            .all(|condition| condition.range.contains(&parameter(parameters, condition.parameter)));
        is_kept |= holds && way.from.is_none() && way.to == now.state && !way.conditions.is_empty();
        holds
            && way.from.map_or(!is_kept && way.to != now.state, |from| from == now.state)
            && (now.has_ended || !way.waits)
    });
    if let Some((number, way)) = found {
        all.drain(..all.len().saturating_sub(MOST_FADES));
        all.push(Playing {
            state: way.to,
            phase: now.phase.only(way.is_synchronised),
            transition: Some(number),
            ..Playing::default()
        });
    }
}

fn apply(layer: &Layer, weight: f32, layered: &Posture, posture: &mut Posture) {
    for (joint, (under, &own)) in posture.joints.iter_mut().zip(&layered.joints).enumerate() {
        let weight = weight * layer.mask.as_ref().map_or(1.0, |mask| mask[joint]);
        *under = match layer.is_additive {
            _ if weight == 0.0 => *under,
            false => under.towards(own, weight),
            true => {
                let change = Transform::IDENTITY.towards(own, weight);
                Transform { translation: under.translation + change.translation, ..*under * change }
            }
        };
    }
    for (under, own) in posture.morphs.iter_mut().zip(&layered.morphs).filter(|_| layer.mask.is_none()) {
        *under += (own - under.only(!layer.is_additive)) * weight;
    }
}
