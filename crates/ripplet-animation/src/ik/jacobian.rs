//! Damped least squares (Wampler 1986): Δθ = Jᵀ(JJᵀ + λ²I)⁻¹e.
//!
//! A turn about a unit axis a moves a tip at r by a × r, which is a column of J. λ shrinks after a step that helps, and a step
//! that does not is taken back and tried with a larger one, as by Levenberg and Marquardt.

use super::{Ik, Reach};
use crate::transform::{dot, rotation_by};
use crate::{Posture, Skeleton, Vec3};
use ripplet_compute::Real;

#[derive(Clone, Debug, Default)]
pub(super) struct System {
    damping: f32,
    length: f32,
    /// Each column's joint and axis, and then its entries.
    axes: Vec<(usize, Vec3)>,
    columns: Vec<f32>,
    matrix: Vec<f32>,
    errors: Vec<f32>,
    /// For each joint, a direction in which its limit has just stopped it.
    stops: Vec<Vec3>,
    before: Posture,
}

impl System {
    pub fn begin(&mut self, length: f32, joints: usize) {
        (self.damping, self.length) = (0.2 * length, length);
        self.stops.clear();
        self.stops.resize(joints, Vec3::ZERO);
    }

    /// Replaces the errors by (JJᵀ + λ²I)⁻¹e. The matrix is positive, so elimination needs no pivots.
    fn solve(&mut self) {
        let Self { columns, matrix, errors, damping, .. } = self;
        let size = errors.len();
        matrix.clear();
        matrix.extend((0..size * size).map(|at| {
            let (row, other) = (at / size, at % size);
            columns.chunks(size).map(|column| column[row] * column[other]).sum::<f32>()
                + (*damping * *damping).only(row == other)
        }));
        for (pivot, row) in (0..size)
            .flat_map(|pivot| (0..size).map(move |row| (pivot, row)))
            .filter(|(pivot, row)| pivot != row)
        {
            let factor = matrix[row * size + pivot] / matrix[pivot * size + pivot];
            (pivot..size).for_each(|at| matrix[row * size + at] -= factor * matrix[pivot * size + at]);
            errors[row] -= factor * errors[pivot];
        }
        (0..size).for_each(|row| errors[row] /= matrix[row * size + row]);
    }
}

impl Ik {
    fn squared_miss(&self, reaches: &[Reach]) -> f32 {
        reaches.iter().map(|reach| (reach.target - self.point(reach.tip)).length_squared()).sum()
    }

    fn fill(&self, system: &mut System, skeleton: &Skeleton, reaches: &[Reach]) {
        system.axes.clear();
        system.columns.clear();
        system.errors.clear();
        system.errors.extend(reaches.iter().flat_map(|reach| {
            (reach.target - self.point(reach.tip)).clamp_length(0.5 * system.length).to_array()
        }));
        for &joint in self
            .chain
            .iter()
            .filter(|&&joint| reaches.iter().any(|reach| reach.joints(skeleton).any(|own| own == joint)))
        {
            let (hinge, stop) = (self.hinge_axis(joint), system.stops[joint]);
            for axis in
                hinge.into_iter().chain([Vec3::X, Vec3::Y, Vec3::Z].into_iter().filter(|_| hinge.is_none()))
            {
                let axis = axis - stop * stop.dot(axis);
                system.axes.push((joint, axis));
                system.columns.extend(reaches.iter().flat_map(|reach| {
                    let is_moved = skeleton.lineage(reach.tip).any(|above| above == joint);
                    if is_moved { axis.cross(self.point(reach.tip) - self.point(joint)) } else { Vec3::ZERO }
                        .to_array()
                }));
            }
        }
    }

    /// It is tried twice, the second time without the directions in which limits stopped the first.
    pub(super) fn step_by_jacobian(&mut self, skeleton: &Skeleton, posture: &mut Posture, reaches: &[Reach]) {
        let (mut system, missed) = (std::mem::take(&mut self.system), self.squared_miss(reaches));
        system.before.set(posture);
        system.stops.fill(Vec3::ZERO);
        for _ in 0..2 {
            self.fill(&mut system, skeleton, reaches);
            system.solve();
            let (mut columns, mut is_stopped) = (system.columns.chunks(system.errors.len()), false);
            for own in system.axes.chunk_by(|a, b| a.0 == b.0) {
                let angle = |column: &[f32]| {
                    column.iter().zip(&system.errors).map(|(entry, error)| entry * error).sum::<f32>()
                };
                let (joint, turn): (_, Vec3) = (
                    own[0].0,
                    own.iter().zip(&mut columns).map(|((_, axis), column)| *axis * angle(column)).sum(),
                );
                let wanted = self.turned(&system.before, joint, rotation_by(turn));
                self.set(skeleton, posture, joint, wanted);
                let (got, frame) = (posture.joints[joint].rotation, self.placed[joint].rotation);
                let lost = (got.inverse() * wanted).xyz * (2.0 * dot(got, wanted).signum());
                if self.limit(joint).is_some() && lost.length() > 0.5 * turn.length() + 1e-6 {
                    (system.stops[joint], is_stopped) = (frame.rotate(lost).normalize_or_zero(), true);
                }
            }
            if !is_stopped {
                break;
            }
        }
        self.place(skeleton, posture);
        let has_helped = self.squared_miss(reaches) < missed;
        if !has_helped {
            posture.set(&system.before);
            self.place(skeleton, posture);
        }
        system.damping = (system.damping * if has_helped { 0.6 } else { 3.0 })
            .at_least(2e-3 * system.length)
            .at_most(1e3 * system.length);
        self.system = system;
    }
}
