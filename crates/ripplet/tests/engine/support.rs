//! What the tests share.

use ripplet::{Body, BodyId, Fill, Fluid, FluidId, JointId, PressureSolver, Shape, Vec3, World};

pub const G: f32 = 9.81;
pub const DT: f32 = 1.0 / 60.0;

pub const SOLVERS: [PressureSolver; 3] =
    [PressureSolver::Dfsph, PressureSolver::Pbf, PressureSolver::Projection];

/// Tests already run side by side, and the thread count changes no result.
pub fn new_world() -> World {
    let mut world = World::new();
    if std::env::var_os("RUST_TEST_THREADS").is_none_or(|threads| threads != "1") {
        world.set_threads(1).unwrap();
    }
    world
}

pub fn world_with(solver: PressureSolver) -> World {
    let mut world = new_world();
    println!("{solver:?}");
    world.set_pressure_solver(solver);
    world
}

/// Replaces a world by what the bytes of its snapshot hold, in a world whose buffers are unused.
pub fn reload(world: &mut World) {
    let snapshot = ripplet::Snapshot::from_bytes(&world.save().to_bytes()).unwrap();
    assert!(snapshot.is_exact());
    *world = new_world();
    world.restore(&snapshot);
}

pub fn weightless_world() -> World {
    let mut world = new_world();
    world.set_gravity(Vec3::ZERO).unwrap();
    world
}

pub fn cuboid(size: [f32; 3]) -> Shape {
    Shape::cuboid(size).unwrap()
}

pub fn sphere(radius: f32) -> Shape {
    Shape::sphere(radius).unwrap()
}

pub fn ground() -> Body {
    Body::fixed(Shape::plane(Vec3::Y).unwrap())
}

/// A closed square tank, a metre tall, that stands on the origin.
pub fn add_tank(world: &mut World, width: f32) -> BodyId {
    let shell = cuboid([width, 1.0, width]).hollow().unwrap();
    world.add_body(Body::fixed(shell).position([0.0, 0.5, 0.0])).unwrap()
}

pub fn add_water(world: &mut World, spacing: f32, fill: &Fill) -> FluidId {
    let water = world.add_fluid(Fluid::new(spacing)).unwrap();
    world.fill(water, fill).unwrap();
    water
}

/// A cylinder of no thickness that stands on the origin, with or without its lid.
pub fn cup(radius: f32, height: f32, has_lid: bool) -> Shape {
    const SIDES: u32 = 48;
    let rim = |side: u32| libm::sincosf(std::f32::consts::TAU * side as f32 / SIDES as f32);
    let rings =
        (0..SIDES).map(rim).flat_map(|(x, z)| [0.0, height].map(|y| Vec3::from([radius * x, y, radius * z])));
    let vertices: Vec<Vec3> = rings.chain([Vec3::ZERO, Vec3::Y * height]).collect();
    let slice = |side: u32| {
        let [a, b] = [2 * side, 2 * ((side + 1) % SIDES)];
        [[a, b, a + 1], [b, b + 1, a + 1], [b, a, 2 * SIDES], [a + 1, b + 1, 2 * SIDES + 1]]
            .into_iter()
            .take(3 + usize::from(has_lid))
    };
    let shape = Shape::mesh(&vertices, &(0..SIDES).flat_map(slice).collect::<Vec<_>>()).unwrap();
    if has_lid { shape.hollow().unwrap() } else { shape }
}

pub fn pool(width: f32, depth: f32) -> Fill {
    Fill::new(cuboid([width, depth, width])).position([0.0, 0.5 * depth, 0.0])
}

/// Takes a reading after each step. Nothing may be frozen, capped or left unsolved.
#[track_caller]
pub fn record<T>(world: &mut World, seconds: f32, mut read: impl FnMut(&World) -> T) -> Vec<T> {
    let mut readings = Vec::new();
    for _ in 0..(seconds / DT).round() as u32 {
        world.step(DT).unwrap();
        world.sync().unwrap();
        assert_eq!(world.events(), [], "at {} s", world.time());
        readings.push(read(world));
    }
    readings
}

