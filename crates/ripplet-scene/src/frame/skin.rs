//! Velocities for the surface that is drawn in a deformable's place.

use ripplet::geometry::{Bvh, closest_on_triangle};
use ripplet::{Aabb, DeformableView, Vec3};

/// Each vertex of the `skin` moves as the nearest point of the simulated surface does.
pub(super) fn velocities(deformable: DeformableView<'_>, skin: &[Vec3]) -> Vec<Vec3> {
    let (positions, triangles) = (deformable.positions(), deformable.triangles());
    if skin == positions {
        return deformable.velocities().to_vec();
    }
    let corners = |values: &[Vec3], triangle: u32| triangles[triangle as usize].map(|at| values[at as usize]);
    let blend = |[a, b, c]: [Vec3; 3], weights: Vec3| a * weights.x + b * weights.y + c * weights.z;
    let boxes: Vec<Aabb> =
        (0..triangles.len() as u32).map(|triangle| Aabb::from_points(corners(positions, triangle))).collect();
    let tree = Bvh::new(&boxes);
    let usual_size = boxes.iter().map(|bounds| bounds.size().length()).sum::<f32>() / boxes.len() as f32;

    let velocity = |&point: &Vec3| {
        let (mut least, mut velocity, mut reach) = (f32::INFINITY, Vec3::ZERO, (0.1 * usual_size).max(1e-9));
        while reach.is_finite() {
            tree.query(&Aabb { min: point, max: point }.expanded(reach), |triangle| {
                let offsets = corners(positions, triangle).map(|corner| corner - point);
                let weights = closest_on_triangle(Vec3::ZERO, offsets);
                let distance = blend(offsets, weights).length();
                if distance < least {
                    (least, velocity) =
                        (distance, blend(corners(deformable.velocities(), triangle), weights));
                }
            });
            if least <= reach {
                break;
            }
            reach *= 2.0;
        }
        velocity
    };
    skin.iter().map(velocity).collect()
}
