//! Ties points to the elements, so that a finer surface can follow them.

use super::{FACES, TetrahedralMesh};
use crate::double::Double;
use crate::{Aabb, Bvh, Primitive, Triangle, Vec3};
use ripplet_compute::Real;
use std::array::from_fn;

impl TetrahedralMesh {
    /// For each point, the tetrahedron that holds it or else the nearest, and the weights of its corners
    /// that give the point. They sum to one, and outside some are negative. They are not finite for a
    /// point that is not.
    pub fn embed(&self, points: &[Vec3]) -> Vec<(u32, [f32; 4])> {
        let corners = |element: u32| self.at(self.tetrahedra[element as usize]);
        let boxes: Vec<Aabb> =
            self.tetrahedra.iter().map(|&element| Aabb::from_points(self.at(element))).collect();
        let tree = Bvh::new(&boxes);
        let embed = |&point: &Vec3| {
            let (mut least, mut nearest) = (f32::INFINITY, 0);
            tree.nearest(point, least, |element| {
                let gap = gap_squared(corners(element), point);
                if gap < least {
                    (least, nearest) = (gap, element);
                }
                least
            });
            (nearest, weights(corners(nearest), point))
        };
        points.iter().map(embed).collect()
    }
}

/// Each is the volume between the point and a face, as a share of the whole.
fn weights(corners: [Vec3; 4], point: Vec3) -> [f32; 4] {
    let areas = FACES.map(|face| Double::area_vector(face.map(|corner| corners[corner])));
    let volume =
        |face: usize, apex: Vec3| areas[face].dot(Double::from(corners[FACES[face][0]]) - apex.into());
    from_fn(|corner| (volume(corner, point) / volume(corner, corners[corner])) as f32)
}

/// Negative inside, which ends the search.
fn gap_squared(corners: [Vec3; 4], point: Vec3) -> f32 {
    let facing = FACES.into_iter().zip(weights(corners, point)).filter(|&(_, weight)| weight < 0.0);
    let gaps = facing.map(|(face, _)| Triangle(face.map(|corner| corners[corner])).signed_distance(point));
    gaps.map(|gap| gap * gap).reduce(Real::at_most).unwrap_or(-1.0)
}
