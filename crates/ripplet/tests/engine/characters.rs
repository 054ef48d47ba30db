//! A character goes where it is told as far as the world lets it, and pushes no harder than it may.

use crate::support::*;
use ripplet::*;

pub fn person() -> Character {
    Character::new(1.8, 0.3).step_height(0.3).max_slope(45.0)
}

fn on_ground(character: Character) -> (World, CharacterId) {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let id = world.add_character(character).unwrap();
    (world, id)
}

fn add_block(world: &mut World, min: [f32; 3], max: [f32; 3]) -> BodyId {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    world.add_body(Body::fixed(cuboid((max - min).into())).position((min + max) * 0.5)).unwrap()
}

/// It rises along x from x = 1, as a solid or as a sheet.
fn ramp(degrees: f32, is_solid: bool) -> Body {
    let rotation = Quat::from_axis_angle(Vec3::Z, degrees.to_radians());
    let corners = [[0.0, -4.0], [20.0, -4.0], [20.0, 4.0], [0.0, 4.0]].map(|[x, z]| vec3(x, 0.0, z));
    let under = corners.map(|corner| corner - Vec3::Y);
    let shape = if is_solid {
        Shape::convex_hull(&[corners, under].concat())
    } else {
        Shape::mesh(&corners, &[[0, 1, 2], [0, 2, 3]])
    };
    Body::fixed(shape.unwrap()).rotation(rotation).position(Vec3::X)
}

fn feet(world: &World, id: CharacterId) -> Vec3 {
    world.character(id).unwrap().position()
}

fn is_grounded(world: &World, id: CharacterId) -> bool {
    world.character(id).unwrap().ground().is_some()
}

fn walk(world: &mut World, id: CharacterId, velocity: [f32; 3], seconds: f32) -> Vec<(Vec3, bool)> {
    world.walk(id, velocity).unwrap();
    record_at(world, 60.0, seconds, |world| (feet(world, id), is_grounded(world, id)))
}

#[test]
fn it_slides_along_a_wall_and_reports_it() {
    let (mut world, id) = on_ground(person());
    let walls: Vec<_> = (0..20)
        .map(|z| add_block(&mut world, [0.3, 0.0, z as f32 - 2.0], [1.0, 3.0, z as f32 - 1.0]))
        .collect();
    let speed = 4.0 * 0.5_f32.sqrt();
    walk(&mut world, id, [speed, 0.0, speed], 3.0);
    assert_within_percent("slide", feet(&world, id).z, 3.0 * speed, 0.1);
    assert_near("distance from the wall", feet(&world, id).x, 0.0, 1e-3);
    let [Event::CharacterHit { character, body, normal, speed: closing, point, .. }] = *world.events() else {
        panic!("{:?}", world.events())
    };
    assert_eq!((character, body, normal), (id, walls[10], -Vec3::X));
    assert_near("speed", closing, speed, 1e-3);
    assert_near("point", point.x, 0.3, 1e-3);
}

#[test]
fn it_climbs_stairs_at_any_speed_and_a_ledge_blocks_it() {
    for speed in [0.5, 5.0] {
        let (mut world, id) = on_ground(person());
        for step in (0..10).map(|step| step as f32) {
            add_block(&mut world, [1.0 + 0.3 * step, 0.25 * step, -2.0], [9.0, 0.25 * step + 0.25, 2.0]);
        }
        add_block(&mut world, [6.0, 2.5, -2.0], [9.0, 2.9, 2.0]);
        let path = walk(&mut world, id, [speed, 0.0, 0.0], 7.0 / speed);
        assert_near("height", feet(&world, id).y, 2.5, 0.002);
        assert_near("place", feet(&world, id).x, 5.7, 0.002);
        assert_within_percent("pace on the stairs", path[(300.0 / speed) as usize - 1].0.x, 5.0, 2.0);
        let down = walk(&mut world, id, [-speed, 0.0, 0.0], 6.0 / speed);
        assert!(path.iter().chain(&down).all(|step| step.1), "it left the ground at {speed} m/s");
        assert_near("height below", feet(&world, id).y, 0.0, 0.002);
    }
}

