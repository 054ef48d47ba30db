//! The distance between two polytopes (Gilbert, Johnson and Keerthi, 1988).
//!
//! It works in double precision, so the direction stays true across a gap far smaller than the shapes.

use crate::Vec3;
use crate::double::Double;
use crate::polytope::Polytope;

const MAX_ITERATIONS: usize = 48;

/// How two polytopes lie, leaving their radii aside.
pub(super) enum Proximity {
    Far,
    Near { direction: Vec3, distance: f32, on_b: Vec3 },
    Touching,
}

/// A vertex of b minus a vertex of a.
#[derive(Clone, Copy, Default)]
struct Difference {
    point: Double,
    vertices: [usize; 2],
}

/// Gaps up to `touching` count as none, and the search ends early for those over `far`.
pub(super) fn proximity(a: &Polytope, b: &Polytope, touching: f32, far: f32) -> Proximity {
    let support = |direction: Double| {
        let vertices = [furthest(a, direction), furthest(b, direction * -1.0)];
        Difference { point: Double::from(b.vertices[vertices[1]]) - a.vertices[vertices[0]].into(), vertices }
    };
    let mut simplex = [support((b.center - a.center).into()); 4];
    let (mut count, mut weights, mut nearest) = (1, [1.0, 0.0, 0.0, 0.0], simplex[0].point);
    for _ in 0..MAX_ITERATIONS {
        let distance = nearest.length();
        if distance <= touching.into() || count == 4 {
            return Proximity::Touching;
        }
        let next = support(nearest);
        let lower_bound = next.point.dot(nearest) / distance;
        if lower_bound > far.into() {
            return Proximity::Far;
        }
        if lower_bound >= distance * (1.0 - 1e-9)
            || simplex[..count].iter().any(|old| old.vertices == next.vertices)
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
    }
    let on_b = blend(&simplex.map(|difference| b.vertices[difference.vertices[1]].into()), weights);
    Proximity::Near {
        direction: nearest.direction(),
        distance: nearest.length() as f32,
        on_b: on_b.rounded(),
    }
}

fn furthest(polytope: &Polytope, direction: Double) -> usize {
    let reaches = polytope.vertices.iter().map(|&vertex| direction.dot(vertex.into())).enumerate();
    reaches.fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// The share of each point of the simplex in its point that is nearest the origin.
type Weights = [f64; 4];

fn blend(points: &[Double; 4], weights: Weights) -> Double {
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

fn on_triangle(points: &[Double; 4], [i, j, k]: [usize; 3]) -> Weights {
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
