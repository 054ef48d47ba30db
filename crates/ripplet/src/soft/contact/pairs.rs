//! Pairs of a vertex and a triangle, or of two edges, and where they are closest.

use crate::Vec3;
use crate::soft::batch::Corners;
use ripplet_compute::{Lanes, Real};
use ripplet_geometry::{closest_on_segments, closest_on_triangle};

ripplet_compute::shader!("pairs.wgsl");

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum PairKind {
    /// The vertex, then the triangle.
    #[default]
    VertexTriangle,
    EdgeEdge,
}

#[derive(Clone, Copy, Default)]
pub(super) struct PairBatch {
    pub kind: PairKind,
    pub points: Corners<4>,
    /// How far apart each rests.
    pub clearance: Lanes,
}

/// Where a pair is closest.
#[derive(Clone, Copy)]
pub(super) struct Closest<T> {
    /// Positive on the first side and negative on the second.
    pub weights: [T; 4],
    /// Towards the first side.
    pub normal: Vec3<T>,
    pub distance: T,
}

impl PairKind {
    /// How many points the first side has.
    #[inline(always)]
    pub fn split(self) -> usize {
        if self == Self::VertexTriangle { 1 } else { 2 }
    }

    #[inline(always)]
    pub fn closest<T: Real>(self, [first, b, c, d]: [Vec3<T>; 4]) -> Closest<T> {
        let ([b, c, d], zero) = ([b - first, c - first, d - first], Vec3::splat(first.x.constant(0.0)));
        let weights = match self {
            Self::VertexTriangle => {
                let on = closest_on_triangle(zero, [b, c, d]);
                [first.x.constant(1.0), -on.x, -on.y, -on.z]
            }
            Self::EdgeEdge => {
                let [near, far] = closest_on_segments([zero, b], [c, d]);
                [-near + 1.0, near, far - 1.0, -far]
            }
        };
        let offset = b * weights[1] + c * weights[2] + d * weights[3];
        let distance = offset.length();
        Closest { weights, normal: offset * distance.inverse_or_zero(), distance }
    }

    /// How far the whole first side is in front of the whole second along `normal`, once each point has moved.
    ///
    /// That is the least of some linear functions of time. So if it is large enough at both ends of a straight move,
    /// it is all the way, and the two sides have not met.
    #[inline(always)]
    pub fn separation<T: Real>(self, normal: Vec3<T>, points: &[Vec3<T>; 4], moves: &[Vec3<T>; 4]) -> T {
        let mut heights = [normal.x.constant(0.0); 4];
        for point in 1..4 {
            heights[point] = normal.dot(points[point] - points[0] + (moves[point] - moves[0]));
        }
        let behind = heights[2].at_least(heights[3]);
        match self {
            Self::VertexTriangle => -heights[1].at_least(behind),
            Self::EdgeEdge => heights[0].at_most(heights[1]) - behind,
        }
    }
}
