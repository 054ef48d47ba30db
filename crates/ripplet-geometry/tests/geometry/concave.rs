//! Meshes, height fields and compounds: points, rays, mass and contacts.

use crate::brute::{Brute, least_separation};
use crate::pairs::concave;
use crate::primitives::{ray_through, stations};
use crate::samples::{self, SIZES, assert_near, collide, cuboid, deepest, point, turned};
use fastrand::Rng;
use ripplet_geometry::*;

#[test]
fn points_and_rays_meet_the_nearest_of_all_the_triangles() {
    let mut rng = Rng::with_seed(1);
    for round in 0..60 {
        let (size, pose) = (SIZES[round / 4 % 3], samples::pose(&mut rng, 0.0));
        let shape = concave(&mut rng, round % 4, size);
        let triangles: Vec<Triangle> = samples::triangles(&shape, &pose).into_iter().map(Triangle).collect();
        for _ in 0..100 {
            let at = point(&mut rng, 0.5 * size);
            let is_inside = |point: Vec3| shape.contains(pose.to_local(point));
            let crossings =
                |ray: Ray| triangles.iter().filter_map(move |t| Some(t.intersect(&ray)?[0].distance));
            let nearest = triangles.iter().map(|t| t.signed_distance(at)).min_by(f32::total_cmp).unwrap();
            let found = shape.at(pose).closest_point(at, f32::INFINITY).unwrap().distance;
            assert_eq!(is_inside(at), found < 0.0);
            // Inside a compound the nearest triangle may be buried in another part.
            let is_on_surface = |triangle: &Triangle| {
                let ShapeKind::Compound(parts) = shape.kind() else { return true };
                let foot = pose.to_local(triangle.closest_point(at).point);
                parts.iter().all(|(part, at)| part.at(*at).closest_point(foot, -1e-5 * size).is_none())
            };
            let exposed = triangles.iter().filter(|t| is_on_surface(t)).map(|t| t.signed_distance(at));
            let range = nearest - 1e-5 * size..=exposed.min_by(f32::total_cmp).unwrap() + 1e-5 * size;
            assert!(range.contains(&found.abs()), "{found} for {range:?}");
            if round % 4 < 2 {
                assert_eq!(is_inside(at), crossings(Ray::new(at, [0.3, 0.5, 0.7])).count() % 2 == 1);
            }
            let ray = ray_through(&mut rng, at, size);
            let start = *ray.range().start();
            let expected =
                if is_inside(ray.at(start)) { Some(start) } else { crossings(ray).min_by(f32::total_cmp) };
            let found = shape.at(pose).cast_ray(&ray).map(|hit| hit.distance);
            assert_near(found.unwrap_or(9.0 * size), expected.unwrap_or(9.0 * size), 1e-3 * size);
        }
    }
}

#[test]
fn rays_meet_every_convex_shape_where_its_distance_changes_sign() {
    let mut rng = Rng::with_seed(2);
    for round in 0..1800 {
        let (size, pose) = (SIZES[round / 6 % 3], samples::pose(&mut rng, 0.0));
        let (shape, target) = (samples::convex(&mut rng, round % 6, size), point(&mut rng, 0.3 * size));
        let ray = ray_through(&mut rng, target, size);
        let height = |at: f32| shape.at(pose).closest_point(ray.at(at), f32::INFINITY).unwrap().distance;
        let first = shape.at(pose).cast_ray(&ray).map_or(f32::INFINITY, |hit| hit.distance);
        assert!(stations(&ray, size).step_by(4).filter(|&at| at < first).all(|at| height(at) > -2e-5 * size));
        assert!(first == f32::INFINITY || height(first) < 2e-5 * size);
    }
}

#[test]
fn no_ray_slips_between_the_triangles_of_a_height_field() {
    let mut rng = Rng::with_seed(3);
    let heights = [(); 81].map(|()| 0.2 * rng.f32());
    let ground = Shape::height_field(&heights, 9, [8.0, 8.0]).unwrap();
    for (index, height) in heights.into_iter().enumerate() {
        let node = vec3((index % 9) as f32 - 4.0, height, (index / 9) as f32 - 4.0);
        assert_near(ground.cast_ray(&Ray::new(node + Vec3::Y, -Vec3::Y)).unwrap().distance, 1.0, 1e-6);
    }
}

