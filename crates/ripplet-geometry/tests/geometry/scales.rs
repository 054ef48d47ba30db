//! A millimetre shape on a kilometre one, whose top is the plane y = 0 to within a nanometre.

use crate::brute::Brute;
use crate::samples::{self, assert_near, between, collide, cuboid, deepest, mesh, soup};
use fastrand::Rng;
use ripplet_geometry::*;

const SMALL: f32 = 1e-3;
/// Of single precision, at a kilometre.
const ROUNDING: f32 = 1e3 * f32::EPSILON;

fn grounds() -> Vec<(Shape, Pose)> {
    let (block, below) = (cuboid([1e3; 3]), Pose::at([0.0, -500.0, 0.0]));
    // Off the seams of a mesh, whose depth is that of one triangle.
    let aside = Pose::at([123.0, -500.0, -321.0]);
    let on_side = Pose { rotation: [0.5; 4].into(), ..below };
    let lower = Shape::compound([(cuboid([1e3, 500.0, 1e3]), Pose::at([0.0, 250.0, 0.0]))]).unwrap();
    vec![
        (Shape::sphere(500.0).unwrap(), below),
        (Shape::capsule(250.0, 500.0).unwrap(), Pose { position: Vec3::Y * -250.0, ..on_side }),
        (Shape::cylinder(500.0, 1e3).unwrap(), below),
        (Shape::cylinder(500.0, 1e3).unwrap(), on_side),
        (Shape::convex_hull(&soup(&block).0).unwrap(), below),
        (mesh(&soup(&block)), aside),
        (lower, below),
        (block, aside),
    ]
}

/// Each kind of small shape over each ground, with the height of its lowest point.
fn cases(
    seed: u64,
    [low, high]: [f32; 2],
    mut check: impl FnMut(&(Shape, Pose), &(Shape, Pose), f32, &mut Rng),
) {
    let mut rng = Rng::with_seed(seed);
    for ground in grounds() {
        for round in 0..120 {
            let (shape, mut pose) =
                (samples::convex(&mut rng, round % 6, SMALL), samples::pose(&mut rng, 0.3 * SMALL));
            let gap = between(&mut rng, low, high) * SMALL;
            pose.position.y += gap + Brute::new(&shape, &pose).reach(-Vec3::Y);
            check(&ground, &(shape, pose), gap, &mut rng);
        }
    }
}

#[test]
fn distances_and_depths_are_true_to_a_hundredth_of_the_small_shape() {
    cases(1, [-0.1, 0.2], |(ground, below), (shape, pose), gap, _| {
        let (large, small) = (ground.at(*below), shape.at(*pose));
        for (a, b, up) in [(large, small, 1.0), (small, large, -1.0)] {
            let found = a.separation(b, SMALL).unwrap();
            assert!((found.distance - gap).abs() < 0.01 * SMALL, "{found:?} for {gap}: {a:?} {b:?}");
            assert!(found.normal.y * up > 0.9999, "{found:?}: {a:?} {b:?}");
            assert!(gap.abs() < 0.01 * SMALL || a.overlaps(b) == (gap < 0.0), "{gap}: {a:?} {b:?}");
        }
    });
}

#[test]
fn sweeps_are_true_to_a_hundredth_of_the_small_shape() {
    cases(2, [0.1, 2.0], |(ground, below), (shape, pose), gap, rng| {
        let (large, small) = (ground.at(*below), shape.at(*pose));
        let motion = vec3(between(rng, -1.0, 1.0), -3.0, between(rng, -1.0, 1.0)) * SMALL;
        for (a, motion, b) in [(small, motion, large), (large, -motion, small)] {
            let fall = a.sweep(motion, b).unwrap().0 * 3.0 * SMALL;
            assert!((fall - gap).abs() < 0.01 * SMALL, "{fall} for {gap}: {a:?} {b:?}");
            assert_eq!(a.sweep(motion * (0.3 * gap / SMALL), b), None);
        }
    });
}

#[test]
fn contacts_are_true_to_the_rounding_of_the_large_shape() {
    cases(3, [-0.1, 0.2], |(ground, below), (shape, pose), gap, _| {
        for below in [*below, Pose { position: Vec3::Y * below.position.y, ..*below }] {
            let found = deepest(&collide(ground, below, shape, *pose, SMALL));
            // Its place, its axes, its corners and its faces each round once on the way to the other's frame.
            let is_true =
                |(found, normal): (f32, Vec3)| (found - gap).abs() < 4.0 * ROUNDING && normal.y > 0.999;
            assert!(
                found.is_some_and(is_true),
                "{found:?} for {gap}: {ground:?} {below:?} {shape:?} {pose:?}"
            );
        }
    });
}

#[test]
fn short_rays_meet_the_large_shape_and_long_ones_the_small() {
    cases(4, [0.5, 2.0], |(ground, below), (shape, pose), _, rng| {
        let (large, height) = (ground.at(*below), pose.position.y);
        let hit = large.cast_ray(&Ray::new(pose.position, -Vec3::Y).within(9.0 * SMALL)).unwrap();
        assert_near(hit.distance, height, ROUNDING);
        assert_near(hit.normal.y, 1.0, 1e-5);
        assert_near(large.closest_point(pose.position, 9.0 * SMALL).unwrap().distance, height, ROUNDING);

        // Just outside its outline, and just inside.
        let brute = Brute::new(shape, pose);
        let [x, z] = [Vec3::X, Vec3::Z].map(|axis| axis * between(rng, -1.0, 1.0));
        let out = (x + z).normalize_or_zero();
        let from_afar =
            |through: Vec3| shape.at(*pose).cast_ray(&Ray::new(vec3(through.x, 1e3, through.z), -Vec3::Y));
        let edge = brute.furthest(out);
        assert_eq!(from_afar(edge + out * (0.01 * SMALL)), None);
        let inner = edge + (pose.to_world(shape.mass_properties().unwrap().center) - edge) * 0.02;
        let height = 1e3 - from_afar(inner).unwrap().distance;
        let end = Brute::around(&[vec3(inner.x, height, inner.z)], 0.0);
        assert_near(brute.separation(&end), 0.0, ROUNDING);
    });
}
