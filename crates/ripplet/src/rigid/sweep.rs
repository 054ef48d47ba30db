//! Stops fast bodies from passing through others when their contacts did not foresee it.
//!
//! Contacts are found for the path that a body is on as the step begins. One that is struck or bounces
//! leaves that path, so its move is swept afterwards, and cut short where it would have gone through.
//! It keeps its velocity, and the next step's contact does the rest. If that fails too, as it can for a
//! thin body that whirls, the body loses its speed into the wall.

use super::RigidBody;
use crate::world::State;
use crate::{Motion, Pose, Vec3};
use ripplet_compute::{Real, Team};
use ripplet_geometry::{Placed, Sphere};

const BLOCK: usize = 16;

#[derive(Default)]
pub(crate) struct Sweeper {
    /// One for each deflected body.
    setbacks: Vec<Setback>,
}

#[derive(Clone, Copy, Default)]
struct Setback {
    translation: Vec3,
    /// Into the fixed body that it was already stopped at, or zero.
    barred: Vec3,
}

impl Sweeper {
    pub fn sweep(&mut self, team: Team, state: &mut State, deflected: &mut Vec<u32>) {
        self.setbacks.resize(deflected.len(), Setback::default());
        team.for_chunks(&mut self.setbacks, BLOCK, |first, setbacks| {
            setbacks
                .iter_mut()
                .zip(&deflected[first..])
                .for_each(|(out, &index)| *out = setback(state, index));
        });
        for (index, &Setback { translation, barred }) in deflected.drain(..).zip(&self.setbacks) {
            if translation != Vec3::ZERO {
                let body = &mut state.bodies[index as usize];
                body.translate(translation);
                let along = barred.scale(body.mobility());
                body.velocity -=
                    along * (body.velocity.dot(barred).positive_part() * along.dot(barred).inverse_or_zero());
            }
        }
    }
}

fn last_move(body: &RigidBody) -> Vec3 {
    if body.may_move() { body.center - body.previous.position } else { Vec3::ZERO }
}

/// What is swept, and its radius if it is a ball. A ball inside the body lets it slide and graze as its
/// contacts allow; a ring or a cup has none at its centre, and is swept whole.
fn probe(body: &RigidBody) -> (Placed<'_>, Option<f32>) {
    let inside = body
        .shape
        .contains(body.local_center)
        .then(|| body.shape.closest_point(body.local_center, body.radius));
    match inside.flatten() {
        Some(surface) => {
            let radius = 0.5 * surface.distance.abs();
            (Sphere { center: body.previous.position, radius }.into(), Some(radius))
        }
        None => (body.shape.at(body.pose_at(body.previous.position, body.rotation)), None),
    }
}

fn setback(state: &State, index: u32) -> Setback {
    let body = &state.bodies[index as usize];
    let (own_move, (figure, radius)) = (last_move(body), probe(body));
    let (mut earliest, mut setback) = ((1.0, u32::MAX), Setback::default());
    state.broad_phase.query(&figure.bounds().swept(own_move), |other_index| {
        let other = &state.bodies[other_index as usize];
        let is_fixed = other.motion == Motion::Fixed;
        if other_index == index
            || !(is_fixed || body.traits.continuous)
            || !body.collides_with(other)
            || state.contacts.is_excluded([index, other_index])
        {
            return;
        }
        // As the other body sees it, that body stands where it ended and this one comes from further off.
        let (motion, start) = (
            own_move - last_move(other),
            Pose { position: other.pose().position - last_move(other), ..other.pose() },
        );
        let Some((share, meeting)) = figure.sweep(motion, other.shape.at(start)) else { return };
        let approach = motion.dot(meeting.normal);
        let is_at_wall = is_fixed && radius.is_some_and(|radius| approach * share < 0.5 * radius);
        let allowed_depth = match radius {
            Some(radius) if is_at_wall => 0.5 * radius,
            _ if share == 0.0 => return,
            Some(_) => 0.0,
            None => 0.25 * body.thickness,
        };
        if (share, other_index) < earliest && approach * (1.0 - share) > allowed_depth {
            // If the other is swept too, each goes back its own part.
            let both = other.traits.continuous
                && other.is_dynamic()
                && last_move(other).length() > 0.25 * other.thickness;
            earliest = (share, other_index);
            setback = Setback {
                translation: (if both { own_move } else { motion }) * (share - 1.0),
                barred: if is_at_wall { meeting.normal } else { Vec3::ZERO },
            };
        }
    });
    setback
}
