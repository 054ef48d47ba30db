//! Viscosity in Pa s, against the closed forms of slow flow.

use crate::support::*;
use ripplet::{Body, Emitter, Fill, Fluid, FluidId, Shape, Vec3, ViscosityModel, World, vec3};
use std::f32::consts::PI;

const SPACING: f32 = 0.00125;
const DEPTH: f32 = 0.01;
/// The weight of honey along a slope of 30°, in N/m³.
const PULL: f32 = 1400.0 * G * 0.5;

fn honey(viscosity: f32) -> Fluid {
    Fluid::new(SPACING).density(1400.0).viscosity(viscosity)
}

fn add_liquid(world: &mut World, fluid: Fluid, fill: Fill) -> FluidId {
    let id = world.add_fluid(fluid).unwrap();
    world.fill(id, &fill).unwrap();
    id
}

/// The mean speed of the middle of a film on a slope. A narrow one runs between walls that it slips along.
fn film(fluid: Fluid, floor: Body, width: f32, (rate, seconds): (f32, f32)) -> f32 {
    let mut world = new_world();
    world.set_gravity(vec3(0.5, -0.75f32.sqrt(), 0.0) * G).unwrap();
    world.add_body(floor).unwrap();
    for side in [-1.0, 1.0].into_iter().filter(|_| width < 0.02) {
        let wall =
            Body::fixed(Shape::plane(Vec3::Z * side).unwrap()).position(Vec3::Z * (-0.5 * width * side));
        world.add_body(wall.slip(true)).unwrap();
    }
    let id = add_liquid(
        &mut world,
        fluid,
        Fill::new(cuboid([0.12, DEPTH, width])).position([0.0, 0.5 * DEPTH, 0.0]),
    );
    record_at(&mut world, rate, seconds, |world| assert_eq!(world.events(), []));
    let middle = world
        .fluid(id)
        .unwrap()
        .particles()
        .filter(|own| own.position.x.abs() < 0.01 && own.position.z.abs() < 0.01);
    mean(middle.map(|own| own.velocity.x))
}

fn honey_on_a_slope(width: f32) {
    for viscosity in [14.0, 140.0] {
        let [speed, at_half_the_step] =
            [60.0, 120.0].map(|rate| film(honey(viscosity), ground(), width, (rate, 0.1)));
        assert_within_percent("speed", speed, PULL * DEPTH * DEPTH / (3.0 * viscosity), 10.0);
        assert_within_percent("speed at half the step", at_half_the_step, speed, 3.0);
    }
}

#[test]
fn honey_runs_down_a_gutter_at_nusselts_speed() {
    honey_on_a_slope(0.01);
}

#[test]
#[ignore = "slow: 49,000 particles"]
fn honey_runs_down_a_wide_slope_at_nusselts_speed() {
    honey_on_a_slope(0.08);
}

#[test]
fn xsph_gives_the_same_flow_and_a_wall_that_slips_gives_none() {
    let explicit = honey(14.0).viscosity_model(ViscosityModel::Xsph);
    assert_within_percent(
        "speed",
        film(explicit, ground(), 0.005, (60.0, 2.0 * DT)),
        PULL * DEPTH * DEPTH / 42.0,
        10.0,
    );
    assert_within_percent(
        "speed",
        film(honey(14.0), ground().slip(true), 0.005, (60.0, 0.05)),
        0.5 * G * 0.05,
        3.0,
    );
}

#[test]
fn a_thinning_film_runs_as_crosss_law_says() {
    let (at_rest, thinnest, time, exponent) = (60.0, 2.0, 2.0, 0.7);
    // The stress at the depth z is PULL·z, and the mean speed is ∫ rate·z dz / DEPTH.
    let rate_at = |stress: f32| {
        let viscosity =
            |rate: f32| thinnest + (at_rest - thinnest) / (1.0 + libm::powf(time * rate, exponent));
        (0..100).fold(0.0, |rate, _| stress / viscosity(rate))
    };
    let expected =
        mean((0..100).map(|layer| (layer as f32 + 0.5) * 0.01 * DEPTH).map(|z| rate_at(PULL * z) * z));
    let gain = expected / (PULL * DEPTH * DEPTH / (3.0 * at_rest));
    assert!(gain > 1.8);
    let [plain, thinning] = [honey(at_rest), honey(at_rest).shear_thinning(thinnest, time, exponent)]
        .map(|fluid| film(fluid, ground(), 0.01, (60.0, 0.05)));
    assert_within_percent("speed over that without thinning", thinning / plain, gain, 5.0);
}

