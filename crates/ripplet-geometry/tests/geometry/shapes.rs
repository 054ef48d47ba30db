use crate::samples::{self, assert_near, cuboid, direction, point};
use fastrand::Rng;
use ripplet_geometry::{Shape, ShapeKind, Sym3, Vec3, closest_on_triangle, vec3};
use std::f32::consts::PI;

#[test]
fn bad_values_are_refused_by_name() {
    let (corners, field) = (samples::soup(&cuboid([1.0; 3])).0, |made: Result<Shape, _>| {
        ripplet_geometry::ShapeError::field(&made.unwrap_err())
    });
    for bad in [f32::NAN, f32::INFINITY, 0.0, -1.0, 2e6, 1e-7] {
        assert_eq!(field(Shape::sphere(bad)), "radius");
        assert_eq!(field(Shape::capsule(bad, 1.0)), "radius");
        assert_eq!(field(Shape::capsule(1.0, bad)), "length");
        assert_eq!(field(Shape::cylinder(1.0, bad)), "length");
        assert_eq!(field(Shape::cuboid([1.0, bad, 1.0])), "size");
    }
    for bad in [f32::NAN, f32::INFINITY, 0.0, 1e7, 1e-7] {
        let scaled: Vec<Vec3> = corners.iter().map(|&corner| corner * bad).collect();
        assert_eq!(field(Shape::convex_hull(&scaled)), "points");
        assert_eq!(field(Shape::mesh(&scaled, &[[0, 1, 2]])), "vertices");
    }
    let mut rng = Rng::with_seed(1);
    let tilt = samples::pose(&mut rng, 3.0);
    let flat = [(); 50].map(|()| tilt.to_world(point(&mut rng, 1.0).scale(vec3(1.0, 0.0, 1.0))));
    for count in [0, 1, 2, 3, 50] {
        assert_eq!(field(Shape::convex_hull(&flat[..count])), "points");
    }
    for triangles in [&[][..], &[[0, 1, 8]], &[[0, 1, 1]]] {
        assert_eq!(field(Shape::mesh(&corners, triangles)), "triangles");
    }
    assert_eq!(field(Shape::plane(Vec3::ZERO)), "normal");
    assert_eq!(field(Shape::plane(Vec3::Y).unwrap().hollow()), "hollow");
}

#[track_caller]
fn assert_mass(shape: &Shape, mass: f32, inertia_per_mass: Sym3, share: f32) {
    let found = shape.mass_properties().unwrap();
    assert_near(found.mass, mass, share * mass);
    let error = found.inertia.scaled(-1.0 / mass) + inertia_per_mass;
    let worst = error.diagonal.abs().max(error.off_diagonal.abs()).max_element();
    assert_near(worst, 0.0, share * inertia_per_mass.diagonal.max_element());
}

#[test]
fn mass_and_inertia_match_the_closed_forms() {
    let diagonal = |x, y, z| Sym3::from_diagonal(vec3(x, y, z));
    let (ball, brick) = (Shape::sphere(2.0).unwrap(), diagonal(13.0, 10.0, 5.0).scaled(1.0 / 12.0));
    assert_mass(&ball, 32.0 / 3.0 * PI, diagonal(1.6, 1.6, 1.6), 1e-6);
    assert_mass(&ball.hollow().unwrap(), 16.0 * PI, diagonal(8.0, 8.0, 8.0).scaled(1.0 / 3.0), 1e-6);
    assert_mass(&cuboid([1.0, 2.0, 3.0]), 6.0, brick, 1e-6);
    assert_mass(&cuboid([1.0; 3]).hollow().unwrap(), 6.0, diagonal(5.0, 5.0, 5.0).scaled(1.0 / 18.0), 1e-6);
    assert_mass(&Shape::cylinder(1.0, 3.0).unwrap(), 3.0 * PI, diagonal(1.0, 0.5, 1.0), 1e-5);

    let pose = samples::pose(&mut Rng::with_seed(2), 20.0);
    let (mut corners, triangles) = samples::soup(&cuboid([1.0, 2.0, 3.0]));
    corners.iter_mut().for_each(|corner| *corner = pose.to_world(*corner));
    for shape in [Shape::convex_hull(&corners).unwrap(), Shape::mesh(&corners, &triangles).unwrap()] {
        assert_mass(&shape, 6.0, brick.rotated(pose.rotation), 1e-5);
        assert_near((shape.mass_properties().unwrap().center - pose.position).length(), 0.0, 1e-5);
    }
}

