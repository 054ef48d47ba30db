//! The colours of things.

use ripplet_scene::{BodyGroup, Color};

const BODIES: [Color; 6] =
    [[233, 170, 70], [226, 96, 70], [72, 166, 154], [240, 222, 186], [146, 112, 186], [128, 172, 84]];
const CLOTHS: [Color; 3] = [[222, 76, 66], [240, 186, 66], [96, 172, 120]];
const SOFT_BODIES: [Color; 5] =
    [[232, 84, 112], [244, 170, 52], [112, 196, 96], [84, 164, 226], [168, 116, 214]];
const LIQUIDS: [Color; 3] = [[16, 92, 214], [226, 156, 24], [30, 160, 104]];
const SCENERY: Color = [166, 174, 180];
const TETHER: Color = [226, 214, 186];
const OUTLINE: Color = [186, 208, 226];

/// A colour in 6, 6 and 5 bits, and a bit for wetness, placed above the bits of a sample's normal.
#[derive(Clone, Copy)]
pub(crate) struct Paint(pub u32);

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

    /// For a copy of the `index`th body node. Copies differ a little, so that touching ones can be told apart.
    pub fn body(group: &BodyGroup, index: usize, copy: usize) -> Self {
        if group.hollow {
            return Self::new(group.color.unwrap_or(OUTLINE), false);
        }
        let color = group.color.unwrap_or(if group.fixed { SCENERY } else { BODIES[index % BODIES.len()] });
        let shade = 1.0 - 0.2 * (copy as f64 * 0.618_034).fract() as f32;
        Self::new(color.map(|channel| (f32::from(channel) * shade) as u8), false)
    }

    pub fn tether() -> Self {
        Self::new(TETHER, false)
    }

    pub fn rope(color: Option<Color>) -> Self {
        Self::new(color.unwrap_or(TETHER), false)
    }

    pub fn soft_body(color: Option<Color>, index: usize) -> Self {
        Self::new(color.unwrap_or(SOFT_BODIES[index % SOFT_BODIES.len()]), false)
    }

    /// The underside is paler, so that folds show.
    pub fn cloth(color: Option<Color>, index: usize, underside: bool) -> Self {
        let color = color.unwrap_or(CLOTHS[index % CLOTHS.len()]);
        Self::new(if underside { mix(color, [255, 236, 214], 0.18) } else { color }, false)
    }

    /// From the liquid's own colour at an `agitation` of 0, through a brighter one, to white foam at 1.
    pub fn liquid(color: Option<Color>, index: usize, agitation: f32) -> Self {
        let deep = color.unwrap_or(LIQUIDS[index % LIQUIDS.len()]);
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
