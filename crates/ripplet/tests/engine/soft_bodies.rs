//! Soft bodies against elasticity, and after abuse.

use crate::support::*;
use crate::surfaces::*;
use ripplet::{Aabb, Body, Cloth, DeformableId, Pins, Quat, Shape, SoftBody, SoftModel, Vec3, World, vec3};

/// 0.5 m long, and hung by its top face.
fn bar(cell: f32) -> SoftBody {
    let bar = SoftBody::new(cuboid([0.1, 0.5, 0.1])).cell(cell).youngs_modulus(1e6).poissons_ratio(0.0);
    bar.position([0.0, -0.25, 0.0]).pin(layer(-1e-4, 1.0)).drag(100.0)
}

/// How far the bar's lowest face has gone down.
fn extension(world: &World, bar: DeformableId) -> f32 {
    mean(points(world, bar).iter().filter(|point| point.y < -0.495).map(|point| -0.5 - point.y))
}

fn inverted_cells(world: &World, body: DeformableId) -> usize {
    let volumes = world.deformable(body).unwrap().tetrahedra().iter().map(|corners| {
        let [a, b, c, d] = corners.map(|vertex| points(world, body)[vertex as usize]);
        (b - a).cross(c - a).dot(d - a)
    });
    volumes.filter(|volume| !(0.0..1.0).contains(volume)).count()
}

#[test]
fn a_hanging_bar_stretches_by_its_modulus_whatever_the_cells_the_step_and_the_effort() {
    for (cell, rate, effort) in [0.05, 0.025].into_iter().flat_map(|cell| {
        [30.0, 60.0, 240.0].into_iter().flat_map(move |rate| [(cell, rate, 1.0), (cell, rate, 4.0)])
    }) {
        let mut world = new_world();
        let bar = world.add_soft_body(bar(cell).effort(effort)).unwrap();
        settle(&mut world, rate, 0.4);
        // ρ·g·L² / 2E
        assert_within_percent("extension", extension(&world, bar), 1000.0 * G * 0.25 / 2e6, 5.0);
        assert_within_percent(
            "load on the pins",
            -world.deformable(bar).unwrap().pin_force().y,
            5.0 * G,
            1.0,
        );
    }
}

#[test]
fn a_stretched_bar_narrows_by_poissons_ratio() {
    let mut world = new_world();
    let bar = world.add_soft_body(bar(0.025).poissons_ratio(0.4)).unwrap();
    run(&mut world, 0.5);
    let sides =
        points(&world, bar).iter().filter(|point| (point.y + 0.25).abs() < 0.03 && point.x.abs() > 0.045);
    assert_within_percent(
        "narrowing",
        mean(sides.map(|point| 1.0 - point.x.abs() / 0.05)),
        0.4 * 1000.0 * G * 0.25 / 1e6,
        5.0,
    );
}

#[test]
fn a_soft_cantilever_sags_as_beam_theory_says() {
    let mut world = new_world();
    let beam = SoftBody::new(cuboid([0.3, 0.05, 0.02]))
        .cell(0.01)
        .youngs_modulus(4e6)
        .poissons_ratio(0.0)
        .drag(60.0);
    let wall = Pins::Within(Aabb { min: Vec3::splat(-1.0), max: vec3(-0.149, 1.0, 1.0) });
    let beam = world.add_soft_body(beam.pin(wall)).unwrap();
    run(&mut world, 0.5);
    let sag = mean(points(&world, beam).iter().filter(|point| point.x > 0.146).map(|point| -point.y));
    // w·L⁴ / 8EI, for w = ρ·g·b·t and I = b·t³/12.
    assert_within_percent("sag", sag, 1.5 * 1000.0 * G * 0.0081 / (4e6 * 0.0025), 10.0);
}

