//! The bodies that hold or touch a rope, as rows of its direct solve.
//!
//! Each row meets its own part of the body, split as [`Reactions`] describes, so it is a spring to a lone mass and
//! the matrix stays a band. The passes needed then follow from the body's rows, and not from how much it outweighs
//! the rope. A little compliance keeps the matrix finite at a fixed body. It is no error, since each pass starts
//! from the impulse of the last: this is the augmented Lagrangian method.

use super::band::{Band, Gradient};
use super::system::{RopeSystem, SETTLED, Segment, axes, sliding};
use super::{Rod, turn_between};
use crate::rigid::MovingBodies;
use crate::soft::Structure;
use crate::soft::contact::{Grip, Touch};
use crate::solver::{Reactions, Shares};
use crate::{Quat, Vec3};
use ripplet_compute::{NO_NODE, Real, Sym3};
use serde::{Deserialize, Serialize};

ripplet_compute::shader!("holds.wgsl", constants [CARRY, CONTACT_STIFFNESS, TIE_STIFFNESS]);

/// The part of the last substep's impulse that starts the next.
const CARRY: f32 = 0.8;
/// How many times stiffer than the rope itself a contact and a tie may be.
const CONTACT_STIFFNESS: f32 = 30.0;
const TIE_STIFFNESS: f32 = 1000.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Role {
    Contact,
    Tie,
    Clamp,
}

/// Its role, its body of the world, and its vertices.
pub(super) type HoldKey = (Role, u32, [u32; 2]);

pub(super) struct Hold {
    key: HoldKey,
    segment: usize,
    weights: [f32; 2],
    /// For a clamp, its target is the spin that the segment's angle asks for.
    touch: Touch,
    grip: Option<Grip>,
    /// How the velocity between rope and body gives under an impulse, and the part of that which is elastic.
    compliance: Sym3,
    elastic: Sym3,
    /// On the rope. For a clamp it is an angular impulse.
    impulse: Vec3,
    /// In the last pass: the body's velocity, and the direction, gradient, stiffness and impulse of each row.
    seen: Vec3,
    rows: [(Vec3, Gradient<7>, f64, f64); 3],
}

/// Three directions d for which the inverse of `matrix` is Σ d·dᵀ/(dᵀ·matrix·d).
fn conjugate_axes(matrix: Sym3) -> [Vec3; 3] {
    let without = |axis: Vec3, other: Vec3| {
        axis - other * (axis.dot(matrix * other) * other.dot(matrix * other).inverse_or_zero())
    };
    let second = without(Vec3::Y, Vec3::X);
    [Vec3::X, second, without(without(Vec3::Z, Vec3::X), second)]
}

fn uniform(value: f32) -> Sym3 {
    Sym3::from_diagonal(Vec3::splat(value))
}

impl Hold {
    fn body_velocity(&self, bodies: &MovingBodies) -> Vec3 {
        match (self.grip, self.key.0) {
            (Some(grip), Role::Clamp) => bodies.velocities[grip.slot as usize].angular.xyz(),
            (Some(grip), _) => grip.velocity(bodies),
            (None, _) => Vec3::ZERO,
        }
    }

    pub fn has_moved(&self, bodies: &MovingBodies) -> bool {
        (self.body_velocity(bodies) - self.seen).length_squared() > SETTLED * SETTLED
    }

    fn gradient(&self, segments: &[Segment], direction: Vec3) -> Gradient<7> {
        match self.key.0 {
            Role::Clamp => segments[self.segment].turning(self.segment, direction),
            _ => sliding(self.segment, self.weights, direction),
        }
    }

    pub fn add_rows(
        &mut self,
        segments: &[Segment],
        solution: &[f64],
        bodies: &MovingBodies,
        matrix: &mut Band,
        impulses: &mut [f64],
    ) {
        self.seen = self.body_velocity(bodies);
        let is_contact = self.key.0 == Role::Contact;
        let goal = self.seen + self.touch.target - self.elastic * self.impulse;
        // The impulse that it has so far, along each of these directions.
        let directions = if is_contact { axes(self.touch.normal) } else { conjugate_axes(self.compliance) };
        self.rows = directions.map(|direction| {
            let (gradient, image) = (self.gradient(segments, direction), self.compliance * direction);
            let stiffness = f64::from(direction.dot(image).inverse_or_zero());
            let lacking = f64::from(direction.dot(goal)) - gradient.dot(solution);
            (direction, gradient, stiffness, stiffness * (f64::from(image.dot(self.impulse)) + lacking))
        });
        if is_contact {
            // Sliding friction is a damper that gives Coulomb's force at the present speed.
            let [push, x, y] = self.rows.map(|row| row.3 as f32);
            // The push that it has had, since the one foreseen overshoots when a contact begins.
            let pressed = self.impulse.dot(self.touch.normal).positive_part();
            let grip =
                (self.touch.friction * pressed * (x * x + y * y).sqrt().at_least(1e-30).inverse_or_zero())
                    .at_most(1.0);
            for (row, scale) in self.rows.iter_mut().zip([f32::from(push > 0.0), grip, grip].map(f64::from)) {
                (row.2, row.3) = (row.2 * scale, row.3 * scale);
            }
        }
        for (_, gradient, stiffness, impulse) in self.rows.iter().filter(|row| row.2 > 0.0) {
            matrix.add(gradient, *stiffness);
            gradient.add_to(impulses, *impulse);
        }
    }

