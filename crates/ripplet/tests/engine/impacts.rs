//! Restitution.

use crate::support::*;
use ripplet::{Body, BodyId, Joint, Vec3, vec3};

#[test]
fn a_ball_rebounds_to_the_square_of_its_restitution_at_any_rate() {
    for (rate, restitution) in
        [30.0, 60.0, 240.0].into_iter().flat_map(|rate| [0.5, 0.8, 1.0].map(|e| (rate, e)))
    {
        let mut world = new_world();
        world.add_body(ground()).unwrap();
        let ball = world
            .add_body(Body::dynamic(sphere(0.1)).restitution(restitution).position([0.0, 2.1, 0.0]))
            .unwrap();
        let heights = record_at(&mut world, rate, 27.0, |world| center(world, ball).y - 0.1);
        let peaks: Vec<f32> =
            heights.windows(3).filter(|y| y[1] > y[0] && y[1] >= y[2]).map(|y| y[1]).collect();
        assert_near("first rebound", peaks[0], 2.0 * restitution * restitution, 0.04);
        if restitution == 1.0 {
            assert_near("twentieth rebound", peaks[19], 1.91, 0.11);
        } else {
            assert!(world.body(ball).unwrap().is_sleeping());
        }
    }
}

#[test]
fn a_box_that_lands_flat_bounces_flat() {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let cube =
        world.add_body(Body::dynamic(cuboid([0.4; 3])).restitution(0.7).position([0.0, 1.2, 0.0])).unwrap();
    run(&mut world, 0.6);
    assert_below("spin", spin(&world, cube).length(), 0.01);
    assert_near("rebound", largest(record(&mut world, 0.4, |world| center(world, cube).y - 0.2)), 0.49, 0.01);
}

#[test]
fn a_glancing_shot_parts_equal_balls_at_a_right_angle() {
    for speed in [1.0, 100.0] {
        let mut world = weightless_world();
        let ball = Body::dynamic(sphere(0.03)).restitution(1.0).friction(0.0);
        let struck = world.add_body(ball.clone()).unwrap();
        world.add_body(ball.position([-0.5, -0.03, 0.0]).velocity([speed, 0.0, 0.0])).unwrap();
        run(&mut world, 1.0);
        // Along the line of centres, 30° off the shot.
        let expected = vec3(0.75, 0.433, 0.0) * speed;
        assert_below("error in velocity", (velocity(&world, struck) - expected).length(), 0.03 * speed);
    }
}

#[test]
fn newtons_cradle_sends_out_as_many_balls_as_come_in() {
    for (incoming, spacing) in [(1, 0.1), (2, 0.1), (1, 0.1005), (3, 0.1005)] {
        let mut world = new_world();
        let frame = add_frame(&mut world);
        let mut hang = |index: usize| {
            let (x, speed) = (spacing * index as f32, if index < incoming { 1.0 } else { 0.0 });
            let ball = Body::dynamic(sphere(0.05)).restitution(1.0).friction(0.0).position([x, 0.0, 0.0]);
            let ball = world.add_body(ball.velocity(Vec3::X * speed)).unwrap();
            world.add_joint(Joint::distance(frame, ball, [x, 1.0, 0.0], [x, 0.0, 0.0])).unwrap();
            ball
        };
        let balls: Vec<BodyId> = (0..5).map(&mut hang).collect();
        run(&mut world, 2.0 * DT);
        for (index, &ball) in balls.iter().enumerate() {
            assert_near(
                "speed",
                velocity(&world, ball).x,
                if index >= 5 - incoming { 1.0 } else { 0.0 },
                0.02,
            );
        }
        // Half a swing later they have come back, and the first ones are on their way out.
        run(&mut world, 1.5 - 2.0 * DT);
        assert_near("reach of the first", center(&world, balls[0]).x, -1.0 / G.sqrt(), 0.02);
        assert_near("the last", center(&world, balls[4]).x, 4.0 * spacing, 0.02);
    }
}
