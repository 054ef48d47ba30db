//! A bad value is refused by name, or its object is frozen and reported. The rest of the world goes on.

use crate::support::*;
use ripplet::{
    Body, Cloth, Error, Event, Fill, Fluid, Joint, Pins, Quat, Ray, Rope, Shape, SoftBody, Vec3, World, vec3,
};

const AWAY: Vec3 = vec3(100.0, 5.0, 0.0);

/// Where the cubes of a stack are after ten seconds, and the events, if `disturb` is called first.
fn stack_beside(disturb: impl FnOnce(&mut World)) -> (Vec<Vec3>, Vec<Event>) {
    let mut world = new_world();
    world.add_body(Body::fixed(cuboid([10.0, 1.0, 10.0])).position([0.0, -0.5, 0.0])).unwrap();
    let cube = |level: usize| Body::dynamic(cuboid([1.0; 3])).position([0.0, 0.5 + level as f32, 0.0]);
    let stack: Vec<_> = (0..5).map(|level| world.add_body(cube(level)).unwrap()).collect();
    disturb(&mut world);
    let mut events = Vec::new();
    for _ in 0..600 {
        world.step(DT).unwrap();
        events.extend_from_slice(world.events());
        let hit = world.query().cast_ray(&Ray::new([0.1, 10.0, 0.2], -Vec3::Y)).unwrap().unwrap();
        assert!(hit.object == stack[4].into() && (hit.distance - 5.0).abs() < 0.02, "{hit:?}");
        for (id, body) in world.bodies().filter(|(_, body)| body.center_of_mass().x > 50.0) {
            let far = world
                .query()
                .cast_ray(&Ray::new(body.center_of_mass() + Vec3::X, -Vec3::X))
                .unwrap()
                .unwrap();
            assert!(far.object == id.into() && (far.distance - 0.5).abs() < 0.01, "{far:?}");
        }
        assert!(world.bodies().all(|(_, body)| body.pose().position.is_finite()));
    }
    (stack.iter().map(|&cube| world.body(cube).unwrap().center_of_mass()).collect(), events)
}

#[track_caller]
fn leaves_a_stack_alone(disturb: impl FnOnce(&mut World)) -> Vec<Event> {
    let ((alone, _), (disturbed, events)) = (stack_beside(|_| ()), stack_beside(disturb));
    assert_near("top of the stack", alone[4].y, 4.5, 0.01);
    assert_below("disturbance", largest(alone.iter().zip(disturbed).map(|(a, b)| (*a - b).length())), 1e-6);
    events
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, impl Into<Error>>, object: &str, field: &str) {
    let error: Error = result.map_err(Into::into).unwrap_err();
    assert_eq!(error.field(), Some(field), "{error}");
    assert!(error.to_string().contains(object) && error.to_string().contains(field), "{error}");
}

fn crate_away() -> Body {
    Body::dynamic(cuboid([1.0; 3])).position(AWAY)
}

#[test]
fn bad_bodies_and_steps_are_refused_by_object_and_field() {
    leaves_a_stack_alone(|world| {
        let body = world.add_body(crate_away()).unwrap();
        assert_refused(world.apply_force(body, [f32::NAN, 0.0, 0.0]), "body", "force");
        assert_refused(world.set_velocity(body, [f32::INFINITY, 0.0, 0.0], Vec3::ZERO), "body", "velocity");
        assert_refused(world.add_body(crate_away().velocity([0.0, f32::INFINITY, 0.0])), "body", "velocity");
        assert_refused(world.add_body(crate_away().density(0.0)), "body", "density");
        assert_refused(
            world.add_body(crate_away().rotation(Quat { xyz: Vec3::ZERO, w: 0.0 })),
            "body",
            "rotation",
        );
        assert_refused(world.add_body(crate_away().position([100.0, -1e12, 0.0])), "body", "position");
        assert_refused(world.add_joint(Joint::ball(body, body, AWAY)), "joint", "bodies");
        assert_refused(world.set_gravity([0.0, f32::NAN, 0.0]), "world", "gravity");
        for dt in [0.0, -DT, f32::NAN, f32::INFINITY] {
            assert_refused(world.step(dt), "world", "dt");
        }
    });
}

