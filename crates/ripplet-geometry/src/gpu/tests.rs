//! The geometry kernels against their twins on the CPU.

use super::*;
use crate::shape::Collider;
use crate::{BroadMethod, BroadPhase, NarrowPhase, Pose, Quat, Shape, vec3};
use fastrand::Rng;
use ripplet_compute::gpu::{Context, Gpu, List, Program, Shader, for_tests};
use ripplet_compute::{Real, Record, Team};
use std::sync::{Arc, LazyLock, Mutex};

const PROBES: Shader = Shader {
    source: "
var<storage, read_write> points: array<vec4f>;

fn measure_points(index: Item, shape: u32) {
    let nearest = closest_point(shape, points[index].xyz, 9.0);
    points[index] = vec4f(nearest.normal * select(1.0, 2.0, contains(shape, points[index].xyz)), nearest.distance);
}
",
    constants: Vec::new,
    layouts: &[],
    parts: &[],
};

fn gpu() -> Option<Gpu> {
    static PROGRAM: LazyLock<Program> = LazyLock::new(|| Program::new(&[SHADER, PROBES]));
    static KEPT: Mutex<Option<Arc<Context>>> = Mutex::new(None);
    for_tests(Context::shared(&KEPT, &PROGRAM)).map(Gpu::new)
}

fn point(random: &mut Rng, reach: f32) -> Vec3 {
    [(); 3].map(|()| reach * (2.0 * random.f32() - 1.0)).into()
}

fn rotation(random: &mut Rng) -> Quat {
    Quat::from_axis_angle(point(random, 1.0), 6.0 * random.f32())
}

fn convex_shapes(random: &mut Rng) -> Vec<Shape> {
    let cloud: Vec<_> = (0..30).map(|_| point(random, 0.5)).collect();
    [
        Shape::sphere(0.4),
        Shape::capsule(0.2, 0.8),
        Shape::cuboid([0.9, 0.5, 0.7]),
        Shape::cylinder(0.4, 0.6),
        Shape::convex_hull(&cloud),
    ]
    .map(Result::unwrap)
    .into()
}

fn as_mesh(shape: &Shape) -> Shape {
    let surface = shape.surface().unwrap();
    Shape::mesh(surface.vertices(), surface.triangles()).unwrap()
}

#[test]
fn every_method_finds_the_pairs_of_the_cpu() {
    let (Some(mut gpu), mut random) = (gpu(), Rng::with_seed(1)) else { return };
    let mut finder = PairFinder::new(&mut gpu);
    for count in [1, 2, 70, 3000] {
        let mut make = |index: usize| match index % 100 {
            5 => Aabb::EMPTY,
            6 | 7 => Aabb::around(point(&mut random, 9.0), vec3(6.0, 0.1, 3.0)),
            8..14 => Aabb::around(Vec3::ZERO, Vec3::splat(0.3)),
            _ if index == 20 => Shape::plane(Vec3::Y).unwrap().aabb(&Pose::at([0.0, -8.0, 0.0])),
            _ => Aabb::around(point(&mut random, 9.0), point(&mut random, 0.7).abs()),
        };
        let (boxes, is_dynamic): (Vec<_>, _) =
            ((0..count).map(&mut make).collect(), |index: usize| !index.is_multiple_of(5));
        let mut twin = BroadPhase::default();
        (0..count).for_each(|index| twin.set(index as u32, boxes[index], 0.0, is_dynamic(index)));
        twin.update(Team::default());
        let mut expected: Vec<_> =
            twin.pairs().iter().map(|&[a, b]| if is_dynamic(a as usize) { (a, b) } else { (b, a) }).collect();
        expected.sort_unstable();

        finder.choose(&mut gpu, count);
        gpu.write("boxes", boxes);
        gpu.write("box_is_dynamic", (0..count).map(is_dynamic));
        for method in [BroadMethod::LinearBvh, BroadMethod::HashedGrid, BroadMethod::Octree] {
            finder.find(&mut gpu, method, count);
            if !finder.pairs.fits(&gpu.fetch([List::LENGTHS]).unwrap()[0]) {
                finder.find(&mut gpu, method, count);
            }
            let [pairs] = gpu.fetch([("pairs", finder.pairs.length)]).unwrap();
            assert!(pairs.items::<(u32, u32)>().eq(expected.iter().copied()), "{method:?} of {count}");
        }
    }
}

#[test]
fn closest_points_and_inside_tests_are_those_of_the_cpu() {
    let (Some(mut gpu), mut random) = (gpu(), Rng::with_seed(2)) else { return };
    let mut shapes = convex_shapes(&mut random);
    shapes.extend([Shape::plane([1.0, 2.0, 0.0]).unwrap(), as_mesh(&shapes[3]), shapes[2].hollow().unwrap()]);
    let mut library = ShapeLibrary::default();
    for shape in shapes {
        let (number, points): (_, Vec<_>) =
            (library.add(&shape), (0..300).map(|_| point(&mut random, 0.7)).collect());
        library.send(&mut gpu);
        gpu.write("points", points.iter().map(|&point| Record::new(point, 0.0)));
        gpu.run("measure_points", points.len(), (number,));
        for (found, &point) in
            gpu.fetch([("points", points.len())]).unwrap()[0].items::<Record>().zip(&points)
        {
            let expected = shape.closest_point(point, 9.0).unwrap();
            let normal = expected.normal * if shape.contains(point) { 2.0 } else { 1.0 };
            assert!(
                (found.w() - expected.distance).abs() < 1e-5 && (found.xyz() - normal).length() < 1e-2,
                "{shape:?} at {point:?}"
            );
        }
    }
}

