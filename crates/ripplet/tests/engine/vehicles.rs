//! A car against the statics and kinematics of a car.

use crate::support::*;
use ripplet::*;

fn car() -> Vehicle {
    Vehicle::new(1500.0).wheelbase(2.6).track(1.6).center_of_mass([0.0, 0.5, 0.0]).friction(0.8)
}

fn on_road(vehicle: Vehicle, controls: Controls) -> (World, VehicleId, BodyId) {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let id = world.add_vehicle(vehicle).unwrap();
    world.drive(id, controls).unwrap();
    let body = world.vehicle(id).unwrap().body();
    (world, id, body)
}

fn pedals() -> Controls {
    Controls::default()
}

fn wheels(world: &World, id: VehicleId) -> [Wheel; 4] {
    world.vehicle(id).unwrap().wheels()
}

fn speed(world: &World, id: VehicleId) -> f32 {
    world.vehicle(id).unwrap().speed()
}

/// Holds a speed and a steering angle.
fn cruise(world: &mut World, id: VehicleId, wanted: f32, steering: f32, seconds: f32) {
    for _ in 0..(seconds / DT) as u32 {
        let throttle = (0.5 * (wanted - speed(world, id))).clamp(0.0, 1.0);
        world.drive(id, pedals().throttle(throttle).steering(steering)).unwrap();
        world.step(DT).unwrap();
    }
}

#[test]
fn a_braked_car_stays_on_a_slope() {
    for heading in [0.0_f32, 90.0] {
        let (mut world, slope) = (new_world(), Quat::from_axis_angle(Vec3::Z, -15_f32.to_radians()));
        world.set_sleeping(false);
        world.add_body(ground().rotation(slope)).unwrap();
        let id = world
            .add_vehicle(car().rotation(slope * Quat::from_axis_angle(Vec3::Y, heading.to_radians())))
            .unwrap();
        world.drive(id, pedals().brake(1.0)).unwrap();
        let body = world.vehicle(id).unwrap().body();
        run(&mut world, 2.0);
        let start = center(&world, body);
        assert_below(
            "drift",
            largest(record(&mut world, 60.0, |world| (center(world, body) - start).length())),
            0.005,
        );
    }
}

#[test]
fn locked_wheels_stop_it_as_friction_says() {
    for (rate, ground_friction, grip) in
        [(30.0, 0.5, 0.8), (60.0, 0.8, 0.8), (240.0, 0.5, 0.8), (60.0, 0.25, 0.4)]
    {
        let (mut world, id, body) = on_road(car().velocity([20.0, 0.0, 0.0]), pedals().brake(1.0));
        let (road, _) = world.bodies().next().unwrap();
        world.change_body(road, |road| road.friction(ground_friction)).unwrap();
        settle(&mut world, rate, 0.2);
        assert_eq!(wheels(&world, id).map(|wheel| wheel.spin), [0.0; 4]);
        settle(&mut world, rate, 8.0);
        assert_within_percent("distance", center(&world, body).x, 400.0 / (2.0 * grip * G), 2.0);
        assert_below("swerve", center(&world, body).z.abs(), 0.05);
        assert!(world.body(body).unwrap().is_sleeping());
    }
}

#[test]
fn the_turning_circle_follows_from_the_wheelbase_and_the_steering() {
    for (degrees, wheelbase, drive) in [
        (10.0_f32, 2.6, Drive::All),
        (35.0, 2.6, Drive::Front),
        (-25.0, 3.4, Drive::Rear),
        (35.0, 2.6, Drive::All),
    ] {
        let (mut world, id, body) = on_road(car().wheelbase(wheelbase).drive(drive), pedals());
        cruise(&mut world, id, 1.5, degrees / 35.0, 4.0);
        let rear = |world: &World| world.body(body).unwrap().pose().to_world(Vec3::X * (-0.5 * wheelbase));
        let [a, b, c] = [(); 3].map(|()| {
            cruise(&mut world, id, 1.5, degrees / 35.0, 4.0);
            rear(&world)
        });
        let radius = (b - a).length() * (c - b).length() * (c - a).length() / (2.0 * (b - a).cross(c - a).y);
        assert_within_percent(
            "radius of the rear axle",
            radius,
            wheelbase / libm::tanf(degrees.to_radians()),
            3.0,
        );
        let [left, right, ..] = wheels(&world, id).map(|wheel| 1.0 / libm::tanf(wheel.steering));
        assert_within_percent("Ackermann's difference of cotangents", right - left, 1.6 / wheelbase, 0.1);
    }
}