#[test]
fn it_steps_over_a_log_and_up_a_step_that_is_higher_than_its_radius() {
    let (mut world, id) = on_ground(person().step_height(0.5));
    let log = Body::fixed(Shape::cylinder(0.15, 4.0).unwrap())
        .rotation(Quat::from_axis_angle(Vec3::X, 90_f32.to_radians()));
    world.add_body(log.position([1.0, 0.15, 0.0])).unwrap();
    add_block(&mut world, [2.0, 0.0, -2.0], [9.0, 0.48, 2.0]);
    add_block(&mut world, [3.0, 0.0, -2.0], [9.0, 1.0, 2.0]);
    walk(&mut world, id, [0.5, 0.0, 0.0], 8.0);
    assert_below("miss", (feet(&world, id) - vec3(2.7, 0.48, 0.0)).length(), 0.002);
}

#[test]
fn it_climbs_only_the_ramps_within_its_limit() {
    for (is_solid, speed) in [(true, 0.5), (true, 5.0), (false, 0.5), (false, 5.0)] {
        for degrees in [40.0, 44.0, 46.0, 50.0] {
            let (mut world, id) = on_ground(person());
            world.add_body(ramp(degrees, is_solid)).unwrap();
            let path = walk(&mut world, id, [speed, 0.0, 0.0], 4.0 / speed);
            if degrees < 45.0 {
                let angle = degrees.to_radians();
                assert_within_percent(
                    "height",
                    feet(&world, id).y,
                    3.0 * libm::tanf(angle) + 0.3 / libm::cosf(angle) - 0.3,
                    1.0,
                );
            } else {
                assert_below("height", largest(path.iter().map(|step| step.0.y)), 0.002);
            }
            let down = walk(&mut world, id, [-speed, 0.0, 0.0], 2.0 / speed);
            assert!(path.iter().chain(&down).all(|step| step.1));
        }
    }
}

#[test]
fn it_stands_on_a_gentle_slope_and_slides_off_a_steep_one() {
    for degrees in [40.0_f32, 60.0] {
        let (sine, cosine) = libm::sincosf(degrees.to_radians());
        let start = vec3(1.0 + 10.0 * cosine - 0.3 * sine, 10.0 * sine + 0.3 * cosine - 0.3, 0.0);
        let (mut world, id) = on_ground(person().position(start));
        world.add_body(ramp(degrees, true)).unwrap();
        walk(&mut world, id, [0.0; 3], 1.0);
        let expected = if degrees < 45.0 { 0.0 } else { 0.5 * G * sine };
        assert_near("distance slid", (feet(&world, id) - start).length(), expected, 0.002 + 0.01 * expected);
        assert_eq!(is_grounded(&world, id), degrees < 45.0);
    }
}

#[test]
fn it_stays_on_a_lift() {
    let mut world = new_world();
    let lift = world.add_body(Body::kinematic(cuboid([2.0, 0.2, 2.0])).position([0.0, -0.1, 0.0])).unwrap();
    let id = world.add_character(person()).unwrap();
    for step in 1..=1200 {
        let y = libm::sinf(2.0 * step as f32 * DT);
        world.move_to(lift, [0.0, y - 0.1, 0.0]).unwrap();
        world.step(DT).unwrap();
        assert_eq!(
            world.character(id).unwrap().ground().map(|ground| ground.body),
            Some(lift),
            "step {step}"
        );
        assert!((feet(&world, id) - Vec3::Y * y).length() < 1e-3, "step {step}: {:?}", feet(&world, id));
    }
}

#[test]
fn it_rides_a_platform_that_moves_and_turns_and_keeps_its_speed_in_a_jump() {
    let mut world = new_world();
    let platform =
        Body::kinematic(cuboid([9.0, 0.2, 9.0])).position([0.0, -0.1, 0.0]).velocity([10.0, 0.0, 0.0]);
    let platform = world.add_body(platform.angular_velocity([0.0, 0.5, 0.0])).unwrap();
    let id = world.add_character(person().position([2.0, 0.0, 0.0])).unwrap();
    let aboard = |world: &World| world.body(platform).unwrap().pose().to_local(feet(world, id));
    settle(&mut world, 60.0, DT);
    let start = aboard(&world);
    settle(&mut world, 60.0, 6.0);
    assert_below("slip", (aboard(&world) - start).length(), 0.005);
    world.change_character(id, |own| own.height(1.0)).unwrap();
    let heading = world.character(id).unwrap().rotation().rotate(Vec3::X);
    assert_near("turn", libm::atan2f(-heading.z, heading.x), 3.0, 0.02);

    world.set_velocity(platform, [10.0, 0.0, 0.0], Vec3::ZERO).unwrap();
    world.jump(id, 4.0).unwrap();
    let path = record_at(&mut world, 60.0, 1.0, aboard);
    assert_within_percent(
        "height of the jump",
        largest(path.iter().map(|at| at.y)) - 0.1,
        16.0 / (2.0 * G),
        0.5,
    );
    assert_below("slip after it", (aboard(&world) - start).length(), 0.01);
}

