//! Heavy on light, small, far away and overlapping: where soft constraints give way.

use crate::support::*;
use ripplet::{Body, BodyId, Joint, JointId, Quat, Shape, Vec3, World, vec3};

#[test]
fn a_tonne_rests_on_a_kilogram() {
    let mut world = new_world();
    let floor = world.add_body(ground()).unwrap();
    world.add_body(Body::dynamic(cuboid([1.0; 3])).mass(1.0).position([0.0, 0.5, 0.0])).unwrap();
    let top = world.add_body(Body::dynamic(cuboid([1.0; 3])).mass(1000.0).position([0.0, 1.5, 0.0])).unwrap();
    world.set_sleeping(false);
    run(&mut world, 10.0);
    assert_below("the top's displacement", (center(&world, top) - vec3(0.0, 1.5, 0.0)).length(), 0.01);
    assert_within_percent("force on the ground", -world.body(floor).unwrap().force().y, 9820.0, 1.0);
}

/// Links of 0.1 m and 0.1 kg from the origin along `direction`, which is down or x, and a ball on the end.
fn chain(links: usize, ball: f32, direction: Vec3) -> (World, Vec<JointId>) {
    let mut world = new_world();
    let rotation = Quat::from_axis_angle(Vec3::Z, direction.x * std::f32::consts::FRAC_PI_2);
    let (mut above, mut joints) = (add_frame(&mut world), Vec::new());
    for index in 0..=links {
        let start = direction * (0.1 * index as f32);
        let body = match index < links {
            true => {
                Body::dynamic(Shape::capsule(0.01, 0.1).unwrap()).mass(0.1).position(start + direction * 0.05)
            }
            false => Body::dynamic(sphere(0.1)).mass(ball).position(start + direction * 0.1),
        };
        let below = world.add_body(body.rotation(rotation)).unwrap();
        joints.push(world.add_joint(Joint::ball(above, below, start)).unwrap());
        above = below;
    }
    (world, joints)
}

fn stretch(world: &World, joints: &[JointId]) -> f32 {
    joints.iter().map(|&joint| gap(world, joint)).sum::<f32>() / (0.1 * (joints.len() - 1) as f32)
}

#[test]
fn a_light_chain_holds_a_heavy_ball() {
    let (mut world, joints) = chain(20, 200.0, -Vec3::Y);
    run(&mut world, 5.0);
    assert_within_percent("force on the top joint", world.joint(joints[0]).unwrap().force().y, 1982.0, 1.0);
    assert_below("stretch", stretch(&world, &joints), 0.01);
}

#[test]
fn a_light_chain_swings_a_heavy_ball_and_gains_no_energy() {
    let (mut world, joints) = chain(20, 200.0, Vec3::X);
    let start = world.energy();
    let readings =
        record(&mut world, 10.0, |world| (stretch(world, &joints), (world.energy() - start) as f32));
    assert_below("stretch", largest(readings.iter().map(|reading| reading.0)), 0.03);
    let mut least = 0.0;
    let rises = readings.iter().map(|&(_, energy)| {
        least = -largest([-least, -energy]);
        energy - least
    });
    assert_below("rise in energy", largest(rises), 0.01 * 200.0 * G * 2.0);
}

#[test]
fn a_long_even_chain_does_not_stretch_or_gain_energy_as_it_whips() {
    let (mut world, joints) = chain(100, 0.1, Vec3::X);
    let start = world.energy();
    let readings =
        record(&mut world, 6.0, |world| (stretch(world, &joints), (world.energy() - start) as f32));
    assert_below("stretch", largest(readings.iter().map(|reading| reading.0)), 0.03);
    assert_below("energy gained", largest(readings.iter().map(|reading| reading.1)), 0.01 * 10.0 * G * 10.0);
}

