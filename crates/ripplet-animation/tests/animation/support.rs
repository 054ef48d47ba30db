//! Small rigs and clips.

use ripplet_animation::*;

/// Each joint hangs on the one before, so far from it.
pub fn chain(offsets: &[Vec3]) -> Skeleton {
    let joint = |(index, &translation): (usize, &Vec3)| SkeletonJoint {
        name: index.to_string(),
        parent: index.checked_sub(1),
        rest: Transform { translation, ..Transform::IDENTITY },
    };
    Skeleton::new(offsets.iter().enumerate().map(joint).collect(), vec![0.0]).unwrap()
}

/// Straight from one value to another.
pub fn track(property: Property, duration: f32, [from, to]: [[f32; 4]; 2]) -> Track {
    Track { property, curve: Curve::new(Interpolation::Linear, vec![0.0, duration], vec![from, to]).unwrap() }
}

/// It moves the first joint.
pub fn slide(duration: f32, ends: [[f32; 3]; 2]) -> Clip {
    Clip::new("slide", vec![track(Property::Translation(0), duration, ends.map(|[x, y, z]| [x, y, z, 0.0]))])
}

pub fn about_y(radians: f32) -> [f32; 4] {
    Quat::from_axis_angle(Vec3::Y, radians).into()
}

pub fn sampled(skeleton: &Skeleton, clip: &Clip, time: f32) -> Posture {
    let mut posture = skeleton.rest().clone();
    clip.sample(time, &mut posture);
    posture
}

pub fn place(skeleton: &Skeleton, posture: &Posture, joint: usize) -> Vec3 {
    let mut placed = Vec::new();
    skeleton.place(posture, &mut placed);
    placed[joint].origin
}

pub fn random_vector(random: &mut fastrand::Rng) -> Vec3 {
    [(); 3].map(|()| 2.0 * random.f32() - 1.0).into()
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_at(value: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!((value - expected).length() <= tolerance, "{value:?} is not within {tolerance} of {expected:?}");
}