#[test]
fn a_compound_has_the_mass_of_the_solid_that_it_makes() {
    let (half, turn) = (cuboid([1.0, 2.0, 1.5]), turned([3.0, 1.0, 2.0], vec3(1.0, 2.0, 3.0), 1.0));
    let halves = Shape::compound([-0.75, 0.75].map(|z| (half.clone(), Pose::at([0.0, 0.0, z])))).unwrap();
    let found = Shape::compound([(halves, turn)]).unwrap().mass_properties().unwrap();
    let error = found.inertia.scaled(-1.0) + Sym3::from_diagonal(vec3(6.5, 5.0, 2.5)).rotated(turn.rotation);
    assert_near(found.mass, 6.0, 1e-6);
    assert_near(
        (found.center - turn.position).length() + error.diagonal.length() + error.off_diagonal.length(),
        0.0,
        2e-5,
    );
}

#[test]
fn a_compound_touches_as_deeply_as_its_deepest_part() {
    let mut rng = Rng::with_seed(4);
    for round in 0..600 {
        let a = concave(&mut rng, 2, 1.0);
        let b = if round % 7 == 6 {
            concave(&mut rng, 2, 1.0)
        } else {
            samples::convex(&mut rng, round % 7, 0.6)
        };
        let [pose_a, pose_b] = [(); 2].map(|()| samples::pose(&mut rng, 0.4));
        let expected = least_separation(&Brute::pieces(&a, &pose_a), &Brute::pieces(&b, &pose_b));
        assert_near(a.at(pose_a).separation(b.at(pose_b), 9.0).unwrap().distance, expected, 1e-3);
        let [forward, backward] =
            [collide(&a, pose_a, &b, pose_b, 9.0), collide(&b, pose_b, &a, pose_a, 9.0)];
        assert_near(deepest(&forward).unwrap().0, expected, 4e-3);
        assert_near(deepest(&backward).unwrap().0, expected, 4e-3);
    }
}

#[test]
fn a_table_stands_on_one_manifold_that_spans_its_legs() {
    let legs = [[-1.0, 0.5, -1.0], [1.0, 0.5, -1.0], [1.0, 0.5, 1.0], [-1.0, 0.5, 1.0]];
    let table = Shape::compound(legs.map(|at| (Shape::cylinder(0.05, 1.0).unwrap(), Pose::at(at)))).unwrap();
    let flat = Shape::height_field(&[0.0; 49], 7, [6.0, 6.0]).unwrap();
    for floor in [Shape::plane(Vec3::Y).unwrap(), flat] {
        let [manifold] = collide(&table, Pose::at([0.1, -1e-4, 0.2]), &floor, Pose::IDENTITY, 0.01)[..]
        else {
            panic!()
        };
        assert_near(manifold.normal.y, -1.0, 1e-6);
        for leg in legs.map(|[x, _, z]| vec3(x, 0.0, z)) {
            assert!(manifold.points().iter().any(|point| (point.position - leg).length() < 0.051));
        }
    }
}

#[test]
fn bad_height_fields_compounds_and_tetrahedra_are_refused_by_field() {
    let field = |result: Result<Shape, ShapeError>| result.unwrap_err().field();
    for (heights, columns) in
        [(&[0.0; 4][..], 0), (&[0.0; 5], 2), (&[0.0; 3], 3), (&[0.0, 0.0, 0.0, f32::NAN], 2)]
    {
        assert_eq!(field(Shape::height_field(heights, columns, [1.0, 1.0])), "heights");
    }
    assert_eq!(field(Shape::height_field(&[0.0; 4], 2, [1.0, 0.0])), "size");
    assert_eq!(field(Shape::tetrahedron([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y])), "corners");
    assert_eq!(field(Shape::compound([])), "parts");
    let (cube, plane) = (cuboid([1.0; 3]), Shape::plane(Vec3::Y).unwrap());
    for part in
        [(plane, Pose::IDENTITY), (cube.hollow().unwrap(), Pose::IDENTITY), (cube, Pose::at([f32::NAN; 3]))]
    {
        assert_eq!(field(Shape::compound([part])), "parts");
    }
}

