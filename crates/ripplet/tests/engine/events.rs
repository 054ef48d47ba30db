//! Triggers, contact events and collision masks.

use crate::support::*;
use ripplet::{Body, Cloth, Error, Event, Fill, Object, Trigger, Vec3, World};

/// Every event with the time at the end of its step.
fn events(world: &mut World, seconds: f32) -> Vec<(f32, Event)> {
    let mut all = Vec::new();
    for _ in 0..(seconds / DT).round() as u32 {
        world.step(DT).unwrap();
        all.extend(world.events().iter().map(|&event| (world.time() as f32, event)));
    }
    all
}

/// Whether it is an entry, and of what into what.
fn crossing(event: Event) -> (bool, ripplet::TriggerId, Object) {
    match event {
        Event::TriggerEntered { trigger, object, .. } => (true, trigger, object),
        Event::TriggerLeft { trigger, object, .. } => (false, trigger, object),
        other => panic!("{other}"),
    }
}

#[test]
fn a_ball_a_cloth_and_a_drop_each_enter_and_leave_a_trigger_once_and_fall_freely_through_it() {
    let mut world = new_world();
    let gate = Trigger::new(cuboid([10.0, 1.0, 10.0])).position([0.0, -1.5, 0.0]);
    let (trigger, blind) =
        (world.add_trigger(gate.clone()).unwrap(), world.add_trigger(gate.mask(2)).unwrap());
    world.add_body(Body::fixed(sphere(0.1)).position([0.0, -1.5, 3.0])).unwrap();
    let ball = world.add_body(Body::dynamic(sphere(0.1))).unwrap();
    let cloth = world.add_cloth(Cloth::grid([0.5, 0.5], [2, 2]).position([2.0, 0.0, 0.0])).unwrap();
    let drop = add_water(&mut world, 0.02, &Fill::new(cuboid([0.04; 3])).position([-2.0, 0.0, 0.0]));
    let mut all = events(&mut world, 0.55);
    assert_eq!(world.trigger_contents(trigger).unwrap(), [ball.into(), cloth.into(), drop.into()]);
    assert_eq!(world.trigger_contents(blind).unwrap(), []);
    all.extend(events(&mut world, 0.5));
    assert_eq!(all.len(), 6);
    for (object, reach) in [(Object::from(ball), 0.1), (cloth.into(), 0.0), (drop.into(), 0.027)] {
        for (enters, fall) in [(true, 1.0 - reach), (false, 2.0 + reach)] {
            let time = all.iter().find(|found| crossing(found.1) == (enters, trigger, object)).unwrap().0;
            assert_near("time", time, (2.0f32 * fall / G).sqrt(), DT);
        }
    }
}

#[test]
fn a_trigger_rides_on_its_body_and_can_be_moved_and_removed() {
    let mut world = weightless_world();
    let carrier = world.add_body(Body::kinematic(sphere(0.6)).velocity(Vec3::X)).unwrap();
    let object = world.add_body(Body::dynamic(sphere(0.25)).position([2.0, 1.0, 0.0])).unwrap().into();
    let trigger =
        world.add_trigger(Trigger::new(sphere(0.5)).position(Vec3::Y).attached_to(carrier)).unwrap();
    let [(time, entered)] = events(&mut world, 2.0)[..] else { panic!() };
    assert_eq!(crossing(entered), (true, trigger, object));
    assert_near("time", time, 1.25 + 0.5 * DT, 0.6 * DT);
    world.move_trigger(trigger, -Vec3::Y).unwrap();
    assert_eq!(crossing(events(&mut world, DT)[0].1), (false, trigger, object));
    assert_eq!(world.move_trigger(trigger, [f32::NAN; 3]).unwrap_err().field(), Some("position"));
    world.remove_trigger(trigger).unwrap();
    assert!(matches!(world.trigger_contents(trigger), Err(Error::StaleHandle { .. })));
}

#[test]
fn a_collision_begins_and_ends_once_with_the_impulse_that_momentum_demands() {
    let mut world = weightless_world();
    let bullet = Body::dynamic(sphere(0.1)).mass(1.0).restitution(0.5).velocity([4.0, 0.0, 0.0]);
    let bullet = world.add_body(bullet.report_contacts(true)).unwrap();
    let target = world.add_body(Body::dynamic(sphere(0.2)).mass(3.0).position([1.0, 0.0, 0.0])).unwrap();
    let [(_, Event::ContactBegan(contact)), (_, ended)] = events(&mut world, 0.5)[..] else { panic!() };
    assert_eq!((contact.bodies, ended), ([bullet, target], Event::ContactEnded([bullet, target])));
    // The reduced mass, times the closing speed, times one plus the restitution.
    assert_within_percent("impulse", contact.impulse.x, 0.75 * 4.0 * 1.5, 1.0);
    assert_near("normal", contact.normal.x, 1.0, 1e-6);
    assert_near("point", contact.point.x, 0.8, 0.02);
}

#[test]
fn a_crate_that_lands_and_sleeps_stays_in_one_contact_that_carries_its_weight() {
    let mut world = new_world();
    let floor = world.add_body(ground()).unwrap();
    let lander = Body::dynamic(cuboid([1.0; 3])).mass(10.0).position([2.0, 1.0, 0.0]);
    let lander = world.add_body(lander.report_contacts(true)).unwrap();
    world.add_body(Body::dynamic(sphere(0.5)).position([-2.0, 1.0, 0.0])).unwrap();
    let [(time, Event::ContactBegan(landing))] = events(&mut world, 2.0)[..] else { panic!() };
    assert_eq!(landing.bodies, [floor, lander]);
    assert_near("time", time, (1.0 / G).sqrt(), DT);
    assert_near("point", (landing.point - Vec3::X * 2.0).length(), 0.0, 1e-3);
    assert!(world.body(lander).unwrap().is_sleeping());
    assert_eq!(world.contacts().count(), 2);
    assert_within_percent(
        "impulse",
        world.contacts().find(|contact| contact.bodies == landing.bodies).unwrap().impulse.y,
        10.0 * G * DT,
        1.0,
    );
}

#[test]
fn a_contact_outlasts_sleep_and_waking_and_ends_once_when_a_sleeping_end_goes() {
    for removed in 0..2 {
        let mut world = new_world();
        let cube = Body::dynamic(cuboid([1.0; 3])).position([0.0, 0.5, 0.0]).report_contacts(true);
        let pair = [ground(), cube].map(|body| world.add_body(body).unwrap());
        assert_eq!(events(&mut world, 1.0).len(), 1);
        world.wake(pair[1]).unwrap();
        run(&mut world, 1.0);
        assert!(world.body(pair[1]).unwrap().is_sleeping());
        world.remove_body(pair[removed]).unwrap();
        let [(_, ended)] = events(&mut world, 0.5)[..] else { panic!() };
        assert_eq!(ended, Event::ContactEnded(pair));
    }
}

#[test]
fn bodies_collide_only_if_each_is_in_the_mask_of_the_other() {
    let mut world = new_world();
    world.add_body(ground().groups(4).mask(1 | 2)).unwrap();
    let balls = [(1, 4), (2, u32::MAX), (8, 4), (1, 3)].into_iter().zip(0u8..).map(|((groups, mask), x)| {
        world
            .add_body(Body::dynamic(sphere(0.1)).groups(groups).mask(mask).position([x.into(), 0.1, 0.0]))
            .unwrap()
    });
    let balls: Vec<_> = balls.collect();
    run(&mut world, 0.5);
    let held = balls.iter().map(|&ball| world.body(ball).unwrap().center_of_mass().y > 0.0);
    assert!(held.eq([true, true, false, false]));
}
