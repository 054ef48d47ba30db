//! Cloth from meshes, and in wind, under pressure and torn.

use crate::support::*;
use crate::surfaces::*;
use ripplet::{Air, Cloth, DeformableId, Event, Pins, Quat, Rope, Vec3, World, vec3};
use std::f32::consts::FRAC_PI_2;

fn strains(rest: &[Vec3], world: &World, id: DeformableId) -> Vec<f32> {
    let cloth = world.deformable(id).unwrap();
    let length = |points: &[Vec3], [a, b]: [u32; 2]| (points[a as usize] - points[b as usize]).length();
    let edges = cloth.triangles().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    edges.map(|edge| (length(cloth.positions(), edge) / length(rest, edge) - 1.0).abs()).collect()
}

fn fine_cloth(vertices: u32, seconds: f32) {
    let sheet = Cloth::grid([2.0, 2.0], [vertices - 1; 2]).area_density(0.15).stretch_stiffness(1e4);
    let mut world = new_world();
    let falling = world.add_cloth(sheet.clone()).unwrap();
    let rest = points(&world, falling).to_vec();
    run(&mut world, 1.0);
    assert_within_percent("fall", -world.deformable(falling).unwrap().center_of_mass().y, 0.5 * G, 2.0);
    assert_below("strain in free fall", largest(strains(&rest, &world, falling)), 1e-4);

    let mut world = new_world();
    let hanging = world.add_cloth(sheet.pin(Pins::Vertices((0..vertices).collect()))).unwrap();
    let readings = record(&mut world, seconds, |world| {
        let strains = strains(&rest, world, hanging);
        [mean(strains.iter().copied()), largest(strains), world.energy() as f32]
    });
    let worst = |reading: usize| largest(readings.iter().map(|readings| readings[reading]));
    let lowest = readings.iter().scan(0f32, |lowest, readings| {
        Some(readings[2] - std::mem::replace(lowest, -largest([-*lowest, -readings[2]])))
    });
    assert_below("mean strain", worst(0), 0.01);
    assert_below("worst strain", worst(1), 0.05);
    assert_below("rise of energy", largest(lowest), 0.01 * 0.6 * G * 2.0);
}

#[test]
fn light_fine_cloth_falls_and_swings_without_stretching_or_gaining_energy() {
    fine_cloth(50, 3.0);
}

#[test]
#[ignore = "slow: 10 s of 10,000 vertices"]
fn light_fine_cloth_does_so_for_ten_seconds_at_any_resolution() {
    fine_cloth(50, 10.0);
    fine_cloth(100, 10.0);
}

#[test]
fn a_sheet_and_a_rope_fall_through_air_at_their_terminal_speeds() {
    let mut world = new_world();
    world.set_air(Air::new(Vec3::ZERO)).unwrap();
    let sheet = world.add_cloth(Cloth::grid([1.0, 1.0], [8, 8]).aerodynamics(1.3, 0.5)).unwrap();
    let rope =
        world.add_rope(Rope::between([3.0, 0.0, 0.0], [4.0, 0.0, 0.0], 10).linear_density(0.01)).unwrap();
    run(&mut world, 2.0);
    // √(2·weight / ρ·C_d·A)
    let speed = |id| -world.deformable(id).unwrap().velocity().y;
    assert_within_percent("the sheet's", speed(sheet), (2.0 * 0.2 * G / (1.225 * 1.3)).sqrt(), 2.0);
    assert_within_percent("the rope's", speed(rope), (2.0 * 0.01 * G / (1.225 * 1.1 * 0.01)).sqrt(), 2.0);
}

