//! What breaks, what falls, and what a break keeps.

use crate::support::*;
use ripplet::*;

fn breakable(
    world: &mut World,
    body: Body,
    levels: &[u32],
    more: impl FnOnce(Fracture) -> Fracture,
) -> FractureId {
    let body = world.add_body(body).unwrap();
    let chunks = Chunks::new(world.body(body).unwrap().shape(), levels, 1).unwrap();
    world.add_fracture(more(Fracture::new(body, chunks))).unwrap()
}

/// It stands on the origin, across x.
fn wall() -> Body {
    Body::fixed(cuboid([0.2, 2.0, 6.0])).position([0.0, 1.0, 0.0]).density(2000.0)
}

fn fragments(world: &World, id: FractureId) -> Vec<BodyView<'_>> {
    let view = world.fracture(id).unwrap();
    view.debris().iter().chain([&view.body()]).map(|&body| world.body(body).unwrap()).collect()
}

fn field(shape: Shape, at: [f32; 3]) -> geometry::Field {
    geometry::Field::new(&shape, at).unwrap()
}

fn momenta(world: &World) -> [Vec3; 2] {
    let about_origin = |body: BodyView<'_>| {
        body.angular_momentum() + body.center_of_mass().cross(body.velocity()) * body.mass()
    };
    [world.momentum(), world.bodies().map(|(_, body)| about_origin(body)).sum()]
}

fn broken_area(world: &World, id: FractureId) -> f32 {
    world.fracture(id).unwrap().bonds().iter().filter(|bond| bond.is_broken()).map(|bond| bond.area).sum()
}

#[test]
fn a_break_keeps_mass_and_both_momenta() {
    let [disc, hole] = [[0.7, 0.3], [0.35, 1.0]]
        .map(|[radius, length]| field(Shape::cylinder(radius, length).unwrap(), [0.0; 3]));
    let ring = Shape::field(&disc.difference(&hole).unwrap(), 0.1).unwrap();
    for (shape, angular_percent) in [(cuboid([1.0, 0.5, 2.0]), 0.01), (ring, 1.0)] {
        let mut world = weightless_world();
        let body = Body::dynamic(shape)
            .position([1.0, 2.0, 3.0])
            .rotation(Quat::from_axis_angle([1.0, 2.0, 3.0], 1.0));
        let id = breakable(
            &mut world,
            body.velocity([0.3, -0.1, 0.2]).angular_velocity([1.0, 4.0, -2.0]),
            &[6, 3],
            |own| own,
        );
        let (mass, before) = (fragments(&world, id)[0].mass(), momenta(&world));
        world.cut(id, |_, _| true).unwrap();
        world.step(1e-6).unwrap();
        let (view, after) = (world.fracture(id).unwrap(), momenta(&world));
        assert_eq!(view.debris().len() + 1, view.chunks().leaves().count());
        assert_within_percent("mass", fragments(&world, id).iter().map(BodyView::mass).sum(), mass, 0.001);
        assert_below("change of momentum", (after[0] - before[0]).length() / before[0].length(), 1e-4);
        assert_below(
            "change of angular momentum",
            (after[1] - before[1]).length() / before[1].length(),
            0.01 * angular_percent,
        );

        let count =
            |is_kind: fn(&Event) -> bool| world.events().iter().filter(|event| is_kind(event)).count();
        assert_eq!(count(|event| matches!(event, Event::BondBroke { .. })), view.bonds().len());
        assert_eq!(count(|event| matches!(event, Event::FragmentMade { .. })), view.debris().len());
    }
}

#[test]
fn an_impact_keeps_momentum_and_pays_for_the_bonds_that_it_breaks() {
    let mut world = weightless_world();
    let id = breakable(&mut world, Body::dynamic(cuboid([0.2, 2.0, 2.0])), &[30], |own| own);
    world
        .add_body(
            Body::dynamic(sphere(0.2)).mass(200.0).position([-1.0, 0.1, 0.2]).velocity([20.0, 0.0, 0.0]),
        )
        .unwrap();
    let (momentum, energy) = (world.momentum(), world.energy() as f32);
    settle(&mut world, 60.0, 0.5);
    assert!(world.fracture(id).unwrap().debris().len() > 5);
    assert_below("change of momentum", (world.momentum() - momentum).length() / momentum.length(), 1e-4);
    assert_below(
        "energy, with that of the bonds",
        world.energy() as f32 + 0.5 * 2000.0 * broken_area(&world, id),
        energy,
    );
}

