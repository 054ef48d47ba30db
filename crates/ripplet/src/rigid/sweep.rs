//! Stops fast bodies from passing through others when their contacts did not foresee it.
//!
//! Contacts are found for the path that a body is on as the step begins. One that is struck or bounces
//! leaves that path, so its move is swept afterwards, and cut short where it would have gone through.
//! It keeps its velocity, and the next step's contact does the rest.

use super::RigidBody;
use crate::world::State;
use crate::{Pose, Vec3};
use ripplet_compute::{Real, Team};
use ripplet_geometry::{Placed, Sphere};

const BLOCK: usize = 16;

#[derive(Default)]
pub(crate) struct Sweeper {
    /// How far back each deflected body must go.
    setbacks: Vec<Vec3>,
}

impl Sweeper {
    pub fn sweep(&mut self, team: Team, state: &mut State, deflected: &mut Vec<u32>) {
        self.setbacks.resize(deflected.len(), Vec3::ZERO);
        team.for_chunks(&mut self.setbacks, BLOCK, |first, setbacks| {
            setbacks
                .iter_mut()
                .zip(&deflected[first..])
                .for_each(|(out, &index)| *out = setback(state, index));
        });
        for (index, &setback) in
            deflected.drain(..).zip(&self.setbacks).filter(|(_, setback)| **setback != Vec3::ZERO)
        {
            state.bodies[index as usize].translate(setback);
        }
    }
}

fn last_move(body: &RigidBody) -> Vec3 {
    if body.may_move() { body.center - body.previous.position } else { Vec3::ZERO }
}

/// What is swept, and how deep it may go unchecked. A ball inside the body lets it slide and graze as its
/// contacts allow; a ring or a cup has none at its centre, and is swept whole.
fn probe(body: &RigidBody) -> (Placed<'_>, f32) {
    let inside = body
        .shape
        .contains(body.local_center)
        .then(|| body.shape.closest_point(body.local_center, body.radius));
    match inside.flatten() {
        Some(surface) => {
            (Sphere { center: body.previous.position, radius: 0.5 * surface.distance.abs() }.into(), 0.0)
        }
        None => (body.shape.at(body.pose_at(body.previous.position, body.rotation)), 0.25 * body.thickness),
    }
}

fn setback(state: &State, index: u32) -> Vec3 {
    let body = &state.bodies[index as usize];
    let (own_move, (figure, depth)) = (last_move(body), probe(body));
    let (mut earliest, mut setback) = ((1.0, u32::MAX), Vec3::ZERO);
    state.broad_phase.query(&figure.bounds().swept(own_move), |other_index| {
        let other = &state.bodies[other_index as usize];
        let is_checked = body.traits.continuous || other.motion == crate::Motion::Fixed;
        if other_index == index
            || !is_checked
            || !body.tags.collides_with(&other.tags)
            || state.contacts.is_excluded([index, other_index])
        {
            return;
        }
        // As the other body sees it, that body stands where it ended and this one comes from further off.
        let (motion, start) = (
            own_move - last_move(other),
            Pose { position: other.pose().position - last_move(other), ..other.pose() },
        );
        if let Some((share, meeting)) = figure.sweep(motion, other.shape.at(start))
            && share > 0.0
            && (share, other_index) < earliest
            && motion.dot(meeting.normal) * (1.0 - share) > depth.positive_part()
        {
            // If the other is swept too, each goes back its own part.
            let both = other.traits.continuous
                && other.is_dynamic()
                && last_move(other).length() > 0.25 * other.thickness;
            (earliest, setback) =
                ((share, other_index), (if both { own_move } else { motion }) * (share - 1.0));
        }
    });
    setback
}
