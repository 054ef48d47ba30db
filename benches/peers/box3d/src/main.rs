//! Runs a rigid scene in Box3D, at its default settings but for sleeping.

use bench_scenes::{
    Body, Contents, Frame, Hit, Job, Result, Rigid, STEP, Shape, Simulation, cast_on_threads,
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
    let bodies = rigid.bodies.iter().map(|body| add_body(world, rigid, body)).collect();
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
        let mut material = b3ShapeDef { density: rigid.density, ..b3DefaultShapeDef() };
        material.baseMaterial.friction = rigid.friction;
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
        }
        id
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