#[test]
fn a_blow_is_as_hard_at_any_moment_of_a_step() {
    let first_breaks = |phase: u32| {
        let mut world = weightless_world();
        breakable(&mut world, wall(), &[200], |own| own);
        let ball = Body::dynamic(sphere(0.3)).mass(400.0).velocity([6.0, 0.0, 0.0]);
        world.add_body(ball.position([-1.0 - 0.1 * phase as f32 / 16.0, 1.0, 0.0])).unwrap();
        let mut breaks = (0..20).map(|_| {
            world.step(1.0 / 60.0).unwrap();
            world.events().iter().filter(|event| matches!(event, Event::BondBroke { .. })).count()
        });
        breaks.find(|&count| count > 0)
    };
    let all: Vec<_> = (0..16).map(first_breaks).collect();
    assert!(all[0].is_some() && all.iter().all(|&count| count == all[0]), "{all:?}");
}

#[test]
fn a_cut_pillar_drops_what_it_held_and_nothing_else() {
    // Two pillars on one base, each with a slab of its own on top.
    let block = |size: [f32; 3], at: [f32; 3]| field(cuboid(size), at);
    let mut parts = vec![block([6.0, 0.5, 1.0], [0.0, 0.25, 0.0])];
    parts.extend(
        [-1.5, 1.5]
            .into_iter()
            .flat_map(|x| [block([0.5, 3.0, 0.5], [x, 1.6, 0.0]), block([2.0, 0.5, 1.0], [x, 3.25, 0.0])]),
    );
    let shape = Shape::field(&parts.into_iter().reduce(|a, b| a.union(&b).unwrap()).unwrap(), 0.125).unwrap();
    let mut world = new_world();
    let id = breakable(&mut world, Body::fixed(shape), &[24, 2], |own| own);
    settle(&mut world, 60.0, 0.5);
    assert_eq!(world.bodies().count(), 1);

    let centers: Vec<Vec3> =
        world.fracture(id).unwrap().chunks().all().iter().map(|chunk| chunk.center).collect();
    let is_above_cut = |chunk: u32| centers[chunk as usize].x < 0.0 && centers[chunk as usize].y > 1.8;
    world
        .cut(id, |bond, _| {
            bond.chunks.1.is_some_and(|other| is_above_cut(other) != is_above_cut(bond.chunks.0))
        })
        .unwrap();
    world.step(DT).unwrap();
    let view = world.fracture(id).unwrap();
    let &[top] = view.debris() else { panic!("{:?}", view.debris()) };
    for (chunk, _) in view.chunks().leaves() {
        assert_eq!(view.body_of(chunk), Some(if is_above_cut(chunk) { top } else { view.body() }));
    }
    assert_eq!(world.body(view.body()).unwrap().motion(), Motion::Fixed);

    // With the stump gone from under it, it falls freely.
    let is_stump = |chunk: u32| {
        centers[chunk as usize].x < 0.0 && centers[chunk as usize].y > 1.0 && !is_above_cut(chunk)
    };
    world.cut(id, |bond, _| is_stump(bond.chunks.0) || bond.chunks.1.is_some_and(is_stump)).unwrap();
    world.step(DT).unwrap();
    let stumps = world.fracture(id).unwrap().debris()[1..].to_vec();
    stumps.into_iter().for_each(|stump| world.remove_body(stump).unwrap());
    let before = velocity(&world, top).y;
    settle(&mut world, 60.0, 0.1);
    assert_within_percent("fall", velocity(&world, top).y - before, -0.1 * G, 1.0);
}