    /// Gives the body what the rope has taken in this `step`. True if the impulse has settled.
    pub fn take_step(&mut self, step: &[f64], shares: &mut Shares) -> bool {
        let rows = self.rows.iter().map(|(direction, gradient, stiffness, impulse)| {
            *direction * (impulse - stiffness * gradient.dot(step)) as f32
        });
        let impulse: Vec3 = rows.sum();
        let change = impulse - std::mem::replace(&mut self.impulse, impulse);
        self.push_body(change, shares);
        change.length_squared() <= 1e-4 * impulse.length_squared()
    }

    fn push_body(&self, change: Vec3, shares: &mut Shares) {
        match (self.grip, self.key.0) {
            (Some(grip), Role::Clamp) => shares.turn_body(grip.share, -change),
            (Some(grip), _) => shares.push_body(grip.share, -change, grip.arm),
            (None, _) => {}
        }
    }
}

impl RopeSystem {
    /// Takes over a touch with a body or the world, on the rope whose vertices start at `first`. A tie may be
    /// clamped to the frame that its segment should have.
    pub fn hold(
        &mut self,
        rod: &Rod,
        first: u32,
        touch: &Touch,
        clamp: Option<Quat>,
        bodies: &MovingBodies,
        h: f32,
    ) {
        let ends = [touch.vertices[0] - first, touch.vertices[1] - first];
        let (segment, mut weights) = (rod.segment_at(ends[0].min(ends[1]) as usize), [0.0; 2]);
        (0..2).for_each(|end| weights[ends[end] as usize - segment] += touch.weights[end]);
        let role = if touch.normal == Vec3::ZERO { Role::Tie } else { Role::Contact };
        let body = touch.body.map_or(NO_NODE, |(slot, _)| bodies.index(slot));
        let hold = |role, touch, elastic| Hold {
            key: (role, body, ends),
            segment,
            weights,
            touch,
            grip: None,
            compliance: elastic,
            elastic,
            impulse: Vec3::ZERO,
            seen: Vec3::ZERO,
            rows: [(Vec3::ZERO, Gradient { first: 0, slopes: [0.0; 7] }, 0.0, 0.0); 3],
        };
        self.holds.push(hold(role, *touch, Sym3::default()));
        let (bending, twisting) = (rod.description.bend_stiffness, rod.description.twisting());
        if let Some(frame) = clamp.filter(|_| bending + twisting > 0.0) {
            // A hinge between the body and the middle of the segment.
            let give = |rigidity: f32| {
                0.5 * rod.lengths[segment] / (h * h * rigidity.at_least(1e-4 * (bending + twisting)))
            };
            let along = Sym3::outer(rod.frames[segment].rotate(Vec3::Z));
            let elastic = uniform(give(bending)) + along.scaled(give(twisting) - give(bending));
            let touch = Touch { target: turn_between(rod.frames[segment], frame) / h, ..*touch };
            self.holds.push(hold(Role::Clamp, touch, elastic));
        }
    }

    pub fn enlist(&mut self, mut grip: impl FnMut(&Touch) -> Option<Grip>) {
        self.holds.iter_mut().for_each(|hold| hold.grip = grip(&hold.touch));
    }

    /// Splits the bodies, once every row has enlisted, and gives them the impulses that the substep starts from.
    pub fn warm_start(
        &mut self,
        rod: &mut Rod,
        structure: &Structure,
        (bodies, reactions): (&MovingBodies, &Reactions),
        shares: &mut Shares,
        h: f32,
    ) {
        for hold in &mut self.holds {
            let (length, rope) = (rod.lengths[hold.segment], &*rod.description);
            let sideways = 2.0 * rod.tensions[hold.segment].abs() / length
                + 6.0 * rope.bend_stiffness / (length * length * length);
            let mass = structure.masses[hold.segment] + h * h * sideways;
            let split = hold.grip.map_or(0.0, |grip| grip.split(reactions));
            hold.compliance = match (hold.key.0, hold.grip) {
                (Role::Contact, _) => uniform(split + 1.0 / (CONTACT_STIFFNESS * mass)),
                (role, grip) => {
                    let own = 1.0 / (TIE_STIFFNESS * (mass + h * h * rope.stretch_stiffness / length));
                    let (response, own) = match role {
                        Role::Clamp => (
                            grip.map(|grip| bodies.properties[grip.slot as usize].inverse_inertia()),
                            hold.elastic,
                        ),
                        _ => (grip.map(|grip| grip.response(bodies)), uniform(own + 1e-4 * split)),
                    };
                    let parts =
                        grip.map_or(0.0, |grip| split * (grip.weight * grip.weight).inverse_or_zero());
                    own + response.unwrap_or_default().scaled(parts)
                }
            };
            if let Ok(place) = rod.holds.binary_search_by(|(key, _)| key.cmp(&hold.key)) {
                hold.impulse = std::mem::take(&mut rod.holds[place].1) * (CARRY * h);
                hold.push_body(hold.impulse, shares);
            }
        }
    }

    /// Keeps the forces for the next substep, and returns the sum of the impulses.
    pub fn end_substep(&self, rod: &mut Rod, h: f32) -> Vec3 {
        rod.holds.clear();
        rod.holds.extend(self.holds.iter().map(|hold| (hold.key, hold.impulse / h)));
        rod.holds.sort_unstable_by_key(|(key, force)| (*key, force.to_array().map(f32::to_bits)));
        rod.holds.dedup_by(|(key, force), (first, sum)| (key == first).then(|| *sum += *force).is_some());
        self.holds.iter().filter(|hold| hold.key.0 != Role::Clamp).map(|hold| hold.impulse).sum()
    }
}
