//! Signed distance fields.

mod contour;
mod grid;

use crate::closest::sign;
use crate::error::ShapeError;
use crate::ray::Slabs;
use crate::{Aabb, Pose, Ray, RayHit, Shape, SurfacePoint, Vec3};
use grid::Samples;
use ripplet_compute::Real;
use std::sync::Arc;

const MOST_LEAVES: usize = 1024;
/// Lengths under this share of the field's size are none.
const ACCURACY: f32 = 2e-6;
const MOST_PROJECTIONS: usize = 32;
const MOST_STRIDES: usize = 4096;

/// A solid, known by the signed distance to its surface. It is cheap to clone, and
/// [`Shape::field`] makes a collider of it.
///
/// The sign and the surface of a combination are exact. Near its seams the distance may be less than
/// the true one, and is never more.
///
/// ```
/// use ripplet_geometry::{Field, Pose, Shape, vec3};
///
/// let block = Field::new(&Shape::cuboid([2.0, 2.0, 2.0])?, Pose::IDENTITY)?;
/// let bite = Field::new(&Shape::sphere(0.5)?, [0.0, 1.0, 0.0])?;
/// assert_eq!(block.difference(&bite)?.signed_distance(vec3(0.0, 0.75, 0.0)), 0.25);
/// # Ok::<(), ripplet_geometry::ShapeError>(())
/// ```
#[derive(Clone)]
pub struct Field {
    term: Arc<Term>,
    bounds: Aabb,
    leaves: usize,
}

enum Term {
    Exact(Shape, Pose),
    Baked(Samples),
    Union([Field; 2]),
    Intersection([Field; 2]),
    Difference([Field; 2]),
}

impl Field {
    /// The exact distance to a solid shape, which may be a plane, at a pose.
    pub fn new(shape: &Shape, pose: impl Into<Pose>) -> Result<Self, ShapeError> {
        let pose = pose.into();
        if !shape.is_solid() {
            return Err(ShapeError::new("field", "shape", format!("must be a solid, not {shape:?}")));
        }
        if !shape.at(pose).is_valid() {
            let problem = format!("must be finite, with a rotation of unit length, not {pose:?}");
            return Err(ShapeError::new("field", "pose", problem));
        }
        Ok(Self { bounds: shape.aabb(&pose), term: Arc::new(Term::Exact(shape.clone(), pose)), leaves: 1 })
    }

    /// The same solid, sampled on a grid of this `cell` size. A distance then takes the same short time
    /// however fine a mesh was baked. Within the grid, it is right to within a cell.
    pub fn baked(&self, cell: f32) -> Result<Self, ShapeError> {
        let samples = Samples::of(self, cell)?;
        Ok(Self { term: Arc::new(Term::Baked(samples)), bounds: self.bounds.expanded(cell), leaves: 1 })
    }

    /// What is in either.
    pub fn union(&self, other: &Self) -> Result<Self, ShapeError> {
        self.combined(other, Term::Union, self.bounds.union(other.bounds))
    }

    /// What is in both.
    pub fn intersection(&self, other: &Self) -> Result<Self, ShapeError> {
        let shared =
            Aabb { min: self.bounds.min.max(other.bounds.min), max: self.bounds.max.min(other.bounds.max) };
        self.combined(other, Term::Intersection, if shared.is_empty() { Aabb::EMPTY } else { shared })
    }

    /// What is in this and not in `other`.
    pub fn difference(&self, other: &Self) -> Result<Self, ShapeError> {
        self.combined(other, Term::Difference, self.bounds)
    }

    fn combined(&self, other: &Self, term: fn([Self; 2]) -> Term, bounds: Aabb) -> Result<Self, ShapeError> {
        match self.leaves + other.leaves {
            leaves @ ..=MOST_LEAVES => {
                Ok(Self { term: Arc::new(term([self.clone(), other.clone()])), bounds, leaves })
            }
            _ => Err(ShapeError::new("field", "shapes", format!("must be at most {MOST_LEAVES}"))),
        }
    }

