//! A pit of mixed bodies, and rays that are cast into it once it has settled.

use crate::{Body, Rigid, STEP, Scene, Shape};
use fastrand::Rng;

const WIDTH: f32 = 26.0;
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

pub fn pit() -> Scene {
    let mut rng = Rng::with_seed(1);
    let shapes = vec![
        Shape::Cuboid([0.7; 3]),
        Shape::Sphere(0.4),
        Shape::Capsule { radius: 0.25, length: 0.6 },
        Shape::Hull((0..16).map(|_| unit(&mut rng).map(|part| 0.5 * part)).collect()),
        Shape::Cuboid([WIDTH + 2.0, 1.0, WIDTH + 2.0]),
        Shape::Cuboid([1.0, WALL_HEIGHT, WIDTH + 2.0]),
        Shape::Cuboid([WIDTH + 2.0, WALL_HEIGHT, 1.0]),
    ];
    let (out, up) = (0.5 * WIDTH + 0.5, 0.5 * WALL_HEIGHT);
    let walls = [
        (4, [0.0, -0.5, 0.0]),
        (5, [-out, up, 0.0]),
        (5, [out, up, 0.0]),
        (6, [0.0, up, -out]),
        (6, [0.0, up, out]),
    ];
    let mut bodies = Vec::from(walls.map(|(shape, position)| Body::fixed(shape, position)));
    let mut kinds: Vec<usize> = (0..10_000).map(|index| index % 4).collect();
    rng.shuffle(&mut kinds);
    for (shape, index) in kinds.into_iter().zip(0u16..) {
        let [x, y, z] = [index % 20, index / 400, index / 20 % 20].map(f32::from);
        let position = [1.25 * (x - 9.5), 1.25 * y + 1.0, 1.25 * (z - 9.5)];
        bodies.push(Body { rotation: unit(&mut rng), ..Body::dynamic(shape, position) });
    }
    Scene::rigid("pit", 400, Rigid::new(shapes, bodies))
}

/// Each of its steps casts all the rays, and moves nothing.
pub fn rays() -> Scene {
    let mut rng = Rng::with_seed(2);
    let mut point = |y: f32| [(rng.f32() - 0.5) * WIDTH, y, (rng.f32() - 0.5) * WIDTH];
    Scene {
        name: "rays",
        duration: 12.0 * STEP,
        warm_up: 2.0 * STEP,
        sample_interval: 12.0 * STEP,
        // A ray ends a little under the floor, so that rounding does not decide whether it hits.
        rays: (0..100_000).map(|_| [point(20.0), point(-0.01)]).collect(),
        ..pit()
    }
}
