//! A pit of mixed bodies, and rays that are cast into it once it has settled.

use crate::{Body, Rigid, STEP, Scene, Shape};
use fastrand::Rng;

/// For each body of a row.
const ROOM: f32 = 1.3;
const WALL_HEIGHT: f32 = 40.0;

fn unit<const N: usize>(rng: &mut Rng) -> [f32; N] {
    loop {
        let vector = [(); N].map(|()| 2.0 * rng.f32() - 1.0);
        let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt();
        if (0.1..=1.0).contains(&length) {
            return vector.map(|part| part / length);
        }
    }
}

/// Each of its 25 layers has `side` × `side` bodies.
pub fn pit(side: u16) -> Scene {
    let (mut rng, width, side) = (Rng::with_seed(1), ROOM * f32::from(side), usize::from(side));
    let shapes = vec![
        Shape::Cuboid([0.7; 3]),
        Shape::Sphere(0.4),
        Shape::Capsule { radius: 0.25, length: 0.6 },
        Shape::Hull((0..16).map(|_| unit(&mut rng).map(|part| 0.5 * part)).collect()),
        Shape::Cuboid([width + 2.0, 1.0, width + 2.0]),
        Shape::Cuboid([1.0, WALL_HEIGHT, width + 2.0]),
        Shape::Cuboid([width + 2.0, WALL_HEIGHT, 1.0]),
    ];
    let (out, up) = (0.5 * width + 0.5, 0.5 * WALL_HEIGHT);
    let walls = [
        (4, [0.0, -0.5, 0.0]),
        (5, [-out, up, 0.0]),
        (5, [out, up, 0.0]),
        (6, [0.0, up, -out]),
        (6, [0.0, up, out]),
    ];
    let mut bodies = Vec::from(walls.map(|(shape, position)| Body::fixed(shape, position)));
    let mut kinds: Vec<usize> = (0..25 * side * side).map(|index| index % 4).collect();
    rng.shuffle(&mut kinds);
    for (index, shape) in kinds.into_iter().enumerate() {
        let [x, y, z] = [index % side, index / (side * side), index / side % side].map(|place| place as f32);
        let middle = 0.5 * (side - 1) as f32;
        let position = [1.25 * (x - middle), 1.25 * y + 1.0, 1.25 * (z - middle)];
        bodies.push(Body { rotation: unit(&mut rng), ..Body::dynamic(shape, position) });
    }
    Scene::rigid("pit", 400, Rigid::new(shapes, bodies))
}

/// Each of its steps casts all the rays, and moves nothing.
pub fn rays(side: u16) -> Scene {
    let (mut rng, width) = (Rng::with_seed(2), ROOM * f32::from(side));
    let mut point = |y: f32| [(rng.f32() - 0.5) * width, y, (rng.f32() - 0.5) * width];
    Scene {
        name: "rays",
        duration: 12.0 * STEP,
        warm_up: 2.0 * STEP,
        sample_interval: 12.0 * STEP,
        // A ray ends a little under the floor, so that rounding does not decide whether it hits.
        rays: (0..250 * usize::from(side).pow(2)).map(|_| [point(20.0), point(-0.01)]).collect(),
        ..pit(side)
    }
}