#[test]
fn it_jumps_only_from_the_ground_and_a_ceiling_stops_it() {
    let (mut world, id) = on_ground(person());
    add_block(&mut world, [-2.0, 2.3, -2.0], [2.0, 3.0, 2.0]);
    settle(&mut world, 60.0, DT);
    let heights: Vec<f32> = (0..28)
        .map(|_| {
            world.jump(id, 5.0).unwrap();
            world.step(DT).unwrap();
            feet(&world, id).y
        })
        .collect();
    assert_near("top", largest(heights.iter().copied()), 0.5, 1e-3);
    // It meets the ceiling after 0.112 s, and falls from rest.
    assert_near("height at 0.35 s", heights[20], 0.5 - 0.5 * G * 0.238 * 0.238, 0.02);
}

#[test]
fn it_stands_up_only_where_there_is_room() {
    let (mut world, id) = on_ground(person());
    add_block(&mut world, [1.0, 1.2, -2.0], [3.0, 2.5, 2.0]);
    walk(&mut world, id, [1.0, 0.0, 0.0], 2.0);
    assert_near("place when tall", feet(&world, id).x, 0.7, 1e-3);
    world.change_character(id, |own| own.height(1.1)).unwrap();
    walk(&mut world, id, [1.0, 0.0, 0.0], 1.0);
    world.change_character(id, |own| own.height(1.8)).unwrap();
    for (x, height) in
        record_at(&mut world, 60.0, 2.0, |world| (feet(world, id).x, world.character(id).unwrap().height()))
    {
        assert!(if x < 3.3 { height == 1.1 } else { height == 1.8 || x < 3.34 }, "{height} m tall at {x}");
    }
    assert_near("feet", feet(&world, id).y, 0.0, 1e-3);
}

#[test]
fn it_pushes_no_harder_than_its_bound() {
    // Friction holds a crate with 0.5·m·g, so 500 N moves one of up to 102 kg.
    for (mass, friction, expected) in
        [(20.0, 0.5, 2.0), (120.0, 0.5, 0.0), (1000.0, 0.0, 0.5 * 0.5 * 2.0 * 2.0)]
    {
        let (mut world, id) = on_ground(person().push_force(500.0));
        let crate_ = world
            .add_body(Body::dynamic(cuboid([1.0; 3])).mass(mass).friction(friction).position([0.8, 0.5, 0.0]))
            .unwrap();
        walk(&mut world, id, [if mass > 500.0 { 3.0 } else { 1.0 }, 0.0, 0.0], 2.0);
        assert_near("distance pushed", center(&world, crate_).x - 0.8, expected, 0.002 + 0.1 * expected);
        assert_near("gap", center(&world, crate_).x - feet(&world, id).x, 0.8, 0.04);
    }
}

#[test]
fn it_weighs_on_what_it_stands_on() {
    let mut world = new_world();
    let floor = world.add_body(ground()).unwrap();
    let plank =
        world.add_body(Body::dynamic(cuboid([2.0, 0.1, 1.0])).mass(10.0).position([0.0, 0.05, 0.0])).unwrap();
    world.add_character(person().mass(70.0).position([0.4, 0.3, 0.0])).unwrap();
    settle(&mut world, 60.0, 3.0);
    assert_within_percent("force on the floor", -world.body(floor).unwrap().force().y, 80.0 * G, 2.0);
    assert!(world.body(plank).unwrap().is_sleeping());
}

