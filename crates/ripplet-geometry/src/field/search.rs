//! Finds a field's surface, from a point or along a ray.
//!
//! Where a cut ends flush with a face, the distance is zero on a lid that has no solid under it. So a
//! zero counts as surface only where the field goes on to be negative.

use super::{Field, Term};
use crate::closest::sign;
use crate::double::Double;
use crate::ray::Slabs;
use crate::{Ray, RayHit, SurfacePoint, Vec3};
use ripplet_compute::Real;

/// Lengths under this share of the field's size are none.
const ACCURACY: f32 = 2e-6;
/// Faces are flush if they are within this share of their shapes' coordinates.
const FLUSH: f32 = 5e-7;
/// Behind a sharp edge, the solid may take this many skins to become a skin deep.
const TAPER: f32 = 32.0;
const MOST_PROJECTIONS: usize = 32;
const MOST_STRIDES: usize = 4096;

impl Field {
    /// A length that is lost in rounding at `point`.
    fn noise(&self, point: Vec3) -> f32 {
        let size = self.bounds.size().min_element();
        ACCURACY * point.abs().max_element().at_least(if (0.0..1e6).contains(&size) { size } else { 1e-3 })
    }

    /// What a cut leaves at `point` is only rounding if it is thinner than this.
    fn skin(&self, point: Vec3) -> f32 {
        (2.0 * self.noise(point)).at_least(FLUSH * self.magnitude)
    }

    /// Whether there is solid within `reach` of `point`, and not just a lid.
    fn is_solid_near(&self, point: Vec3, reach: f32) -> bool {
        match &*self.term {
            Term::Exact(..) | Term::Baked(_) => self.signed_distance(point) <= reach,
            Term::Union(fields) => fields.iter().any(|field| field.is_solid_near(point, reach)),
            Term::Intersection(_) | Term::Difference(_) => {
                let (distance, skin) = (self.signed_distance(point), self.skin(point));
                let is_close = |inner: Vec3| (inner - point).length() <= TAPER * (skin + reach);
                distance < -skin
                    || distance <= reach && self.project(point, -skin, |_| 0.5 * skin).is_some_and(is_close)
            }
        }
    }

    /// The closest point of the surface. Where the distance is not exact, it is closer than any around
    /// it. `None` if the field's slope leads to no surface, as in a solid that is empty.
    pub fn closest_point(&self, point: Vec3) -> Option<SurfacePoint> {
        let (height, slope) = self.sample(point);
        let onto_zero = |from: Vec3| self.project(from, 0.0, |at| self.noise(at));
        let is_surface = |&at: &Vec3| self.is_solid_near(at, self.noise(at));
        let (mut best, mut side, mut share) = (onto_zero(point)?, sign(height), 0.5);
        if !is_surface(&best) {
            (best, side) = (self.seen_from(best, point)?, 1.0);
        }
        for _ in 0..MOST_PROJECTIONS {
            if (point - best).length() <= height.abs() + self.noise(best) {
                break;
            }
            let normal = self.sample(best).1;
            let next = onto_zero(best + normal.cross(point - best).cross(normal) * share);
            match next.filter(|&next| (point - next).length() < (point - best).length()).filter(is_surface) {
                Some(next) => best = next,
                None => share *= 0.5,
            }
        }
        let gap = (point - best).length();
        let normal = if gap > self.noise(best) { (point - best) * (side / gap) } else { slope };
        Some(SurfacePoint { point: best, normal, distance: side * gap })
    }

    /// Of the surface that rays from a point of a lid meet, the point that is nearest to `target`.
    fn seen_from(&self, lid: Vec3, target: Vec3) -> Option<Vec3> {
        let normal = self.sample(lid).1;
        let across = normal.perpendicular().normalize_or_zero();
        let ways =
            (-1..=1).flat_map(|u| (-1..=1).map(move |v| across * u as f32 + normal.cross(across) * v as f32));
        // A ray along the lid itself would crawl.
        let rays = ways.flat_map(|way| [0.1, -0.1].map(|rise| Ray::new(lid, way + normal * rise)));
        let seen = rays.filter_map(|ray| Some(ray.at(self.cast_ray(&ray)?.distance)));
        seen.min_by(|&a, &b| (a - target).length().total_cmp(&(b - target).length()))
    }

    /// Follows the slope to where the distance is within `slack` of `level`.
    fn project(&self, mut at: Vec3, level: f32, slack: impl Fn(Vec3) -> f32) -> Option<Vec3> {
        let mut last: Option<Vec3> = None;
        for _ in 0..MOST_PROJECTIONS {
            let (distance, normal) = self.sample(at);
            if (distance - level).abs() <= slack(at) {
                return Some(at);
            }
            // Going along the last surface reaches a sharp seam at once, where going straight would zigzag.
            let along = last
                .map(|last| normal - last * normal.dot(last))
                .filter(|along| along.length_squared() > 0.01);
            at -= along.map_or(normal, |along| along / along.length_squared()) * (distance - level);
            last = Some(normal);
        }
        None
    }

    /// The first point of a line, ray or segment that is in the solid, by sphere tracing (Hart, 1996).
    /// A ray that grazes the surface, or the opening of a flush cut, for 4,096 strides counts as a miss.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let entry = Slabs::new(ray, Vec3::ZERO).entry(&self.bounds).filter(|_| ray.is_valid())?;
        let leave = (self.bounds.center() - ray.origin).dot(ray.direction) + self.bounds.size().length();
        // In single precision, a short stride would be lost on a long way.
        let mut way = f64::from(entry);
        for _ in 0..MOST_STRIDES {
            let point = (Double::from(ray.origin) + Double::from(ray.direction) * way).rounded();
            let ((distance, normal), travel, noise) = (self.sample(point), way as f32, self.noise(point));
            if travel > ray.end.at_most(leave) || distance.is_nan() {
                break;
            }
            if distance <= noise && self.is_solid_near(point, noise) {
                return Some(RayHit::new(travel, if travel == ray.start { -ray.direction } else { normal }));
            }
            way += f64::from(if distance > noise { distance } else { 0.5 * self.skin(point) });
        }
        None
    }
}
