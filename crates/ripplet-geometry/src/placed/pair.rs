//! Distances, overlaps and sweeps between any two figures.

use super::piece::Piece;
use super::search::Search;
use super::{Figure, Placed};
use crate::double::Double;
use crate::gjk::Gap;
use crate::{Capsule, Ray, Vec3};
use ripplet_compute::Real;
use std::cell::Cell;

/// How two figures lie: moving the second by `-distance` along `normal` makes them just touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// The gap; negative for an overlap.
    pub distance: f32,
    /// The unit direction from the first figure to the second.
    pub normal: Vec3,
    /// The closest, or deepest, point of each.
    pub points: [Vec3; 2],
    /// The triangle of a mesh or the part of a compound on each, and otherwise zero.
    pub parts: [u32; 2],
}

impl Separation {
    fn new(gap: Gap, origin: Vec3, parts: [u32; 2]) -> Self {
        let on_b = gap.on_b + origin.into();
        let points = [on_b - gap.normal * gap.distance, on_b].map(Double::rounded);
        Self { distance: gap.distance as f32, normal: gap.normal.rounded(), points, parts }
    }

    fn reversed(self) -> Self {
        let Self { points: [a, b], parts: [first, second], .. } = self;
        Self { normal: -self.normal, points: [b, a], parts: [second, first], ..self }
    }
}

