//! The depth of an overlap, by the expanding polytope algorithm (van den Bergen, 2001).
//!
//! It grows a polyhedron inside the set of differences b − a, always at the face that is lowest over
//! the origin. Heights are signed, so the first tetrahedron need not hold the origin.

use crate::Vec3;
use crate::double::Double;
use crate::gjk::{Difference, Gap, Proximity, Support, blend, on_triangle, proximity};
use crate::mesh::sides;
use smallvec::SmallVec;

/// Only curved sets need this many.
const MOST_VERTICES: usize = 128;
/// Heights under this share of the sets' size are rounding noise.
const NOISE: f64 = 1e-10;
/// The search ends when the depth is known to this share of the sets' size.
const ACCURACY: f64 = 1e-8;

#[derive(Clone, Copy)]
struct Face {
    corners: [u8; 3],
    normal: Double,
    /// Of its plane over the origin.
    height: f64,
}

#[derive(Default)]
struct Polyhedron {
    vertices: SmallVec<[Difference; MOST_VERTICES]>,
    faces: SmallVec<[Face; 2 * MOST_VERTICES]>,
}

/// The distance or the depth. Gaps up to `touching` count as none.
pub(crate) fn signed_gap(a: &impl Support, b: &impl Support, touching: f64) -> Gap {
    match proximity(a, b, touching, f64::INFINITY) {
        Proximity::Near(gap) => gap,
        _ => penetration(a, b),
    }
}

/// The shortest way to part two sets that touch or overlap.
pub(crate) fn penetration(a: &impl Support, b: &impl Support) -> Gap {
    let outermost = |direction: Double| Difference::lowest(a, b, direction * -1.0);
    let mut inner = Polyhedron::default();
    let size = match inner.start(outermost) {
        Ok(size) => size,
        Err(flat) => return flat,
    };
    // Every direction that is tried is a way out, so the best so far is an answer.
    let mut best = (f64::INFINITY, inner.faces[0].normal);
    while let Some(&face) = inner.faces.iter().min_by(|a, b| a.height.total_cmp(&b.height)) {
        let apex = outermost(face.normal);
        let depth = apex.point.dot(face.normal);
        if depth < best.0 {
            best = (depth, face.normal);
        }
        let can_improve = best.0 - face.height > ACCURACY * size;
        if !can_improve || inner.vertices.len() == MOST_VERTICES || inner.faces.len() > 2 * MOST_VERTICES {
            break;
        }
        inner.extend_to(apex, NOISE * size);
    }
    // About a cylinder's axis a whole ring of ways out can be equal, which no polyhedron resolves.
    for axis in [a.axis(), b.axis()].into_iter().flatten() {
        let normal = axis.cross(best.1).cross(axis).unit_or(best.1);
        let depth = outermost(normal).point.dot(normal);
        if depth < best.0 {
            best = (depth, normal);
        }
    }
    let (depth, normal) = best;
    Gap { distance: -depth, normal: normal * -1.0, on_b: inner.witness(normal * depth) }
}

impl Polyhedron {
    /// Becomes a tetrahedron and returns its size or, if the differences hold no volume, the answer itself.
    fn start(&mut self, outermost: impl Fn(Double) -> Difference) -> Result<f64, Gap> {
        let first = outermost(Double([0.48, 0.6, 0.64]));
        let furthest = |axes: &[Double]| {
            let both_ways =
                axes.iter().flat_map(|&axis| [axis, axis * -1.0]).map(|axis| (axis, outermost(axis)));
            let reaches = both_ways.map(|(axis, next)| ((next.point - first.point).dot(axis), next));
            reaches.fold((0.0, first), |best, next| if next.0 > best.0 { next } else { best })
        };
        let (size, second) = furthest(&[Vec3::X, Vec3::Y, Vec3::Z].map(Double::from));
        let along = (second.point - first.point).unit_or(Vec3::Y.into());
        let across = along.cross(along.rounded().perpendicular().into()).unit_or(Vec3::X.into());
        let (width, third) = furthest(&[across, along.cross(across)]);
        let normal = if width > NOISE * size {
            along.cross(third.point - first.point).unit_or(across)
        } else {
            across
        };
        let (thickness, fourth) = furthest(&[normal]);
        self.vertices.extend([first, second, third, fourth]);
        if width > NOISE * size && thickness > NOISE * size {
            let [b, c] = if (fourth.point - first.point).dot(normal) > 0.0 { [2, 1] } else { [1, 2] };
            [[0, b, c], [b, 0, 3], [c, b, 3], [0, c, 3]].into_iter().for_each(|face| self.add_face(face));
            return Ok(size);
        }
        // A flat set touches by its whole face, so the witness comes from a triangle that holds the origin.
        let mut fan = [first, second, third];
        for _ in 0..32 {
            let (nearest, weights) = nearest_of(fan, Double::default());
            let Some(idle) = (0..3).find(|&corner| weights[corner] == 0.0) else { break };
            if nearest.point.length() <= NOISE * size {
                break;
            }
            fan[idle] = outermost(nearest.point * -1.0);
        }
        Err(Gap { distance: 0.0, normal, on_b: nearest_of(fan, Double::default()).0.on_b })
    }

    fn add_face(&mut self, corners: [u8; 3]) {
        let [a, b, c] = corners.map(|corner| self.vertices[usize::from(corner)].point);
        let normal = (b - a).cross(c - a).unit_or(Double::default());
        // A face with no area is never the lowest, and never seen.
        let height = if normal == Double::default() { f64::INFINITY } else { normal.dot(a) };
        self.faces.push(Face { corners, normal, height });
    }

    /// Replaces the faces that `apex` sees with a cone from their rim.
    fn extend_to(&mut self, apex: Difference, noise: f64) {
        let mut rim = SmallVec::<[[u8; 2]; MOST_VERTICES]>::new();
        self.faces.retain(|face| {
            let is_seen = face.normal.dot(apex.point) - face.height > noise;
            for [from, to] in sides(face.corners).into_iter().filter(|_| is_seen) {
                match rim.iter().position(|&side| side == [to, from]) {
                    Some(shared) => drop(rim.swap_remove(shared)),
                    None => rim.push([from, to]),
                }
            }
            !is_seen
        });
        self.vertices.push(apex);
        for [from, to] in rim {
            self.add_face([from, to, (self.vertices.len() - 1) as u8]);
        }
    }

    /// The point of b that makes the point of the surface nearest to `target`.
    fn witness(&self, target: Double) -> Double {
        let facing = self.faces.iter().filter(|face| face.height <= 1.001 * target.length() + 1e-12);
        let nearest =
            facing.map(|face| nearest_of(face.corners.map(|at| self.vertices[usize::from(at)]), target).0);
        let miss = |nearest: &Difference| nearest.point.dot(nearest.point);
        nearest.min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(self.vertices[0]).on_b
    }
}

/// The point of a triangle that is nearest to `target`, measured from it, and its weights.
fn nearest_of([a, b, c]: [Difference; 3], target: Double) -> (Difference, [f64; 4]) {
    let points = [a, b, c, c].map(|corner| corner.point - target);
    let weights = on_triangle(&points, [0, 1, 2]);
    let on_b = blend(&[a, b, c, c].map(|corner| corner.on_b), weights);
    (Difference { point: blend(&points, weights), on_b }, weights)
}
