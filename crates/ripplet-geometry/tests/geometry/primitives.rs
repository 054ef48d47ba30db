use crate::brute::{Brute, Figure};
use crate::pairs::concave;
use crate::samples::{self, SIZES, assert_near, between, direction, point};
use fastrand::Rng;
use ripplet_geometry::*;

/// Every kind at every size, whole and degenerate, with a tolerance to match.
fn figures(seed: u64, rounds: usize) -> impl Iterator<Item = (Figure, f32, Rng)> {
    let mut rng = Rng::with_seed(seed);
    (0..rounds).map(move |round| {
        let size = SIZES[round / Figure::KINDS % 3];
        (Figure::random(&mut rng, round % Figure::KINDS, size, round % 5 < 2), size, rng.fork())
    })
}

#[test]
fn signed_distances_and_closest_points_match_brute_force() {
    for (figure, size, mut rng) in figures(1, 4800) {
        let (mut at, tolerance) = (point(&mut rng, 0.6 * size), 2e-5 * size);
        match rng.u8(..6) {
            0 => at = figure.primitive.closest_point(at).point,
            1 => at = figure.primitive.bounds().center(),
            _ => {}
        }
        let (found, probe) = (figure.primitive.closest_point(at), Brute::around(&[at], 0.0));
        // No direction shows a wider gap, and the normal shows this one.
        assert!(found.distance > figure.brute.separation(&probe) - tolerance, "{:?} {at:?}", figure.placed);
        assert_near(found.normal.length(), 1.0, 1e-5);
        assert_near((found.point + found.normal * found.distance - at).length(), 0.0, tolerance);
        if found.distance.abs() > 0.01 * size {
            assert_near(figure.brute.gap(&probe, found.normal), found.distance, 5.0 * tolerance);
        } else {
            assert_near(found.distance, figure.brute.separation(&probe), 50.0 * tolerance);
        }
        let bounds = figure.primitive.bounds();
        for (axis, unit) in [Vec3::X, Vec3::Y, Vec3::Z].into_iter().enumerate() {
            assert_near(bounds.max[axis], figure.brute.reach(unit), tolerance);
            assert_near(bounds.min[axis], -figure.brute.reach(-unit), tolerance);
        }
    }
}

/// A line, ray or segment through `target`, at times along an axis.
pub fn ray_through(rng: &mut Rng, target: Vec3, size: f32) -> Ray {
    let along =
        if rng.u8(..4) == 0 { [Vec3::X, -Vec3::Y, Vec3::Z][rng.u8(..3) as usize] } else { direction(rng) };
    let origin = target - along * (between(rng, -0.5, 2.0) * size);
    match rng.u8(..3) {
        0 => Ray::line(origin, along),
        1 => Ray::new(origin, along * 7.0),
        _ => Ray::segment(origin, origin + along * (between(rng, 0.0, 3.0) * size)),
    }
}

/// Distances along the part of a ray that can matter to a figure of this size.
pub fn stations(ray: &Ray, size: f32) -> impl Iterator<Item = f32> {
    (-200..=200).map(move |step| (0.02 * step as f32 * size).clamp(*ray.range().start(), *ray.range().end()))
}