#[test]
fn braking_moves_weight_to_the_front_axle() {
    for (brake, height) in [(0.2, 0.5), (1.0, 0.5), (0.2, 0.8)] {
        let vehicle = car().center_of_mass([0.0, height, 0.0]).drag_area(0.0).velocity([30.0, 0.0, 0.0]);
        let (mut world, id, body) = on_road(vehicle, pedals().brake(brake));
        run(&mut world, 1.5);
        let before = velocity(&world, body).x;
        let loads = record(&mut world, 1.0, |world| wheels(world, id).map(|wheel| wheel.load));
        let shift = 1500.0 * (before - velocity(&world, body).x) * height / 2.6;
        assert_within_percent(
            "front",
            mean(loads.iter().map(|load| load[0] + load[1])) - 750.0 * G,
            shift,
            5.0,
        );
        assert_within_percent(
            "rear",
            750.0 * G - mean(loads.iter().map(|load| load[2] + load[3])),
            shift,
            5.0,
        );
    }
}

#[test]
fn cornering_moves_weight_outward_and_bars_resist_the_roll() {
    let roll = |bars: [f32; 2]| {
        let (mut world, id, body) =
            on_road(car().spring(30e3).anti_roll(bars).velocity([15.0, 0.0, 0.0]), pedals());
        cruise(&mut world, id, 15.0, 0.1, 6.0);
        let ([a, b, c, d], sideways) = (wheels(&world, id), speed(&world, id) * spin(&world, body).y);
        assert_within_percent(
            "shift",
            0.5 * (b.load + d.load - a.load - c.load),
            1500.0 * sideways * 0.5 / 1.6,
            5.0,
        );
        // The roll stiffness of an axle is (k + 2·bar)·track²/2.
        let stiffness = (30e3 + bars[0] + bars[1]) * 1.6 * 1.6;
        let roll = world.body(body).unwrap().pose().rotation.rotate(Vec3::Z).y;
        assert_within_percent("roll", -roll, 1500.0 * sideways * 0.5 / stiffness, 8.0);
        (b.load - a.load) / (d.load - c.load)
    };
    assert_within_percent("front shift over rear", roll([0.0; 2]), 1.0, 8.0);
    assert_within_percent("the same with a front bar", roll([30e3, 0.0]), 3.0, 8.0);
}

#[test]
fn one_friction_limit_holds_for_both_directions() {
    let (mut world, id, _) = on_road(car().velocity([25.0, 0.0, 0.0]), pedals().brake(0.3).steering(0.5));
    let shares = record(&mut world, 2.0, |world| {
        wheels(world, id).map(|wheel| wheel.traction.map(|force| force / (0.8 * wheel.load + 1e-3)))
    });
    assert_near(
        "most of the limit",
        largest(shares.iter().flatten().map(|&[x, y]| libm::hypotf(x, y))),
        1.0,
        1e-3,
    );
    assert!(shares.iter().flatten().any(|share| share[0].abs() > 0.5 && share[1].abs() > 0.5));
}

