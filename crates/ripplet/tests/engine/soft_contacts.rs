//! Nothing passes through a deformable: not itself, another one, or the corner of a body.

use crate::support::*;
use crate::surfaces::*;
use ripplet::{Body, Cloth, DeformableId, Pins, Quat, Rope, Shape, SoftBody, Vec3, World, vec3};
use std::f32::consts::{FRAC_PI_2, PI};

#[track_caller]
fn run_uncrossed(world: &mut World, ids: &[DeformableId], seconds: f32) {
    record(world, seconds, |world| assert_eq!(crossings(world, ids), 0, "at {} s", world.time()));
}

/// Returns its speed at the end.
fn drop_strip(seconds: f32) -> f32 {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let upright = Quat::from_axis_angle(Vec3::X, FRAC_PI_2 - 2f32.to_radians());
    let strip =
        Cloth::grid([0.3, 2.0], [15, 100]).thickness(0.005).rotation(upright).position([0.0, 1.01, 0.0]);
    let strip = world.add_cloth(strip.drag(1.0)).unwrap();
    run_uncrossed(&mut world, &[strip], seconds);
    let size = world.deformable(strip).unwrap().bounds().size();
    assert!(size.y > 0.01 && size.z < 1.5, "it has not folded: {size:?}");
    top_speed(&world, strip)
}

#[test]
fn a_strip_that_falls_on_end_folds_without_crossing_itself() {
    drop_strip(1.0);
}

#[test]
#[ignore = "slow: 10 s of folded cloth"]
fn a_folded_strip_comes_to_rest_without_crossing_itself() {
    assert_below("speed", drop_strip(10.0), 0.01);
}

/// Returns the top speed at the end, and the load on the pins over the weight.
fn drop_soft_ball(seconds: f32) -> (f32, f32) {
    let mut world = new_world();
    let sheet = world
        .add_cloth(Cloth::grid([1.0, 1.0], [50, 50]).thickness(0.005).pin(Pins::Edges).drag(1.0))
        .unwrap();
    let ball =
        SoftBody::new(sphere(0.1)).youngs_modulus(5e4).density(1.0 / (4.0 / 3.0 * PI * 1e-3)).drag(1.0);
    let ball = world.add_soft_body(ball.position([0.0, 1.1, 0.0])).unwrap();
    run_uncrossed(&mut world, &[sheet, ball], seconds);
    let speed = largest([sheet, ball].map(|id| top_speed(&world, id)));
    let [sheet, ball] = [sheet, ball].map(|id| world.deformable(id).unwrap());
    assert!(ball.bounds().min.y > sheet.bounds().min.y);
    (speed, -sheet.pin_force().y / ((0.2 + ball.mass()) * G))
}

#[test]
fn a_soft_ball_bounces_on_a_sheet_without_crossing_it() {
    // It lands at 4 m/s.
    assert_below("speed", drop_soft_ball(0.8).0, 4.0);
}

#[test]
#[ignore = "slow: 10 s of a fine, loaded sheet"]
fn a_soft_ball_comes_to_rest_on_a_sheet() {
    let (speed, load) = drop_soft_ball(10.0);
    assert_below("speed", speed, 0.01);
    assert_within_percent("load on the pins", load, 1.0, 3.0);
}

#[test]
fn fast_cloths_and_a_rope_do_not_pass_through_each_other_and_keep_their_momentum() {
    let mut world = weightless_world();
    let sheet = |height: f32, speed: f32| {
        let turn = Quat::from_axis_angle(vec3(0.2, 1.0, 0.1), height * 2.0);
        Cloth::grid([0.5, 0.5], [16, 16])
            .rotation(turn)
            .position([0.1 * height, height, 0.0])
            .velocity(Vec3::Y * speed)
    };
    let mut ids = [sheet(0.3, -30.0), sheet(-0.3, 20.0), sheet(0.0, 0.0)]
        .map(|sheet| world.add_cloth(sheet).unwrap())
        .to_vec();
    ids.push(
        world
            .add_rope(Rope::between([-0.4, 0.6, 0.0], [0.4, 0.6, 0.1], 20).velocity(Vec3::Y * -40.0))
            .unwrap(),
    );
    let (momentum, energy) = (world.momentum(), world.energy() as f32);
    run_uncrossed(&mut world, &ids, 1.0);
    assert_below("change of momentum", (world.momentum() - momentum).length(), 1e-3 * momentum.length());
    assert_below("energy", world.energy() as f32, 0.7 * energy);
}

