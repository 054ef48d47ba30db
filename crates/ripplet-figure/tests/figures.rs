//! Ragdolls and puppets in a world.

use fastrand::Rng;
use ripplet::{Body, JointAxis, Pose, Quat, Ray, Shape, Vec3, World, vec3};
use ripplet_animation::{Clip, Controller, Layer, Posture, State, Transform, humanoid};
use ripplet_figure::{Puppet, Ragdoll, RagdollPlan};

const DT: f32 = 1.0 / 60.0;

fn floor() -> World {
    let mut world = World::new();
    world.set_threads(1).unwrap();
    world.add_body(Body::fixed(Shape::plane(Vec3::Y).unwrap())).unwrap();
    world
}

fn puppet(clip: &str, height: f32) -> Puppet {
    let clip: Clip = humanoid::clips().into_iter().find(|own| own.name() == clip).unwrap();
    let controller =
        Controller::new(humanoid::skeleton(), vec![Layer::new(vec![State::new(clip)])], Some(0)).unwrap();
    Puppet::new(controller.into(), Pose::at(Vec3::Y * height).into(), &[])
}

fn with_limbs(world: &mut World, clip: &str, height: f32) -> Puppet {
    puppet(clip, height).with_ragdoll(world, &RagdollPlan::humanoid()).unwrap()
}

fn run(world: &mut World, puppet: &mut Puppet, steps: usize) {
    for _ in 0..steps {
        puppet.before_step(world, &[], DT).unwrap();
        world.step(DT).unwrap();
        puppet.after_step(world).unwrap();
    }
}

fn places(placement: Transform, posture: &Posture) -> Vec<Vec3> {
    let skeleton = humanoid::skeleton();
    (0..skeleton.joints().len())
        .map(|joint| placement.point(skeleton.whole(posture, joint).translation))
        .collect()
}

fn velocities(puppet: &Puppet) -> Vec<Vec3> {
    let (placement, posture, dt) = puppet.previous();
    places(puppet.placement(), puppet.posture())
        .into_iter()
        .zip(places(placement, posture))
        .map(|(now, before)| (now - before) / dt)
        .collect()
}

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| (a - b).length()).max_by(f32::total_cmp).unwrap()
}

fn joint(name: &str) -> usize {
    humanoid::skeleton().find(name).unwrap()
}

/// Over twenty drops from 2 m: the widest gap, the most that a limit is passed by, and the highest speed, from a time on.
fn drops(seconds: std::ops::Range<usize>) -> [f32; 3] {
    let (skeleton, plan) = (humanoid::skeleton(), RagdollPlan::humanoid());
    assert_eq!((plan.limbs.len(), plan.mass()), (11, 70.0));
    let mut worst = [0.0f32; 3];
    for seed in 0..20 {
        let (mut random, mut world, mut posture) = (Rng::with_seed(seed), floor(), skeleton.rest().clone());
        let mut vector = || Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
        world.set_sleeping(false);
        let ragdoll = Ragdoll::new(&mut world, &skeleton, &plan, Transform::IDENTITY).unwrap();
        for id in ragdoll.joints() {
            let [a, b] = world.joint(id).unwrap().bodies().map(|body| world.body(body).unwrap());
            let overlap = -a.shape().at(a.pose()).separation(b.shape().at(b.pose()), 0.0).unwrap().distance;
            assert!((0.025..0.035).contains(&overlap), "{overlap}");
        }
        loop {
            for limb in &plan.limbs[1..] {
                posture.joints[limb.joint].rotation =
                    limb.limit.clamp(Quat::from_axis_angle(vector(), 1.5 * vector().x));
            }
            posture.joints[0].rotation = Quat::from_axis_angle(vector(), 3.0 * vector().x);
            ragdoll.place(&mut world, Pose::at(Vec3::Y * 1.02).into(), &posture).unwrap();
            let limbs = || ragdoll.bodies().map(|id| world.body(id).unwrap());
            let overlaps = limbs().flat_map(|a| {
                limbs().filter_map(move |b| a.shape().at(a.pose()).separation(b.shape().at(b.pose()), 0.0))
            });
            // No limb may start in another, but for itself and its jointed neighbours.
            if overlaps.count() <= 11 + 2 * 10 {
                break;
            }
        }
        ragdoll.release(&mut world, 0.0, false).unwrap();
        let limits = skeleton
            .order()
            .iter()
            .skip(1)
            .filter_map(|&joint| Some(plan.limbs.iter().find(|limb| limb.joint == joint)?.limit));
        for step in 0..60 * seconds.end {
            world.step(DT).unwrap();
            for (view, limit) in ragdoll
                .joints()
                .map(|id| world.joint(id).unwrap())
                .zip(limits.clone())
                .filter(|_| step >= 60 * seconds.start)
            {
                let ([a, b], twist) = (view.frames(), view.position(JointAxis::TurnX));
                let lean = 2.0
                    * libm::asinf(0.5 * (a.rotation.rotate(Vec3::X) - b.rotation.rotate(Vec3::X)).length());
                let faults = [
                    (0, (a.position - b.position).length()),
                    (1, lean - limit.swing),
                    (1, twist - limit.twist[1]),
                    (1, limit.twist[0] - twist),
                ];
                let speeds = ragdoll.bodies().map(|id| (2, world.body(id).unwrap().velocity().length()));
                faults.into_iter().chain(speeds).for_each(|(kind, fault)| {
                    worst[kind] = if fault > worst[kind] { fault } else { worst[kind] }
                });
            }
        }
    }
    worst
}

