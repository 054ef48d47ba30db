//! Scenes that engines are known to get wrong, with their outcomes from theory.
//!
//! Liquids and cloth are coarser than in the CPU's tests, and run for less time, so that a software driver can finish them.

use crate::on_gpu;
use crate::support::*;
use crate::surfaces::{crossings, is_under};
use ripplet::geometry::Field;
use ripplet::{
    Body, BodyId, Cloth, DeformableId, Emitter, Fill, Fluid, FluidId, Pins, Pose, PressureSolver, Quat,
    Shape, SoftBody, Vec3, World, vec3,
};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

#[test]
fn a_tonne_rests_on_a_kilogram() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    let floor = world.add_body(ground()).unwrap();
    let [_, top] = [(0.5, 1.0), (1.5, 1000.0)].map(|(height, mass)| {
        world.add_body(Body::dynamic(cuboid([1.0; 3])).mass(mass).position([0.0, height, 0.0])).unwrap()
    });
    run(&mut world, 10.0);
    assert_near("height", center(&world, top).y, 1.5, 0.01);
    assert_within_percent("force on the ground", -world.body(floor).unwrap().force().y, 1001.0 * G, 1.0);
}

#[test]
fn ten_boxes_stand() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    world.add_body(ground()).unwrap();
    let place = |level: usize| vec3(0.0, 0.25 + 0.5 * level as f32, 0.0);
    let boxes: [_; 10] = std::array::from_fn(|level| {
        world.add_body(Body::dynamic(cuboid([0.5; 3])).position(place(level))).unwrap()
    });
    run(&mut world, 10.0);
    let drift = center(&world, boxes[9]) - place(9);
    // Contacts are soft, on the CPU as well.
    assert_near("sinking of the top box, for each contact", drift.y / 10.0, 0.0, 0.002);
    assert_below("drift", vec3(drift.x, 0.0, drift.z).length(), 0.002);
    assert_below("speed", largest(boxes.map(|id| velocity(&world, id).length())), 0.005);
}

#[test]
fn a_cube_and_a_ball_slide_over_flush_boxes_without_catching() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    for n in 0..24 * 8 {
        let place = [0.25 + 0.5 * (n / 8) as f32, -0.25, 0.25 + 0.5 * (n % 8) as f32];
        world.add_body(Body::fixed(cuboid([0.5; 3])).friction(0.0).position(place)).unwrap();
    }
    let riders = [(cuboid([1.0; 3]), vec3(1.0, 0.5, 1.0)), (sphere(0.25), vec3(1.0, 0.25, 3.0))];
    let riders = riders.map(|(shape, at)| {
        world.add_body(Body::dynamic(shape).position(at).velocity(Vec3::X * 5.0)).unwrap()
    });
    let errors = record(&mut world, 2.0, |world| {
        largest(riders.map(|id| (velocity(world, id) - Vec3::X * 5.0).length()))
    });
    // They sink onto their contacts at first.
    assert_below("error in the velocity", largest(errors[10..].iter().copied()), 0.01);
}

#[test]
fn a_ball_that_is_struck_hard_does_not_pass_through_a_thin_wall() {
    let Some(mut world) = on_gpu(weightless_world()) else { return };
    world.add_body(Body::fixed(cuboid([0.02, 2.0, 2.0])).position(Vec3::X * 0.4)).unwrap();
    let ball = world.add_body(Body::dynamic(sphere(0.03))).unwrap();
    let bat = Body::dynamic(sphere(0.05)).position(Vec3::X * -0.1).velocity(Vec3::X * 40.0).restitution(1.0);
    world.add_body(bat).unwrap();
    assert_below("reach", largest(record(&mut world, 0.1, |world| center(world, ball).x)), 0.4);
}

