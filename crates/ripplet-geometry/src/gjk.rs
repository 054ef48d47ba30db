//! The distance between two convex sets (Gilbert, Johnson and Keerthi, 1988).
//!
//! It works in double precision, so the direction stays true across a gap far smaller than the shapes.

use crate::Vec3;
use crate::double::Double;
use crate::polytope::Polytope;

ripplet_compute::shader!("gjk.wgsl");

const MAX_ITERATIONS: usize = 48;

/// A convex set, known by its outermost points.
pub(crate) trait Support {
    /// About the middle of the set, to start the search from.
    fn center(&self) -> Double;
    fn furthest(&self, direction: Double) -> Double;
    /// The axis, if the set is a cylinder.
    fn axis(&self) -> Option<Double>;
}

impl Support for Polytope {
    #[inline]
    fn center(&self) -> Double {
        self.center.into()
    }

    #[inline]
    fn furthest(&self, direction: Double) -> Double {
        let vertex = furthest_of(&self.vertices, direction);
        if self.is_cylinder() { vertex + furthest_of_disc(self.axis, self.rim, direction) } else { vertex }
    }

    fn axis(&self) -> Option<Double> {
        self.is_cylinder().then(|| self.axis.into())
    }
}

/// Of a disc about the origin.
#[inline]
pub(crate) fn furthest_of_disc(axis: Vec3, radius: f32, direction: Double) -> Double {
    Double::from(axis).cross(direction).cross(axis.into()).unit_or(Double::default()) * radius.into()
}

#[inline]
pub(crate) fn furthest_of(vertices: &[Vec3], direction: Double) -> Double {
    let reaches = vertices.iter().map(|&vertex| direction.dot(vertex.into())).enumerate();
    let best = reaches.fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best });
    vertices[best.0].into()
}

/// How far b is from a, negative for an overlap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    pub distance: f64,
    /// The unit direction from a to b.
    pub normal: Double,
    /// Where b is closest, or deepest.
    pub on_b: Double,
}

pub(crate) enum Proximity {
    /// At least so far apart.
    Far(f64),
    Near(Gap),
    Touching,
}

/// A point of b minus a point of a.
#[derive(Clone, Copy, Default)]
pub(crate) struct Difference {
    pub point: Double,
    pub on_b: Double,
}

impl Difference {
    /// The one that is least far along `direction`.
    #[inline]
    pub fn lowest(a: &impl Support, b: &impl Support, direction: Double) -> Self {
        let on_b = b.furthest(direction * -1.0);
        Self { point: on_b - a.furthest(direction), on_b }
    }
}

/// Gaps up to `touching` count as none, and the search ends early for those over `far`.
pub(crate) fn proximity(a: &impl Support, b: &impl Support, touching: f64, far: f64) -> Proximity {
    let mut simplex = [Difference::lowest(a, b, b.center() - a.center()); 4];
    let (mut count, mut weights, mut nearest) = (1, [1.0, 0.0, 0.0, 0.0], simplex[0].point);
    // On a curved set the nearest point can settle before its direction does.
    let mut widest = (f64::NEG_INFINITY, nearest);
    for _ in 0..MAX_ITERATIONS {
        let distance = nearest.length();
        if distance <= touching || count == 4 {
            return Proximity::Touching;
        }
        let next = Difference::lowest(a, b, nearest);
        let lower_bound = next.point.dot(nearest) / distance;
        if lower_bound > far {
            return Proximity::Far(lower_bound);
        }
        if lower_bound > widest.0 {
            widest = (lower_bound, nearest * (1.0 / distance));
        }
        if lower_bound >= distance * (1.0 - 1e-9)
            || simplex[..count].iter().any(|old| old.point == next.point)
        {
            break;
        }
        simplex[count] = next;
        let points = simplex.map(|difference| difference.point);
        let trial = match count {
            1 => on_segment(&points, [0, 1]),
            2 => on_triangle(&points, [0, 1, 2]),
            _ => on_tetrahedron(&points),
        };
        let closer = blend(&points, trial);
        if closer.length() >= distance {
            break;
        }
        (nearest, count, weights) = (closer, 0, [0.0; 4]);
        for index in (0..4).filter(|&index| trial[index] > 0.0) {
            (simplex[count], weights[count]) = (simplex[index], trial[index]);
            count += 1;
        }
        // Only a point that is not finite has no weight, and it is near nothing.
        if count == 0 {
            return Proximity::Far(far);
        }
    }
    let (on_b, distance) = (blend(&simplex.map(|difference| difference.on_b), weights), nearest.length());
    if distance <= touching {
        return Proximity::Touching;
    }
    Proximity::Near(Gap { distance, normal: widest.1, on_b })
}

/// The share of each point of the simplex in its point that is nearest the origin.
type Weights = [f64; 4];

pub(crate) fn blend(points: &[Double; 4], weights: Weights) -> Double {
    points[0] * weights[0] + points[1] * weights[1] + points[2] * weights[2] + points[3] * weights[3]
}

fn nearest_of(points: &[Double; 4], candidates: impl Iterator<Item = Weights>) -> Option<Weights> {
    let scored = candidates.map(|weights| (blend(points, weights), weights));
    scored.min_by(|a, b| a.0.dot(a.0).total_cmp(&b.0.dot(b.0))).map(|best| best.1)
}

fn on_segment(points: &[Double; 4], [i, j]: [usize; 2]) -> Weights {
    let along = points[j] - points[i];
    let (run, square) = (-points[i].dot(along), along.dot(along));
    let fraction = if run <= 0.0 {
        0.0
    } else if run >= square {
        1.0
    } else {
        run / square
    };
    let mut weights = [0.0; 4];
    (weights[i], weights[j]) = (1.0 - fraction, fraction);
    weights
}

pub(crate) fn on_triangle(points: &[Double; 4], [i, j, k]: [usize; 3]) -> Weights {
    let normal = (points[j] - points[i]).cross(points[k] - points[i]);
    let opposite = [[j, k], [k, i], [i, j]];
    let areas = opposite.map(|[from, to]| points[from].cross(points[to] - points[from]).dot(normal));
    let beyond = (0..3).filter(|&side| areas[side] <= 0.0);
    nearest_of(points, beyond.map(|side| on_segment(points, opposite[side]))).unwrap_or_else(|| {
        let (mut weights, total) = ([0.0; 4], areas[0] + areas[1] + areas[2]);
        [weights[i], weights[j], weights[k]] = areas.map(|area| area / total);
        weights
    })
}

fn on_tetrahedron(points: &[Double; 4]) -> Weights {
    let opposite = [[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]];
    let volumes =
        opposite.map(|[i, j, k]| points[i].dot((points[j] - points[i]).cross(points[k] - points[i])));
    let total = volumes[0] + volumes[1] + volumes[2] + volumes[3];
    let beyond = (0..4).filter(|&face| volumes[face] * total <= 0.0);
    nearest_of(points, beyond.map(|face| on_triangle(points, opposite[face])))
        .unwrap_or_else(|| volumes.map(|volume| volume / total))
}
