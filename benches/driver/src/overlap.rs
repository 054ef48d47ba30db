//! How deeply rigid bodies overlap, measured by parry, so that no engine marks its own work for us.

use bench_scenes::{Result, Rigid, Shape};
use parry3d::bounding_volume::BoundingVolume;
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::shape::SharedShape;

/// The depth of each pair that overlaps, in metres, from the least.
pub fn depths(rigid: &Rigid, poses: &[[f32; 7]]) -> Result<Vec<f32>> {
    let shapes = rigid.shapes.iter().map(|shape| match *shape {
        Shape::Cuboid([x, y, z]) => Some(SharedShape::cuboid(0.5 * x, 0.5 * y, 0.5 * z)),
        Shape::Sphere(radius) => Some(SharedShape::ball(radius)),
        Shape::Capsule { radius, length } => Some(SharedShape::capsule_y(0.5 * length, radius)),
        Shape::Hull(ref points) => {
            SharedShape::convex_hull(&points.iter().map(|&at| at.into()).collect::<Vec<_>>())
        }
        Shape::Mesh { .. } => None,
    });
    let shapes: Vec<SharedShape> = shapes.collect::<Option<_>>().ok_or("a shape has no volume")?;
    let placed = rigid.bodies.iter().zip(poses).map(|(body, &[x, y, z, i, j, k, w])| {
        let pose = Pose::from_parts(Vector::new(x, y, z), Rotation::from_xyzw(i, j, k, w));
        (shapes[body.shape].compute_aabb(&pose), &*shapes[body.shape], pose, body.is_fixed)
    });
    let mut placed: Vec<_> = placed.collect();
    placed.sort_by(|a, b| a.0.mins.x.total_cmp(&b.0.mins.x));
    let mut depths = Vec::new();
    for (index, (bounds, shape, pose, is_fixed)) in placed.iter().enumerate() {
        let later = placed[index + 1..].iter().take_while(|other| other.0.mins.x <= bounds.maxs.x);
        for (_, other, other_pose, _) in
            later.filter(|other| !(*is_fixed && other.3) && other.0.intersects(bounds))
        {
            let contact = parry3d::query::contact(pose, *shape, other_pose, *other, 0.0)?;
            depths.extend(contact.map(|contact| -contact.dist));
        }
    }
    depths.sort_by(f32::total_cmp);
    Ok(depths)
}
