//! Distances, depths, overlaps and sweeps between two figures.

use crate::brute::{Brute, Figure, least_separation};
use crate::samples::{self, SIZES, assert_near, between, cuboid, direction, point};
use fastrand::Rng;
use ripplet_geometry::*;

fn assert_separation([a, b]: [Placed<'_>; 2], [brute_a, brute_b]: [&Brute; 2], size: f32) -> Separation {
    let (found, tolerance) = (a.separation(b, f32::INFINITY).unwrap(), 1e-4 * size);
    // No direction shows a wider gap, and the normal shows this one.
    assert!(found.distance > brute_a.separation(brute_b) - tolerance, "{found:?}\n{a:?}\n{b:?}");
    assert!(
        (brute_a.gap(brute_b, found.normal) - found.distance).abs() < tolerance,
        "{found:?}\n{a:?}\n{b:?}"
    );
    for (figure, point) in [a, b].into_iter().zip(found.points) {
        let off = figure.closest_point(point, f32::INFINITY).unwrap().distance;
        assert!(off.abs() < 20.0 * tolerance, "{off} off in {found:?}\n{a:?}\n{b:?}");
    }
    if found.distance.abs() > tolerance {
        assert_eq!(a.overlaps(b), found.distance < 0.0);
        assert_eq!(a.separation(b, 0.1 * size).is_some(), found.distance <= 0.1 * size);
    }
    found
}

#[test]
fn every_pair_of_primitives_finds_its_distance_or_depth() {
    let mut rng = Rng::with_seed(1);
    for round in 0..3840 {
        let size = SIZES[round / 64 % 3];
        let [a, b] =
            [round % 8, round / 8 % 8].map(|kind| Figure::random(&mut rng, kind, size, round % 5 < 2));
        assert_separation([a.placed, b.placed], [&a.brute, &b.brute], size);
        if round % 7 == 0 {
            assert_separation([a.placed; 2], [&a.brute; 2], size);
        }
    }
}

#[test]
fn convex_shapes_find_their_distance_when_skew_parallel_coincident_or_touching() {
    let mut rng = Rng::with_seed(2);
    for round in 0..1080 {
        let size = SIZES[round / 36 % 3];
        let [a, b] = [round % 6, round / 6 % 6].map(|kind| samples::convex(&mut rng, kind, size));
        let [pose_a, mut pose_b] = [(); 2].map(|()| samples::pose(&mut rng, 0.4 * size));
        match round / 108 % 5 {
            0 => pose_b = pose_a,
            1 | 2 => pose_b.rotation = pose_a.rotation,
            _ => {}
        }
        let check = |pose_b: Pose| {
            assert_separation(
                [a.at(pose_a), b.at(pose_b)],
                [&Brute::new(&a, &pose_a), &Brute::new(&b, &pose_b)],
                size,
            )
        };
        let found = check(pose_b);
        pose_b.position -= found.normal * found.distance;
        assert_near(check(pose_b).distance, 0.0, 1e-4 * size);
    }
}

#[test]
fn a_sweep_stops_at_the_first_touch_of_any_two_primitives() {
    let (mut rng, mut hits) = (Rng::with_seed(3), 0);
    for round in 0..1920 {
        let (size, kinds) = (SIZES[round / 64 % 3], [round % 8, round / 8 % 8]);
        let [a, b] = kinds.map(|kind| Figure::random(&mut rng, kind, size, round % 5 == 0));
        let (toward, tolerance) = (b.placed.bounds().center() - a.placed.bounds().center(), 1e-4 * size);
        let motion = (toward + point(&mut rng, 0.4 * size)) * between(&mut rng, 0.0, 2.0);
        match a.placed.sweep(motion, b.placed) {
            Some((0.0, found)) => assert!(a.brute.separation(&b.brute) < found.distance + tolerance),
            Some((share, found)) => {
                hits += 1;
                // A plane parts the two until then, and they meet at a point of both.
                assert_near(a.brute.moved(motion * share).gap(&b.brute, found.normal), 0.0, tolerance);
                assert!(found.normal.dot(motion) > 0.0 && share <= 1.0);
                assert!(a.primitive.signed_distance(found.points[0] - motion * share) < tolerance);
                assert!(b.primitive.signed_distance(found.points[1]) < tolerance);
                assert_near((found.points[0] - found.points[1]).length(), 0.0, tolerance);
            }
            None => {
                let gap = a.brute.swept(motion).separation(&b.brute);
                assert!(gap > -tolerance, "{gap}: {:?} {:?}", a.placed, b.placed);
            }
        }
    }
    assert!(hits > 400, "{hits}");
}

/// A torus, a height field, a compound or a shell, about `size` across.
pub fn concave(rng: &mut Rng, kind: usize, size: f32) -> Shape {
    let (corners, triangles) = samples::torus(0.3, 8, 5);
    match kind {
        0 => {
            Shape::mesh(&corners.iter().map(|&corner| corner * (0.4 * size)).collect::<Vec<_>>(), &triangles)
        }
        1 => Shape::height_field(&[(); 20].map(|()| 0.3 * size * rng.f32()), 5, [size, 0.8 * size]),
        2 => Shape::compound(
            [2, 5, 2].map(|kind| (samples::convex(rng, kind, 0.5 * size), samples::pose(rng, 0.4 * size))),
        ),
        _ => cuboid([size; 3]).hollow(),
    }
    .unwrap()
}

#[test]
fn concave_shapes_are_as_near_and_are_met_as_soon_as_their_first_triangle() {
    let (mut rng, mut hits) = (Rng::with_seed(4), 0);
    for round in 0..96 {
        let size = SIZES[round / 16 % 3];
        let [a, b] = [round % 4, round / 4 % 4].map(|kind| concave(&mut rng, kind, size));
        let (pose_a, mut pose_b) = (samples::pose(&mut rng, size), samples::pose(&mut rng, 0.0));
        pose_b.position = pose_a.position + direction(&mut rng) * (2.5 * size);
        let motion = pose_b.position - pose_a.position + point(&mut rng, 0.8 * size);
        let (own, other) = (Brute::pieces(&a, &pose_a), Brute::pieces(&b, &pose_b));
        let found = a.at(pose_a).separation(b.at(pose_b), f32::INFINITY).unwrap();
        assert_near(found.distance, least_separation(&own, &other), 1e-5 * size);
        // The way is clear up to the hit, and no further.
        let share = a.at(pose_a).sweep(motion, b.at(pose_b)).map(|found| found.0);
        let path: Vec<Brute> = own.iter().map(|piece| piece.swept(motion * share.unwrap_or(1.0))).collect();
        let gap = least_separation(&path, &other);
        assert!(
            gap > -1e-5 * size && (share.is_none() || gap < 1e-5 * size),
            "round {round}: {gap} at {share:?}"
        );
        hits += usize::from(share.is_some());
    }
    assert!(hits > 40, "{hits}");
}

#[test]
fn concave_shapes_overlap_as_deeply_as_their_deepest_pieces() {
    let (mut rng, mut overlaps) = (Rng::with_seed(6), 0);
    for round in 0..240 {
        let (size, kind) = (SIZES[round / 40 % 3], round / 4 % 10);
        let a = concave(&mut rng, round % 4, size);
        let b =
            if kind < 4 { concave(&mut rng, kind, size) } else { samples::convex(&mut rng, kind - 4, size) };
        let [pose_a, pose_b] = [(); 2].map(|()| samples::pose(&mut rng, 0.3 * size));
        let expected = least_separation(&Brute::pieces(&a, &pose_a), &Brute::pieces(&b, &pose_b));
        let found = a.at(pose_a).separation(b.at(pose_b), f32::INFINITY).unwrap().distance;
        assert!((found - expected).abs() < 1e-4 * size, "round {round}: {found} for {expected}, {a:?} {b:?}");
        overlaps += usize::from(expected < 0.0);
    }
    assert!(overlaps > 150, "{overlaps}");
}

#[test]
fn a_plane_is_met_by_the_lowest_point_of_any_figure() {
    let (mut rng, mut hits) = (Rng::with_seed(7), 0);
    for round in 0..1440 {
        let (size, kind) = (SIZES[round / 12 % 3], round % 12);
        let (figure, shape) =
            (Figure::random(&mut rng, kind, size, round % 5 == 0), concave(&mut rng, kind % 4, size));
        let [ground, pose] = [(); 2].map(|()| samples::pose(&mut rng, size));
        let (other, pieces) = if kind < 8 {
            (figure.placed, vec![figure.brute])
        } else {
            (shape.at(pose), Brute::pieces(&shape, &pose))
        };
        let (up, level) = (ground.rotation.rotate(Vec3::Y), Shape::plane(Vec3::Y).unwrap());
        let plane = if rng.bool() {
            level.at(ground)
        } else {
            Plane { point: ground.position, normal: up * 3.0 }.into()
        };
        let lowest = -pieces.iter().map(|piece| piece.reach(-up)).max_by(f32::total_cmp).unwrap();
        let (gap, tolerance) = (lowest - up.dot(ground.position), 1e-5 * size);
        let motion = point(&mut rng, 2.0 * size);
        for (a, b, side) in [(plane, other, 1.0), (other, plane, -1.0)] {
            let found = a.separation(b, f32::INFINITY).unwrap();
            assert_near(found.distance, gap, tolerance);
            assert_near(found.normal.dot(up), side, 1e-5);
            assert_near(up.dot(found.points[usize::from(side < 0.0)] - ground.position), 0.0, tolerance);
            assert_eq!(a.overlaps(b), gap < 0.0);
            let (share, rise) = (a.sweep(motion * side, b).map(|found| found.0), up.dot(motion));
            assert_eq!(share.is_some(), gap < 0.0 || gap < rise, "round {round}");
            match share {
                Some(share) if gap > 0.0 => assert_near(share * rise, gap, tolerance),
                share => assert!(share.is_none_or(|share| share == 0.0)),
            }
            hits += usize::from(share > Some(0.0));
        }
        assert!(plane.separation(plane, 1.0).is_none() && plane.sweep(motion, plane).is_none());
    }
    assert!(hits > 200, "{hits}");
}

#[test]
fn what_is_wholly_inside_overlaps_a_solid_mesh_and_not_a_shell() {
    let (block, ball) = (samples::mesh(&samples::soup(&cuboid([4.0; 3]))), Shape::sphere(0.5).unwrap());
    let (inside, shell) = (ball.at([1.0, 0.0, 0.0]), block.hollow().unwrap());
    let found = block.at(Pose::IDENTITY).separation(inside, 0.0).unwrap();
    assert_eq!((found.distance, found.normal), (-1.5, Vec3::X));
    assert!(inside.overlaps(block.at(Pose::IDENTITY)) && !inside.overlaps(shell.at(Pose::IDENTITY)));
    assert_eq!(inside.sweep(Vec3::X, block.at(Pose::IDENTITY)).unwrap().0, 0.0);
    assert_near(inside.sweep(Vec3::X, shell.at(Pose::IDENTITY)).unwrap().0, 0.5, 1e-6);
}

#[test]
fn a_resting_shape_slides_or_leaves_and_a_bullet_meets_a_sheet_far_from_the_origin() {
    let (cube, ground) = (cuboid([1.0; 3]), Shape::plane(Vec3::Y).unwrap());
    let sheet = samples::mesh(&samples::grid(8, 8, |i, j| vec3(i as f32 - 4.0, 0.0, j as f32 - 4.0)));
    for floor in [&ground, &sheet] {
        let sweep = |motion: Vec3| cube.at([0.0, 0.5, 0.0]).sweep(motion, floor.at(Pose::IDENTITY));
        assert_eq!((sweep(Vec3::X * 3.0), sweep(Vec3::Y)), (None, None));
        assert_eq!(sweep(-Vec3::Y).unwrap().0, 0.0);
        let bullet = Placed::from(Sphere { center: vec3(2000.0, 10.0, 2000.0), radius: 0.02 });
        assert_near(bullet.sweep([0.0, -20.0, 0.0], floor.at([2000.0, 0.0, 2000.0])).unwrap().0, 0.499, 1e-6);
    }
}

#[test]
fn extreme_poses_and_sizes_give_no_answer_or_one_that_is_a_number() {
    let (mut rng, mut narrow) = (Rng::with_seed(5), NarrowPhase::default());
    let mut shapes = vec![Shape::plane(Vec3::Y).unwrap()];
    for size in [2e-5, 1.0, 5e5] {
        shapes.extend((0..6).map(|kind| samples::convex(&mut rng, kind, size)));
        shapes.extend((0..4).map(|kind| concave(&mut rng, kind, size)));
    }
    let values = [0.0, 0.0, 0.0, -0.0, 1e-40, 1e-6, 0.3, -0.5, 1e6, -1e12, 1e30, f32::NAN, f32::INFINITY];
    for _ in 0..4000 {
        let [a, b] = [(); 2].map(|()| rng.choice(&shapes).unwrap());
        let [at, motion] = [(); 2].map(|()| Vec3::from([(); 3].map(|()| rng.choice(values).unwrap())));
        let pose =
            Pose { position: at, ..if rng.bool() { Pose::IDENTITY } else { samples::pose(&mut rng, 0.0) } };
        let (own, other) = (a.at(Pose::IDENTITY), b.at(pose));
        let swept = own.sweep(motion, other).inspect(|found| assert!((0.0..=1.0).contains(&found.0)));
        for found in [own.separation(other, 1.0), swept.map(|found| found.1)].into_iter().flatten() {
            assert!(
                !found.distance.is_nan() && (found.normal.length() - 1.0).abs() < 1e-3,
                "{found:?} {a:?} {b:?} {pose:?}"
            );
        }
        assert!(other.cast_ray(&Ray::new(motion, at)).is_none_or(|hit| !hit.distance.is_nan()));
        for manifold in narrow.collide(a, &Pose::IDENTITY, b, &pose, 0.01) {
            assert!(
                manifold.normal.is_finite()
                    && manifold.points().iter().all(|point| point.position.is_finite())
            );
        }
    }
}