#[test]
fn the_suspension_bounces_as_its_springs_and_dampers_say() {
    let (mut world, _, body) = on_road(car().spring(30e3).damper(600.0).velocity([0.0, -0.3, 0.0]), pedals());
    let heights = record_at(&mut world, 1200.0, 2.5, |world| center(world, body).y - 0.5);
    let (frequency, decay) = ((30e3_f32 / 375.0).sqrt(), 600.0 / (2.0 * 375.0));
    let expected = std::f32::consts::TAU / (frequency * frequency - decay * decay).sqrt();
    assert_within_percent("period", period(&heights) / 20.0, expected, 1.0);
    let peak = |cycle: f32| largest(heights[(cycle * expected * 1200.0) as usize..].iter().copied());
    assert_within_percent("decay in a cycle", peak(1.0) / peak(0.0), libm::expf(-decay * expected), 3.0);
}

#[test]
fn the_engine_pulls_through_its_gears_on_the_driven_wheels() {
    for (drive, shares) in
        [(Drive::Front, [0.5, 0.5, 0.0, 0.0]), (Drive::Rear, [0.0, 0.0, 0.5, 0.5]), (Drive::All, [0.25; 4])]
    {
        let vehicle = car()
            .drive(drive)
            .torque_curve(&[[0.0, 100.0], [3000.0, 200.0], [6000.0, 100.0]])
            .gears(&[3.0, 1.0]);
        let vehicle = vehicle
            .differential_lock(0.0)
            .final_drive(4.0)
            .rolling_resistance(0.0)
            .drag_area(0.0)
            .velocity([20.0, 0.0, 0.0]);
        let (mut world, id, _) = on_road(vehicle, pedals().throttle(1.0).gear(2));
        run(&mut world, 1.0);
        let driven: f32 =
            wheels(&world, id).iter().zip(shares).map(|(wheel, share)| wheel.spin * share).sum();
        let rpm = driven * 4.0 * 60.0 / std::f32::consts::TAU;
        assert_within_percent("rpm", world.vehicle(id).unwrap().rpm(), rpm, 0.5);
        // What is missing spins up the wheels and the engine.
        let force = (100.0 + rpm / 30.0) * 4.0 / 0.33;
        (0..4).for_each(|wheel| {
            assert_near(
                "traction",
                wheels(&world, id)[wheel].traction[0],
                shares[wheel] * force,
                0.02 * force,
            )
        });
        run(&mut world, 60.0);
        assert_within_percent(
            "speed at the cut",
            speed(&world, id),
            6000.0 / 60.0 * std::f32::consts::TAU / 4.0 * 0.33,
            2.0,
        );
    }
}

#[test]
fn a_locking_differential_pulls_away_with_one_side_on_ice() {
    let distance = |lock: f32| {
        let mut world = new_world();
        for (z, friction) in [(-5.0, 0.0), (5.0, 0.5)] {
            world
                .add_body(Body::fixed(cuboid([99.0, 1.0, 10.0])).position([0.0, -0.5, z]).friction(friction))
                .unwrap();
        }
        let id = world.add_vehicle(car().differential_lock(lock)).unwrap();
        world.drive(id, pedals().throttle(0.5).gear(1)).unwrap();
        run(&mut world, 3.0);
        speed(&world, id)
    };
    assert_below("speed with an open one over that with a locked one", distance(0.0) / distance(1.0), 0.4);
}