#[test]
fn a_heavy_body_shoves_it_with_the_momentum_of_both_and_a_light_one_does_not() {
    for (speed, phase) in
        [5.0, 30.0].into_iter().flat_map(|speed| [0.0, 0.25, 0.5, 0.75].map(|phase| (speed, phase)))
    {
        for mass in [1000.0, 1.0] {
            let (mut world, id) = on_ground(person().mass(80.0));
            let block = Body::dynamic(cuboid([1.0; 3])).mass(mass).friction(0.0).position([
                -2.0 - phase * speed * DT,
                0.5,
                0.0,
            ]);
            let block = world.add_body(block.velocity([speed, 0.0, 0.0])).unwrap();
            let hits = record_at(&mut world, 60.0, 0.5, |world| {
                world
                    .events()
                    .iter()
                    .any(|event| matches!(*event, Event::CharacterHit { body, .. } if body == block))
            });
            if mass < 80.0 {
                assert!(
                    feet(&world, id).length() < 0.01 && center(&world, block).x < -0.75,
                    "{:?}",
                    feet(&world, id)
                );
                continue;
            }
            let expected = speed * mass / (mass + 80.0);
            assert_near("the block's speed", velocity(&world, block).x, expected, 0.02 * speed);
            assert_below(
                "its distance from the block",
                (feet(&world, id) - center(&world, block) - vec3(0.8, -0.5, 0.0)).length(),
                0.05,
            );
            assert!(hits.contains(&true));
        }
    }
}

#[test]
fn it_climbs_rubble_kicks_a_ball_and_cannot_propel_its_own_sled() {
    let (mut world, id) = on_ground(person());
    let slab =
        world.add_body(Body::dynamic(cuboid([0.5, 0.2, 1.0])).mass(30.0).position([1.0, 0.1, 0.0])).unwrap();
    let ball = world.add_body(Body::dynamic(sphere(0.11)).mass(0.4).position([2.5, 0.11, 0.0])).unwrap();
    walk(&mut world, id, [2.0, 0.0, 0.0], 2.0);
    assert!(
        feet(&world, id).x > 3.7
            && center(&world, slab).x < 1.1
            && center(&world, ball).x > feet(&world, id).x
    );

    let (mut world, id) = on_ground(person().position([0.0, 0.2, 0.0]));
    let sled = world
        .add_body(Body::dynamic(cuboid([4.0, 0.2, 2.0])).mass(200.0).friction(0.0).position([0.0, 0.1, 0.0]))
        .unwrap();
    let mast =
        world.add_body(Body::dynamic(cuboid([0.4, 1.0, 1.0])).mass(50.0).position([1.0, 0.7, 0.0])).unwrap();
    world.add_joint(Joint::fixed(sled, mast, [1.0, 0.2, 0.0])).unwrap();
    walk(&mut world, id, [1.0, 0.0, 0.0], 3.0);
    assert_below("the sled's speed", velocity(&world, sled).length(), 0.05);
}

#[test]
fn one_on_its_head_does_not_move_it_and_a_launch_throws_it() {
    let (mut world, id) = on_ground(person());
    world.add_character(person().position([0.05, 2.0, 0.0])).unwrap();
    settle(&mut world, 60.0, 1.0);
    assert_below("move", feet(&world, id).length(), 1e-3);
    let (mut world, id) = on_ground(person());
    world.launch(id, [3.0, 4.0, 0.0]).unwrap();
    settle(&mut world, 60.0, 1.0);
    assert_within_percent("range", feet(&world, id).x, 3.0 * 2.0 * 4.0 / G, 1.0);
}

#[test]
fn a_press_does_not_push_it_through_a_wall() {
    let (mut world, id) = on_ground(person());
    let sheet = [[0.0, -3.0], [3.0, -3.0], [3.0, 3.0], [0.0, 3.0]].map(|[y, z]| vec3(1.0, y, z));
    world.add_body(Body::fixed(Shape::mesh(&sheet, &[[0, 1, 2], [0, 2, 3]]).unwrap())).unwrap();
    world
        .add_body(
            Body::kinematic(cuboid([3.0, 3.0, 9.0])).position([-2.0, 1.5, 0.0]).velocity([1.0, 0.0, 0.0]),
        )
        .unwrap();
    let path = record_at(&mut world, 60.0, 3.0, |world| {
        (feet(world, id), world.character(id).unwrap().is_squeezed())
    });
    assert_below("furthest", largest(path.iter().map(|step| step.0.x)), 0.701);
    assert!(!path[50].1 && path[60].1);
}

#[test]
fn it_leaves_what_it_is_put_inside() {
    let hill = Shape::height_field(&[2.0; 25], 5, [20.0; 2]).unwrap();
    for shape in [cuboid([20.0, 4.0, 20.0]), hill, sphere(2.0), Shape::plane(Vec3::Y).unwrap()] {
        let (mut world, top) = (new_world(), if shape.surface().is_some() { 2.0 } else { 0.0 });
        world.add_body(Body::fixed(shape)).unwrap();
        let id = world.add_character(person().position([0.0, top - 1.0, 0.0])).unwrap();
        settle(&mut world, 60.0, 2.0 * DT);
        assert_near("height", feet(&world, id).y, top, 0.002);
        let (body, _) = world.bodies().next().unwrap();
        world.change_body(body, |body| body.position(Vec3::Y)).unwrap();
        settle(&mut world, 60.0, DT);
        assert_near("height once that has jumped", feet(&world, id).y, top + 1.0, 0.002);
    }
}

