//! From light to colours: bloom, tone mapping, the mean of each pixel's samples, and the grade.

use super::{LIGHT, Sight};
use crate::content::halves;
use crate::gpu::{Graph, Job, Slot};
use ripplet::Vec3;
use ripplet_scene::ColorTable;

/// It holds sRGB's own numbers.
pub(crate) const COLORS: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

ripplet_compute::shader!("develop.wgsl");

pub(crate) fn prepare(graph: &mut Graph, grade: Option<&ColorTable>) {
    let unchanged: Vec<Vec3> =
        (0..8).map(|corner| [0, 1, 2].map(|axis| (corner >> axis & 1) as f32).into()).collect();
    let (size, colors) = grade.map_or((2, &unchanged), |table| (table.size, &table.colors));
    let bytes = halves(colors.iter().flat_map(|color| [color.x, color.y, color.z, 1.0]));
    graph.resources.adopt("grade", graph.resources.picture(LIGHT, [size; 3], &[bytes]));
}

/// Returns the texture that it makes.
pub(crate) fn add(graph: &mut Graph, sight: &Sight, light: &'static str, bloom: f32) -> &'static str {
    graph.resources.target("developed", COLORS, sight.pixels());
    // Without bloom nothing reads its passes, so they do not run.
    let spread = if bloom > 0.0 { Slot::level("bloom", 0) } else { light.into() };
    graph.add(
        Job::screen("develop")
            .given(&[bloom])
            .reading("source", light)
            .reading("bloom", spread)
            .to(["developed"]),
    );
    "developed"
}

/// Copies colours to a texture of any format.
pub(crate) fn present(graph: &mut Graph, colors: &'static str, target: &'static str) {
    let format = graph.resources.texture(target).format();
    let is_linear = format.is_srgb() || format == LIGHT;
    graph.add(Job::screen("present").given(&[f32::from(is_linear)]).reading("source", colors).to([target]));
}