#[track_caller]
fn assert_holds([gap, excess, _]: [f32; 3]) {
    assert!(
        gap < 0.01 && excess < 5f32.to_radians(),
        "a gap of {gap} m, and {}° past a limit",
        excess.to_degrees()
    );
}

#[test]
fn a_dropped_ragdoll_comes_to_rest_whole_and_within_its_limits() {
    let worst = drops(8..9);
    assert_holds(worst);
    assert!(worst[2] < 0.02, "{worst:?}");
}

#[test]
#[ignore = "its joints give for a few steps, before the engine has refined its substeps: see docs/limits.md"]
fn out_of_reach_it_is_so_even_as_it_lands() {
    assert_holds(drops(0..3));
}

#[test]
fn the_skin_follows_the_bodies_and_leaves_keep_their_animation() {
    let mut world = floor();
    let (mut fallen, mut free) = (with_limbs(&mut world, "walk", 0.0), puppet("walk", 0.0));
    fallen.fall(&mut world).unwrap();
    run(&mut world, &mut fallen, 100);
    run(&mut floor(), &mut free, 100);
    let ragdoll = fallen.ragdoll().unwrap();
    for (id, pose) in ragdoll.bodies().zip(ragdoll.poses(fallen.placement(), fallen.posture())) {
        let body = world.body(id).unwrap().pose();
        assert!(
            (body.to_world(Vec3::Y * 0.2) - pose.to_world(Vec3::Y * 0.2)).length() < 0.005
                && body.position.y < 0.7
        );
    }
    assert_eq!(fallen.posture().joints[joint("chest")], humanoid::skeleton().rest().joints[joint("chest")]);
    let mut animated = free.posture().clone();
    ragdoll.read(&world, fallen.placement(), &mut animated).unwrap();
    assert_eq!(animated.joints[joint("left_foot")], free.posture().joints[joint("left_foot")]);
    assert_ne!(animated.joints[joint("left_knee")], free.posture().joints[joint("left_knee")]);
}

#[test]
fn velocity_is_kept_into_the_physics_and_out_of_it() {
    let mut world = World::new();
    world.set_gravity(Vec3::ZERO).unwrap();
    let mut figure = with_limbs(&mut world, "walk", 0.0);
    run(&mut world, &mut figure, 20);
    let before = velocities(&figure);
    figure.fall(&mut world).unwrap();
    // The limbs swing about a trunk that walks at 1 m/s.
    assert!((world.momentum().z / 70.0 - 1.0).abs() < 0.1, "{:?}", world.momentum());
    run(&mut world, &mut figure, 1);
    assert!(furthest(&before, &velocities(&figure)) < 0.25, "{before:?} {:?}", velocities(&figure));

    run(&mut world, &mut figure, 40);
    let before = velocities(&figure);
    figure.recover(&mut world, 1.0).unwrap();
    run(&mut world, &mut figure, 1);
    assert!(
        before[0].z > 0.8 && furthest(&before, &velocities(&figure)) < 0.25,
        "{before:?} {:?}",
        velocities(&figure)
    );

    run(&mut world, &mut figure, 70);
    let mut free = puppet("walk", 0.0);
    run(&mut floor(), &mut free, 132);
    assert_eq!((figure.posture(), figure.is_physical()), (free.posture(), false));
}

#[test]
fn motors_follow_a_clip_as_far_as_their_strength_allows() {
    let lags = [300.0, 1.0].map(|strength| {
        let (mut world, mut empty) = (World::new(), World::new());
        let (mut powered, mut free) = (with_limbs(&mut world, "walk", 0.0), puppet("walk", 0.0));
        powered.set_strength(strength).unwrap();
        powered.dangle(&mut world).unwrap();
        let lags = (0..150).map(|_| {
            run(&mut world, &mut powered, 1);
            run(&mut empty, &mut free, 1);
            furthest(
                &places(powered.placement(), powered.posture()),
                &places(free.placement(), free.posture()),
            )
        });
        lags.skip(30).max_by(f32::total_cmp).unwrap()
    });
    assert!(lags[0] < 0.05 && lags[1] > 0.3, "{lags:?}");
}

