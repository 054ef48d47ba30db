//! One figure's clips on another.

use crate::support::*;
use ripplet_animation::*;

fn changed(change: impl FnMut(&mut SkeletonJoint)) -> Skeleton {
    let mut joints = humanoid::skeleton().joints().to_vec();
    joints.iter_mut().for_each(change);
    Skeleton::new(joints, Vec::new()).unwrap()
}

#[test]
fn a_skeleton_twice_the_size_has_twice_the_stride() {
    let (small, [_, walk, ..]) = (humanoid::skeleton(), humanoid::clips());
    let large = changed(|joint| joint.rest.translation = joint.rest.translation * 2.0);
    let carried = Retarget::by_name(&small, &large).unwrap().clip(&walk);
    let stride = |skeleton: &Skeleton, clip: &Clip| {
        let controller =
            Controller::new(skeleton.clone(), vec![Layer::new(vec![State::new(clip.clone())])], Some(0))
                .unwrap();
        controller.advance(&mut controller.start(), &[], clip.duration()).position
    };
    assert_at(stride(&small, &walk), [0.0, 0.0, 1.1], 1e-5);
    assert_at(stride(&large, &carried), [0.0, 0.0, 2.2], 1e-5);
    for (time, joint) in (0..20).flat_map(|step| (0..17).map(move |joint| (0.053 * step as f32, joint))) {
        assert_at(
            place(&large, &sampled(&large, &carried, time), joint),
            place(&small, &sampled(&small, &walk, time), joint) * 2.0,
            1e-4,
        );
    }
}

#[test]
fn bones_point_the_same_way_whatever_the_rest_pose_the_axes_and_the_proportions() {
    let (source, [_, _, run, _], mut random) =
        (humanoid::skeleton(), humanoid::clips(), fastrand::Rng::with_seed(3));
    // Its arms are longer and stretched out, and then each joint is given axes of its own.
    let spread = changed(|joint| {
        if joint.name.ends_with("shoulder") {
            joint.rest.rotation = Quat::from_axis_angle(Vec3::Z, 1.3 * joint.rest.translation.x.signum());
        }
        joint.rest.translation =
            joint.rest.translation * if joint.name.ends_with("elbow") { 1.7 } else { 1.0 };
    });
    let axes: Vec<Quat> = (0..17).map(|_| Quat::from_axis_angle(random_vector(&mut random), 3.0)).collect();
    let turned = spread.joints().iter().zip(&axes).map(|(joint, &own)| {
        let [above, own] = [joint.parent.map_or(Quat::IDENTITY, |parent| axes[parent]), own]
            .map(|rotation| Transform { rotation, ..Transform::IDENTITY });
        SkeletonJoint { rest: above.inverse() * joint.rest * own, ..joint.clone() }
    });
    let target = Skeleton::new(turned.collect(), Vec::new()).unwrap();
    let (from, mut to) = (sampled(&source, &run, 0.2), target.rest().clone());
    Retarget::by_name(&source, &target).unwrap().apply(&from, &mut to);
    for (joint, parent) in
        source.joints().iter().enumerate().filter_map(|(joint, own)| Some((joint, own.parent?)))
    {
        let bone = |skeleton, posture| place(skeleton, posture, joint) - place(skeleton, posture, parent);
        assert_at(
            bone(&target, &to),
            bone(&source, &from).normalize_or_zero() * bone(&target, target.rest()).length(),
            1e-5,
        );
    }
    assert!(Retarget::by_name(&source, &chain(&[Vec3::Y])).is_err());
}

#[test]
fn a_wrapper_a_camera_and_a_prefix_do_not_lose_the_stride() {
    let wrapped = |scale: f32, prefix: &str| {
        let mut joints =
            changed(|joint| joint.rest.translation = joint.rest.translation * scale).joints().to_vec();
        let extra = |name: &str, y: f32| SkeletonJoint {
            name: name.into(),
            parent: None,
            rest: Pose::at(Vec3::Y * y).into(),
        };
        joints.iter_mut().for_each(|joint| joint.name = format!("{prefix}{}", joint.name));
        joints[0].parent = Some(joints.len() + 1);
        joints.extend([extra("camera", 3.0), extra("armature", 0.01 * scale)]);
        Skeleton::new(joints, Vec::new()).unwrap()
    };
    let (small, large, [_, walk, ..]) = (wrapped(1.0, "mixamorig:"), wrapped(2.0, ""), humanoid::clips());
    let carried = Retarget::by_name(&small, &large).unwrap().clip(&walk);
    let hips = |time: f32| place(&large, &sampled(&large, &carried, time), 0);
    assert_at(hips(carried.duration()) - hips(0.0), [0.0, 0.0, 2.2], 1e-4);
    assert!(Retarget::by_name(&small, &wrapped(1.0, "other_")).unwrap().unpaired(&walk).is_err());
}
