//! Builds a benchmark's rigid bodies in Ripplet.

use bench_scenes::{JointKind, Result, Rigid};
use ripplet::{Body, BodyId, Joint, Quat, Shape, Vec3, World};

/// Returns the bodies, in order.
pub fn add_rigid(world: &mut World, rigid: &Rigid) -> Result<Vec<BodyId>> {
    let mut bodies = Vec::new();
    let shapes = rigid.shapes.iter().map(|shape| match *shape {
        bench_scenes::Shape::Cuboid(size) => Shape::cuboid(size),
        bench_scenes::Shape::Sphere(radius) => Shape::sphere(radius),
        bench_scenes::Shape::Capsule { radius, length } => Shape::capsule(radius, length),
        bench_scenes::Shape::Hull(ref points) => {
            Shape::convex_hull(&points.iter().map(|&point| point.into()).collect::<Vec<_>>())
        }
        bench_scenes::Shape::Mesh { ref vertices, ref triangles } => {
            Shape::mesh(&vertices.iter().map(|&point| point.into()).collect::<Vec<_>>(), triangles)
        }
    });
    let shapes = shapes.collect::<std::result::Result<Vec<_>, _>>()?;
    for body in &rigid.bodies {
        let shape = shapes[body.shape].clone();
        let made =
            if body.is_fixed { Body::fixed(shape) } else { Body::dynamic(shape).density(body.density) };
        let made = made.position(body.position).rotation(body.rotation).friction(rigid.friction);
        bodies.push(world.add_body(if body.collides { made } else { made.mask(0) })?);
    }
    for joint in &rigid.joints {
        let [first, second] = joint.bodies.map(|end| bodies[end]);
        let (ball, axis) =
            (Joint::ball(first, second, joint.anchor), Quat::from(joint.frame).rotate(Vec3::X));
        let made = match joint.kind {
            JointKind::Ball => ball,
            JointKind::ConeTwist { cone, twist } => ball.axis(axis).cone(cone).twist(-twist, twist),
            JointKind::Hinge { lower, upper } => {
                Joint::hinge(first, second, joint.anchor, axis).limits(lower, upper)
            }
        };
        world.add_joint(made.collide(false))?;
    }
    Ok(bodies)
}
