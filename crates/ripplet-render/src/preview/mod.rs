//! The preview of a bake: a small rasteriser that needs no GPU.

mod backdrop;
mod canvas;
mod deformables;
mod light;
mod paint;
mod raster;
mod shadow;
mod sink;
mod sketcher;

pub use sink::GifPreview;
pub use sketcher::Sketcher;

/// The width of a preview, in pixels.
pub const WIDTH: usize = 640;
/// The height of a preview, in pixels.
pub const HEIGHT: usize = 400;

/// Samples along each side of a pixel.
const SAMPLES: usize = 2;
const COLUMNS: usize = WIDTH * SAMPLES;
const ROWS: usize = HEIGHT * SAMPLES;
const SIZE: [f32; 2] = [COLUMNS as f32, ROWS as f32];

/// In samples.
fn pixel_center(index: usize) -> f32 {
    (index as i32 as f32 + 0.5) * SAMPLES as f32
}
