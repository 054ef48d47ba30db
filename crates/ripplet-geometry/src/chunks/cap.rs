//! Closes the hole that a plane has cut in a surface.

use super::basis;
use super::solid::Corners;
use crate::double::Double;
use crate::polygon::{self, Point, turn};
use crate::vec3;
use std::collections::BTreeSet;

/// Convex faces that have the directed edges of `rim` for their outer sides, and face along `normal`.
pub(super) fn fill(points: &[Double], rim: Vec<[u32; 2]>, normal: Double) -> Vec<Corners> {
    let (axes, Some(&[first, _])) = (basis(normal), rim.first()) else { return Vec::new() };
    let flat: Vec<Point> =
        points.iter().map(|&at| axes.map(|axis| axis.dot(at - points[first as usize]))).collect();
    let plane = Plane(&flat);
    let (mut outlines, mut holes): (Vec<_>, Vec<_>) =
        plane.rings(rim).into_iter().partition(|ring| plane.area(ring) >= 0.0);
    outlines.sort_by(|a, b| plane.area(a).total_cmp(&plane.area(b)));
    // The rightmost hole can always see its outline.
    holes.sort_by(|a, b| plane.at(a[plane.rightmost(a)])[0].total_cmp(&plane.at(b[plane.rightmost(b)])[0]));
    while let Some(hole) = holes.pop() {
        match outlines.iter_mut().find(|outline| plane.encloses(outline, plane.at(hole[0]))) {
            Some(outline) => plane.bridge(outline, hole, &holes),
            None => outlines.push(hole),
        }
    }

    let (vertices, mut faces) =
        (flat.iter().map(|&[u, v]| vec3(u as f32, v as f32, 0.0)).collect::<Vec<_>>(), Vec::new());
    for outline in outlines {
        if plane.is_convex(&outline) {
            faces.push(Corners::from_vec(outline));
        } else {
            let mut triangles = Vec::new();
            polygon::cut(&outline, &vertices, &mut triangles);
            faces.extend(triangles.iter().map(|corners| Corners::from_slice(corners)));
        }
    }
    faces
}

/// Every point, as it lies in the cut.
#[derive(Clone, Copy)]
struct Plane<'a>(&'a [Point]);

impl Plane<'_> {
    fn at(self, corner: u32) -> Point {
        self.0[corner as usize]
    }

    fn apart(self, a: u32, b: u32) -> f64 {
        let ([x, y], [u, v]) = (self.at(a), self.at(b));
        (x - u) * (x - u) + (y - v) * (y - v)
    }

    fn sides(self, ring: &[u32]) -> impl Iterator<Item = [Point; 2]> {
        (0..ring.len()).map(move |from| [from, (from + 1) % ring.len()].map(|end| self.at(ring[end])))
    }

    /// Chains the edges. A mesh that has lost a sliver leaves a break, where the nearest loose edge goes on.
    fn rings(self, rim: Vec<[u32; 2]>) -> Vec<Vec<u32>> {
        let (mut edges, mut rings): (BTreeSet<_>, _) = (rim.into_iter().collect(), Vec::new());
        while let Some([start, mut end]) = edges.pop_first() {
            let mut ring = vec![start];
            while end != start {
                ring.push(end);
                let nearest =
                    || edges.iter().min_by(|a, b| self.apart(a[0], end).total_cmp(&self.apart(b[0], end)));
                let next = edges.range([end, 0]..=[end, u32::MAX]).next();
                let next = next
                    .or_else(|| nearest().filter(|edge| self.apart(edge[0], end) < self.apart(start, end)));
                let Some(&next) = next else { break };
                edges.remove(&next);
                end = next[1];
            }
            rings.extend((ring.len() > 2).then_some(ring));
        }
        rings
    }

    /// Twice its area, positive if it runs anticlockwise.
    fn area(self, ring: &[u32]) -> f64 {
        self.sides(ring).map(|[a, b]| turn(self.at(ring[0]), a, b)).sum()
    }

    fn is_convex(self, ring: &[u32]) -> bool {
        let rounding = 1e-12 * self.area(ring).abs();
        self.sides(ring)
            .zip(ring.iter().cycle().skip(2))
            .all(|([a, b], &c)| turn(a, b, self.at(c)) >= -rounding)
    }

    fn rightmost(self, ring: &[u32]) -> usize {
        (0..ring.len()).max_by(|&a, &b| self.at(ring[a])[0].total_cmp(&self.at(ring[b])[0])).unwrap_or(0)
    }

    fn encloses(self, ring: &[u32], point: Point) -> bool {
        let passes_right = |&[a, b]: &[Point; 2]| {
            (a[1] > point[1]) != (b[1] > point[1]) && (turn(a, b, point) > 0.0) == (b[1] > a[1])
        };
        self.sides(ring).filter(passes_right).count() % 2 == 1
    }

    /// Makes a hole part of its outline, by a slit to the nearest corner that it can see.
    fn bridge(self, outline: &mut Vec<u32>, mut hole: Vec<u32>, others: &[Vec<u32>]) {
        let start = self.rightmost(&hole);
        hole.rotate_left(start);
        let (from, count) = (self.at(hole[0]), outline.len());
        let is_seen = |&place: &usize| {
            let [before, to, after] = [count - 1, 0, 1].map(|step| self.at(outline[(place + step) % count]));
            let (left, right) = (turn(before, to, from) > 0.0, turn(to, after, from) > 0.0);
            let crosses = |[a, b]: [Point; 2]| {
                turn(from, to, a) * turn(from, to, b) < 0.0 && turn(a, b, from) * turn(a, b, to) < 0.0
            };
            let mut rings = others.iter().chain([&*outline, &hole]);
            (if turn(before, to, after) > 0.0 { left && right } else { left || right })
                && !rings.any(|ring| self.sides(ring).any(crosses))
        };
        let mut places: Vec<usize> = (0..count).collect();
        places.sort_by(|&a, &b| self.apart(outline[a], hole[0]).total_cmp(&self.apart(outline[b], hole[0])));
        let place = places.iter().copied().find(is_seen).unwrap_or(places[0]);
        hole.extend([hole[0], outline[place]]);
        outline.splice(place + 1..place + 1, hole);
    }
}