#[test]
fn a_spinning_blob_keeps_its_spin_unless_its_viscosity_is_xsph() {
    /// Sets it spinning in the first step.
    struct Stir;
    impl ripplet::LiquidStage for Stir {
        fn accelerate(&self, particles: &ripplet::LiquidParticles<'_>, accelerations: &mut [Vec3]) {
            accelerations
                .iter_mut()
                .zip(particles.positions())
                .for_each(|(own, at)| *own += Vec3::Y.cross(*at) * 60.0);
        }
    }
    let kept = [ViscosityModel::Implicit, ViscosityModel::Xsph].map(|model| {
        let mut world = weightless_world();
        let id = add_liquid(
            &mut world,
            Fluid::new(0.01).viscosity(20.0).viscosity_model(model),
            Fill::new(sphere(0.06)),
        );
        let spin = |world: &World| {
            world.fluid(id).unwrap().particles().map(|own| own.position.cross(own.velocity).y).sum::<f32>()
        };
        world.add_liquid_stage(Stir);
        run(&mut world, DT);
        world.clear_liquid_stages();
        let first = spin(&world);
        run(&mut world, 0.5);
        spin(&world) / first
    });
    assert_within_percent("angular momentum", kept[0], 1.0, 1.0);
    assert_below("angular momentum with XSPH", kept[1], 0.1);
}

#[test]
fn a_block_slumps_by_troutons_viscosity_and_keeps_its_volume() {
    for solver in SOLVERS {
        let mut world = world_with(solver);
        world.add_body(ground().slip(true)).unwrap();
        let (height, viscosity) = (0.16, 2000.0);
        let block = Fill::new(cuboid([0.1, height, 0.1])).position([0.0, 0.5 * height, 0.0]);
        let id = add_liquid(&mut world, Fluid::new(0.01).viscosity(viscosity), block);
        run(&mut world, 0.1);
        let spread = |world: &World| {
            let particles = || world.fluid(id).unwrap().particles().map(|own| own.position);
            [mean(particles().map(|at| at.y)), mean(particles().map(|at| at.x * at.x + at.z * at.z))]
        };
        let before = spread(&world);
        run(&mut world, 0.2);
        let after = spread(&world);
        // A slice at the depth z shortens at ρ·g·z/3μ, and gains that much area.
        let strain = 0.2 * 1000.0 * G * height / (3.0 * viscosity);
        assert_within_percent("fall of the centre", 1.0 - after[0] / before[0], strain * 2.0 / 3.0, 10.0);
        assert_within_percent("growth in area", after[1] / before[1] - 1.0, strain / 2.0, 10.0);
    }
}

#[test]
fn a_light_plate_slides_on_a_film_at_couettes_speed_and_drags_the_floor() {
    let mut world = weightless_world();
    let floor = world.add_body(ground()).unwrap();
    let plate = Body::dynamic(cuboid([0.4, 0.01, 0.4])).mass(0.1).position([0.0, 0.045, 0.0]);
    let plate = world.add_body(plate.lock_rotation([true; 3]).lock_translation([false, true, true])).unwrap();
    add_liquid(&mut world, Fluid::new(0.01).viscosity(50.0), pool(0.3, 0.04));
    for _ in 0..30 {
        world.apply_force(plate, Vec3::X).unwrap();
        run(&mut world, DT);
    }
    // Its free ends carry no shear, which takes about half a depth off its length.
    assert_within_percent("speed", velocity(&world, plate).x, 0.04 / (50.0 * 0.3 * 0.28), 10.0);
    assert_within_percent("force on the floor", world.body(floor).unwrap().force().x, 1.0, 3.0);
}

