//! What lies behind everything: the scene's planes, or a floor for its tank to stand on, fading into a haze.

use super::light::{Lighting, blend};
use super::shadow::ShadowMap;
use super::{ROWS, pixel_center};
use crate::ground::{Plane, planes, tiles_per_metre};
use crate::view::View;
use ripplet::{Aabb, Vec3};
use ripplet_scene::{Color, Frame};

const GROUND: Color = [92, 100, 114];
const HAZE_ABOVE: Color = [22, 27, 38];
const HAZE_BELOW: Color = [38, 45, 58];

/// A pixel of the backdrop, but for the shadows. It is good for as long as the camera stands still.
#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    in_shadow: Color,
    in_sun: Color,
    on_shadow_map: Vec3,
}

impl Spot {
    #[inline(always)]
    pub fn color(&self, shadows: &ShadowMap) -> [u32; 3] {
        blend(self.in_shadow.map(u32::from), self.in_sun.map(u32::from), shadows.sunlit(self.on_shadow_map))
    }
}

#[derive(PartialEq)]
struct Ground {
    plane: Plane,
    /// Its product with a ray is the plane's nearness along that ray.
    nearness: Vec3,
    /// In shadow and in the sun.
    lit: [Vec3; 2],
}

#[derive(PartialEq)]
pub(super) struct Backdrop {
    /// The planes that face the eye.
    grounds: Vec<Ground>,
    /// A stage floor is not there for the physics, so it hides nothing.
    hides: bool,
    view: View,
    action: Aabb,
    tiles_per_metre: f32,
}

impl Backdrop {
    pub fn new(
        frame: &Frame,
        floor: Option<Plane>,
        view: View,
        [start, action]: [Aabb; 2],
        lighting: &Lighting,
    ) -> Self {
        let facing = planes(frame).chain(floor).filter(|plane| plane.height_of(view.eye) > 0.0);
        let grounds = facing.map(|plane| Ground {
            plane,
            nearness: plane.normal / -plane.height_of(view.eye),
            lit: lighting
                .falling_on(plane.normal)
                .map(|light| light.scale(linear(plane.color.unwrap_or(GROUND)))),
        });
        Self {
            grounds: grounds.collect(),
            hides: floor.is_none(),
            view,
            action,
            tiles_per_metre: tiles_per_metre(start.size().length()),
        }
    }

    /// For each plane that hides what is behind it, the vector whose product with a ray is its nearness.
    pub fn hiding_planes(&self) -> impl Iterator<Item = Vec3> {
        self.grounds.iter().filter(|_| self.hides).map(|ground| ground.nearness)
    }

    #[inline(always)]
    pub fn spot(&self, x: usize, y: usize, shadows: &ShadowMap) -> Spot {
        let [column, row] = [x, y].map(pixel_center);
        let ray = self.view.ray(column, row);
        let haze =
            linear(HAZE_ABOVE) + (linear(HAZE_BELOW) - linear(HAZE_ABOVE)) * (row * (1.0 / ROWS as f32));
        let hits = self.grounds.iter().map(|ground| (ground, ground.nearness.dot(ray)));
        let Some((Ground { plane, lit, .. }, nearness)) =
            hits.reduce(|a, b| if a.1 > b.1 { a } else { b }).filter(|hit| hit.1 > 0.0)
        else {
            return Spot { in_shadow: encode(haze), in_sun: encode(haze), on_shadow_map: Vec3::ZERO };
        };
        let point = self.view.eye + ray * nearness.recip();
        let offset = point - self.action.center();
        let along = offset.length_squared() - offset.dot(plane.normal).powi(2);
        let fade = 1.2 * self.action.size().length_squared();
        let clarity = (fade / (fade + along)).powi(3);
        let wave = |axis: Vec3| square_wave(axis.dot(point - plane.point) * self.tiles_per_metre);
        let tile = 1.0 + 0.06 * clarity * wave(plane.axes[0]) * wave(plane.axes[1]);
        let hazy = |light: Vec3| encode(haze + (light * tile - haze) * clarity);
        Spot { in_shadow: hazy(lit[0]), in_sun: hazy(lit[1]), on_shadow_map: shadows.project(point) }
    }
}

#[inline(always)]
fn linear(color: Color) -> Vec3 {
    let unit = Vec3::from(color.map(f32::from)) * (1.0 / 255.0);
    unit.scale(unit)
}

#[inline(always)]
fn encode(light: Vec3) -> Color {
    std::array::from_fn(|i| (light[i].sqrt() * 255.0 + 0.5) as u8)
}

/// 1 and -1 on alternate unit intervals, with soft steps between.
fn square_wave(x: f32) -> f32 {
    let phase = ((x - 0.5) * 0.5).abs();
    let triangle = (phase - phase as i32 as f32 - 0.5).abs() - 0.25;
    (triangle * 60.0).clamp(-1.0, 1.0)
}