#[test]
fn flush_parts_of_a_compound_push_only_straight_out() {
    let mut rng = Rng::with_seed(5);
    let far = Vec3::X * 30.0;
    let at = |index: u8| vec3(f32::from(index / 8) - 3.5, -0.5, f32::from(index % 8) - 3.5) * 0.5;
    let floor = Shape::compound((0..64).map(|index| (cuboid([0.5; 3]), Pose::at(far + at(index))))).unwrap();
    let riders = [cuboid([1.0; 3]), Shape::sphere(0.5).unwrap(), Shape::cylinder(0.4, 1.0).unwrap()];
    for round in 0..9000 {
        let (rider, jitter) = (&riders[round % 3], [0.0, 1e-6, 1e-5, 1e-4][round / 3 % 4]);
        let place =
            [(); 2].map(|()| if rng.bool() { rng.f32() - 0.5 } else { f32::from(rng.i8(-2..=2)) * 0.25 });
        let place = far + vec3(place[0], 0.0, place[1]) + point(&mut rng, jitter);
        let pose = turned(
            (place + Vec3::Y * [0.4998, 0.5, 0.50001][round / 12 % 3]).into(),
            samples::direction(&mut rng),
            jitter,
        );
        let manifolds = collide(&floor, Pose::IDENTITY, rider, pose, 0.1);
        let is_level = |manifold: &Manifold| manifold.normal.cross(Vec3::Y).length() < 1e-3;
        assert!(manifolds.len() == 1 && is_level(&manifolds[0]), "{rider:?} {pose:?} {manifolds:?}");
        let points = manifolds[0].points();
        assert!(points.iter().all(|point| point.separation < 1e-3), "{rider:?} {pose:?} {manifolds:?}");
    }
}

#[test]
fn thousands_of_flush_parts_push_only_straight_out() {
    let mut rng = Rng::with_seed(6);
    let riders = [
        (cuboid([1.0; 3]), 0.0),
        (Shape::sphere(0.5).unwrap(), 0.0),
        (Shape::cylinder(0.4, 1.0).unwrap(), 0.0),
        (Shape::capsule(0.5, 0.6).unwrap(), std::f32::consts::FRAC_PI_2),
    ];
    for (side, tile) in [(20, 0.1), (64, 0.03)] {
        let at = |index: u16| Pose::at([index / side, 0, index % side].map(|step| f32::from(step) * tile));
        let floor =
            Shape::compound((0..side * side).map(|index| (cuboid([tile, 0.2, tile]), at(index)))).unwrap();
        let middle = 0.5 * f32::from(side) * tile;
        for round in 0..96 {
            let (rider, tilt) = &riders[round % 4];
            let place = vec3(middle, [0.5998, 0.6, 0.61][round / 4 % 3], middle)
                + point(&mut rng, 0.1).scale(vec3(1.0, 0.0, 1.0));
            let pose =
                turned(place.into(), Vec3::Y, [0.0, 0.4][round / 12 % 2]) * turned([0.0; 3], Vec3::X, *tilt);
            let (manifolds, up) = match round < 48 {
                true => (collide(&floor, Pose::IDENTITY, rider, pose, 0.1), Vec3::Y),
                false => (collide(rider, pose, &floor, Pose::IDENTITY, 0.1), -Vec3::Y),
            };
            assert!(
                manifolds.len() == 1 && (manifolds[0].normal - up).length() < 1e-3,
                "{rider:?} {pose:?} {manifolds:?}"
            );
            assert_near(deepest(&manifolds).unwrap().0, place.y - 0.6, 1e-4);
        }
    }
}

#[test]
fn a_step_among_many_flush_parts_still_stops_a_rider() {
    let at = |index: u16| {
        vec3(f32::from(index / 30), if index / 30 < 20 { 0.0 } else { 1.0 }, f32::from(index % 30)) * 0.1
    };
    let floor =
        Shape::compound((0..900).map(|index| (cuboid([0.1, 0.4, 0.1]), Pose::at(at(index))))).unwrap();
    let manifolds = collide(&floor, Pose::IDENTITY, &cuboid([1.0; 3]), Pose::at([1.44, 0.7, 1.52]), 0.1);
    assert_eq!(manifolds.len(), 2, "{manifolds:?}");
    for (manifold, (normal, gap)) in manifolds.iter().zip([(Vec3::Y, 0.0), (-Vec3::X, 0.01)]) {
        assert_near(manifold.normal.dot(normal), 1.0, 1e-6);
        assert_near(deepest(&[*manifold]).unwrap().0, gap, 1e-5);
    }
}
