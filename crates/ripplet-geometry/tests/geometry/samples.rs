//! Random values and generated meshes.

use fastrand::Rng;
use ripplet_geometry::{Manifold, NarrowPhase, Pose, Quat, Shape, Vec3, vec3};

pub type Soup = (Vec<Vec3>, Vec<[u32; 3]>);

/// From a millimetre to a kilometre.
pub const SIZES: [f32; 3] = [1e-3, 1.0, 1e3];

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

pub fn point(rng: &mut Rng, reach: f32) -> Vec3 {
    [(); 3].map(|()| between(rng, -reach, reach)).into()
}

pub fn direction(rng: &mut Rng) -> Vec3 {
    point(rng, 1.0).normalize_or_zero()
}

pub fn pose(rng: &mut Rng, reach: f32) -> Pose {
    Pose {
        position: point(rng, reach),
        rotation: Quat::from_axis_angle(direction(rng), between(rng, 0.0, 6.0)),
    }
}

pub fn turned(position: [f32; 3], axis: Vec3, radians: f32) -> Pose {
    Pose { position: position.into(), rotation: Quat::from_axis_angle(axis, radians) }
}

pub fn cuboid(size: [f32; 3]) -> Shape {
    Shape::cuboid(size).unwrap()
}

/// A sphere, capsule, box, hull, cylinder or tetrahedron, about `size` across.
pub fn convex(rng: &mut Rng, kind: usize, size: f32) -> Shape {
    let [a, b, c] = [(); 3].map(|()| between(rng, 0.3, 1.0) * size);
    match kind {
        0 => Shape::sphere(0.5 * a),
        1 => Shape::capsule(0.3 * a, b),
        2 => Shape::cuboid([a, b, c]),
        3 => Shape::convex_hull(&[(); 16].map(|()| direction(rng) * (0.6 * a))),
        4 => Shape::cylinder(0.5 * a, b),
        _ => Shape::tetrahedron(
            [vec3(a, a, b), vec3(a, -b, -c), vec3(-c, a, -b), vec3(-a, -c, c)].map(|at| at * 0.4),
        ),
    }
    .unwrap()
}

pub fn soup(shape: &Shape) -> Soup {
    let surface = shape.surface().unwrap();
    (surface.vertices().to_vec(), surface.triangles().to_vec())
}

pub fn triangles(shape: &Shape, pose: &Pose) -> Vec<[Vec3; 3]> {
    let (vertices, triangles) = soup(shape);
    triangles.iter().map(|corners| corners.map(|corner| pose.to_world(vertices[corner as usize]))).collect()
}

pub fn mesh((vertices, triangles): &Soup) -> Shape {
    Shape::mesh(vertices, triangles).unwrap()
}

/// An unwelded grid of `columns` by `rows` cells, with corners placed by `at`.
pub fn grid(columns: u32, rows: u32, at: impl Fn(u32, u32) -> Vec3) -> Soup {
    let cells = (0..columns).flat_map(|i| (0..rows).map(move |j| (i, j)));
    let vertices =
        cells.flat_map(|(i, j)| [at(i, j), at(i, j + 1), at(i + 1, j + 1), at(i + 1, j)]).collect();
    (
        vertices,
        (0..columns * rows)
            .map(|cell| 4 * cell)
            .flat_map(|v| [[v, v + 1, v + 2], [v, v + 2, v + 3]])
            .collect(),
    )
}

/// A ring about y, of radius 1 to the middle of its tube.
pub fn torus(tube: f32, columns: u32, rows: u32) -> Soup {
    let turn = |step: u32, steps: u32| libm::sincosf(std::f32::consts::TAU * step as f32 / steps as f32);
    grid(columns, rows, |i, j| {
        let ((sin, cos), (rise, out)) = (turn(i % columns, columns), turn(j % rows, rows));
        vec3((1.0 + tube * out) * cos, tube * rise, (1.0 + tube * out) * sin)
    })
}

pub fn collide(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose, margin: f32) -> Vec<Manifold> {
    NarrowPhase::default().collide(a, &pose_a, b, &pose_b, margin).to_vec()
}

/// The least separation, and the normal that has it.
pub fn deepest(manifolds: &[Manifold]) -> Option<(f32, Vec3)> {
    let points = manifolds.iter().flat_map(|m| m.points().iter().map(|point| (point.separation, m.normal)));
    points.min_by(|a, b| a.0.total_cmp(&b.0))
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
