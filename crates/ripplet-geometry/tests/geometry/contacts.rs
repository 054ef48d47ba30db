use crate::brute::Brute;
use crate::samples::{self, SIZES, assert_near, between, collide, cuboid, deepest, direction, turned};
use fastrand::Rng;
use ripplet_geometry::{Manifold, Pose, Shape, ShapeKind, Vec3};

/// Poses at random, or square to the axes but for a small tilt, which is how bodies come to rest.
fn nearby_pose(rng: &mut Rng, reach: f32, is_square: bool) -> Pose {
    let tilt = [0.0, 1e-6, 1e-3, 3e-2][rng.u8(..4) as usize];
    let square = turned(samples::point(rng, reach).into(), direction(rng), tilt);
    if is_square { square } else { samples::pose(rng, reach) }
}

#[test]
fn convex_pairs_find_the_true_separation_at_every_size() {
    let mut rng = Rng::with_seed(1);
    for round in 0..3240 {
        let size = SIZES[round % 3];
        let kinds = [round / 3 % 6, round / 18 % 6];
        let [a, b] = kinds.map(|kind| samples::convex(&mut rng, kind, size));
        let [pose_a, pose_b] = [(); 2].map(|()| nearby_pose(&mut rng, 0.5 * size, round % 5 < 2));
        let (brute_a, brute_b) = (Brute::new(&a, &pose_a), Brute::new(&b, &pose_b));
        let (expected, margin, tolerance) = (brute_a.separation(&brute_b), 0.5 * size, 6e-3 * size);
        let manifolds = collide(&a, pose_a, &b, pose_b, margin);
        let Some((found, normal)) = deepest(&manifolds) else {
            assert!(expected > margin - tolerance, "round {round} misses {expected}");
            continue;
        };
        assert_eq!(manifolds.len(), 1);
        let shown = brute_a.gap(&brute_b, normal);
        assert!(shown > expected - tolerance, "round {round} has a poor normal");
        let expected = if shown > expected { shown } else { expected };
        assert!((found - expected).abs() < tolerance, "round {round}: {found} for {expected}, {a:?} {b:?}");
        for point in manifolds[0].points().iter().filter(|point| point.separation > -0.05 * size) {
            assert!(point.separation <= margin);
            for (shape, pose, side) in [(&a, pose_a, -0.5), (&b, pose_b, 0.5)] {
                let on_surface = pose_a.position + point.position + normal * (side * point.separation);
                let off = shape.closest_point(pose.to_local(on_surface), f32::INFINITY).unwrap().distance;
                // The ball at a tilted capsule's far end is lowest inside the capsule.
                let is_inner_ball = off < 0.0 && matches!(shape.kind(), ShapeKind::Capsule { .. });
                assert!(
                    off.abs() < tolerance || is_inner_ball,
                    "round {round}: a point is {off} off {shape:?}"
                );
            }
        }
    }
}

#[test]
fn convex_shapes_on_a_plane_touch_at_their_lowest_point() {
    let (mut rng, plane) = (Rng::with_seed(2), Shape::plane([0.0, 2.0, 0.0]).unwrap());
    for round in 0..500 {
        let (shape, [ground, pose]) =
            (samples::convex(&mut rng, round % 6, 1.0), [(); 2].map(|()| samples::pose(&mut rng, 1.0)));
        let up = ground.rotation.rotate(Vec3::Y);
        let (found, normal) = deepest(&collide(&plane, ground, &shape, pose, 5.0)).unwrap();
        assert_near(found, -Brute::new(&shape, &pose).reach(-up) - up.dot(ground.position), 3e-4);
        assert_near(normal.dot(up), 1.0, 1e-6);
    }
}

