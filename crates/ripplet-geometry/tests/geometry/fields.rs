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
    let (mut rng, (corners, triangles)) = (Rng::with_seed(4), samples::torus(0.3, 32, 16));
    for (size, cell) in [(1e-3, 0.06), (1.0, 0.06), (1.0, 0.1), (1e3, 0.06)] {
        let ring = samples::mesh(&(corners.iter().map(|&corner| corner * size).collect(), triangles.clone()));
        let faces: Vec<Triangle> =
            samples::triangles(&ring, &Pose::IDENTITY).into_iter().map(Triangle).collect();
        let baked = Field::new(&ring, Pose::IDENTITY).unwrap().baked(cell * size).unwrap();
        for _ in 0..500 {
            let at = point(&mut rng, 2.0 * size).scale(vec3(1.0, 0.3, 1.0));
            let crossings =
                faces.iter().filter_map(|face| face.intersect(&Ray::new(at, [0.3, 0.5, 0.7]))).count();
            let gap = faces.iter().map(|face| face.signed_distance(at)).min_by(f32::total_cmp).unwrap();
            let error = (baked.signed_distance(at) - if crossings % 2 == 1 { -gap } else { gap }) / size;
            assert!(error < 0.5 * cell && (error > -cell || baked.bounds().signed_distance(at) > 0.0));
        }
        assert_eq!(baked.cast_ray(&Ray::line(Vec3::ZERO, Vec3::Y)), None);
        let hit = baked.cast_ray(&Ray::new([5.0 * size, 0.0, 0.0], -Vec3::X)).unwrap();
        assert_near(hit.distance / size, 3.7, cell / 6.0);
        let volume = |shape: &Shape| shape.mass_properties().unwrap().mass;
        assert_near(volume(&Shape::field(&baked, cell * size).unwrap()) / volume(&ring), 1.0, cell / 3.0);
    }
}

/// Boxes between these corners, in units of `size`, at `pose`.
fn block(corners: [[f32; 3]; 2], size: f32, pose: Pose) -> Field {
    let bounds = Aabb::from_points(corners.map(|corner| Vec3::from(corner) * size));
    Field::new(&cuboid(bounds.size().to_array()), pose * Pose::at(bounds.center())).unwrap()
}

#[test]
fn a_flush_cut_has_no_lid() {
    const WHOLE: [[f32; 3]; 2] = [[-1.0; 3], [1.0; 3]];
    let (mut rng, floor) = (Rng::with_seed(5), [[-1.0; 3], [1.0, 0.0, 1.0]]);
    let wall = [[-1.0; 3], [-0.5, 1.0, 1.0]];
    let walls =
        [wall, [[0.5, -1.0, -1.0], [1.0; 3]], [[-1.0; 3], [1.0, 1.0, -0.5]], [[-1.0, -1.0, 0.5], [1.0; 3]]];
    // The cutters, and what they leave: a pocket, one cut in two halves, and a step.
    let cuts = [
        (vec![[[-0.5, 0.0, -0.5], [0.5, 1.0, 0.5]]], &walls[..]),
        (vec![[[-0.5, 0.0, -0.5], [0.1, 1.0, 0.5]], [[0.1, 0.0, -0.5], [0.5, 1.0, 0.5]]], &walls[..]),
        (vec![[[-0.5, 0.0, -1.0], [1.0; 3]]], &walls[..1]),
    ];
    for round in 0..18 {
        let (size, (cutters, walls)) = (SIZES[round % 3], &cuts[round / 3 % 3]);
        let pose = if round < 9 { Pose::IDENTITY } else { samples::pose(&mut rng, size) };
        let cut = |field: Field, &cutter| field.difference(&block(cutter, size, pose)).unwrap();
        let field = cutters.iter().fold(block(WHOLE, size, pose), cut);
        let left = walls
            .iter()
            .chain([&floor])
            .map(|ends| Aabb::from_points(ends.map(|end| Vec3::from(end) * size)));
        let left: Vec<Obb> = left.map(Obb::from).map(|own| Obb { pose: pose * own.pose, ..own }).collect();
        for round in 0..200 {
            let target = pose.to_world((point(&mut rng, 0.45) + Vec3::Y * 0.7) * size);
            let ray = Ray::new(
                target - samples::direction(&mut rng) * (rng.f32() * 3.0 * size),
                point(&mut rng, 1.0),
            );
            let ray = if rng.bool() { ray } else { Ray::new(ray.origin(), target - ray.origin()) };
            let first =
                left.iter().filter_map(|own| Some(own.intersect(&ray)?[0].distance)).min_by(f32::total_cmp);
            if pose.rotation.inverse().rotate(ray.direction()).abs().min_element() > 0.02 {
                let found = field.cast_ray(&ray).map(|hit| hit.distance);
                assert_near(found.unwrap_or(9.0 * size), first.unwrap_or(9.0 * size), 5e-4 * size);
            }
            if round % 8 == 0 {
                let height =
                    |at: Vec3| left.iter().map(|own| own.signed_distance(at)).min_by(f32::total_cmp).unwrap();
                let nearest = field.closest_point(target).unwrap();
                assert_near(height(nearest.point), 0.0, 2e-5 * size);
                assert!(nearest.distance > height(target) - 2e-5 * size);
            }
        }
    }
}

#[test]
fn solids_that_only_touch_share_nothing_and_a_thin_one_is_still_hit() {
    let block = |corners| block(corners, 1.0, Pose::IDENTITY);
    let (low, high) = (block([[-1.0; 3], [1.0, 0.0, 1.0]]), block([[-1.0, 0.0, -1.0], [1.0; 3]]));
    let down = Ray::new([0.3, 2.0, 0.2], -Vec3::Y);
    for empty in [low.intersection(&high).unwrap(), low.difference(&low).unwrap()] {
        assert_eq!((empty.cast_ray(&down), empty.closest_point(down.origin())), (None, None));
    }
    let sheet = low.difference(&block([[-2.0; 3], [2.0, -1e-4, 2.0]])).unwrap();
    let foil = block([[-1.0, 0.0, -1.0], [1.0, 2e-6, 1.0]]).union(&ball(1.0, Vec3::X * 1e3)).unwrap();
    for thin in [sheet, foil] {
        assert_near(thin.cast_ray(&down).unwrap().distance, 2.0, 1e-5);
    }
}

#[test]
fn a_ray_that_has_come_a_kilometre_through_a_field_meets_a_millimetre_ball() {
    let field = ball(1e-3, Vec3::ZERO).union(&ball(1e-3, vec3(1e3, 1.0, 0.0))).unwrap();
    for step in 0..90 {
        let aside = step as f32 * 1e-5;
        let hit = field.cast_ray(&Ray::new([1e3, aside, 0.0], -Vec3::X)).unwrap();
        assert_near(hit.distance, 1e3 - (1e-6 - aside * aside).sqrt(), 1e-4);
    }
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
