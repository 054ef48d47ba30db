//! Quickhull (Barber, Dobkin and Huhdanpaa, 1996) on points snapped to a fine integer grid.
//!
//! On the grid every side-of-plane test is exact, so no input can break the surface's topology.

use crate::double::Double;
use crate::mesh::sides;
use crate::{Aabb, Vec3};
use std::collections::BTreeMap;

/// Grid steps across the cloud: finer than an `f32`, and coarse enough for areas to fit an `i64`.
const GRID: f64 = (1 << 30) as f64;

type Point = [i64; 3];

struct Facet {
    corners: [u32; 3],
    normal: Point,
    outside: Vec<u32>,
    is_live: bool,
}

struct Builder {
    points: Vec<Point>,
    facets: Vec<Facet>,
    facet_of_edge: BTreeMap<[u32; 2], usize>,
    /// In grid steps.
    tolerance: f64,
}

/// The outward triangles of the hull, which no point is much more than `tolerance` outside.
/// `None` if the points are that close to one plane.
pub(super) fn triangulate(points: &[Vec3], tolerance: f32) -> Option<Vec<[u32; 3]>> {
    let bounds = Aabb::from_points(points.iter().copied());
    let scale = GRID / f64::from(bounds.size().max_element());
    let snap = |&point: &Vec3| ((Double::from(point) - bounds.min.into()) * scale).0.map(|x| x as i64);
    let mut builder = Builder {
        points: points.iter().map(snap).collect(),
        facets: Vec::new(),
        facet_of_edge: BTreeMap::new(),
        tolerance: f64::from(tolerance) * scale,
    };
    builder.start()?;
    // New facets go on the end, so one pass reaches them all.
    let mut index = 0;
    while let Some(facet) = builder.facets.get(index) {
        if let Some(&apex) = facet.outside.iter().max_by_key(|&&point| builder.height(facet, point)) {
            builder.extend_to(apex, index);
        }
        index += 1;
    }
    Some(builder.facets.iter().filter(|facet| facet.is_live).map(|facet| facet.corners).collect())
}

impl Builder {
    fn offset(&self, from: u32, to: u32) -> Point {
        [0, 1, 2].map(|axis| self.points[to as usize][axis] - self.points[from as usize][axis])
    }

    fn facet(&self, corners @ [a, b, c]: [u32; 3]) -> Facet {
        let ([x, y, z], [u, v, w]) = (self.offset(a, b), self.offset(a, c));
        let normal = [y * w - z * v, z * u - x * w, x * v - y * u];
        Facet { corners, normal, outside: Vec::new(), is_live: true }
    }

    /// The height of a point above a facet, times the length of the facet's normal.
    fn height(&self, facet: &Facet, point: u32) -> i128 {
        dot(facet.normal, self.offset(facet.corners[0], point))
    }

    fn is_well_above(&self, facet: &Facet, point: u32) -> bool {
        let height = self.height(facet, point);
        height > 0 && height as f64 > self.tolerance * (dot(facet.normal, facet.normal) as f64).sqrt()
    }

    /// Makes a first, large tetrahedron.
    fn start(&mut self) -> Option<()> {
        let all = 0..self.points.len() as u32;
        let square = |vector| dot(vector, vector);
        let a = all.clone().max_by_key(|&point| square(self.offset(0, point)))?;
        let b = all.clone().max_by_key(|&point| square(self.offset(a, point)))?;
        let c = all.clone().max_by_key(|&point| square(self.facet([a, b, point]).normal))?;
        let base = self.facet([a, b, c]);
        let d = all.clone().max_by_key(|&point| self.height(&base, point).abs())?;
        let (b, c) = if self.height(&base, d) > 0 { (c, b) } else { (b, c) };
        if !self.is_well_above(&self.facet([a, c, b]), d) {
            return None;
        }
        self.add_facets([[a, b, c], [b, a, d], [c, b, d], [a, c, d]], all);
        Some(())
    }

    /// Replaces the facets that `apex` sees, of which `first` is one, with a cone from their rim.
    fn extend_to(&mut self, apex: u32, first: usize) {
        let (mut pending, mut cone, mut orphans) = (vec![first], Vec::new(), Vec::new());
        self.facets[first].is_live = false;
        while let Some(index) = pending.pop() {
            orphans.extend(std::mem::take(&mut self.facets[index].outside));
            for [from, to] in sides(self.facets[index].corners) {
                let neighbour = self.facet_of_edge[&[to, from]];
                if self.height(&self.facets[neighbour], apex) <= 0 {
                    cone.push([from, to, apex]);
                } else if std::mem::take(&mut self.facets[neighbour].is_live) {
                    pending.push(neighbour);
                }
            }
        }
        self.add_facets(cone, orphans);
    }

    fn add_facets(
        &mut self,
        facets: impl IntoIterator<Item = [u32; 3]>,
        points: impl IntoIterator<Item = u32>,
    ) {
        let first = self.facets.len();
        for corners in facets {
            self.facet_of_edge.extend(sides(corners).map(|side| (side, self.facets.len())));
            self.facets.push(self.facet(corners));
        }
        for point in points {
            if let Some(index) =
                self.facets[first..].iter().position(|facet| self.is_well_above(facet, point))
            {
                self.facets[first + index].outside.push(point);
            }
        }
    }
}

fn dot(a: Point, b: Point) -> i128 {
    (0..3).map(|axis| i128::from(a[axis]) * i128::from(b[axis])).sum()
}
