//! The perspective camera.

use ripplet::{Aabb, Vec3, vec3};
use ripplet_scene::Camera;

/// How much of the picture's width and height the action may take.
const FILL: f32 = 0.92;

/// Directions to the right, upwards and ahead.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Basis(pub [Vec3; 3]);

impl Basis {
    /// Looking at the origin from these angles, in degrees.
    pub fn from_angles(azimuth: f32, elevation: f32) -> Self {
        let ((sin_a, cos_a), (sin_e, cos_e)) =
            (azimuth.to_radians().sin_cos(), elevation.to_radians().sin_cos());
        let (right, ahead) = (vec3(cos_a, 0.0, -sin_a), -vec3(sin_a * cos_e, sin_e, cos_a * cos_e));
        Self([right, right.cross(ahead), ahead])
    }

    /// Looking along a unit vector.
    pub fn along(ahead: Vec3) -> Self {
        Self::from_angles(
            (-ahead.x).atan2(-ahead.z).to_degrees(),
            (-ahead.y).atan2(ahead.x.hypot(ahead.z)).to_degrees(),
        )
    }

    pub fn to_local(self, v: Vec3) -> Vec3 {
        vec3(v.dot(self.0[0]), v.dot(self.0[1]), v.dot(self.0[2]))
    }

    pub fn to_world(self, v: Vec3) -> Vec3 {
        self.0[0] * v.x + self.0[1] * v.y + self.0[2] * v.z
    }

    pub fn ahead(self) -> Vec3 {
        self.0[2]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct View {
    pub eye: Vec3,
    pub basis: Basis,
    /// In samples.
    pub focal_length: f32,
    /// The columns and rows of samples.
    pub size: [f32; 2],
    /// Nothing closer is drawn.
    pub near: f32,
}

impl View {
    /// Sees all of `action`, as far as `camera` leaves it the choice.
    pub fn fitting(camera: &Camera, action: Aabb, size: [f32; 2]) -> Self {
        let basis = Basis::from_angles(camera.azimuth, camera.elevation);
        let focal_length = focal_length(camera.field_of_view, size[1]);
        let slopes = size.map(|samples| FILL * samples / 2.0 / focal_length);
        let target = camera.target.unwrap_or(action.center());
        let points = corners(action).map(|corner| basis.to_local(corner - target));
        // On each axis, push the two sides of the view against the box. The eye is where they cross.
        let [(x, depth_x), (y, depth_y)] = [0, 1].map(|axis| {
            let reach = |side: f32| {
                points.iter().map(|p| side * p[axis] - slopes[axis] * p.z).fold(f32::MIN, f32::max)
            };
            match (reach(1.0), reach(-1.0)) {
                (high, low) if camera.target.is_some() => (0.0, high.max(low) / slopes[axis]),
                (high, low) => ((high - low) / 2.0, (high + low) / 2.0 / slopes[axis]),
            }
        });
        let eye =
            camera.distance.map_or(vec3(x, y, -depth_x.max(depth_y)), |distance| vec3(0.0, 0.0, -distance));
        Self { eye: target + basis.to_world(eye), basis, focal_length, size, near: eye.z.abs() * 0.01 }
    }

    pub fn to_local(self, point: Vec3) -> Vec3 {
        self.basis.to_local(point - self.eye)
    }

    /// A local point's column, row and nearness: one over its depth, which is linear across the picture.
    pub fn project(self, local: Vec3) -> Vec3 {
        let (nearness, scale) = (local.z.recip(), self.focal_length / local.z);
        vec3(self.size[0] / 2.0 + local.x * scale, self.size[1] / 2.0 - local.y * scale, nearness)
    }

    /// From the eye through a place in the picture, to a depth of one.
    pub fn ray(self, column: f32, row: f32) -> Vec3 {
        let scale = self.focal_length.recip();
        self.basis.to_world(vec3(
            (column - self.size[0] / 2.0) * scale,
            (self.size[1] / 2.0 - row) * scale,
            1.0,
        ))
    }
}

pub(crate) fn focal_length(field_of_view: f32, rows: f32) -> f32 {
    rows / 2.0 / (field_of_view.to_radians() / 2.0).tan()
}

pub(crate) fn corners(aabb: Aabb) -> [Vec3; 8] {
    std::array::from_fn(|bits| {
        [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { aabb.min[axis] } else { aabb.max[axis] }).into()
    })
}
