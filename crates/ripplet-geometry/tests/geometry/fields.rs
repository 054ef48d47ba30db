use crate::primitives::ray_through;
use crate::samples::{self, SIZES, assert_near, cuboid, point};
use fastrand::Rng;
use ripplet_geometry::*;
use std::f32::consts::PI;

fn ball(radius: f32, center: Vec3) -> Field {
    Field::new(&Shape::sphere(radius).unwrap(), center).unwrap()
}

/// Two balls that pass through each other's centres: their union, intersection and difference, each with
/// its volume at a radius of one.
fn combinations(radius: f32) -> [(Field, f32); 3] {
    let (a, b, lens) = (ball(radius, Vec3::ZERO), ball(radius, Vec3::X * radius), 5.0 / 12.0 * PI);
    let volumes = [8.0 / 3.0 * PI - lens, lens, 4.0 / 3.0 * PI - lens];
    let mut fields = [a.union(&b), a.intersection(&b), a.difference(&b)].into_iter();
    volumes.map(|volume| (fields.next().unwrap().unwrap(), volume))
}

#[test]
fn combinations_have_the_volume_and_the_surface_of_the_true_solid() {
    let mut rng = Rng::with_seed(1);
    for size in SIZES {
        for (kind, (field, volume)) in combinations(size).into_iter().enumerate() {
            let shape = Shape::field(&field, 0.05 * size).unwrap();
            assert_near(shape.mass_properties().unwrap().mass / (size * size * size), volume, 0.004 * volume);
            for _ in 0..400 {
                let at = point(&mut rng, 1.5 * size);
                let [a, b] = [at, at - Vec3::X * size].map(|offset| offset.length() < size);
                let (bound, meshed) =
                    (field.signed_distance(at), shape.closest_point(at, f32::INFINITY).unwrap());
                assert_eq!(bound < 0.0, [a || b, a && b, a && !b][kind]);
                assert!(bound.abs() < meshed.distance.abs() + 0.01 * size);
                let nearest = field.closest_point(at).unwrap();
                assert_near(field.signed_distance(nearest.point), 0.0, 1e-5 * size);
                assert_near(nearest.distance, meshed.distance, 0.02 * size);
            }
        }
    }
}

#[test]
fn a_ray_enters_a_combination_where_the_spans_of_its_balls_say() {
    let mut rng = Rng::with_seed(2);
    for size in SIZES {
        let fields = combinations(size);
        for _ in 0..1000 {
            let target = point(&mut rng, 0.5 * size);
            let ray = ray_through(&mut rng, target, size);
            let is_tangent = |x: f32| (ray.signed_distance(Vec3::X * x) - size).abs() < 1e-4 * size;
            if is_tangent(0.0) || is_tangent(size) {
                continue;
            }
            let span = |x: f32| Sphere { center: Vec3::X * x, radius: size }.intersect(&ray);
            let [a, b] =
                [0.0, size].map(|x| span(x).map_or([f32::INFINITY; 2], |ends| ends.map(|end| end.distance)));
            let [first, last] = if a[0] < b[0] { [a, b] } else { [b, a] };
            let both = if last[0] <= first[1] { last[0] } else { f32::INFINITY };
            let only_a = if a[0] < b[0] || a[0] > b[1] {
                a[0]
            } else if a[1] > b[1] {
                b[1]
            } else {
                f32::INFINITY
            };
            for ((field, _), expected) in fields.iter().zip([first[0], both, only_a]) {
                let found = field.cast_ray(&ray).map_or(f32::INFINITY, |hit| hit.distance);
                assert!(
                    found == expected || (found - expected).abs() < 1e-3 * size,
                    "{found} for {expected}: {ray:?}"
                );
            }
        }
    }
}

#[test]
fn a_collider_keeps_the_sharp_edges_of_its_field() {
    let (mut rng, brick) = (Rng::with_seed(3), cuboid([1.0, 0.6, 0.8]));
    for pose in [Pose::IDENTITY, samples::pose(&mut rng, 1.0)] {
        let shape = Shape::field(&Field::new(&brick, pose).unwrap(), 0.05).unwrap();
        assert_near(shape.mass_properties().unwrap().mass, 0.48, 5e-4);
        let off = |&vertex: &Vec3| brick.at(pose).closest_point(vertex, 1.0).unwrap().distance.abs();
        assert!(shape.surface().unwrap().vertices().iter().map(off).all(|off| off < 2e-3));
    }
}

#[test]
fn a_baked_mesh_keeps_its_distances_to_within_a_cell() {
    let (mut rng, ring) = (Rng::with_seed(4), samples::mesh(&samples::torus(0.3, 32, 16)));
    let baked = Field::new(&ring, Pose::IDENTITY).unwrap().baked(0.06).unwrap();
    for _ in 0..2000 {
        let at = point(&mut rng, 2.0).scale(vec3(1.0, 0.3, 1.0));
        let (found, expected) = (baked.signed_distance(at), ring.closest_point(at, 9.0).unwrap().distance);
        assert!(
            found < expected + 0.03 && (found > expected - 0.06 || baked.bounds().signed_distance(at) > 0.0)
        );
    }
    assert_eq!(baked.cast_ray(&Ray::line(Vec3::ZERO, Vec3::Y)), None);
    assert_near(baked.cast_ray(&Ray::new([5.0, 0.0, 0.0], -Vec3::X)).unwrap().distance, 3.7, 0.01);
    let volume = |shape: &Shape| shape.mass_properties().unwrap().mass;
    assert_near(volume(&Shape::field(&baked, 0.06).unwrap()), volume(&ring), 0.02 * volume(&ring));
}

#[test]
fn fields_that_are_empty_endless_or_too_fine_are_refused_by_field() {
    let (unit, ground) =
        (ball(1.0, Vec3::ZERO), Field::new(&Shape::plane(Vec3::Y).unwrap(), Pose::IDENTITY).unwrap());
    let fault = |field: &Field, cell: f32| Shape::field(field, cell).unwrap_err().field();
    for cell in [0.0, f32::NAN, 1e-4] {
        assert_eq!((fault(&unit, cell), unit.baked(cell).unwrap_err().field()), ("cell", "cell"));
    }
    for field in [
        unit.intersection(&ball(1.0, Vec3::X * 5.0)).unwrap(),
        unit.difference(&unit).unwrap(),
        ground.clone(),
    ] {
        assert_eq!(fault(&field, 0.1), "shapes");
    }
    assert_eq!((0..11).try_fold(unit.clone(), |all, _| all.union(&all)).unwrap_err().field(), "shapes");
    assert_eq!(Field::new(&cuboid([1.0; 3]).hollow().unwrap(), Pose::IDENTITY).unwrap_err().field(), "shape");
    let half = Shape::field(&unit.intersection(&ground).unwrap(), 0.05).unwrap();
    assert_near(half.mass_properties().unwrap().center.y, -0.375, 2e-3);
}
