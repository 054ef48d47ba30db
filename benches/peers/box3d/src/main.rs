//! Runs a rigid scene in Box3D, at its default settings but for sleeping.

use bench_scenes::rotation::{about, product};
use bench_scenes::{
    Body, Contents, Frame, Hit, Job, Joint, JointKind, Result, Rigid, STEP, Shape, Simulation,
    cast_on_threads,
};
use box3d_sys::*;

/// The number that Box3D recommends.
const SUBSTEPS: i32 = 4;

/// Neither the world nor a body is ever destroyed, so every id stays valid.
struct Box3d {
    world: b3WorldId,
    bodies: Vec<b3BodyId>,
}

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    let Contents::Rigid(rigid) = &job.scene.contents else { return Err("the scene is not rigid".into()) };
    let (gravity, threads) = (b3Vec3 { x: 0.0, y: -job.scene.gravity, z: 0.0 }, job.threads.try_into()?);
    // SAFETY: the definition comes from Box3D's own defaults, and outlives the call.
    let world = unsafe {
        b3CreateWorld(&b3WorldDef {
            gravity,
            enableSleep: false,
            workerCount: threads,
            ..b3DefaultWorldDef()
        })
    };
    let bodies: Vec<_> = rigid.bodies.iter().map(|body| add_body(world, rigid, body)).collect();
    rigid.joints.iter().for_each(|joint| add_joint(world, rigid, &bodies, joint));
    if !job.scene.rays.is_empty() {
        // SAFETY: the id is valid. A step of no length rebuilds the trees, and moves nothing.
        unsafe { b3World_Step(world, 0.0, SUBSTEPS) };
    }
    job.record(&mut Box3d { world, bodies })
}

fn add_body(world: b3WorldId, rigid: &Rigid, body: &Body) -> b3BodyId {
    let ([x, y, z], [i, j, k, s]) = (body.position, body.rotation);
    let (position, rotation) = (b3Pos { x, y, z }, b3Quat { v: b3Vec3 { x: i, y: j, z: k }, s });
    let type_ = if body.is_fixed { b3BodyType_b3_staticBody } else { b3BodyType_b3_dynamicBody };
    // SAFETY: the ids are valid, and Box3D copies each definition and hull before it returns.
    unsafe {
        let id = b3CreateBody(world, &b3BodyDef { type_, position, rotation, ..b3DefaultBodyDef() });
        let mut material = b3ShapeDef { density: body.density, ..b3DefaultShapeDef() };
        material.baseMaterial.friction = rigid.friction;
        if !body.collides {
            material.filter.maskBits = 0;
        }
        match rigid.shapes[body.shape] {
            Shape::Cuboid([x, y, z]) => {
                let hull = b3MakeBoxHull(0.5 * x, 0.5 * y, 0.5 * z);
                // The header comes first, and Box3D reads the arrays behind it through this pointer.
                b3CreateHullShape(id, &material, (&raw const hull).cast());
            }
            Shape::Sphere(radius) => {
                b3CreateSphereShape(
                    id,
                    &material,
                    &b3Sphere { center: b3Vec3 { x: 0.0, y: 0.0, z: 0.0 }, radius },
                );
            }
            Shape::Capsule { radius, length } => {
                let [center1, center2] = [-0.5, 0.5].map(|side| b3Vec3 { x: 0.0, y: side * length, z: 0.0 });
                b3CreateCapsuleShape(id, &material, &b3Capsule { center1, center2, radius });
            }
            Shape::Hull(ref points) => {
                let points: Vec<b3Vec3> = points.iter().map(|&[x, y, z]| b3Vec3 { x, y, z }).collect();
                let hull = b3CreateHull(points.as_ptr(), points.len() as i32, points.len() as i32);
                assert!(!hull.is_null(), "a hull is flat");
                b3CreateHullShape(id, &material, hull);
                b3DestroyHull(hull);
            }
            Shape::Mesh { ref vertices, ref triangles } => {
                let mut points: Vec<b3Vec3> = vertices.iter().map(|&[x, y, z]| b3Vec3 { x, y, z }).collect();
                let mut indices: Vec<i32> =
                    triangles.as_flattened().iter().map(|&index| index as i32).collect();
                let definition = b3MeshDef {
                    vertices: points.as_mut_ptr(),
                    indices: indices.as_mut_ptr(),
                    vertexCount: points.len() as i32,
                    triangleCount: triangles.len() as i32,
                    identifyEdges: true,
                    ..std::mem::zeroed()
                };
                // The shape borrows the mesh, so it is never destroyed.
                let mesh = b3CreateMesh(&definition, std::ptr::null_mut(), 0);
                assert!(!mesh.is_null(), "a mesh is empty");
                b3CreateMeshShape(id, &material, mesh, b3Vec3 { x: 1.0, y: 1.0, z: 1.0 });
            }
        }
        id
    }
}

