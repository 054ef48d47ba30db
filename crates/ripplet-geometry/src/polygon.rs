//! Cuts a face into triangles by clipping ears.
//!
//! Every side of the face stays a side of a triangle, so a closed mesh stays closed. `earcut` does not keep
//! that: it drops a corner that is in line with its neighbours, which the next face still has.

use crate::Vec3;
use std::collections::VecDeque;

/// A corner that turns by less than this, in radians, is in line but for rounding.
const STRAIGHT: f64 = 1e-4;

pub(crate) type Point = [f64; 2];

/// The triangles are wound as the face is.
pub fn cut(face: &[u32], vertices: &[Vec3], triangles: &mut Vec<[u32; 3]>) {
    if let [a, b, c] = *face {
        return triangles.push([a, b, c]);
    }
    let place = |corner: u32| vertices[corner as usize];
    // A side of no length would hide the turn at its ends.
    let mut face = face.to_vec();
    face.dedup_by(|a, b| place(*a) == place(*b));
    if face.len() > 3 && place(face[0]) == place(face[face.len() - 1]) {
        face.pop();
    }
    let mut ring = Ring::new(flattened(&face.iter().map(|&corner| place(corner)).collect::<Vec<_>>()));
    ring.clip_ears(|ear| triangles.push(ear.map(|corner| face[corner])));
    // What is left is convex. Or it crosses itself or has no area, and then no cut is better than another.
    let rest: Vec<u32> =
        (0..face.len()).filter(|&corner| !ring.is_clipped[corner]).map(|i| face[i]).collect();
    triangles.extend(fan(&rest));
}

/// The triangles of a convex face.
pub fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    (2..corners.len()).map(|i| [corners[0], corners[i - 1], corners[i]])
}

/// The triangles of a strip, all wound as its first is.
pub fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    (2..corners.len()).map(|i| [corners[i - 2], corners[i - 1 + i % 2], corners[i - i % 2]])
}

/// As seen along the axis nearest to the face's normal, from the side where it runs anticlockwise.
fn flattened(corners: &[Vec3]) -> Vec<Point> {
    let seen_along = |axis: usize| {
        let offset = move |corner: &Vec3, k: usize| f64::from(corner[k % 3]) - f64::from(corners[0][k % 3]);
        corners.iter().map(move |corner| [offset(corner, axis + 1), offset(corner, axis + 2)])
    };
    let areas: [f64; 3] = [0, 1, 2]
        .map(|axis| seen_along(axis).zip(seen_along(axis).skip(1)).map(|(a, b)| turn([0.0; 2], a, b)).sum());
    let axis = (0..3).max_by(|&a, &b| areas[a].abs().total_cmp(&areas[b].abs())).unwrap_or(0);
    seen_along(axis).map(|[u, v]| if areas[axis] < 0.0 { [v, u] } else { [u, v] }).collect()
}

