//! Nothing hops or veers at the seams of a flat floor.

use crate::support::*;
use ripplet::{Body, Pose, Quat, Shape, Vec3, World, vec3};

#[derive(Clone, Copy, Debug)]
enum Floor {
    Mesh,
    HeightField,
    Boxes,
    Compound,
}

/// A frictionless 40 by 4 m of 0.5 m squares, with its top at zero and one end at the origin.
fn add_floor(world: &mut World, floor: Floor) {
    let corners =
        || (0..80u8).flat_map(|i| (0..8u8).map(move |j| vec3(i.into(), 0.0, j.into()) * 0.5 - Vec3::Z * 2.0));
    let tile = cuboid([0.5; 3]);
    let tiles = corners().map(|corner| (tile.clone(), Pose::at(corner + vec3(0.25, -0.25, 0.25))));
    let bodies = match floor {
        Floor::Mesh => {
            let steps = [Vec3::ZERO, Vec3::Z, Vec3::X + Vec3::Z, Vec3::X];
            let vertices: Vec<Vec3> =
                corners().flat_map(|corner| steps.map(|step| corner + step * 0.5)).collect();
            let squares =
                (0..640).flat_map(|square| [[0, 1, 2], [0, 2, 3]].map(|t| t.map(|at| 4 * square + at)));
            vec![Body::fixed(Shape::mesh(&vertices, &squares.collect::<Vec<_>>()).unwrap())]
        }
        Floor::HeightField => {
            vec![
                Body::fixed(Shape::height_field(&[0.0; 81 * 9], 81, [40.0, 4.0]).unwrap())
                    .position([20.0, 0.0, 0.0]),
            ]
        }
        Floor::Boxes => tiles.map(|(tile, pose)| Body::fixed(tile).position(pose.position)).collect(),
        Floor::Compound => vec![Body::fixed(Shape::compound(tiles).unwrap())],
    };
    for body in bodies {
        world.add_body(body.friction(0.0)).unwrap();
    }
}

fn crosses(floor: Floor, rider: Body, start: Vec3, velocity: Vec3) -> Quat {
    let mut world = new_world();
    add_floor(&mut world, floor);
    let rider = world.add_body(rider.position(start).velocity(velocity)).unwrap();
    let hops = record(&mut world, 6.0, |world| world.body(rider).unwrap().velocity().y.abs());
    let (rider, speed) = (world.body(rider).unwrap(), velocity.length());
    println!("{floor:?}, {:?} from {start:?}", rider.shape());
    assert_below("vertical speed", largest(hops), 0.01);
    assert_within_percent("speed", rider.velocity().length(), speed, 0.5);
    let sideways = velocity.cross(Vec3::Y) / speed;
    assert_near("sideways drift", (rider.center_of_mass() - start).dot(sideways), 0.0, 1e-3);
    rider.pose().rotation
}

const FLOORS: [Floor; 4] = [Floor::Mesh, Floor::HeightField, Floor::Boxes, Floor::Compound];
const COURSES: [(f32, Vec3); 3] =
    [(0.0, vec3(5.0, 0.0, 0.0)), (-1.13, vec3(4.7, 0.0, 0.31)), (0.3, vec3(0.3, 0.0, 0.0))];

#[test]
fn a_cube_slides_over_seams_without_a_hop_or_a_turn() {
    for (floor, (z, velocity)) in FLOORS.into_iter().flat_map(|floor| COURSES.map(|course| (floor, course))) {
        for side in [1.0, 0.2] {
            let turn = crosses(floor, Body::dynamic(cuboid([side; 3])), vec3(2.0, 0.5 * side, z), velocity);
            assert_below("turn in degrees", (2.0 * turn.xyz.length()).to_degrees(), 0.5);
        }
    }
}

#[test]
fn a_slab_that_covers_a_hundred_tiles_slides_over_them() {
    for floor in [Floor::Boxes, Floor::Compound] {
        crosses(floor, Body::dynamic(cuboid([8.0, 0.5, 3.4])), vec3(4.1, 0.25, 0.0), Vec3::X * 2.0);
    }
}

#[test]
fn a_ball_slides_over_seams_without_a_hop() {
    for (floor, (z, velocity)) in FLOORS.into_iter().flat_map(|floor| COURSES.map(|course| (floor, course))) {
        crosses(floor, Body::dynamic(sphere(0.25)), vec3(2.0, 0.25, z), velocity);
    }
}

#[test]
fn a_step_and_a_wall_still_stop_what_slides_into_them() {
    for (rider, height) in [(cuboid([0.5; 3]), 0.02), (cuboid([0.5; 3]), 1.0), (sphere(0.25), 1.0)] {
        let mut world = new_world();
        add_floor(&mut world, Floor::Boxes);
        let obstacle = Body::fixed(cuboid([1.0, 2.0 * height, 4.0])).position([3.5, 0.0, 0.0]);
        world.add_body(obstacle.friction(0.0)).unwrap();
        let rider = world
            .add_body(Body::dynamic(rider).position([2.0, 0.25, 0.1]).velocity([0.5, 0.0, 0.0]))
            .unwrap();
        let places = record(&mut world, 3.0, |world| world.body(rider).unwrap().center_of_mass().x);
        assert_near("furthest", largest(places), 2.75, 0.02);
    }
}