#[test]
fn a_ball_sinks_through_thick_honey_at_stokess_speed() {
    let mut world = new_world();
    let (radius, vessel, viscosity) = (0.04, 0.12, 200.0);
    world.add_body(Body::fixed(sphere(vessel).hollow().unwrap())).unwrap();
    let ball =
        world.add_body(Body::dynamic(sphere(radius)).density(3000.0).lock_translation([true; 3])).unwrap();
    // A fill leaves a gap along curved walls, so a tap tops the vessel up.
    let liquid = add_liquid(&mut world, Fluid::new(0.01), Fill::new(sphere(vessel)));
    let tap = world.add_emitter(Emitter::disc(liquid, 0.03).position([0.0, 0.11, 0.0]).speed(0.5)).unwrap();
    let room = 4.0 / 3.0 * PI * (vessel * vessel * vessel - radius * radius * radius);
    let lacking = 0.99 * room - world.fluid(liquid).unwrap().volume();
    run(&mut world, lacking / (PI * 0.03 * 0.03 * 0.5));
    world.remove_emitter(tap).unwrap();
    world.change_fluid(liquid, |liquid| liquid.viscosity(viscosity)).unwrap();
    settle(&mut world, 60.0, 0.05);
    world.change_body(ball, |ball| ball.lock_translation([false; 3])).unwrap();
    let speeds = record(&mut world, 0.3, |world| -velocity(world, ball).y);

    // The wall's factor for concentric spheres is from Haberman and Sayre (1958).
    let [x, x3, x5] = [1.0, 3.0, 5.0].map(|power| libm::powf(radius / vessel, power));
    let wall = (1.0 - x5) / (1.0 - 2.25 * x + 2.5 * x3 - 2.25 * x5 + x * x5);
    let expected = 2.0 * 2000.0 * G * radius * radius / (9.0 * viscosity * wall);
    assert_within_percent("speed", mean(speeds[9..].iter().copied()), expected, 20.0);
}

#[test]
fn a_heavy_plate_squeezes_thick_honey_out_without_a_bounce() {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let plate = world
        .add_body(Body::dynamic(cuboid([0.2, 0.02, 0.2])).density(8000.0).position([0.0, 0.07, 0.0]))
        .unwrap();
    add_liquid(&mut world, Fluid::new(0.01).viscosity(2000.0), pool(0.16, 0.06));
    let falls = record(&mut world, 0.5, |world| -velocity(world, plate).y);

    // A block between bonded plates has the modulus 3μ·(1 + 2·S²), with S its loaded area over its free one (Gent and Lindley 1959).
    let (stress, shape) = ((6.4 + 0.5 * 1.536) * G / 0.0256, 0.16 / (4.0 * 0.06));
    let expected = 0.06 * stress / (3.0 * 2000.0 * (1.0 + 2.0 * shape * shape));
    assert_within_percent("first speed", mean(falls[3..9].iter().copied()), expected, 20.0);
    assert_below(
        "rise in speed in a step",
        largest(falls[3..].windows(2).map(|pair| pair[1] - pair[0])),
        0.05 * expected,
    );
}

#[test]
fn bad_materials_are_refused_by_field() {
    let mut world = new_world();
    let refused = [
        (honey(1.0).surface_tension(-0.1), "surface_tension"),
        (honey(1.0).shear_thinning(2.0, 1.0, 0.5), "thinnest"),
        (honey(1.0).shear_thinning(0.1, f32::NAN, 0.5), "time"),
        (honey(1.0).shear_thinning(0.1, 1.0, 2.0), "exponent"),
        (honey(1.0).shear_thinning(0.1, 1.0, 0.5).viscosity_model(ViscosityModel::Xsph), "viscosity_model"),
    ];
    for (fluid, field) in refused {
        assert_eq!(world.add_fluid(fluid).unwrap_err().field(), Some(field));
    }
    assert_eq!(world.add_body(ground().contact_angle(181.0)).unwrap_err().field(), Some("contact_angle"));
}