#[test]
#[ignore = "slow: thousands of pairs of triangles in each contact"]
fn fine_meshes_and_a_stool_land_on_rough_ground_beside_a_peg() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    let heights: Vec<f32> = (0..81).map(|n| 0.01 * (n * 7 % 5) as f32).collect();
    world.add_body(Body::fixed(Shape::height_field(&heights, 9, [2.4, 2.4]).unwrap())).unwrap();
    world.add_body(Body::fixed(Shape::cylinder(0.04, 0.8).unwrap())).unwrap();
    let disc =
        |radius, length| Field::new(&Shape::cylinder(radius, length).unwrap(), Pose::IDENTITY).unwrap();
    let ring = Shape::field(&disc(0.2, 0.06).difference(&disc(0.14, 1.0)).unwrap(), 0.025).unwrap();
    let leg = |(x, z)| (Shape::cylinder(0.02, 0.2).unwrap(), Pose::at([x, 0.0, z]));
    let legs = [(-0.1, -0.1), (-0.1, 0.1), (0.1, -0.1), (0.1, 0.1)].map(leg);
    let stool =
        Shape::compound(legs.into_iter().chain([(cuboid([0.26, 0.04, 0.26]), Pose::at(Vec3::Y * 0.12))]))
            .unwrap();
    let bodies =
        [(ring.clone(), vec3(0.03, 0.15, 0.0)), (ring, vec3(0.0, 0.35, 0.05)), (stool, vec3(0.6, 0.3, 0.0))]
            .map(|(shape, at)| {
                world.add_body(Body::dynamic(shape).position(at).velocity(Vec3::Y * -4.0)).unwrap()
            });
    run(&mut world, 0.3);
    let [lower, upper, stool] = bodies.map(|id| center(&world, id).y);
    // The ground is 0 to 40 mm high, a ring 60 mm thick, and the stool's centre 0.19 m over its feet.
    assert_near("height of the lower ring", lower, 0.05, 0.025);
    assert_near("height of the upper ring over it", upper - lower, 0.06, 0.015);
    assert_near("height of the stool", stool, 0.21, 0.04);
}

#[test]
#[ignore = "slow: 500 bodies for 10 s"]
fn five_hundred_mixed_bodies_settle_in_a_pit() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    let half = 0.5 * 1.3 * 8.0;
    world.add_body(ground()).unwrap();
    for out in [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z] {
        let size = [if out.x == 0.0 { 12.0 } else { 1.0 }, 12.0, if out.z == 0.0 { 12.0 } else { 1.0 }];
        world.add_body(Body::fixed(cuboid(size)).position(out * (half + 0.5) + Vec3::Y * 6.0)).unwrap();
    }
    let spiral = |n: u32| {
        let (height, (x, z)) = ((n as f32 + 0.5) / 8.0 - 1.0, libm::sincosf(2.4 * n as f32));
        (vec3(x, 0.0, z) * (1.0 - height * height).sqrt() + Vec3::Y * height) * 0.5
    };
    let hull = Shape::convex_hull(&(0..16).map(spiral).collect::<Vec<_>>()).unwrap();
    let shapes = [cuboid([0.7; 3]), sphere(0.4), Shape::capsule(0.25, 0.6).unwrap(), hull];
    let drop = |n: usize| {
        let place =
            Vec3::from([n % 8, n / 64, n / 8 % 8].map(|step| 1.25 * step as f32)) + vec3(-4.375, 1.0, -4.375);
        let body = Body::dynamic(shapes[(n + n / 8 + n / 64) % 4].clone())
            .position(place + spiral(n as u32 % 13) * 0.1);
        world.add_body(body.rotation(Quat::from_axis_angle(spiral(n as u32 % 16), n as f32))).unwrap()
    };
    let bodies: Vec<BodyId> = (0..500).map(drop).collect();
    let start = world.energy() as f32;
    assert_below("energy", largest(record(&mut world, 10.0, |world| world.energy() as f32)), 1.001 * start);
    // The thinnest of them is the capsule.
    let reach = |at: Vec3| [0.25 - at.y, at.x.abs() + 0.25 - half, at.z.abs() + 0.25 - half];
    assert_below(
        "depth in the walls",
        largest(bodies.iter().flat_map(|&id| reach(center(&world, id)))),
        0.01,
    );
    assert_below("mean speed", mean(bodies.iter().map(|&id| velocity(&world, id).length())), 0.02);
}