#[test]
fn a_tilted_sheet_in_wind_feels_the_drag_and_the_lift_of_its_coefficients() {
    let mut world = weightless_world();
    world.set_air(Air::new([-10.0, 0.0, 0.0])).unwrap();
    let kite =
        Cloth::grid([1.0, 1.0], [4, 4]).rotation(Quat::from_axis_angle(Vec3::Z, 0.5)).aerodynamics(1.3, 0.7);
    let kite = world.add_cloth(kite.pin(Pins::Vertices((0..25).collect()))).unwrap();
    run(&mut world, 0.1);
    let (force, pressure, (sine, cosine)) =
        (world.deformable(kite).unwrap().pin_force(), 0.5 * 1.225 * 100.0, libm::sincosf(0.5));
    assert_within_percent("drag", -force.x, pressure * (1.3 * sine * sine + 0.02), 0.5);
    assert_within_percent("lift", force.y, pressure * 0.7 * sine * cosine, 0.5);
}

#[test]
fn a_balloon_swells_until_its_skin_holds_its_pressure() {
    for (pressure, ambient) in [(2000.0, 0.0), (20_000.0, 0.0), (5000.0, 101_325.0)] {
        let mut world = weightless_world();
        let (vertices, triangles) = ball(0.2, 3);
        let balloon = Cloth::mesh(&vertices, &triangles).stretch_stiffness(5000.0).damping(30.0);
        let balloon = world.add_cloth(balloon.pressure(pressure).ambient_pressure(ambient)).unwrap();
        let first = world.deformable(balloon).unwrap().volume();
        assert_eq!(points(&world, balloon).len(), 642);
        run(&mut world, 1.0);
        // Boyle's law gives p at the stretch s, and Laplace's asks that k·(s − 1)/s = p·r·s/2.
        let gas = |stretch: f32| (pressure + ambient) / (stretch * stretch * stretch) - ambient;
        let stretches = (0..50_000).map(|step| 1.0 + 1e-5 * step as f32);
        let stretch = stretches.take_while(|&s| 5000.0 * (s - 1.0) / s < gas(s) * 0.1 * s).last().unwrap();
        let balloon = world.deformable(balloon).unwrap();
        assert_within_percent("strain", libm::cbrtf(balloon.volume() / first) - 1.0, stretch - 1.0, 5.0);
        assert_within_percent("pressure", balloon.pressure(), gas(stretch), 5.0);
        assert_below("drift", balloon.velocity().length(), 1e-3);
        assert_below(
            "spin of its skin",
            largest(balloon.velocities().iter().map(|velocity| velocity.length())),
            0.01,
        );
    }
}

#[test]
fn a_hanging_sheet_tears_when_its_tension_passes_its_strength() {
    for cells in [10, 20] {
        let mut world = weightless_world();
        let sheet = Cloth::grid([1.0, 1.0], [cells; 2]).area_density(1.0).strength(50.0).drag(30.0);
        let sheet = sheet
            .rotation(Quat::from_axis_angle(Vec3::X, FRAC_PI_2))
            .pin(Pins::Vertices((0..=cells).collect()));
        let sheet = world.add_cloth(sheet).unwrap();
        let mut gravity = 30.0;
        while !world.events().iter().any(|event| matches!(event, Event::ClothTore { .. })) && gravity < 100.0
        {
            gravity += 0.25;
            world.set_gravity([0.0, -gravity, 0.0]).unwrap();
            world.step(DT).unwrap();
        }
        // The top row of edges carries all but half a cell of the sheet.
        assert_within_percent("tension", gravity * (1.0 - 0.5 / cells as f32), 50.0, 3.0);
        settle(&mut world, 60.0, 1.5);
        let sheet = world.deformable(sheet).unwrap();
        assert_below("height of what fell", sheet.center_of_mass().y, -1.0);
        assert_within_percent("mass", sheet.mass(), 1.0, 0.1);
    }
}