#[test]
fn curved_shapes_and_their_tessellations_agree_on_mass() {
    for shape in
        [Shape::sphere(0.3).unwrap(), Shape::capsule(0.3, 1.0).unwrap(), Shape::cylinder(0.3, 1.0).unwrap()]
    {
        let faceted = samples::mesh(&samples::soup(&shape));
        assert_eq!(faceted.surface().unwrap().triangles(), shape.surface().unwrap().triangles());
        for (exact, faceted) in [(shape.hollow().unwrap(), faceted.hollow().unwrap()), (shape, faceted)] {
            let exact = exact.mass_properties().unwrap();
            assert_near(faceted.mass_properties().unwrap().mass, exact.mass, 0.01 * exact.mass);
            assert_mass(&faceted, exact.mass, exact.inertia.scaled(1.0 / exact.mass), 0.015);
        }
    }
}

fn counts(shape: &Shape) -> (usize, usize) {
    let ShapeKind::Hull(hull) = shape.kind() else { panic!("{shape:?} is no hull") };
    (hull.vertices().len(), hull.faces().len())
}

#[test]
fn hulls_merge_coplanar_faces_and_drop_points_that_are_no_corners() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let pose = samples::pose(&mut rng, 1.0);
        let lattice = (0..250).map(|n| vec3((n % 5) as f32, (n / 5 % 5) as f32, (n / 25 % 5) as f32));
        let mut points: Vec<Vec3> = lattice.map(|point| pose.to_world(point)).collect();
        rng.shuffle(&mut points);
        assert_eq!(counts(&Shape::convex_hull(&points).unwrap()), (8, 6));
    }
}

#[test]
fn hulls_hold_their_points_and_satisfy_eulers_formula() {
    let mut rng = Rng::with_seed(4);
    for round in 0..120 {
        let squash = vec3(1.0, [1.0, 1e-1, 1e-3][round % 3], 1.0);
        let mut sample = || if round % 2 == 0 { direction(&mut rng) } else { point(&mut rng, 1.0) };
        let points: Vec<Vec3> = (0..4 + 3 * round).map(|_| sample().scale(squash)).collect();
        let shape = Shape::convex_hull(&points).unwrap();
        let ShapeKind::Hull(hull) = shape.kind() else { panic!() };
        let edges = hull.faces().map(|face| face.1.len()).sum::<usize>() / 2;
        assert!(squash.y < 1.0 || hull.vertices().len() + hull.faces().len() == edges + 2);
        assert!(points.iter().all(|&point| shape.closest_point(point, 1.0).unwrap().distance < 1e-5));
    }
}

#[test]
fn closest_points_of_convex_shapes_match_those_of_their_surfaces() {
    let mut rng = Rng::with_seed(5);
    for kind in 0..6 {
        let shape = samples::convex(&mut rng, kind, 1.0);
        let (faceted, shell) = (samples::mesh(&samples::soup(&shape)), shape.hollow().unwrap());
        for _ in 0..500 {
            let at = point(&mut rng, 0.7);
            let [found, expected] =
                [&shape, &faceted].map(|shape| shape.closest_point(at, f32::INFINITY).unwrap());
            assert_near(
                found.distance,
                expected.distance,
                if [0, 1, 4].contains(&kind) { 3e-3 } else { 1e-6 },
            );
            assert_near((found.point + found.normal * found.distance - at).length(), 0.0, 1e-6);
            assert_eq!(shape.contains(at), found.distance < 0.0);
            assert_eq!(shape.closest_point(at, 0.1).is_some(), found.distance <= 0.1);
            assert_eq!(
                shell.closest_point(at, 0.1).map(|near| near.distance),
                Some(found.distance.abs()).filter(|&d| d <= 0.1)
            );
            assert!(!shell.contains(at));
        }
    }
}

#[test]
fn the_closest_point_of_a_triangle_has_every_corner_behind_it() {
    let mut rng = Rng::with_seed(6);
    for round in 0..20_000 {
        let [a, b, c, at] = [(); 4].map(|()| point(&mut rng, 1.0));
        let corners @ [a, b, c] = [[a, b, c], [a, a, c], [a, a, a], [a, b, a + (b - a) * 0.3]][round % 4];
        let weights = closest_on_triangle(at, corners);
        assert!(weights.min_element() >= 0.0);
        assert_near(weights.x + weights.y + weights.z, 1.0, 1e-6);
        let closest = a * weights.x + b * weights.y + c * weights.z;
        // The rim is chosen by squared distance, which fixes a point to the root of the rounding.
        assert!(corners.iter().all(|&corner| (corner - closest).dot(at - closest) < 3e-3));
    }
}