fn collide(gpu: &mut Gpu, [a, b]: [&Shape; 2], poses: &[[Pose; 2]], margin: f32) -> Vec<Vec<PairManifold>> {
    let (mut library, mut gpu) = (ShapeLibrary::default(), Gpu::new(gpu.context().clone()));
    let (shapes, mut lists) = ((library.add(a), library.add(b)), Manifolds::new(&mut gpu));
    library.send(&mut gpu);
    gpu.write("shape_pairs", poses.iter().map(|&poses| ShapePair { poses, shapes, margin }));
    lists.find(&mut gpu, poses.len().into());
    while !lists.fit(&gpu.fetch([List::LENGTHS]).unwrap()[0]) {
        lists.find(&mut gpu, poses.len().into());
    }
    let [all, starts] =
        gpu.fetch([("manifolds", lists.meetings.length), ("manifold_starts", poses.len() + 1)]).unwrap();
    let starts: Vec<u32> = starts.items().collect();
    let of = |pair: usize| {
        all.items::<PairManifold>()
            .filter(move |own| own.pair as usize == pair)
            .take((starts[pair + 1] - starts[pair]) as usize)
    };
    (0..poses.len()).map(|pair| of(pair).collect()).collect()
}

/// Random poses in which the shapes are `gap` apart along the way that the second came.
fn poses_at(random: &mut Rng, [a, b]: [&Shape; 2], gap: f32) -> Vec<[Pose; 2]> {
    let place = |_| {
        let first = Pose { position: Vec3::ZERO, rotation: rotation(random) };
        let way = first.rotation.rotate(point(random, 1.0) + Vec3::Y * 1.5).normalize_or_zero();
        let second = Pose { position: way * 3.0, rotation: rotation(random) };
        let (share, _) = b.at(second).sweep(way * -3.0, a.at(first))?;
        Some([first, Pose { position: way * (3.0 * (1.0 - share) + gap), ..second }])
    };
    (0..40).filter_map(place).collect()
}

#[test]
fn manifolds_are_as_deep_as_those_of_the_cpu_and_face_the_same_way() {
    let (Some(mut gpu), mut random) = (gpu(), Rng::with_seed(3)) else { return };
    let mut shapes = convex_shapes(&mut random);
    let parts =
        [(shapes[0].clone(), Pose::at([0.3, 0.0, 0.0])), (shapes[2].clone(), Pose::at([-0.3, 0.0, 0.0]))];
    shapes.extend([as_mesh(&shapes[4]), Shape::compound(parts).unwrap(), shapes[2].hollow().unwrap()]);
    let (plane, mut narrow, mut faults) =
        (Shape::plane(Vec3::Y).unwrap(), NarrowPhase::default(), Vec::new());
    for (pair, gap) in shapes
        .iter()
        .chain([&plane])
        .flat_map(|a| shapes.iter().flat_map(move |b| [([a, b], 0.01), ([a, b], -0.01)]))
    {
        let poses = poses_at(&mut random, pair, gap);
        assert!(poses.len() > 30);
        for ([a, b], found) in poses.iter().zip(collide(&mut gpu, pair, &poses, 0.02)) {
            let twins = narrow.collide(pair[0], a, pair[1], b, 0.02);
            let points =
                || twins.iter().flat_map(|twin| twin.points().iter().map(move |point| (twin.normal, point)));
            let expected = points().fold(f32::MAX, |least, (_, point)| point.separation.at_most(least));
            let agrees = found.first().is_some_and(|first| {
                // Either may take an axis that is within its tolerance of the best.
                let is_alike = |twin: &crate::Manifold| twin.normal.dot(first.normal) > 0.8;
                match gap < 0.0 && pair.iter().any(|shape| matches!(shape.collider(), Collider::Triangles(_)))
                {
                    // Triangles that overlap have no one depth: each measures its own way out.
                    true => (8.0 * gap..0.0).contains(&first.points[0].w()),
                    false => (first.points[0].w() - expected).abs() < 3e-3 && twins.iter().any(is_alike),
                }
            });
            faults.extend((!agrees).then(|| {
                format!("{pair:?} {gap}: {expected} {:?}", found.first().map(|first| first.points[0].w()))
            }));
        }
    }
    assert!(faults.is_empty(), "{}:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn a_box_on_a_floor_of_triangles_rests_on_its_four_corners() {
    let Some(mut gpu) = gpu() else { return };
    let shapes =
        [Shape::height_field(&[0.0; 81], 9, [4.0, 4.0]), Shape::cuboid([1.0; 3])].map(Result::unwrap);
    let poses: Vec<_> =
        (0..20).map(|step| [Pose::IDENTITY, Pose::at([0.05 * step as f32, 0.499, 0.1])]).collect();
    for (found, [_, pose]) in collide(&mut gpu, shapes.each_ref(), &poses, 0.05).iter().zip(&poses) {
        assert_eq!((found.len(), found[0].count), (1, 4));
        assert!(found[0].normal.y > 0.999_999);
        assert!(
            found[0]
                .points
                .iter()
                .all(|point| ((point.xyz() - pose.position).abs() - Vec3::splat(0.5)).length() < 5e-3)
        );
    }
}
