//! Ropes to and from a GPU. Each vertex has the segment after it there, so a rope's last is spare.

use super::Rod;
use crate::soft::Structure;
use crate::soft::device::{Elements, Fetches, SoftMember};
use crate::{Quat, Vec3};

ripplet_compute::layout! {
    #[derive(Default)]
    pub(in crate::soft) struct RopeSegment {
        frame: Quat,
        /// The next frame at rest, as this one sees it.
        rest_turn: Quat,
        swing: Vec3,
        rest_length: f32,
        tension: f32,
        spin: f32,
        spin_inertia: f32,
        /// As the substep began: its length, which is never near zero, and its direction.
        length: f32,
        tangent: Vec3,
    }
}

impl Rod {
    pub fn describe(&self, structure: &Structure, member: &mut SoftMember, elements: &mut Elements) {
        let rope = &*self.description;
        member.material = [rope.stretch_stiffness, rope.bend_stiffness, rope.twisting()].into();
        elements.segments.extend((0..=self.frames.len()).map(|vertex| self.segment_at(vertex)).map(|at| {
            RopeSegment {
                frame: self.frames[at],
                rest_turn: self.rest_turns.get(at).copied().unwrap_or_default(),
                swing: self.swings[at],
                rest_length: self.lengths[at],
                tension: self.tensions[at],
                spin: self.spins[at],
                spin_inertia: self.spin_inertia(structure, at),
                ..RopeSegment::default()
            }
        }));
    }

    pub fn take(&mut self, fetches: &mut Fetches<'_>) {
        for (at, new) in (0..self.frames.len()).zip(&mut fetches.segments) {
            (self.frames[at], self.swings[at], self.tensions[at], self.spins[at]) =
                (new.frame, new.swing, new.tension, new.spin);
        }
        fetches.segments.next();
        self.holds.clear();
    }
}
