//! Blend trees: clips, and spaces of other motions along one parameter or two.

use crate::Clip;
use crate::error::{Result, require};
use std::sync::Arc;

const MOST_POINTS: usize = 64;

type Point = [f32; 2];

/// A clip, or a mix of motions that depends on parameters. The clips of one mix go through their cycles together, in the mean of
/// their durations. A parameter is known by its place in a list, and is zero if that is missing or not finite.
#[derive(Clone, Debug)]
pub struct Motion(Node);

#[derive(Clone, Debug)]
enum Node {
    Clip(Arc<Clip>),
    Space(Arc<Space>),
}

#[derive(Debug)]
struct Space {
    parameters: [usize; 2],
    points: Vec<Point>,
    motions: Vec<Motion>,
    triangles: Vec<[usize; 3]>,
    /// Of the triangles or, if there are none, between neighbours along the line.
    edges: Vec<[usize; 2]>,
}

pub(crate) fn parameter(parameters: &[f32], number: usize) -> f32 {
    parameters.get(number).copied().filter(|value| value.is_finite()).unwrap_or(0.0)
}

impl From<Clip> for Motion {
    fn from(clip: Clip) -> Self {
        Self(Node::Clip(Arc::new(clip)))
    }
}

impl Motion {
    /// Mixes the two motions on either side of a parameter's value, and holds the first or the last beyond them.
    pub fn line(parameter: usize, motions: Vec<(f32, Self)>) -> Result<Self> {
        Self::plane(
            [parameter, usize::MAX],
            motions.into_iter().map(|(at, motion)| ([at, 0.0], motion)).collect(),
        )
    }

    /// Mixes the three motions at the corners of a Delaunay triangle. Outside them all, it is as at the nearest point inside.
    pub fn plane(parameters: [usize; 2], motions: Vec<(Point, Self)>) -> Result<Self> {
        let (points, motions): (Vec<Point>, Vec<Self>) = motions.into_iter().unzip();
        require((1..=MOST_POINTS).contains(&points.len()), || {
            format!("a blend needs 1 to {MOST_POINTS} motions, not {}", points.len())
        })?;
        require(points.as_flattened().iter().all(|at| at.is_finite()), || {
            "a blend has a place that is not finite".into()
        })?;
        let twice = (1..points.len()).find(|&index| points[..index].contains(&points[index]));
        require(twice.is_none(), || {
            format!("motion {} of a blend is at the same place as an earlier one", twice.unwrap_or(0))
        })?;

        let (triangles, mut order) = (triangulate(&points), (0..points.len()).collect::<Vec<_>>());
        order.sort_by(|&a, &b| points[a].partial_cmp(&points[b]).unwrap_or(std::cmp::Ordering::Equal));
        let edges = match triangles.is_empty() {
            true => order.windows(2).map(|pair| [pair[0], pair[1]]).collect(),
            false => triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect(),
        };
        Ok(Self(Node::Space(Arc::new(Space { parameters, points, motions, triangles, edges }))))
    }

    /// Calls `visit` for each clip that has any weight. The weights add up to one.
    pub fn weigh(&self, parameters: &[f32], mut visit: impl FnMut(&Clip, f32)) {
        self.visit(parameters, 1.0, &mut visit);
    }

    fn visit(&self, parameters: &[f32], weight: f32, visit: &mut impl FnMut(&Clip, f32)) {
        match &self.0 {
            Node::Clip(clip) => visit(clip, weight),
            Node::Space(space) => {
                let shares = space.shares(space.parameters.map(|number| parameter(parameters, number)));
                for (index, share) in shares.into_iter().filter(|share| share.1 > 0.0) {
                    space.motions[index].visit(parameters, weight * share as f32, visit);
                }
            }
        }
    }

    pub(crate) fn duration(&self, parameters: &[f32]) -> f32 {
        let mut duration = 0.0;
        self.weigh(parameters, |clip, weight| duration += weight * clip.duration());
        duration
    }
}

fn offset(from: Point, to: Point) -> [f64; 2] {
    [0, 1].map(|axis| f64::from(to[axis]) - f64::from(from[axis]))
}

/// The barycentric weights of a point. They are not finite if the corners are in a line.
fn weights(corners: [Point; 3], at: Point) -> [f64; 3] {
    let arms = corners.map(|corner| offset(at, corner));
    let areas = [0, 1, 2].map(|corner| {
        let (a, b) = (arms[(corner + 1) % 3], arms[(corner + 2) % 3]);
        a[0] * b[1] - a[1] * b[0]
    });
    areas.map(|area| area / areas.iter().sum::<f64>())
}

/// The faces under the points when those are lifted to a paraboloid. Each is lifted a little more, by a different amount, so
/// that the corners of a square make two triangles and not four.
fn triangulate(points: &[Point]) -> Vec<[usize; 3]> {
    let (count, squares) = (
        points.len(),
        points.iter().map(|&point| offset(points[0], point).iter().map(|at| at * at).sum::<f64>()),
    );
    let nudge = 1e-7 * squares.clone().fold(0.0, f64::max);
    let heights: Vec<f64> = squares
        .zip(2..)
        .map(|(square, index)| square + nudge * libm::sin(f64::from(index * index)))
        .collect();
    let is_lowest = |triangle: &[usize; 3]| {
        (0..count).all(|other| {
            let shares = weights(triangle.map(|corner| points[corner]), points[other]);
            triangle.contains(&other) && shares[0].is_finite()
                || (0..3).map(|corner| shares[corner] * heights[triangle[corner]]).sum::<f64>()
                    < heights[other]
        })
    };
    (0..count)
        .flat_map(|c| (0..c).flat_map(move |b| (0..b).map(move |a| [a, b, c])))
        .filter(is_lowest)
        .collect()
}

impl Space {
    fn shares(&self, at: Point) -> [(usize, f64); 3] {
        for &triangle in &self.triangles {
            let shares = weights(triangle.map(|corner| self.points[corner]), at);
            if shares.iter().all(|share| (0.0..=1.0).contains(share)) {
                return [0, 1, 2].map(|corner| (triangle[corner], shares[corner]));
            }
        }
        let nearest = self.edges.iter().map(|&[from, to]| {
            let ([x, y], [u, v]) =
                (offset(self.points[from], self.points[to]), offset(self.points[from], at));
            let share = ((x * u + y * v) / (x * x + y * y)).clamp(0.0, 1.0);
            // The square of the distance, less that of the origin's, which would swamp it far away.
            let [p, q] =
                [f64::from(self.points[from][0]) + x * share, f64::from(self.points[from][1]) + y * share];
            (
                p * (p - 2.0 * f64::from(at[0])) + q * (q - 2.0 * f64::from(at[1])),
                [(from, 1.0 - share), (to, share), (to, 0.0)],
            )
        });
        nearest.min_by(|a, b| a.0.total_cmp(&b.0)).map_or([(0, 1.0), (0, 0.0), (0, 0.0)], |edge| edge.1)
    }
}
