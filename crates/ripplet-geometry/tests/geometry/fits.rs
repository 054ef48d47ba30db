use crate::samples::{self, SIZES, assert_near, cuboid, direction, point};
use fastrand::Rng;
use ripplet_geometry::*;

/// Whole, flat, straight or all in one place.
fn cloud(rng: &mut Rng, round: usize, size: f32) -> Vec<Vec3> {
    let squash = [vec3(1.0, 0.6, 0.3), vec3(1.0, 1.0, 0.0), Vec3::X, Vec3::ZERO][round % 4];
    let pose = samples::pose(rng, size);
    (0..1 + round).map(|_| pose.to_world(point(rng, size).scale(squash))).collect()
}

#[test]
fn a_fitted_sphere_holds_every_point_and_no_other_centre_does_better() {
    let mut rng = Rng::with_seed(1);
    for (round, size) in SIZES.repeat(40).into_iter().enumerate() {
        let points = cloud(&mut rng, round, size);
        let ball = Sphere::around(&points).unwrap();
        let needed =
            |center: Vec3| points.iter().map(|&at| (at - center).length()).max_by(f32::total_cmp).unwrap();
        assert_near(needed(ball.center), ball.radius, 1e-6 * size);
        // The radius needed is convex in the centre, so a local least is the least.
        assert!(
            (0..500).all(
                |_| needed(ball.center + direction(&mut rng) * (1e-2 * size)) > ball.radius - 2e-6 * size
            )
        );
    }
    let corners = samples::soup(&cuboid([2.0, 3.0, 6.0])).0;
    assert_near(Sphere::around(&corners).unwrap().radius, 3.5, 1e-6);
}

#[test]
fn a_fitted_box_holds_every_point_and_recovers_a_turned_brick() {
    let (mut rng, volume) = (Rng::with_seed(2), |size: Vec3| size.x * size.y * size.z);
    for (round, size) in SIZES.repeat(40).into_iter().enumerate() {
        let points = cloud(&mut rng, round, size);
        let fitted = Obb::around(&points).unwrap();
        assert!(points.iter().all(|&at| fitted.signed_distance(at) < 1e-5 * size));
        assert!(volume(fitted.size / size) <= volume(Aabb::from_points(points).size() / size) + 1e-4);
        assert!(round % 4 == 0 || fitted.size.min_element() < 1e-4 * size);

        let brick =
            samples::triangles(&cuboid([size, 2.0 * size, 3.0 * size]), &samples::pose(&mut rng, size));
        assert_near(volume(Obb::around(brick.as_flattened()).unwrap().size / size), 6.0, 1e-3);
    }
    assert_eq!(Obb::around(&[]).unwrap_err().field(), "points");
    assert_eq!(Sphere::around(&[Vec3::splat(f32::NAN)]).unwrap_err().field(), "points");
}
