//! Moves the boundary onto the solid's surface, and lets the vertices behind it give way.
//!
//! Vertices on a curved surface would leave the faces between them inside it, and a coarse ball several per
//! cent too small. So the mean square distance over the faces is made least. Three points give a
//! face's mean distance exactly if that is quadratic: those with weights (2/3, 1/6, 1/6).
//!
//! Each vertex in turn takes a Gauss-Newton step on that, plus the barriers of its elements, plus a weak
//! pull toward the mean displacement of its neighbours.

use super::quality::{Limits, Measures};
use super::{Solid, TetrahedralMesh, centroid};
use crate::Vec3;
use crate::double::Double;

/// How often the nearest points of the surface are found, and the sweeps over the vertices each time.
const ROUNDS: usize = 12;
const SWEEPS: usize = 4;
/// Weights, against one for each point of a face.
const BARRIER: f32 = 0.02;
const SMOOTHING: f32 = 0.02;
/// Lengths, in cells.
const REACH: f32 = 1.5;
const LONGEST_STEP: f32 = 0.15;
const SHORTEST_STEP: f32 = 1e-3;

/// The tangent plane that draws a point of a face.
#[derive(Clone, Copy)]
struct Target {
    point: Vec3,
    normal: Vec3,
}

/// A quadratic cost of one vertex's step.
#[derive(Default)]
struct Cost {
    gradient: Vec3,
    hessian: [Vec3; 3],
}

impl Cost {
    fn add(&mut self, direction: Vec3, slope: f32, curvature: f32) {
        self.gradient += direction * slope;
        (0..3).for_each(|axis| self.hessian[axis] += direction * (curvature * direction[axis]));
    }

    /// By Cramer's rule, in double precision because a barrier can be far stiffer than the rest.
    fn best_step(&self) -> Vec3 {
        let [a, b, c] = self.hessian.map(Double::from);
        let adjugate = [b.cross(c), c.cross(a), a.cross(b)];
        adjugate.map(|row| (-row.dot(self.gradient.into()) / a.dot(adjugate[0])) as f32).into()
    }
}

/// For each vertex, where it is among the flattened corners of some faces or elements.
struct Uses {
    first: Vec<u32>,
    places: Vec<u32>,
}

impl Uses {
    fn new(corners: &[u32], vertex_count: usize) -> Self {
        let mut first = vec![0; vertex_count + 1];
        corners.iter().for_each(|&vertex| first[vertex as usize] += 1);
        (0..vertex_count).for_each(|vertex| first[vertex + 1] += first[vertex]);
        let mut places = vec![0; corners.len()];
        for (place, &vertex) in (0..).zip(corners) {
            first[vertex as usize] -= 1;
            places[first[vertex as usize] as usize] = place;
        }
        Self { first, places }
    }

    fn of(&self, vertex: usize) -> impl Iterator<Item = usize> {
        self.places[self.first[vertex] as usize..self.first[vertex + 1] as usize].iter().map(|&i| i as usize)
    }
}

struct Fit<'a> {
    mesh: &'a mut TetrahedralMesh,
    limits: Limits,
    nodes: Vec<Vec3>,
    full_volumes: Vec<f32>,
    in_elements: Uses,
    in_faces: Uses,
    targets: Vec<[Option<Target>; 3]>,
}

pub(super) fn fit(mesh: &mut TetrahedralMesh, solid: &Solid, limits: Limits) {
    let count = mesh.vertices.len();
    let mut fit = Fit {
        limits,
        nodes: mesh.vertices.clone(),
        full_volumes: mesh.tetrahedra.iter().map(|&element| Measures::of(mesh.at(element)).volume).collect(),
        in_elements: Uses::new(mesh.tetrahedra.as_flattened(), count),
        in_faces: Uses::new(mesh.surface.as_flattened(), count),
        targets: Vec::new(),
        mesh,
    };
    let mut is_stirred = vec![false; count];
    for _ in 0..ROUNDS {
        fit.targets = fit.mesh.surface.iter().map(|&face| targets(solid, fit.mesh.at(face))).collect();
        fit.mesh.surface.iter().flatten().for_each(|&vertex| is_stirred[vertex as usize] = true);
        for vertex in (0..SWEEPS).flat_map(|_| 0..count) {
            if std::mem::take(&mut is_stirred[vertex]) && fit.relax(vertex) {
                let around = fit.in_elements.of(vertex).flat_map(|place| fit.mesh.tetrahedra[place / 4]);
                around.for_each(|neighbour| is_stirred[neighbour as usize] = true);
            }
        }
        if fit.mesh.vertices == fit.nodes {
            break;
        }
    }
}

fn face_points(corners: [Vec3; 3]) -> [Vec3; 3] {
    corners.map(|corner| (corner + centroid(corners)) * 0.5)
}

fn targets(solid: &Solid, corners: [Vec3; 3]) -> [Option<Target>; 3] {
    let facing = Double::area_vector(corners).direction();
    face_points(corners).map(|point| {
        let nearest = solid.nearest(point, REACH)?;
        // A surface that faces the other way is across a gap or a thin part, and the right one is behind.
        let normal = if nearest.normal.dot(facing) < -0.5 { facing } else { nearest.normal };
        Some(Target { point: point - normal * nearest.distance, normal })
    })
}

impl Fit<'_> {
    fn cost(&self, vertex: usize) -> Cost {
        let mut cost = Cost::default();
        for place in self.in_faces.of(vertex) {
            let points = face_points(self.mesh.at(self.mesh.surface[place / 3]));
            for (index, target) in self.targets[place / 3].into_iter().enumerate() {
                if let Some(Target { point, normal }) = target {
                    let weight = if index == place % 3 { 2.0 / 3.0 } else { 1.0 / 6.0 };
                    cost.add(normal * weight, normal.dot(points[index] - point), 1.0);
                }
            }
        }
        let displacement = |vertex: usize| self.mesh.vertices[vertex] - self.nodes[vertex];
        let (mut lead, mut neighbours) = (Vec3::ZERO, 0.0);
        for place in self.in_elements.of(vertex) {
            let (element, full) = (self.mesh.tetrahedra[place / 4], self.full_volumes[place / 4]);
            let add = |direction, slope, curvature| cost.add(direction, BARRIER * slope, BARRIER * curvature);
            self.limits.barriers(&Measures::of(self.mesh.at(element)), full, place % 4, add);
            lead += element.iter().map(|&other| displacement(vertex) - displacement(other as usize)).sum();
            neighbours += 3.0;
        }
        for axis in [Vec3::X, Vec3::Y, Vec3::Z] {
            cost.add(axis, SMOOTHING * axis.dot(lead) / neighbours, SMOOTHING);
        }
        cost
    }

    /// Returns whether the vertex moved.
    fn relax(&mut self, vertex: usize) -> bool {
        let mut step = self.cost(vertex).best_step().clamp_length(LONGEST_STEP);
        while step.length() > SHORTEST_STEP {
            let is_allowed = |place: usize| {
                let mut corners = self.mesh.at(self.mesh.tetrahedra[place / 4]);
                let before = Measures::of(corners);
                corners[place % 4] += step;
                self.limits.allow(&before, &Measures::of(corners), self.full_volumes[place / 4])
            };
            if self.in_elements.of(vertex).all(is_allowed) {
                self.mesh.vertices[vertex] += step;
                return true;
            }
            step = step * 0.5;
        }
        false
    }
}