#[test]
fn shapes_with_no_volume_are_refused_by_kind_and_field() {
    assert_refused(Shape::cuboid([1.0, 0.0, 1.0]), "box", "size");
    assert_refused(Shape::convex_hull(&[Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z]), "hull", "points");
    assert_refused(Shape::mesh(&[], &[]), "mesh", "triangles");
}

#[test]
fn bad_cloth_and_liquid_are_refused_by_object_and_field() {
    leaves_a_stack_alone(|world| {
        let cloth = || Cloth::grid([1.0, 1.0], [4, 4]).position(AWAY);
        assert_refused(world.add_cloth(cloth().area_density(0.0)), "cloth", "area_density");
        assert_refused(world.add_cloth(cloth().pin(Pins::Vertices(vec![25]))), "cloth", "pin");
        assert_refused(world.add_cloth(Cloth::grid([1.0, 1.0], [u32::MAX; 2])), "cloth", "cells");
        assert_refused(world.add_fluid(Fluid::new(f32::NAN)), "fluid", "spacing");
        let water = world.add_fluid(Fluid::new(0.001)).unwrap();
        assert_refused(world.fill(water, &Fill::new(cuboid([1.0; 3])).position(AWAY)), "fluid", "spacing");
        assert!(world.particle_positions().is_empty());
    });
}

#[test]
fn bad_ropes_and_soft_bodies_are_refused_by_object_and_field() {
    leaves_a_stack_alone(|world| {
        let (rope, jelly) =
            (|| Rope::between(AWAY, AWAY + Vec3::X, 4), || SoftBody::new(cuboid([1.0; 3])).position(AWAY));
        assert_refused(world.add_rope(rope().linear_density(0.0)), "rope", "linear_density");
        assert_refused(world.add_rope(rope().segments(0)), "rope", "segments");
        assert_refused(world.add_rope(Rope::through(&[AWAY, AWAY])), "rope", "points");
        assert_refused(world.add_soft_body(jelly().poissons_ratio(0.5)), "soft body", "poissons_ratio");
        assert_refused(world.add_soft_body(jelly().youngs_modulus(f32::NAN)), "soft body", "youngs_modulus");
        assert_refused(world.add_soft_body(jelly().pin(Pins::Corners)), "soft body", "pin");
        assert_eq!(world.deformables().count(), 0);
    });
}

#[test]
fn a_runaway_deformable_is_frozen_and_reported_once() {
    let mut runaway = None;
    let events = leaves_a_stack_alone(|world| {
        let jelly = SoftBody::new(cuboid([20.0; 3])).cell(10.0).position([100.0, -9.99e6, 0.0]);
        runaway = world.add_soft_body(jelly.velocity([0.0, -1e4, 0.0])).ok();
    });
    assert_eq!(events, [Event::DeformableFrozen(runaway.unwrap())]);
}

#[test]
fn a_runaway_body_is_frozen_and_reported_once() {
    let mut runaways = Vec::new();
    let events = leaves_a_stack_alone(|world| {
        let (pushed, fleeing) =
            (crate_away(), crate_away().position([100.0, -9.99e6, 0.0]).velocity([0.0, -1e4, 0.0]));
        runaways.extend([pushed, fleeing].map(|body| world.add_body(body).unwrap()));
        world.apply_force(runaways[0], [1e19, 0.0, 0.0]).unwrap();
    });
    assert_eq!(events, [Event::BodyFrozen(runaways[0]), Event::BodyFrozen(runaways[1])]);
}

#[test]
fn a_handle_that_a_restore_has_undone_is_an_error() {
    let mut world = new_world();
    let empty = world.save();
    let body = world.add_body(crate_away()).unwrap();
    world.restore(&empty);
    assert!(matches!(world.body(body), Err(Error::StaleHandle { .. })));
}
