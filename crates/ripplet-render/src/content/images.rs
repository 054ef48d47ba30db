//! Decodes pictures, and makes their mipmaps.

use crate::error::{RenderError, Result};
use ripplet_scene::Image;
use std::array::from_fn;

/// Linear values, row by row from the top.
#[derive(Clone)]
pub(crate) struct Pixels {
    pub size: [u32; 2],
    pub values: Vec<[f32; 4]>,
}

pub(crate) fn decode(image: &Image, is_srgb: bool) -> Result<Pixels> {
    let help = "use a whole PNG, JPEG or Radiance .hdr picture, of at most 512 MiB when decoded";
    let refuse = |cause: String| RenderError::Input(format!("{}: {cause}\n  help: {help}", image.name));
    // Many programs start a Radiance file with this other word, which the decoder does not know.
    let renamed = image.bytes.strip_prefix(b"#?RGBE").map(|rest| [b"#?RADIANCE", rest].concat());
    let decoded = image::load_from_memory(renamed.as_ref().unwrap_or(&image.bytes))
        .map_err(|error| refuse(error.to_string()))?;
    let (size, is_encoded) = ([decoded.width(), decoded.height()], is_srgb && decoded.as_rgb32f().is_none());
    if size.contains(&0) {
        return Err(refuse("the picture is empty".into()));
    }
    let table: [f32; 256] = from_fn(|byte| ripplet_scene::linear([byte as u8; 3]).x);
    let values = match is_encoded {
        true => {
            decoded
                .into_rgba8()
                .pixels()
                .map(|pixel| {
                    from_fn(|part| {
                        if part < 3 { table[usize::from(pixel[part])] } else { f32::from(pixel[3]) / 255.0 }
                    })
                })
                .collect()
        }
        false => decoded.into_rgba32f().pixels().map(|pixel| pixel.0.map(|part| part.min(1e30))).collect(),
    };
    Ok(Pixels { size, values })
}

impl Pixels {
    /// Each pixel is the mean of those that it covers.
    fn halved(&self) -> Self {
        let size = self.size.map(|side| (side / 2).max(1));
        let span = |axis: usize, at: u32| {
            let edge =
                |at: u32| (u64::from(at) * u64::from(self.size[axis]) / u64::from(size[axis])) as usize;
            edge(at)..edge(at + 1)
        };
        let mean = |(x, y): (u32, u32)| {
            let (mut sum, share) = ([0.0; 4], 1.0 / (span(0, x).len() * span(1, y).len()) as f32);
            for value in span(1, y).flat_map(|row| &self.values[row * self.size[0] as usize..][span(0, x)]) {
                sum = from_fn(|part| sum[part] + value[part] * share);
            }
            sum
        };
        Self {
            size,
            values: (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y))).map(mean).collect(),
        }
    }

    /// From the first that is no wider than `largest`, down to one pixel.
    pub fn levels(self, largest: u32) -> Vec<Self> {
        let all = std::iter::successors(Some(self), |level| (level.size != [1, 1]).then(|| level.halved()));
        all.filter(|level| level.size.iter().all(|&side| side <= largest)).collect()
    }

    pub fn bytes(&self, is_srgb: bool) -> Vec<u8> {
        let curve = |light: f32| {
            if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
        };
        let byte = |(index, &value): (usize, &f32)| {
            (if is_srgb && index % 4 < 3 { curve(value) } else { value } * 255.0 + 0.5) as u8
        };
        self.values.as_flattened().iter().enumerate().map(byte).collect()
    }
}

/// As 16-bit floats, which stay finite.
pub(crate) fn halves(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(|value| half::f16::from_f32(value.clamp(-6e4, 6e4)).to_le_bytes()).collect()
}
