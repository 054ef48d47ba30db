//! A frame in, a picture out: a small rasteriser that needs no GPU.
//!
//! [`Renderer`] draws [`Frame`](ripplet_scene::Frame)s, and [`GifPreview`] streams a bake's frames to a GIF.

mod backdrop;
mod canvas;
mod deformables;
mod framing;
mod light;
mod model;
mod paint;
mod palette;
mod preview;
mod raster;
mod renderer;
mod shadow;
mod view;

pub use preview::GifPreview;
pub use renderer::{HEIGHT, Renderer, WIDTH};
