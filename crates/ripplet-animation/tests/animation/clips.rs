//! Curves, skins and compression.

use crate::support::*;
use ripplet_animation::*;

#[test]
fn each_kind_of_curve_follows_its_formula_and_holds_its_ends() {
    let (times, all) = (vec![1.0, 3.0], |value: f32| [value; 4]);
    let [step, line] = [Interpolation::Step, Interpolation::Linear]
        .map(|how| Curve::new(how, times.clone(), vec![all(1.0), all(27.0)]).unwrap());
    // t³, by its values and slopes.
    let cubic =
        Curve::new(Interpolation::Cubic, times, [99.0, 1.0, 3.0, 27.0, 27.0, 99.0].map(all).into()).unwrap();
    for time in [-5.0, 1.0, 1.3, 2.0, 2.9, 3.0, 8.0f32] {
        let held = time.clamp(1.0, 3.0);
        assert_eq!(step.at(time)[0], if time < 3.0 { 1.0 } else { 27.0 });
        assert_near(line.at(time)[1], 13.0 * held - 12.0, 1e-5);
        assert_near(cubic.at(time)[2], held * held * held, 1e-5);
    }
}

#[test]
fn rotations_take_the_shortest_way_evenly_or_by_their_chord() {
    let skeleton = chain(&[Vec3::ZERO]);
    let clip = Clip::new(
        "turn",
        vec![track(Property::Rotation(0), 1.0, [about_y(0.0), about_y(2.0).map(|part| -part)])],
    );
    let angle = |clip: &Clip| swing_and_twist(sampled(&skeleton, clip, 0.25).joints[0].rotation, Vec3::Y).1;
    assert_near(angle(&clip), 0.5, 1e-5);
    assert_near(
        angle(&clip.with_nlerp()),
        2.0 * libm::atan2f(0.25 * libm::sinf(1.0), 0.75 + 0.25 * libm::cosf(1.0)),
        1e-5,
    );
}

#[test]
fn a_vertex_between_two_bones_goes_to_the_mean_of_their_places() {
    let (skeleton, mut placed) = (chain(&[Vec3::ZERO, Vec3::X]), Vec::new());
    let skin = Skin { bones: vec![(0, Affine::IDENTITY), (1, Pose::at(-Vec3::X).into())] };
    let mut posture = skeleton.rest().clone();
    (posture.joints[0].scale.x, posture.joints[1].rotation) =
        (2.0, about_y(std::f32::consts::FRAC_PI_2).into());
    skeleton.place(&posture, &mut placed);
    let influence = Influence { bones: [0, 1, 0, 0], weights: [0.25, 0.75, 0.0, 0.0] };
    // The first takes it to (4, 0, 0), and the second to (2, 0, -1).
    assert_at(
        influence.carry(Vec3::X * 2.0, &skin.palette(&placed).collect::<Vec<_>>()),
        [2.5, 0.0, -0.75],
        1e-6,
    );
}

#[test]
fn a_bad_rig_or_curve_is_named() {
    let joint = |name: &str, parent| SkeletonJoint { name: name.into(), parent, rest: Transform::IDENTITY };
    let refusal = |joints| Skeleton::new(joints, Vec::new()).unwrap_err().to_string();
    assert!(
        refusal(vec![joint("a", None), joint("b", Some(2)), joint("c", Some(1))])
            .contains("`b` is in or under a cycle")
    );
    assert!(refusal(vec![joint("a", Some(0))]).contains("cycle"));
    assert!(refusal(vec![joint("a", Some(5))]).contains("`a` has a parent"));
    for (times, values, cause) in [
        (vec![], 0, "no keys"),
        (vec![1.0, 0.0], 2, "rise"),
        (vec![0.0], 2, "need 1"),
        (vec![f32::NAN], 1, "finite"),
    ] {
        assert!(
            Curve::new(Interpolation::Linear, times, vec![[0.0; 4]; values])
                .unwrap_err()
                .to_string()
                .contains(cause)
        );
    }
}

