//! Distances inside compounds whose parts overlap or are flush.

use crate::samples::{self, SIZES, assert_near, between, cuboid, mesh, point, soup};
use fastrand::Rng;
use ripplet_geometry::*;

/// Half-spaces, each as its outward normal and its offset.
type Planes = Vec<([f64; 3], f64)>;

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The faces of a convex polyhedron, about `origin` and moved out by `growth`.
fn planes(shape: &Shape, pose: &Pose, origin: Vec3, growth: f32) -> Planes {
    let (surface, mut planes) = (shape.surface().unwrap(), Planes::new());
    for triangle in 0..surface.triangles().len() as u32 {
        let normal = pose.rotation.rotate(surface.normal(triangle));
        let offset = normal.dot(pose.to_world(surface.corners(triangle)[0]) - origin) + growth;
        let normal = normal.to_array().map(f64::from);
        if planes.iter().all(|old| dot(old.0, normal) < 0.9999) {
            planes.push((normal, offset.into()));
        }
    }
    planes
}

/// How deep the origin is in a union of polyhedra. The nearest point outside is the foot on one of their
/// planes, on the line of two, or the corner of three, so this tries them all.
fn depth(parts: &[Planes]) -> f32 {
    let (all, mut nearest) = (parts.concat(), f64::INFINITY);
    let mut try_corner = |[a, b, c]: [([f64; 3], f64); 3]| {
        let (volume, [u, v, w]) =
            (dot(a.0, cross(b.0, c.0)), [cross(b.0, c.0), cross(c.0, a.0), cross(a.0, b.0)]);
        let at = [0, 1, 2].map(|axis| (u[axis] * a.1 + v[axis] * b.1 + w[axis] * c.1) / volume);
        let length = dot(at, at).sqrt();
        let is_outside = |part: &Planes| part.iter().any(|plane| dot(plane.0, at) >= plane.1 - 1e-9 * length);
        if length < nearest && parts.iter().all(is_outside) {
            nearest = length;
        }
    };
    for (first, &a) in all.iter().enumerate() {
        let across = cross(a.0, [0.48, 0.6, 0.64]);
        try_corner([a, (across, 0.0), (cross(a.0, across), 0.0)]);
        for (second, &b) in all[..first].iter().enumerate() {
            try_corner([a, b, (cross(a.0, b.0), 0.0)]);
            all[..second].iter().for_each(|&c| try_corner([a, b, c]));
        }
    }
    nearest as f32
}

/// The distance is the one given, and leads along the normal to a point that has no depth.
#[track_caller]
fn assert_depth(shape: &Shape, at: Vec3, [least, most]: [f32; 2], tolerance: f32) {
    let found = shape.closest_point(at, f32::INFINITY).unwrap();
    assert!(
        (least - tolerance..=most + tolerance).contains(&-found.distance),
        "{found:?} for {least} to {most} at {at:?}"
    );
    assert_near((found.point + found.normal * found.distance - at).length(), 0.0, 2.0 * tolerance);
    assert_near(found.normal.length(), 1.0, 1e-5);
    assert_eq!(shape.closest_point(at, 0.0), Some(found));
}

#[test]
fn inside_overlapping_polyhedra_the_distance_is_that_out_of_them_all() {
    let (mut rng, mut buried) = (Rng::with_seed(1), 0);
    for round in 0..60 {
        let size = SIZES[round % 3];
        let parts = [2, 5, 2, 2]
            .map(|kind| (samples::convex(&mut rng, kind, size), samples::pose(&mut rng, 0.25 * size)));
        let as_mesh = |(part, pose): &(Shape, Pose)| (mesh(&soup(part)), *pose);
        let shape =
            Shape::compound(if round % 2 == 0 { parts.clone() } else { parts.each_ref().map(as_mesh) })
                .unwrap();
        for at in [(); 30].map(|()| point(&mut rng, 0.4 * size)).into_iter().filter(|&at| shape.contains(at))
        {
            let grown = |growth: f32| parts.each_ref().map(|(part, pose)| planes(part, pose, at, growth));
            let range = [-1e-5, 1e-5].map(|growth| depth(&grown(growth * size)));
            let is_shallow = |part: &Planes| part.iter().any(|plane| plane.1 < f64::from(0.9 * range[0]));
            buried += usize::from(grown(0.0).iter().all(is_shallow));
            assert_depth(&shape, at, range, 2e-6 * size);
        }
    }
    assert!(buried > 100, "{buried}");
}

