//! Signed distance fields.

mod contour;
mod grid;
mod search;

use crate::error::ShapeError;
use crate::{Aabb, Pose, Shape, Vec3};
use grid::Samples;
use ripplet_compute::Real;
use std::sync::Arc;

const MOST_LEAVES: usize = 1024;

/// A solid, known by the signed distance to its surface. It is cheap to clone, and
/// [`Shape::field`] makes a collider of it.
///
/// The sign of a combination is exact. Near its seams the distance may be less than the true one, and is
/// never more: it is zero wherever two of its shapes are flush.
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
    /// The largest coordinate of its shapes, which sets how flush they can be.
    magnitude: f32,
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
        let bounds = shape.aabb(&pose);
        let is_finite = shape.mass_properties().is_some();
        let magnitude = if is_finite { bounds.magnitude() } else { pose.position.abs().max_element() };
        Ok(Self { bounds, term: Arc::new(Term::Exact(shape.clone(), pose)), leaves: 1, magnitude })
    }

    /// The same solid, sampled on a grid of this `cell` size. A distance then takes the same short time
    /// however fine a mesh was baked. Within the grid, it is right to within a cell.
    pub fn baked(&self, cell: f32) -> Result<Self, ShapeError> {
        let samples = Samples::of(self, cell)?;
        let bounds = self.bounds.expanded(cell);
        Ok(Self { term: Arc::new(Term::Baked(samples)), bounds, leaves: 1, magnitude: bounds.magnitude() })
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
                let magnitude = self.magnitude.at_least(other.magnitude);
                Ok(Self { term: Arc::new(term([self.clone(), other.clone()])), bounds, leaves, magnitude })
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
}

impl std::fmt::Debug for Field {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Field of {} shapes", self.leaves)
    }
}
