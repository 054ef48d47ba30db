//! Inverse kinematics on seeded chains, whose targets are where a posture within their limits has the tip.

use crate::support::*;
use fastrand::Rng;
use ripplet_animation::*;

type Solver = fn(&mut Ik, &Skeleton, &mut Posture, Reach) -> Result<f32, AnimationError>;
const SOLVERS: [Solver; 3] =
    [Ik::ccd, Ik::fabrik, |ik, skeleton, posture, reach| ik.jacobian(skeleton, posture, &[reach])];

fn rig(random: &mut Rng, bones: usize, has_limits: bool) -> (Skeleton, Ik) {
    let mut joints =
        chain(&(0..=bones).map(|_| Vec3::Y * (0.3 + random.f32())).collect::<Vec<_>>()).joints().to_vec();
    joints.iter_mut().for_each(|joint| {
        joint.rest.rotation = Quat::from_axis_angle(random_vector(random), 0.5 * random.f32())
    });
    let mut ik = Ik::default();
    ik.limits.extend((0..bones).map(|_| match random.u32(0..3) {
        0 if has_limits => Some(Limit::hinge(
            Vec3::X + random_vector(random) * 0.3,
            [-0.3 * random.f32(), 0.5 + 1.8 * random.f32()],
        )),
        1 if has_limits => Some(Limit::cone(Vec3::Y, 0.3 + random.f32(), [-0.5, 0.5])),
        _ => None,
    }));
    (Skeleton::new(joints, Vec::new()).unwrap(), ik)
}

fn posture_within(random: &mut Rng, skeleton: &Skeleton, ik: &Ik) -> Posture {
    let mut posture = skeleton.rest().clone();
    for (index, joint) in posture.joints.iter_mut().enumerate() {
        let turn = match ik.limits.get(index).copied().flatten() {
            Some(Limit { axis, swing, twist: [low, high], .. }) => {
                Quat::from_axis_angle(axis.cross(random_vector(random)), swing * random.f32())
                    * Quat::from_axis_angle(axis, low + (high - low) * random.f32())
            }
            None => Quat::from_axis_angle(random_vector(random), 2.0 * random.f32()),
        };
        joint.rotation = joint.rotation * turn;
    }
    posture
}

/// Returns the length of all the bones.
#[track_caller]
fn assert_sound(skeleton: &Skeleton, ik: &Ik, posture: &Posture) -> f32 {
    for (joint, Limit { axis, swing, twist: [low, high], .. }) in
        ik.limits.iter().enumerate().filter_map(|(joint, limit)| Some((joint, (*limit)?)))
    {
        let turn = skeleton.rest().joints[joint].rotation.inverse() * posture.joints[joint].rotation;
        assert!((turn.rotate(axis) - axis).length() <= 2.0 * libm::sinf(0.5 * swing) + 1e-4);
        assert!((low - 1e-4..=high + 1e-4).contains(&(2.0 * libm::atanf(turn.xyz.dot(axis) / turn.w))));
    }
    let bones = skeleton
        .joints()
        .iter()
        .enumerate()
        .filter_map(|(joint, own)| Some((joint, own.parent?, own.rest.translation.length())));
    bones.clone().for_each(|(joint, parent, length)| {
        assert_near(
            (place(skeleton, posture, joint) - place(skeleton, posture, parent)).length(),
            length,
            1e-4,
        )
    });
    bones.map(|bone| bone.2).sum()
}

#[test]
fn each_solver_keeps_lengths_and_limits_and_reaches_what_can_be_reached() {
    for (seed, solve) in (0..600).flat_map(|seed| SOLVERS.map(|solve| (seed, solve))) {
        let (random, bones) = (&mut Rng::with_seed(seed), 1 + seed as usize % 6);
        let (skeleton, mut ik) = rig(random, bones, seed % 5 > 0);
        let (target, mut posture) = (
            place(&skeleton, &posture_within(random, &skeleton, &ik), bones),
            posture_within(random, &skeleton, &ik),
        );
        let miss = solve(&mut ik, &skeleton, &mut posture, Reach { base: 0, tip: bones, target }).unwrap();
        assert_near((place(&skeleton, &posture, bones) - target).length(), miss, 1e-5);
        assert!(miss <= 1.001e-3 * assert_sound(&skeleton, &ik, &posture), "seed {seed}: {miss}");
    }
}