#[test]
fn inside_flush_blocks_the_distance_is_that_to_the_nearest_empty_cell() {
    let mut rng = Rng::with_seed(2);
    for round in 0..24 {
        let size = SIZES[round % 3];
        let frame = if round % 2 == 0 { Pose::IDENTITY } else { samples::pose(&mut rng, size) };
        let cells =
            (0..216).map(|cell| Vec3::from([1, 6, 36].map(|stride| (cell / stride % 6) as f32 - 2.5)));
        let (full, empty): (Vec<Vec3>, Vec<Vec3>) =
            cells.partition(|cell| cell.abs().max_element() < 2.0 && rng.u8(..10) > 0);
        let block = if round % 4 < 2 { cuboid([size; 3]) } else { mesh(&soup(&cuboid([size; 3]))) };
        let shape =
            Shape::compound(full.iter().map(|&cell| (block.clone(), frame * Pose::at(cell * size)))).unwrap();
        for _ in 0..100 {
            // Many are on the faces, edges and corners that blocks share.
            let at =
                Vec3::from([(); 3].map(|()| {
                    if rng.bool() { f32::from(rng.i8(-1..=1)) } else { between(&mut rng, -2.0, 2.0) }
                }));
            let gaps =
                empty.iter().map(|&cell| ((at - cell).abs() - Vec3::splat(0.5)).max(Vec3::ZERO).length());
            let expected = gaps.min_by(f32::total_cmp).unwrap() * size;
            if expected > 1e-3 * size {
                assert_depth(&shape, frame.to_world(at * size), [expected; 2], 5e-5 * size);
            }
        }
    }
}

#[test]
fn a_box_that_is_cut_into_tetrahedra_or_doubled_is_as_deep_as_the_box() {
    let mut rng = Rng::with_seed(3);
    for size in SIZES {
        let (sides, frame) = (vec3(1.0, 0.6, 0.8) * size, samples::pose(&mut rng, size));
        let corner =
            |bits: usize| Vec3::from([0, 1, 2].map(|axis| (bits >> axis & 1) as f32 - 0.5)).scale(sides);
        let paths = [[1, 3], [1, 5], [2, 3], [2, 6], [4, 5], [4, 6]];
        let pieces = paths.map(|[b, c]| (Shape::tetrahedron([0, b, c, 7].map(corner)).unwrap(), frame));
        let whole = (cuboid(sides.to_array()), frame);
        for shape in [Shape::compound(pieces).unwrap(), Shape::compound([whole.clone(), whole]).unwrap()] {
            for at in (0..300).map(|_| point(&mut rng, 0.49).scale(sides)).chain([Vec3::ZERO]) {
                let expected = (sides * 0.5 - at.abs()).min_element();
                assert_depth(&shape, frame.to_world(at), [expected; 2], 2e-5 * size);
            }
        }
    }
}

#[test]
fn inside_curved_parts_the_distance_is_true_to_half_a_percent_of_their_radius() {
    let mut rng = Rng::with_seed(4);
    for size in SIZES {
        let [ball, drum] = [Shape::sphere(size), Shape::cylinder(size, size)].map(Result::unwrap);
        let [pair, stack] = [ball, drum].map(|part| {
            let place = |y: f32| samples::turned([0.0, y * size, 0.0], Vec3::Y, y);
            Shape::compound([-0.5, 0.5].map(|y| (part.clone(), place(y)))).unwrap()
        });
        for _ in 0..500 {
            let at = point(&mut rng, 0.6);
            let (out, height) = (Vec3::Y.cross(at).length(), at.y.abs());
            // Between the cones from each centre to the crease, the crease is nearest.
            let to_crease = |radius: f32| vec3((radius * radius - 0.25).sqrt() - out, height, 0.0).length();
            let in_pair = |radius: f32| match (0.5 - height) * (radius * radius - 0.25).sqrt() > 0.5 * out {
                true => to_crease(radius),
                false => radius - vec3(out, height - 0.5, 0.0).length(),
            };
            assert_depth(&pair, at * size, [0.995, 1.005].map(|radius| in_pair(radius) * size), 2e-5 * size);
            let in_stack = |radius: f32| vec3(radius - out, 1.0 - height, 9.0).min_element() * size;
            assert_depth(&stack, at * size, [0.995, 1.005].map(in_stack), 2e-5 * size);
        }
    }
}