#[test]
fn animated_limbs_push_a_crate_aside_and_only_a_hard_blow_is_seen_coming() {
    let mut world = floor();
    let mut figure = with_limbs(&mut world, "walk", 0.0);
    let cube = || Body::dynamic(Shape::cuboid([0.4; 3]).unwrap());
    let light = world.add_body(cube().mass(2.0).position([0.0, 0.2, 1.0])).unwrap();
    for _ in 0..120 {
        assert!(!figure.is_about_to_be_hit(&world, 30.0, DT).unwrap());
        run(&mut world, &mut figure, 1);
    }
    assert!(world.body(light).unwrap().center_of_mass().z > 2.0);

    let ahead = figure.placement().translation + vec3(-3.0, 1.5, 0.2);
    world.add_body(cube().mass(10.0).position(ahead).velocity([12.0, 0.0, 0.0])).unwrap();
    while !figure.is_about_to_be_hit(&world, 30.0, DT).unwrap() {
        run(&mut world, &mut figure, 1);
        assert!(world.time() < 2.25);
    }
    figure.fall(&mut world).unwrap();
    run(&mut world, &mut figure, 5);
    let limbs = figure.ragdoll().unwrap().bodies().map(|id| world.body(id).unwrap());
    // Of the 120 N·s, a figure of seven times the mass takes most.
    let taken: f32 = limbs.map(|limb| limb.mass() * limb.velocity().x).sum();
    assert!((70.0..120.0).contains(&taken), "{taken}");
}

#[test]
fn feet_stay_planted_on_uneven_ground() {
    let (mut world, mut random) = (World::new(), Rng::with_seed(5));
    let heights: Vec<f32> =
        (0..5 * 25).map(|index| 0.12 * random.f32() + 0.06 * (index / 5) as f32).collect();
    world
        .add_body(
            Body::fixed(Shape::height_field(&heights, 5, [2.0, 12.0]).unwrap()).position([0.0, 0.0, 5.0]),
        )
        .unwrap();
    let feet = ["left_foot", "right_foot"].map(joint);
    let (mut figure, mut level) =
        (puppet("walk", 0.0).with_feet(&world, &feet).unwrap(), puppet("walk", 0.0));
    let (mut planted, mut empty) = (0, World::new());
    for _ in 0..500 {
        run(&mut world, &mut figure, 1);
        run(&mut empty, &mut level, 1);
        for foot in feet {
            let [at, unbent] =
                [&figure, &level].map(|figure| places(figure.placement(), figure.posture())[foot]);
            let ground = world.query().cast_ray(&Ray::new(at + Vec3::Y, -Vec3::Y)).unwrap().unwrap();
            assert!((at - Vec3::Y * ground.point.y - unbent).length() < 0.002, "{at:?} {unbent:?}");
            if unbent.y < 0.081 && velocities(&level)[foot].length() < 0.05 {
                let sole = humanoid::skeleton().whole(figure.posture(), foot).rotation.rotate(Vec3::Y);
                assert!(velocities(&figure)[foot].length() < 0.06 && sole.dot(ground.normal) > 0.998);
                planted += 1;
            }
        }
    }
    assert!(planted > 450 && figure.placement().translation.y > 1.0, "{planted}");
}

#[test]
fn a_restored_puppet_goes_on_with_the_same_bits() {
    let mut world = floor();
    let mut figure = with_limbs(&mut world, "run", 0.0);
    figure.set_strength(20.0).unwrap();
    run(&mut world, &mut figure, 10);
    let (snapshot, state) = (world.save(), figure.state().clone());
    let ends = [(); 2].map(|()| {
        world.restore(&snapshot);
        figure.restore(state.clone()).unwrap();
        figure.fall(&mut world).unwrap();
        run(&mut world, &mut figure, 40);
        figure.recover(&mut world, 0.5).unwrap();
        run(&mut world, &mut figure, 10);
        (world.state_hash(), figure.state().clone())
    });
    assert!(ends[0] == ends[1]);
}

