//! A mesh to draw, which follows the simulated one.

use super::Structure;
use super::structure::area_vectors;
use crate::{Aabb, Vec3, vec3};
use ripplet_compute::Real;
use ripplet_geometry::{Bvh, closest_on_triangle};
use std::sync::Arc;

/// Vertices and triangles, as a description holds them.
pub(super) type SharedMesh = Arc<(Vec<Vec3>, Vec<[u32; 3]>)>;

/// How far a point is drawn towards the tangent planes at its triangle's corners. This is Phong tessellation
/// (Boubekeur and Alexa 2008), and a half puts the middle of a chord on its circle.
const ROUNDING: f32 = 0.5;
/// A triangle of the skin with an edge this many times its own length spans a tear.
const TORN: f32 = 2.0;

pub(super) enum Binding {
    /// Weights on four vertices.
    Cell([u32; 4], [f32; 4]),
    /// Weights on a triangle, and the offset from there in the triangle's frame.
    Triangle(u32, Vec3, Vec3),
}

pub(super) struct Skin {
    pub rest: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub bindings: Vec<Binding>,
}

struct Surface<'a> {
    positions: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    normals: Vec<Vec3>,
}

impl<'a> Surface<'a> {
    fn new(positions: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        let mut normals = vec![Vec3::ZERO; positions.len()];
        area_vectors(triangles, |vertex| positions[vertex as usize], &mut normals);
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        Self { positions, triangles, normals }
    }

    fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.positions[vertex as usize])
    }

    /// The point with these weights on the rounded triangle, and the frame there.
    fn at(&self, triangle: u32, weights: Vec3) -> (Vec3, [Vec3; 3]) {
        let corners @ [a, b, c] = self.corners(triangle);
        let flat = a + (b - a) * weights.y + (c - a) * weights.z;
        let (mut point, mut normal) = (flat, Vec3::ZERO);
        for corner in 0..3 {
            let own = self.normals[self.triangles[triangle as usize][corner] as usize];
            point -= own * (ROUNDING * weights[corner] * own.dot(flat - corners[corner]));
            normal += own * weights[corner];
        }
        let normal = if normal == Vec3::ZERO { Vec3::Y } else { normal.normalize_or_zero() };
        let across = normal.cross(b - a).normalize_or_zero();
        let across = if across == Vec3::ZERO { normal.perpendicular() } else { across };
        (point, [across.cross(normal), across, normal])
    }
}

impl Skin {
    /// Binds each vertex to the nearest triangle of a structure at rest.
    pub fn on_surface(structure: &Structure, rest: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let surface = Surface::new(&structure.rest, &structure.triangles);
        let count = structure.triangles.len() as u32;
        let tree = Bvh::new(
            &(0..count).map(|triangle| Aabb::from_points(surface.corners(triangle))).collect::<Vec<_>>(),
        );
        let bind = |&point: &Vec3| {
            let (mut best, mut reach) = ((f32::INFINITY, 0, Vec3::X), 0.5 * structure.cell.at_least(1e-9));
            while best.0 > 0.5 * reach {
                tree.query(&Aabb { min: point, max: point }.expanded(reach), |triangle| {
                    let corners @ [a, b, c] = surface.corners(triangle).map(|corner| corner - point);
                    let weights = closest_on_triangle(Vec3::ZERO, corners);
                    let distance = (a * weights.x + b * weights.y + c * weights.z).length();
                    if distance < best.0 {
                        best = (distance, triangle, weights);
                    }
                });
                reach *= 2.0;
            }
            let (on_surface, axes) = surface.at(best.1, best.2);
            Binding::Triangle(best.1, best.2, axes.map(|axis| axis.dot(point - on_surface)).into())
        };
        Self { rest: rest.to_vec(), triangles: triangles.to_vec(), bindings: rest.iter().map(bind).collect() }
    }

    pub fn follow(&self, structure: &Structure, positions: &[Vec3]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let surface = Surface::new(positions, &structure.triangles);
        let place = |binding: &Binding| match *binding {
            Binding::Cell(vertices, [_, x, y, z]) => {
                let [a, b, c, d] = vertices.map(|vertex| positions[vertex as usize]);
                a + combine([b - a, c - a, d - a], vec3(x, y, z))
            }
            Binding::Triangle(triangle, weights, offset) => {
                let (point, axes) = surface.at(triangle, weights);
                point + combine(axes, offset)
            }
        };
        let (vertices, mut triangles): (Vec<Vec3>, _) =
            (self.bindings.iter().map(place).collect(), self.triangles.clone());
        if structure.original_count() < positions.len() {
            let length =
                |points: &[Vec3], [a, b]: [u32; 2]| (points[a as usize] - points[b as usize]).length();
            let is_whole = |edge| length(&vertices, edge) <= TORN * length(&self.rest, edge);
            triangles.retain(|&[a, b, c]| [[a, b], [b, c], [c, a]].into_iter().all(is_whole));
        }
        (vertices, triangles)
    }
}

fn combine([x, y, z]: [Vec3; 3], weights: Vec3) -> Vec3 {
    x * weights.x + y * weights.y + z * weights.z
}