#[test]
fn what_has_another_path_to_an_anchor_stays() {
    let mut world = new_world();
    let ends = |own: Fracture| {
        [-3.0, 3.0].into_iter().fold(own, |own, z| own.anchor(cuboid([1.0, 3.0, 0.1]), [0.0, 1.0, z]))
    };
    let id = breakable(&mut world, wall(), &[40], ends);
    let centers: Vec<Vec3> =
        world.fracture(id).unwrap().chunks().all().iter().map(|chunk| chunk.center).collect();
    let mut cut_across = |z: f32| {
        let is_beyond = |chunk: u32| centers[chunk as usize].z > z;
        world
            .cut(id, |bond, _| {
                bond.chunks.1.is_some_and(|other| is_beyond(other) != is_beyond(bond.chunks.0))
            })
            .unwrap();
        world.step(DT).unwrap();
        fragments(&world, id).iter().map(BodyView::mass).sum::<f32>()
    };
    assert_eq!(cut_across(-1.0), 0.0);
    assert_within_percent("mass between two cuts", cut_across(1.0), 2000.0 * 0.2 * 2.0 * 2.0, 25.0);
}

#[test]
fn an_explosion_falls_off_with_the_square_of_the_distance() {
    for energy in [1e4, 4e4] {
        let mut world = weightless_world();
        let id = breakable(&mut world, wall(), &[200], |own| own.strength(1000.0));
        let balls = [5.0, 10.0]
            .map(|x| world.add_body(Body::dynamic(sphere(0.1)).position([x + 0.5, 1.0, 0.0])).unwrap());
        world.explode([0.5, 1.0, 0.0], energy).unwrap();
        world.step(DT).unwrap();
        let reach = (energy / (4.0 * std::f32::consts::PI * 1000.0)).sqrt();
        for bond in world.fracture(id).unwrap().bonds() {
            let distance = (bond.center - vec3(0.5, 0.0, 0.0)).length() / reach;
            // Loose chunks that are thrown may break a few more.
            assert!(
                if bond.is_broken() { distance < 1.3 } else { distance > 0.99 },
                "{bond:?} at {distance} reaches"
            );
        }
        assert!(world.fracture(id).unwrap().debris().len() > 10);
        assert_within_percent(
            "ratio of speeds",
            velocity(&world, balls[0]).x / velocity(&world, balls[1]).x,
            2.0,
            0.1,
        );
    }
}

#[test]
fn weak_blows_add_up_and_finer_levels_need_harder_ones() {
    let mut world = weightless_world();
    let id = breakable(&mut world, wall().motion(Motion::Dynamic).density(1e7), &[5, 4], |own| own);
    // From 100 m, each brings 0.3 of the first level's strength.
    let counts = [(); 7].map(|()| {
        world.explode([100.0, 1.0, 0.0], 0.3 * 2000.0 * 4.0 * std::f32::consts::PI * 1e4).unwrap();
        world.step(1e-4).unwrap();
        fragments(&world, id).len()
    });
    assert_eq!(counts, [1, 1, 1, 5, 5, 5, 20]);
}

#[test]
fn a_fast_car_goes_through_a_wall_and_a_slow_one_does_not() {
    for (speed, passes) in [(1.0, false), (20.0, true)] {
        let mut world = new_world();
        world.add_body(ground()).unwrap();
        let id = breakable(&mut world, wall().density(1200.0), &[40, 2], |own| own.strength(4000.0));
        let car = world
            .add_vehicle(Vehicle::new(1500.0).position([-2.6, 0.0, 0.0]).velocity([speed, 0.0, 0.0]))
            .unwrap();
        let (car, energy) = (world.vehicle(car).unwrap().body(), 0.5 * 1500.0 * speed * speed);
        let fastest = record_at(&mut world, 60.0, 2.0, |world| {
            largest(fragments(world, id).iter().map(|body| body.velocity().length()))
        });
        assert_eq!(
            (center(&world, car).x > 2.0, world.fracture(id).unwrap().debris().len() > 10),
            (passes, passes)
        );
        assert_below("speed of debris", largest(fastest), 1.5 * speed);
        assert_below("energy of the broken bonds", 4000.0 * broken_area(&world, id), energy);
    }
}

