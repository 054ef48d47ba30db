//! Snapshots as bytes: what they keep, and what becomes of bytes that are not as they were written.

use crate::support::*;
use fastrand::Rng;
use ripplet::geometry::Field;
use ripplet::*;
use xxhash_rust::xxh3::xxh3_64;

/// A signature and a version. Each part then has a length and a checksum.
const HEADER: usize = 16;

/// Unlike `run`, it allows events.
fn advance(world: &mut World, seconds: f32) {
    (0..(seconds / DT).round() as u32).for_each(|_| world.step(DT).unwrap());
}

fn add_every_shape(world: &mut World) -> Result<Vec<BodyId>, Error> {
    let corners = [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::splat(0.7), Vec3::splat(0.1)].map(|corner| corner * 0.1);
    let askew = Pose { position: Vec3::X * 0.1, rotation: Quat::from_axis_angle(vec3(1.0, 2.0, 3.0), 1.0) };
    let shapes = [
        cuboid([0.1; 3]),
        sphere(0.05),
        Shape::capsule(0.03, 0.1)?,
        Shape::cylinder(0.05, 0.1)?.hollow()?,
        Shape::convex_hull(&corners)?,
        Shape::mesh(&corners, &[[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])?,
        Shape::compound([(sphere(0.04), Pose::IDENTITY), (cuboid([0.05; 3]), askew)])?,
        Shape::field(&Field::new(&sphere(0.06), Pose::IDENTITY)?, 0.05)?,
    ];
    world.add_body(Body::fixed(Shape::plane([0.0, 3.0, 0.01])?))?;
    world.add_body(
        Body::fixed(Shape::height_field(&[0.0, 0.02, 0.03, 0.0], 2, [1.0; 2])?).position(Vec3::X),
    )?;
    let body = |(shape, index): (Shape, u8)| {
        world.add_body(Body::dynamic(shape).mass(1.0).report_contacts(true).position([
            0.3 * f32::from(index),
            0.08,
            0.0,
        ]))
    };
    shapes.into_iter().zip(0..).map(body).collect()
}

/// A little of everything, some time after its start: a box asleep, a cloth torn, a block dented.
fn sampler() -> Result<World, Error> {
    let mut world = new_world();
    world.set_air(Air::new(Vec3::X))?;
    let bodies = add_every_shape(&mut world)?;
    world
        .add_joint(Joint::hinge(bodies[1], bodies[2], [0.45, 0.08, 0.0], Vec3::Z).velocity_motor(1.0, 5.0))?;
    world.add_trigger(Trigger::new(sphere(0.3)).attached_to(bodies[1]))?;
    let rope = world.add_rope(Rope::between([1.2, 0.1, 0.0], [1.2, 0.3, 0.4], 4))?;
    world.attach(rope, 0, Anchor::Clamp(bodies[4]))?;
    let cloth = Cloth::grid([0.4; 2], [3, 3]).position([0.0, 0.5, 2.0]).pin(Pins::Corners);
    let cloth = world.add_cloth(cloth.area_density(5.0).strength(10.0))?;
    world.limit_distances(cloth, &[0.3; 16])?;
    let block = SoftBody::new(cuboid([0.2; 3])).cell(0.2);
    world.add_soft_body(block.clone().yield_stress(500.0).position([1.0, 0.3, 2.0]))?;
    world.add_soft_body(block.model(SoftModel::ShapeMatching).position([2.0, 0.3, 2.0]))?;
    let syrup = world.add_fluid(Fluid::new(0.05).viscosity(20.0))?;
    world.add_emitter(Emitter::disc(syrup, 0.05).speed(0.5).position([0.0, 0.3, -2.0]))?;
    world.add_drain(Drain::inside(sphere(0.05)).position([0.0, 0.0, -2.0]))?;
    let walker = world.add_character(Character::new(0.5, 0.1).position([5.0, 0.0, 0.0]))?;
    world.walk(walker, [0.0, 0.0, 0.5])?;
    let car =
        world.add_vehicle(Vehicle::new(100.0).center_of_mass([0.0, 0.25, 0.0]).position([9.0, 0.0, 0.0]))?;
    world.drive(car, Controls::default().throttle(0.3).steering(0.5))?;
    let post = world.add_body(Body::fixed(cuboid([0.4, 0.2, 0.2])).position([5.0, 0.1, -3.0]))?;
    let post = world.add_fracture(Fracture::new(post, Chunks::new(&cuboid([0.4, 0.2, 0.2]), &[2, 2], 0)?))?;
    world.cut(post, |_, center| center.x > 5.0)?;
    advance(&mut world, 1.0);
    world.remove_body(bodies[7])?;
    assert!(world.body(bodies[0])?.is_sleeping() && points(&world, cloth).len() > 16);
    Ok(world)
}

fn sampler_bytes() -> Vec<u8> {
    sampler().unwrap().save().to_bytes()
}

fn open(bytes: &[u8]) -> Result<(World, bool), Error> {
    let (mut world, snapshot) = (new_world(), Snapshot::from_bytes(bytes)?);
    world.restore(&snapshot);
    Ok((world, snapshot.is_exact()))
}

fn parts(bytes: &[u8]) -> [Vec<u8>; 2] {
    let length = u64::from_le_bytes(bytes[HEADER..HEADER + 8].try_into().unwrap()) as usize;
    [bytes[HEADER + 16..][..length].to_vec(), bytes[HEADER + 32 + length..].to_vec()]
}

/// A file like `bytes` with other parts, and the right checksums for them.
fn sealed(bytes: &[u8], parts: &[Vec<u8>; 2]) -> Vec<u8> {
    let framed = |part: &Vec<u8>| {
        [&(part.len() as u64).to_le_bytes()[..], &xxh3_64(part).to_le_bytes(), part].concat()
    };
    [bytes[..HEADER].to_vec(), framed(&parts[0]), framed(&parts[1])].concat()
}

#[test]
fn a_file_keeps_every_kind_of_object_and_goes_on_with_the_same_bits() {
    let (mut world, bytes) = (sampler().unwrap(), sampler_bytes());
    let (mut opened, is_exact) = open(&bytes).unwrap();
    assert!(is_exact && opened.save().to_bytes() == bytes);
    for step in 0..60 {
        assert_eq!(
            (opened.state_hash(), opened.events()),
            (world.state_hash(), world.events()),
            "step {step}"
        );
        [&mut world, &mut opened].into_iter().for_each(|world| world.step(DT).unwrap());
    }
    assert!(opened.save().to_bytes() == world.save().to_bytes());
}

#[test]
fn without_its_caches_a_file_opens_awake_and_moves_much_as_before() {
    let (mut world, bytes) = (sampler().unwrap(), sampler_bytes());
    let [objects, _] = parts(&bytes);
    let (mut opened, is_exact) = open(&sealed(&bytes, &[objects.clone(), Vec::new()])).unwrap();
    assert!(!is_exact && opened.bodies().all(|(_, body)| !body.is_sleeping()));
    assert!(parts(&opened.save().to_bytes())[0] == objects);
    [&mut world, &mut opened].into_iter().for_each(|world| advance(world, 0.1));
    for (id, _) in world.bodies() {
        assert_below("a body's drift", (center(&opened, id) - center(&world, id)).length(), 0.005);
    }
}

/// The file has no caches, and is never written again.
#[test]
fn a_file_of_format_1_opens() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1.snapshot");
    let (mut world, _) = open(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!((world.bodies().count(), world.joints().count(), world.deformables().count()), (9, 1, 4));
    assert_eq!(world.state_hash(), 0x71cb_b4dc_18b5_9076);
    advance(&mut world, 0.5);
    assert!(world.bodies().all(|(_, body)| (-0.05..0.3).contains(&body.center_of_mass().y)));
}

#[test]
fn a_cut_or_damaged_file_is_an_error() {
    let (bytes, mut rng) = (sampler_bytes(), Rng::with_seed(1));
    let problem = |bytes: &[u8]| Snapshot::from_bytes(bytes).unwrap_err().to_string();
    let second = HEADER + 16 + parts(&bytes)[0].len();
    let anywhere = std::iter::repeat_with(|| rng.usize(..bytes.len())).take(2000);
    for at in (0..64).chain(second - 8..second + 24).chain(anywhere) {
        assert_eq!(problem(&bytes[..at]), "the snapshot is cut short");
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        let expected = match at {
            0..12 => "does not begin",
            12..HEADER => "reads format 1",
            _ if (HEADER..HEADER + 8).contains(&at) || (second..second + 8).contains(&at) => {
                "the snapshot is"
            }
            _ => "checksum",
        };
        assert!(problem(&damaged).contains(expected), "{at}: {}", problem(&damaged));
    }
    assert!(problem(&[&bytes[..], b"\n"].concat()).contains("after its end"));
}

/// Changes a value in place if it can, since most other changes only break the encoding.
fn mutate(part: &mut Vec<u8>, rng: &mut Rng) {
    const FLOAT: u8 = 0xca;
    let mut at = rng.usize(..part.len() - 5);
    let mut starts =
        (0..part.len() - 5).filter(|&at| part[at] < 0x20 && !part[at.saturating_sub(4)..at].contains(&FLOAT));
    match rng.u8(..8) {
        0 => part[at] = rng.u8(..),
        1 => drop(part.splice(at..at + 1, [0xdd, 0x7f, 0xff, 0xff, 0xff])),
        2..=4 => {
            at = rng.choice(starts.by_ref().collect::<Vec<_>>()).unwrap();
            let numbers: [&[u8]; 3] = [&[rng.u8(..20)], &[0xce, 0xff, 0xff, 0xff, 0xff], &[0xcd, 0xff, 0xff]];
            drop(part.splice(at..at + 1, numbers[rng.usize(..5).saturating_sub(2)].iter().copied()));
        }
        _ => {
            at += part[at..part.len() - 4].iter().position(|&byte| byte == FLOAT).unwrap_or(0);
            let value = [f32::NAN, f32::INFINITY, -1.0, 0.0, 1e30, 1e-30, 3.0][rng.usize(..7)];
            part[at + 1..at + 5].copy_from_slice(&value.to_be_bytes());
        }
    }
}

fn forge(seeds: std::ops::Range<u64>) {
    let (bytes, count, mut opened) = (sampler_bytes(), seeds.clone().count(), 0);
    for seed in seeds {
        let (mut parts, mut rng) = (parts(&bytes), Rng::with_seed(seed));
        mutate(&mut parts[usize::from(seed % 3 == 0)], &mut rng);
        let outcome = std::panic::catch_unwind(|| {
            open(&sealed(&bytes, &parts)).map(|(mut world, _)| advance(&mut world, 2.0 * DT))
        });
        opened += usize::from(outcome.unwrap_or_else(|_| panic!("seed {seed}")).is_ok());
    }
    assert!((count / 4..count * 9 / 10).contains(&opened), "{opened} opened");
}

#[test]
fn wrong_values_under_a_right_checksum_cause_no_panic() {
    forge(0..400);
}

#[test]
#[ignore = "slow: 10,000 files"]
fn nor_do_many_more() {
    forge(400..10_400);
}

#[test]
fn a_file_says_how_much_code_it_left_out() {
    struct Floor;
    impl Constraint for Floor {
        fn rows(&self, _: f64, positions: &[Vec3], rows: &mut ConstraintRows) -> Result<(), Error> {
            rows.inequality(positions[0].y, &[(0, Vec3::Y)], 0.0)
        }
    }
    let mut world = new_world();
    let rope = world.add_rope(Rope::between(Vec3::ZERO, Vec3::X, 5)).unwrap();
    world.add_constraint(rope, Floor).unwrap();
    advance(&mut world, 0.2);
    let snapshot = Snapshot::from_bytes(&world.save().to_bytes()).unwrap();
    assert_eq!((world.save().missing_code(), snapshot.missing_code()), (0, 1));
    let mut opened = new_world();
    opened.restore(&snapshot);
    opened.add_constraint(rope, Floor).unwrap();
    [&mut world, &mut opened].into_iter().for_each(|world| advance(world, 0.2));
    assert_eq!(opened.state_hash(), world.state_hash());
}