#[test]
fn the_default_car_drives_well() {
    for (mass, drive) in [(1500.0, Drive::All), (150.0, Drive::Front), (15000.0, Drive::Rear)] {
        let (mut world, id, body) =
            on_road(Vehicle::new(mass).drive(drive).drag_area(mass / 2000.0), pedals().throttle(1.0));
        let start = record(&mut world, 15.0, |world| (speed(world, id), world.vehicle(id).unwrap().gear()));
        let to_100 = start.iter().position(|step| step.0 > 100.0 / 3.6).unwrap() as f32 * DT;
        assert_near("seconds to 100 km/h", to_100, 9.0, 3.0);
        assert!(
            start.is_sorted_by_key(|step| step.1) && start[899].1 >= 3 && center(&world, body).z.abs() < 0.1
        );

        // A keyboard's driver: full lock each way at speed. It neither spins nor rolls, and runs straight once let go.
        for (throttle, steering) in [(1.0, 1.0), (0.0, -1.0), (1.0, 0.2), (0.0, -0.2), (0.5, 0.0), (0.5, 0.0)]
        {
            world.drive(id, pedals().throttle(throttle).steering(steering)).unwrap();
            let poses = record(&mut world, 1.5, |world| {
                (world.body(body).unwrap().pose().rotation, velocity(world, body))
            });
            assert_below(
                "sine of the drift angle",
                largest(poses.iter().map(|(turn, v)| turn.rotate(Vec3::Z).dot(*v).abs() / v.length())),
                0.3,
            );
            assert_below("tilt", largest(poses.iter().map(|(turn, _)| turn.rotate(Vec3::Z).y.abs())), 0.1);
        }
        assert_below("yaw", spin(&world, body).y.abs(), 0.01);
        world.drive(id, pedals().brake(0.4)).unwrap();
        run(&mut world, 8.0);
        world.drive(id, pedals().throttle(-0.5)).unwrap();
        run(&mut world, 2.0);
        assert!(speed(&world, id) < -2.0 && world.vehicle(id).unwrap().gear() == -1);
    }
}

#[test]
fn it_takes_a_kerb_rough_ground_and_a_fall_without_being_thrown() {
    let mut random = fastrand::Rng::with_seed(1);
    let heights: Vec<f32> = (0..101 * 21).map(|_| 0.1 * random.f32()).collect();
    let kerb = Body::fixed(cuboid([200.0, 0.15, 20.0])).position([110.0, 0.075, 0.0]);
    let rough =
        Body::fixed(Shape::height_field(&heights, 101, [100.0, 20.0]).unwrap()).position([55.0, 0.0, 0.0]);
    for (obstacle, height) in [(Some(kerb), 0.0), (Some(rough), 0.0), (None, 2.0)] {
        let (mut world, id, body) =
            on_road(car().position([0.0, height, 0.0]).velocity([15.0, 0.0, 0.0]), pedals().throttle(0.2));
        obstacle.map(|obstacle| world.add_body(obstacle).unwrap());
        assert_below(
            "rise",
            largest(record(&mut world, 4.0, |world| velocity(world, body).y)),
            1.5 + 0.5 * height,
        );
        assert_near("speed", speed(&world, id), 15.0, 2.0);
    }
}

#[test]
fn it_rides_on_a_dynamic_deck_which_bears_it() {
    let mut world = new_world();
    let floor = world.add_body(ground().friction(0.0)).unwrap();
    let deck = world
        .add_body(Body::dynamic(cuboid([30.0, 0.2, 4.0])).mass(3000.0).position([0.0, 0.1, 0.0]))
        .unwrap();
    let id = world.add_vehicle(car().drag_area(0.0).position([0.0, 0.2, 0.0])).unwrap();
    world.drive(id, pedals().throttle(0.3)).unwrap();
    run(&mut world, 2.0);
    assert!(speed(&world, id) > 2.0);
    assert_within_percent("recoil", -2.0 * velocity(&world, deck).x, speed(&world, id), 0.5);
    assert_within_percent("weight", -world.body(floor).unwrap().force().y, 4500.0 * G, 1.0);
}

#[test]
fn a_sleeping_car_wakes_to_its_throttle_and_falls_when_its_ground_goes() {
    let (mut world, id, body) = on_road(car(), pedals());
    run(&mut world, 2.0);
    assert!(world.body(body).unwrap().is_sleeping());
    world.drive(id, pedals().throttle(1.0)).unwrap();
    run(&mut world, 0.2);
    assert!(speed(&world, id) > 0.5);
    world.drive(id, pedals().brake(1.0)).unwrap();
    run(&mut world, 4.0);
    assert!(world.body(body).unwrap().is_sleeping());
    let (road, _) = world.bodies().next().unwrap();
    world.remove_body(road).unwrap();
    run(&mut world, 0.5);
    assert_within_percent("fall", velocity(&world, body).y, -0.5 * G, 1.0);
}

