//! Shape matching (Müller and others 2005): a spring of frequency ω ties each vertex to its place in the rest shape,
//! which is moved and turned to fit the vertices best. Implicit Euler then takes each the share ω²h²/(1 + ω²h²) of
//! the way there from where it would have gone, and the best fit leaves no net force or torque.

use super::neo_hookean::{Matrix, contract};
use crate::soft::Structure;
use crate::soft::effort::Schedule;
use crate::soft::model::Pass;
use crate::soft::vertices::Part;
use crate::{Quat, Vec3};
use ripplet_compute::Real;

ripplet_compute::shader!("matching.wgsl", constants[PIN_WEIGHT]);

/// How many times its mass a pin counts for in the fit.
const PIN_WEIGHT: f32 = 1e3;

#[derive(Clone)]
pub(in crate::soft) struct Matching {
    frequency_squared: f32,
    pub(super) rotation: Quat,
    /// The impulse on each vertex in this substep.
    pub(super) pulls: Vec<Vec3>,
}

/// The rotation of a matrix's polar decomposition, from a `guess` (Müller and others 2016). It is a true rotation
/// even if the matrix is flat or a reflection.
fn polar_rotation(matrix: &Matrix<f32>, mut guess: Quat) -> Quat {
    for _ in 0..32 {
        let axes = guess.axes();
        let torque: Vec3 = (0..3).map(|axis| axes[axis].cross(matrix[axis])).sum();
        let turn = (torque * contract(&axes, matrix).abs().inverse_or_zero()).clamp_length(1.0);
        guess = guess.turned(turn);
        if turn.length_squared() < 1e-13 {
            break;
        }
    }
    guess
}

impl Matching {
    pub(super) fn new(frequency_squared: f32, rotation: Quat, vertices: usize) -> Self {
        Self { frequency_squared, rotation, pulls: vec![Vec3::ZERO; vertices] }
    }

    pub fn slacken(&mut self) {
        self.rotation = if self.rotation.is_finite() { self.rotation } else { Quat::IDENTITY };
    }

    /// The rotation and the translation of the rest shape that fit these points best.
    fn fit(&self, structure: &Structure, point: impl Fn(usize) -> Vec3) -> (Quat, Vec3) {
        let (mut total, mut moments) = (0.0, [Vec3::ZERO; 3]);
        let (mut center, mut rest_center) = (Vec3::ZERO, Vec3::ZERO);
        for (vertex, (&mass, &rest)) in structure.masses.iter().zip(&structure.rest).enumerate() {
            let weight = if structure.inverse_masses[vertex] > 0.0 { mass } else { PIN_WEIGHT * mass };
            let (weighted, rest) = (point(vertex) * weight, rest - structure.rest[0]);
            (total, center, rest_center) = (total + weight, center + weighted, rest_center + rest * weight);
            (0..3).for_each(|axis| moments[axis] += weighted * rest[axis]);
        }
        let rest_center = rest_center / total;
        let rotation =
            polar_rotation(&[0, 1, 2].map(|axis| moments[axis] - center * rest_center[axis]), self.rotation);
        (rotation, center / total - rotation.rotate(rest_center))
    }

    pub fn run(
        &mut self,
        pass: Pass,
        Schedule { h, turn, .. }: Schedule,
        structure: &Structure,
        part: &mut Part<'_>,
    ) {
        if pass == Pass::WarmStart {
            return self.pulls.fill(Vec3::ZERO);
        }
        let unpulled = |part: &Part<'_>, pull: Vec3, vertex: usize| {
            let (velocity, arm) =
                (part.velocities[vertex], part.positions[vertex].xyz() - part.positions[0].xyz());
            arm - turn.map_or(Vec3::ZERO, |turn| turn.of(arm)) + (velocity.xyz() - pull * velocity.w()) * h
        };
        let (rotation, offset) = self.fit(structure, |vertex| unpulled(part, self.pulls[vertex], vertex));
        let (axes, gain) =
            (rotation.axes(), self.frequency_squared * h / (1.0 + self.frequency_squared * h * h));
        for (vertex, pull) in self.pulls.iter_mut().enumerate() {
            let goal = offset + super::neo_hookean::times(&axes, structure.rest[vertex] - structure.rest[0]);
            let new = (goal - unpulled(part, *pull, vertex)) * (gain * structure.masses[vertex]);
            let velocity = &mut part.velocities[vertex];
            velocity.add((new - std::mem::replace(pull, new)) * velocity.w());
        }
        self.rotation = rotation;
    }

    pub fn energy(&self, structure: &Structure, positions: &[Vec3]) -> f64 {
        let (rotation, offset) = self.fit(structure, |vertex| positions[vertex] - positions[0]);
        let strains = structure.rest.iter().zip(positions).map(|(&rest, &position)| {
            (offset + rotation.rotate(rest - structure.rest[0]) - (position - positions[0])).length_squared()
        });
        strains
            .zip(&structure.masses)
            .map(|(square, mass)| f64::from(0.5 * self.frequency_squared * mass * square))
            .sum()
    }
}

#[cfg(feature = "gpu")]
impl Matching {
    /// Tells a GPU of it, and returns its rotation.
    pub fn describe(&self, member: &mut crate::soft::device::SoftMember) -> Quat {
        (member.is_matched, member.frequency_squared) = (true, self.frequency_squared);
        self.rotation
    }

    pub fn take(&mut self, rotation: Quat) {
        self.rotation = rotation;
    }
}