/// Returns the top speed at the end.
fn run_uncrossed(world: &mut World, ids: &[DeformableId], seconds: f32) -> f32 {
    record(world, seconds, |world| assert_eq!(crossings(world, ids), 0, "at {} s", world.time()));
    largest(ids.iter().map(|&id| top_speed(world, id)))
}

#[test]
fn light_cloths_between_fast_heavy_ones_are_not_crossed_and_momentum_is_kept() {
    let Some(mut world) = on_gpu(crate::twin_scenes::cloth_crushed_between_cloths()) else { return };
    let ids: Vec<_> = world.deformables().map(|(id, _)| id).collect();
    let energy = world.energy() as f32;
    run_uncrossed(&mut world, &ids, 3.0 * DT);
    assert_below(
        "momentum, over that of a heavy one",
        world.momentum().length() / (0.16 * 6.0 * 100.0),
        1e-4,
    );
    assert_below("energy", world.energy() as f32, 0.1 * energy);
}

#[test]
#[ignore = "slow: 10 s of folded cloth"]
fn a_strip_folds_and_comes_to_rest_without_crossing_itself() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    world.add_body(ground()).unwrap();
    let upright = Quat::from_axis_angle(Vec3::X, FRAC_PI_2 - 2f32.to_radians());
    let strip =
        Cloth::grid([0.06, 0.6], [3, 30]).thickness(0.005).rotation(upright).position([0.0, 0.31, 0.0]);
    let strip = world.add_cloth(strip.drag(1.0)).unwrap();
    assert_below("speed", run_uncrossed(&mut world, &[strip], 10.0), 0.01);
    let size = world.deformable(strip).unwrap().bounds().size();
    assert!(size.y > 0.005 && size.z < 0.45, "it has not folded: {size:?}");
}

#[test]
#[ignore = "slow: 10 s of a loaded sheet"]
fn a_soft_ball_comes_to_rest_on_a_sheet_without_crossing_it() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    let sheet = world
        .add_cloth(Cloth::grid([1.0, 1.0], [16, 16]).thickness(0.005).pin(Pins::Edges).drag(1.0))
        .unwrap();
    let ball =
        SoftBody::new(sphere(0.1)).cell(0.07).youngs_modulus(5e4).density(1.0 / (4.0 / 3.0 * PI * 1e-3));
    let ball = world.add_soft_body(ball.drag(1.0).position([0.0, 1.1, 0.0])).unwrap();
    assert_below("speed", run_uncrossed(&mut world, &[sheet, ball], 10.0), 0.01);
    let [sheet, ball] = [sheet, ball].map(|id| world.deformable(id).unwrap());
    assert!(ball.bounds().min.y > sheet.bounds().min.y);
    assert_within_percent("load on the pins", -sheet.pin_force().y, (0.2 + ball.mass()) * G, 3.0);
}

#[test]
#[ignore = "slow: 2 s of shaken water with each solver"]
fn a_shaken_can_loses_no_particle() {
    for solver in SOLVERS {
        let Some(mut world) = on_gpu(world_with(solver)) else { return };
        let can = world.add_body(Body::kinematic(cup(0.04, 0.12, true))).unwrap();
        add_water(
            &mut world,
            0.01,
            &Fill::new(Shape::cylinder(0.04, 0.06).unwrap()).position([0.0, 0.03, 0.0]),
        );
        for step in 1..=120 {
            let middle = Vec3::X * (0.05 * libm::sinf(TAU * 3.0 * step as f32 * DT));
            world.move_to(can, Pose::at(middle)).unwrap();
            run(&mut world, DT);
            let is_inside = |at: Vec3| vec3(at.x, 0.0, at.z).length() < 0.04 && (0.0..0.12).contains(&at.y);
            assert!(
                world.particle_positions().iter().all(|&point| is_inside(point - middle)),
                "in step {step}"
            );
        }
    }
}

