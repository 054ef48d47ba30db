//! The colours of things that have none of their own.

use ripplet::{Aabb, Vec3};
use ripplet_scene::{BodyGroup, Color, Frame, Liquid};

const BODIES: [Color; 6] =
    [[233, 170, 70], [226, 96, 70], [72, 166, 154], [240, 222, 186], [146, 112, 186], [128, 172, 84]];
const CLOTHS: [Color; 3] = [[222, 76, 66], [240, 186, 66], [96, 172, 120]];
const SOFT_BODIES: [Color; 5] =
    [[232, 84, 112], [244, 170, 52], [112, 196, 96], [84, 164, 226], [168, 116, 214]];
pub(crate) const WATER: Color = [16, 92, 214];
const LIQUIDS: [Color; 3] = [WATER, [226, 156, 24], [30, 160, 104]];
const SCENERY: Color = [166, 174, 180];
const OUTLINE: Color = [186, 208, 226];
pub(crate) const ROPE: Color = [226, 214, 186];

/// For the `index`th body node.
pub(crate) fn of_body(group: &BodyGroup, index: usize) -> Color {
    group.color.unwrap_or(match (group.hollow, group.fixed) {
        (true, _) => OUTLINE,
        (_, true) => SCENERY,
        _ => BODIES[index % BODIES.len()],
    })
}

/// Multiplies an sRGB colour. Copies differ a little, so that touching ones can be told apart.
pub(crate) fn shade_of_copy(copy: usize) -> f32 {
    1.0 - 0.2 * (copy as f64 * 0.618_034).fract() as f32
}

pub(crate) fn of_cloth(color: Option<Color>, index: usize) -> Color {
    color.unwrap_or(CLOTHS[index % CLOTHS.len()])
}

pub(crate) fn of_soft_body(color: Option<Color>, index: usize) -> Color {
    color.unwrap_or(SOFT_BODIES[index % SOFT_BODIES.len()])
}

/// Those with a colour of their own use none up.
pub(crate) fn of_liquids(frame: &Frame) -> impl Iterator<Item = (Color, &Liquid)> {
    let mut spare = LIQUIDS.into_iter().cycle();
    frame.liquids.iter().map(move |liquid| (liquid.color.or_else(|| spare.next()).unwrap_or(WATER), liquid))
}

/// The speed that the liquid would have after falling to the bottom of the scene.
pub(crate) fn top_speed(frame: &Frame, stage: Aabb) -> f32 {
    let particles = frame.liquids.iter().flat_map(|liquid| {
        let speeds = liquid.velocities.iter().map(|velocity| velocity.length());
        liquid.positions.iter().copied().zip(speeds).chain(liquid.sources.iter().copied())
    });
    let squared = |(position, speed): (Vec3, f32)| {
        speed * speed + 2.0 * frame.gravity.length() * (position.y - stage.min.y)
    };
    particles.map(squared).fold(0.01, f32::max).sqrt()
}