/// How many times an edge of the cloth passes through a face of the body, or the reverse.
fn pokes(world: &World, cloth: DeformableId, body: ripplet::BodyId, shape: &Shape) -> usize {
    let (cloth, pose, mesh) =
        (world.deformable(cloth).unwrap(), world.body(body).unwrap().pose(), shape.surface().unwrap());
    let cuts = |[a, b, c]: [Vec3; 3], other| {
        [[a, b], [b, c], [c, a]].into_iter().filter(|&edge| pierces(edge, other)).count()
    };
    let faces =
        (0..mesh.triangles().len() as u32).map(|face| mesh.corners(face).map(|corner| pose.to_world(corner)));
    let patches =
        || cloth.triangles().iter().map(|corners| corners.map(|vertex| cloth.positions()[vertex as usize]));
    faces.flat_map(|face| patches().map(move |patch| cuts(face, patch) + cuts(patch, face))).sum()
}

#[test]
fn a_spike_a_blade_and_a_sheet_do_not_poke_through_coarse_cloth() {
    let spike = Shape::tetrahedron([
        vec3(0.02, 0.0, 0.03),
        vec3(0.05, -0.6, 0.0),
        vec3(-0.03, -0.6, 0.05),
        vec3(-0.03, -0.6, -0.05),
    ]);
    let wall =
        Shape::mesh(&[vec3(0.03, 0.0, -0.2), vec3(0.04, 0.0, 0.2), vec3(0.03, -0.6, 0.0)], &[[0, 1, 2]]);
    for shape in [spike.unwrap(), cuboid([0.002, 0.02, 2.0]), wall.unwrap()] {
        let mut world = new_world();
        let body =
            world.add_body(Body::fixed(shape.clone()).position([0.01, 0.0, 0.0]).friction(1.0)).unwrap();
        let cloth = Cloth::grid([1.0, 1.0], [10, 10]).position([0.03, 0.5, 0.02]).friction(1.0).drag(1.0);
        let cloth = world.add_cloth(cloth).unwrap();
        record(&mut world, 1.5, |world| {
            assert_eq!(pokes(world, cloth, body, &shape), 0, "{shape:?} at {} s", world.time())
        });
        assert!(world.deformable(cloth).unwrap().bounds().max.y > 0.0, "it fell off {shape:?}");
    }
}

#[test]
fn a_bead_far_smaller_than_a_cell_is_caught_however_fast() {
    for (shape, speed) in [(sphere(0.005), 1.0), (sphere(0.005), 50.0), (cuboid([0.01; 3]), 50.0)] {
        let mut world = new_world();
        let net = world.add_cloth(Cloth::grid([1.0, 1.0], [10, 10]).pin(Pins::Edges).drag(5.0)).unwrap();
        let bead = Body::dynamic(shape).mass(0.005).position([0.03, 0.2, 0.06]).velocity(Vec3::Y * -speed);
        let bead = world.add_body(bead).unwrap();
        record(&mut world, 0.3, |world| {
            assert!(
                center(world, bead).y > world.deformable(net).unwrap().bounds().min.y,
                "at {speed} m/s and {} s",
                world.time()
            )
        });
    }
}

#[test]
fn a_cloth_slides_on_another_as_far_as_coulomb_says() {
    let mut world = new_world();
    world.add_body(ground().friction(10.0)).unwrap();
    world.add_cloth(Cloth::grid([1.5, 0.5], [30, 10]).position([0.4, 0.0025, 0.0]).friction(0.8)).unwrap();
    let top =
        Cloth::grid([0.2, 0.2], [5, 5]).position([0.0, 0.0075, 0.0]).friction(0.2).velocity([2.0, 0.0, 0.0]);
    let top = world.add_cloth(top).unwrap();
    run(&mut world, 1.0);
    let center = world.deformable(top).unwrap().center_of_mass();
    assert_within_percent("slide", center.x, 4.0 / (2.0 * 0.4 * G), 5.0);
    assert_near("height", center.y, 0.0075, 5e-4);
}

