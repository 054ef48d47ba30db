//! The sun's shadows, in cascades. Three share the depth of the action, and the last has all that is in view.

use super::Sight;
use super::lens::{CASCADES, Lens};
use crate::gpu::{Graph, Job, Slot};
use crate::view::{Basis, corners};
use ripplet::{Aabb, Vec3, vec3};

/// The widest half of a penumbra, in diagonals of the action.
const SOFTEST: f32 = 0.015;
/// How many times the depth of the action the last cascade reaches.
const FURTHEST: f32 = 4.0;

ripplet_compute::shader!("shadows.wgsl", constants [SOFTEST, CASCADES]);

fn side(sight: &Sight) -> u32 {
    (2 * sight.size[0].max(sight.size[1])).next_power_of_two().clamp(256, 2048)
}

/// The box round some spheres, along the sun's axes.
pub(crate) fn seen_from(sun: Basis, spheres: impl Iterator<Item = (Vec3, f32)>) -> Aabb {
    let boxes = spheres.map(|(center, radius)| Aabb::from_points([sun.to_local(center)]).expanded(radius));
    boxes.fold(Aabb::EMPTY, Aabb::union)
}

/// `casters` is along the sun's axes.
pub(crate) fn fit(sight: &Sight, sun: Basis, casters: Aabb) -> [Lens; CASCADES] {
    let (view, margin) = (&sight.view, 2.0 * SOFTEST * sight.reach);
    let depths = Aabb::from_points(corners(sight.action).map(|corner| view.basis.to_local(corner)));
    let far = depths.max.z.max(sight.reach);
    let near = depths.min.z.max(0.02 * far);
    let border = |cascade: usize| near * (far / near).powf(cascade as f32 / (CASCADES - 1) as f32);
    std::array::from_fn(|cascade| {
        let span = if cascade + 1 < CASCADES {
            [border(cascade), border(cascade + 1)]
        } else {
            [0.0, FURTHEST * far]
        };
        let slice =
            corners(Aabb { min: vec3(0.0, 0.0, span[0]), max: vec3(view.size[0], view.size[1], span[1]) });
        let seen =
            Aabb::from_points(slice.map(|corner| sun.to_local(view.ray(corner.x, corner.y) * corner.z)));
        let min = seen.min.max(casters.min).min(seen.max);
        let needed = Aabb { min, max: seen.max.min(casters.max).max(min) }.expanded(margin);
        // Its width takes few values and it moves by whole texels, so that shadows do not crawl.
        let width = ((needed.size().x.max(needed.size().y).log2() * 4.0 + 0.05).ceil() / 4.0).exp2();
        let (texel, eye) = (width / side(sight) as f32, sun.to_local(view.eye));
        let [x, y] = [0, 1].map(|axis| {
            needed.center()[axis] - (needed.center()[axis] + eye[axis] % texel) % texel - 0.5 * width
        });
        let [front, back] = [casters.min.z.min(seen.max.z) - margin, casters.max.z.max(seen.max.z) + margin];
        Lens::parallel(sun, Aabb { min: vec3(x, y, front), max: vec3(x + width, y + width, back) })
    })
}

/// `casters` gives the jobs that draw what a lens sees.
pub(crate) fn add(
    graph: &mut Graph,
    sight: &Sight,
    lenses: Option<&[Lens]>,
    mut casters: impl FnMut(&Lens) -> Vec<Job>,
) {
    let side = lenses.map_or(1, |_| side(sight));
    graph.resources.layered_target(
        "shadow_maps",
        wgpu::TextureFormat::Depth32Float,
        [side, side, CASCADES as u32],
        1,
    );
    for (lens, cascade) in lenses.unwrap_or_default().iter().zip(0..) {
        for job in casters(lens) {
            graph.add(job.given(&[1.0 + cascade as f32]).to([Slot::layer("shadow_maps", cascade)]));
        }
    }
}