    /// A box around the solid.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The distance from `point` to the surface, negative inside.
    pub fn signed_distance(&self, point: Vec3) -> f32 {
        self.sample(point).0
    }

    /// The distance, and the unit direction in which it grows.
    fn sample(&self, point: Vec3) -> (f32, Vec3) {
        let larger = |a: (f32, Vec3), b: (f32, Vec3)| if b.0 > a.0 { b } else { a };
        let inverse = |(distance, normal): (f32, Vec3)| (-distance, -normal);
        match &*self.term {
            Term::Exact(shape, pose) => {
                let nearest = shape.at(*pose).closest_point(point, f32::INFINITY);
                nearest.map_or((f32::NAN, Vec3::X), |nearest| (nearest.distance, nearest.normal))
            }
            Term::Baked(samples) => samples.at(point),
            Term::Union([a, b]) => inverse(larger(inverse(a.sample(point)), inverse(b.sample(point)))),
            Term::Intersection([a, b]) => larger(a.sample(point), b.sample(point)),
            Term::Difference([a, b]) => larger(a.sample(point), inverse(b.sample(point))),
        }
    }

    /// A length that is lost in rounding at `point`.
    fn noise(&self, point: Vec3) -> f32 {
        let size = self.bounds.size().min_element();
        ACCURACY * point.abs().max_element().at_least(if (0.0..1e6).contains(&size) { size } else { 1e-3 })
    }

    /// The closest point of the surface. Where the distance is not exact, it is closer than any around
    /// it. `None` if the field's slope leads to no surface, as in a solid that is empty.
    pub fn closest_point(&self, point: Vec3) -> Option<SurfacePoint> {
        let (height, slope) = self.sample(point);
        let (mut best, mut share) = (self.project(point)?, 0.5);
        for _ in 0..MOST_PROJECTIONS {
            if (point - best).length() <= height.abs() + self.noise(best) {
                break;
            }
            let normal = self.sample(best).1;
            let next = self.project(best + normal.cross(point - best).cross(normal) * share);
            match next.filter(|&next| (point - next).length() < (point - best).length()) {
                Some(next) => best = next,
                None => share *= 0.5,
            }
        }
        let (side, gap) = (sign(height), (point - best).length());
        let normal = if gap > self.noise(best) { (point - best) * (side / gap) } else { slope };
        Some(SurfacePoint { point: best, normal, distance: side * gap })
    }

    /// Follows the slope to the surface.
    fn project(&self, mut at: Vec3) -> Option<Vec3> {
        let mut last: Option<Vec3> = None;
        for _ in 0..MOST_PROJECTIONS {
            let (distance, normal) = self.sample(at);
            if distance.abs() <= self.noise(at) {
                return Some(at);
            }
            // Going along the last surface reaches a sharp seam at once, where going straight would zigzag.
            let along = last
                .map(|last| normal - last * normal.dot(last))
                .filter(|along| along.length_squared() > 0.01);
            at -= along.map_or(normal, |along| along / along.length_squared()) * distance;
            last = Some(normal);
        }
        None
    }

    /// The first point of a line, ray or segment that is in the solid, by sphere tracing (Hart, 1996).
    /// A ray that grazes the surface for 4,096 strides counts as a miss.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let mut travel = Slabs::new(ray, Vec3::ZERO).entry(&self.bounds).filter(|_| ray.is_valid())?;
        let leave = (self.bounds.center() - ray.origin).dot(ray.direction) + self.bounds.size().length();
        // Strides are taken from where the ray enters, to keep their digits.
        let (entry, mut inside) = (travel, 0.0);
        for _ in 0..MOST_STRIDES {
            let point = ray.at(entry) + ray.direction * inside;
            let (distance, normal) = self.sample(point);
            if travel > ray.end.at_most(leave) || distance.is_nan() {
                break;
            }
            if distance <= self.noise(point) {
                return Some(RayHit::new(travel, if travel == ray.start { -ray.direction } else { normal }));
            }
            inside += distance;
            travel = entry + inside;
        }
        None
    }
}

impl std::fmt::Debug for Field {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Field of {} shapes", self.leaves)
    }
}
