//! One small world in which every material, shape and joint takes part, for the checks of same bits.
//! Whatever is added to the engine belongs in here too.

use ripplet::{
    Air, Anchor, Body, Character, Chunks, Cloth, Controls, Drain, Emitter, Error, Fill, Fluid, Fracture,
    Joint, Pins, PressureSolver, Quat, Rope, Shape, SoftBody, SoftModel, Vec3, Vehicle, World, vec3,
};

pub const STEPS: u32 = 40;

pub fn build() -> Result<World, Error> {
    let mut world = World::new();
    world.add_body(Body::fixed(Shape::plane(Vec3::Y)?))?;
    let tank = Body::fixed(Shape::cuboid([0.5, 0.8, 0.4])?.hollow()?).position([0.0, 0.4, 0.0]);
    let tank = world.add_body(tank.contact_angle(60.0))?;
    let paddle = Body::kinematic(Shape::cuboid([0.02, 0.1, 0.2])?).position([0.1, 0.06, 0.0]);
    world.add_body(paddle.angular_velocity([0.0, 3.0, 0.0]))?;

    let corners =
        [[0.06, 0.0, 0.0], [-0.03, 0.0, 0.05], [-0.03, 0.0, -0.05], [0.0, 0.08, 0.0]].map(Vec3::from);
    let shapes = [
        Shape::sphere(0.04)?,
        Shape::capsule(0.025, 0.05)?,
        Shape::cuboid([0.08, 0.05, 0.06])?,
        Shape::convex_hull(&corners)?,
        Shape::mesh(&corners, &[[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])?,
    ];
    let body = |index: usize, position: Vec3| {
        let rotation = Quat::from_axis_angle(vec3(1.0, 2.0, 3.0), index as f32);
        let body = Body::dynamic(shapes[index % shapes.len()].clone()).rotation(rotation);
        body.position(position)
            .density(300.0 + 100.0 * (index % 11) as f32)
            .restitution(0.1 * (index % 4) as f32)
    };
    // Some fall into the water and onto the cloth; the rest make a dry heap.
    let mut wet = Vec::new();
    for index in 0..shapes.len() {
        wet.push(
            world.add_body(body(index, vec3(0.09 * index as f32 - 0.18, 0.4 + 0.05 * index as f32, 0.0)))?,
        );
    }
    world.add_joint(Joint::ball(tank, wet[4], [0.18, 0.7, 0.1]))?;
    world.add_joint(Joint::ball(wet[3], wet[4], [0.14, 0.58, 0.0]))?;
    let mut parts = Vec::new();
    for index in 0..5 {
        let part = body(index, vec3(-1.0, 0.5 + 0.15 * index as f32, 0.0))
            .rolling_resistance(0.1)
            .linear_damping(0.1);
        parts.push(world.add_body(part.lock_rotation([index == 4, false, false]))?);
    }
    let between = |index: usize| vec3(-0.97, 0.425 + 0.15 * index as f32, 0.0);
    world.add_joint(Joint::hinge(tank, parts[0], between(0), Vec3::Z).velocity_motor(3.0, 1.0))?;
    world.add_joint(
        Joint::cylindrical(parts[0], parts[1], between(1), Vec3::Y).limits(-0.02, 0.02).friction(0.1),
    )?;
    world.add_joint(Joint::ball(parts[1], parts[2], between(2)).axis(Vec3::Y).cone(0.4).spring(1.0, 0.01))?;
    world.add_joint(Joint::rope(parts[2], parts[3], between(2), between(4)))?;
    world.add_joint(Joint::fixed(parts[3], parts[4], between(4)).break_force(2.0))?;
    world.add_body(body(2, vec3(3.0, 0.3, 0.5)).velocity([-80.0, 0.0, 0.0]).continuous(true))?;
    for index in 0..600 {
        let site = Vec3::from([index % 10, index / 100, index / 10 % 10].map(|count| count as f32));
        world.add_body(body(index + index / 100, vec3(1.0, 0.08, 0.0) + site * 0.11))?;
    }

    let cloth =
        Cloth::grid([0.3, 0.3], [10, 10]).area_density(5.0).gather([0.9, 0.9]).position([-0.1, 0.25, 0.0]);
    world.add_cloth(cloth.stretch_stiffness(500.0).pin(Pins::Corners))?;
    add_deformables(&mut world, wet[0])?;
    add_players(&mut world)?;
    let water = world.add_fluid(Fluid::new(0.025))?;
    world.fill(water, &Fill::new(Shape::cuboid([0.5, 0.175, 0.4])?).position([0.0, 0.0875, 0.0]))?;
    let syrup = world.add_fluid(
        Fluid::new(0.025).density(1400.0).viscosity(5.0).shear_thinning(1.0, 0.1, 0.7).surface_tension(0.5),
    )?;
    world.add_emitter(Emitter::disc(syrup, 0.03).position([0.15, 0.3, -0.1]).attached_to(tank))?;
    world.add_drain(Drain::inside(Shape::sphere(0.04)?).position([-0.2, 0.0, 0.15]))?;
    world.fill(syrup, &Fill::new(Shape::sphere(0.07)?).position([-0.1, 0.33, 0.08]))?;
    Ok(world)
}

/// Cars that break walls, on either side of the 25th step, among characters on rough ground. One more character wades.
fn add_players(world: &mut World) -> Result<(), Error> {
    let heights: Vec<f32> = (0..81).map(|index| 0.03 * (index * index % 7) as f32).collect();
    world.add_body(Body::fixed(Shape::height_field(&heights, 9, [8.0; 2])?).position([0.0, 0.0, 10.0]))?;
    let slab = Shape::cuboid([0.2, 1.5, 2.5])?;
    let chunks = Chunks::new(&slab, &[6, 2], 1)?;
    for lane in (0..6).map(|lane| lane as f32) {
        let wall = world.add_body(Body::fixed(slab.clone()).position([
            0.5 + 1.2 * lane,
            0.75,
            10.0 + 3.0 * lane,
        ]))?;
        world.add_fracture(Fracture::new(wall, chunks.clone()).max_debris(8))?;
        let car = world.add_vehicle(
            Vehicle::new(1500.0).position([-3.0, 0.1, 10.0 + 3.0 * lane]).velocity([12.0, 0.0, 0.0]),
        )?;
        world.drive(car, Controls::default().throttle(1.0).steering(0.02 * lane))?;
    }
    world.explode([7.0, 0.5, 25.0], 5e3)?;
    for index in (0..20).map(|index| index as f32) {
        let walker = world.add_character(Character::new(1.8, 0.3).position([0.4 * index - 4.0, 0.1, 7.0]))?;
        world.walk(walker, [1.0 - 0.1 * index, 0.0, 3.0])?;
    }
    let wader = world.add_character(Character::new(0.2, 0.03).position([-0.18, 0.0, -0.14]))?;
    world.walk(wader, [0.2, 0.0, 0.0])
}

fn add_deformables(world: &mut World, floating: ripplet::BodyId) -> Result<(), Error> {
    world.set_air(Air::new([2.0, 0.0, 1.0]).gusts(0.3))?;
    let line =
        world.add_rope(Rope::between([-0.18, 0.44, 0.0], [0.2, 0.15, 0.15], 10).bend_stiffness(1e-3))?;
    world.attach(line, 0, Anchor::Clamp(floating))?;
    // Apart from the rest, these land on a sheet that tears and is large enough for several threads.
    let above = |x: f32, y: f32| vec3(x, y, -3.0);
    let sheet =
        Cloth::grid([1.0, 1.0], [32, 32]).stretch_stiffness(500.0).strength(60.0).position(above(0.0, 0.2));
    world.add_cloth(sheet.pin(Pins::Edges))?;
    let block = SoftBody::new(Shape::cuboid([0.15; 3])?).cell(0.05).youngs_modulus(2e4);
    world.add_soft_body(block.clone().yield_stress(1e3).position(above(0.0, 0.3)))?;
    world.add_soft_body(block.model(SoftModel::ShapeMatching).density(100.0).position(above(0.05, 0.5)))?;
    let ball = Shape::convex_hull(
        &[Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z].map(|axis| axis * 0.1),
    )?;
    if let Some(skin) = ball.surface() {
        world.add_cloth(
            Cloth::mesh(skin.vertices(), skin.triangles()).pressure(100.0).position(above(0.3, 0.35)),
        )?;
    }
    world.add_rope(Rope::between(above(-0.4, 0.7), above(0.4, 0.7), 16))?;
    Ok(())
}

/// The state hash after that many more steps, which take the pressure solvers in turn.
pub fn hash_after(world: &mut World, steps: u32) -> Result<u64, Error> {
    for _ in 0..steps {
        let solvers =
            [PressureSolver::Dfsph, PressureSolver::Pbf, PressureSolver::Projection, PressureSolver::Dfsph];
        world.set_pressure_solver(solvers[(world.time() * 60.0).round() as usize % solvers.len()]);
        world.step(1.0 / 60.0)?;
    }
    Ok(world.state_hash())
}
