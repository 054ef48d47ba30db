//! Colours, packed for the canvas.

use crate::colors;
use ripplet_scene::{BodyGroup, Color};

/// A colour in 6, 6 and 5 bits, and a bit for wetness, placed above the bits of a sample's normal.
#[derive(Clone, Copy)]
pub(super) struct Paint(pub u32);

impl Paint {
    fn new(color: Color, wet: bool) -> Self {
        let [red, green, blue] = color.map(u32::from);
        Self((red >> 2) << 26 | (green >> 2) << 20 | (blue >> 3) << 15 | u32::from(wet) << 14)
    }

    #[inline]
    pub fn color(self) -> [u32; 3] {
        [self.0 >> 24 & 0xfc | 2, self.0 >> 18 & 0xfc | 2, self.0 >> 12 & 0xf8 | 4]
    }

    #[inline]
    pub fn is_wet(self) -> bool {
        self.0 & 1 << 14 != 0
    }

    /// For a copy of the `index`th body node.
    pub fn body(group: &BodyGroup, index: usize, copy: usize) -> Self {
        let (color, shade) =
            (colors::of_body(group, index), if group.hollow { 1.0 } else { colors::shade_of_copy(copy) });
        Self::new(color.map(|channel| (f32::from(channel) * shade) as u8), false)
    }

    pub fn tether() -> Self {
        Self::new(colors::ROPE, false)
    }

    pub fn rope(color: Option<Color>) -> Self {
        Self::new(color.unwrap_or(colors::ROPE), false)
    }

    pub fn soft_body(color: Option<Color>, index: usize) -> Self {
        Self::new(colors::of_soft_body(color, index), false)
    }

    /// The underside is paler, so that folds show.
    pub fn cloth(color: Option<Color>, index: usize, underside: bool) -> Self {
        let color = colors::of_cloth(color, index);
        Self::new(if underside { mix(color, [255, 236, 214], 0.18) } else { color }, false)
    }

    /// From the liquid's own colour at an `agitation` of 0, through a brighter one, to white foam at 1.
    pub fn liquid(deep: Color, agitation: f32) -> Self {
        let bright = deep.map(|channel| (f32::from(channel) * 1.6 + 36.0) as u8);
        let color = match agitation.min(1.0) * 2.0 {
            low @ ..1.0 => mix(deep, bright, low),
            high => mix(bright, [255; 3], high - 1.0),
        };
        Self::new(color, true)
    }
}

fn mix(from: Color, to: Color, share: f32) -> Color {
    [0, 1, 2].map(|i| (f32::from(from[i]) + (f32::from(to[i]) - f32::from(from[i])) * share) as u8)
}