#[test]
fn lines_rays_and_segments_enter_and_leave_where_the_distance_changes_sign() {
    let mut hits = 0;
    for (figure, size, mut rng) in figures(2, 9600) {
        let target = figure.primitive.bounds().center() + point(&mut rng, 0.2 * size);
        let (ray, tolerance) = (ray_through(&mut rng, target, size), 2e-5 * size);
        let height = |distance: f32| figure.primitive.signed_distance(ray.at(distance));
        let ends = figure.primitive.intersect(&ray);
        assert_eq!(figure.placed.cast_ray(&ray).is_some(), ends.is_some());
        for at in stations(&ray, size) {
            let is_within =
                ends.is_some_and(|[enter, leave]| (enter.distance..=leave.distance).contains(&at));
            let side = if is_within { -1.0 } else { 1.0 };
            assert!(side * height(at) > -tolerance, "{:?} {ray:?} {ends:?}", figure.placed);
        }
        for (hit, limit) in ends.iter().flatten().zip([*ray.range().start(), *ray.range().end()]) {
            hits += 1;
            if hit.distance != limit {
                assert_near(height(hit.distance), 0.0, tolerance);
                let beyond = figure.brute.reach(hit.normal) - hit.normal.dot(ray.at(hit.distance));
                assert!(beyond < 5.0 * tolerance, "{:?} {ray:?} {hit:?}", figure.placed);
            }
        }
        let [on_ray, on_figure] = figure.placed.closest_to_ray(&ray).unwrap();
        assert!(
            figure.primitive.signed_distance(on_figure) < tolerance
                && ray.signed_distance(on_ray) < tolerance
        );
        let gap = (on_ray - on_figure).length();
        assert!(stations(&ray, size).all(|at| height(at).abs() > gap - tolerance || gap < tolerance));
    }
    assert!(hits > 3000, "{hits}");
}

#[test]
fn a_ray_that_is_aimed_at_a_triangle_hits_it_there() {
    let mut rng = Rng::with_seed(3);
    for size in SIZES.repeat(1000) {
        let [a, b, c, origin] = [(); 4].map(|()| point(&mut rng, size));
        let (u, v) = (between(&mut rng, -0.3, 1.0), between(&mut rng, -0.3, 1.0));
        let (target, face) = (a + (b - a) * u + (c - a) * v, (b - a).cross(c - a).normalize_or_zero());
        let (ray, inset) = (Ray::new(origin, target - origin), vec3(u, v, 1.0 - u - v).min_element());
        if inset.abs() > 1e-2 && face.dot(ray.direction()).abs() > 0.05 {
            let hit = Triangle([a, b, c]).intersect(&ray);
            assert_eq!(hit.is_some(), inset > 0.0);
            hit.inspect(|hit| assert_near(hit[0].distance, (target - origin).length(), 1e-4 * size));
        }
    }
}

#[test]
fn segments_find_their_closest_points_when_skew_parallel_crossing_or_shrunk() {
    let mut rng = Rng::with_seed(4);
    for (round, size) in SIZES.repeat(2000).into_iter().enumerate() {
        let [a, b, c, d] = [(); 4].map(|()| point(&mut rng, size));
        let middle = (a + b) * 0.5;
        let cases = [
            [c, d],
            [c, c + (b - a) * 0.7],
            [c, middle * 2.0 - c],
            [c, c],
            [a, b],
            [middle, b * 2.0 - a],
            [b, d],
        ];
        let ends = [[a, b], cases[round % 7]];
        let [first, second] = ends.map(|[from, to]| Ray::segment(from, to));
        let [on_first, on_second] = first.closest_to(&second);
        let expected = Brute::around(&ends[0], 0.0).separation(&Brute::around(&ends[1], 0.0));
        assert_near((on_first - on_second).length(), expected, 1e-4 * size);
        assert_near(first.signed_distance(on_first) + second.signed_distance(on_second), 0.0, 1e-5 * size);
        if expected > 1e-3 * size || round % 7 == 4 {
            assert_eq!(first.intersect(&second).is_some(), round % 7 == 4);
        }
    }
}

#[test]
fn planes_answer_lines_that_cross_them_or_run_along_them() {
    let plane = Plane { point: vec3(0.0, 2.0, 0.0), normal: vec3(0.0, 5.0, 0.0) };
    assert_eq!(plane.signed_distance(vec3(9.0, -1.0, 9.0)), -3.0);
    let first = |ray: Ray| plane.intersect(&ray).map(|ends| ends[0].distance);
    assert_near(first(Ray::new([0.0, 5.0, 0.0], [4.0, -3.0, 0.0])).unwrap(), 5.0, 1e-6);
    assert_eq!(first(Ray::line([0.0, -1.0, 0.0], -Vec3::Y)), Some(-3.0));
    assert_eq!(first(Ray::new([0.0, 5.0, 0.0], Vec3::X)), None);
    assert_eq!(first(Ray::new([0.0, 1.0, 0.0], Vec3::X)), Some(0.0));
    assert_eq!(first(Ray::segment([0.0, 5.0, 0.0], [0.0, 3.0, 0.0])), None);
    let nearest = Placed::from(plane).closest_to_ray(&Ray::segment([1.0, 5.0, 0.0], [1.0, 3.0, 0.0]));
    assert_eq!(nearest, Some([vec3(1.0, 3.0, 0.0), vec3(1.0, 2.0, 0.0)]));
}

