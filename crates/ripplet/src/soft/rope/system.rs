//! A rope's direct solve. Iteration passes a load along by one segment at a time, so it cannot hang a heavy body
//! on a light rope. Here each pass is one Newton step of implicit Euler on the whole rope.
//!
//! The unknowns are each vertex's velocity and the spin of the segment after it. Every row has a gradient g, an
//! impulse λ at the present velocities u, and a stiffness k = −∂λ/∂(g·u). With v the velocities that all other
//! forces would leave, the step δ solves
//!
//! ```text
//! (M + Σ k·g·gᵀ)·δ = M·(v − u) + Σ λ·g
//! ```
//!
//! A segment of tension T and length ℓ also has the sideways stiffness h²·|T|/ℓ, without which a taut rope would
//! zigzag. A segment turns at ω = t × Δv/ℓ + t·s, and a hinge resists the difference between two of those
//! (Bergou and others 2008, with the frames kept as quaternions).

use super::Rod;
use super::band::{Band, Gradient, WIDTH};
use super::holds::Hold;
use crate::Vec3;
use crate::rigid::MovingBodies;
use crate::soft::Structure;
use crate::soft::damping::lost;
use crate::soft::vertices::Part;
use crate::solver::Shares;
use ripplet_compute::{Real, Record};

ripplet_compute::shader!("system.wgsl", constants[SETTLED]);

/// The mass of a pin, in kg.
const IMMOVABLE: f64 = 1e20;

/// A change of velocity that is too small to solve again for, in m/s.
pub(super) const SETTLED: f32 = 1e-5;

#[derive(Clone, Copy)]
pub(super) struct Segment {
    span: [f64; 3],
    tangent: Vec3,
    length: f32,
}

struct HingeRow {
    gradient: Gradient<WIDTH>,
    stiffness: f64,
    /// Its angle over h.
    bias: f64,
}

#[derive(Default)]
pub(in crate::soft) struct RopeSystem {
    pub(super) holds: Vec<Hold>,
    pub(super) segments: Vec<Segment>,
    hinges: Vec<HingeRow>,
    masses: Vec<f64>,
    /// M and the hinges, which stay the same throughout a substep.
    fixed: Band,
    matrix: Band,
    /// v, u and δ.
    free: Vec<f64>,
    solution: Vec<f64>,
    step: Vec<f64>,

    /// The velocities as it left them. What has changed since came from outside.
    written: Vec<Vec3>,
    /// For each segment: the gradient of its length, and its tension at u.
    stretches: Vec<(Gradient<7>, f64)>,
    is_settled: bool,
}

/// That of `direction` times a blend of a segment's two velocities.
pub(super) fn sliding(segment: usize, weights: [f32; 2], direction: Vec3) -> Gradient<7> {
    let [[a, b, c], [x, y, z]] =
        weights.map(|weight| direction.to_array().map(|part| f64::from(part) * f64::from(weight)));
    Gradient { first: 4 * segment, slopes: [a, b, c, 0.0, x, y, z] }
}

/// A unit vector, and two more at right angles.
pub(super) fn axes(along: Vec3) -> [Vec3; 3] {
    let across = along.perpendicular();
    [along, across, along.cross(across)]
}

impl Segment {
    /// The gradient of the turn about `axis`, for the segment of this number.
    pub fn turning(&self, segment: usize, axis: Vec3) -> Gradient<7> {
        let mut gradient = sliding(segment, [-1.0, 1.0], axis.cross(self.tangent) / self.length);
        gradient.slopes[3] = axis.dot(self.tangent).into();
        gradient
    }
}

impl RopeSystem {
    pub fn begin_substep(&mut self, rod: &mut Rod, structure: &Structure, part: &Part<'_>, h: f32) {
        rod.follow(part.positions, 0.0);
        let mean_spin = rod.spins.iter().sum::<f32>() / rod.spins.len() as f32;
        let [dragged, damped] =
            [structure.settings.drag, structure.settings.damping].map(|rate| lost(rate, h));
        rod.spins
            .iter_mut()
            .for_each(|spin| *spin = (*spin - (*spin - mean_spin) * damped) * (1.0 - dragged));

        let exact = |vertex: usize, axis: usize| {
            f64::from(part.positions[vertex].xyz()[axis]) + f64::from(part.remainders[vertex][axis])
        };
        self.segments.clear();
        self.segments.extend(rod.frames.iter().zip(&*rod.lengths).enumerate().map(|(at, (frame, &rest))| {
            let span = [0, 1, 2].map(|axis| exact(at + 1, axis) - exact(at, axis));
            let length = Vec3::from(span.map(|part| part as f32)).length().at_least(0.1 * rest);
            Segment { span, tangent: frame.rotate(Vec3::Z), length }
        }));
        [&mut self.masses, &mut self.free].into_iter().for_each(Vec::clear);
        self.written.clear();
        for (vertex, velocity) in part.velocities.iter().enumerate() {
            let mass = if velocity.w() > 0.0 { structure.masses[vertex].into() } else { IMMOVABLE };
            let segment = rod.segment_at(vertex);
            self.masses.extend([mass, mass, mass, rod.spin_inertia(structure, segment).into()]);
            self.free
                .extend(velocity.xyz().to_array().into_iter().chain([rod.spins[segment]]).map(f64::from));
            self.written.push(velocity.xyz());
        }
        self.solution.clone_from(&self.free);
        self.fixed.set_diagonal(&self.masses);
        self.add_hinges(rod, h);
        self.holds.clear();
        self.is_settled = false;
    }