impl Placed<'_> {
    /// How far `other` is, if that is within `reach`, which may be infinite. Two planes have no answer.
    ///
    /// Where a concave figure overlaps another, the depth is that of the deepest triangle or part.
    pub fn separation<'b>(&self, other: impl Into<Placed<'b>>, reach: f32) -> Option<Separation> {
        let other = other.into();
        let (limit, mut best) = (Cell::new(reach.positive_part()), None::<Separation>);
        self.pairs(&other, None, &limit, |a, b, origin| {
            if let Some(gap) = a.gap(b, best.map_or(reach, |best| best.distance).into()) {
                limit.set((gap.distance as f32).positive_part());
                best = Some(Separation::new(gap, origin, [a.part, b.part]));
            }
        });
        let crossing = best.filter(|best| best.distance <= 0.0);
        crossing.or_else(|| self.buried(&other)).or(best).filter(|best| best.distance <= reach)
    }

    /// Whether the two share a point.
    pub fn overlaps<'b>(&self, other: impl Into<Placed<'b>>) -> bool {
        let (other, limit) = (other.into(), Cell::new(0.0));
        self.pairs(&other, None, &limit, |a, b, _| {
            if a.touches(b) {
                limit.set(-1.0);
            }
        });
        limit.get() < 0.0 || self.buried(&other).is_some()
    }

    /// The share of `motion` that this figure makes before it meets `other`, and how they then lie.
    ///
    /// An overlap at the start gives zero and its depth. A figure that only touches may slide or leave.
    /// An overlap under 1e-6 of the two figures' sizes is a touch.
    pub fn sweep<'b>(
        &self,
        motion: impl Into<Vec3>,
        other: impl Into<Placed<'b>>,
    ) -> Option<(f32, Separation)> {
        let (other, motion) = (other.into(), Double::from(motion.into()));
        let (length, direction) = (motion.length(), motion.unit_or(Double::default()));
        let (limit, mut best) = (Cell::new(length as f32), None::<(f64, Separation)>);
        if !length.is_finite() {
            return None;
        }
        self.pairs(&other, (length > 0.0).then(|| direction.rounded()), &limit, |a, b, origin| {
            if let Some((travel, gap)) = a.sweep(direction, best.map_or(length, |best| best.0), b)
                && best.is_none_or(|best| (travel, gap.distance as f32) < (best.0, best.1.distance))
            {
                limit.set(travel as f32);
                best = Some((travel, Separation::new(gap, origin, [a.part, b.part])));
            }
        });
        // What crosses no triangle, nor rests on one, may be wholly inside a mesh.
        let is_clear = best.is_none_or(|best| best.0 > 0.0);
        let buried = is_clear.then(|| self.buried(&other)).flatten().map(|buried| (0.0, buried));
        let (travel, separation) = buried.or(best)?;
        Some((if travel > 0.0 { (travel / length) as f32 } else { 0.0 }, separation))
    }

    /// The point of a line, ray or segment and the point of this figure that are closest together.
    pub fn closest_to_ray(&self, ray: &Ray) -> Option<[Vec3; 2]> {
        if let Some(hit) = self.cast_ray(ray).filter(|hit| hit.distance.is_finite()) {
            return Some([ray.at(hit.distance); 2]);
        }
        if self.anchor().is_none() {
            // The ray misses a plane, so it is nearest at an end or all along; or it is a line that starts behind it.
            let height = self.closest_point(ray.origin, f32::INFINITY)?;
            let rate = height.normal.dot(ray.direction);
            let crossing = if rate == 0.0 { 0.0 } else { -height.distance / rate };
            let on_ray = ray.at(crossing.at_least(ray.start).at_most(ray.end));
            let nearest = self.closest_point(on_ray, f32::INFINITY).filter(|_| ray.is_valid())?;
            return Some([on_ray, if nearest.distance > 0.0 { nearest.point } else { on_ray }]);
        }
        // Only the stretch that is abreast of the figure can be nearest to it.
        let (bounds, along) = (self.bounds(), ray.direction);
        let ends = [-0.5, 0.5].map(|side| bounds.center() + along * (side * along.abs().dot(bounds.size())));
        let stretch = Capsule { ends: ends.map(|end| ray.nearest(end.into()).rounded()), radius: 0.0 };
        Placed::from(stretch)
            .separation(*self, f32::INFINITY)
            .filter(|_| ray.is_valid())
            .map(|found| found.points)
    }

    /// Visits the pairs of pieces that come within `limit`, each with the origin that it is placed about.
    fn pairs(
        &self,
        other: &Placed<'_>,
        direction: Option<Vec3>,
        limit: &Cell<f32>,
        mut visit: impl FnMut(&Piece<'_>, &Piece<'_>, Vec3),
    ) {
        let Some(origin) = self.anchor().or_else(|| other.anchor()) else { return };
        if !self.is_valid() || !other.is_valid() {
            return;
        }
        let backward = direction.map(|direction| -direction);
        Search { origin, bounds: other.bounds_about(origin), direction: backward, limit }.run(
            self,
            &mut |a| {
                Search { origin, bounds: a.bounds, direction, limit }
                    .run(other, &mut |b| visit(a, b, origin));
            },
        );
    }

    /// An overlap in which a piece of one is inside a solid mesh of the other.
    fn buried(&self, other: &Placed<'_>) -> Option<Separation> {
        other.buried_in(self).or_else(|| self.buried_in(other).map(Separation::reversed))
    }

    /// From `host` to this figure.
    fn buried_in(&self, host: &Placed<'_>) -> Option<Separation> {
        let Figure::Shape(shape, pose) = host.0 else { return None };
        let origin = self.anchor().filter(|_| host.has_solid_mesh() && self.is_valid() && host.is_valid())?;
        let (limit, mut found) = (Cell::new(0.0), None);
        Search { origin, bounds: host.bounds_about(origin), direction: None, limit: &limit }.run(
            self,
            &mut |piece| {
                let inner = piece.middle();
                let local = pose.to_local(origin + inner.rounded());
                if let Some(exit) =
                    shape.contains(local).then(|| shape.closest_point(local, f32::INFINITY)).flatten()
                    && exit.distance < -1e-5 * shape.bounds().magnitude()
                {
                    let normal = Double::from(pose.rotation.rotate(exit.normal));
                    let on_b = piece.outermost(normal * -1.0);
                    let distance = f64::from(exit.distance) + (on_b - inner).dot(normal);
                    found = Some(Separation::new(Gap { distance, normal, on_b }, origin, [0, piece.part]));
                    limit.set(-1.0);
                }
            },
        );
        found
    }
}