#[test]
fn unbroken_it_is_one_body_with_the_same_motion() {
    let hash_and_work = |levels: &[u32]| {
        let mut world = new_world();
        world.add_body(ground()).unwrap();
        let body = wall().motion(Motion::Dynamic).position([0.0, 1.01, 0.0]);
        if levels.is_empty() {
            world.add_body(body).unwrap();
        } else {
            breakable(&mut world, body, levels, |own| own);
        }
        world.add_body(Body::dynamic(sphere(0.1)).position([0.0, 2.2, 0.0])).unwrap();
        record(&mut world, 2.0, |world| {
            (world.bodies().map(|(_, body)| body.pose()).collect::<Vec<_>>(), world.stats().near_pairs)
        })
    };
    assert_eq!(hash_and_work(&[100, 4]), hash_and_work(&[]));
}

#[test]
fn the_budget_removes_the_smallest_debris() {
    let mut world = weightless_world();
    let id = breakable(&mut world, wall(), &[30], |own| own.max_debris(8));
    let mut volumes: Vec<f32> =
        world.fracture(id).unwrap().chunks().leaves().map(|(_, chunk)| chunk.volume).collect();
    volumes.sort_by(|a, b| b.total_cmp(a));
    world.cut(id, |_, _| true).unwrap();
    world.step(DT).unwrap();
    assert_eq!(world.bodies().count(), 9);
    assert_eq!(
        world.events().iter().filter(|event| matches!(event, Event::FragmentRemoved { .. })).count(),
        21
    );
    assert_within_percent(
        "mass",
        fragments(&world, id).iter().map(BodyView::mass).sum(),
        2000.0 * volumes[..9].iter().sum::<f32>(),
        0.01,
    );
    let bodies: Vec<_> = world.bodies().map(|(body, _)| body).collect();
    bodies.into_iter().for_each(|body| world.remove_body(body).unwrap());
    assert!(world.fracture(id).is_err());
    world.step(DT).unwrap();
}

#[test]
fn a_joint_goes_with_the_chunk_that_it_is_on() {
    let mut world = new_world();
    let id = breakable(&mut world, Body::dynamic(cuboid([2.0, 0.2, 0.2])), &[6], |own| own);
    let (frame, beam) = (add_frame(&mut world), world.fracture(id).unwrap().body());
    let joints = [-0.95, 0.95].map(|x| world.add_joint(Joint::ball(frame, beam, [x, 0.1, 0.0])).unwrap());
    world.cut(id, |_, _| true).unwrap();
    settle(&mut world, 60.0, 0.2);
    let holders = joints.map(|joint| world.joint(joint).unwrap().bodies()[1]);
    assert!(center(&world, holders[0]).x < -0.6 && center(&world, holders[1]).x > 0.6);
    assert_below("gap", largest(joints.map(|joint| gap(&world, joint))), 0.002);
}

#[test]
fn a_holed_wall_holds_the_liquid_below_the_hole_and_cloth_catches_debris() {
    let mut world = new_world();
    add_tank(&mut world, 0.6);
    let id = breakable(
        &mut world,
        Body::fixed(cuboid([0.06, 0.6, 0.6])).position([0.0, 0.3, 0.0]).density(500.0),
        &[30],
        |own| own,
    );
    let water =
        add_water(&mut world, 0.03, &Fill::new(cuboid([0.27, 0.15, 0.6])).position([-0.165, 0.075, 0.0]));
    let net = world
        .add_cloth(Cloth::grid([0.25, 0.58], [6, 12]).position([0.165, 0.2, 0.0]).pin(Pins::Edges))
        .unwrap();
    world.cut(id, |_, center| center.y > 0.4).unwrap();
    world.step(DT).unwrap();
    let debris = world.fracture(id).unwrap().debris().to_vec();
    let thrown =
        debris.into_iter().max_by(|a, b| center(&world, *a).y.total_cmp(&center(&world, *b).y)).unwrap();
    let aim = vec3(0.165, 0.35, 0.0) - center(&world, thrown) + world.body(thrown).unwrap().pose().position;
    world.change_body(thrown, |body| body.position(aim)).unwrap();
    settle(&mut world, 60.0, 1.5);
    assert_below("furthest particle", world.fluid(water).unwrap().bounds().unwrap().max.x, -0.03);
    assert!(center(&world, thrown).y > 0.15 && world.deformable(net).unwrap().pin_force().y.abs() > 1.0);
}

