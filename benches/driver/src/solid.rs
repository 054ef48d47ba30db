//! A soft body as it was recorded: its volume, and how deep a point lies in it.

use bench_scenes::{Frame, Result};
use glam::{DVec3, Vec3};
use parry3d::query::PointQuery;
use parry3d::shape::Triangle;

pub struct Solid {
    pub vertices: Vec<Vec3>,
    /// Anticlockwise from outside.
    pub surface: Vec<[Vec3; 3]>,
    bounds: [Vec3; 2],
}

impl Solid {
    /// The frame's `count` soft bodies, which have equal shares of its particles and triangles.
    pub fn all_in(frame: &Frame, count: usize) -> Result<Vec<Self>> {
        let (vertices, triangles) = (frame.particles.len(), frame.triangles.len());
        if [vertices, triangles].iter().any(|total| *total == 0 || !total.is_multiple_of(count)) {
            return Err(format!("the recording does not hold {count} equal soft bodies").into());
        }
        let shares = frame.particles.chunks(vertices / count).zip(frame.triangles.chunks(triangles / count));
        shares.map(|(vertices, triangles)| Self::new(vertices, triangles)).collect()
    }

    fn new(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self> {
        if triangles.as_flattened().iter().any(|&index| index as usize >= vertices.len()) {
            return Err("a triangle names a vertex that its soft body lacks".into());
        }
        if !is_closed(triangles) {
            return Err("a soft body's surface is open, or its triangles do not all wind one way".into());
        }
        let vertices: Vec<Vec3> = vertices.iter().map(|&vertex| vertex.into()).collect();
        let surface = triangles.iter().map(|corners| corners.map(|index| vertices[index as usize])).collect();
        let bounds =
            vertices.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], &at| [low.min(at), high.max(at)]);
        Ok(Self { vertices, surface, bounds })
    }

    /// Negative if the body is inside out.
    pub fn volume(&self) -> f64 {
        self.seen_from(self.vertices[0]).map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() / 6.0
    }

    pub fn centre(&self) -> Vec3 {
        self.bounds[0].midpoint(self.bounds[1])
    }

    /// The distance to the surface from a point inside it, and 0 from any other.
    fn depth_of(&self, point: Vec3) -> f32 {
        if point.clamp(self.bounds[0], self.bounds[1]) != point || self.winding_number(point).abs() < 0.5 {
            return 0.0;
        }
        let distances = self.surface.iter().map(|corners| {
            let [a, b, c] = corners.map(|corner| corner.to_array().into());
            Triangle::new(a, b, c).distance_to_local_point(point.to_array().into(), true)
        });
        distances.fold(f32::MAX, f32::min)
    }

    /// The share of all directions that the surface covers, by Van Oosterom and Strackee's solid angle.
    fn winding_number(&self, point: Vec3) -> f64 {
        let half_angles = self.seen_from(point).map(|corners| {
            let [a, b, c] = corners.map(DVec3::normalize_or_zero);
            a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        });
        half_angles.sum::<f64>() / std::f64::consts::TAU
    }

    fn seen_from(&self, point: Vec3) -> impl Iterator<Item = [DVec3; 3]> {
        self.surface.iter().map(move |corners| corners.map(|corner| corner.as_dvec3() - point.as_dvec3()))
    }
}

/// Whether every edge is crossed as often one way as the other.
fn is_closed(triangles: &[[u32; 3]]) -> bool {
    let mut forward: Vec<[u32; 2]> =
        triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    let mut backward: Vec<[u32; 2]> = forward.iter().map(|&[from, to]| [to, from]).collect();
    forward.sort_unstable();
    backward.sort_unstable();
    forward == backward
}

/// The furthest that a vertex of one body is inside another, in metres.
pub fn deepest_intrusion(solids: &[Solid]) -> f32 {
    let depths = solids.iter().enumerate().flat_map(|(index, host)| {
        let others = solids[..index].iter().chain(&solids[index + 1..]);
        others.flat_map(|other| &other.vertices).map(|&vertex| host.depth_of(vertex))
    });
    depths.fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FACES: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];

    /// The corner of a cube, with legs of 3.
    fn corner_at(origin: [f32; 3]) -> [[f32; 3]; 4] {
        [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|leg| (Vec3::from(origin) + 3.0 * leg).into())
    }

    #[test]
    fn a_volume_is_signed_and_needs_a_closed_surface() {
        let vertices = corner_at([5.0, -7.0, 2.0]);
        assert_eq!(Solid::new(&vertices, &FACES).unwrap().volume(), 4.5);
        assert_eq!(Solid::new(&vertices, &FACES.map(|[a, b, c]| [a, c, b])).unwrap().volume(), -4.5);
        assert!(Solid::new(&vertices, &FACES[..3]).is_err());
        assert!(Solid::new(&vertices[..3], &FACES).is_err());
    }

    #[test]
    fn an_intrusion_is_the_distance_to_the_nearest_face() {
        // The last is within the other's bounding box, but outside it.
        for (origin, depth) in [([0.25, 1.0, 1.0], 0.25), ([0.9; 3], 0.3 / 3.0_f32.sqrt()), ([1.1; 3], 0.0)] {
            let mut solids = [[0.0; 3], origin].map(|at| Solid::new(&corner_at(at), &FACES).unwrap());
            assert!((deepest_intrusion(&solids) - depth).abs() < 1e-6);
            solids.reverse();
            assert!((deepest_intrusion(&solids) - depth).abs() < 1e-6);
        }
    }
}