fn sorted_ids(manifold: &Manifold) -> Vec<u32> {
    let mut ids: Vec<u32> = manifold.points().iter().map(|point| point.id).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

#[test]
fn touching_cubes_keep_four_points_and_their_ids_under_jitter() {
    let (mut rng, cube) = (Rng::with_seed(3), cuboid([1.0; 3]));
    let hull = Shape::convex_hull(cube.surface().unwrap().vertices()).unwrap();
    for (offset, normal) in
        [([0.0, 1.0, 0.0], Vec3::Y), ([0.5, 1.0, 0.0], Vec3::Y), ([-1.0, 0.0, 0.0], -Vec3::X)]
    {
        for shape in [&cube, &hull] {
            let ids = sorted_ids(&collide(shape, Pose::IDENTITY, shape, Pose::at(offset), 0.02)[0]);
            assert_eq!(ids.len(), 4);
            for _ in 0..300 {
                let position = Vec3::from(offset) + samples::point(&mut rng, 5e-4);
                let pose = turned(position.into(), direction(&mut rng), between(&mut rng, 0.0, 5e-4));
                let manifold = collide(shape, Pose::IDENTITY, shape, pose, 0.02)[0];
                assert_eq!(sorted_ids(&manifold), ids, "{shape:?} at {pose:?}");
                assert_near(manifold.normal.dot(normal), 1.0, 1e-6);
            }
        }
    }
}

#[test]
fn a_rolling_cylinder_or_capsule_always_rests_on_both_ends() {
    let floors = [Shape::plane(Vec3::Y).unwrap(), cuboid([100.0, 1.0, 100.0])];
    for roller in [Shape::cylinder(0.1, 0.4).unwrap(), Shape::capsule(0.1, 0.4).unwrap()] {
        for (floor, y) in floors.iter().zip([0.0, -0.5]) {
            for step in 0..200 {
                let pose = turned([3.0, 0.0995, 0.0], Vec3::Z, 0.01 * step as f32)
                    * turned([0.0; 3], Vec3::X, 1.570_796_4);
                let manifold = collide(&roller, pose, floor, Pose::at([0.0, y, 0.0]), 0.05)[0];
                assert_near(manifold.normal.y, -1.0, 1e-6);
                for end in [-0.2, 0.2] {
                    assert!(
                        manifold
                            .points()
                            .iter()
                            .any(|p| (p.position.z - end).abs() < 1e-4 && p.separation < 0.0)
                    );
                }
            }
        }
    }
}

#[test]
fn shapes_at_one_place_get_a_normal_and_bad_poses_get_nothing() {
    let mut rng = Rng::with_seed(4);
    let shapes: Vec<Shape> = (0..6).map(|kind| samples::convex(&mut rng, kind, 1.0)).collect();
    for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
        let (separation, normal) = deepest(&collide(a, Pose::IDENTITY, b, Pose::IDENTITY, 0.0)).unwrap();
        assert!(separation < -0.1, "{a:?} {b:?}");
        assert_near(normal.length(), 1.0, 1e-6);
        for bad in [f32::NAN, f32::INFINITY, 1e12, 3e38] {
            for b in [b, &b.hollow().unwrap()] {
                assert_eq!(collide(a, Pose::IDENTITY, b, Pose::at([bad; 3]), 0.1), []);
            }
        }
    }
}

#[test]
fn a_cylinder_keeps_its_points_and_their_ids_under_jitter_on_its_end_and_on_its_side() {
    let (mut rng, drum, floor) =
        (Rng::with_seed(5), Shape::cylinder(0.5, 1.0).unwrap(), cuboid([9.0, 1.0, 9.0]));
    for (tilt, count) in [(0.0, 4), (std::f32::consts::FRAC_PI_2, 2)] {
        let ids = |pose: Pose| {
            sorted_ids(
                &collide(&floor, Pose::IDENTITY, &drum, pose * turned([0.0; 3], Vec3::X, tilt), 0.02)[0],
            )
        };
        let level = ids(Pose::at([0.0, 1.0, 0.0]));
        assert_eq!(level.len(), count);
        for _ in 0..300 {
            let position = Vec3::Y + samples::point(&mut rng, 5e-4);
            assert_eq!(
                ids(turned(position.into(), direction(&mut rng), between(&mut rng, 0.0, 1e-4))),
                level
            );
        }
    }
}
