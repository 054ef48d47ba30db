//! Water loads cloth, and does not pass through it.

use crate::support::*;
use crate::surfaces::is_under;
use ripplet::{Body, Cloth, DeformableId, Fill, Fluid, Pins, PressureSolver, Quat, Vec3, World, vec3};

fn pouch(seconds: f32) {
    let mut world = new_world();
    let slack = Cloth::grid([0.6, 0.6], [30, 30]).gather([0.5 / 0.6; 2]).pin(Pins::Edges);
    let cloth = world.add_cloth(slack).unwrap();
    run(&mut world, 1.0);
    let bottom = world.deformable(cloth).unwrap().bounds().min.y;
    let block = Fill::new(cuboid([0.2, 0.05, 0.2])).position([0.0, bottom + 0.075, 0.0]);
    let water = add_water(&mut world, 0.01, &block);
    assert_within_percent("mass of the water", world.fluid(water).unwrap().mass(), 2.0, 0.01);
    assert!(is_under(&world.deformable(cloth).unwrap(), vec3(0.003, bottom - 0.001, 0.007)));

    let mut loads = Vec::new();
    // What crosses falls for ever, so it is enough to look now and then.
    for _ in 0..(seconds * 10.0) as u32 {
        loads = [loads, record(&mut world, 0.1, |world| -world.deformable(cloth).unwrap().pin_force().y)]
            .concat();
        let cloth = world.deformable(cloth).unwrap();
        let crossed = world.particle_positions().iter().filter(|&&point| is_under(&cloth, point)).count();
        assert_eq!(crossed, 0, "particles under the cloth at {} s", world.time());
    }
    let load = mean(loads[loads.len() - 60..].iter().copied());
    assert_within_percent("load on the pins", load, (2.0 + 0.2 * 0.36) * G, 3.0);
}

#[test]
fn a_pouch_holds_water_and_its_pins_carry_the_weight() {
    pouch(2.5);
}

#[test]
#[ignore = "slow: 10 s of a loaded cloth"]
fn a_pouch_still_holds_water_after_ten_seconds() {
    pouch(10.0);
}

#[test]
fn water_that_hits_a_free_cloth_shares_its_momentum() {
    SOLVERS.into_iter().for_each(hit_free_cloth);
}

fn hit_free_cloth(solver: PressureSolver) {
    let mut world = world_with(solver);
    world.set_gravity(Vec3::ZERO).unwrap();
    let upright = Quat::from_axis_angle(Vec3::Z, std::f32::consts::FRAC_PI_2);
    let cloth = world.add_cloth(Cloth::grid([0.6, 0.6], [30, 30]).rotation(upright)).unwrap();
    add_water(
        &mut world,
        0.01,
        &Fill::new(cuboid([0.1; 3])).position([-0.1, 0.0, 0.0]).velocity([2.0, 0.0, 0.0]),
    );
    let errors = record(&mut world, 1.0, |world| (world.momentum() - vec3(2.0, 0.0, 0.0)).length());
    assert_below("error in the momentum", largest(errors), 0.005 * 2.0);
    // The water outweighs the cloth fourteen times, so it takes the cloth along.
    assert!(world.deformable(cloth).unwrap().velocity().x > 1.0);
}

#[test]
fn a_fill_leaves_a_balloon_empty() {
    let mut world = new_world();
    let (vertices, triangles) = crate::surfaces::ball(0.1, 2);
    world.add_cloth(Cloth::mesh(&vertices, &triangles).pressure(1000.0)).unwrap();
    add_water(&mut world, 0.02, &Fill::new(cuboid([0.3; 3])));
    assert_near(
        "the nearest particle",
        -largest(world.particle_positions().iter().map(|point| -point.length())),
        0.11,
        0.01,
    );
}

/// 22 kg of water, about to fall into a slack cloth.
fn sack(area_density: f32, stiffness: f32) -> (World, DeformableId) {
    let mut world = new_world();
    let slack = Cloth::grid([0.7, 0.7], [16, 16]).gather([0.6; 2]).pin(Pins::Edges);
    let cloth = world.add_cloth(slack.area_density(area_density).stretch_stiffness(stiffness)).unwrap();
    add_water(&mut world, 0.025, &Fill::new(cuboid([0.3, 0.25, 0.3])).position([0.0, 0.15, 0.0]));
    (world, cloth)
}