#[test]
fn a_bar_stays_stretched_only_if_its_stress_passed_the_yield_stress() {
    for (share, yields) in [(0.9, false), (1.1, true)] {
        let mut world = weightless_world();
        let bar = world.add_soft_body(bar(0.05).yield_stress(1e4).self_collision(false)).unwrap();
        // The end face is eight equal triangles, and an even traction gives each of their corners an equal share.
        let faces = world.deformable(bar).unwrap().triangles().iter();
        let end: Vec<u32> = faces
            .filter(|face| face.iter().all(|&at| points(&world, bar)[at as usize].y < -0.499))
            .flatten()
            .copied()
            .collect();
        let dt = 1.0 / 2400.0;
        for step in 0..2400 {
            let force = share * 1e4 * 0.01 * (step.min(1200) as f32 / 1200.0);
            end.iter()
                .for_each(|&vertex| world.push_vertex(bar, vertex, Vec3::Y * (-force / 24.0 * dt)).unwrap());
            world.step(dt).unwrap();
        }
        run(&mut world, 0.5);
        let set = -0.5 - world.deformable(bar).unwrap().bounds().min.y;

        // At the yield stress it is stretched by 5 mm.
        assert!(
            if yields { set > 0.005 } else { set.abs() < 0.00025 },
            "{set} m at {share} of the yield stress"
        );
        assert_within_percent("volume", world.deformable(bar).unwrap().volume(), 0.005, 1.0);
    }
}

fn imported_cube(world: &mut World, height: f32) -> DeformableId {
    world.add_body(ground()).unwrap();
    let (vertices, triangles) = seamed_cube(0.3);
    let cube = SoftBody::new(Shape::mesh(&vertices, &triangles).unwrap()).skin(&vertices, &triangles);
    world
        .add_soft_body(
            cube.youngs_modulus(1e5)
                .poissons_ratio(0.45)
                .damping(10.0)
                .drag(1.0)
                .position([0.0, height, 0.0]),
        )
        .unwrap()
}

fn check_whole(world: &World, id: DeformableId) {
    let (cube, given) = (world.deformable(id).unwrap(), seamed_cube(0.3).0);
    let skin = cube.skin().0;
    let seams = (0..24).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| given[a] == given[b]);
    assert_below("seam", largest(seams.map(|(a, b)| (skin[a] - skin[b]).length())), 1e-4);
    assert_within_percent("volume", cube.volume(), 0.027, 2.0);
    assert_within_percent("height", cube.bounds().size().y, 0.3, 3.0);
    assert_eq!(inverted_cells(world, id), 0);
    assert_below("speed", top_speed(world, id), 0.01);
}

#[test]
fn an_imported_cube_is_whole_after_a_drop() {
    let mut world = new_world();
    let cube = imported_cube(&mut world, 1.15);
    run(&mut world, 4.0);
    check_whole(&world, cube);
}

#[test]
fn an_imported_cube_is_whole_after_a_press_to_a_third_of_its_height() {
    let mut world = new_world();
    let cube = imported_cube(&mut world, 0.151);
    let press = world.add_body(Body::kinematic(cuboid([1.0, 0.2, 1.0])).position([0.0, 0.402, 0.0])).unwrap();
    for (speed, seconds) in [(-0.212, 1.0), (0.0, 1.0), (5.0, 0.2), (0.0, 4.0)] {
        world.change_body(press, |press| press.velocity([0.0, speed, 0.0])).unwrap();
        run(&mut world, seconds);
        if seconds == 1.0 {
            assert_near("pressed height", world.deformable(cube).unwrap().bounds().size().y, 0.09, 0.003);
        }
    }
    check_whole(&world, cube);
}