#[test]
fn without_limits_each_needs_no_retry_unless_it_must_nearly_straighten_or_fold() {
    for (seed, solve) in (0..200).flat_map(|seed| SOLVERS.map(|solve| (seed, solve))) {
        let random = &mut Rng::with_seed(seed);
        let (skeleton, mut ik) = rig(random, 5, false);
        let mut posture = posture_within(random, &skeleton, &ik);
        let length = assert_sound(&skeleton, &ik, &posture);
        let target = place(&skeleton, &posture, 0)
            + random_vector(random).normalize_or_zero() * (length * (0.3 + 0.5 * random.f32()));
        ik.retries = 0;
        let miss = solve(&mut ik, &skeleton, &mut posture, Reach { base: 0, tip: 5, target }).unwrap();
        assert!(miss <= 1e-3 * length, "seed {seed}: {miss}");
    }
}

#[test]
fn a_chain_points_straight_at_what_is_too_far_and_is_sound_whatever_the_target() {
    for (seed, solve) in (0..60).flat_map(|seed| SOLVERS.map(|solve| (seed, solve))) {
        let random = &mut Rng::with_seed(seed);
        let (skeleton, mut ik) = rig(random, 4, seed % 2 == 1);
        let (mut posture, direction) =
            (posture_within(random, &skeleton, &ik), random_vector(random).normalize_or_zero());
        for distance in [0.0, 1.0, 1e30, 20.0] {
            let base = place(&skeleton, &posture, 0);
            solve(
                &mut ik,
                &skeleton,
                &mut posture,
                Reach { base: 0, tip: 4, target: base + direction * distance },
            )
            .unwrap();
            let length = assert_sound(&skeleton, &ik, &posture);
            if seed % 2 == 0 && distance == 20.0 {
                assert_at(place(&skeleton, &posture, 4), base + direction * length, 1e-4);
            }
        }
    }
}

#[test]
fn two_bones_reach_exactly_with_their_joint_towards_the_pole() {
    for seed in 0..600 {
        let random = &mut Rng::with_seed(seed);
        let (skeleton, mut ik) = rig(random, 2, false);
        ik.limits[1] = (seed % 2 == 1).then(|| Limit::hinge(Vec3::X, [0.0, 2.6]));
        let (target, pole) =
            (place(&skeleton, &posture_within(random, &skeleton, &ik), 2), random_vector(random) * 5.0);
        let mut posture =
            if seed % 3 == 0 { skeleton.rest().clone() } else { posture_within(random, &skeleton, &ik) };
        assert!(ik.two_bone(&skeleton, &mut posture, 2, target, pole).unwrap() < 1e-4, "seed {seed}");
        let (length, base) = (assert_sound(&skeleton, &ik, &posture), place(&skeleton, &posture, 0));
        let [bent, wanted] = [place(&skeleton, &posture, 1), pole]
            .map(|point| (target - base).normalize_or_zero().cross(point - base));
        assert_at(bent, wanted.normalize_or_zero() * bent.length(), 1e-3);

        ik.two_bone(&skeleton, &mut posture, 2, base + Vec3::Z * 9.0, pole).unwrap();
        assert_at(
            place(&skeleton, &posture, 2),
            base + Vec3::Z * length,
            if seed % 2 == 0 { 1e-4 } else { 0.1 },
        );
    }
}

