//! Soft cubes that drop on one another in a pit.

use crate::{Body, Contents, Rigid, Scene, Shape};

const WALL_HEIGHT: f32 = 1.5;
const WALL_THICKNESS: f32 = 0.5;

/// Equal, upright cubes. Each engine cuts their cells into elements as it likes, and records each
/// cube with [`Frame::add_soft_body`](crate::Frame::add_soft_body).
pub struct SoftPile {
    /// A floor at y = 0 and four walls, all fixed boxes. The cubes have its friction too.
    pub pit: Rigid,
    /// Between the walls, which stand around the y axis.
    pub pit_width: f32,
    pub centres: Vec<[f32; 3]>,
    /// The length of a cube's edge, in metres.
    pub side: f32,
    /// Along each edge of a cube.
    pub cells: u32,
    /// In Pa.
    pub young_modulus: f32,
    pub poisson_ratio: f32,
    pub density: f32,
}

/// Each of its four layers has `side` × `side` cubes.
pub fn soft_pile(side: u16) -> Scene {
    let (middle, pit_width) = (0.5 * f32::from(side - 1), 0.25 * f32::from(side));
    let centre = |index: u16| {
        let [x, y, z] = [index % side, index / (side * side), index / side % side].map(f32::from);
        [0.24 * (x - middle), 0.24 * y + 0.2, 0.24 * (z - middle)]
    };
    let pile = SoftPile {
        pit: pit(pit_width),
        pit_width,
        centres: (0..4 * side * side).map(centre).collect(),
        side: 0.2,
        cells: 5,
        young_modulus: 1e5,
        poisson_ratio: 0.4,
        density: 1000.0,
    };
    Scene::stepped("soft-pile", 240, Contents::SoftPile(pile))
}

fn pit(width: f32) -> Rigid {
    let outer_width = width + 2.0 * WALL_THICKNESS;
    let shapes = vec![
        Shape::Cuboid([outer_width, WALL_THICKNESS, outer_width]),
        Shape::Cuboid([WALL_THICKNESS, WALL_HEIGHT, outer_width]),
        Shape::Cuboid([outer_width, WALL_HEIGHT, WALL_THICKNESS]),
    ];
    let (out, up) = (0.5 * (width + WALL_THICKNESS), 0.5 * WALL_HEIGHT);
    let boxes = [
        (0, [0.0, -0.5 * WALL_THICKNESS, 0.0]),
        (1, [-out, up, 0.0]),
        (1, [out, up, 0.0]),
        (2, [0.0, up, -out]),
        (2, [0.0, up, out]),
    ];
    Rigid::new(shapes, boxes.map(|(shape, position)| Body::fixed(shape, position)).into())
}
