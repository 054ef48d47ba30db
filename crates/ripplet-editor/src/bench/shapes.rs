//! The shapes that the bench always has.

use ripplet::geometry::ShapeKind;
use ripplet::{Pose, Shape, ShapeError, Vec3, vec3};
use std::f32::consts::TAU;

pub(super) const NAMES: [&str; 8] =
    ["box", "sphere", "capsule", "cylinder", "tetrahedron", "hull", "compound", "torus mesh"];

/// Each is about a metre across.
pub(super) fn build(name: &str) -> Result<Shape, ShapeError> {
    match name {
        "sphere" => Shape::sphere(0.5),
        "capsule" => Shape::capsule(0.25, 0.7),
        "cylinder" => Shape::cylinder(0.4, 0.9),
        "tetrahedron" => Shape::tetrahedron(
            [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]]
                .map(|at| Vec3::from(at) * 0.4),
        ),
        // Points that the golden angle spreads over an egg.
        "hull" => Shape::convex_hull(&std::array::from_fn::<_, 18, _>(|index| {
            let (y, (sine, cosine)) = ((index as f32 + 0.5) / 9.0 - 1.0, (2.4 * index as f32).sin_cos());
            vec3(0.5 * cosine, 0.0, 0.45 * sine) * (1.0 - y * y).sqrt() + Vec3::Y * (0.6 * y)
        })),
        "compound" => Shape::compound([
            (Shape::cuboid([0.9, 0.3, 0.3])?, Pose::at([0.0, 0.4, 0.0])),
            (Shape::cylinder(0.1, 0.9)?, Pose::at([0.0, -0.15, 0.0])),
        ]),
        "torus mesh" => torus(32, 12),
        _ => Shape::cuboid([1.0; 3]),
    }
}

/// A round shape stays round, and anything else but a box becomes a hull or a mesh.
pub(super) fn scaled(shape: &Shape, scale: Vec3) -> Result<Shape, ShapeError> {
    let (Some(surface), false) = (shape.surface(), scale == Vec3::splat(1.0)) else {
        return Ok(shape.clone());
    };
    let vertices: Vec<Vec3> = surface.vertices().iter().map(|vertex| vertex.scale(scale)).collect();
    let across = (scale.x * scale.z).sqrt();
    match shape.kind() {
        ShapeKind::Sphere { radius } => Shape::sphere(radius * (scale.x * scale.y * scale.z).cbrt()),
        ShapeKind::Capsule { radius, length } => Shape::capsule(radius * across, length * scale.y),
        ShapeKind::Cylinder { radius, length } => Shape::cylinder(radius * across, length * scale.y),
        ShapeKind::Cuboid { size } => Shape::cuboid(size.scale(scale)),
        ShapeKind::Hull(_) => Shape::convex_hull(&vertices),
        _ => Shape::mesh(&vertices, surface.triangles()),
    }
}

fn torus(around: u32, across: u32) -> Result<Shape, ShapeError> {
    let cells = || (0..around).flat_map(|i| (0..across).map(move |j| (i, j)));
    let point = |(i, j): (u32, u32)| {
        let ((sin_a, cos_a), (sin_b, cos_b)) =
            ((TAU * i as f32 / around as f32).sin_cos(), (TAU * j as f32 / across as f32).sin_cos());
        vec3(cos_a, sin_a, 0.0) * (0.45 + 0.17 * cos_b) + Vec3::Z * (0.17 * sin_b)
    };
    let at = |i: u32, j: u32| i % around * across + j % across;
    let triangles = cells().flat_map(|(i, j)| {
        [[at(i, j), at(i + 1, j), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i, j + 1)]]
    });
    Shape::mesh(&cells().map(point).collect::<Vec<_>>(), &triangles.collect::<Vec<_>>())
}
