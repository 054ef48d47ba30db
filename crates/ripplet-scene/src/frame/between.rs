//! A frame between those of two steps.
//!
//! A point follows the cubic Hermite curve of its two positions and velocities, which is exact in free fall. A point
//! that was stopped early in the step would overshoot on that curve, into what it hit. So along the change of velocity,
//! neither tangent may pass three times the distance moved, as in Fritsch and Carlson's monotone curves (1980), plus the
//! other tangent. No parabola reaches that limit.

use super::{BodyGroup, Figure, Form, Frame, Liquid, Movement, Strand, Surface};
use ripplet::{Pose, Quat, Vec3};
use std::f32::consts::TAU;

/// An instant within a step.
#[derive(Clone, Copy)]
struct Moment {
    /// From 0 to 1.
    share: f32,
    /// The length of the step, in seconds.
    step: f32,
}

impl Frame {
    /// The frame at a `time` between this detailed frame and the `next`.
    pub(crate) fn towards(&self, next: &Self, time: f64) -> Self {
        let step = next.time - self.time;
        let at = Moment { share: ((time - self.time) / step) as f32, step: step as f32 };
        Self {
            time,
            gravity: self.gravity,
            stage: self.stage,
            bodies: pairwise(&self.bodies, &next.bodies, |from, to| at.bodies(from, to)),
            tethers: pairwise(&self.tethers, &next.tethers, |from, to| {
                from.map(|from| [0, 1].map(|end| at.mix(from[end], to.unwrap_or(from)[end])))
            }),
            cloths: pairwise(&self.cloths, &next.cloths, |from, to| at.surface(from, to)),
            ropes: pairwise(&self.ropes, &next.ropes, |from, to| at.strand(from, to)),
            soft_bodies: pairwise(&self.soft_bodies, &next.soft_bodies, |from, to| at.surface(from, to)),
            forms: pairwise(&self.forms, &next.forms, |from, to| at.form(from, to)),
            travellers: pairwise(&self.travellers, &next.travellers, |&from, &to| at.mix(from, to)),
            liquids: pairwise(&self.liquids, &next.liquids, |from, to| at.liquid(from, to)),
            figures: pairwise(&self.figures, &next.figures, |from, to| at.figure(from, to)),
            lines: if at.share < 0.5 { self } else { next }.lines.clone(),
        }
    }
}

fn pairwise<T>(from: &[T], to: &[T], between: impl Fn(&T, &T) -> T) -> Vec<T> {
    from.iter().zip(to).map(|(from, to)| between(from, to)).collect()
}

impl Moment {
    fn mix(self, from: Vec3, to: Vec3) -> Vec3 {
        from + (to - from) * self.share
    }

    /// A position and its velocity.
    fn point(self, from: (Vec3, Vec3), to: (Vec3, Vec3)) -> (Vec3, Vec3) {
        let (moved, leaving, arriving) = (to.0 - from.0, from.1 * self.step, to.1 * self.step);
        let push = (arriving - leaving).normalize_or_zero();
        let limited = |tangent: Vec3, other: Vec3| {
            let (along, limit) = (tangent.dot(push), 3.0 * moved.dot(push).abs() + other.dot(push).abs());
            tangent + push * (along.min(limit).max(-limit) - along)
        };
        let (past, left) = (self.share, 1.0 - self.share);
        let bulge = (limited(leaving, arriving) - moved) * left - (limited(arriving, leaving) - moved) * past;
        (from.0 + (moved + bulge * left) * past, self.mix(from.1, to.1))
    }

    /// Positions and velocities. Any that only `to` has are left out.
    fn points(self, from: [&[Vec3]; 2], to: [&[Vec3]; 2]) -> (Vec<Vec3>, Vec<Vec3>) {
        let [from, to] = [from, to]
            .map(|[positions, velocities]| positions.iter().copied().zip(velocities.iter().copied()));
        from.zip(to).map(|(from, to)| self.point(from, to)).unzip()
    }

    /// Slerp, with as many whole turns as bring it nearest to the `expected` turn, in radians about its axis.
    fn rotation(self, from: Quat, to: Quat, expected: Vec3) -> Quat {
        let change = to * from.inverse();
        let axis = change.xyz.normalize_or_zero();
        if from == to || axis == Vec3::ZERO {
            return from;
        }
        let angle = 2.0 * libm::atan2f(change.xyz.length(), change.w);
        let angle = angle + TAU * ((expected.dot(axis) - angle) / TAU).round();
        (Quat::from_axis_angle(axis, angle * self.share) * from).normalize()
    }