fn add_joint(world: b3WorldId, rigid: &Rigid, bodies: &[b3BodyId], joint: &Joint) {
    let [first, second] = joint.local_frames(&rigid.bodies).map(|([x, y, z], rotation)| {
        // Box3D's joints have their axis along z.
        let [i, j, k, s] = product(rotation, about(1, 90.0));
        b3Transform { p: b3Vec3 { x, y, z }, q: b3Quat { v: b3Vec3 { x: i, y: j, z: k }, s } }
    });
    // SAFETY: the ids are valid, and Box3D copies each definition before it returns.
    unsafe {
        let mut ball = b3DefaultSphericalJointDef();
        ball.base = b3JointDef {
            bodyIdA: bodies[joint.bodies[0]],
            bodyIdB: bodies[joint.bodies[1]],
            localFrameA: first,
            localFrameB: second,
            collideConnected: false,
            ..ball.base
        };
        match joint.kind {
            JointKind::Ball => b3CreateSphericalJoint(world, &ball),
            JointKind::ConeTwist { cone, twist } => {
                (ball.enableConeLimit, ball.coneAngle) = (true, cone);
                (ball.enableTwistLimit, ball.lowerTwistAngle, ball.upperTwistAngle) = (true, -twist, twist);
                b3CreateSphericalJoint(world, &ball)
            }
            JointKind::Hinge { lower, upper } => {
                let mut hinge = b3RevoluteJointDef { base: ball.base, ..b3DefaultRevoluteJointDef() };
                (hinge.enableLimit, hinge.lowerAngle, hinge.upperAngle) = (true, lower, upper);
                b3CreateRevoluteJoint(world, &hinge)
            }
        };
    }
}

impl Simulation for Box3d {
    fn step(&mut self) -> Result<()> {
        // SAFETY: the id is valid.
        unsafe { b3World_Step(self.world, STEP, SUBSTEPS) };
        Ok(())
    }

    fn cast(&self, job: &Job) -> Result<Vec<Hit>> {
        Ok(cast_on_threads(&job.scene.rays, job.threads, |[[x, y, z], to]| {
            let run = b3Vec3 { x: to[0] - x, y: to[1] - y, z: to[2] - z };
            // SAFETY: the id is valid, and nothing changes the world while threads read it.
            let b3RayResult { hit, point, normal, .. } =
                unsafe { b3World_CastRayClosest(self.world, b3Pos { x, y, z }, run, b3DefaultQueryFilter()) };
            hit.then_some([[point.x, point.y, point.z], [normal.x, normal.y, normal.z]])
        }))
    }

    fn sample(&self, frame: &mut Frame) {
        frame.poses.extend(self.bodies.iter().map(|&id| {
            // SAFETY: the id is valid.
            let (at, turn) = unsafe { (b3Body_GetPosition(id), b3Body_GetRotation(id)) };
            [at.x, at.y, at.z, turn.v.x, turn.v.y, turn.v.z, turn.s]
        }));
    }
}