#[test]
fn a_fold_returns_to_its_rest_angle_even_from_the_other_side() {
    let mut world = weightless_world();
    let roof = [vec3(0.0, 0.0, -0.1), vec3(0.0, 0.0, 0.1), vec3(-0.1, -0.1, 0.0), vec3(0.1, -0.1, 0.0)];
    let fold = world
        .add_cloth(Cloth::mesh(&roof, &[[0, 1, 2], [1, 0, 3]]).bend_stiffness(1e-3).damping(20.0))
        .unwrap();
    let opened = [roof[0], roof[1], vec3(-0.139, 0.026, 0.0), vec3(0.139, 0.026, 0.0)];
    world.place_vertices(fold, &opened).unwrap();
    run(&mut world, 2.0);
    let volume = |at: &[Vec3]| (at[1] - at[0]).cross(at[2] - at[0]).dot(at[3] - at[0]);
    assert_within_percent("span", (points(&world, fold)[3] - points(&world, fold)[2]).length(), 0.2, 1.0);
    assert_within_percent("side", volume(points(&world, fold)), volume(&roof), 1.0);
}

#[test]
fn a_mesh_with_holes_slivers_and_stray_vertices_hangs_like_any_cloth() {
    let (mut vertices, mut triangles) = ball(0.2, 2);
    triangles.drain(100..110);
    let ([a, b, _], count) = (triangles[0], vertices.len() as u32);
    let middle = (vertices[a as usize] + vertices[b as usize]) * 0.5;
    vertices.extend([middle, middle + Vec3::X * 1e-6, vec3(1e5, 0.0, 0.0)]);
    triangles.extend([[a, b, count], [a, count + 1, b], [a, a, b], triangles[5]]);
    let mut world = new_world();
    let bag = Cloth::mesh(&vertices, &triangles).drag(5.0);
    let id = world.add_cloth(bag.clone().pin(Pins::Vertices(vec![600]))).unwrap();
    run(&mut world, 3.0);
    let hung = world.deformable(id).unwrap();
    assert!(hung.positions().contains(&vertices[600]));
    assert_within_percent("load on the pin", -hung.pin_force().y, hung.mass() * G, 3.0);
    assert_below("length", hung.bounds().size().y, 0.7);

    let message = |cloth: Cloth| World::new().add_cloth(cloth).unwrap_err().to_string();
    assert!(message(bag.clone().pressure(100.0)).contains("the edge from vertex"));
    assert!(
        message(bag.pin(Pins::Vertices(vec![count + 2]))).contains("vertex 962, which is in no triangle")
    );
    assert!(message(Cloth::mesh(&vertices[..5], &triangles)).contains("triangle 1 as [3, 4, 5]"));
    vertices[7].y = f32::NAN;
    assert!(message(Cloth::mesh(&vertices, &triangles)).contains("entry 7"));
}

#[test]
fn a_fine_skin_follows_a_coarse_cloth_round_a_bend() {
    let site = |at: u32| vec3((at % 41) as f32 / 40.0 - 0.5, 0.01, (at / 41) as f32 * 0.1);
    let (fine, strip): (Vec<Vec3>, Vec<[u32; 3]>) =
        ((0..82).map(site).collect(), (0..40).map(|at| [at, at + 41, at + 1]).collect());
    let mut world = weightless_world();
    let cloth = world.add_cloth(Cloth::grid([1.0, 0.4], [8, 4]).skin(&fine, &strip)).unwrap();
    let skin = world.deformable(cloth).unwrap().skin().0;
    assert_below(
        "error at rest",
        largest(skin.iter().zip(&fine).map(|(&now, &given)| (now - given).length())),
        1e-6,
    );
    let bend = |point: &Vec3| (libm::sincosf(point.x / 0.3), point.z);
    let bent: Vec<Vec3> =
        points(&world, cloth).iter().map(bend).map(|((x, y), z)| vec3(0.3 * x, 0.3 * y, z)).collect();
    world.place_vertices(cloth, &bent).unwrap();
    let skin = world.deformable(cloth).unwrap().skin().0;
    // The flat cells are up to 6.5 mm inside the cylinder.
    let errors = skin[5..36].iter().map(|point| (libm::hypotf(point.x, point.y) - 0.31).abs());
    assert_below("error on a cylinder", largest(errors), 0.001);
}