/// The same for a blow, which may crush the liquid for a moment.
#[track_caller]
pub fn record_blow<T>(world: &mut World, seconds: f32, mut read: impl FnMut(&World) -> T) -> Vec<T> {
    let readings = record_at(world, 60.0, seconds, |world| {
        assert!(
            world.events().iter().all(|event| matches!(event, ripplet::Event::LiquidCompressed { .. })),
            "{:?}",
            world.events()
        );
        read(world)
    });
    assert_eq!(world.events(), []);
    readings
}

#[track_caller]
pub fn run(world: &mut World, seconds: f32) {
    record(world, seconds, |_| ());
}

/// Takes a reading after each step, at any rate, and whatever happens.
pub fn record_at<T>(world: &mut World, rate: f32, seconds: f32, mut read: impl FnMut(&World) -> T) -> Vec<T> {
    let step = |_| {
        world.step(1.0 / rate).unwrap();
        world.sync().unwrap();
        read(world)
    };
    (0..(seconds * rate).round() as u32).map(step).collect()
}

pub fn center(world: &World, body: BodyId) -> Vec3 {
    world.body(body).unwrap().center_of_mass()
}

pub fn velocity(world: &World, body: BodyId) -> Vec3 {
    world.body(body).unwrap().velocity()
}

pub fn spin(world: &World, body: BodyId) -> Vec3 {
    world.body(body).unwrap().angular_velocity()
}

/// Something fixed for joints to hold on to, out of everything's way.
pub fn add_frame(world: &mut World) -> BodyId {
    world.add_body(Body::fixed(sphere(0.01)).position([0.0, 0.0, -50.0])).unwrap()
}

/// The distance between a joint's anchors.
pub fn gap(world: &World, joint: JointId) -> f32 {
    let [a, b] = world.joint(joint).unwrap().frames();
    (b.position - a.position).length()
}

/// The mean time between the downward crossings of zero in readings taken at every step.
pub fn period(readings: &[f32]) -> f32 {
    let crossings = readings.windows(2).enumerate().filter(|(_, x)| x[0] > 0.0 && x[1] <= 0.0);
    let times: Vec<f32> = crossings.map(|(step, x)| (step as f32 + x[0] / (x[0] - x[1])) * DT).collect();
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f32
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let values: Vec<f64> = values.into_iter().map(f64::from).collect();
    (values.iter().sum::<f64>() / values.len() as f64) as f32
}

/// NaN if any value is.
pub fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    values
        .into_iter()
        .reduce(|most, value| if value > most || value.is_nan() { value } else { most })
        .unwrap()
}

#[track_caller]
pub fn assert_near(what: &str, measured: f32, expected: f32, tolerance: f32) {
    println!("{what}: {measured}, expected {expected} ± {tolerance}");
    assert!((measured - expected).abs() <= tolerance, "{what} is {measured}, not {expected} ± {tolerance}");
}

#[track_caller]
pub fn assert_within_percent(what: &str, measured: f32, expected: f32, percent: f32) {
    assert_near(what, measured, expected, 0.01 * percent * expected.abs());
}

#[track_caller]
pub fn assert_below(what: &str, measured: f32, limit: f32) {
    println!("{what}: {measured}, limit {limit}");
    assert!(measured < limit, "{what} is {measured}, not below {limit}");
}

pub fn settle(world: &mut World, rate: f32, seconds: f32) {
    record_at(world, rate, seconds, |_| ());
}

pub fn points(world: &World, id: ripplet::DeformableId) -> &[Vec3] {
    world.deformable(id).unwrap().positions()
}

pub fn top_speed(world: &World, id: ripplet::DeformableId) -> f32 {
    largest(world.deformable(id).unwrap().velocities().iter().map(|velocity| velocity.length()))
}

/// A box of the world that holds everything between two heights.
pub fn layer(bottom: f32, top: f32) -> ripplet::Pins {
    ripplet::Pins::Within(ripplet::Aabb { min: [-1e3, bottom, -1e3].into(), max: [1e3, top, 1e3].into() })
}
