//! A contact point keeps its id from step to step, and shares it with no other.

use crate::samples::{self, between, collide, cuboid, direction, mesh, soup, turned};
use fastrand::Rng;
use ripplet_geometry::*;
use std::f32::consts::FRAC_PI_2;

/// Shakes `rider` by less than the tolerance of contacts. Of its `count` points, one at the same
/// place has the same id. Where more than four touch, one may give way to another.
fn assert_stable(floor: &Shape, rider: &Shape, rest: Pose, count: usize, rng: &mut Rng) {
    let points = |pose: Pose| {
        let manifolds = collide(floor, Pose::IDENTITY, rider, pose, 0.02);
        let mut points: Vec<ContactPoint> = manifolds.iter().flat_map(Manifold::points).copied().collect();
        points.sort_by_key(|point| point.id);
        points
    };
    let first = points(rest);
    assert!(first.len() == count && first.is_sorted_by(|a, b| a.id < b.id), "{floor:?} {rider:?} {first:?}");
    for _ in 0..40 {
        let shake = turned(samples::point(rng, 1e-4).into(), direction(rng), between(rng, 0.0, 1e-4));
        let next = points(rest * shake);
        let mut kept = 0;
        for (old, new) in first.iter().flat_map(|old| next.iter().map(move |new| (old, new))) {
            let is_in_place = (old.position - new.position).length() < 0.01;
            assert_eq!(old.id == new.id, is_in_place, "{floor:?} {rider:?}\n{first:?}\n{next:?}");
            kept += usize::from(is_in_place);
        }
        assert!(next.len() == count && kept >= count.min(3), "{floor:?} {rider:?}\n{first:?}\n{next:?}");
    }
}

#[test]
fn boxes_capsules_meshes_and_compounds_keep_their_ids_on_every_floor() {
    let mut rng = Rng::with_seed(1);
    let slab = Shape::compound([(cuboid([8.0, 1.0, 8.0]), Pose::at([0.0, -0.5, 0.0]))]).unwrap();
    let tile = |index: u8| Pose::at([f32::from(index / 8) - 3.5, -0.5, f32::from(index % 8) - 3.5]);
    let floors = [
        Shape::plane(Vec3::Y).unwrap(),
        Shape::convex_hull(&soup(&slab).0).unwrap(),
        Shape::height_field(&[0.0; 81], 9, [8.0, 8.0]).unwrap(),
        mesh(&samples::grid(8, 8, |i, j| vec3(i as f32 - 4.0, 0.0, j as f32 - 4.0))),
        Shape::compound((0..64).map(|index| (cuboid([1.0; 3]), tile(index)))).unwrap(),
    ];
    let brick = cuboid([1.3, 0.5, 0.9]);
    let feet = [[-0.6, 0.0, -0.4], [0.6, 0.0, -0.4], [0.0, 0.0, 0.5]];
    let stool = Shape::compound(feet.map(|at| (Shape::sphere(0.25).unwrap(), Pose::at(at)))).unwrap();
    let riders = [(mesh(&soup(&brick)), 4), (brick, 4), (stool, 3), (Shape::capsule(0.25, 0.1).unwrap(), 1)];
    for floor in &floors {
        for (rider, count) in &riders {
            // No corner is near a seam, where the features that touch would really change.
            let height = -rider.aabb(&Pose::IDENTITY).min.y;
            let rest = turned([0.23, height, 0.64], Vec3::Y, 0.3);
            assert_stable(floor, rider, rest, *count, &mut rng);
        }
    }
    let log = Shape::capsule(0.25, 0.4).unwrap();
    for floor in &floors {
        assert_stable(floor, &log, turned([0.15, 0.25, 0.6], Vec3::X, FRAC_PI_2), 2, &mut rng);
    }
}

#[test]
fn capsules_keep_their_ids_side_by_side_and_crossed() {
    let (mut rng, log) = (Rng::with_seed(2), Shape::capsule(0.25, 1.0).unwrap());
    for (along, angle, count) in [(0.0, 0.0, 2), (0.4, 0.0, 2), (0.1, 1.0, 1)] {
        assert_stable(&log, &log, turned([0.5, along, 0.0], Vec3::X, angle), count, &mut rng);
    }
}