#[test]
fn a_crowd_does_not_walk_through_itself() {
    let (mut world, first) = on_ground(person().position([0.0, 0.0, 0.0]));
    let starts = (0..12).map(|n| Quat::from_axis_angle(Vec3::Y, 0.52 * n as f32).rotate(Vec3::X * 3.0));
    let ids: Vec<_> =
        starts.map(|start| world.add_character(person().position(start)).unwrap()).chain([first]).collect();
    for _ in 0..240 {
        ids.iter().for_each(|&id| world.walk(id, feet(&world, id).normalize_or_zero() * -3.0).unwrap());
        world.step(DT).unwrap();
        for (a, b) in (0..ids.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let gap = (feet(&world, ids[a]) - feet(&world, ids[b])).length();
            assert!(gap > 0.595, "{gap} m apart at {} s", world.time());
        }
    }
    assert_below("the crowd's radius", largest(ids.iter().map(|&id| feet(&world, id).length())), 1.5);
}

#[test]
fn it_knows_its_depth_and_pushes_liquid_and_cloth() {
    let (mut world, id) = on_ground(Character::new(0.6, 0.08).position([-0.2, 0.0, 0.0]));
    add_tank(&mut world, 0.8);
    let dry = world.add_character(Character::new(0.6, 0.08).position([2.0, 0.0, 0.0])).unwrap();
    let curtain =
        Cloth::grid([0.4, 0.4], [10, 10]).rotation(Quat::from_axis_angle(Vec3::Z, 90_f32.to_radians()));
    let curtain = world.add_cloth(curtain.position([2.2, 0.5, 0.0]).pin(layer(0.69, 1.0))).unwrap();
    let water = add_water(&mut world, 0.04, &pool(0.8, 0.24));
    settle(&mut world, 60.0, 0.5);
    assert_near("depth", world.character(id).unwrap().depth(), 0.24, 0.02);
    assert_eq!(world.character(dry).unwrap().depth(), 0.0);
    [id, dry].into_iter().for_each(|id| world.walk(id, [0.5, 0.0, 0.0]).unwrap());
    settle(&mut world, 60.0, 0.5);
    let axis = |point: Vec3, id| Vec3 { y: 0.0, ..point - feet(&world, id) }.length();
    assert!(
        world
            .fluid(water)
            .unwrap()
            .particles()
            .all(|particle| particle.position.y < 0.08 || axis(particle.position, id) > 0.07)
    );
    assert!(points(&world, curtain).iter().all(|&point| point.y > 0.52 || axis(point, dry) > 0.07));
    assert!(largest(points(&world, curtain).iter().map(|point| point.x)) > 2.32);
}

#[test]
fn it_walks_as_well_far_from_the_origin() {
    let (mut world, id) = on_ground(person().position([5000.0, 0.0, 5000.0]));
    walk(&mut world, id, [0.01, 0.0, 0.0], 10.0);
    assert_near("distance", feet(&world, id).x - 5000.0, 0.1, 1e-3);
}

#[test]
fn bad_values_are_refused_and_its_body_is_its_own() {
    let (mut world, id) = on_ground(person());
    let bad = [
        ("height", Character::new(0.5, 0.3)),
        ("radius", Character::new(1.8, f32::NAN)),
        ("position", person().position([f32::NAN; 3])),
        ("max_slope", person().max_slope(90.0)),
        ("step_height", person().step_height(-1.0)),
        ("mass", person().mass(0.0)),
    ];
    for (field, character) in bad {
        assert_eq!(world.add_character(character).unwrap_err().field(), Some(field));
        assert_eq!(world.change_character(id, |_| character).unwrap_err().field(), Some(field));
    }
    assert_eq!(world.walk(id, [f32::INFINITY; 3]).unwrap_err().field(), Some("walk"));
    let body = world.character(id).unwrap().body();
    assert!(world.change_body(body, |body| body).is_err());
    world.remove_body(body).unwrap();
    assert!(world.character(id).is_err() && world.bodies().count() == 1);
    world.step(DT).unwrap();
}