#[test]
fn deep_water_keeps_its_volume_on_light_cloth() {
    let (mut world, _) = sack(0.2, 5000.0);
    run(&mut world, 3.0);
    let held: Vec<_> = world.particle_positions().iter().filter(|point| point.y > -0.5).collect();
    assert!(held.len() > 1000, "only {} particles are left in the cloth", held.len());
    let within = |point: &&Vec3| held.iter().filter(|other| (***other - **point).length() < 0.0625).count();
    assert_below("mean compression", world.liquid_stats().compression, 0.005);
    // A ball of 2.5 spacings holds 65 particles of water on average, and 81 if it is centred on a lattice.
    assert_below("particles in a ball", held.iter().map(within).max().unwrap() as f32, 82.0);
}

#[test]
fn water_that_snaps_a_cloth_taut_does_not_pass_through_it() {
    for (area_density, stiffness) in [(0.05, 1000.0), (0.02, 5000.0), (0.2, 50_000.0), (0.05, 500.0)] {
        let (mut world, cloth) = sack(area_density, stiffness);
        // What passes falls on while the cloth rebounds, and what is thrown over the rim is still above it.
        run(&mut world, 0.55);
        let bottom = world.deformable(cloth).unwrap().bounds().min.y;
        let crossed = world.particle_positions().iter().filter(|point| point.y < bottom).count();
        assert_eq!(crossed, 0, "at {area_density} kg/m² and {stiffness} N/m");
    }
}

#[test]
#[ignore = "slow: a thick liquid in a crumpled cloth"]
fn syrup_that_crumples_a_fine_cloth_is_not_crushed() {
    crumple(Fluid::new(0.05).viscosity(5.0), rag(20, 0.2));
}

#[test]
fn water_that_crumples_a_fine_cloth_regains_its_volume() {
    crumple(Fluid::new(0.05), rag(22, 2.0));
}

#[test]
fn a_cloth_that_balls_up_pushes_no_water_through_the_floor() {
    crumple(Fluid::new(0.05), rag(20, 1.1).self_collision(false));
}

#[test]
#[ignore = "slow: the flow is chaotic, so it takes many runs"]
fn no_crumpled_cloth_swallows_liquid() {
    for (cells, area_density) in [(12, 0.2), (19, 0.5), (20, 0.2), (20, 1.0), (21, 1.0), (22, 2.0)] {
        crumple(Fluid::new(0.05), rag(cells, area_density));
        crumple(Fluid::new(0.05), rag(cells, area_density).self_collision(false));
        crumple(Fluid::new(0.05).viscosity(100.0), rag(cells, area_density));
    }
}

/// Its cells are finer than the particles, so it can wrap itself round them.
fn rag(cells: u32, area_density: f32) -> Cloth {
    Cloth::grid([0.4; 2], [cells; 2]).area_density(area_density)
}

fn crumple(fluid: Fluid, cloth: Cloth) {
    let mut world = new_world();
    let tank = cuboid([0.6, 1.2, 0.5]).hollow().unwrap();
    world.add_body(Body::fixed(tank).position([0.0, 0.6, 0.0])).unwrap();
    world.add_cloth(cloth.position([0.05, 0.25, 0.0])).unwrap();
    let water = world.add_fluid(fluid).unwrap();
    world.fill(water, &Fill::new(cuboid([0.6, 0.2, 0.5])).position([0.0, 0.1, 0.0])).unwrap();
    world.fill(water, &Fill::new(cuboid([0.3, 0.4, 0.5])).position([-0.15, 0.5, 0.0])).unwrap();
    let compressions = record_at(&mut world, 60.0, 3.5, |world| world.liquid_stats().compression);
    // 0.12 m³ stand 0.4 m deep.
    let height = mean(world.particle_positions().iter().map(|point| point.y));
    assert_within_percent("height of the water's centre", height, 0.2, 10.0);
    assert_below(
        "depth under the floor",
        largest(world.particle_positions().iter().map(|point| -point.y)),
        0.0,
    );
    assert_below("mean compression", mean(compressions[180..].iter().copied()), 0.005);
}
