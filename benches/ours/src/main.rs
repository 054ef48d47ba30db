//! Runs a scene in Ripplet, at its default settings but for sleeping.

use bench_scenes::{Contents, Frame, Hit, Job, Liquid, Result, Rigid, STEP, Simulation};
use ripplet::{Body, BodyId, Fill, Fluid, Ray, Shape, Vec3, World};

struct Ripplet {
    world: World,
    bodies: Vec<BodyId>,
}

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    let mut ripplet = Ripplet { world: World::new(), bodies: Vec::new() };
    ripplet.world.set_threads(job.threads)?;
    ripplet.world.set_gravity([0.0, -job.scene.gravity, 0.0])?;
    ripplet.world.set_sleeping(false);
    match &job.scene.contents {
        Contents::Rigid(rigid) => ripplet.add_rigid(rigid)?,
        Contents::Liquid(liquid) => ripplet.add_liquid(liquid)?,
    }
    job.record(&mut ripplet)
}

impl Ripplet {
    fn add_rigid(&mut self, rigid: &Rigid) -> Result<()> {
        let shapes = rigid.shapes.iter().map(|shape| match *shape {
            bench_scenes::Shape::Cuboid(size) => Shape::cuboid(size),
            bench_scenes::Shape::Sphere(radius) => Shape::sphere(radius),
            bench_scenes::Shape::Capsule { radius, length } => Shape::capsule(radius, length),
            bench_scenes::Shape::Hull(ref points) => {
                Shape::convex_hull(&points.iter().map(|&point| point.into()).collect::<Vec<_>>())
            }
        });
        let shapes = shapes.collect::<std::result::Result<Vec<_>, _>>()?;
        for body in &rigid.bodies {
            let shape = shapes[body.shape].clone();
            let made =
                if body.is_fixed { Body::fixed(shape) } else { Body::dynamic(shape).density(rigid.density) };
            let made = made.position(body.position).rotation(body.rotation).friction(rigid.friction);
            self.bodies.push(self.world.add_body(made)?);
        }
        Ok(())
    }

    fn add_liquid(&mut self, liquid: &Liquid) -> Result<()> {
        let (tank, block) = (Vec3::from(liquid.tank), Vec3::from(liquid.block));
        self.world.add_body(Body::fixed(Shape::cuboid(tank)?.hollow()?).position(tank * 0.5))?;
        let water = self.world.add_fluid(Fluid::new(liquid.spacing))?;
        self.world.fill(water, &Fill::new(Shape::cuboid(block)?).position(block * 0.5))?;
        Ok(())
    }
}

impl Simulation for Ripplet {
    fn step(&mut self) -> Result<()> {
        Ok(self.world.step(STEP)?)
    }

    fn cast(&self, job: &Job) -> Result<Vec<Hit>> {
        Ok(self.world.query().batch(&job.scene.rays, |query, &[from, to]| {
            let hit = query.cast_ray(&Ray::segment(from, to)).ok().flatten();
            hit.map_or([[f32::NAN; 3]; 2], |hit| [hit.point.to_array(), hit.normal.to_array()])
        }))
    }

    fn sample(&self, frame: &mut Frame) {
        let poses = self.bodies.iter().flat_map(|&id| self.world.body(id)).map(|body| body.pose());
        frame.poses.extend(poses.map(|pose| {
            let (at, turn) = (pose.position, pose.rotation);
            [at.x, at.y, at.z, turn.xyz.x, turn.xyz.y, turn.xyz.z, turn.w]
        }));
        frame.particles.extend(self.world.particle_positions().iter().map(|position| position.to_array()));
    }

    fn compression(&self) -> f32 {
        self.world.liquid_stats().compression
    }
}
