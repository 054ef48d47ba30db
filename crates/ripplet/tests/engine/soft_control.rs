//! Steering deformables: attachments, animated poses and a user's own constraints.

use crate::support::*;
use ripplet::{
    Anchor, Body, Cloth, Constraint, ConstraintRows, Error, Event, Object, Pins, Ray, Rope, SoftBody, Vec3,
    vec3,
};

#[test]
fn a_body_hangs_from_cloth_that_hangs_from_a_rope_until_it_is_detached() {
    let mut world = new_world();
    let rope = Rope::between(Vec3::Y * 0.5, Vec3::ZERO, 10).pin(Pins::Vertices(vec![0])).drag(10.0);
    let rope = world.add_rope(rope).unwrap();
    let cloth = world.add_cloth(Cloth::grid([0.4, 0.4], [8, 8]).drag(10.0)).unwrap();
    let load = world
        .add_body(
            Body::dynamic(cuboid([0.4, 0.05, 0.4])).mass(2.0).linear_damping(10.0).position([0.0, -0.1, 0.0]),
        )
        .unwrap();
    world.attach(rope, 10, Anchor::Vertex(cloth, 40)).unwrap();
    [0, 8, 72, 80].into_iter().for_each(|corner| world.attach(cloth, corner, load).unwrap());
    run(&mut world, 3.0);
    assert_within_percent(
        "load on the pin",
        -world.deformable(rope).unwrap().pin_force().y,
        (2.0 + 0.032 + 0.025) * G,
        2.0,
    );
    assert_within_percent("force on the body", world.body(load).unwrap().force().y, 2.0 * G, 2.0);
    assert_below("gap to the rope", (points(&world, rope)[10] - points(&world, cloth)[40]).length(), 1e-3);
    let hitch = world.body(load).unwrap().pose().to_world(vec3(-0.2, 0.1, -0.2));
    assert_below("gap to the body", (points(&world, cloth)[0] - hitch).length(), 1e-3);
    world.detach(rope, 10).unwrap();
    run(&mut world, 1.0);
    assert_below("height", center(&world, load).y, -0.8);
}

#[test]
fn what_sleeps_on_a_body_wakes_when_that_moves_or_goes() {
    let mut world = new_world();
    let hook = world.add_body(Body::kinematic(sphere(0.01)).position([0.0, 0.0, -50.0])).unwrap();
    let rope = world.add_rope(Rope::between(Vec3::ZERO, -Vec3::Y, 10).drag(5.0)).unwrap();
    world.attach(rope, 0, hook).unwrap();
    for speed in [1.0, 0.0] {
        run(&mut world, 1.0);
        assert_eq!(world.stats().sleeping_islands, usize::from(speed > 0.0));
        world.change_body(hook, |hook| hook.velocity(Vec3::Y * speed)).unwrap();
    }
    run(&mut world, 2.0);
    assert_near("height", points(&world, rope)[0].y, 1.0, 1e-3);
    assert_eq!(world.stats().sleeping_islands, 1);
    world.remove_body(hook).unwrap();
    run(&mut world, 1.0);
    assert_below("height", points(&world, rope)[0].y, 0.0);
}

#[test]
fn pins_follow_an_animated_pose_and_other_vertices_stay_within_their_distances() {
    let mut world = new_world();
    let cape =
        world.add_cloth(Cloth::grid([1.0, 1.0], [10, 10]).pin(Pins::Vertices((0..11).collect()))).unwrap();
    let (rest, limits): (_, Vec<f32>) =
        (points(&world, cape).to_vec(), (0..121).map(|vertex| 0.02 * (vertex / 11) as f32).collect());
    world.limit_distances(cape, &limits).unwrap();
    let mut furthest = 0f32;
    for step in 1..=120 {
        let pose: Vec<Vec3> = rest
            .iter()
            .map(|&point| point + vec3(1.0, 0.3, 0.5) * (1.0 - libm::cosf(0.1 * step as f32)))
            .collect();
        world.animate(cape, &pose).unwrap();
        world.step(DT).unwrap();
        let distances: Vec<f32> =
            points(&world, cape).iter().zip(&pose).map(|(&now, &posed)| (now - posed).length()).collect();
        assert!(
            distances.iter().zip(&limits).all(|(distance, limit)| *distance < limit + 1e-4),
            "in step {step}"
        );
        furthest = largest([furthest, largest(distances)]);
    }
    assert_near("the hem's widest swing", furthest, 0.2, 1e-3);
}

/// Keeps a vertex on a spring to the origin, and another above a height.
struct Rig {
    sprung: u32,
    lifted: u32,
}

impl Constraint for Rig {
    fn rows(&self, _: f64, positions: &[Vec3], rows: &mut ConstraintRows) -> Result<(), Error> {
        rows.equality(positions[0].y, &[(self.sprung, Vec3::Y)], 0.1)?;
        rows.inequality(positions[1].y + 0.2, &[(self.lifted, Vec3::Y)], 0.0)
    }
}

#[test]
fn a_users_constraints_act_with_their_compliance_and_only_on_their_side() {
    let mut world = new_world();
    let rod =
        world.add_rope(Rope::between(Vec3::ZERO, Vec3::X * 2.0, 1).linear_density(0.1).drag(10.0)).unwrap();
    world.add_constraint(rod, Rig { sprung: 0, lifted: 1 }).unwrap();
    let heights = record(&mut world, 3.0, |world| points(world, rod)[1].y);
    assert!(heights[3] > -0.05 && largest(heights.iter().map(|height| -height)) < 0.2001);
    assert_near("the lifted end", points(&world, rod)[1].y, -0.2, 1e-4);
    assert_within_percent("the sprung end", -points(&world, rod)[0].y, 0.1 * G * 0.1, 1.0);

    world.add_constraint(rod, Rig { sprung: 0, lifted: 2 }).unwrap();
    world.step(DT).unwrap();
    assert_eq!(world.events(), [Event::ConstraintFailed(rod)]);
    world.clear_constraints(rod).unwrap();
    run(&mut world, 1.0);
    assert_below("height", points(&world, rod)[1].y, -0.8);
}

#[test]
fn rays_meet_a_rope_and_a_soft_body_where_they_are() {
    let mut world = new_world();
    let rope = world.add_rope(Rope::between([-1.0, 2.0, 0.0], [1.0, 2.0, 0.0], 10).radius(0.02)).unwrap();
    let block = world.add_soft_body(SoftBody::new(cuboid([0.6; 3]))).unwrap();
    let hits = world.query().all_hits(&Ray::new([0.25, 3.0, 0.0], -Vec3::Y)).unwrap();
    assert_eq!(hits.iter().map(|hit| hit.object).collect::<Vec<Object>>(), [rope.into(), block.into()]);
    assert_eq!(hits[0].part, 6);
    assert_near("to the rope", hits[0].distance, 0.98, 1e-5);
    assert_near("to the block", hits[1].distance, 2.7, 1e-5);
}