#[test]
fn the_jacobian_brings_both_hands_and_the_head_to_their_targets_through_one_spine() {
    let (skeleton, mut ik) = (humanoid::skeleton(), Ik::default());
    let joint = |name| skeleton.find(name).unwrap();
    ik.limits = vec![Some(Limit::cone(Vec3::Y, 0.6, [-0.5, 0.5])); skeleton.joints().len()];
    ["left_elbow", "right_elbow"]
        .into_iter()
        .for_each(|name| ik.limits[joint(name)] = Some(Limit::hinge(-Vec3::X, [0.0, 2.4])));
    for seed in 0..100 {
        let mut goal = posture_within(&mut Rng::with_seed(seed), &skeleton, &ik);
        goal.joints[0] = skeleton.rest().joints[0];
        let reaches = ["left_hand", "right_hand", "head"].map(|name| Reach {
            base: joint("spine"),
            tip: joint(name),
            target: place(&skeleton, &goal, joint(name)),
        });
        let mut posture = skeleton.rest().clone();
        ik.jacobian(&skeleton, &mut posture, &reaches).unwrap();
        reaches.iter().for_each(|reach| assert_at(place(&skeleton, &posture, reach.tip), reach.target, 1e-3));
        assert_sound(&skeleton, &ik, &posture);
    }
}

#[test]
fn a_reach_that_makes_no_sense_is_refused() {
    let (skeleton, mut ik) = (chain(&[Vec3::Y; 3]), Ik::default());
    let mut posture = skeleton.rest().clone();
    for (base, tip, target) in
        [(2, 0, Vec3::X), (1, 1, Vec3::X), (0, 9, Vec3::X), (0, 2, Vec3::splat(f32::NAN))]
    {
        assert!(ik.ccd(&skeleton, &mut posture, Reach { base, tip, target }).is_err());
    }
    assert!(ik.two_bone(&skeleton, &mut posture, 1, Vec3::X, Vec3::Z).is_err());
    assert_eq!((ik.jacobian(&skeleton, &mut posture, &[]), &posture), (Ok(0.0), skeleton.rest()));
}

#[test]
fn with_limits_each_follows_a_moving_target_with_no_retries() {
    for solve in SOLVERS {
        let mut missed = 0;
        for seed in 0..100 {
            let random = &mut Rng::with_seed(seed);
            let (skeleton, mut ik) = rig(random, 4, true);
            let [start, end] = [(); 2].map(|()| posture_within(random, &skeleton, &ik));
            let mut posture = start.clone();
            ik.retries = 0;
            for step in 1..=20 {
                let mut wanted = start.clone();
                wanted.blend(&end, step as f32 / 20.0);
                let reach = Reach { base: 0, tip: 4, target: place(&skeleton, &wanted, 4) };
                let miss = solve(&mut ik, &skeleton, &mut posture, reach).unwrap();
                missed += usize::from(miss > 0.01 * assert_sound(&skeleton, &ik, &posture));
            }
        }
        assert!(missed < 40, "{missed} of 2000");
    }
}

#[test]
fn a_straight_chain_bends_for_a_target_on_its_own_line() {
    let (skeleton, mut ik) = (chain(&[Vec3::ZERO, Vec3::Y, Vec3::Y, Vec3::Y]), Ik::default());
    ik.retries = 0;
    for solve in SOLVERS {
        let reach = Reach { base: 0, tip: 3, target: Vec3::Y * 2.3 };
        assert!(solve(&mut ik, &skeleton, &mut skeleton.rest().clone(), reach).unwrap() <= 3e-3);
    }
}

#[test]
fn a_limited_chain_does_not_jump_as_its_target_leaves_its_length() {
    let (skeleton, mut ik) = (chain(&[Vec3::ZERO, Vec3::Y, Vec3::Y]), Ik::default());
    ik.limits = vec![Some(Limit::cone(Vec3::Y, 0.5, [-3.0, 3.0])), Some(Limit::hinge(Vec3::X, [0.0, 2.5]))];
    for solve in SOLVERS {
        let reach = |x: f32| Reach { base: 0, tip: 2, target: Vec3::X * x };
        let [near, far] = [1.999, 2.001]
            .map(|x| solve(&mut ik, &skeleton, &mut skeleton.rest().clone(), reach(x)).unwrap());
        assert!(far < near + 0.01, "{near} {far}");
    }
}
