//! The little arithmetic of rotations that scenes need. A library's features would leak into the peers' builds.

/// A unit quaternion: x, y, z, w.
pub type Rotation = [f32; 4];

pub const IDENTITY: Rotation = [0.0, 0.0, 0.0, 1.0];

/// About axis 0, 1 or 2 of the world.
pub fn about(axis: usize, degrees: f32) -> Rotation {
    let mut rotation = IDENTITY;
    (rotation[axis], rotation[3]) = (0.5 * degrees).to_radians().sin_cos();
    rotation
}

pub fn inverse([x, y, z, w]: Rotation) -> Rotation {
    [-x, -y, -z, w]
}

/// The second, and then the first.
pub fn product([x, y, z, w]: Rotation, [i, j, k, s]: Rotation) -> Rotation {
    [
        w * i + x * s + y * k - z * j,
        w * j + y * s + z * i - x * k,
        w * k + z * s + x * j - y * i,
        w * s - x * i - y * j - z * k,
    ]
}

pub fn rotate(rotation: Rotation, [x, y, z]: [f32; 3]) -> [f32; 3] {
    let [turned @ .., _] = product(product(rotation, [x, y, z, 0.0]), inverse(rotation));
    turned
}
