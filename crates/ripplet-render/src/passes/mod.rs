//! The passes of a picture, each beside its shader. [`Renderer`](crate::Renderer) has their order.

mod air;
pub(crate) mod bloom;
pub(crate) mod develop;
pub(crate) mod environment;
pub(crate) mod fog;
pub(crate) mod grounds;
pub(crate) mod lamps;
pub(crate) mod legend;
pub(crate) mod lens;
pub(crate) mod lighting;
pub(crate) mod lines;
pub(crate) mod liquid;
pub(crate) mod occlusion;
pub(crate) mod shadows;
pub(crate) mod smooth;
pub(crate) mod solids;
pub(crate) mod terrain;
pub(crate) mod transparent;

pub(crate) use terrain::heights_of;

use crate::gpu::{GROUP, WIDEST};
use crate::view::View;
use ripplet::Aabb;
use wgpu::TextureFormat;

/// Light is kept as a multiple of what the exposure takes for white.
pub(crate) const LIGHT: TextureFormat = TextureFormat::Rgba16Float;

ripplet_compute::shader! {
    "common.wgsl",
    constants [GROUP, WIDEST],
    parts [
        crate::content::SHADER, bloom::SHADER, develop::SHADER, environment::SHADER, fog::SHADER, grounds::SHADER, lamps::SHADER,
        legend::SHADER, lens::SHADER, lighting::SHADER, lines::SHADER, liquid::SHADER, occlusion::SHADER, shadows::SHADER,
        smooth::SHADER, solids::SHADER, terrain::SHADER, transparent::SHADER,
    ]
}

/// What every pass knows of a picture.
pub(crate) struct Sight {
    pub view: View,
    /// In samples.
    pub size: [u32; 2],
    /// Along each side of a pixel.
    pub samples: u32,
    /// Relative to the eye.
    pub action: Aabb,
    /// The diagonal of the action, by which every other length is chosen.
    pub reach: f32,
}

impl Sight {
    pub fn pixels(&self) -> [u32; 2] {
        self.size.map(|side| side / self.samples)
    }
}
