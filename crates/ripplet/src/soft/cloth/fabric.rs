//! The masses, springs and hinges that a triangle mesh and an SI material give.

use super::Cloth;
use super::hinges::{Hinge, Hinges};
use super::pattern::{Side, sides};
use super::springs::{Spring, Springs};
use crate::Vec3;
use crate::soft::Structure;
use crate::soft::structure::quantile;
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};

/// The largest cotangent that counts. A sliver's would make its short edge endlessly stiff.
const STEEPEST: f32 = 50.0;
/// The least mass of a vertex, as a share of the median.
const LIGHTEST: f32 = 0.05;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Material {
    pub area_density: f32,
    pub stretch_stiffness: f32,
    pub shear_stiffness: Option<f32>,
    pub bend_stiffness: f32,
    pub thickness: Option<f32>,
    pub strength: f32,
    /// The coefficients of drag and of lift.
    pub aerodynamics: [f32; 2],
}

pub(super) struct Fabric {
    pub edges: Springs,
    pub hinges: Hinges,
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
        let cosine = self.between(corner, b).dot(self.between(corner, c));
        cosine * (2.0 * self.area([corner, b, c])).at_least(cosine.abs() / STEEPEST).inverse_or_zero()
    }

    /// An edge stands for the strip between the circumcentres on either side, whose width over its
    /// length is ½ Σ cot. A grid's diagonals have no width, and resist only shear.
    fn edge(&self, sides: &[Side], material: &Material) -> Spring {
        let ends = sides[0].ends;
        let length = self.between(ends[0], ends[1]).length();
        let aspect = sides.iter().map(|side| 0.5 * self.cotangent(side.opposite, ends)).sum::<f32>();
        let shear = material.shear_stiffness.unwrap_or(material.stretch_stiffness / 50.0);
        let (stiffness, breadth) =
            if aspect > 0.01 { (material.stretch_stiffness * aspect, aspect) } else { (shear, 1.0) };
        Spring { ends, rest_length: length, stiffness, width: breadth * length }
    }

    /// On a cylinder of curvature κ, an edge of length L bends by κ·A/L for the area A of both its triangles.
    /// So a stiffness of B·L²/A gives the plate's energy ½·B·κ²·A.
    fn hinge(&self, [left, right]: [Side; 2], bend_stiffness: f32) -> Hinge {
        let ([a, b], c, d) = (left.ends, left.opposite, right.opposite);
        let (square, areas) =
            (self.between(a, b).length_squared(), [c, d].map(|wing| self.area([a, b, wing])));
        // A wing with no height has no normal, and so no angle.
        let is_sound = areas[0].at_most(areas[1]) > 1e-3 * square;
        let stiffness = if is_sound { bend_stiffness * square / (areas[0] + areas[1]) } else { 0.0 };
        Hinge { corners: [a, b, c, d], stiffness }
    }
}

/// Each corner takes its part of a triangle's Voronoi area, so a grid's masses are even. In an obtuse triangle that
/// would be negative, so there the wide corner takes half (Meyer and others 2003).
pub(super) fn masses(rest: &[Vec3], triangles: &[[u32; 3]], area_density: f32) -> Vec<f32> {
    let (shape, mut masses) = (RestShape(rest), vec![0.0; rest.len()]);
    for &[a, b, c] in triangles {
        let turns = [[a, b, c], [b, c, a], [c, a, b]];
        let cotangents = turns.map(|[a, b, c]| shape.cotangent(a, [b, c]));
        let sides =
            [0, 1, 2].map(|at| cotangents[at] * shape.between(turns[at][1], turns[at][2]).length_squared());
        let (total, mass) = (sides.iter().sum::<f32>(), area_density * shape.area([a, b, c]));
        for at in 0..3 {
            let share = match cotangents.iter().position(|&cotangent| cotangent < 0.0) {
                Some(wide) if wide == at => 0.5,
                Some(_) => 0.25,
                None => 0.5 * (total - sides[at]) * total.inverse_or_zero(),
            };
            masses[turns[at][0] as usize] += mass * share;
        }
    }
    let least = LIGHTEST * quantile(0.5, masses.iter().copied().filter(|&mass| mass > 0.0));
    masses.into_iter().map(|mass| mass.at_least(least)).collect()
}

impl Fabric {
    pub fn new(structure: &Structure, cloth: &Cloth) -> Self {
        let (shape, sides) = (RestShape(&structure.rest), sides(&structure.triangles));
        // A grid with alternating diagonals escapes part of the bending by raising every other vertex. If that
        // adds a curvature m, a cell's hinges hold (κ + m)² + m² + 4m², at least ⁵⁄₆·κ²; hence the 1.2.
        let bend_stiffness = cloth.material.bend_stiffness * if cloth.is_grid() { 1.2 } else { 1.0 };
        let edges = || sides.chunk_by(|a, b| a.ends == b.ends);
        let hinges = edges()
            .flat_map(|sides| sides.windows(2))
            .map(|pair| shape.hinge([pair[0], pair[1]], bend_stiffness));
        Self {
            edges: Springs::new(
                edges().map(|sides| shape.edge(sides, &cloth.material)),
                &structure.triangles,
                &structure.rest,
                &structure.inverse_masses,
            ),
            hinges: Hinges::new(hinges, &structure.rest, &structure.inverse_masses),
        }
    }
}
