//! Runs a rigid scene in Rapier, at its default settings but for sleeping.

use bench_scenes::{Contents, Frame, Job, Result, STEP, Shape, Simulation};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, Vector};

struct Rapier {
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
}

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    let Contents::Rigid(rigid) = &job.scene.contents else { return Err("the scene is not rigid".into()) };
    let mut world = PhysicsWorld::new();
    world.configure_thread_pool(job.threads)?;
    world.gravity = Vector::new(0.0, -job.scene.gravity, 0.0);
    world.integration_parameters.dt = STEP;
    let mut bodies = Vec::new();
    for body in &rigid.bodies {
        let collider = match body.shape {
            Shape::Cuboid([x, y, z]) => ColliderBuilder::cuboid(0.5 * x, 0.5 * y, 0.5 * z),
        };
        let made = if body.is_fixed { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
        let made = made.translation(body.position.into()).can_sleep(false);
        bodies.push(world.insert(made, collider.density(rigid.density).friction(rigid.friction)).0);
    }
    job.record(&mut Rapier { world, bodies })
}

impl Simulation for Rapier {
    fn step(&mut self) -> Result<()> {
        self.world.step();
        Ok(())
    }

    fn sample(&self, frame: &mut Frame) {
        frame.poses.extend(self.bodies.iter().map(|&handle| {
            let (at, turn) = (self.world.bodies[handle].translation(), self.world.bodies[handle].rotation());
            [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w]
        }));
    }
}
