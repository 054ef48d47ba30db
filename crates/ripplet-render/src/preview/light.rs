//! A sun over the camera's left shoulder, and a sky.
//!
//! Squaring stands in for the sRGB curve, so a lit colour is the paint times the root of the light.
//! That root is tabled by normal, which leaves a few integer products for each sample.

use super::paint::Paint;
use crate::view::Basis;
use ripplet::{Vec3, vec3};
use ripplet_scene::Camera;

const SUNLIGHT: Vec3 = vec3(0.72, 0.68, 0.60);
const SKYLIGHT: Vec3 = vec3(0.40, 0.44, 0.50);
const BOUNCED_LIGHT: Vec3 = vec3(0.20, 0.19, 0.19);

/// One, as a share in fixed point.
pub(super) const WHOLE: u32 = 256;

/// A paint and a normal in one word. The normal is its parts to the right and up, in 7 bits each.
pub(super) type Sample = u32;
/// Nothing was drawn. Like [`UNLIT`], it lies outside the disc of unit normals.
pub(super) const EMPTY: Sample = 0;
/// The normal of a paint that shows as it is.
pub(super) const UNLIT: u32 = NORMAL_BITS;
const NORMAL_BITS: u32 = (1 << 14) - 1;
/// The parts of a normal run from 1 to 127.
const NORMAL_SCALE: f32 = 63.0;

#[inline(always)]
pub(super) fn sample(paint: Paint, right: f32, up: f32) -> Sample {
    // Adding 2^23 leaves a small number, rounded, in the low bits. Unlike a cast, it runs on lanes.
    let bits = |part: f32| (part * NORMAL_SCALE + (64.0 + 8_388_608.0)).to_bits() & 127;
    paint.0 | bits(up) << 7 | bits(right)
}

/// `from` at a `share` of 0, and `to` at [`WHOLE`].
#[inline(always)]
pub(super) fn blend(from: [u32; 3], to: [u32; 3], share: u32) -> [u32; 3] {
    std::array::from_fn(|i| (from[i] * (WHOLE - share) + to[i] * share) / WHOLE)
}

#[derive(Clone, Copy)]
struct Facing {
    in_shadow: [u16; 3],
    in_sun: [u16; 3],
    highlight: u16,
    shadow_bias: u16,
}

pub(super) struct Lighting {
    pub sun: Basis,
    to_eye: Vec3,
    by_normal: Vec<Facing>,
}

impl Lighting {
    pub fn new(camera: &Camera) -> Self {
        let (sun, view) = (
            Basis::from_angles(camera.azimuth - 50.0, 55.0),
            Basis::from_angles(camera.azimuth, camera.elevation),
        );
        let mut lighting = Self { sun, to_eye: -view.ahead(), by_normal: Vec::new() };
        let facing = |index: u32| {
            let [right, up] = [index & 127, index >> 7].map(|bits| (bits as f32 - 64.0) / NORMAL_SCALE);
            let ahead = -(1.0 - right * right - up * up).max(0.0).sqrt();
            lighting.facing(view.to_world(vec3(right, up, ahead)).normalize_or_zero())
        };
        let unlit = Facing {
            in_shadow: [WHOLE as u16; 3],
            in_sun: [WHOLE as u16; 3],
            highlight: 0,
            shadow_bias: u16::MAX,
        };
        lighting.by_normal = (0..UNLIT).map(facing).chain([unlit]).collect();
        lighting
    }

    fn facing(&self, normal: Vec3) -> Facing {
        let root =
            |light: Vec3| light.to_array().map(|channel| (channel.sqrt() * WHOLE as f32).round() as u16);
        let [in_shadow, in_sun] = self.falling_on(normal).map(root);
        let halfway = (self.to_eye - self.sun.ahead()).normalize_or_zero();
        let slope = normal.cross(self.sun.ahead()).length() / normal.dot(self.sun.ahead()).abs().max(0.1);
        let highlight = (normal.dot(halfway).max(0.0).powi(32) * 70.0) as u16;
        Facing { in_shadow, in_sun, highlight, shadow_bias: (2.0 + 3.0 * slope) as u16 }
    }

    /// The linear light on a surface, in shadow and in the sun.
    pub fn falling_on(&self, normal: Vec3) -> [Vec3; 2] {
        let sky = BOUNCED_LIGHT + (SKYLIGHT - BOUNCED_LIGHT) * (0.5 + 0.5 * normal.y);
        let fill = sky + SUNLIGHT * (0.14 * normal.dot(self.to_eye).max(0.0));
        [fill, fill + SUNLIGHT * (-normal.dot(self.sun.ahead())).max(0.0)]
    }

    /// Texels towards the sun at which a sample must look for shadow, lest its own slope shade it.
    #[inline]
    pub fn shadow_bias(&self, sample: Sample) -> f32 {
        self.by_normal[(sample & NORMAL_BITS) as usize].shadow_bias.into()
    }

    /// The colour of a sample that sees the share `sunlit` of the sun.
    #[inline]
    pub fn shade(&self, sample: Sample, sunlit: u32) -> [u32; 3] {
        let (paint, facing) = (Paint(sample), self.by_normal[(sample & NORMAL_BITS) as usize]);
        // Liquid is glossy, and lets light through, so its shadows are faint.
        let (share, gloss) =
            if paint.is_wet() { ((WHOLE + sunlit) / 2, sunlit) } else { (sunlit, sunlit / 6) };
        let light = blend(facing.in_shadow.map(u32::from), facing.in_sun.map(u32::from), share);
        let (color, highlight) = (paint.color(), u32::from(facing.highlight) * gloss);
        std::array::from_fn(|i| ((color[i] * light[i] + highlight) / WHOLE).min(255))
    }
}
