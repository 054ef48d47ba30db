//! Chunks fill their solid once, and their faces and bonds add up.

use fastrand::Rng;
use ripplet_geometry::{Chunk, ChunkTriangle, Chunks, Field, Pose, Shape, Vec3, vec3};

/// Convex ones, a plate with holes, a cup, and a ball with a cavity.
fn solids() -> Vec<Shape> {
    let field = |shape: Result<Shape, _>, at: [f32; 3]| Field::new(&shape.unwrap(), at).unwrap();
    let carve = |whole: Field, holes: &[Field]| {
        Shape::field(&holes.iter().fold(whole, |rest, hole| rest.difference(hole).unwrap()), 0.11).unwrap()
    };
    let holes = [[-0.5, 0.0, -0.5], [0.4, 0.0, -0.3], [0.0, 0.0, 0.5]]
        .map(|at| field(Shape::cylinder(0.25, 2.0), at));
    vec![
        Shape::cuboid([4.0, 2.0, 0.2]).unwrap(),
        Shape::cuboid([0.004, 0.003, 0.002]).unwrap(),
        Shape::tetrahedron([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|corner| corner + Vec3::X * 20.0))
            .unwrap(),
        Shape::cylinder(0.5, 2.0).unwrap(),
        Shape::sphere(0.5).unwrap(),
        carve(field(Shape::cuboid([2.0, 1.0, 2.0]), [0.0; 3]), &holes),
        carve(
            field(Shape::cylinder(0.7, 1.5), [0.0; 3]),
            &[field(Shape::cylinder(0.5, 1.5), [0.0, 0.3, 0.0])],
        ),
        carve(field(Shape::sphere(0.9), [0.0; 3]), &[field(Shape::sphere(0.4), [0.1, 0.0, 0.0])]),
    ]
}

fn corners(chunk: &Chunk, triangle: &ChunkTriangle) -> [Vec3; 3] {
    triangle.corners.map(|corner| chunk.vertices[corner as usize])
}

fn area([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) * 0.5
}

#[track_caller]
fn assert_close(what: &str, measured: f32, expected: f32, share: f32) {
    assert!((measured - expected).abs() <= share * expected, "{what} is {measured}, not {expected}");
}

#[test]
fn volumes_and_areas_add_up_to_the_whole() {
    for (shape, seed) in solids().iter().flat_map(|shape| (0..4).map(move |seed| (shape, seed))) {
        let chunks = Chunks::new(shape, [&[2][..], &[9, 3], &[3, 2, 2], &[40]][seed as usize], seed).unwrap();
        println!("{shape:?} in {chunks:?}");
        let (mut volume, mut outer, mut inner) = (0.0, 0.0, 0.0);
        for (_, chunk) in chunks.leaves() {
            let triangles = || chunk.triangles.iter().map(|triangle| corners(chunk, triangle));
            let own: f32 = triangles().map(|points| area(points).dot(points[0] - chunk.center) / 3.0).sum();
            assert_close("a chunk's volume", chunk.volume, own, 1e-3);
            let surface: f32 = triangles().map(|points| area(points).length()).sum();
            assert!(triangles().map(area).sum::<Vec3>().length() < 1e-4 * surface, "a chunk is open");
            volume += own;
            for triangle in &chunk.triangles {
                *(if triangle.inner.is_some() { &mut inner } else { &mut outer }) +=
                    area(corners(chunk, triangle)).length();
            }
        }
        let whole = &chunks.all()[0];
        assert_close("volume", volume, shape.mass_properties().unwrap().mass, 0.005);
        assert_close(
            "outer area",
            outer,
            whole.triangles.iter().map(|triangle| area(corners(whole, triangle)).length()).sum(),
            0.005,
        );
        // A cap that overlapped itself or covered a hole would have more area than the two sides share.
        assert_close(
            "inner area",
            inner,
            2.0 * chunks.interfaces().iter().map(|between| between.area).sum::<f32>(),
            0.005,
        );
        for parent in chunks.all().iter().filter(|chunk| !chunk.children.is_empty()) {
            let children = parent.children.clone().map(|child| &chunks.all()[child as usize]);
            assert!(children.clone().all(|child| child.level == parent.level + 1));
            assert_close("children's volume", children.map(|child| child.volume).sum(), parent.volume, 0.005);
        }
    }
}

