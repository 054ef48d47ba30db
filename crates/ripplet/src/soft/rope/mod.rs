//! Ropes and rods: a chain of vertices, with a frame on each segment that bends and twists against the next.

mod band;
mod description;
#[cfg(feature = "gpu")]
mod device;
mod holds;
mod stored;
mod system;

pub use description::Rope;
pub(super) use stored::{RodCache, StoredRope};
pub(super) use system::RopeSystem;

use super::Structure;
use super::effort::Load;
use crate::{Quat, Vec3};
use holds::HoldKey;
use ripplet_compute::{Real, Record};
use std::sync::Arc;

#[cfg(feature = "gpu")]
pub(super) use device::RopeSegment;

ripplet_compute::shader!("rope.wgsl", constants [MOST_TURN], layouts [RopeSegment], parts [band::SHADER, system::SHADER, holds::SHADER]);

/// The most that a segment may turn in a substep, in radians.
const MOST_TURN: f32 = 0.2;

/// The share of the load of its contacts with other deformables that counts, since a contact may give more than a
/// cell may.
const CONTACT_SHARE: f32 = 0.025;

#[derive(Clone)]
pub(super) struct Rod {
    pub description: Arc<Rope>,
    /// For each segment. The z axis of a frame is along it, and a spin is about that axis.
    pub frames: Vec<Quat>,
    pub tensions: Vec<f32>,
    spins: Vec<f32>,
    /// The velocity of each segment's end past its start, averaged over the last few substeps.
    swings: Vec<Vec3>,
    /// Each frame at rest, as the one before sees it.
    rest_turns: Arc<[Quat]>,
    lengths: Arc<[f32]>,
    /// The forces of bodies on it in the last substep, sorted.
    holds: Vec<(HoldKey, Vec3)>,
}

/// The least further turn that takes a frame's z axis along `span`.
fn aligned(frame: Quat, span: Vec3) -> Quat {
    let (from, to) = (frame.rotate(Vec3::Z), span.normalize_or_zero());
    let turn = Quat { xyz: from.cross(to), w: 1.0 + from.dot(to) };
    let turn = if turn.w > 1e-6 { turn } else { Quat { xyz: from.perpendicular(), w: 0.0 } };
    (turn * frame).normalize()
}

/// The shortest turn from one frame to another, as its axis in the world times its angle.
fn turn_between(from: Quat, to: Quat) -> Vec3 {
    let turn = to * from.inverse();
    let angle = 2.0 * turn.xyz.length().angle(turn.w.abs());
    turn.xyz.normalize_or_zero() * if turn.w < 0.0 { -angle } else { angle }
}

impl Rod {
    fn new(description: Rope, positions: &[Vec3], lengths: Arc<[f32]>) -> Self {
        let mut frame = Quat::IDENTITY;
        let follow = |ends: &[Vec3]| {
            frame = aligned(frame, ends[1] - ends[0]);
            frame
        };
        let frames: Vec<Quat> = positions.windows(2).map(follow).collect();
        let rest_turn = |pair: &[Quat]| {
            if description.keeps_shape { pair[0].inverse() * pair[1] } else { Quat::IDENTITY }
        };
        Self {
            rest_turns: frames.windows(2).map(rest_turn).collect(),
            tensions: vec![0.0; frames.len()],
            spins: vec![0.0; frames.len()],
            swings: vec![Vec3::ZERO; frames.len()],
            holds: Vec::new(),
            description: Arc::new(description),
            frames,
            lengths,
        }
    }

    /// Its own rows are solved directly, so only its contacts with other deformables take effort.
    pub fn effort(load: Load) -> f32 {
        Load { peak: CONTACT_SHARE * load.peak, mean: 0.0 }.effort(f32::MAX, f32::MAX)
    }

    pub fn longest_substep(&self, velocities: &[Record]) -> f32 {
        let rates = velocities
            .windows(2)
            .zip(&*self.lengths)
            .map(|(ends, length)| (ends[1].xyz() - ends[0].xyz()).length() / length);
        MOST_TURN / rates.fold(1e-6, f32::at_least)
    }

    /// The segment that stands for a vertex.
    fn segment_at(&self, vertex: usize) -> usize {
        vertex.min(self.frames.len() - 1)
    }

    pub fn frame_at(&self, vertex: usize) -> Quat {
        self.frames[self.segment_at(vertex)]
    }

    /// Turns the frames through a substep `h` that has brought the vertices to `positions`.
    pub fn follow(&mut self, positions: &[Record], h: f32) {
        for ((frame, spin), ends) in self.frames.iter_mut().zip(&self.spins).zip(positions.windows(2)) {
            *frame = aligned(frame.turned(frame.rotate(Vec3::Z) * (spin * h)), ends[1].xyz() - ends[0].xyz());
        }
    }

    pub fn note_swings(&mut self, velocities: &[Record]) {
        for (swing, ends) in self.swings.iter_mut().zip(velocities.windows(2)) {
            *swing += (ends[1].xyz() - ends[0].xyz() - *swing) * 0.25;
        }
    }

    pub fn take_frames(&mut self, old: &Self) {
        (self.frames, self.spins, self.tensions) =
            (old.frames.clone(), old.spins.clone(), old.tensions.clone());
    }

    pub fn slacken(&mut self) {
        self.tensions.fill(0.0);
        self.spins.fill(0.0);
        self.swings.fill(Vec3::ZERO);
        self.holds.clear();
        self.frames.iter_mut().filter(|frame| !frame.is_finite()).for_each(|frame| *frame = Quat::IDENTITY);
    }

    /// How far the hinge after a segment is turned from rest, the rod's direction there, and the length that it
    /// stands for.
    fn hinge(&self, segment: usize) -> (Vec3, Vec3, f32) {
        let (before, after) = (self.frames[segment], self.frames[segment + 1]);
        let along = (before.rotate(Vec3::Z) + after.rotate(Vec3::Z)).normalize_or_zero();
        (
            turn_between(before * self.rest_turns[segment], after),
            if along == Vec3::ZERO { after.rotate(Vec3::Z) } else { along },
            0.5 * (self.lengths[segment] + self.lengths[segment + 1]),
        )
    }

    /// A segment's moment of inertia about its axis.
    fn spin_inertia(&self, structure: &Structure, segment: usize) -> f32 {
        0.5 * self.description.linear_density * self.lengths[segment] * structure.radius * structure.radius
    }

    /// Elastic, and of its spin.
    pub fn energy(&self, structure: &Structure) -> f64 {
        let Rope { stretch_stiffness, bend_stiffness, .. } = *self.description;
        let segments = (0..self.frames.len()).map(|at| {
            let (tension, spin) = (self.tensions[at], self.spins[at]);
            tension * tension * self.lengths[at] / stretch_stiffness
                + self.spin_inertia(structure, at) * spin * spin
        });
        let hinges = (0..self.rest_turns.len()).map(|segment| {
            let (turn, along, length) = self.hinge(segment);
            let (twist, bend) = (turn.dot(along), turn.cross(along));
            (bend_stiffness * bend.length_squared() + self.description.twisting() * twist * twist) / length
        });
        0.5 * segments.chain(hinges).map(f64::from).sum::<f64>()
    }
}
