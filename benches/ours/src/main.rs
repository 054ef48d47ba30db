//! Runs a scene in Ripplet, at its default settings but for sleeping.

mod stages;

use bench_scenes::{Contents, Effort, Frame, Hit, Job, Liquid, Result, Rigid, STEP, Simulation, SoftPile};
use peak_alloc::PeakAlloc;
use ripplet::{
    Body, BodyId, Cloth, DeformableId, Fill, Fluid, Pins, Ray, Shape, SimdLevel, SoftBody, StepStats, Vec3,
    World,
};

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

struct Ripplet {
    world: World,
    bodies: Vec<BodyId>,
    deformables: Vec<DeformableId>,
    /// Of every step so far.
    stats: Vec<StepStats>,
    /// Of the liquid's pressure solves.
    iterations: u32,
    /// The most bytes that were on the heap during a step.
    peak: usize,
}

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    let mut ripplet = Ripplet {
        peak: 0,
        iterations: 0,
        world: World::new(),
        bodies: Vec::new(),
        deformables: Vec::new(),
        // Growing it would be timed as a hitch.
        stats: Vec::with_capacity((job.scene.duration / STEP) as usize + 2),
    };
    let before = MEMORY.current_usage();
    ripplet.world.set_threads(job.threads)?;
    if let Ok(name) = std::env::var("RIPPLET_SIMD") {
        let level = SimdLevel::available().find(|level| level.name() == name);
        ripplet.world.set_simd(level.ok_or(format!("this machine cannot run {name}"))?)?;
    }
    ripplet.world.set_gravity([0.0, -job.scene.gravity, 0.0])?;
    ripplet.world.set_sleeping(false);
    match &job.scene.contents {
        Contents::Rigid(rigid) => ripplet.add_rigid(rigid)?,
        Contents::Liquid(liquid) => ripplet.add_liquid(liquid)?,
        Contents::Cloth(cloth) => ripplet.add_cloth(cloth)?,
        Contents::SoftPile(pile) => ripplet.add_soft_pile(pile)?,
    }
    job.record(&mut ripplet)?;
    let timed = ripplet.stats.get((job.scene.warm_up / STEP).round() as usize..).unwrap_or_default();
    if std::env::var_os("RIPPLET_STAGES").is_some() {
        stages::print_means(timed);
        eprintln!("liquid iterations a step: {:.1}", ripplet.iterations as f32 / ripplet.stats.len() as f32);
    }
    let substeps = timed.iter().map(|step| f64::from(step.substeps)).sum::<f64>() / timed.len().max(1) as f64;
    job.write_effort(Effort {
        bytes: ripplet.peak.max(MEMORY.current_usage()).saturating_sub(before) as f64,
        substeps,
    })
}

impl Ripplet {
    fn add_rigid(&mut self, rigid: &Rigid) -> Result<()> {
        self.bodies.extend(bench_ours::add_rigid(&mut self.world, rigid)?);
        Ok(())
    }

    fn add_cloth(&mut self, cloth: &bench_scenes::Cloth) -> Result<()> {
        let sheet = sheet(cloth, Vec3::ZERO).stretch_stiffness(1e9).bend_stiffness(1e-6);
        let sheet = sheet.self_collision(false).pin(Pins::Vertices(cloth.pinned.to_vec()));
        self.deformables.push(self.world.add_cloth(sheet)?);
        Ok(())
    }

    fn add_soft_pile(&mut self, pile: &SoftPile) -> Result<()> {
        self.add_rigid(&pile.pit)?;
        let cube = SoftBody::new(Shape::cuboid([pile.side; 3])?)
            .cell(pile.side / pile.cells as f32)
            .density(pile.density)
            .youngs_modulus(pile.young_modulus)
            .poissons_ratio(pile.poisson_ratio)
            .friction(pile.pit.friction);
        for &centre in &pile.centres {
            self.deformables.push(self.world.add_soft_body(cube.clone().position(centre))?);
        }
        Ok(())
    }

    fn add_liquid(&mut self, liquid: &Liquid) -> Result<()> {
        let (tank, block) = (Vec3::from(liquid.tank), Vec3::from(liquid.block));
        self.world.add_body(Body::fixed(Shape::cuboid(tank)?.hollow()?).position(tank * 0.5))?;
        let water = self.world.add_fluid(Fluid::new(liquid.spacing))?;
        self.world.fill(water, &Fill::new(Shape::cuboid(block)?).position(block * 0.5))?;
        for body in &liquid.crates {
            let made = Body::dynamic(Shape::cuboid([liquid.crate_side; 3])?).density(body.density);
            self.bodies.push(self.world.add_body(made.position(body.position))?);
        }
        if let Some((file, [x, height, z])) = liquid.obstacle {
            self.world.add_body(Body::fixed(obstacle(file, height)?).position([x, 0.0, z]))?;
        }
        if let Some((cloth, corner)) = &liquid.cloth {
            self.world.add_cloth(sheet(cloth, (*corner).into()))?;
        }
        Ok(())
    }
}

fn sheet(cloth: &bench_scenes::Cloth, corner: Vec3) -> Cloth {
    Cloth::grid([cloth.side; 2], [cloth.resolution - 1; 2])
        .position(corner + Vec3::from([0.5 * cloth.side, 0.0, 0.5 * cloth.side]))
        .area_density(cloth.mass / (cloth.side * cloth.side))
}

/// A mesh from the folder that `RIPPLET_MESHES` names, standing on the origin.
fn obstacle(file: &str, height: f32) -> Result<Shape> {
    let folder =
        std::env::var_os("RIPPLET_MESHES").ok_or(format!("set RIPPLET_MESHES to the folder of {file}"))?;
    let path = std::path::Path::new(&folder).join(file);
    let options = tobj::LoadOptions { triangulate: true, ..Default::default() };
    let (models, _) =
        tobj::load_obj(&path, &options).map_err(|error| format!("{}: {error}", path.display()))?;
    let mesh = &models.first().ok_or("the obstacle is empty")?.mesh;
    let points = mesh.positions.as_chunks().0.iter().map(|&point| Vec3::from(point));
    let bounds = ripplet::Aabb::from_points(points.clone());
    let foot = Vec3 { y: bounds.min.y, ..bounds.center() };
    let points: Vec<Vec3> = points.map(|point| (point - foot) * (height / bounds.size().y)).collect();
    Ok(Shape::mesh(&points, mesh.indices.as_chunks().0)?)
}

impl Simulation for Ripplet {
    fn step(&mut self) -> Result<()> {
        MEMORY.reset_peak_usage();
        self.world.step(STEP)?;
        self.peak = self.peak.max(MEMORY.peak_usage());
        self.iterations += self.world.liquid_stats().iterations;
        self.stats.push(self.world.stats());
        Ok(())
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
        for deformable in self.deformables.iter().flat_map(|&id| self.world.deformable(id)) {
            let surface = if deformable.tetrahedra().is_empty() { &[] } else { deformable.triangles() };
            frame.add_soft_body(deformable.positions().iter().map(|position| position.to_array()), surface);
        }
    }

    fn compression(&self) -> f32 {
        self.world.liquid_stats().compression
    }
}