#[test]
fn every_point_of_the_solid_is_in_one_chunk() {
    let mut random = Rng::with_seed(1);
    for shape in solids() {
        let (chunks, bounds) = (Chunks::new(&shape, &[6, 3], 7).unwrap(), shape.aabb(&Pose::IDENTITY));
        // The solid angles of a closed surface add up to 4π round a point inside it (Van Oosterom and Strackee).
        let winding = |chunk: &Chunk, point: Vec3| {
            let angle = |triangle| {
                let [a, b, c] = corners(chunk, triangle).map(|corner| (corner - point).normalize_or_zero());
                libm::atan2f(a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a))
            };
            (chunk.triangles.iter().map(angle).sum::<f32>() / std::f32::consts::TAU).round() as i32
        };
        for _ in 0..200 {
            let point = bounds.min + bounds.size().scale(vec3(random.f32(), random.f32(), random.f32()));
            let holders: Vec<_> = chunks
                .leaves()
                .map(|(_, chunk)| (winding(chunk, point), chunk))
                .filter(|found| found.0 != 0)
                .collect();
            assert_eq!(holders.len(), winding(&chunks.all()[0], point) as usize, "{shape:?} at {point:?}");
            assert!(holders.iter().all(|(turns, chunk)| *turns == 1 && chunk.shape.contains(point)));
        }
    }
}

#[test]
fn inner_faces_are_mapped_without_stretch_and_bonds_lie_on_both_chunks() {
    let chunks = Chunks::new(&Shape::cuboid([2.0, 1.0, 1.5]).unwrap(), &[8, 3], 0).unwrap();
    for (_, chunk) in chunks.leaves() {
        for triangle in &chunk.triangles {
            let points = corners(chunk, triangle);
            let is_on_box = (0..3).any(|axis| {
                points.iter().all(|point| (point[axis].abs() - [1.0, 0.5, 0.75][axis]).abs() < 1e-6)
            });
            assert_eq!(triangle.inner.is_none(), is_on_box);
            for (flat, [a, b]) in
                triangle.inner.iter().flat_map(|flat| [[0, 1], [1, 2], [2, 0]].map(|side| (flat, side)))
            {
                let mapped = libm::hypotf(flat[a][0] - flat[b][0], flat[a][1] - flat[b][1]);
                assert!((mapped - (points[a] - points[b]).length()).abs() < 1e-5);
            }
        }
    }
    let parent_of = |leaf: u32| chunks.all().iter().position(|chunk| chunk.children.contains(&leaf));
    for between in chunks.interfaces() {
        let distance = |chunk: u32| {
            chunks.all()[chunk as usize].shape.closest_point(between.center, 1.0).unwrap().distance
        };
        assert!(between.chunks.iter().all(|&chunk| distance(chunk).abs() < 1e-5));
        assert_eq!(
            between.level,
            if parent_of(between.chunks[0]) == parent_of(between.chunks[1]) { 2 } else { 1 }
        );
    }
}

#[test]
fn what_cannot_be_cut_is_refused() {
    let cube = Shape::cuboid([1.0; 3]).unwrap();
    for levels in [&[][..], &[1], &[5000], &[u32::MAX; 3], &[2; 7]] {
        assert_eq!(Chunks::new(&cube, levels, 0).unwrap_err().field(), "chunks");
    }
    for shape in [cube.hollow(), Shape::plane(Vec3::Y), Shape::compound([(cube.clone(), Pose::IDENTITY)])] {
        assert_eq!(Chunks::new(&shape.unwrap(), &[4], 0).unwrap_err().field(), "body");
    }
}