#[test]
fn a_fitted_ragdoll_has_a_limb_for_each_large_part_of_its_skin() {
    let skeleton = humanoid::skeleton();
    // The surfaces of the ready one's capsules.
    let skin: Vec<(Vec3, usize)> = (RagdollPlan::humanoid().limbs.iter())
        .flat_map(|limb| {
            let (along, pose) = (limb.ends[1] - limb.ends[0], Pose::at((limb.ends[0] + limb.ends[1]) * 0.5));
            let pose = Pose { rotation: ripplet_animation::arc(Vec3::Y, along), ..pose };
            let shape = Shape::capsule(limb.radius, along.length()).unwrap();
            shape
                .surface()
                .unwrap()
                .vertices()
                .iter()
                .map(|&vertex| (pose.to_world(vertex), limb.joint))
                .collect::<Vec<_>>()
        })
        .collect();
    let fitted = RagdollPlan::fitted(&skeleton, &skin);
    assert_eq!(fitted.limbs.len(), 11);
    for ready in RagdollPlan::humanoid().limbs {
        let limb = fitted.limbs.iter().find(|limb| limb.joint == ready.joint).unwrap();
        assert!((0.5..=1.0).contains(&(limb.radius / ready.radius)));
        assert!((limb.ends[0] + limb.ends[1] - ready.ends[0] - ready.ends[1]).length() < 0.03);
    }
    assert!(Ragdoll::new(&mut floor(), &skeleton, &fitted.weighing(80.0), Transform::IDENTITY).is_ok());
}

#[test]
fn a_bad_plan_is_refused_and_leaves_nothing() {
    let faults: [fn(&mut RagdollPlan); 5] = [
        |plan| plan.limbs.clear(),
        |plan| _ = plan.limbs.remove(0),
        |plan| plan.limbs[4].joint = 99,
        |plan| plan.limbs[4].radius = f32::NAN,
        |plan| plan.limbs[9].limit.swing = -1.0,
    ];
    for spoil in faults {
        let (mut world, mut plan) = (World::new(), RagdollPlan::humanoid());
        spoil(&mut plan);
        assert!(Ragdoll::new(&mut world, &humanoid::skeleton(), &plan, Transform::IDENTITY).is_err());
        assert_eq!(world.bodies().count(), 0);
    }
    assert!(
        puppet("idle", 0.0).with_feet(&floor(), &[joint("chest")]).is_err()
            && puppet("idle", 0.0).fall(&mut floor()).is_err()
    );
}

#[test]
fn it_recovers_on_the_ground_that_it_has_fallen_to() {
    let mut world = floor();
    let mut figure = with_limbs(&mut world, "idle", 2.0);
    figure.fall(&mut world).unwrap();
    run(&mut world, &mut figure, 120);
    figure.recover(&mut world, 0.5).unwrap();
    run(&mut world, &mut figure, 40);
    assert!((places(figure.placement(), figure.posture())[joint("left_foot")].y - 0.08).abs() < 0.02);
}

#[test]
fn a_near_miss_is_no_blow() {
    let mut world = floor();
    let mut figure = with_limbs(&mut world, "idle", 0.0);
    world
        .add_body(
            Body::dynamic(Shape::sphere(0.1).unwrap())
                .mass(5.0)
                .position([-3.0, 1.2, 0.55])
                .velocity([30.0, 0.0, 0.0]),
        )
        .unwrap();
    for _ in 0..20 {
        assert!(!figure.is_about_to_be_hit(&world, 30.0, DT).unwrap());
        run(&mut world, &mut figure, 1);
    }
}

#[test]
fn limits_that_allow_a_clip_let_motors_follow_it() {
    for clip in ["run", "wave"] {
        let (mut world, plan) =
            (World::new(), RagdollPlan::humanoid().allowing(&humanoid::skeleton(), &humanoid::clips()));
        let (mut powered, mut free) =
            (puppet(clip, 0.0).with_ragdoll(&mut world, &plan).unwrap(), puppet(clip, 0.0));
        powered.set_strength(1000.0).unwrap();
        powered.dangle(&mut world).unwrap();
        for step in 0..120 {
            run(&mut world, &mut powered, 1);
            run(&mut World::new(), &mut free, 1);
            let lag = furthest(
                &places(powered.placement(), powered.posture()),
                &places(free.placement(), free.posture()),
            );
            assert!(lag < 0.1 || step < 30, "{clip}: {lag}");
        }
    }
}

#[test]
fn the_hips_do_not_jump_on_stairs() {
    let mut world = floor();
    for step in (1..9).map(|step| step as f32) {
        world
            .add_body(Body::fixed(Shape::cuboid([2.0, 0.36 * step, 0.4]).unwrap()).position([
                0.0,
                0.0,
                1.0 + 0.4 * step,
            ]))
            .unwrap();
    }
    let mut figure = puppet("walk", 0.0).with_feet(&world, &["left_foot", "right_foot"].map(joint)).unwrap();
    for _ in 0..220 {
        run(&mut world, &mut figure, 1);
        assert!(velocities(&figure)[0].y.abs() < 3.5, "{:?}", velocities(&figure)[0]);
    }
    assert!(figure.placement().translation.y > 1.0);
}