#[test]
fn bad_values_are_refused() {
    let mut world = new_world();
    let [fixed, loose, ball] = [wall(), wall().motion(Motion::Dynamic), Body::fixed(sphere(1.0))]
        .map(|body| world.add_body(body).unwrap());
    let chunks = Chunks::new(world.body(fixed).unwrap().shape(), &[4], 0).unwrap();
    let of = |body| Fracture::new(body, chunks.clone());
    let bad = [
        ("chunks", of(ball)),
        ("strength", of(fixed).strength(0.0)),
        ("anchors", of(loose).anchor(sphere(1.0), Vec3::ZERO)),
        ("anchors", of(fixed).anchor(sphere(1.0), [9.0; 3])),
    ];
    for (field, fracture) in bad {
        assert_eq!(world.add_fracture(fracture).unwrap_err().field(), Some(field));
    }
    world.add_fracture(of(fixed)).unwrap();
    assert_eq!(world.add_fracture(of(fixed)).unwrap_err().field(), Some("body"));
    assert_eq!(world.change_body(fixed, |body| body.shape(sphere(1.0))).unwrap_err().field(), Some("shape"));
    assert_eq!(world.explode(Vec3::ZERO, f32::NAN).unwrap_err().field(), Some("energy"));
}

#[test]
fn a_cannonball_goes_through_and_its_chunks_do_not_jam() {
    for (seed, levels) in (0..4).flat_map(|seed| [(seed, &[40, 3][..]), (seed, &[80])]) {
        let (mut world, shape) = (new_world(), cuboid([0.25, 2.4, 4.0]));
        let wall = world.add_body(Body::fixed(shape.clone()).density(1900.0)).unwrap();
        world.add_fracture(Fracture::new(wall, Chunks::new(&shape, levels, seed).unwrap())).unwrap();
        let ball = world
            .add_body(
                Body::dynamic(sphere(0.22))
                    .density(7800.0)
                    .position([-0.5, 0.0, 0.0])
                    .velocity([14.0, 0.0, 0.0]),
            )
            .unwrap();
        settle(&mut world, 60.0, 0.25);
        assert_below("share of its speed that it lost", 1.0 - velocity(&world, ball).x / 14.0, 0.8);
    }
}

#[test]
fn a_plate_shields_a_wall_and_a_runner_does_not_break_one() {
    for phase in [0.0, 0.25, 0.5, 0.75] {
        let mut world = new_world();
        world.add_body(ground()).unwrap();
        let id = breakable(&mut world, wall().motion(Motion::Dynamic), &[24, 3], |own| own);
        world.add_body(Body::fixed(cuboid([0.1, 2.0, 1.0])).position([-0.4, 1.0, 0.0])).unwrap();
        world
            .add_body(
                Body::dynamic(sphere(0.1))
                    .mass(20.0)
                    .position([-3.0 - 1.67 * phase, 1.0, 0.0])
                    .velocity([100.0, 0.0, 0.0]),
            )
            .unwrap();
        let runner =
            world.add_character(Character::new(1.8, 0.3).position([-1.0 - 0.13 * phase, 0.0, 2.0])).unwrap();
        world.walk(runner, [8.0, 0.0, 0.0]).unwrap();
        settle(&mut world, 60.0, 0.25);
        assert_eq!(broken_area(&world, id), 0.0);
    }
}

#[test]
fn an_explosion_inside_gives_no_more_than_its_share_and_the_mass_is_the_present_one() {
    let mut world = weightless_world();
    let id = breakable(&mut world, Body::dynamic(cuboid([1.0; 3])), &[100], |own| own);
    world.change_body(world.fracture(id).unwrap().body(), |body| body.mass(300.0)).unwrap();
    world.explode(Vec3::ZERO, 1e6).unwrap();
    world.step(1e-6).unwrap();
    assert_within_percent("mass", fragments(&world, id).iter().map(BodyView::mass).sum(), 300.0, 0.01);
    assert_near("energy over a quarter of the explosion's", world.energy() as f32 / 0.25e6, 0.9, 0.101);
}
