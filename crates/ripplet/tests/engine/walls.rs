//! Liquid against walls that are thin, moving or far away.

use crate::support::*;
use ripplet::{Body, Fill, Shape, Vec3};

#[test]
fn a_divider_of_no_thickness_holds_water_back_and_feels_its_thrust() {
    let mut world = new_world();
    add_tank(&mut world, 0.4);
    let corners = [[0.0, -0.1, -0.3], [0.0, -0.1, 0.3], [0.0, 0.9, 0.3], [0.0, 0.9, -0.3]].map(Vec3::from);
    let divider =
        world.add_body(Body::fixed(Shape::mesh(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap())).unwrap();
    let water = add_water(&mut world, 0.02, &Fill::new(cuboid([0.2, 0.3, 0.4])).position([-0.1, 0.15, 0.0]));
    world.fill(water, &Fill::new(cuboid([0.2, 0.1, 0.4])).position([0.1, 0.05, 0.0])).unwrap();
    run(&mut world, 1.0);
    let thrust = mean(record(&mut world, 1.0, |world| world.body(divider).unwrap().force().x));
    assert_within_percent("thrust", thrust, 0.5 * 1000.0 * G * (0.09 - 0.01) * 0.4, 5.0);
    assert_eq!(world.particle_positions().iter().filter(|point| point.x < 0.0).count(), 3000);
}

#[test]
fn a_shaken_and_spun_shell_loses_no_particle() {
    let mut world = new_world();
    let shell = world.add_body(Body::kinematic(cuboid([0.2; 3]).hollow().unwrap())).unwrap();
    add_water(&mut world, 0.02, &Fill::new(cuboid([0.2, 0.1, 0.2])).position([0.0, -0.05, 0.0]));
    for stroke in 0..18 {
        world
            .set_velocity(shell, [if stroke % 2 == 0 { 1.5 } else { -1.5 }, 0.0, 0.0], [0.0, 1.0, 6.0])
            .unwrap();
        let furthest = record(&mut world, 1.0 / 6.0, |world| {
            let pose = world.body(shell).unwrap().pose();
            largest(
                world.particle_positions().iter().flat_map(|&point| pose.to_local(point).abs().to_array()),
            )
        });
        assert_below("reach of the water", largest(furthest), 0.1);
    }
}

#[test]
fn a_drop_ten_kilometres_away_changes_nothing() {
    let mut world = new_world();
    let tank = add_tank(&mut world, 0.2);
    let water = add_water(&mut world, 0.02, &pool(0.2, 0.2));
    assert_eq!(world.fill(water, &Fill::new(cuboid([0.02; 3])).position([1e4, 1e4, -1e4])).unwrap(), 1);
    run(&mut world, 1.0);
    let weight = mean(record(&mut world, 1.0, |world| -world.body(tank).unwrap().force().y));
    assert_within_percent("weight", weight, 8.0 * G, 2.0);
    assert_near("level", world.fluid(water).unwrap().height_at([0.0, 0.1, 0.0]).unwrap(), 0.2, 0.01);
}

#[test]
fn water_dropped_from_ten_metres_neither_tunnels_nor_gains_energy() {
    let mut world = new_world();
    add_tank(&mut world, 0.3);
    add_water(
        &mut world,
        0.02,
        &Fill::new(sphere(0.1)).position([0.0, 0.5, 0.0]).velocity([0.0, -14.0, 0.0]),
    );
    let start = world.energy() as f32;
    let readings = record_blow(&mut world, 1.0, |world| {
        let outside = |point: &Vec3| (*point - Vec3::Y * 0.5).abs() - [0.15, 0.5, 0.15].into();
        (
            world.energy() as f32,
            largest(world.particle_positions().iter().flat_map(|point| outside(point).to_array())),
        )
    });
    assert_below("energy", largest(readings.iter().map(|reading| reading.0)), 1.01 * start);
    assert_below("reach beyond the tank", largest(readings.iter().map(|reading| reading.1)), 0.0);
}

#[test]
fn a_heavy_block_neither_drives_water_through_the_floor_nor_is_thrown_back() {
    // A slab on a film, and pistons that all but fill their tank: dropped, and as heavy as 8 m of water.
    let cases = [(0.5, 0.06, 0.3), (0.2, 0.2, 0.198)]
        .into_iter()
        .flat_map(|sizes| [(sizes, 0.01, 7800.0), (sizes, 0.1, 7800.0)]);
    for ((width, depth, block), drop, density) in cases.chain([((0.2, 0.2, 0.198), 0.01, 78_000.0)]) {
        let mut world = new_world();
        add_tank(&mut world, width);
        let steel = Body::dynamic(cuboid([block, 0.1, block])).density(density);
        let steel = world.add_body(steel.position([0.0, depth + 0.05 + drop, 0.0])).unwrap();
        add_water(&mut world, 0.02, &pool(width, depth));
        let heights = record_at(&mut world, 60.0, 2.0, |world| center(world, steel).y - 0.05);
        assert_below("height of the block", largest(heights[10..].iter().copied()), depth + 0.01);
        if block > 0.9 * width {
            assert_near("height of the piston", heights[59], depth, 0.01);
        }
        assert_below(
            "depth under the floor",
            largest(world.particle_positions().iter().map(|point| -point.y)),
            0.0,
        );
    }
}

#[test]
fn a_finely_meshed_ball_is_lifted_as_an_exact_one_is() {
    let (vertices, triangles) = crate::surfaces::ball(0.08, 6);
    let [exact, meshed] = [sphere(0.08), Shape::mesh(&vertices, &triangles).unwrap()].map(|shape| {
        let mut world = new_world();
        add_tank(&mut world, 0.3);
        let ball = world.add_body(Body::fixed(shape).position([0.0, 0.14, 0.0])).unwrap();
        add_water(&mut world, 0.02, &pool(0.3, 0.3));
        run(&mut world, 1.0);
        mean(record(&mut world, 0.5, |world| world.body(ball).unwrap().force().y))
    });
    assert_within_percent("lift", meshed, exact, 5.0);
}

#[test]
fn coarsening_keeps_the_corners_and_both_faces_of_a_thin_plate() {
    let (corners, faces) = crate::surfaces::seamed_cube(1.0);
    let quarters = |&[a, b, c]: &[Vec3; 3]| {
        let [x, y, z] = [a + b, b + c, c + a].map(|sum| sum * 0.5);
        [[a, x, z], [x, b, y], [z, y, c], [x, y, z]]
    };
    let faces: Vec<_> = faces.iter().map(|face| face.map(|corner| corners[corner as usize])).collect();
    let faces = (0..6).fold(faces, |faces, _| faces.iter().flat_map(quarters).collect());
    let vertices: Vec<_> =
        faces.concat().iter().map(|vertex| vertex.scale([1.0, 0.01, 1.0].into())).collect();
    let triangles: Vec<_> =
        (0..faces.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect();
    let coarse = Shape::mesh(&vertices, &triangles).unwrap().coarse_surface(0.1).unwrap();
    assert_below("share of the triangles", coarse.triangles().len() as f32 / faces.len() as f32, 0.05);
    let cones = (0..coarse.triangles().len() as u32).map(|triangle| coarse.corners(triangle));
    assert_within_percent("volume", cones.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum(), 0.01, 0.01);
}

#[test]
fn a_solid_cup_far_thinner_than_a_particle_holds_still_water_at_its_level_as_it_tilts() {
    let plate = |size: [f32; 3], at: [f32; 3]| (cuboid(size), ripplet::Pose::at(at));
    let sides = [-0.101, 0.101].map(|out| {
        [plate([0.002, 0.3, 0.204], [out, 0.15, 0.0]), plate([0.204, 0.3, 0.002], [0.0, 0.15, out])]
    });
    let parts = [&sides.concat()[..], &[plate([0.204, 0.002, 0.204], [0.0, -0.001, 0.0])]].concat();
    let mut world = new_world();
    let cup = world.add_body(Body::kinematic(Shape::compound(parts).unwrap())).unwrap();
    let water = add_water(&mut world, 0.02, &pool(0.2, 0.16));
    world.set_velocity(cup, Vec3::ZERO, [0.0, 0.0, 0.1]).unwrap();
    run(&mut world, 2.0);
    let (water, pose) = (world.fluid(water).unwrap(), world.body(cup).unwrap().pose());
    assert_below("top speed", largest(water.particles().map(|own| own.velocity.length())), 0.15);
    assert_near("height of the centre", pose.to_local(water.center_of_mass()).y, 0.08, 0.005);
    assert_eq!(
        water.volume_in(
            &cuboid([0.2, 0.3, 0.2]),
            ripplet::Pose { position: pose.to_world(Vec3::Y * 0.15), ..pose }
        ),
        water.volume()
    );
}