#[test]
#[ignore = "slow: 3 s of poured water"]
fn an_open_cup_takes_what_is_poured() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    world.add_body(Body::fixed(cup(0.04, 0.12, false))).unwrap();
    let water = world.add_fluid(Fluid::new(0.005)).unwrap();
    let nozzle = Emitter::disc(water, 0.01).position([0.0, 0.14, 0.0]).direction(-Vec3::Y).speed(0.5);
    let nozzle = world.add_emitter(nozzle).unwrap();
    run(&mut world, 2e-4 / (PI * 1e-4 * 0.5));
    world.remove_emitter(nozzle).unwrap();
    run(&mut world, 1.5);
    let inside = world
        .particle_positions()
        .iter()
        .filter(|at| vec3(at.x, 0.0, at.z).length() < 0.04 && at.y > 0.0)
        .count();
    assert_within_percent(
        "share that entered",
        inside as f32 / world.particle_positions().len() as f32,
        1.0,
        1.0,
    );
    assert_near("depth", world.fluid(water).unwrap().height_at([0.0, 0.01, 0.0]).unwrap(), 0.0398, 0.005);
}

fn still_water(solver: PressureSolver) {
    let Some(mut world) = on_gpu(world_with(solver)) else { return };
    let tank = add_tank(&mut world, 0.16);
    let water = add_water(&mut world, 0.02, &pool(0.16, 0.3));
    run(&mut world, 5.0);
    let readings = record(&mut world, 5.0, |world| {
        let water = world.fluid(water).unwrap();
        let speed = mean(water.particles().map(|particle| particle.velocity.length_squared())).sqrt();
        [
            water.height_at([0.0, 0.1, 0.0]).unwrap(),
            water.pressure_at([0.0, 0.1, 0.0]),
            -world.body(tank).unwrap().force().y,
            speed,
        ]
    });
    let [level, pressure, weight, speed] =
        std::array::from_fn(|column| mean(readings.iter().map(|row| row[column])));
    assert_near("level", level, 0.3, 0.01);
    assert_within_percent("pressure 0.2 m down", pressure, 1000.0 * G * 0.2, 5.0);
    assert_within_percent("force on the tank", weight, 1000.0 * G * 0.16 * 0.16 * 0.3, 2.0);
    assert_below("RMS speed", speed, 0.01);
}

#[test]
#[ignore = "slow: 10 s of water with each solver"]
fn still_water_keeps_its_level_pressure_and_weight() {
    SOLVERS.into_iter().for_each(still_water);
}

/// A tank 0.5 m wide with 0.35 m of water at a spacing of 25 mm.
fn basin<const N: usize>(bodies: [Body; N]) -> Option<(World, [BodyId; N], FluidId)> {
    let mut world = on_gpu(new_world())?;
    add_tank(&mut world, 0.5);
    let bodies = bodies.map(|body| world.add_body(body).unwrap());
    let water = add_water(&mut world, 0.025, &pool(0.5, 0.35));
    Some((world, bodies, water))
}

#[test]
#[ignore = "slow: 20,000 particles, since near the walls the lift is too great"]
fn a_held_cube_is_lifted_by_the_weight_of_the_water_it_displaces() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    add_tank(&mut world, 0.8);
    let cube = world.add_body(Body::fixed(cuboid([0.2; 3])).position([0.0, 0.25, 0.0])).unwrap();
    add_water(&mut world, 0.025, &pool(0.8, 0.5));
    run(&mut world, 0.5);
    let lift = mean(record(&mut world, 0.5, |world| world.body(cube).unwrap().force().y));
    assert_within_percent("lift", lift, 1000.0 * G * 0.008, 5.0);
}

#[test]
#[ignore = "slow: 4 s of water"]
fn a_cube_a_tenth_lighter_than_water_floats_and_one_a_tenth_heavier_sinks() {
    let cubes = [(900.0, -0.12), (1100.0, 0.12)]
        .map(|(density, at)| Body::dynamic(cuboid([0.15; 3])).density(density).position([at, 0.2, at]));
    let Some((mut world, [light, heavy], water)) = basin(cubes) else { return };
    run(&mut world, 4.0);
    let level = world.fluid(water).unwrap().height_at([-0.2, 0.1, 0.2]).unwrap();
    assert_near("draft", level - (center(&world, light).y - 0.075), 0.135, 0.025);
    // Some water stays under it: see docs/limits.md.
    assert_below("gap to the floor", center(&world, heavy).y - 0.075, 3.0 * 0.025);
}

