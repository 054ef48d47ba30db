//! Changing and removing things between steps.

use crate::support::*;
use ripplet::{Body, BodyId, Cloth, Error, Joint, Motion, Pins, Vec3, World};

/// A sleeping cube on a fixed shelf a metre above the ground.
fn shelf_and_cube() -> (World, BodyId, BodyId) {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let shelf = world.add_body(Body::fixed(cuboid([1.0, 0.1, 1.0])).position([0.0, 0.95, 0.0])).unwrap();
    let cube = world.add_body(Body::dynamic(cuboid([0.2; 3])).position([0.0, 1.1, 0.0])).unwrap();
    run(&mut world, 1.0);
    assert!(world.body(cube).unwrap().is_sleeping());
    (world, shelf, cube)
}

#[test]
fn a_sleeping_body_falls_however_its_support_goes() {
    let changes: [fn(Body) -> Body; 4] = [
        |shelf| shelf.position([5.0, 0.95, 0.0]),
        |shelf| shelf.mask(0),
        |shelf| shelf.shape(sphere(0.01)).position([0.3, 0.95, 0.0]),
        |shelf| shelf.motion(Motion::Kinematic).velocity([0.0, -20.0, 0.0]),
    ];
    for change in changes.into_iter().map(Some).chain([None]) {
        let (mut world, shelf, cube) = shelf_and_cube();
        match change {
            Some(change) => world.change_body(shelf, change).unwrap(),
            None => world.remove_body(shelf).unwrap(),
        }
        run(&mut world, 1.0);
        assert_near("height", center(&world, cube).y, 0.1, 0.002);
    }
}

#[test]
fn a_change_keeps_what_it_does_not_name_and_a_refused_one_keeps_all() {
    let (mut world, shelf, cube) = shelf_and_cube();
    let hash = world.state_hash();
    assert!(world.change_body(cube, |cube| cube.position(Vec3::X).mass(-1.0)).is_err());
    assert!(world.body(cube).unwrap().is_sleeping());
    world.change_body(cube, |cube| cube.density(3000.0)).unwrap();
    assert_eq!(world.state_hash(), hash);
    run(&mut world, 1.0);
    assert_within_percent("force on the shelf", -world.body(shelf).unwrap().force().y, 24.0 * G, 1.0);
    world.change_body(shelf, |shelf| shelf.motion(Motion::Dynamic)).unwrap();
    run(&mut world, 2.0);
    assert_near("height", center(&world, cube).y, 0.2, 0.002);
}

#[test]
fn a_body_that_is_made_fixed_in_flight_is_drawn_where_it_stands() {
    let mut world = weightless_world();
    let arrow = world.add_body(Body::dynamic(sphere(0.1)).velocity([30.0, 0.0, 0.0])).unwrap();
    run(&mut world, 0.1);
    world.change_body(arrow, |arrow| arrow.motion(Motion::Fixed)).unwrap();
    run(&mut world, 0.1);
    assert_near("drawn at", world.body(arrow).unwrap().interpolated_pose(0.0).position.x, 3.0, 1e-4);
}

#[test]
fn a_kinematic_body_that_jumps_forgets_its_target() {
    let mut world = new_world();
    let lift = world.add_body(Body::kinematic(sphere(0.1))).unwrap();
    world.move_to(lift, Vec3::X).unwrap();
    world.change_body(lift, |lift| lift.position(Vec3::Y * 50.0)).unwrap();
    run(&mut world, 0.1);
    assert_eq!(center(&world, lift), Vec3::Y * 50.0);
}

#[test]
fn a_stale_handle_is_an_error_even_when_its_slot_is_used_again() {
    let (mut world, shelf, cube) = shelf_and_cube();
    let joint = world.add_joint(Joint::fixed(shelf, cube, Vec3::Y)).unwrap();
    let cloth = world.add_cloth(Cloth::grid([1.0, 1.0], [2, 2])).unwrap();
    let water = add_water(&mut world, 0.1, &pool(0.2, 0.2));
    world.remove_body(cube).unwrap();
    world.remove_deformable(cloth).unwrap();
    world.remove_fluid(water).unwrap();
    assert!(world.particle_positions().is_empty());
    run(&mut world, DT);
    let other = world.add_body(Body::dynamic(sphere(0.1))).unwrap();
    world.add_joint(Joint::fixed(shelf, other, Vec3::Y)).unwrap();
    world.add_cloth(Cloth::grid([1.0, 1.0], [2, 2])).unwrap();
    add_water(&mut world, 0.05, &pool(0.2, 0.2));
    let results = [
        world.remove_body(cube),
        world.remove_joint(joint),
        world.remove_deformable(cloth),
        world.remove_fluid(water),
    ];
    assert!(results.iter().all(|result| matches!(result, Err(Error::StaleHandle { .. }))), "{results:?}");
    assert_eq!((world.bodies().count(), world.joints().count()), (3, 1));
}

#[test]
fn a_removed_joint_lets_its_bodies_collide_again() {
    let mut world = weightless_world();
    let [a, b] =
        [0.0, 0.1].map(|x| world.add_body(Body::dynamic(sphere(0.1)).position([x, 0.0, 0.0])).unwrap());
    let joint = world.add_joint(Joint::slider(a, b, Vec3::ZERO, Vec3::X)).unwrap();
    run(&mut world, 1.0);
    assert_near("distance", (center(&world, b) - center(&world, a)).x, 0.1, 1e-5);
    world.remove_joint(joint).unwrap();
    run(&mut world, 1.0);
    assert!((center(&world, b) - center(&world, a)).x > 0.199);
}

#[test]
fn an_unpinned_cloth_falls_from_where_it_hung_and_a_denser_liquid_weighs_more() {
    let mut world = new_world();
    let cloth = world
        .add_cloth(Cloth::grid([1.0, 1.0], [8, 8]).position([5.0, 0.0, 0.0]).pin(Pins::Corners).drag(20.0))
        .unwrap();
    let tank = add_tank(&mut world, 0.2);
    let water = add_water(&mut world, 0.025, &pool(0.2, 0.1));
    run(&mut world, 2.0);
    let height = world.deformable(cloth).unwrap().center_of_mass().y;
    world.change_cloth(cloth, |cloth| cloth.pin(Pins::Vertices(Vec::new())).drag(0.0)).unwrap();
    world.change_fluid(water, |water| water.density(2000.0)).unwrap();
    run(&mut world, 1.0);
    assert_within_percent("fall", height - world.deformable(cloth).unwrap().center_of_mass().y, 0.5 * G, 1.0);
    assert_within_percent("force on the tank", -world.body(tank).unwrap().force().y, 8.0 * G, 2.0);
}
