//! Runs a scene in Rapier. Rigid scenes have its default settings but for sleeping.

mod deformables;

use bench_scenes::{
    Contents, Frame, Hit, Job, JointKind, Result, Rigid, STEP, Shape, Simulation, cast_on_threads,
};
use rapier3d::prelude::{
    ColliderBuilder, GenericJointBuilder, InteractionGroups, JointAxesMask, JointAxis, PhysicsWorld, Pose,
    Ray, RigidBodyBuilder, RigidBodyHandle, Rotation, SoftBodyHandle, Vector,
};

struct Rapier {
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
    cloth: Option<SoftBodyHandle>,
    cubes: Vec<SoftBodyHandle>,
}

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    let mut world = PhysicsWorld::new();
    world.configure_thread_pool(job.threads)?;
    world.gravity = Vector::new(0.0, -job.scene.gravity, 0.0);
    world.integration_parameters.dt = STEP;
    let (mut bodies, mut cloth, mut cubes) = (Vec::new(), None, Vec::new());
    match &job.scene.contents {
        Contents::Rigid(rigid) => bodies = add_rigid(&mut world, rigid)?,
        Contents::Cloth(sheet) => cloth = Some(deformables::add_cloth(&mut world, sheet)),
        Contents::SoftPile(pile) => {
            bodies = add_rigid(&mut world, &pile.pit)?;
            cubes = deformables::add_cubes(&mut world, pile);
        }
        Contents::Liquid(_) => return Err("Rapier has no liquids".into()),
    }
    if !job.scene.rays.is_empty() {
        // Rapier improves its tree a little with each update.
        (0..60).for_each(|_| world.detect_collisions(&(), &()));
    }
    job.record(&mut Rapier { world, bodies, cloth, cubes })
}

fn add_rigid(world: &mut PhysicsWorld, rigid: &Rigid) -> Result<Vec<RigidBodyHandle>> {
    let colliders = rigid.shapes.iter().map(|shape| match *shape {
        Shape::Cuboid([x, y, z]) => Some(ColliderBuilder::cuboid(0.5 * x, 0.5 * y, 0.5 * z)),
        Shape::Sphere(radius) => Some(ColliderBuilder::ball(radius)),
        Shape::Capsule { radius, length } => Some(ColliderBuilder::capsule_y(0.5 * length, radius)),
        Shape::Hull(ref points) => {
            ColliderBuilder::convex_hull(&points.iter().map(|&point| point.into()).collect::<Vec<_>>())
        }
        Shape::Mesh { ref vertices, ref triangles } => {
            ColliderBuilder::trimesh(vertices.iter().map(|&point| point.into()).collect(), triangles.clone())
                .ok()
        }
    });
    let colliders: Vec<ColliderBuilder> =
        colliders.collect::<Option<_>>().ok_or("a hull is flat, or a mesh is empty")?;
    let mut bodies = Vec::new();
    for body in &rigid.bodies {
        let made = if body.is_fixed { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
        let pose = Pose::from_parts(body.position.into(), Rotation::from_array(body.rotation));
        let collider = colliders[body.shape].clone().density(body.density).friction(rigid.friction);
        let collider =
            if body.collides { collider } else { collider.collision_groups(InteractionGroups::none()) };
        bodies.push(world.insert(made.pose(pose).can_sleep(false), collider).0);
    }
    for joint in &rigid.joints {
        let frames = joint.local_frames(&rigid.bodies);
        let [first, second] =
            frames.map(|(at, turn)| Pose::from_parts(at.into(), Rotation::from_array(turn)));
        let made = joint_of(joint.kind).local_frame1(first).local_frame2(second).contacts_enabled(false);
        world.insert_impulse_joint(bodies[joint.bodies[0]], bodies[joint.bodies[1]], made);
    }
    Ok(bodies)
}

fn joint_of(kind: JointKind) -> GenericJointBuilder {
    let ball = GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
    match kind {
        JointKind::Ball => ball,
        // Coupled axes share the limit of the first, which makes it a cone.
        JointKind::ConeTwist { cone, twist } => ball
            .coupled_axes(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z)
            .limits(JointAxis::AngY, [-cone, cone])
            .limits(JointAxis::AngX, [-twist, twist]),
        JointKind::Hinge { lower, upper } => GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES)
            .limits(JointAxis::AngX, [lower, upper]),
    }
}

impl Simulation for Rapier {
    fn step(&mut self) -> Result<()> {
        self.world.step();
        Ok(())
    }

    fn cast(&self, job: &Job) -> Result<Vec<Hit>> {
        let world = &self.world;
        Ok(cast_on_threads(&job.scene.rays, job.threads, |ends| {
            let [from, to] = ends.map(Vector::from);
            let ray = Ray::new(from, to - from);
            let (_, hit) = world.cast_ray_and_get_normal(&ray, 1.0, true, Default::default())?;
            Some([ray.point_at(hit.time_of_impact).into(), hit.normal.into()])
        }))
    }

    fn sample(&self, frame: &mut Frame) {
        frame.poses.extend(self.bodies.iter().map(|&handle| {
            let (at, turn) = (self.world.bodies[handle].translation(), self.world.bodies[handle].rotation());
            [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w]
        }));
        let vertices = |handle| self.world.soft_bodies[handle].particle_positions().map(<[f32; 3]>::from);
        frame.particles.extend(self.cloth.into_iter().flat_map(vertices));
        for &cube in &self.cubes {
            frame.add_soft_body(vertices(cube), self.world.soft_bodies[cube].boundary());
        }
    }
}