#[test]
fn a_body_recovers_from_being_flattened_mirrored_or_scrambled() {
    let mut random = fastrand::Rng::with_seed(5);
    for (abuse, ratio) in (0..3).flat_map(|abuse| [(abuse, 0.0), (abuse, 0.45)]) {
        let mut world = weightless_world();
        let cube = SoftBody::new(cuboid([0.2; 3]))
            .cell(0.05)
            .poissons_ratio(ratio)
            .damping(20.0)
            .self_collision(false);
        let cube = world.add_soft_body(cube).unwrap();
        let spoil = |&point: &Vec3| match abuse {
            0 => point.scale(vec3(1.0, 0.0, 1.0)),
            1 => point.scale(vec3(1.0, -0.8, 1.0)),
            _ => Vec3::from([(); 3].map(|()| 0.2 * random.f32())),
        };
        let spoilt: Vec<Vec3> = points(&world, cube).iter().map(spoil).collect();
        world.place_vertices(cube, &spoilt).unwrap();
        assert!(abuse == 0 || inverted_cells(&world, cube) > 100);
        run(&mut world, 2.0);
        assert_eq!(inverted_cells(&world, cube), 0, "after abuse {abuse} at a ratio of {ratio}");
        assert_within_percent("volume", world.deformable(cube).unwrap().volume(), 0.008, 1.0);
    }
}

#[test]
fn clay_and_limp_jelly_that_land_on_a_corner_throw_no_vertex_out() {
    for (modulus, yield_stress) in [(2e5, 5e3), (2e3, f32::INFINITY)] {
        let mut world = new_world();
        world.add_body(ground()).unwrap();
        let cube = SoftBody::new(cuboid([0.2; 3])).youngs_modulus(modulus).yield_stress(yield_stress);
        let cube = world
            .add_soft_body(
                cube.rotation(Quat::from_axis_angle(vec3(1.0, 0.0, 1.0), 0.52)).position([0.0, 0.5, 0.0]),
            )
            .unwrap();
        let first = world.energy() as f32;
        let readings = record(&mut world, 1.0, |world| {
            (world.energy() as f32, world.deformable(cube).unwrap().bounds().size().max_element())
        });
        assert_below("energy", largest(readings.iter().map(|reading| reading.0)), 1.01 * first);
        assert_below("size", largest(readings.iter().map(|reading| reading.1)), 0.5);
    }
}

#[test]
fn a_matched_shape_lands_sinks_about_as_an_elastic_one_and_keeps_its_form() {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let cube = SoftBody::new(cuboid([0.3; 3])).model(SoftModel::ShapeMatching).drag(3.0);
    let cube = world
        .add_soft_body(
            cube.position([0.0, 0.8, 0.0]).rotation(Quat::from_axis_angle(vec3(1.0, 0.0, 0.4), 0.5)),
        )
        .unwrap();
    run(&mut world, 4.0);
    let cube = world.deformable(cube).unwrap();
    assert_within_percent("mass", cube.mass(), 27.0, 0.01);
    // An elastic cube's centre sinks by ρ·g·L²/3E, and its vertices keep 1 mm off the ground.
    assert_within_percent("sinking", 0.151 - cube.center_of_mass().y, 1000.0 * G * 0.09 / 3e5, 20.0);
}

#[test]
fn damping_stills_a_wobble_and_leaves_flight_and_spin_alone() {
    for model in [SoftModel::NeoHookean, SoftModel::ShapeMatching] {
        let [free, damped] = [0.0, 30.0].map(|damping| {
            let mut world = weightless_world();
            let jelly =
                SoftBody::new(cuboid([0.3; 3])).cell(0.1).youngs_modulus(3e3).model(model).damping(damping);
            let id = world
                .add_soft_body(jelly.velocity([3.0, 1.0, 0.0]).angular_velocity([0.0, 1.0, 0.0]))
                .unwrap();
            let corners = [-1.0, 1.0]
                .map(|sign| (world.deformable(id).unwrap().nearest_vertex(Vec3::splat(sign)), sign));
            corners
                .into_iter()
                .for_each(|(vertex, sign)| world.push_vertex(id, vertex, Vec3::splat(0.1 * sign)).unwrap());
            run(&mut world, 0.5);
            let jelly = world.deformable(id).unwrap();
            assert_below("change of velocity", (jelly.velocity() - vec3(3.0, 1.0, 0.0)).length(), 1e-3);
            let (arms, moves) = (
                jelly.positions().iter().map(|&at| at - jelly.center_of_mass()),
                jelly.velocities().iter().map(|&v| v - jelly.velocity()),
            );
            largest(arms.zip(moves).map(|(arm, velocity)| (velocity - Vec3::Y.cross(arm)).length()))
        });
        // A corner goes round at 0.21 m/s.
        assert_below("wobble, and loss of spin", damped, 0.004);
        assert!(free > 3.0 * damped, "it wobbles at {free} m/s undamped");
    }
}

