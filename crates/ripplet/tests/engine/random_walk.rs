//! A character wanders over rough ground among corners and low ceilings. The general geometry queries, which it does not move by,
//! judge whether it is inside anything, and whether it has stopped where it could go on.

use crate::characters::person;
use crate::support::*;
use fastrand::Rng;
use ripplet::geometry::Capsule;
use ripplet::*;

const SIZE: f32 = 16.0;

fn between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

fn maze(random: &mut Rng) -> World {
    let mut world = new_world();
    let heights: Vec<f32> = (0..33 * 33).map(|_| 0.5 * random.f32() * random.f32()).collect();
    world.add_body(Body::fixed(Shape::height_field(&heights, 33, [SIZE + 0.5; 2]).unwrap())).unwrap();
    world
        .add_body(Body::fixed(cuboid([SIZE, 6.0, SIZE]).hollow().unwrap()).position([0.0, 1.0, 0.0]))
        .unwrap();
    for number in 0..60 {
        let cloud: Vec<Vec3> = (0..9).map(|_| [(); 3].map(|()| between(random, -0.8, 0.8)).into()).collect();
        let (shape, y, tilt) = match number % 6 {
            0 => (cuboid([3.0, 3.0, 0.05]), 1.0, 0.3),
            1 => (cuboid([2.5, 0.2, 2.5]), between(random, 1.4, 2.4), 0.4),
            2 => (Shape::convex_hull(&cloud).unwrap(), 0.3, 3.0),
            3 => (
                Shape::mesh(&cloud, &[[0, 1, 2], [2, 1, 3], [3, 1, 4]]).unwrap(),
                between(random, 0.0, 2.0),
                3.0,
            ),
            4 => (Shape::cylinder(0.2, 2.0).unwrap(), 0.3, 3.0),
            _ => (cuboid([1.0, 0.6, 1.0]), 0.2, 0.1),
        };
        let rotation = Quat::from_axis_angle(Vec3::Y, between(random, 0.0, 6.3))
            * Quat::from_axis_angle(Vec3::X, tilt * random.f32());
        let position = [between(random, -7.0, 7.0), y, between(random, -7.0, 7.0)];
        world.add_body(Body::fixed(shape).position(position).rotation(rotation)).unwrap();
    }
    world
}

fn capsule(view: CharacterView<'_>, shrink: f32) -> Capsule {
    let ends = [view.radius(), view.height() - view.radius()].map(|y| view.position() + Vec3::Y * y);
    Capsule { ends, radius: view.radius() - shrink }
}

fn wander(seed: u64, steps: u32) {
    let mut random = Rng::with_seed(seed);
    let mut world = maze(&mut random);
    let spots = std::iter::repeat_with(|| {
        vec3(between(&mut random, -7.0, 7.0), 0.6, between(&mut random, -7.0, 7.0))
    });
    let is_free = |&feet: &Vec3| {
        world
            .query()
            .overlaps(Capsule { ends: [feet, feet + Vec3::Y * 1.8], radius: 0.3 })
            .unwrap()
            .is_empty()
    };
    let start = { spots }.find(is_free).unwrap();
    let id = world.add_character(person().position(start)).unwrap();
    let own = Object::from(world.character(id).unwrap().body());
    let (mut walk, mut airborne, mut visited) = (Vec3::ZERO, 0, std::collections::BTreeSet::new());
    for step in 0..steps {
        if random.u32(..30) == 0 {
            walk = Quat::from_axis_angle(Vec3::Y, between(&mut random, 0.0, 6.3)).rotate(Vec3::X)
                * [0.5, 2.0, 5.0, 12.0][random.usize(..4)];
            world.walk(id, walk).unwrap();
        }
        let whim = random.u32(..120);
        match whim {
            0 => world.jump(id, between(&mut random, 2.0, 6.0)).unwrap(),
            1 => world.change_character(id, |own| own.height([0.9, 1.8][random.usize(..2)])).unwrap(),
            _ => {}
        }
        let (is_other, before) = (|object| object != own, world.character(id).unwrap());
        let from = before.position();
        // No jump, and clear for the whole walk, even of a capsule that is grown a little and lifted as far.
        let clear =
            Capsule { ends: capsule(before, 0.0).ends.map(|end| end + Vec3::Y * 0.004), radius: 0.302 };
        let is_clear = whim != 0
            && before.ground().is_some()
            && world.query().matching(&is_other).sweep(clear, walk * DT).unwrap().is_none();
        let height = before.height();
        world.step(DT).unwrap();

        let (after, at) =
            (world.character(id).unwrap(), format!("seed {seed}, step {step}, from {from:?} by {walk:?}"));
        assert_eq!(
            world.query().matching(&is_other).overlaps(capsule(after, 1e-3)).unwrap(),
            [],
            "it is inside: {at}"
        );
        assert!(!after.is_squeezed() && after.position().y > -0.01, "{at}");
        let moved = Vec3 { y: 0.0, ..after.position() - from };
        assert!(
            !is_clear || after.height() > height || moved.length() >= 0.5 * walk.length() * DT,
            "it is stuck: {at}"
        );
        airborne = if after.ground().is_some() { 0 } else { airborne + 1 };
        assert!(airborne < 180, "it hangs in the air: {at}");
        visited.insert([after.position().x, after.position().z].map(|x| (x / 2.0).floor() as i32));
    }
    assert!(visited.len() > 48, "it has seen only {} of 64 squares with seed {seed}", visited.len());
}

#[test]
fn it_never_ends_inside_anything_or_stuck() {
    wander(1, 100_000);
}

#[test]
#[ignore = "slow: two million steps"]
fn nor_in_twenty_more_mazes() {
    (2..22).for_each(|seed| wander(seed, 100_000));
}