    fn add_hinges(&mut self, rod: &Rod, h: f32) {
        let (bending, twisting) = (rod.description.bend_stiffness, rod.description.twisting());
        self.hinges.clear();
        for segment in 0..rod.rest_turns.len() {
            let (turn, along, length) = rod.hinge(segment);
            for (axis, rigidity) in
                axes(along).into_iter().zip([twisting, bending, bending]).filter(|row| row.1 > 0.0)
            {
                let mut slopes = [0.0; WIDTH];
                self.segments[segment].turning(0, axis).add_to(&mut slopes, -1.0);
                self.segments[segment + 1].turning(1, axis).add_to(&mut slopes, 1.0);
                let (gradient, stiffness) =
                    (Gradient { first: 4 * segment, slopes }, f64::from(h * h * rigidity / length));
                self.fixed.add(&gradient, stiffness);
                self.hinges.push(HingeRow { gradient, stiffness, bias: (turn.dot(axis) / h).into() });
            }
        }
    }

    /// One Newton step, unless the last has settled and nothing has disturbed it.
    pub fn solve(
        &mut self,
        rod: &mut Rod,
        part: &mut Part<'_>,
        bodies: &MovingBodies,
        shares: &mut Shares,
        h: f32,
    ) {
        let kicks = || part.velocities.iter().zip(&self.written).map(|(now, &then)| now.xyz() - then);
        let is_kicked = kicks().any(|kick| kick.length_squared() > SETTLED * SETTLED);
        if self.is_settled && !is_kicked && !self.holds.iter().any(|hold| hold.has_moved(bodies)) {
            return;
        }
        for (free, kick) in self.free.chunks_mut(4).zip(kicks()) {
            (0..3).for_each(|axis| free[axis] += f64::from(kick[axis]));
        }
        self.matrix.copy_from(&self.fixed);
        self.step.clear();
        self.step.extend(
            self.masses
                .iter()
                .zip(&self.free)
                .zip(&self.solution)
                .map(|((mass, free), now)| mass * (free - now)),
        );
        for HingeRow { gradient, stiffness, bias } in &self.hinges {
            gradient.add_to(&mut self.step, -stiffness * (bias + gradient.dot(&self.solution)));
        }
        self.add_segments(rod, h);
        for hold in &mut self.holds {
            hold.add_rows(&self.segments, &self.solution, bodies, &mut self.matrix, &mut self.step);
        }
        self.matrix.solve(&mut self.step);

        self.is_settled =
            self.step.chunks(4).all(|step| step[..3].iter().all(|part| part.abs() < f64::from(SETTLED)));
        for (at, (gradient, tension)) in self.stretches.iter().enumerate() {
            let stiffness = f64::from(rod.description.stretch_stiffness / rod.lengths[at]);
            rod.tensions[at] = (tension + stiffness * f64::from(h) * gradient.dot(&self.step)) as f32;
        }
        self.holds.iter_mut().for_each(|hold| self.is_settled &= hold.take_step(&self.step, shares));
        self.solution.iter_mut().zip(&self.step).for_each(|(now, step)| *now += step);
        for (vertex, (velocity, solved)) in
            part.velocities.iter_mut().zip(self.solution.chunks(4)).enumerate()
        {
            if velocity.w() > 0.0 {
                self.written[vertex] = [0, 1, 2].map(|axis| solved[axis] as f32).into();
                *velocity = Record::new(self.written[vertex], velocity.w());
            }
        }
        rod.spins.iter_mut().zip(self.solution.chunks(4)).for_each(|(spin, solved)| *spin = solved[3] as f32);
    }

    fn add_segments(&mut self, rod: &Rod, h: f32) {
        let h = f64::from(h);
        self.stretches.clear();
        for (at, segment) in self.segments.iter().enumerate() {
            let rates = &self.solution[4 * at..];
            let span = [0, 1, 2].map(|axis| segment.span[axis] + h * (rates[4 + axis] - rates[axis]));
            let (length, rest) =
                (span.iter().map(|part| part * part).sum::<f64>().sqrt(), f64::from(rod.lengths[at]));
            let along = if length > 1e-6 * rest {
                span.map(|part| (part / length) as f32).into()
            } else {
                segment.tangent
            };
            let [along, sideways @ ..] = axes(along).map(|axis| sliding(at, [-1.0, 1.0], axis));
            let stiffness = f64::from(rod.description.stretch_stiffness / rod.lengths[at]);
            let tension = stiffness * (length - rest);
            self.matrix.add(&along, h * h * stiffness);
            along.add_to(&mut self.step, -h * tension);
            let tautness = h * h * f64::from(rod.tensions[at]) / rest;
            for gradient in &sideways {
                self.matrix.add(gradient, tautness.abs());
                // Implicit Euler pulls along where a segment will be, which brakes a swing. So the pull is turned
                // back by the
                // segment's recent rate, and only what is too quick for the substep is braked.
                let recent = (0..3)
                    .map(|axis| gradient.slopes[4 + axis] * f64::from(rod.swings[at][axis]))
                    .sum::<f64>();
                gradient.add_to(&mut self.step, if tautness > 0.0 { tautness * recent } else { 0.0 });
            }
            self.stretches.push((along, tension));
        }
    }
}
