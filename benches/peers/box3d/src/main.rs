//! Runs a rigid scene in Box3D, at its default settings but for sleeping.

use bench_scenes::{Body, Contents, Frame, Job, Result, Rigid, STEP, Shape, Simulation};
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
    job.record(&mut Box3d { world, bodies })
}

fn add_body(world: b3WorldId, rigid: &Rigid, body: &Body) -> b3BodyId {
    let [x, y, z] = body.position;
    let type_ = if body.is_fixed { b3BodyType_b3_staticBody } else { b3BodyType_b3_dynamicBody };
    // SAFETY: the ids are valid, and Box3D copies each definition and hull before it returns.
    unsafe {
        let id = b3CreateBody(world, &b3BodyDef { type_, position: b3Pos { x, y, z }, ..b3DefaultBodyDef() });
        let mut material = b3ShapeDef { density: rigid.density, ..b3DefaultShapeDef() };
        material.baseMaterial.friction = rigid.friction;
        match body.shape {
            Shape::Cuboid([x, y, z]) => {
                let hull = b3MakeBoxHull(0.5 * x, 0.5 * y, 0.5 * z);
                // The header comes first, and Box3D reads the arrays behind it through this pointer.
                b3CreateHullShape(id, &material, (&raw const hull).cast());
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

    fn sample(&self, frame: &mut Frame) {
        frame.poses.extend(self.bodies.iter().map(|&id| {
            // SAFETY: the id is valid.
            let (at, turn) = unsafe { (b3Body_GetPosition(id), b3Body_GetRotation(id)) };
            [at.x, at.y, at.z, turn.v.x, turn.v.y, turn.v.z, turn.s]
        }));
    }
}
