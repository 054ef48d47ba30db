//! Projections: the camera's, and the sun's parallel ones. In all of them nearer is greater, and 0 is furthest.

use super::Sight;
use crate::gpu::Graph;
use crate::view::Basis;
use ripplet::{Aabb, Pose, Vec3, vec3};

pub(crate) const CASCADES: usize = 4;
/// The places of the lenses: the camera's, then the cascades, then the one for the liquid's shadow.
pub(crate) const CAMERA: usize = 0;
pub(crate) const LIQUID_LENS: usize = 1 + CASCADES;

ripplet_compute::layout! {
    pub(crate) struct Lens {
        /// To the right, upwards and ahead.
        axes: [Vec3; 3],
        /// Along those, the middle of a parallel lens's near face.
        origin: Vec3,
        is_parallel: bool,
        /// From there to clip space. In perspective, z is the near distance.
        scale: Vec3,
    }

    struct Optics { lenses: [Lens; LIQUID_LENS + 1], center: Vec3, reach: f32, size: (u32, u32), focal_length: f32, samples: f32 }
}

ripplet_compute::shader!("lens.wgsl", constants [CAMERA], layouts [Pose, Lens, Optics]);

impl Lens {
    pub fn of_camera(Sight { view, .. }: &Sight) -> Self {
        let [x, y] = view.size.map(|side| 2.0 * view.focal_length / side);
        Self { axes: view.basis.0, origin: Vec3::ZERO, is_parallel: false, scale: vec3(x, y, view.near) }
    }

    /// Sees a box along the axes of `basis`.
    pub fn parallel(basis: Basis, seen: Aabb) -> Self {
        let (origin, size) = (Vec3 { z: seen.min.z, ..seen.center() }, seen.size());
        Self {
            axes: basis.0,
            origin,
            is_parallel: true,
            scale: vec3(2.0 / size.x, 2.0 / size.y, 1.0 / size.z),
        }
    }

    /// False only if no part of the sphere is in view.
    pub fn sees(&self, (center, radius): (Vec3, f32)) -> bool {
        let local = Basis(self.axes).to_local(center) - self.origin;
        [0, 1].into_iter().all(|axis| {
            let (across, scale) = (local[axis].abs() * self.scale[axis], self.scale[axis]);
            if self.is_parallel {
                across - 1.0 <= radius * scale
            } else {
                across - local.z <= radius * (1.0 + scale * scale).sqrt()
            }
        })
    }
}

pub(crate) fn send(graph: &mut Graph, sight: &Sight, lenses: [Lens; LIQUID_LENS + 1]) {
    let Sight { view, size, action, reach, samples } = *sight;
    let optics = Optics {
        lenses,
        center: action.center(),
        reach,
        size: size.into(),
        focal_length: view.focal_length,
        samples: samples as f32,
    };
    graph.resources.write("optics", &[optics]);
}