#[test]
fn a_rope_thrown_over_itself_hangs_by_friction() {
    for (friction, holds) in [(0.8, true), (0.0, false)] {
        let mut world = new_world();
        // A pinned rail, then a loop of which 0.25 m weighs on the rail, then a tail of 0.15 m on its other side.
        let path = [
            [-0.1, 0.0, 0.0],
            [0.1, 0.0, 0.0],
            [0.1, -0.2, 0.01],
            [0.0, -0.2, 0.011],
            [0.0, 0.011, 0.011],
            [0.0, 0.011, -0.011],
            [0.0, -0.15, -0.011],
        ];
        let rope = Rope::through(&path.map(Vec3::from))
            .segments(90)
            .bend_stiffness(0.0)
            .friction(friction)
            .drag(2.0);
        let rope = world.add_rope(rope.pin(Pins::Vertices((0..20).collect()))).unwrap();
        run(&mut world, 2.0);
        let tail = points(&world, rope)[90].y;
        assert!(
            if holds { (tail + 0.15).abs() < 0.03 } else { tail < -0.5 },
            "the tail is at {tail} with a friction of {friction}"
        );
    }
}

#[test]
fn two_hooked_ropes_carry_a_heavy_body() {
    let mut world = new_world();
    let upper = Rope::between([-0.2, 0.0, 0.0], [0.2, 0.0, 0.0], 21).pin(Pins::Ends).drag(5.0);
    let upper = world.add_rope(upper).unwrap();
    let over =
        [vec3(0.0, -0.3, -0.03), vec3(0.0, 0.015, -0.03), vec3(0.0, 0.015, 0.03), vec3(0.0, -0.3, 0.03)];
    let lower = world.add_rope(Rope::through(&over).segments(35).drag(5.0)).unwrap();
    let load = world
        .add_body(Body::dynamic(cuboid([0.1; 3])).mass(5.0).linear_damping(5.0).position([0.0, -0.35, 0.0]))
        .unwrap();
    [0, 35].into_iter().for_each(|end| world.attach(lower, end, load).unwrap());
    run(&mut world, 2.0);
    let held = mean(record(&mut world, 0.5, |world| -world.deformable(upper).unwrap().pin_force().y));
    assert_within_percent("load on the pins", held, (5.0 + 0.05 * 1.09) * G, 2.0);
    assert_near("height", center(&world, load).y, -0.39, 0.03);
}

#[test]
fn soft_cubes_stack_and_carry_a_rigid_one() {
    let mut world = new_world();
    let floor = world.add_body(ground()).unwrap();
    let cube = |level: f32| {
        SoftBody::new(cuboid([0.2; 3])).cell(0.05).damping(10.0).position([
            0.01 * level,
            0.11 + 0.22 * level,
            0.0,
        ])
    };
    let ids = [0.0, 1.0].map(|level| world.add_soft_body(cube(level)).unwrap());
    let top = world.add_body(Body::dynamic(cuboid([0.15; 3])).mass(4.0).position([0.0, 0.55, 0.0])).unwrap();
    run_uncrossed(&mut world, &ids, 3.0);
    let weight = mean(record(&mut world, 1.0, |world| -world.body(floor).unwrap().force().y));
    assert_within_percent("weight", weight, 20.0 * G, 2.0);
    // The mean stress of 2.9 kPa shortens the two by 12 mm, and each of the four faces keeps 1 mm off.
    assert_near("height", center(&world, top).y, 0.475 - 0.012 + 0.004, 0.004);
}

#[test]
fn deformables_that_start_in_each_other_do_not_explode() {
    let mut world = weightless_world();
    let mut ids = [0.0, 0.07, 0.0]
        .map(|x| {
            world.add_soft_body(SoftBody::new(cuboid([0.2; 3])).cell(0.05).position([x, x, 0.0])).unwrap()
        })
        .to_vec();
    let sheet =
        |angle: f32| Cloth::grid([0.5, 0.5], [12, 12]).rotation(Quat::from_axis_angle(Vec3::X, angle));
    ids.extend([0.0, 0.0, 0.7].map(|angle| world.add_cloth(sheet(angle)).unwrap()));
    let speeds = record(&mut world, 0.25, |world| largest(ids.iter().map(|&id| top_speed(world, id))));
    assert_below("speed", largest(speeds), 3.0);
}
