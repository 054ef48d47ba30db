//! The colours that stand for a quantity, and their legend.

use super::Sight;
use super::develop::COLORS;
use crate::gpu::{Graph, Job, Work};
use ab_glyph::{Font, FontRef, ScaleFont, point};
use ripplet_scene::{Color, Quantity, linear};

/// Viridis, by van der Walt and Smith, at even steps.
const RAMP: [Color; 9] = [
    [68, 1, 84],
    [71, 45, 123],
    [59, 82, 139],
    [44, 114, 142],
    [33, 145, 140],
    [40, 174, 128],
    [94, 201, 98],
    [173, 220, 48],
    [253, 231, 37],
];
/// In lines of text: the panel of one scale, and its margin.
const PANEL: [f32; 2] = [13.0, 4.0];
const MARGIN: f32 = 0.6;

ripplet_compute::shader!("legend.wgsl", constants [RAMP = RAMP.map(linear), STEPS = RAMP.len() - 1]);

/// A quantity, and its values at the two ends of the ramp.
pub(crate) type Scale = (Quantity, [f32; 2]);

/// Colours that are multiplied by their opacity.
struct Panel {
    width: usize,
    pixels: Vec<[u8; 4]>,
    line: f32,
}

impl Panel {
    /// `anchor` is the share of its width that is left of `x`.
    fn write(&mut self, text: &str, [x, baseline]: [f32; 2], anchor: f32) {
        let Ok(font) = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT) else { return };
        let font = font.as_scaled(1.1 * self.line);
        let advance = |letter: char| font.h_advance(font.glyph_id(letter));
        let mut left = x - anchor * text.chars().map(advance).sum::<f32>();
        for letter in text.chars() {
            let glyph =
                font.glyph_id(letter).with_scale_and_position(font.scale, point(left, baseline.round()));
            left += advance(letter);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, cover| {
                let index = (corner.y as usize + y as usize) * self.width + corner.x as usize + x as usize;
                let parts = self.pixels.get_mut(index).into_iter().flatten();
                parts.for_each(|part| *part += (f32::from(255 - *part) * cover.clamp(0.0, 1.0).sqrt()) as u8);
            });
        }
    }

    fn draw_scale(&mut self, (quantity, [low, high]): Scale, top: f32) {
        let (line, [left, right]) = (self.line, [MARGIN * self.line, self.width as f32 - MARGIN * self.line]);
        let title = match quantity {
            Quantity::Speed => "Speed (m/s)",
            Quantity::Pressure => "Pressure (Pa)",
            _ => "Density (kg/m³)",
        };
        self.write(title, [left, top + 1.25 * line], 0.0);
        for (row, column) in ((top + 1.7 * line) as usize..(top + 2.4 * line) as usize)
            .flat_map(|row| (left as usize..right as usize).map(move |column| (row, column)))
        {
            let place =
                ((column as f32 - left) / (right - left)).clamp(0.0, 0.9999) * (RAMP.len() - 1) as f32;
            let [from, to] = [0, 1].map(|step| RAMP[place as usize + step].map(f32::from));
            self.pixels[row * self.width + column] = std::array::from_fn(|part| {
                if part < 3 { (from[part] + (to[part] - from[part]) * place.fract()) as u8 } else { 255 }
            });
        }
        for share in [0.0, 0.5, 1.0] {
            let value: f32 = format!("{:.3e}", low + (high - low) * share).parse().unwrap_or_default();
            self.write(&value.to_string(), [left + (right - left) * share, top + 3.5 * line], share);
        }
    }
}

pub(crate) fn add(graph: &mut Graph, sight: &Sight, scales: &[Scale], colors: &'static str) {
    if scales.is_empty() {
        return;
    }
    let line = (sight.pixels()[1] as f32 / 45.0).max(10.0).round();
    let [width, height] = [PANEL[0], PANEL[1] * scales.len() as f32].map(|lines| (lines * line) as u32);
    let mut panel =
        Panel { width: width as usize, pixels: vec![[12, 14, 18, 200]; (width * height) as usize], line };
    scales
        .iter()
        .enumerate()
        .for_each(|(index, &scale)| panel.draw_scale(scale, PANEL[1] * line * index as f32));
    graph
        .resources
        .adopt("legend", graph.resources.picture(COLORS, [width, height, 1], &[panel.pixels.as_flattened()]));
    let job = Job::new(&["place_legend", "blend_legend"], Work::Vertices(6, 1));
    graph.add(job.given(&[line]).reading("source", "legend").blended().to([colors]));
}