/// The first of `bodies` is a slab 0.1 m thick.
fn check_draft<const N: usize>(bodies: [Body; N], expected: f32) {
    let Some((mut world, bodies, water)) = basin(bodies) else { return };
    run(&mut world, 5.0);
    let gauges = [[-0.22, 0.1, -0.22], [0.22, 0.1, -0.22], [-0.22, 0.1, 0.22], [0.22, 0.1, 0.22]];
    let readings = record(&mut world, 1.0, |world| {
        (
            center(world, bodies[0]).y - 0.05,
            mean(gauges.map(|gauge| world.fluid(water).unwrap().height_at(gauge).unwrap())),
        )
    });
    assert_near("draft", mean(readings.iter().map(|(keel, level)| level - keel)), expected, 0.0125);
    assert_below(
        "bobbing",
        largest(readings.iter().map(|row| row.0)) + largest(readings.iter().map(|row| -row.0)),
        0.002,
    );
}

fn slab(density: f32) -> Body {
    Body::dynamic(cuboid([0.3, 0.1, 0.3])).density(density).position([0.0, 0.4, 0.0])
}

#[test]
#[ignore = "slow: 6 s of water"]
fn a_slab_half_as_dense_as_water_floats_half_under() {
    check_draft([slab(500.0)], 0.05);
}

#[test]
#[ignore = "slow: 6 s of water"]
fn foam_carries_a_plate_of_37_times_its_mass() {
    let plate = Body::dynamic(cuboid([0.15, 0.02, 0.15])).mass(3.375).position([0.0, 0.46, 0.0]);
    check_draft([slab(10.0), plate], 3.465 / (1000.0 * 0.09));
}

#[test]
#[ignore = "slow: 4 s of a loaded cloth"]
fn a_pouch_holds_water_and_its_pins_carry_the_weight() {
    let Some(mut world) = on_gpu(new_world()) else { return };
    let cloth =
        world.add_cloth(Cloth::grid([0.6, 0.6], [15, 15]).gather([0.5 / 0.6; 2]).pin(Pins::Edges)).unwrap();
    run(&mut world, 0.5);
    let bottom = world.deformable(cloth).unwrap().bounds().min.y;
    add_water(&mut world, 0.02, &Fill::new(cuboid([0.16, 0.08, 0.16])).position([0.0, bottom + 0.09, 0.0]));
    let loads = record(&mut world, 3.5, |world| {
        let cloth = world.deformable(cloth).unwrap();
        assert!(
            !world.particle_positions().iter().any(|&point| is_under(&cloth, point)),
            "at {} s",
            world.time()
        );
        -cloth.pin_force().y
    });
    assert_within_percent(
        "load on the pins",
        mean(loads[150..].iter().copied()),
        (2.048 + 0.2 * 0.36) * G,
        3.0,
    );
}

#[test]
#[ignore = "slow: water and cloth, on a software driver"]
fn water_that_hits_a_free_cloth_shares_its_momentum() {
    let Some(mut world) = on_gpu(weightless_world()) else { return };
    let cloth = world
        .add_cloth(Cloth::grid([0.6, 0.6], [15, 15]).rotation(Quat::from_axis_angle(Vec3::Z, FRAC_PI_2)))
        .unwrap();
    add_water(
        &mut world,
        0.02,
        &Fill::new(cuboid([0.1; 3])).position([-0.1, 0.0, 0.0]).velocity([2.0, 0.0, 0.0]),
    );
    let errors = record(&mut world, 0.4, |world| (world.momentum() - vec3(2.0, 0.0, 0.0)).length());
    assert_below("error in the momentum", largest(errors), 0.005 * 2.0);
    assert!(world.deformable(cloth).unwrap().velocity().x > 1.0);
}