/// Twice the area of a triangle, positive if it runs anticlockwise.
pub(crate) fn turn(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// The corners of a face, each linked to the two beside it that are not yet clipped.
struct Ring {
    points: Vec<Point>,
    neighbours: Vec<[usize; 2]>,
    is_clipped: Vec<bool>,
}

impl Ring {
    fn new(points: Vec<Point>) -> Self {
        let count = points.len();
        let neighbours = (0..count).map(|i| [(i + count - 1) % count, (i + 1) % count]).collect();
        Self { points, neighbours, is_clipped: vec![false; count] }
    }

    fn triangle(&self, corner: usize) -> [usize; 3] {
        let [before, after] = self.neighbours[corner];
        [before, corner, after]
    }

    fn is_convex(&self, corner: usize) -> bool {
        let [a, b, c] = self.triangle(corner).map(|i| self.points[i]);
        turn(a, b, c) > STRAIGHT * ((b[0] - a[0]) * (c[0] - b[0]) + (b[1] - a[1]) * (c[1] - b[1])).abs()
    }

    /// Whether none of the `dents`, which are sorted by their first coordinate, is in the corner's triangle.
    fn is_clear(&self, corner: usize, dents: &[usize]) -> bool {
        let ear @ [a, b, c] = self.triangle(corner).map(|i| self.points[i]);
        let (low, high) = (a[0].min(b[0]).min(c[0]), a[0].max(b[0]).max(c[0]));
        let from_low = &dents[dents.partition_point(|&dent| self.points[dent][0] < low)..];
        from_low.iter().take_while(|&&dent| self.points[dent][0] <= high).all(|&dent| {
            let point = self.points[dent];
            let is_outside = turn(a, b, point) < 0.0 || turn(b, c, point) < 0.0 || turn(c, a, point) < 0.0;
            // A face that is cut open to reach a hole passes through some points twice.
            is_outside || self.is_clipped[dent] || ear.contains(&point)
        })
    }

    /// Leaves a convex face alone.
    fn clip_ears(&mut self, mut accept: impl FnMut([usize; 3])) {
        let mut left = self.points.len();
        // If any corner lies in an ear, one that is not convex does.
        let mut dents: Vec<usize> = (0..left).filter(|&corner| !self.is_convex(corner)).collect();
        if dents.is_empty() {
            return;
        }
        dents.sort_by(|&a, &b| self.points[a][0].total_cmp(&self.points[b][0]));
        let mut candidates: VecDeque<usize> = (0..left).collect();
        while let Some(corner) = candidates.pop_front().filter(|_| left > 3) {
            if !self.is_clipped[corner] && self.is_convex(corner) && self.is_clear(corner, &dents) {
                let ear @ [before, _, after] = self.triangle(corner);
                accept(ear);
                (self.neighbours[before][1], self.neighbours[after][0]) = (after, before);
                self.is_clipped[corner] = true;
                left -= 1;
                // Only these two can have become ears.
                candidates.extend([before, after]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vec3;

    /// From each first corner, either way round, and in each of the three planes.
    fn assert_covered(outline: &[[f32; 2]], area: f32, count: usize) {
        for (first, axis) in (0..outline.len()).flat_map(|first| (0..6).map(move |axis| (first, axis))) {
            let place = |[u, v]: [f32; 2], w| [vec3(u, v, w), vec3(w, u, v), vec3(v, w, u)][axis % 3];
            let vertices: Vec<Vec3> = outline.iter().map(|&point| place(point, 7.0)).collect();
            let mut face: Vec<u32> = (0..outline.len() as u32).collect();
            face.rotate_left(first);
            let normal = place([0.0; 2], if axis < 3 { 1.0 } else { -1.0 });
            if axis >= 3 {
                face.reverse();
            }
            let mut triangles = Vec::new();
            cut(&face, &vertices, &mut triangles);
            let corners = triangles.iter().map(|triangle| triangle.map(|i| vertices[i as usize]));
            let areas: Vec<f32> = corners.map(|[a, b, c]| (b - a).cross(c - a).dot(normal) / 2.0).collect();
            assert!(areas.len() == count && areas.iter().all(|&area| area > 0.0), "{outline:?}: {areas:?}");
            assert!((areas.iter().sum::<f32>() / area - 1.0).abs() < 1e-5, "{outline:?}: {areas:?}");
        }
    }

    #[test]
    fn awkward_faces_are_covered_once() {
        let dart = [[0.0, 0.0], [2.0, 1.0], [4.0, 0.0], [2.0, 3.0]];
        assert_covered(&dart, 4.0, 2);
        assert_covered(&[dart[0], dart[1], dart[1], dart[2], dart[3], dart[0]], 4.0, 2);
        let with_midpoints = [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1]];
        assert_covered(&with_midpoints.map(|point| point.map(|x| x as f32)), 4.0, 6);
        let keyhole = [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]];
        assert_covered(&keyhole.map(|point| point.map(|x| x as f32)), 8.0, 8);
    }

    /// Bars of whole heights above and below a line, so that many corners are exactly in line.
    #[test]
    fn random_skylines_are_covered_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let bars: Vec<[f32; 2]> =
                (0..6).map(|_| [-random.i8(0..4), random.i8(1..4)].map(f32::from)).collect();
            let edge = |side: usize| {
                let ends = move |(x, bar): (usize, &[f32; 2])| [x, x + 1].map(|x| [x as f32, bar[side]]);
                bars.iter().enumerate().flat_map(ends)
            };
            let mut outline: Vec<_> = edge(0).chain(edge(1).rev()).collect();
            outline.dedup();
            assert_covered(&outline, bars.iter().map(|[low, high]| high - low).sum(), outline.len() - 2);
        }
    }
}