#[test]
fn compression_keeps_the_skin_within_its_bound() {
    let (skeleton, mut random) = (humanoid::skeleton(), fastrand::Rng::with_seed(1));
    let rest = |joint| place(&skeleton, skeleton.rest(), joint);
    let skin = Skin {
        bones: (0..skeleton.joints().len()).map(|joint| (joint, Pose::at(-rest(joint)).into())).collect(),
    };
    let vertices: Vec<_> = (0..100)
        .map(|index| {
            (rest(index % 17) + random_vector(&mut random) * 0.1, Influence::whole(index as u32 % 17))
        })
        .collect();
    let skinned = |clip: &Clip, time| {
        let mut placed = Vec::new();
        skeleton.place(&sampled(&skeleton, clip, time), &mut placed);
        let palette: Vec<_> = skin.palette(&placed).collect();
        vertices.iter().map(|(vertex, influence)| influence.carry(*vertex, &palette)).collect::<Vec<_>>()
    };
    for clip in humanoid::clips() {
        let sizes = [1e-7, 2e-3, 2e-2].map(|bound| {
            let small = clip.compressed(&skeleton, &skin, &vertices, bound);
            assert_eq!(small.duration(), clip.duration());
            for time in (0..200).map(|_| (1.2 * random.f32() - 0.1) * clip.duration()) {
                // Between the times that it checks, the error may peak a little higher.
                skinned(&clip, time)
                    .into_iter()
                    .zip(skinned(&small, time))
                    .for_each(|(a, b)| assert_at(a, b, 1.05 * bound + 1e-6));
            }
            small.bytes()
        });
        assert!(
            sizes[0] <= clip.bytes() && 2 * sizes[1] < clip.bytes() && sizes[2] < sizes[1],
            "{} {sizes:?} of {}",
            clip.name(),
            clip.bytes()
        );
    }
}

#[test]
fn a_track_at_rest_is_dropped_a_constant_one_is_one_key_and_a_smooth_one_is_a_few() {
    let (skeleton, skin) = (chain(&[Vec3::ZERO]), Skin { bones: vec![(0, Affine::IDENTITY)] });
    let bytes = |angle: fn(f32) -> f32| {
        let times: Vec<f32> = (0..=200).map(|key| key as f32 / 200.0).collect();
        let curve = Curve::new(
            Interpolation::Linear,
            times.clone(),
            times.iter().map(|&time| about_y(angle(time))).collect(),
        )
        .unwrap();
        let clip = Clip::new("a", vec![Track { property: Property::Rotation(0), curve }]);
        clip.compressed(&skeleton, &skin, &[(Vec3::X, Influence::whole(0))], 1e-3).bytes() - 4 * times.len()
    };
    // A track takes 4 bytes, a key 6, and the marks of its keys 4 for each 16 times.
    assert_eq!([bytes(|_| 0.0), bytes(|_| 2.5)], [0, 10]);
    // Straight lines would need 1/√(8·0.001/|θ″|) keys, which is about 53 on average.
    assert!(bytes(|time| libm::sinf(6.0 * time)) < 4 + 4 * 13 + 6 * 40);
}

#[test]
fn compression_drops_steps_that_stay_at_rest() {
    let skeleton = chain(&[Vec3::ZERO, Vec3::X]);
    let steps = |property, value| Track {
        property,
        curve: Curve::new(Interpolation::Step, vec![0.0, 1.0], vec![value; 2]).unwrap(),
    };
    let clip = Clip::new(
        "steps",
        vec![
            steps(Property::Scale(0), [1.0, 1.0, 1.0, 0.0]),
            steps(Property::Morph(0), [0.5, 0.0, 0.0, 0.0]),
        ],
    );
    let skin = Skin { bones: vec![(1, Affine::IDENTITY)] };
    let small = clip.compressed(&skeleton, &skin, &[(Vec3::X, Influence::whole(0))], 1e-3);
    assert!(small.bytes() <= 16 && sampled(&skeleton, &small, 0.7) == sampled(&skeleton, &clip, 0.7));
}