#[test]
fn a_free_body_and_a_free_cloth_keep_their_spin() {
    let cube = SoftBody::new(cuboid([0.2; 3])).cell(0.07).angular_velocity([0.0, 10.0, 0.0]).damping(10.0);
    let mut world = weightless_world();
    world.add_soft_body(cube.clone()).unwrap();
    world.add_soft_body(cube.clone().youngs_modulus(1e10).position(Vec3::X * 2.0)).unwrap();
    world.add_soft_body(cube.model(SoftModel::ShapeMatching).position(Vec3::X * 4.0)).unwrap();
    world
        .add_cloth(
            Cloth::grid([0.5; 2], [8, 8])
                .angular_velocity([0.0, 10.0, 0.0])
                .damping(10.0)
                .position(Vec3::X * 6.0),
        )
        .unwrap();
    let first: Vec<f32> = world.deformables().map(|(id, _)| top_speed(&world, id)).collect();
    run(&mut world, 3.0);
    for ((id, _), first) in world.deformables().zip(first) {
        assert_within_percent("speed of a corner", top_speed(&world, id), first, 2.0);
    }
}

#[test]
fn a_beam_as_stiff_as_plastic_wood_or_steel_stays_where_it_is() {
    for modulus in [3e9, 1e10, 2e11] {
        let mut world = new_world();
        let wall = Pins::Within(Aabb { min: Vec3::splat(-1.0), max: vec3(-0.499, 1.0, 1.0) });
        let beam = SoftBody::new(cuboid([1.0, 0.1, 0.1])).cell(0.05).youngs_modulus(modulus).pin(wall);
        let beam = world.add_soft_body(beam).unwrap();
        let readings = record(&mut world, 2.0, |world| {
            (world.deformable(beam).unwrap().bounds().size().y, top_speed(world, beam))
        });
        assert_below("depth and sag", largest(readings.iter().map(|reading| reading.0)), 0.105);
        assert_below("speed", largest(readings.iter().map(|reading| reading.1)), (2.0 * G * 0.005f32).sqrt());
    }
}

#[test]
fn a_soft_block_floats_at_its_density_and_water_stays_out_of_it() {
    let mut world = new_world();
    add_tank(&mut world, 0.5);
    let block = SoftBody::new(cuboid([0.3, 0.1, 0.3])).cell(0.05).density(500.0).position([0.0, 0.18, 0.0]);
    let block = world.add_soft_body(block).unwrap();
    let water = add_water(&mut world, 0.025, &pool(0.5, 0.2));
    run(&mut world, 3.0);
    let level = |world: &World| {
        mean(
            [[0.22, 0.22], [-0.22, 0.22], [0.22, -0.22], [-0.22, -0.22]]
                .map(|[x, z]| world.fluid(water).unwrap().height_at([x, 0.1, z]).unwrap()),
        )
    };
    let draft = mean(record(&mut world, 1.0, |world| {
        level(world) - world.deformable(block).unwrap().center_of_mass().y + 0.05
    }));
    assert_near("draft", draft, 0.05, 0.0125);
    let block = world.deformable(block).unwrap();
    let solid = Shape::mesh(block.positions(), block.triangles()).unwrap();
    assert!(!world.particle_positions().iter().any(|&point| solid.contains(point)));
}