#[test]
fn liquid_slows_it_and_it_lifts_a_curtain() {
    let travel = |is_wet: bool| {
        let (mut world, _, body) = on_road(car().velocity([5.0, 0.0, 0.0]), pedals().gear(0));
        let curtain =
            Cloth::grid([1.5; 2], [8; 2]).rotation(Quat::from_axis_angle(Vec3::Z, 90_f32.to_radians()));
        let curtain = world.add_cloth(curtain.position([2.5, 1.3, 0.0]).pin(layer(2.0, 3.0))).unwrap();
        if is_wet {
            add_water(&mut world, 0.15, &Fill::new(cuboid([1.5, 1.2, 2.4])).position([3.0, 0.6, 0.0]));
        }
        settle(&mut world, 60.0, 0.5);
        let chassis = world.body(body).unwrap();
        assert!(
            points(&world, curtain)
                .iter()
                .all(|&point| !chassis.shape().contains(chassis.pose().to_local(point)))
        );
        chassis.velocity().x
    };
    assert_below("speed in liquid over that without", travel(true) / travel(false), 0.8);
}

#[test]
fn bad_values_are_refused() {
    let (mut world, id, body) = on_road(car(), pedals());
    let bad = [
        ("mass", Vehicle::new(f32::NAN)),
        ("wheelbase", car().wheelbase(0.0)),
        ("center_of_mass", car().center_of_mass([2.0, 0.5, 0.0])),
        ("torque_curve", car().torque_curve(&[[1000.0, 1.0]])),
        ("gears", car().gears(&[1.0, 2.0])),
        ("gears", car().gears(&[])),
        ("shape", car().shape(Shape::plane(Vec3::Y).unwrap())),
    ];
    for (field, vehicle) in bad {
        assert_eq!(world.add_vehicle(vehicle).unwrap_err().field(), Some(field));
    }
    assert_eq!(world.drive(id, pedals().throttle(f32::NAN)).unwrap_err().field(), Some("throttle"));
    assert_eq!(world.drive(id, pedals().gear(6)).unwrap_err().field(), Some("gear"));
    world.change_body(body, |body| body.position([5.0, 0.0, 0.0])).unwrap();
    assert_eq!(center(&world, body), vec3(5.0, 0.5, 0.0));
    world.remove_vehicle(id).unwrap();
    assert!(world.body(body).is_err() && world.vehicle(id).is_err());
}

#[test]
fn a_toy_drives_too_and_a_braked_car_stays_on_a_turntable() {
    let (mut world, id, body) =
        on_road(Vehicle::new(2.0).wheelbase(0.26), pedals().throttle(1.0).steering(0.2));
    run(&mut world, 4.0);
    assert!(speed(&world, id) > 2.0 && world.body(body).unwrap().pose().rotation.rotate(Vec3::Y).y > 0.99);

    let mut world = new_world();
    world
        .add_body(
            Body::kinematic(cuboid([20.0, 1.0, 20.0]))
                .position([0.0, -0.5, 0.0])
                .angular_velocity([0.0, 0.5, 0.0]),
        )
        .unwrap();
    let id = world.add_vehicle(car().drag_area(0.0).position([4.0, 0.0, 0.0])).unwrap();
    world.drive(id, pedals().brake(1.0)).unwrap();
    let body = world.vehicle(id).unwrap().body();
    let radii = record(&mut world, 12.0, |world| Vec3 { y: 0.0, ..center(world, body) }.length());
    assert_near("creep in 10 s", radii[719] - radii[119], 0.0, 0.025);
}