#[test]
fn what_is_not_finite_meets_nothing() {
    for (figure, size, _) in figures(5, 48) {
        for bad in [f32::NAN, f32::INFINITY].map(Vec3::splat) {
            for ray in [Ray::new(bad, Vec3::X), Ray::new(Vec3::ZERO, bad), Ray::segment(Vec3::ZERO, bad)] {
                assert_eq!(
                    (figure.primitive.intersect(&ray), figure.placed.closest_to_ray(&ray)),
                    (None, None)
                );
            }
            assert!(!figure.placed.overlaps(bad) && figure.placed.separation(bad, size).is_none());
            assert_eq!(figure.placed.sweep(bad, figure.placed), None);
        }
    }
}

#[test]
fn a_placed_figure_meets_no_bad_ray_and_a_ray_with_no_direction_is_a_point() {
    let mut rng = Rng::with_seed(6);
    let mut shapes: Vec<Shape> = (0..6).map(|kind| samples::convex(&mut rng, kind, 1.0)).collect();
    shapes.extend((0..3).map(|kind| concave(&mut rng, kind, 1.0)).chain(Shape::plane(Vec3::Y)));
    let primitives = figures(7, Figure::KINDS).map(|(figure, ..)| figure.placed);
    for figure in shapes.iter().map(|shape| shape.at(Pose::IDENTITY)).chain(primitives) {
        for bad in [f32::NAN, f32::INFINITY].map(|bad| vec3(0.0, bad, 0.0)) {
            let rays = [Ray::new(bad, Vec3::X), Ray::line(Vec3::ZERO, bad), Ray::new(-bad, Vec3::ZERO)];
            let ended = [f32::NAN, -1.0].map(|end| Ray::new(Vec3::ZERO, Vec3::X).within(end));
            rays.iter().chain(&ended).for_each(|ray| assert_eq!(figure.cast_ray(ray), None, "{ray:?}"));
        }
        for _ in 0..100 {
            let at = figure.bounds().center().clamp_length(1.0) + point(&mut rng, 0.4);
            let is_inside = figure.closest_point(at, 0.0).is_some();
            let hit = figure.cast_ray(&Ray::new(at, Vec3::ZERO));
            assert_eq!(hit.map(|hit| hit.distance), is_inside.then_some(0.0), "{figure:?} {at:?}");
        }
    }
}

#[test]
fn a_figure_that_is_not_valid_meets_no_ray_and_is_near_no_point() {
    let (cube, bad) = (samples::cuboid([1.0; 3]), Vec3::splat(f32::NAN));
    let figures: [Placed<'_>; 5] = [
        Plane { point: bad, normal: Vec3::Y }.into(),
        Sphere { center: Vec3::ZERO, radius: f32::INFINITY }.into(),
        Obb { pose: Pose::IDENTITY, size: Vec3::splat(f32::INFINITY) }.into(),
        cube.at(bad),
        cube.at(Pose { position: Vec3::ZERO, rotation: [0.0, 0.0, 0.0, 2.0].into() }),
    ];
    for figure in figures {
        assert_eq!(figure.cast_ray(&Ray::new([0.0, 5.0, 0.0], -Vec3::Y)), None, "{figure:?}");
        assert_eq!(figure.closest_point(Vec3::ZERO, 9.0), None, "{figure:?}");
    }
}
