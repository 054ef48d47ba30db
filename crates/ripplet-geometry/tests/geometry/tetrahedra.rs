//! Tetrahedral meshes against known volumes and topology.

use crate::samples::{assert_near, between, convex, cuboid, mesh, point, pose, soup, torus, turned};
use fastrand::Rng;
use ripplet_geometry::{Pose, Primitive, Shape, TetrahedralMesh, Tetrahedron, Vec3, vec3};
use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::PI;

fn at<const N: usize>(mesh: &TetrahedralMesh, indices: [u32; N]) -> [Vec3; N] {
    indices.map(|vertex| mesh.vertices()[vertex as usize])
}

fn volume([a, b, c, d]: [Vec3; 4]) -> f32 {
    (b - a).cross(c - a).dot(d - a) / 6.0
}

fn total_volume(mesh: &TetrahedralMesh) -> f32 {
    mesh.tetrahedra().iter().map(|&element| volume(at(mesh, element))).sum()
}

/// Two for a ball's surface, and two less for each hole through it.
fn euler_characteristic(mesh: &TetrahedralMesh) -> i32 {
    mesh.surface().iter().flatten().collect::<BTreeSet<_>>().len() as i32 - mesh.surface().len() as i32 / 2
}

/// Fills a connected shape, and checks what holds for every one.
fn filled(shape: &Shape, cell: f32) -> TetrahedralMesh {
    let mesh = TetrahedralMesh::new(shape, cell).unwrap();
    let size = shape.surface().unwrap().bvh().bounds().size().to_array();
    let [x, y, z] = size.map(|size| size / (size / cell).round().clamp(1.0, 1e6));
    let least_height = if vec3(x, y, z).min_element() < 0.7 * cell {
        0.36 * vec3(x, y, z).min_element()
    } else {
        0.25 * cell
    };
    let least_first = |mut face: [u32; 3]| {
        let least = (0..3).min_by_key(|&corner| face[corner]).unwrap();
        face.rotate_left(least);
        face
    };
    let faces = |[a, b, c, d]: [u32; 4]| [[b, c, d], [a, d, c], [a, b, d], [a, c, b]].map(least_first);
    let mut owners = BTreeMap::new();
    for &element in mesh.tetrahedra() {
        let volume = volume(at(&mesh, element));
        assert!(volume > 0.2 * x * y * z / 6.0, "{shape:?}");
        for face in faces(element) {
            let [a, b, c] = at(&mesh, face);
            assert!(6.0 * volume / (b - a).cross(c - a).length() > least_height, "{shape:?}");
            assert!(owners.insert(face, element).is_none());
        }
    }
    let across = |[a, b, c]: [u32; 3]| owners.get(&[a, c, b]).copied();
    let unshared: BTreeSet<_> = owners.keys().copied().filter(|&face| across(face).is_none()).collect();
    assert_eq!(unshared, mesh.surface().iter().copied().map(least_first).collect());

    let (mut reached, mut pending) = (BTreeSet::new(), vec![mesh.tetrahedra()[0]]);
    while let Some(element) = pending.pop() {
        if reached.insert(element) {
            pending.extend(faces(element).into_iter().filter_map(across));
        }
    }
    assert_eq!(reached.len(), mesh.tetrahedra().len(), "{shape:?} is not joined through faces");
    assert_eq!(reached.iter().flatten().collect::<BTreeSet<_>>().len(), mesh.vertices().len());
    mesh
}

#[test]
fn a_box_gives_exactly_its_lattice() {
    let (corners, triangles) = soup(&cuboid([0.1, 0.5, 0.1]));
    let mut unwelded: Vec<Vec3> =
        triangles.iter().flatten().map(|&corner| corners[corner as usize]).collect();
    unwelded.push(Vec3::splat(9.0));
    let loose = mesh(&(unwelded, (0..12).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect()));
    for (shape, cell, [x, y, z]) in [
        (cuboid([0.2; 3]), 0.04, [5, 5, 5]),
        (cuboid([0.1, 0.5, 0.1]), 0.05, [2, 10, 2]),
        (loose, 0.05, [2, 10, 2]),
        (cuboid([1.0, 0.001, 0.7]), 0.3, [3, 1, 2]),
        (cuboid([1e-3; 3]), 1e6, [1, 1, 1]),
    ] {
        let mesh = filled(&shape, cell);
        assert_eq!(
            (mesh.vertices().len(), mesh.tetrahedra().len()),
            ((x + 1) * (y + 1) * (z + 1), 5 * x * y * z)
        );
        let bounds = shape.aabb(&Pose::IDENTITY);
        for (&vertex, axis) in
            mesh.vertices().iter().flat_map(|vertex| (0..3).map(move |axis| (vertex, axis)))
        {
            let place = (vertex - bounds.min)[axis] / bounds.size()[axis] * [x, y, z][axis] as f32;
            assert_near(place, place.round(), 1e-5);
        }
    }
}