#[test]
fn bodies_that_start_inside_each_other_part_gently() {
    for (count, shape, step) in [(2, cuboid([1.0; 3]), 0.5), (50, sphere(0.25), 0.0)] {
        let mut world = weightless_world();
        let place = |index: u32| Body::dynamic(shape.clone()).position([step * index as f32, 0.0, 0.0]);
        let bodies: Vec<BodyId> = (0..count).map(|index| world.add_body(place(index)).unwrap()).collect();
        let centers = |world: &World| bodies.iter().map(|&body| center(world, body)).collect::<Vec<_>>();
        let path = [vec![centers(&world)], record(&mut world, 3.0, centers)].concat();
        let moves = path
            .windows(2)
            .flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(from, to)| (*to - *from).length()));
        assert_below("speed, push-out included", largest(moves) / DT, 3.0);
        assert_below("final speed", largest(bodies.iter().map(|&body| velocity(&world, body).length())), 0.5);
        let sum = |centers: &[Vec3]| centers.iter().copied().sum::<Vec3>() / count as f32;
        assert_below("move of the centre of mass", (sum(&path[180]) - sum(&path[0])).length(), 0.001);
        let pairs = (0..count as usize).flat_map(|a| (0..a).map(move |b| (a, b)));
        let width = shape.aabb(&Vec3::ZERO.into()).size().x;
        assert_below(
            "overlap",
            largest(pairs.map(|(a, b)| width - (path[180][a] - path[180][b]).length())),
            0.01,
        );
    }
}

/// Where ten stacked cubes and a slow puck end, from the foot of the stack.
fn stack_and_puck(far: f32, shifts: bool) -> Vec<Vec3> {
    let (mut world, mut foot) = (new_world(), vec3(far, 0.0, far));
    world.set_sleeping(false);
    world.add_body(Body::fixed(cuboid([10.0, 1.0, 10.0])).position(foot - Vec3::Y * 0.5)).unwrap();
    let cube =
        |level: u32| Body::dynamic(cuboid([0.5; 3])).position(foot + Vec3::Y * (0.25 + 0.5 * level as f32));
    let puck = Body::dynamic(cuboid([0.2, 0.1, 0.2])).friction(0.0).position(foot + vec3(2.0, 0.05, 0.0));
    let bodies = (0..10).map(cube).chain([puck.velocity([0.01, 0.0, 0.0])]);
    let bodies: Vec<BodyId> = bodies.map(|body| world.add_body(body).unwrap()).collect();
    run(&mut world, 1.0);
    if shifts {
        world.shift_origin(std::mem::take(&mut foot)).unwrap();
    }
    let contacts = record(&mut world, 19.0, |world| world.contacts().count());
    assert!(contacts.iter().all(|&count| count == 11));
    bodies.iter().map(|&body| center(&world, body) - foot).collect()
}

#[test]
fn a_stack_and_a_slow_puck_behave_the_same_two_kilometres_out() {
    let here = stack_and_puck(0.0, false);
    for there in [stack_and_puck(2000.0, false), stack_and_puck(2000.0, true), here.clone()] {
        assert_below("difference", largest(here.iter().zip(&there).map(|(a, b)| (*a - *b).length())), 0.002);
        assert_within_percent("the puck's travel", there[10].x - 2.0, 0.2, 2.0);
    }
}

#[test]
fn a_stack_of_thin_bars_keeps_its_height_and_is_still() {
    let mut world = new_world();
    world.set_sleeping(false);
    world.add_body(ground()).unwrap();
    let bar = |level: u32| {
        Body::dynamic(cuboid([0.1, 0.01, 0.04])).position([0.0, 0.005 + 0.01 * level as f32, 0.0])
    };
    let bars: Vec<BodyId> = (0..10).map(|level| world.add_body(bar(level)).unwrap()).collect();
    run(&mut world, 2.0);
    let speeds =
        record(&mut world, 18.0, |world| largest(bars.iter().map(|&bar| velocity(world, bar).length())));
    assert_below("speed", largest(speeds), 0.001);
    assert_near("height", center(&world, bars[9]).y + 0.005, 0.1, 0.002);
}

#[test]
fn the_top_of_a_pyramid_of_a_hundred_rows_moves_under_half_a_cube() {
    let mut world = new_world();
    world.set_sleeping(false);
    world.set_gravity([0.0, -10.0, 0.0]).unwrap();
    world.add_body(ground().friction(0.6)).unwrap();
    let cube = Body::dynamic(cuboid([1.0; 3])).friction(0.6);
    let sites = (0..100).flat_map(|row| {
        (row..100).map(move |column| [column as f32 - 0.5 * row as f32, row as f32 + 0.5, 0.0])
    });
    let top = sites.map(|site| world.add_body(cube.clone().position(site)).unwrap()).last().unwrap();
    let start = center(&world, top);
    let moves = record(&mut world, 5.0, |world| (center(world, top) - start).length());

    assert_below("move", largest(moves), 0.45);
}