    /// A body turns about its centre of mass.
    fn body(self, from: (Pose, Movement), to: (Pose, Movement)) -> (Pose, Movement) {
        if from == to {
            return from;
        }
        let (center, velocity) = self.point((from.1.center, from.1.velocity), (to.1.center, to.1.velocity));
        let spins = (from.1.angular_velocity, to.1.angular_velocity);
        let rotation = self.rotation(from.0.rotation, to.0.rotation, (spins.0 + spins.1) * (0.5 * self.step));
        let position = center - rotation.rotate(from.0.to_local(from.1.center));
        (
            Pose { position, rotation },
            Movement { center, velocity, angular_velocity: self.mix(spins.0, spins.1) },
        )
    }

    fn bodies(self, from: &BodyGroup, to: &BodyGroup) -> BodyGroup {
        let [starts, ends] =
            [from, to].map(|group| group.poses.iter().copied().zip(group.movements.iter().copied()));
        let (poses, movements) = starts.zip(ends).map(|(from, to)| self.body(from, to)).unzip();
        BodyGroup { poses, movements, name: from.name.clone(), shape: from.shape.clone(), ..*from }
    }

    /// Cloth tears at the end of a step, so the earlier triangles hold all through it.
    fn surface(self, from: &Surface, to: &Surface) -> Surface {
        let (positions, velocities) =
            self.points([&from.positions, &from.velocities], [&to.positions, &to.velocities]);
        Surface { positions, velocities, name: from.name.clone(), triangles: from.triangles.clone(), ..*from }
    }

    /// Debris is removed at the start of a step.
    fn form(self, from: &Form, to: &Form) -> Form {
        let (mut surface, ends) = (self.surface(&from.surface, &to.surface), &to.surface.positions);
        for corners in to.surface.triangles.iter().map(|corners| corners.map(|corner| corner as usize)) {
            if corners.iter().all(|&corner| ends[corner] == ends[corners[0]]) {
                corners.into_iter().for_each(|corner| surface.positions[corner] = ends[corner]);
            }
        }
        Form { kind: from.kind.clone(), surface }
    }

    fn figure(self, from: &Figure, to: &Figure) -> Figure {
        let mut figure = from.clone();
        figure.posture.blend(&to.posture, self.share);
        (figure.placement, figure.velocities) =
            (from.placement.towards(to.placement, self.share), to.velocities.clone());
        figure
    }

    fn strand(self, from: &Strand, to: &Strand) -> Strand {
        let (points, velocities) =
            self.points([&from.points, &from.velocities], [&to.points, &to.velocities]);
        let rotations =
            pairwise(&from.rotations, &to.rotations, |&from, &to| self.rotation(from, to, Vec3::ZERO));
        Strand { points, velocities, rotations, name: from.name.clone(), ..*from }
    }

    /// Particles that are drained coast until the middle of the step. Ids rise with the time of birth, so new particles
    /// appear in that order, evenly through the step, and a jet starts at its nozzle in every frame.
    fn liquid(self, from: &Liquid, to: &Liquid) -> Liquid {
        let mut liquid = Liquid {
            name: from.name.clone(),
            spacing: from.spacing,
            density: from.density,
            sources: from.sources.clone(),
            color: from.color,
            ..Liquid::default()
        };
        let mut push = |id, (position, velocity), pressure| {
            liquid.ids.push(id);
            liquid.positions.push(position);
            liquid.velocities.push(velocity);
            liquid.pressures.push(pressure);
        };
        let coasted = |liquid: &Liquid, index: usize, share: f32| {
            (
                liquid.positions[index] + liquid.velocities[index] * (share * self.step),
                liquid.velocities[index],
            )
        };
        let mut next = 0;
        for (index, (&id, &pressure)) in from.ids.iter().zip(&from.pressures).enumerate() {
            if to.ids.get(next) == Some(&id) {
                let start = (from.positions[index], from.velocities[index]);
                let point = self.point(start, (to.positions[next], to.velocities[next]));
                push(id, point, pressure + (to.pressures[next] - pressure) * self.share);
                next += 1;
            } else if self.share < 0.5 {
                push(id, coasted(from, index, self.share), pressure);
            }
        }
        let born = ((to.ids.len() - next) as f32 * self.share).round() as usize;
        for index in (next..to.ids.len()).take(born) {
            push(to.ids[index], coasted(to, index, self.share - 1.0), to.pressures[index]);
        }
        liquid
    }
}
