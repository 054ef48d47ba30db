//! What a cloth is made of: the masses and springs that a flat triangle mesh and SI material give.

use super::springs::{Spring, Springs};
use crate::Vec3;
use ripplet_compute::Real;
use std::f32::consts::PI;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Material {
    pub area_density: f32,
    pub stretch_stiffness: f32,
    pub shear_stiffness: Option<f32>,
    pub bend_stiffness: f32,
    pub friction: f32,
    pub thickness: f32,
    pub drag: f32,
}

/// The part of a cloth that never changes, which snapshots therefore share.
pub(crate) struct Fabric {
    pub material: Material,
    pub triangles: Vec<[u32; 3]>,
    pub masses: Vec<f32>,
    /// Zero at a pin.
    pub inverse_masses: Vec<f32>,
    pub(super) edges: Springs<2>,
    pub(super) hinges: Springs<4>,
}

/// An edge as one of its triangles sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    ends: [u32; 2],
    opposite: u32,
}

struct RestShape<'a>(&'a [Vec3]);

impl RestShape<'_> {
    fn between(&self, from: u32, to: u32) -> Vec3 {
        self.0[to as usize] - self.0[from as usize]
    }

    fn area(&self, [a, b, c]: [u32; 3]) -> f32 {
        0.5 * self.between(a, b).cross(self.between(a, c)).length()
    }

    /// The cotangent of the angle at `corner`.
    fn cotangent(&self, corner: u32, [b, c]: [u32; 2]) -> f32 {
        self.between(corner, b).dot(self.between(corner, c)) / (2.0 * self.area([corner, b, c]))
    }

    /// An edge stands for the strip between the circumcentres on either side, whose width over its
    /// length is ½ Σ cot. A grid's diagonals have no width, and resist only shear.
    fn edge(&self, sides: &[Side], material: &Material) -> Spring<2> {
        let ends = sides[0].ends;
        let length = self.between(ends[0], ends[1]).length();
        let aspect = sides.iter().map(|side| 0.5 * self.cotangent(side.opposite, ends)).sum::<f32>();
        let shear = material.shear_stiffness.unwrap_or(material.stretch_stiffness / 50.0);
        let stiffness = if aspect > 1e-6 { material.stretch_stiffness * aspect } else { shear };
        // Past Euler's load for a strip one cell long, the real cloth would buckle within the cell.
        let buckling_load = PI * PI * material.bend_stiffness * aspect.positive_part() / length;
        Spring { vertices: ends, weights: [-1.0, 1.0], rest_length: length, stiffness, buckling_load }
    }

    /// Bergou et al. 2006: with these weights Σ weight·x has length θ for a small dihedral angle θ,
    /// once divided by the edge's length L. On a cylinder of curvature κ, θ = κ·A/L for the area A of
    /// both triangles, so a stiffness of B·L²/A gives the plate's energy ½·B·κ²·A.
    ///
    /// A grid with alternating diagonals escapes part of that by raising every other vertex. If that
    /// adds a curvature m, a cell's hinges hold (κ + m)² + m² + 4m², at least ⁵⁄₆·κ²; hence the 1.2.
    fn hinge(&self, [left, right]: [Side; 2], material: &Material) -> Spring<4> {
        let ([a, b], c, d) = (left.ends, left.opposite, right.opposite);
        let (at_a, at_b) = (
            [c, d].map(|wing| self.cotangent(a, [b, wing])),
            [c, d].map(|wing| self.cotangent(b, [a, wing])),
        );
        Spring {
            vertices: [a, b, c, d],
            weights: [at_b[0] + at_b[1], at_a[0] + at_a[1], -at_a[0] - at_b[0], -at_a[1] - at_b[1]],
            rest_length: 0.0,
            stiffness: 1.2 * material.bend_stiffness / (self.area([a, b, c]) + self.area([a, b, d])),
            buckling_load: 0.0,
        }
    }
}

impl Fabric {
    pub(super) fn new(rest: &[Vec3], triangles: Vec<[u32; 3]>, pinned: &[bool], material: Material) -> Self {
        let shape = RestShape(rest);
        let mut sides: Vec<Side> = (triangles.iter())
            .flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]])
            .map(|[a, b, opposite]| Side { ends: [a.min(b), a.max(b)], opposite })
            .collect();
        sides.sort_unstable();

        // Each end of a side takes its part of the triangle's Voronoi area, so a grid's masses are even.
        let mut masses = vec![0.0; rest.len()];
        for side in &sides {
            let square = shape.between(side.ends[0], side.ends[1]).length_squared();
            let mass = material.area_density * square * shape.cotangent(side.opposite, side.ends) / 8.0;
            side.ends.into_iter().for_each(|end| masses[end as usize] += mass);
        }
        let inverse_masses: Vec<f32> =
            masses.iter().zip(pinned).map(|(mass, &pinned)| if pinned { 0.0 } else { 1.0 / mass }).collect();

        let edges = || sides.chunk_by(|a, b| a.ends == b.ends);
        let hinges = edges().filter_map(|sides| Some(shape.hinge(sides.try_into().ok()?, &material)));
        Self {
            edges: Springs::new(edges().map(|sides| shape.edge(sides, &material)), &inverse_masses),
            hinges: Springs::new(hinges, &inverse_masses),
            material,
            triangles,
            masses,
            inverse_masses,
        }
    }
}