#[test]
fn a_ball_is_smooth_and_has_its_volume() {
    for across in [6.0, 7.0, 8.4, 11.0] {
        let mesh = filled(&Shape::sphere(1.0).unwrap(), 2.0 / across);
        assert_near(total_volume(&mesh) / (4.0 / 3.0 * PI), 1.0, 0.01);
        for [a, b, c] in mesh.surface().iter().map(|&face| at(&mesh, face)) {
            assert_near(a.length(), 1.0, 0.2 / across);
            assert!((b - a).cross(c - a).normalize_or_zero().dot((a + b + c).normalize_or_zero()) > 0.95);
        }
    }
}

#[test]
fn overlapping_and_flush_parts_fill_as_their_union() {
    for shift in [0.63, 1.0] {
        let parts = [0.0, shift].map(|x| (cuboid([1.0; 3]), Pose::at([x, 0.0, 0.0])));
        assert_near(total_volume(&filled(&Shape::compound(parts).unwrap(), 0.25)), 1.0 + shift, 0.01);
    }
}

#[test]
fn thin_parts_keep_their_topology() {
    for angle in [0.3, 0.6, 1.1] {
        let tilted =
            |shape| Shape::compound([(shape, turned([0.0; 3], vec3(0.8, 0.36, 0.48), angle))]).unwrap();
        assert_eq!(euler_characteristic(&filled(&tilted(mesh(&torus(0.04, 48, 8))), 0.25)), 0);
        assert_eq!(euler_characteristic(&filled(&tilted(cuboid([1.0, 0.02, 1.0])), 0.12)), 2);
    }
}

#[test]
fn any_shape_and_cell_give_sound_elements() {
    let rng = &mut Rng::with_seed(1);
    for trial in 0..60 {
        let size = [1e-3, 1.0, 1e3][trial / 20];
        let shape = Shape::compound([(convex(rng, trial % 6, size), pose(rng, size))]).unwrap();
        let cell = size * if trial % 5 == 0 { 10.0 } else { between(rng, 0.12, 0.6) };
        assert!(filled(&shape, cell).tetrahedra().len() >= 5);
    }
}

#[test]
fn points_embed_in_the_nearest_element() {
    let (rng, mesh) = (&mut Rng::with_seed(2), filled(&mesh(&torus(0.4, 24, 12)), 0.4));
    let points: Vec<Vec3> =
        (0..200).map(|_| point(rng, 1.5)).chain(mesh.vertices().iter().copied()).collect();
    let embedded = mesh.embed(&points);
    for (&point, &(element, weights)) in points.iter().zip(&embedded) {
        let gap =
            |&element: &[u32; 4]| Tetrahedron(at(&mesh, element)).signed_distance(point).clamp(0.0, 9.0);
        let element = mesh.tetrahedra()[element as usize];
        assert!(mesh.tetrahedra().iter().all(|other| gap(other) > gap(&element) - 1e-5));
        let sum: Vec3 =
            at(&mesh, element).into_iter().zip(weights).map(|(corner, weight)| corner * weight).sum();
        assert_near((sum - point).length(), 0.0, 1e-5);
        assert_near(weights.iter().sum(), 1.0, 1e-5);
    }
    assert_eq!(mesh.embed(&points[100..]), embedded[100..]);
    assert!(mesh.embed(&[Vec3::splat(f32::NAN)])[0].1[0].is_nan());
}

#[test]
fn bad_input_is_refused_by_name() {
    let (cube, refused) =
        (cuboid([1.0; 3]), |shape: &Shape, cell| TetrahedralMesh::new(shape, cell).unwrap_err());
    for cell in [0.0, -1.0, f32::NAN, f32::INFINITY, 1e-40, 1.0 / 126.0] {
        assert_eq!(refused(&cube, cell).field(), "cell");
    }
    let distant = Shape::compound([(cube.clone(), Pose::at([1e5, 0.0, 0.0]))]).unwrap();
    assert_eq!(refused(&distant, 0.05).field(), "cell");
    assert_eq!(refused(&Shape::plane(Vec3::Y).unwrap(), 0.1).field(), "shape");
    assert_eq!(refused(&cube.hollow().unwrap(), 0.1).field(), "shape");

    let (vertices, mut triangles) = soup(&cube);
    let hole = triangles.pop().unwrap().map(|corner| format!("{:?}", vertices[corner as usize].to_array()));
    let message = refused(&mesh(&(vertices, triangles)), 0.1).to_string();
    assert_eq!(hole.iter().filter(|&corner| message.contains(corner)).count(), 2, "{message}");
}
